use glam::{DVec3, Vec3};
use loam_physics::{Aim, Body, Look, plan_placement};
use loam_voxel::{ContentId, Face, NodePos, Rotation};

use crate::{GRASS, LADDER, LOG, SLAB, STONE, WATER, Yard};

/// What a player standing at the origin builds when looking at `target`.
fn place(yard: &Yard, content: ContentId, target: [f64; 3]) -> Option<(NodePos, u8)> {
    let body = Body::at(yard.point(0.0, 0.5, 0.0));
    let look = Look::towards((DVec3::from(target) - body.eye()).as_vec3());
    let hit = yard.terrain().aim(body.eye(), look.direction(), 8.0)?;
    let (pos, node) =
        plan_placement(&yard.terrain(), content, Aim::new(&hit, look), &[body.aabb()])?;
    Some((pos, node.param2))
}

#[test]
fn a_ray_passes_water_and_the_empty_half_of_a_slab() {
    let mut yard = Yard::new(0);
    yard.fill([0, 1, 1], [0, 1, 1], WATER);
    yard.fill([0, 1, 2], [0, 1, 2], SLAB);
    yard.fill([0, 1, 4], [0, 1, 4], STONE);
    let aim = |y, reach| yard.terrain().aim(yard.point(0.0, y, 0.0), Vec3::Z, reach);
    let found = |y| aim(y, 5.0).map(|hit| (hit.pos.0.z, hit.face, hit.distance));
    assert_eq!(found(0.8), Some((2, Face::South, 1.5)));
    assert_eq!(found(1.2), Some((4, Face::South, 3.5)));
    assert_eq!(aim(1.2, 3.4), None);
}

#[test]
fn placing_replaces_grass_and_never_traps_a_body() {
    let mut yard = Yard::new(0);
    yard.fill([0, 1, 2], [0, 1, 2], GRASS);
    assert_eq!(place(&yard, STONE, [0.0, 1.0, 2.0]), Some((NodePos::new(0, 1, 2), 0)));
    assert_eq!(place(&yard, STONE, [0.0, 0.5, 0.1]), None);
    assert_eq!(place(&yard, GRASS, [0.0, 0.5, 0.1]), Some((NodePos::new(0, 1, 0), 0)));
}

#[test]
fn slabs_logs_and_ladders_turn_by_the_aim() {
    let mut yard = Yard::new(0);
    yard.fill([3, 1, 0], [3, 3, 0], STONE);
    let turned = |content, y| {
        let turn = Rotation::from_facedir(place(&yard, content, [2.5, y, 0.0]).unwrap().1);
        (turn.face(Face::Up), turn.face(Face::North))
    };
    assert_eq!(turned(SLAB, 1.8), (Face::Up, Face::East));
    assert_eq!(turned(SLAB, 2.2), (Face::Down, Face::East));
    assert_eq!(turned(LOG, 2.0).0, Face::West);
    assert_eq!(
        place(&yard, LADDER, [2.5, 2.0, 0.0]),
        Some((NodePos::new(2, 2, 0), Face::East as u8))
    );
    assert_eq!(place(&yard, GRASS, [2.5, 2.0, 0.0]), None, "nothing would hold it");
}

//! What is built around the pillars: ribs that arch over the whole arena, a ring of light between their tips, and a
//! pattern in the floor. It replaces only air and the island's own ground.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_sim::World;
use loam_voxel::{Node, NodePos, Region};

use super::arena::MIDDLE;
use crate::util::WorldExt;

const RIBS: u32 = 10;
/// Each rib, then the ring, then the floor.
pub(super) const PARTS: u32 = RIBS + 2;
/// The ribs' distance from the middle at their feet and at their tips, and their height.
const RADII: [f32; 2] = [44.0, 15.0];
pub(super) const HEIGHT: i32 = 58;
const FLOOR_RINGS: [f32; 3] = [6.0, 14.0, 22.0];

pub(super) fn build(world: &mut World, part: u32) {
    let [Some(stone), Some(dark), Some(light)] =
        ["moonstone_bricks", "void_bricks", "star_glass"].map(|it| world.node_named(it))
    else {
        return;
    };
    match part.checked_sub(RIBS) {
        None => raise_rib(world, part, [stone, light]),
        Some(0) => {
            for way in (0..200).map(|it| Vec2::from_angle(it as f32 * TAU / 200.0)) {
                for radius in [RADII[1] - 4.0, RADII[1] - 5.0] {
                    add(world, (way * radius).extend(HEIGHT as f32 - 1.0).xzy(), light);
                }
            }
        }
        Some(_) => lay_floor(world, [dark, light]),
    }
}

fn add(world: &mut World, offset: Vec3, node: Node) {
    let pos = NodePos(MIDDLE.0 + offset.round().as_ivec3());
    if world.terrain().def_at(pos).replaceable {
        world.set_node(pos, node);
    }
}

/// Between two pillars. A vein of light runs up its inner side.
fn raise_rib(world: &mut World, number: u32, [stone, light]: [Node; 2]) {
    let outwards = Vec2::from_angle(TAU * (number as f32 + 0.25) / RIBS as f32);
    for step in -3..=90 {
        let share = step as f32 / 90.0;
        let radius = RADII[0] - (RADII[0] - RADII[1]) * share.max(0.0).powi(4);
        let height = (HEIGHT as f32 - 1.0) * (share * TAU / 4.0).sin();
        let (spine, thickness) = ((outwards * radius).extend(height).xzy(), 2.7 - 1.9 * share);
        add(world, spine - (outwards * thickness).extend(share.max(0.0) * thickness).xzy(), light);
        for at in Region::at(NodePos::default()).grown(3).nodes().map(|it| it.0.as_vec3()) {
            if at.length() <= thickness {
                add(world, spine + at, stone);
            }
        }
    }
}

/// Rings, and a spoke to each pillar.
fn lay_floor(world: &mut World, [dark, light]: [Node; 2]) {
    let reach = FLOOR_RINGS[2] as i32 + 2;
    for pos in
        Region::between(MIDDLE.offset(-reach, -1, -reach), MIDDLE.offset(reach, -1, reach)).nodes()
    {
        let at = (pos.0 - MIDDLE.0).xz().as_vec2();
        let turns = at.to_angle() / TAU * RIBS as f32;
        let off_spoke = (turns - turns.round()).abs() * TAU / RIBS as f32 * at.length();
        let off_ring =
            FLOOR_RINGS.map(|it| (at.length() - it).abs()).into_iter().fold(f32::MAX, f32::min);
        let is_between = (FLOOR_RINGS[0]..FLOOR_RINGS[2]).contains(&at.length());
        let node = if off_ring < 0.5 { light } else { dark };
        if (off_ring < 1.5 || is_between && off_spoke < 0.8)
            && matches!(world.name_at(pos), "dusk_turf" | "moonstone")
        {
            world.set_node(pos, node);
        }
    }
}

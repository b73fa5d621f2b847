//! The mesher against plain twins that look at one node at a time.

use std::collections::{HashMap, HashSet};

use glam::IVec3;
use loam_voxel::*;

use crate::{quad::face_axes, *};

const STONE: ContentId = ContentId(2);
const DIRT: ContentId = ContentId(3);
const LOG: ContentId = ContentId(4);
const WATER: ContentId = ContentId(5);
const FLOW: ContentId = ContentId(6);
const SLAB: ContentId = ContentId(7);
const FENCE: ContentId = ContentId(8);
const RAIL: ContentId = ContentId(9);
const HOME: BlockPos = BlockPos::new(0, 0, 0);

fn nodes() -> NodeRegistry {
    let def = |name: &str, shape: Shape, param2| NodeDef {
        name: name.into(),
        tiles: (0..6).map(|n| Tile::new(format!("{name}{n}"))).collect(),
        light: if shape == Shape::Cube { LightPassage::Blocked } else { LightPassage::Clear },
        blend: if shape == Shape::Liquid { Blend::Translucent } else { Blend::Opaque },
        groups: [(name.into(), 1)].into(),
        shape,
        param2,
        ..NodeDef::default()
    };
    let fence = Shape::Connected {
        post: vec![[6.0, 0.0, 6.0, 10.0, 15.0, 10.0].into()],
        arm: vec![[7.0, 6.0, 10.0, 9.0, 9.0, 16.0].into()],
        joins: vec!["fence".into()],
    };
    let slab = Shape::Boxes(vec![[0.0, 0.0, 0.0, 16.0, 8.0, 16.0].into()]);
    NodeRegistry::new(vec![
        def("stone", Shape::Cube, Param2Kind::None),
        def("dirt", Shape::Cube, Param2Kind::None),
        def("log", Shape::Cube, Param2Kind::Facedir),
        def("water", Shape::Liquid, Param2Kind::None),
        def("flow", Shape::Liquid, Param2Kind::FlowingLiquid),
        def("slab", slab, Param2Kind::Facedir),
        def("fence", fence, Param2Kind::None),
        def("rail", Shape::Rail, Param2Kind::None),
    ])
    .unwrap()
}

fn mesh_of(nodes: &NodeRegistry, map: &Map) -> BlockMesh {
    Mesher::default().mesh(&MeshTable::new(nodes), nodes, &Neighbourhood::of(map, HOME).unwrap())
}

/// One sunlit block of air that holds `placed`.
fn scene(placed: &[([i32; 3], ContentId, u8)]) -> Map {
    let mut map = Map::default();
    map.insert(HOME, Block { light: Layer::uniform(Light::SUN), ..Block::filled(Node::AIR) });
    for &(at, content, param2) in placed {
        map.set_node(NodePos(at.into()), Node { content, param2 });
    }
    map
}

/// Anything from flat ground in even light to noise, with some neighbours missing.
fn random_map(seed: u64) -> Map {
    let (mut rng, mut map) = (fastrand::Rng::with_seed(seed), Map::default());
    let noise = [0.0, 0.01, 0.1, 0.6, 1.0][seed as usize % 5];
    for pos in HOME.neighbourhood() {
        let mut block = Block::filled(Node::AIR);
        for at in (0..BLOCK_NODES).map(LocalPos::from_index) {
            let IVec3 { x, y, z } = pos.node(at).0;
            let ground = y < 6 + x / 7 - z / 9;
            let mut content = if ground { STONE } else { ContentId::AIR };
            let mut light = Light::new(15, (z / 3).clamp(0, 14) as u8);
            if rng.f32() < noise {
                content = [ContentId::AIR, STONE, DIRT][rng.usize(..3)];
                light = Light::new(rng.u8(..16), rng.u8(..15));
            }
            block.set_node(at, Node::new(content));
            block.light.set(at, light);
        }
        if rng.bool() {
            block.pack();
        }
        if pos == HOME || rng.u8(..6) != 0 {
            map.insert(pos, block);
        }
    }
    map
}

fn plain_corner(map: &Map, front: IVec3, across: IVec3, along: IVec3) -> u16 {
    let is_wall = |at: IVec3| matches!(map.node(NodePos(at)).content, STONE | DIRT);
    let shut = is_wall(front + across) && is_wall(front + along);
    let diagonal = if shut { front + across } else { front + across + along };
    let four = [front, front + across, front + along, diagonal];
    let open = four.iter().filter(|&&at| !is_wall(at));
    let lights: Vec<_> = open.filter_map(|&at| map.light(NodePos(at))).collect();
    let mean = |level: fn(Light) -> u8| {
        lights.iter().map(|&light| u16::from(level(light)) * 4).sum::<u16>() / lights.len() as u16
    };
    let walls = four.iter().filter(|&&at| is_wall(at)).count() as u16;
    mean(Light::sky) | mean(Light::lamp) << 6 | walls << 12
}

#[test]
fn merged_quads_cover_exactly_the_exposed_faces() {
    let nodes = nodes();
    let table = MeshTable::new(&nodes);
    let mut mesher = Mesher::default();
    for seed in 0..20 {
        let map = random_map(seed);
        let mesh = mesher.mesh(&table, &nodes, &Neighbourhood::of(&map, HOME).unwrap());
        let (mut plain, mut merged) = (HashMap::new(), HashMap::new());
        for face in Face::ALL {
            let (right, down) = face_axes(face);
            for at in (0..BLOCK_NODES).map(|n| HOME.node(LocalPos::from_index(n))) {
                let (content, front) = (map.node(at).content, at.neighbour(face));
                if content != ContentId::AIR && map.node(front) == Node::AIR {
                    let corners = [(-right, -down), (right, -down), (right, down), (-right, down)]
                        .map(|(across, along)| plain_corner(&map, front.0, across, along));
                    plain.insert(
                        (at.0, face),
                        (table.material(content, face as u8, None).0, corners),
                    );
                }
            }
            for quad in mesh.group(Group::Opaque(face)) {
                let ([width, height], [a, b, c, d]) = (quad.size(), quad.corners());
                assert!(width == 1 || (a, d) == (b, c), "seed {seed}: shade changes across");
                assert!(height == 1 || (a, b) == (d, c), "seed {seed}: shade changes along");
                for n in 0..width * height {
                    let at = quad.node() + right * (n % width) + down * (n / width);
                    let before = merged.insert((at, face), (quad.0[1] as u16, quad.corners()));
                    assert_eq!(before, None, "seed {seed}: covered twice");
                }
            }
        }
        assert!(plain == merged, "seed {seed}");
    }
}

#[test]
fn sight_equals_a_plain_flood() {
    let nodes = nodes();
    for seed in 0..20 {
        let map = random_map(seed);
        let sight = mesh_of(&nodes, &map).sight;
        let is_open = |at: &NodePos| at.block() == HOME && map.node(*at) == Node::AIR;
        for entry in Face::ALL {
            let all = (0..BLOCK_NODES).map(|n| HOME.node(LocalPos::from_index(n)));
            let mut pending: Vec<_> =
                all.filter(|at| is_open(at) && at.neighbour(entry).block() != HOME).collect();
            let (mut seen, mut exits) = (HashSet::new(), Faces::NONE);
            while let Some(at) = pending.pop() {
                for face in Face::ALL {
                    let next = at.neighbour(face);
                    if next.block() != HOME {
                        exits = exits.with(face);
                    } else if is_open(&next) && seen.insert(next) {
                        pending.push(next);
                    }
                }
            }
            assert_eq!(sight.exits(Faces::NONE.with(entry)), exits, "seed {seed}, {entry:?}");
        }
    }
}

#[test]
fn a_floor_with_no_neighbours_is_one_evenly_lit_quad() {
    let floor: Vec<_> = (0..256).map(|n| ([n % 16, 0, n / 16], STONE, 0)).collect();
    let mesh = mesh_of(&nodes(), &scene(&floor));
    let [quad] = mesh.quads() else { panic!("{} quads", mesh.quad_count()) };
    assert_eq!((quad.size(), quad.corners()), ([16, 16], [60; 4]));
}

#[test]
fn empty_and_buried_blocks_have_no_quads() {
    for (content, sight) in [(ContentId::AIR, Sight::OPEN), (STONE, Sight::BLOCKED)] {
        let mut map = Map::default();
        map.insert(HOME, Block::filled(Node::new(content)));
        let mesh = mesh_of(&nodes(), &map);
        assert_eq!((mesh.quad_count(), mesh.sight), (0, sight));
    }
}

#[test]
fn a_turned_cube_shows_what_a_turned_box_would() {
    let nodes = nodes();
    let table = MeshTable::new(&nodes);
    for rotation in Rotation::all() {
        let mesh = mesh_of(&nodes, &scene(&[([8, 8, 8], LOG, rotation.facedir())]));
        for side in box_quads(NodeBox::FULL).map(|quad| quad.turned(rotation)) {
            let quad = mesh.group(Group::Opaque(side.facing))[0];
            assert_eq!(quad.0[1] as u16, table.material(LOG, side.tile, None).0);
            let unturned = box_quads(NodeBox::FULL).find(|quad| quad.facing == side.facing);
            let turns = (quad.0[0] >> 24 & 3) as usize;
            assert_eq!(unturned.unwrap().corners[turns], side.corners[0], "{rotation:?}");
        }
    }
}

#[test]
fn liquid_slopes_away_from_its_source_without_a_step() {
    let row = [([4, 8, 8], WATER, 0), ([5, 8, 8], FLOW, 6), ([6, 8, 8], FLOW, 3)];
    let mesh = mesh_of(&nodes(), &scene(&row));
    let tops = mesh.group(Group::Translucent).iter().filter(|quad| quad.form() == 8);
    let edges: Vec<_> =
        tops.map(|quad| [16, 20].map(|shift| (quad.0[1] >> shift & 15) + 1)).collect();
    let [[14, 14], [14, a], [b, end]] = edges[..] else { panic!("{edges:?}") };
    assert!(a == b && a < 14 && end < a, "{edges:?}");
}

#[test]
fn shapes_turn_join_and_hide_against_walls() {
    let nodes = nodes();
    let count = |placed: &[_]| mesh_of(&nodes, &scene(placed)).group(Group::Details).len();
    let floor = ([8, 7, 8], STONE, 0);
    assert_eq!(count(&[floor, ([8, 8, 8], SLAB, 0)]), 5);
    assert_eq!(count(&[floor, ([8, 8, 8], SLAB, 20)]), 6, "upside down, it is off the floor");
    assert_eq!(count(&[([8, 8, 8], FENCE, 0)]), 6);
    assert_eq!(count(&[([8, 8, 8], FENCE, 0), ([9, 8, 8], FENCE, 0)]), 24);

    let bend = [([8, 8, 8], RAIL, 0), ([9, 8, 8], RAIL, 0), ([8, 8, 9], RAIL, 0)];
    let curve = MeshTable::new(&nodes).material(RAIL, Face::Down as u8, None).0;
    assert_eq!(mesh_of(&nodes, &scene(&bend)).quads()[0].0[1] as u16, curve);
}

#[test]
fn hostile_definitions_and_nodes_stay_within_the_limits() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut part = || NodeBox::from([f32::NAN, -1e30, 0.0, rng.f32(), 9.0, 1e30]);
    let defs = (0..40).map(|n| NodeDef {
        name: format!("n{n}"),
        shape: Shape::Boxes((0..500).map(|_| part()).chain([NodeBox::FULL; 99]).collect()),
        param2: Param2Kind::Facedir,
        ..NodeDef::default()
    });
    let nodes = NodeRegistry::new(defs.collect()).unwrap();
    assert!(MeshTable::new(&nodes).shape_quads().len() <= shapes::SHAPE_QUADS_MAX);
    let placed: Vec<_> = (0..4096)
        .map(|n| ([n % 16, n / 256, n / 16 % 16], ContentId(rng.u16(..50)), rng.u8(..)))
        .collect();
    assert_eq!(mesh_of(&nodes, &scene(&placed)).quad_count(), BLOCK_QUADS_MAX);
}

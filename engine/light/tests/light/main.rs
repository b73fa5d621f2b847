//! However blocks arrive and nodes change, light must end up equal to a full relight.

use fastrand::Rng;
use loam_light::{Relighter, full_relight, light_chunk};
use loam_voxel::{
    Block, BlockPos, ChunkPos, ContentId, Face, Faces, Light, LightPassage, Map, Node, NodeDef,
    NodePos, NodeRegistry, Region,
};

const STONE: ContentId = ContentId(2);
const TORCH: ContentId = ContentId(4);
const KINDS: u16 = 7;

fn registry() -> NodeRegistry {
    let def =
        |name: &str, light, glow| NodeDef { name: name.into(), light, glow, ..NodeDef::default() };
    let defs = vec![
        def("stone", LightPassage::Blocked, 0),
        def("water", LightPassage::Dimmed, 0),
        def("torch", LightPassage::Clear, 14),
        def("lava", LightPassage::Blocked, 11),
        def("ember", LightPassage::Dimmed, 3),
    ];
    NodeRegistry::new(defs).expect("the definitions are valid")
}

fn random_pos(rng: &mut Rng, within: Region) -> NodePos {
    let (min, max) = (within.min().0, within.max().0);
    NodePos::new(rng.i32(min.x..=max.x), rng.i32(min.y..=max.y), rng.i32(min.z..=max.z))
}

/// Sets a small random box, and returns its nodes.
fn random_edit(rng: &mut Rng, map: &mut Map, within: Region, size_max: i32) -> Vec<NodePos> {
    let content = [ContentId::AIR, STONE, ContentId(rng.u16(2..KINDS))][rng.usize(0..3)];
    let size_max = if content.0 >= TORCH.0 { 1 } else { size_max };
    let corner = random_pos(rng, within);
    let far = corner.offset(rng.i32(0..size_max), rng.i32(0..size_max) / 2, rng.i32(0..size_max));
    let edited = Region::between(corner, far).nodes();
    edited.filter(|&pos| map.set_node(pos, Node::new(content)).is_some()).collect()
}

fn assert_fully_lit(map: &Map, nodes: &NodeRegistry, context: &str) {
    for (pos, expected) in full_relight(map, nodes, |_| true) {
        let block = map.block(pos).expect("it came from the map");
        if block.light != expected {
            let wrong =
                pos.region().nodes().find(|at| map.light(*at) != Some(expected.get(at.local())));
            panic!("{context}: wrong light at {wrong:?}");
        }
    }
}

/// A sunlit map of empty blocks.
fn open_air(region: Region) -> Map {
    let mut map = Map::default();
    for pos in region.blocks() {
        let light = loam_voxel::Layer::uniform(Light::SUN);
        map.insert(pos, Block { light, ..Block::filled(Node::AIR) });
    }
    map
}

#[test]
fn chunks_converge_in_any_order_whatever_the_sky_guess() {
    let nodes = registry();
    let chunks = [ChunkPos::new(0, 0, 0), ChunkPos::new(0, -1, 0), ChunkPos::new(1, 0, 0)];
    let seam = Region::between(NodePos::new(10, -55, -32), NodePos::new(70, -10, 30));
    let mut land = open_air(Region::between(chunks[1].origin(), chunks[2].region().max()));
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        random_edit(&mut rng, &mut land, seam, 18);
        random_edit(&mut rng, &mut land, chunks[0].region(), 6);
    }
    for (order, lower_guess) in
        [([0, 1, 2], true), ([1, 2, 0], true), ([2, 0, 1], false), ([1, 0, 2], false)]
    {
        let (mut map, mut relighter) = (Map::default(), Relighter::default());
        for chunk in order.map(|index| chunks[index]) {
            let mut blocks: Vec<_> =
                chunk.blocks().map(|pos| land.block(pos).unwrap().clone()).collect();
            light_chunk(&mut blocks, &[chunk.0.y == 0 || lower_guess; 6400], &nodes);
            for (pos, block) in chunk.blocks().zip(blocks) {
                map.insert(pos, block);
            }
            relighter.settle(&mut map, &nodes, &chunk.blocks().collect::<Vec<_>>());
        }
        assert_fully_lit(&map, &nodes, &format!("order {order:?}"));
        assert_eq!(map.block(BlockPos::new(0, -2, 0)).unwrap().unsettled, Faces::NONE);
    }
}

#[test]
fn edits_relight_like_a_full_relight() {
    let (nodes, region) =
        (registry(), Region::between(NodePos::new(-16, -16, -16), NodePos::new(15, 15, 15)));
    for seed in 0..6 {
        let (mut rng, mut map, mut relighter) =
            (Rng::with_seed(seed), open_air(region), Relighter::default());
        // The top row stays clear: under a missing block the sun there is only a guess.
        let below_top = Region::between(region.min(), NodePos::new(15, 8, 15));
        for round in 0..10 {
            for _ in 0..20 {
                let batch =
                    (0..rng.u8(1..4)).flat_map(|_| random_edit(&mut rng, &mut map, below_top, 12));
                let edited: Vec<_> = batch.collect();
                relighter.relight(&mut map, &nodes, &edited);
            }
            assert_fully_lit(&map, &nodes, &format!("seed {seed}, round {round}"));
        }
    }
}

#[test]
fn edits_beside_unloaded_blocks_are_settled_when_those_return() {
    let (nodes, region) =
        (registry(), Region::between(NodePos::new(-16, -32, -16), NodePos::new(15, 15, 15)));
    let below_top = Region::between(region.min(), NodePos::new(15, 8, 15));
    for seed in 0..12 {
        let (mut rng, mut map, mut relighter) =
            (Rng::with_seed(seed), open_air(region), Relighter::default());
        let mut unloaded: Vec<(BlockPos, Block)> = Vec::new();
        for step in 0..200 {
            let pos = random_pos(&mut rng, region).block();
            if step % 8 == 0 {
                unloaded.extend(map.remove(pos).map(|block| (pos, block)));
            }
            let edited = random_edit(&mut rng, &mut map, below_top, 12);
            relighter.relight(&mut map, &nodes, &edited);
            while !unloaded.is_empty() && (step == 199 || rng.u8(0..20) == 0) {
                let (pos, block) = unloaded.swap_remove(rng.usize(..unloaded.len()));
                map.insert(pos, block);
                relighter.settle(&mut map, &nodes, &[pos]);
            }
        }
        assert_fully_lit(&map, &nodes, &format!("seed {seed}"));
    }
}

#[test]
fn a_missing_block_is_sky_above_the_surface_and_dark_far_below() {
    let (nodes, top) = (registry(), NodePos::new(3, 15, 3));
    for (underground, sky) in [(false, 15), (true, 0)] {
        let mut map = Map::default();
        map.insert(top.block(), Block { underground, ..Block::filled(Node::new(STONE)) });
        map.set_node(top, Node::AIR);
        Relighter::default().relight(&mut map, &nodes, &[top]);
        assert_eq!(map.light(top), Some(Light::new(sky, 0)));
        assert!(map.block(top.block()).unwrap().unsettled.contains(Face::Up));
    }
}

#[test]
fn a_seam_does_not_unsettle_the_land_behind_it() {
    let nodes = registry();
    let region = Region::between(NodePos::new(-16, -16, -16), NodePos::new(31, 15, 31));
    let (mut land, mut relighter) = (open_air(region), Relighter::default());
    // It shines on the seam's edge from a third block.
    let torch = NodePos::new(15, -8, 18);
    land.set_node(torch, Node::new(TORCH));
    relighter.relight(&mut land, &nodes, &[torch]);
    let (marked, mut map) = (BlockPos::new(0, -1, 0), Map::default());
    let mut arrive = |map: &mut Map, pos: BlockPos| {
        let unsettled = if pos == marked { Faces::NONE.with(Face::East) } else { Faces::NONE };
        map.insert(pos, Block { unsettled, ..land.block(pos).unwrap().clone() });
        relighter.settle(map, &nodes, &[pos]);
        for (pos, block) in map.blocks() {
            assert!(block.light == land.block(pos).unwrap().light, "right light was disturbed");
            assert!(block.unsettled.iter().all(|face| face.axis() == 0));
        }
    };
    let pair = [marked, marked.neighbour(Face::East)];
    pair.into_iter().for_each(|pos| arrive(&mut map, pos));
    assert!(
        map.blocks().any(|(_, block)| block.unsettled != Faces::NONE),
        "it waits for its edges"
    );
    region.blocks().filter(|pos| !pair.contains(pos)).for_each(|pos| arrive(&mut map, pos));
    assert!(map.blocks().all(|(_, block)| block.unsettled == Faces::NONE));
}

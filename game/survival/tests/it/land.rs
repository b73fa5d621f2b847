//! The overworld as the game dresses it.

use std::collections::BTreeSet;

use loam_mapgen::{Generator, NO_BIOME, Params, Terrain};
use loam_survival::content;
use loam_voxel::{ChunkPos, NodePos, NodeRegistry, Region};

use crate::content::CATALOG;

fn world(seed: u64, terrain: Terrain) -> (Generator, NodeRegistry) {
    let nodes = NodeRegistry::new(content::nodes()).expect("the nodes are valid");
    let params = Params { terrain, ..Params::default() };
    (Generator::new(seed, &params, &content::dressing(), &nodes).expect("the land is valid"), nodes)
}

fn name_at((generator, nodes): &(Generator, NodeRegistry), pos: NodePos) -> &str {
    let block = &generator.generate(pos.chunk()).blocks[pos.block().index_in_chunk()];
    &nodes.def(block.content.get(pos.local())).name
}

#[test]
fn the_benchmark_volume_is_varied_and_compact() {
    let (generator, nodes) = world(42, Terrain::Hills);
    let volume = Region::between(NodePos::new(-192, -112, -192), NodePos::new(207, 127, 207));
    let (mut names, mut bytes) = (BTreeSet::new(), 0);
    for block in volume.chunks().flat_map(|chunk| generator.generate(chunk).blocks) {
        names.extend(block.content.values().iter().map(|&id| nodes.def(id).name.as_str()));
        bytes += block.encode().len() as u64;
    }
    assert!(names.len() >= 20, "{names:?}");
    assert!(names.contains("loam:lava_source") && names.contains("loam:diamond_ore"), "{names:?}");
    assert!(bytes / volume.block_count() < 300, "{bytes} bytes");
}

#[test]
fn every_biome_occurs_and_leaves_no_gap() {
    let mut seen = [false; 256];
    for ((generator, _), stride) in [(world(42, Terrain::Hills), 7), (new_world(42), 11)] {
        for step in 0..400 {
            let chunk = ChunkPos::new(step % 20 * stride, 20, step / 20 * stride);
            generator
                .generate(chunk)
                .biomes
                .into_iter()
                .for_each(|it| seen[usize::from(it)] = true);
        }
    }
    for (biome, is_seen) in content::dressing().biomes.iter().zip(seen) {
        assert!(is_seen, "{}", biome.name);
    }
    assert!(!seen[usize::from(NO_BIOME)]);
}

#[test]
fn a_new_player_stands_on_open_grass_and_faces_trees() {
    let decorations = content::dressing().decorations;
    let old = (0..12).chain([42]).map(|seed| (seed, world(seed, Terrain::Hills)));
    for (seed, world) in old.chain((100..112).map(|seed| (seed, new_world(seed)))) {
        let spawn = world.0.spawn();
        assert_eq!(name_at(&world, spawn.feet.offset(0, -1, 0)), "loam:grass_block", "seed {seed}");
        for y in [0, 1, 4, 7, 10] {
            assert_eq!(name_at(&world, spawn.feet.offset(0, y, 0)), "air", "seed {seed}");
        }
        let chunks = Region::at(spawn.feet).grown(30).chunks();
        let mut features = chunks.flat_map(|chunk| world.0.generate(chunk).features);
        let faces_a_tree = features.any(|feature| {
            let to = (feature.pos.0 - spawn.feet.0).as_vec3();
            let ahead = to.z * spawn.yaw.cos() - to.x * spawn.yaw.sin();
            let is_tree = decorations[usize::from(feature.decoration)].height[0] >= 5;
            is_tree && to.length() < 32.0 && ahead > 0.8 * to.length()
        });
        assert!(faces_a_tree, "seed {seed}");
    }
}

#[test]
fn flat_land_is_grass_over_dirt_over_stone() {
    let world = world(1, Terrain::Flat);
    let feet = world.0.spawn().feet;
    let column = [0, -1, -2, -5].map(|y| name_at(&world, feet.offset(0, y, 0)));
    assert_eq!(column, ["air", "loam:grass_block", "loam:dirt", "loam:stone"]);
}

#[test]
fn every_sapling_grows_a_tree_whose_leaves_drop_it_even_on_flat_land() {
    let (generator, nodes) = world(1, Terrain::Flat);
    let foot = NodePos::new(-37, 9, 500);
    let saplings =
        Vec::from_iter(nodes.defs().iter().filter(|it| it.groups.contains_key("sapling")));
    assert_eq!(saplings.len(), 9);
    for sapling in saplings {
        let tree = generator.grow(&sapling.name, foot, 5);
        let defs = tree.iter().map(|&(pos, node)| (pos, nodes.def(node.content)));
        let of = |group| defs.clone().filter(move |(_, def)| def.groups.contains_key::<str>(group));
        assert!(of("log").any(|(pos, _)| pos == foot), "{}", sapling.name);
        let leaves = &of("leaves").nth(15).expect("a crown").1.name;
        assert_eq!(CATALOG.drops[leaves][0].item, sapling.name);
    }
}

#[test]
fn ruins_and_dungeons_are_there_to_be_found() {
    let (generator, nodes) = world(42, Terrain::Hills);
    let counts = [("loam:ruin_chest", 0), ("loam:dungeon_chest", -1)].map(|(chest, y)| {
        let chest = nodes.id(chest).unwrap();
        let chunks = (0..144).map(|at| ChunkPos::new(at % 12 - 6, y, at / 12 - 6));
        let blocks = chunks.flat_map(|chunk| generator.generate(chunk).blocks);
        blocks.filter(|block| block.content.values().contains(&chest)).count()
    });
    assert!((3..30).contains(&counts[0]) && (30..120).contains(&counts[1]), "{counts:?}");
}

fn new_world(seed: u64) -> (Generator, NodeRegistry) {
    let nodes = NodeRegistry::new(content::nodes()).expect("the nodes are valid");
    let config = loam_store::WorldConfig::new(loam_store::Seed(seed), "survival");
    let made =
        Generator::new(config.seeds(), &config.generator.params, &content::dressing(), &nodes);
    (made.expect("the land is valid"), nodes)
}

#[test]
fn a_new_world_has_every_kind_of_cave() {
    let (generator, nodes) = new_world(42);
    let chunks = (0..72).map(|at| ChunkPos::new(at / 2 % 6 * 2 - 6, at % 2 - 2, at / 12 * 2 - 6));
    let mut names = BTreeSet::new();
    for block in chunks.flat_map(|chunk| generator.generate(chunk).blocks) {
        names.extend(block.content.values().iter().map(|&id| nodes.def(id).name.as_str()));
    }
    for name in ["moss", "glow_berries", "stalactite", "geode", "mud", "basalt"] {
        assert!(names.contains(format!("loam:{name}").as_str()), "{name}");
    }
}

/// If this fails, existing worlds would get seams: undo the change, or give it `versions`.
#[test]
fn the_land_of_each_version_never_drifts() {
    let digest = |(generator, nodes): (Generator, NodeRegistry)| {
        let is_high = |&(x, z): &(i32, i32)| generator.ground_range(x * 80, z * 80).1 > 150;
        let high = (0..4096).map(|it| (it % 64 - 32, it / 64 - 32)).filter(is_high).take(2);
        let columns =
            Vec::from_iter([(0, 0), (-11, -2), (14, 9), (30, -41)].into_iter().chain(high));
        assert_eq!(columns.len(), 6);
        let chunks =
            columns.into_iter().flat_map(|(x, z)| (-2..4).map(move |y| ChunkPos::new(x, y, z)));
        let mut hasher = blake3::Hasher::new();
        for chunk in chunks.map(|it| generator.generate(it)) {
            for block in chunk.blocks {
                // What grows in the sea has come since, to the new land of every world.
                let name = |at| match nodes.def(block.content.get(at)).name.as_str() {
                    name if name.ends_with("_bed") || name.ends_with("_fan") => "loam:water_source",
                    name => name,
                };
                hasher.update(String::from_iter(loam_voxel::LocalPos::all().map(name)).as_bytes());
                hasher.update(block.tint.0.as_flattened());
            }
        }
        hasher.finalize().to_hex()[..16].to_owned()
    };
    assert_eq!(
        [world(42, Terrain::Hills), new_world(42)].map(digest),
        ["05b0ed699e02923e", "a582aed75e643e57"]
    );
}

//! Ruins, rooms, and trees grown after the land is made.

use loam_mapgen::{Dressing, Params};
use loam_voxel::{ChunkPos, LocalPos, NodePos, Region};

use crate::fixture::{Land, dressing, nodes};

/// A hut of 5x4x5 logs around one node of lava, which nothing else puts at these heights.
fn with_hut(placing: &str) -> Dressing {
    let (slab, wall) = ("LLLLL ".repeat(5), "LLLLL L...L L...L L...L LLLLL");
    let hearth = "LLLLL L...L L.C.L L...L LLLLL";
    let text = format!(
        "name = 'hut'\nchance = 1\n{placing}\nlegend = {{ L = ['log'], C = ['lava'] }}
        layers = ['{slab}', '{hearth}', '{wall}', '{slab}']"
    );
    let mut dressing = dressing();
    dressing.structures.push(toml::from_str(&text).expect("the hut is valid"));
    dressing.caves.iter_mut().for_each(|caves| (caves.lava_y, caves.fixtures) = (-900, vec![]));
    dressing
}

fn hearths(land: &mut Land, chunks: impl Iterator<Item = ChunkPos>) -> Vec<NodePos> {
    let (lava, mut found) = (nodes().id("lava").expect("it is defined"), Vec::new());
    for chunk in chunks {
        for (pos, block) in chunk.blocks().zip(&land.chunk(chunk).blocks) {
            if block.content.values().contains(&lava) {
                let cells = LocalPos::all().filter(|&at| block.content.get(at) == lava);
                found.extend(cells.map(|at| pos.node(at)));
            }
        }
    }
    found
}

fn count(land: &mut Land, from: NodePos, to: NodePos, name: &str) -> usize {
    Region::between(from, to).nodes().filter(|&pos| land.name(pos) == name).count()
}

#[test]
fn ruins_are_whole_across_borders_and_stand_on_the_ground_in_a_clearing() {
    // A plain that rolls about the top of a chunk, so that huts reach into the one above.
    let mut params = Params::default();
    for noise in [&mut params.base, &mut params.alt, &mut params.river] {
        (noise.offset, noise.scale) = (45.5, 0.0);
    }
    (params.alt.scale, params.alt.spread) = (2.0, [32; 3]);
    (params.mountain.offset, params.heat.offset) = (-9.0, 200.0);
    let mut land = Land::new(3, &params, &with_hut("biomes = ['green']"));
    let chunks = || (0..18).map(|at| ChunkPos::new(at % 3 - 1, at / 9, at / 3 % 3 - 1));
    let found = hearths(&mut land, chunks());
    assert_eq!(found.len(), 9);
    assert!(found.iter().any(|at| at.offset(0, -1, 0).chunk() != at.offset(0, 2, 0).chunk()));
    let features = Vec::from_iter(chunks().flat_map(|chunk| land.chunk(chunk).features.clone()));
    for at in found {
        assert_eq!(count(&mut land, at.offset(-2, -1, -2), at.offset(2, 2, 2), "log"), 82, "{at}");
        assert_eq!(count(&mut land, at.offset(-2, -3, -2), at.offset(2, -2, 2), "air"), 0, "{at}");
        assert!(features.iter().all(|it| (it.pos.0 - at.0).with_y(0).abs().max_element() > 2));
    }
}

#[test]
fn rooms_lie_deep_and_some_open_onto_caves() {
    let mut land = Land::new(42, &Params::default(), &with_hut("y = [-100, 100]"));
    let found = hearths(&mut land, (0..32).map(|at| ChunkPos::new(at % 4, -(at / 16), at / 4 % 4)));
    let mut open = 0;
    for &at in &found {
        assert!(at.0.y > -100 && at.0.y + 8 < land.generator.ground_range(at.0.x, at.0.z).1);
        for y in [-1, 2] {
            assert_eq!(count(&mut land, at.offset(-2, y, -2), at.offset(2, y, 2), "log"), 25);
        }
        open += usize::from(count(&mut land, at.offset(-2, 0, -2), at.offset(2, 1, 2), "log") < 32);
    }
    assert!(found.len() >= 16 && open > 0, "{open} of {}", found.len());
}

#[test]
fn a_sapling_grows_by_its_seed_and_only_if_a_decoration_names_it() {
    let mut dressing = dressing();
    let giant = dressing.decorations.iter_mut().find(|it| it.height == [12, 40]).unwrap();
    giant.sapling = Some("herb".to_owned());
    let generator = Land::new(1, &Params::default(), &dressing).generator;
    let foot = NodePos::new(-3, -70, 47);
    let tree = generator.grow("herb", foot, 1);
    assert_eq!(tree, generator.grow("herb", foot, 1));
    assert_ne!(tree, generator.grow("herb", foot, 2));
    let log = nodes().id("log").unwrap();
    let is_log = |at| tree.iter().any(|&(pos, node)| (pos, node.content) == (at, log));
    assert!((0..12).all(|y| is_log(foot.offset(0, y, 0))));
    assert!(tree.iter().all(|(pos, _)| pos.0.y >= foot.0.y));
    assert_eq!(generator.grow("stone", foot, 1), []);
}

//! Version 2: continents, their rivers, and what the seed keeps hidden.

use std::collections::{HashSet, VecDeque};

use glam::IVec2;
use loam_mapgen::{ChunkGenerator, Dressing, Generator, Kernels, Params, Seeds, Terrain};
use loam_voxel::{ChunkPos, ContentId, FAR_EDGE, FarPos, LocalPos, NodePos};

use crate::fixture::{dressing, nodes};

fn generator(seed: u64, dressing: &Dressing, kernels: Kernels) -> Generator {
    let params = Params::of(Terrain::Continents);
    Generator::with_kernels(Seeds { seed, version: 2 }, &params, dressing, &nodes(), kernels)
        .expect("valid")
}

fn bare(seed: u64) -> Generator {
    generator(seed, &dressing().terrain_only(), Kernels::chosen())
}

fn with_cave_biome() -> Dressing {
    let biome = r#"
        name = "overgrown"
        versions = [2, 2]
        height = 2
        floor = "turf"
        growths = [{ node = "log", hangs = true, chance = 0.1, length = [1, 4] }]"#;
    Dressing { cave_biomes: vec![toml::from_str(biome).expect("valid")], ..dressing() }
}

/// The ground of a square of `tiles` far tiles each way about the origin, row by row, and its edge.
fn heights(generator: &Generator, level: u8, tiles: i32) -> (Vec<i32>, usize) {
    let edge = 2 * tiles as usize * FAR_EDGE;
    let mut heights = vec![0; edge * edge];
    for (x, z) in (0..2 * tiles).flat_map(|z| (0..2 * tiles).map(move |x| (x, z))) {
        let pos = FarPos::containing(level, (IVec2::new(x, z) - tiles) * (64 << level));
        for (index, cell) in generator.far_tile(pos).cells.iter().enumerate() {
            let row = z as usize * FAR_EDGE + index / FAR_EDGE;
            heights[row * edge + x as usize * FAR_EDGE + index % FAR_EDGE] =
                cell.ground.high.into();
        }
    }
    (heights, edge)
}

/// If this fails, existing worlds would get seams: undo the change, or make it a new version.
#[test]
fn version_2_never_drifts_whatever_the_order_and_the_kernels() {
    let far = NodePos::new(29_999_000, 0, -29_999_000).chunk();
    let mut chunks = Vec::from_iter((0..24).map(|n| ChunkPos::new(n / 4 * 3, n % 4 - 1, n / 4)));
    chunks.push(far);
    let [plain, simd] =
        [Kernels::PLAIN, Kernels::simd()].map(|it| generator(42, &with_cave_biome(), it));
    let made = Vec::from_iter(chunks.iter().map(|&pos| plain.generate(pos)));
    for (&pos, chunk) in chunks.iter().zip(&made).rev() {
        assert!(simd.generate(pos) == *chunk, "{pos:?}");
        simd.clear_cache();
    }
    let blocks = made.iter().flat_map(|chunk| &chunk.blocks);
    let ids = blocks.flat_map(|block| LocalPos::all().map(|at| block.content.get(at).0));
    let digest = ids.fold(0_u64, |sum, id| (sum ^ u64::from(id)).wrapping_mul(0x100_0000_01b3));
    assert_eq!(digest, 9_635_997_272_919_769);
}

#[test]
fn far_samples_are_the_real_ground_at_every_step() {
    let generator = bare(42);
    for (level, place) in [(1, [700, 300]), (3, [-900, 1500]), (7, [-9000, -9000])] {
        let pos = FarPos::containing(level, place.into());
        let tile = generator.far_tile(pos);
        for index in (0..4096).step_by(173) {
            let column = pos.column(index);
            let chunk = NodePos::new(column.x, 3000, column.y).chunk();
            let inside = column - IVec2::new(chunk.origin().0.x, chunk.origin().0.z);
            let real = generator.generate(chunk).heights[(inside.y * 80 + inside.x) as usize] + 1;
            let far = tile.cells[index].surface().unwrap();
            assert!((far - real).abs() <= pos.step() / 4, "{pos:?} {index}: {far}, not {real}");
        }
    }
}

#[test]
fn the_origin_is_on_land_within_sight_of_sea_and_mountains() {
    for seed in 0..6 {
        let (heights, edge) = heights(&bare(seed), 5, 1);
        assert!(heights[edge / 2 * edge + edge / 2] > 2, "seed {seed}");
        let (lowest, highest) = (heights.iter().min().unwrap(), heights.iter().max().unwrap());
        assert!(*lowest < -8 && *highest > 250, "seed {seed}: {lowest} to {highest}");
    }
}

/// Water that runs for 200 nodes must be a river, and so lead to deep water or out of sight.
#[test]
fn rivers_run_unbroken_to_the_sea() {
    let (heights, edge) = heights(&bare(42), 1, 10);
    let (mut is_seen, mut shallows) = (vec![false; heights.len()], 0);
    for start in 0..heights.len() {
        let (mut open, mut cells) = (VecDeque::from([start]), Vec::new());
        while let Some(at) = open.pop_front() {
            if heights.get(at).is_some_and(|&it| it < 2)
                && !std::mem::replace(&mut is_seen[at], true)
            {
                cells.push(at);
                open.extend([at + 1, at + edge, at.wrapping_sub(1), at.wrapping_sub(edge)]);
            }
        }
        let span = |of: &dyn Fn(&usize) -> usize| {
            cells.iter().map(of).max().unwrap_or(0) - cells.iter().map(of).min().unwrap_or(0)
        };
        if span(&|at| at % edge).max(span(&|at| at / edge)) > 100 {
            let is_at_rim =
                |at: usize| [at % edge, at / edge].iter().any(|it| it % (edge - 1) == 0);
            assert!(cells.iter().any(|&at| heights[at] < -8 || is_at_rim(at)), "from {start}");
            let is_between_banks = |&&at: &&usize| {
                [at + 12, at.wrapping_sub(12)].iter().all(|&it| heights.get(it) > Some(&4))
            };
            shallows += cells.iter().filter(is_between_banks).count();
        }
    }
    assert!(shallows > 500, "{shallows} cells of river");
}

/// Version 1 shapes its land from half of the seed, and lays ores by a sum that can be run backwards.
#[test]
fn every_bit_of_the_seed_changes_the_land() {
    let tile = |seed| bare(seed).far_tile(FarPos::containing(3, IVec2::ZERO));
    assert!(tile(42) != tile(42 | 1 << 63));
}

#[test]
fn cave_biomes_line_and_fill_caves_only_in_their_versions() {
    let found = |version, dressing: &Dressing| {
        let seeds = Seeds { seed: 42, version };
        let made = Generator::new(seeds, &Params::default(), dressing, &nodes()).unwrap();
        made.generate(ChunkPos::new(0, -2, 0)).blocks
    };
    assert!(found(1, &with_cave_biome()) == found(1, &dressing()));
    let contents = |dressing| -> HashSet<ContentId> {
        found(2, &dressing).iter().flat_map(|it| it.content.values().to_vec()).collect()
    };
    let added = &contents(with_cave_biome()) - &contents(dressing());
    assert!(["turf", "log"].iter().all(|name| added.contains(&nodes().id(name).unwrap())));
}

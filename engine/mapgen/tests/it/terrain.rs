//! The shape of the bare land.

use loam_mapgen::{Params, Terrain};
use loam_voxel::{ChunkPos, NodePos};

use crate::{
    fixture::{Land, dressing},
    minetest,
};

/// Corners of patches of 5 by 5 columns, near the origin and far from it, on land and at sea.
const PATCHES: [(i32, i32); 12] = [
    (-2189, -987),
    (-2114, -987),
    (-1809, -987),
    (-864, -187),
    (-1039, 1493),
    (-1934, 213),
    (131, -107),
    (206, -107),
    (-369, -1867),
    (16, 693),
    (-3359, -8187),
    (-19854, -4987),
];

#[test]
#[ignore = "needs Minetest or Luanti installed"]
fn terrain_equals_columns_read_from_minetest() {
    let patch = |(x, z)| (0..25).map(move |index| (x + index / 5 * 15, z + index % 5 * 15));
    let asked = Vec::from_iter(PATCHES.into_iter().flat_map(patch));
    for seed in [42, 12_345_678_901_234_567_890] {
        let columns = minetest::generate_columns(seed, &asked);
        let mut land = Land::new(seed, &Params::default(), &dressing().terrain_only());
        assert_eq!(columns.lines().count(), 300);
        for line in columns.lines() {
            let fields: Vec<_> = line.split('\t').collect();
            let [x, z] = [0, 1].map(|field| fields[field].parse().unwrap());
            let mut runs: Vec<_> =
                (-32..=207).map(|y| (land.name(NodePos::new(x, y, z)).to_owned(), y)).collect();
            runs.dedup_by(|next, run| next.0 == run.0);
            let runs: Vec<_> = runs.iter().map(|(name, y)| format!("{name}:{y}")).collect();
            assert_eq!(runs.join(" "), fields[2], "seed {seed} at {x},{z}");
        }
    }
}

#[test]
fn heights_and_guesses_of_light_agree_with_the_nodes() {
    let mut land = Land::new(42, &Params::default(), &dressing().terrain_only());
    for pos in (-2..=2).flat_map(|x| (-1..=1).map(move |y| ChunkPos::new(x, y, 1))) {
        let chunk = land.chunk(pos).clone();
        for index in (0..6400).step_by(37) {
            let foot = pos.origin().offset(index as i32 % 80, 0, index as i32 / 80);
            let at = |y| NodePos(foot.0.with_y(y));
            let height = chunk.heights[index];
            assert_eq!(land.name(at(height)), "stone");
            assert_ne!(land.name(at(height + 1)), "stone");
            let (low, high) = land.generator.ground_range(foot.0.x, foot.0.z);
            assert!((low..=high).contains(&height));

            let is_open = (foot.0.y + 80..400).all(|y| land.name(at(y)) == "air");
            assert_eq!(chunk.open_sky[index], is_open, "{foot}");
            assert!(
                !(is_open
                    && chunk.blocks[foot.offset(0, 79, 0).block().index_in_chunk()].underground)
            );
        }
        assert!(pos.0.y >= 0 || chunk.blocks.iter().all(|block| block.underground));
    }
}

#[test]
fn flat_land_is_soil_over_solid_stone() {
    let params = Params { terrain: Terrain::Flat, flat_height: -3, ..Params::default() };
    let mut land = Land::new(7, &params, &dressing());
    for pos in ChunkPos::default().region().nodes().step_by(7) {
        let expected = match pos.0.y {
            -2.. => "air",
            -3 => "turf",
            -6..=-4 => "soil",
            _ => "stone",
        };
        assert_eq!(land.name(pos), expected, "{pos}");
    }
    assert_eq!(land.generator.spawn().feet, NodePos::new(0, -2, 0));
}

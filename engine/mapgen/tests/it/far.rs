//! Far tiles, beside the land that they stand for.

use glam::IVec2;
use loam_mapgen::{ChunkGenerator, Params, Terrain};
use loam_voxel::{FarPos, NodePos};

use crate::fixture::{Land, dressing};

fn ground(land: &mut Land, column: IVec2) -> i32 {
    let chunk = NodePos::new(column.x, 0, column.y).chunk();
    let inside = column - IVec2::new(chunk.origin().0.x, chunk.origin().0.z);
    land.chunk(chunk).heights[(inside.y * 80 + inside.x) as usize] + 1
}

#[test]
fn samples_are_the_real_ground_to_within_their_rounding() {
    let mut land = Land::new(42, &Params::default(), &dressing().terrain_only());
    for (level, place) in [(1, [-2189, -987]), (2, [131, -107]), (3, [29_000_000, -1867])] {
        let pos = FarPos::containing(level, place.into());
        let tile = land.generator.far_tile(pos);
        for index in (0..4096).step_by(61) {
            let (cell, real) = (tile.cells[index], ground(&mut land, pos.column(index)));
            assert!((cell.surface().unwrap() - real).abs() <= pos.step() / 8, "{pos:?} {index}");
            assert!(real >= 2 || cell.liquid.high == 2, "the sea covers it");
        }
    }
}

#[test]
fn coarse_samples_are_mostly_within_a_cell_of_the_ground() {
    let mut land = Land::new(42, &Params::default(), &dressing().terrain_only());
    let pos = FarPos::containing(5, IVec2::new(-2000, -900));
    let tile = land.generator.far_tile(pos);
    let is_near = |&index: &usize| {
        (tile.cells[index].surface().unwrap() - ground(&mut land, pos.column(index))).abs() <= 16
    };
    assert!((0..4096).step_by(103).filter(is_near).count() >= 36);
}

#[test]
fn no_ore_shows_and_a_cavern_has_no_far_land() {
    let mut barren = dressing();
    assert!(barren.ores.drain(..).count() > 0);
    let pos = FarPos::containing(2, IVec2::new(-2189, -987));
    let [with, without] = [dressing(), barren]
        .map(|it| Land::new(42, &Params::default(), &it).generator.far_tile(pos));
    assert!(with == without);
    let cavern = Params { terrain: Terrain::Cavern, ..Params::default() };
    assert!(!Land::new(42, &cavern, &dressing()).generator.has_far_land());
}

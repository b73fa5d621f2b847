//! The heights and biomes of a chunk column, which every later stage reads.

use glam::IVec3;
use loam_voxel::{BLOCK_EDGE, CHUNK_EDGE, CHUNK_EDGE_BLOCKS, ChunkPos};

use crate::{
    noise::fractal::Area,
    terrain::{biomes::Biomes, relief::Relief},
};

/// A surface reaches this far past its chunk column, to include the trees that lean in.
pub(crate) const MARGIN: i32 = 8;
pub(crate) const SURFACE_EDGE: usize = (CHUNK_EDGE + 2 * MARGIN) as usize;

/// The bare land of a chunk column and its margin. Arrays are indexed as [`Area`] says.
pub(crate) struct Surface {
    pub(crate) area: Area,
    pub(crate) relief: Relief,
    pub(crate) tops: Vec<i32>,
    pub(crate) biomes: Vec<u8>,
    cliff_drops: Vec<u8>,
    /// For node columns with overhangs, by index: the biomes of the lower floors, going up.
    floor_biomes: Vec<(u32, u8)>,
    /// The tints at the edges of blocks, by z and then x.
    pub(crate) tints: [[[u8; 3]; 6]; 6],
}

impl Surface {
    pub(crate) fn area_of(chunk: ChunkPos) -> Area {
        let origin = chunk.origin().0;
        Area { x: origin.x - MARGIN, z: origin.z - MARGIN, edge: SURFACE_EDGE, step: 1 }
    }

    pub(crate) fn new(area: Area, relief: Relief, biomes: &Biomes) -> Self {
        let climate = biomes.climate(area);
        let tops: Vec<i32> = (0..area.len()).map(|index| relief.top(index)).collect();
        let mut floor_biomes = Vec::new();
        for index in 0..area.len() {
            for [edge, _] in relief.edges(index).as_chunks::<2>().0 {
                floor_biomes.push((index as u32, biomes.choose(&climate, index, edge - 1)));
            }
        }
        let tint = |x: usize, z: usize| {
            let index = Self::index(x as i32 * BLOCK_EDGE, z as i32 * BLOCK_EDGE);
            biomes.tint(&climate, index, tops[index])
        };
        const { assert!(CHUNK_EDGE_BLOCKS + 1 == 6) };
        Self {
            tints: std::array::from_fn(|z| std::array::from_fn(|x| tint(x, z))),
            biomes: (0..area.len()).map(|at| biomes.choose(&climate, at, tops[at])).collect(),
            cliff_drops: tops.iter().map(|&top| biomes.cliff_drop(top) as u8).collect(),
            area,
            relief,
            tops,
            floor_biomes,
        }
    }

    /// The index of a node column, from its offset to the chunk's origin.
    #[inline]
    pub(crate) fn index(x: i32, z: i32) -> usize {
        (z + MARGIN) as usize * SURFACE_EDGE + (x + MARGIN) as usize
    }

    /// The topmost ground of a node column.
    #[inline]
    pub(crate) fn ground(&self, index: usize) -> IVec3 {
        let (x, z) = ((index % SURFACE_EDGE) as i32, (index / SURFACE_EDGE) as i32);
        IVec3::new(self.area.x + x, self.tops[index], self.area.z + z)
    }

    /// The biome of one of a node column's floors, counted from the lowest.
    pub(crate) fn biome_of_floor(&self, index: usize, floor: usize) -> u8 {
        let first = self.floor_biomes.partition_point(|&(known, _)| (known as usize) < index);
        self.floor_biomes[first + floor].1
    }

    /// The lowest top among the four neighbours. Like [`is_cliff`](Self::is_cliff), it must not be
    /// called for the outermost node columns.
    #[inline]
    pub(crate) fn lowest_neighbour(&self, index: usize) -> i32 {
        let around = [index - 1, index + 1, index - SURFACE_EDGE, index + SURFACE_EDGE];
        around.into_iter().fold(i32::MAX, |lowest, at| lowest.min(self.tops[at]))
    }

    #[inline]
    pub(crate) fn is_cliff(&self, index: usize) -> bool {
        self.tops[index] - self.lowest_neighbour(index) >= self.cliff_drops[index].into()
    }
}

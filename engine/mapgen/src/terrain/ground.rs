//! Paints stone, soil and sea from a [`Surface`].

use glam::IVec3;
use loam_voxel::{BLOCK_EDGE, CHUNK_EDGE, Cells, ContentId, LocalPos};

use crate::{
    canvas::Canvas,
    terrain::{biomes::Biomes, surface::Surface},
};

/// A floor with less headroom than this is a crevice, and stays bare.
const SOIL_HEADROOM: i32 = 4;

pub(crate) struct Ground {
    pub(crate) stone: ContentId,
    pub(crate) water: ContentId,
    /// The y of the topmost water; `i32::MIN` where there is no sea.
    pub(crate) sea_level: i32,
}

/// The heights between which one block column has anything to draw.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// Everything below this y is stone.
    stone_below: i32,
    pub(crate) top_min: i32,
    pub(crate) top_max: i32,
}

impl Ground {
    /// Paints a chunk's ground. Returns the extent of each block column, with x varying fastest.
    pub(crate) fn paint(
        &self,
        surface: &Surface,
        biomes: &Biomes,
        canvas: &mut Canvas,
    ) -> Vec<Extent> {
        let starts = || (0..CHUNK_EDGE).step_by(BLOCK_EDGE as usize);
        let mut extents = Vec::new();
        for (x, z) in starts().flat_map(|z| starts().map(move |x| (x, z))) {
            let extent = Extent::of(surface, biomes, x, z);
            for corner in starts().map(|y| IVec3::new(x, y, z)) {
                let bottom = canvas.origin.y + corner.y;
                if bottom + BLOCK_EDGE <= extent.stone_below {
                    canvas.fill_block(corner, self.stone);
                } else if bottom <= extent.top_max.max(self.sea_level) {
                    let mut block = BlockPainter { cells: canvas.block_mut(corner), bottom };
                    self.paint_block(surface, biomes, corner, &mut block);
                }
            }
            extents.push(extent);
        }
        extents
    }

    fn paint_block(
        &self,
        surface: &Surface,
        biomes: &Biomes,
        corner: IVec3,
        block: &mut BlockPainter,
    ) {
        let flooded = (self.sea_level.saturating_sub(block.bottom) + 1).clamp(0, BLOCK_EDGE);
        block.cells[..(flooded * BLOCK_EDGE * BLOCK_EDGE) as usize].fill(self.water);
        for (x, z) in block_columns() {
            let index = Surface::index(corner.x + x, corner.z + z);
            let edges = surface.relief.edges(index);
            for floor in 0..=edges.len() / 2 {
                let low =
                    if floor == 0 { surface.relief.underside(index) } else { edges[2 * floor - 1] };
                let (high, ceiling) = (edges[2 * floor], edges.get(2 * floor + 1).copied());
                let is_sea_floor =
                    high <= self.sea_level && ceiling.is_none_or(|y| y > self.sea_level);
                if low >= block.bottom + BLOCK_EDGE || (high <= block.bottom && !is_sea_floor) {
                    continue;
                }
                let (biome, is_bare) = match ceiling {
                    Some(y) => (surface.biome_of_floor(index, floor), y - high < SOIL_HEADROOM),
                    None => (surface.biomes[index], surface.is_cliff(index)),
                };
                let cover = biomes.cover(biome);
                let soil = if is_bare { &cover.cliff } else { &cover.soil };
                for y in low.max(block.bottom)..high.min(block.bottom + BLOCK_EDGE) {
                    let node = soil.get((high - 1 - y) as usize).unwrap_or(&self.stone);
                    block.set(x, y, z, *node);
                }
                if let Some(ice) = cover.ice.filter(|_| is_sea_floor)
                    && (block.bottom..block.bottom + BLOCK_EDGE).contains(&self.sea_level)
                {
                    block.set(x, self.sea_level, z, ice);
                }
            }
        }
    }
}

impl Extent {
    fn of(surface: &Surface, biomes: &Biomes, first_x: i32, first_z: i32) -> Self {
        let mut extent = Self { stone_below: i32::MAX, top_min: i32::MAX, top_max: i32::MIN };
        for (x, z) in block_columns() {
            let index = Surface::index(first_x + x, first_z + z);
            extent.stone_below = extent.stone_below.min(surface.relief.edges(index)[0]);
            extent.top_min = extent.top_min.min(surface.tops[index]);
            extent.top_max = extent.top_max.max(surface.tops[index]);
        }
        let is_afloat = surface.relief.underside(Surface::index(first_x, first_z)) > i32::MIN;
        extent.stone_below =
            if is_afloat { i32::MIN } else { extent.stone_below - biomes.soil_depth_max };
        extent
    }
}

struct BlockPainter<'a> {
    cells: &'a mut Cells<ContentId>,
    /// The y of the block's lowest nodes.
    bottom: i32,
}

impl BlockPainter<'_> {
    #[inline]
    fn set(&mut self, x: i32, y: i32, z: i32, node: ContentId) {
        let at = LocalPos::new(x as usize, (y - self.bottom) as usize, z as usize);
        self.cells[at.index()] = node;
    }
}

fn block_columns() -> impl Iterator<Item = (i32, i32)> {
    (0..BLOCK_EDGE * BLOCK_EDGE).map(|at| (at % BLOCK_EDGE, at / BLOCK_EDGE))
}

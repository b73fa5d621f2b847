//! Clearings in far land, with what a game will build in them.

use std::sync::Arc;

use glam::{IVec2, Vec3Swizzles};
use loam_voxel::{
    ChunkPos, ContentId, FAR_EDGE, FarCell, FarPos, FarSpan, FarTile, NodePos, NodeRegistry, Region,
};

use crate::{ChunkGenerator, Clearing, GeneratedChunk, Generator, Spawn};

/// In coarser tiles a house is much smaller than a cell, and clearings are many to look for.
const STEP_MAX: i32 = 8;

/// The nodes that a game will set in a clearing of this generator. It is called on any thread.
pub type ClearingPreview = fn(&Generator, &NodeRegistry, Clearing) -> Vec<(NodePos, ContentId)>;

/// A generator whose far land shows what stands in its clearings, before anybody has been there.
pub struct Settled {
    pub generator: Arc<Generator>,
    pub nodes: Arc<NodeRegistry>,
    pub preview: ClearingPreview,
}

impl ChunkGenerator for Settled {
    fn generate(&self, chunk: ChunkPos) -> GeneratedChunk {
        self.generator.generate(chunk)
    }

    fn spawn(&self) -> Spawn {
        self.generator.spawn()
    }

    fn ores(&self) -> Vec<ContentId> {
        self.generator.ores().collect()
    }

    fn has_far_land(&self) -> bool {
        self.generator.has_far_land()
    }

    fn far_tile(&self, pos: FarPos) -> FarTile {
        let mut tile = self.generator.far_tile(pos);
        if pos.step() <= STEP_MAX {
            let [low, high] = [0, pos.edge() - 1]
                .map(|it| pos.origin() + it)
                .map(|it| NodePos::new(it.x, 0, it.y));
            let chunks = Region::between(low, high).chunks();
            for clearing in chunks.filter_map(|chunk| self.generator.far_clearing(chunk)) {
                self.add(&mut tile, pos, clearing);
            }
        }
        tile
    }
}

impl Settled {
    fn add(&self, tile: &mut FarTile, pos: FarPos, clearing: Clearing) {
        for (index, cell) in tile.cells.iter_mut().enumerate() {
            if clearing.ground(pos.column(index) - clearing.middle.0.xz()).is_some() {
                (cell.canopy, cell.overhang) = (FarSpan::EMPTY, FarSpan::EMPTY);
            }
        }
        for (at, content) in (self.preview)(&self.generator, &self.nodes, clearing) {
            let def = self.nodes.def(content);
            // A lamp's light falls on the cells around it, in whichever tile they are.
            let reach = if def.glow > 0 { 4 / pos.step() } else { 0 };
            let own = (at.0.xz() - pos.origin()) >> i32::from(pos.level);
            for offset in
                (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| IVec2::new(x, z)))
            {
                let Some(cell) = cell_at(tile, own + offset) else { continue };
                let distance = offset.abs().element_sum() * pos.step();
                cell.lamp = cell.lamp.max(def.glow.saturating_sub(1 + distance as u8));
            }
            if let Some(cell) = cell_at(tile, own).filter(|_| def.solid) {
                build(cell, pos, at.0.y + 1, content);
            }
        }
    }
}

fn cell_at(tile: &mut FarTile, at: IVec2) -> Option<&mut FarCell> {
    (at.as_uvec2().max_element() < FAR_EDGE as u32)
        .then(|| &mut tile.cells[at.y as usize * FAR_EDGE + at.x as usize])
}

/// The highest node is the roof, and the first that stands out of the ground is the walls.
fn build(cell: &mut FarCell, pos: FarPos, high: i32, content: ContentId) {
    let (ground, built) = (i32::from(cell.ground.high), cell.overhang);
    if high <= ground + 2 {
        if high >= ground - 1 && pos.level == FarPos::FINEST && cell.liquid.is_empty() {
            cell.ground.top = content;
        }
    } else if built.is_empty() || high > built.high.into() {
        let walls = if built.is_empty() { content } else { built.side };
        cell.overhang = FarSpan::new(ground, high, content, walls);
    }
}

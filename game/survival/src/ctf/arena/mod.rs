//! An island in an endless sea, the same for both teams: each half is the other, turned about.
//!
//! The island is small enough to be drawn whole when the world opens. Chunks are then cut from that.

mod buildings;
mod canvas;
mod heightmap;
mod scenery;
mod theme;

use fastrand::Rng;
use loam_mapgen::GeneratedChunk;
use loam_sim::{Registry, TICKS_PER_DAY};
use loam_voxel::{Block, ChunkPos, LocalPos, Node, NodePos, Region, Tint};

use self::{
    canvas::{Canvas, opposite},
    heightmap::{Heightmap, Middle, SEA_FLOOR, SEA_LEVEL},
    theme::{THEMES, Theme},
};
use super::field::{Base, Field};
use crate::util::full_name;

/// The far corner of the bounds. With the blocks around them, they lie in six chunks.
const REACH: NodePos = NodePos::new(62, 31, 30);

pub(super) struct Arena {
    pub(super) field: Field,
    pub(super) day_time: u32,
    canvas: Canvas,
    /// Any block at sea level that the island does not reach.
    sea: Block,
    tint: Tint,
}

/// What the steps of drawing share. They draw the red half, and the canvas adds the other.
struct ArenaBuilder<'a> {
    canvas: Canvas,
    heightmap: Heightmap,
    theme: &'static Theme,
    registry: &'a Registry,
    rng: Rng,
}

impl Arena {
    pub(super) fn new(registry: &Registry) -> Self {
        // Their counts share no factor, so seeds in a row differ in both and run through all pairs.
        let theme = &THEMES[(registry.seed % THEMES.len() as u64) as usize];
        let middle = Middle::ALL[(registry.seed % Middle::ALL.len() as u64) as usize];
        let mut rng = Rng::with_seed(registry.generators[0].land_seed());
        let heightmap = Heightmap::new(middle, &mut rng);
        let mut builder = ArenaBuilder { canvas: Canvas::new(), heightmap, theme, registry, rng };

        builder.lay_ground();
        let crossings = builder.build_middle();
        builder.tread_trails(&crossings);
        builder.build_base();
        builder.build_cover();
        builder.plant();
        builder.mark_bounds();

        let red = builder.heightmap.base;
        let blue = Base { flag: opposite(red.flag), keep: opposite(red.keep) };
        let bounds = Region::between(NodePos(opposite(REACH).0.with_y(SEA_FLOOR - 1)), REACH);
        Self {
            field: Field { bounds, bases: [red, blue], crossings },
            day_time: builder.rng.u32(TICKS_PER_DAY * 9 / 24..TICKS_PER_DAY * 15 / 24),
            sea: builder.open_sea(),
            tint: Tint([theme.tint; 4]),
            canvas: builder.canvas,
        }
    }

    pub(super) fn dress(&self, pos: ChunkPos, chunk: &mut GeneratedChunk) {
        for (pos, block) in pos.blocks().zip(&mut chunk.blocks) {
            if pos.0.y == 0 {
                block.content = self.sea.content.clone();
            }
            if let Some(part) = pos.region().intersection(Canvas::region()) {
                for at in part.nodes() {
                    block.set_node(at.local(), self.canvas.get(at));
                }
                block.tint = self.tint;
                block.pack();
            }
        }
    }
}

impl ArenaBuilder<'_> {
    /// A pack cannot remove a node, so the bundled names are always there.
    fn node(&self, name: &str) -> Node {
        self.registry.nodes.id(&full_name(name)).map_or(Node::AIR, Node::new)
    }

    fn open_sea(&self) -> Block {
        let mut block = Block::filled(Node::AIR);
        let sand = self.node("sand");
        let water = self.node("water_source");
        for at in LocalPos::all().filter(|at| at.to_ivec3().y <= SEA_LEVEL) {
            block.set_node(at, if at.to_ivec3().y <= SEA_FLOOR { sand } else { water });
        }
        block.pack();
        block
    }
}

//! The field as it was before the match, so that each round starts on the same land.

use loam_sim::World;
use loam_voxel::{Block, BlockPos, LocalPos, Region};

/// Blocks are copy-on-write, so only those that are then changed cost memory.
#[derive(Default)]
pub(super) struct Snapshot(Vec<(BlockPos, Block)>);

impl Snapshot {
    pub(super) fn of(world: &World, bounds: Region) -> Self {
        let map = world.terrain().map;
        Self(bounds.blocks().filter_map(|pos| Some((pos, map.block(pos)?.clone()))).collect())
    }

    pub(super) fn restore(&self, world: &mut World) {
        for (pos, old) in &self.0 {
            let Some(now) = world.terrain().map.block(*pos).cloned() else { continue };
            if now.content != old.content || now.param2 != old.param2 {
                for at in LocalPos::all().filter(|&at| now.node(at) != old.node(at)) {
                    world.set_node(pos.node(at), old.node(at));
                }
            }
        }
    }
}

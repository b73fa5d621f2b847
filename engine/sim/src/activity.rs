//! Which blocks are alive: those near a player or force-loaded, once their neighbours are loaded too.

use glam::IVec3;
use loam_voxel::{BLOCK_EDGE, BlockPos, Face, Map, NodePos, Region};
use rustc_hash::{FxHashMap, FxHashSet};

/// The simulation distance around a player, in blocks.
const REACH: IVec3 = IVec3::new(3, 2, 3);

#[derive(Default)]
pub(crate) struct Activity {
    areas: FxHashSet<Region>,
    /// How many of the areas hold each block.
    wanted: FxHashMap<BlockPos, u32>,
    /// Wanted, but it or a neighbour is not loaded.
    pub(crate) waiting: FxHashSet<BlockPos>,
    pub(crate) active: FxHashSet<BlockPos>,
}

impl Activity {
    pub(crate) fn around(player: NodePos) -> Region {
        let origin = player.block().origin().0;
        Region::between(NodePos(origin - REACH * BLOCK_EDGE), NodePos(origin + REACH * BLOCK_EDGE))
    }

    /// Whether the block must stay loaded.
    pub(crate) fn needs(&self, pos: BlockPos) -> bool {
        self.wanted.contains_key(&pos)
            || Face::ALL.iter().any(|&face| self.wanted.contains_key(&pos.neighbour(face)))
    }

    /// Returns the blocks that have become active, and those that no longer are. Only areas that have changed cost anything.
    pub(crate) fn update(
        &mut self,
        areas: impl Iterator<Item = Region>,
        map: &Map,
    ) -> (Vec<BlockPos>, Vec<BlockPos>) {
        let (now, mut asleep): (FxHashSet<_>, _) = (areas.collect(), Vec::new());
        for pos in now.difference(&self.areas).flat_map(|area| area.blocks()) {
            let count = self.wanted.entry(pos).or_default();
            *count += 1;
            if *count == 1 {
                self.waiting.insert(pos);
            }
        }
        for pos in self.areas.difference(&now).flat_map(|area| area.blocks()) {
            let count = self.wanted.entry(pos).or_insert(1);
            *count -= 1;
            if *count == 0 {
                self.wanted.remove(&pos);
                self.waiting.remove(&pos);
                asleep.extend(self.active.take(&pos));
            }
        }
        self.areas = now;
        let is_there = |pos: BlockPos| map.contains(pos) || !pos.is_in_world();
        let is_ready = |&pos: &BlockPos| {
            map.contains(pos) && Face::ALL.iter().all(|&face| is_there(pos.neighbour(face)))
        };
        let woken: Vec<_> = self.waiting.extract_if(is_ready).collect();
        // It is gone through in every tick, which costs as much as it has ever held.
        self.waiting.shrink_to(4 * self.waiting.len());
        self.active.extend(&woken);
        (woken, asleep)
    }
}

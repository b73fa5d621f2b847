//! Blocks that become active: their timers, liquids and ABMs catch up, and their LBMs run.

use std::collections::VecDeque;

use loam_sim::{NodeTimer, TICKS_PER_SECOND, World};
use loam_voxel::{BlockPos, NodePos};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::{Land, NodeSet, find_in};

/// Active blocks are stamped so often, which bounds how much time they seem to have missed after a crash.
const STAMP_TICKS: u64 = 60 * TICKS_PER_SECOND as u64;

#[derive(Deserialize)]
pub(crate) struct LbmDef {
    nodes: NodeSet,
    /// The game time from which the world has had it, or `None` if it runs each time.
    introduced_at: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Activation {
    lbms: Vec<LbmDef>,
    active: FxHashSet<BlockPos>,
    /// Blocks that the engine has made active, and that have not had their turn here.
    waking: VecDeque<BlockPos>,
    is_waking: FxHashSet<BlockPos>,
}

/// What is left to Lua of a block's activation.
pub(crate) struct Woken {
    pub(crate) pos: BlockPos,
    pub(crate) missed_s: f32,
    /// Each LBM's index, with its places.
    pub(crate) lbms: Vec<(usize, Vec<NodePos>)>,
}

impl Activation {
    pub(crate) fn new(lbms: Vec<LbmDef>) -> Self {
        Self { lbms, ..Self::default() }
    }

    pub(crate) fn active(&self) -> &FxHashSet<BlockPos> {
        &self.active
    }

    pub(crate) fn update(&mut self, world: &mut World, woken: &[BlockPos], asleep: &[BlockPos]) {
        for pos in asleep {
            self.is_waking.remove(pos);
            if self.active.remove(pos) {
                world.stamp_block(*pos);
            }
        }
        self.waking.extend(woken.iter().filter(|&&pos| self.is_waking.insert(pos)));
    }

    pub(crate) fn stamp_all(&self, world: &mut World) {
        self.active.iter().for_each(|&pos| world.stamp_block(pos));
    }

    pub(crate) fn stamp_if_due(&self, world: &mut World) {
        if world.game_time().is_multiple_of(STAMP_TICKS) {
            self.stamp_all(world);
        }
    }
}

impl Land {
    pub(crate) fn wake_next(&mut self, world: &mut World) -> Option<Woken> {
        let activation = &mut self.activation;
        let pos = std::iter::from_fn(|| activation.waking.pop_front())
            .find(|pos| activation.is_waking.remove(pos))?;
        activation.active.insert(pos);
        let (active_at, timers) =
            world.block_extras(pos).map(|it| (it.active_at, it.timers.clone())).unwrap_or_default();
        let missed_ticks =
            if active_at == 0 { 0 } else { world.game_time().saturating_sub(active_at) };
        let missed_s = missed_ticks as f32 / TICKS_PER_SECOND as f32;
        for (at, timer) in timers {
            if !self.is_of_mods(world, world.node(pos.node(at)).content) {
                continue;
            }
            let elapsed_ms = timer.elapsed_ms.saturating_add((missed_s * 1e3) as u32);
            world.set_timer(pos.node(at), Some(NodeTimer { elapsed_ms, ..timer }));
        }
        world.stamp_block(pos);
        self.liquids.wake_block(world, pos);
        self.abms.catch_up(pos, missed_s);
        let is_due =
            |def: &LbmDef| def.introduced_at.is_none_or(|time| time > 0 && time >= active_at);
        let places = |def: &LbmDef| {
            Vec::from_iter(
                find_in(world.map(), pos.region(), &def.nodes, false).into_iter().map(|(at, _)| at),
            )
        };
        let lbms = self
            .activation
            .lbms
            .iter()
            .enumerate()
            .filter(|(_, def)| is_due(def))
            .map(|(index, def)| (index, places(def)));
        Some(Woken { pos, missed_s, lbms: lbms.filter(|(_, places)| !places.is_empty()).collect() })
    }
}

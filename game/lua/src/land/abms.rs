//! Active block modifiers. A round goes through all active blocks, spread over a second. When mods are too slow for
//! that the round takes longer, and none of it is dropped.

use std::collections::VecDeque;

use loam_sim::{TICKS_PER_SECOND, World};
use loam_voxel::{BLOCK_NODES, BlockPos, ContentId, LocalPos, Map, NodePos, Region};
use rustc_hash::FxHashSet;
use serde::Deserialize;

use super::NodeSet;

#[derive(Deserialize)]
pub(crate) struct AbmDef {
    nodes: NodeSet,
    neighbours: Option<NodeSet>,
    without: Option<NodeSet>,
    interval_s: f32,
    chance: f32,
    heights: [i32; 2],
    catches_up: bool,
}

#[derive(Default)]
pub(crate) struct Abms {
    defs: Vec<AbmDef>,
    /// The ABMs of each content id.
    by_content: Vec<Vec<usize>>,
    /// For each ABM, the seconds towards its next turn, and whether that is this round.
    waited_s: Vec<f32>,
    is_due: Vec<bool>,
    round: Vec<BlockPos>,
    ticks_in_round: u32,
    /// Blocks that are left for this tick.
    quota: usize,
    /// Blocks that have become active, with the seconds that they have missed.
    late: VecDeque<(BlockPos, f32)>,
}

impl Abms {
    pub(crate) fn new(defs: Vec<AbmDef>) -> Self {
        let mut by_content = Vec::<Vec<_>>::new();
        for (index, id) in defs
            .iter()
            .enumerate()
            .flat_map(|(index, def)| def.nodes.ids().map(move |id| (index, id)))
        {
            by_content.resize(by_content.len().max(id + 1), Vec::new());
            by_content[id].push(index);
        }
        // ABMs of one interval should not all fall into the same round.
        let waited_s =
            defs.iter().map(|def| (fastrand::f32() * def.interval_s.min(60.0)).floor()).collect();
        Self { is_due: vec![false; defs.len()], waited_s, defs, by_content, ..Self::default() }
    }

    pub(super) fn catch_up(&mut self, pos: BlockPos, missed_s: f32) {
        if missed_s >= 1.0 {
            self.late.push_back((pos, missed_s));
        }
    }

    pub(crate) fn begin_tick(&mut self, active: &FxHashSet<BlockPos>) {
        self.ticks_in_round += 1;
        if self.round.is_empty() && self.ticks_in_round >= TICKS_PER_SECOND {
            let seconds = std::mem::take(&mut self.ticks_in_round) as f32 / TICKS_PER_SECOND as f32;
            for ((def, waited_s), is_due) in
                self.defs.iter().zip(&mut self.waited_s).zip(&mut self.is_due)
            {
                *is_due = *waited_s + seconds >= def.interval_s;
                *waited_s = (*waited_s + seconds - if *is_due { def.interval_s } else { 0.0 })
                    .min(def.interval_s);
            }
            self.round.extend(active.iter().filter(|_| self.is_due.contains(&true)));
        }
        self.quota = self
            .round
            .len()
            .div_ceil(TICKS_PER_SECOND.saturating_sub(self.ticks_in_round).max(1) as usize);
    }

    /// The next of this tick's blocks in which any ABM is to run, with each ABM and its place.
    pub(crate) fn next_block(
        &mut self,
        world: &mut World,
    ) -> Option<(BlockPos, Vec<(usize, NodePos)>)> {
        loop {
            let (pos, missed_s) = match self.quota.checked_sub(1) {
                Some(left) => {
                    self.quota = left;
                    (self.round.pop()?, None)
                }
                None => self.late.pop_front().map(|(pos, missed_s)| (pos, Some(missed_s)))?,
            };
            let mut rng = world.rng.fork();
            let picked = if world.is_active(pos.origin()) {
                self.pick(world.map(), pos, missed_s, &mut rng)
            } else {
                Vec::new()
            };
            if !picked.is_empty() {
                return Some((pos, picked));
            }
        }
    }

    fn pick(
        &self,
        map: &Map,
        pos: BlockPos,
        missed_s: Option<f32>,
        rng: &mut fastrand::Rng,
    ) -> Vec<(usize, NodePos)> {
        let Some(block) = map.block(pos) else { return Vec::new() };
        let (mut abms, mut last) = (Vec::new(), ContentId::IGNORE);
        // A block that has just been edited has no palette, and lists all its nodes.
        for &id in
            block.content.values().iter().filter(|&&id| std::mem::replace(&mut last, id) != id)
        {
            for &index in self.by_content.get(usize::from(id.0)).into_iter().flatten() {
                if (missed_s.is_some() || self.is_due[index]) && !abms.contains(&index) {
                    abms.push(index);
                }
            }
        }
        abms.sort_unstable();
        let mut picked = Vec::new();
        for index in abms {
            let def = &self.defs[index];
            let turns = missed_s.map_or(1.0, |missed_s| {
                if def.catches_up { (missed_s / def.interval_s).floor() } else { 0.0 }
            });
            let is_in_reach =
                pos.origin().0.y <= def.heights[1] && pos.region().max().0.y >= def.heights[0];
            if turns < 1.0
                || !is_in_reach
                || def.neighbours.as_ref().is_some_and(|it| !may_be_around(it, map, pos))
            {
                continue;
            }
            // The gaps between lucky places are drawn, rather than a lot for each place.
            let per_miss = (1.0 - (turns / def.chance).min(1.0)).ln();
            let mut gap = || {
                if per_miss.is_finite() {
                    ((1.0 - rng.f32()).ln() / per_miss.min(-1e-12)) as usize
                } else {
                    0
                }
            };
            let mut cell = gap();
            while cell < BLOCK_NODES {
                let at = LocalPos::from_index(cell);
                if def.nodes.contains(block.content.get(at)) && self.holds(map, index, pos.node(at))
                {
                    picked.push((index, pos.node(at)));
                }
                cell = (cell + 1).saturating_add(gap());
            }
        }
        picked
    }

    /// Whether the place is one for that ABM. An earlier action may have changed that.
    pub(crate) fn holds(&self, map: &Map, index: usize, pos: NodePos) -> bool {
        let Some(def) = self.defs.get(index) else { return false };
        let mut cursor = map.cursor(pos);
        let is_candidate = def.nodes.contains(cursor.content(pos))
            && (def.heights[0]..=def.heights[1]).contains(&pos.0.y);
        let mut is_near = |set: &NodeSet| {
            Region::at(pos).grown(1).nodes().any(|at| at != pos && set.contains(cursor.content(at)))
        };
        is_candidate
            && def.neighbours.as_ref().is_none_or(&mut is_near)
            && !def.without.as_ref().is_some_and(is_near)
    }
}

fn may_be_around(set: &NodeSet, map: &Map, pos: BlockPos) -> bool {
    let may_be_in =
        |pos| map.block(pos).map_or(set.contains(ContentId::IGNORE), |block| set.may_be_in(block));
    may_be_in(pos) || pos.neighbourhood().any(may_be_in)
}

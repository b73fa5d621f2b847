//! Finding a way on foot.

use std::{cmp::Reverse, collections::BinaryHeap};

use loam_voxel::{ContentId, Face, NodeFlags, NodePos};
use rustc_hash::FxHashMap;

use crate::Terrain;

/// A walker goes down a ledge of at most this many nodes.
const DROP_MAX: i32 = 3;
/// In tenths of a step on level ground.
const STEP_COST: u32 = 10;
const CLIMB_COST: u32 = 6;
const WADE_COST: u32 = 30;

impl Terrain<'_> {
    /// The places to put one's feet, last first, that lead a walker `height` nodes tall to `goal`,
    /// or as near to it as was found. Each place looked at uses up one of `budget`.
    pub fn find_path(
        &self,
        start: NodePos,
        goal: NodePos,
        height: i32,
        budget: &mut u32,
    ) -> Vec<NodePos> {
        let left = |pos: NodePos| (pos.0 - goal.0).abs().element_sum() as u32 * STEP_COST;
        let mut reached = FxHashMap::from_iter([(start, (0, start))]);
        let mut open = BinaryHeap::from([Reverse((left(start), start.0.to_array()))]);
        let mut best = start;
        while best != goal
            && *budget > 0
            && let Some(Reverse((_, pos))) = open.pop()
        {
            let pos = NodePos(pos.into());
            *budget -= 1;
            best = if left(pos) < left(best) { pos } else { best };
            for (next, cost) in
                Face::SIDES.into_iter().filter_map(|side| self.stride(pos, side, height))
            {
                let cost = reached[&pos].0 + cost;
                if reached.get(&next).is_none_or(|&(known, _)| cost < known) {
                    reached.insert(next, (cost, pos));
                    open.push(Reverse((cost + left(next), next.0.to_array())));
                }
            }
        }
        std::iter::successors(Some(best), |pos| Some(reached[pos].1))
            .take_while(|&pos| pos != start)
            .collect()
    }

    /// Whether a walker `height` nodes tall fits here, unharmed.
    pub fn has_room(&self, feet: NodePos, height: i32) -> bool {
        (0..height).all(|up| {
            let content = self.map.node(feet.offset(0, up, 0)).content;
            content == ContentId::AIR
                || content != ContentId::IGNORE
                    && !self.nodes.def(content).solid
                    && self.nodes.def(content).damage_per_s == 0
        })
    }

    fn stride(&self, from: NodePos, side: Face, height: i32) -> Option<(NodePos, u32)> {
        let (ahead, flags) =
            (from.neighbour(side), |pos| self.nodes.flags(self.map.node(pos).content));
        if !self.has_room(ahead, height) {
            let (up, ledge) = (ahead.offset(0, 1, 0), self.def_at(ahead));
            // A fence collides higher than it looks, and cannot be jumped.
            let can_jump = ledge.solid
                && ledge.collision.is_none()
                && self.has_room(from.offset(0, height, 0), 1);
            return (can_jump && self.has_room(up, height)).then_some((up, STEP_COST + CLIMB_COST));
        }
        let mut fall = (0..=DROP_MAX)
            .map(|down| ahead.offset(0, -down, 0))
            .take_while(|&pos| self.has_room(pos, 1));
        fall.find_map(|pos| match flags(pos).contains(NodeFlags::LIQUID) {
            true => Some((pos, WADE_COST)),
            false => {
                flags(pos.offset(0, -1, 0)).contains(NodeFlags::SOLID).then_some((pos, STEP_COST))
            }
        })
    }
}

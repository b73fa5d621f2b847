//! Pathfinding (A*) for creatures that walk.

use std::{cmp::Reverse, collections::BinaryHeap};

use loam_voxel::{ContentId, Cursor, Face, NodeFlags, NodePos};
use rustc_hash::FxHashMap;

use crate::Terrain;

/// A walker goes down a ledge of at most this many nodes.
const DROP_MAX: i32 = 3;
/// Costs are in tenths of a step on level ground.
const STEP_COST: u32 = 10;
const CLIMB_COST: u32 = 6;
const WADE_COST: u32 = 30;
/// A goal in the air or in the ground is moved up or down by at most this many nodes.
const GOAL_SHIFT_MAX: i32 = 6;
/// The initial capacity of a search. Most searches reach no more positions than this.
const INITIAL_CAPACITY: usize = 112;

impl Terrain<'_> {
    /// Finds a path for a walker `height` nodes tall to `goal`, or as near to it as the search got.
    /// Returns the positions of the feet in reverse order. Each position that is examined uses up
    /// one of `budget`.
    pub fn find_path(
        &self,
        start: NodePos,
        goal: NodePos,
        height: i32,
        budget: &mut u32,
    ) -> Vec<NodePos> {
        let mut map = self.map.cursor(start);
        // A search for a place that nobody can stand in would use up its whole budget.
        let ground = self.footing_near(&mut map, goal, height);
        let goal = ground.unwrap_or(goal);
        let is_there = |pos: NodePos| match ground {
            Some(ground) => pos == ground,
            None => (pos.0 - goal.0).with_y(0).abs().element_sum() <= 1,
        };
        let estimate = |pos: NodePos| (pos.0 - goal.0).abs().element_sum() as u32 * STEP_COST;
        let mut reached = FxHashMap::with_capacity_and_hasher(INITIAL_CAPACITY, Default::default());
        reached.insert(start, (0, start));
        let mut open = BinaryHeap::from([Reverse((estimate(start), start.0.to_array()))]);
        let mut best = start;
        while !is_there(best)
            && *budget > 0
            && let Some(Reverse((_, pos))) = open.pop()
        {
            let pos = NodePos(pos.into());
            *budget -= 1;
            best = if estimate(pos) < estimate(best) { pos } else { best };
            let so_far = reached[&pos].0;
            for side in Face::SIDES {
                let Some((next, cost)) = self.next_step(&mut map, pos, side, height) else {
                    continue;
                };
                let cost = so_far + cost;
                if reached.get(&next).is_none_or(|&(known, _)| cost < known) {
                    reached.insert(next, (cost, pos));
                    open.push(Reverse((cost + estimate(next), next.0.to_array())));
                }
            }
        }
        std::iter::successors(Some(best), |pos| Some(reached[pos].1))
            .take_while(|&pos| pos != start)
            .collect()
    }

    /// The nearest place straight above or below in which a walker can stand or swim.
    fn footing_near(&self, map: &mut Cursor, pos: NodePos, height: i32) -> Option<NodePos> {
        let shifts = (0..=GOAL_SHIFT_MAX).flat_map(|shift| [-shift, shift]).skip(1);
        shifts.map(|up| pos.offset(0, up, 0)).find(|&feet| {
            let [own, below] =
                [feet, feet.offset(0, -1, 0)].map(|at| self.nodes.flags(map.content(at)));
            (own.contains(NodeFlags::LIQUID) || below.contains(NodeFlags::SOLID))
                && self.fits(map, feet, height)
        })
    }

    /// Whether a walker `height` nodes tall fits here, unharmed.
    pub fn has_room(&self, feet: NodePos, height: i32) -> bool {
        self.fits(&mut self.map.cursor(feet), feet, height)
    }

    #[inline]
    fn fits(&self, map: &mut Cursor, feet: NodePos, height: i32) -> bool {
        (0..height).all(|up| {
            let content = map.content(feet.offset(0, up, 0));
            content == ContentId::AIR
                || content != ContentId::IGNORE
                    && !self.nodes.flags(content).contains(NodeFlags::SOLID)
                    && self.nodes.def(content).damage_per_s == 0
        })
    }

    fn next_step(
        &self,
        map: &mut Cursor,
        from: NodePos,
        side: Face,
        height: i32,
    ) -> Option<(NodePos, u32)> {
        let ahead = from.neighbour(side);
        if !self.fits(map, ahead, height) {
            let (up, ledge) = (ahead.offset(0, 1, 0), self.nodes.def(map.content(ahead)));
            // A fence collides higher than it looks, and cannot be jumped.
            let can_jump = ledge.solid
                && ledge.collision.is_none()
                && self.fits(map, from.offset(0, height, 0), 1);
            return (can_jump && self.fits(map, up, height))
                .then_some((up, STEP_COST + CLIMB_COST));
        }
        for pos in (0..=DROP_MAX).map(|down| ahead.offset(0, -down, 0)) {
            if !self.fits(map, pos, 1) {
                return None;
            }
            if self.nodes.flags(map.content(pos)).contains(NodeFlags::LIQUID) {
                return Some((pos, WADE_COST));
            }
            if self.nodes.flags(map.content(pos.offset(0, -1, 0))).contains(NodeFlags::SOLID) {
                return Some((pos, STEP_COST));
            }
        }
        None
    }
}

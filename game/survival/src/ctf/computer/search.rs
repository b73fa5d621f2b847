//! Finding a way for someone who can dig and build. A search can be spread over several ticks.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::Vec3Swizzles;
use loam_voxel::{Face, NodePos, Region};
use rustc_hash::FxHashMap;

use super::nav_grid::{Cell, NavGrid};

/// After looking at so many places, a search settles for the nearest that it has reached.
const PLACES_MAX: u32 = 12_000;
/// A longer drop hurts.
const DROP_MAX: i32 = 4;
// In tenths of a step on level ground.
const STEP_COST: u32 = 10;
const DIAGONAL_COST: u32 = 14;
const CLIMB_COST: u32 = 6;
const SWIM_COST: u32 = 16;
const BUILD_COST: u32 = 45;
const TENTH_OF_DIGGING_COST: u32 = 6;
const WARD_COST: u32 = 60;
/// The estimate is made this much too high, for routes a little longer at a fraction of the work.
const GREED_PERCENT: u32 = 135;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Goal {
    pub(super) pos: NodePos,
    /// In nodes: so near is near enough.
    pub(super) radius: i32,
}

impl Goal {
    pub(super) fn is_met_at(self, feet: NodePos) -> bool {
        let way = feet.0 - self.pos.0;
        way.xz().length_squared() <= self.radius * self.radius && way.y.abs() <= self.radius.max(1)
    }

    fn estimate(self, feet: NodePos) -> u32 {
        let way = (self.pos.0 - feet.0).abs().as_uvec3();
        way.x.max(way.z) * STEP_COST + way.x.min(way.z) * (DIAGONAL_COST - STEP_COST) + way.y * 4
    }
}

/// What one walker can do, and must keep out of.
#[derive(Clone, Copy)]
pub(super) struct WalkerLimits {
    pub(super) can_build: bool,
    /// The time that digging takes, against a stone pickaxe's.
    pub(super) dig_percent: u32,
    pub(super) ward: Region,
}

pub(super) struct Search {
    goal: Goal,
    limits: WalkerLimits,
    start: NodePos,
    /// The cost of each place, and the place before it.
    reached: FxHashMap<NodePos, (u32, NodePos)>,
    open: BinaryHeap<Reverse<(u32, u32, [i32; 3])>>,
    best: NodePos,
    looks_left: u32,
}

/// The nodes that must be clear for a step, in the order in which to dig them.
pub(super) fn clearance(from: NodePos, to: NodePos) -> impl Iterator<Item = NodePos> {
    let ahead = NodePos(to.0.with_y(from.0.y));
    let nodes = match (to.0.y - from.0.y, ahead == from) {
        (1.., true) => [Some(from.offset(0, 2, 0)), None, None],
        (_, true) => [Some(to), None, None],
        (1.., false) => [from.offset(0, 2, 0), to.offset(0, 1, 0), to].map(Some),
        (_, false) => [Some(ahead.offset(0, 1, 0)), Some(ahead), None],
    };
    nodes.into_iter().flatten()
}

impl Search {
    pub(super) fn new(start: NodePos, goal: Goal, limits: WalkerLimits) -> Self {
        let reached = FxHashMap::from_iter([(start, (0, start))]);
        let open = BinaryHeap::from([Reverse((0, 0, start.0.to_array()))]);
        Self { goal, limits, start, reached, open, best: start, looks_left: PLACES_MAX }
    }

    /// The places for the feet, the start first; `None` if `budget` has run out before the end.
    pub(super) fn run(&mut self, grid: &NavGrid, budget: &mut u32) -> Option<Vec<NodePos>> {
        while self.looks_left > 0 {
            *budget = budget.checked_sub(1)?;
            let Some(Reverse((_, cost, pos))) = self.open.pop() else { break };
            let pos = NodePos(pos.into());
            if self.reached[&pos].0 < cost {
                continue;
            }
            let is_met = self.goal.is_met_at(pos);
            if is_met || self.goal.estimate(pos) < self.goal.estimate(self.best) {
                self.best = pos;
            }
            self.looks_left = if is_met { 0 } else { self.looks_left - 1 };
            self.branch(grid, pos, cost);
        }
        let before = |pos: &NodePos| (*pos != self.start).then(|| self.reached[pos].1);
        let mut places = Vec::from_iter(std::iter::successors(Some(self.best), before));
        places.reverse();
        Some(places)
    }

    fn branch(&mut self, grid: &NavGrid, from: NodePos, cost: u32) {
        let can_build = self.limits.can_build;
        let is_afloat = grid.at(from) == Cell::Water;
        // Steps are tried against the land as it is, so none may stand on what the last dug out.
        let came_from = self.reached[&from].1;
        let is_sound =
            |floor: NodePos| grid.at(floor).is_floor() && floor.0.xz() != came_from.0.xz();
        let is_slab = |pos| matches!(grid.at(pos), Cell::Slab(_));
        let is_low = is_slab(from.neighbour(Face::Down));
        for side in Face::SIDES {
            let ahead = from.neighbour(side);
            let below = ahead.neighbour(Face::Down);
            if is_sound(ahead) && (!is_low || is_slab(ahead)) {
                self.offer(grid, from, ahead.neighbour(Face::Up), cost + STEP_COST + CLIMB_COST);
            }
            if grid.bears(ahead) {
                self.offer(grid, from, ahead, cost + STEP_COST);
            } else if let Some(landing) = drop_from(grid, below) {
                self.offer(grid, from, landing, cost + STEP_COST + CLIMB_COST);
            }
            let is_gap = matches!(grid.at(below), Cell::Open | Cell::Water) && !grid.bears(ahead);
            if can_build && is_gap && !is_afloat {
                self.offer(grid, from, ahead, cost + BUILD_COST);
            }
        }
        let is_free = |feet: NodePos| {
            grid.at(feet).is_clear()
                && grid.at(feet.neighbour(Face::Up)).is_clear()
                && grid.bears(feet)
        };
        for [x, z] in [[1, 1], [1, -1], [-1, 1], [-1, -1]] {
            if [[x, z], [x, 0], [0, z]].into_iter().all(|[x, z]| is_free(from.offset(x, 0, z))) {
                self.offer(grid, from, from.offset(x, 0, z), cost + DIAGONAL_COST);
            }
        }
        for rung in [Face::Up, Face::Down].map(|way| from.neighbour(way)) {
            if [from, rung].iter().all(|&it| grid.at(it) == Cell::Ladder) {
                self.offer(grid, from, rung, cost + STEP_COST + CLIMB_COST);
            }
        }
        if can_build && !is_low && grid.at(from) == Cell::Open {
            self.offer(grid, from, from.neighbour(Face::Up), cost + BUILD_COST + CLIMB_COST);
        }
        let below = from.neighbour(Face::Down);
        if matches!(grid.at(below), Cell::Solid(_) | Cell::Slab(_))
            && grid.bears(below)
            && !is_afloat
        {
            self.offer(grid, from, below, cost + STEP_COST);
        }
    }

    fn offer(&mut self, grid: &NavGrid, from: NodePos, to: NodePos, cost: u32) {
        let tenths = clearance(from, to).map(|pos| grid.at(pos).tenths_to_clear().map(u32::from));
        let Some(tenths) = tenths.sum::<Option<u32>>() else { return };
        let digging = tenths * TENTH_OF_DIGGING_COST * self.limits.dig_percent / 100;
        if grid.at(to.neighbour(Face::Up)) == Cell::Water {
            return;
        }
        let cost = cost
            + digging
            + u32::from(grid.at(to) == Cell::Water) * SWIM_COST
            + u32::from(self.limits.ward.contains(to)) * WARD_COST;
        let known = self.reached.entry(to).or_insert((u32::MAX, from));
        if cost >= known.0 {
            return;
        }
        *known = (cost, from);
        let rank = cost + self.goal.estimate(to) * GREED_PERCENT / 100;
        self.open.push(Reverse((rank, cost, to.0.to_array())));
    }
}

/// Into water, any height is safe.
fn drop_from(grid: &NavGrid, top: NodePos) -> Option<NodePos> {
    let landing = grid.landing(top, 3 * DROP_MAX)?;
    (top.0.y - landing.0.y < DROP_MAX || grid.at(landing) == Cell::Water).then_some(landing)
}

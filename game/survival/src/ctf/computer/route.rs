//! Following a route: digging and building where it needs that, and noticing when it has failed.

use glam::{Vec2, Vec3Swizzles};
use loam_physics::Stance;
use loam_voxel::{Face, NodePos};

use super::{
    Me,
    controls::{Intent, Task},
    nav_grid::{Cell, NavGrid},
    search::{Goal, clearance},
};
use crate::util::{SECOND, feet_of};

/// A route is looked over this often, since the land changes.
const REPLAN_TICKS: u64 = 4 * SECOND;
/// However badly it goes, no search follows another sooner.
const RETRY_TICKS: u64 = 8;
/// With no step made and nothing done for this long, a walker is stuck. Work gets longer.
const STUCK_TICKS: u64 = 24;
const STUCK_AT_WORK_TICKS: u64 = 8 * SECOND;
const WRIGGLE_TICKS: u64 = 8;
/// How many places ahead a walker may find itself, after a shove or the wait for a search.
const SKIP_MAX: usize = 12;

#[derive(Default)]
pub(super) struct Route {
    places: Vec<NodePos>,
    /// The index of the place last reached.
    reached: usize,
    /// What was last searched for, and when.
    sought: Option<(Goal, u64)>,
    /// What is to be searched for, and since when.
    pub(super) wish: Option<(Goal, u64)>,
    pub(super) progress_at: u64,
    /// A way to struggle in, and until when.
    wriggle: Option<(Vec2, u64)>,
}

impl Route {
    pub(super) fn adopt(&mut self, places: Vec<NodePos>, now: u64) {
        if self.places.is_empty() {
            self.progress_at = now;
        }
        (self.places, self.reached) = (places, 0);
        self.sought = self.wish.take().map(|(goal, _)| (goal, now));
    }

    /// For ticks in which the legs have other orders.
    pub(super) fn rest(&mut self) {
        (self.wish, self.wriggle) = (None, None);
        self.places.clear();
    }

    pub(super) fn follow(
        &mut self,
        me: &Me,
        grid: &NavGrid,
        goal: Goal,
        rng: &mut fastrand::Rng,
    ) -> Intent {
        let footing = grid.footing(me.body.position);
        if goal.is_met_at(footing) {
            self.rest();
            let way = me.way_to(goal.pos.centre());
            let heading =
                if goal.radius <= 1 && way.length() > 0.4 { way.normalize() } else { Vec2::ZERO };
            return Intent { heading, ..Intent::default() };
        }
        self.wriggle.take_if(|&mut (_, until)| until <= me.now);
        if let Some((heading, _)) = self.wriggle {
            return Intent { heading, jumps: true, ..Intent::default() };
        }
        self.note_progress(me, footing);
        let intent = self.next_step().and_then(|(from, to)| step(me, grid, from, to));
        let is_working = intent.is_some_and(|intent| intent.task.is_some());
        let patience = if is_working { STUCK_AT_WORK_TICKS } else { STUCK_TICKS };
        if intent.is_none() {
            self.places.clear();
        } else if me.now > self.progress_at + patience {
            self.places.clear();
            let way = Vec2::from_angle(rng.f32() * std::f32::consts::TAU);
            self.wriggle = Some((way, me.now + WRIGGLE_TICKS));
        }
        if self.wish.is_none() && self.is_stale(me, goal, is_working) {
            self.wish = Some((goal, me.now));
        }
        intent.unwrap_or_default()
    }

    fn next_step(&self) -> Option<(NodePos, NodePos)> {
        self.places.get(self.reached).copied().zip(self.places.get(self.reached + 1).copied())
    }

    fn note_progress(&mut self, me: &Me, footing: NodePos) {
        let mut ahead = self.places.iter().skip(self.reached + 1).take(SKIP_MAX);
        let is_over = feet_of(me.body.position).0.xz() == footing.0.xz();
        if let Some(skipped) = ahead.position(|&place| place == footing && is_over) {
            (self.reached, self.progress_at) = (self.reached + 1 + skipped, me.now);
        }
    }

    fn is_stale(&self, me: &Me, goal: Goal, is_working: bool) -> bool {
        let Some((sought, at)) = self.sought else { return true };
        // A far goal can move a long way before that matters here.
        let slack = (goal.pos.centre().distance(me.body.position) / 5.0).max(1.5);
        let has_moved = sought.pos.centre().distance(goal.pos.centre()) > slack;
        let is_old = me.now >= at + REPLAN_TICKS && !is_working;
        me.now >= at + RETRY_TICKS && (self.places.is_empty() || has_moved || is_old)
    }
}

/// `None` if the step cannot be made from where the walker is, or any longer.
fn step(me: &Me, grid: &NavGrid, from: NodePos, to: NodePos) -> Option<Intent> {
    let (feet, way) = (feet_of(me.body.position), me.way_to(to.centre()));
    let is_steady = me.body.stance.intersects(Stance::ON_GROUND | Stance::SWIMMING);
    let is_too_low = is_steady && to.0.y - feet.0.y > 1 + i32::from(me.is_swimming());
    if way.length() >= 3.5 || is_too_low {
        return None;
    }

    // Work is done from the middle of the last place, where the body is in nothing's way.
    let to_stance = me.way_to(from.centre());
    let heading =
        if to_stance.length() > 0.15 { to_stance.clamp_length_max(0.5) } else { Vec2::ZERO };
    let mut intent = Intent { heading, ..Intent::default() };
    let floor = to.neighbour(Face::Down);
    if let Some(obstacle) = clearance(from, to).find(|&pos| !grid.at(pos).is_clear()) {
        grid.at(obstacle).tenths_to_clear()?;
        intent.work_on(me.body.eye(), obstacle, Task::Dig(obstacle));
    } else if !grid.bears(to) {
        if !me.has_ramparts || to.0.y < from.0.y {
            return None;
        }
        intent.work_on(me.body.eye(), floor, Task::Place(floor));
        intent.jumps = floor == from;
    } else {
        let is_vertical = from.0.xz() == to.0.xz();
        intent.heading =
            if is_vertical { way.clamp_length_max(0.5) } else { way.normalize_or_zero() };
        let is_half_step = matches!(grid.at(floor), Cell::Slab(_));
        intent.jumps = to.0.y > feet.0.y && way.length() < 1.4 && !is_half_step
            || is_steady
                && me.body.stance.contains(Stance::AGAINST_WALL)
                && me.body.velocity.length() < 1.0;
    }
    Some(intent)
}

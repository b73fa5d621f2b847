//! A dimension's border: it holds bodies in, may move, and harms those whom it leaves behind.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use loam_physics::{INPUTS_PER_SECOND, Walls};
use loam_protocol::{BorderSight, EntityId};
use loam_voxel::{NodePos, WORLD_RADIUS_MAX};

use crate::TICKS_PER_SECOND;

/// A border this wide that stands still is no border at all.
pub(crate) const BORDER_WIDTH_MAX: f64 = 2.0 * WORLD_RADIUS_MAX as f64 + 1.0;
/// A body's copy of moving walls is put right once it is so many inputs early or late.
const DRIFT_INPUTS_MAX: f64 = INPUTS_PER_SECOND as f64;

/// A dimension's border, which is saved with the world. Lengths are in nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Border {
    pub(crate) centre: DVec2,
    pub(crate) width: f64,
    /// The width that it has once `ticks_left` have passed.
    pub(crate) goal: f64,
    pub(crate) ticks_left: u32,
    /// Health a second for each node beyond the margin.
    pub(crate) damage: f64,
    pub(crate) margin: f64,
    pub(crate) warning_nodes: f64,
    /// A shrinking border also warns those whom it will reach in this time.
    pub(crate) warning_seconds: u32,
}

impl Default for Border {
    fn default() -> Self {
        Self {
            centre: DVec2::ZERO,
            width: BORDER_WIDTH_MAX,
            goal: BORDER_WIDTH_MAX,
            ticks_left: 0,
            damage: 0.2,
            margin: 5.0,
            warning_nodes: 5.0,
            warning_seconds: 15,
        }
    }
}

impl Border {
    /// Moves the walls to that width over so many ticks, or with 0 at once.
    pub(crate) fn resize(&mut self, goal: f64, ticks: u32) {
        (self.goal, self.ticks_left) = (goal, if goal == self.width { 0 } else { ticks });
        if self.ticks_left == 0 {
            self.width = goal;
        }
    }

    /// The walls, moving as they do at the usual tick rate.
    #[inline]
    pub(crate) fn walls(&self) -> Option<Walls> {
        (self.width < BORDER_WIDTH_MAX || self.ticks_left > 0).then(|| Walls {
            centre: self.centre,
            radius: self.width / 2.0,
            goal: self.goal / 2.0,
            stride: self.nodes_per_second().abs() / f64::from(INPUTS_PER_SECOND),
        })
    }

    /// The outward speed of each wall.
    fn nodes_per_second(&self) -> f64 {
        let seconds = f64::from(self.ticks_left.max(1)) / f64::from(TICKS_PER_SECOND);
        (self.goal - self.width) / 2.0 / seconds
    }

    pub(crate) fn sight(&self) -> Option<BorderSight> {
        let seconds_left = f64::from(self.ticks_left) / f64::from(TICKS_PER_SECOND);
        let swept = -self.nodes_per_second() * seconds_left.min(self.warning_seconds.into());
        Some(BorderSight { walls: self.walls()?, warning_nodes: self.warning_nodes.max(swept) })
    }

    pub(crate) fn nearest_inside(&self, pos: NodePos, inset: i32) -> NodePos {
        let reach = (self.width.min(self.goal) / 2.0 - f64::from(inset)).max(0.0);
        let across = pos.centre().xz().clamp(self.centre - reach, self.centre + reach);
        NodePos::containing(DVec3::new(across.x, pos.centre().y, across.y))
    }

    pub(crate) fn advance(&mut self) {
        if self.ticks_left > 0 {
            self.width += (self.goal - self.width) / f64::from(self.ticks_left);
            self.resize(self.goal, self.ticks_left - 1);
        }
    }
}

/// What clients know of a border while its world runs, and the players that it is dealing with.
#[derive(Default)]
pub(crate) struct BorderSync {
    sent: Option<BorderSight>,
    sent_ticks_ago: u32,
    /// Damage that does not make a whole point of health yet.
    pub(crate) damage_owed: BTreeMap<EntityId, f64>,
    /// Players who have been brought inside, to land that has to be loaded first.
    pub(crate) landing: Vec<EntityId>,
}

impl BorderSync {
    /// The border as clients were last sent it.
    pub(crate) fn sent(&self) -> Option<BorderSight> {
        self.sent
    }

    /// Call this once a tick. Returns whether clients must be sent `sight`.
    pub(crate) fn update(&mut self, sight: Option<BorderSight>) -> bool {
        self.sent_ticks_ago = self.sent_ticks_ago.saturating_add(1);
        let is_on_course =
            self.sent.zip(sight).is_some_and(|(sent, now)| keeps_up(&sent.walls, &now.walls));
        let is_due =
            self.sent != sight && (!is_on_course || self.sent_ticks_ago >= TICKS_PER_SECOND);
        if is_due {
            (self.sent, self.sent_ticks_ago) = (sight, 0);
        }
        is_due
    }

    /// Replaces a body's copy of the walls, if it has gone off course.
    pub(crate) fn correct_copy(copy: &mut Option<Walls>, walls: Option<Walls>) {
        if !copy.zip(walls).is_some_and(|(copy, walls)| keeps_up(&copy, &walls)) {
            *copy = walls;
        }
    }
}

/// Whether a copy is on the same way as the true walls, and near enough to them.
fn keeps_up(copy: &Walls, walls: &Walls) -> bool {
    let has_same_pace = (copy.stride - walls.stride).abs() <= walls.stride / 100.0;
    (copy.centre, copy.goal) == (walls.centre, walls.goal)
        && (has_same_pace || walls.radius == walls.goal)
        && (copy.radius - walls.radius).abs() <= copy.stride * DRIFT_INPUTS_MAX
}

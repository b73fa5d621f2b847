//! A dimension's border: it holds bodies in, may move, and harms those whom it leaves behind.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use loam_physics::{INPUTS_PER_SECOND, Walls};
use loam_protocol::{BorderSight, EntityId, Event, Text};
use loam_voxel::{Node, NodePos, WORLD_RADIUS_MAX};

use crate::{Audience, Ctx, Pace, TICKS_PER_SECOND, World};

/// A border this wide that stands still is no border at all.
pub(crate) const WIDTH_MAX: f64 = 2.0 * WORLD_RADIUS_MAX as f64 + 1.0;
/// A body's copy of moving walls is put right once it is so many inputs early or late.
const DRIFT_INPUTS_MAX: f64 = INPUTS_PER_SECOND as f64;
/// Harm is reckoned twice a second.
const RECKONING_TICKS: u32 = TICKS_PER_SECOND / 2;
/// Whoever would spawn outside is put so many nodes inside, where there is that much room.
const LANDING_INSET: f64 = 8.0;

/// Saved with the world. Lengths are in nodes.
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
            width: WIDTH_MAX,
            goal: WIDTH_MAX,
            ticks_left: 0,
            damage: 0.2,
            margin: 5.0,
            warning_nodes: 5.0,
            warning_seconds: 15,
        }
    }
}

impl Border {
    /// With no `ticks`, at once.
    pub(crate) fn resize(&mut self, goal: f64, ticks: u32) {
        (self.goal, self.ticks_left) = (goal, if goal == self.width { 0 } else { ticks });
        if self.ticks_left == 0 {
            self.width = goal;
        }
    }

    /// At the usual tick rate.
    #[inline]
    pub(crate) fn walls(&self) -> Option<Walls> {
        (self.width < WIDTH_MAX || self.ticks_left > 0).then(|| Walls {
            centre: self.centre,
            radius: self.width / 2.0,
            goal: self.goal / 2.0,
            stride: self.nodes_per_second().abs() / f64::from(INPUTS_PER_SECOND),
        })
    }

    /// Of each wall, outwards.
    fn nodes_per_second(&self) -> f64 {
        let seconds = f64::from(self.ticks_left.max(1)) / f64::from(TICKS_PER_SECOND);
        (self.goal - self.width) / 2.0 / seconds
    }

    fn sight(&self) -> Option<BorderSight> {
        let seconds_left = f64::from(self.ticks_left) / f64::from(TICKS_PER_SECOND);
        let swept = -self.nodes_per_second() * seconds_left.min(self.warning_seconds.into());
        Some(BorderSight { walls: self.walls()?, warning_nodes: self.warning_nodes.max(swept) })
    }

    fn advance(&mut self) {
        if self.ticks_left > 0 {
            self.width += (self.goal - self.width) / f64::from(self.ticks_left);
            self.resize(self.goal, self.ticks_left - 1);
        }
    }
}

/// What goes with a border while its world runs.
#[derive(Default)]
pub(crate) struct BorderWatch {
    /// What clients were last sent, and that many ticks ago.
    pub(crate) told: Option<BorderSight>,
    told_ticks_ago: u32,
    /// Harm that does not make a whole point of health yet.
    owed: BTreeMap<EntityId, f64>,
    /// Players who have been brought inside, to land that has to be loaded first.
    landing: Vec<EntityId>,
}

impl World {
    /// `None` if there is none.
    pub fn border(&self) -> Option<BorderSight> {
        self.dimension.border.sight()
    }

    /// Everything is, where there is no border.
    #[inline]
    pub fn is_within_border(&self, pos: NodePos) -> bool {
        self.dimension.border.walls().is_none_or(|walls| walls.contains(pos))
    }

    /// The nearest place that is so many nodes inside, as far as there is room.
    pub fn nearest_within_border(&self, pos: NodePos, inset: i32) -> NodePos {
        let Border { centre, width, goal, .. } = self.dimension.border;
        let reach = (width.min(goal) / 2.0 - f64::from(inset)).max(0.0);
        let across = pos.centre().xz().clamp(centre - reach, centre + reach);
        NodePos::containing(DVec3::new(across.x, pos.centre().y, across.y))
    }

    /// For a player who has just joined or respawned.
    pub(crate) fn bring_within_border(&mut self, id: EntityId) -> Option<()> {
        let told = self.dimension.border_watch.told;
        if told.is_some() {
            self.send(Audience::Player(id), Event::Border(told));
        }
        let (walls, player) = (self.dimension.border.walls()?, self.players.get_mut(&id)?);
        (!player.body.mobility.is_ghost).then_some(())?;
        player.body.walls =
            Some(told.map_or(walls, |told| Walls { stride: told.walls.stride, ..walls }));
        let outside = Some(player.body.position).filter(|&it| walls.clearance(it) < 0.0)?;
        let reach = DVec2::splat((walls.radius - LANDING_INSET).max(0.0));
        let across = outside.xz().clamp(walls.centre - reach, walls.centre + reach);
        let column = NodePos::containing(DVec3::new(across.x, outside.y, across.y)).0;
        let ground = self.generator().map(|it| it.ground_range(column.x, column.z));
        let feet = NodePos(column.with_y(ground.map_or(column.y, |(_, top)| top + 1)));
        self.dimension.border_watch.landing.push(id);
        self.teleport(id, floor_of(feet), None)
    }

    /// Hands the border as it is now to bodies and clients. It also runs in a frozen world.
    pub(crate) fn publish_border(&mut self, pace: Pace) {
        let rate = if pace.is_frozen { 0.0 } else { f64::from(pace.ticks_per_second) };
        let mut sight = self.dimension.border.sight();
        sight.iter_mut().for_each(|it| it.walls.stride *= rate / f64::from(TICKS_PER_SECOND));
        let (walls, watch) = (sight.map(|it| it.walls), &mut self.dimension.border_watch);
        let here = self.players.values_mut().filter(|it| it.dimension == self.dimension.id);
        for body in here.map(|player| &mut player.body) {
            let walls = walls.filter(|_| !body.mobility.is_ghost);
            if !body.walls.zip(walls).is_some_and(|(copy, walls)| keeps_up(&copy, &walls)) {
                body.walls = walls;
            }
        }
        watch.told_ticks_ago = watch.told_ticks_ago.saturating_add(1);
        let is_on_course =
            watch.told.zip(walls).is_some_and(|(told, it)| keeps_up(&told.walls, &it));
        if watch.told != sight && (!is_on_course || watch.told_ticks_ago >= TICKS_PER_SECOND) {
            (watch.told, watch.told_ticks_ago) = (sight, 0);
            self.send(Audience::Here, Event::Border(sight));
        }
        let mut landing = std::mem::take(&mut self.dimension.border_watch.landing);
        landing.retain(|&id| self.seek_ground(id) == Some(false));
        self.dimension.border_watch.landing = landing;
    }

    /// Moves a player up or down to where they can stand or swim, as far as the land is loaded.
    /// Returns whether they have got there.
    fn seek_ground(&mut self, id: EntityId) -> Option<bool> {
        let (start, terrain) = (self.position_of(id)?, self.terrain());
        let is_missing = |pos: NodePos| !terrain.map.contains(pos.block());
        let is_open = |pos| {
            let def = terrain.def_at(pos);
            !def.solid && def.liquid.is_none() && terrain.map.node(pos) != Node::IGNORE
        };
        let mut feet = NodePos::containing(start + DVec3::Y * 0.5);
        let blocker =
            |feet: NodePos| [feet, feet.offset(0, 1, 0)].into_iter().find(|&it| !is_open(it));
        while let Some(pos) = blocker(feet).filter(|&pos| !is_missing(pos)) {
            feet = pos.offset(0, 1, 0);
        }
        let has_room = blocker(feet).is_none();
        while has_room && is_open(feet.offset(0, -1, 0)) {
            feet = feet.offset(0, -1, 0);
        }
        let has_landed = has_room && !is_missing(feet.offset(0, -1, 0));
        if floor_of(feet) != start {
            self.teleport(id, floor_of(feet), None)?;
        }
        Some(has_landed)
    }
}

impl Ctx<'_> {
    pub(crate) fn advance_border(&mut self) {
        self.world.dimension.border.advance();
        let border = self.world.dimension.border;
        let is_due = self.world.game_time.is_multiple_of(RECKONING_TICKS.into());
        let Some(walls) = border.walls().filter(|_| is_due) else { return };
        let owed = std::mem::take(&mut self.world.dimension.border_watch.owed);
        let present = self.world.players().filter(|(_, player)| player.is_present());
        let depths = present.map(|(id, player)| (id, -walls.clearance(player.body.position)));
        for (id, depth) in depths.filter(|&(_, depth)| depth > 0.0).collect::<Vec<_>>() {
            let seconds = f64::from(RECKONING_TICKS) / f64::from(TICKS_PER_SECOND);
            let harm = (depth - border.margin).max(0.0) * border.damage * seconds
                + owed.get(&id).unwrap_or(&0.0);
            self.world.dimension.border_watch.owed.insert(id, harm.fract());
            self.world
                .hint(id, Text::key("border-beyond").with_count("count", depth.ceil() as i64));
            self.damage(id, harm as u16, Text::key("death-border"));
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

fn floor_of(feet: NodePos) -> DVec3 {
    feet.centre() - DVec3::Y * 0.5
}

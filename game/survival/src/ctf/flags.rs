//! Flags are taken, dropped, returned and captured by touch.

use glam::{DVec3, Vec3, Vec3Swizzles};
use loam_physics::Look;
use loam_protocol::{EntityId, Figure, Text};
use loam_sim::{Entity, World};
use loam_voxel::NodePos;

use super::{
    announcements::announce,
    field::Field,
    rounds::{Match, Stage},
    teams::Team,
};
use crate::util::{SECOND, WorldExt, full_name};

pub(super) const KIND: &str = "flag";
/// In nodes, across and up or down.
const TOUCH_NODES: f64 = 1.4;
const TOUCH_HEIGHT: f64 = 1.9;
/// A flag that nobody picks up goes home by itself.
const LYING_TICKS: u64 = 20 * SECOND;
const CARRIED_SCALE: f32 = 0.75;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flag {
    pub(super) state: FlagState,
    /// The position of the flag's foot, or of its carrier's feet.
    pub(super) position: DVec3,
    entity: Option<EntityId>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum FlagState {
    #[default]
    Home,
    Carried(EntityId),
    Lying {
        until: u64,
    },
}

impl Flag {
    pub(super) fn is_carried_by(&self, id: EntityId) -> bool {
        self.state == FlagState::Carried(id)
    }

    /// Moves its figure to where it is, or it to where its figure has fallen.
    fn follow(&mut self, world: &mut World, team: Team, stand: DVec3) {
        let (foot, look, scale) = match self.state {
            FlagState::Home => {
                self.position = stand;
                (Some(stand), Look::default(), 1.0)
            }
            FlagState::Carried(id) => {
                let Some(carrier) = world.player(id) else { return };
                let look = Look::new(carrier.look.yaw(), 0.0);
                self.position = carrier.body.position;
                let on_back = Vec3::Y * 0.7 - look.direction() * 0.45;
                (Some(self.position + on_back.as_dvec3()), look, CARRIED_SCALE)
            }
            FlagState::Lying { .. } => (None, Look::default(), 1.0),
        };
        if self.entity.is_none_or(|id| world.entities().get(id).is_none()) {
            let texture = format!("flag_{}.png", team.name());
            let figure = Figure::Model { model: full_name(KIND), texture };
            let mut entity = Entity::new(full_name(KIND), figure, self.position);
            (entity.body.width, entity.body.height) = (0.4, 0.5);
            self.entity = world.entities_mut().spawn(entity).ok();
        }
        let Some(id) = self.entity else { return };
        world.entities_mut().update(id, |entity| {
            (entity.look, entity.restyle().scale) = (look, scale);
            match foot {
                Some(foot) => (entity.body.position, entity.body.velocity) = (foot, Vec3::ZERO),
                None => self.position = entity.body.position,
            }
        });
    }
}

/// A member of the team who touches `point`, and not through a wall.
fn toucher(world: &World, team: Team, point: DVec3, only: Option<EntityId>) -> Option<EntityId> {
    let mut members = team.members(world).filter(|(id, _)| only.is_none_or(|only| only == *id));
    let found = members.find(|(_, player)| {
        let way = player.body.position - point;
        player.is_present()
            && way.xz().length() <= TOUCH_NODES
            && way.y.abs() <= TOUCH_HEIGHT
            && world.has_line(player.body.position + DVec3::Y * 0.9, point + DVec3::Y * 0.6)
    });
    found.map(|(id, _)| id)
}

fn about(world: &World, key: &str, flag: Team, player: Option<EntityId>) -> Text {
    let name = player.and_then(|id| world.player(id)).map_or("", |player| player.name.as_str());
    Text::key(key).with("player", name).with_arg("flag", flag.flag_word())
}

impl Match {
    pub(super) fn tick_flags(&mut self, world: &mut World, field: &Field) {
        for team in Team::BOTH {
            self.flags[team].follow(world, team, field.bases[team].stand());
        }
        for team in Team::BOTH {
            if self.stage.is_open() {
                self.judge_touches(world, field, team);
            }
        }
    }

    fn judge_touches(&mut self, world: &mut World, field: &Field, owner: Team) {
        let Flag { state, position, .. } = self.flags[owner];
        let rival = owner.other();
        if let FlagState::Carried(id) = state {
            let may_score =
                self.flags[rival].state == FlagState::Home || self.stage == Stage::Overtime;
            if may_score && toucher(world, rival, field.bases[rival].stand(), Some(id)).is_some() {
                self.capture(world, rival, id);
            }
        } else if let Some(id) = toucher(world, rival, position, None) {
            self.flags[owner].state = FlagState::Carried(id);
            let text = about(world, "ctf-taken", owner, Some(id));
            announce(world, text, Some(rival), ["flag_taken", "flag_alarm"]);
        } else if let FlagState::Lying { until } = state {
            let pos = NodePos::containing(position);
            let rescuer = toucher(world, owner, position, None);
            let is_lost = !field.spans(pos)
                || pos.0.y < field.bounds.min().0.y
                || world.terrain().def_at(pos).damage_per_s > 0;
            if rescuer.is_some() || is_lost || world.game_time() >= until {
                self.flags[owner].state = FlagState::Home;
                if let Some(id) = rescuer {
                    self.credit(world, id, |score| score.returns += 1);
                }
                let key = if rescuer.is_some() { "ctf-returned" } else { "ctf-went-home" };
                announce(world, about(world, key, owner, rescuer), Some(owner), ["flag_home"; 2]);
                world.burst_particles("spark", position + DVec3::Y, 0.5, 14);
            }
        }
    }

    fn capture(&mut self, world: &mut World, team: Team, carrier: EntityId) {
        let flag = &mut self.flags[team.other()];
        flag.state = FlagState::Home;
        world.burst_particles("spark", flag.position + DVec3::Y * 2.0, 1.6, 70);
        self.captures[team] += 1;
        self.credit(world, carrier, |score| score.captures += 1);
        let text = about(world, "ctf-captured", team.other(), Some(carrier));
        announce(world, text, Some(team), ["fanfare", "lament"]);
    }

    /// Does nothing unless the player carries one.
    pub(super) fn drop_flag(&mut self, world: &mut World, id: EntityId) {
        let Some(owner) = Team::BOTH.into_iter().find(|&team| self.flags[team].is_carried_by(id))
        else {
            return;
        };
        let Some(feet) = world.position_of(id) else { return };
        let flag = &mut self.flags[owner];
        flag.state = FlagState::Lying { until: world.game_time() + LYING_TICKS };
        flag.position = feet;
        // On the carrier's back it may have been inside a wall.
        if let Some(entity) = flag.entity {
            world.entities_mut().update(entity, |it| it.body.position = feet);
        }
        let text = about(world, "ctf-dropped", owner, Some(id));
        announce(world, text, Some(owner), ["flag_dropped"; 2]);
    }
}

//! Who does what. Each computer player works it out from what the HUD shows everyone.

use glam::DVec3;
use loam_protocol::EntityId;
use loam_sim::World;

use super::{Me, Situation};
use crate::ctf::{flags::FlagState, kits::Faction, rounds::Stage, teams::Team};

/// A team of this many or more leaves a guard at home.
const GUARDED_TEAM_MIN: usize = 3;
/// So many players go after their own flag, and the rest keep on as they were.
const PURSUERS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Order {
    Rest,
    Fortify,
    Guard,
    /// Go for the other team's flag on its stand.
    Raid,
    /// Touch a flag that lies there.
    Fetch(DVec3),
    Chase(EntityId),
    Escort(EntityId),
    /// Bring the flag home.
    Score,
}

pub(super) fn choose(world: &World, situation: &Situation, me: &Me) -> Order {
    let own = situation.flags[me.team];
    let theirs = situation.flags[me.team.other()];
    let recovery = match own.state {
        FlagState::Home => None,
        FlagState::Carried(thief) => Some(Order::Chase(thief)),
        FlagState::Lying { .. } => Some(Order::Fetch(own.position)),
    };
    let distance = |point: DVec3| point.distance(me.body.position);
    let free_mates =
        || me.team.members(world).filter(|&(id, _)| id != me.id && !theirs.is_carried_by(id));
    let nearer_mates = free_mates().filter(|(_, mate)| {
        mate.is_present() && mate.body.position.distance(own.position) < distance(own.position)
    });
    let is_pursuer = nearer_mates.count() < PURSUERS;
    match (situation.stage, theirs.state, recovery) {
        (Stage::Building, ..) => Order::Fortify,
        (stage, ..) if !stage.is_open() => Order::Rest,
        // With nobody else to bring their own flag back, the carrier must.
        (Stage::Playing, FlagState::Carried(id), Some(recovery))
            if id == me.id && free_mates().next().is_none() =>
        {
            recovery
        }
        (_, FlagState::Carried(id), _) if id == me.id => Order::Score,
        (_, FlagState::Carried(_), Some(recovery)) => recovery,
        (_, _, Some(recovery))
            if is_pursuer && distance(own.position) < distance(theirs.position) * 2.0 =>
        {
            recovery
        }
        (_, FlagState::Lying { .. }, _) if distance(theirs.position) < 30.0 => {
            Order::Fetch(theirs.position)
        }
        _ if guard_of(world, me.team) == Some(me.id) => recovery.unwrap_or(Order::Guard),
        (_, FlagState::Carried(carrier), _) => Order::Escort(carrier),
        (_, FlagState::Lying { .. }, _) => Order::Fetch(theirs.position),
        (_, FlagState::Home, _) => Order::Raid,
    }
}

/// An archer if there is one, and else the slowest.
pub(super) fn guard_of(world: &World, team: Team) -> Option<EntityId> {
    if team.members(world).count() < GUARDED_TEAM_MIN {
        return None;
    }
    let seated = team.members(world).filter_map(|(id, it)| Some((id, it.role().seating()?)));
    let computers = seated.filter(|(_, seating)| seating.is_computer);
    let best = computers.min_by_key(|&(_, seating)| {
        let faction = Faction::at(seating);
        (!faction.has("bow"), faction.speed_percent, seating.seat)
    });
    best.map(|(id, _)| id)
}

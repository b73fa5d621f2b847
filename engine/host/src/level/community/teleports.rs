//! Players' own teleports: asking another player, standing still, waiting for the land, and arriving safely.

use std::{collections::BTreeMap, time::Duration};

use glam::DVec3;
use loam_physics::Aabb;
use loam_protocol::{ChatKind, EntityId, Event, Limit, Text};
use loam_sim::{Audience, Flag, Player, World};
use loam_voxel::{NodeFlags, NodePos, Region};

use super::places::{BACK_FIELD, Place, decode, encode};
use crate::{
    CommunitySettings,
    durations::roughly,
    land::{Hold, Land},
};

/// A request to visit lapses after this.
const REQUEST_TIME: Duration = Duration::from_secs(120);
/// Whoever moves further than this while they wait stays.
const STILL_NODES: f64 = 1.0;
/// If a place has been built over, a player arrives up to so far above it. Any wider search would lead through walls.
const RISE_NODES_MAX: i32 = 2;
/// There must be something to land on within so many nodes.
const DROP_NODES_MAX: i32 = 4;
/// In a player's fields: when they last arrived, in seconds since 1970.
const ARRIVED_FIELD: &str = "#teleported";

#[derive(Default)]
pub(crate) struct Teleports {
    waiting: BTreeMap<EntityId, Teleport>,
    /// By who asks: whom they would visit, and until when.
    requests: BTreeMap<EntityId, (EntityId, Duration)>,
}

struct Teleport {
    to: Place,
    land: Hold,
    due_at: Duration,
    /// `None` if there is no delay, and so nothing to disturb it.
    stood_at: Option<DVec3>,
    health: u16,
}

impl Teleports {
    /// Returns the answer. The player leaves in a later tick, in place of any teleport that they were waiting for.
    pub(crate) fn begin(
        &mut self,
        (world, settings): (&World, &CommunitySettings),
        (now, wall_s): (Duration, u64),
        id: EntityId,
        to: Place,
    ) -> Result<Text, Text> {
        let player = world
            .player(id)
            .filter(|it| it.is_alive())
            .ok_or_else(|| Text::key("claim-needs-player"))?;
        if !world.dimension_ids().any(|it| it == to.dimension()) {
            return Err(Text::key("teleport-unsafe"));
        }
        let limit =
            |limit, usual| player.rights.limit(limit, if player.is_warden { 0 } else { usual });
        let arrived_s: u64 =
            player.fields.get(ARRIVED_FIELD).and_then(|it| decode(it)).unwrap_or(0);
        let free_s = arrived_s.min(wall_s) + u64::from(limit(Limit::Cooldown, settings.cooldown_s));
        if free_s > wall_s {
            return Err(Text::key("teleport-too-soon").with("time", roughly(free_s - wall_s)));
        }
        let delay_s = limit(Limit::Delay, settings.delay_s);
        let around =
            Region::at(NodePos::containing(to.feet())).grown(RISE_NODES_MAX + DROP_NODES_MAX + 1);
        let teleport = Teleport {
            to,
            land: Hold::new(to.dimension(), around),
            due_at: now + Duration::from_secs(delay_s.into()),
            stood_at: (delay_s > 0).then_some(player.body.position),
            health: player.vitals().health,
        };
        self.waiting.insert(id, teleport);
        Ok(Text::key("teleport-begun").with_count("seconds", delay_s))
    }

    /// Returns whether the request is a new one. It replaces the visitor's last.
    pub(crate) fn ask(&mut self, visitor: EntityId, host: EntityId, now: Duration) -> bool {
        let is_new =
            self.requests.get(&visitor).is_none_or(|&(to, until)| to != host || until < now);
        if is_new {
            self.requests.insert(visitor, (host, now + REQUEST_TIME));
        }
        is_new
    }

    /// Who has asked to visit the host.
    pub(crate) fn visitors(&self, host: EntityId, now: Duration) -> Vec<EntityId> {
        let open = self.requests.iter().filter(|&(_, &(to, until))| to == host && until >= now);
        open.map(|(&visitor, _)| visitor).collect()
    }

    pub(crate) fn end_request(&mut self, visitor: EntityId) {
        self.requests.remove(&visitor);
    }

    pub(super) fn forget(&mut self, id: EntityId) {
        self.waiting.remove(&id);
        self.requests.remove(&id);
    }

    pub(super) fn advance(
        &mut self,
        world: &mut World,
        land: &mut Land,
        now: Duration,
        wall_s: u64,
    ) {
        self.waiting.retain(|&id, teleport| {
            let Some(player) = world.player(id) else { return false };
            let outcome = match teleport.is_disturbed(player) {
                true => Err(Text::key("teleport-disturbed")),
                false if now < teleport.due_at || !teleport.land.fetch(land) => return true,
                false => {
                    let arrived = world.within(teleport.to.dimension(), |world| {
                        arrive(world, id, teleport.to, wall_s)
                    });
                    arrived.unwrap_or(Ok(()))
                }
            };
            if let Err(reason) = outcome {
                world.send(Audience::Player(id), Event::Chat(ChatKind::Error, reason));
            }
            false
        });
    }
}

impl Teleport {
    fn is_disturbed(&mut self, player: &Player) -> bool {
        let is_hurt =
            player.vitals().health < std::mem::replace(&mut self.health, player.vitals().health);
        !player.is_alive()
            || self
                .stood_at
                .is_some_and(|it| is_hurt || it.distance(player.body.position) > STILL_NODES)
    }
}

fn arrive(world: &mut World, id: EntityId, to: Place, wall_s: u64) -> Result<(), Text> {
    let Some(player) = world.player(id) else { return Ok(()) };
    let (from, flies) = (Place::of(player), player.body.mobility.may_fly);
    let centre = NodePos::containing(to.feet() + DVec3::Y * 0.5);
    let above =
        (0..=RISE_NODES_MAX).map(|rise| centre.offset(0, rise, 0).centre() - DVec3::Y * 0.5);
    let mut places = [to.feet()].into_iter().chain(above);
    let feet =
        places.find(|&it| is_safe(world, it, flies)).ok_or_else(|| Text::key("teleport-unsafe"))?;
    if !world.admits_for(id, NodePos::containing(feet + DVec3::Y * 0.5), Flag::Entry) {
        return Err(Text::key("teleport-barred"));
    }
    world.within(from.dimension(), |world| world.dismount(id));
    world.teleport(id, feet, Some(to.look())).ok_or_else(|| Text::key("teleport-unsafe"))?;
    if let Some(player) = world.player_mut(id) {
        player.fields.insert(BACK_FIELD.to_owned(), encode(&from));
        player.fields.insert(ARRIVED_FIELD.to_owned(), encode(&wall_s));
    }
    Ok(())
}

/// Whether a body would be in no wall and nothing harmful there, and would not fall far.
fn is_safe(world: &World, feet: DVec3, flies: bool) -> bool {
    let (terrain, space) = (world.terrain(), Aabb::standing(feet + DVec3::Y * 0.05, 0.55, 1.65));
    let nodes =
        || Region::between(NodePos::containing(space.min), NodePos::containing(space.max)).nodes();
    let is_wall =
        |pos| terrain.nodes.flags(world.node(pos).content).contains(NodeFlags::FULL_COLLISION);
    let has_room = nodes().all(|pos| !is_wall(pos) && terrain.def_at(pos).damage_per_s == 0);
    let holds = |column: NodePos| {
        let below = (0..=DROP_NODES_MAX).map(|depth| terrain.def_at(column.offset(0, -depth, 0)));
        let mut below = below.take_while(|it| it.damage_per_s == 0);
        below.any(|it| it.solid || it.climbable || it.liquid.is_some())
    };
    has_room && (flies || nodes().any(holds))
}

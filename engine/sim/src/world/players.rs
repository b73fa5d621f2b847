//! Finding players, and moving them.

use glam::{DVec3, Vec3};
use loam_physics::{Body, Look};
use loam_protocol::{EntityId, Event, PlayerName, Selection, Sound, Text, Vitals};
use loam_voxel::NodePos;

use super::World;
use crate::{
    players::Player,
    state::{Audience, Builder, Criterion},
};

const PLAYERS_PER_JOB: usize = 128;

impl World {
    /// Finds the player in whichever dimension they are.
    #[inline]
    pub fn player(&self, id: EntityId) -> Option<&Player> {
        self.players.get(id)
    }

    /// Finds the player in whichever dimension they are.
    #[inline]
    pub fn player_mut(&mut self, id: EntityId) -> Option<&mut Player> {
        self.players.get_mut(id)
    }

    /// Finds the player in whichever dimension they are.
    pub fn player_named(&self, name: &PlayerName) -> Option<(EntityId, &Player)> {
        self.players.named(name)
    }

    /// The name under which a player's belongings are stored. It differs from `name` only for the
    /// host of a game, while they are in this world.
    pub fn stored_name(&self, name: PlayerName) -> PlayerName {
        self.name_behind(name.as_str()).cloned().unwrap_or(name)
    }

    pub(crate) fn name_behind(&self, alias: &str) -> Option<&PlayerName> {
        self.players.name_behind(alias)
    }

    /// The reverse of [`stored_name`](Self::stored_name).
    pub(crate) fn shown_name<'a>(&'a self, name: &'a PlayerName) -> &'a PlayerName {
        self.player_named(name).map_or(name, |(_, player)| player.rights.title.shown_name(name))
    }

    /// The players in the present dimension, in the order in which they joined.
    pub fn players(&self) -> impl Iterator<Item = (EntityId, &Player)> {
        self.players.in_dimension(self.view.dimension)
    }

    /// The players of every dimension, in the order in which they joined.
    pub fn all_players(&self) -> impl Iterator<Item = (EntityId, &Player)> {
        self.players.iter()
    }

    /// The ids of [`players`](Self::players), copied so that the world can be changed while going through them.
    pub fn player_ids(&self) -> Vec<EntityId> {
        self.players().map(|(id, _)| id).collect()
    }

    /// Asks `look` about each of [`players`](Self::players), on several threads, and returns the answers that are `Some`, in
    /// order. So a rule can find the few that it must act on, and leave the room's thread alone for the rest.
    pub fn filter_map_players<T: Send>(
        &self,
        look: impl Fn(EntityId, &Player) -> Option<T> + Sync,
    ) -> Vec<T> {
        let job = |players: &[(EntityId, Player)]| {
            let here = players.iter().filter(|(_, it)| it.dimension == self.view.dimension);
            let places = here.clone().map(|(_, it)| NodePos::containing(it.body.position));
            self.dimension().map().prefetch(places, 2);
            Vec::from_iter(here.filter_map(|(id, player)| look(*id, player)))
        };
        let jobs = self.players.as_slice().chunks(PLAYERS_PER_JOB);
        self.fork.map("players", jobs, job).into_iter().flatten().collect()
    }

    /// The players within `radius` of `point`, observers and the dead too, in the order in which they joined.
    pub fn players_near(
        &self,
        point: DVec3,
        radius: f64,
    ) -> impl Iterator<Item = (EntityId, &Player)> {
        let candidates = self.dimension().player_grid.candidates(point, radius);
        let players = candidates.into_iter().filter_map(|id| Some((id, self.player(id)?)));
        players.filter(move |(_, player)| {
            player.dimension == self.view.dimension
                && player.body.position.distance(point) <= radius
        })
    }

    /// Moves a player to a place in the present dimension, from whichever they are in, and ends any
    /// fall. `None` if there is no such player, or no such place in the world.
    pub fn teleport(&mut self, id: EntityId, position: DVec3, look: Option<Look>) -> Option<()> {
        let position = Some(Body::at(position)).filter(Body::is_valid)?.position;
        self.bring_from_other_dimension(id, position);
        let player = self.players.get_mut(id)?;
        (player.body.position, player.body.velocity, player.body.fallen) =
            (position, Vec3::ZERO, 0.0);
        player.look = look.unwrap_or(player.look);
        self.dimension_mut().player_grid.insert(id, position);
        self.send(Audience::Player(id), Event::ForcedMove { look });
        Some(())
    }

    /// Sets a player's health and breath, and runs no hook. Their client is shown any damage, a death with that
    /// `cause`, or that they live again.
    pub fn set_vitals(&mut self, id: EntityId, vitals: Vitals, cause: Text) {
        let Some(player) = self.players.get_mut(id) else { return };
        let before = std::mem::replace(&mut player.vitals, vitals).health;
        let point = player.body.position;
        if vitals.health < before {
            self.send(Audience::Player(id), Event::Damage(before - vitals.health));
            self.send(
                Audience::Near { point, range: Sound::RANGE, except: Some(id) },
                Event::EntityHurt(id),
            );
        }
        match (before, vitals.health) {
            (1.., 0) => {
                self.dismount(id);
                self.close_form(id);
                self.send(Audience::Player(id), Event::Died { cause });
                self.tally(id, Criterion::Deaths);
            }
            (0, 1..) => self.send(Audience::Player(id), Event::Respawned),
            _ => {}
        }
    }

    /// Adds to a player's velocity, as knockback does. A push that is not finite is ignored.
    pub fn push(&mut self, id: EntityId, velocity: Vec3) {
        if let Some(player) = self.players.get_mut(id)
            && (player.body.velocity + velocity).is_finite()
        {
            player.body.velocity += velocity;
        }
    }

    /// Does nothing for a player who is in the present dimension already.
    pub(crate) fn bring_from_other_dimension(&mut self, id: EntityId, position: DVec3) {
        let (Some(from), here) = (self.player(id).map(Player::dimension), self.view.dimension)
        else {
            return;
        };
        if from == here {
            return;
        }
        self.within(from, |world| world.close_form(id));
        // The corners would mean other land here.
        self.clear_selection(id);
        if let Some(player) = self.players.get_mut(id) {
            player.cross_to(here, position);
        }
        self.players.note_crossing(id);
        let border = Event::Border(self.dimension().border_sync.sent());
        for event in self.dimension().scenery.events_for_newcomer().into_iter().chain([border]) {
            self.send(Audience::Player(id), event);
        }
    }

    /// Sends each client what has changed in its own player.
    pub(crate) fn send_player_changes(&mut self) {
        let changed = std::mem::take(&mut self.tick.changed_metadata);
        for (id, player) in self.players.iter_mut() {
            if player.opened_node().is_some_and(|node| changed.contains(&node)) {
                player.resend_inventory();
            }
            let dimension = player.dimension;
            let nodes = &self.dimensions[dimension.index()].nodes;
            let opened = player.opened_node().and_then(|node| nodes.metadata(node));
            player.send_changes(opened.map(|it| &it.inventory), |event| {
                self.outbox.send(dimension, Audience::Player(id), event)
            });
        }
    }

    pub(crate) fn clear_selection(&mut self, id: EntityId) {
        let Some(player) = self.players.get(id) else { return };
        if self.builders.select(Builder::Player(player.name.identity()), Selection::default()) {
            self.send(Audience::Player(id), Event::Selection(Selection::default()));
        }
    }
}

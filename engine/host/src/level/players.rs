//! A level's players: joining, what they ask of it, leaving, and their records whether or not they are here.

use std::sync::Arc;

use loam_items::ItemRegistry;
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, Completions, EntityId, Event, PlayerName, Privileges, Request,
    Rights, RosterEntry, Text, ToClient, clean_line,
};
use loam_sim::{Audience, ClientInfo, Player, PlayerRecord, Role, Seating, commands::Caller};
use loam_store::Deletion;
use loam_voxel::NodePos;

use super::{
    Level,
    community::{BACK_FIELD, Place, encode},
    player_map::map_rules,
    viewers::Recipient,
};
use crate::connection::bad_message;

/// An operator is told this many of the game's warnings. The log has the rest.
const TOLD_WARNINGS_MAX: usize = 8;

impl Level {
    pub(crate) fn join(
        &mut self,
        to: Recipient,
        name: PlayerName,
        record: Option<PlayerRecord>,
        role: Role,
        client: (ClientInfo, Arc<Rights>),
    ) -> EntityId {
        let privileges = client.1.privileges;
        let entity = self.sim.join_with(name, record, role, client);
        if let Some(player) = self.sim.world.player(entity) {
            to.connection.send_message(&ToClient::Enter {
                epoch: to.epoch,
                world: self.name.clone(),
                entity,
                body: player.body,
                look: player.look,
                view_range_max: self.settings.view_range_max,
                is_observer: role == Role::Observer,
            });
        }
        let dimension = self.sim.world.player(entity).map(|it| it.dimension()).unwrap_or_default();
        self.viewers.add(entity, to, dimension);
        self.send_map_rules(entity);
        self.tell_warnings(entity, privileges);
        entity
    }

    pub(crate) fn leave(&mut self, id: EntityId) {
        self.viewers.remove(id);
        self.community.forget(id);
        if let Some(record) = self.sim.leave(id) {
            self.land.saver.note_departure(record);
        }
    }

    pub(crate) fn forget_accounts(&mut self, deletions: &[Deletion]) {
        if deletions.is_empty() || self.saver().store().is_throwaway() {
            return;
        }
        let concerns_world = self.deletion_filter();
        for deletion in deletions.iter().filter(|it| concerns_world(it)) {
            self.sim.forget_player(&deletion.name, deletion.at_ms);
        }
    }

    /// What was deleted before this world was made, or came here, is not what the world knows by that name.
    pub(crate) fn deletion_filter(&self) -> impl Fn(&Deletion) -> bool + use<> {
        let store = self.saver().store();
        let made_at_ms = store.read_origin().unwrap_or_default().made_at_ms;
        let seed = store.config().seed.0;
        move |deletion| deletion.at_ms >= made_at_ms && deletion.seeds.contains(&seed)
    }

    pub(super) fn note_death(&mut self, id: EntityId, cause: &Text) {
        let Some(dead) = self.sim.world.player(id) else { return };
        let (player, pos) = (dead.name.as_str(), NodePos::containing(dead.body.position));
        let position = self.sim.world.in_dimension(dead.dimension(), pos);
        let reason = if let Text::Key(key, _) = cause { key.as_str() } else { "other" };
        tracing::info!(event = "death", player, position, reason, "{}", self.translate(cause));
        let place = encode(&Place::of(dead));
        if let Some(dead) = self.sim.world.player_mut(id) {
            // Otherwise the last teleport's start, which may be the very place, would still lead there.
            dead.fields.remove(BACK_FIELD);
            dead.fields.extend(
                self.settings.community.back_to_death.then(|| (BACK_FIELD.to_owned(), place)),
            );
        }
    }

    /// Makes these the computer players. Those that are here already play on.
    pub(crate) fn set_computers(&mut self, wanted: &[Seating]) {
        let players =
            self.sim.world.all_players().filter(|(_, player)| player.role().is_computer());
        let present: Vec<_> =
            players.filter_map(|(id, player)| Some((id, player.role().seating()?))).collect();
        for &(id, _) in present.iter().filter(|(_, seating)| !wanted.contains(seating)) {
            self.leave(id);
        }
        for &seating in wanted.iter().filter(|&seating| present.iter().all(|(_, it)| it != seating))
        {
            let id =
                self.sim.join(PlayerName::of_computer(seating.seat), None, Role::Seated(seating));
            if let Some(player) = self.sim.world.player_mut(id) {
                player.awaits_land = false;
            }
        }
    }

    pub(crate) fn set_rights(&mut self, id: EntityId, rights: Arc<Rights>) {
        let Some(player) = self.sim.world.player_mut(id) else { return };
        let old = Arc::clone(&player.rights);
        player.set_rights(Arc::clone(&rights));
        if rights.is_skin_refused != old.is_skin_refused {
            self.dress(id);
        }
        self.tell_warnings(id, rights.privileges - old.privileges);
    }

    pub(super) fn dress(&mut self, id: EntityId) {
        self.community.skins.dress(&mut self.sim.world, id, self.settings.community.skins);
    }

    /// Someone who plays alone reads no log.
    fn tell_warnings(&mut self, id: EntityId, gained: Privileges) {
        let warnings =
            self.sim.world.registry.warnings.iter().filter(|_| gained.contains(Privileges::SERVER));
        for line in Vec::from_iter(
            warnings.take(TOLD_WARNINGS_MAX).map(|it| clean_line(it, CHAT_CHARS_MAX)),
        ) {
            self.sim.world.tell(Audience::Player(id), Text::Plain(line));
        }
    }

    /// An error ends that one connection. `complete` finds the completions of a command.
    pub(crate) fn handle_request(
        &mut self,
        id: EntityId,
        request: Request,
        complete: impl FnOnce(&Self, &str) -> Completions,
    ) -> Result<(), Text> {
        match request {
            Request::ViewRange(range) => self.viewers.set_view_range(id, range, &self.settings),
            Request::FarRange(range) => {
                self.viewers.set_far_range(id, range, &mut self.land, &self.settings)
            }
            Request::AskFar(tiles) => self.viewers.ask_far(id, tiles)?,
            Request::Got(blocks) => self.viewers.take_acknowledgements(id, &blocks),
            Request::Dropped(blocks) => self.viewers.drop_blocks(id, &blocks),
            Request::Act { serial, input, action } => {
                self.sim.queue_action(id, serial, input, action).map_err(bad_message)?
            }
            // The room takes chat and commands, which need no world.
            Request::Say(_) => {}
            Request::Complete(_) | Request::AskRoster
                if !self.viewers.admits_query(id, self.pacer.ticks()) => {}
            Request::Complete(line) => {
                let completions = complete(self, &line);
                self.sim.world.send(Audience::Player(id), Event::Completions(completions));
            }
            Request::AskRoster => {
                let roster = self.roster();
                self.sim.world.send(Audience::Player(id), Event::Roster(roster));
            }
            Request::Skin(skin) => {
                self.sim.choose_skin(id, skin);
                self.community.skins.withdraw(id);
                self.dress(id);
            }
            Request::OwnSkin(pixels) => {
                let offered = self.community.skins.offer(&self.sim.world.registry, id, &pixels);
                offered.ok_or_else(|| bad_message("its skin has the wrong size"))?;
                self.dress(id);
            }
            Request::SoundsEnded(sounds) => self.sim.sounds_ended(id, &sounds),
            Request::GotMedia => {
                if let Some(player) = self.sim.world.player_mut(id) {
                    player.client.media_received = player.client.media_received.saturating_add(1);
                }
            }
            Request::Follow(whom) => {
                if !self.sim.follow(id, &whom) {
                    return Err(bad_message("only an observer can follow"));
                }
            }
        }
        Ok(())
    }

    pub(super) fn send_map_rules(&self, id: EntityId) {
        self.viewers.send_at_once(id, |dimension| {
            let settings = &self.settings.player_map;
            Event::MapRules(map_rules(self.saver().store(), &self.sim.world, dimension, settings))
        });
    }

    /// Shows an error to each operator in the world.
    pub(crate) fn tell_operators(&mut self, lines: &[Text]) {
        for id in self.viewers.ids() {
            if self.caller(Some(id)).privileges.contains(Privileges::SERVER) {
                for line in lines {
                    self.sim
                        .world
                        .send(Audience::Player(id), Event::Chat(ChatKind::Error, line.clone()));
                }
            }
        }
    }

    /// A player as the caller of a command, or else the console.
    pub(crate) fn caller(&self, player: Option<EntityId>) -> Caller {
        Caller { player, privileges: self.rights(player).privileges }
    }

    /// A player's, or else the console's.
    pub(crate) fn rights(&self, player: Option<EntityId>) -> Arc<Rights> {
        let of_player =
            |id| self.sim.world.player(id).map(|it| Arc::clone(&it.rights)).unwrap_or_default();
        player.map_or_else(|| Arc::new(Rights::of(Privileges::all())), of_player)
    }

    fn roster(&self) -> Vec<RosterEntry> {
        let entry = |(id, player): (_, &Player)| RosterEntry {
            name: player.name.clone(),
            latency_ms: self.viewers.recipient(id).map(|it| it.connection.latency_ms()),
            is_observer: player.role() == Role::Observer,
            team: player.role().seating().map(|seating| seating.team),
            title: player.rights.title.clone(),
        };
        self.sim.world.all_players().map(entry).collect()
    }

    /// `None` if the world has no record of the name's present holder that can be read.
    pub(crate) fn player_record(&self, name: &PlayerName) -> Option<PlayerRecord> {
        let (world, saver) = (&self.sim.world, self.saver());
        let here = self.playing_as(name).and_then(|id| world.player(id)).map(|it| it.record());
        // This one value is read on the tick, so that the player cannot join in between.
        let stored =
            || saver.recent_record(name).or_else(|| saver.store().read_player(name).ok()?);
        here.or_else(stored).filter(|it| world.is_of_present_holder(it))
    }

    /// For a player who is here, only changes to the inventory, the fields and the place count.
    pub(crate) fn edit_player<R>(
        &mut self,
        name: &PlayerName,
        edit: impl FnOnce(&mut PlayerRecord, &ItemRegistry) -> R,
    ) -> Option<R> {
        let mut record = self.player_record(name)?;
        let (before, here) = ((record.dimension, record.position), self.playing_as(name));
        let result = edit(&mut record, &self.sim.world.registry.items);
        let Some(id) = here else {
            self.land.saver.note_departure(record);
            return Some(result);
        };
        if (record.dimension, record.position) != before {
            self.sim
                .world
                .within(record.dimension, |world| world.teleport(id, record.position, None));
        }
        let player = self.sim.world.player_mut(id)?;
        (*player.inventory_mut(), player.fields) = (record.inventory, record.fields);
        Some(result)
    }

    fn playing_as(&self, name: &PlayerName) -> Option<EntityId> {
        self.sim.world.player_named(name).filter(|(_, it)| it.role().is_saved()).map(|(id, _)| id)
    }
}

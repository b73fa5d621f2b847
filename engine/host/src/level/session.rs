//! One player in the world: joining, what they ask of it, and leaving.

use std::sync::Arc;

use indexmap::IndexMap;
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, Completions, EntityId, Epoch, Event, PlayerName, Privileges, Request,
    Rights, RosterEntry, Text, ToClient, VIEW_RANGES, clean_line,
};
use loam_sim::{
    Audience, ClientInfo, DimensionId, Player, PlayerRecord, Role, Seating, World, commands::Caller,
};
use loam_store::Deletion;
use loam_voxel::NodePos;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{
    Level, Turns,
    community::{BACK_FIELD, Place, encode},
    entity_sync::ShownEntities,
    far::FarRequests,
    streaming::BlockView,
};
use crate::{
    Settings,
    connection::{Connection, bad_message},
    messages::MemberId,
};

/// An operator is told this many of the game's warnings. The log has the rest.
const TOLD_WARNINGS_MAX: usize = 8;

/// Further requests for completions or the roster go unanswered.
const QUERIES_PER_TICK_MAX: u8 = 4;

/// In the order in which the players joined.
pub(super) type Sessions = IndexMap<EntityId, Session, FxBuildHasher>;

pub(super) struct Session {
    pub(super) member: MemberId,
    pub(super) connection: Connection,
    pub(super) epoch: Epoch,
    /// The dimension in which the client believes itself to be.
    pub(super) dimension: DimensionId,
    pub(super) block_view: BlockView,
    pub(super) shown_entities: ShownEntities,
    pub(super) far: FarRequests,
    /// The players' own skins that the client has been sent.
    pub(super) skins: FxHashSet<Arc<str>>,
    /// The tick of the last request for completions or the roster, and how many came in it.
    queries: (u64, u8),
}

impl Session {
    pub(super) fn send(&mut self, event: Event) {
        self.connection.send_message(&ToClient::Event(event));
    }
}

/// The sessions in a dimension whose turn it is, each with its player.
pub(super) fn due_sessions<'a>(
    sessions: &'a mut Sessions,
    world: &'a World,
    dimension: DimensionId,
    turns: Turns,
) -> Vec<(EntityId, &'a mut Session, &'a Player)> {
    let due =
        sessions.iter_mut().filter(|(_, it)| it.dimension == dimension && turns.is_due(it.member));
    due.filter_map(|(&id, session)| Some((id, session, world.player(id)?))).collect()
}

impl Level {
    pub(crate) fn join(
        &mut self,
        (member, connection, epoch): (MemberId, Connection, Epoch),
        name: PlayerName,
        record: Option<PlayerRecord>,
        role: Role,
        client: (ClientInfo, Arc<Rights>),
    ) -> EntityId {
        let privileges = client.1.privileges;
        let entity = self.sim.join_with(name, record, role, client);
        if let Some(player) = self.sim.world.player(entity) {
            connection.send_message(&ToClient::Enter {
                epoch,
                world: self.name.clone(),
                entity,
                body: player.body,
                look: player.look,
                view_range_max: self.settings.view_range_max,
                is_observer: role == Role::Observer,
            });
        }
        let dimension = self.sim.world.player(entity).map(|it| it.dimension()).unwrap_or_default();
        let (block_view, shown_entities, skins, queries) = Default::default();
        self.sessions.insert(
            entity,
            Session {
                member,
                connection,
                epoch,
                dimension,
                block_view,
                shown_entities,
                far: FarRequests::default(),
                skins,
                queries,
            },
        );
        self.send_map_rules(entity);
        self.tell_warnings(entity, privileges);
        entity
    }

    pub(crate) fn leave(&mut self, id: EntityId) {
        if let Some(session) = self.sessions.shift_remove(&id) {
            self.dimensions[session.dimension.index()].watchers.forget(id, &session.block_view);
        }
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

    fn dress(&mut self, id: EntityId) {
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
        let Some(session) = self.sessions.get_mut(&id) else { return Ok(()) };
        if let Request::Complete(_) | Request::AskRoster = request {
            let (tick, count) = &mut session.queries;
            let is_same_tick = std::mem::replace(tick, self.pacer.ticks()) == self.pacer.ticks();
            *count = if is_same_tick { count.saturating_add(1) } else { 1 };
            if *count > QUERIES_PER_TICK_MAX {
                return Ok(());
            }
        }
        match request {
            Request::ViewRange(range) => {
                session.block_view.range =
                    Some(range.clamp(*VIEW_RANGES.start(), self.settings.view_range_max))
            }
            Request::FarRange(range) => self.grant_far_range(id, range),
            Request::AskFar(tiles) => session.far.ask(tiles)?,
            Request::Got(blocks) => session.take_acknowledgements(&blocks),
            Request::Dropped(blocks) => self.dimensions[session.dimension.index()]
                .watchers
                .drop_blocks(id, &mut session.block_view, &blocks),
            Request::Act { serial, input, action } => {
                self.sim.queue_action(id, serial, input, action).map_err(bad_message)?
            }
            // The room takes chat and commands, which need no world.
            Request::Say(_) => {}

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

    /// Returns the number of the save point.
    pub(crate) fn request_save(&mut self) -> u64 {
        self.land.saver.request()
    }

    /// What a command such as `tick rate` has set stays, unless that very setting has changed.
    pub(crate) fn reload(&mut self, old: &Settings, new: &Settings) {
        self.settings = new.clone();
        for id in Vec::from_iter(self.sessions.keys().copied()) {
            if old.player_map != new.player_map {
                self.send_map_rules(id);
            }
            if old.community.skins != new.community.skins {
                self.dress(id);
            }
        }
        self.grant_far_ranges_afresh();
        for range in self.sessions.values_mut().filter_map(|it| it.block_view.range.as_mut()) {
            *range = new.view_range_max.min(*range);
        }
        self.pacer.reload(&old.tick, &new.tick);
        self.land.reconfigure(new);
    }

    pub(super) fn is_observer(&self, id: EntityId) -> bool {
        self.sim.world.player(id).is_some_and(|player| player.role() == Role::Observer)
    }

    pub(crate) fn has_session(&self, id: EntityId) -> bool {
        self.sessions.contains_key(&id)
    }

    pub(crate) fn member_of(&self, id: EntityId) -> Option<MemberId> {
        self.sessions.get(&id).map(|it| it.member)
    }

    /// Shows an error to each operator in the world.
    pub(crate) fn tell_operators(&mut self, lines: &[Text]) {
        for &id in self.sessions.keys() {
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
            latency_ms: self.sessions.get(&id).map(|session| session.connection.latency_ms()),
            is_observer: player.role() == Role::Observer,
            team: player.role().seating().map(|seating| seating.team),
            title: player.rights.title.clone(),
        };
        self.sim.world.all_players().map(entry).collect()
    }
}

//! One player's connection to the room: joining, what they send, and leaving.

use std::time::Duration;

use bytes::Bytes;
use loam_net::{Channel, Closure, Link, Received};
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, EntityId, Epoch, Event, InputBatch, PlayerName, Request, RosterEntry,
    Text, ToClient, ToServer, VIEW_RANGES, Wire, clean_line,
};
use loam_sim::{
    Audience, PlayerRecord,
    commands::{Access, Caller},
};

use super::{Room, runner::Source, sight::Sight, streaming::Viewer};
use crate::login::bad_message;

/// The rest wait in the transport for the next tick.
const MESSAGES_PER_TICK_MAX: usize = 64;
/// Further requests for completions or the roster go unanswered.
const QUERIES_PER_TICK_MAX: u8 = 4;
/// A client for which this much is waiting cannot keep up, and is disconnected.
const BACKLOG_BYTES_MAX: usize = 16 << 20;
/// A player who is no operator may say a line this often, and ten in a burst. More are refused.
const CHAT_INTERVAL: Duration = Duration::from_millis(500);
const CHAT_BURST: Duration = Duration::from_secs(5);

pub(super) struct Session {
    pub(super) link: Box<dyn Link>,
    pub(super) epoch: Epoch,
    pub(super) access: Access,
    pub(super) viewer: Viewer,
    pub(super) sight: Sight,
    /// When all that the player has said will have been paid for.
    quiet_at: Duration,
    queries_left: u8,
}

impl Session {
    pub(super) fn send(&mut self, event: Event) {
        self.link.send(Channel::Control, ToClient::Event(event).encode());
    }
}

impl Room {
    pub(crate) fn join(
        &mut self,
        mut link: Box<dyn Link>,
        name: PlayerName,
        record: Option<PlayerRecord>,
    ) {
        let remote = link.remote();
        let is_owner = self.settings.owner.as_ref() == Some(&name)
            && remote.is_some_and(|ip| ip.is_loopback());
        tracing::info!(
            "{name} joined from {}",
            remote.map(|ip| ip.to_string()).unwrap_or_default()
        );
        // Told before the newcomer is among them, who needs no telling.
        for session in self.sessions.values_mut() {
            session.send(Event::Chat(
                ChatKind::Notice,
                Text::key("player-joined").with("player", &name),
            ));
        }
        let entity = self.sim.join(name, record);
        let Some(player) = self.sim.world.player(entity) else { return };
        self.last_epoch.0 += 1;
        let (epoch, world, view_range_max) =
            (self.last_epoch, self.name.clone(), self.settings.view_range_max);
        let enter = ToClient::Enter {
            epoch,
            world,
            entity,
            body: player.body,
            look: player.look,
            view_range_max,
        };
        link.send(Channel::Control, enter.encode());
        let access = if is_owner { Access::Operators } else { Access::Everyone };
        let (viewer, sight, quiet_at, queries_left) = Default::default();
        self.sessions
            .insert(entity, Session { link, epoch, access, viewer, sight, quiet_at, queries_left });
    }

    pub(super) fn remove(&mut self, id: EntityId, reason: &Text) {
        let Some(mut session) = self.sessions.remove(&id) else { return };
        session.link.close(reason.encode());
        self.watchers.forget(id, &session.viewer);
        self.runner.forget(id);
        if let Some(record) = self.sim.leave(id) {
            tracing::info!("{} left: {}", record.name, self.english.translate(reason));
            self.sim
                .world
                .tell(Audience::Everyone, Text::key("player-left").with("player", &record.name));
            self.land.saver.note_departure(record);
        }
    }

    /// A fault ends that one connection.
    pub(super) fn receive(&mut self) {
        self.sessions.values_mut().for_each(|session| session.queries_left = QUERIES_PER_TICK_MAX);
        for id in self.sim.world.player_ids() {
            if let Err(reason) = self.receive_from(id) {
                self.remove(id, &reason);
            }
        }
    }

    pub(super) fn caller(&self, player: Option<EntityId>) -> Caller {
        let access = |id| self.sessions.get(&id).map_or(Access::Everyone, |session| session.access);
        player.map_or(Caller::CONSOLE, |id| Caller { player, access: access(id) })
    }

    pub(super) fn roster(&self) -> Vec<RosterEntry> {
        let players = self.sim.world.players().zip(self.sessions.values());
        let latency_ms = |session: &Session| {
            session.link.round_trip().as_millis().try_into().unwrap_or(u16::MAX)
        };
        players
            .map(|((_, player), session)| RosterEntry {
                name: player.name.clone(),
                latency_ms: latency_ms(session),
            })
            .collect()
    }

    fn receive_from(&mut self, id: EntityId) -> Result<(), Text> {
        for _ in 0..MESSAGES_PER_TICK_MAX {
            let Some(session) = self.sessions.get_mut(&id) else { break };
            if session.link.backlog_bytes() > BACKLOG_BYTES_MAX {
                return Err(Text::key("end-too-slow"));
            }
            let epoch = session.epoch;
            match session.link.receive() {
                None => break,
                Some(Received::Message(channel, bytes)) => {
                    self.handle_message(id, epoch, channel, &bytes)?
                }
                Some(Received::Closed(Closure::TimedOut)) => {
                    return Err(Text::key("end-timed-out"));
                }
                Some(Received::Closed(Closure::Failed(cause))) => {
                    return Err(bad_message(clean_line(&cause, 200)));
                }
                Some(Received::Closed(_)) => return Err(Text::key("end-closed")),
            }
        }
        Ok(())
    }

    fn handle_message(
        &mut self,
        id: EntityId,
        current: Epoch,
        channel: Channel,
        bytes: &Bytes,
    ) -> Result<(), Text> {
        if channel == Channel::Datagram {
            let batch = InputBatch::decode(bytes).map_err(bad_message)?;
            return if batch.epoch == current {
                self.sim.queue_inputs(id, &batch).map_err(bad_message)
            } else {
                Ok(())
            };
        }
        match ToServer::decode(bytes).map_err(bad_message)? {
            ToServer::Play(epoch, request) if epoch == current => self.handle_request(id, request),
            ToServer::Play(..) => Ok(()),
            message => Err(bad_message(format!("{} came out of turn", message.kind()))),
        }
    }

    fn handle_request(&mut self, id: EntityId, request: Request) -> Result<(), Text> {
        let Some(session) = self.sessions.get_mut(&id) else { return Ok(()) };
        match request {
            Request::ViewRange(range) => {
                session.viewer.range =
                    Some(range.clamp(*VIEW_RANGES.start(), self.settings.view_range_max))
            }
            Request::Got(blocks) => session.take_acknowledgements(&blocks),
            Request::Dropped(blocks) => self.watchers.drop_blocks(id, &mut session.viewer, &blocks),
            Request::Act { serial, input, action } => {
                self.sim.queue_action(id, serial, input, action).map_err(bad_message)?
            }
            Request::Say(line) => self.hear(id, &clean_line(&line, CHAT_CHARS_MAX)),
            Request::Complete(_) | Request::AskRoster if session.queries_left == 0 => {}
            Request::Complete(line) => {
                session.queries_left -= 1;
                let line: String = line.chars().take(CHAT_CHARS_MAX).collect();
                let completions =
                    self.runner.tree.complete(&line, self.caller(Some(id)), &self.sim.world);
                self.sim.world.send(Audience::Player(id), Event::Completions(completions));
            }
            Request::AskRoster => {
                session.queries_left -= 1;
                let roster = self.roster();
                self.sim.world.send(Audience::Player(id), Event::Roster(roster));
            }
            Request::Skin(skin) => self.sim.choose_skin(id, skin),
            Request::SoundsEnded(sounds) => self.sim.sounds_ended(id, &sounds),
        }
        Ok(())
    }

    fn hear(&mut self, id: EntityId, line: &str) {
        let Some((session, player)) = self.sessions.get_mut(&id).zip(self.sim.world.player(id))
        else {
            return;
        };
        if line.is_empty() {
            return;
        }
        let quiet_at = session.quiet_at.max(self.now) + CHAT_INTERVAL;
        let is_flood = quiet_at > self.now + CHAT_BURST && session.access != Access::Operators;
        if is_flood || line.starts_with('/') && !self.runner.submit(Source::Player(id), line) {
            return session.send(Event::Chat(ChatKind::Error, Text::key("chat-too-fast")));
        }
        session.quiet_at = quiet_at;
        if line.starts_with('/') {
            tracing::info!("{} ran {line}", player.name);
        } else {
            let name = player.name.to_string();
            self.say(&name, line);
        }
    }

    pub(super) fn say(&mut self, speaker: &str, line: &str) {
        tracing::info!("<{speaker}> {line}");
        let speech = Text::key("chat-said").with("player", speaker).with("text", line);
        self.sim.world.send(Audience::Everyone, Event::Chat(ChatKind::Speech, speech));
    }
}

//! What the lobby knows of one room.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use loam_protocol::{Arg, ChatKind, Password, PlayerName, RoomId, RoomInfo, Text};

use super::table::Match;
use crate::{
    destination::Destination,
    messages::{MemberId, Requester, WorldSerial},
    room::RoomHandle,
};

/// Past this the oldest line of a room's log is dropped.
const LOG_LINES_MAX: usize = 100;

pub(super) struct Hall {
    pub(super) id: RoomId,
    pub(super) handle: RoomHandle,
    pub(super) name: String,
    /// `None` for one of the server's own. It counts against its maker's limit, whoever owns it.
    pub(super) maker: Option<PlayerName>,
    pub(super) owner: Option<PlayerName>,
    pub(super) password_hash: Option<[u8; 32]>,
    /// `None` until somebody has said: see [`allows_observers`](Self::allows_observers).
    pub(super) observer_setting: Option<bool>,
    pub(super) players_max: Option<u16>,
    /// In the order in which they came.
    pub(super) members: Vec<MemberId>,
    /// Those whom the owner has sent away, by name in lower case, and until when.
    pub(super) barred: BTreeMap<String, Duration>,
    pub(super) log: Log,
    /// Where it is, or is first going.
    pub(super) destination: Destination,
    /// `None` until play has begun in its first world.
    pub(super) mode: Option<String>,
    pub(super) world_serial: WorldSerial,
    pub(super) is_arena: bool,
    /// Whether its world is a match's or a template's copy, of which nothing is kept.
    pub(super) is_throwaway: bool,
    pub(super) game: Option<Match>,
    /// Each as it was typed, and as it was understood. The front is next.
    pub(super) rotation: VecDeque<(String, Destination)>,
    /// Those of its stored rotation that were not found at the start. They stay in the record.
    pub(super) missing_maps: Vec<String>,
    /// Where it goes when its match's result has been shown.
    pub(super) next: Option<Destination>,
    /// Who is to be answered when its travel ends.
    pub(super) traveller: Option<Requester>,
    /// Who is to be answered when it has closed.
    pub(super) closer: Option<Requester>,
    pub(super) last_travel: Vec<(&'static str, Duration)>,
    pub(super) arrived_at: Duration,
    pub(super) occupied_at: Duration,
    pub(super) is_suspended: bool,
    pub(super) is_paused: bool,
}

impl Hall {
    pub(super) fn new(
        id: RoomId,
        handle: RoomHandle,
        name: String,
        destination: Destination,
        now: Duration,
    ) -> Self {
        Self {
            id,
            handle,
            name,
            maker: None,
            owner: None,
            password_hash: None,
            observer_setting: None,
            players_max: destination.players_max,
            members: Vec::new(),
            barred: BTreeMap::new(),
            log: Log::default(),
            destination,
            mode: None,
            world_serial: WorldSerial::default(),
            is_arena: false,
            is_throwaway: false,
            game: None,
            rotation: VecDeque::new(),
            missing_maps: Vec::new(),
            next: None,
            traveller: None,
            closer: None,
            last_travel: Vec::new(),
            arrived_at: now,
            occupied_at: now,
            is_suspended: false,
            is_paused: false,
        }
    }

    /// `players` is how many of its members do not observe.
    pub(super) fn info(&self, players: usize, server_max: u32) -> RoomInfo {
        let seats = self.game.as_ref().map(|game| u16::from(game.lineup.seats));
        RoomInfo {
            id: self.id,
            name: self.name.clone(),
            mode: self.mode.clone().or(self.destination.world.mode.clone()).unwrap_or_default(),
            map: self.destination.name.clone(),
            owner: self.owner.clone(),
            players: players as u16,
            players_max: self
                .players_max
                .into_iter()
                .chain(seats)
                .fold(server_max.try_into().unwrap_or(u16::MAX), u16::min),
            observers: (self.members.len() - players) as u16,
            allows_observers: self.allows_observers(),
            has_password: self.password_hash.is_some(),
            phase: self.game.as_ref().map(|game| game.phase),
        }
    }

    /// An observer sees through walls, so a lasting world is closed to them until its owner says otherwise.
    pub(super) fn allows_observers(&self) -> bool {
        self.observer_setting.unwrap_or(self.is_throwaway)
    }

    /// Typed with `_` for each space if need be, or as its number after `#`.
    pub(super) fn is_called(&self, name: &str) -> bool {
        room_key(&self.name) == room_key(name)
            || name.strip_prefix('#').is_some_and(|id| id.parse() == Ok(self.id.0))
    }
}

pub(super) fn room_key(name: &str) -> String {
    name.trim().to_lowercase().replace(' ', "_")
}

/// A room's password is shared among friends and guards little, so a quick hash will do.
pub(super) fn room_password_hash(password: &Password) -> Option<[u8; 32]> {
    let text = password.0.trim();
    (!text.is_empty()).then(|| blake3::derive_key("Loam room password", text.as_bytes()))
}

/// What a late joiner is told of a room's chat and events.
#[derive(Default)]
pub(super) struct Log(VecDeque<(ChatKind, Text)>);

impl Log {
    /// Of one player's comings and goings only the last is kept, and of a repeated line only one.
    pub(super) fn add(&mut self, kind: ChatKind, text: Text) {
        let passer = passer(&text).cloned();
        self.0.retain(|(_, old)| passer.is_none() || self::passer(old) != passer.as_ref());
        if self.0.back().is_none_or(|(_, last)| *last != text) {
            self.0.push_back((kind, text));
        }
        self.0.drain(..self.0.len().saturating_sub(LOG_LINES_MAX));
    }

    /// Without the reader's own comings and goings, and what those whom they ignore have said.
    pub(super) fn read(
        &self,
        reader: &PlayerName,
        ignored: &[PlayerName],
    ) -> impl Iterator<Item = (ChatKind, Text)> {
        let is_about = |text: &Text, name: &PlayerName| matches!(subject(text), Some(Arg::Plain(it)) if it.eq_ignore_ascii_case(name.as_str()));
        let is_left_out = move |(kind, text): &(ChatKind, Text)| match kind {
            ChatKind::Speech => ignored.iter().any(|name| is_about(text, name)),
            _ => passer(text).is_some() && is_about(text, reader),
        };
        self.0.iter().filter(move |line| !is_left_out(line)).cloned()
    }
}

fn subject(text: &Text) -> Option<&Arg> {
    let Text::Key(_, args) = text else { return None };
    args.iter().find(|(name, _)| name == "player").map(|(_, player)| player)
}

fn passer(text: &Text) -> Option<&Arg> {
    subject(text).filter(
        |_| matches!(text, Text::Key(key, _) if key == "player-joined" || key == "player-left"),
    )
}

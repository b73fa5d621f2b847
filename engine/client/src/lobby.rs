//! What the client knows of the server beyond the world: its own account, the lobby, and its room.

use std::collections::{BTreeMap, VecDeque};

use loam_formats::REPLAY_BYTES_MAX;
use loam_protocol::{
    CHAT_CHARS_MAX, ChatKind, Choices, JoinRequest, LobbyChange, LobbyEvent, LobbyRequest,
    PlayerInfo, PlayerName, Privileges, RoomChange, RoomId, RoomInfo, Table, Text, ToServer, Token,
    Welcome, clean_line,
};

use crate::net::{Connection, Disconnect};

/// Past this the oldest line that nobody has taken is dropped.
const CHAT_LINES_MAX: usize = 1024;
/// The most players, rooms or observers of a room. The client disconnects if a server lists more.
const LISTED_MAX: usize = 65_536;
/// A room whose name, mode and map are longer together is not listed.
const ROOM_WORDS_BYTES_MAX: usize = 2048;

/// The state that lasts from the welcome to the end of the connection.
#[derive(Clone, Debug)]
pub struct Lobby {
    /// The player's name as it was registered, whatever letter case was typed.
    pub name: PlayerName,
    pub is_guest: bool,
    pub privileges: Privileges,
    pub ignored: Vec<PlayerName>,
    /// In a game of one's own: who asks to join.
    pub join_requests: Vec<JoinRequest>,
    pub choices: Choices,
    /// By name in lower case. `players` and `rooms` are kept up to date only while the player is in no room.
    pub players: BTreeMap<String, PlayerInfo>,
    pub rooms: BTreeMap<RoomId, RoomInfo>,
    /// The room that the player is in.
    pub room: Option<RoomInfo>,
    /// The room's seats, if its mode is played in matches.
    pub table: Option<Table>,
    /// Whether the player is in no room, and so is sent the lists.
    is_listed: bool,
    requests: Vec<LobbyRequest>,
    token: Option<Token>,
    refusal: Option<Text>,
    chat: VecDeque<(ChatKind, Text)>,
    /// The bytes of a replay's file so far, and its whole length.
    replay: Option<(Vec<u8>, usize)>,
}

impl Lobby {
    pub(crate) fn new(Welcome { name, is_guest, token }: Welcome) -> Self {
        Self {
            name,
            is_guest,
            token,
            privileges: Privileges::empty(),
            ignored: Vec::new(),
            join_requests: Vec::new(),
            choices: Choices::default(),
            players: BTreeMap::new(),
            rooms: BTreeMap::new(),
            room: None,
            table: None,
            is_listed: false,
            requests: Vec::new(),
            refusal: None,
            chat: VecDeque::new(),
            replay: None,
        }
    }

    /// Sends the request in the next step. If it is refused, [`take_refusal`](Self::take_refusal) says why.
    pub fn ask(&mut self, request: LobbyRequest) {
        self.requests.push(match request {
            LobbyRequest::Say(line) => LobbyRequest::Say(clean_line(&line, CHAT_CHARS_MAX)),
            other => other,
        });
    }

    /// The player's own seat.
    pub fn seat(&self) -> Option<u8> {
        let mut seats = self.table.as_ref()?.seats.iter();
        seats.position(|seat| seat.occupant.name() == Some(&self.name)).map(|at| at as u8)
    }

    /// Whether the player may do what a room's owner may.
    pub fn may_manage_room(&self) -> bool {
        let is_moderator = self.privileges.contains(Privileges::MODERATE);
        self.room
            .as_ref()
            .is_some_and(|room| is_moderator || room.owner.as_ref() == Some(&self.name))
    }

    /// The token to store in place of the password. It is given once, after a login by password.
    pub fn take_token(&mut self) -> Option<Token> {
        self.token.take()
    }

    /// Why the last request was not granted, or why the player is no longer in their room.
    pub fn take_refusal(&mut self) -> Option<Text> {
        self.refusal.take()
    }

    /// Chat that came while the player was in no world. In a world, chat comes as notices.
    pub fn take_chat(&mut self) -> impl Iterator<Item = (ChatKind, Text)> + use<> {
        std::mem::take(&mut self.chat).into_iter()
    }

    /// How much of a replay that was asked for has come, from 0 to 1.
    pub fn replay_progress(&self) -> Option<f32> {
        self.replay.as_ref().map(|(file, total)| file.len() as f32 / (*total).max(1) as f32)
    }

    /// The bytes of a replay's file, once all have come.
    pub fn take_replay(&mut self) -> Option<Vec<u8>> {
        self.replay.take_if(|(file, total)| file.len() == *total).map(|(file, _)| file)
    }

    /// Another server has welcomed the player, who is on the way to a room or else stays in the lobby.
    pub(crate) fn resume(&mut self, welcome: &Welcome, goes_to_room: bool) {
        (self.is_guest, self.room, self.table, self.replay) = (welcome.is_guest, None, None, None);
        self.is_listed &= !goes_to_room;
    }

    pub(crate) fn is_listed(&self) -> bool {
        self.is_listed
    }

    pub(crate) fn flush(&mut self, connection: &mut Connection) {
        for request in self.requests.drain(..) {
            connection.send(&ToServer::Lobby(request));
        }
    }

    pub(crate) fn push_chat(&mut self, kind: ChatKind, text: Text) {
        if self.chat.len() == CHAT_LINES_MAX {
            self.chat.pop_front();
        }
        self.chat.push_back((kind, text));
    }

    pub(crate) fn receive_replay_piece(
        &mut self,
        offset: u32,
        total_bytes: u32,
        bytes: &[u8],
    ) -> Result<(), Disconnect> {
        if offset == 0 && u64::from(total_bytes) <= REPLAY_BYTES_MAX {
            self.replay = Some((Vec::new(), total_bytes as usize));
        }
        let fits = |(file, total): &&mut (Vec<u8>, usize)| {
            file.len() == offset as usize && file.len() + bytes.len() <= *total
        };
        let replay = self.replay.as_mut().filter(fits);
        replay
            .ok_or_else(|| Disconnect::protocol_error("a piece of a replay does not fit"))?
            .0
            .extend(bytes);
        Ok(())
    }

    pub(crate) fn handle(&mut self, event: LobbyEvent) -> Result<(), Disconnect> {
        match event {
            LobbyEvent::Lobby { choices, players, rooms } => {
                self.players =
                    players.into_iter().map(|player| (player.name.identity(), player)).collect();
                self.rooms = rooms.into_iter().map(|room| (room.id, room)).collect();
                self.choices = choices;
                self.room = None;
                self.table = None;
                self.is_listed = true;
            }
            LobbyEvent::LobbyChanges(changes) => {
                for change in changes {
                    self.change_list(change);
                }
            }
            LobbyEvent::Room { info, table } => {
                (self.room, self.table, self.is_listed) = (Some(info), table, false)
            }
            LobbyEvent::RoomChanges(changes) => {
                for change in changes {
                    self.change_room(change)?;
                }
            }
            LobbyEvent::Choices(choices) => self.choices = choices,
            LobbyEvent::JoinRequests(join_requests) => self.join_requests = join_requests,
            LobbyEvent::Ignored(ignored) => self.ignored = ignored,
            LobbyEvent::Privileges(privileges) => self.privileges = privileges,
            LobbyEvent::Chat(kind, text) => self.push_chat(kind, text),
            LobbyEvent::Refused(reason) => self.refusal = Some(reason),
        }
        self.check()
    }

    fn change_list(&mut self, change: LobbyChange) {
        match change {
            LobbyChange::Player(player) => _ = self.players.insert(player.name.identity(), player),
            LobbyChange::PlayerLeft(name) => _ = self.players.remove(&name.identity()),
            LobbyChange::Room(RoomInfo { name, mode, map, .. })
                if name.len() + mode.len() + map.len() > ROOM_WORDS_BYTES_MAX => {}
            LobbyChange::Room(room) => _ = self.rooms.insert(room.id, room),
            LobbyChange::RoomClosed(id) => _ = self.rooms.remove(&id),
        }
    }

    fn change_room(&mut self, change: RoomChange) -> Result<(), Disconnect> {
        let no_seat = || Disconnect::protocol_error("it changed a seat that does not exist");
        match (change, &mut self.table) {
            (RoomChange::Info(info), _) => self.room = Some(info),
            (_, None) => return Err(no_seat()),
            (RoomChange::Seat(at, seat), Some(table)) => {
                *table.seats.get_mut(usize::from(at)).ok_or_else(no_seat)? = seat
            }
            (RoomChange::ObserverCame(name), Some(table)) => table.observers.push(name),
            (RoomChange::ObserverLeft(name), Some(table)) => {
                table.observers.retain(|other| *other != name)
            }
        }
        Ok(())
    }

    /// Validates the lists, so that the UI may index a lineup by what its seats say.
    fn check(&self) -> Result<(), Disconnect> {
        let is_valid = |Table { lineup, seats, observers }: &Table| {
            let is_known = |index: u8, count: usize| usize::from(index) < count;
            observers.len() <= LISTED_MAX
                && seats.len() == usize::from(lineup.seats)
                && seats.iter().all(|seat| {
                    is_known(seat.team, lineup.teams.len())
                        && is_known(seat.colour, lineup.colours.len())
                        && seat
                            .faction
                            .is_none_or(|faction| is_known(faction, lineup.factions.len()))
                })
        };
        let is_bounded = self.players.len().max(self.rooms.len()) <= LISTED_MAX;
        if is_bounded && self.table.as_ref().is_none_or(is_valid) {
            Ok(())
        } else {
            Err(Disconnect::protocol_error("its lists of players, rooms or seats cannot be right"))
        }
    }
}

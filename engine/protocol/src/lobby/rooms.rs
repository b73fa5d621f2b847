//! The lobby's messages, about a server's players and rooms. Both lists, and a room's seats, are
//! sent whole once and then as changes.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{
    ChatKind, InvitationCode, Lineup, MatchPhase, Password, PlayerName, Privileges, Seat,
    SeatChange, Text,
};

/// The longest name of a room. A longer one is truncated.
pub const ROOM_NAME_CHARS_MAX: usize = 32;

/// Identifies a room. An id is never reused while a server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RoomId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerInfo {
    pub name: PlayerName,
    /// The player's room, or `None` in the lobby.
    pub room: Option<RoomId>,
    pub is_guest: bool,
    pub is_moderator: bool,
    pub latency_ms: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomInfo {
    pub id: RoomId,
    /// The room's name, which is unique regardless of letter case.
    pub name: String,
    pub mode: String,
    pub map: String,
    /// The owner, or `None` for one of the server's own rooms.
    pub owner: Option<PlayerName>,
    pub players: u16,
    pub players_max: u16,
    pub observers: u16,
    pub allows_observers: bool,
    pub has_password: bool,
    /// The phase of the match, or `None` unless the room's mode is played in matches.
    pub phase: Option<MatchPhase>,
}

/// What one player is offered on entering the lobby.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// The message of the day.
    pub motd: String,
    /// The modes, with the default first. Each has its number of seats, if it is played in matches.
    pub modes: Vec<(String, Option<u8>)>,
    /// The player's own worlds, then the server's templates.
    pub maps: Vec<String>,
}

/// The seats of a room whose mode is played in matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub lineup: Lineup,
    pub seats: Vec<Seat>,
    /// The players in the room who have no seat.
    pub observers: Vec<PlayerName>,
}

/// A message from the lobby, which can come at any time after the welcome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
pub enum LobbyEvent {
    /// The player is in the lobby, and in no room.
    Lobby {
        choices: Choices,
        players: Vec<PlayerInfo>,
        rooms: Vec<RoomInfo>,
    },
    LobbyChanges(Vec<LobbyChange>),
    /// The player is in this room, whose world follows. The event is sent again when the mode
    /// changes.
    Room {
        info: RoomInfo,
        table: Option<Table>,
    },
    RoomChanges(Vec<RoomChange>),
    /// The choices again, for a player in a room, whose owner may pick another map.
    Choices(Choices),
    Privileges(Privileges),
    /// The players whose chat this player ignores.
    Ignored(Vec<PlayerName>),
    /// For a player who hosts their own game: the join requests that wait for their approval.
    JoinRequests(Vec<JoinRequest>),
    Chat(ChatKind, Text),
    /// Why the last request was not granted, or why the player is no longer in their room.
    Refused(Text),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LobbyChange {
    Player(PlayerInfo),
    PlayerLeft(PlayerName),
    Room(RoomInfo),
    RoomClosed(RoomId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RoomChange {
    Info(RoomInfo),
    Seat(u8, Seat),
    ObserverCame(PlayerName),
    ObserverLeft(PlayerName),
}

/// A request to the lobby. One that does not suit the player's place or privileges is answered with
/// [`LobbyEvent::Refused`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
pub enum LobbyRequest {
    /// A line of chat for those in the same place, or a server's command if it starts with `/`.
    Say(String),
    /// Creates a room and enters it. Only from the lobby.
    Create(RoomSettings),
    /// Enters a room. Only from the lobby.
    Join(Entrance),
    /// Returns to the lobby, giving up any seat.
    Leave,
    /// Removes a player from the room. This request and the next five are for the room's owner.
    Kick(PlayerName),
    HandOver(PlayerName),
    Close,
    /// Travels, with the same argument as the `travel` command.
    Travel(String),
    /// Puts a computer player into every empty seat.
    FillSeats,
    /// Starts the match, whether or not everyone is ready.
    Start,
    Seat(u8, SeatChange),
    Ready(bool),
    /// Asks for the room's recording as a file. While a match is being played, or in an open world
    /// for a player who does not own the room, the answer is the previous map's recording.
    AskReplay,
    /// Revokes all of the account's tokens, and ends the connection.
    LogOut,
}

/// The settings of a room that a player wants to create.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomSettings {
    pub name: String,
    /// The mode. `None` is the map's own, or the default.
    pub mode: Option<String>,
    /// One of [`Choices::maps`]. `None` makes a new one.
    pub map: Option<String>,
    /// The seed of a new map, as typed. An empty one asks for a random seed.
    pub seed: String,
    /// The limit of players. `None` is as many as the server or the mode takes.
    pub players_max: Option<u16>,
    /// The room's password, or empty for none.
    pub password: Password,
    pub allows_observers: bool,
}

/// A request to join a player's own game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinRequest {
    pub name: PlayerName,
    pub address: String,
    /// Whether somebody has played here under that name, in which case the joining player would get
    /// their belongings.
    pub is_known: bool,
}

/// The room that a player wants to enter, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrance {
    /// The room's name. At a login, `None` leads back to a reserved seat, failing that into the
    /// only room, and failing that into the lobby.
    pub room: Option<String>,
    pub password: Password,
    pub observes: bool,
    /// From an invitation to a player's own game. It spares a newcomer the wait for that player's yes.
    /// In a [`Way`](crate::Way), it stands for the room's password.
    pub code: Option<InvitationCode>,
}

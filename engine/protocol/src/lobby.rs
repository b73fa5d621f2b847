//! A server's players and rooms. Both lists, and a room's seats, are sent whole once and then as
//! changes.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{
    ChatKind, Lineup, MatchPhase, Password, PlayerName, Privileges, Seat, SeatChange, Text,
};

/// A longer name is cut to this.
pub const ROOM_NAME_CHARS_MAX: usize = 32;

/// Never used twice while a server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RoomId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerInfo {
    pub name: PlayerName,
    /// `None` in the lobby.
    pub room: Option<RoomId>,
    pub is_guest: bool,
    pub is_moderator: bool,
    pub latency_ms: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomInfo {
    pub id: RoomId,
    /// No two differ only in letter case.
    pub name: String,
    pub mode: String,
    pub map: String,
    /// `None` for one of the server's own.
    pub owner: Option<PlayerName>,
    pub players: u16,
    pub players_max: u16,
    pub observers: u16,
    pub allows_observers: bool,
    pub has_password: bool,
    /// `None` unless its mode is played in matches.
    pub phase: Option<MatchPhase>,
}

/// What one player is offered on entering the lobby.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// The message of the day.
    pub motd: String,
    /// The default first. Each with its number of seats, if it is played in matches.
    pub modes: Vec<(String, Option<u8>)>,
    /// The player's own worlds, then the server's templates.
    pub maps: Vec<String>,
}

/// The seats of a room whose mode is played in matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    pub lineup: Lineup,
    pub seats: Vec<Seat>,
    /// Those in the room who have no seat.
    pub observers: Vec<PlayerName>,
}

/// It can come at any time after the welcome.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
pub enum LobbyEvent {
    /// The player is in the lobby, and in no room.
    Lobby {
        choices: Choices,
        players: Vec<PlayerInfo>,
        rooms: Vec<RoomInfo>,
    },
    LobbyChanges(Vec<LobbyChange>),
    /// The player is in this room, whose world follows. It comes again when the mode changes.
    Room {
        info: RoomInfo,
        table: Option<Table>,
    },
    RoomChanges(Vec<RoomChange>),
    /// For a player in a room, whose owner may choose another map.
    Choices(Choices),
    Privileges(Privileges),
    /// Whom the player does not hear.
    Ignored(Vec<PlayerName>),
    /// To the host of a game of their own: who waits for their yes.
    Knocks(Vec<Knock>),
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

/// One that does not suit the player's place or rights is answered with [`LobbyEvent::Refused`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
pub enum LobbyRequest {
    /// A line of chat for those in the same place, or a server's command if it starts with `/`.
    Say(String),
    /// From the lobby. Its maker then enters it.
    Create(RoomDraft),
    /// From the lobby.
    Join(Entrance),
    /// To the lobby, giving up any seat.
    Leave,
    /// This and the next five are for the room's owner.
    Kick(PlayerName),
    HandOver(PlayerName),
    Close,
    /// As for the `travel` command.
    Travel(String),
    /// Puts a computer player into every empty seat.
    FillSeats,
    /// Whether or not everyone is ready.
    Start,
    Seat(u8, SeatChange),
    Ready(bool),
    /// Asks for the room's recording as a file. While a match is being played, or in an open world
    /// for a player who does not own the room, that is the last map's.
    AskReplay,
    /// Revokes all of the account's tokens, and ends the connection.
    LogOut,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomDraft {
    pub name: String,
    /// `None` is the map's own, or the default.
    pub mode: Option<String>,
    /// One of [`Choices::maps`]. `None` makes a new one.
    pub map: Option<String>,
    /// For a new map, as typed. Empty asks for a random one.
    pub seed: String,
    /// `None` is as many as the server or the mode takes.
    pub players_max: Option<u16>,
    /// Empty for none.
    pub password: Password,
    pub allows_observers: bool,
}

/// Somebody who asks to join a player's own game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Knock {
    pub name: PlayerName,
    pub address: String,
    /// Whether somebody has played here under that name, whose belongings they would get.
    pub is_known: bool,
}

/// Where a player wants to go.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrance {
    /// By name. At a login, `None` leads back to a seat that is kept, else into the only room, and
    /// else into the lobby.
    pub room: Option<String>,
    pub password: Password,
    pub observes: bool,
}

//! The seats of a match: who plays, and in which team, colour and faction.

use serde::{Deserialize, Serialize};

use crate::PlayerName;

/// The seats, teams, colours and factions of a mode that is played in matches. Seats refer to these
/// lists by index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineup {
    /// The number of seats.
    pub seats: u8,
    /// The teams. Their display names have the translation key `team-NAME`.
    pub teams: Vec<Swatch>,
    /// The players' colours, at least one for each seat. Their display names have the key
    /// `colour-NAME`.
    pub colours: Vec<Swatch>,
    /// The factions, which are starting kits. Their names and descriptions have the keys
    /// `faction-NAME` and `faction-NAME-about`.
    pub factions: Vec<String>,
}

/// A named colour.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swatch {
    pub name: String,
    /// Red, green and blue, in sRGB.
    pub colour: [u8; 3],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub occupant: Occupant,
    pub team: u8,
    /// The seat's colour, which no other seat has.
    pub colour: u8,
    /// The seat's faction. With `None`, a random one is picked when the match starts.
    pub faction: Option<u8>,
    pub is_ready: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occupant {
    Nobody,
    Computer,
    Player(PlayerName),
    /// The player's connection was lost, and the seat is reserved for them.
    Away(PlayerName),
}

impl Occupant {
    pub fn name(&self) -> Option<&PlayerName> {
        match self {
            Self::Player(name) | Self::Away(name) => Some(name),
            Self::Nobody | Self::Computer => None,
        }
    }
}

/// A change to a seat. A player may change their own seat, and the room's owner any seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SeatChange {
    /// Takes an empty seat, and leaves the previous one. Anyone in the room may do so.
    Take,
    /// Empties the seat. Whoever sat there becomes an observer.
    Empty,
    /// Seats a computer player. Only the owner may do so.
    Computer,
    /// Gives the seat to an observer, which also works during the match.
    Give(PlayerName),
    /// Sets the team. This change and the next two work only before the match.
    Team(u8),
    /// Sets the colour. If another seat has that colour, the two swap.
    Colour(u8),
    Faction(Option<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MatchPhase {
    /// Everyone looks around the map as an observer, and seats are taken.
    Seating,
    /// Everyone is ready, and the match starts in this many seconds.
    Starting(u8),
    Playing,
    /// The room goes on to the next map in this many seconds.
    Over(u8),
}

impl MatchPhase {
    pub fn is_before_play(self) -> bool {
        matches!(self, Self::Seating | Self::Starting(_))
    }
}

//! Who plays a match, and as what.

use serde::{Deserialize, Serialize};

use crate::PlayerName;

/// What a mode that is played in matches offers. Seats refer to these lists by index.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineup {
    pub seats: u8,
    /// Their words have the key `team-NAME`.
    pub teams: Vec<Swatch>,
    /// At least one for each seat. Their words have the key `colour-NAME`.
    pub colours: Vec<Swatch>,
    /// Starting kits. Their words have the keys `faction-NAME` and `faction-NAME-about`.
    pub factions: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Swatch {
    pub name: String,
    /// Display red, green and blue.
    pub colour: [u8; 3],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seat {
    pub occupant: Occupant,
    pub team: u8,
    /// No two seats have the same.
    pub colour: u8,
    /// `None` is drawn by lot when the match starts.
    pub faction: Option<u8>,
    pub is_ready: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Occupant {
    Nobody,
    Computer,
    Player(PlayerName),
    /// Their link was lost, and the seat is kept for them.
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

/// A player may change their own seat, and the room's owner any.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SeatChange {
    /// Anyone in the room may take an empty seat, and so leaves the one that they had.
    Take,
    /// Whoever sat there then observes.
    Empty,
    /// Only the owner may.
    Computer,
    /// To an observer, also during the match.
    Give(PlayerName),
    /// This and the next two hold only before the match.
    Team(u8),
    /// A seat that has this colour gets the old one in return.
    Colour(u8),
    Faction(Option<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MatchPhase {
    /// Everyone looks around the map as an observer, and seats are taken.
    Seating,
    /// All are ready, and it starts in so many seconds.
    Starting(u8),
    Playing,
    /// The room goes on to the next map in so many seconds.
    Over(u8),
}

impl MatchPhase {
    pub fn is_before_play(self) -> bool {
        matches!(self, Self::Seating | Self::Starting(_))
    }
}

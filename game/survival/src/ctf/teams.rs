//! The two sides, and what the seats offer.

use std::ops::{Index, IndexMut};

use loam_protocol::{Arg, EntityId, Lineup, Swatch};
use loam_sim::{Player, Seating, World};

use super::kits::FACTIONS;
use crate::util::full_name;

/// Seats take turns at the teams, so red starts with the warm colours and blue with the cool ones.
const COLOURS: [(&str, [u8; 3]); 8] = [
    ("red", [217, 90, 76]),
    ("blue", [75, 152, 208]),
    ("orange", [234, 122, 36]),
    ("teal", [76, 203, 192]),
    ("yellow", [239, 192, 58]),
    ("green", [105, 160, 71]),
    ("pink", [230, 161, 184]),
    ("purple", [159, 121, 208]),
];

pub(crate) fn lineup() -> Lineup {
    let swatch = |(name, colour): (&str, [u8; 3])| Swatch { name: name.to_owned(), colour };
    Lineup {
        seats: COLOURS.len() as u8,
        teams: Team::BOTH.map(|team| swatch((team.name(), team.colour()))).into(),
        colours: COLOURS.map(swatch).into(),
        factions: FACTIONS.iter().map(|faction| faction.name.to_owned()).collect(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Team {
    Red,
    Blue,
}

impl Team {
    pub(super) const BOTH: [Self; 2] = [Self::Red, Self::Blue];

    pub(super) fn of(player: &Player) -> Option<Self> {
        player.role().seating().map(Self::at)
    }

    pub(super) fn at(seating: Seating) -> Self {
        Self::BOTH[usize::from(seating.team) % Self::BOTH.len()]
    }

    /// The team that has more, unless they are level.
    pub(super) fn ahead(counts: [u32; 2]) -> Option<Self> {
        Self::BOTH.into_iter().find(|&team| counts[team] > counts[team.other()])
    }

    pub(super) fn other(self) -> Self {
        [Self::Blue, Self::Red][self]
    }

    pub(super) fn name(self) -> &'static str {
        ["red", "blue"][self]
    }

    pub(super) fn word(self) -> Arg {
        Arg::Key(format!("team-{}", self.name()))
    }

    pub(super) fn flag_word(self) -> Arg {
        Arg::Key(format!("flag-{}", self.name()))
    }

    /// Light enough to be read on the HUD's dark strips.
    pub(super) fn colour(self) -> [u8; 3] {
        [[255, 112, 96], [104, 178, 255]][self]
    }

    /// The team's players who are in the world, alive or not.
    pub(super) fn members(self, world: &World) -> impl Iterator<Item = (EntityId, &Player)> {
        world.players().filter(move |(_, player)| Self::of(player) == Some(self))
    }
}

impl<T> Index<Team> for [T; 2] {
    type Output = T;

    fn index(&self, team: Team) -> &T {
        &self[team as usize]
    }
}

impl<T> IndexMut<Team> for [T; 2] {
    fn index_mut(&mut self, team: Team) -> &mut T {
        &mut self[team as usize]
    }
}

/// What a seat builds with.
pub(super) fn rampart(seating: Seating) -> String {
    full_name(&format!("{}_rampart", COLOURS[usize::from(seating.colour) % COLOURS.len()].0))
}

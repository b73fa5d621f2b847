//! Games that a world names, which a program finds at run time rather than has built in.

use std::path::Path;

use loam_protocol::PlayerName;

use super::Game;
use crate::{players::PlayerRecord, protection, state::WorldState};

/// A game that [`GameFactory::find_game`](super::GameFactory::find_game) has found, and that has not run yet.
pub trait NamedGame {
    /// What a new world keeps in its `world.toml`, to find the game again.
    fn name(&self) -> String;

    /// The seed of a new world, as it would be typed, if the game's own settings give one.
    fn seed(&self) -> Option<String> {
        None
    }

    /// Called once for each opening of a world, on a worker. The game is then moved to the room's thread.
    /// An error is shown to the operator.
    fn load(&self, opening: &Opening) -> Result<Box<dyn Game + Send>, String>;
}

/// Where a game is looked for.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct GamePlaces<'a> {
    /// The world's folder, which may not exist.
    pub world: &'a Path,
    /// The server's data folder, if it is known.
    pub data: Option<&'a Path>,
}

/// The world for which a game is loaded.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Opening<'a> {
    pub mode: &'a str,
    pub seed: u64,
    /// As it is stored. The nodes that it names keep their ids.
    pub state: &'a WorldState,
    /// Whether only the game's content is wanted, and nothing in the world's folder may change.
    pub is_read_only: bool,
    /// Whether it is somebody's own game. Friends may still join later.
    pub is_single_player: bool,
    /// Who has played in the world. Only [`Mods`](super::Mods) are told, since a world may be older than they are.
    pub players: &'a [PlayerName],
}

impl<'a> GamePlaces<'a> {
    pub fn new(world: &'a Path, data: Option<&'a Path>) -> Self {
        Self { world, data }
    }
}

impl<'a> Opening<'a> {
    pub fn new(mode: &'a str, seed: u64, state: &'a WorldState) -> Self {
        Self { mode, seed, state, is_read_only: false, is_single_player: false, players: &[] }
    }

    /// Whether a stored record is that of whoever has its name now.
    pub fn is_of_present_holder(&self, record: &PlayerRecord) -> bool {
        protection::is_of_present_holder(&self.state.storage, record)
    }
}

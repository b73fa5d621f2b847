//! Runs Luanti's games and mods, as a [`Game`](loam_sim::Game) on LuaJIT.
//!
//! What mods read, replace or extend is Lua, in `lua/`. It rests on the primitives of `api`, none of which
//! calls a mod. So a callback never runs while Rust holds a borrow, however deep mods nest them.
//!
//! Each folder uses only those before it: `package` (a game's files), `script` (one Lua state), `look` (what
//! players see), `land` and `play` (the game's state in Rust), `api`, and then `game` and `import`.
//!
//! [`WithLuaGames`] is offered to other programs. The rest is internal.

mod api;
mod game;
mod import;
mod land;
mod look;
mod package;
mod play;
mod script;

use std::path::Path;

use loam_protocol::Lineup;
use loam_sim::{Game, GameFactory, GamePlaces, ImportRules, Mods, NamedGame};

pub use import::ImportedGame;

pub use look::parse_all;

/// A program's own game with any Luanti mods that a world has, and beside it any Luanti game that a world names.
pub struct WithLuaGames<F>(pub F);

impl<F: GameFactory> GameFactory for WithLuaGames<F> {
    fn modes(&self) -> &[&str] {
        self.0.modes()
    }

    fn lineup(&self, mode: &str) -> Option<Lineup> {
        self.0.lineup(mode)
    }

    fn make(&self, mode: &str, world: &Path) -> Result<Box<dyn Game>, String> {
        self.0.make(mode, world)
    }

    fn make_in(&self, mode: &str, places: GamePlaces) -> Result<Box<dyn Game>, String> {
        self.0.make_in(mode, places)
    }

    fn find_mods(&self, places: GamePlaces) -> Result<Option<Box<dyn Mods>>, String> {
        Ok(package::Package::find_overlay(places)?.map(|it| Box::new(it) as _))
    }

    fn find_game(&self, name: &str, places: GamePlaces) -> Result<Box<dyn NamedGame>, String> {
        Ok(Box::new(package::Package::find(name, places)?))
    }

    fn runs_luanti_games(&self) -> bool {
        true
    }

    fn import_rules(&self) -> Option<ImportRules> {
        self.0.import_rules()
    }
}

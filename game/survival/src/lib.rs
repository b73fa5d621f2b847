//! The bundled game: content as TOML, textures and sounds, and rules in Rust.

mod ambience;
mod beds;
mod blows;
mod chests;
mod commands;
pub mod content;
mod creatures;
mod doors;
mod drops;
mod falling;
mod fire;
mod forms;
mod furnace;
mod goals;
mod growth;
mod hud;
mod life;
mod missiles;
mod mode;
mod rules;
mod tools;
mod weather;
mod words;

use std::path::Path;

use loam_sim::{Game, GameFactory};

use crate::{content::Catalog, mode::Mode, rules::Rules};

/// Makes the game for a room.
pub struct Survival;

impl GameFactory for Survival {
    fn modes(&self) -> &[&str] {
        &Mode::NAMES
    }

    fn make(&self, mode: &str, world: &Path) -> Result<Box<dyn Game>, String> {
        let catalog =
            Catalog::load(Some(&world.join("packs"))).map_err(|error| error.to_string())?;
        Ok(Box::new(Rules::new(
            catalog,
            Mode::named(mode).ok_or_else(|| format!("unknown mode {mode:?}"))?,
        )))
    }
}

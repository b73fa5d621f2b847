//! The bundled game: content as TOML, textures and sounds, and rules in Rust.

mod ambience;
pub mod content;
mod creative;
mod doors;
mod items;

use loam_sim::{Game, GameFactory};

/// Makes the game for a room.
pub struct Survival;

impl GameFactory for Survival {
    fn modes(&self) -> &[&str] {
        &["creative"]
    }

    fn make(&self, _mode: &str) -> Box<dyn Game> {
        Box::new(creative::Creative::default())
    }
}

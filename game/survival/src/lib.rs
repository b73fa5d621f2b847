//! The bundled game: content as TOML, textures and sounds, and rules in Rust.

mod ambience;
pub mod content;
mod creative;
mod doors;

use loam_sim::{Game, GameFactory};

/// Makes the game for a room.
pub struct Survival;

impl GameFactory for Survival {
    fn modes(&self) -> &[&str] {
        &["creative"]
    }

    fn make(&self, _mode: &str, _: &std::path::Path) -> Result<Box<dyn Game>, String> {
        Ok(Box::new(creative::Creative::default()))
    }
}

//! Mods, which a world lays over the program's own game.

use super::{Game, Opening};
use crate::content::{Content, ContentError, Registry};

/// The mods that [`GameFactory::find_mods`](super::GameFactory::find_mods) has found, and that have not run yet.
pub trait Mods {
    /// Called once for each opening of a world, on a worker. Adds what the mods define to the game's `content`.
    /// An error is shown to the operator.
    fn load(&self, opening: &Opening, content: &mut Content) -> Result<Box<dyn Overlay>, String>;
}

/// Mods that have loaded, on their way to the room's thread.
pub trait Overlay: Send {
    /// As [`Game::stand_in`], and asked before it.
    fn stand_in(&self, name: &str) -> Option<String>;

    /// Returns the game that runs both. The engine has its content already.
    fn lay_over(self: Box<Self>, game: Box<dyn Game>) -> Box<dyn Game>;
}

impl Registry {
    /// As [`new`](Self::new), and loads the mods.
    pub fn with_mods(
        game: &dyn Game,
        mods: &dyn Mods,
        opening: &Opening,
    ) -> Result<(Self, Box<dyn Overlay>), ContentError> {
        let mut content = game.content();
        let overlay = mods.load(opening, &mut content).map_err(ContentError::Mods)?;
        let stand_in = |name: &str, was_defined| {
            overlay.stand_in(name).or_else(|| super::game::stand_in(game, name, was_defined))
        };
        Ok((Self::bind(content, &opening.state.names, stand_in)?, overlay))
    }
}

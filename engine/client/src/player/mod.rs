//! The player's own state, and what their controls do to the world.

mod crosshair;
mod forms;
mod intent;
mod interaction;
mod inventory;
mod movement;
mod observer;
mod screen;
mod state;

pub(crate) use self::{
    crosshair::Crosshair,
    interaction::{Context, Interaction},
    inventory::Inventories,
    observer::ObserverCamera,
    state::PlayerState,
};
pub use self::{
    intent::{Button, Intent},
    screen::Screen,
};

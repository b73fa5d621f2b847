//! Things that move and are not players.

mod dropped_item;
mod entity;
mod state;
mod store;

pub use self::{
    entity::Entity,
    state::{EntityState, TypedState},
    store::{Entities, SpawnError, Stamp},
};
pub(crate) use self::{
    state::SavedState,
    store::{EntityIds, Needs, Stepper},
};

//! Things that move and are not players.

mod dropped_item;
mod entity;
mod store;

pub(crate) use self::store::EntityIds;
pub use self::{
    entity::Entity,
    store::{Entities, SpawnError, Stamp},
};

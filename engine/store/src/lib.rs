//! A world's folder: `world.toml`, a lock, and one RocksDB that is written in whole save points.
//!
//! Every call here blocks. The host makes them on threads of their own, never on the tick.

mod config;
mod database;
mod error;
mod key;
mod store;
mod value;

pub use config::{Backend, GeneratorConfig, Seed, WorldConfig};
pub use error::{Damage, StoreError};
pub use store::{SavePoint, Store};
pub use value::StoredBlock;

//! A world's folder: `world.toml`, a lock, and one RocksDB that is written in whole save points.
//! Also the server's own records, which belong to no world.
//!
//! Every call here blocks. The host makes them on threads of their own, never on the tick.
//!
//! Internal to Loam: any release may change it.

mod audit;
mod backup;
mod check;
mod config;
mod data_folder;
mod database;
mod error;
mod folder;
mod format;
mod key;
mod ledger;
mod records;
mod repair;
mod store;
mod structures;
mod survey;
mod templates;
mod turn;
mod value;
mod walk;

pub use audit::{DeedFilter, Scope};
pub use backup::{Backup, Backups, Restored, Retention, Source, Thinned};
pub use check::{Check, Findings};
pub use config::{Backend, GeneratorConfig, Seed, WorldConfig};
pub use data_folder::DataFolder;
pub use database::LogFile;
pub use error::{Damage, StoreError};
pub use folder::rename;
pub use ledger::{Account, Deletion, Entry, KeptRoom, Ledger, OwnedWorld, Sanction, Table};
pub use records::{Origin, StoredBlock};
pub use repair::Repair;
pub use store::{SavePoint, Store};
pub use structures::{STRUCTURES_MAX, StructureError, StructureName, Structures};
pub use survey::BlockRow;
pub use templates::Templates;
pub use value::Record;

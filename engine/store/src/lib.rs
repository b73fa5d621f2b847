//! Storage. A world's folder has `world.toml`, a lock, and one RocksDB that is written in whole
//! save points. A server's own records, which belong to no world, have another RocksDB. Both can be
//! checked, repaired and backed up.
//!
//! Every call here blocks. The host makes them on threads of their own, never on the tick.
//!
//! Internal to Loam: any release may change it.

mod accounts;
mod backup;
mod check;
mod data_folder;
mod database;
mod encoding;
mod error;
mod files;
mod origin;
mod repair;
mod structures;
mod world;

pub use accounts::{
    Account, AccountStore, Deletion, Letter, OwnedWorld, RowChange, Sanction, StoredRole,
    StoredRoom, Table,
};
pub use backup::{Backup, BackupSource, Backups, Restored, Retention, Thinned};
pub use check::{Check, CheckReport};
pub use data_folder::DataFolder;
pub use database::LogFile;
pub use encoding::value::Record;
pub use error::{Damage, StoreError};
pub use files::folder::{rename, write_durably};
pub use origin::Origin;
pub use repair::Repair;
pub use structures::{STRUCTURES_MAX, StructureError, StructureName, Structures};
pub use world::{
    audit::{AuditFilter, AuditScope},
    bulk::BlockRow,
    config::{Backend, GeneratorConfig, Seed, WorldConfig},
    records::StoredBlock,
    replica::{Journal, Replica, ReplicaState},
    store::{SavePoint, Store},
    templates::Templates,
};

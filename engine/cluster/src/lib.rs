//! A network of servers: who and where in etcd, and worlds in an S3 store.
//!
//! | Module | Job |
//! |---|---|
//! | `etcd`, `bucket` | the two services' clients |
//! | `lease` | a server's sign of life |
//! | `cluster` | one server's connection to the network |
//! | `directory` | a watched copy of the network's keys, and writes to them, for a lobby that must not wait |
//! | `worlds` | claiming, restoring and uploading worlds |
//! | `conversion` | from a single server's data folder to a network, and back |
//!
//! Only a [`Directory`]'s calls do not block.
//!
//! Internal to Loam: any release may change it.

mod bucket;
mod cluster;
mod config;
mod conversion;
mod data_folder;
mod directory;
mod error;
mod etcd;
mod lease;
mod mutex;
mod worlds;

pub use cluster::{Cluster, Totals};
pub use config::{Config, StoreConfig};
pub use conversion::{Converted, Snapshot, check_single};
pub use directory::{Change, Directory, Outcome, Section, Write};
pub use error::ClusterError;
pub use worlds::{Claim, WorldEntry};

//! Everything around a world's tick: the lobby, rooms, travel, and the land's way from disk and generator to
//! clients and back to disk.
//!
//! A [`Host`] is handed its clock and its listener, and does one tick at a time. A [`Server`] runs
//! the same lobby and rooms in real time, each on a thread of its own.
//!
//! | Module | Job |
//! |---|---|
//! | `lobby` | accounts, logins, chat, and who is in which room |
//! | `room` | one group of players and its thread: travel, and bringing players into the world |
//! | `room_commands` | the commands and functions that a room runs |
//! | `level` | a running world and the players in it: the tick, and what clients are sent |
//! | `land` | loading, generating and saving blocks |
//! | `messages`, `connection` | what the lobby and the rooms share |
//!
//! A new message from a client is handled in `Level::handle_request` if it concerns a world, and otherwise in
//! `lobby/requests.rs`. `room_commands` says where a new command goes.
//!
//! Internal to Loam: any release may change it.

mod connection;
mod data_check;
mod destination;
mod durations;
mod error;
mod files;
mod host;
mod land;
mod level;
mod lobby;
mod messages;
mod monitor;
mod offline;
mod open;
mod quota;
mod room;
mod room_commands;
mod secrets;
mod server;
mod server_mods;
mod settings;
mod stats;
mod workers;

pub use data_check::data_errors;
pub use error::HostError;
pub use host::Host;
pub use lobby::worlds_of_rooms;
pub use lobby::{
    ImportedAccount, ImportedBan, OnlinePlayer, Reply, import_accounts, registered_names,
    reply_lines,
};
pub use messages::Line;
pub use monitor::{
    Metrics, Monitor, NetworkMetrics, RoomMetrics, Stall, TICK_BUCKETS_S, TickTotals, Traffic,
};
pub use offline::OfflineWorld;
pub use open::WorldSpec;
pub use room::{MapMarks, MapRequest};
pub use secrets::{random_token, without_secrets};
pub use server::{Console, Report, Server};
pub use settings::{
    AccountSettings, BackupSettings, ClusterSettings, CommunitySettings, FarSettings, Guests,
    HistorySettings, LiveMapSettings, LogFormat, LogLevel, LogSettings, MapSettings, Membership,
    Override, Owner, PlayerMapSettings, RoomSettings, SaveSettings, Settings, SettingsError,
    SettingsFile, TickSettings,
};
pub use stats::{Overload, Stats, TickTimes, percentile_of_sorted};

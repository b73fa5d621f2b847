//! A player's side of a connection, with no window: the desktop draws it, and bots run it bare.
//!
//! The client knows no game. It is handed its link and its clock, and is advanced by [`Client::step`].
//! Each module uses only those below it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | `client`, `replay` | feed a [`Play`], from a connection or from a recording |
//! | `play`, `lobby` | the state in a world and outside one; `play/events.rs` handles the server's events |
//! | `player` | the player's own state, which is kept when they change dimension |
//! | `world` | the view of one dimension, which is dropped then |
//! | `content` | the server's definitions and media |
//! | `net` | the connection, and the requests that wait to be sent on it |
//!
//! Internal to Loam: any release may change it.

mod client;
mod content;
mod lobby;
mod net;
mod notice;
mod options;
mod play;
mod player;
mod replay;
mod time_budget;
mod world;

pub use client::{Client, ClientState};
pub use content::{Content, MediaPolicy};
pub use lobby::Lobby;
pub use net::{Count, Disconnect, StatusQuery, Traffic};
pub use notice::Notice;
pub use options::Options;
pub use play::Play;
pub use player::{Button, Intent, Screen};
pub use replay::Replay;
pub use world::{FarUpdate, Gait, LiveParticle, MeshUpdate, RemoteEntity};

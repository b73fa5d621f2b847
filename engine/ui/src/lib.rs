//! The interface: menus, HUD, forms and chat. This crate is the sole home of egui.
//!
//! An [`Interface`] is shown a [`UiState`] once a frame and answers with [`Command`]s. It touches no
//! file and no socket, and runs without a window; an [`Overlay`] puts it into one.
//!
//! | Modules | Job |
//! |---|---|
//! | `menu`, `lobby`, `in_game` | the three top screens, one of which `interface` shows |
//! | `hud`, `forms`, `room`, `chat`, `dialogs` | the parts that those screens open |
//! | `widgets`, `slots`, `pictures`, `localizer`, `context` | what all of them are built from |
//!
//! Internal to Loam: any release may change it.

mod backdrop;
mod chat;
mod command;
mod content;
mod context;
mod controls;
mod dialogs;
mod forms;
mod hud;
mod in_game;
mod interface;
mod keycaps;
mod lobby;
mod localizer;
mod map;
mod menu;
mod modal;
mod overlay;
mod pad;
mod pictures;
mod report;
mod room;
mod settings;
mod slots;
mod state;
mod widgets;

pub use command::{Command, NewWorld, PlaybackCommand};
pub use content::{
    ContentCommand, ContentListing, ContentTask, GameEntry, GameSetup, ModNeeds, PackageEntry,
    PackageKind, Proposal, SettingEntry, SettingInput,
};
pub use controls::{Bindings, Control, Key, PadBindings};
pub use interface::Interface;
pub use map::{MapShelf, MapStore, Marks, Waypoint};
pub use overlay::Overlay;
pub use pad::{PadInput, PadPress};
pub use report::{ImportedWorld, Report};
pub use settings::Settings;
pub use state::{
    BackupId, Friends, Hosting, ImportEntry, InGame, Listings, PlaySource, Playback, ReplayEntry,
    Router, ServerEntry, ServerState, UiState, WORLD_NAME_CHARS_MAX, Wait, WorldEntry,
};
pub use widgets::lettering::text_picture;

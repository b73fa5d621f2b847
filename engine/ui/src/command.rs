//! What the interface asks the program to do.

use std::{path::PathBuf, time::Duration};

use loam_protocol::Password;

use crate::{BackupId, ContentCommand, GameSetup};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlaybackCommand {
    Pause(bool),
    Speed(f32),
    Seek(Duration),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    CreateWorld(NewWorld),
    PlayWorld(PathBuf),
    RenameWorld(PathBuf, String),
    DeleteWorld(PathBuf),
    BackUpWorld(PathBuf),
    /// Makes a new world from a backup of that one, or else from the world as it is.
    CopyWorld {
        dir: PathBuf,
        backup: Option<BackupId>,
        name: String,
    },
    /// Changes a world's mods and settings.
    SetUpWorld(PathBuf, GameSetup),
    Content(ContentCommand),
    FindImportable,
    ImportWorld {
        dir: PathBuf,
        /// Whether the world goes on under its own game, rather than with stand-ins.
        keeps_game: bool,
        /// An installed game, in place of the one that the world names.
        game: Option<String>,
    },
    /// Says who the player is in a world that has just been imported.
    ChoosePlayer(PathBuf, String),
    /// An address or an invitation, as typed.
    Join(String),
    SaveServer(String),
    ForgetServer(String),
    RefreshServers,
    Reconnect,
    /// Pin the key that the last server has now, and reconnect.
    TrustNewKey,
    /// Connect to the last server again with this, which registers the name if it is free.
    LogIn(Password),
    LogOut,
    OpenToFriends,
    /// Ask the router to forward the game's port.
    MapPort,
    CopyInvitation,
    SaveReplay,
    /// The player has typed a command that may bring a replay.
    ExpectReplay,
    RefreshReplays,
    PlayReplay(PathBuf),
    DeleteReplay(PathBuf),
    Playback(PlaybackCommand),
    /// Back to the main menu.
    Leave,
    Quit,
    /// A widget was clicked, which should be heard.
    Click,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewWorld {
    pub name: String,
    /// The seed as typed. An empty one asks for a random seed.
    pub seed: String,
    /// `None` for the game's default.
    pub mode: Option<String>,
    pub is_flat: bool,
    /// From 0 for peaceful to 3 for hard. `None` for the default.
    pub difficulty: Option<usize>,
    pub keeps_inventory: bool,
    /// `None` for the program's own game.
    pub setup: Option<GameSetup>,
    /// The `mg_name`, which goes with a setup.
    pub generator: Option<String>,
}

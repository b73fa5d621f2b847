//! What the program tells the interface, and what the interface asks of it.

use std::{path::PathBuf, time::Duration};

use loam_client::{Play, Traffic};
use loam_protocol::{Status, Text};
use loam_render::{Camera, FrameStats};

/// A longer name is cut to this.
pub const WORLD_NAME_CHARS_MAX: usize = 40;

/// Where the player is during one frame.
pub enum Stage<'a> {
    Menu(Lobby<'a>),
    Waiting(Wait),
    Playing(InGame<'a>),
}

/// What the main menu offers.
#[derive(Clone, Copy, Default)]
pub struct Lobby<'a> {
    /// The last played comes first.
    pub worlds: &'a [WorldEntry],
    pub servers: &'a [ServerEntry],
    /// The default comes first.
    pub modes: &'a [String],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldEntry {
    pub dir: PathBuf,
    pub name: String,
    /// `None` if the world's description cannot be read.
    pub mode: Option<String>,
    pub since_played: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerEntry {
    pub address: String,
    pub reach: Reach,
}

/// What came of asking a server for its status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Asking,
    Answered { status: Status, round_trip: Duration },
    Failed(Text),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    OpeningWorld,
    Connecting,
    /// With the share that is done, from 0 to 1.
    Content(f32),
    Land(f32),
    Saving,
}

pub struct InGame<'a> {
    pub play: &'a mut Play,
    /// The one that the world is drawn with, for name tags and waypoints.
    pub camera: Camera,
    pub is_own_world: bool,
    pub shows_crosshair: bool,
    pub shows_hints: bool,
    pub shows_players: bool,
    /// Each sound, and where it is from -1 (left) to 1 (right).
    pub captions: Vec<(Text, f32)>,
    pub adapter: &'a str,
    pub stats: FrameStats,
    pub traffic: Traffic,
    pub round_trip: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    CreateWorld(NewWorld),
    PlayWorld(PathBuf),
    RenameWorld(PathBuf, String),
    DeleteWorld(PathBuf),
    /// The address is as typed.
    Join(String),
    SaveServer(String),
    ForgetServer(String),
    RefreshServers,
    Reconnect,
    /// Pin the key that the last server has now, and reconnect.
    TrustNewKey,
    /// Back to the main menu.
    Leave,
    Quit,
    /// A widget was clicked, which should be heard.
    Click,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NewWorld {
    pub name: String,
    /// As typed. Empty asks for a random one.
    pub seed: String,
    /// `None` for the game's default.
    pub mode: Option<String>,
    pub is_flat: bool,
}

/// Something that the player must be told. Each string is a path or a technical cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    PictureSaved(String),
    /// The file is left as it is, and changes are not kept.
    FileUnreadable(String),
    FileNotSaved(String),
    WorldFailed(String),
    WorldInUse,
    BadAddress,
    BadName,
    NetworkFailed(String),
}

impl Report {
    pub fn text(&self) -> Text {
        match self {
            Self::PictureSaved(path) => Text::key("report-picture-saved").with("path", path),
            Self::FileUnreadable(cause) => Text::key("report-unreadable").with("cause", cause),
            Self::FileNotSaved(cause) => Text::key("report-not-saved").with("cause", cause),
            Self::WorldFailed(cause) => Text::key("report-world-failed").with("cause", cause),
            Self::WorldInUse => Text::key("report-world-in-use"),
            Self::BadAddress => Text::key("report-bad-address"),
            Self::BadName => Text::key("servers-bad-name"),
            Self::NetworkFailed(cause) => Text::key("report-network-failed").with("cause", cause),
        }
    }
}

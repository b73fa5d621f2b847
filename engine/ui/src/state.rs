//! What the program tells the interface in each frame.

use std::{
    net::{Ipv4Addr, SocketAddr, SocketAddrV4},
    path::PathBuf,
    time::Duration,
};

use loam_client::{Lobby, Play, Traffic};
use loam_protocol::{Status, Text};
use loam_render::{Camera, FrameStats};

use crate::{ContentListing, GameSetup, MapShelf};

/// A longer name is cut to this.
pub const WORLD_NAME_CHARS_MAX: usize = 40;
pub(crate) const SEED_CHARS_MAX: usize = 100;

/// Where the player is during one frame.
pub enum UiState<'a> {
    Menu(Listings<'a>),
    /// A loading screen. It names the next world, for a player who has been in the lobby or in another.
    Waiting(Wait, Option<&'a str>),
    Lobby(&'a mut Lobby, Hosting),
    Playing(InGame<'a>),
}

/// What the main menu offers.
#[derive(Clone, Copy, Default)]
pub struct Listings<'a> {
    /// The last played comes first.
    pub worlds: &'a [WorldEntry],
    pub servers: &'a [ServerEntry],
    /// Games that announce themselves on the local network.
    pub nearby: &'a [ServerEntry],
    /// The newest comes first.
    pub replays: &'a [ReplayEntry],
    /// Luanti's worlds on this computer.
    pub importable: &'a [ImportEntry],
    /// Whether the game can import Luanti's worlds.
    pub can_import: bool,
    /// The default comes first.
    pub modes: &'a [String],
    pub content: Option<&'a ContentListing>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WorldEntry {
    pub dir: PathBuf,
    pub name: String,
    /// `None` if the world's description cannot be read.
    pub mode: Option<String>,
    /// `None` for a world of the program's own game.
    pub setup: Option<GameSetup>,
    pub since_played: Duration,
    pub seed: Option<String>,
    pub picture: Option<std::sync::Arc<image::RgbImage>>,
    /// Each backup with its age, the newest first.
    pub backups: Vec<(BackupId, Duration)>,
}

/// One of a world's backups. Daily and manual ones are numbered separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BackupId {
    pub number: u32,
    pub is_manual: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportEntry {
    pub dir: PathBuf,
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReplayEntry {
    pub path: PathBuf,
    pub name: String,
    pub bytes: u64,
    pub since_saved: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerEntry {
    pub address: String,
    pub state: ServerState,
}

/// What came of asking a server for its status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ServerState {
    Asking,
    Answered {
        status: Status,
        round_trip: Duration,
    },
    Failed(Text),
    /// The server was not asked, but has announced itself under this name.
    Nearby(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    OpeningWorld,
    OpeningReplay,
    Connecting,
    AwaitingHost,
    Travelling,
    /// Holds the share that is done, from 0 to 1.
    Content(f32),
    Land(f32),
    Importing(Option<f32>),
    Saving,
    Copying,
}

pub struct InGame<'a> {
    pub play: &'a mut Play,
    /// The camera that the world is drawn with, for name tags and waypoints.
    pub camera: Camera,
    pub source: PlaySource<'a>,
    /// Without it, the map lasts only as long as the visit.
    pub maps: Option<&'a dyn MapShelf>,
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

/// Where the world on show comes from.
pub enum PlaySource<'a> {
    Room(&'a mut Lobby, Hosting),
    Replay(Playback),
}

impl PlaySource<'_> {
    pub(crate) fn lobby(&self) -> Option<&Lobby> {
        match self {
            Self::Room(lobby, _) => Some(lobby),
            Self::Replay(_) => None,
        }
    }
}

/// Where the server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hosting {
    Elsewhere,
    /// In this program, for the player alone.
    Alone,
    /// In this program, and friends can join.
    Open(Friends),
}

/// How friends reach the player's game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Friends {
    /// On the local network.
    pub address: SocketAddr,
    pub router: Router,
}

/// What has come of asking the router to let friends in from the internet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Router {
    NotAsked,
    Asking,
    Mapped(SocketAddrV4),
    /// No router offers to map ports.
    Silent,
    Refused,
    /// The router's own outside address is a private one.
    BehindAnother(Ipv4Addr),
}

impl Hosting {
    pub(crate) fn leave_key(self) -> &'static str {
        if self == Self::Elsewhere { "pause-leave" } else { "pause-save-and-leave" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    pub position: Duration,
    pub length: Duration,
    pub speed: f32,
    pub is_paused: bool,
}

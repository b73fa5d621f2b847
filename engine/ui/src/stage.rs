//! What the program tells the interface, and what the interface asks of it.

use std::{net::SocketAddr, path::PathBuf, time::Duration};

use loam_client::{Lobby, Play, Traffic};
use loam_protocol::{Password, Status, Text};
use loam_render::{Camera, FrameStats};

/// A longer name is cut to this.
pub const WORLD_NAME_CHARS_MAX: usize = 40;

/// Where the player is during one frame.
pub enum Stage<'a> {
    Menu(Listings<'a>),
    /// With the name of the next world, for a player who has been in the lobby or in another.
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
    /// Whether the game can import them.
    pub can_import: bool,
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
    pub reach: Reach,
}

/// What came of asking a server for its status.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Asking,
    Answered {
        status: Status,
        round_trip: Duration,
    },
    Failed(Text),
    /// It was not asked, but has announced itself under this name.
    Nearby(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    OpeningWorld,
    OpeningReplay,
    Connecting,
    AwaitingHost,
    Travelling,
    /// With the share that is done, from 0 to 1.
    Content(f32),
    Land(f32),
    Importing(Option<f32>),
    Saving,
}

pub struct InGame<'a> {
    pub play: &'a mut Play,
    /// The one that the world is drawn with, for name tags and waypoints.
    pub camera: Camera,
    pub venue: Venue<'a>,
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

/// What a world on show is part of.
pub enum Venue<'a> {
    Room(&'a mut Lobby, Hosting),
    Replay(Playback),
}

impl Venue<'_> {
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
    /// In this program, and friends can join at this address.
    Open(SocketAddr),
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steering {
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
    FindImportable,
    ImportWorld(PathBuf),
    /// The address is as typed.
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
    SaveReplay,
    /// The player has typed a command that may bring one.
    ExpectReplay,
    RefreshReplays,
    PlayReplay(PathBuf),
    DeleteReplay(PathBuf),
    Steer(Steering),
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

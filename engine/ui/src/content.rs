//! Luanti's games, mods and texture packs, as the program describes them to the menu.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
    path::PathBuf,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ContentCommand {
    /// Reads the folders again. Of these commands, only `Search`, `Install`, `Update` and `Accept` use the network.
    Refresh,
    Search(String, Option<PackageKind>),
    /// Works out a [`Proposal`] for the search result of that name.
    Install(String),
    /// Works out a [`Proposal`] of newer releases.
    Update,
    /// Carries out the proposal.
    Accept,
    /// A zip or a folder, as typed.
    InstallPath(PathBuf),
    Remove(PackageKind, String),
    /// Gives up the task or the proposal.
    Cancel,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ContentListing {
    pub installed: Vec<PackageEntry>,
    /// Those of the installed games that this program can run.
    pub games: Vec<GameEntry>,
    /// The address that a search goes to.
    pub server: String,
    /// `None` until there has been a search.
    pub found: Option<Vec<PackageEntry>>,
    pub task: Option<ContentTask>,
    pub proposal: Option<Proposal>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PackageKind {
    Game,
    #[default]
    Mod,
    TexturePack,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PackageEntry {
    pub kind: PackageKind,
    /// Its folder's, or `AUTHOR/NAME` on the server.
    pub name: String,
    pub title: String,
    pub author: String,
    pub description: String,
    pub licence: Option<String>,
    pub is_installed: bool,
    /// The rest is known only of an entry that was read from the disk.
    pub dir: Option<PathBuf>,
    pub is_removable: bool,
    pub mods: Vec<String>,
    pub depends: Vec<String>,
    pub settings: Vec<SettingEntry>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GameEntry {
    pub name: String,
    pub title: String,
    /// The default comes first.
    pub generators: Vec<String>,
    /// These override the defaults of its own settings and of any mod's.
    pub defaults: BTreeMap<String, String>,
    /// The keys of settings that the player cannot choose.
    pub fixed: BTreeSet<String>,
    /// For each mod that can be added to the game.
    pub needs: BTreeMap<String, ModNeeds>,
}

/// What a mod needs besides the game, directly or through other mods.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModNeeds {
    pub installed: BTreeSet<String>,
    pub missing: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SettingEntry {
    pub key: String,
    pub title: String,
    pub description: String,
    pub section: String,
    pub default: String,
    pub input: SettingInput,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SettingInput {
    Switch,
    /// An end of the range may be infinite.
    Number {
        is_whole: bool,
        range: RangeInclusive<f64>,
    },
    Choice(Vec<String>),
    Text,
}

/// What a world has chosen.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GameSetup {
    pub game: String,
    pub mods: BTreeSet<String>,
    /// Those that are not left to their defaults.
    pub settings: BTreeMap<String, String>,
}

/// Each string is a package's title, and each number the share that is done.
#[derive(Clone, Debug, PartialEq)]
pub enum ContentTask {
    Asking,
    Downloading(String, Option<f32>),
    Unpacking(String, Option<f32>),
    Removing,
}

/// What would be downloaded, for the player to agree to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proposal {
    pub packages: Vec<PackageEntry>,
    /// Mods that are needed too but are not on offer, each with a game that has it.
    pub unmet: Vec<(String, Option<String>)>,
}

impl ContentListing {
    pub(crate) fn game(&self, name: &str) -> Option<&GameEntry> {
        self.games.iter().find(|game| game.name == name)
    }

    pub(crate) fn of_kind(&self, kind: PackageKind) -> impl Iterator<Item = &PackageEntry> {
        self.installed.iter().filter(move |package| package.kind == kind)
    }
}

impl PackageKind {
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Game => "content-game",
            Self::Mod => "content-mod",
            Self::TexturePack => "content-textures",
        }
    }
}

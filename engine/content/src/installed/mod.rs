//! What is installed, in Loam's data folder and in Luanti's own.

mod game;
mod licence;
mod misplaced;
mod mods;
mod package;
mod setting_types;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

pub(crate) use self::package::{DESCRIPTION_CHARS_MAX, ORIGIN_FILE, TITLE_CHARS_MAX};
pub use self::{
    game::Game,
    misplaced::{skipped_folder_warnings, stray_file_warnings},
    mods::{Mod, find_mods},
    package::{Kind, Origin, Package},
    setting_types::{Setting, SettingType},
};

/// Luanti's own textures lie in this folder, beside the packs.
const BASE_TEXTURES: &str = "base";

/// The installed packages, as they were when the folders were read.
#[derive(Default)]
pub struct Library {
    /// By kind, then by folder. Of two with one kind and name, only that in the earlier folder is here.
    pub packages: Vec<Package>,
}

/// What a mod needs under some game, directly or through other mods.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// Installed mods that the game does not have.
    pub mods: BTreeSet<String>,
    pub missing: BTreeSet<String>,
}

impl Library {
    /// Reads the data folder, and then Luanti's folders.
    pub fn scan(data: &Path) -> Self {
        Self::scan_only(data, &luanti_folders())
    }

    /// Each folder may have `games`, `mods` and `textures`.
    pub fn scan_only(data: &Path, others: &[PathBuf]) -> Self {
        let mut packages = Vec::new();
        for kind in Kind::ALL {
            let mut names = BTreeSet::new();
            for root in [data].into_iter().chain(others.iter().map(PathBuf::as_path)) {
                let dirs = subfolders(&root.join(kind.folder())).into_iter();
                let dirs = dirs.filter(|dir| is_package(kind, dir));
                for dir in dirs.filter(|dir| names.insert(folder_name(dir))) {
                    packages.push(Package::read(kind, &dir, root == data));
                }
            }
        }
        Self { packages }
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Package> {
        self.packages.iter().filter(move |it| it.kind == kind)
    }

    /// The mods that a world can turn on, by name. Of two with one name, the first counts.
    pub fn mods(&self) -> BTreeMap<&str, &Mod> {
        let mut mods = BTreeMap::new();
        for found in self.of_kind(Kind::Mod).flat_map(|package| &package.mods) {
            mods.entry(found.name.as_str()).or_insert(found);
        }
        mods
    }

    /// What each of [`mods`](Self::mods) needs under that game.
    pub fn needs_under(&self, game: &Package) -> BTreeMap<&str, Needs> {
        let (mods, in_game) = (self.mods(), game.mod_names());
        let needs_of = |first: &Mod| {
            let (mut needs, mut waiting) = (Needs::default(), Vec::from_iter(&first.depends));
            while let Some(name) = waiting.pop() {
                match mods.get(name.as_str()) {
                    _ if in_game.contains(name.as_str()) || *name == first.name => {}
                    Some(next) if needs.mods.insert(name.clone()) => waiting.extend(&next.depends),
                    Some(_) => {}
                    None => _ = needs.missing.insert(name.clone()),
                }
            }
            needs
        };
        mods.iter().map(|(&name, found)| (name, needs_of(found))).collect()
    }
}

/// The data folder of the desktop program. `None` for a user without a home.
pub fn player_data() -> Option<PathBuf> {
    Some(directories::ProjectDirs::from("", "", "Loam")?.data_dir().to_owned())
}

/// The folder of the pack that a [`Library`] lists under that name.
pub fn find_texture_pack(data: &Path, name: &str) -> Option<PathBuf> {
    let roots = [data.to_owned()].into_iter().chain(luanti_folders());
    let mut dirs = roots.flat_map(|root| subfolders(&root.join(Kind::TexturePack.folder())));
    dirs.find(|dir| folder_name(dir) == name)
}

/// In order of name, without hidden ones. A folder that cannot be read has none.
pub fn subfolders(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut dirs = Vec::from_iter(shown.map(|it| it.path()).filter(|it| it.is_dir()));
    dirs.sort();
    dirs
}

pub(crate) fn folder_name(dir: &Path) -> String {
    dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A file that cannot be read is empty.
fn read_text(path: &Path) -> String {
    let bytes = fs::read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
}

/// The names in a list such as `a, b`.
fn names_in(list: Option<&str>) -> impl Iterator<Item = &str> {
    list.unwrap_or_default().split(',').map(str::trim).filter(|it| !it.is_empty())
}

fn luanti_folders() -> Vec<PathBuf> {
    loam_luanti::game_folders().iter().filter_map(|it| it.parent()).map(Path::to_owned).collect()
}

pub(crate) fn is_package(kind: Kind, dir: &Path) -> bool {
    match kind {
        Kind::TexturePack => dir.is_dir() && !dir.ends_with(BASE_TEXTURES),
        _ => kind.is_marked(dir),
    }
}

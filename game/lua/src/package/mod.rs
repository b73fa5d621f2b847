//! A game and a world's mods, as they lie on the disk.

mod access;
mod media;
mod mods;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use loam_content::{Mod, OWN_GAME_NAME, WorldSetup, subfolders};
use loam_luanti::Settings;
use loam_sim::GamePlaces;

pub(crate) use self::{
    access::Access,
    media::{prepare_media, read_media},
};

/// The folder of a world that mods know as the world path.
pub(crate) const WORLD_FOLDER: &str = "luanti";
pub(crate) const SETTINGS_FILE: &str = "minetest.conf";
/// Lists the installed mods that the world has chosen.
pub(crate) const CHOICES_FILE: &str = "world.mt";
pub(crate) const WORLD_MODS_FOLDER: &str = "worldmods";
/// The name, and the path in the world's folder, of a game that is part of its world.
pub(crate) const OWN_GAME: &str = "luanti/game";

/// Where a player chooses a world's mods, as an error words it.
pub(crate) const MODS_MENU: &str = "under Mods in the list of worlds";

pub(crate) type Values = BTreeMap<String, String>;

#[derive(Clone, serde::Serialize)]
pub(crate) struct Package {
    /// What `world.toml` keeps: a name that is looked up, or else the folder.
    #[serde(skip)]
    pub(crate) name: String,
    /// `None` for mods that lie over the program's own game.
    pub(crate) dir: Option<PathBuf>,
    /// From `game.conf`.
    about: Values,
    /// In the order in which they load.
    pub(crate) mods: Vec<Mod>,
    pub(crate) world_dir: PathBuf,
    /// The game's `minetest.conf`, and the world's.
    defaults: Values,
    settings: Values,
    /// The generator's settings of a world that Luanti has made.
    map_settings: Values,
    /// About what lies among the mods, and is none.
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

impl Package {
    pub(crate) fn find(name: &str, places: GamePlaces) -> Result<Self, String> {
        Self::find_in(name, places, &game_folders(places))
    }

    /// The mods of a world that has the program's own game, if it has any.
    pub(crate) fn find_overlay(places: GamePlaces) -> Result<Option<Self>, String> {
        let world_dir = world_dir(places.world)?;
        let mut warnings = Vec::new();
        let mut mods = mods::in_folders(&Vec::from_iter(server_mods(places)), &mut warnings)?;
        mods::add_own_of_overlay(&mut mods, &world_dir, &mut warnings)?;
        // An imported world's choices were made for its old game.
        let setup = WorldSetup::read(places.world).map_err(|cause| format!("{cause:#}"))?;
        if setup.game.is_none_or(|it| it.eq_ignore_ascii_case(OWN_GAME_NAME)) {
            mods::add_chosen(&mut mods, places.world, &mod_folders(&game_folders(places)))
                .inspect_err(|_| log(&warnings))?;
        }
        if mods.is_empty() {
            log(&warnings);
            return Ok(None);
        }
        mods.iter_mut().for_each(|it| _ = it.depends.remove(OWN_GAME_NAME));
        Ok(Some(Self {
            name: OWN_GAME_NAME.to_owned(),
            dir: None,
            about: Values::from([("title".to_owned(), "Loam".to_owned())]),
            mods: mods::in_load_order(mods, &Values::new()).inspect_err(|_| log(&warnings))?,
            defaults: Values::new(),
            settings: read_values(&world_dir.join(SETTINGS_FILE))?,
            map_settings: Values::new(),
            world_dir,
            warnings,
        }))
    }

    /// Mods are looked for beside each of the folders of games.
    pub(crate) fn find_in(
        name: &str,
        places: GamePlaces,
        folders: &[PathBuf],
    ) -> Result<Self, String> {
        let world = places.world;
        let (name, dir) = match world.join(OWN_GAME).canonicalize() {
            Ok(dir) if name == OWN_GAME => (name.to_owned(), dir),
            _ => locate(name, folders, places.data)?,
        };
        let world_dir = world_dir(world)?;
        let about = read_values(&dir.join("game.conf"))?;
        let always =
            [Some(dir.join("mods")), server_mods(places), Some(world_dir.join(WORLD_MODS_FOLDER))];
        let (always, mut warnings) = (Vec::from_iter(always.into_iter().flatten()), Vec::new());
        let mut mods = mods::in_folders(&always, &mut warnings)?;
        mods::add_chosen(&mut mods, world, &mod_folders(folders))
            .inspect_err(|_| log(&warnings))?;
        Ok(Self {
            mods: mods::in_load_order(mods, &about).inspect_err(|_| log(&warnings))?,
            defaults: read_values(&dir.join(SETTINGS_FILE))?,
            settings: read_values(&world_dir.join(SETTINGS_FILE))?,
            map_settings: read_values(&world_dir.join("map_meta.txt"))?,
            name,
            dir: Some(dir),
            about,
            world_dir,
            warnings,
        })
    }

    pub(crate) fn title(&self) -> &str {
        self.about.get("title").or(self.about.get("name")).unwrap_or(&self.name)
    }

    /// The world's setting, or else the game's. An empty one counts as none.
    pub(crate) fn setting(&self, key: &str) -> Option<&str> {
        self.settings
            .get(key)
            .or(self.defaults.get(key))
            .map(String::as_str)
            .filter(|it| !it.is_empty())
    }

    /// One of Loam's own settings, which only the world's owner can give.
    pub(crate) fn limit(&self, key: &str, default: u32) -> Result<u32, String> {
        let Some(text) = self.settings.get(key) else { return Ok(default) };
        let file = self.world_dir.join(SETTINGS_FILE);
        text.parse().ok().filter(|&it| it > 0).ok_or_else(|| {
            format!("{}: {key} must be a whole number above 0, not {text:?}", file.display())
        })
    }
}

/// For when no package comes about that could take the warnings to its world. They may say why a mod is missing.
fn log(warnings: &[String]) {
    for warning in warnings {
        tracing::warn!("{}", loam_protocol::clean_line(warning, usize::MAX));
    }
}

fn world_dir(world: &Path) -> Result<PathBuf, String> {
    Ok(std::path::absolute(world).map_err(|cause| cause.to_string())?.join(WORLD_FOLDER))
}

/// The folder of the mods that all of a server's worlds have.
fn server_mods(places: GamePlaces) -> Option<PathBuf> {
    places.data.map(|it| it.join(WORLD_MODS_FOLDER))
}

fn mod_folders(game_folders: &[PathBuf]) -> Vec<PathBuf> {
    game_folders.iter().map(|it| it.with_file_name("mods")).collect()
}

/// A missing file has no values.
fn read_values(path: &Path) -> Result<Values, String> {
    Settings::read(path).map(Settings::into_values).map_err(|cause| format!("{cause:#}"))
}

/// Where games are looked for, in order.
pub(crate) fn game_folders(places: GamePlaces) -> Vec<PathBuf> {
    let mut beside = places.world.as_os_str().to_owned();
    beside.push(".data");
    let data =
        [places.data.map(Path::to_owned), Some(beside.into()), Some(places.world.join("../.."))];
    let own =
        data.into_iter().flatten().chain(loam_content::player_data()).map(|dir| dir.join("games"));
    own.chain(loam_luanti::game_folders()).collect()
}

/// The name to keep, and the game's folder.
fn locate(
    typed: &str,
    folders: &[PathBuf],
    data: Option<&Path>,
) -> Result<(String, PathBuf), String> {
    let is_game = |dir: &PathBuf| dir.join("game.conf").is_file();
    let is_name = !typed.contains(std::path::is_separator) && !typed.starts_with('.');
    // Luanti takes `minetest` for `minetest_game`.
    let is_meant = |dir: &PathBuf| {
        let found = dir.file_name().unwrap_or_default().to_string_lossy();
        [&found, found.trim_end_matches("_game")].iter().any(|it| it.eq_ignore_ascii_case(typed))
    };
    let installed = || folders.iter().flat_map(|folder| subfolders(folder)).filter(is_game);
    let canonical =
        |dir: PathBuf| dir.canonicalize().map_err(|cause| format!("{}: {cause}", dir.display()));
    if let Some(dir) = installed().find(|dir| is_name && is_meant(dir)) {
        return Ok((
            dir.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            canonical(dir)?,
        ));
    }
    if let Some(dir) = Some(PathBuf::from(typed)).filter(is_game) {
        let dir = canonical(dir)?;
        return Ok((dir.to_string_lossy().into_owned(), dir));
    }
    if !is_name && !Path::new(typed).exists() {
        return Err(format!(
            "the game's folder {typed} is not there; if it was moved, put it back"
        ));
    }
    if !is_name {
        return Err(format!("{typed} is no Luanti game: it has no game.conf"));
    }
    let names = BTreeSet::from_iter(
        installed().filter_map(|dir| Some(dir.file_name()?.to_string_lossy().into_owned())),
    );
    let found = if names.is_empty() { "none".to_owned() } else { Vec::from_iter(names).join(", ") };
    let own = data.map_or("Loam's".to_owned(), |it| it.join("games").display().to_string());
    Err(format!("there is no game {typed:?} in {own} or in Luanti's folders; found: {found}"))
}

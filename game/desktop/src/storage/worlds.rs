//! The player's own worlds. A world's name is kept in a file in its folder, and is never its path.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use image::{DynamicImage, imageops::FilterType};
use loam_luanti::SINGLEPLAYER;
use loam_protocol::{PlayerName, clean_line};
use loam_store::{DataFolder, Store, WorldConfig};
use loam_ui::{ImportedWorld, Report, WORLD_NAME_CHARS_MAX, WorldEntry};
use serde::{Deserialize, Serialize};

use super::{setup, toml_file::TomlFile, world_copies};

/// Who the player is in a world that does not say.
pub(crate) const OWNER: &str = "Player";
/// No world has this folder, so a game can be looked for without any world's mods.
pub(crate) const NO_WORLD: &str = ".none";
const LABEL_FILE: &str = "label.toml";
const PLAYER_FILE: &str = "player.toml";
const PICTURE_FILE: &str = "picture.png";
const PICTURE_PIXELS: [u32; 2] = [256, 144];
const FOLDER_STEM_CHARS_MAX: usize = 24;

/// The folder that holds the worlds.
pub(crate) struct Worlds(pub(crate) PathBuf);

/// The label is written whenever the world is played, so its age tells when that was.
#[derive(Serialize, Deserialize)]
struct Label {
    name: String,
}

#[derive(Serialize, Deserialize)]
struct Player {
    name: PlayerName,
    /// Who else they could be, until they have chosen or played.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
}

impl Worlds {
    /// The last played comes first.
    pub(crate) fn list(&self) -> Vec<WorldEntry> {
        let dirs = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut worlds: Vec<_> = dirs.filter(|dir| dir.is_dir()).filter_map(entry).collect();
        worlds.sort_by(|a, b| (a.since_played, &a.dir).cmp(&(b.since_played, &b.dir)));
        worlds
    }

    /// Makes a folder with only the name in it. The server makes the world.
    pub(crate) fn create(&self, name: &str) -> Result<PathBuf, Report> {
        let dir = self.free_folder(name);
        let made = fs::create_dir_all(&self.0).and_then(|()| fs::create_dir(&dir));
        made.map_err(|cause| failure(&dir, &cause))?;
        self.rename(&dir, name).map(|()| dir)
    }

    /// Where a world of that name can be made.
    pub(crate) fn free_folder(&self, name: &str) -> PathBuf {
        let letters = name.chars().filter(char::is_ascii_alphanumeric).take(FOLDER_STEM_CHARS_MAX);
        let stem = Some(letters.collect::<String>().to_lowercase()).filter(|stem| !stem.is_empty());
        // The number also keeps clear of names that Windows reserves, such as NUL.
        let dirs = (1_u64..)
            .map(|number| self.0.join(format!("{}-{number}", stem.as_deref().unwrap_or("world"))));
        let is_free = |dir: &Path| dir.symlink_metadata().is_err();
        { dirs }
            .find(|dir| is_free(dir) && is_free(DataFolder::beside(dir).path()))
            .unwrap_or_default()
    }

    pub(crate) fn rename(&self, dir: &Path, name: &str) -> Result<(), Report> {
        TomlFile::new(dir.join(LABEL_FILE)).write(&Label { name: name.to_owned() })
    }

    /// Does nothing for a world that lies elsewhere.
    pub(crate) fn note_played(&self, dir: &Path) -> Result<(), Report> {
        if dir.parent() != Some(&self.0) || !dir.is_dir() {
            return Ok(());
        }
        let mut file = TomlFile::new(dir.join(LABEL_FILE));
        let label = file.read()?.unwrap_or_else(|| Label { name: folder_name(dir) });
        file.write(&label)
    }

    pub(crate) fn lacks_picture(&self, dir: &Path) -> bool {
        dir.parent() == Some(&self.0) && !dir.join(PICTURE_FILE).exists()
    }

    /// Keeps a small copy for the list. Does nothing for a world that lies elsewhere.
    pub(crate) fn set_picture(&self, dir: &Path, view: &DynamicImage) -> Result<(), Report> {
        if dir.parent() != Some(&self.0) {
            return Ok(());
        }
        let ([width, height], path) = (PICTURE_PIXELS, dir.join(PICTURE_FILE));
        let small = view.resize_to_fill(width, height, FilterType::Triangle).into_rgb8();
        small
            .save(&path)
            .map_err(|cause| Report::FileNotSaved(format!("{}: {cause}", path.display())))
    }

    pub(crate) fn delete(&self, dir: &Path) -> Result<(), Report> {
        if Store::is_in_use(dir) {
            return Err(Report::WorldInUse);
        }
        let data = DataFolder::beside(dir);
        let mut folders = [dir, data.path()].into_iter().filter(|folder| folder.exists());
        folders.try_for_each(|dir| fs::remove_dir_all(dir).map_err(|cause| failure(dir, &cause)))
    }
}

/// `None` for a folder that holds no world.
fn entry(dir: PathBuf) -> Option<WorldEntry> {
    let (config, label_path) = (WorldConfig::read(&dir), dir.join(LABEL_FILE));
    if matches!(config, Ok(None)) && !label_path.exists() {
        return None;
    }
    let played = fs::metadata(&label_path)
        .or_else(|_| fs::metadata(&dir))
        .and_then(|file| file.modified())
        .ok();
    let config = config.ok().flatten();
    let picture =
        fs::read(dir.join(PICTURE_FILE)).ok().and_then(|it| loam_media::decode_picture(&it).ok());
    let picture = picture.filter(|it| <[u32; 2]>::from(it.dimensions()) == PICTURE_PIXELS);
    Some(WorldEntry {
        name: name_of(&dir),
        seed: config.as_ref().map(|config| config.seed.to_string()),
        picture: picture.map(|it| DynamicImage::from(it).into_rgb8().into()),
        backups: world_copies::list(&dir),
        mode: config.map(|config| config.mode).or_else(|| setup::unmade(&dir)?.mode),
        setup: setup::read(&dir),
        since_played: played
            .and_then(|played| SystemTime::now().duration_since(played).ok())
            .unwrap_or_default(),
        dir,
    })
}

/// The name under which the player's belongings are filed in that world. Mods and locks go by it, so it never changes.
/// A new world takes their own. An imported one that does not say takes the likeliest of its players.
pub(crate) fn owner_of(dir: &Path, own_name: &str) -> Result<String, Report> {
    let config = WorldConfig::read(dir);
    // A world that has only lost its `world.toml` is not new.
    let is_new =
        matches!(config, Ok(None)) && ![PLAYER_FILE, "db"].iter().any(|it| dir.join(it).exists());
    if is_new
        && let Ok(name) = own_name.parse::<PlayerName>()
        && !name.is_of_computer()
    {
        set_owner(dir, name.as_str())?;
    }
    if let Some(Player { name, choices }) = TomlFile::new(dir.join(PLAYER_FILE)).read()? {
        if !choices.is_empty() {
            set_owner(dir, name.as_str())?;
        }
        return Ok(name.to_string());
    }
    let players = config.ok().flatten().map(|config| config.reserved_players).unwrap_or_default();
    if players.is_empty() {
        return Ok(OWNER.to_owned());
    }
    let name = likeliest(&players, own_name).map_or(OWNER, |index| players[index].as_str());
    set_owner(dir, name).map(|()| name.to_owned())
}

pub(crate) fn set_owner(dir: &Path, name: &str) -> Result<(), Report> {
    suggest_owner(dir, name, Vec::new())
}

/// The question stays open if the window is closed before the player has answered it.
pub(crate) fn suggest_owner(dir: &Path, name: &str, choices: Vec<String>) -> Result<(), Report> {
    let name = name.parse().map_err(|_| Report::BadName)?;
    TomlFile::new(dir.join(PLAYER_FILE)).write(&Player { name, choices })
}

/// Who the player could be in an imported world, if they have not said yet.
pub(crate) fn open_question(dir: &Path) -> Result<Option<ImportedWorld>, Report> {
    let player = TomlFile::new(dir.join(PLAYER_FILE)).read()?;
    Ok(player.and_then(|Player { name, choices }| {
        Some(ImportedWorld {
            chosen: choices.iter().position(|it| it == name.as_str())?,
            players: choices,
            dir: dir.to_owned(),
            name: name_of(dir),
            keeps_game: false,
            warnings: String::new(),
        })
    }))
}

/// The name by which friends know the owner. Only a world that has no name for them shows their own.
pub(crate) fn shown_name<'a>(owner: &'a str, own_name: &'a str) -> &'a str {
    if owner == OWNER { own_name } else { owner }
}

/// The names that the player can have in an imported world, and the index of the likeliest. The last is a new player's.
pub(crate) fn possible_owners(players: &[PlayerName], own_name: &str) -> (Vec<String>, usize) {
    let is_free = |name: &String| {
        name.parse::<PlayerName>().is_ok_and(|it| !it.is_of_computer())
            && !players.iter().any(|it| it.as_str().eq_ignore_ascii_case(name))
    };
    let numbered = (1..=players.len() + 1).map(|number| format!("{OWNER}{number}"));
    let new = [own_name.to_owned()].into_iter().chain(numbered).find(is_free);
    let names = players.iter().map(PlayerName::to_string).chain(new).collect();
    (names, likeliest(players, own_name).unwrap_or(players.len()))
}

fn likeliest(players: &[PlayerName], own_name: &str) -> Option<usize> {
    let named = |name: &str| players.iter().position(|it| it.as_str().eq_ignore_ascii_case(name));
    named(own_name).or(named(SINGLEPLAYER)).or((players.len() == 1).then_some(0))
}

pub(crate) fn name_of(dir: &Path) -> String {
    let label: Option<Label> = TomlFile::new(dir.join(LABEL_FILE)).read().ok().flatten();
    clean_line(&label.map_or_else(|| folder_name(dir), |label| label.name), WORLD_NAME_CHARS_MAX)
}

fn folder_name(dir: &Path) -> String {
    dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn failure(path: &Path, cause: &io::Error) -> Report {
    Report::WorldFailed(format!("{}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use loam_store::Seed;

    use super::*;

    #[test]
    fn any_name_gets_a_safe_folder_of_its_own() {
        let root = tempfile::tempdir().unwrap();
        let worlds = Worlds(root.path().join("worlds"));
        let names = ["../../up", "NUL", "村", "村", "My world"];
        let dirs = names.map(|name| worlds.create(name).unwrap());
        assert_eq!(
            dirs,
            ["up-1", "nul-1", "world-1", "world-2", "myworld-1"].map(|dir| worlds.0.join(dir))
        );

        worlds.rename(&dirs[1], "Home").unwrap();
        worlds.delete(&dirs[2]).unwrap();
        let mut listed: Vec<_> = worlds.list().into_iter().map(|world| world.name).collect();
        listed.sort();
        assert_eq!(listed, ["../../up", "Home", "My world", "村"]);
    }

    #[test]
    fn the_owner_of_an_imported_world_is_one_of_its_players_and_stays_so() {
        for (players, owner) in [
            (&[][..], "Player"),
            (&["bob"], "bob"),
            (&["bob", "cy"], "Player"),
            (&["bob", "singleplayer"], "singleplayer"),
            (&["ADA", "singleplayer"], "ADA"),
        ] {
            let (dir, mut config) =
                (tempfile::tempdir().unwrap(), WorldConfig::new(Seed(1), "survival"));
            config.reserved_players =
                players.iter().map(|player| player.parse().unwrap()).collect();
            Store::open(dir.path(), config).unwrap();
            assert_eq!(["Ada", "cy"].map(|it| owner_of(dir.path(), it).unwrap()), [owner; 2]);
        }
    }

    #[test]
    fn the_question_of_who_one_is_stays_open_until_it_is_answered_or_the_world_is_played() {
        let dir = tempfile::tempdir().unwrap();
        let suggest = || suggest_owner(dir.path(), "Ada", vec!["anna".into(), "Ada".into()]);
        let question =
            || open_question(dir.path()).unwrap().map(|it| (it.players.len(), it.chosen));
        suggest().unwrap();
        assert_eq!(question(), Some((2, 1)));
        set_owner(dir.path(), "anna").unwrap();
        assert_eq!((question(), &*owner_of(dir.path(), "Ada").unwrap()), (None, "anna"));
        suggest().unwrap();
        assert_eq!((&*owner_of(dir.path(), "cy").unwrap(), question()), ("Ada", None));
    }

    #[test]
    fn an_import_offers_its_players_and_a_new_one_under_a_free_name() {
        let players = ["anna", "Player1"].map(|it| it.parse::<PlayerName>().unwrap());
        for (own_name, new, chosen) in [("Ada", "Ada", 2), ("ANNA", "Player2", 0)] {
            let names = ["anna", "Player1", new].map(str::to_owned).to_vec();
            assert_eq!(possible_owners(&players, own_name), (names, chosen));
        }
    }

    #[test]
    fn only_an_owner_without_a_name_is_shown_under_their_own() {
        assert_eq!(["anna", OWNER].map(|it| shown_name(it, "Ada")), ["anna", "Ada"]);
    }

    #[test]
    fn a_copy_and_a_restored_backup_are_worlds_of_their_own() {
        let root = tempfile::tempdir().unwrap();
        let worlds = Worlds(root.path().to_owned());
        let dir = worlds.create("Home").unwrap();
        owner_of(&dir, "Ada").unwrap();
        drop(Store::open(&dir, WorldConfig::new(Seed(7), "creative")).unwrap());
        world_copies::back_up(&dir).unwrap();
        worlds.set_picture(&dir, &DynamicImage::new_rgb8(640, 480)).unwrap();
        let backup = world_copies::list(&dir)[0].0;
        assert_eq!(backup, loam_ui::BackupId { number: 1, is_manual: true });
        for (backup, has_picture) in [(Some(backup), false), (None, true)] {
            let dest = worlds.free_folder("Home");
            world_copies::copy(&dir, backup, &dest).unwrap();
            let copy = entry(dest).unwrap();
            assert_eq!((copy.seed.as_deref(), copy.picture.is_some()), (Some("7"), has_picture));
            assert_eq!(copy.backups, []);
            assert_eq!(owner_of(&copy.dir, "Grace").unwrap(), "Ada");
        }
        assert_eq!((worlds.list().len(), entry(dir).unwrap().backups.len()), (3, 1));
    }

    #[test]
    fn a_world_that_has_lost_its_settings_keeps_its_owner() {
        let dir = tempfile::tempdir().unwrap();
        assert_eq!(["Ada", "Grace"].map(|it| owner_of(dir.path(), it).unwrap()), ["Ada"; 2]);
        let old = tempfile::tempdir().unwrap();
        fs::create_dir(old.path().join("db")).unwrap();
        assert_eq!(owner_of(old.path(), "Ada").unwrap(), OWNER);
    }

    #[test]
    fn a_world_that_is_open_is_not_deleted() {
        let root = tempfile::tempdir().unwrap();
        let worlds = Worlds(root.path().to_owned());
        let dir = worlds.create("Busy").unwrap();
        let _open = Store::open(&dir, WorldConfig::new(Seed(1), "creative")).unwrap();
        assert_eq!(worlds.delete(&dir), Err(Report::WorldInUse));
        assert_eq!(worlds.list()[0].mode.as_deref(), Some("creative"));
    }
}

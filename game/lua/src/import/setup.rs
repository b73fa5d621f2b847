//! Finds an old world's game and mods, and gives the new world the settings that the old was played with.

use std::path::{Path, PathBuf};

use anyhow::Result;
use loam_content::WorldSetup;
use loam_luanti::{Folders, MissingGame, Settings, Setup, copy_tree};
use loam_sim::GamePlaces;

use crate::package::{
    CHOICES_FILE, MODS_MENU, OWN_GAME, Package, SETTINGS_FILE, WORLD_FOLDER, WORLD_MODS_FOLDER,
    game_folders,
};

/// Luanti's menu keeps these for each world, and the rest for all worlds together.
const WORLD_SETTINGS: [&str; 2] = ["creative_mode", "enable_damage"];
const LACKING_GENERATORS: [&str; 3] = ["v5", "v6", "fractal"];

pub(super) fn run(name: Option<&str>, folders: Folders) -> Result<Setup> {
    let Folders { src, draft, .. } = folders;
    let (package, mut notes) = (find(name, folders)?, Vec::new());
    let dir = package.dir.clone().unwrap_or_default();
    let (mut game, kept) = (package.name.clone(), draft.join(WORLD_FOLDER));
    let shared_settings = luanti_folder(src).map(|it| it.join(SETTINGS_FILE));
    if let Some(file) =
        shared_settings.filter(|it| it.is_file() && !kept.join(SETTINGS_FILE).exists())
    {
        copy_tree(&file, &kept.join(SETTINGS_FILE))?;
        notes.push(format!("The settings are a copy of {}.", file.display()));
    }
    let (mut setup, choices) = (WorldSetup::read(draft)?, Settings::read(&src.join(CHOICES_FILE))?);
    for key in WORLD_SETTINGS {
        setup.settings.extend(choices.text(key).map(|value| (key.to_owned(), value.to_owned())));
    }
    // The new world will not look in that folder by itself.
    if let Some(portable) = portable_folder(src) {
        if game != OWN_GAME && portable.join("games").join(&game).is_dir() {
            game = dir.to_string_lossy().into_owned();
        }
        for found in package.mods.iter().filter(|it| it.path.starts_with(portable.join("mods"))) {
            let left_out = copy_tree(&found.dir, &kept.join(WORLD_MODS_FOLDER).join(&found.name))?;
            notes.extend(left_out.iter().map(|it| format!("The link {it:?} was not copied.")));
            setup.mods.remove(&found.name);
        }
    }
    setup.write(draft)?;
    let has_generator = check_generator(&Settings::read(&src.join("map_meta.txt"))?, &mut notes);
    let place =
        if game == OWN_GAME { "the world's own".to_owned() } else { dir.display().to_string() };
    Ok(Setup {
        description: format!("{} ({place}), with {} mods", package.title(), package.mods.len()),
        finds_spawn: has_generator || setup.settings.contains_key("static_spawnpoint"),
        admin: setup.settings.remove("name"),
        game,
        notes,
    })
}

/// Changes nothing.
pub(super) fn find(
    name: Option<&str>,
    Folders { src, draft, dest, data }: Folders,
) -> Result<Package> {
    let choices = Settings::read(&src.join(CHOICES_FILE))?;
    let own = draft.join(OWN_GAME).is_dir().then_some(OWN_GAME);
    let name = name.or(own).or(choices.text("gameid").filter(|it| !it.is_empty()));
    let name = name.ok_or_else(|| MissingGame(format!("its {CHOICES_FILE} names no game")))?;
    let dest = std::path::absolute(dest)?;
    // A path through the new world's own folder leads nowhere until that exists.
    let above = dest.ancestors().nth(2).map(|it| it.join("games"));
    let portable = portable_folder(src).map(|it| it.join("games"));
    let usual = game_folders(GamePlaces::new(&dest, data));
    let searched = Vec::from_iter(portable.into_iter().chain(usual).chain(above));
    // The user knows these files by their old paths, and the world is not in Loam's menu yet.
    let kept = std::path::absolute(draft)?.join(WORLD_FOLDER).display().to_string();
    Package::find_in(name, GamePlaces::new(&std::path::absolute(draft)?, None), &searched)
        .map_err(|cause| cause.replace(&kept, &src.to_string_lossy()))
        .map_err(|cause| MissingGame(cause.replace(MODS_MENU, "in Luanti's menu")).into())
}

/// The folder of the Luanti whose world it is, if the world is still in it.
fn luanti_folder(world: &Path) -> Option<&Path> {
    world.parent().filter(|it| it.ends_with("worlds"))?.parent()
}

/// The same, if that is none of the usual folders, as with a Luanti that runs from where it was unpacked.
fn portable_folder(world: &Path) -> Option<&Path> {
    let real = |games: &PathBuf| games.parent()?.canonicalize().ok();
    let usual = Vec::from_iter(loam_luanti::game_folders().iter().filter_map(real));
    luanti_folder(world).filter(|&it| usual.iter().all(|usual| usual != it))
}

/// Notes where new land will not meet the old, and returns whether Loam has the generator.
fn check_generator(settings: &Settings, notes: &mut Vec<String>) -> bool {
    let name = settings.text("mg_name").unwrap_or_default();
    let is_lacking = LACKING_GENERATORS.contains(&name);
    if is_lacking {
        notes.push(format!(
            "Its generator was {name:?}, which Loam lacks. The old land stays as it is; where new land meets it there will be cliffs."
        ));
    }
    let mut flags = settings.text("mgv7_spflags").unwrap_or_default().split(',');
    if name == "v7" && flags.any(|it| it.trim() == "floatlands") {
        notes.push("The old floatlands stay, but new land has none.".to_owned());
    }
    if let Some(size) = settings.text("chunksize").filter(|&it| it != "5") {
        notes.push(format!(
            "Its chunksize was {size:?}, and is now 5. What mods build at the edge of the old land may be cut off."
        ));
    }
    !is_lacking
}

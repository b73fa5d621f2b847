//! The game, mods and settings of one of the player's worlds.

use std::path::Path;

use loam_content::{Game, Kind, Library, WorldSetup};
use loam_host::WorldSpec;
use loam_store::WorldConfig;
use loam_ui::{GameSetup, Report};

const MODES: [&str; 2] = ["survival", "creative"];

/// `None` for a world of the program's own game. A file that cannot be read is reported when the world is played.
pub(crate) fn read(dir: &Path) -> Option<GameSetup> {
    let game = WorldConfig::read(dir).ok()?.map_or_else(|| unmade(dir)?.game, |it| it.game)?;
    let WorldSetup { mods, settings, .. } = WorldSetup::read(dir).unwrap_or_default();
    Some(GameSetup { game, mods: mods.into_keys().collect(), settings })
}

/// A world is made only once its game has loaded. Until then, this tells what was asked for.
pub(crate) fn unmade(dir: &Path) -> Option<WorldSpec> {
    WorldConfig::read(dir).ok().filter(Option::is_none)?;
    let WorldSetup { game, is_creative, .. } = WorldSetup::read(dir).ok()?;
    let mode = MODES[usize::from(is_creative)].to_owned();
    Some(WorldSpec { game: Some(game?), mode: Some(mode), ..WorldSpec::new(dir) })
}

/// Keeps all that a new world is to be made with, so that it can be tried again if a mod fails to load.
pub(crate) fn create(
    world: &WorldSpec,
    mut setup: GameSetup,
    generator: Option<String>,
    library: &Library,
) -> Result<(), Report> {
    let game = library.of_kind(Kind::Game).find(|it| it.name == setup.game);
    let fixed = game.into_iter().flat_map(|game| Game::read(game).fixed);
    setup.settings.extend(fixed.map(|(key, is_on)| (key, is_on.to_string())));
    setup.settings.extend(generator.map(|name| ("mg_name".to_owned(), name)));
    setup.settings.extend(world.seed.map(|seed| ("fixed_map_seed".to_owned(), seed.to_string())));
    let stored = WorldSetup {
        game: Some(setup.game),
        is_creative: world.mode.as_deref() == Some(MODES[1]),
        mods: setup.mods.iter().map(|name| with_path(name, library)).collect(),
        settings: setup.settings,
    };
    stored.write(&world.dir).map_err(not_saved)
}

/// Writes only what differs, since the files may have been edited since `old` was read.
pub(crate) fn change(
    dir: &Path,
    old: &GameSetup,
    new: &GameSetup,
    library: &Library,
) -> Result<(), Report> {
    let written = WorldSetup::read(dir).and_then(|mut stored| {
        stored.mods.retain(|name, _| new.mods.contains(name) || !old.mods.contains(name));
        stored.mods.extend(new.mods.difference(&old.mods).map(|name| with_path(name, library)));
        stored
            .settings
            .retain(|key, _| new.settings.contains_key(key) || !old.settings.contains_key(key));
        let changed =
            new.settings.iter().filter(|&(key, value)| old.settings.get(key) != Some(value));
        stored.settings.extend(changed.map(|(key, value)| (key.clone(), value.clone())));
        stored.write(dir)
    });
    written.map_err(not_saved)
}

fn with_path(name: &str, library: &Library) -> (String, String) {
    let path = library.of_kind(Kind::Mod).find_map(|package| {
        package.mods.iter().find(|it| it.name == name).map(|it| package.path_of(it))
    });
    (name.to_owned(), path.unwrap_or_else(|| true.to_string()))
}

fn not_saved(cause: anyhow::Error) -> Report {
    Report::FileNotSaved(format!("{cause:#}"))
}

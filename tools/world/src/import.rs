//! Importing a Luanti world, with a progress bar.

use std::{
    ops::ControlFlow,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result, anyhow, ensure};
use loam_lua::ImportedGame;
use loam_luanti::{Import, LuaGame, MissingGame};
use loam_sim::{GameFactory, ImportRules};

use crate::progress::progress_bar;

/// An empty `game` is the one that the world names.
pub(crate) fn run(
    games: &dyn GameFactory,
    src: &Path,
    dest: &Path,
    data: Option<&Path>,
    game: Option<&str>,
) -> Result<String> {
    let ImportRules { node_stand_in, item_stand_in } =
        games.import_rules().context("this game cannot import Luanti's worlds")?;
    ensure!(game.is_none() || games.runs_luanti_games(), "this program cannot run Luanti's games");
    // Stopping in good order deletes the unfinished world.
    static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
    loam_cli::on_termination(|| IS_INTERRUPTED.store(true, Ordering::Relaxed))?;
    let bar = progress_bar(0, "blocks")?;
    let progress = &|read, total: Option<u64>| {
        bar.set_length(total.unwrap_or(read));
        bar.set_position(read);
        match IS_INTERRUPTED.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let imported = ImportedGame { name: game.filter(|it| !it.is_empty()) };
    let game = game.map(|_| &imported as &dyn LuaGame);
    let import = Import { src, dest, data, game, node_stand_in, item_stand_in, progress };
    let report = import.run().map_err(|cause| match cause.downcast_ref::<MissingGame>() {
        Some(missing) => {
            anyhow!("{missing}\nWithout --game, the world is imported with stand-ins.")
        }
        None => cause,
    })?;
    if game.is_some() || !games.runs_luanti_games() {
        return Ok(report.to_string());
    }
    let offer = "With --game, it would go on under its own game and mods instead";
    Ok(match imported.check(src, dest, data) {
        Ok(()) => format!("{report}\n{offer}. They are installed."),
        Err(cause) => format!("{report}\n{offer}, but {cause:#}."),
    })
}

//! Importing a Luanti world, with a progress bar.

use std::{
    ops::ControlFlow,
    path::Path,
    sync::atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
use loam_luanti::Import;
use loam_sim::{GameFactory, ImportRules};

use crate::progress::progress_bar;

pub(crate) fn run(
    games: &dyn GameFactory,
    src: &Path,
    dest: &Path,
    data: Option<&Path>,
) -> Result<String> {
    let ImportRules { node_stand_in, item_stand_in } =
        games.import_rules().context("this game cannot import Luanti's worlds")?;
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
    Ok(Import { src, dest, data, node_stand_in, item_stand_in, progress }.run()?.to_string())
}

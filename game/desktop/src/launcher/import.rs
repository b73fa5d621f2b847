//! Importing a Luanti world while the window stays alive.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
};

use loam_lua::ImportedGame;
use loam_luanti::{Import, LuaGame, MissingGame, find_worlds, world_name};
use loam_protocol::clean_line;
use loam_sim::ImportRules;
use loam_ui::{ImportEntry, ImportedWorld, Report, WORLD_NAME_CHARS_MAX};

use crate::storage::worlds::{self, Worlds};

pub(super) struct ImportJob {
    thread: JoinHandle<anyhow::Result<loam_luanti::Report>>,
    progress: Arc<Progress>,
    name: String,
    /// The name that the player uses on servers.
    own_name: String,
    src: PathBuf,
    dest: PathBuf,
}

#[derive(Default)]
struct Progress {
    read: AtomicU64,
    /// 0 while it is not known.
    total: AtomicU64,
    is_cancelled: AtomicBool,
}

pub(super) fn find(home: &Path) -> Vec<ImportEntry> {
    find_worlds(home).into_iter().map(|dir| ImportEntry { name: name_of(&dir), dir }).collect()
}

fn name_of(dir: &Path) -> String {
    clean_line(&world_name(dir), WORLD_NAME_CHARS_MAX)
}

impl ImportJob {
    pub(super) fn start(
        src: PathBuf,
        keeps_game: bool,
        game: Option<String>,
        own_name: String,
        rules: ImportRules,
        worlds: &Worlds,
    ) -> Self {
        let name = name_of(&src);
        let (dest, progress) = (worlds.free_folder(&name), Arc::<Progress>::default());
        let (from, to, shared) = (src.clone(), dest.clone(), Arc::clone(&progress));
        let thread = thread::spawn(move || {
            let progress = &|read, total: Option<u64>| {
                shared.read.store(read, Relaxed);
                shared.total.store(total.unwrap_or(0), Relaxed);
                match shared.is_cancelled.load(Relaxed) {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            let ImportRules { node_stand_in, item_stand_in } = rules;
            let game = ImportedGame { name: game.as_deref() };
            let game = keeps_game.then_some(&game as &dyn LuaGame);
            Import {
                src: &from,
                dest: &to,
                data: None,
                game,
                node_stand_in,
                item_stand_in,
                progress,
            }
            .run()
        });
        Self { thread, progress, name, own_name, src, dest }
    }

    pub(super) fn share(&self) -> Option<f32> {
        let Progress { read, total, .. } = &*self.progress;
        Some(total.load(Relaxed))
            .filter(|&total| total > 0)
            .map(|total| read.load(Relaxed) as f32 / total as f32)
    }

    pub(super) fn cancel(&self) {
        self.progress.is_cancelled.store(true, Relaxed);
    }

    pub(super) fn is_over(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the import to end. One that was cancelled gives no report.
    pub(super) fn finish(self, worlds: &Worlds) -> Option<Report> {
        match self.thread.join().unwrap_or_else(|_| Err(anyhow::anyhow!("the importer crashed"))) {
            Ok(report) => {
                let (players, chosen) =
                    worlds::possible_owners(&report.player_names, &self.own_name);
                let saved = worlds::suggest_owner(&self.dest, &players[chosen], players.clone())
                    .and_then(|()| worlds.rename(&self.dest, &self.name));
                Some(saved.err().unwrap_or(Report::Imported(ImportedWorld {
                    keeps_game: report.game.is_some(),
                    warnings: report.warnings().join("\n"),
                    dir: self.dest,
                    name: self.name,
                    players,
                    chosen,
                })))
            }
            Err(_) if self.progress.is_cancelled.load(Relaxed) => None,
            Err(cause) if cause.is::<MissingGame>() => {
                Some(Report::ImportLacksGame(self.src, cause.to_string()))
            }
            Err(cause) => Some(Report::ImportFailed(format!("{cause:#}"))),
        }
    }
}

//! What the flags ask for at the start.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use loam_formats::Recording;
use loam_host::WorldSpec;
use loam_protocol::{Entrance, Password};
use loam_sim::GameFactory;
use loam_store::Seed;
use loam_ui::{Report, Settings};
use tempfile::TempDir;

use crate::{
    flags::Flags,
    launcher::{Destination, Launcher, RemoteServer},
    storage::{password_file, replays, worlds::Worlds},
};

/// The world that `--screenshot` pictures when it is given none.
const DEFAULT_SEED: Seed = Seed(1);
const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) struct Startup {
    /// With a path here, the program takes one picture and exits.
    pub(super) screenshot: Option<PathBuf>,
    /// Whether a screenshot of the lobby would be of the wrong place.
    pub(super) needs_room: bool,
    password: Option<Password>,
    recording: Option<Recording>,
    /// The folder is removed when this is dropped.
    temporary_world: Option<TempDir>,
}

impl Startup {
    /// Refuses what cannot work, before a window opens.
    pub(crate) fn new(flags: &Flags, games: &dyn GameFactory) -> Result<Self> {
        if let Some(dir) = &flags.world {
            world(flags, dir).check(games)?;
        }
        let folder =
            flags.screenshot.as_deref().and_then(Path::parent).filter(|dir| *dir != Path::new(""));
        if let Some(folder) = folder {
            ensure!(
                folder.is_dir(),
                "the screenshot cannot be saved: there is no folder {}",
                folder.display()
            );
        }
        let password = flags.password_file.as_deref().map(password_file::read).transpose()?;
        let recording = flags.replay.as_deref().map(replays::read).transpose();
        let recording = recording.map_err(|report| anyhow!("{}", report.in_english()))?;
        let is_temporary = flags.screenshot.is_some()
            && flags.world.is_none()
            && flags.connect.is_none()
            && flags.replay.is_none();
        let temporary_world = is_temporary
            .then(tempfile::tempdir)
            .transpose()
            .context("a temporary world cannot be made")?;
        let screenshot = flags.screenshot.clone();
        let needs_room = flags.room.is_some();
        Ok(Self { screenshot, needs_room, password, recording, temporary_world })
    }

    pub(super) fn launch(
        &mut self,
        flags: &Flags,
        launcher: &mut Launcher,
        worlds: &Worlds,
        settings: &Settings,
    ) -> Result<(), Report> {
        if let Some(path) = &flags.replay {
            launcher.watch(path, self.recording.take(), settings)?;
        } else if let Some(destination) = self.destination(flags, worlds)? {
            launcher.go(destination, settings)?;
        }
        if let Some(session) = launcher.session.as_mut().filter(|_| self.screenshot.is_some()) {
            session.wait_for_whole_view();
        }
        Ok(())
    }

    /// `None` for the main menu. A seed or a mode with no folder makes a new world among the player's own.
    fn destination(
        &mut self,
        flags: &Flags,
        worlds: &Worlds,
    ) -> Result<Option<Destination>, Report> {
        let world = match (&flags.world, &self.temporary_world) {
            (Some(dir), _) => world(flags, dir),
            (_, Some(dir)) => {
                WorldSpec { seed: flags.seed.or(Some(DEFAULT_SEED)), ..world(flags, dir.path()) }
            }
            _ if flags.seed.is_none() && flags.mode.is_none() => {
                let entrance = Entrance {
                    room: flags.room.clone(),
                    observes: flags.observe,
                    ..Entrance::default()
                };
                let server = flags
                    .connect
                    .clone()
                    .map(|address| RemoteServer::new(address, entrance, self.password.take()));
                return Ok(server.map(Destination::Server));
            }
            _ => {
                let seed = flags.seed.unwrap_or_else(Seed::random);
                WorldSpec { seed: Some(seed), ..world(flags, &worlds.create(&seed.to_string())?) }
            }
        };
        Ok(Some(Destination::World(world)))
    }

    pub(super) fn check_time(&self, now: Duration) -> Result<()> {
        let is_late = self.screenshot.is_some() && now > SCREENSHOT_TIMEOUT;
        ensure!(!is_late, "the view had not loaded after {} s", SCREENSHOT_TIMEOUT.as_secs());
        Ok(())
    }
}

fn world(flags: &Flags, dir: &Path) -> WorldSpec {
    WorldSpec { seed: flags.seed, mode: flags.mode.clone(), ..WorldSpec::new(dir) }
}

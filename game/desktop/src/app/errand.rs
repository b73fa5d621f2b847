//! What the flags ask for at the start.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use loam_host::WorldSpec;
use loam_store::Seed;
use loam_survival::Survival;
use tempfile::TempDir;

use crate::{flags::Flags, travel::Destination, worlds::Worlds};

/// The world that `--screenshot` pictures when it is given none.
const DEFAULT_SEED: Seed = Seed(1);
const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) struct Errand {
    /// With this the program takes one picture and exits.
    pub(super) screenshot: Option<PathBuf>,
    /// Removed when this is dropped.
    throwaway: Option<TempDir>,
}

impl Errand {
    /// Refuses what cannot work, before a window opens.
    pub(crate) fn of(flags: &Flags) -> Result<Self> {
        if let Some(dir) = &flags.world {
            world(flags, dir).check(&Survival)?;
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
        let is_thrown_away =
            flags.screenshot.is_some() && flags.world.is_none() && flags.connect.is_none();
        let throwaway = is_thrown_away
            .then(tempfile::tempdir)
            .transpose()
            .context("a temporary world cannot be made")?;
        Ok(Self { screenshot: flags.screenshot.clone(), throwaway })
    }

    /// `None` for the main menu. A seed or a mode with no folder makes a new world among the player's own.
    pub(super) fn destination(
        &self,
        flags: &Flags,
        worlds: &Worlds,
    ) -> Result<Option<Destination>, loam_ui::Report> {
        let world = match (&flags.world, &self.throwaway) {
            (Some(dir), _) => world(flags, dir),
            (_, Some(dir)) => {
                WorldSpec { seed: flags.seed.or(Some(DEFAULT_SEED)), ..world(flags, dir.path()) }
            }
            _ if flags.seed.is_none() && flags.mode.is_none() => {
                return Ok(flags.connect.clone().map(Destination::Server));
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

//! What the flags ask for at the start.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use loam_content::Library;
use loam_formats::Recording;
use loam_host::WorldSpec;
use loam_protocol::{Entrance, Password};
use loam_sim::{GameFactory, GamePlaces};
use loam_store::Seed;
use loam_ui::{GameSetup, Report, Settings};
use tempfile::TempDir;

use crate::{
    flags::Flags,
    friends::invitation::Invitation,
    launcher::{Destination, Launcher, RemoteServer},
    storage::{
        folders::Folders,
        password_file, replays, setup,
        worlds::{NO_WORLD, Worlds},
    },
};

/// The world that `--screenshot` pictures when it is given none.
const DEFAULT_SEED: Seed = Seed(1);
const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) struct Startup {
    /// With a path here, the program takes one picture and exits.
    pub(super) screenshot: Option<PathBuf>,
    /// Whether a screenshot of the lobby would be of the wrong place.
    pub(super) needs_room: bool,
    /// The name under which a world keeps the game of `--game`, if no world was named.
    game: Option<String>,
    invitation: Option<Invitation>,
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
        let game = flags.game.as_deref().filter(|_| flags.world.is_none());
        let game = game.map(|name| find_game(name, games)).transpose()?;
        let folder =
            flags.screenshot.as_deref().and_then(Path::parent).filter(|dir| *dir != Path::new(""));
        if let Some(folder) = folder {
            ensure!(
                folder.is_dir(),
                "the screenshot cannot be saved: there is no folder {}",
                folder.display()
            );
        }
        let invitation = flags.invitation.as_deref().map(str::parse).transpose();
        let invitation: Option<Invitation> = invitation.map_err(anyhow::Error::msg)?;
        let password = flags.password_file.as_deref().map(password_file::read).transpose()?;
        let recording = flags.replay.as_deref().map(replays::read).transpose();
        let recording = recording.map_err(|report| anyhow!("{}", report.in_english()))?;
        let is_temporary = flags.screenshot.is_some()
            && flags.world.is_none()
            && flags.connect.is_none()
            && invitation.is_none()
            && flags.replay.is_none();
        let temporary_world = is_temporary
            .then(tempfile::tempdir)
            .transpose()
            .context("a temporary world cannot be made")?;
        let screenshot = flags.screenshot.clone();
        let needs_room = flags.room.is_some();
        Ok(Self { screenshot, needs_room, game, invitation, password, recording, temporary_world })
    }

    /// Takes the invitation, so that it is not followed at once. A screenshot has nobody to ask.
    pub(super) fn put_off_invitation(&mut self) -> Option<Invitation> {
        self.invitation.take_if(|_| self.screenshot.is_none())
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

    /// `None` for the main menu. A seed, a mode or a game with no folder makes a new world among the
    /// player's own.
    fn destination(
        &mut self,
        flags: &Flags,
        worlds: &Worlds,
    ) -> Result<Option<Destination>, Report> {
        if let Some(invitation) = self.invitation.take() {
            return Ok(Some(Destination::Server(RemoteServer::invited_by(invitation))));
        }
        let world = match (&flags.world, &self.temporary_world, &self.game) {
            (Some(dir), ..) => world(flags, dir),
            (_, Some(dir), _) => {
                // The server makes its data folder beside the world's.
                let dir = dir.path().join("world");
                WorldSpec { seed: flags.seed.or(Some(DEFAULT_SEED)), ..world(flags, &dir) }
            }
            (.., Some(game)) => {
                let name = Path::new(game).file_name().unwrap_or_default().to_string_lossy();
                let world = world(flags, &worlds.create(&name)?);
                let chosen = GameSetup { game: game.clone(), ..GameSetup::default() };
                setup::create(&world, chosen, None, &Library::default())?;
                world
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
    let (mode, game) = (flags.mode.clone(), flags.game.clone());
    WorldSpec { seed: flags.seed, mode, game, ..WorldSpec::new(dir) }
}

fn find_game(name: &str, games: &dyn GameFactory) -> Result<String> {
    let Folders { worlds, data, .. } = Folders::find()?;
    let found = games.find_game(name, GamePlaces::new(&worlds.join(NO_WORLD), Some(&data)));
    Ok(found.map_err(|cause| anyhow!(cause))?.name())
}

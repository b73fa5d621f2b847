//! Going from the menu into a world or onto a server, and coming back.

use std::{
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow};
use loam_client::{Ending, Intent, MediaPolicy, Options, Play};
use loam_host::{HostError, WorldSpec};
use loam_jobs::Pool;
use loam_mapgen::Terrain;
use loam_net::{Address, Dialer, Fingerprint, KnownServers, Trust};
use loam_protocol::{PlayerName, TO_CLIENT_BYTES_MAX};
use loam_sim::GameFactory;
use loam_store::Store;
use loam_survival::Survival;
use loam_ui::{Command, Lobby, NewWorld, Report, Settings, Wait, WorldEntry};

use crate::{
    folders::Folders,
    servers::{self, Servers},
    session::Session,
    worlds::Worlds,
};

/// Who the player is in their own worlds, whatever they call themselves on servers.
const OWNER: &str = "Player";
/// Past this the view range shrinks.
const BLOCK_MEMORY_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub(crate) enum Destination {
    World(WorldSpec),
    Server(Address),
}

/// What the player must be told.
pub(crate) enum Trouble {
    Ended(Ending),
    Report(Report),
}

pub(crate) struct Travel {
    pub(crate) session: Option<Session>,
    pub(crate) troubles: Vec<Trouble>,
    saving: Option<Saving>,
    last: Option<Destination>,
    /// The key that the last server has changed to.
    new_key: Option<Fingerprint>,
    worlds: Worlds,
    listed: Vec<WorldEntry>,
    modes: Vec<String>,
    servers: Servers,
    keys: KnownServers,
    media_cache: PathBuf,
    mesh_pool: Arc<Pool>,
    dialer: Dialer,
}

/// The player's own server while it stops.
struct Saving {
    thread: JoinHandle<Result<(), HostError>>,
    /// Why it was left, unless by choice.
    ending: Option<Ending>,
}

impl Travel {
    pub(crate) fn new(folders: &Folders) -> Result<Self> {
        let (worlds, (servers, report)) =
            (Worlds(folders.worlds.clone()), Servers::load(folders.servers.clone()));
        Ok(Self {
            session: None,
            troubles: report.map(Trouble::Report).into_iter().collect(),
            saving: None,
            last: None,
            new_key: None,
            listed: worlds.list(),
            worlds,
            modes: Survival.modes().iter().map(ToString::to_string).collect(),
            servers,
            keys: KnownServers(folders.server_keys.clone()),
            media_cache: folders.media_cache.clone(),
            mesh_pool: Arc::new(Pool::for_computing("mesh", Pool::default_threads())),
            dialer: Dialer::new(TO_CLIENT_BYTES_MAX)?,
        })
    }

    pub(crate) fn lobby(&self) -> Lobby<'_> {
        Lobby { worlds: &self.listed, servers: &self.servers.entries, modes: &self.modes }
    }

    pub(crate) fn wait(&self) -> Option<Wait> {
        self.saving.as_ref().map(|_| Wait::Saving).or_else(|| self.session.as_ref()?.wait())
    }

    /// The world, once it shows.
    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.session.as_mut().filter(|session| session.has_landed())?.play_mut()
    }

    pub(crate) fn is_in_own_world(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_own)
    }

    pub(crate) fn step(
        &mut self,
        clock: &dyn Fn() -> Duration,
        intent: &Intent,
        settings: &Settings,
    ) {
        self.servers.take_answers(clock());
        if let Some(session) = &mut self.session {
            session.apply(settings);
            if let Err(ending) = session.step(&self.dialer, clock, intent) {
                self.new_key.clone_from(&ending.new_key);
                self.leave(Some(ending));
            }
        }
        if let Some(Saving { thread, ending }) = self.saving.take_if(|it| it.thread.is_finished()) {
            let failure = saved(thread)
                .err()
                .map(|cause| Trouble::Report(Report::WorldFailed(cause.to_string())));
            self.troubles.extend(failure.or(ending.map(Trouble::Ended)));
            self.listed = self.worlds.list();
        }
    }

    pub(crate) fn obey(
        &mut self,
        command: Command,
        settings: &Settings,
        now: Duration,
    ) -> Result<(), Report> {
        match command {
            Command::CreateWorld(world) => {
                let world = self.create(world)?;
                self.go(Destination::World(world), settings)?;
            }
            Command::PlayWorld(dir) => {
                self.go(Destination::World(WorldSpec::new(dir)), settings)?
            }
            Command::RenameWorld(dir, name) => {
                self.worlds.rename(&dir, &name)?;
                self.listed = self.worlds.list();
            }
            Command::DeleteWorld(dir) => {
                self.worlds.delete(&dir)?;
                self.listed = self.worlds.list();
            }
            Command::Join(address) => {
                self.go(Destination::Server(servers::parse(&address)?), settings)?;
                self.servers.remember(&address)?;
            }
            Command::SaveServer(address) => {
                self.servers.remember(&address)?;
                self.obey(Command::RefreshServers, settings, now)?;
            }
            Command::ForgetServer(address) => self.servers.forget(&address)?,
            Command::RefreshServers => {
                self.servers.ask_all(&self.dialer, &Trust::FirstUse(self.keys.clone()), now)
            }
            Command::TrustNewKey => {
                if let (Some(Destination::Server(address)), Some(key)) =
                    (&self.last, self.new_key.take())
                {
                    self.keys
                        .pin(address, key)
                        .map_err(|cause| Report::FileNotSaved(cause.to_string()))?;
                }
                self.obey(Command::Reconnect, settings, now)?;
            }
            Command::Reconnect => {
                _ = self.last.clone().map(|last| self.go(last, settings)).transpose()?
            }
            Command::Leave => {
                self.leave(None);
                if matches!(self.last, Some(Destination::Server(_))) {
                    self.obey(Command::RefreshServers, settings, now)?;
                }
            }
            Command::Quit | Command::Click => {}
        }
        Ok(())
    }

    pub(crate) fn go(
        &mut self,
        destination: Destination,
        settings: &Settings,
    ) -> Result<(), Report> {
        let options = |name: &str| {
            let media = MediaPolicy::Cache(self.media_cache.clone());
            let name: PlayerName = name.parse().map_err(|_| Report::BadName)?;
            let (view_range, mesh_pool) = (settings.view_range, Some(Arc::clone(&self.mesh_pool)));
            Ok(Options {
                name,
                view_range,
                block_memory_bytes: BLOCK_MEMORY_BYTES,
                media,
                mesh_pool,
            })
        };
        self.session = Some(match &destination {
            Destination::World(world) if Store::is_in_use(&world.dir) => {
                return Err(Report::WorldInUse);
            }
            Destination::World(world) => {
                self.troubles
                    .extend(self.worlds.note_played(&world.dir).err().map(Trouble::Report));
                let session = Session::host(world.clone(), options(OWNER)?);
                session.map_err(|cause| Report::NetworkFailed(cause.to_string()))?
            }
            Destination::Server(address) => {
                let options = options(&settings.name)?;
                Session::join(&self.dialer, address, &Trust::FirstUse(self.keys.clone()), options)
            }
        });
        self.last = Some(destination);
        Ok(())
    }

    /// Leaves, and waits until the player's own world is saved.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.leave(None);
        self.saving.take().map_or(Ok(()), |saving| saved(saving.thread))
    }

    fn create(
        &self,
        NewWorld { name, seed, mode, is_flat }: NewWorld,
    ) -> Result<WorldSpec, Report> {
        let seed = Some(seed).filter(|seed| !seed.is_empty()).and_then(|seed| seed.parse().ok());
        let terrain = Some(if is_flat { Terrain::Flat } else { Terrain::Hills });
        Ok(WorldSpec { seed, mode, terrain, ..WorldSpec::new(self.worlds.create(&name)?) })
    }

    fn leave(&mut self, ending: Option<Ending>) {
        match self.session.take().and_then(Session::close) {
            Some(server) => {
                self.saving = Some(Saving { thread: thread::spawn(move || server.stop()), ending })
            }
            None => self.troubles.extend(ending.map(Trouble::Ended)),
        }
    }
}

fn saved(thread: JoinHandle<Result<(), HostError>>) -> Result<()> {
    Ok(thread.join().map_err(|_| anyhow!("the world's server crashed"))??)
}

#[cfg(test)]
mod tests;

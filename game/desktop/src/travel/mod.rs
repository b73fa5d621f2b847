//! Going from the menu into a world, onto a server or into a replay, and coming back.

mod commands;
mod import;
#[cfg(test)]
mod tests;
mod visit;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow};
use loam_client::{Disconnect, Intent, MediaPolicy, Options, Play};
use loam_formats::Recording;
use loam_host::{HostError, WorldSpec};
use loam_jobs::Pool;
use loam_net::{Dialer, KnownServers, Trust};
use loam_protocol::{Credential, TO_CLIENT_BYTES_MAX};
use loam_sim::GameFactory;
use loam_store::Store;
use loam_ui::{ImportEntry, Listings, Report, Settings, Wait, WorldEntry};

use self::import::Importing;
pub(crate) use self::visit::Visit;
use crate::{
    folders::Folders,
    logins::Logins,
    nearby::Nearby,
    replays::Replays,
    servers::Servers,
    session::Session,
    worlds::{self, OWNER, Worlds},
};

/// Past this the view range shrinks.
const BLOCK_MEMORY_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub(crate) enum Destination {
    World(WorldSpec),
    Server(Visit),
}

/// What the player must be told.
pub(crate) enum Trouble {
    Ended(Disconnect),
    Report(Report),
}

pub(crate) struct Travel {
    pub(crate) session: Option<Session>,
    pub(crate) troubles: Vec<Trouble>,
    pub(crate) nearby: Nearby,
    saving: Option<Saving>,
    importing: Option<Importing>,
    importable: Vec<ImportEntry>,
    home: PathBuf,
    last: Option<Destination>,
    /// A replay that the player has not asked for is dropped, or a server could fill the disk.
    wants_replay: bool,
    worlds: Worlds,
    listed: Vec<WorldEntry>,
    games: Arc<dyn GameFactory>,
    modes: Vec<String>,
    servers: Servers,
    keys: KnownServers,
    logins: Logins,
    replays: Replays,
    host_key: PathBuf,
    media_cache: PathBuf,
    mesh_pool: Arc<Pool>,
    dialer: Dialer,
}

/// The player's own server while it stops.
struct Saving {
    thread: JoinHandle<Result<(), HostError>>,
    /// Why it was left, unless by choice.
    trouble: Option<Trouble>,
}

impl Travel {
    pub(crate) fn new(folders: &Folders, games: Arc<dyn GameFactory>) -> Result<Self> {
        let (worlds, (servers, report)) =
            (Worlds(folders.worlds.clone()), Servers::load(folders.servers.clone()));
        Ok(Self {
            session: None,
            troubles: report.map(Trouble::Report).into_iter().collect(),
            saving: None,
            importing: None,
            importable: Vec::new(),
            home: folders.home.clone(),
            last: None,
            wants_replay: false,
            nearby: Nearby::default(),
            listed: worlds.list(),
            worlds,
            modes: games.modes().iter().map(ToString::to_string).collect(),
            games,
            servers,
            keys: KnownServers(folders.server_keys.clone()),
            logins: Logins(folders.logins.clone()),
            replays: Replays::new(folders.replays.clone()),
            host_key: folders.host_key.clone(),
            media_cache: folders.media_cache.clone(),
            mesh_pool: Arc::new(Pool::for_computing("mesh", Pool::default_threads())),
            dialer: Dialer::new(TO_CLIENT_BYTES_MAX)?,
        })
    }

    pub(crate) fn listings(&self) -> Listings<'_> {
        Listings {
            worlds: &self.listed,
            servers: &self.servers.entries,
            nearby: &self.nearby.entries,
            replays: &self.replays.entries,
            importable: &self.importable,
            can_import: self.games.import_rules().is_some(),
            modes: &self.modes,
        }
    }

    pub(crate) fn wait(&self) -> Option<Wait> {
        let between = self.saving.as_ref().map(|_| Wait::Saving);
        let importing = self.importing.as_ref().map(|it| Wait::Importing(it.share()));
        between.or(importing).or_else(|| self.session.as_ref()?.wait())
    }

    /// The world, once it shows.
    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.session.as_mut().filter(|session| session.has_landed())?.play_mut()
    }

    pub(crate) fn can_pause(&self) -> bool {
        self.session.as_ref().is_some_and(Session::can_pause)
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
            let outcome = session.step(&self.dialer, clock, intent);
            self.keep_what_came(outcome.as_ref().err());
            if let Err(trouble) = outcome {
                self.leave(Some(trouble));
            }
        }
        self.troubles.extend(self.replays.take_reports().map(Trouble::Report));
        if let Some(import) = self.importing.take_if(|it| it.is_over()) {
            self.troubles.extend(import.finish(&self.worlds, &settings.name).map(Trouble::Report));
            self.listed = self.worlds.list();
        }
        if let Some(Saving { thread, trouble }) = self.saving.take_if(|it| it.thread.is_finished())
        {
            let failure = saved(thread)
                .err()
                .map(|cause| Trouble::Report(Report::WorldFailed(cause.to_string())));
            self.troubles.extend(failure.or(trouble));
            self.listed = self.worlds.list();
        }
    }

    pub(crate) fn go(
        &mut self,
        mut destination: Destination,
        settings: &Settings,
    ) -> Result<(), Report> {
        self.session = Some(match &mut destination {
            Destination::World(world) if Store::is_in_use(&world.dir) => {
                return Err(Report::WorldInUse);
            }
            Destination::World(world) => {
                self.troubles
                    .extend(self.worlds.note_played(&world.dir).err().map(Trouble::Report));
                world.label = Some(worlds::name_of(&world.dir));
                let owner = worlds::owner_of(&world.dir, &settings.name);
                let session = Session::host(
                    Arc::clone(&self.games),
                    world.clone(),
                    self.options(&owner, settings)?,
                );
                session.map_err(|cause| Report::NetworkFailed(cause.to_string()))?
            }
            Destination::Server(visit) => {
                let options = self.options(&settings.name, settings)?;
                let credential =
                    visit.credential(&options.name, &self.logins).unwrap_or_else(|report| {
                        self.troubles.push(Trouble::Report(report));
                        Credential::Guest
                    });
                let link = self.dialer.connect(&visit.address, &Trust::FirstUse(self.keys.clone()));
                Session::join(
                    link,
                    Options { credential, entrance: visit.entrance.clone(), ..options },
                )
            }
        });
        (self.last, self.wants_replay) = (Some(destination), false);
        Ok(())
    }

    /// `recording` is the file's, if that has been read already.
    pub(crate) fn watch(
        &mut self,
        path: &Path,
        recording: Option<Recording>,
        settings: &Settings,
    ) -> Result<(), Report> {
        (self.session, self.last) =
            (Some(Session::watch(path, recording, self.options(OWNER, settings)?)), None);
        Ok(())
    }

    /// Leaves, and waits until the player's own world is saved.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.leave(None);
        self.importing.take().map(|import| import.finish(&self.worlds, OWNER));
        self.saving.take().map_or(Ok(()), |saving| saved(saving.thread))
    }

    fn options(&self, name: &str, settings: &Settings) -> Result<Options, Report> {
        Ok(Options {
            block_memory_bytes: BLOCK_MEMORY_BYTES,
            media: MediaPolicy::Cache(self.media_cache.clone()),
            mesh_pool: Some(Arc::clone(&self.mesh_pool)),
            ..Options::headless(name.parse().map_err(|_| Report::BadName)?, settings.view_range)
        })
    }

    /// Stores a token or a replay that has come, and drops a token that was refused.
    fn keep_what_came(&mut self, trouble: Option<&Trouble>) {
        let mut lobby = self.session.as_mut().and_then(Session::lobby_mut);
        if let Some(file) = lobby.as_mut().and_then(|lobby| lobby.take_replay())
            && std::mem::take(&mut self.wants_replay)
        {
            self.replays.save(file);
        }
        let Some(Destination::Server(visit)) = &mut self.last else { return };
        let mut outcome = lobby.map_or(Ok(()), |lobby| visit.follow(lobby, &self.logins));
        if let Some(Trouble::Ended(ending)) = trouble {
            outcome = outcome.and(visit.note_ending(ending, &self.logins));
        }
        self.troubles.extend(outcome.err().map(Trouble::Report));
    }

    fn leave(&mut self, trouble: Option<Trouble>) {
        self.importing.iter().for_each(Importing::call_off);
        match self.session.take().and_then(Session::close) {
            Some(server) => {
                if let Some(Destination::World(world)) = &self.last {
                    // A fault in that file was reported on the way in.
                    _ = self.worlds.note_played(&world.dir);
                }
                self.saving = Some(Saving { thread: thread::spawn(move || server.stop()), trouble })
            }
            None => self.troubles.extend(trouble),
        }
    }
}

fn saved(thread: JoinHandle<Result<(), HostError>>) -> Result<()> {
    Ok(thread.join().map_err(|_| anyhow!("the world's server crashed"))??)
}

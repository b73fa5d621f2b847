//! Going from the menu into a world, onto a server or into a replay, and coming back.

mod commands;
mod content;
mod content_entries;
mod import;
mod remote_server;
#[cfg(test)]
mod tests;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow};
use loam_client::{Intent, MediaPolicy, Options, Play};
use loam_formats::Recording;
use loam_host::{HostError, WorldSpec};
use loam_jobs::Pool;
use loam_net::{Dialer, KnownServers};
use loam_protocol::{Credential, TO_CLIENT_BYTES_MAX};
use loam_sim::GameFactory;
use loam_store::Store;
use loam_ui::{ImportEntry, Listings, Report, Settings, Wait, WorldEntry};

pub(crate) use self::remote_server::RemoteServer;
use self::{content::Content, import::ImportJob};
use crate::{
    alert::Alert,
    friends::{invitation::Invitation, lan::LanGames},
    session::Session,
    storage::{
        folders::Folders,
        logins::Logins,
        maps::{AllMaps, Maps},
        own_skin::OwnSkin,
        replays::Replays,
        servers::Servers,
        setup,
        worlds::{self, OWNER, Worlds},
    },
};

/// Past this the view range shrinks.
const BLOCK_MEMORY_BYTES: usize = 1 << 30;

#[derive(Clone)]
pub(crate) enum Destination {
    World(WorldSpec),
    Server(RemoteServer),
}

pub(crate) struct Launcher {
    pub(crate) session: Option<Session>,
    pub(crate) own_skin: OwnSkin,
    pub(crate) alerts: Vec<Alert>,
    pub(crate) nearby: LanGames,
    saving: Option<Saving>,
    importing: Option<ImportJob>,
    /// A backup or a copy that is being made.
    copying: Option<JoinHandle<Result<(), Report>>>,
    importable: Vec<ImportEntry>,
    content: Content,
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
    all_maps: AllMaps,
    /// Those of the latest destination. A server's are known from its welcome on.
    maps: Option<Maps>,
    media_cache: PathBuf,
    mesh_pool: Arc<Pool>,
    dialer: Arc<Dialer>,
}

/// The player's own server while it stops.
struct Saving {
    thread: JoinHandle<Result<(), HostError>>,
    /// Why the world was left, unless by choice.
    alert: Option<Alert>,
}

impl Launcher {
    pub(crate) fn new(folders: &Folders, games: Arc<dyn GameFactory>) -> Result<Self> {
        let (worlds, (servers, report)) =
            (Worlds(folders.worlds.clone()), Servers::load(folders.servers.clone()));
        Ok(Self {
            session: None,
            own_skin: OwnSkin::new(folders.skin.clone()),
            alerts: report.map(Alert::Report).into_iter().collect(),
            saving: None,
            importing: None,
            copying: None,
            importable: Vec::new(),
            content: Content::new(folders.data.clone(), Arc::clone(&games)),
            home: folders.home.clone(),
            last: None,
            wants_replay: false,
            nearby: LanGames::default(),
            listed: worlds.list(),
            worlds,
            modes: games.modes().iter().map(ToString::to_string).collect(),
            games,
            servers,
            keys: KnownServers(folders.server_keys.clone()),
            logins: Logins(folders.logins.clone()),
            replays: Replays::new(folders.replays.clone()),
            all_maps: AllMaps::new(folders.maps.clone()),
            maps: None,
            host_key: folders.host_key.clone(),
            media_cache: folders.media_cache.clone(),
            mesh_pool: Arc::new(Pool::for_computing("mesh", Pool::default_threads())),
            dialer: Dialer::new(TO_CLIENT_BYTES_MAX)?.into(),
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
            content: Some(&self.content.listing),
        }
    }

    pub(crate) fn wait(&self) -> Option<Wait> {
        let copying = self.copying.as_ref().map(|_| Wait::Copying);
        let between = self.saving.as_ref().map(|_| Wait::Saving).or(copying);
        let importing = self.importing.as_ref().map(|import| Wait::Importing(import.share()));
        between.or(importing).or_else(|| self.session.as_ref()?.wait())
    }

    /// The world, once it shows.
    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.session.as_mut().filter(|session| session.has_loaded())?.play_mut()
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
        self.servers.poll_answers(clock());
        if self.session.is_none() {
            self.alerts.extend(self.content.poll().map(Alert::Report));
        }

        if let Some(session) = &mut self.session {
            session.apply(settings);
            session.wear(settings.skin.as_deref(), self.own_skin.pixels());
            let outcome = session.step(&self.dialer, clock, intent);
            self.store_received(outcome.as_ref().err());
            if let Err(mut alert) = outcome {
                if let (Alert::Disconnected(disconnect), Some(Destination::Server(server))) =
                    (&mut alert, &self.last)
                {
                    server.explain(disconnect);
                }
                self.leave(Some(alert));
            }
        }
        self.alerts.extend(self.replays.take_reports().map(Alert::Report));
        if let Some(import) = self.importing.take_if(|import| import.is_over()) {
            self.alerts.extend(import.finish(&self.worlds).map(Alert::Report));
            self.listed = self.worlds.list();
        }
        if let Some(thread) = self.copying.take_if(|thread| thread.is_finished()) {
            let crashed = |_| Err(Report::WorldFailed("the copying crashed".to_owned()));
            self.alerts.extend(thread.join().unwrap_or_else(crashed).err().map(Alert::Report));
            self.listed = self.worlds.list();
        }
        if let Some(Saving { thread, alert }) =
            self.saving.take_if(|saving| saving.thread.is_finished())
        {
            let failure = saved(thread)
                .err()
                .map(|cause| Alert::Report(Report::WorldFailed(cause.to_string())));
            self.alerts.extend(failure.or(alert));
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
                self.alerts.extend(self.worlds.note_played(&world.dir).err().map(Alert::Report));
                if let Some(asked) = setup::unmade(&world.dir).filter(|_| world.game.is_none()) {
                    (world.game, world.mode) = (asked.game, world.mode.take().or(asked.mode));
                }
                world.label = Some(worlds::name_of(&world.dir));
                let owner = worlds::owner_of(&world.dir, &settings.name)?;
                let session = Session::host(
                    Arc::clone(&self.games),
                    world.clone(),
                    self.options(&owner, settings)?,
                    worlds::shown_name(&owner, &settings.name).parse().ok(),
                );
                session.map_err(|cause| Report::NetworkFailed(cause.to_string()))?
            }
            Destination::Server(server) => {
                let options = self.options(&settings.name, settings)?;
                let credential =
                    server.credential(&options.name, &self.logins).unwrap_or_else(|report| {
                        self.alerts.push(Alert::Report(report));
                        Credential::Guest
                    });
                let link = server.dial(&self.dialer, &self.keys);
                Session::join(
                    link,
                    Options { credential, entrance: server.entrance.clone(), ..options },
                )
            }
        });
        self.maps =
            matches!(destination, Destination::World(_)).then(|| self.all_maps.of_own_worlds());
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
        if let Some(import) = self.importing.take() {
            import.finish(&self.worlds);
        }
        _ = self.copying.take().map(JoinHandle::join);
        self.saving.take().map_or(Ok(()), |saving| saved(saving.thread))
    }

    pub(crate) fn lacks_picture(&self) -> bool {
        matches!(&self.last, Some(Destination::World(world)) if self.worlds.lacks_picture(&world.dir))
    }

    /// Does nothing unless the player is in a world of their own.
    pub(crate) fn keep_picture(&self, view: &image::DynamicImage) -> Result<(), Report> {
        let Some(Destination::World(world)) = &self.last else { return Ok(()) };
        self.worlds.set_picture(&world.dir, view)
    }

    pub(crate) fn invitation(&mut self) -> Option<Invitation> {
        self.session.as_mut()?.local_server()?.invitation()
    }

    pub(crate) fn maps(&self) -> Option<Maps> {
        self.maps.clone()
    }

    fn options(&self, name: &str, settings: &Settings) -> Result<Options, Report> {
        Ok(Options {
            block_memory_bytes: BLOCK_MEMORY_BYTES,
            dialer: Some(Arc::clone(&self.dialer)),
            far_range: settings.far_range(),
            far_detail: settings.preset.far_detail(),
            language: settings.language.clone().or_else(sys_locale::get_locale).unwrap_or_default(),
            media: MediaPolicy::Cache(self.media_cache.clone()),
            texture_pack: self.content.texture_pack(settings),
            mesh_pool: Some(Arc::clone(&self.mesh_pool)),
            ..Options::headless(name.parse().map_err(|_| Report::BadName)?, settings.view_range)
        })
    }

    /// Stores a token or a replay that has come, and drops a token that was refused.
    fn store_received(&mut self, alert: Option<&Alert>) {
        let mut lobby = self.session.as_mut().and_then(Session::lobby_mut);
        if let Some(file) = lobby.as_mut().and_then(|lobby| lobby.take_replay())
            && std::mem::take(&mut self.wants_replay)
        {
            self.replays.save(file);
        }
        let Some(Destination::Server(server)) = &mut self.last else { return };
        if let Some(lobby) =
            lobby.as_ref().filter(|_| server.is_registering && server.password.is_some())
        {
            self.alerts.push(Alert::Report(Report::Registered(lobby.name.to_string())));
        }
        if let Some(lobby) = &lobby
            && server.take_welcome()
        {
            match server.key(&self.keys) {
                Ok(key) => self.maps = key.map(|key| self.all_maps.of_server(&key, &lobby.name)),
                Err(report) => self.alerts.push(Alert::Report(report)),
            }
        }
        let mut outcome = lobby.map_or(Ok(()), |lobby| server.update(lobby, &self.logins));
        if let Some(Alert::Disconnected(disconnect)) = alert {
            outcome = outcome.and(server.handle_disconnect(disconnect, &self.logins));
        }
        self.alerts.extend(outcome.err().map(Alert::Report));
    }

    fn leave(&mut self, alert: Option<Alert>) {
        if let Some(import) = &self.importing {
            import.cancel();
        }
        match self.session.take().and_then(Session::close) {
            Some(server) => {
                if let Some(Destination::World(world)) = &self.last {
                    // An error in that file was reported on the way in.
                    _ = self.worlds.note_played(&world.dir);
                }
                self.saving = Some(Saving { thread: thread::spawn(move || server.stop()), alert })
            }
            None => self.alerts.extend(alert),
        }
    }
}

fn saved(thread: JoinHandle<Result<(), HostError>>) -> Result<()> {
    Ok(thread.join().map_err(|_| anyhow!("the world's server crashed"))??)
}

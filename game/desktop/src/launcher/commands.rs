//! Carrying out the interface's commands.

use std::{thread, time::Duration};

use loam_host::WorldSpec;
use loam_mapgen::Terrain;
use loam_net::Trust;
use loam_protocol::{Entrance, LobbyRequest};
use loam_sim::{Difficulty, GameRules};
use loam_ui::{Command, NewWorld, Report, Settings};

use super::{Destination, ImportJob, Launcher, RemoteServer, import};
use crate::{
    friends::invitation::Invitation,
    session::Session,
    storage::{
        folders::expand_home,
        servers, setup, world_copies,
        worlds::{self, Worlds},
    },
};

impl Launcher {
    pub(crate) fn run_command(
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
            Command::PlayWorld(dir) => match worlds::open_question(&dir)? {
                Some(question) => return Err(Report::Imported(question)),
                None => self.go(Destination::World(WorldSpec::new(dir)), settings)?,
            },
            Command::RenameWorld(dir, name) => {
                self.worlds.rename(&dir, &name)?;
                self.listed = self.worlds.list();
            }
            Command::DeleteWorld(dir) => {
                self.worlds.delete(&dir)?;
                self.listed = self.worlds.list();
            }
            Command::BackUpWorld(dir) => {
                self.copying =
                    Some(thread::spawn(move || world_copies::back_up(&dir).map_err(failed)));
            }
            Command::CopyWorld { dir, backup, name } => {
                let (worlds, dest) =
                    (Worlds(self.worlds.0.clone()), self.worlds.free_folder(&name));
                self.copying = Some(thread::spawn(move || {
                    world_copies::copy(&dir, backup, &dest).map_err(failed)?;
                    worlds.rename(&dest, &name)
                }));
            }
            Command::SetUpWorld(dir, new) => {
                let listed = self.listed.iter().find(|world| world.dir == dir);
                let old = listed.and_then(|world| world.setup.clone()).unwrap_or_default();
                setup::change(&dir, &old, &new, &self.content.library)?;
                self.listed = self.worlds.list();
            }
            Command::Content(command) => self.content.run(command, settings, &self.home),
            Command::FindImportable => self.importable = import::find(&self.home),
            Command::ImportWorld { dir, keeps_game, game } => {
                let keeps_game = keeps_game && self.games.runs_luanti_games();
                let dir = expand_home(&dir, &self.home);
                self.importing = self.games.import_rules().map(|rules| {
                    ImportJob::start(
                        dir,
                        keeps_game,
                        game,
                        settings.name.clone(),
                        rules,
                        &self.worlds,
                    )
                });
            }
            Command::ChoosePlayer(dir, name) => worlds::set_owner(&dir, &name)?,
            Command::Join(address) => self.join(&address, settings)?,
            Command::SaveServer(address) => {
                self.servers.remember(&address)?;
                self.ask_servers(now);
            }
            Command::ForgetServer(address) => self.servers.forget(&address)?,
            Command::RefreshServers => self.ask_servers(now),
            Command::TrustNewKey => {
                self.trust_new_key()?;
                self.reconnect(settings)?;
            }
            Command::Reconnect => self.reconnect(settings)?,
            Command::LogIn(password) => {
                if let Some(Destination::Server(server)) = &mut self.last {
                    server.password = Some(password);
                    self.leave(None);
                    self.reconnect(settings)?;
                }
            }
            Command::LogOut => {
                self.ask(LobbyRequest::LogOut);
                if let Some(Destination::Server(server)) = &self.last {
                    server.forget_login(&self.logins)?;
                }
            }
            Command::OpenToFriends => self.open_to_friends(settings)?,
            Command::MapPort => {
                if let Some(server) = self.session.as_mut().and_then(Session::local_server) {
                    server.map_port()?;
                }
            }
            Command::SaveReplay => {
                self.ask(LobbyRequest::AskReplay);
                self.wants_replay = true;
            }
            Command::ExpectReplay => self.wants_replay = true,
            Command::RefreshReplays => self.replays.refresh(),
            Command::PlayReplay(path) => self.watch(&path, None, settings)?,
            Command::DeleteReplay(path) => self.replays.delete(&path)?,
            Command::Playback(command) => {
                if let Some(session) = &mut self.session {
                    session.control_playback(command);
                }
            }
            Command::Leave => {
                self.leave(None);
                if matches!(self.last.take(), Some(Destination::Server(_))) {
                    self.ask_servers(now);
                }
            }
            Command::Quit | Command::Click | Command::CopyInvitation => {}
        }
        Ok(())
    }

    fn create(
        &self,
        NewWorld { name, seed, mode, is_flat, difficulty, keeps_inventory, setup, generator }: NewWorld,
    ) -> Result<WorldSpec, Report> {
        let seed = Some(seed).filter(|seed| !seed.is_empty()).and_then(|seed| seed.parse().ok());
        let terrain = Some(if is_flat { Terrain::Flat } else { Terrain::Continents });
        let difficulties =
            [Difficulty::Peaceful, Difficulty::Easy, Difficulty::Normal, Difficulty::Hard];
        let difficulty =
            difficulty.and_then(|it| difficulties.get(it).copied()).unwrap_or_default();
        let rules = keeps_inventory.then(|| ("keep_inventory".to_owned(), 1));
        let rules = GameRules::new(difficulty, rules.into_iter().collect());
        let world =
            WorldSpec { seed, mode, terrain, rules, ..WorldSpec::new(self.worlds.create(&name)?) };
        let Some(setup) = setup else { return Ok(world) };
        let world = WorldSpec { game: Some(setup.game.clone()), ..world };
        setup::create(&world, setup, generator, &self.content.library).map(|()| world)
    }

    /// A game on the local network comes and goes, so it is not saved unless the player asks.
    fn join(&mut self, address: &str, settings: &Settings) -> Result<(), Report> {
        if Invitation::is_in(address) {
            let invitation = address.parse().map_err(|_| Report::BadInvitation)?;
            return self.go(Destination::Server(RemoteServer::invited_by(invitation)), settings);
        }
        let server = RemoteServer::new(servers::parse(address)?, Entrance::default(), None);
        self.go(Destination::Server(server), settings)?;
        match self.nearby.entries.iter().any(|entry| entry.address == address) {
            true => Ok(()),
            false => self.servers.remember(address),
        }
    }

    fn ask_servers(&mut self, now: Duration) {
        self.servers.ask_all(&self.dialer, &Trust::FirstUse(self.keys.clone()), now);
    }

    fn trust_new_key(&mut self) -> Result<(), Report> {
        let Some(Destination::Server(server)) = &mut self.last else { return Ok(()) };
        // The new key may be another server's, which could log in to the first with that token.
        server.forget_logins(&self.logins)?;
        let pinned =
            server.new_key.take().map_or(Ok(()), |key| self.keys.pin(&server.address, key));
        pinned.map_err(|cause| Report::FileNotSaved(cause.to_string()))
    }

    pub(super) fn reconnect(&mut self, settings: &Settings) -> Result<(), Report> {
        self.last.clone().map_or(Ok(()), |last| self.go(last, settings))
    }

    fn ask(&mut self, request: LobbyRequest) {
        if let Some(lobby) = self.session.as_mut().and_then(Session::lobby_mut) {
            lobby.ask(request);
        }
    }

    fn open_to_friends(&mut self, settings: &Settings) -> Result<(), Report> {
        let server = self.session.as_mut().and_then(Session::local_server);
        let (Some(server), Some(Destination::World(world))) = (server, &self.last) else {
            return Ok(());
        };
        let owner = worlds::owner_of(&world.dir, &settings.name)?;
        let host = worlds::shown_name(&owner, &settings.name);
        let title = format!("{host} · {}", worlds::name_of(&world.dir));
        server.open_to_friends(&self.host_key, &title)
    }
}

fn failed(cause: anyhow::Error) -> Report {
    Report::WorldFailed(format!("{cause:#}"))
}

//! Real servers on the loopback address, and no window.

mod fixtures;
#[cfg(target_os = "linux")]
mod friends;

use std::{fs, net::Ipv4Addr, time::Instant};

use loam_host::Server;
use loam_mapgen::Terrain;
use loam_net::{Address, QuicListener, ServerKey};
use loam_protocol::{LoginRefusal, Password, TO_SERVER_BYTES_MAX, Token};
use loam_store::{Seed, WorldConfig};
use loam_survival::Survival;
use loam_ui::{
    Command, ContentCommand, GameSetup, MapShelf, Marks, NewWorld, PlaySource, PlaybackCommand,
};
use tempfile::TempDir;

use super::*;
use crate::session::Scene;

/// Only so that a broken test ends.
const TIMEOUT: Duration = Duration::from_secs(120);

struct Rig {
    launcher: Launcher,
    settings: Settings,
    started: Instant,
    home: TempDir,
}

impl Rig {
    fn new() -> Self {
        Self::with_game(Arc::new(Survival))
    }

    fn with_game(games: Arc<dyn GameFactory>) -> Self {
        let home = tempfile::tempdir().unwrap();
        let [settings, servers, server_keys, worlds, screenshots, media_cache] =
            ["settings", "servers", "keys", "worlds", "pictures", "media"]
                .map(|name| home.path().join(name));
        let [logins, host_key, replays] =
            ["logins", "host key", "replays"].map(|name| home.path().join(name));
        let folders = Folders {
            home: home.path().to_owned(),
            data: home.path().to_owned(),
            logins,
            host_key,
            replays,
            skin: home.path().join("skin.png"),
            settings,
            servers,
            server_keys,
            worlds,
            maps: home.path().join("maps"),
            screenshots,
            media_cache,
        };
        let settings = Settings { name: "Ada".to_owned(), view_range: 32, ..Settings::default() };
        Self {
            launcher: Launcher::new(&folders, games).unwrap(),
            settings,
            started: Instant::now(),
            home,
        }
    }

    /// Runs the command, and waits until there is nothing to wait for.
    fn run_command(&mut self, command: Command) {
        self.launcher.run_command(command, &self.settings, self.started.elapsed()).unwrap();
        self.run_until(|launcher| launcher.wait().is_none());
    }

    fn start_server(&self) -> (Server, Address, ServerKey) {
        let key = ServerKey::generate().unwrap();
        let (server, address) = self.start_server_with(&key, "theirs");
        (server, address, key)
    }

    fn start_server_with(&self, key: &ServerKey, folder: &str) -> (Server, Address) {
        let listener =
            QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), key, TO_SERVER_BYTES_MAX).unwrap();
        let address = Address::from(listener.address());
        let world = WorldSpec {
            terrain: Some(Terrain::Flat),
            ..WorldSpec::new(self.home.path().join(folder))
        };
        let mut settings = loam_host::Settings::default();
        (settings.accounts.guests, settings.backup.every_minutes) =
            (loam_host::Guests::Loopback, 0);
        let server = Server::start(Arc::new(Survival), world, settings, Box::new(listener));
        assert_eq!(server.wait(), loam_host::Report::Ready);
        (server, address)
    }

    fn create_flat_world(&mut self) {
        let (name, seed) = ("Plain".to_owned(), "moss".to_owned());
        let world = NewWorld { name, seed, is_flat: true, ..NewWorld::default() };
        self.run_command(Command::CreateWorld(world));
    }

    fn login_need(&mut self) -> LoginRefusal {
        let Some(Alert::Disconnected(disconnect)) = self.launcher.alerts.pop() else {
            panic!("it has not ended")
        };
        disconnect.login_need().unwrap_or_else(|| panic!("{disconnect:?}"))
    }

    fn run_until(&mut self, is_done: impl Fn(&mut Launcher) -> bool) {
        while !is_done(&mut self.launcher) {
            assert!(self.started.elapsed() < TIMEOUT);
            self.launcher.step(&|| self.started.elapsed(), &Intent::default(), &self.settings);
            thread::sleep(Duration::from_millis(2));
        }
    }
}

#[test]
fn a_luanti_world_is_found_and_its_import_fails_with_the_cause_and_leaves_no_world() {
    let mut player = Rig::new();
    let old = player.home.path().join(".minetest/worlds/old");
    fs::create_dir_all(&old).unwrap();
    fs::write(old.join("world.mt"), "world_name = Farm\nbackend = redis").unwrap();
    player.run_command(Command::FindImportable);
    assert!(player.launcher.listings().importable.iter().any(|world| world.name == "Farm"));
    let dir = "~/.minetest/worlds/old".into();
    player.run_command(Command::ImportWorld { dir, keeps_game: true, game: None });
    let alert = player.launcher.alerts.pop();
    assert!(
        matches!(alert, Some(Alert::Report(Report::ImportFailed(it))) if it.contains("--migrate"))
    );
    assert_eq!(player.launcher.listings().worlds, []);
}

#[test]
fn a_new_world_is_kept_and_knows_its_player_under_another_name() {
    let mut player = Rig::new();
    player.create_flat_world();
    player.run_until(|launcher| {
        let lobby = launcher.session.as_mut().and_then(Session::lobby_mut);
        lobby.is_some_and(|lobby| lobby.choices.maps == ["Plain"])
    });
    player.launcher.play_mut().unwrap().select(4);
    player.run_until(|launcher| launcher.play_mut().unwrap().unanswered_actions() == 0);
    player.run_command(Command::Leave);

    let dir = player.launcher.listings().worlds[0].dir.clone();
    assert_eq!(
        WorldConfig::read(&dir).unwrap().map(|config| config.seed),
        "moss".parse::<Seed>().ok()
    );
    player.settings.name = "Grace".to_owned();
    player.run_command(Command::PlayWorld(dir));
    assert_eq!(player.launcher.play_mut().unwrap().selected(), 4);
    assert_eq!(player.launcher.session.as_mut().unwrap().lobby_mut().unwrap().name.as_str(), "Ada");
    assert!(player.launcher.alerts.is_empty());
    player.launcher.finish().unwrap();
}

#[test]
fn silence_at_an_invitation_suggests_opening_the_world() {
    let code = loam_protocol::InvitationCode([7; 12]);
    let invitation = Invitation { addresses: Vec::new(), key: [1; 32], code, world: 1 };
    let mut disconnect = loam_client::Disconnect::from(loam_net::CloseReason::NoAnswer);
    RemoteServer::invited_by(invitation).explain(&mut disconnect);
    assert_eq!(disconnect.reason, Report::InvitationUnanswered.text());
}

#[test]
fn a_world_that_cannot_open_is_reported_by_its_file() {
    let mut player = Rig::new();
    fs::write(player.home.path().join("world.toml"), "seed = ").unwrap();
    player.run_command(Command::PlayWorld(player.home.path().to_owned()));
    let alerts = &player.launcher.alerts[..];
    assert!(
        matches!(alerts, [Alert::Report(Report::WorldFailed(cause))] if cause.contains("world.toml"))
    );
}

/// The bundled game under one mode of its own, which makes it another game to a world.
struct OtherGame;

impl GameFactory for OtherGame {
    fn modes(&self) -> &[&str] {
        &["other"]
    }

    fn make(&self, _mode: &str, world: &Path) -> Result<Box<dyn loam_sim::Game>, String> {
        Survival.make("creative", world)
    }
}

#[test]
fn a_world_opens_only_under_the_game_that_made_it() {
    let mut maker = Rig::with_game(Arc::new(OtherGame));
    assert!(maker.launcher.listings().modes == ["other"] && !maker.launcher.listings().can_import);
    maker.create_flat_world();
    assert!(maker.launcher.play_mut().is_some());
    maker.run_command(Command::Leave);

    let mut player = Rig::new();
    player.run_command(Command::PlayWorld(maker.launcher.listings().worlds[0].dir.clone()));
    let alerts = &player.launcher.alerts[..];
    assert!(
        matches!(alerts, [Alert::Report(Report::WorldFailed(cause))] if cause.contains("other"))
    );
}

#[test]
fn a_changed_key_is_refused_until_it_is_trusted() {
    let mut player = Rig::new();
    let (_server, address, key) = player.start_server();
    player.launcher.keys.pin(&address, ServerKey::generate().unwrap().fingerprint()).unwrap();
    let other_name = "Grace".parse().unwrap();
    player.launcher.logins.set(&address, &other_name, Some(Token([7; 32]))).unwrap();

    player.run_command(Command::Join(address.to_string()));
    let new_key = Some(key.fingerprint());
    assert!(
        matches!(player.launcher.alerts.pop(), Some(Alert::Disconnected(disconnect)) if disconnect.new_key == new_key)
    );
    player.run_command(Command::TrustNewKey);
    assert!(player.launcher.play_mut().is_some());
    assert_eq!(player.launcher.logins.token(&address, &other_name), Ok(None));
}

#[test]
fn maps_go_with_the_servers_key_and_not_with_its_address() {
    let mut player = Rig::new();
    let (_first, old_address, key) = player.start_server();
    let (_moved, new_address) = player.start_server_with(&key, "moved");
    let (_other, other_address) =
        player.start_server_with(&ServerKey::generate().unwrap(), "other");
    let marks = Marks { deaths: vec![[1, 2, 3]], ..Marks::default() };
    let map = |player: &Rig| player.launcher.maps().unwrap().open(1);
    player.run_command(Command::Join(old_address.to_string()));
    map(&player).write_marks(&marks).unwrap();
    player.run_command(Command::Leave);
    player.run_command(Command::Join(new_address.to_string()));
    assert_eq!(map(&player).read_marks(), Ok(marks));
    player.run_command(Command::Leave);

    // Another server has taken over an address at which the first was known.
    player.launcher.keys.pin(&other_address, key.fingerprint()).unwrap();
    player.run_command(Command::Join(other_address.to_string()));
    player.run_command(Command::TrustNewKey);
    assert_eq!(map(&player).read_marks(), Ok(Marks::default()));
}

#[test]
fn a_login_is_remembered_by_its_token_until_that_is_refused_or_revoked() {
    let mut player = Rig::new();
    let ((_server, address, _), name) = (player.start_server(), "Ada".parse().unwrap());
    let log_in = |password: &str| Command::LogIn(Password(password.to_owned()));
    let token = |player: &Rig| player.launcher.logins.token(&address, &name).unwrap();
    player.run_command(Command::Join(address.to_string()));
    player.run_command(log_in("moss and clay"));
    assert!(token(&player).is_some());
    assert!(!fs::read_to_string(&player.launcher.logins.0).unwrap().contains("moss"));

    player.run_command(Command::Leave);
    player.run_command(Command::Join(address.to_string()));
    assert!(!player.launcher.session.as_mut().unwrap().lobby_mut().unwrap().is_guest);
    player.run_command(Command::Leave);
    player.launcher.logins.set(&address, &name, Some(Token([0; 32]))).unwrap();
    player.run_command(Command::Join(address.to_string()));
    assert_eq!((player.login_need(), token(&player)), (LoginRefusal::Password, None));
    player.run_command(log_in("clay and moss"));
    assert_eq!(player.login_need(), LoginRefusal::AnotherTry);

    player.run_command(log_in("moss and clay"));
    assert!(token(&player).is_some());
    player.run_command(Command::LogOut);
    player.run_until(|launcher| launcher.session.is_none());
    assert_eq!(token(&player), None);
}

#[test]
fn a_replay_is_saved_listed_and_played_with_no_server() {
    let mut player = Rig::new();
    player.create_flat_world();
    player.run_command(Command::SaveReplay);
    player.run_until(|launcher| !launcher.alerts.is_empty());
    assert!(matches!(player.launcher.alerts.pop(), Some(Alert::Report(Report::ReplaySaved(_)))));
    player.run_command(Command::Leave);
    player.run_command(Command::RefreshReplays);
    let path = player.launcher.listings().replays[0].path.clone();
    player.run_command(Command::PlayReplay(path.clone()));
    player.run_command(Command::Playback(PlaybackCommand::Seek(Duration::MAX)));
    player.run_until(|launcher| {
        let scene = launcher.session.as_mut().unwrap().scene();
        matches!(scene, Some(Scene::World(_, PlaySource::Replay(it))) if it.position == it.length)
    });

    player.run_command(Command::Leave);
    let file = fs::read(&path).unwrap();
    fs::write(&path, &file[..file.len() / 2]).unwrap();
    player.run_command(Command::PlayReplay(path));
    assert!(matches!(player.launcher.alerts[..], [Alert::Report(Report::ReplayUnreadable(..))]));
}

#[test]
fn a_world_whose_mod_fails_keeps_its_choices_and_opens_once_that_is_off() {
    let mut player = Rig::with_game(Arc::new(loam_lua::WithLuaGames(Survival)));
    fs::create_dir(player.home.path().join("bad")).unwrap();
    fs::write(player.home.path().join("bad/init.lua"), "error('no')").unwrap();
    player.run_command(Command::Content(ContentCommand::InstallPath("~/bad".into())));
    player.run_until(|launcher| launcher.content.is_idle());
    let alert = player.launcher.alerts.pop();
    assert!(matches!(alert, Some(Alert::Report(Report::Installed(it))) if it == "bad"));

    let (game, mods) = ("minetest_game".to_owned(), ["bad".to_owned()].into());
    player.run_command(Command::CreateWorld(NewWorld {
        name: "Modded".to_owned(),
        seed: "7".to_owned(),
        mode: Some("creative".to_owned()),
        setup: Some(GameSetup { game, mods, ..GameSetup::default() }),
        generator: Some("flat".to_owned()),
        ..NewWorld::default()
    }));
    let alert = player.launcher.alerts.pop();
    assert!(
        matches!(alert, Some(Alert::Report(Report::WorldFailed(it))) if it.contains("mod bad"))
    );

    let WorldEntry { dir, setup, .. } = player.launcher.listed[0].clone();
    let setup = GameSetup { mods: [].into(), ..setup.unwrap() };
    assert_eq!(setup.settings["mg_name"], "flat");
    player.run_command(Command::SetUpWorld(dir.clone(), setup));
    player.run_command(Command::PlayWorld(dir.clone()));
    assert!(player.launcher.play_mut().is_some());
    player.launcher.finish().unwrap();
    let WorldConfig { game, mode, seed, .. } = WorldConfig::read(&dir).unwrap().unwrap();
    assert_eq!((game.as_deref(), &*mode, seed), (Some("minetest_game"), "creative", Seed(7)));
}

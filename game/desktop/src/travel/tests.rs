//! Real servers on the loopback address, and no window.

use std::{fs, net::Ipv4Addr, time::Instant};

use loam_host::Server;
use loam_mapgen::Terrain;
use loam_net::{Address, QuicListener, ServerKey};
use loam_protocol::{LoginNeed, Password, TO_SERVER_BYTES_MAX, Token};
use loam_store::{Seed, WorldConfig};
use loam_survival::Survival;
use loam_ui::{Command, NewWorld, Steering, Venue};
use tempfile::TempDir;

use super::*;
use crate::session::Scene;

/// Only so that a broken test ends.
const PATIENCE: Duration = Duration::from_secs(120);

struct Traveller {
    travel: Travel,
    settings: Settings,
    started: Instant,
    home: TempDir,
}

impl Traveller {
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
            logins,
            host_key,
            replays,
            settings,
            servers,
            server_keys,
            worlds,
            screenshots,
            media_cache,
        };
        let settings = Settings { name: "Ada".to_owned(), view_range: 32, ..Settings::default() };
        Self {
            travel: Travel::new(&folders, games).unwrap(),
            settings,
            started: Instant::now(),
            home,
        }
    }

    /// Obeys, and waits until there is nothing to wait for.
    fn obey(&mut self, command: Command) {
        self.travel.obey(command, &self.settings, self.started.elapsed()).unwrap();
        self.run_until(|travel| travel.wait().is_none());
    }

    fn start_server(&self) -> (Server, Address, ServerKey) {
        let key = ServerKey::generate().unwrap();
        let listener =
            QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), &key, TO_SERVER_BYTES_MAX).unwrap();
        let address = Address::from(listener.address());
        let world = WorldSpec {
            terrain: Some(Terrain::Flat),
            ..WorldSpec::new(self.home.path().join("theirs"))
        };
        let mut settings = loam_host::Settings::default();
        (settings.accounts.guests, settings.backup.every_minutes) =
            (loam_host::Guests::Loopback, 0);
        let server = Server::start(Arc::new(Survival), world, settings, Box::new(listener));
        assert_eq!(server.wait(), loam_host::Report::Ready);
        (server, address, key)
    }

    fn create_flat_world(&mut self) {
        let (name, seed) = ("Plain".to_owned(), "moss".to_owned());
        self.obey(Command::CreateWorld(NewWorld { name, seed, mode: None, is_flat: true }));
    }

    fn login_need(&mut self) -> LoginNeed {
        let Some(Trouble::Ended(ending)) = self.travel.troubles.pop() else {
            panic!("it has not ended")
        };
        ending.login_need().unwrap_or_else(|| panic!("{ending:?}"))
    }

    fn run_until(&mut self, is_done: impl Fn(&mut Travel) -> bool) {
        while !is_done(&mut self.travel) {
            assert!(self.started.elapsed() < PATIENCE);
            self.travel.step(&|| self.started.elapsed(), &Intent::default(), &self.settings);
            thread::sleep(Duration::from_millis(2));
        }
    }
}

#[test]
fn a_luanti_world_is_found_and_its_import_fails_with_the_cause_and_leaves_no_world() {
    let mut player = Traveller::new();
    let old = player.home.path().join(".minetest/worlds/old");
    fs::create_dir_all(&old).unwrap();
    fs::write(old.join("world.mt"), "world_name = Farm\nbackend = redis").unwrap();
    player.obey(Command::FindImportable);
    assert!(player.travel.listings().importable.iter().any(|it| it.name == "Farm"));
    player.obey(Command::ImportWorld("~/.minetest/worlds/old".into()));
    let trouble = player.travel.troubles.pop();
    assert!(
        matches!(trouble, Some(Trouble::Report(Report::ImportFailed(it))) if it.contains("--migrate"))
    );
    assert_eq!(player.travel.listings().worlds, []);
}

#[test]
fn a_new_world_is_kept_and_knows_its_player_under_another_name() {
    let mut player = Traveller::new();
    player.create_flat_world();
    player.run_until(|travel| {
        let lobby = travel.session.as_mut().and_then(Session::lobby_mut);
        lobby.is_some_and(|it| it.choices.maps == ["Plain"])
    });
    player.travel.play_mut().unwrap().select(4);
    player.run_until(|travel| travel.play_mut().unwrap().unanswered_actions() == 0);
    player.obey(Command::Leave);

    let dir = player.travel.listings().worlds[0].dir.clone();
    assert_eq!(
        WorldConfig::read(&dir).unwrap().map(|config| config.seed),
        "moss".parse::<Seed>().ok()
    );
    player.settings.name = "Grace".to_owned();
    player.obey(Command::PlayWorld(dir));
    assert_eq!(player.travel.play_mut().unwrap().selected(), 4);
    assert!(player.travel.troubles.is_empty());
    player.travel.finish().unwrap();
}

#[test]
fn a_world_that_cannot_open_is_reported_by_its_file() {
    let mut player = Traveller::new();
    fs::write(player.home.path().join("world.toml"), "seed = ").unwrap();
    player.obey(Command::PlayWorld(player.home.path().to_owned()));
    let troubles = &player.travel.troubles[..];
    assert!(
        matches!(troubles, [Trouble::Report(Report::WorldFailed(cause))] if cause.contains("world.toml"))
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
    let mut maker = Traveller::with_game(Arc::new(OtherGame));
    assert!(maker.travel.listings().modes == ["other"] && !maker.travel.listings().can_import);
    maker.create_flat_world();
    assert!(maker.travel.play_mut().is_some());
    maker.obey(Command::Leave);

    let mut player = Traveller::new();
    player.obey(Command::PlayWorld(maker.travel.listings().worlds[0].dir.clone()));
    let troubles = &player.travel.troubles[..];
    assert!(
        matches!(troubles, [Trouble::Report(Report::WorldFailed(cause))] if cause.contains("other"))
    );
}

#[test]
fn a_changed_key_is_refused_until_it_is_trusted() {
    let mut player = Traveller::new();
    let (_server, address, key) = player.start_server();
    player.travel.keys.pin(&address, ServerKey::generate().unwrap().fingerprint()).unwrap();

    player.obey(Command::Join(address.to_string()));
    let new_key = Some(key.fingerprint());
    assert!(
        matches!(player.travel.troubles.pop(), Some(Trouble::Ended(ending)) if ending.new_key == new_key)
    );
    player.obey(Command::TrustNewKey);
    assert!(player.travel.play_mut().is_some());
}

#[test]
fn a_login_is_remembered_by_its_token_until_that_is_refused_or_revoked() {
    let mut player = Traveller::new();
    let ((_server, address, _), name) = (player.start_server(), "Ada".parse().unwrap());
    let log_in = |password: &str| Command::LogIn(Password(password.to_owned()));
    let token = |player: &Traveller| player.travel.logins.token(&address, &name).unwrap();
    player.obey(Command::Join(address.to_string()));
    player.obey(log_in("moss and clay"));
    assert!(token(&player).is_some());
    assert!(!fs::read_to_string(&player.travel.logins.0).unwrap().contains("moss"));

    player.obey(Command::Leave);
    player.obey(Command::Join(address.to_string()));
    assert!(!player.travel.session.as_mut().unwrap().lobby_mut().unwrap().is_guest);
    player.obey(Command::Leave);
    player.travel.logins.set(&address, &name, Some(Token([0; 32]))).unwrap();
    player.obey(Command::Join(address.to_string()));
    assert_eq!((player.login_need(), token(&player)), (LoginNeed::Password, None));
    player.obey(log_in("clay and moss"));
    assert_eq!(player.login_need(), LoginNeed::AnotherTry);

    player.obey(log_in("moss and clay"));
    assert!(token(&player).is_some());
    player.obey(Command::LogOut);
    player.run_until(|travel| travel.session.is_none());
    assert_eq!(token(&player), None);
}

#[test]
fn a_replay_is_saved_listed_and_played_with_no_server() {
    let mut player = Traveller::new();
    player.create_flat_world();
    player.obey(Command::SaveReplay);
    player.run_until(|travel| !travel.troubles.is_empty());
    assert!(matches!(player.travel.troubles.pop(), Some(Trouble::Report(Report::ReplaySaved(_)))));
    player.obey(Command::Leave);
    player.obey(Command::RefreshReplays);
    let path = player.travel.listings().replays[0].path.clone();
    player.obey(Command::PlayReplay(path.clone()));
    player.obey(Command::Steer(Steering::Seek(Duration::MAX)));
    player.run_until(|travel| {
        let scene = travel.session.as_mut().unwrap().scene();
        matches!(scene, Some(Scene::World(_, Venue::Replay(it))) if it.position == it.length)
    });

    player.obey(Command::Leave);
    let file = fs::read(&path).unwrap();
    fs::write(&path, &file[..file.len() / 2]).unwrap();
    player.obey(Command::PlayReplay(path));
    assert!(matches!(player.travel.troubles[..], [Trouble::Report(Report::ReplayUnreadable(..))]));
}

/// Multicast DNS speaks on every interface, so this runs again where there is only the loopback one.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs unshare, ip and the right to make a network namespace"]
fn a_friend_finds_an_opened_world_and_joins_it() {
    const ISOLATED: &str = "LOAM_TEST_IS_ISOLATED";
    if std::env::var_os(ISOLATED).is_none() {
        let isolated = |script: &str| {
            let mut command = std::process::Command::new("unshare");
            let script = format!("PATH=$PATH:/usr/sbin; ip link set lo up && {script}");
            command.args(["--map-root-user", "--net", "sh", "-c", &script]);
            command
                .args([std::env::current_exe().unwrap(), thread::current().name().unwrap().into()]);
            command.env(ISOLATED, "").status().is_ok_and(|status| status.success())
        };
        assert!(
            isolated("true"),
            "this needs unshare, ip and the right to make a network namespace"
        );
        return assert!(isolated(r#"exec "$0" --include-ignored --exact "$1""#));
    }
    let (mut host, mut friend) = (Traveller::new(), Traveller::new());
    host.create_flat_world();
    host.obey(Command::OpenToFriends);
    assert!(!host.travel.can_pause() && host.travel.host_key.exists());
    let look_for = |count| {
        move |travel: &mut Travel| {
            travel.nearby.look(true);
            travel.nearby.entries.len() == count
        }
    };
    friend.run_until(look_for(1));
    let found = friend.travel.listings().nearby[0].clone();
    assert_eq!(
        (&*found.address, found.reach),
        ("127.0.0.1:30100", loam_ui::Reach::Nearby("Ada · Plain".to_owned()))
    );
    friend.settings.name = "Bob".to_owned();
    friend
        .travel
        .obey(Command::Join(found.address), &friend.settings, friend.started.elapsed())
        .unwrap();
    friend.run_until(|travel| matches!(travel.wait(), Some(Wait::AwaitingHost)));
    host.run_until(|travel| {
        !travel.session.as_mut().unwrap().lobby_mut().unwrap().knocks.is_empty()
    });
    host.travel.play_mut().unwrap().say("/admit Bob");
    host.run_until(|travel| {
        travel.session.as_mut().unwrap().lobby_mut().unwrap().knocks.is_empty()
    });
    friend.run_until(|travel| travel.wait().is_none());
    assert!(friend.travel.play_mut().is_some());
    host.obey(Command::Leave);
    friend.run_until(look_for(0));
}

#[test]
fn the_files_of_loam_0_1_are_read_whole() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/loam-0.1");
    let address = Address::parse("127.0.0.1:31560", 0).unwrap();
    let (servers, report) = Servers::load(dir.join("servers.toml"));
    assert!(report.is_none() && servers.entries[0].address == address.to_string());
    let logins = Logins(dir.join("logins.toml"));
    assert_eq!(
        logins.token(&address, &"ann".parse().unwrap()).unwrap().unwrap().0[..2],
        [0x5a, 0x01]
    );
    let settings: Settings =
        crate::kept::KeptFile::new(dir.join("settings.toml")).read().unwrap().unwrap();
    assert_eq!((&*settings.name, settings.view_range), ("Player7970", 64));
    assert_eq!(Worlds(dir.join("worlds")).list().len(), 1);
}

//! Real servers on the loopback address, and no window.

use std::{net::Ipv4Addr, time::Instant};

use loam_host::Server;
use loam_net::{QuicListener, ServerKey};
use loam_protocol::TO_SERVER_BYTES_MAX;
use loam_store::{Seed, WorldConfig};
use tempfile::TempDir;

use super::*;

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
        let home = tempfile::tempdir().unwrap();
        let [settings, servers, server_keys, worlds, screenshots, media_cache] =
            ["settings", "servers", "keys", "worlds", "pictures", "media"]
                .map(|name| home.path().join(name));
        let folders = Folders { settings, servers, server_keys, worlds, screenshots, media_cache };
        let settings = Settings { name: "Ada".to_owned(), view_range: 32, ..Settings::default() };
        Self { travel: Travel::new(&folders).unwrap(), settings, started: Instant::now(), home }
    }

    /// Obeys, and waits until there is nothing to wait for.
    fn obey(&mut self, command: Command) {
        self.travel.obey(command, &self.settings, self.started.elapsed()).unwrap();
        self.run_until(|travel| travel.wait().is_none());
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
fn a_new_world_is_kept_and_knows_its_player_under_another_name() {
    let mut player = Traveller::new();
    let world =
        NewWorld { name: "Plain".to_owned(), seed: "moss".to_owned(), mode: None, is_flat: true };
    player.obey(Command::CreateWorld(world));
    player.travel.play_mut().unwrap().select(4);
    player.run_until(|travel| travel.play_mut().unwrap().unanswered_actions() == 0);
    player.obey(Command::Leave);

    let dir = player.travel.lobby().worlds[0].dir.clone();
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
    std::fs::write(player.home.path().join("world.toml"), "seed = ").unwrap();
    player.obey(Command::PlayWorld(player.home.path().to_owned()));
    let troubles = &player.travel.troubles[..];
    assert!(
        matches!(troubles, [Trouble::Report(Report::WorldFailed(cause))] if cause.contains("world.toml"))
    );
}

#[test]
fn a_changed_key_is_refused_until_it_is_trusted() {
    let mut player = Traveller::new();
    let key = ServerKey::generate().unwrap();
    let listener =
        QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), &key, TO_SERVER_BYTES_MAX).unwrap();
    let address = Address::from(listener.address());
    let world = WorldSpec {
        terrain: Some(Terrain::Flat),
        ..WorldSpec::new(player.home.path().join("theirs"))
    };
    let server = Server::start(Arc::new(Survival), world, Default::default(), Box::new(listener));
    assert_eq!(server.wait(), loam_host::Report::Ready);
    player.travel.keys.pin(&address, ServerKey::generate().unwrap().fingerprint()).unwrap();

    player.obey(Command::Join(address.to_string()));
    let new_key = Some(key.fingerprint());
    assert!(
        matches!(player.travel.troubles.pop(), Some(Trouble::Ended(ending)) if ending.new_key == new_key)
    );
    player.obey(Command::TrustNewKey);
    assert!(player.travel.play_mut().is_some());
}

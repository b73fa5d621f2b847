//! What an operator sets and watches: scheduled backups, health, and stuck ticks.

use std::{
    path::Path,
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

use loam_host::{Report, Server, Settings, WorldSpec};
use loam_mapgen::Terrain;
use loam_net::PretendNetwork;
use loam_sim::{Content, Ctx, Game, GameFactory, Phase};
use loam_store::Backups;

use crate::{
    game::{FLAW, Sandbox},
    rig::Rig,
};

fn watched() -> Settings {
    Settings { metrics: Some(([127, 0, 0, 1], 0).into()), ..crate::rig::settings() }
}

fn backups(rig: &Rig) -> Vec<u32> {
    let list = Backups::open_to_read(&rig.dir.path().join("backups")).map(|it| it.list());
    list.unwrap_or_default().iter().map(|backup| backup.id).collect()
}

#[test]
fn backups_are_made_on_schedule_and_only_the_newest_are_kept() {
    let mut settings = watched();
    (settings.backup.every_minutes, settings.backup.keep) = (1, 2);
    let mut rig = Rig::with(settings.clone());
    rig.run(59 * 20);
    assert_eq!(backups(&rig), [1]);
    rig.run(63 * 20);
    assert_eq!(backups(&rig), [2, 3]);

    // A restart does not make one early, which in a loop of restarts would push all others out.
    settings.backup.every_minutes = 600;
    let mut rig = rig.restart_with(settings);
    rig.run(40);
    assert_eq!(backups(&rig), [2, 3]);
    assert!(rig.host.monitor().metrics().unwrap().last_backup_at.is_some());

    let seat = rig.join("ann");
    rig.order("op ann");
    assert!(rig.say(seat, "/backup elsewhere").starts_with("Only the console can name a folder"));
    rig.say(seat, "/backup");
    rig.until("it is made", |rig| backups(rig) == [3, 4]);
}

#[test]
fn a_backup_that_fails_and_a_room_that_crashes_show_in_the_figures() {
    let mut settings = watched();
    (settings.backup.every_minutes, settings.backup.dir) = (1, "world.toml".into());
    let mut rig = Rig::with(settings);
    rig.run(40);
    let monitor = rig.host.monitor();
    assert!(monitor.metrics().unwrap().is_backup_failing);
    assert_eq!(monitor.problems(), [""; 0]);
    rig.world().storage.insert(FLAW.to_owned(), Vec::new());
    rig.run(40);
    assert_eq!(monitor.problems(), ["the room main has failed"]);
}

/// Its rules wait in one phase, until the channel ends.
#[derive(Clone)]
struct Sticky(Phase, Arc<Mutex<mpsc::Receiver<()>>>);

impl GameFactory for Sticky {
    fn modes(&self) -> &[&str] {
        &["sticky"]
    }

    fn make(&self, _: &str, _: &Path) -> Result<Box<dyn Game>, String> {
        Ok(Box::new(self.clone()))
    }
}

impl Game for Sticky {
    fn content(&self) -> Content {
        let rules = Sandbox.make("sandbox", Path::new("")).expect("it has that mode");
        Content { hooks_generation: false, ..rules.content() }
    }

    fn on_phase(&self, _: &mut Ctx, phase: Phase) {
        if phase == self.0 {
            _ = self.1.lock().map(|release| release.recv());
        }
    }
}

#[test]
fn a_stuck_room_is_named_with_its_phase() {
    let check = |phase: Phase| {
        let (dir, mut settings) = (tempfile::tempdir().unwrap(), crate::rig::settings());
        settings.tick.stuck_after_s = 1;
        let world = WorldSpec { terrain: Some(Terrain::Flat), ..WorldSpec::new(dir.path()) };
        let (release, released) = mpsc::channel();
        let game = Arc::new(Sticky(phase, Arc::new(Mutex::new(released))));
        let server = Server::start(game, world, settings, Box::new(PretendNetwork::new(1)));
        let _release = release;
        assert_eq!(server.wait(), Report::Ready);
        let is_seen = (0..1200).any(|_| {
            std::thread::sleep(Duration::from_millis(50));
            server
                .monitor()
                .stalls()
                .iter()
                .any(|it| it.place == "the room main" && it.phase == phase.name())
        });
        assert!(is_seen, "{phase:?}: {:?}", server.monitor().stalls());
    };
    std::thread::scope(|scope| {
        for phase in [Phase::Players, Phase::FluidTicks, Phase::NodeTimers] {
            scope.spawn(move || check(phase));
        }
    });
}

use std::time::Duration;

use loam_client::{Intent, Replay};
use loam_formats::Recording;
use loam_protocol::{Follow, LobbyRequest};
use loam_voxel::NodePos;

use crate::{
    lobby::draft,
    rig::{Rig, TICK, options},
};

struct Viewer {
    replay: Replay,
    now: Duration,
}

impl Viewer {
    fn of(file: &[u8]) -> Self {
        let recording = Recording::from_file(file).expect("it is a replay");
        let mut replay = Replay::new(recording, &options("viewer")).expect("it plays");
        replay.is_paused = true;
        let mut viewer = Self { replay, now: Duration::ZERO };
        viewer.run(2);
        viewer
    }

    fn saved_by(rig: &mut Rig, command: &str) -> Self {
        let reply = rig.command(command);
        Self::of(
            &std::fs::read(reply.strip_prefix("saved ").expect(&reply)).expect("the file is there"),
        )
    }

    fn run(&mut self, frames: usize) {
        for _ in 0..frames {
            self.now += TICK;
            self.replay.step(&|| self.now, &Intent::default()).expect("it plays");
        }
    }

    fn seek(&mut self, position: Duration) {
        self.replay.seek(position).expect("it seeks");
        self.run(1);
    }

    fn lamps(&self) -> usize {
        let terrain = self.replay.play().terrain();
        (0..20).filter(|&x| terrain.def_at(NodePos::new(x, 12, 3)).name == "test:lamp").count()
    }

    #[track_caller]
    fn assert_shows_the_same_as(&self, rig: &mut Rig, seat: usize) {
        let (shown, live) = (self.replay.play().terrain().map, rig.play(seat).terrain().map);
        let shared: Vec<_> =
            shown.blocks().filter_map(|(pos, it)| Some((pos, it, live.block(pos)?))).collect();
        assert!(shared.len() > 100);
        for (pos, one, other) in shared {
            assert!(
                one.content == other.content
                    && one.param2 == other.param2
                    && one.light == other.light,
                "block {pos}"
            );
        }
    }
}

/// One lamp a second.
fn light_lamps(rig: &mut Rig, count: i32) {
    for x in 0..count {
        let due = rig.now + 20 * TICK;
        rig.order(&format!("setnode {x} 12 3 lamp"));
        rig.until("a second has passed", |rig| rig.now >= due);
    }
}

#[test]
fn a_replay_plays_pauses_speeds_up_and_seeks_both_ways() {
    let mut rig = Rig::new();
    let ann = rig.join("ann");
    light_lamps(&mut rig, 10);
    rig.order("tp ann 5 9 -5");
    rig.order("fill -9 9 -20 9 30 -12 stone");
    rig.settle(ann);
    let mut viewer = Viewer::saved_by(&mut rig, "replay save");
    viewer.run(50);
    assert_eq!((viewer.lamps(), viewer.replay.position()), (0, Duration::ZERO));
    viewer.replay.is_paused = false;
    viewer.run(60);
    let lit = viewer.lamps();
    viewer.replay.set_speed(4.0);
    viewer.run(20);
    assert_eq!(viewer.lamps(), lit + 4);
    viewer.replay.play_mut().follow(Follow::Next);
    viewer.run(100);
    assert_eq!(viewer.replay.position(), viewer.replay.length());
    let play = viewer.replay.play();
    assert!(
        play.position_of(play.following().unwrap())
            .unwrap()
            .distance(rig.play(ann).body().position)
            < 0.01
    );
    viewer.assert_shows_the_same_as(&mut rig, ann);
    viewer.replay.is_paused = true;
    viewer.seek(Duration::from_secs(3));
    assert_eq!(viewer.lamps(), lit);
    viewer.seek(Duration::MAX);
    viewer.assert_shows_the_same_as(&mut rig, ann);
}

#[test]
fn old_history_is_folded_into_the_keyframe() {
    let mut settings = crate::rig::settings();
    settings.history.minutes = 1;
    let mut rig = Rig::with(settings);
    let ann = rig.join("ann");
    light_lamps(&mut rig, 15);
    rig.run(70 * 20);
    light_lamps(&mut rig, 20);
    let mut viewer = Viewer::saved_by(&mut rig, "replay save short");
    assert!((60..62).contains(&viewer.replay.length().as_secs()));
    assert_eq!(viewer.lamps(), 15);
    viewer.seek(Duration::MAX);
    viewer.assert_shows_the_same_as(&mut rig, ann);
    assert!(rig.command("replay save short").contains("exists"));
}

#[test]
fn a_player_is_sent_the_last_match_and_not_the_one_being_played() {
    let (mut rig, _, bob) = Rig::duel(draft("arena"));
    rig.start_match(bob);
    light_lamps(&mut rig, 3);
    assert!(rig.ask(bob, LobbyRequest::AskReplay).unwrap().starts_with("There is no replay"));
    rig.order("travel next?mode=duel");
    assert!(rig.say(bob, "/replay save /tmp/anywhere").starts_with("Only the console"));
    assert_eq!(rig.ask(bob, LobbyRequest::AskReplay), None);
    rig.until("the file has come", |rig| rig.lobby(bob).replay_progress() == Some(1.0));
    let mut viewer = Viewer::of(&rig.lobby(bob).take_replay().unwrap());
    viewer.seek(Duration::MAX);
    assert_eq!(
        (viewer.replay.play().world_name(), viewer.replay.mode(), viewer.lamps()),
        ("arena", "duel", 3)
    );
}

#[test]
fn a_replay_shows_the_border_where_it_stood() {
    let mut rig = Rig::new();
    rig.join("ann");
    rig.order("worldborder set 100");
    rig.run(40);
    rig.order("worldborder set 20 10");
    rig.run(100);
    let live = rig.world().border().unwrap().walls.radius;
    let mut viewer = Viewer::saved_by(&mut rig, "replay save");
    let radius = |viewer: &Viewer| viewer.replay.play().border().map(|it| it.walls.radius);
    viewer.replay.is_paused = false;
    viewer.run(400);
    assert!((radius(&viewer).unwrap() - live).abs() < 1.5, "{:?} {live}", radius(&viewer));
    viewer.replay.is_paused = true;
    viewer.seek(viewer.replay.length() - Duration::from_secs(6));
    assert_eq!(radius(&viewer), Some(50.0));
    viewer.seek(Duration::ZERO);
    assert_eq!(radius(&viewer), None);
}

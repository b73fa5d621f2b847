use std::time::Duration;

use glam::DVec3;
use loam_client::Options;
use loam_host::Overload;
use loam_protocol::Figure;
use loam_sim::Entity;
use loam_voxel::NodePos;
use serde_json::Value;

use crate::rig::{Rig, options};

fn spawn(rig: &mut Rig, kind: &str, place: [f64; 3]) {
    rig.world()
        .entities_mut()
        .spawn(Entity::new(kind, Figure::Hidden, DVec3::from(place)))
        .expect("there is room");
}

#[test]
fn an_overloaded_room_gives_things_up_in_order_and_takes_them_back() {
    let mut rig = Rig::new();
    let seat = rig.join_with(Options { view_range: 96, ..options("ann") }, Default::default());
    spawn(&mut rig, "far", [90.0, 8.5, 0.0]);
    rig.run(3);
    assert_eq!(rig.play(seat).entities().count(), 1);
    rig.tick_cost = Duration::from_millis(49);
    let steps = [Overload::Generation, Overload::ViewRange, Overload::FarEntities];
    for step in steps {
        let before = rig.stats().overload;
        rig.until("it gives something up", |rig| rig.stats().overload != before);
        assert_eq!(rig.stats().overload, step);
    }
    rig.run(2);
    assert_eq!(rig.play(seat).entities().count(), 0);
    rig.order("tp ann 5000 9 0");
    spawn(&mut rig, "far", [5090.0, 8.5, 0.0]);
    rig.run(100);
    assert!(rig.play(seat).share_shown(32) == 1.0 && rig.play(seat).share_shown(96) < 0.6);

    rig.tick_cost = Duration::ZERO;
    rig.until("it has recovered", |rig| rig.stats().overload == Overload::None);
    rig.settle(seat);
    assert_eq!((rig.play(seat).share_shown(96), rig.play(seat).entities().count()), (1.0, 1));
}

#[test]
fn in_a_crowd_each_client_still_sees_exactly_who_is_near() {
    let mut rig = Rig::new();
    let seats: Vec<_> =
        (0..102).map(|n| rig.connect(options(&format!("p{n}")), Default::default())).collect();
    rig.settle(101);
    let (mut rng, mut cells) = (fastrand::Rng::with_seed(3), vec![0_i32; seats.len()]);
    for _ in 0..60 {
        for _ in 0..3 {
            let moved = rng.usize(..seats.len());
            cells[moved] = rng.i32(0..8);
            rig.host.submit(&format!("tp p{moved} {} 9 0", cells[moved] * 32 + 5));
        }
        rig.tick();
    }
    rig.run(6);
    for seat in seats {
        let near = cells.iter().filter(|cell| cell.abs_diff(cells[seat]) <= 3).count();
        assert_eq!(rig.play(seat).entities().count(), near - 1, "p{seat}");
    }
}

#[test]
fn a_body_at_rest_falls_as_soon_as_its_ground_goes() {
    let mut rig = Rig::new();
    rig.order("forceload add 0 0 0 0 31 0");
    rig.order("setnode 0 15 0 stone");
    spawn(&mut rig, "crate", [0.0, 15.5, 0.0]);
    rig.run(25);
    rig.order("setnode 0 15 0 air");
    assert!(rig.world().entities().iter().all(|(_, it)| it.body.position.y < 15.5));
}

#[test]
fn a_profile_traces_every_phase_and_names_what_is_costly() {
    let mut rig = Rig::new();
    rig.order("forceload add 0 0 0 40 15 0");
    (0..2000).for_each(|_| spawn(&mut rig, "swarm", [35.0, 9.0, 3.0]));
    assert!(rig.command("profile stop").starts_with("error: No profile"));
    std::fs::create_dir(rig.dir.path().join("functions")).unwrap();
    std::fs::write(rig.dir.path().join("functions/busy.loamfn"), "@tick\ngetnode 0 0 0").unwrap();
    rig.order("reload");
    rig.order("profile start");
    rig.run(10);
    let taken = rig.dir.path().join("world.toml");
    assert!(
        rig.command(&format!("profile stop {}", taken.display())).contains("could not be written")
    );
    let reply = rig.command("profile stop");
    assert!(
        reply.contains("blocks, a tick: 32,0,0 to 47,15,15")
            && reply.contains("entities, a tick: swarm")
            && reply.contains("functions, a tick: busy"),
        "{reply}"
    );
    let file = rig.dir.path().join("profiles").read_dir().unwrap().next().unwrap().unwrap().path();
    let trace: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let spans_in = |is_tick_lane: bool, name: &str| {
        trace["traceEvents"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["name"] == name && it["ph"] == "X")
            .filter(|it| (it["tid"] == 1) == is_tick_lane)
            .count()
    };
    let spans = |name: &str| spans_in(true, name);
    assert!(spans_in(false, "entities") > 4 * spans("tick"));
    assert!(
        spans("tick") > 10
            && ["receive", "entities", "save"].iter().all(|it| spans(it) == spans("tick"))
    );
}

#[test]
fn every_entity_that_asks_for_a_path_gets_one_however_often_the_others_ask() {
    let mut rig = Rig::new();
    rig.order("forceload add 0 0 0 40 15 40");
    (0..600).for_each(|_| spawn(&mut rig, "walker", [3.0, 8.5, 3.0]));
    rig.run(10);
    let ids = Vec::from_iter(rig.world().entities().iter().map(|(id, _)| id));
    for _ in 0..600 / 24 {
        assert!(rig.world().entities().iter().any(|(_, it)| it.path.is_empty()));
        for &id in &ids {
            rig.world().queue_walk(id, NodePos::new(14, 9, 14), 0.1);
        }
        rig.tick();
    }
    assert!(rig.world().entities().iter().all(|(_, it)| !it.path.is_empty()));
}

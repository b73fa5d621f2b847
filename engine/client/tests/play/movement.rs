use glam::{DVec3, Vec2};
use loam_client::Notice;
use loam_net::Conditions;
use loam_protocol::Vitals;

use crate::rig::{BAD_LINK, Rig, options};

/// Five seconds of running, jumping and turning; then it comes to rest.
fn romp(rig: &mut Rig, seat: usize) {
    for tick in 0..100 {
        rig.seats[seat].intent.walk = Vec2::Y;
        (rig.seats[seat].intent.jump, rig.seats[seat].intent.sprint) = (tick % 30 < 5, tick > 50);
        rig.play(seat).set_angles(tick as f32 * 0.02, 0.0);
        rig.tick();
    }
    rig.seats[seat].intent = Default::default();
    rig.run(30);
}

#[test]
fn prediction_needs_no_correction_even_on_a_bad_link() {
    for conditions in [Conditions::default(), BAD_LINK] {
        let mut rig = Rig::new();
        let seat = rig.join_with(options("runner"), conditions);
        romp(&mut rig, seat);
        let predicted = *rig.play(seat).body();
        assert!(predicted.position.with_y(0.0).length() > 15.0);
        assert_eq!(rig.player(seat).body, predicted);
        assert_eq!(rig.play(seat).corrections(), 0, "{conditions:?}");
    }
}

#[test]
fn a_blow_and_heavy_loss_are_reconciled() {
    let mut rig = Rig::new();
    let seat =
        rig.join_with(options("runner"), Conditions { datagram_loss_percent: 70, ..BAD_LINK });
    rig.order("push 20 8 0 runner");
    romp(&mut rig, seat);
    let predicted = *rig.play(seat).body();
    assert_eq!(rig.player(seat).body, predicted);
    assert!(rig.play(seat).corrections() > 0);
}

#[test]
fn others_are_seen_to_move_smoothly_and_to_leave() {
    let mut rig = Rig::new();
    let (walker, watcher) = (rig.join("walker"), rig.join_with(options("watcher"), BAD_LINK));
    let seen = |rig: &mut Rig| rig.play(watcher).entities().map(|(_, it)| it.clone()).next();
    assert_eq!(seen(&mut rig).unwrap().appearance.name_tag.as_deref(), Some("walker"));
    rig.seats[walker].intent.walk = Vec2::Y;
    let mut path = Vec::new();
    for _ in 0..60 {
        rig.tick();
        path.push(seen(&mut rig).unwrap().pose.position.z);
    }
    assert!(path.windows(2).all(|pair| (0.0..0.7).contains(&(pair[1] - pair[0]))), "{path:?}");
    assert!(rig.player(walker).body.position.z - path[59] < 1.5);

    rig.order("tp walker 500 9 0");
    rig.until("the walker is out of sight", |rig| seen(rig).is_none());
}

#[test]
fn a_fall_into_land_not_yet_received_is_held_and_keeps_its_damage() {
    let mut rig = Rig::new();
    let slow = Conditions { bytes_per_second: Some(1000), ..BAD_LINK };
    let seat = rig.join_with(options("faller"), slow);
    rig.order("tp faller 5000 22.5 5000");
    rig.until("the client has been moved", |rig| rig.play(seat).body().position.x > 4000.0);
    let mut heights = Vec::new();
    while rig.play(seat).terrain().map.light(loam_voxel::NodePos::new(5000, 22, 5000)).is_none() {
        heights.push(rig.play(seat).body().position.y);
        rig.tick();
    }
    // The inputs that were under way at the teleport still move it a little.
    assert!(
        heights.len() > 20 && heights[8..].iter().all(|&y| y == heights[8] && y > 20.0),
        "{heights:?}"
    );
    rig.until("the fall has hurt", |rig| rig.seats[seat].notices.contains(&Notice::Damage(10)));
    assert_eq!(rig.player(seat).body.position, DVec3::new(5000.0, 8.5, 5000.0));
}

#[test]
fn walking_and_building_are_the_same_29_million_nodes_out() {
    let [near, far] = [0, 29_000_000].map(|x| {
        let (mut rig, x) = (Rig::new(), f64::from(x));
        let seat = rig.join("traveller");
        rig.order(&format!("tp traveller {x} 8.5 0"));
        rig.settle(seat);
        rig.place(seat, [x, 8.5, 2.0]);
        romp(&mut rig, seat);
        (rig.shown(seat, [x as i32, 9, 2]), rig.player(seat).body.position - DVec3::X * x)
    });
    assert!(near.0.starts_with("test:stone"));
    assert_eq!(near, far);
}

#[test]
fn silence_does_not_suspend_gravity() {
    let mut rig = Rig::new();
    let seat = rig.join("hoverer");
    rig.seats[seat].is_stalled = true;
    rig.order("tp hoverer 0 12 0");
    rig.run(40);
    assert_eq!(rig.player(seat).body.position.y, 8.5);
}

#[test]
fn only_those_with_leave_fly() {
    let mut rig = Rig::new();
    let seat = rig.join("flier");
    for (state, flies) in [("off", false), ("on", true)] {
        rig.order(&format!("ability fly {state} flier"));
        rig.play(seat).toggle_flying();
        rig.seats[seat].intent.jump = true;
        rig.run(30);
        assert_eq!(rig.player(seat).body.position.y > 15.0, flies);
    }
}

#[test]
fn a_whole_day_is_played_in_moments() {
    let mut settings = crate::rig::settings();
    settings.save.interval_ms = 30_000;
    let mut rig = Rig::with(settings);
    let seat = rig.join("wanderer");
    let (start, mut hours) = (rig.world().day_time(), std::collections::BTreeSet::new());
    rig.seats[seat].intent.walk = Vec2::Y;
    for tick in 0..loam_sim::TICKS_PER_DAY {
        rig.play(seat).set_angles(tick as f32 * 0.01, 0.0);
        rig.tick();
        hours.insert((rig.play(seat).screen().clock.time_of_day * 24.0) as u8);
    }
    assert_eq!((rig.world().day_time(), hours.len()), (start, 24));
    assert_eq!((rig.play(seat).corrections(), rig.play(seat).screen().vitals), (0, Vitals::FULL));
}

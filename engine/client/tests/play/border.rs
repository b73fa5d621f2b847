//! The world border, as clients meet it.

use glam::{DVec3, Vec2};
use loam_protocol::Figure;
use loam_sim::Entity;

use crate::rig::{BAD_LINK, Rig, options};

/// Half a body's width, to the grain.
const HALF_BODY: f64 = 0.3;

fn walk_north(rig: &mut Rig, seat: usize, ticks: usize) {
    rig.play(seat).set_angles(0.0, 0.0);
    rig.seats[seat].intent.walk = Vec2::Y;
    rig.run(ticks);
    rig.seats[seat].intent.walk = Vec2::ZERO;
    rig.run(10);
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
}

#[test]
fn it_stops_a_player_with_no_correction_whether_it_stands_grows_or_shrinks() {
    for (change, wall) in [("set 11", 5.5), ("set 21 8", 10.5), ("set 10 4", 5.0)] {
        let mut rig = Rig::new();
        rig.order("worldborder set 11");
        let ann = rig.join_with(options("ann"), BAD_LINK);
        rig.order(&format!("worldborder {change}"));
        rig.run(10);
        let before = rig.play(ann).corrections();
        walk_north(&mut rig, ann, 170);
        let body = *rig.play(ann).body();
        assert_eq!((rig.player(ann).body, rig.play(ann).corrections()), (body, before), "{change}");
        assert_near(rig.play(ann).border().unwrap().walls.radius, wall);
        // A wall that closes in passes over a body, and does not push it.
        let overlap = body.position.z + HALF_BODY - wall;
        assert!(
            (-1e-4..if wall < 5.5 { 0.5 } else { 1e-4 }).contains(&overlap),
            "{change}: {overlap}"
        );
    }
}

#[test]
fn it_holds_in_creatures_but_not_observers() {
    let mut rig = Rig::new();
    rig.order("worldborder set 9");
    rig.join("ann");
    let mut walker = Entity::new("test:walker", Figure::Hidden, DVec3::new(0.0, 8.5, 0.0));
    (walker.body.width, walker.body.drive, walker.body.friction) = (1.0, Vec2::X * 4.0, 40.0);
    let walker = rig.world().entities_mut().spawn(walker).unwrap();
    rig.order("room observers on");
    let mut watching = options("eve");
    watching.entrance.observes = true;
    let eve = rig.join_with(watching, Default::default());
    walk_north(&mut rig, eve, 60);
    assert_near(rig.world().position_of(walker).unwrap().x, 4.0);
    assert!(rig.player(eve).body.position.z > 15.0 && rig.play(eve).border().is_some());
}

#[test]
fn nothing_is_dug_or_placed_beyond_it_even_by_a_client_that_has_not_heard_of_it() {
    let mut rig = Rig::new();
    let ann = rig.join_with(options("ann"), BAD_LINK);
    rig.host.submit("worldborder set 5");
    rig.dig(ann, [0.0, 8.5, 3.0]);
    assert!(rig.shown(ann, [0, 8, 3]).starts_with("air"));
    rig.settle(ann);
    assert!(rig.shown(ann, [0, 8, 3]).starts_with("test:stone"));
    assert!(format!("{:?}", rig.play(ann).screen().hud).contains("border-bars"));

    rig.order("setnode 2 9 0 stone");
    rig.order("tp ann 4 8.5 0");
    rig.settle(ann);
    rig.dig(ann, [4.0, 8.5, 2.0]);
    rig.place(ann, [2.5, 9.0, 0.0]);
    assert_eq!((rig.play(ann).unanswered_actions(), rig.play(ann).held().unwrap().count), (0, 50));
    rig.dig(ann, [2.5, 9.0, 0.0]);
    rig.settle(ann);
    assert!(rig.shown(ann, [2, 9, 0]).starts_with("air"));
}

#[test]
fn it_warns_nearby_and_harms_by_the_node_beyond_the_margin() {
    let mut rig = Rig::new();
    rig.order("worldborder set 20");
    let ann = rig.join("ann");
    let mut stay_at = |x: f64, ticks| {
        rig.order(&format!("tp ann {x} 8.5 0"));
        let health = rig.player(ann).vitals().health;
        rig.run(ticks);
        let alarm = rig.play(ann).border().unwrap().alarm(DVec3::X * x);
        (alarm, health - rig.player(ann).vitals().health)
    };
    assert_eq!(stay_at(4.0, 40), (0.0, 0));
    assert_eq!(stay_at(7.5, 40), (0.5, 0));
    assert_eq!(stay_at(15.0, 100), (1.0, 0));
    assert_eq!(stay_at(-25.0, 100), (1.0, 10));
    rig.order("worldborder damage amount 5");
    rig.run(12);
    assert!(rig.chat(ann).contains(&"ann strayed beyond the world border.".to_owned()));

    // A wall that comes at half a node a second is announced 15 s ahead.
    rig.order("worldborder set 200");
    rig.order("worldborder add -100 100");
    assert_near(rig.play(ann).border().unwrap().warning_nodes, 7.5);
}

#[test]
fn it_moves_by_the_tick_stands_while_frozen_and_goes_on_after_a_restart() {
    let mut settings = crate::rig::settings();
    settings.tick.frozen = true;
    let mut rig = Rig::with(settings.clone());
    for line in ["center 100.5 -7", "set 100", "set 50 10", "damage buffer 2", "warning time 3"] {
        rig.order(&format!("worldborder {line}"));
    }
    rig.order("tick step 80");
    let mut rig = rig.restart_with(settings);
    let ann = rig.join("ann");
    let expected = "The world border is 80 wide, around x 100.5, z -7, and shrinks to 50 in 6 s.";
    assert_eq!(rig.command("worldborder get"), expected);
    assert_near(rig.play(ann).border().unwrap().walls.radius, 40.0);
    assert!(rig.command("worldborder damage").ends_with("margin of 2."));
    assert!(rig.command("worldborder warning").ends_with("in 3 s."));
    rig.order("tick step 120");
    assert_eq!(rig.command("worldborder"), "The world border is 50 wide, around x 100.5, z -7.");
    rig.order("worldborder clear");
    assert_eq!(rig.play(ann).border(), None);
}

#[test]
fn nobody_joins_or_respawns_outside_it_or_inside_what_is_built_there() {
    let mut rig = Rig::new();
    rig.order("fill 4985 9 -3 4991 70 3 stone");
    rig.order("worldborder center 5000 0");
    rig.order("worldborder set 40");
    let mut rig = rig.restart();
    let ann = rig.join("ann");
    rig.settle(ann);
    assert_eq!(rig.play(ann).body().position, DVec3::new(4988.0, 70.5, 0.0));
    rig.order("worldborder center 0 -900");
    rig.order("kill ann");
    rig.play(ann).respawn();
    rig.run(20);
    rig.settle(ann);
    assert_eq!(rig.play(ann).body().position, DVec3::new(0.0, 8.5, -888.0));
    assert_eq!(rig.player(ann).vitals().health, 20);
}

#[test]
fn a_bad_command_says_why_and_changes_nothing() {
    let mut rig = Rig::new();
    let ann = rig.join("ann");
    assert!(rig.command("worldborder set 50 10").contains("no world border yet"));
    rig.order("worldborder set 50");
    for (line, part) in [
        ("add -50", "would make the border 0 wide"),
        ("set NaN", "\"NaN\""),
        ("center inf 0", "\"inf\" is not a coordinate"),
        ("center 0 4e7", "4e7"),
    ] {
        let reply = rig.command(&format!("worldborder {line}"));
        assert!(reply.starts_with("error") && reply.contains(part), "{line}: {reply}");
    }
    assert!(rig.say(ann, "/worldborder set 9").contains("privilege"));
    assert_eq!(rig.say(ann, "/worldborder"), "The world border is 50 wide, around x 0, z 0.");
}

//! The audit log, as `history` shows it.

use std::time::Duration;

use loam_items::{Move, SlotRef};
use loam_sim::Cause;

use super::{CHEST, in_chest};
use crate::rig::{Rig, with_password};

#[test]
fn history_tells_who_did_what_to_a_node_a_chest_and_an_area_even_after_a_restart() {
    let mut rig = Rig::new();
    rig.order("setnode 0 9 2 chest");
    let [ann, bob] = ["Ann", "bob"].map(|name| rig.join(name));
    rig.dig(ann, [3.0, 8.5, 0.0]);
    [ann, bob].into_iter().for_each(|seat| rig.open_chest(seat));
    rig.shift(ann, Move::Send(SlotRef::main(0)));
    rig.now += Duration::from_secs(20);
    rig.shift(bob, Move::SplitClick(in_chest(0)));
    let ctx = rig.host.sim().ctx(Cause::Player("bob".parse().unwrap()));
    ctx.world
        .metadata_mut(CHEST)
        .unwrap()
        .fields
        .insert("label".into(), "Mine\n\u{1b}[2J{ $who }".into());
    rig.order("setnode 0 9 2 air");

    let chest = [
        "(console) removed test:chest at 0,9,2, with 25 items in it",
        "bob changed label from \"\" to \"Mine [2J{ $who }\" at 0,9,2",
        "bob took 25 test:stone from 0,9,2 (box 1)",
        "Ann put 50 test:stone into 0,9,2 (box 1)",
        "(console) placed test:chest at 0,9,2",
    ];
    let reply = rig.command("history 0 9 2");
    let (ages, audit_entries): (Vec<_>, Vec<_>) =
        reply.lines().filter_map(|it| it.split_once("s ago, ")).unzip();
    assert_eq!(audit_entries, chest);
    assert!(ages[3].parse::<u32>().is_ok_and(|it| it >= 20) || ages[3].contains('m'), "{reply}");

    let mut rig = rig.restart();
    let of_ann = rig.expect("history player ANN", &[chest[3], "Ann removed test:stone at 3,8,0"]);
    assert_eq!(of_ann.lines().count(), 2);
    assert_eq!(rig.command("history near 100").lines().count(), 6, "generating is not logged");
    rig.expect("history 5 5 5", &["has nothing"]);
    rig.expect("history area 0 0 0 9000 900 9000", &["error", "the limit is 65536"]);

    rig.order("fill 10 10 10 34 10 10 lamp");
    let first = rig.expect("history area 10 10 10 40 10 10", &["more on page 2"]);
    assert!(
        first.lines().count() == 11 && first.lines().next().unwrap().ends_with("34,10,10"),
        "{first}"
    );
    assert_eq!(rig.command("history area 10 10 10 40 10 10 3").lines().count(), 5);
}

#[test]
fn a_moderator_asks_about_the_node_that_they_point_at_and_others_cannot() {
    let mut rig = Rig::new();
    rig.order("setnode 0 9 2 lamp");
    let seat = rig.log_in(with_password("ann", "correct horse"));
    rig.settle(seat);
    rig.look_at(seat, [0.0, 9.0, 2.0]);
    assert!(rig.say(seat, "/history").contains("moderate"));
    rig.order("grant ann moderate");
    rig.chat(seat);
    rig.play(seat).say("/history");
    rig.run(20);
    assert!(rig.chat(seat).concat().contains("(console) placed test:lamp at 0,9,2"));
    assert!(rig.say(seat, "/rollback player bob 1h").contains("world"));
}

#[test]
fn the_log_forgets_by_age_and_by_size_and_can_be_turned_off() {
    let mut settings = crate::rig::settings();
    (settings.save.audit_days, settings.save.audit_mib) = (1, 1);
    let mut rig = Rig::with(settings.clone());
    let pass = |rig: &mut Rig, seconds| {
        rig.now += Duration::from_secs(seconds);
        rig.order("save");
    };
    rig.order("setnode 0 9 2 lamp");
    pass(&mut rig, 0);
    pass(&mut rig, 86_000);
    rig.order("setnode 1 9 2 lamp");
    rig.expect("history 0 9 2", &["placed", "23h"]);
    pass(&mut rig, 500);
    rig.expect("history 0 9 2", &["has nothing"]);
    rig.expect("history 1 9 2", &["placed"]);

    for y in 20..60 {
        rig.order(&format!("fill 0 {y} 0 49 {y} 49 stone"));
        pass(&mut rig, 11);
    }
    rig.expect("history 1 9 2", &["has nothing"]);
    rig.expect("history 0 20 0", &["has nothing"]);
    rig.expect("history 0 50 0", &["placed"]);

    settings.save.audit_days = 0;
    let mut rig = rig.restart_with(settings);
    let before = rig.host.sim().audit_entry_count();
    rig.order("setnode 2 9 2 lamp");
    rig.expect("history 2 9 2", &["error", "no audit log"]);
    assert_eq!(rig.host.sim().audit_entry_count(), before);
}

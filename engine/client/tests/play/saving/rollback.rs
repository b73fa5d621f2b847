//! Previewing, doing and undoing rollbacks.

use std::time::Duration;

use loam_items::{Move, SlotRef};

use super::{count, in_chest};
use crate::rig::Rig;

/// Ann has put 50 stones into the chest, and has it open, as does Bob.
fn at_anns_chest() -> (Rig, usize, usize) {
    let mut rig = Rig::new();
    rig.order("setnode 0 9 2 chest");
    let [ann, bob] = ["ann", "bob"].map(|name| rig.join(name));
    [ann, bob].into_iter().for_each(|seat| rig.open_chest(seat));
    rig.shift(ann, Move::Send(SlotRef::main(0)));
    (rig, ann, bob)
}

#[test]
fn a_theft_and_a_wreck_are_previewed_undone_once_only_and_can_be_brought_back() {
    let (mut rig, ann, bob) = at_anns_chest();
    rig.shift(bob, Move::SplitClick(in_chest(0)));
    rig.play(bob).close_form();
    for point in [[0.0, 9.0, 2.0], [3.0, 8.5, 0.0]] {
        rig.dig(bob, point);
        rig.run(6);
    }
    rig.place(bob, [-3.0, 8.5, 0.0]);
    rig.run(6);
    let scene = |rig: &mut Rig| {
        ([[0, 9, 2], [3, 8, 0], [-3, 9, 0]].map(|it| rig.name_at(it)).join(" "), rig.chest_count())
    };
    let (wrecked, whole) = (("air air stone".to_owned(), 0), ("chest stone air".to_owned(), 50));
    assert_eq!(scene(&mut rig), wrecked);

    rig.expect("rollback confirm", &["error", "Preview"]);
    rig.expect("rollback player bob soon", &["error", "not a length of time"]);
    rig.expect("rollback player bob 1h", &["3 places", "50 test:stone", "made anew"]);
    assert_eq!(scene(&mut rig), wrecked);
    rig.expect("rollback confirm", &["Rollback 1 is done at 3 places"]);
    assert_eq!(scene(&mut rig), whole);
    rig.settle(ann);
    rig.assert_replica_matches(ann);
    rig.expect("history 3 8 0", &["(rollback 1) placed test:stone"]);

    let mut rig = rig.restart();
    rig.expect("rollback player bob 1h", &["nothing to undo"]);
    rig.expect("rollback undo 2", &["error", "1 to 1"]);
    for (line, warning, expected) in [
        ("rollback undo", "take 50", &wrecked),
        ("rollback undo 2", "put 50", &whole),
        ("rollback undo 3", "take 50", &wrecked),
        ("rollback player bob 1h", "put 50", &whole),
    ] {
        rig.expect(line, &["3 places", warning]);
        rig.expect("rollback confirm", &["done at 3 places"]);
        assert_eq!(&scene(&mut rig), expected, "{line}");
    }
}

#[test]
fn items_that_were_only_moved_about_are_not_made_twice() {
    let (mut rig, ann, bob) = at_anns_chest();
    [0, 5].into_iter().for_each(|slot| rig.shift(bob, Move::Click(in_chest(slot))));
    rig.shift(ann, Move::Send(in_chest(5)));
    assert!(!rig.expect("rollback player bob 1h", &["1 place"]).contains("items"));
    rig.expect("rollback confirm", &["done"]);
    assert_eq!(rig.chest_count(), 0);
}

#[test]
fn what_was_stolen_comes_back_beside_what_the_owner_has_put_there_since() {
    let (mut rig, ann, bob) = at_anns_chest();
    rig.shift(bob, Move::Send(in_chest(0)));
    rig.shift(ann, Move::Send(SlotRef::main(1)));
    rig.expect("rollback player bob 1h", &["put 50 items"]);
    rig.expect("rollback confirm", &["done"]);
    assert_eq!(rig.chest_count(), 55);
    rig.expect("rollback player bob 1h", &["nothing to undo"]);
}

#[test]
fn the_next_holder_of_a_name_gives_back_their_own_loot_and_not_the_last_ones() {
    let (mut rig, _, bob) = at_anns_chest();
    let steal_half = |rig: &mut Rig, seat| {
        rig.shift(seat, Move::SplitClick(in_chest(0)));
        rig.play(seat).close_form();
        rig.settle(seat);
    };
    steal_half(&mut rig, bob);
    rig.run(200);
    ["account reset bob", "account delete bob"].into_iter().for_each(|line| rig.order(line));
    let bob = rig.join("bob");
    let own = count(rig.player(bob).inventory());
    rig.open_chest(bob);
    steal_half(&mut rig, bob);
    assert!(count(rig.player(bob).inventory()) > own);
    rig.expect("rollback player bob 1h", &["1 place"]);
    rig.expect("rollback confirm", &["done"]);
    assert_eq!((rig.chest_count(), count(rig.player(bob).inventory())), (50, own));
}

#[test]
fn what_others_have_built_since_stays_and_so_does_what_is_too_old_or_after_the_preview() {
    let mut rig = Rig::new();
    let bob = rig.join("bob");
    let holes = [[3, 8, 0], [-3, 8, 0], [0, 8, 3], [2, 8, 2]];
    let dig = |rig: &mut Rig, [x, _, z]: [i32; 3]| {
        rig.dig(bob, [x.into(), 8.5, z.into()]);
        rig.run(6);
    };
    dig(&mut rig, holes[0]);
    for _ in 0..600 {
        rig.now += Duration::from_secs(1);
        rig.tick();
    }
    holes[1..3].iter().for_each(|&hole| dig(&mut rig, hole));
    rig.order("setnode -3 8 0 lamp");
    rig.expect("rollback near 8 5m bob", &["1 place", "built on them: 1"]);
    dig(&mut rig, holes[3]);
    rig.expect("rollback confirm", &["done at 1 place"]);
    assert_eq!(holes.map(|it| rig.name_at(it)), ["air", "lamp", "stone", "air"]);

    rig.expect("rollback area -9 0 -9 9 20 1 1d", &["2 places"]);
    rig.expect("rollback confirm", &["done at 2 places"]);
    assert_eq!(holes.map(|it| rig.name_at(it)), ["stone", "stone", "stone", "air"]);
}

#[test]
fn a_large_rollback_loads_its_land_and_is_spread_over_ticks() {
    let mut rig = Rig::new();
    let light = rig.command("getnode 1020 9 20");
    rig.order("fill 1000 5 0 1063 36 63 lamp");
    let mut rig = rig.restart();
    rig.expect("rollback area 1000 0 0 1100 50 100 1h", &["131072 places"]);
    rig.host.submit("rollback confirm");
    let (mut count, mut most) = (rig.host.sim().audit_entry_count(), 0);
    rig.until("it is done", |rig| {
        let now = rig.host.sim().audit_entry_count();
        most = most.max(now - std::mem::replace(&mut count, now));
        rig.host.pending_commands() == 0
    });
    // Each place has two audit entries: the change, and what it undid.
    assert!((1..=2 * (32_768 + 4096)).contains(&most), "{most}");
    assert!(rig.host.take_replies().concat().contains("done at 131072 places."));
    assert_eq!(
        (rig.command("getnode 1020 9 20"), rig.name_at([1063, 5, 63])),
        (light, "stone".to_owned())
    );
}

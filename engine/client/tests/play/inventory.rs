use glam::Vec2;
use loam_client::Notice;
use loam_items::{Holder, MAIN_LIST, Move, SlotRef, Stack};

use crate::rig::{BAD_LINK, Rig, options};

fn in_chest(index: u16) -> SlotRef {
    SlotRef { holder: Holder::Opened, list: "box".to_owned(), index }
}

fn slot(rig: &mut Rig, seat: usize, at: SlotRef) -> String {
    let stack =
        rig.play(seat).inventory(at.holder).and_then(|it| it.stack(&at.list, at.index.into()));
    stack.map(Stack::to_string).unwrap_or_default()
}

/// Two players on bad links, with the same chest open.
fn at_a_chest() -> (Rig, [usize; 2]) {
    let mut rig = Rig::new();
    rig.order("setnode 0 9 2 chest");
    let seats = ["a", "b"].map(|name| rig.join_with(options(name), BAD_LINK));
    for seat in seats {
        rig.place(seat, [0.0, 9.0, 2.0]);
        rig.settle(seat);
        assert_eq!(rig.play(seat).screen().form.as_ref().expect("a form is open").name, "chest");
    }
    (rig, seats)
}

#[test]
fn a_move_shows_at_once_and_the_servers_copy_wins() {
    let (mut rig, [a, b]) = at_a_chest();
    rig.play(a).move_items(Move::Send(SlotRef::main(1)));
    assert_eq!(slot(&mut rig, a, in_chest(0)), "test:torch 5");
    rig.settle(a);

    rig.play(a).move_items(Move::Send(in_chest(0)));
    rig.run(2);
    rig.play(b).move_items(Move::Send(in_chest(0)));
    assert_eq!(
        [a, b].map(|seat| slot(&mut rig, seat, SlotRef::main(1))),
        ["test:torch 5", "test:torch 10"]
    );
    rig.settle(b);
    assert_eq!(
        [a, b].map(|seat| slot(&mut rig, seat, SlotRef::main(1))),
        ["test:torch 5", "test:torch 5"]
    );
}

#[test]
fn with_no_answer_a_move_and_an_edit_are_put_back() {
    let mut rig = Rig::new();
    let seat = rig.join("lonely");
    rig.is_host_stalled = true;
    rig.place(seat, [0.0, 8.5, 2.0]);
    rig.play(seat).open_inventory();
    rig.play(seat).move_items(Move::Click(SlotRef::main(0)));
    rig.run(95);
    assert_eq!(slot(&mut rig, seat, SlotRef::main(0)), "");
    rig.run(10);
    assert_eq!(slot(&mut rig, seat, SlotRef::main(0)), "test:stone 50");
    assert!(rig.shown(seat, [0, 9, 2]).starts_with("air"));
}

#[test]
fn no_run_of_moves_by_two_players_at_one_chest_makes_or_loses_an_item() {
    let ((mut rig, seats), mut rng) = (at_a_chest(), fastrand::Rng::with_seed(5));
    for step in 0..600 {
        let at = if rng.bool() { in_chest(rng.u16(0..3)) } else { SlotRef::main(rng.u16(0..3)) };
        let gesture = [Move::Click, Move::SplitClick, Move::Send][rng.usize(0..3)](at);
        rig.play(seats[rng.usize(0..2)]).move_items(gesture);
        rig.run(usize::from(step % 4 == 0));
    }
    seats.iter().for_each(|&seat| rig.settle(seat));
    let count = |inventory: &loam_items::Inventory| {
        inventory.lists().flat_map(|(_, slots)| slots).flatten().map(|it| it.count).sum::<u16>()
    };
    let mut total = count(rig.play(seats[0]).inventory(Holder::Opened).unwrap());
    for seat in seats {
        let shown = rig.play(seat).inventory(Holder::Player).unwrap().clone();
        assert_eq!(rig.player(seat).inventory(), &shown);
        total += count(&shown);
    }
    assert_eq!(total, 110);
}

#[test]
fn a_form_takes_only_its_own_fields_and_closes_when_left_behind() {
    let (mut rig, [a, _]) = at_a_chest();
    rig.chat(a);
    let fields =
        vec![("label".to_owned(), "Ore\n".to_owned()), ("forged".to_owned(), "1".to_owned())];
    rig.play(a).submit("forged", fields.clone());
    rig.play(a).submit("ok", fields);
    rig.play(a).move_items(Move::Click(SlotRef::main(0)));
    rig.settle(a);
    assert_eq!(rig.chat(a), ["chest ok {\"label\": \"Ore\"}"]);

    rig.order("tp a 20 9 0");
    rig.settle(a);
    assert_eq!(rig.play(a).screen().form, None);
    assert_eq!(
        slot(&mut rig, a, SlotRef::main(0)),
        "test:stone 50",
        "the cursor's stack comes back"
    );
}

#[test]
fn a_thrown_stack_lies_through_a_restart_and_is_picked_up_by_walking_near() {
    let mut rig = Rig::new();
    let seat = rig.join("thrower");
    rig.play(seat).drop_held(true);
    rig.run(60);
    assert_eq!((rig.play(seat).held().cloned(), rig.play(seat).entities().count()), (None, 1));

    let mut rig = rig.restart();
    let seat = rig.join("thrower");
    rig.seats[seat].intent.walk = Vec2::Y;
    rig.run(40);
    assert!(rig.seats[seat].notices.contains(&Notice::Gained(Stack::new("test:stone", 50))));
    assert_eq!(rig.play(seat).entities().count(), 0);
}

#[test]
fn picking_a_node_finds_its_item_or_conjures_it() {
    let mut rig = Rig::new();
    let seat = rig.join("picker");
    rig.order("setnode 0 9 2 lamp");
    rig.look_at(seat, [0.0, 9.0, 2.0]);
    assert!(!rig.play(seat).pick_node());
    rig.order("ability endless_items on picker");
    rig.play(seat).pick_node();
    rig.settle(seat);
    assert_eq!(rig.player(seat).inventory().stack(MAIN_LIST, 2), Some(&Stack::new("test:lamp", 1)));
    assert_eq!(rig.player(seat).held().unwrap().name, "test:lamp");
}

#[test]
fn clicks_meant_for_one_form_do_not_land_in_the_next() {
    let (mut rig, [a, _]) = at_a_chest();
    rig.play(a).move_items(Move::Click(SlotRef::main(0)));
    rig.play(a).close_form();
    rig.host.submit("form show a Listen");
    rig.settle(a);
    assert_eq!(rig.play(a).screen().form.as_ref().unwrap().name, "notice");
    rig.play(a).move_items(Move::Drop { slot: Some(SlotRef::main(0)), all: false });
    rig.settle(a);
    assert_eq!(
        slot(&mut rig, a, SlotRef::main(0)),
        "test:stone 49",
        "both sides have the notice open"
    );
}

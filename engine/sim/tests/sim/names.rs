//! Whom a name means: the host of a game has two, and a deleted account's passes to another person.

use std::sync::Arc;

use loam_protocol::{PlayerName, Rights, Text};
use loam_sim::{
    Cause, ClientInfo, Lock, Role,
    commands::{Caller, Progress, Scope},
};

use crate::{ORIGIN, dark_world};

fn name(text: &str) -> PlayerName {
    text.parse().expect("it is a name")
}

#[test]
fn commands_know_the_host_by_the_name_that_others_see() {
    let (mut sim, _) = dark_world();
    let mut rights = Rights::default();
    rights.title.alias = Some(name("Ada"));
    sim.join_with(name("Player"), None, Role::Player, (ClientInfo::default(), Arc::new(rights)));
    let (tree, scope) = (sim.commands(), Scope::of(&sim.world, None));
    assert_eq!(tree.complete("heal A", Caller::CONSOLE, &sim.world).options, ["Ada"]);
    for line in ["heal ada", "heal Player", "heal @a[name=Ada]", "heal @a[name=Player]"] {
        let (handler, draft) = tree.draft(line, Caller::CONSOLE, &sim.world).expect(line);
        let call = draft.bind(Caller::CONSOLE, scope, &mut sim.world).expect(line).next().unwrap();
        let Ok(Progress::Done(reply)) = handler.run(&mut sim.ctx(Cause::Console), &call) else {
            panic!("{line} has failed");
        };
        assert_eq!(reply, Text::key("health-is").with("player", "Ada").with_count("health", 20));
    }
}

#[test]
fn the_next_holder_of_a_name_cannot_drain_the_locked_chest_of_the_last() {
    let (mut sim, _) = dark_world();
    let (chest, hopper) = (ORIGIN.offset(0, 1, 0), ORIGIN);
    sim.world.set_lock(chest, &Lock::For(vec![name("bob"), name("ann")])).unwrap();
    sim.world.set_lock(hopper, &Lock::For(vec![name("Bob")])).unwrap();
    assert!(!sim.world.bars_items(hopper, chest));

    sim.forget_player(&name("bob"), 1);
    sim.world.set_lock(hopper, &Lock::For(vec![name("bob")])).unwrap();
    assert!(sim.world.bars_items(hopper, chest));
}

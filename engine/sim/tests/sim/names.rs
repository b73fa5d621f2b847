//! Whom a name means: the host of a game has two, and a deleted account's passes to another person.

use std::sync::Arc;

use loam_protocol::{PlayerName, Rights, Text};
use loam_sim::{ClientInfo, Lock, Role, Sim, commands::Caller};

use crate::{ORIGIN, dark_world, run};

fn name(text: &str) -> PlayerName {
    text.parse().expect("it is a name")
}

/// The host's belongings are stored under `Player`, and others see `Ada`.
fn hosted_world() -> Sim {
    let (mut sim, _) = dark_world();
    let mut rights = Rights::default();
    rights.title.alias = Some(name("Ada"));
    sim.join_with(name("Player"), None, Role::Player, (ClientInfo::default(), Arc::new(rights)));
    sim
}

#[test]
fn commands_know_the_host_by_the_name_that_others_see() {
    let mut sim = hosted_world();
    let tree = sim.commands();
    assert_eq!(tree.complete("heal A", Caller::CONSOLE, &sim.world).options, ["Ada"]);
    for line in ["heal ada", "heal Player", "heal @a[name=Ada]", "heal @a[name=Player]"] {
        let reply = run(&mut sim, None, line);
        assert_eq!(reply, Text::key("health-is").with("player", "Ada").with_count("health", 20));
    }
}

#[test]
fn land_and_scores_go_to_the_host_by_the_name_that_others_see() {
    let mut sim = hosted_world();
    let is_barred =
        |sim: &Sim, x| sim.world.is_protected_from(Some(&name("Player")), ORIGIN.offset(x, 0, 0));
    sim.world.claims.plots_max = 1;
    let bob = Some(sim.join(name("bob"), None, Role::Player));
    run(&mut sim, bob, "tp 72 0 0");
    run(&mut sim, bob, "claim");
    run(&mut sim, None, "region add yard 96 0 0 99 9 9");
    assert!(is_barred(&sim, 72) && is_barred(&sim, 96));
    let shared = Text::key("claim-shared").with_count("count", 1).with("names", "Ada");
    assert_eq!(run(&mut sim, bob, "claim share ada"), shared);
    run(&mut sim, None, "region member yard add Ada");
    assert!(!is_barred(&sim, 72) && !is_barred(&sim, 96));

    run(&mut sim, None, "scoreboard add points");
    run(&mut sim, None, "score set ada points 7");
    let score = Text::key("score-is").with("player", "Ada").with("objective", "points");
    assert_eq!(
        run(&mut sim, None, "score add @a[name=Ada] points 1"),
        score.with_count("score", 8)
    );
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

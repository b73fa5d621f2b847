//! Whose machines reach into protected land.

use loam_sim::{Role, Sim};

use crate::{ORIGIN, dark_world, run};

/// Whether liquids and pistons, and whether hoppers, are barred from going east out of that x.
fn bars(sim: &Sim, x: i32) -> [bool; 2] {
    let (from, to) = (ORIGIN.offset(x, 0, 0), ORIGIN.offset(x + 1, 0, 0));
    [sim.world.bars_flow(from, to), sim.world.bars_items(from, to)]
}

#[test]
fn the_machines_of_a_friends_friend_do_not_reach_into_a_claim() {
    let (mut sim, _) = dark_world();
    sim.world.claims.plots_max = 1;
    let [ann, bob] = [("ann", 72), ("bob", 88)].map(|(name, x)| {
        let id = Some(sim.join(name.parse().unwrap(), None, Role::Player));
        run(&mut sim, id, &format!("tp {x} 0 0"));
        run(&mut sim, id, "claim");
        id
    });
    for (player, line, is_barred) in [
        (bob, "claim share ann", false),
        (ann, "claim share bob", false),
        (ann, "claim share cy", true),
        (bob, "claim share cy", false),
        (bob, "claim unshare ann", true),
    ] {
        run(&mut sim, player, line);
        assert_eq!(bars(&sim, 79), [is_barred; 2], "{line}");
        assert_eq!(bars(&sim, 72), [false; 2], "within one claim, after {line}");
    }
}

#[test]
fn the_machines_of_a_regions_members_do_not_reach_into_its_owners_other_land() {
    let (mut sim, _) = dark_world();
    for (line, is_barred) in [
        ("region add home 80 0 0 89 9 9", true),
        ("region owner home add ann", true),
        ("region add yard 70 0 0 79 9 9", true),
        ("region owner yard add ann", false),
        ("region member yard add cy", true),
        ("region member home add cy", false),
    ] {
        run(&mut sim, None, line);
        assert_eq!(bars(&sim, 79), [is_barred; 2], "{line}");
    }
}

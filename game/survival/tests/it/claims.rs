//! What claims keep out in the bundled game, and what a rollback brings back.

use loam_sim::{Estate, Plot};
use loam_voxel::NodePos;

use crate::rig::Rig;

/// Bob has claimed all that is east of x = -1, and Ann stands two nodes outside.
fn beside_a_claim() -> Rig {
    let mut rig = Rig::meadow().join();
    let (owner, plots) = (
        "bob".parse().expect("it is a name"),
        [[0, 0], [0, -1]].map(|at| Plot(Default::default(), at)).into(),
    );
    rig.world().claims.load(Estate {
        flags: Default::default(),
        owner,
        friends: Vec::new(),
        plots,
    });
    rig.order("ability invulnerable on ann; tp ann -2 8.5 5");
    rig.run(10);
    rig
}

fn hold(rig: &mut Rig, item: &str) {
    rig.order(&format!("give ann {item}"));
    rig.run(3);
    rig.take_up(item);
}

fn is_told(rig: &mut Rig) -> bool {
    format!("{:?}", rig.play().screen().hud.get("hint")).contains("claim-bars")
}

#[test]
fn doors_chests_buckets_fire_and_kegs_in_a_claim_do_not_answer_a_stranger() {
    let mut rig = beside_a_claim();
    rig.order("setnode 0 9 3 door; setnode 0 9 7 chest; setnode 1 8 5 water_source; setnode 0 11 5 powder_keg");
    let door = rig.replies_to("getnode 0 9 3");
    for (item, point) in [
        ("stick", [0.0, 9.0, 3.0]),
        ("stick", [0.0, 9.0, 7.0]),
        ("loam:bucket", [1.0, 8.4, 5.0]),
        ("lava_bucket", [0.0, 8.5, 6.0]),
        ("fire_striker", [0.0, 8.5, 4.0]),
        ("fire_striker", [0.0, 11.0, 5.0]),
    ] {
        hold(&mut rig, item);
        let before = rig.count(item);
        rig.click_on(point);
        assert!(is_told(&mut rig) && rig.count(item) == before, "{item} at {point:?}");
        rig.run(60);
        assert!(!is_told(&mut rig) && rig.play().screen().form.is_none());
    }
    assert_eq!(rig.replies_to("getnode 0 9 3"), door);
    let counts =
        ["water_source", "lava_source", "fire", "powder_keg"].map(|it| rig.count_nodes(it));
    assert_eq!(counts, [1, 0, 0, 1]);
}

#[test]
fn liquid_and_fire_stop_at_the_border() {
    let mut rig = beside_a_claim();
    rig.order(
        "setnode -1 9 -8 water_source; fill -6 9 10 4 11 14 planks; fill -6 12 10 -1 12 14 fire",
    );
    rig.run(1500);
    assert_eq!([[-2, 9, -8], [0, 9, -8]].map(|it| rig.name_at(it)), ["water_flowing", "air"]);
    let planks = rig.count_nodes("planks");
    assert!((75..140).contains(&planks), "{planks}");
    let claimed = (0..5).flat_map(|x| (9..12).flat_map(move |y| (10..15).map(move |z| [x, y, z])));
    assert!(claimed.into_iter().all(|pos| rig.name_at(pos) == "planks"));

    assert!(
        rig.replies_to("history area -6 9 10 -1 11 14")[0]
            .contains("(loam:fire) replaced loam:planks")
    );
}

#[test]
fn a_blast_spares_the_claim_and_is_put_down_to_whoever_lit_it() {
    let mut rig = beside_a_claim();
    rig.order(
        "setnode -1 9 2 powder_keg; setnode -3 9 1 chest; setnode -3 9 3 door; setnode 0 9 2 glass",
    );
    let nodes = |rig: &mut Rig| {
        ["grass_block", "dirt", "chest", "door", "door_top", "powder_keg"]
            .map(|it| rig.count_nodes(it))
    };
    let before = nodes(&mut rig);
    hold(&mut rig, "fire_striker");
    rig.click_on([-1.0, 9.0, 2.0]);
    rig.run(100);
    assert_eq!(
        [[-1, 8, 2], [0, 8, 2], [0, 9, 2]].map(|it| rig.name_at(it)),
        ["air", "grass_block", "glass"]
    );

    rig.order("tp ann -12 8.5 12; rollback player ann 1h; rollback confirm");
    assert_eq!(nodes(&mut rig), before);
}

#[test]
fn an_imported_area_keeps_out_all_but_its_people_to_the_node() {
    let mut rig = Rig::meadow();
    let name = |it: &str| it.parse().unwrap();
    for (owner, from, to) in [("ada", 0, 5), ("bob", 5, 9), ("cy", -30_000, -8)] {
        let region =
            loam_voxel::Region::between(NodePos::new(from, 9, from), NodePos::new(to, 12, to));
        let mut region = loam_sim::ProtectedRegion::new(owner, Default::default(), region);
        (region.owners, region.members) = (vec![name(owner)], vec![name("mem")]);
        rig.world().put_region(region);
    }
    let mut may = |who, at| rig.ctx_of(who).world.may_harm(NodePos::new(at, 10, at));
    assert_eq!(
        [-8, -7, 0, 5, 6, 10].map(|at| may("eve", at)),
        [false, true, false, false, false, true]
    );
    assert_eq!(
        [4, 5, 6].map(|at| [may("ada", at), may("bob", at)]),
        [[true, false], [true, true], [false, true]]
    );
    assert!(may("mem", 0));
    rig.order("region remove ada");
    assert!(rig.ctx_of("eve").world.may_harm(NodePos::new(1, 10, 1)));
}

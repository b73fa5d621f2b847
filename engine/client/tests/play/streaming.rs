use loam_client::{MeshUpdate, Options};
use loam_net::Conditions;
use loam_voxel::BlockPos;

use crate::rig::{BAD_LINK, Rig, meshing, options};

#[test]
fn a_client_that_does_not_acknowledge_gets_one_window_nearest_first_and_delays_nobody() {
    let mut rig = Rig::new();
    rig.order("forceload add -180 -80 -180 180 180 180");
    let seat =
        rig.connect(Options { view_range: 160, ..options("stalled") }, Conditions::default());
    rig.until("it has asked for land", |rig| rig.seats[seat].client.play().is_some());
    rig.seats[seat].is_stalled = true;
    rig.join("other");
    rig.run(100);

    (rig.seats[seat].is_stalled, rig.is_host_stalled) = (false, true);
    rig.tick();
    assert_eq!(rig.seats[seat].client.traffic().blocks, 1024);
    let has = |rig: &mut Rig, z| rig.play(seat).terrain().map.contains(BlockPos::new(0, 0, z));
    assert_eq!(
        [-7, -3, 7, 11].map(|z| has(&mut rig, z)),
        [false, true, true, false],
        "ahead before behind"
    );
    rig.is_host_stalled = false;
    rig.settle(seat);
    assert!(has(&mut rig, -11) && !has(&mut rig, -12));
}

#[test]
fn every_block_is_meshed_before_the_view_is_complete() {
    let mut rig = Rig::new();
    let seat = rig.join_with(meshing("viewer"), BAD_LINK);
    let meshed = |update| {
        if let MeshUpdate::Set(pos, mesh) = update {
            Some((pos.sort_key(), mesh.quad_count()))
        } else {
            None
        }
    };
    let quads: std::collections::BTreeMap<_, _> =
        rig.play(seat).take_mesh_updates().into_iter().filter_map(meshed).collect();
    assert_eq!(quads.len(), rig.play(seat).terrain().map.len());
    assert_eq!([quads[&[0, 0, 1]], quads[&[0, 0, 0]], quads[&[0, 0, -1]]], [0, 1, 0]);
}

#[test]
fn replicas_converge_while_blocks_and_patches_overtake_each_other() {
    let (mut rig, mut rng) = (Rig::new(), fastrand::Rng::with_seed(3));
    let seats = [
        rig.connect(meshing("a"), BAD_LINK),
        rig.connect(options("b"), Conditions { bytes_per_second: Some(50_000), ..BAD_LINK }),
    ];
    for _ in 0..120 {
        let [x, y, z] = [rng.i32(-30..20), rng.i32(12..30), rng.i32(-30..20)];
        let (size, name) =
            ([0, 1, 3, 20][rng.usize(0..4)], ["stone", "air", "lamp", "air"][rng.usize(0..4)]);
        rig.host.submit(&format!("fill {x} {y} {z} {} {} {} {name}", x + size, y + size, z + size));
        rig.tick();
    }
    for seat in seats {
        rig.settle(seat);
        rig.run(100);
        rig.assert_replica_matches(seat);
    }
}

#[test]
fn blocks_out_of_view_are_dropped_by_age_and_come_again_fresh() {
    let mut rig = Rig::new();
    let seat = rig.join("traveller");
    rig.order("tp traveller 1000 9 0");
    rig.settle(seat);
    rig.order("setnode 0 9 3 lamp");
    assert!(
        rig.shown(seat, [0, 9, 3]).starts_with("test:lamp"),
        "a block that is kept stays current"
    );
    rig.run(32 * 20);
    assert!(rig.shown(seat, [0, 9, 3]).starts_with("ignore"));

    let patches = |rig: &Rig| rig.seats[seat].client.traffic().received["Patch"];
    let before = patches(&rig);
    rig.order("setnode 0 9 3 stone");
    assert_eq!(patches(&rig), before, "the server has been told");
    rig.order("tp traveller 0 9 0");
    rig.settle(seat);
    assert!(rig.shown(seat, [0, 9, 3]).starts_with("test:stone"));
}

#[test]
fn a_client_short_of_memory_shortens_its_view() {
    let mut rig = Rig::new();
    let limit = 200_000;
    let seat = rig.join_with(
        Options { view_range: 160, block_memory_bytes: limit, ..options("small") },
        Conditions::default(),
    );
    rig.run(300);
    assert!(rig.play(seat).block_memory_bytes() <= limit);
    assert!((48..160).contains(&rig.play(seat).view_range()));
}

use loam_protocol::Figure;
use loam_sim::{Entity, SpawnError};
use loam_voxel::{BlockPos, NodePos};

use crate::{game::BEACON, rig::Rig};

fn is_loaded(rig: &mut Rig, x: i32) -> bool {
    rig.world().terrain().map.contains(NodePos::new(x, 9, 0).block())
}

#[test]
fn a_block_comes_from_memory_then_disk_then_the_generator() {
    let mut rig = Rig::new();
    rig.order("forceload add 0 0 0 0 0 0");
    let sources = |rig: &mut Rig| {
        let before = rig.stats();
        assert!(rig.command("getnode 800 9 0").starts_with("air"));
        let after = rig.stats();
        (after.blocks_read > before.blocks_read, after.chunks_generated > before.chunks_generated)
    };
    assert_eq!(sources(&mut rig), (false, true));
    assert_eq!(sources(&mut rig), (false, false));
    rig.run(58 * 20);
    assert!(is_loaded(&mut rig, 800));
    rig.run(8 * 20);
    assert!(!is_loaded(&mut rig, 800) && is_loaded(&mut rig, 0), "the spawn stays");
    assert_eq!(sources(&mut rig), (true, false));
}

#[test]
fn a_memory_budget_unloads_early_but_never_what_is_unsaved_or_held() {
    let mut settings = crate::rig::settings();
    (settings.map.memory_mib, settings.save.interval_ms) = (0, 20_000);
    let mut rig = Rig::with(settings);
    rig.order("forceload add 1600 9 0 1600 9 0");
    rig.order("setnode 800 9 0 lamp");
    rig.run(10 * 20);
    assert!(is_loaded(&mut rig, 800));
    rig.run(16 * 20);
    assert!(!is_loaded(&mut rig, 800) && is_loaded(&mut rig, 1600));
    assert_eq!(rig.command("getnode 801 9 0"), "air param2=0 sky=15 lamp=13");
}

#[test]
fn saves_are_counted_by_reason_and_timestamps_wait() {
    let mut rig = Rig::new();
    let seat = rig.join("builder");
    rig.order("save");
    let before = rig.stats().saves_by_reason;
    let growth = |rig: &Rig| {
        let after = rig.stats().saves_by_reason.into_iter();
        after
            .filter(|(reason, count)| *count > before[reason])
            .map(|(reason, _)| reason)
            .collect::<Vec<_>>()
    };
    let save_points = rig.stats().save_points;
    rig.run(200);
    assert_eq!(rig.stats().save_points, save_points, "an idle world is not written");

    rig.order("setnode 20 0 20 water");
    rig.run(25);
    assert_eq!(growth(&rig), ["console", "timestamp"], "that one block had a timestamp waiting");
    rig.dig(seat, [2.0, 8.5, 2.0]);
    rig.run(25);
    assert_eq!(growth(&rig), ["console", "light", "player", "timestamp"]);
    assert!(rig.stats().saves_by_reason["timestamp"] - before["timestamp"] <= 2);
    rig.order("save");
    assert!(rig.stats().saves_by_reason["timestamp"] - before["timestamp"] > 100);
}

#[test]
fn generation_that_nobody_wants_any_more_stops() {
    let mut rig = Rig::new();
    let seat = rig.join("hopper");
    rig.play(seat).set_view_range(256);
    rig.run(3);
    rig.play(seat).set_view_range(32);
    rig.run(12);
    let generated = rig.stats().chunks_generated;
    rig.run(100);
    assert_eq!(rig.stats().chunks_generated, generated);
    assert!(!is_loaded(&mut rig, 240), "that was in view");
}

#[test]
fn the_generation_hook_runs_once_and_its_lamp_lights_the_next_chunk() {
    let mut rig = Rig::new();
    let beside = BEACON.offset(3, 0, 0);
    assert_ne!(beside.chunk(), BEACON.chunk());
    for _ in 0..2 {
        assert_eq!(rig.command("getnode 50 20 0"), "air param2=0 sky=15 lamp=11");
        assert_eq!(rig.world().storage["beacons"], [1]);
        rig = rig.restart();
    }
}

#[test]
fn force_loaded_areas_are_loaded_before_the_host_is_ready() {
    let mut rig = Rig::new();
    assert_eq!(rig.command("forceload add 900 0 0 931 15 15"), "keeping 3 blocks loaded");
    let mut rig = rig.restart();
    assert!(rig.world().terrain().map.contains(BlockPos::new(58, 0, 0)));
    assert_eq!(rig.command("forceload remove 900 0 0 900 0 0"), "released 1 area");
}

#[test]
fn an_entity_in_unloaded_land_is_there_on_arrival_and_a_broken_one_is_refused() {
    let mut rig = Rig::new();
    let entity =
        |x| Entity::new("statue", Figure::Item("test:lamp".to_owned()), [x, 12.0, 0.0].into());
    assert_eq!(rig.world().entities_mut().spawn(entity(f64::NAN)), Err(SpawnError::InvalidBody));
    rig.world().entities_mut().spawn(entity(3000.0)).unwrap();
    for _ in 0..2 {
        rig = rig.restart();
        let seat = rig.join("visitor");
        rig.order("tp visitor 3005 9 0");
        rig.settle(seat);
        rig.run(20);
        let seen: Vec<_> = rig.play(seat).entities().map(|(_, it)| it.pose.position).collect();
        assert_eq!(seen, [[3000.0, 8.5, 0.0].into()]);
    }
}

#[test]
fn much_unsaved_land_is_saved_without_waiting_for_the_interval() {
    let mut settings = crate::rig::settings();
    (settings.save.unsaved_mib, settings.save.interval_ms) = (1, 3_600_000);
    let mut rig = Rig::with(settings);
    rig.order("forceload add 1000 -100 0 1800 100 400");
    assert!(rig.stats().save_points > 1);
}

#[test]
fn an_entity_in_sight_keeps_its_block_loaded() {
    let mut rig = Rig::new();
    let seat = rig.join("watcher");
    rig.play(seat).set_view_range(96);
    rig.order("figure add red 80 8.5 0");
    rig.run(70 * 20);
    assert_eq!(rig.play(seat).entities().count(), 1);
    assert!(!is_loaded(&mut rig, -80));
}

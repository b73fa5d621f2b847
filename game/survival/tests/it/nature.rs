//! What the world does by itself.

use loam_sim::Weather;
use loam_voxel::NodePos;

use crate::rig::Rig;

#[test]
fn water_runs_seven_nodes_one_every_five_ticks_and_dries_up() {
    let rig = &mut Rig::meadow();
    rig.order("setnode 0 9 0 water_source");
    assert_eq!(
        rig.until("it has run out", 100, |rig| rig.name_at([7, 9, 0]) == "water_flowing"),
        34
    );
    rig.run(50);
    assert_eq!([1, 7, 8].map(|x| rig.world().node(NodePos::new(x, 9, 0)).param2), [7, 1, 0]);
    assert_eq!(rig.count_nodes("water_flowing"), 2 * 7 * 8);
    rig.order("setnode 0 9 0 air");
    rig.run(60);
    assert_eq!(rig.count_nodes("water_flowing"), 0);
}

#[test]
fn water_seeks_a_drop_and_two_sources_make_a_third() {
    let rig = &mut Rig::meadow();
    rig.order("fill 3 7 0 3 8 0 air; setnode 0 9 0 water_source");
    rig.order("fill -9 8 5 -7 8 5 air; setnode -9 8 5 water_source; setnode -7 8 5 water_source");
    rig.run(60);
    assert_eq!(
        [[3, 7, 0], [-1, 9, 0], [4, 9, 0], [-8, 8, 5]].map(|pos| rig.name_at(pos)),
        ["water_flowing", "air", "air", "water_source"]
    );
}

#[test]
fn lava_is_slow_and_short_and_hardens_against_water() {
    let rig = &mut Rig::meadow();
    rig.order("setnode 0 9 0 lava_source");
    assert_eq!(
        rig.until("it has run out", 200, |rig| rig.name_at([3, 9, 0]) == "lava_flowing"),
        89
    );
    rig.run(100);
    assert_eq!(rig.count_nodes("lava_flowing"), 2 * 3 * 4);
    rig.order("setnode 4 9 0 water_source; setnode 0 10 0 water_source");
    assert_eq!([[3, 9, 0], [0, 9, 0]].map(|pos| rig.name_at(pos)), ["cobblestone", "obsidian"]);
}

#[test]
fn a_flow_waits_at_the_edge_of_active_land_and_through_a_restart() {
    let mut rig = Rig::meadow();
    rig.order("fill 0 -40 0 0 8 0 air; setnode 0 20 0 water_source; setnode 14 9 0 water_source");
    rig.run(20);
    let mut rig = rig.restart();
    rig.run(200);
    assert_eq!(
        [[16, 9, 0], [17, 9, 0], [0, -1, 0], [0, -2, 0]].map(|pos| rig.name_at(pos)),
        ["water_flowing", "air"].repeat(2)[..]
    );
    assert_eq!(rig.name_at([1, 20, 0]), "air", "no sheet has formed above the fall");
    rig.order("forceload add 0 -40 0 31 9 0");
    rig.run(220);
    assert_eq!([[21, 9, 0], [0, -40, 0]].map(|pos| rig.name_at(pos)), ["water_flowing"; 2]);
}

#[test]
fn a_current_carries_a_player_as_predicted() {
    let rig = &mut Rig::meadow().join();
    rig.order("setnode -1 9 0 water_source");
    rig.run(60);
    let (start, corrections) = (rig.play().body().position.x, rig.play().corrections());
    rig.run(20);
    assert!(rig.play().body().position.x > start + 1.0);
    assert_eq!(rig.play().corrections(), corrections);
}

#[test]
fn a_column_of_sand_falls_whole_and_breaks_on_a_torch() {
    let rig = &mut Rig::meadow();
    rig.order("fill 0 15 0 0 19 0 sand; setnode 3 9 0 torch 1; setnode 3 14 0 gravel");
    rig.run(60);
    assert_eq!(
        [[0, 9, 0], [0, 13, 0], [0, 14, 0], [3, 9, 0]].map(|pos| rig.name_at(pos)),
        ["sand", "sand", "air", "torch"]
    );
    assert_eq!(rig.entities("item")[0].stack.as_ref().unwrap().name, "loam:gravel");
}

#[test]
fn fire_eats_wood_and_dies_down_unless_the_rule_forbids_it() {
    for spreads in [true, false] {
        let rig = &mut Rig::meadow();
        rig.order(&format!(
            "gamerule fire_spreads {spreads}; fill 0 9 0 2 11 2 planks; setnode 1 10 1 fire"
        ));
        rig.run(3000);
        assert_eq!((rig.count_nodes("planks") < 20, rig.count_nodes("fire")), (spreads, 0));
    }
}

#[test]
fn grass_spreads_and_crops_and_saplings_grow_across_a_restart() {
    let mut rig = Rig::meadow();
    rig.order("setnode 5 8 5 dirt; setnode -5 9 -5 stone; setnode 10 9 10 sapling");
    rig.order("setnode 1 8 0 water_source; setnode 0 8 0 farmland; setnode 0 9 0 wheat_0; gamerule random_ticks 200");
    rig.until("the wheat sprouts", 2000, |rig| rig.name_at([0, 9, 0]) != "wheat_0");
    let mut rig = rig.restart();
    let places = [[0, 9, 0], [0, 8, 0], [5, 8, 5], [-5, 8, -5], [10, 9, 10]];
    rig.until("all has grown", 4000, |rig| {
        places.map(|pos| rig.name_at(pos))
            == ["wheat_3", "farmland_wet", "grass_block", "dirt", "log"]
    });
    assert!(rig.count_nodes("leaves") > 15);

    rig.order("fill 6 9 6 14 24 14 air; fill 0 12 5 4 12 5 leaves; setnode 0 11 5 log; setnode 7 12 5 log; setnode 0 11 5 air");
    rig.run(310);
    assert_eq!(
        [2, 3].map(|x| rig.name_at([x, 12, 5])),
        ["air", "leaves"],
        "only leaves near a log live on"
    );
}

#[test]
fn a_keg_leaves_a_crater_and_sets_off_the_next() {
    let rig = &mut Rig::meadow().join();
    rig.order("setnode 0 9 3 powder_keg; setnode 2 9 4 powder_keg; setnode -1 9 3 obsidian; give ann torch");
    rig.click_on([0.0, 9.0, 3.0]);
    rig.order("tp ann 0 8.5 -2");
    rig.run(120);
    assert_eq!(
        [[0, 8, 3], [3, 8, 5], [-1, 9, 3]].map(|pos| rig.name_at(pos)),
        ["air", "air", "obsidian"]
    );
    assert!((1..20).contains(&rig.health()) && !rig.entities("item").is_empty());
}

#[test]
fn timed_commands_and_the_weather_keep_their_time_across_a_restart() {
    let mut rig = Rig::meadow();
    rig.order("tick freeze; schedule 30 setnode 0 9 0 glass; weather thunder 50; tick step 10");
    let mut rig = rig.restart();
    let due = rig.world().game_time();
    assert_eq!(rig.world().weather(), Weather::Thunder);
    rig.until("the glass is set", 25, |rig| rig.name_at([0, 9, 0]) == "glass");
    assert!(rig.world().game_time() - due >= 19);
    rig.run(22);
    assert_eq!(rig.world().weather(), Weather::Clear);
}

#[test]
fn a_column_of_sand_stays_whole_in_water() {
    let rig = &mut Rig::meadow();
    rig.order("fill -1 9 -1 1 16 1 stone; fill 0 9 0 0 16 0 water_source; fill 0 22 0 0 26 0 sand");
    rig.run(200);
    assert_eq!([9, 10, 11, 12, 13].map(|y| rig.name_at([0, y, 0])), ["sand"; 5]);
}

#[test]
fn leaves_decay_when_the_stump_is_cut_last() {
    let rig = &mut Rig::meadow();
    rig.order("setnode 0 9 0 log; setnode 0 12 0 leaves");
    rig.run(320);
    assert_eq!(rig.name_at([0, 12, 0]), "leaves");
    rig.order("setnode 0 9 0 air");
    rig.run(320);
    assert_eq!(rig.name_at([0, 12, 0]), "air");
}

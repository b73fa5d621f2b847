//! Computer players, on the real host.

use glam::DVec3;
use loam_mapgen::Terrain;
use loam_voxel::{Face, NodePos, Region};

use crate::rig::Rig;

const MINUTE: u32 = 60 * 20;

/// One red computer player against an idle person, on flat land with flags at x = -20 and 20.
fn lone_raider(obstacles: &str) -> Rig {
    let mut rig = Rig::new(Terrain::Flat);
    rig.order(&format!("base red flag -20 9 0; base blue flag 20 9 0; {obstacles}"));
    raid_on(rig)
}

fn raid_on(rig: Rig) -> Rig {
    let mut rig = rig.into_template().join();
    rig.order(
        "seat team 1 blue; seat computer 3; seat faction 3 knight; gamerule ctf_build_seconds 0",
    );
    rig.start();
    rig
}

/// Each team gets one of each faction.
fn seat_computers(rig: &mut Rig) {
    rig.order("seat computer 1; seat fill");
    for (seat, faction) in
        (1..).zip(["knight", "ranger", "sapper", "scout"].map(|it| [it; 2]).concat())
    {
        rig.order(&format!("seat faction {seat} {faction}"));
    }
}

#[test]
fn eight_of_them_play_a_match_to_its_end_on_every_kind_of_arena() {
    for seed in 0..4 {
        let mut rig = Rig::arena(seed).join();
        seat_computers(&mut rig);
        rig.order("gamerule ctf_rounds 1; gamerule ctf_round_seconds 3600");
        rig.start();
        rig.await_news("Go for the flag", MINUTE);
        let stand = NodePos::containing(rig.flag("red"));
        let terrain = rig.world().terrain();
        let is_rampart = |&pos: &NodePos| terrain.def_at(pos).name.ends_with("rampart");
        let fort = Region::at(stand).grown(5).nodes().filter(is_rampart).count();
        assert!(fort >= 60, "seed {seed}: the fort has {fort} stones");
        let mut news = String::new();
        rig.until(&format!("seed {seed} has a winner"), 30 * MINUTE, |rig| {
            news += &rig.news().concat();
            news.contains("wins the match")
        });
        assert!(
            news.contains("captured") && news.contains("was slain by CPU"),
            "seed {seed}: {news}"
        );
    }
}

#[test]
fn they_play_on_wild_land_where_no_base_was_marked() {
    let mut rig = Rig::new(Terrain::Hills);
    rig.order("gamerule ctf_build_seconds 5");
    let mut rig = rig.into_template().join();
    seat_computers(&mut rig);
    rig.start();
    rig.await_news("Go for the flag", 100);
    rig.await_news("captured", 10 * MINUTE);
}

#[test]
fn one_digs_into_a_sealed_vault() {
    let mut rig = lone_raider("fill 14 9 -6 26 16 6 blue_rampart; fill 17 9 -3 23 13 3 air");
    rig.await_news("captured the blue flag", MINUTE);
}

#[test]
fn one_bridges_a_moat_of_lava() {
    let mut rig = lone_raider("fill 4 3 -30 9 8 30 air; fill 4 2 -30 9 2 30 lava_source");
    rig.await_news("captured the blue flag", MINUTE);
    assert!(rig.count_nodes("orange_rampart") >= 6);
}

#[test]
fn one_stacks_blocks_to_get_over_a_wall_too_hard_to_dig() {
    let mut rig = lone_raider("fill 4 -20 -30 5 12 30 obsidian");
    rig.await_news("captured the blue flag", MINUTE);
}

#[test]
fn one_climbs_a_ladder_rather_than_build() {
    let mut rig = Rig::new(Terrain::Flat);
    rig.order("base red flag -20 9 0; base blue flag 20 9 0; fill 4 -20 -30 5 14 30 obsidian; forceload add 0 0 0 8 16 0");
    let ladder =
        loam_voxel::Node { content: rig.world().content_id("loam:ladder").unwrap(), param2: 0 };
    for (pos, wall) in (9..15)
        .flat_map(|y| [(NodePos::new(3, y, 0), Face::East), (NodePos::new(6, y, 0), Face::West)])
    {
        rig.ctx().set_node(pos, loam_voxel::Node { param2: wall as u8, ..ladder }).unwrap();
    }
    let mut rig = raid_on(rig);
    rig.await_news("captured the blue flag", MINUTE);
    assert_eq!(rig.count_nodes("orange_rampart"), 0);
}

#[test]
fn one_hunts_down_the_thief_and_returns_the_flag() {
    let mut rig = Rig::arena(0).join();
    rig.order("seat computer 2; seat faction 2 knight; gamerule ctf_build_seconds 0");
    rig.start();
    let blue = rig.flag("blue");
    rig.put("ann", blue);
    rig.put("ann", blue + DVec3::X * 6.0);
    rig.await_news("returned the blue flag", MINUTE / 2);
    assert!(!rig.player("ann").is_alive());
}

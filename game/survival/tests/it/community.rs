//! What a community does in the bundled game: regions, locks, homes, kits, absent players and hidden ores.

use loam_voxel::{NodePos, Region};

use crate::rig::Rig;

/// Ann stands at -2, 8.5, 5, and Bob is here too. The region `town` has all that is east of x = -1.
fn beside_a_town() -> Rig {
    let mut rig = Rig::meadow().join();
    rig.admit("bob", false);
    rig.order("region add town 0 0 -16 15 31 15; tp ann -2 8.5 5; tp bob -8 8.5 -8");
    rig.run(10);
    rig
}

fn place_of(rig: &mut Rig, name: &str) -> [i32; 3] {
    let (_, player) =
        rig.world().players().find(|(_, it)| it.name.as_str() == name).expect("they are here");
    NodePos::containing(player.body.position + glam::DVec3::Y * 0.5).0.to_array()
}

/// Whether Ann can swing the door, open the chest and place a node.
fn rights(rig: &mut Rig) -> [bool; 3] {
    rig.order("setnode 0 9 4 air; give ann planks");
    rig.take_up("planks");
    let door = rig.replies_to("getnode 0 9 3");
    rig.click_on([0.0, 9.0, 3.0]);
    rig.click_on([0.0, 9.0, 7.0]);
    let has_opened = rig.play().screen().form.is_some();
    rig.play().close_form();
    rig.run(5);
    rig.click_on([0.0, 8.5, 5.0]);
    let has_built = rig.name_at([0, 9, 5]) != "air";
    rig.order("setnode 0 9 5 air");
    [rig.replies_to("getnode 0 9 3") != door, has_opened, has_built]
}

#[test]
fn each_flag_opens_one_thing_and_the_highest_priority_decides() {
    let mut rig = beside_a_town();
    rig.order("setnode 0 9 3 door; setnode 0 9 7 chest");
    for (orders, expected) in [
        ("region info town", [false, false, false]),
        ("region flag town use on", [true, false, false]),
        ("region flag town use off; region flag town chests on", [false, true, false]),
        ("region member town add ann", [true, true, true]),
        ("region add vault 0 9 7 0 9 7; region priority vault 1", [true, false, true]),
        ("role create guard; region role vault add guard; grant ann guard", [true, true, true]),
        ("region member town remove ann; revoke ann guard", [false, false, false]),
    ] {
        rig.order(orders);
        assert_eq!(rights(&mut rig), expected, "{orders}");
    }
    let mut rig = rig.restart();
    assert!(rig.replies_to("region info vault")[0].contains("priority 1"));
}

#[test]
fn the_spawn_comes_back_with_its_flags_but_not_its_people() {
    let mut rig = Rig::meadow();
    rig.order("region spawn 16; region flag spawn pvp off; region member spawn add ann; region remove spawn");
    let mut rig = rig.restart();
    assert_eq!(rig.world().spawn_region(), None);
    rig.order("region spawn 8");
    let spawn = rig.replies_to("region info spawn").remove(0);
    assert!(spawn.contains("pvp off") && !spawn.contains("ann"), "{spawn}");
}

#[test]
fn a_lock_keeps_out_strangers_and_hoppers_and_a_public_one_lets_everybody_in() {
    let mut rig = beside_a_town();
    rig.order("setnode -4 10 5 chest; tp bob -4 8.5 3");
    rig.stock([-4, 10, 5], "loam:diamond", 3);
    rig.run(10);
    let look = loam_physics::Look::towards(glam::Vec3::new(0.0, -0.1, 2.0));
    rig.others_play().set_angles(look.yaw(), look.pitch());
    rig.run(5);
    assert_eq!(rig.other_says("/lock"), "Locked for: bob");
    rig.order("setnode -4 9 5 hopper; ability instant_dig on ann");
    rig.click_on([-4.0, 10.0, 5.0]);
    assert!(rig.play().screen().form.is_none());
    assert_eq!(rig.say("/unlock"), "That is not yours to lock or unlock.");
    rig.intent.dig = loam_client::Button::CLICK;
    rig.run(60);
    let held = rig
        .world()
        .metadata(NodePos::new(-4, 10, 5))
        .map(|it| it.stacks().map(|it| it.count).sum());
    assert_eq!(held, Some(3));

    rig.other_says("/lock public");
    rig.click_on([-4.0, 10.0, 5.0]);
    assert!(rig.play().screen().form.is_some());
}

#[test]
fn a_region_can_keep_strangers_out_and_keep_the_peace() {
    let mut rig = beside_a_town();
    rig.order("region flag town entry off");
    rig.look_at([8.0, 10.0, 5.0]);
    rig.intent.walk.y = 1.0;
    rig.run(60);
    rig.intent.walk.y = 0.0;
    rig.run(10);
    assert!(place_of(&mut rig, "ann")[0] < 0);

    rig.order(
        "region flag town entry on; region flag town pvp off; tp ann 2 8.5 5; tp bob 4 8.5 5; give ann iron_sword",
    );
    rig.run(120);
    for (flag, is_hurt) in [("off", false), ("on", true)] {
        rig.order(&format!("region flag town pvp {flag}"));
        rig.look_at([4.0, 9.7, 5.0]);
        rig.intent.dig = loam_client::Button::CLICK;
        rig.run(10);
        let (_, bob) = rig.world().players().find(|(_, it)| it.name.as_str() == "bob").unwrap();
        assert_eq!(bob.vitals().health < 20, is_hurt);
    }
}

#[test]
fn homes_have_a_limit_and_a_delay_and_outlive_a_restart() {
    let mut rig = beside_a_town();
    for name in ["", "a", "b"] {
        assert!(rig.say(&format!("/sethome {name}")).ends_with("is here."));
    }
    assert!(rig.say("/sethome c").starts_with("You can have 3 homes."));
    rig.order("role create vip; role limit vip homes 4; grant ann vip");
    assert!(rig.say("/sethome c").ends_with("is here."));

    let mut rig = rig.restart().join();
    rig.order("tp ann -10 8.5 -10");
    assert_eq!(rig.say("/home"), "Stand still for 3 seconds.");
    rig.order("damage ann 1");
    rig.run(80);
    assert_eq!(place_of(&mut rig, "ann"), [-10, 9, -10]);
    for (line, place) in [("/home", [-2, 9, 5]), ("/back", [-10, 9, -10])] {
        rig.say(line);
        rig.run(80);
        assert_eq!(place_of(&mut rig, "ann"), place, "{line}");
    }
}

#[test]
fn warps_kits_and_visits_go_only_to_those_who_may_have_them() {
    let mut rig = beside_a_town();
    rig.order("role create vip; role limit play delay 0; setwarp mine -12 8.5 0; setwarp club -12 8.5 9 vip");
    assert_eq!(rig.say("/warp"), "Warps: mine");
    for (line, place) in
        [("/warp mine", [-12, 9, 0]), ("/warp club", [-12, 9, 0]), ("/tpa bob", [-12, 9, 0])]
    {
        rig.say(line);
        assert_eq!(place_of(&mut rig, "ann"), place, "{line}");
    }
    rig.other_says("/tpaccept");
    assert_eq!(place_of(&mut rig, "ann"), [-8, 9, -8]);

    rig.order("give bob bread 5; grant bob world");
    rig.other_says("/setkit start once");
    rig.other_says("/setkit lunch 12h vip");
    for line in ["/kit start", "/kit start", "/kit lunch"] {
        rig.say(line);
    }
    assert_eq!(rig.count("bread"), 5);
    rig.order("grant ann vip");
    rig.say("/kit lunch");
    assert!(rig.say("/kit lunch").starts_with("You can take that kit again in "));
    assert_eq!(rig.count("bread"), 10);
}

#[test]
fn a_player_who_is_away_is_looked_at_taken_from_moved_and_restored() {
    let mut rig = Rig::meadow().join();
    rig.order("give ann diamond 7; backup; give ann coal 2");
    let mut rig = rig.restart();
    let shown = rig.replies_to("player show ann").join("\n");
    assert!(
        shown.contains("is away") && shown.contains("7") && shown.contains("diamond"),
        "{shown}"
    );
    rig.order("player take ann diamond 5; player give ann bread 3; player move ann 9 8.5 9; setspawn 100 9 100; execute positioned 0 9 0 run claim for ann 0");
    assert!(rig.replies_to("claim list ann")[0].starts_with("ann has 1 plot"));
    let mut rig = rig.restart().join();
    assert_eq!(["diamond", "bread", "coal"].map(|it| rig.count(it)), [2, 3, 2]);
    assert_eq!(place_of(&mut rig, "ann"), [9, 9, 9]);

    let mut rig = rig.restart();
    rig.order("player restore ann");
    let mut rig = rig.join();
    assert_eq!(["diamond", "bread", "coal"].map(|it| rig.count(it)), [7, 0, 0]);
}

#[test]
fn land_is_generated_ahead_while_the_server_runs() {
    let mut rig = Rig::meadow();
    let far = NodePos::new(1000, 0, 1000);
    assert!(!rig.world().load_block(far.block()));
    rig.order("pregen 900 0 900 1100 0 1100");
    let mut rig = rig.restart();
    rig.until("it is done", 500, |rig| rig.replies_to("pregen")[0].starts_with("No land"));
    let mut rig = rig.restart();
    assert!(rig.world().load_block(far.block()));
}

#[test]
fn a_buried_ore_is_sent_only_once_it_is_uncovered() {
    let mut rig = Rig::new(loam_mapgen::Terrain::Continents).join();
    let feet = NodePos::containing(rig.play().body().position);
    let near = Region::between(feet.offset(-16, -32, -16), feet.offset(16, 0, 16));
    let server = rig.world().terrain();
    let is_ore = |pos| server.def_at(pos).name.ends_with("_ore");
    let is_deep = |pos| Region::at(pos).grown(3).nodes().all(|it| server.def_at(it).solid);
    let is_open = |pos: NodePos| {
        loam_voxel::Face::ALL.iter().any(|&it| server.def_at(pos.neighbour(it)).name == "air")
    };
    let ores = Vec::from_iter(near.nodes().filter(|&it| is_ore(it)));
    let buried = Vec::from_iter(ores.iter().copied().filter(|&it| is_deep(it)));
    let open = Vec::from_iter(ores.iter().copied().filter(|&it| is_open(it)));
    let shows_ore = |rig: &mut Rig, pos| rig.play().terrain().def_at(pos).name.ends_with("_ore");
    assert!(buried.len() > 20 && buried.iter().all(|&it| !shows_ore(&mut rig, it)));
    assert!(open.iter().all(|&it| shows_ore(&mut rig, it)));

    // Some lie at the edge of a block, and are uncovered from the next.
    let edge = buried.iter().find(|it| it.0.y.rem_euclid(16) == 15).expect("one does");
    for pos in [buried[0], *edge] {
        let [x, y, z] = pos.offset(0, 1, 0).0.to_array();
        rig.order(&format!("setnode {x} {y} {z} glass"));
        rig.run(5);
        assert!(shows_ore(&mut rig, pos), "{pos}");
    }
}

#[test]
fn a_machine_reaches_only_into_land_whose_people_alone_can_have_built_it() {
    let mut rig = beside_a_town();
    rig.order(
        "region owner town add bob; region add yard -8 0 -16 -1 31 15; region owner yard add ann",
    );
    let bars = |rig: &mut Rig, from: i32, to: i32| {
        let [from, to] = [from, to].map(|x| NodePos::new(x, 9, 0));
        [rig.world().bars_flow(from, to), rig.world().bars_items(from, to)]
    };
    for (orders, from, to, expected) in [
        ("region owner yard add bob", -1, 0, [true, true]),
        ("region member town add ann", -1, 0, [false, false]),
        (
            "region add plot 4 0 -4 8 31 4; region priority plot 5; region owner plot add cy",
            4,
            3,
            [true, true],
        ),
        ("region info town", 1, 2, [false, false]),
        ("region flag town build on; region flag town chests off", 1, 2, [false, true]),
    ] {
        rig.order(orders);
        assert_eq!(bars(&mut rig, from, to), expected, "{orders}");
    }
    rig.order("region member town remove ann; setnode 0 10 5 chest");
    rig.look_at([0.0, 10.0, 5.0]);
    rig.run(5);
    assert_eq!(rig.say("/lock public"), "That is not yours to lock or unlock.");
}

#[test]
fn a_home_that_is_built_over_leads_through_no_wall_and_a_closing_region_throws_nobody_out() {
    let mut rig = beside_a_town();
    rig.say("/sethome");
    rig.order("role limit play delay 0; tp ann 5 8.5 5; fill -2 9 5 -2 12 5 stone");
    assert!(rig.say("/home").ends_with("There is no safe place to stand there."));
    rig.order("region flag town entry off");
    rig.look_at([5.0, 10.0, 15.0]);
    rig.intent.walk.y = 1.0;
    rig.run(20);
    assert!(matches!(place_of(&mut rig, "ann"), [5, 9, (7..)]));
}

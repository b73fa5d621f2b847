//! No item is made, lost or changed: the cases that a random walk seldom meets.

use std::fs;

use loam_items::Stack;
use loam_voxel::{Node, NodePos, Region};

use crate::rig::Rig;

const GEM: &str = "loam:diamond";

fn set(rig: &mut Rig, player: &str, pos: [i32; 3], name: &str) {
    let node = rig.world().content_id(&format!("loam:{name}")).map_or(Node::AIR, Node::new);
    rig.ctx_of(player).set_node(NodePos(pos.into()), node);
}

fn roll_back(rig: &mut Rig, whom: &str) -> String {
    rig.replies_to(&format!("rollback {whom}; rollback confirm")).pop().expect("it answers")
}

#[test]
fn a_copy_spills_what_it_overwrites_and_an_undo_says_what_it_could_not_take_back() {
    let mut rig = Rig::meadow();
    rig.order("setnode 0 10 0 chest");
    rig.stock([0, 10, 0], GEM, 17);
    rig.order("clone 5 10 5 5 10 5 0 10 0");
    assert_eq!((rig.entities("item").len(), rig.total(GEM)), (1, 17));
    assert_eq!(rig.replies_to("undo"), ["undid 1 edit, changing 1 node"]);
    assert_eq!((rig.entities("item").len(), rig.total(GEM)), (0, 17));

    // It merges with 3 that were there before, which must stay.
    rig.world().spill([0.0, 9.0, 0.0].into(), Stack::new(GEM, 3));
    rig.order("fill -1 9 -1 1 10 1 glass; fill 0 9 0 0 10 0 air; tick sprint 60");
    assert_eq!(rig.total(GEM), 20);
    rig.order("undo 2");
    assert_eq!(rig.total(GEM), 20);

    rig.order("kill @e; fill -2 9 -2 2 9 2 hopper; fill 0 10 0 0 10 0 air; tick sprint 60");
    let before = rig.total(GEM);
    let reply = rig.replies_to("undo").remove(0);
    let made = reply.rsplit_once("items made: ").map_or(0, |it| it.1.parse().unwrap());
    assert!(made > 0 && rig.total(GEM) == before + made, "{reply}");
}

#[test]
fn an_undo_leaves_later_work_and_not_what_came_by_itself() {
    let mut rig = Rig::meadow();
    rig.order("fill 0 9 0 3 9 0 signal_lamp; setnode 1 9 0 bricks; setnode 4 9 0 power_block; tick sprint 5");
    assert_eq!(rig.name_at([3, 9, 0]), "signal_lamp_on");
    assert_eq!(
        rig.replies_to("undo"),
        ["undid 1 edit, changing 3 nodes; places left, which have changed since: 1"]
    );
    assert_eq!([0, 1, 2, 3].map(|x| rig.name_at([x, 9, 0])), ["air", "bricks", "air", "air"]);
}

#[test]
fn a_rollback_takes_from_a_thief_who_is_away_and_makes_only_the_rest() {
    let mut rig = Rig::meadow().join();
    rig.order("setnode 0 9 2 chest; tp ann 0 8.5 0");
    rig.stock([0, 9, 2], GEM, 40);
    rig.click_on([0.0, 9.0, 2.0]);
    let slot =
        loam_items::SlotRef { holder: loam_items::Holder::Opened, ..loam_items::SlotRef::main(0) };
    rig.play().move_items(loam_items::Move::Send(slot));
    rig.run(6);
    let slot = usize::from(rig.slot_of("diamond").unwrap());
    let ann = rig.world().player_ids()[0];
    rig.world().player_mut(ann).unwrap().inventory_mut().take("main", slot, 5);

    let mut rig = rig.restart();
    let reply = roll_back(&mut rig, "player ann 1h");
    assert!(reply.contains("taken back from players: 35; items made: 5."), "{reply}");
    let mut rig = rig.join();
    assert_eq!((rig.total(GEM), rig.count("diamond")), (40, 0));
    assert!(roll_back(&mut rig, "undo").contains("given back to players: 40."));
    rig.run(4);
    assert_eq!((rig.total(GEM), rig.count("diamond")), (40, 40));
}

#[test]
fn after_a_rollback_machines_work_and_a_copy_of_rails_is_their_equal() {
    let mut rig = Rig::meadow();
    rig.order("setnode 0 9 0 power_block; fill 1 9 0 3 9 0 wire; setnode 4 9 0 signal_lamp; setnode 4 9 5 signal_lamp");
    set(&mut rig, "eve", [2, 9, 0], "air");
    set(&mut rig, "eve", [5, 9, 5], "power_block");
    let lamps = |rig: &mut Rig| {
        rig.run(10);
        [0, 5].map(|z| rig.name_at([4, 9, z]).ends_with("_on"))
    };
    assert_eq!(lamps(&mut rig), [false, true]);
    roll_back(&mut rig, "player eve 1h");
    assert_eq!(lamps(&mut rig), [true, false]);

    // Two lines side by side, which would join up if they were laid anew.
    rig.order(
        "fill -8 9 -8 -8 9 -4 rail; clone -8 9 -8 -8 9 -4 -7 9 -8; clone -8 9 -8 -7 9 -4 -3 9 -8",
    );
    let nodes = |rig: &mut Rig, x| {
        Vec::from_iter((-8..=-4).map(|z| rig.world().node(NodePos::new(x, 9, z))))
    };
    let original = nodes(&mut rig, -8);
    assert!([-7, -3, -2].into_iter().all(|x| nodes(&mut rig, x) == original));
}

#[test]
fn what_poured_lava_burns_comes_back_with_a_rollback_of_whoever_poured_it() {
    let mut rig = Rig::meadow();
    rig.order("weather clear; gamerule weather_cycle false; fill 2 9 -2 5 12 2 planks");
    set(&mut rig, "eve", [-1, 9, 0], "lava_source");
    rig.until("the house burns", 20_000, |rig| {
        rig.world().game_time() % 100 == 0 && rig.count_nodes("planks") < 60
    });
    rig.order("tick freeze");
    roll_back(&mut rig, "player eve 1h");
    assert_eq!(["planks", "fire", "lava_source"].map(|it| rig.count_nodes(it)), [80, 0, 0]);
}

#[test]
fn nothing_is_lost_where_there_is_no_room_for_more_entities() {
    let mut rig = Rig::meadow();
    rig.order("tick freeze; fill 0 16 0 15 31 15 chest");
    let block = Region::between(NodePos::new(0, 16, 0), NodePos::new(15, 31, 15));
    for pos in block.nodes() {
        rig.stock(pos.0.into(), GEM, 3);
        rig.world().metadata_mut(pos).unwrap().inventory.list_mut("main")[1] =
            Some(Stack::new(GEM, 1));
    }
    let reply = rig.replies_to("fill 0 16 0 15 31 15 air").remove(0);
    assert!(
        reply.starts_with("filled 2048 nodes; containers left") && reply.ends_with(": 2048"),
        "{reply}"
    );
    rig.order("setnode 15 31 15 air; setnode 3 17 3 sand; tick unfreeze; tick sprint 5");
    assert_eq!((rig.total(GEM), rig.name_at([3, 17, 3])), (4 * 4096, "sand".to_owned()));
    rig.order("kill @e");
    rig.until("the sand falls", 100, |rig| rig.name_at([3, 9, 3]) == "sand");
}

#[test]
fn a_column_of_any_height_falls_whole() {
    let mut rig = Rig::meadow();
    rig.order("tick freeze; forceload add 0 0 0 0 400 0; setnode 0 9 0 dirt; fill 0 10 0 0 309 0 reeds 1; setnode 0 9 0 air");
    assert_eq!(rig.total("loam:reeds"), 300);
}

#[test]
fn a_stack_on_a_hoppers_rim_goes_in() {
    let mut rig = Rig::meadow();
    rig.order("setnode 0 9 0 hopper 1; tick sprint 20");
    let stack = loam_sim::Entity::of_stack(Stack::new(GEM, 2), [0.45, 9.6, 0.45].into());
    rig.world().entities_mut().spawn(stack).unwrap();
    rig.until("it is taken in", 60, |rig| rig.entities("item").is_empty());
    assert_eq!(rig.total(GEM), 2);
}

#[test]
fn what_a_missing_pack_defined_keeps_its_name_and_is_named() {
    let rig = Rig::meadow();
    let (pack, away) = (rig.dir.path().join("packs/gems"), rig.dir.path().join("away"));
    fs::create_dir_all(pack.join("content/nodes")).unwrap();
    fs::write(pack.join("content/nodes/a.toml"), "['gems:ruby_torch']\nlike = ['torch']").unwrap();
    let mut rig = rig.restart().join();
    rig.order("tp ann 0 8.5 0; give ann gems:ruby_torch 5; setnode 0 9 2 gems:ruby_torch 1");

    fs::rename(&pack, &away).unwrap();
    let mut rig = rig.restart().join();
    assert!(rig.world().registry.warnings[0].ends_with("gems:*, gems:ruby_torch"));
    rig.mine(NodePos::new(0, 9, 2));
    rig.head_for([0.0, 9.0, 2.0].into(), 0.3);
    rig.run(45);

    fs::rename(&away, &pack).unwrap();
    let mut rig = rig.restart().join();
    let slot = rig.play().inventory(loam_items::Holder::Player).unwrap().stack("main", 0).cloned();
    assert_eq!(slot, Some(Stack::new("gems:ruby_torch", 6)));
    assert!(rig.world().registry.warnings.is_empty());
}

#[test]
fn an_undo_counts_a_fallen_torch_that_it_cannot_take_back() {
    let mut rig = Rig::meadow();
    rig.order("setnode 0 9 0 hopper 1; setnode 0 10 0 stone; setnode 0 11 0 torch 1; fill 0 10 0 0 10 0 air");
    rig.order("kill @e");
    assert_eq!(rig.replies_to("undo"), ["undid 1 edit, changing 2 nodes; items made: 1"]);
}

#[test]
fn a_copy_that_is_called_off_leaves_no_half_of_a_door() {
    let mut rig = Rig::meadow();
    rig.order("tick freeze; forceload add 0 0 0 200 80 200; fill 0 40 0 199 40 199 door");
    // Its lower halves lie in the top layer of their blocks, and are written first.
    rig.host.submit("clone 0 40 0 199 41 199 0 63 0");
    rig.until("it has begun", 500, |rig| rig.name_at([0, 63, 0]) == "door");
    assert_eq!(rig.name_at([0, 64, 0]), "air");
    assert!(rig.replies_to("cancel")[0].contains("called off"));
    rig.run(2);
    assert_eq!(rig.name_at([0, 64, 0]), "door_top");
}

#[test]
fn the_command_that_wakes_a_room_finds_what_is_at_the_spawn() {
    let mut rig = Rig::new(loam_mapgen::Terrain::Flat);
    let [x, y, z] = NodePos::containing(rig.world().spawn.position).0.to_array();
    rig.order(&format!("summon puffhen {x} {y} {z}"));
    rig.run(450);
    assert_eq!(rig.host.stats().map(|it| it.blocks_loaded), Some(0));
    assert_eq!(rig.replies_to("kill creatures puffhen"), ["creatures removed: 1"]);
}

//! Builders' tools on the game's own nodes, whose hooks must neither lose nor make anything.

use loam_client::{Button, Notice};
use loam_items::Stack;
use loam_sim::Metadata;
use loam_voxel::{Node, NodePos, Region};

use crate::rig::Rig;

const CHEST: NodePos = NodePos::new(0, 10, 0);

fn look(rig: &mut Rig, from: [i32; 3], to: [i32; 3]) -> Vec<(Node, Option<Metadata>)> {
    let (world, region) = (rig.world(), Region::between(NodePos(from.into()), NodePos(to.into())));
    region.nodes().map(|pos| (world.node(pos), world.metadata(pos).cloned())).collect()
}

fn everything(rig: &mut Rig) -> Vec<(Node, Option<Metadata>)> {
    look(rig, [-16, 9, -16], [15, 15, 15])
}

/// From 0,9,0 to 4,11,2: a floor, and on it one of each thing that turns or remembers.
fn furnished() -> Rig {
    let mut rig = Rig::meadow();
    rig.order("fill 0 9 0 4 9 2 planks; setnode 0 10 0 chest; setnode 1 10 0 door 1");
    rig.order("setnode 2 10 0 plank_stairs 2; setnode 3 10 0 bed; setnode 4 10 2 stone");
    rig.order("setnode 4 10 1 torch 4; setnode 0 10 2 power_block; setnode 1 10 2 piston 1");
    let inventory = &mut rig.world().metadata_mut(CHEST).expect("the chest is loaded").inventory;
    inventory.ensure_list("main", 27);
    inventory.list_mut("main")[3] = Some(Stack::new("loam:diamond", 7));
    rig.run(10);
    assert_eq!(
        [[2, 10, 2], [1, 11, 0], [3, 10, 1]].map(|at| rig.name_at(at)),
        ["piston_head", "door_top", "bed_head"]
    );
    rig
}

#[test]
fn a_clone_turns_every_node_and_four_quarter_turns_change_nothing() {
    let mut rig = furnished();
    let original = look(&mut rig, [0, 9, 0], [4, 11, 2]);
    rig.order("clone 0 9 0 4 11 2 -10 9 -2 90");
    rig.run(10);
    // What lay towards the north now lies towards the east.
    let replies = rig.replies_to(
        "getnode -10 10 1; getnode -10 10 0; getnode -9 10 -2; getnode -8 10 0; getnode -9 10 -1",
    );
    let turned = Vec::from_iter(replies.iter().filter_map(|it| it.split(" sky").next()));
    let expected = [
        "door param2=2",
        "plank_stairs param2=3",
        "torch param2=2",
        "piston_head param2=2",
        "bed_head param2=1",
    ];
    assert_eq!(turned, expected.map(|it| format!("loam:{it}")));
    let chest = rig.world().metadata(CHEST).cloned();
    assert_eq!(rig.world().metadata(NodePos::new(-10, 10, 2)).cloned(), chest);

    rig.order("clone -10 9 -2 -8 11 2 -10 9 6 180; structure save hut -10 9 6 -8 11 10");
    let mut rig = rig.restart();
    rig.order("structure place hut 6 9 -9 90");
    rig.run(10);
    assert_eq!(look(&mut rig, [6, 9, -9], [10, 11, -7]), original);
    assert_eq!(rig.entities("item").len(), 0);

    // The copy is alive: its piston lets go when its power does.
    rig.order("setnode 6 10 -7 air");
    rig.run(6);
    assert_eq!([[7, 10, -7], [8, 10, -7]].map(|at| rig.name_at(at)), ["piston", "air"]);
}

#[test]
fn a_clone_onto_itself_is_right_in_every_direction_and_is_undone_exactly() {
    let mut rig = furnished();
    let (original, before) = (look(&mut rig, [0, 9, 0], [4, 11, 2]), everything(&mut rig));
    for [x, y, z] in [[1, 9, 0], [-1, 9, 0], [0, 9, 1], [0, 9, -1], [0, 10, 0], [-2, 10, -1]] {
        rig.order(&format!("clone 0 9 0 4 11 2 {x} {y} {z}"));
        assert_eq!(look(&mut rig, [x, y, z], [x + 4, y + 2, z + 2]), original, "{x} {y} {z}");
        rig.order("undo");
        rig.run(10);
        assert!(everything(&mut rig) == before, "{x} {y} {z}");
        assert_eq!(rig.entities("item").len(), 0, "{x} {y} {z}");
    }
}

#[test]
fn undoing_a_fill_brings_back_what_its_hooks_took_and_takes_back_what_they_spilled() {
    let mut rig = furnished();
    let before = everything(&mut rig);
    // The door's top and the torch lie outside these.
    rig.order("fill 0 10 0 3 10 0 glass; replace 0 9 0 4 11 2 stone air");
    assert_eq!([[1, 11, 0], [4, 10, 1]].map(|at| rig.name_at(at)), ["air", "air"]);
    assert_eq!(rig.entities("item").len(), 2);
    let after = everything(&mut rig);
    rig.order("undo 2");
    rig.run(10);
    assert!(everything(&mut rig) == before);
    assert_eq!(rig.entities("item").len(), 0);
    rig.order("redo 2");
    assert!(everything(&mut rig) == after);
    assert_eq!(rig.entities("item")[0].stack, Some(Stack::new("loam:diamond", 7)));
}

#[test]
fn replace_keeps_a_turn_and_noair_keeps_what_is_there() {
    let mut rig = furnished();
    let replies = rig
        .replies_to("select 0 9 0 4 11 2; replace plank_stairs cobblestone_stairs; getnode 2 10 0");
    assert_eq!(replies[1], "replaced 1 node");
    assert!(replies[2].starts_with("loam:cobblestone_stairs param2=2"));
    rig.order("fill -9 9 0 -5 11 2 glass; clone -9 9 0 0 noair");
    assert_eq!(
        [[-7, 10, 0], [-7, 11, 0]].map(|at| rig.name_at(at)),
        ["cobblestone_stairs", "glass"]
    );
}

#[test]
fn a_copy_of_a_pressed_button_comes_up_when_the_first_does() {
    let mut rig = Rig::meadow();
    rig.order("setnode 0 9 0 button_on 1");
    rig.world().schedule(NodePos::new(0, 9, 0), 20, 0);
    rig.order("clone 0 9 0 0 9 0 5 9 0");
    let ticks = rig.until("it comes up", 30, |rig| rig.name_at([5, 9, 0]) == "button");
    assert!(ticks > 15 && rig.name_at([0, 9, 0]) == "button");
}

#[test]
fn a_wand_marks_two_corners_with_a_chime_and_digs_nothing() {
    let mut rig = Rig::meadow().join();
    rig.order("gamemode creative ann; tp ann 0 8.5 0; give ann wand");
    rig.take_up("wand");
    rig.look_at([2.0, 8.5, 3.0]);
    rig.intent.dig = Button::CLICK;
    rig.run(8);
    rig.intent.dig = Button::default();
    rig.click_on([-1.0, 8.5, -2.0]);
    let corners = [NodePos::new(2, 8, 3), NodePos::new(-1, 8, -2)];
    assert_eq!(rig.play().screen().selection.corners, corners.map(Some));
    assert_eq!(rig.name_at([2, 8, 3]), "grass_block");
    let is_chime = |it: &Notice| matches!(it, Notice::PlaySound(_, sound) if sound.name == "wand");
    assert_eq!(rig.play().take_notices().filter(is_chime).count(), 2);
    rig.play().say("/select clear");
    rig.run(8);
    assert_eq!(rig.play().screen().selection.corners, [None; 2]);
}

#[test]
fn the_border_hums_nearby_and_holds_back_water_and_pistons() {
    let mut rig = Rig::meadow().join();
    rig.order("worldborder set 11; tp ann 0 8.5 -4; setnode 4 9 0 water_source");
    rig.order("setnode 0 14 4 piston; setnode 0 14 5 stone; setnode 0 14 3 power_block");
    rig.run(40);
    assert_eq!(
        [[5, 9, 0], [6, 9, 0], [0, 14, 4]].map(|at| rig.name_at(at)),
        ["water_flowing", "air", "piston"]
    );
    let is_hum = |it: &Notice| matches!(it, Notice::PlaySound(_, sound) if sound.name == "border");
    assert_eq!(rig.play().take_notices().filter(is_hum).count(), 1);
}

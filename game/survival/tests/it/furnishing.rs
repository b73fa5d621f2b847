//! Shapes that join, chests that pair up or are carried, and what shows on signs and in frames.

use loam_items::{Move, Stack};
use loam_protocol::VisualShape;
use loam_voxel::NodePos;

use crate::{gear::at_station, rig::Rig};

/// The player stands south of the origin and holds the item.
fn holding(item: &str, count: u16) -> Rig {
    let mut rig = Rig::meadow().join();
    rig.order(&format!("tp ann 0 9 -3; give ann {item} {count}"));
    rig.take_up(item);
    rig
}

#[test]
fn a_slab_on_a_slab_is_one_node_that_gives_both_back() {
    let mut rig = holding("birch_slab", 2);
    [8.5, 9.0].into_iter().for_each(|y| rig.click_on([0.0, y, 0.0]));
    assert_eq!([9, 10].map(|y| rig.name_at([0, y, 0])), ["birch_slab_double", "air"]);
    rig.mine(NodePos::new(0, 9, 0));
    assert_eq!(rig.total("loam:birch_slab"), 2);
}

#[test]
fn stairs_at_a_right_angle_make_a_corner() {
    let mut rig = holding("brick_stairs", 2);
    rig.click_on([0.0, 8.5, 0.0]);
    rig.order("tp ann -3 9 1");
    rig.click_on([0.0, 8.5, 1.0]);
    assert_eq!([0, 1].map(|z| rig.name_at([0, 9, z])), ["brick_stairs_outer", "brick_stairs"]);
}

#[test]
fn a_torch_held_to_a_fence_goes_on_its_top() {
    let mut rig = holding("torch", 1);
    rig.order("setnode 0 9 0 fence");
    rig.click_on([0.0, 9.0, -0.1]);
    assert_eq!([[0, 9, -1], [0, 10, 0]].map(|pos| rig.name_at(pos)), ["air", "torch"]);
}

#[test]
fn the_cutter_loses_nothing() {
    let mut rig = at_station("cutter");
    rig.order("give ann bricks 40");
    rig.send_over("bricks");
    ["loam:brick_stairs", "loam:diamond", "all loam:brick_slab"]
        .into_iter()
        .for_each(|button| rig.press(button));
    assert_eq!(["brick_stairs", "brick_slab", ""].map(|it| rig.count(it)), [1, 78, 79]);
}

#[test]
fn the_cutter_gives_no_less_than_a_workbench() {
    let mut rig = at_station("cutter");
    rig.order("give ann glass 6");
    rig.send_over("glass");
    rig.press("all loam:glass_pane");
    assert_eq!(rig.count("glass_pane"), 18);
}

#[test]
fn the_cutter_keeps_each_wood_apart() {
    for (planks, slab) in [("planks", "plank_slab"), ("birch_planks", "birch_slab")] {
        let mut rig = at_station("cutter");
        rig.order(&format!("give ann {planks} 1"));
        rig.send_over(planks);
        rig.press("loam:plank_slab");
        rig.press("loam:birch_slab");
        assert_eq!([slab, ""].map(|it| rig.count(it)), [2, 2]);
    }
}

#[test]
fn a_double_chest_keeps_everything_whichever_half_is_dug() {
    for dug in [0, 1] {
        let mut rig = holding("chest", 2);
        rig.click_on([0.0, 8.5, 0.0]);
        rig.stock([0, 9, 0], "loam:coal", 9);
        rig.click_on([1.0, 8.5, 0.0]);
        assert_eq!([0, 1].map(|x| rig.name_at([x, 9, 0])), ["chest_left", "chest_right"]);
        rig.order("give ann iron_sword 30");
        rig.click_on([1.0, 9.0, 0.0]);
        (0..30).for_each(|_| rig.send_over("iron_sword"));
        let slots = rig.opened("main");
        assert_eq!((slots.len(), slots.iter().flatten().count()), (54, 31));
        rig.play().close_form();
        rig.mine(NodePos::new(dug, 9, 0));
        assert_eq!(rig.name_at([1 - dug, 9, 0]), "chest");
        assert_eq!(
            ["coal", "iron_sword", "chest"].map(|it| rig.total(&format!("loam:{it}"))),
            [9, 30, 1]
        );
    }
}

#[test]
fn digging_the_half_outside_a_region_spills_nothing_from_within() {
    let mut rig = holding("chest", 2);
    [0.0, 1.0].into_iter().for_each(|x| rig.click_on([x, 8.5, 0.0]));
    let holder = NodePos::new(0, 9, 0);
    let slots = rig.world().metadata_mut(holder).unwrap().inventory.list_mut("main");
    slots.fill(Some(Stack::new("loam:iron_sword", 1)));
    rig.order("region add vault 0 9 0 0 9 0");
    rig.ctx_of("ann").dig(None, NodePos::new(1, 9, 0)).expect("it is on open land");
    assert_eq!(rig.world().metadata(holder).unwrap().stacks().count(), 54);
}

/// What an imported box acts as.
fn full_chest() -> Stack {
    let mut chest = Stack::new("loam:chest", 1);
    let contents = loam_sim::pack_contents(vec![Stack::new("loam:diamond", 7)]);
    chest.fields.insert(loam_sim::CONTENTS_FIELD.to_owned(), contents);
    chest
}

#[test]
fn a_full_box_is_no_ingredient() {
    let mut rig = at_station("workbench");
    let id = rig.world().player_ids()[0];
    rig.world().give(id, full_chest());
    rig.order("give ann iron_ingot 5");
    let items = &rig.world().registry.items;
    let recipe = items.recipes().iter().position(|it| it.output.name == "loam:hopper").unwrap();
    rig.play().move_items(Move::FillGrid { recipe: recipe.try_into().unwrap(), all: false });
    rig.play().move_items(Move::Craft { all: true });
    rig.run(10);
    assert_eq!(["loam:chest", "loam:hopper"].map(|it| rig.total(it)), [1, 0]);
}

#[test]
fn a_full_box_is_no_fuel() {
    let mut rig = at_station("furnace");
    let lists = &mut rig.world().metadata_mut(NodePos::new(0, 9, 0)).unwrap().inventory;
    lists.list_mut("fuel")[0] = Some(full_chest());
    rig.order("give ann raw_iron");
    rig.send_over("raw_iron");
    rig.run(40);
    assert!(rig.opened("input")[0].is_some());
    assert_eq!(rig.opened("fuel"), [Some(full_chest())]);
}

#[test]
fn a_strongbox_is_carried_full_and_does_not_go_into_another() {
    let mut rig = holding("strongbox", 1);
    rig.click_on([0.0, 8.5, -2.0]);
    rig.stock([0, 9, -2], "loam:diamond", 7);
    rig.mine(NodePos::new(0, 9, -2));
    rig.until("it is picked up", 60, |rig| rig.count("strongbox") == 1);
    assert_eq!((rig.total("loam:diamond"), rig.total("loam:strongbox")), (0, 1));
    rig.order("setnode 2 9 -2 strongbox");
    rig.click_on([2.0, 9.0, -2.0]);
    rig.send_over("strongbox");
    assert_eq!(rig.count("strongbox"), 1);
    rig.play().close_form();
    rig.take_up("strongbox");
    rig.click_on([0.0, 8.5, 0.0]);
    rig.click_on([0.0, 9.0, 0.0]);
    rig.press("take");
    assert_eq!(rig.count("diamond"), 7);
}

fn shown(rig: &mut Rig) -> Vec<String> {
    let visuals = rig.play().entities().filter_map(|(_, it)| it.appearance.figure.visual());
    Vec::from_iter(visuals.map(|it| match &it.model.shape {
        VisualShape::Item { stack, .. } => stack.name.clone(),
        _ => it.model.textures.concat(),
    }))
}

#[test]
fn a_sign_opens_when_placed_and_shows_its_text_even_after_a_restart() {
    let mut rig = holding("sign", 1);
    rig.click_on([0.0, 8.5, 0.0]);
    rig.play().submit("write", [("text".to_owned(), "[Inn] 客栈".to_owned())].into());
    rig.run(8);
    assert_eq!(shown(&mut rig), ["text:[Inn] 客栈"]);
    let mut rig = rig.restart().join();
    rig.run(90);
    assert_eq!(shown(&mut rig), ["text:[Inn] 客栈"]);
    rig.mine(NodePos::new(0, 9, 0));
    assert_eq!((shown(&mut rig).len(), rig.entities("display").len()), (0, 0));
}

#[test]
fn a_pot_takes_one_plant_and_gives_it_back() {
    let mut rig = holding("poppy", 3);
    rig.order("setnode 0 9 -1 flower_pot");
    for (left, expected) in [(2, &["loam:poppy"][..]), (3, &[]), (2, &["loam:poppy"])] {
        rig.click_on([0.0, 8.7, -1.0]);
        assert!(rig.count("poppy") == left && shown(&mut rig) == expected);
    }
    rig.intent.dig = loam_client::Button::HELD;
    rig.until("the pot is dug", 200, |rig| shown(rig).is_empty());
    rig.intent = Default::default();
    assert_eq!(rig.total("loam:poppy"), 3);
}

#[test]
fn nobody_comes_back_to_life_in_a_pit() {
    let mut rig = Rig::meadow().join();
    let spawn = NodePos::containing(rig.world().spawn.position).0;
    rig.order(&format!(
        "fill {} 3 {} {} 8 {} air; kill ann",
        spawn.x - 1,
        spawn.z - 1,
        spawn.x + 1,
        spawn.z + 1
    ));
    rig.run(5);
    rig.play().respawn();
    rig.run(40);
    assert_eq!((rig.play().body().position.y, rig.health()), (8.5, 20));
}

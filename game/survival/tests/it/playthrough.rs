//! A newcomer's first day, with nothing but what a client sees and sends.

use glam::{DVec3, Vec2};
use loam_items::{Holder, Move, SlotRef};
use loam_mapgen::Terrain;
use loam_physics::Stance;
use loam_protocol::{HudKind, Text};
use loam_voxel::{NodePos, Region};

use crate::rig::Rig;

pub(crate) fn feet(rig: &mut Rig) -> NodePos {
    NodePos::containing(rig.play().body().position + DVec3::Y * 0.5)
}

pub(crate) fn walk_to(rig: &mut Rig, goal: NodePos) {
    let start = feet(rig);
    for step in rig.play().terrain().find_path(start, goal, 2, &mut 5000).into_iter().rev() {
        rig.until(&format!("{step} is reached on the way from {start} to {goal}"), 200, |rig| {
            let body = *rig.play().body();
            let left = (step.centre() - body.position).with_y(0.0).length() as f32;
            rig.look_at(step.centre().with_y(body.eye().y));
            (rig.intent.walk, rig.intent.jump) =
                (Vec2::Y * left.min(1.0), body.stance.contains(Stance::AGAINST_WALL));
            left < 0.12
        });
    }
    rig.intent = Default::default();
    rig.run(10);
}

/// Takes the foot out of the nearest tree, stands there, and takes the rest from below.
pub(crate) fn fell_a_tree(rig: &mut Rig) {
    let (here, terrain) = (feet(rig), rig.play().terrain());
    let is_in = |pos, group| terrain.def_at(pos).groups.contains_key(group);
    let trunks = Region::at(here)
        .grown(30)
        .nodes()
        .filter(|&pos| is_in(pos, "log") && is_in(pos.offset(0, -1, 0), "soil"));
    let mut trunks = Vec::from_iter(trunks);
    trunks.sort_by_key(|pos| (pos.0 - here.0).length_squared());
    let is_reached = |&foot: &NodePos| {
        let end = terrain.find_path(here, foot, 2, &mut 5000).first().copied().unwrap_or(here);
        (end.0 - foot.0).length_squared() <= 2
    };
    let foot = trunks.into_iter().find(is_reached).expect("there is a tree in reach");
    let height = (0..6).take_while(|&up| is_in(foot.offset(0, up, 0), "log")).count() as i32;
    walk_to(rig, foot);
    for up in 0..height {
        rig.mine(foot.offset(0, up, 0));
        if up == 1 {
            walk_to(rig, foot);
        }
    }
    rig.run(30);
}

/// Puts the item down on the floor beside the player, and opens it.
fn set_up(rig: &mut Rig, item: &str, pos: NodePos) {
    rig.take_up(item);
    rig.click_on(pos.centre() - DVec3::Y * 0.5);
    rig.click_on(pos.centre());
    assert_eq!(rig.play().screen().form.as_ref().map(|form| form.name.as_str()), Some(item));
}

#[test]
fn playthrough_first_night() {
    let rig = &mut Rig::new(Terrain::Continents).join();
    assert_eq!(rig.count(""), 0, "the inventory starts empty");
    while rig.count("log") < 6 {
        fell_a_tree(rig);
    }
    rig.play().open_inventory();
    while rig.count("planks") < 20 {
        rig.craft("planks", 1);
    }
    rig.craft("workbench", 2);
    rig.craft("stick", 2);
    rig.play().close_form();

    // A pit, which is the start of both the mine and the shelter.
    let dig_down = |rig: &mut Rig| {
        let below = feet(rig).offset(0, -1, 0);
        rig.mine(below);
    };
    (0..2).for_each(|_| dig_down(rig));
    let niche = feet(rig).offset(1, 0, 0);
    [1, 0].into_iter().for_each(|up| rig.mine(niche.offset(0, up, 0)));
    set_up(rig, "workbench", niche);
    rig.craft("wood_pickaxe", 1);
    rig.play().close_form();
    rig.take_up("wood_pickaxe");
    while rig.count("cobblestone") < 12 {
        dig_down(rig);
    }

    let floor = feet(rig);
    for (x, up) in [(1, 1), (1, 0), (-1, 1), (-1, 0)] {
        rig.mine(floor.offset(x, up, 0));
    }
    set_up(rig, "workbench", floor.offset(1, 0, 0));
    rig.craft("stone_pickaxe", 1);
    rig.craft("furnace", 1);
    rig.play().close_form();
    set_up(rig, "furnace", floor.offset(-1, 0, 0));
    for (item, list) in [("log", "input"), ("planks", "fuel")] {
        let from = SlotRef::main(rig.slot_of(item).unwrap());
        rig.play().move_items(Move::Click(from));
        rig.play().move_items(Move::Click(SlotRef {
            holder: Holder::Opened,
            list: list.to_owned(),
            index: 0,
        }));
    }
    rig.until("there is charcoal", 260, |rig| {
        rig.play().inventory(Holder::Opened).unwrap().stack("output", 0).is_some()
    });
    rig.play().move_items(Move::Send(SlotRef {
        holder: Holder::Opened,
        list: "output".to_owned(),
        index: 0,
    }));
    rig.play().close_form();
    rig.play().open_inventory();
    rig.craft("torch", 1);
    rig.play().close_form();

    rig.take_up("torch");
    rig.click_on(floor.offset(0, 1, 0).centre() + DVec3::Z * 0.5);
    rig.take_up("cobblestone");
    rig.click_on(floor.offset(0, 3, 0).centre() + DVec3::Z * 0.5);
    let light = rig.play().terrain().map.light(floor).unwrap();
    assert_eq!((light.sky(), light.lamp()), (0, 13), "the shelter is shut and lit");
    rig.run(40);
    let goal = &rig.play().screen().hud["goal"].0.kind;
    assert!(matches!(goal, HudKind::Text { text, .. } if *text == Text::key("goal-bed")));
    let time = |rig: &mut Rig| rig.play().screen().clock.time_of_day;
    assert!(time(rig) < 0.75, "it is done before sunset");

    rig.until("it is midnight", 20_000, |rig| time(rig) < 0.01);
    rig.until("it is morning", 8000, |rig| time(rig) > 0.27);
    assert_eq!((rig.health(), rig.play().screen().death.clone()), (20, None));
    assert!(!rig.play().screen().hud.contains_key("goal"), "a stale goal has gone");
}

//! From iron gear to enchanted gear and a potion, on real land, with nothing but what a client sees and sends.

use glam::{DVec3, Vec3Swizzles};
use loam_client::Button;
use loam_items::Stack;
use loam_mapgen::Terrain;
use loam_protocol::Figure;
use loam_voxel::{ChunkPos, Face, NodePos, Region};

use crate::{
    content::CATALOG,
    playthrough::{feet, fell_a_tree, walk_to},
    rig::Rig,
};

const IRON_GEAR: [&str; 7] =
    ["pickaxe", "shovel", "sword", "helmet", "chestplate", "leggings", "boots"];

/// She has made her home by reeds, near trees, in low land.
fn settled() -> Rig {
    let mut rig = Rig::with_all_ores(Terrain::Continents);
    let generator = rig.world().generator().expect("it has land");
    let by_reeds = |chunk: ChunkPos| {
        let features = generator.generate(chunk).features;
        let of = |node| {
            features.iter().filter(move |it| {
                CATALOG.dressing.decorations[usize::from(it.decoration)].node == node
            })
        };
        let is_near = |pos: NodePos, node| {
            of(node).filter(|it| it.pos.centre().distance(pos.centre()) < 20.0).count() >= 3
        };
        let is_level = |pos: NodePos| {
            of("loam:log")
                .all(|it| it.pos.0.y < 14 || (it.pos.0 - pos.0).xz().length_squared() > 900)
        };
        of("loam:log")
            .map(|it| it.pos.offset(1, 0, 1))
            .find(|&it| is_level(it) && is_near(it, "loam:reeds") && is_near(it, "loam:log"))
    };
    let home = (0..800)
        .find_map(|it| by_reeds(ChunkPos::new(it % 40 - 20, 0, it / 40 - 10)))
        .expect("there are reeds");
    rig.world().spawn.position = home.centre() + DVec3::Y;
    rig.world().set_rule("daylight_cycle", 0);
    let mut rig = rig.join();
    let id = rig.world().player_ids()[0];
    for piece in IRON_GEAR {
        rig.world().give(id, Stack::new(format!("loam:iron_{piece}"), 1));
    }
    rig.run(20);
    rig
}

/// The nearest node for which `stand` gives a place that she can walk to, and that place.
#[track_caller]
fn nearest(
    rig: &mut Rig,
    stand: impl Fn(&dyn Fn(NodePos) -> String, NodePos) -> Option<NodePos>,
) -> (NodePos, NodePos) {
    let (here, terrain) = (feet(rig), rig.play().terrain());
    let name = |pos| terrain.def_at(pos).name.replace("loam:", "");
    let mut all = Vec::from_iter(Region::at(here).grown(44).nodes());
    all.sort_by_key(|pos| (pos.0 - here.0).length_squared());
    let is_reached = |&(_, goal): &(NodePos, NodePos)| {
        goal == here || terrain.find_path(here, goal, 2, &mut 5000).first() == Some(&goal)
    };
    let mut found = all.into_iter().filter_map(|pos| Some((pos, stand(&name, pos)?)));
    found.find(is_reached).expect("there is one in sight")
}

fn go_to(rig: &mut Rig, goal: NodePos) {
    (0..3).for_each(|_| walk_to(rig, goal));
}

/// Sinks a shaft through the nearest such ore that lies under dry, solid ground, and climbs out on what she has dug.
fn mine_ore(rig: &mut Rig, ore: &str) {
    let top_of = |name: &dyn Fn(NodePos) -> String, pos: NodePos| {
        let is_ground = |it: &str| {
            ["stone", "dirt", "grass_block", "forest_floor", "mud", "clay", "granite", "marble"]
                .contains(&it)
                || it.ends_with("_ore")
        };
        let top = (0..36).map(|up| pos.offset(0, up, 0)).find(|&it| !is_ground(&name(it)))?;
        let is_dry = Region::between(pos.offset(-1, -1, -1), top.offset(1, -2, 1))
            .nodes()
            .all(|it| is_ground(&name(it)));
        (is_dry
            && (2..24).contains(&top.0.y)
            && name(top) == "air"
            && name(top.offset(0, 1, 0)) == "air")
            .then_some(top)
    };
    let (pos, top) = nearest(rig, |name, pos| {
        (name(pos) == ore && name(pos.offset(0, -1, 0)) != ore).then(|| top_of(name, pos))?
    });
    go_to(rig, top);
    assert_eq!(feet(rig), top);
    rig.take_up("iron_pickaxe");
    for at in (pos.0.y..top.0.y).rev().map(|y| NodePos(pos.0.with_y(y))) {
        rig.mine(at);
        for side in Face::SIDES.map(|side| at.neighbour(side)) {
            let name = rig.play().terrain().def_at(side).name.clone();
            if name.ends_with("_ore") || name == "loam:stone" && at.0.y < pos.0.y + 3 {
                rig.mine(side);
            }
        }
    }
    rig.run(20);
    for at in (pos.0.y..top.0.y).map(|y| NodePos(pos.0.with_y(y))) {
        let filling = if rig.count(":dirt") > 0 { ":dirt" } else { "cobblestone" };
        rig.take_up(filling);
        rig.look_at(at.centre() - DVec3::Y * 0.5);
        (rig.intent.jump, rig.intent.place) = (true, Button::HELD);
        rig.until("she is a node higher", 100, |rig| rig.play().terrain().def_at(at).solid);
        rig.intent = Default::default();
        rig.run(10);
    }
}

/// Digs a node that lies in the open, and steps into its place for what it drops.
fn gather(rig: &mut Rig, node: &str) {
    let (pos, place) = nearest(rig, |name, pos| {
        let above = pos.offset(0, 1, 0);
        match name(pos) {
            found if found != node => None,
            _ if node == "sand" => (pos.0.y > 0 && name(above) == "air").then_some(above),
            _ => (name(pos.offset(0, -1, 0)) != node).then_some(pos),
        }
    });
    go_to(rig, place);
    rig.take_up("iron_shovel");
    rig.mine(pos);
    rig.run(30);
}

fn hunt_for_leather(rig: &mut Rig) {
    rig.take_up("iron_sword");
    rig.until("she has leather", 20_000, |rig| {
        let here = rig.play().body().position;
        let rank = |figure: &Figure| match figure {
            Figure::Item(item) if item == "loam:leather" => Some(0),
            Figure::Model { model, .. }
                if ["loam:longhorn", "loam:hare", "loam:dunhoof"].contains(&model.as_str()) =>
            {
                Some(1)
            }
            _ => None,
        };
        let seen = rig
            .play()
            .entities()
            .filter_map(|(_, it)| Some((rank(&it.appearance.figure)?, it.pose.position)));
        match seen.min_by_key(|&(rank, place)| (rank, place.distance(here) as u32)) {
            Some((_, place)) if place.distance(here) > 8.0 => {
                walk_to(rig, NodePos::containing(place + DVec3::Y * 0.5))
            }
            Some((rank, place)) => {
                rig.look_at(place + DVec3::Y * 0.4);
                (rig.intent.walk, rig.intent.sprint) = (glam::Vec2::Y, true);
                rig.intent.jump = rig.play().body().velocity.xz().length() < 1.0;
                rig.intent.dig = if rank == 1 && rig.play().aimed_entity().is_some() {
                    Button::CLICK
                } else {
                    Button::default()
                };
            }
            None => rig.intent = Default::default(),
        }
        rig.count("leather") > 0
    });
    rig.intent = Default::default();
    rig.run(20);
}

/// Puts the item on free ground near by, and returns its place.
fn put_down(rig: &mut Rig, item: &str) -> NodePos {
    let here = feet(rig);
    let (eye, terrain) = (rig.play().body().eye(), rig.play().terrain());
    let is_free = |&pos: &NodePos| {
        let aimed =
            terrain.aim(eye, (pos.centre() - DVec3::Y * 0.5 - eye).as_vec3().normalize(), 4.5);
        (pos.0 - here.0).xz().length_squared() >= 4
            && terrain.has_room(pos, 2)
            && terrain.def_at(pos).name == "air"
            && aimed.is_some_and(|it| {
                it.pos.neighbour(Face::Up) == pos
                    && it.face == Face::Up
                    && !terrain.def_at(it.pos).usable
            })
    };
    let pos = Region::at(here).grown(3).nodes().find(is_free).expect("there is room");
    rig.take_up(item);
    rig.click_on(pos.centre() - DVec3::Y * 0.5);
    pos
}

fn open(rig: &mut Rig, pos: NodePos) {
    rig.play().close_form();
    rig.click_on(pos.centre() + DVec3::Y * 0.2);
}

fn smelt(rig: &mut Rig, item: &str) {
    rig.send_over(item);
    rig.until(&format!("the {item} is smelted"), 8000, |rig| rig.opened("input") == [None]);
    rig.take_from("output");
}

#[test]
fn playthrough_enchanter() {
    let rig = &mut settled();
    let home = feet(rig);
    while rig.count("log") < 5 {
        fell_a_tree(rig);
    }
    for (ore, yields, count) in [("copper_ore", "raw_copper", 10), ("coal_ore", "coal", 5)] {
        while rig.count(yields) < count || rig.count("cobblestone") < 12 {
            mine_ore(rig, ore);
        }
    }
    for (node, count) in [("reeds", 4), ("sand", 3)] {
        while rig.count(node) < count {
            gather(rig, node);
        }
    }
    hunt_for_leather(rig);
    go_to(rig, home);

    rig.play().open_inventory();
    rig.craft("planks", 1);
    rig.craft("workbench", 1);
    rig.play().close_form();
    let bench = put_down(rig, "workbench");
    open(rig, bench);
    for item in ["furnace", "campfire", "paper", "book"] {
        rig.craft(item, 1);
    }
    rig.play().close_form();
    let furnace = put_down(rig, "furnace");
    open(rig, furnace);
    rig.send_over(":coal");
    ["raw_copper", "sand"].into_iter().for_each(|item| smelt(rig, item));
    open(rig, bench);
    for item in ["rune_table", "kettle", ":bottle"] {
        rig.craft(item, 1);
    }
    rig.play().close_form();

    let table = put_down(rig, "rune_table");
    open(rig, table);
    rig.send_over("iron_chestplate");
    rig.press("loam:ward");
    assert_eq!(Vec::from_iter(rig.take_from("item").traits()), [("loam:ward", 1)]);
    rig.play().close_form();

    let (water, bank) = nearest(rig, |name, pos| {
        let is_bank = name(pos.offset(1, 0, 0)) != "water_source";
        let is_open = name(pos) == "water_source" && name(pos.offset(0, 1, 0)) == "air";
        (is_open && is_bank).then(|| pos.offset(1, 1, 0))
    });
    go_to(rig, bank);
    rig.take_up(":bottle");
    rig.click_on(water.centre());
    go_to(rig, home);
    let fire = put_down(rig, "campfire");
    rig.take_up("kettle");
    rig.click_on(fire.centre() + DVec3::Y * 0.3);
    open(rig, fire.neighbour(Face::Up));
    ["water_bottle", "reeds"].into_iter().for_each(|item| rig.send_over(item));
    rig.until("it is brewed", 300, |rig| rig.opened("output") != [None]);
    rig.take_from("output");
    rig.play().close_form();
    rig.swallow("swiftness_potion");
    assert_eq!(
        (rig.play().body().mobility.speed_percent, rig.play().screen().death.clone()),
        (130, None)
    );
}

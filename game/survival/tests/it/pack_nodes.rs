//! A pack's node that is like a bundled one works as one, with partner nodes of its own.

use loam_items::{Holder, Stack};
use loam_protocol::Figure;
use loam_sim::Entity;
use loam_survival::content::{Behaviour, Variant};
use loam_voxel::NodePos;

use crate::{content::CATALOG, packs::load, rig::Rig};

const NODES: &str = r#"
["gems:door"]
like = ["door"]
tiles = ["diamond_block.png"]

["gems:cot"]
like = ["bed"]

["gems:kiln"]
like = ["furnace"]

["gems:kiln_lit"]
tiles = ["lamp.png"]

["gems:crate"]
like = ["chest"]

["gems:iron_chest"]
like = ["furnace"]

["gems:urn"]
like = ["chest"]
loot = "urn"

["gems:hatch"]
like = ["trapdoor"]

["gems:switch"]
like = ["lever"]

["gems:cable"]
like = ["wire"]

["gems:bulb"]
like = ["signal_lamp"]

["gems:ram"]
like = ["sticky_piston"]

["gems:chute"]
like = ["hopper"]

["gems:ember"]
like = ["fire"]

["gems:hearth"]
like = ["furnace_lit"]

["gems:model_door"]
like = ["door"]
behaviour = "none"

["gems:old_chest"]
tiles = ["chest.png"]
usable = true

[chest]
like = ["dispenser"]
"#;
const FILES: [(&str, &[u8]); 2] = [
    ("gems/content/nodes/all.toml", NODES.as_bytes()),
    ("gems/content/drops/all.toml", b"'loot:urn' = [{ item = 'diamond', count = [3, 3] }]"),
];

fn dig(rig: &mut Rig, pos: [i32; 3]) {
    rig.ctx().dig(None, NodePos(pos.into())).expect("it is loaded");
}

fn names<const N: usize>(rig: &mut Rig, places: [[i32; 3]; N]) -> [String; N] {
    places.map(|pos| rig.name_at(pos))
}

#[test]
fn a_door_has_its_own_top_swings_follows_a_signal_and_drops_itself() {
    let rig = &mut Rig::with_files(&FILES).join();
    let halves = [[0, 9, 2], [0, 10, 2]];
    let turns = |rig: &mut Rig| halves.map(|pos| rig.world().node(NodePos(pos.into())).param2 & 7);
    rig.order("give ann gems:door");
    rig.take_up("gems:door");
    rig.click_on([0.0, 8.5, 2.0]);
    assert_eq!(names(rig, halves), ["gems:door", "gems:door_top"]);
    let shut = turns(rig);
    rig.order("setnode 1 9 2 power_block");
    assert!(turns(rig)[0] != shut[0] && turns(rig)[0] == turns(rig)[1]);
    rig.order("setnode 1 9 2 air");
    assert_eq!(turns(rig), shut);
    rig.click_on([0.0, 10.0, 2.0]);
    assert!(turns(rig)[0] != shut[0] && turns(rig)[0] == turns(rig)[1]);

    dig(rig, halves[1]);
    assert_eq!(names(rig, halves), ["air", "air"]);
    assert_eq!(["gems:door", "gems:door_top", "loam:door"].map(|item| rig.total(item)), [1, 0, 0]);
}

#[test]
fn a_bed_has_its_own_head_skips_the_night_and_is_a_home() {
    let rig = &mut Rig::with_files(&FILES).join();
    let halves = [[0, 9, 2], [0, 9, 3]];
    rig.order("setnode 0 9 2 gems:cot; time set night");
    assert_eq!(names(rig, halves), ["gems:cot", "gems:cot_head"]);
    rig.click_on([0.0, 9.0, 2.0]);
    rig.until("it is morning", 120, |rig| rig.world().day_time() < 7000);
    rig.order("tp ann 12 8.5 12; kill ann");
    rig.play().respawn();
    rig.run(20);
    assert_eq!(rig.play().body().position.z, 2.0);

    dig(rig, halves[1]);
    assert_eq!(names(rig, halves), ["air", "air"]);
    assert_eq!(rig.total("gems:cot"), 1);
}

#[test]
fn a_furnace_is_fed_by_hoppers_lights_up_and_spills() {
    let mut rig = Rig::with_files(&FILES).join();
    rig.order("setnode 0 10 3 gems:kiln; setnode 0 9 3 gems:chute 1");
    rig.click_on([0.0, 10.0, 3.0]);
    assert!(rig.play().inventory(Holder::Opened).is_some_and(|it| it.list("fuel").len() == 1));
    let kiln = rig.world().metadata_mut(NodePos::new(0, 10, 3)).unwrap();
    kiln.inventory.list_mut("fuel")[0] = Some(Stack::new("loam:coal", 1));
    rig.order("setnode 0 12 3 gems:crate");
    rig.stock([0, 12, 3], "loam:raw_iron", 2);
    rig.order("setnode 0 11 3 hopper 1");
    rig.run(60);
    assert_eq!(rig.name_at([0, 10, 3]), "gems:kiln_lit");

    let rig = &mut rig.restart();
    let taken = |rig: &mut Rig| {
        let chute = rig.world().metadata(NodePos::new(0, 9, 3));
        chute.is_some_and(|it| it.stacks().any(|stack| stack.name == "loam:iron_ingot"))
    };
    rig.until("the lower hopper has an ingot", 300, taken);
    dig(rig, [0, 10, 3]);
    assert_eq!(
        ["gems:kiln", "loam:raw_iron", "loam:furnace"].map(|item| rig.total(item)),
        [1, 1, 0]
    );
}

#[test]
fn machines_go_on_when_their_pack_is_back() {
    let mut rig = Rig::with_files(&FILES);
    rig.order("setnode 0 10 3 gems:kiln; setnode 0 11 3 gems:chute 1");
    rig.order("setnode 4 10 3 gems:crate; setnode 4 11 3 hopper 1");
    let (kiln, crate_) = (NodePos::new(0, 10, 3), NodePos::new(4, 10, 3));
    let inventory = &mut rig.world().metadata_mut(kiln).unwrap().inventory;
    inventory.ensure_list("fuel", 1);
    inventory.list_mut("fuel")[0] = Some(Stack::new("loam:coal", 1));
    rig.stock([0, 11, 3], "loam:raw_iron", 20);
    rig.stock([4, 11, 3], "loam:coal", 20);
    rig.order("setnode 0 12 3 stone; setnode 4 12 3 stone");
    rig.until("it burns", 60, |rig| rig.name_at([0, 10, 3]) == "gems:kiln_lit");

    let (packs, away) = (rig.dir.path().join("packs"), rig.dir.path().join("away"));
    std::fs::rename(&packs, &away).unwrap();
    let mut rig = rig.restart();
    rig.run(200);
    std::fs::rename(&away, &packs).unwrap();
    let mut rig = rig.restart();
    let count = |rig: &mut Rig, pos, item: &str| -> u16 {
        let stacks = rig.world().metadata(pos).into_iter().flat_map(|it| it.stacks());
        stacks.filter(|stack| stack.name == item).map(|stack| stack.count).sum()
    };
    assert!(count(&mut rig, crate_, "loam:coal") < 20);
    rig.until("all has moved, and some is smelted", 500, |rig| {
        let ingots = count(rig, kiln, "loam:iron_ingot");
        count(rig, crate_, "loam:coal") == 20
            && ingots > 0
            && ingots + count(rig, kiln, "loam:raw_iron") == 20
    });
}

#[test]
fn a_chest_opens_holds_loot_is_read_by_a_comparator_and_spills() {
    let rig = &mut Rig::with_files(&FILES).join();
    for (x, name, diamonds) in [
        (0, "gems:crate", 0),
        (2, "gems:old_chest", 0),
        (1, "gems:iron_chest", 0),
        (-1, "chest", 0),
        (-2, "gems:urn", 3),
    ] {
        rig.order(&format!("setnode {x} 9 2 {name}"));
        rig.click_on([f64::from(x), 9.0, 2.0]);
        let slots = rig.play().inventory(Holder::Opened).map(|it| it.list("main").len());
        assert_eq!((slots, rig.total("loam:diamond")), (Some(27), diamonds), "{name}");
        rig.play().close_form();
        rig.run(4);
    }
    rig.stock([0, 9, 2], "loam:coal", 64);
    rig.order("setnode 0 9 3 comparator 0");
    rig.run(6);
    assert_eq!(rig.name_at([0, 9, 3]), "comparator_on");

    dig(rig, [0, 9, 2]);
    dig(rig, [-2, 9, 2]);
    let items = ["gems:crate", "loam:coal", "loam:diamond", "gems:urn", "loam:chest"];
    assert_eq!(items.map(|item| rig.total(item)), [1, 64, 3, 0, 1]);
}

#[test]
fn a_gentle_tool_gets_no_loot_chest_to_place_again() {
    let rig = &mut Rig::with_files(&FILES).join();
    let (id, mut axe) = (rig.world().player_ids()[0], Stack::new("loam:iron_axe", 1));
    axe.add_bonus("gentle", 1);
    rig.world().give(id, axe);
    for (x, name) in [(0, "gems:urn"), (2, "grass_block")] {
        rig.order(&format!("setnode {x} 9 2 {name}"));
        rig.ctx().dig(Some(id), NodePos::new(x, 9, 2)).expect("it is loaded");
    }
    let items = ["gems:urn", "loam:chest", "loam:diamond", "loam:grass_block"];
    assert_eq!(items.map(|item| rig.total(item)), [0, 1, 3, 1]);
}

#[test]
fn parts_of_circuits_switch_to_their_own_partners() {
    let rig = &mut Rig::with_files(&FILES).join();
    rig.order("setnode 0 9 2 gems:switch 1; setnode 0 9 3 gems:cable; setnode 0 9 4 gems:bulb");
    rig.order("setnode 1 9 2 gems:hatch; setnode -1 9 2 gems:ram 0; setnode -1 9 3 bricks");
    let places = [[0, 9, 2], [0, 9, 3], [0, 9, 4], [1, 9, 2], [-1, 9, 2], [-1, 9, 3]];
    let off = names(rig, places);
    let flip = |rig: &mut Rig| {
        rig.click_on([0.0, 8.55, 2.0]);
        rig.run(6);
    };
    flip(rig);
    let on = ["switch_on", "cable_strong", "bulb_on", "hatch_open", "ram_out", "ram_head"];
    assert_eq!(names(rig, places), on.map(|name| format!("gems:{name}")));
    flip(rig);
    assert_eq!(names(rig, places), off);

    flip(rig);
    dig(rig, [-1, 9, 3]);
    assert_eq!((rig.name_at([-1, 9, 2]), rig.total("gems:ram")), ("air".to_owned(), 1));
}

#[test]
fn partners_take_the_look_of_their_node_unless_the_pack_gives_one() {
    let catalog = load(&FILES).unwrap();
    let node = |name: &str| catalog.nodes.iter().find(|def| def.name == name).expect(name);
    assert_eq!(node("gems:door_top").tiles, node("gems:door").tiles);
    assert_eq!(node("gems:cot_head").tiles, node("loam:bed_head").tiles);
    assert_eq!(node("gems:hatch_open").shape, node("loam:trapdoor_open").shape);
    let lit = node("gems:kiln_lit");
    assert_eq!((&*lit.tiles[0].texture, lit.glow, lit.groups["hidden"]), ("lamp.png", 13, 1));
    for name in ["gems:ember", "gems:hearth", "gems:model_door"] {
        assert_eq!(catalog.behaviours[name].behaviour, Behaviour::None, "{name}");
    }
}

#[test]
fn a_pack_that_defined_both_halves_itself_keeps_them() {
    let nodes = b"['a:gate_top']\nlike = ['door_top']\nglow = 3\n['a:gate']\nlike = ['door']";
    let catalog = load(&[("a/content/nodes/n.toml", nodes)]).unwrap();
    let added = Vec::from_iter(
        catalog.nodes.iter().filter(|it| it.name.starts_with("a:")).map(|it| (&*it.name, it.glow)),
    );
    assert_eq!(added, [("a:gate_top", 3), ("a:gate", 0)]);
    assert_eq!(catalog.behaviours["a:gate_top"].variant, Variant::Top);
}

#[test]
fn every_bundled_behaviour_has_its_partners_written_out() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/content/nodes");
    let files = std::fs::read_dir(folder)
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    let names = files.flat_map(|text| text.parse::<toml::Table>().unwrap().into_iter());
    let written = Vec::from_iter(names.map(|(name, _)| format!("loam:{name}")));
    // The doubles and corners of slabs and stairs, and open gates, are made from those of planks.
    for name in CATALOG.nodes.iter().map(|it| &it.name).filter(|&it| !written.contains(it)) {
        let variant = CATALOG.behaviours[name].variant;
        let is_made = matches!(variant, Variant::Double | Variant::Inner | Variant::Outer);
        assert!(is_made || name.ends_with("_fence_gate_open"), "{name}");
    }
}

#[test]
fn a_node_with_only_a_look_and_a_foreign_entity_do_nothing() {
    let rig = &mut Rig::with_files(&FILES);
    rig.order("setnode 0 9 0 gems:ember; setnode 1 9 0 planks; setnode 3 9 0 gems:model_door");
    let figure = Figure::Item("loam:apple".to_owned());
    let foreign =
        Entity { think_period: 1, ..Entity::new("woolback", figure, [5.0, 8.5, 0.0].into()) };
    rig.world().entities_mut().spawn(foreign).unwrap();
    rig.world().schedule(NodePos::new(0, 9, 0), 1, 0);
    rig.run(600);
    assert_eq!(names(rig, [[0, 9, 0], [1, 9, 0], [3, 10, 0]]), ["gems:ember", "planks", "air"]);
    assert_eq!(rig.entities("woolback")[0].body.position.x, 5.0);
}

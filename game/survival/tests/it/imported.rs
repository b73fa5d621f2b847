//! Stand-ins for the nodes of imported worlds.

use loam_items::{Holder, Stack};
use loam_sim::{BlockExtras, DimensionId, Metadata, WorldState};
use loam_store::{SavePoint, Seed, Store, StoredBlock, WorldConfig};
use loam_survival::StandIns;
use loam_voxel::{Block, BlockPos, Node, NodePos};

use crate::{content::CATALOG, rig::Rig};

#[test]
fn every_stand_in_in_the_tables_exists() {
    let lines = include_str!("../../src/imported/names.rs").split("TOOLS").next().unwrap().lines();
    let names =
        Vec::from_iter(lines.filter_map(|it| Some(it.strip_prefix("    ")?.split_once(": ")?.0)));
    assert!(names.len() > 150);
    for name in names.into_iter().filter(|&it| it != "air").map(|it| format!("loam:{it}")) {
        assert!(
            CATALOG.nodes.iter().any(|it| it.name == name)
                || CATALOG.items.iter().any(|it| it.name == name),
            "{name}"
        );
    }
}

#[test]
fn names_are_matched_by_their_most_telling_word() {
    for (name, expected) in [
        ("stairs:stair_inner_sandstonebrick", Some("sandstone_stairs")),
        ("doors:door_obsidian_glass_a", Some("door")),
        ("doors:trapdoor_steel_open", Some("trapdoor_open")),
        ("default:river_water_flowing", Some("water_flowing")),
        ("default:pine_bush_needles", Some("pine_leaves")),
        ("default:sign_wall_wood", Some("sign")),
        ("homedecor:kitchen_oven", Some("furnace")),
        ("doors:gate_pine_wood_open", Some("fence_gate_open")),
        ("wool:dark_grey", Some("black_wool")),
        ("mcl_doors:wooden_door_t_1", Some("door_top")),
        ("mcl_deepslate:deepslate_with_diamond", Some("diamond_ore")),
        ("mcl_chests:light_blue_shulker_box_small", Some("chest")),
        ("mod:gizmo", None),
        ("loam:old_stone", None),
    ] {
        assert_eq!(
            StandIns::default().node(name),
            expected.map(|it| format!("loam:{it}")),
            "{name}"
        );
    }
}

#[test]
fn imported_doors_chests_furnaces_and_water_work_and_keep_their_names() {
    let dir = tempfile::TempDir::new().unwrap();
    std::fs::write(dir.path().join(StandIns::FILE), "\u{feff}'mod:gizmo' = 'marble'\r\n").unwrap();
    let (mut state, mut block, mut extras) =
        (WorldState::default(), Block::filled(Node::IGNORE), BlockExtras::default());
    let mut ids = std::collections::BTreeMap::new();
    for (pos, name, lists) in [
        ([2, 9, 0], "doors:door_wood_a", &[][..]),
        ([2, 10, 0], "doors:hidden", &[]),
        ([6, 9, 0], "doors:door_wood_c", &[]),
        ([6, 10, 0], "doors:hidden", &[]),
        ([0, 9, 2], "default:chest", &[("main", 32, "default:pick_steel")]),
        (
            [2, 9, 2],
            "default:furnace",
            &[("src", 1, "default:iron_lump"), ("fuel", 1, "default:coal_lump")],
        ),
        ([12, 9, 12], "default:water_source", &[]),
        ([4, 9, 0], "mod:gizmo", &[]),
    ] {
        let (at, mut metadata) = (NodePos(pos.into()).local(), Metadata::default());
        let id = *ids.entry(name).or_insert_with(|| state.names.push(name.to_owned()).unwrap());
        block.set_node(at, Node { param2: name.ends_with("_c").into(), ..Node::new(id) });
        for &(list, slots, item) in lists {
            metadata.inventory.ensure_list(list, slots);
            metadata.inventory.list_mut(list)[slots - 1] = Some(Stack::new(item, 1));
            extras.metadata.insert(at, metadata.clone().into());
        }
    }
    extras
        .entities
        .push(loam_sim::Entity::of_stack(Stack::new("default:cobble", 3), [6.0, 9.0, 6.0].into()));
    let cart = loam_protocol::Figure::Item("carts:cart".to_owned());
    extras.entities.push(loam_sim::Entity::new("carts:cart", cart, [9.0, 9.0, 6.0].into()));
    let mut config = WorldConfig::new(Seed(42), "survival");
    config.generator.params.terrain = loam_mapgen::Terrain::Flat;
    let stored = StoredBlock { block, encoded: None, extras, is_generated: false };
    let blocks = vec![(DimensionId::OVERWORLD.site(BlockPos([0; 3].into())), stored)];
    Store::open(dir.path(), config)
        .unwrap()
        .write(SavePoint { state, blocks, ..Default::default() })
        .unwrap();

    let mut rig = Rig::open(dir, None).join();
    rig.order("gamerule spawn_creatures false; tp ann 0 8.5 0; setnode 12 9 13 air; setnode 13 9 12 stone");
    rig.run(45);
    assert_eq!(rig.entities("minecart").len(), 1);
    assert_eq!(rig.world().node(NodePos::new(6, 10, 0)).param2, 1);
    assert_eq!(
        [[12, 9, 12], [11, 9, 12], [0, 9, 2]].map(|it| rig.name_at(it)),
        ["default:water_source", "water_flowing", "default:chest"]
    );
    rig.order("setnode 8 9 8 chest; replace 4 9 0 4 9 0 marble glass");
    assert_eq!([[8, 9, 8], [4, 9, 0]].map(|it| rig.name_at(it)), ["chest", "glass"]);
    let lying = rig.entities("item")[0].stack.clone().unwrap();
    assert_eq!((&*lying.name, lying.kind()), ("default:cobble", "loam:cobblestone"));
    let nodes = rig.world().registry.nodes.clone();
    assert_eq!(Some(nodes.acting(nodes.id("mod:gizmo").unwrap())), nodes.id("loam:marble"));

    rig.click_on([2.0, 9.0, -0.4]);
    let door =
        [9, 10].map(|y| (rig.name_at([2, y, 0]), rig.world().node(NodePos::new(2, y, 0)).param2));
    assert_eq!(door, [("doors:door_wood_a".to_owned(), 5), ("doors:hidden".to_owned(), 5)]);

    let mut shown = |place: [f64; 3], list, slot, ticks| {
        rig.click_on(place);
        rig.run(ticks);
        let name = rig
            .play()
            .inventory(Holder::Opened)
            .and_then(|it| it.stack(list, slot))
            .map(|it| format!("{} as {}", it.name, it.kind()));
        rig.play().close_form();
        name
    };
    assert_eq!(
        shown([0.0, 9.0, 2.0], "main", 31, 1).unwrap(),
        "default:pick_steel as loam:iron_pickaxe"
    );
    assert_eq!(
        shown([2.0, 9.0, 2.0], "output", 0, 230).unwrap(),
        "loam:iron_ingot as loam:iron_ingot"
    );

    rig.order("setnode 6 8 0 air; tp ann 5 8.5 2");
    rig.run(5);
    rig.click_on([5.6, 9.0, 0.0]);
    assert_eq!(rig.world().node(NodePos::new(6, 9, 0)).param2 & 3, 0, "an open door shuts");
    assert_eq!(rig.name_at([6, 9, 0]), "doors:door_wood_c", "and it does not fall");

    let (ann, mut carried) = (rig.world().player_ids()[0], Stack::new("mod:red_shulker_box", 1));
    let contents = loam_sim::pack_contents(vec![Stack::new("mod:gem", 64)]);
    carried.fields.insert(loam_sim::CONTENTS_FIELD.to_owned(), contents);
    let inventory = rig.world().player_mut(ann).unwrap().inventory_mut();
    inventory.ensure_list("enderchest", 1);
    inventory.list_mut("enderchest")[0] = Some(carried);
    rig.play().say("/unpack");
    rig.run(30);
    rig.take_up("shulker_box");
    rig.click_on([5.0, 8.5, 4.0]);
    assert_eq!((rig.name_at([5, 9, 4]), rig.total("mod:gem")), ("chest".to_owned(), 64));
}

#[test]
fn a_book_keeps_its_lines_and_a_gate_swings() {
    let mut rig = Rig::meadow().join();
    rig.order("tp ann 0 8.5 0; give ann book; setnode 0 9 2 fence_gate");
    rig.run(5);
    for expected in ["fence_gate_open", "fence_gate"] {
        rig.click_on([0.45, 9.2, 2.0]);
        assert_eq!(rig.name_at([0, 9, 2]), expected);
    }
    rig.take_up("book");
    rig.click_on([0.0, 20.0, 1.0]);
    for (number, line) in ["one", "二"].into_iter().enumerate() {
        rig.play().submit("write", vec![(format!("line-{number}"), line.to_owned())]);
        rig.run(3);
    }
    let (_, player) = rig.world().players().next().unwrap();
    assert_eq!(player.held().unwrap().fields["text"], "one\n二".as_bytes());
}

#[test]
fn a_misspelt_override_is_named() {
    let dir = tempfile::TempDir::new().unwrap();
    std::fs::write(dir.path().join(StandIns::FILE), "'a:b' = 'Marble'\n'a:c' = 'marbel'").unwrap();
    assert!(StandIns::read(dir.path(), &CATALOG).err().unwrap().contains("\"marbel\""));
}

//! What the game declares to the engine: its content, its rules, and which nodes have hooks.

use loam_sim::{Content, Flow, HealthRules, NodeHooks, Rule};
use loam_voxel::NodeDef;

use super::item_use;
use crate::{
    circuits::Part,
    content::Catalog,
    creatures, ctf, dimensions,
    nodes::furnace,
    util::{full_name, is_in_group, short_name},
};

const RULES: [(&str, Rule); 8] = [
    ("keep_inventory", Rule::Flag(false)),
    ("natural_healing", Rule::Flag(true)),
    ("spawn_creatures", Rule::Flag(true)),
    ("creatures_break_nodes", Rule::Flag(true)),
    ("fire_spreads", Rule::Flag(true)),
    ("raids", Rule::Flag(true)),
    ("pvp", Rule::Flag(true)),
    ("sleep_percent", Rule::Number { default: 100, max: 100 }),
];

pub(crate) fn content(catalog: &Catalog) -> Content {
    let Catalog { nodes, mut items, recipes, models, skins, dressing, media, warnings, .. } =
        catalog.clone();
    for item in &mut items {
        item_use::complete(item, &nodes);
        if catalog.smelting.contains_key(&item.name) {
            item.groups.insert(furnace::SMELTS.to_owned(), 1);
        }
    }
    let flow =
        |name, period, reach, renews| Flow { source: full_name(name), period, reach, renews };
    let imported_top =
        (crate::imported::DOOR_TOP.to_owned(), NodeHooks::REMOVED | NodeHooks::INTERVAL);
    Content {
        hooks: nodes
            .iter()
            .map(|def| (def.name.clone(), hooks_of(def)))
            .chain([imported_top])
            .collect(),
        plain_node: nodes.iter().find(|def| def.name == "loam:clay").cloned(),
        interval_ticks: 40,
        flows: vec![flow("water_source", 5, 7, true), flow("lava_source", 30, 3, false)],
        rules: RULES
            .into_iter()
            .chain(ctf::RULES)
            .map(|(name, rule)| (name.to_owned(), rule))
            .collect(),
        creatures: creatures::SPECIES.iter().map(|species| full_name(species.name)).collect(),
        health: HealthRules {
            max: 20,
            safe_fall_nodes: 4.0,
            fall_damage_per_node: 1.0,
            drowning_damage: 1,
        },
        hooks_generation: false,
        dimensions: dimensions::definitions(catalog),
        nodes,
        items,
        recipes,
        models,
        skins,
        media,
        dressing,
        warnings,
    }
}

fn hooks_of(def: &NodeDef) -> NodeHooks {
    let by_group = [
        ("falling", NodeHooks::PLACED | NodeHooks::NEIGHBOUR),
        ("lava", NodeHooks::PLACED | NodeHooks::NEIGHBOUR | NodeHooks::RANDOM),
        ("log", NodeHooks::REMOVED),
        ("leaves", NodeHooks::PLACED),
        ("sapling", NodeHooks::RANDOM),
        ("crop", NodeHooks::RANDOM),
    ];
    let by_name = match short_name(&def.name) {
        "door" | "bed" => NodeHooks::PLACED | NodeHooks::REMOVED,
        "door_top" | "bed_head" | "furnace" => NodeHooks::REMOVED,
        name if name.ends_with("chest") => NodeHooks::REMOVED,
        "furnace_lit" => NodeHooks::REMOVED | NodeHooks::INTERVAL,
        "portal" => NodeHooks::REMOVED | NodeHooks::NEIGHBOUR,
        "rail" => NodeHooks::PLACED,
        "fire" => NodeHooks::PLACED | NodeHooks::INTERVAL,
        "grass_block" | "farmland" | "farmland_wet" => NodeHooks::RANDOM,
        _ => NodeHooks::empty(),
    };
    by_group
        .into_iter()
        .filter(|(group, _)| is_in_group(def, group))
        .fold(by_name | Part::of(&def.name).hooks(), |all, (_, hooks)| all | hooks)
}

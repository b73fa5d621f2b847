//! What the game declares to the engine: its content, its rules, and which nodes have hooks.

use loam_sim::{CHEST_GROUP, Content, Flow, HealthRules, Rule, USE_GROUP};
use loam_voxel::NodeDef;

use super::{item_use, node_hooks, palette};
use crate::{
    content::{Behaviour, Catalog},
    dimensions, imported,
    nodes::brewing,
    util::full_name,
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

/// Every mode has the rules of capture the flag, so that they can be set in a world that is to be a template.
const CTF_RULES: [(&str, Rule); 7] = [
    ("ctf_rounds", Rule::Number { default: 2, max: 9 }),
    ("ctf_captures", Rule::Number { default: 2, max: 99 }),
    ("ctf_build_seconds", Rule::Number { default: 30, max: 3600 }),
    ("ctf_round_seconds", Rule::Number { default: 300, max: 3600 }),
    ("ctf_overtime_seconds", Rule::Number { default: 90, max: 3600 }),
    ("ctf_pause_seconds", Rule::Number { default: 8, max: 3600 }),
    ("ctf_respawn_seconds", Rule::Number { default: 6, max: 60 }),
];

pub(super) fn content(catalog: &Catalog) -> Content {
    let Catalog { mut nodes, mut items, recipes, models, skins, dressing, media, warnings, .. } =
        catalog.clone();
    for item in &mut items {
        item_use::complete(item, catalog);
        palette::sort_into_tab(item, catalog);
        let uses = [
            (brewing::BASE, catalog.brews.iter().any(|it| it.base == item.name)),
            (brewing::INGREDIENT, catalog.brews.iter().any(|it| it.with == item.name)),
        ];
        item.groups.extend(uses.into_iter().filter(|it| it.1).map(|it| (it.0.to_owned(), 1)));
    }
    for def in &mut nodes {
        def.groups.extend(
            access_group(catalog.behaviours[&def.name].behaviour).map(|it| (it.to_owned(), 1)),
        );
    }
    let flow =
        |name, period, reach, renews| Flow { source: full_name(name), period, reach, renews };
    let hooks_of = |def: &NodeDef, is_imported| {
        node_hooks::hooks(def, &catalog.behaviours[&def.name], is_imported)
    };
    let own = nodes.iter().map(|def| (def.name.clone(), hooks_of(def, false)));
    // Other imported nodes have the hooks of their stand-ins.
    let door_top = nodes.iter().find(|def| def.name == "loam:door_top");
    let imported_top = door_top.map(|def| (imported::DOOR_TOP.to_owned(), hooks_of(def, true)));
    Content {
        hooks: own.chain(imported_top).collect(),
        plain_node: nodes.iter().find(|def| def.name == "loam:clay").cloned(),
        interval_ticks: 40,
        flows: vec![flow("water_source", 5, 7, true), flow("lava_source", 30, 3, false)],
        rules: RULES
            .into_iter()
            .chain(CTF_RULES)
            .map(|(name, rule)| (name.to_owned(), rule))
            .collect(),
        creatures: catalog.creatures.iter().map(|species| species.name.clone()).collect(),
        health: HealthRules {
            max: 20,
            safe_fall_nodes: 4.0,
            fall_damage_per_node: 1.0,
            drowning_damage: 1,
        },
        hooks_generation: false,
        generator: None,
        unloads_spawn: false,
        counts_own_breath: false,
        dimensions: dimensions::definitions(catalog),
        nodes,
        items,
        recipes,
        smelting: catalog.smelting.clone(),
        models,
        skins,
        media,
        dressing,
        clearing_preview: Some(crate::villages::preview),
        warnings,
    }
}

/// Which flag of a region lets strangers use such a node. With none, that is building, as changing a sign is.
fn access_group(behaviour: Behaviour) -> Option<&'static str> {
    use Behaviour as B;
    match behaviour {
        B::Door | B::Trapdoor | B::FenceGate | B::Lever | B::Button | B::Bell | B::Bed => {
            Some(USE_GROUP)
        }
        B::Workbench | B::RuneTable | B::Anvil | B::Cutter => Some(USE_GROUP),
        B::Chest | B::Furnace | B::Kettle | B::Hopper | B::Dispenser => Some(CHEST_GROUP),
        _ => None,
    }
}

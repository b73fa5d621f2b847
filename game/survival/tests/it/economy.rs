//! What can be gathered and made, starting from nothing.

use std::collections::BTreeSet;

use loam_items::{Ingredient, ItemRegistry, Stack};
use loam_mapgen::Dressing;
use loam_survival::content::Habitat;
use loam_voxel::NodeDef;

use crate::content::CATALOG;

fn items() -> ItemRegistry {
    ItemRegistry::new(CATALOG.items.clone()).with_recipes(CATALOG.recipes.clone())
}

fn node(name: &str) -> &'static NodeDef {
    CATALOG.nodes.iter().find(|def| def.name == name).expect(name)
}

/// What the generator is sure to lay down. Structures are left out, so nothing depends on luck.
fn natural_nodes(land: &'static Dressing) -> BTreeSet<&'static str> {
    let layers = land.biomes.iter().flat_map(|biome| biome.soil.iter().chain(&biome.cliff));
    let growth = land.decorations.iter().filter(|it| it.biomes.values().any(|&odds| odds > 0.0));
    let cave_growth = land.cave_biomes.iter().flat_map(|biome| &biome.growths);
    [&land.stone, &land.water, &land.lava]
        .into_iter()
        .chain(layers.map(|(node, _)| node))
        .chain(land.biomes.iter().flat_map(|biome| &biome.ice))
        .chain(land.ores.iter().filter(|ore| ore.per_block > 0.0).map(|ore| &ore.node))
        .chain(growth.flat_map(|it| it.leaves.iter().chain([&it.node])))
        .chain(land.caves.iter().flat_map(|caves| &caves.fixtures).map(|it| &it.node))
        .chain(land.cave_biomes.iter().flat_map(|it| it.floor.iter().chain(&it.wall)))
        .chain(cave_growth.flat_map(|it| it.tip.iter().chain([&it.node])))
        .chain(&land.hanging)
        .map(String::as_str)
        .filter(|name| name.starts_with("loam:"))
        .collect()
}

fn yields(source: &str) -> Vec<&'static str> {
    let Some(list) = CATALOG.drops.get(source) else { return vec![&node(source).name] };
    list.iter().filter(|it| it.chance > 0.0 && it.count[1] > 0).map(|it| &*it.item).collect()
}

/// All that one more round of digging, farming, crafting and smelting gives.
fn next_round(
    had: &BTreeSet<&'static str>,
    items: &ItemRegistry,
    explores: bool,
) -> Vec<&'static str> {
    let has_group = |group| had.iter().any(|item| items.rating(item, group) > 0);
    let (mut gained, mut within_reach) = (Vec::new(), natural_nodes(&CATALOG.dressing));
    let (mut reached, mut creatures) = (vec![Habitat::Overworld], Vec::new());
    if had.contains("loam:obsidian") && had.contains("loam:fire_striker") {
        within_reach.extend(natural_nodes(&CATALOG.underworld));
        reached.push(Habitat::Underworld);
    }
    if had.contains("loam:war_horn") {
        creatures.extend(["loam:marauder", "loam:sharpshooter", "loam:brute"]);
    }
    if had.contains("loam:seeker_eye") {
        within_reach.extend(natural_nodes(&CATALOG.end));
        reached.push(Habitat::End);
        creatures.push("loam:dragon");
    }
    let wild = CATALOG.creatures.iter().filter(|it| it.spawns && reached.contains(&it.dimension));
    creatures.extend(wild.map(|it| it.name.as_str()));
    let sites = CATALOG.sites.iter().filter(|it| explores && reached.contains(&it.dimension));
    for symbol in sites
        .filter(|it| it.map.as_deref().is_none_or(|map| had.contains(map)))
        .flat_map(|it| it.legend.values())
    {
        creatures.extend(symbol.creature.as_deref());
        let chests = symbol.nodes.iter().filter_map(|it| CATALOG.behaviours.get(it)?.loot.as_ref());
        gained.extend(chests.chain(&symbol.holds).flat_map(|list| yields(list)));
    }
    for (tool, list) in
        [("fishing_rod", "water"), ("fishing_rod", "deep_water"), ("bucket", "longhorn_bucket")]
    {
        gained.extend(
            yields(&format!("loot:{list}"))
                .into_iter()
                .filter(|_| had.contains(&*format!("loam:{tool}"))),
        );
    }
    gained.extend(had.contains("loam:bottle").then_some("loam:water_bottle"));
    let brews = CATALOG
        .brews
        .iter()
        .filter(|it| ["loam:kettle", &it.base, &it.with].iter().all(|item| had.contains(item)));
    gained.extend(brews.map(|it| it.makes.as_str()));
    if had.contains("loam:bucket") {
        let fills =
            [("loam:water_source", "loam:water_bucket"), ("loam:lava_source", "loam:lava_bucket")];
        gained.extend(fills.iter().filter(|it| within_reach.contains(it.0)).map(|it| it.1));
    }
    if had.contains("loam:water_bucket") && within_reach.contains("loam:lava_source") {
        within_reach.insert("loam:obsidian");
    }
    let sown = had.iter().filter_map(|item| items.def(item)?.places.as_ref()?.strip_suffix("_0"));
    within_reach
        .extend(sown.filter(|_| has_group("hoe")).map(|it| &*node(&format!("{it}_3")).name));

    for def in within_reach.into_iter().map(node).filter(|def| def.pointable) {
        let needed = def.groups.get("needs_tier").copied().unwrap_or(0);
        let harvests = |tool: &&str| {
            items.dig_seconds(Some(tool), &def.groups).is_some()
                && items.rating(tool, "pickaxe") * items.rating(tool, "tier") >= needed
        };
        if had.iter().any(harvests) {
            gained.extend(yields(&def.name));
        }
    }
    gained.extend(
        creatures
            .iter()
            .filter(|&&it| CATALOG.drops.contains_key(it))
            .flat_map(|name| yields(name)),
    );

    let edge = if had.contains("loam:workbench") { 3 } else { 2 };
    let has = |part: &Ingredient| had.iter().any(|item| part.accepts(item, items));
    for recipe in &CATALOG.recipes {
        if recipe.layout(edge).is_some_and(|cells| cells.into_iter().flatten().all(has)) {
            gained.push(&recipe.output.name);
        }
    }
    if had.contains("loam:furnace") && has_group("fuel") {
        gained
            .extend(had.iter().filter_map(|&item| CATALOG.smelting.get(item)).map(String::as_str));
    }
    gained
}

/// What is had after each round, until no more comes.
fn rounds(explores: bool) -> Vec<BTreeSet<&'static str>> {
    let (items, mut had) = (items(), BTreeSet::from([""]));
    let mut rounds = Vec::new();
    while rounds.last() != Some(&had) {
        rounds.push(had.clone());
        had.extend(next_round(&had, &items, explores));
    }
    rounds
}

#[test]
fn every_item_can_be_had() {
    let mut had = rounds(true).pop().unwrap();
    had.remove("");
    let shown =
        BTreeSet::from_iter(CATALOG.items.iter().filter(|it| !it.hidden).map(|it| &*it.name));
    assert_eq!(Vec::from_iter(shown.symmetric_difference(&had)), [&""; 0]);
    assert!(shown.len() >= 700, "{}", shown.len());

    let rounds = rounds(false);
    let rewards =
        Vec::from_iter(had.difference(rounds.last().unwrap()).map(|it| &it["loam:".len()..]));
    let expected = "delver_pickaxe diving_helmet forge_hammer forge_heart sun_amulet treasure_map warden_shield";
    assert_eq!(rewards.join(" "), expected, "only these need a site");
    let first = |name| rounds.iter().position(|had| had.contains(&*format!("loam:{name}")));
    let ladder = ["log", "workbench", "wood_pickaxe", "cobblestone", "stone_pickaxe", "raw_iron"];
    let ladder = ladder.into_iter().chain([
        "iron_pickaxe",
        "diamond",
        "diamond_pickaxe",
        "obsidian",
        "wisp_heart",
        "seeker_eye",
        "dragon_scale",
        "dragon_wings",
    ]);
    assert!(ladder.map(first).is_sorted_by(|a, b| a < b), "a step of the ladder can be skipped");
}

#[test]
fn no_recipe_hides_another() {
    let items = items();
    for recipe in &CATALOG.recipes {
        let example = |part: &Ingredient| {
            let item = items.defs().iter().find(|def| part.accepts(&def.name, &items));
            Stack::new(&item.unwrap().name, 1)
        };
        let grid = Vec::from_iter(recipe.layout(3).unwrap().into_iter().map(|it| it.map(example)));
        assert_eq!(items.craft(&grid), Some(&recipe.output));
    }
}

#[test]
fn nothing_drops_a_hidden_item() {
    let items = items();
    let sources = CATALOG.nodes.iter().map(|def| &def.name).chain(CATALOG.drops.keys());
    for source in sources {
        assert!(yields(source).iter().all(|item| !items.def(item).unwrap().hidden), "{source}");
    }
}

#[test]
fn each_tier_digs_faster() {
    let items = items();
    for (tool, dug, expected) in [
        ("pickaxe", "stone", [6.0, 1.1, 0.6, 0.4, 0.25]),
        ("pickaxe", "iron_ore", [12.0, 2.2, 1.2, 0.8, 0.5]),
        ("axe", "log", [2.4, 1.2, 0.7, 0.5, 0.3]),
        ("shovel", "dirt", [0.6, 0.3, 0.2, 0.15, 0.1]),
    ] {
        let groups = &node(&format!("loam:{dug}")).groups;
        let seconds = ["no", "wood", "stone", "iron", "diamond"]
            .map(|tier| items.dig_seconds(Some(&format!("loam:{tier}_{tool}")), groups).unwrap());
        assert_eq!(seconds, expected, "{dug}");
    }
}

#[test]
fn full_sets_of_armour_add_up() {
    let items = items();
    let points = ["leather", "iron", "diamond"].map(|set| {
        let pieces = ["helmet", "chestplate", "leggings", "boots"];
        pieces.map(|it| items.rating(&format!("loam:{set}_{it}"), "armour")).iter().sum::<i32>()
    });
    assert_eq!(points, [7, 15, 20]);
}

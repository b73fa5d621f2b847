//! The content of the game underneath in Luanti's terms, and that of the mods in the game's.

use std::collections::{BTreeMap, BTreeSet};

use loam_items::{DigRule, Ingredient, ItemDef, ItemLook, Pattern, Recipe, Stack};
use loam_protocol::{STRIKE_GROUP, Text, Translator};
use loam_sim::Content;
use loam_voxel::{LightPassage, NodeDef, NodeSounds, Param2Kind, Shape};
use serde::{Deserialize, Serialize};

/// The group by which most mods let the bare hand dig a node, and the times of Luanti's games.
const BY_HAND: (&str, [f32; 3]) = ("oddly_breakable_by_hand", [3.5, 2.0, 0.7]);

/// What `lua/overlay/content.lua` registers before any mod.
#[derive(Serialize)]
pub(in crate::game) struct Base {
    items: Vec<BaseItem>,
    recipes: Vec<GridRecipe>,
    smelting: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct BaseItem {
    name: String,
    description: String,
    picture: Option<String>,
    stack_max: u16,
    uses: u16,
    groups: BTreeMap<String, i32>,
    digs: Vec<DigRule>,
    node: Option<BaseNode>,
}

/// Fields of a node's definition, by Luanti's names.
#[derive(Serialize)]
struct BaseNode {
    drawtype: &'static str,
    tiles: Vec<String>,
    paramtype: &'static str,
    paramtype2: &'static str,
    sunlight_propagates: bool,
    light_source: u8,
    walkable: bool,
    pointable: bool,
    climbable: bool,
    buildable_to: bool,
    damage_per_second: u16,
    liquidtype: &'static str,
    liquid_alternative_source: Option<String>,
    liquid_alternative_flowing: Option<String>,
}

/// An input is an item's name, `group:` and groups with commas between them, or empty. A width of 0 means shapeless.
#[derive(Serialize, Deserialize)]
struct GridRecipe {
    output: String,
    count: u16,
    width: u8,
    inputs: Vec<String>,
}

/// What mods have done to the game's content, beside adding nodes and items.
#[derive(Deserialize)]
pub(in crate::game) struct Changes {
    /// The indices of the game's recipes that mods have cleared.
    cleared: BTreeSet<usize>,
    recipes: Vec<GridRecipe>,
    smelting: BTreeMap<String, String>,
    /// Ticks, by item.
    fuels: BTreeMap<String, i32>,
    /// The game's nodes that have been given an `on_rightclick`, and its items an `on_use` or another use.
    clicked: BTreeSet<String>,
    striking: BTreeSet<String>,
    used: BTreeSet<String>,
}

impl Base {
    pub(in crate::game) fn describe(content: &mut Content) -> Self {
        if let Some(hand) = content.items.iter_mut().find(|it| it.name.is_empty()) {
            hand.digs.push(DigRule { group: BY_HAND.0.to_owned(), seconds: BY_HAND.1.to_vec() });
        }
        let mut english = Translator::new("en");
        content.media.iter().for_each(|(name, file)| english.add_media(name, file));
        let mut nodes = BTreeMap::from_iter(content.nodes.iter().map(|it| (&it.name, it)));
        let describe = |def: &ItemDef, node: Option<&NodeDef>| BaseItem {
            name: def.name.clone(),
            description: english.translate(&Text::item(&def.name)),
            picture: match &def.look {
                ItemLook::Picture(file) => Some(file.clone()),
                ItemLook::Node => None,
            },
            stack_max: def.stack_max,
            uses: def.uses,
            groups: (node.iter().flat_map(|it| &it.groups).chain(&def.groups))
                .filter(|(name, _)| !name.starts_with('#'))
                .map(|(name, &rating)| (name.clone(), rating))
                .chain(def.hidden.then(|| ("not_in_creative_inventory".to_owned(), 1)))
                .collect(),
            digs: def.digs.clone(),
            node: node.map(BaseNode::of),
        };
        let mut items =
            Vec::from_iter(content.items.iter().map(|it| describe(it, nodes.remove(&it.name))));
        items.extend(nodes.into_values().map(|node| {
            let item = ItemDef { name: node.name.clone(), hidden: true, ..ItemDef::default() };
            describe(&item, Some(node))
        }));
        let recipes = content.recipes.iter().map(GridRecipe::of).collect();
        Self { items, recipes, smelting: content.smelting.clone() }
    }
}

impl BaseNode {
    fn of(def: &NodeDef) -> Self {
        let liquid = def.liquid.as_ref();
        let is_source = liquid.is_some_and(|it| it.source == def.name);
        Self {
            drawtype: match def.shape {
                Shape::Empty => "airlike",
                Shape::Cube => "normal",
                Shape::Leaves => "allfaces",
                Shape::Liquid if is_source => "liquid",
                Shape::Liquid => "flowingliquid",
                Shape::Plant => "plantlike",
                Shape::Torch => "torchlike",
                Shape::Rail | Shape::Wire => "raillike",
                _ => "nodebox",
            },
            tiles: def.tiles.iter().map(|it| it.texture.clone()).collect(),
            paramtype: if def.light == LightPassage::Blocked { "none" } else { "light" },
            paramtype2: match def.param2 {
                Param2Kind::None => "none",
                Param2Kind::Facedir => "facedir",
                Param2Kind::FourDir => "4dir",
                Param2Kind::WallMounted | Param2Kind::Standing => "wallmounted",
                Param2Kind::FlowingLiquid => "flowingliquid",
                Param2Kind::Angle | Param2Kind::CoarseAngle => "degrotate",
            },
            sunlight_propagates: def.light == LightPassage::Clear,
            light_source: def.glow,
            walkable: def.solid,
            pointable: def.pointable,
            climbable: def.climbable,
            buildable_to: def.replaceable,
            damage_per_second: def.damage_per_s,
            liquidtype: liquid.map_or("none", |_| if is_source { "source" } else { "flowing" }),
            liquid_alternative_source: liquid.map(|it| it.source.clone()),
            liquid_alternative_flowing: liquid.map(|it| it.flowing.clone()),
        }
    }
}

impl GridRecipe {
    fn of(recipe: &Recipe) -> Self {
        let word = |part: Option<&Ingredient>| match part {
            Some(Ingredient::Item(name)) => name.clone(),
            Some(Ingredient::Group(group)) => format!("group:{group}"),
            None => String::new(),
        };
        let (width, inputs) = match &recipe.pattern {
            Pattern::Shaped { width, cells } => {
                (*width, cells.iter().map(|it| word(it.as_ref())).collect())
            }
            Pattern::Shapeless(parts) => (0, parts.iter().map(|it| word(Some(it))).collect()),
        };
        Self { output: recipe.output.name.clone(), count: recipe.output.count, width, inputs }
    }

    fn into_recipe(self) -> Recipe {
        let part = |word: String| match word.strip_prefix("group:") {
            Some(groups) => Some(Ingredient::Group(groups.to_owned())),
            None => (!word.is_empty()).then_some(Ingredient::Item(word)),
        };
        let cells = self.inputs.into_iter().map(part);
        let pattern = match self.width {
            0 => Pattern::Shapeless(cells.flatten().collect()),
            width => Pattern::Shaped { width, cells: cells.collect() },
        };
        Recipe { output: Stack::new(self.output, self.count), pattern }
    }
}

impl Changes {
    /// `added` has the mods' own nodes, items, hooks, media and warnings.
    pub(in crate::game) fn apply(self, content: &mut Content, added: Content) {
        for node in &mut content.nodes {
            node.usable |= self.clicked.contains(&node.name);
        }
        for item in &mut content.items {
            item.groups
                .extend(self.striking.contains(&item.name).then(|| (STRIKE_GROUP.into(), 1)));
            item.use_seconds = item.use_seconds.or(self.used.contains(&item.name).then_some(0.0));
        }
        let usual = content.plain_node.as_ref().map(|it| it.sounds.clone()).unwrap_or_default();
        content.nodes.extend(added.nodes.into_iter().map(|node| {
            let is_silent = NodeSounds { gains: None, ..node.sounds.clone() } == Default::default();
            if is_silent { NodeDef { sounds: usual.clone(), ..node } } else { node }
        }));
        content.items.extend(added.items);
        content.hooks.extend(added.hooks);
        content.media = added.media;
        content.warnings.extend(added.warnings);

        // The engine's recipes ask for one group, so each set of groups becomes one.
        let words = self.recipes.iter().flat_map(|it| &it.inputs);
        let sets = words.filter_map(|it| it.strip_prefix("group:")).filter(|it| it.contains(','));
        let sets = BTreeSet::from_iter(sets);
        for item in &mut content.items {
            item.groups.extend(self.fuels.get(&item.name).map(|&ticks| ("fuel".to_owned(), ticks)));
            for &set in &sets {
                if set.split(',').all(|it| item.groups.get(it).is_some_and(|&rating| rating > 0)) {
                    item.groups.insert(set.to_owned(), 1);
                }
            }
        }
        let kept = (0..).zip(std::mem::take(&mut content.recipes));
        content.recipes = (kept.filter(|(index, _)| !self.cleared.contains(index)).map(|it| it.1))
            .chain(self.recipes.into_iter().map(GridRecipe::into_recipe))
            .collect();
        content.smelting = self.smelting;
    }
}

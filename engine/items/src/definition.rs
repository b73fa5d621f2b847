//! Item definitions, and their registry.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::{Recipe, Slot, Stack};

/// The default stack size, which is also that of an item that the game does not define.
const STACK_MAX_DEFAULT: u16 = 64;
/// A node's group that begins so names the item group in which its tool must be rated.
const NEEDS_PREFIX: &str = "needs_";

/// The definition of one kind of item. The item with the empty name is the bare hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ItemDef {
    pub name: String,
    pub look: ItemLook,
    /// Shown in the hand in place of `look`. The bare hand can have one too.
    pub held_picture: Option<String>,
    /// Factors on its size in the hand. With these, an item of any shape is held in one way: a picture's top points ahead.
    pub held_scale: Option<[f32; 3]>,
    /// The most items that one slot holds.
    pub stack_max: u16,
    /// The name of the node that the item places.
    pub places: Option<String>,
    /// The groups of nodes that the item digs, and how fast.
    pub digs: Vec<DigRule>,
    /// How often the item can be used before it breaks; 0 if it never wears.
    pub uses: u16,
    /// How long the place key must be held to use the item, as with food or a bow. `None` if the
    /// key does not use it.
    pub use_seconds: Option<f32>,
    /// Whether the item is used when the key is released, as a bow is, rather than after
    /// `use_seconds`.
    pub use_on_release: bool,
    /// The nodes on which the item can be placed. Empty means any node.
    pub places_on: Vec<String>,
    /// The lamp light level that the item casts while held.
    pub glow: u8,
    /// Whether the creative palette leaves the item out.
    pub hidden: bool,
    /// The item's rating in each group that it belongs to. Recipes and inventory grids refer to
    /// groups.
    pub groups: BTreeMap<String, i32>,
}

impl Default for ItemDef {
    fn default() -> Self {
        Self {
            name: String::new(),
            look: ItemLook::Node,
            held_picture: None,
            held_scale: None,
            stack_max: STACK_MAX_DEFAULT,
            places: None,
            digs: Vec::new(),
            uses: 0,
            use_seconds: None,
            use_on_release: false,
            places_on: Vec::new(),
            glow: 0,
            hidden: false,
            groups: BTreeMap::new(),
        }
    }
}

impl ItemDef {
    /// Whether the item can be placed against the node of that name.
    pub fn can_go_on(&self, node: &str) -> bool {
        self.places_on.is_empty() || self.places_on.iter().any(|name| name == node)
    }
}

/// How an item is shown in a slot, in a hand and on the ground.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemLook {
    /// Shown as the node that the item places.
    Node,
    /// Shown flat, as this media file.
    Picture(String),
}

/// How fast an item digs the nodes of one group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DigRule {
    pub group: String,
    /// The time to dig a node, by its rating in the group, starting at 1. A rating past the end
    /// uses the last entry.
    pub seconds: Vec<f32>,
}

impl DigRule {
    /// An entry of so many seconds means that the item does not dig that rating.
    pub const NEVER: f32 = 1e6;
}

/// Item definitions by name, in the order of the creative palette.
#[derive(Debug, Default)]
pub struct ItemRegistry {
    defs: Vec<ItemDef>,
    indices: FxHashMap<String, usize>,
    /// Every group that has an item.
    groups: FxHashSet<String>,
    recipes: Vec<Recipe>,
}

impl ItemRegistry {
    pub fn new(defs: Vec<ItemDef>) -> Self {
        let indices = defs.iter().enumerate().map(|(at, def)| (def.name.clone(), at)).collect();
        let groups = defs.iter().flat_map(|def| def.groups.keys().cloned()).collect();
        Self { defs, indices, groups, recipes: Vec::new() }
    }

    #[must_use]
    pub fn with_recipes(self, recipes: Vec<Recipe>) -> Self {
        Self { recipes, ..self }
    }

    pub fn recipes(&self) -> &[Recipe] {
        &self.recipes
    }

    /// The result of crafting what lies in a square grid. If several recipes match, the last one
    /// wins.
    pub fn craft(&self, grid: &[Slot]) -> Option<&Stack> {
        if grid.iter().all(Option::is_none) {
            return None;
        }
        self.recipes.iter().rfind(|recipe| recipe.matches(grid, self)).map(|recipe| &recipe.output)
    }

    /// Whether digging a node in `groups` with `held` yields anything. Where the game rates its items
    /// in a group, say `tier`, a node rated in `needs_tier` takes a tool that digs it and is rated as high.
    pub fn harvests(&self, held: Option<&str>, groups: &BTreeMap<String, i32>) -> bool {
        let digs = |tool: &&ItemDef| tool.digs.iter().any(|rule| groups.contains_key(&rule.group));
        let tool = held.and_then(|name| self.def(name)).filter(digs);
        let rating = |group| tool.and_then(|tool| tool.groups.get(group)).copied().unwrap_or(0);
        let mut needs = groups
            .iter()
            .filter_map(|(name, &needed)| Some((name.strip_prefix(NEEDS_PREFIX)?, needed)));
        needs.all(|(group, needed)| rating(group) >= needed || !self.groups.contains(group))
    }

    /// The item's rating in a group; 0 if it is not in the group.
    pub fn rating(&self, name: &str, group: &str) -> i32 {
        self.def(name).and_then(|def| def.groups.get(group)).copied().unwrap_or(0)
    }

    /// The same, with the stack's own bonus.
    pub fn rating_of(&self, stack: &Stack, group: &str) -> i32 {
        self.rating(stack.kind(), group).saturating_add(stack.bonus(group))
    }

    pub fn defs(&self) -> &[ItemDef] {
        &self.defs
    }

    pub fn def(&self, name: &str) -> Option<&ItemDef> {
        self.indices.get(name).map(|&at| &self.defs[at])
    }

    pub fn stack_max(&self, name: &str) -> u16 {
        self.def(name).map_or(STACK_MAX_DEFAULT, |def| def.stack_max.max(1))
    }

    /// How long digging a node in `groups` takes with `held`, or with the bare hand if that is
    /// faster. `None` if neither digs it.
    pub fn dig_seconds(&self, held: Option<&str>, groups: &BTreeMap<String, i32>) -> Option<f32> {
        let tools = [held, Some("")].into_iter().filter_map(|name| self.def(name?));
        let seconds = |rule: &DigRule| {
            let rating = usize::try_from(groups.get(&rule.group)?.checked_sub(1)?).ok()?;
            rule.seconds
                .get(rating)
                .or(rule.seconds.last())
                .copied()
                .filter(|&it| it < DigRule::NEVER)
        };
        tools.flat_map(|tool| &tool.digs).filter_map(seconds).reduce(f32::min)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_can_ask_for_a_rating_in_any_group_that_items_have() {
        let drill = |name: &str, power| ItemDef {
            name: name.to_owned(),
            digs: vec![DigRule { group: "hard".to_owned(), seconds: vec![1.0] }],
            groups: [("power".to_owned(), power)].into(),
            ..ItemDef::default()
        };
        let items = ItemRegistry::new(vec![drill("weak", 1), drill("strong", 2)]);
        let groups =
            |first: &str, need: &str| BTreeMap::from([(first.to_owned(), 1), (need.to_owned(), 2)]);
        let harvests =
            |groups| [None, Some("weak"), Some("strong")].map(|held| items.harvests(held, &groups));
        assert_eq!(harvests(groups("hard", "needs_power")), [false, false, true]);
        assert_eq!(harvests(groups("soft", "needs_power")), [false; 3], "no drill digs it");
        assert_eq!(harvests(groups("hard", "needs_water")), [true; 3], "that is no group of items");
    }

    #[test]
    fn the_faster_of_tool_and_hand_digs() {
        let tool = |name: &str, group: &str, seconds: &[f32]| ItemDef {
            name: name.to_owned(),
            digs: vec![DigRule { group: group.to_owned(), seconds: seconds.to_vec() }],
            ..ItemDef::default()
        };
        let items =
            ItemRegistry::new(vec![tool("", "soft", &[0.6]), tool("pick", "hard", &[2.0, 1.0])]);
        let groups = |name: &str, rating| BTreeMap::from([(name.to_owned(), rating)]);
        assert_eq!(items.dig_seconds(Some("pick"), &groups("soft", 3)), Some(0.6));
        assert_eq!(items.dig_seconds(Some("pick"), &groups("hard", 1)), Some(2.0));
        assert_eq!(items.dig_seconds(Some("pick"), &groups("hard", 3)), Some(1.0));
        assert_eq!(items.dig_seconds(Some("pick"), &groups("hard", 0)), None);
        assert_eq!(items.dig_seconds(None, &groups("hard", 1)), None);
    }
}

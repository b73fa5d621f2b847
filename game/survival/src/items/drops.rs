//! What digging and killing yield, and what they cost in tools.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use loam_items::{ItemRegistry, MAIN_LIST, Slot, Stack};
use loam_protocol::EntityId;
use loam_sim::{Cause, Player, World};
use loam_voxel::{Node, NodeDef, NodePos, Param2Kind};

use crate::{
    content::{Catalog, DropEntry},
    progress::experience,
    util::{SECOND_HAND_LIST, WorldExt},
};

/// The group of chests that are dropped with their contents inside.
pub(crate) const PORTABLE: &str = "portable";
/// The `param2` of an ore that a player has placed.
const PLACED: u8 = 1;

/// The lists of drops, by the name of a node or creature, or `loot:NAME`.
pub(crate) struct DropTables {
    lists: BTreeMap<String, Vec<DropEntry>>,
    smelting: BTreeMap<String, String>,
    /// These never drop themselves: placed again, they would hold new loot.
    loot_chests: BTreeSet<String>,
}

impl DropTables {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        let with_loot = catalog.behaviours.iter().filter(|(_, node)| node.loot.is_some());
        let loot_chests = with_loot.map(|(name, _)| name.clone()).collect();
        Self { lists: catalog.drops.clone(), smelting: catalog.smelting.clone(), loot_chests }
    }

    /// Returns `None` if there is no list of that name.
    pub(crate) fn roll(&self, world: &mut World, table: &str) -> Option<Vec<Stack>> {
        let roll = |entry: &DropEntry| {
            let [low, high] = entry.count;
            let count =
                (world.rng.f32() < entry.chance).then(|| world.rng.u16(low..=high.max(low)));
            count.filter(|&count| count > 0).map(|count| Stack::new(&entry.item, count))
        };
        Some(self.lists.get(table)?.iter().filter_map(roll).collect())
    }

    /// With `luck`, the list is rolled again so many times in a hundred.
    pub(crate) fn roll_with_luck(
        &self,
        world: &mut World,
        table: &str,
        luck: i32,
    ) -> Option<Vec<Stack>> {
        let mut stacks = self.roll(world, table)?;
        for _ in 0..(luck.clamp(0, 1000) + world.rng.i32(0..100)) / 100 {
            stacks.extend(self.roll(world, table)?);
        }
        Some(stacks)
    }

    /// What a node gives, by the enchantments of the tool. Only an ore that no player has placed earns experience or
    /// gains by luck, since it can be made again from what it gives.
    fn yield_of(
        &self,
        world: &mut World,
        digger: Option<EntityId>,
        pos: NodePos,
        def: &NodeDef,
        param2: u8,
    ) -> Vec<Stack> {
        let whole = || vec![Stack::new(&def.name, 1)];
        let Some(id) = digger else { return self.roll(world, &def.name).unwrap_or_else(whole) };
        let [gentle, luck, forge] = ["gentle", "luck", "forge"].map(|it| world.held_rating(id, it));
        if gentle > 0
            && !self.loot_chests.contains(&def.name)
            && !["hidden", PORTABLE].iter().any(|&it| def.groups.contains_key(it))
        {
            return whole();
        }
        let is_placed = def.param2 == Param2Kind::None && param2 == PLACED;
        let is_ore =
            def.groups.contains_key("ore") && self.lists.contains_key(&def.name) && !is_placed;
        let rolled = self.roll_with_luck(world, &def.name, if is_ore { luck } else { 0 });
        let mut stacks = rolled.unwrap_or_else(whole);
        for stack in stacks.iter_mut().filter(|_| forge > 0) {
            stack.name = self.smelting.get(&stack.name).unwrap_or(&stack.name).clone();
        }
        if is_ore {
            let tier = def.groups.get("needs_tier").map_or(1, |it| it.unsigned_abs().min(10));
            experience::earn(world, id, tier * tier, pos.centre());
        }
        stacks
    }

    pub(crate) fn drop_for_node(
        &self,
        world: &mut World,
        digger: Option<EntityId>,
        pos: NodePos,
        node: Node,
    ) {
        if digger
            .and_then(|id| world.player(id))
            .is_some_and(|player| player.abilities.endless_items)
        {
            return;
        }
        let nodes = world.registry.nodes.clone();
        let def = nodes.def(nodes.acting(node.content));
        let held = digger.map(|id| world.held_name(id));
        let items = &world.registry.items;
        let takes_effort =
            items.dig_seconds(held, &def.groups).is_some_and(|seconds| seconds > 0.0);
        if digger.is_none() || items.harvests(held, &def.groups) {
            let stacks = self.yield_of(world, digger, pos, def, node.param2);
            scatter(world, pos.centre() - DVec3::Y * 0.2, stacks);
        }
        if let Some(digger) = digger.filter(|&id| takes_effort && world.held_rating(id, "tier") > 0)
        {
            wear_held(world, digger);
        }
    }
}

/// Marks an ore that a player has placed, unless its `param2` has another use.
pub(crate) fn mark_placed_ore(world: &mut World, pos: NodePos, ore: Node) {
    if matches!(world.cause(), Cause::Player(_))
        && world.terrain().def_at(pos).param2 == Param2Kind::None
    {
        world.set_node(pos, Node { param2: PLACED, ..ore });
    }
}

pub(crate) fn scatter(world: &mut World, point: DVec3, stacks: impl IntoIterator<Item = Stack>) {
    for stack in stacks {
        world.spill(point, stack);
    }
}

/// Puts the stack into the inventory, or else onto the ground.
pub(crate) fn hand_to(world: &mut World, id: EntityId, stack: Stack) {
    if let Some((rest, place)) = world.give(id, stack).zip(world.position_of(id)) {
        scatter(world, place + DVec3::Y, [rest]);
    }
}

pub(crate) fn use_up_held(world: &mut World, id: EntityId) {
    if let Some(slot) =
        world.player_mut(id).filter(|it| !it.abilities.endless_items).map(|it| it.held_slot())
    {
        *slot = slot
            .take()
            .filter(|stack| stack.count > 1)
            .map(|stack| Stack { count: stack.count - 1, ..stack });
    }
}

/// Takes one such item from anywhere in the inventory. Returns whether there was one.
pub(crate) fn use_up(world: &mut World, id: EntityId, item: &str) -> bool {
    let Some(player) = world.player_mut(id) else { return false };
    player.abilities.endless_items
        || find(player, item)
            .is_some_and(|(list, index)| player.inventory_mut().take(list, index, 1).is_some())
}

/// Whether [`use_up`] would succeed.
pub(crate) fn can_use_up(player: &Player, item: &str) -> bool {
    player.abilities.endless_items || find(player, item).is_some()
}

fn find(player: &Player, item: &str) -> Option<(&'static str, usize)> {
    [SECOND_HAND_LIST, MAIN_LIST].into_iter().find_map(|list| {
        let mut slots = player.inventory().list(list).iter();
        Some((list, slots.position(|slot| slot.as_ref().is_some_and(|it| it.kind() == item))?))
    })
}

/// The slots that could go towards a price, each with its count.
fn paying_slots(player: &Player, price: &Stack) -> impl Iterator<Item = (usize, u16)> {
    let slots = player.inventory().list(MAIN_LIST).iter().enumerate();
    slots.filter_map(|(at, it)| Some((at, it.as_ref().filter(|it| it.kind() == price.name)?.count)))
}

pub(crate) fn can_pay(player: &Player, price: &Stack) -> bool {
    paying_slots(player, price).map(|(_, count)| u32::from(count)).sum::<u32>()
        >= price.count.into()
}

/// Takes the whole price, or nothing. Returns whether the player could pay.
pub(crate) fn charge(player: &mut Player, price: &Stack) -> bool {
    if !can_pay(player, price) {
        return false;
    }
    let mut left = price.count;
    for (at, count) in Vec::from_iter(paying_slots(player, price)) {
        if left > 0 {
            player.inventory_mut().take(MAIN_LIST, at, left.min(count));
            left -= left.min(count);
        }
    }
    true
}

/// Uses up one of what is in hand, and gives `other` for it: into the hand, if that is then empty.
pub(crate) fn exchange_held(world: &mut World, id: EntityId, other: Stack) {
    use_up_held(world, id);
    let Some(player) = world.player_mut(id).filter(|player| !player.abilities.endless_items) else {
        return;
    };
    match player.held_slot() {
        slot @ None => *slot = Some(other),
        Some(_) => hand_to(world, id, other),
    }
}

pub(crate) fn wear_held(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id).filter(|player| !player.abilities.endless_items) else {
        return;
    };
    let Some(held) = player.held() else { return };
    let left = worn(held, &world.registry.items);
    let hand = player.body.eye();
    if left.is_none() {
        world.sound_at("tool_break", hand);
    }
    if let Some(player) = world.player_mut(id) {
        *player.held_slot() = left;
    }
}

/// The stack after one more use; `None` if that breaks it.
pub(crate) fn worn(stack: &Stack, items: &ItemRegistry) -> Slot {
    let uses = items.def(stack.kind()).map_or(0, |def| u32::from(def.uses));
    let uses = uses + uses * stack.bonus("endurance").clamp(0, 1000).unsigned_abs() / 100;
    let wear = u32::from(stack.wear) + if uses == 0 { 0 } else { 65_536_u32.div_ceil(uses) };
    u16::try_from(wear).ok().map(|wear| Stack { wear, ..stack.clone() })
}

//! Nodes and items from an imported world. They are stored under their old names, and act as the game's own.
//!
//! A stand-in never changes a name. A stack carries its own in a field, so that clients know it too.

mod names;
pub(crate) mod other_lists;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    fs, io,
    path::Path,
};

use glam::DVec3;
use loam_items::{Inventory, Stack};
use loam_physics::Look;
use loam_protocol::{EntityId, Figure};
use loam_sim::{CONTENTS_FIELD, Registry, World};
use loam_voxel::NodePos;

use crate::{
    content::{Behaviour, Catalog},
    items::drops,
    nodes::{
        chests::{CHEST_LIST, CHEST_SLOTS},
        furnace,
        kinds::NodeKinds,
    },
    util::full_name,
    vehicles,
};

/// The upper half of every door in Minetest Game.
pub(crate) const DOOR_TOP: &str = "doors:hidden";
const SIGHT_NODES: f64 = 48.0;

/// The game's names for those of others.
#[derive(Default)]
pub struct StandIns {
    overrides: BTreeMap<String, String>,
}

fn look_up(table: &'static str, fits: impl Fn(&str) -> bool) -> Option<&'static str> {
    let mut lines = table.lines().filter_map(|line| line.trim().split_once(": "));
    lines.find(|(_, patterns)| patterns.split(' ').any(&fits)).map(|(stand_in, _)| stand_in)
}

fn by_name(table: &'static str, name: &str) -> Option<&'static str> {
    look_up(table, |it| name.split_once(':').is_some_and(|(_, own)| own == it))
}

fn by_words(table: &'static str, name: &str) -> Option<&'static str> {
    look_up(table, |it| it.split('+').all(|word| name.contains(word)))
}

fn is_foreign(name: &str) -> bool {
    name.contains(':') && !name.starts_with("loam:")
}

impl StandIns {
    /// The file in a world's folder that has lines such as `"mod:name" = "stone"`.
    pub const FILE: &str = "stand_ins.toml";

    pub fn read(world: &Path, catalog: &Catalog) -> Result<Self, String> {
        let path = world.join(Self::FILE);
        let error = |cause: &dyn Display| format!("{}: {cause}", path.display());
        let overrides = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => BTreeMap::new(),
            text => toml::from_str(&text.map_err(|it| error(&it))?).map_err(|it| error(&it))?,
        };
        let mut stand_ins = Self { overrides };
        for name in stand_ins.overrides.values_mut() {
            *name = name.trim().to_lowercase();
        }
        let names = catalog
            .nodes
            .iter()
            .map(|it| &*it.name)
            .chain(catalog.items.iter().map(|it| &*it.name));
        let known = BTreeSet::from_iter(names.chain(["air"]));
        for (old, new) in &stand_ins.overrides {
            if !stand_ins.node(old).is_some_and(|it| known.contains(&*it)) {
                return Err(error(&format!(
                    "the game has no node or item {new:?}, which is to stand in for {old:?}"
                )));
            }
        }
        Ok(stand_ins)
    }

    /// The full name of the node that stands in for that imported one.
    pub fn node(&self, name: &str) -> Option<String> {
        let usual = || by_name(names::NODES, name).or_else(|| by_words(names::NODE_WORDS, name));
        match name {
            "air" => Some(name.to_owned()),
            _ => self.overridden(name).or_else(|| is_foreign(name).then(usual)?.map(full)),
        }
    }

    /// The stand-in in a world with no overrides yet. Whatever `holds_items` must be something that opens.
    pub(crate) fn usual_node(name: &str, holds_items: bool) -> Option<String> {
        let opens =
            |it: &String| ["loam:chest", "loam:furnace", "loam:furnace_lit"].contains(&&**it);
        let usual = Self::default().node(name);
        if holds_items { usual.filter(opens).or_else(|| Some(full_name("chest"))) } else { usual }
    }

    pub(crate) fn usual_item(name: &str, is_node: bool) -> Option<String> {
        Self::default().item(name, is_node)
    }

    /// What the operator has chosen for that name.
    pub(crate) fn overridden(&self, name: &str) -> Option<String> {
        self.overrides.get(name).map(|it| full(it))
    }

    /// The same for an item. No item is guessed to be a node: `is_node` if the world has one of that name.
    fn item(&self, name: &str, is_node: bool) -> Option<String> {
        let tool = || {
            let (stuff, tool) =
                (by_words(names::TOOL_STUFFS, name)?, by_words(names::TOOLS, name)?);
            Some(full_name(&format!("{stuff}_{tool}")))
        };
        let is_node =
            is_node || name.split_once(':').is_some_and(|it| names::NODE_MODS.contains(&it.0));
        let usual = || {
            let found = by_name(names::ITEMS, name).or_else(|| by_words(names::ITEM_WORDS, name));
            found.map(full_name).or_else(tool).or_else(|| self.node(name).filter(|_| is_node))
        };
        self.overridden(name).or_else(|| is_foreign(name).then(usual)?)
    }

    /// `None` if the stack is as it should be.
    fn marked(&self, stack: &Stack, world: &World) -> Option<Stack> {
        let Registry { items, undefined, .. } = &world.registry;
        let stand_in = || {
            let prefix = stack.name.split_once(':').filter(|_| items.def(&stack.name).is_none())?.0;
            let is_imported =
                !undefined.imported.is_empty() && !undefined.missing_prefixes.contains(prefix);
            let name = match is_imported {
                true => self.item(&stack.name, undefined.imported.contains(&stack.name))?,
                false => self.overridden(&stack.name)?,
            };
            // Placing it would lose what its fields hold, such as the contents of a box.
            let is_laden =
                stack.own_fields().next().is_some() && !stack.fields.contains_key(CONTENTS_FIELD);
            items
                .def(&name)
                .filter(|def| !(def.hidden || is_laden && def.places.is_some()))
                .map(|_| name)
        };
        let kind = stand_in();
        let mut stack =
            (kind.as_ref().unwrap_or(&stack.name) != stack.kind()).then(|| stack.clone())?;
        stack.fields.remove(Stack::STAND_IN_FIELD);
        stack.fields.extend(kind.map(|it| (Stack::STAND_IN_FIELD.to_owned(), it.into_bytes())));
        Some(stack)
    }

    /// `None` if there is nothing to change.
    fn all_marked(&self, inventory: &Inventory, world: &World) -> Option<Inventory> {
        let mut changed = None;
        for (list, slots) in inventory.lists() {
            for (at, stack) in slots
                .iter()
                .enumerate()
                .filter_map(|(at, it)| Some((at, self.marked(it.as_ref()?, world)?)))
            {
                changed.get_or_insert_with(|| inventory.clone()).list_mut(list)[at] = Some(stack);
            }
        }
        changed
    }

    /// Gives stand-ins to the items that the player has, and to those that lie in their sight.
    pub(crate) fn adopt_items(&self, world: &mut World, id: EntityId) {
        let Some(place) = world.position_of(id) else { return };
        if !world.registry.undefined.imported.is_empty() {
            let near = world.entities().near(place, SIGHT_NODES);
            let lying = near
                .filter_map(|(id, entity)| Some((id, self.marked(entity.stack.as_ref()?, world)?)));
            for (id, stack) in Vec::from_iter(lying) {
                world.entities_mut().update(id, |entity| {
                    entity.restyle().figure = Figure::Item(stack.kind().to_owned());
                    entity.stack = Some(stack);
                });
            }
            adopt_vehicles(world, place);
        }
        if let Some(marked) =
            world.player(id).and_then(|player| self.all_marked(player.inventory(), world))
            && let Some(player) = world.player_mut(id)
        {
            *player.inventory_mut() = marked;
        }
    }

    /// Readies what a node holds for the game's forms and machines.
    pub(crate) fn adopt_contents(&self, nodes: &NodeKinds, world: &mut World, pos: NodePos) {
        let kind = nodes.at(world, pos);
        if kind.is_imported
            && world.metadata(pos).is_some()
            && let Some(metadata) = world.metadata_mut(pos)
        {
            let left = rearrange(&mut metadata.inventory, kind.behaviour);
            drops::scatter(world, pos.offset(0, 1, 0).centre(), left);
            if kind.behaviour == Behaviour::Furnace {
                furnace::wake(world, pos);
            }
        }
        if let Some(marked) =
            world.metadata(pos).and_then(|metadata| self.all_marked(&metadata.inventory, world))
            && let Some(metadata) = world.metadata_mut(pos)
        {
            metadata.inventory = marked;
        }
    }
}

fn full(name: &str) -> String {
    if name == "air" || name.contains(':') { name.to_owned() } else { full_name(name) }
}

/// The boats and carts in sight of `place` become the game's own.
fn adopt_vehicles(world: &mut World, place: DVec3) {
    let near = world.entities().near(place, SIGHT_NODES);
    let old = near.filter_map(|(id, it)| match &*it.kind {
        "boats:boat" => Some((id, vehicles::BOAT, it.body.position)),
        "carts:cart" => Some((id, vehicles::CART, it.body.position)),
        _ => None,
    });
    for (id, kind, position) in Vec::from_iter(old) {
        if world.entities_mut().spawn(vehicles::make(kind, position, Look::default())).is_err() {
            return;
        }
        world.entities_mut().remove(id);
    }
}

/// Moves things into the lists that the game's node has. Returns what has no place there.
fn rearrange(inventory: &mut Inventory, behaviour: Behaviour) -> Vec<Stack> {
    let lists = Vec::from_iter(inventory.lists().map(|(name, _)| name.to_owned()));
    let mut left = Vec::new();
    for from in lists {
        let (to, slots) = match (behaviour, &*from) {
            (Behaviour::Furnace, "src") => (furnace::INPUT, 1),
            (Behaviour::Furnace, "dst") => (furnace::OUTPUT, 1),
            (Behaviour::Chest, name) if name != CHEST_LIST => (CHEST_LIST, CHEST_SLOTS),
            _ => continue,
        };
        let stacks = Vec::from_iter(inventory.list_mut(&from).iter_mut().filter_map(Option::take));
        let mut stacks = stacks.into_iter();
        inventory.ensure_list(to, slots);
        for slot in inventory.list_mut(to).iter_mut().filter(|slot| slot.is_none()) {
            *slot = stacks.next();
        }
        left.extend(stacks);
    }
    left
}

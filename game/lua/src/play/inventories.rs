//! The fields and the inventory of a node, of a player, or of a detached inventory.

use loam_items::{Inventory, Stack};
use loam_protocol::EntityId;
use loam_sim::{Fields, Metadata, World};
use loam_voxel::NodePos;
use rustc_hash::FxHashMap;

use crate::land::Land;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    Node(NodePos),
    Player(EntityId),
    Detached(u32),
}

#[derive(Default)]
pub(crate) struct Holdings {
    /// They are not saved.
    pub(crate) detached: FxHashMap<u32, Metadata>,
    /// A stored stack may have a name that has since become an alias.
    pub(crate) aliases: FxHashMap<String, String>,
}

impl Holdings {
    /// While mods load there is no world, and only detached inventories. `None` if the owner is gone, or is a node with no metadata.
    pub(crate) fn read<'a>(
        &'a self,
        world: Option<&'a mut World>,
        land: &'a mut Land,
        owner: Owner,
    ) -> Option<(&'a Fields, &'a Inventory)> {
        let metadata = match owner {
            Owner::Node(pos) => land.metadata(world?, pos),
            Owner::Detached(number) => self.detached.get(&number),
            Owner::Player(id) => return world?.player(id).map(|it| (&it.fields, it.inventory())),
        };
        metadata.map(|it| (&it.fields, &it.inventory))
    }

    pub(crate) fn edit_fields(
        &mut self,
        world: Option<&mut World>,
        land: &mut Land,
        owner: Owner,
        edit: impl FnOnce(&mut Fields),
    ) -> Option<()> {
        match owner {
            Owner::Node(pos) if land.was_refused(pos) => None,
            Owner::Node(pos) => land.edit_metadata(world?, pos, |it| edit(&mut it.fields)),
            Owner::Detached(number) => {
                self.detached.get_mut(&number).map(|it| edit(&mut it.fields))
            }
            Owner::Player(id) => world?.player_mut(id).map(|it| edit(&mut it.fields)),
        }
    }

    pub(crate) fn edit_inventory<R>(
        &mut self,
        world: Option<&mut World>,
        land: &mut Land,
        owner: Owner,
        edit: impl FnOnce(&mut Inventory) -> R,
    ) -> Option<R> {
        match owner {
            Owner::Node(pos) => land.edit_metadata(world?, pos, |it| edit(&mut it.inventory)),
            Owner::Detached(number) => {
                self.detached.get_mut(&number).map(|it| edit(&mut it.inventory))
            }
            Owner::Player(id) => world?.player_mut(id).map(|it| edit(it.inventory_mut())),
        }
    }

    pub(crate) fn is_named(&self, stack: &Stack, name: &str) -> bool {
        stack.name == name || self.aliases.get(&stack.name).is_some_and(|it| it == name)
    }
}

//! The forms that players have open, and the moves that they make in their slots.

use loam_items::{Inventory, Move, Stack, Table};
use loam_protocol::{EntityId, Event, Form};
use loam_voxel::NodePos;

use super::World;
use crate::{entities::Entity, state::Audience};

/// What a move in a form's slots would lead to. The world still holds the inventories as they were.
#[derive(Debug)]
#[non_exhaustive]
pub struct InventoryMove<'a> {
    /// What the player has asked for.
    pub gesture: &'a Move,
    /// The player's inventory after the move.
    pub inventory: Inventory,
    /// The node whose form is open and its inventory after the move, if the move changes that.
    pub node: Option<(NodePos, Inventory)>,
    /// The stacks that the move throws on the ground.
    pub thrown: Vec<Stack>,
}

impl World {
    /// Sets the form that the player's inventory key opens.
    pub fn set_inventory_form(&mut self, id: EntityId, form: Form) {
        if let Some(player) = self.players.get_mut(id) {
            player.inventory_form = Some(form.clone());
            self.send(Audience::Player(id), Event::InventoryForm(form));
        }
    }

    /// Grids of [`Holder::Opened`](loam_items::Holder::Opened) show the inventory of `node`.
    /// Showing the form that is open already changes it in place.
    pub fn show_form(&mut self, id: EntityId, form: Form, node: Option<NodePos>) {
        if let Some(player) = self.players.get_mut(id) {
            let form_id = player.show_form(form.clone(), node);
            self.send(Audience::Player(id), Event::ShowForm(form_id, form));
        }
    }

    /// What was on the cursor or the crafting grid goes back into the inventory, or is thrown.
    pub fn close_form(&mut self, id: EntityId) {
        self.put_form_away(id);
        self.send(Audience::Player(id), Event::CloseForm);
    }

    /// As [`close_form`](Self::close_form), but the client is not told.
    pub fn put_form_away(&mut self, id: EntityId) {
        let Some(player) = self.players.get_mut(id) else { return };
        player.hide_form();
        if player.has_inventory_view() {
            return;
        }
        let dimension = player.dimension;
        self.within(dimension, |world| {
            if let Some(planned) = world.plan_move(id, &Move::ReturnCursor) {
                world.make_move(id, planned);
            }
        });
    }

    /// Whether the node still has an inventory that the player can reach and may use.
    pub(crate) fn can_open(&self, id: EntityId, node: NodePos) -> bool {
        self.player(id).is_some_and(|player| player.reaches(node))
            && self.metadata(node).is_some()
            && self.is_usable_by(id, node)
    }

    /// Works a move out on copies of the inventories. `None` if the open form does not allow it.
    pub(crate) fn plan_move<'a>(
        &self,
        id: EntityId,
        gesture: &'a Move,
    ) -> Option<InventoryMove<'a>> {
        let player = self.player(id)?;
        let node = player.opened_node().filter(|&node| self.can_open(id, node));
        let before = node.and_then(|node| self.metadata(node)).map(|it| &it.inventory);
        let (mut inventory, mut opened) = (player.inventory.clone(), before.cloned());
        let mut table = Table {
            player: &mut inventory,
            opened: opened.as_mut(),
            grids: &Form::reachable_grids(player.current_form()),
            items: &self.registry.items,
            endless_items: player.abilities.endless_items,
        };
        let thrown = table.apply(gesture).ok()?;
        let node = node.zip(opened).filter(|(_, after)| before != Some(after));
        Some(InventoryMove { gesture, inventory, node, thrown })
    }

    /// Returns whether the move was made. It is not if there is no room for the stacks that it throws.
    pub(crate) fn make_move(&mut self, id: EntityId, planned: InventoryMove) -> bool {
        let Some(player) = self.players.get_mut(id) else { return false };
        let entities = &mut self.dimensions[self.view.dimension.index()].entities;
        let mut spawned = Vec::new();
        for stack in planned.thrown {
            let Ok(item) = entities.spawn(Entity::thrown(stack, player.body.eye(), player.look))
            else {
                for item in spawned {
                    entities.remove(item);
                }
                return false;
            };
            spawned.push(item);
        }
        *player.inventory_mut() = planned.inventory;
        if let Some((node, inventory)) = planned.node
            && let Some(metadata) = self.metadata_mut(node)
        {
            metadata.inventory = inventory;
        }
        true
    }
}

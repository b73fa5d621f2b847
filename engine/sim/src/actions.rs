//! Checking and doing what a player asks for. A refused action simply has no result, and the
//! client's prediction of it lapses when the acknowledgement comes.

use std::collections::BTreeMap;

use loam_items::{HOTBAR_SLOTS, MAIN_LIST, Move, Table};
use loam_physics::{Aabb, Aim, INPUT_SECONDS, plan_placement};
use loam_protocol::{Action, CHAT_CHARS_MAX, EntityId, Form, Widget, clean_line};
use loam_voxel::{Node, NodeBox, NodePos};

use crate::{Criterion, Ctx, World};

/// Nodes of reach that allow for a body that has moved on since the click.
const REACH_SLACK: f64 = 1.0;
/// Inputs of digging that allow for lost datagrams and for frames that fall between inputs.
const DIG_SLACK_INPUTS: u64 = 6;

impl Ctx<'_> {
    /// Does what the player asks for, if their reach, their tools and the rules allow it.
    pub fn act(&mut self, id: EntityId, action: Action) -> Option<()> {
        let player = self.world.player_mut(id)?;
        match action {
            Action::Respawn => self.respawn(id),
            Action::CloseForm(form) | Action::Move { form, .. } | Action::Submit { form, .. }
                if !player.has_open(form) =>
            {
                None
            }
            Action::CloseForm(_) => self.world.put_form_away(id),
            Action::Select(slot) => (usize::from(slot) < HOTBAR_SLOTS)
                .then(|| (player.selected, player.using_since) = (slot, None)),
            _ if !player.is_present() => None,
            Action::StartDigging(pos) => {
                player.digging = Some((pos, player.controls.inputs_taken));
                // They hear of it now, and not only once they have dug in vain.
                (self.world.reaches(id, pos) && self.world.admits(id, pos)).then_some(())
            }
            Action::Dig(pos) => self.finish_digging(id, pos),
            Action::Place(aim) => self.place(id, aim),
            Action::Mark(corner, pos) => self.mark_with_wand(id, corner, pos),
            Action::Use(pos) => {
                let is_usable = self.world.reaches(id, pos)
                    && self.world.terrain().def_at(pos).usable
                    && self.world.admits(id, pos);
                is_usable.then(|| self.game.on_used(self, id, pos))
            }
            Action::Attack(target) => {
                self.world.aims_at(id, target).map(|()| self.game.on_attack(self, id, target))
            }
            Action::UseOn(target) => {
                self.world.aims_at(id, target).map(|()| self.game.on_used_entity(self, id, target))
            }
            Action::StartUsing => {
                player.using_since = Some(player.controls.inputs_taken);
                self.game.on_began_using(self, id);
                Some(())
            }
            Action::UseItem(aim) => self.use_item(id, aim),
            Action::Move { gesture, .. } => self
                .world
                .move_items(id, &gesture)
                .map(|pos| self.game.on_inventory_changed(self, pos)),
            Action::Submit { button, fields, .. } => self.submit(id, &button, fields),
        }
    }

    fn finish_digging(&mut self, id: EntityId, pos: NodePos) -> Option<()> {
        let started = self.world.player_mut(id)?.digging.take();
        let (player, def) = (self.world.player(id)?, self.world.terrain().def_at(pos));
        if !def.pointable || !self.world.reaches(id, pos) {
            return None;
        }
        if !player.abilities.instant_dig {
            let held = player.held().map(|stack| stack.kind());
            let needed = self.world.registry.items.dig_seconds(held, &def.groups)?;
            let (_, since) = started.filter(|&(started_at, _)| started_at == pos)?;
            let spent =
                (player.controls.inputs_taken - since + DIG_SLACK_INPUTS) as f32 * INPUT_SECONDS;
            (spent >= needed).then_some(())?;
        }
        self.allows_edit(id, pos, Node::AIR)?;
        self.dig(Some(id), pos).map(|_| self.world.tally(id, Criterion::Dug))
    }

    fn allows_edit(&mut self, id: EntityId, pos: NodePos, new: Node) -> Option<()> {
        (self.world.admits(id, pos) && self.game.allows_edit(self, id, pos, new)).then_some(())
    }

    fn use_item(&mut self, id: EntityId, aim: Option<Aim>) -> Option<()> {
        let since = self.world.player_mut(id)?.using_since.take();
        let player = self.world.player(id)?;
        let item = self.world.registry.items.def(player.held()?.kind())?;
        let inputs =
            since.map_or(0, |since| player.controls.inputs_taken - since + DIG_SLACK_INPUTS);
        let needed = item.use_seconds?;
        let charge =
            if needed > 0.0 { (inputs as f32 * INPUT_SECONDS / needed).min(1.0) } else { 1.0 };
        let aim = aim.filter(|aim| self.world.reaches(id, aim.pos));
        (charge == 1.0 || item.use_on_release)
            .then(|| self.game.on_used_item(self, id, aim, charge))
    }

    fn place(&mut self, id: EntityId, aim: Aim) -> Option<()> {
        let (world, terrain) = (&*self.world, self.world.terrain());
        let item = world.registry.items.def(world.player(id)?.held()?.kind())?;
        let content = world.content_id(item.places.as_ref()?)?;
        // Nothing here knows what its fields mean, and the node would not keep them.
        let is_laden = world.registry.undefined.has_node(&item.name)
            && !world.player(id)?.held()?.fields.is_empty();
        if is_laden
            || !world.reaches(id, aim.pos)
            || !terrain.def_at(aim.pos).pointable
            || !item.can_go_on(&terrain.def_at(aim.pos).name)
        {
            return None;
        }
        let bodies: Vec<_> =
            world.targets_near(aim.pos.centre(), 3.0).into_iter().map(|(_, body)| body).collect();
        let (pos, node) = plan_placement(&terrain, content, aim, &bodies)?;
        self.allows_edit(id, pos, node)?;

        let player = self.world.player_mut(id)?;
        let item = player.held()?.clone();
        if !player.abilities.endless_items {
            let slot = player.selected.into();
            player.inventory_mut().take(MAIN_LIST, slot, 1)?;
        }
        self.set_node(pos, node);
        self.world.unpack_into(pos, &item);
        self.announce_work(Some(id), pos, content, false);
        self.world.tally(id, Criterion::Placed);
        Some(())
    }

    /// Only a button and fields that the open form really has get through to the game.
    fn submit(&mut self, id: EntityId, button: &str, sent: Vec<(String, String)>) -> Option<()> {
        let form = self.world.player(id)?.current_form()?;
        form.widgets()
            .find(|widget| matches!(widget, Widget::Button { name, .. } if name == button))?;
        let sent: BTreeMap<_, _> = sent.into_iter().collect();
        let value = |widget: &Widget| match widget {
            Widget::Field { name, .. } => {
                Some((name.clone(), clean_line(sent.get(name)?, CHAT_CHARS_MAX)))
            }
            Widget::Checkbox { name, .. } => {
                Some((name.clone(), (sent.get(name)? == "true").to_string()))
            }
            _ => None,
        };
        let fields = form.widgets().filter_map(value).collect();
        let name = form.name.clone();
        self.game.on_submitted(self, id, &name, button, &fields);
        Some(())
    }
}

impl World {
    pub(crate) fn reaches(&self, id: EntityId, pos: NodePos) -> bool {
        self.player(id).is_some_and(|player| {
            let distance = Aabb::of_node(pos, NodeBox::FULL).distance_to(player.body.eye());
            distance <= f64::from(player.abilities.reach) + REACH_SLACK
        })
    }

    pub(crate) fn put_form_away(&mut self, id: EntityId) -> Option<()> {
        let player = self.players.get_mut(&id)?;
        player.shown_form = None;
        let dimension = player.dimension;
        self.within(dimension, |world| world.move_items(id, &Move::ReturnCursor).map(drop))?
    }

    /// Closes the forms of nodes that have gone, or that their players have left or are barred from.
    pub(crate) fn close_stale_forms(&mut self) {
        let is_stale = |id, node| {
            !self.reaches(id, node) || self.metadata(node).is_none() || !self.is_open_for(id, node)
        };
        let stale = self
            .players()
            .filter(|(id, player)| player.opened_node().is_some_and(|node| is_stale(*id, node)));
        for id in stale.map(|(id, _)| id).collect::<Vec<_>>() {
            self.close_form(id);
        }
    }

    /// Returns the node whose inventory has changed, if any.
    fn move_items(&mut self, id: EntityId, gesture: &Move) -> Option<NodePos> {
        let player = self.player(id)?;
        let grids = Form::reachable_grids(player.current_form());
        let node = player.opened_node().filter(|&node| {
            self.reaches(id, node) && self.metadata(node).is_some() && self.is_open_for(id, node)
        });
        let (endless_items, mut inventory) =
            (player.abilities.endless_items, player.inventory.clone());
        let mut opened = node.and_then(|node| Some(self.metadata(node)?.inventory.clone()));
        let items = &self.registry.items;
        let mut table = Table {
            player: &mut inventory,
            opened: opened.as_mut(),
            grids: &grids,
            items,
            endless_items,
        };
        // The move was made on copies, so that it is undone if its stacks cannot be thrown.
        let mut thrown = Vec::new();
        for stack in table.apply(gesture).ok()? {
            let Some(item) = self.throw(id, stack) else {
                thrown.into_iter().for_each(|item| _ = self.entities_mut().remove(item));
                return None;
            };
            thrown.push(item);
        }
        *self.player_mut(id)?.inventory_mut() = inventory;
        let (node, opened) = node
            .zip(opened)
            .filter(|(node, new)| self.metadata(*node).is_some_and(|old| old.inventory != *new))?;
        self.metadata_mut(node)?.inventory = opened;
        Some(node)
    }
}

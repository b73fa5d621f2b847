//! Mods that lie over another game. Each node, item and entity has one owner, whose rules apply to it. Mods hear, and
//! can veto, what players do to the game's.

mod actions;
mod content;

use std::{cell::Cell, collections::BTreeMap};

use loam_mapgen::GeneratedChunk;
use loam_physics::Aim;
use loam_protocol::{Action, EntityId, PlayerName, Text};
use loam_sim::{
    Blow, Content, Ctx, Damage, DamageKind, DimensionId, EndReason, Game, InventoryMove, Metadata,
    NodeTimer, Overlay, Phase, World,
    commands::{Handler, Tree},
};
use loam_voxel::{BlockPos, ChunkPos, Face, Node, NodePos};
use mlua::{FromLuaMulti, IntoLuaMulti};

pub(super) use self::content::{Base, Changes};
use super::{LuaGame, plays};
use crate::api::Harm;

/// The game's hooks run for so many of the mods' edits at once, and the rest wait for later ticks.
const SETTLED_EDITS_MAX: usize = 2048;

struct Modded {
    game: Box<dyn Game>,
    mods: LuaGame,
    /// Whether the hooks that run now are for the mods' own edits, whose callbacks have run.
    is_settling: Cell<bool>,
    settled_in_tick: Cell<usize>,
}

impl Overlay for LuaGame {
    fn stand_in(&self, name: &str) -> Option<String> {
        Game::stand_in(self, name)
    }

    fn lay_over(self: Box<Self>, game: Box<dyn Game>) -> Box<dyn Game> {
        Box::new(Modded { game, mods: *self, is_settling: false.into(), settled_in_tick: 0.into() })
    }
}

fn is_home(world: &World) -> bool {
    world.dimension_id() == DimensionId::OVERWORLD
}

impl Modded {
    /// Mods only ever see the overworld.
    fn at_home<R: Default>(&self, world: &mut World, work: impl FnOnce(&mut World) -> R) -> R {
        world.within(DimensionId::OVERWORLD, work).unwrap_or_default()
    }

    fn call<R: FromLuaMulti + Default>(
        &self,
        world: &mut World,
        entry: &str,
        arguments: impl IntoLuaMulti,
    ) -> R {
        self.at_home(world, |world| self.mods.call(world, entry, arguments))
    }

    /// Runs one of the mods' hooks, and then what that asks of the game.
    fn tell_mods<R: Default>(&self, ctx: &mut Ctx, hook: impl FnOnce(&mut Ctx) -> R) -> R {
        let result = ctx.within(DimensionId::OVERWORLD, hook).unwrap_or_default();
        self.follow_up(ctx);
        result
    }

    fn follow_up(&self, ctx: &mut Ctx) {
        let harms = std::mem::take(&mut self.mods.state.borrow_mut().harms);
        for harm in harms {
            match harm {
                Harm::Death(id) => ctx.force_damage(id, u16::MAX, Text::key("death-other")),
                Harm::Blow(id, blow) => {
                    let dimension = ctx.world.player(id).map(|it| it.dimension());
                    dimension
                        .and_then(|it| ctx.within(it, |ctx| self.game.on_struck(ctx, id, &blow)));
                }
            }
        }
        if self.is_settling.get() {
            return;
        }
        let allowed = SETTLED_EDITS_MAX - self.settled_in_tick.get();
        let edits = self.mods.state.borrow_mut().land.take_unsettled(allowed);
        if !edits.is_empty() {
            self.settled_in_tick.update(|count| count + edits.len());
            self.is_settling.set(true);
            ctx.within(DimensionId::OVERWORLD, |ctx| ctx.settle(&edits));
            self.is_settling.set(false);
        }
    }

    fn is_of_mods(&self, world: &World, node: Node) -> bool {
        self.mods.state.borrow().land.is_of_mods(world, node.content)
    }

    /// The game may have closed a mod's form, or shown its own instead.
    fn forget_replaced_forms(&self, world: &mut World) {
        let replaced = self.mods.state.borrow().slots.replaced(world);
        for id in replaced {
            self.mods.state.borrow_mut().slots.hide(world, id);
            self.call::<()>(world, "lost_form", id.0);
        }
    }
}

/// Every hook is written out, so that one which the engine gains cannot be lost on its way to the game.
#[deny(clippy::missing_trait_methods)]
impl Game for Modded {
    fn content(&self) -> Content {
        self.game.content()
    }

    fn stand_in(&self, name: &str) -> Option<String> {
        self.game.stand_in(name)
    }

    fn stand_in_for_missing(&self, name: &str) -> Option<String> {
        self.game.stand_in_for_missing(name)
    }

    fn add_commands(&self, commands: &mut Tree<Handler>) {
        self.game.add_commands(commands);
    }

    fn on_opened(&self, world: &mut World, is_new: bool) {
        self.mods.on_opened(world, is_new);
        self.game.on_opened(world, is_new);
    }

    fn prepare_navigation(&self, world: &World) {
        self.game.prepare_navigation(world);
    }

    fn on_begin_play(&self, ctx: &mut Ctx) {
        self.game.on_begin_play(ctx);
    }

    fn on_end_play(&self, ctx: &mut Ctx, reason: EndReason) {
        self.tell_mods(ctx, |ctx| self.mods.on_end_play(ctx, reason));
        self.game.on_end_play(ctx, reason);
    }

    fn on_match_start(&self, ctx: &mut Ctx) {
        self.game.on_match_start(ctx);
    }

    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {
        self.game.on_phase(ctx, phase);
        if phase == Phase::Mods && is_home(ctx.world) {
            self.settled_in_tick.take();
            self.forget_replaced_forms(ctx.world);
            self.tell_mods(ctx, |ctx| self.mods.on_phase(ctx, phase));
        }
    }

    fn dress_chunk(&self, world: &World, pos: ChunkPos, chunk: &mut GeneratedChunk) {
        self.game.dress_chunk(world, pos, chunk);
    }

    fn admits_another_chunk(&self) -> bool {
        self.mods.admits_another_chunk() && self.game.admits_another_chunk()
    }

    fn needs_ticks(&self) -> bool {
        true
    }

    fn on_activity_changed(&self, ctx: &mut Ctx, woken: &[BlockPos], asleep: &[BlockPos]) {
        self.game.on_activity_changed(ctx, woken, asleep);
        if is_home(ctx.world) {
            self.mods.on_activity_changed(ctx, woken, asleep);
        }
    }

    fn on_generated(&self, ctx: &mut Ctx, pos: ChunkPos) {
        self.game.on_generated(ctx, pos);
        if is_home(ctx.world) {
            // New land is at rest as it is made.
            let unsettled = self.mods.state.borrow_mut().land.unsettled.take();
            self.mods.on_generated(ctx, pos);
            self.mods.state.borrow_mut().land.unsettled = unsettled;
        }
    }

    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        if !self.is_of_mods(ctx.world, node) {
            self.game.on_placed(ctx, pos, node);
        } else if is_home(ctx.world) && !self.is_settling.get() {
            self.mods.on_placed(ctx, pos, node);
        }
    }

    fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node, metadata: Option<Metadata>) {
        self.game.on_removed(ctx, pos, node, metadata);
    }

    fn on_rewritten(&self, ctx: &mut Ctx, pos: NodePos, old: Node) {
        self.game.on_rewritten(ctx, pos, old);
        let node = ctx.world.node(pos);
        if self.is_of_mods(ctx.world, node) {
            self.on_placed(ctx, pos, node);
        }
    }

    fn is_state_of(&self, world: &World, now: Node, then: Node) -> bool {
        self.game.is_state_of(world, now, then)
    }

    fn on_neighbour_changed(&self, ctx: &mut Ctx, pos: NodePos, side: Face) {
        if !self.is_of_mods(ctx.world, ctx.world.node(pos)) {
            self.game.on_neighbour_changed(ctx, pos, side);
        } else if is_home(ctx.world) {
            self.mods.on_neighbour_changed(ctx, pos, side);
        }
    }

    fn on_scheduled(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.game.on_scheduled(ctx, pos, node);
    }

    fn on_node_events(&self, ctx: &mut Ctx, stage: u8, places: &[NodePos], is_from_tick: bool) {
        self.game.on_node_events(ctx, stage, places, is_from_tick);
    }

    fn on_touched(&self, ctx: &mut Ctx, pos: NodePos) {
        self.game.on_touched(ctx, pos);
    }

    fn on_random_tick(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.game.on_random_tick(ctx, pos, node);
    }

    fn on_interval(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.game.on_interval(ctx, pos, node);
    }

    fn on_timer(&self, ctx: &mut Ctx, pos: NodePos, node: Node, elapsed_ms: u32) {
        self.game.on_timer(ctx, pos, node, elapsed_ms);
    }

    fn on_timer_ended(&self, ctx: &mut Ctx, pos: NodePos, node: Node, timer: NodeTimer) {
        if !self.is_of_mods(ctx.world, node) {
            self.game.on_timer_ended(ctx, pos, node, timer);
        } else if is_home(ctx.world) {
            self.tell_mods(ctx, |ctx| self.mods.on_timer_ended(ctx, pos, node, timer));
        }
    }

    fn on_inventory_changed(&self, ctx: &mut Ctx, pos: NodePos) {
        self.game.on_inventory_changed(ctx, pos);
    }

    fn on_think(&self, ctx: &mut Ctx, entity: EntityId) {
        self.game.on_think(ctx, entity);
    }

    fn on_landed(&self, ctx: &mut Ctx, entity: EntityId, depth: f32) {
        self.game.on_landed(ctx, entity, depth);
    }

    fn on_attack(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {
        self.game.on_attack(ctx, player, target);
    }

    fn on_struck(&self, ctx: &mut Ctx, target: EntityId, blow: &Blow) {
        if self.mods.state.borrow_mut().objects.get_mut(target).is_none() {
            return self.game.on_struck(ctx, target, blow);
        }
        let arguments = (target.0, blow.damage, blow.by.map(|it| it.0));
        self.tell_mods(ctx, |ctx| self.mods.call::<()>(ctx.world, "wounded", arguments));
    }

    fn modify_damage(&self, world: &mut World, player: EntityId, damage: &Damage) -> u16 {
        let kind = match damage.kind {
            DamageKind::Fall => "fall",
            DamageKind::Drowning => "drown",
            DamageKind::Node => "node_damage",
            _ => "set_hp",
        };
        // Mods come first, so that the game spends nothing on warding off what they prevent.
        let amount: Option<u16> = self.call(world, "hurt", (player.0, damage.amount, kind));
        let mut damage = damage.clone();
        damage.amount = amount.unwrap_or(damage.amount);
        if damage.amount == 0 { 0 } else { self.game.modify_damage(world, player, &damage) }
    }

    fn on_used_entity(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {
        self.game.on_used_entity(ctx, player, target);
    }

    fn on_began_using(&self, ctx: &mut Ctx, player: EntityId) {
        self.game.on_began_using(ctx, player);
    }

    fn on_used_item(&self, ctx: &mut Ctx, player: EntityId, aim: Option<Aim>, charge: f32) {
        self.game.on_used_item(ctx, player, aim, charge);
    }

    fn takes_action(&self, ctx: &mut Ctx, player: EntityId, action: &Action) -> bool {
        let is_taken = plays(ctx.world, player) && actions::take(self, ctx, player, action);
        self.follow_up(ctx);
        is_taken || self.game.takes_action(ctx, player, action)
    }

    fn filters_chat(&self) -> bool {
        true
    }

    fn takes_chat(&self, ctx: &mut Ctx, player: EntityId, line: &str) -> bool {
        self.tell_mods(ctx, |ctx| self.mods.takes_chat(ctx, player, line))
            || self.game.takes_chat(ctx, player, line)
    }

    fn takes_command(
        &self,
        ctx: &mut Ctx,
        player: Option<EntityId>,
        line: &str,
    ) -> Option<Result<Vec<Text>, Vec<Text>>> {
        self.tell_mods(ctx, |ctx| self.mods.takes_command(ctx, player, line))
            .or_else(|| self.game.takes_command(ctx, player, line))
    }

    fn has_own_privileges(&self) -> bool {
        true
    }

    /// A mod's node is dug by its own `on_dig`, once the engine has made its checks.
    fn allows_edit(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos, new: Node) -> bool {
        let kind = match new {
            Node::AIR => "dig",
            Node::IGNORE => "item",
            _ => "place",
        };
        let arguments = (player.0, pos.0.to_array(), kind);
        self.game.allows_edit(ctx, player, pos, new)
            && (!is_home(ctx.world)
                || !plays(ctx.world, player)
                || self.tell_mods(ctx, |ctx| self.mods.call(ctx.world, "may_edit", arguments)))
    }

    fn allows_move(&self, world: &World, player: EntityId, planned: &InventoryMove) -> bool {
        self.game.allows_move(world, player, planned)
    }

    fn lock_places(&self, world: &World, pos: NodePos) -> Vec<NodePos> {
        match self.is_of_mods(world, world.node(pos)) {
            true => self.mods.lock_places(world, pos),
            false => self.game.lock_places(world, pos),
        }
    }

    fn on_dug(&self, ctx: &mut Ctx, digger: Option<EntityId>, pos: NodePos, node: Node) {
        if !self.is_of_mods(ctx.world, node) || !is_home(ctx.world) {
            return self.game.on_dug(ctx, digger, pos, node);
        }
        let arguments = (pos.0.to_array(), node.content.0, node.param2);
        self.tell_mods(ctx, |ctx| self.mods.call::<()>(ctx.world, "broken", arguments));
    }

    fn on_used(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos) {
        self.game.on_used(ctx, player, pos);
    }

    fn on_acted(&self, ctx: &mut Ctx, player: EntityId, action: &Action) {
        self.game.on_acted(ctx, player, action);
        let against = match *action {
            Action::Dig(pos) => pos,
            Action::Place(aim) => aim.pos,
            _ => return,
        };
        let arguments = (player.0, against.0.to_array());
        self.tell_mods(ctx, |ctx| self.mods.call::<()>(ctx.world, "edited", arguments));
    }

    fn on_submitted(
        &self,
        ctx: &mut Ctx,
        player: EntityId,
        form: &str,
        button: &str,
        fields: &BTreeMap<String, String>,
    ) {
        self.game.on_submitted(ctx, player, form, button, fields);
    }

    fn on_joined(&self, ctx: &mut Ctx, player: EntityId, is_new: bool) {
        self.game.on_joined(ctx, player, is_new);
        self.tell_mods(ctx, |ctx| self.mods.welcome(ctx.world, player, is_new));
    }

    fn on_leaving(&self, ctx: &mut Ctx, player: EntityId) {
        self.tell_mods(ctx, |ctx| self.mods.on_leaving(ctx, player));
        self.game.on_leaving(ctx, player);
    }

    fn on_account_deleted(&self, world: &mut World, name: &PlayerName, deletion: u64) {
        self.mods.on_account_deleted(world, name, deletion);
        self.game.on_account_deleted(world, name, deletion);
    }

    /// Mods come first, while the player still has their inventory.
    fn on_died(&self, ctx: &mut Ctx, player: EntityId) {
        self.tell_mods(ctx, |ctx| self.mods.on_died(ctx, player));
        self.game.on_died(ctx, player);
    }

    fn on_respawned(&self, ctx: &mut Ctx, player: EntityId) {
        self.game.on_respawned(ctx, player);
        self.tell_mods(ctx, |ctx| self.mods.call::<()>(ctx.world, "respawned", player.0));
    }
}

//! The traits that a game implements.

use std::{collections::BTreeMap, path::Path};

use glam::DVec3;
use loam_commands::Tree;
use loam_mapgen::GeneratedChunk;
use loam_physics::Aim;
use loam_protocol::{Action, EntityId, Lineup, PlayerName, Text};
use loam_voxel::{BlockPos, ChunkPos, Face, NameTable, Node, NodePos};
use strum::{IntoStaticStr, VariantArray};

use super::{Ctx, GamePlaces, Handler, Mods, NamedGame};
use crate::{
    content::{Content, ContentError, NodeHooks, Registry},
    map::NodeTimer,
    metadata::Metadata,
    players::EndReason,
    world::{InventoryMove, World},
};

/// Makes the games of a room. It is `Send`, so that the game itself need not be.
pub trait GameFactory: Send + Sync {
    /// The ways to play. The first is the default.
    fn modes(&self) -> &[&str];

    /// `Some` for a mode that is played in matches. Each match has a throwaway world: a copy of a
    /// map, or else flat land that [`Game::dress_chunk`] can make an arena of.
    fn lineup(&self, _mode: &str) -> Option<Lineup> {
        None
    }

    /// Called with one of [`modes`](Self::modes) and the world's folder, which may not exist: first
    /// on a worker, for the content alone, and then on the room's thread. An error is shown to the
    /// operator.
    fn make(&self, mode: &str, world: &Path) -> Result<Box<dyn Game>, String>;

    /// As [`make`](Self::make), which it calls, with the server's data folder too.
    fn make_in(&self, mode: &str, places: GamePlaces) -> Result<Box<dyn Game>, String> {
        self.make(mode, places.world)
    }

    /// Finds the mods that a world lays over the factory's own game, unless it has a match. It runs none of their code.
    fn find_mods(&self, _places: GamePlaces) -> Result<Option<Box<dyn Mods>>, String> {
        Ok(None)
    }

    /// Finds the game that a world names, in place of the factory's own. It runs none of that game's code.
    fn find_game(&self, name: &str, _places: GamePlaces) -> Result<Box<dyn NamedGame>, String> {
        Err(format!("this program has only its own game, and cannot run {name:?}"))
    }

    /// Whether [`find_game`](Self::find_game) finds Luanti's games, so that an imported world can keep its own.
    fn runs_luanti_games(&self) -> bool {
        false
    }

    /// `Some` if the desktop and `loam-world` may import Luanti's worlds for this game. An imported
    /// world is in the mode `survival` or `creative`, so the game needs both.
    fn import_rules(&self) -> Option<ImportRules> {
        None
    }
}

/// Which of the game's nodes and items stand in for those of an imported Luanti world.
#[derive(Clone, Copy)]
pub struct ImportRules {
    /// Takes the old node's name, and whether the node holds items.
    pub node_stand_in: fn(&str, bool) -> Option<String>,
    /// Takes the old item's name, and whether the world has a node of that name.
    pub item_stand_in: fn(&str, bool) -> Option<String>,
}

/// Content and rules. Hooks take `&self`: what a game must remember belongs in the world (node
/// metadata, entity and player fields, [`World::storage`](crate::World::storage)), where it is saved.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Game {
    /// Everything that the game defines.
    fn content(&self) -> Content;

    /// The node as which a stored name that the game does not define should act.
    fn stand_in(&self, name: &str) -> Option<String> {
        None
    }

    /// The same, for a name that this world has had from the game itself, as from a pack that is now
    /// missing. Other names came with the world.
    fn stand_in_for_missing(&self, name: &str) -> Option<String> {
        self.stand_in(name)
    }

    /// Adds the game's commands to the engine's: see [`Tree::add`].
    fn add_commands(&self, commands: &mut Tree<Handler>) {}

    /// The game has been made for this world, and no land is loaded yet. It may move the spawn point
    /// and call [`World::keep_loaded`]. `is_new` if the world has never run.
    fn on_opened(&self, world: &mut World, is_new: bool) {}

    /// The always-loaded areas are there, and play is about to begin: the time to work out routes.
    fn prepare_navigation(&self, world: &World) {}

    /// Runs before the first tick and the first player, and again if an ending had to be called off.
    fn on_begin_play(&self, ctx: &mut Ctx) {}

    /// Play is ending. Players then leave, and the world is saved.
    fn on_end_play(&self, ctx: &mut Ctx, reason: EndReason) {}

    /// The match begins. Players who have a seat then join, each as soon as they can. End it with [`World::end_match`].
    fn on_match_start(&self, ctx: &mut Ctx) {}

    /// Runs at the end of each phase of a tick that is not frozen, in each dimension that is awake.
    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {}

    /// Changes a chunk before it is lit, if [`Content::hooks_generation`] is set. It cannot change
    /// the world, since the chunk may yet be given up and made again.
    fn dress_chunk(&self, world: &World, pos: ChunkPos, chunk: &mut GeneratedChunk) {}

    /// Asked before each new chunk of a tick but the first. `false` leaves the rest for the next tick.
    fn admits_another_chunk(&self) -> bool {
        true
    }

    /// Whether the world must go on ticking with nobody in it.
    fn needs_ticks(&self) -> bool {
        false
    }

    /// These blocks have become active, and those no longer are. All of them are loaded.
    fn on_activity_changed(&self, ctx: &mut Ctx, woken: &[BlockPos], asleep: &[BlockPos]) {}

    /// A new chunk has joined the world. This runs once, and is saved together with the chunk.
    fn on_generated(&self, ctx: &mut Ctx, pos: ChunkPos) {}

    /// A node with [`NodeHooks::PLACED`] has appeared.
    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {}

    /// A node with [`NodeHooks::REMOVED`] has gone, and with it its metadata. One without that hook
    /// spills what it held.
    fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node, metadata: Option<Metadata>) {}

    /// A copy, an undo or a rollback has written all its places, and has changed this one from `old`.
    /// One of the two nodes has [`NodeHooks::PLACED`] or [`NodeHooks::REMOVED`]. The game should
    /// change nothing that is whole, and mend what is not. What `old` held has been dealt with.
    fn on_rewritten(&self, ctx: &mut Ctx, pos: NodePos, old: Node) {
        let node = ctx.world.node(pos);
        if old.content != node.content && ctx.has_hook(old.content, NodeHooks::REMOVED) {
            self.on_removed(ctx, pos, old, Some(Metadata::default()));
        }
        if ctx.has_hook(node.content, NodeHooks::PLACED) && ctx.world.node(pos) == node {
            self.on_placed(ctx, pos, node);
        }
    }

    /// Whether `now` is what has become of `then` by itself or by use, as a lit lamp has of a dark one.
    /// If not, somebody has changed the place, and an `undo` leaves it.
    fn is_state_of(&self, world: &World, now: Node, then: Node) -> bool {
        now.content == then.content
    }

    /// The node on that `side` of a node with [`NodeHooks::NEIGHBOUR`] has changed.
    fn on_neighbour_changed(&self, ctx: &mut Ctx, pos: NodePos, side: Face) {}

    /// A tick that [`World::schedule`] asked for is due.
    fn on_scheduled(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {}

    /// The places of all waiting events of the lowest stage, in the order of
    /// [`World::queue_node_event`]. Their nodes may have changed since. `is_from_tick` is whether
    /// their first cause came while [`World::is_handling_tick`].
    fn on_node_events(&self, ctx: &mut Ctx, stage: u8, places: &[NodePos], is_from_tick: bool) {}

    /// The feet of a player or an entity are in, or those of an entity on, a node with [`NodeHooks::TOUCHED`].
    fn on_touched(&self, ctx: &mut Ctx, pos: NodePos) {}

    /// Chance has picked a node with [`NodeHooks::RANDOM`]: about once a minute, in an active block.
    fn on_random_tick(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {}

    /// Runs for every node with [`NodeHooks::INTERVAL`] in an active block, once in [`Content::interval_ticks`].
    fn on_interval(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {}

    /// A timer from [`World::start_timer`] has run out, and is gone.
    fn on_timer(&self, ctx: &mut Ctx, pos: NodePos, node: Node, elapsed_ms: u32) {}

    /// As [`on_timer`](Self::on_timer), which it calls, with the whole timer.
    fn on_timer_ended(&self, ctx: &mut Ctx, pos: NodePos, node: Node, timer: NodeTimer) {
        self.on_timer(ctx, pos, node, timer.elapsed_ms);
    }

    /// A player has moved items in or out of the node's inventory.
    fn on_inventory_changed(&self, ctx: &mut Ctx, pos: NodePos) {}

    /// An entity's AI. It runs for an entity in an active block, as often as its `think_period` says.
    fn on_think(&self, ctx: &mut Ctx, entity: EntityId) {}

    /// An entity that thinks has hit the ground after dropping so many nodes. It may be gone by now.
    fn on_landed(&self, ctx: &mut Ctx, entity: EntityId, depth: f32) {}

    /// The player has struck an entity or another player, in reach and in sight.
    fn on_attack(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {}

    /// Something that another layer of rules owns has hit a player or an entity: see [`Ctx::strike`].
    fn on_struck(&self, ctx: &mut Ctx, target: EntityId, blow: &Blow) {
        ctx.damage(target, blow.damage.round() as u16, blow.message.clone());
    }

    /// Returns how much of the damage the player takes: less for armour, or 0 to spare them. It is
    /// not asked about an invulnerable player, nor by [`Ctx::force_damage`].
    fn modify_damage(&self, world: &mut World, player: EntityId, damage: &Damage) -> u16 {
        damage.amount
    }

    /// The player has pressed the place key on an entity or another player, in reach and in sight.
    fn on_used_entity(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {}

    /// The player has begun to hold the place key with an item that takes time to use.
    fn on_began_using(&self, ctx: &mut Ctx, player: EntityId) {}

    /// `charge` is 1, or less for an item that is used on release and was let go early.
    fn on_used_item(&self, ctx: &mut Ctx, player: EntityId, aim: Option<Aim>, charge: f32) {}

    /// Returns whether the game has dealt with the action itself, so that the engine does nothing. A node that
    /// a client's action names is in reach and in sight; nothing else has been checked.
    fn takes_action(&self, ctx: &mut Ctx, player: EntityId, action: &Action) -> bool {
        false
    }

    /// Whether chat goes through [`takes_chat`](Self::takes_chat), which delays it by a tick.
    fn filters_chat(&self) -> bool {
        false
    }

    /// Returns whether the game has dealt with a line of a player who may chat, so that nobody is sent it.
    fn takes_chat(&self, ctx: &mut Ctx, player: EntityId, line: &str) -> bool {
        false
    }

    /// Is offered each line, without its slash, that a player or the console has typed, unless it is one of the
    /// server's own commands. `Some` is its answer, or the lines that say why it failed.
    fn takes_command(
        &self,
        ctx: &mut Ctx,
        player: Option<EntityId>,
        line: &str,
    ) -> Option<Result<Vec<Text>, Vec<Text>>> {
        None
    }

    /// Whether a `grant` or a `revoke` of something that is none of the server's roles is offered to [`takes_command`](Self::takes_command).
    fn has_own_privileges(&self) -> bool {
        false
    }

    /// Whether the player may turn the node at `pos` into `new`, by digging or placing. For [`Ctx::admits`], `new` is
    /// [`Node::IGNORE`].
    fn allows_edit(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos, new: Node) -> bool {
        true
    }

    /// Whether the player may make that move in the slots of a form. If not, their client takes it back.
    fn allows_move(&self, world: &World, player: EntityId, planned: &InventoryMove) -> bool {
        true
    }

    /// The places that a lock on the node at `pos` is put on, such as both halves of a door. With none, it cannot be locked.
    fn lock_places(&self, world: &World, pos: NodePos) -> Vec<NodePos> {
        Vec::from_iter(world.terrain().def_at(pos).usable.then_some(pos))
    }

    /// A node was dug by a player, or fell because nothing held it.
    fn on_dug(&self, ctx: &mut Ctx, digger: Option<EntityId>, pos: NodePos, node: Node) {}

    /// The player has pressed the place key on a [usable](loam_voxel::NodeDef::usable) node that is open to them.
    fn on_used(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos) {}

    /// The player's action has been carried out, and its own hooks have run.
    fn on_acted(&self, ctx: &mut Ctx, player: EntityId, action: &Action) {}

    /// A button of the form that the player has open was pressed. Only that form's fields come.
    fn on_submitted(
        &self,
        ctx: &mut Ctx,
        player: EntityId,
        form: &str,
        button: &str,
        fields: &BTreeMap<String, String>,
    ) {
    }

    /// A player has joined. This runs for observers and computer players too: see [`Player::role`](crate::Player::role).
    fn on_joined(&self, ctx: &mut Ctx, player: EntityId, is_new: bool) {}

    /// The player is still in the world, and what is changed here is saved with them.
    fn on_leaving(&self, ctx: &mut Ctx, player: EntityId) {}

    /// The name's account has been deleted, so the game should drop what it keeps under that name. This runs once
    /// for each of [`World::deleted_accounts`], when the world is next open.
    fn on_account_deleted(&self, world: &mut World, name: &PlayerName, deletion: u64) {}

    /// The player has lost their last health, and still has their inventory.
    fn on_died(&self, ctx: &mut Ctx, player: EntityId) {}

    /// The player is back at the world's spawn point, and may be moved from there.
    fn on_respawned(&self, ctx: &mut Ctx, player: EntityId) {}
}

/// The parts of a tick, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    Players,
    Border,
    Weather,
    /// The engine does nothing in this phase, which is for the game's hook.
    Sleep,
    Time,
    NodeTicks,
    FluidTicks,
    /// The engine does nothing in this phase, which is for the game's hook.
    Raids,
    /// The engine does nothing in this phase, in which mods take their step.
    Mods,
    /// Random and interval ticks; the game spawns creatures here.
    Blocks,
    NodeEvents,
    /// The engine does nothing in this phase, which is for the game's hook.
    /// This phase and those that follow stop while the dimension is idle.
    Boss,
    Entities,
    NodeTimers,
}

impl Phase {
    /// All phases, in their order.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The phase's name, as statistics and traces show it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Damage that a player is about to take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Damage {
    /// In points of health.
    pub amount: u16,
    pub kind: DamageKind,
    /// What is shown if the player dies of it.
    pub message: Text,
}

/// A hit, before armour and the like.
#[derive(Clone, Debug, PartialEq)]
pub struct Blow {
    /// In points of health.
    pub damage: f32,
    /// Where it comes from.
    pub from: DVec3,
    /// The player who has dealt it.
    pub by: Option<EntityId>,
    /// What is shown if a player dies of it.
    pub message: Text,
}

impl Blow {
    pub fn new(damage: f32, from: DVec3, message: Text) -> Self {
        Self { damage, from, by: None, message }
    }
}

/// Where damage comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DamageKind {
    Fall,
    Drowning,
    /// A node that hurts whoever is in it.
    Node,
    /// The player is beyond the world border.
    Border,
    /// The game has called [`Ctx::damage`].
    Game,
}

impl Registry {
    /// Binds the game's content to a world's stored names, which keep their ids. The host adds the
    /// generators and the seed.
    pub fn new(game: &dyn Game, stored: &NameTable) -> Result<Self, ContentError> {
        Self::bind(game.content(), stored, |name, was_defined| stand_in(game, name, was_defined))
    }
}

pub(super) fn stand_in(game: &dyn Game, name: &str, was_defined: bool) -> Option<String> {
    if was_defined { game.stand_in_for_missing(name) } else { game.stand_in(name) }
}

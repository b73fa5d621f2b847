//! The [`Game`] whose hooks call the entries of `lua/`.

mod actions;
mod loading;
mod overlay;

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use loam_protocol::{Action, EntityId, PlayerName, Text};
use loam_sim::{
    Cause, Content, Ctx, Damage, DamageKind, EndReason, Game, HostRequest, InventoryView,
    NodeTimer, Phase, Role, World,
};
use loam_voxel::{BlockPos, ChunkPos, Face, Node, NodePos};
use mlua::{BString, FromLuaMulti, IntoLuaMulti, LuaString};

use crate::{
    api::{self, State},
    land::Generator,
    script::{Memory, Script},
};

/// Once mods have worked on new chunks for so long, the rest wait for the next tick.
const GENERATION_TIME_MAX: Duration = Duration::from_millis(20);

/// The engine reports falls beyond this depth, in hundredths of a node. `lua/` works out the damage.
const REPORTED_FALL_NODES: f32 = 2.0;
const FALL_UNITS_PER_NODE: f32 = 100.0;

/// In the world's rows, with a name in lower case after it: the last deletion of its account that mods have heard of.
const DELETED_PREFIX: &str = "deleted/";

struct LuaGame {
    script: Script,
    state: RefCell<State>,
    /// `None` if the mods lie over another game, which makes the land.
    generator: Option<Arc<Generator>>,
    /// The engine asks for it once, and it holds all the media.
    content: RefCell<Content>,
    generation_time: Cell<Duration>,
}

impl LuaGame {
    /// `lua/` deals with errors of mods, so one that gets here is of Loam's own, or a lack of memory.
    fn call<R: FromLuaMulti + Default>(
        &self,
        world: &mut World,
        entry: &str,
        arguments: impl IntoLuaMulti,
    ) -> R {
        let state = &mut *self.state.borrow_mut();
        let result = api::lend(Some(world), state, || self.script.call(entry, arguments));
        state.land.shell.flush(world);
        state.land.forget_refusals();
        result.unwrap_or_else(|cause| {
            tracing::error!(
                "the game's {entry} failed: {}",
                loam_protocol::clean_line(&cause, usize::MAX)
            );
            R::default()
        })
    }

    fn show_slots(&self, world: &mut World, only: Option<EntityId>) {
        let show = |world: &mut World| {
            let State { slots, land, holdings, .. } = &mut *self.state.borrow_mut();
            slots.show(world, land, holdings, only)
        };
        let unknown = show(world);
        let is_whole = unknown.is_empty();
        for look in unknown {
            let meta = BTreeMap::from_iter(
                look.fields.iter().map(|(key, value)| (key.as_str(), BString::from(&value[..]))),
            );
            let fields: Option<BTreeMap<String, BString>> =
                self.call(world, "stack_fields", (look.locale.as_str(), look.item.as_str(), meta));
            let fields =
                fields.into_iter().flatten().map(|(key, value)| (key, value.into())).collect();
            self.state.borrow_mut().slots.learn(look, fields);
        }
        if !is_whole {
            show(world);
        }
    }

    fn work_on_chunk(&self, world: &mut World, chunk: ChunkPos) {
        let made = self.generator.as_ref().map(|it| it.take_made(chunk)).unwrap_or_default();
        self.state.borrow_mut().land.shell.open(world, chunk, &made.overflow);
        let arguments = (chunk.origin().0.to_array(), BString::from(made.saved_by_mods));
        api::with_notes(&made.notes, || self.call::<()>(world, "generated", arguments));
        self.state.borrow_mut().land.shell.close(world);
    }

    fn welcome(&self, world: &mut World, id: EntityId, is_new: bool) {
        if let Some(name) =
            world.player(id).filter(|_| plays(world, id)).map(|it| it.name.to_string())
        {
            self.call(world, "joined", (id.0, name, is_new))
        }
    }

    fn step(&self, world: &mut World) {
        match self.script.check_memory() {
            Memory::Enough => {}
            Memory::OnReserve => tracing::error!(
                "mods hold all the memory that loam_memory_mib allows; the world closes if they take much more"
            ),
            Memory::Exhausted => {
                tracing::error!(
                    "mods have gone on taking memory, so the world is saved and closed"
                );
                return world.request(HostRequest::Stop);
            }
        }
        self.generation_time.take();
        {
            let land = &mut self.state.borrow_mut().land;
            land.activation.stamp_if_due(world);
            land.abms.begin_tick(land.activation.active());
        }
        let arguments = (world.game_time(), world.day_time(), world.is_profiled());
        let regenerated: Option<Vec<[i32; 3]>> =
            world.because_of(Cause::Rule, |world| self.call(world, "step", arguments));
        for corner in regenerated.into_iter().flatten() {
            self.work_on_chunk(world, NodePos(corner.into()).chunk());
        }
        self.show_slots(world, None);
    }
}

fn plays(world: &World, id: EntityId) -> bool {
    world.player(id).is_some_and(|it| it.role() != Role::Observer)
}

impl Game for LuaGame {
    fn content(&self) -> Content {
        self.content.take()
    }

    /// A stored name that has become an alias.
    fn stand_in(&self, name: &str) -> Option<String> {
        self.state.borrow().holdings.aliases.get(name).cloned()
    }

    fn needs_ticks(&self) -> bool {
        true
    }

    fn on_opened(&self, world: &mut World, _: bool) {
        let mut rows = std::mem::take(&mut self.state.borrow_mut().rows);
        // A new world has been given rows of the engine's own since the mods loaded.
        world.rows.with_prefix(b"#").for_each(|(key, value)| rows.set(key, Some(value)));
        world.rows = rows;
        let arguments = (world.game_time(), world.day_time());
        self.call::<()>(world, "opened", arguments);
        // A world of another game may have been open without its mods meanwhile.
        for (name, deletion) in world.deleted_accounts() {
            self.on_account_deleted(world, &name, deletion);
        }
    }

    fn on_account_deleted(&self, world: &mut World, name: &PlayerName, deletion: u64) {
        let (key, mark) = (format!("{DELETED_PREFIX}{}", name.identity()), deletion.to_be_bytes());
        if world.rows.get(key.as_bytes()) != Some(&mark) {
            world.rows.set(key.as_bytes(), Some(&mark));
            self.call(world, "account_deleted", name.as_str())
        }
    }

    fn on_end_play(&self, ctx: &mut Ctx, _: EndReason) {
        self.call::<()>(ctx.world, "ended", ());
        self.state.borrow().land.activation.stamp_all(ctx.world);
    }

    /// The mods' phase runs with nobody in the world too.
    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {
        if phase == Phase::Mods {
            self.step(ctx.world);
        }
    }

    fn on_generated(&self, ctx: &mut Ctx, pos: ChunkPos) {
        let began = Instant::now();
        self.state.borrow_mut().land.emerging.note_generated(pos);
        if self.generator.as_ref().is_none_or(|it| it.mapgen.covers(pos)) {
            pos.blocks().for_each(|block| ctx.world.stamp_block(block));
            self.work_on_chunk(ctx.world, pos);
        }
        self.generation_time.update(|time| time + began.elapsed());
    }

    /// A tool that only generates has no ticks, so a refusal begins the count afresh too.
    fn admits_another_chunk(&self) -> bool {
        let spent = self.generation_time.get();
        self.generation_time.set(if spent < GENERATION_TIME_MAX { spent } else { Duration::ZERO });
        spent < GENERATION_TIME_MAX
    }

    fn on_activity_changed(&self, ctx: &mut Ctx, woken: &[BlockPos], asleep: &[BlockPos]) {
        self.state.borrow_mut().land.activation.update(ctx.world, woken, asleep);
    }

    /// Only Loam's own commands come this way. What mods set runs its callbacks in Lua.
    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, _: Node) {
        self.state.borrow_mut().land.liquids.wake_around(ctx.world, pos);
        // A copy, an undo or a rollback brings its metadata with it.
        if ctx.world.metadata(pos).is_none() {
            self.call(ctx.world, "constructed", (pos.0.x, pos.0.y, pos.0.z))
        }
    }

    fn on_neighbour_changed(&self, _: &mut Ctx, pos: NodePos, _: Face) {
        self.state.borrow_mut().land.liquids.push(pos);
    }

    fn on_timer_ended(&self, ctx: &mut Ctx, pos: NodePos, _: Node, timer: NodeTimer) {
        let [elapsed_s, timeout_s] =
            [timer.elapsed_ms, timer.timeout_ms].map(|ms| f64::from(ms) / 1e3);
        self.call(ctx.world, "timer_ended", (pos.0.x, pos.0.y, pos.0.z, elapsed_s, timeout_s))
    }

    /// Health is the game's, so the engine takes none itself.
    fn modify_damage(&self, world: &mut World, player: EntityId, damage: &Damage) -> u16 {
        match damage.kind {
            DamageKind::Fall => self.call::<()>(
                world,
                "fell",
                (player.0, REPORTED_FALL_NODES + f32::from(damage.amount) / FALL_UNITS_PER_NODE),
            ),
            _ => self.call(world, "harmed", (player.0, damage.amount)),
        }
        0
    }

    fn on_died(&self, ctx: &mut Ctx, player: EntityId) {
        self.call(ctx.world, "killed", player.0)
    }

    fn takes_action(&self, ctx: &mut Ctx, player: EntityId, action: &Action) -> bool {
        let is_taken =
            plays(ctx.world, player) && actions::carry_out(self, ctx.world, player, action);
        if matches!(action, Action::Move { .. } | Action::CloseForm(_)) {
            self.show_slots(ctx.world, Some(player));
        }
        is_taken
    }

    fn has_own_privileges(&self) -> bool {
        true
    }

    fn filters_chat(&self) -> bool {
        true
    }

    fn takes_chat(&self, ctx: &mut Ctx, player: EntityId, line: &str) -> bool {
        plays(ctx.world, player) && self.call(ctx.world, "said", (player.0, line))
    }

    fn takes_command(
        &self,
        ctx: &mut Ctx,
        player: Option<EntityId>,
        line: &str,
    ) -> Option<Result<Vec<Text>, Vec<Text>>> {
        if player.is_some_and(|id| !plays(ctx.world, id)) {
            return None;
        }
        let (is_done, answer): (Option<bool>, Option<LuaString>) =
            self.call(ctx.world, "commanded", (player.map(|id| id.0), line));
        let lines = answer.as_ref().map(api::lines).unwrap_or_default();
        Some(if is_done? { Ok(lines) } else { Err(lines) })
    }

    fn on_joined(&self, ctx: &mut Ctx, id: EntityId, is_new: bool) {
        if let Some(player) = ctx.world.player_mut(id).filter(|it| it.role() != Role::Observer) {
            player.set_inventory_view(InventoryView::default());
        }
        self.welcome(ctx.world, id, is_new);
    }

    fn on_leaving(&self, ctx: &mut Ctx, player: EntityId) {
        self.call(ctx.world, "left", player.0)
    }
}

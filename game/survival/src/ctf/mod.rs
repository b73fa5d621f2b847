//! Capture the flag: two teams build, raid and defend over several rounds.
//!
//! Nodes and combat behave as in survival, so those hooks are handed on to its rules.

mod announcements;
mod arena;
mod bombs;
mod computer;
mod field;
mod fighters;
mod flags;
mod hud;
mod kits;
mod rounds;
mod snapshot;
mod teams;
mod template;

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
};

use loam_mapgen::GeneratedChunk;
use loam_physics::Aim;
use loam_protocol::{Action, EntityId, PlayerName, Text};
use loam_sim::{
    Content, Ctx, Damage, EndReason, Game, InventoryMove, Metadata, NodeTimer, Phase,
    TICKS_PER_DAY, Weather, World,
    commands::{Handler, Tree},
};
use loam_voxel::{BlockPos, ChunkPos, Face, Node, NodePos};

pub(crate) use self::teams::lineup;
use self::{
    arena::Arena,
    computer::{Computers, Situation},
    field::Field,
    hud::Screens,
    rounds::{Match, Stage},
    teams::Team,
};
use crate::{
    content::Behaviour,
    creatures::species::Bestiary,
    game::SurvivalGame,
    players::mode::Mode,
    util::{SECOND, WorldExt, short_name},
};

pub(crate) const MODE: &str = "ctf";
/// Whatever lies about for longer is swept up.
const LITTER_TICKS_MAX: u32 = 20 * SECOND as u32;

pub(crate) struct CaptureTheFlag {
    survival: SurvivalGame,
    /// The generated island. It is empty on a map that someone has built.
    arena: OnceCell<Arena>,
    /// The field as it is known before its land is loaded, and after.
    sketch: OnceCell<Field>,
    field: OnceCell<Field>,
    state: RefCell<Match>,
    screens: RefCell<Screens>,
    computers: RefCell<Option<Computers>>,
}

impl CaptureTheFlag {
    pub(crate) fn new(survival: SurvivalGame) -> Self {
        Self {
            survival,
            arena: OnceCell::new(),
            sketch: OnceCell::new(),
            field: OnceCell::new(),
            state: RefCell::default(),
            screens: RefCell::default(),
            computers: RefCell::default(),
        }
    }

    fn sketch(&self, world: &World) -> &Field {
        let of_arena = || self.arena.get().map(|arena| arena.field.clone());
        self.sketch.get_or_init(|| of_arena().unwrap_or_else(|| template::sketch(world)))
    }

    fn field(&self, world: &World) -> &Field {
        self.field.get_or_init(|| match self.arena.get() {
            Some(arena) => arena.field.clone(),
            None => template::settle(world, self.sketch(world).clone()),
        })
    }

    /// The key of the words that say why the player may not change the node.
    fn edit_refusal(&self, world: &World, id: EntityId, pos: NodePos) -> Option<&'static str> {
        let field = self.field(world);
        let team = world.player(id).and_then(Team::of);
        match self.state.borrow().stage {
            _ if !field.bounds.contains(pos) => Some("ctf-edge"),
            // What a chest or a sign holds could not be put back for the next round.
            _ if field.is_protected(pos) || world.metadata(pos).is_some() => Some("ctf-protected"),
            Stage::Building if team.is_some_and(|team| field.is_own_half(team, pos)) => None,
            Stage::Building => Some("ctf-truce"),
            stage => (!stage.is_open()).then_some("ctf-paused"),
        }
    }

    fn move_players(&self, ctx: &mut Ctx) {
        self.survival.ambience(ctx.world).tick(ctx.world);
        for id in ctx.world.player_ids() {
            self.tick_fighter(ctx, id);
        }
        let field = self.field(ctx.world);
        let situation = Situation::of(&self.state.borrow());
        if let Some(computers) = &mut *self.computers.borrow_mut() {
            computers.tick(ctx, field, &situation);
        }
    }

    fn referee(&self, world: &mut World) {
        let (field, mut state) = (self.field(world), self.state.borrow_mut());
        state.tick_flags(world, field);
        state.advance(world, field);
        self.screens.borrow_mut().refresh(world, field, &state);
        if world.game_time().is_multiple_of(SECOND) {
            sweep(self.survival.bestiary(world), world);
        }
    }

    /// Attacking gives up the shield of a respawn.
    fn lower_shield(&self, world: &World, id: EntityId) {
        if self.state.borrow().stage.is_open() {
            self.survival.combat(world).shield_until(id, 0);
        }
    }
}

/// Removes old litter, and the creatures that a built map came with.
fn sweep(bestiary: &Bestiary, world: &mut World) {
    let unwanted = world.entities().iter().filter(|(_, it)| {
        it.stack.is_some() && it.age > LITTER_TICKS_MAX || bestiary.get(&it.kind).is_some()
    });
    for id in unwanted.map(|(id, _)| id).collect::<Vec<_>>() {
        world.entities_mut().remove(id);
    }
}

/// Every hook is written out, so that one which the engine gains cannot be lost on its way to survival.
#[deny(clippy::missing_trait_methods)]
impl Game for CaptureTheFlag {
    fn content(&self) -> Content {
        let mut content = Content { hooks_generation: true, ..self.survival.content() };
        content.rules.retain(|name, _| name == "pvp" || name.starts_with("ctf_"));
        content
    }

    fn on_opened(&self, world: &mut World, is_new: bool) {
        let arena = is_new.then(|| self.arena.get_or_init(|| Arena::new(&world.registry)));
        world.set_day_time(arena.map_or(TICKS_PER_DAY * 5 / 12, |arena| arena.day_time));
        world.set_weather(Weather::Clear, None);
        for rule in ["daylight_cycle", "weather_cycle", "random_ticks"] {
            world.set_rule(rule, 0);
        }
        world.set_rule("pvp", 1);
        let sketch = self.sketch(world);
        world.keep_loaded(sketch.bounds);
        world.spawn = sketch.overview();
    }

    fn dress_chunk(&self, _: &World, pos: ChunkPos, chunk: &mut GeneratedChunk) {
        if let Some(arena) = self.arena.get() {
            arena.dress(pos, chunk);
        }
    }

    fn prepare_navigation(&self, world: &World) {
        self.computers.replace(Some(Computers::new(world, self.field(world))));
    }

    fn on_match_start(&self, ctx: &mut Ctx) {
        self.state.borrow_mut().start(ctx.world, self.field(ctx.world));
    }

    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {
        match phase {
            _ if ctx.world.dimension_id() != loam_sim::DimensionId::OVERWORLD => {}
            Phase::Players => self.move_players(ctx),
            // After the entities have moved, so that a carried flag keeps up.
            Phase::Entities => self.referee(ctx.world),
            _ => {}
        }
    }

    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.survival.on_placed(ctx, pos, node);
    }

    fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node, metadata: Option<Metadata>) {
        self.survival.on_removed(ctx, pos, node, metadata);
    }

    fn on_rewritten(&self, ctx: &mut Ctx, pos: NodePos, old: Node) {
        self.survival.on_rewritten(ctx, pos, old);
    }

    fn on_neighbour_changed(&self, ctx: &mut Ctx, pos: NodePos, side: Face) {
        self.survival.on_neighbour_changed(ctx, pos, side);
    }

    fn on_scheduled(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.survival.on_scheduled(ctx, pos, node);
    }

    fn on_node_events(&self, ctx: &mut Ctx, stage: u8, places: &[NodePos], is_from_tick: bool) {
        self.survival.on_node_events(ctx, stage, places, is_from_tick);
    }

    fn on_touched(&self, ctx: &mut Ctx, pos: NodePos) {
        self.survival.on_touched(ctx, pos);
    }

    fn on_timer(&self, ctx: &mut Ctx, pos: NodePos, node: Node, elapsed_ms: u32) {
        self.survival.on_timer(ctx, pos, node, elapsed_ms);
    }

    fn on_think(&self, ctx: &mut Ctx, id: EntityId) {
        match ctx.world.entities().get(id).map(|entity| short_name(&entity.kind)) {
            Some(bombs::KIND) => {
                let may_break =
                    |world: &World, thrower, pos| self.edit_refusal(world, thrower, pos).is_none();
                bombs::burn(self.survival.combat(ctx.world), ctx, id, may_break);
            }
            _ => self.survival.on_think(ctx, id),
        }
    }

    fn on_attack(&self, ctx: &mut Ctx, id: EntityId, target: EntityId) {
        self.lower_shield(ctx.world, id);
        self.survival.on_attack(ctx, id, target);
    }

    fn on_used_item(&self, ctx: &mut Ctx, id: EntityId, aim: Option<Aim>, charge: f32) {
        self.lower_shield(ctx.world, id);
        match short_name(ctx.world.held_name(id)) {
            bombs::KIND => bombs::throw(ctx.world, id),
            "bow" | "snowball" => self.survival.on_used_item(ctx, id, aim, charge),
            _ => {}
        }
    }

    fn allows_edit(&self, ctx: &mut Ctx, id: EntityId, pos: NodePos, _: Node) -> bool {
        let refusal = self.edit_refusal(ctx.world, id, pos);
        if let Some(key) = refusal {
            ctx.world.hint(id, Text::key(key));
        }
        refusal.is_none()
    }

    fn on_dug(&self, ctx: &mut Ctx, digger: Option<EntityId>, _: NodePos, node: Node) {
        let is_solid = ctx.world.registry.nodes.def(node.content).solid;
        if let Some(id) = digger.filter(|_| is_solid) {
            kits::salvage(ctx.world, id);
        }
    }

    fn on_used(&self, ctx: &mut Ctx, id: EntityId, pos: NodePos) {
        let behaviour = self.survival.nodes(ctx.world).at(ctx.world, pos).behaviour;
        if matches!(behaviour, Behaviour::Door | Behaviour::Trapdoor) {
            self.survival.on_used(ctx, id, pos);
        }
    }

    fn on_joined(&self, ctx: &mut Ctx, id: EntityId, _: bool) {
        match ctx.world.player(id).and_then(|player| player.role().seating()) {
            Some(seating) => self.enlist(ctx.world, id, seating),
            None => Mode::Spectator.grant(ctx.world, id),
        }
    }

    fn on_leaving(&self, ctx: &mut Ctx, id: EntityId) {
        let mut state = self.state.borrow_mut();
        state.drop_flag(ctx.world, id);
        state.fighters.remove(&id);
        self.survival.on_leaving(ctx, id);
    }

    fn on_died(&self, ctx: &mut Ctx, id: EntityId) {
        self.count_death(ctx.world, id);
    }

    fn on_respawned(&self, ctx: &mut Ctx, id: EntityId) {
        self.send_to_keep(ctx.world, id);
    }

    fn stand_in(&self, name: &str) -> Option<String> {
        self.survival.stand_in(name)
    }

    fn stand_in_for_missing(&self, name: &str) -> Option<String> {
        self.survival.stand_in_for_missing(name)
    }

    fn on_begin_play(&self, ctx: &mut Ctx) {
        self.survival.on_begin_play(ctx);
    }

    fn on_end_play(&self, ctx: &mut Ctx, reason: EndReason) {
        self.survival.on_end_play(ctx, reason);
    }

    fn on_struck(&self, ctx: &mut Ctx, target: EntityId, blow: &loam_sim::Blow) {
        self.survival.on_struck(ctx, target, blow);
    }

    fn has_own_privileges(&self) -> bool {
        self.survival.has_own_privileges()
    }

    fn on_account_deleted(&self, world: &mut World, name: &PlayerName, deletion: u64) {
        self.survival.on_account_deleted(world, name, deletion);
    }

    fn lock_places(&self, world: &World, pos: NodePos) -> Vec<NodePos> {
        self.survival.lock_places(world, pos)
    }

    fn is_state_of(&self, world: &World, now: Node, then: Node) -> bool {
        self.survival.is_state_of(world, now, then)
    }

    fn on_random_tick(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.survival.on_random_tick(ctx, pos, node);
    }

    fn on_interval(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.survival.on_interval(ctx, pos, node);
    }

    fn on_inventory_changed(&self, ctx: &mut Ctx, pos: NodePos) {
        self.survival.on_inventory_changed(ctx, pos);
    }

    fn on_landed(&self, ctx: &mut Ctx, entity: EntityId, depth: f32) {
        self.survival.on_landed(ctx, entity, depth);
    }

    fn modify_damage(&self, world: &mut World, player: EntityId, damage: &Damage) -> u16 {
        self.survival.modify_damage(world, player, damage)
    }

    fn allows_move(&self, world: &World, player: EntityId, planned: &InventoryMove) -> bool {
        self.survival.allows_move(world, player, planned)
    }

    fn on_acted(&self, ctx: &mut Ctx, player: EntityId, action: &Action) {
        self.survival.on_acted(ctx, player, action);
    }

    fn on_submitted(
        &self,
        ctx: &mut Ctx,
        player: EntityId,
        form: &str,
        button: &str,
        fields: &BTreeMap<String, String>,
    ) {
        self.survival.on_submitted(ctx, player, form, button, fields);
    }

    fn admits_another_chunk(&self) -> bool {
        self.survival.admits_another_chunk()
    }

    fn needs_ticks(&self) -> bool {
        self.survival.needs_ticks()
    }

    fn on_activity_changed(&self, ctx: &mut Ctx, woken: &[BlockPos], asleep: &[BlockPos]) {
        self.survival.on_activity_changed(ctx, woken, asleep);
    }

    fn on_timer_ended(&self, ctx: &mut Ctx, pos: NodePos, node: Node, timer: NodeTimer) {
        self.on_timer(ctx, pos, node, timer.elapsed_ms);
    }

    fn takes_action(&self, ctx: &mut Ctx, player: EntityId, action: &Action) -> bool {
        self.survival.takes_action(ctx, player, action)
    }

    fn filters_chat(&self) -> bool {
        self.survival.filters_chat()
    }

    fn takes_chat(&self, ctx: &mut Ctx, player: EntityId, line: &str) -> bool {
        self.survival.takes_chat(ctx, player, line)
    }

    fn takes_command(
        &self,
        ctx: &mut Ctx,
        player: Option<EntityId>,
        line: &str,
    ) -> Option<Result<Vec<Text>, Vec<Text>>> {
        self.survival.takes_command(ctx, player, line)
    }

    /// Survival's commands would change modes and summon creatures in the middle of a match.
    fn add_commands(&self, _: &mut Tree<Handler>) {}

    /// A match has no villages and no gates.
    fn on_generated(&self, _: &mut Ctx, _: ChunkPos) {}

    /// Nobody rides, feeds or trades in a match.
    fn on_used_entity(&self, _: &mut Ctx, _: EntityId, _: EntityId) {}

    /// Nobody eats in a match.
    fn on_began_using(&self, _: &mut Ctx, _: EntityId) {}
}

//! The game as the engine sees it: each hook is handed on to the rule that it concerns.

pub(crate) mod bases;
mod commands;
mod declaration;
mod entities;
mod item_use;
mod node_hooks;
mod palette;
mod spills;
mod systems;

use std::{cell::OnceCell, collections::BTreeMap, rc::Rc, sync::Arc};

use loam_physics::Aim;
use loam_protocol::{Action, EntityId, Text};
use loam_sim::{
    Blow, CHEST_GROUP, Cause, Content, Ctx, Damage, Game, InventoryMove, Metadata, Phase, Player,
    USE_GROUP, World,
    commands::{Handler, Tree},
};
use loam_voxel::{ChunkPos, Face, Node, NodePos};

use self::{
    entities::EntityKind,
    node_hooks::{Handlers, NodeHandler, NodeHandlers},
    systems::Systems,
};
use crate::{
    combat::{
        fireballs,
        hits::{Combat, Hit},
        projectiles,
    },
    content::{Behaviour, Catalog, CreatureBehaviour},
    creatures::{self, spawning, species::Bestiary},
    dimensions::gates,
    dragon,
    feedback::{ambience::Ambience, poses},
    gear::{bonuses, second_hand},
    imported::{StandIns, other_lists},
    items::{armour, books, drops::PORTABLE},
    nodes::{
        beds, chests, displays, doors, double_chests, falling, kinds::NodeKinds, signs, states,
    },
    players::{
        goals, journal, life,
        mode::{self, Mode},
    },
    progress::stats,
    sites::Stores,
    util::{END, OVERWORLD, SECOND, WorldExt},
    vehicles,
    villages::{self, raids},
    weather,
};

/// Statistics are counted and advancements looked for once in so many seconds.
const PROGRESS_SECONDS: u32 = 4;
/// A player who has come back to life cannot be hit for so many seconds.
const GRACE_SECONDS: u64 = 5;

pub(crate) struct SurvivalGame {
    catalog: Arc<Catalog>,
    /// For players who have not been given another.
    mode: Mode,
    stand_ins: Rc<StandIns>,
    bound: OnceCell<Bound>,
}

/// What needs the world's content ids, which exist only after [`Game::content`] has returned.
struct Bound {
    systems: Systems,
    handlers: NodeHandlers,
}

impl SurvivalGame {
    pub(crate) fn new(catalog: Arc<Catalog>, stand_ins: StandIns, mode: Mode) -> Self {
        Self { catalog, mode, stand_ins: Rc::new(stand_ins), bound: OnceCell::new() }
    }

    pub(crate) fn nodes(&self, world: &World) -> &NodeKinds {
        &self.systems(world).nodes
    }

    pub(crate) fn bestiary(&self, world: &World) -> &Bestiary {
        &self.systems(world).bestiary
    }

    pub(crate) fn combat(&self, world: &World) -> &Combat {
        &self.systems(world).combat
    }

    pub(crate) fn ambience(&self, world: &World) -> &Ambience {
        &self.systems(world).ambience
    }

    #[inline]
    fn systems(&self, world: &World) -> &Systems {
        &self.bound(world).systems
    }

    #[inline]
    fn bound(&self, world: &World) -> &Bound {
        self.bound.get_or_init(|| Bound {
            systems: Systems::new(&self.catalog, Rc::clone(&self.stand_ins), &world.registry.nodes),
            handlers: NodeHandlers::new(&self.catalog, &world.registry.nodes),
        })
    }

    /// Runs the node's handlers for one hook.
    #[inline]
    fn run<T: Copy>(
        &self,
        ctx: &mut Ctx,
        pos: NodePos,
        node: Node,
        detail: T,
        hook: impl Fn(&Handlers) -> Option<NodeHandler<T>>,
    ) {
        let Bound { systems, handlers } = self.bound(ctx.world);
        for handler in handlers.get(node, hook) {
            handler(systems, ctx, pos, detail);
        }
    }
}

impl Game for SurvivalGame {
    fn content(&self) -> Content {
        declaration::content(&self.catalog)
    }

    fn stand_in(&self, name: &str) -> Option<String> {
        self.stand_ins.node(name)
    }

    /// A guess would act as one of the game's own nodes, and so grow, burn or switch into one.
    fn stand_in_for_missing(&self, name: &str) -> Option<String> {
        self.stand_ins.overridden(name)
    }

    fn add_commands(&self, tree: &mut Tree<Handler>) {
        commands::add_to(tree, &self.catalog);
        bases::add_commands(tree);
    }

    fn on_opened(&self, world: &mut World, _: bool) {
        // Now, so that no tick pays for it.
        self.bound(world);
        spills::release(world);
        world.claims.keep_common(END, dragon::bounds());
    }

    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {
        let systems = self.systems(ctx.world);
        let is_overworld = ctx.world.dimension_id() == OVERWORLD;
        match phase {
            Phase::Players => tick_players(systems, ctx),
            Phase::Weather if is_overworld => systems.weather.tick(ctx),
            Phase::Sleep if is_overworld => systems.sleep.tick(ctx.world),
            Phase::Raids if is_overworld => {
                raids::tick(&systems.bestiary, &systems.tables, ctx.world)
            }
            Phase::Blocks => spawning::spawn_near_players(&systems.bestiary, ctx.world),
            Phase::Boss => dragon::tick_fight(ctx.world),
            _ => {}
        }
    }

    fn on_generated(&self, ctx: &mut Ctx, pos: ChunkPos) {
        gates::build_gate(ctx.world, pos);
        let Systems { sites, nodes, tables, bestiary, .. } = self.systems(ctx.world);
        villages::build(bestiary, ctx.world, pos);
        sites.build(&Stores { nodes, tables, bestiary }, ctx.world, pos);
    }

    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.run(ctx, pos, node, node, |handlers| handlers.placed);
    }

    fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node, metadata: Option<Metadata>) {
        let Systems { nodes, tables, .. } = self.systems(ctx.world);
        if ctx.world.registry.nodes.def(node.content).groups.contains_key(PORTABLE) {
            chests::pack_up(ctx.world, pos, node, metadata);
        } else {
            chests::spill(tables, ctx.world, pos, nodes.of(node), metadata);
        }
        self.run(ctx, pos, node, node, |handlers| handlers.removed);
    }

    fn on_rewritten(&self, ctx: &mut Ctx, pos: NodePos, old: Node) {
        if ctx.world.node(pos) != old {
            self.run(ctx, pos, old, old, |handlers| handlers.overwritten);
        }
        let node = ctx.world.node(pos);
        self.run(ctx, pos, node, node, |handlers| handlers.rewritten);
        self.systems(ctx.world).circuits.on_rewritten(ctx, pos, old);
    }

    fn is_state_of(&self, world: &World, now: Node, then: Node) -> bool {
        states::is_state_of(self.nodes(world), world, now, then)
    }

    fn on_neighbour_changed(&self, ctx: &mut Ctx, pos: NodePos, side: Face) {
        self.run(ctx, pos, ctx.world.node(pos), side, |handlers| handlers.neighbour_changed);
    }

    fn on_scheduled(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.run(ctx, pos, node, node, |handlers| handlers.scheduled);
    }

    fn on_node_events(&self, ctx: &mut Ctx, stage: u8, places: &[NodePos], is_from_tick: bool) {
        self.systems(ctx.world).circuits.run(ctx, stage, places, is_from_tick);
    }

    fn on_touched(&self, ctx: &mut Ctx, pos: NodePos) {
        let node = ctx.world.node(pos);
        self.run(ctx, pos, node, node, |handlers| handlers.touched);
    }

    fn on_random_tick(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.run(ctx, pos, node, node, |handlers| handlers.random_tick);
    }

    fn on_interval(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        self.run(ctx, pos, node, node, |handlers| handlers.interval);
    }

    fn on_timer(&self, ctx: &mut Ctx, pos: NodePos, node: Node, _: u32) {
        self.run(ctx, pos, node, node, |handlers| handlers.timer);
    }

    fn on_inventory_changed(&self, ctx: &mut Ctx, pos: NodePos) {
        let node = ctx.world.node(pos);
        self.run(ctx, pos, node, node, |handlers| handlers.inventory_changed);
        self.systems(ctx.world).circuits.on_contents_changed(ctx.world, pos);
    }

    fn on_think(&self, ctx: &mut Ctx, id: EntityId) {
        let systems = self.systems(ctx.world);
        let Some(kind) = systems.entities.of(ctx.world, id) else { return };
        match kind {
            EntityKind::Creature(species) => systems.creatures.think(ctx, id, species),
            EntityKind::FallingNode => ctx.because_of(Cause::Rule, |ctx| falling::land(ctx, id)),
            EntityKind::LitKeg => systems.explosions.burn_fuse(ctx, id),
            EntityKind::Projectile => projectiles::fly(&systems.combat, ctx, id),
            EntityKind::Fireball => fireballs::fly(&systems.combat, ctx, id),
            EntityKind::Float => systems.fishing.think(ctx.world, id),
            EntityKind::Display => displays::think(&systems.nodes, ctx.world, id),
            EntityKind::Rope => creatures::leads::stretch_rope(ctx.world, id),
            EntityKind::Lightning => weather::fade_bolt(ctx.world, id),
            EntityKind::Vehicle => vehicles::think(&systems.bestiary, ctx.world, id),
            EntityKind::Dragon => dragon::think(&systems.combat, &systems.tables, ctx, id),
            EntityKind::Crystal => {}
        }
    }

    fn on_landed(&self, ctx: &mut Ctx, id: EntityId, depth: f32) {
        self.combat(ctx.world).wound(ctx, id, (depth - 4.0) as i32);
    }

    fn on_attack(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {
        self.combat(ctx.world).attack(ctx, player, target);
    }

    fn on_struck(&self, ctx: &mut Ctx, target: EntityId, blow: &Blow) {
        let (systems, &Blow { damage, from, by, .. }) = (self.systems(ctx.world), blow);
        if ctx.world.player(target).is_some() || systems.entities.of(ctx.world, target).is_some() {
            let hit = Hit { damage, from, by, force: 6.0, cause: blow.message.clone() };
            systems.combat.hit(ctx, target, hit);
        }
    }

    fn on_used_entity(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {
        let (systems, world) = (self.systems(ctx.world), &mut *ctx.world);
        match systems.entities.of(world, target) {
            Some(EntityKind::Creature(species))
                if creatures::use_tack(world, player, target, species) => {}
            Some(EntityKind::Creature(species))
                if species.behaviour == CreatureBehaviour::Villager =>
            {
                systems.trade.show_offers(world, player, target, None);
            }
            Some(EntityKind::Creature(species))
                if creatures::harvest(&systems.tables, world, player, target, species)
                    || creatures::handle(world, player, target, species) => {}
            Some(EntityKind::Creature(_) | EntityKind::Vehicle) => {
                vehicles::get_on(world, player, target)
            }
            _ => {}
        }
    }

    fn modify_damage(&self, world: &mut World, player: EntityId, damage: &Damage) -> u16 {
        let amount =
            world.player(player).map_or(damage.amount, |it| bonuses::soften(world, it, damage));
        second_hand::ward_off_death(world, player, amount)
    }

    fn on_began_using(&self, ctx: &mut Ctx, player: EntityId) {
        life::warn_if_full(ctx.world, player);
    }

    fn on_used_item(&self, ctx: &mut Ctx, player: EntityId, aim: Option<Aim>, charge: f32) {
        item_use::use_held(self.systems(ctx.world), ctx, player, aim, charge);
    }

    fn allows_edit(&self, ctx: &mut Ctx, id: EntityId, pos: NodePos, new: Node) -> bool {
        let mut checks = self.bound(ctx.world).handlers.get(new, |handlers| handlers.has_room);
        let has_room = checks.all(|has_room| has_room(ctx.world, pos, new));
        if !has_room {
            ctx.world.hint(id, Text::key("no-room"));
        }
        has_room
    }

    fn allows_move(&self, world: &World, player: EntityId, planned: &InventoryMove) -> bool {
        chests::allows_move(world, player, planned)
    }

    fn lock_places(&self, world: &World, pos: NodePos) -> Vec<NodePos> {
        let (nodes, groups) = (self.nodes(world), &world.terrain().def_at(pos).groups);
        // Metadata would pass for loot that has been handed out.
        let is_unopened = nodes.at(world, pos).loot.is_some() && world.metadata(pos).is_none();
        if is_unopened || [USE_GROUP, CHEST_GROUP].iter().all(|&it| !groups.contains_key(it)) {
            return Vec::new();
        }
        let is_bed = nodes.at(world, pos).behaviour == Behaviour::Bed;
        doors::halves(nodes, world, pos)
            .into_iter()
            .chain(double_chests::other_half(world, pos))
            .chain(is_bed.then(|| beds::other_half(nodes, world, pos, world.node(pos))).flatten())
            .collect()
    }

    fn on_dug(&self, ctx: &mut Ctx, digger: Option<EntityId>, pos: NodePos, node: Node) {
        digger.into_iter().for_each(|id| stats::add(ctx.world, id, "dug", 1));
        self.systems(ctx.world).tables.drop_for_node(ctx.world, digger, pos, node);
    }

    fn on_used(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos) {
        let (nodes, node) = (self.nodes(ctx.world), ctx.world.node(pos));
        if nodes.of(node).behaviour == Behaviour::None {
            return;
        }
        // The audit log must not show the player putting in all that the node holds.
        ctx.because_of(Cause::Rule, |ctx| self.stand_ins.adopt_contents(nodes, ctx.world, pos));
        self.run(ctx, pos, node, player, |handlers| handlers.used);
    }

    fn on_acted(&self, ctx: &mut Ctx, player: EntityId, action: &Action) {
        match *action {
            Action::Mark(corner, pos) => item_use::chime(ctx.world, player, corner, pos),
            Action::Place(aim) => {
                let (nodes, world) = (self.nodes(ctx.world), &mut *ctx.world);
                stats::add(world, player, "placed", 1);
                // If the place in front is still free, the aimed node itself was replaced.
                let front = aim.pos.neighbour(aim.face);
                let pos = if world.terrain().def_at(front).replaceable { aim.pos } else { front };
                match nodes.at(world, pos).behaviour {
                    _ if world.metadata(pos).is_some() => {}
                    Behaviour::Sign => signs::edit(world, player, pos),
                    Behaviour::Chest => double_chests::join(world, player, pos, aim),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn on_submitted(
        &self,
        ctx: &mut Ctx,
        player: EntityId,
        form: &str,
        button: &str,
        fields: &BTreeMap<String, String>,
    ) {
        let systems = self.systems(ctx.world);
        match form {
            "trade" => systems.trade.deal(ctx.world, player, button),
            "book" => books::add_line(ctx.world, player, fields),
            "inventory" | journal::FORM => {
                journal::press(&systems.advancements, ctx.world, player, button)
            }
            "ending" => ctx.world.close_form(player),
            "sign" => signs::write(&systems.nodes, ctx.world, player, fields),
            _ => {
                if let Some(pos) = ctx.world.player(player).and_then(Player::opened_node) {
                    node_hooks::submit(systems, ctx, (player, pos), button, fields);
                }
            }
        }
    }

    fn on_joined(&self, ctx: &mut Ctx, id: EntityId, is_new: bool) {
        mode::welcome(ctx.world, id, is_new, self.mode);
        goals::remind(ctx.world, id);
        armour::show(ctx.world, id);
        self.systems(ctx.world).hud.redraw(ctx.world, id);
        other_lists::remind(ctx.world, id);
    }

    fn on_leaving(&self, ctx: &mut Ctx, id: EntityId) {
        self.systems(ctx.world).forget(id);
    }

    fn on_died(&self, ctx: &mut Ctx, id: EntityId) {
        life::die(ctx.world, id);
    }

    fn on_respawned(&self, ctx: &mut Ctx, id: EntityId) {
        life::respawn(self.nodes(ctx.world), ctx.world, id);
        self.combat(ctx.world).shield_until(id, ctx.world.game_time() + GRACE_SECONDS * SECOND);
    }
}

fn tick_players(systems: &Systems, ctx: &mut Ctx) {
    systems.ambience.tick(ctx.world);
    for id in ctx.world.player_ids() {
        if ctx.world.is_turn_of(id) {
            tick_second(systems, ctx, id);
        }
        poses::tick(&systems.sleep, ctx.world, id);
    }
    systems.visitors.tick(ctx.world, node_hooks::station_form(systems));
    systems.hud.tick(ctx.world);
    // Last, since players may be in other dimensions afterwards.
    systems.travel.tick(ctx);
}

/// Each player has this once a second, in a tick of their own.
fn tick_second(systems: &Systems, ctx: &mut Ctx, id: EntityId) {
    life::tick(ctx, id);
    systems.combat.effects.tick(ctx.world, id);
    bonuses::tick(ctx, id);
    armour::show(ctx.world, id);
    if (ctx.world.game_time() + u64::from(id.0))
        .is_multiple_of(u64::from(PROGRESS_SECONDS) * SECOND)
    {
        stats::tick(ctx.world, id, PROGRESS_SECONDS);
        crate::sites::check_mark(ctx.world, id);
        systems.advancements.check(ctx.world, id);
    }
    systems.stand_ins.adopt_items(ctx.world, id);
    vehicles::play_sound(ctx.world, id);
}

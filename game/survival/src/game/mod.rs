//! The game as the engine sees it: each hook is handed on to the rule that it concerns.

pub(crate) mod commands;
mod declaration;
mod item_use;
mod rewriting;
mod spills;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeMap,
};

use loam_physics::Aim;
use loam_protocol::{Action, EntityId, Text};
use loam_sim::{
    Cause, Content, Ctx, Damage, DamageKind, Game, Metadata, Phase, World,
    commands::{Handler, Tree},
};
use loam_voxel::{ChunkPos, Face, Node, NodePos};

use crate::{
    circuits::{Circuits, Part},
    combat::{fireballs, hits, projectiles},
    content::Catalog,
    creatures, ctf,
    dimensions::{self, OVERWORLD, PortalState},
    dragon,
    feedback::{ambience::Ambience, hud::Shown},
    imported,
    items::books,
    nodes::{beds, chests, doors, falling, fire, furnace, growth, rails},
    players::{life, mode::Mode},
    util::{WorldExt, forms, short_name},
    vehicles, villages, weather,
};

pub(crate) struct Rules {
    pub(crate) catalog: Catalog,
    /// For players who have not been given another.
    pub(crate) mode: Mode,
    pub(crate) ambience: Ambience,
    pub(crate) stand_ins: crate::StandIns,
    /// How overcast the sky has been drawn, in tenths.
    pub(crate) gloom: Cell<u8>,
    /// The game time of the latest keg's blast, and how many went off then.
    pub(crate) blasts: Cell<(u64, u32)>,
    visits: RefCell<BTreeMap<EntityId, Visit>>,
    circuits: OnceCell<Circuits>,
}

/// What holds only while a player is connected, and so does not belong in the saved world.
#[derive(Default)]
pub(crate) struct Visit {
    pub(crate) shown: Shown,
    /// The bed, and the game time of lying down.
    pub(crate) sleep: Option<(NodePos, u64)>,
    /// The game times until which they cannot be hit again, and cannot strike again.
    pub(crate) safe_until: u64,
    pub(crate) winded_until: u64,
    /// While they are safe, only what a blow has over this one counts.
    pub(crate) hardest_blow: f32,
    /// The game time until which no blow counts at all.
    pub(crate) shielded_until: u64,
    /// The player who last hit them.
    pub(crate) assailant: Option<EntityId>,
    pub(crate) state: PortalState,
    /// The villager whose offers they were last shown.
    pub(crate) trader: Option<EntityId>,
}

impl Rules {
    pub(crate) fn new(catalog: Catalog, mode: Mode) -> Self {
        Self {
            catalog,
            mode,
            ambience: Ambience::default(),
            stand_ins: crate::StandIns::default(),
            gloom: Cell::new(0),
            blasts: Cell::default(),
            visits: RefCell::default(),
            circuits: OnceCell::new(),
        }
    }

    pub(crate) fn circuits(&self, world: &World) -> &Circuits {
        self.circuits.get_or_init(|| Circuits::new(&world.registry.nodes))
    }

    /// `None` if the node is no part of one.
    fn circuits_of(&self, world: &World, node: Node) -> Option<&Circuits> {
        Some(self.circuits(world)).filter(|circuits| circuits.part(node) != Part::None)
    }

    fn tend_players(&self, ctx: &mut Ctx) {
        self.ambience.tick(ctx.world);
        for id in ctx.world.player_ids() {
            life::live(ctx, id);
            self.adopt_items(ctx.world, id);
            vehicles::accompany(ctx.world, id);
            self.refresh_hud(ctx.world, id);
            // Last, since the player may be in another dimension afterwards.
            self.tend_passage(ctx, id);
        }
    }

    /// `work` must run no hook, which might come here again.
    pub(crate) fn visit<R>(&self, player: EntityId, work: impl FnOnce(&mut Visit) -> R) -> R {
        work(self.visits.borrow_mut().entry(player).or_default())
    }
}

impl Game for Rules {
    fn content(&self) -> Content {
        declaration::content(&self.catalog)
    }

    fn stand_in(&self, name: &str) -> Option<String> {
        self.stand_ins.node(name)
    }

    /// A guess would act as one of the game's own, and so grow, burn or switch into one.
    fn stand_in_for_missing(&self, name: &str) -> Option<String> {
        self.stand_ins.overridden(name)
    }

    fn add_commands(&self, tree: &mut Tree<Handler>) {
        commands::add_to(tree);
        ctf::add_commands(tree);
    }

    fn on_opened(&self, world: &mut World, _: bool) {
        spills::release(world);
        world.claims.keep_common(dimensions::END, dragon::arena());
    }

    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {
        match phase {
            Phase::Players => self.tend_players(ctx),
            Phase::Weather if ctx.world.dimension_id() == OVERWORLD => self.show_weather(ctx),
            Phase::Raids if ctx.world.dimension_id() == OVERWORLD => self.tick_raids(ctx.world),
            Phase::Boss => _ = dragon::tick_fight(ctx.world),
            Phase::Sleep if ctx.world.dimension_id() == OVERWORLD => self.pass_the_night(ctx.world),
            Phase::Blocks => creatures::spawn_near_players(ctx.world),
            _ => {}
        }
    }

    fn on_generated(&self, ctx: &mut Ctx, pos: ChunkPos) {
        dimensions::build_gate(ctx.world, pos);
        villages::build(ctx.world, pos);
    }

    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        let circuits =
            self.circuits_of(ctx.world, node).inspect(|it| it.on_placed(ctx.world, pos, node));
        match ctx.world.name_at(pos) {
            "door" => doors::add_top(ctx, pos, node),
            "bed" => beds::add_head(ctx, pos, node),
            "fire" => fire::on_lit(ctx.world, pos),
            "lava_source" | "lava_flowing" => {
                fire::trace_lava(ctx.world, pos);
                fire::harden(ctx, pos);
            }
            "rail" | "powered_rail" => {
                for pos in rails::lay(ctx.world, pos) {
                    self.circuits(ctx.world).on_neighbour_changed(ctx.world, pos, Face::Down);
                }
            }
            _ if circuits.is_some() => {}
            _ if ctx.world.is_in(pos, "leaves") => {
                growth::keep_if_placed_by_hand(ctx.world, pos, node)
            }
            _ => self.on_neighbour_changed(ctx, pos, Face::Down),
        }
    }

    fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node, metadata: Option<Metadata>) {
        let nodes = ctx.world.registry.nodes.clone();
        let circuits =
            self.circuits_of(ctx.world, node).inspect(|it| it.on_removed(ctx, pos, node));
        let name = short_name(&nodes.def(nodes.acting(node.content)).name);
        self.spill(ctx.world, pos, name, metadata);
        match name {
            "door" | "door_top" => doors::remove_other_half(ctx, pos, node),
            "portal" => dimensions::forget_portal(ctx.world, pos),
            "bed" | "bed_head" => beds::remove_other_half(ctx, pos, node),
            name if name.ends_with("chest")
                || matches!(name, "furnace" | "furnace_lit" | "hopper" | "dispenser") =>
            {
                self.circuits(ctx.world).on_contents_changed(ctx.world, pos);
            }
            _ if circuits.is_some() => {}
            _ => growth::loosen_leaves(ctx.world, pos),
        }
    }

    fn on_rewritten(&self, ctx: &mut Ctx, pos: NodePos, old: Node) {
        self.mend(ctx, pos, old);
    }

    fn is_state_of(&self, world: &World, now: Node, then: Node) -> bool {
        rewriting::is_state_of(world, now, then)
    }

    fn on_neighbour_changed(&self, ctx: &mut Ctx, pos: NodePos, side: Face) {
        if let Some(circuits) = self.circuits_of(ctx.world, ctx.world.node(pos)) {
            circuits.on_neighbour_changed(ctx.world, pos, side);
        } else if ctx.world.is_in(pos, "lava") {
            fire::harden(ctx, pos);
        } else if ctx.world.name_at(pos) == "portal" {
            ctx.world.schedule(pos, 1, 0);
        } else if side == Face::Down {
            falling::check_soon(ctx.world, pos);
        }
    }

    fn on_scheduled(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        if let Some(circuits) = self.circuits_of(ctx.world, node) {
            return circuits.on_scheduled(ctx.world, pos, node);
        }
        match ctx.world.name_at(pos) {
            "fire" => fire::burn(ctx, pos, node),
            "portal" => dimensions::shake_portal(ctx, pos),
            _ if ctx.world.is_in(pos, "leaves") => growth::decay(ctx, pos),
            _ => falling::let_fall(ctx, pos, node),
        }
    }

    fn on_node_events(&self, ctx: &mut Ctx, stage: u8, places: &[NodePos], is_from_tick: bool) {
        self.circuits(ctx.world).run(ctx, stage, places, is_from_tick);
    }

    fn on_touched(&self, ctx: &mut Ctx, pos: NodePos) {
        self.circuits(ctx.world).on_touched(ctx.world, pos);
    }

    fn on_random_tick(&self, ctx: &mut Ctx, pos: NodePos, _: Node) {
        match ctx.world.name_at(pos) {
            "grass_block" => growth::spread_grass(ctx, pos),
            "farmland" | "farmland_wet" => growth::water_or_dry(ctx, pos),
            _ if ctx.world.is_in(pos, "lava") => fire::spark(ctx, pos),
            _ => growth::grow_by_chance(ctx, pos),
        }
    }

    fn on_interval(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {
        match ctx.world.name_at(pos) {
            "door_top" => imported::align_door_top(ctx.world, pos, node),
            _ => fire::smoulder(ctx.world, pos),
        }
    }

    fn on_timer(&self, ctx: &mut Ctx, pos: NodePos, node: Node, _: u32) {
        self.circuits(ctx.world).land(ctx, pos, node);
        if ctx.world.name_at(pos).starts_with("furnace") {
            self.adopt_contents(ctx.world, pos);
            self.work_furnace(ctx.world, pos);
        }
    }

    fn on_inventory_changed(&self, ctx: &mut Ctx, pos: NodePos) {
        furnace::stoke(ctx.world, pos);
        self.circuits(ctx.world).on_contents_changed(ctx.world, pos);
    }

    fn on_think(&self, ctx: &mut Ctx, id: EntityId) {
        match ctx.world.entities().get(id).map(|entity| short_name(&entity.kind)) {
            Some(falling::KIND) => ctx.because_of(Cause::Rule, |ctx| falling::land(ctx, id)),
            Some(projectiles::KIND) => self.fly(ctx, id),
            Some(hits::KEG_KIND) => self.burn_fuse(ctx, id),
            Some(weather::BOLT_KIND) => weather::fade_bolt(ctx.world, id),
            Some(fireballs::KIND) => self.fly_fireball(ctx, id),
            Some(dragon::KIND) => self.think_as_dragon(ctx, id),
            Some(vehicles::BOAT | vehicles::CART) => vehicles::think(ctx.world, id),
            _ => self.think(ctx, id),
        };
    }

    fn on_landed(&self, ctx: &mut Ctx, id: EntityId, depth: f32) {
        self.wound(ctx, id, (depth - 4.0) as i32);
    }

    fn on_attack(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {
        self.strike(ctx, player, target);
    }

    fn on_used_entity(&self, ctx: &mut Ctx, player: EntityId, target: EntityId) {
        creatures::tame_or_saddle(ctx.world, player, target)
            .or_else(|| self.show_offers(ctx.world, player, target, None))
            .or_else(|| creatures::feed(ctx.world, player, target))
            .or_else(|| vehicles::get_on(ctx.world, player, target));
    }

    fn modify_damage(&self, world: &mut World, player: EntityId, damage: &Damage) -> u16 {
        let has_boots = || world.player(player).is_some_and(|it| life::wears(it, "drift_boots"));
        if damage.kind == DamageKind::Fall && has_boots() { 0 } else { damage.amount }
    }

    fn on_began_using(&self, ctx: &mut Ctx, player: EntityId) {
        life::warn_if_full(ctx.world, player);
    }

    fn on_used_item(&self, ctx: &mut Ctx, player: EntityId, aim: Option<Aim>, charge: f32) {
        item_use::use_held(ctx, player, aim, charge);
    }

    fn allows_edit(&self, ctx: &mut Ctx, id: EntityId, pos: NodePos, new: Node) -> bool {
        let has_room = doors::has_room(ctx.world, pos, new) && beds::has_room(ctx.world, pos, new);
        if !has_room {
            ctx.world.hint(id, Text::key("no-room"));
        }
        has_room
    }

    fn on_dug(&self, ctx: &mut Ctx, digger: Option<EntityId>, pos: NodePos, node: Node) {
        self.drop_for_node(ctx.world, digger, pos, node);
    }

    fn on_used(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos) {
        // Or the audit log would have the player putting in all that it holds.
        ctx.because_of(Cause::Rule, |ctx| self.adopt_contents(ctx.world, pos));
        match ctx.world.name_at(pos) {
            "door" | "door_top" | "trapdoor" | "trapdoor_open" | "fence_gate"
            | "fence_gate_open" => doors::swing(ctx, pos),
            "bed" | "bed_head" => self.lie_down(ctx.world, player, pos),
            "workbench" => chests::open(ctx.world, player, pos, forms::workbench()),
            "furnace" | "furnace_lit" => furnace::open(ctx.world, player, pos),
            "gate_socket" => _ = dimensions::set_eye(ctx, player, pos),
            "bell" => _ = villages::ring_bell(ctx.world, player, pos),
            "sign" => chests::edit_sign(ctx.world, player, pos),
            "powder_keg" => hits::light_keg_by_hand(ctx, player, pos),
            // Its loot is not the player's doing.
            name if name.ends_with("chest") => {
                ctx.because_of(Cause::Rule, |ctx| self.open_chest(ctx.world, player, pos))
            }
            _ => self.circuits(ctx.world).on_used(ctx.world, player, pos),
        }
    }

    fn on_acted(&self, ctx: &mut Ctx, player: EntityId, action: &Action) {
        if let Action::Mark(corner, pos) = *action {
            item_use::chime(ctx.world, player, corner, pos);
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
        match form {
            "trade" => _ = self.strike_deal(ctx.world, player, button),
            "book" => _ = books::add_line(ctx.world, player, fields),
            "ending" => ctx.world.close_form(player),
            "sign" => _ = chests::write_sign(ctx.world, player, fields),
            _ => {}
        }
    }

    fn on_joined(&self, ctx: &mut Ctx, id: EntityId, is_new: bool) {
        self.welcome(ctx.world, id, is_new);
        imported::other_lists::remind(ctx.world, id);
    }

    fn on_leaving(&self, _: &mut Ctx, id: EntityId) {
        self.ambience.forget(id);
        self.visits.borrow_mut().remove(&id);
    }

    fn on_died(&self, ctx: &mut Ctx, id: EntityId) {
        life::die(ctx.world, id);
    }

    fn on_respawned(&self, ctx: &mut Ctx, id: EntityId) {
        life::respawn(ctx.world, id);
    }
}

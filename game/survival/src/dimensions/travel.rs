//! Taking a player through a portal. They stay where they are until the far side is loaded.

use std::rc::Rc;

use glam::DVec3;
use loam_physics::{Body, Look, Stance};
use loam_protocol::{EntityId, Form, Sound, SoundPlace, Text, Widget};
use loam_sim::{Ctx, DimensionId, World};
use loam_voxel::{Node, NodePos, Region};

use super::portals::{self, Exit};
use crate::{
    content::Behaviour,
    creatures::allies,
    dragon::{self, LANDING},
    nodes::kinds::NodeKinds,
    players::life,
    progress::stats,
    util::{END, FieldsExt, OVERWORLD, PerPlayer, SECOND, WorldExt, feet_of, floor_of, forms},
};

/// How long one stands in a portal to the underworld, so that nobody goes by accident.
const DWELL_TICKS: u64 = 2 * SECOND;
/// Whoever falls below this height in the end is thrown back, and hurt by so much.
const VOID_Y: f64 = -48.0;
const VOID_DAMAGE: u16 = 10;
/// The player's field that says that they have been shown the ending.
const ENDING_SEEN: &str = "ending_seen";

#[derive(Clone, Copy, Default)]
enum PortalState {
    /// The player has yet to step out of whatever portal they came by, or joined in.
    #[default]
    Arrived,
    Outside,
    /// The game time at which the player stepped in, and the exit once it is known.
    Inside(u64, Option<Exit>),
}

pub(crate) struct Travel {
    nodes: Rc<NodeKinds>,
    players: PerPlayer<PortalState>,
}

impl Travel {
    pub(crate) fn new(nodes: Rc<NodeKinds>) -> Self {
        Self { nodes, players: PerPlayer::default() }
    }

    /// Players may be in other dimensions afterwards.
    pub(crate) fn tick(&self, ctx: &mut Ctx) {
        for id in self.near_portals(ctx.world) {
            self.tick_player(ctx, id);
        }
    }

    /// The players who are in a portal or the void, or have just been.
    fn near_portals(&self, world: &World) -> Vec<EntityId> {
        let (nodes, states) = (&*self.nodes, &*self.players.all());
        world.filter_map_players(|id, player| {
            let behaviour = nodes.at(world, feet_in_portal(player.body.position)).behaviour;
            let is_near = matches!(behaviour, Behaviour::Portal | Behaviour::EndPortal)
                || player.body.position.y < VOID_Y
                || !matches!(states.get(&id), Some(PortalState::Outside));
            is_near.then_some(id)
        })
    }

    fn tick_player(&self, ctx: &mut Ctx, id: EntityId) {
        let Some(player) = ctx.world.player(id).filter(|player| player.is_alive()) else { return };
        let Body { position, stance, .. } = player.body;
        if position.y < VOID_Y && ctx.world.dimension_id() == END {
            return throw_back(ctx, id);
        }
        let feet = feet_in_portal(position);
        let (node, old) = (ctx.world.node(feet), self.players.with(id, |state| *state));
        let new = match (self.nodes.of(node).behaviour, old) {
            _ if node.content == Node::IGNORE.content => None,
            // For a player who has been walled in.
            (Behaviour::Portal, PortalState::Arrived) if stance.contains(Stance::SNEAKING) => {
                Some(PortalState::Outside)
            }
            (Behaviour::Portal | Behaviour::EndPortal, PortalState::Arrived) => None,
            (Behaviour::Portal, _) => pass_portal(&self.nodes, ctx.world, id, feet, old),
            (Behaviour::EndPortal, _) if ctx.world.dimension_id() == END => {
                go_home(&self.nodes, ctx.world, id)
            }
            (Behaviour::EndPortal, _) => go_to_the_end(ctx, id),
            (_, PortalState::Outside) => None,
            _ => Some(PortalState::Outside),
        };
        if let Some(new) = new {
            self.players.with(id, |state| *state = new);
        }
        if ctx.world.player(id).is_some_and(|it| it.dimension() != ctx.world.dimension_id()) {
            allies::bring_pets(ctx.world, id, position);
        }
    }

    pub(crate) fn forget(&self, id: EntityId) {
        self.players.forget(id);
    }
}

fn feet_in_portal(position: DVec3) -> NodePos {
    NodePos::containing(position + DVec3::Y * 0.1)
}

/// Returns the player's next state, if that is another.
fn pass_portal(
    nodes: &NodeKinds,
    world: &mut World,
    id: EntityId,
    feet: NodePos,
    state: PortalState,
) -> Option<PortalState> {
    let from = world.dimension_id();
    let anchor = portals::anchor_of(nodes, world, feet);
    let now = world.game_time();
    let to = portals::other_side(from)?;
    let PortalState::Inside(since, exit) = state else {
        world.play_sound(Some(id), Sound::new("portal_pull", SoundPlace::Local));
        return Some(PortalState::Inside(now, None));
    };
    if (now - since).is_multiple_of(5) {
        world.burst_particles("mote", floor_of(feet) + DVec3::Y * 1.4, 0.6, 8);
    }
    // Somebody who only watches builds nothing.
    let may_build = world.player(id)?.is_present();
    world.within(to, |world| {
        let exit = exit.or_else(|| portals::find_exit(world, from, anchor))?;
        if !may_build && !matches!(exit, Exit::Known(_)) {
            return None;
        }
        if !is_ready(world, exit.area()) || now - since < DWELL_TICKS {
            return Some(PortalState::Inside(since, Some(exit)));
        }
        // Somebody else may have built it meanwhile.
        let fresh = portals::find_exit(world, from, anchor)?;
        if fresh.area() != exit.area() {
            return Some(PortalState::Inside(since, Some(fresh)));
        }
        match (portals::open_exit(nodes, world, exit, from, anchor), exit) {
            (Some(place), _) => {
                let middle = if world.node(place).param2 & 1 == 0 { DVec3::X } else { DVec3::Z };
                arrive(world, id, floor_of(place) + middle * 0.5, None)
            }
            (None, Exit::Known(_)) => Some(PortalState::Inside(since, None)),
            (None, Exit::Near(_)) => {
                world.hint(id, Text::key("portal-blocked"));
                Some(PortalState::Arrived)
            }
        }
    })?
}

fn go_to_the_end(ctx: &mut Ctx, id: EntityId) -> Option<PortalState> {
    ctx.within(END, |ctx| {
        if !is_ready(ctx.world, dragon::bounds()) {
            return None;
        }
        land_in_the_end(ctx, id)
    })?
}

/// What is in the way is dug, and so drops.
fn land_in_the_end(ctx: &mut Ctx, id: EntityId) -> Option<PortalState> {
    let obsidian = ctx.world.node_named("obsidian")?;
    let may_build = ctx.world.player(id)?.is_present();
    let space = Region::between(LANDING.offset(-1, -1, -1), LANDING.offset(1, 1, 1)).nodes();
    for pos in space.filter(|_| may_build) {
        let is_floor = pos.0.y < LANDING.0.y;
        let def = ctx.world.terrain().def_at(pos);
        match (is_floor, def.solid) {
            (true, true) => {}
            (false, true) => _ = ctx.dig(None, pos),
            (_, false) if is_floor || def.damage_per_s > 0 => {
                _ = ctx.set_node(pos, if is_floor { obsidian } else { Node::AIR })
            }
            _ => {}
        }
    }
    arrive(ctx.world, id, floor_of(LANDING), Some(Look::default()))
}

fn throw_back(ctx: &mut Ctx, id: EntityId) {
    if !is_ready(ctx.world, Region::at(LANDING).grown(2)) {
        return;
    }
    land_in_the_end(ctx, id);
    ctx.world.hint(id, Text::key("void-throws-back"));
    ctx.damage(id, VOID_DAMAGE, Text::key("death-void"));
}

fn go_home(nodes: &NodeKinds, world: &mut World, id: EntityId) -> Option<PortalState> {
    world.within(OVERWORLD, |world| {
        let spawn = world.spawn;
        let state = arrive(world, id, spawn.position, Some(spawn.look))?;
        life::go_to_bed(nodes, world, id);
        let fields = &mut world.player_mut(id)?.fields;
        if fields.text(ENDING_SEEN).is_none() {
            fields.set(ENDING_SEEN, "yes");
            let days = u64::from(world.today()) + 1;
            world.show_form(id, ending_form(days), None);
            world.play_sound(
                Some(id),
                Sound { is_music: true, ..Sound::new("music", SoundPlace::Local) },
            );
        }
        Some(state)
    })?
}

/// Asks for the land, and says whether it is all there.
fn is_ready(world: &mut World, area: Region) -> bool {
    world.keep_active(area, SECOND as u32);
    world.is_all_active(area)
}

fn arrive(
    world: &mut World,
    id: EntityId,
    position: DVec3,
    look: Option<Look>,
) -> Option<PortalState> {
    world.teleport(id, position, look)?;
    world.sound_at("portal_arrive", feet_of(position).centre());
    if world.dimension_id() != DimensionId::OVERWORLD {
        let name = world.dimension_name().to_owned();
        stats::note_milestone(world, id, &name);
    }
    Some(PortalState::Arrived)
}

fn ending_form(days: u64) -> Form {
    let line =
        |number: u8| Widget::Label(Text::key(format!("ending-{number}")).with_count("days", days));
    let picture = Widget::Image { texture: "dragon_egg_item.png".to_owned(), slots: [2.0; 2] };
    let button = Widget::Button { name: "close".to_owned(), label: Text::key("ending-close") };
    forms::new(
        "ending",
        forms::column([
            picture,
            line(1),
            line(2),
            Widget::Gap,
            line(3),
            line(4),
            Widget::Gap,
            button,
        ]),
    )
}

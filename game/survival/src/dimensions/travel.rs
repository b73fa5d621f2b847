//! Taking a player through a portal. They stay where they are until the far side is loaded.

use glam::DVec3;
use loam_physics::{Body, Look, Stance};
use loam_protocol::{EntityId, Sound, SoundPlace, Text};
use loam_sim::{Ctx, DimensionId, World};
use loam_voxel::{Node, NodePos, Region};

use super::{
    END, OVERWORLD,
    portals::{self, Exit},
};
use crate::{
    dragon::{self, LANDING},
    game::Rules,
    players::{goals, life},
    util::{FieldsExt, SECOND, WorldExt, feet_of, floor_of, forms},
};

/// How long one stands in a portal to the underworld, so that nobody goes by accident.
const DWELL_TICKS: u64 = 2 * SECOND;
/// Whoever falls below this height in the end is thrown back, and hurt by so much.
const VOID_Y: f64 = -48.0;
const VOID_DAMAGE: u16 = 10;
/// The player's field that says that they have been shown the ending.
const ENDING_SEEN: &str = "ending_seen";

#[derive(Clone, Copy, Default)]
pub(crate) enum PortalState {
    /// They have yet to step out of whatever portal they came by, or joined in.
    #[default]
    Arrived,
    Outside,
    /// With the game time at which they stepped in.
    Inside(u64, Option<Exit>),
}

impl Rules {
    pub(crate) fn tend_passage(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let Body { position, stance, .. } = ctx.world.player(id).filter(|it| it.is_alive())?.body;
        if position.y < VOID_Y && ctx.world.dimension_id() == END {
            return throw_back(ctx, id);
        }
        let feet = NodePos::containing(position + DVec3::Y * 0.1);
        let old = self.visit(id, |it| it.state);
        let new = match (ctx.world.name_at(feet), old) {
            // For one who has been walled in.
            ("portal", PortalState::Arrived) if stance.contains(Stance::SNEAKING) => {
                Some(PortalState::Outside)
            }
            ("ignore", _) | ("portal" | "end_portal", PortalState::Arrived) => return None,
            ("portal", _) => pass_portal(ctx.world, id, feet, old),
            ("end_portal", _) if ctx.world.dimension_id() == END => go_home(ctx.world, id),
            ("end_portal", _) => go_to_the_end(ctx, id),
            (_, PortalState::Outside) => return None,
            _ => Some(PortalState::Outside),
        };
        new.map(|new| self.visit(id, |visit| visit.state = new))
    }
}

fn pass_portal(
    world: &mut World,
    id: EntityId,
    feet: NodePos,
    state: PortalState,
) -> Option<PortalState> {
    let from = world.dimension_id();
    let anchor = portals::anchor_of(world, feet);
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
        match (portals::open_exit(world, exit, from, anchor), exit) {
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
        if !is_ready(ctx.world, dragon::arena()) {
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

fn throw_back(ctx: &mut Ctx, id: EntityId) -> Option<()> {
    if !is_ready(ctx.world, Region::at(LANDING).grown(2)) {
        return None;
    }
    land_in_the_end(ctx, id);
    ctx.world.hint(id, Text::key("void-throws-back"));
    ctx.damage(id, VOID_DAMAGE, Text::key("death-void"));
    Some(())
}

fn go_home(world: &mut World, id: EntityId) -> Option<PortalState> {
    world.within(OVERWORLD, |world| {
        let spawn = world.spawn;
        let state = arrive(world, id, spawn.position, Some(spawn.look))?;
        life::go_to_bed(world, id);
        let fields = &mut world.player_mut(id)?.fields;
        if fields.text(ENDING_SEEN).is_none() {
            fields.set(ENDING_SEEN, "yes");
            let days = u64::from(world.today()) + 1;
            world.show_form(id, forms::ending(days), None);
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
        goals::note_milestone(world, id, &name);
    }
    Some(PortalState::Arrived)
}

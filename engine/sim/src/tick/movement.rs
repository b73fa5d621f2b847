//! Players' inputs and actions: each input moves the body, and each action follows the input that it names.
//!
//! All bodies first move side by side, each until it needs a hook. Those players then go on in turn.

use glam::{DVec3, Vec3};
use loam_physics::{Buttons, Input, Stance, Step, Terrain};
use loam_protocol::{Action, EntityId};
use loam_voxel::{NodePos, Region, prefetch};

use super::{Pace, hazards};
use crate::{
    map::Cause,
    players::{Player, is_work},
    seam::Ctx,
    world::{World, WorldParts},
};

/// How far from a node's centre its outermost points are looked for.
const SIGHT_SPREAD: f64 = 0.49;

const PLAYERS_PER_JOB: usize = 32;

/// What an input leaves to be done with hooks.
#[derive(Clone, Copy, Default, PartialEq)]
struct Aftermath {
    /// How far the body has fallen, if that hurts.
    hard_landing: Option<f32>,
    dismounts: bool,
}

pub(super) fn run(ctx: &mut Ctx, pace: Pace) {
    let WorldParts { dimension, players, registry, fork, .. } = ctx.world.parts();
    let (here, terrain) = (dimension.id(), dimension.nodes.terrain());
    let safe_fall_nodes = registry.health.safe_fall_nodes;
    let unfinished =
        fork.map("players", players.as_mut_slice().chunks_mut(PLAYERS_PER_JOB), |players| {
            let is_moved_here =
                |player: &Player| player.dimension == here && !player.role.is_computer();
            let mut players = Vec::from_iter(players.iter_mut().inspect(|it| prefetch(*it)));
            players.retain(|(_, player)| is_moved_here(player));
            players.iter().for_each(|(_, player)| player.controls.prefetch());
            terrain
                .map
                .prefetch(players.iter().map(|(_, it)| NodePos::containing(it.body.position)), 2);
            let mut unfinished = Vec::new();
            for (id, player) in players {
                player.controls.begin_tick(pace.elapsed, pace.has_sparse_inputs);
                unfinished.extend(
                    take_plain_inputs(player, &terrain, safe_fall_nodes).map(|it| (*id, it)),
                );
            }
            unfinished
        });
    for (id, aftermath) in unfinished.into_iter().flatten() {
        // An earlier player's hook may have taken this one to another dimension.
        let Some(player) = ctx.world.player(id).filter(|it| it.dimension == here) else { continue };
        ctx.because_of(Cause::Player(player.name.clone()), |ctx| {
            finish_input(ctx, id, aftermath);
            take_inputs_and_actions(ctx, id);
            // So may respawning.
            if ctx.world.position_of(id).is_some() {
                stop_distant_digging(ctx.world, id);
                make_up_missed_inputs(ctx, id);
            }
        });
    }
    close_stale_forms(ctx.world);
}

/// Takes inputs for as long as no hook is needed. Returns `None` if that was all of the player's tick.
fn take_plain_inputs(
    player: &mut Player,
    terrain: &Terrain,
    safe_fall_nodes: f32,
) -> Option<Aftermath> {
    while !player.controls.has_due_action()
        && let Some(input) = player.controls.peek_input()
        && let Some(aftermath) = step_body(player, input, terrain, safe_fall_nodes)
    {
        player.controls.pop_input();
        if aftermath != Aftermath::default() {
            return Some(aftermath);
        }
    }
    let controls = &player.controls;
    let has_more = controls.has_due_action() || controls.is_behind() || player.digging.is_some();
    has_more.then(Aftermath::default)
}

impl Ctx<'_> {
    /// Moves a computer player by one input, which is a sixtieth of a second. `None` if it is held
    /// by land that is not loaded, or is no computer player.
    pub fn drive(&mut self, id: EntityId, input: Input) -> Option<()> {
        let player = self.world.player_mut(id).filter(|player| player.role.is_computer())?;
        player.controls.inputs_taken += 1;
        move_body(self, id, input).then_some(())
    }
}

fn take_inputs_and_actions(ctx: &mut Ctx, id: EntityId) {
    loop {
        while let Some(action) =
            ctx.world.player_mut(id).and_then(|it| it.controls.pop_due_action())
        {
            act_if_plausible(ctx, id, action);
        }
        let Some(input) = ctx.world.player(id).and_then(|it| it.controls.peek_input()) else {
            return;
        };
        // An input that meets missing land stays queued, so the client's prediction holds.
        if !move_body(ctx, id, input) {
            return;
        }
        if let Some(player) = ctx.world.player_mut(id) {
            player.controls.pop_input();
        }
    }
}

/// Refuses what an honest client never sends, since it works on what is in its crosshair.
fn act_if_plausible(ctx: &mut Ctx, id: EntityId, action: Action) {
    let target = match action {
        Action::StartDigging(pos) | Action::Dig(pos) | Action::Use(pos) => Some(pos),
        Action::Mark(_, pos) => Some(pos),
        Action::Place(aim) | Action::UseItem(Some(aim)) | Action::Strike(Some(aim)) => {
            Some(aim.pos)
        }
        // Whether an entity is in sight is checked with the attack itself.
        Action::Attack(_) | Action::UseOn(_) => None,
        Action::Select(_)
        | Action::StartUsing
        | Action::UseItem(None)
        | Action::Strike(None)
        | Action::Move { .. }
        | Action::Submit { .. }
        | Action::CloseForm(_)
        | Action::Respawn => None,
    };
    let is_hidden = target.is_some_and(|pos| !sees(ctx.world, id, pos));
    let Some(player) = ctx.world.player_mut(id) else { return };
    if is_hidden || is_work(&action) && !matches!(action, Action::Dig(_)) {
        player.digging = None;
    }
    if player.controls.is_suspended && is_work(&action) {
        return;
    }
    if !is_hidden {
        ctx.act(id, action);
    } else if let Action::UseItem(_) = action {
        // Eating does not depend on what is behind the food.
        ctx.act(id, Action::UseItem(None));
    } else if let Action::Strike(_) = action {
        ctx.act(id, Action::Strike(None));
    }
}

/// A client's silence must not suspend gravity.
fn make_up_missed_inputs(ctx: &mut Ctx, id: EntityId) {
    let Some(player) = ctx.world.player_mut(id) else { return };
    let mut idle = Input { look: player.look, ..Input::default() };
    idle.buttons.set(Buttons::FLY, player.body.stance.contains(Stance::FLYING));
    idle.buttons.set(Buttons::SNEAK, player.body.stance.contains(Stance::SNEAKING));
    for _ in 0..player.controls.take_missed_inputs(player.awaits_land) {
        if !move_body(ctx, id, idle) {
            break;
        }
    }
}

/// Returns whether the body took the input. It does not while land that is not loaded holds it.
fn move_body(ctx: &mut Ctx, id: EntityId, input: Input) -> bool {
    let WorldParts { dimension, players, registry, .. } = ctx.world.parts();
    let (terrain, safe_fall_nodes) = (dimension.nodes.terrain(), registry.health.safe_fall_nodes);
    let stepped =
        players.get_mut(id).and_then(|it| step_body(it, input, &terrain, safe_fall_nodes));
    stepped.inspect(|&aftermath| finish_input(ctx, id, aftermath)).is_some()
}

/// `None` while land that is not loaded holds the body.
fn step_body(
    player: &mut Player,
    mut input: Input,
    terrain: &Terrain,
    safe_fall_nodes: f32,
) -> Option<Aftermath> {
    if !player.is_alive() {
        input = Input { look: player.look, ..Input::default() };
    }
    let dismounts = player.mount.is_some() && input.buttons.contains(Buttons::SNEAK);
    let step = player.body.step(input, terrain);
    (player.look, player.input) = (input.look, input);
    let hard_landing = match step {
        Step::Held => return None,
        Step::Landed(depth) if depth > safe_fall_nodes => Some(depth),
        Step::Landed(_) | Step::Moved => None,
    };
    Some(Aftermath { hard_landing, dismounts })
}

fn finish_input(ctx: &mut Ctx, id: EntityId, aftermath: Aftermath) {
    if let Some(depth) = aftermath.hard_landing {
        hazards::land(ctx, id, depth);
    }
    if aftermath.dismounts {
        ctx.world.dismount(id);
    }
}

/// Whether a node is within reach, and any of it is in plain sight. The look itself may have
/// moved on, if the action came late.
fn sees(world: &World, id: EntityId, pos: NodePos) -> bool {
    let Some(player) = world.player(id).filter(|it| pos.is_in_world() && it.reaches(pos)) else {
        return false;
    };
    let (eye, terrain) = (player.body.eye(), world.terrain());
    let is_clear = |point: DVec3| {
        let direction = (point - eye).as_vec3().normalize_or(Vec3::Y);
        terrain.first_solid(eye, direction, eye.distance(point)).is_none_or(|hit| hit.pos == pos)
    };
    let aimed = terrain.aim(eye, player.look.direction(), eye.distance(pos.centre()) + 1.0);
    let mut offsets = Region::at(NodePos::default()).grown(1).nodes();
    terrain.def_at(pos).pointable
        && (aimed.is_some_and(|hit| hit.pos == pos)
            || offsets.any(|offset| is_clear(pos.centre() + offset.centre() * SIGHT_SPREAD)))
}

fn stop_distant_digging(world: &mut World, id: EntityId) {
    if let Some(player) = world.player_mut(id) {
        player.digging = player.digging.filter(|&(pos, _)| player.reaches(pos));
    }
}

/// Closes the forms of nodes that have gone, or that their players have left or are barred from.
fn close_stale_forms(world: &mut World) {
    let open = world.players().filter_map(|(id, player)| Some((id, player.opened_node()?)));
    for (id, _) in Vec::from_iter(open.filter(|&(id, node)| !world.can_open(id, node))) {
        world.close_form(id);
    }
}

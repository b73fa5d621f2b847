//! Turns what a computer player means to do into the inputs and actions that a client would send.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3Swizzles};
use loam_physics::{Aim, Buttons, INPUTS_PER_SECOND, Input, Look};
use loam_protocol::{Action, EntityId};
use loam_sim::{Cause, Ctx, TICKS_PER_SECOND};
use loam_voxel::{Face, NodePos};

use crate::{
    ctf::kits::{PICKAXE_SLOT, RAMPART_SLOT, SPECIAL_SLOT, WEAPON_SLOT},
    util::SECOND,
};

/// In radians: the most that the head turns in one input, and the share of what is left to turn.
const TURN_MAX: f32 = 0.16;
const TURN_SHARE: f32 = 0.35;
/// Hands wait until the eyes are this near their mark, in radians.
const WORK_ANGLE: f32 = 0.5;
const SHOT_ANGLE: f32 = 0.05;
const PLACE_TICKS: u64 = 6;
const DRAW_TICKS: u64 = SECOND + 2;

/// What a computer player means to do in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Intent {
    /// The way to walk, as x and z. It is no longer than 1.
    pub(super) heading: Vec2,
    pub(super) jumps: bool,
    /// Without one, the eyes follow the heading.
    pub(super) gaze: Option<Look>,
    pub(super) task: Option<Task>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Task {
    Dig(NodePos),
    Place(NodePos),
    /// With no target, the weapon is only held ready.
    Strike(Option<EntityId>),
    Shoot,
    Throw,
}

#[derive(Default)]
pub(super) struct Controls {
    slot: u8,
    /// What takes time, and the game time at which it will be done.
    begun: Option<(Task, u64)>,
    swings_until: u64,
}

impl Intent {
    pub(super) fn work_on(&mut self, eye: DVec3, pos: NodePos, task: Task) {
        self.gaze = Some(Look::towards((pos.centre() - eye).as_vec3()));
        self.task = Some(task);
    }
}

impl Controls {
    /// Returns whether a task was completed.
    pub(super) fn obey(&mut self, ctx: &mut Ctx, id: EntityId, intent: Intent) -> bool {
        let Some(player) = ctx.world.player(id) else { return false };
        ctx.because_of(Cause::Player(player.name.clone()), |ctx| {
            let Some(off_mark) = self.walk(ctx, id, intent) else { return false };
            self.begun.take_if(|&mut (task, _)| Some(task) != intent.task);
            self.take_up(ctx, id, intent.task);
            intent.task.is_some_and(|task| self.work(ctx, id, task, off_mark))
        })
    }

    /// Returns how far the eyes still are from their mark.
    fn walk(&self, ctx: &mut Ctx, id: EntityId, intent: Intent) -> Option<f32> {
        let mut look = ctx.world.player(id)?.look;
        let ahead = intent.heading.try_normalize().map(|it| Look::towards(it.extend(-0.1).xzy()));
        let mark = intent.gaze.or(ahead).unwrap_or(look);
        let turn = |by: f32| (by * TURN_SHARE).clamp(-TURN_MAX, TURN_MAX);
        for _ in 0..INPUTS_PER_SECOND / TICKS_PER_SECOND {
            let yaw_left = (mark.yaw() - look.yaw() + PI).rem_euclid(TAU) - PI;
            look = Look::new(
                look.yaw() + turn(yaw_left),
                look.pitch() + turn(mark.pitch() - look.pitch()),
            );
            let stick = Vec2::from_angle(-look.yaw()).rotate(intent.heading) * 127.0;
            let mut buttons = Buttons::empty();
            buttons.set(Buttons::JUMP, intent.jumps);
            buttons.set(Buttons::SPRINT, stick.y > 64.0 && intent.task != Some(Task::Shoot));
            buttons.set(Buttons::SWING, ctx.world.game_time() < self.swings_until);
            ctx.drive(id, Input { forward: stick.y as i8, right: stick.x as i8, look, buttons })?;
        }
        Some(look.direction().angle_between(mark.direction()))
    }

    fn take_up(&mut self, ctx: &mut Ctx, id: EntityId, task: Option<Task>) {
        let slot = match task {
            Some(Task::Dig(_)) => PICKAXE_SLOT,
            Some(Task::Place(_)) => RAMPART_SLOT,
            Some(Task::Shoot | Task::Throw) => SPECIAL_SLOT,
            Some(Task::Strike(_)) => WEAPON_SLOT,
            None if ctx.world.game_time() < self.swings_until + SECOND => self.slot,
            None => WEAPON_SLOT,
        };
        if std::mem::replace(&mut self.slot, slot) != slot {
            ctx.act(id, Action::Select(slot));
        }
    }

    /// Returns whether the task is done.
    fn work(&mut self, ctx: &mut Ctx, id: EntityId, task: Task, off_mark: f32) -> bool {
        let now = ctx.world.game_time();
        let due = match self.begun {
            Some((_, due)) => due,
            None => {
                let Some(ticks) = begin(ctx, id, task) else { return false };
                self.begun.insert((task, now + ticks)).1
            }
        };
        if let Task::Dig(_) = task {
            self.swings_until = now + 2;
        }
        let is_aimed = match task {
            Task::Shoot | Task::Throw => off_mark < SHOT_ANGLE,
            Task::Dig(_) | Task::Place(_) => off_mark < WORK_ANGLE,
            Task::Strike(_) => true,
        };
        if !is_aimed || now < due {
            return false;
        }
        let action = match task {
            Task::Dig(pos) => Some(Action::Dig(pos)),
            Task::Place(pos) => support(ctx, id, pos).map(Action::Place),
            Task::Strike(target) => target.map(Action::Attack),
            Task::Shoot | Task::Throw => Some(Action::UseItem(None)),
        };
        let Some(action) = action else { return false };
        // A block is refused while a body is in its way, and is then tried again at once.
        if ctx.act(id, action).is_none() && matches!(task, Task::Place(_)) {
            return false;
        }
        (self.begun, self.swings_until) = (None, now + 4);
        true
    }
}

/// Returns the ticks that the task takes.
fn begin(ctx: &mut Ctx, id: EntityId, task: Task) -> Option<u64> {
    match task {
        Task::Dig(pos) => {
            ctx.act(id, Action::StartDigging(pos));
            let world = &*ctx.world;
            let groups = &ctx.world.terrain().def_at(pos).groups;
            let held = world.player(id)?.held().map(|stack| stack.name.as_str());
            Some((world.registry.items.dig_seconds(held, groups)? * SECOND as f32) as u64 + 2)
        }
        Task::Shoot => ctx.act(id, Action::StartUsing).map(|()| DRAW_TICKS),
        Task::Place(_) | Task::Throw => Some(PLACE_TICKS),
        Task::Strike(_) => Some(0),
    }
}

/// A face to build on, so that the new node comes to `pos`.
fn support(ctx: &Ctx, id: EntityId, pos: NodePos) -> Option<Aim> {
    let is_firm = |face: &Face| ctx.world.terrain().def_at(pos.neighbour(*face)).solid;
    let face = Face::ALL.into_iter().find(is_firm)?;
    let look = ctx.world.player(id)?.look;
    Some(Aim { pos: pos.neighbour(face), face: face.opposite(), upper_half: false, look })
}

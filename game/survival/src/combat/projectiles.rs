//! Arrows, and things that are thrown.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_physics::Look;
use loam_protocol::{EntityId, Figure, Sound, SoundPlace, Text};
use loam_sim::{Ctx, Entity, TICKS_PER_SECOND, World};
use loam_voxel::NodePos;

use super::hits::{Hit, are_allies};
use crate::{
    creatures::raiders,
    game::Rules,
    items::drops,
    util::{WorldExt, figure_of, floor_of, full_name},
};

pub(crate) const KIND: &str = "missile";
/// In nodes a second, and in health, at full draw.
pub(crate) const BOW_SPEED: f32 = 55.0;
const BOW_DAMAGE: f32 = 8.0;
/// A bow drawn less than this does not shoot.
const CHARGE_MIN: f32 = 0.25;
const THROW_SPEED: f32 = 24.0;
const AGE_MAX: u32 = 10 * TICKS_PER_SECOND;
// Places in its memory.
const SHOOTER: usize = 0;
const DAMAGE: usize = 1;
const IS_PLAYERS: usize = 2;
const CAN_BE_PICKED_UP: usize = 3;

/// A machine's has no shooter.
fn missile(figure: Figure, shooter: Option<EntityId>, from: DVec3, velocity: Vec3) -> Entity {
    let mut missile = Entity::new(full_name(KIND), figure, from);
    missile.body.width = 0.1;
    missile.body.height = 0.1;
    missile.body.floats = false;
    // The first tick moves it before it can look ahead, so that one is spent at rest.
    missile.look = Look::towards(velocity);
    missile.pace = velocity.length();
    missile.think_period = 1;
    missile.memory[SHOOTER] = shooter.unwrap_or_default().0.cast_signed();
    missile
}

pub(crate) fn shoot_arrow(
    world: &mut World,
    shooter: Option<EntityId>,
    from: DVec3,
    velocity: Vec3,
    damage: f32,
) -> Option<()> {
    let mut arrow = missile(figure_of("arrow"), shooter, from, velocity);
    let player = shooter.and_then(|id| world.player(id));
    arrow.memory[DAMAGE] = damage.round() as i32;
    arrow.memory[IS_PLAYERS] = player.is_some().into();
    arrow.memory[CAN_BE_PICKED_UP] =
        player.map_or(shooter.is_none(), |player| !player.abilities.endless_items).into();
    world.sound_at("bow", from);
    world.entities_mut().spawn(arrow).ok().map(drop)
}

pub(crate) fn shoot_bow(world: &mut World, id: EntityId, charge: f32) -> Option<()> {
    let player = world.player(id).filter(|_| charge >= CHARGE_MIN)?;
    let (eye, direction) = (player.body.eye(), player.look.direction());
    if drops::use_up(world, id, &full_name("arrow")).is_none() {
        world.hint(id, Text::key("bow-needs-arrows"));
        return None;
    }
    shoot_arrow(world, Some(id), eye, direction * BOW_SPEED * charge, BOW_DAMAGE * charge);
    drops::wear_held(world, id)
}

pub(crate) fn throw_held(world: &mut World, id: EntityId) -> Option<()> {
    let player = world.player(id)?;
    let (item, eye) = (player.held()?.kind().to_owned(), player.body.eye());
    throw(world, Some(id), &item, eye, player.look.direction())?;
    drops::use_up_held(world, id);
    Some(())
}

pub(crate) fn throw(
    world: &mut World,
    thrower: Option<EntityId>,
    item: &str,
    from: DVec3,
    direction: Vec3,
) -> Option<()> {
    let mut ball = missile(Figure::Item(item.to_owned()), thrower, from, direction * THROW_SPEED);
    ball.memory[IS_PLAYERS] = thrower.is_some().into();
    world.entities_mut().spawn(ball).ok().map(drop)
}

/// Takes the thrower of a pearl to where it came down, if they fit there.
fn blink(world: &mut World, thrower: EntityId, landing: NodePos) -> Option<()> {
    let from = world
        .position_of(thrower)
        .filter(|_| world.player(thrower).is_some_and(|it| it.is_present()))?;
    let feet = [0, -1]
        .map(|down| landing.offset(0, down, 0))
        .into_iter()
        .find(|&it| world.terrain().has_room(it, 2))?;
    world.dismount(thrower);
    world.teleport(thrower, floor_of(feet), None)?;
    [from, floor_of(feet)]
        .into_iter()
        .for_each(|at| world.burst_particles("mote", at + DVec3::Y, 0.5, 14));
    world.sound_at("blink", feet.centre());
    Some(())
}

impl Rules {
    /// Looks along the way of the next tick.
    pub(crate) fn fly(&self, ctx: &mut Ctx, id: EntityId) -> Option<()> {
        let world = &mut *ctx.world;
        let (from, velocity, memory, age) = world.entities_mut().update(id, |missile| {
            missile.body.velocity += missile.look.direction() * std::mem::take(&mut missile.pace);
            missile.look = Look::towards(missile.body.velocity);
            (missile.body.position, missile.body.velocity, missile.memory, missile.age)
        })?;
        let way = (velocity / TICKS_PER_SECOND as f32).as_dvec3();
        let shooter = EntityId(memory[SHOOTER].cast_unsigned());
        let is_forbidden = |&target: &EntityId| {
            memory[IS_PLAYERS] != 0 && world.player(target).is_some() && !world.is_rule_on("pvp")
                || are_allies(world, shooter, target)
                || [shooter, target]
                    .iter()
                    .all(|&it| world.entities().get(it).and_then(raiders::target_of).is_some())
        };
        let target =
            world.first_target(from, way, Some(shooter)).filter(|target| !is_forbidden(target));
        let wall = world.terrain().first_solid(
            from,
            velocity.normalize_or(Vec3::NEG_Y),
            way.length() + 0.3,
        );
        if target.is_none() && wall.is_none() && age <= AGE_MAX {
            return None;
        }
        let spent = world.entities_mut().remove(id)?;
        if spent.appearance.figure == Figure::Item(full_name("blink_pearl")) {
            let landing = wall
                .map(|wall| wall.pos.neighbour(wall.face))
                .or(target.map(|_| NodePos::containing(from)));
            return blink(world, shooter, landing?);
        }
        if let Some(target) = target {
            let archer = world.player(shooter).map(|player| player.name.clone());
            if archer.is_some() {
                world.play_sound(Some(shooter), Sound::new("hit", SoundPlace::Local));
            }
            self.hit(
                ctx,
                target,
                Hit {
                    damage: memory[DAMAGE] as f32,
                    from: from - way,
                    force: 4.0,
                    by: archer.is_some().then_some(shooter),
                    cause: archer.map_or(Text::key("death-shot"), |name| {
                        Text::key("death-shot-by").with("killer", name)
                    }),
                },
            );
        } else if let Some(wall) = wall {
            world.sound_at("arrow_hit", wall.point);
            let rest = wall.point + wall.face.normal().as_dvec3() * 0.3;
            drops::scatter(
                world,
                rest,
                (memory[CAN_BE_PICKED_UP] != 0).then(|| Stack::new(full_name("arrow"), 1)),
            );
        }
        Some(())
    }
}

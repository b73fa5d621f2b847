//! Arrows, and things that are thrown.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_physics::Look;
use loam_protocol::{EntityId, Figure, Sound, SoundPlace, Text};
use loam_sim::{Ctx, Entity, EntityState, TICKS_PER_SECOND, TypedState, World};
use loam_voxel::NodePos;
use serde::{Deserialize, Serialize};

use super::hits::{Combat, Hit};
use crate::{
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
/// A thrown potion reaches so many nodes.
const SPLASH_NODES: f64 = 3.5;
const AGE_MAX: u32 = 10 * TICKS_PER_SECOND;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct ProjectileState {
    /// The default, for a dispenser. It is not stored, since after a restart the id is somebody else's.
    #[serde(skip)]
    shooter: EntityId,
    damage: i32,
    is_from_player: bool,
    can_be_picked_up: bool,
}

impl TypedState for ProjectileState {
    fn from_memory([_, damage, is_from_player, can_be_picked_up, ..]: [i32; 8]) -> Self {
        Self {
            shooter: EntityId::default(),
            damage,
            is_from_player: is_from_player != 0,
            can_be_picked_up: can_be_picked_up != 0,
        }
    }
}

/// Returns whether there was room for another entity.
fn launch(
    world: &mut World,
    figure: Figure,
    state: ProjectileState,
    from: DVec3,
    velocity: Vec3,
) -> bool {
    let mut projectile = Entity::new(full_name(KIND), figure, from);
    projectile.body.width = 0.1;
    projectile.body.height = 0.1;
    projectile.body.floats = false;
    // The first tick moves it before it can look ahead, so that one is spent at rest.
    projectile.look = Look::towards(velocity);
    projectile.pace = velocity.length();
    projectile.think_period = 1;
    projectile.state = EntityState::new(state);
    world.entities_mut().spawn(projectile).is_ok()
}

/// Returns whether there was room for another entity.
pub(crate) fn shoot_arrow(
    world: &mut World,
    shooter: Option<EntityId>,
    from: DVec3,
    velocity: Vec3,
    damage: f32,
) -> bool {
    let player = shooter.and_then(|id| world.player(id));
    let state = ProjectileState {
        shooter: shooter.unwrap_or_default(),
        damage: damage.round() as i32,
        is_from_player: player.is_some(),
        can_be_picked_up: player
            .map_or(shooter.is_none(), |player| !player.abilities.endless_items),
    };
    world.sound_at("bow", from);
    launch(world, figure_of("arrow"), state, from, velocity)
}

pub(crate) fn shoot_bow(world: &mut World, id: EntityId, charge: f32) {
    let Some(player) = world.player(id).filter(|_| charge >= CHARGE_MIN) else { return };
    let (eye, direction) = (player.body.eye(), player.look.direction());
    let arrow = full_name("arrow");
    if !drops::can_use_up(player, &arrow) {
        return world.hint(id, Text::key("bow-needs-arrows"));
    }
    let damage = BOW_DAMAGE + world.held_rating(id, "power") as f32;
    if shoot_arrow(world, Some(id), eye, direction * BOW_SPEED * charge, damage * charge) {
        drops::use_up(world, id, &arrow);
        drops::wear_held(world, id);
    }
}

pub(crate) fn throw_held(world: &mut World, id: EntityId) {
    let Some(player) = world.player(id) else { return };
    let Some(item) = player.held().map(|stack| stack.kind().to_owned()) else { return };
    if throw(world, Some(id), &item, player.body.eye(), player.look.direction()) {
        drops::use_up_held(world, id);
    }
}

/// Returns whether there was room for another entity.
pub(crate) fn throw(
    world: &mut World,
    thrower: Option<EntityId>,
    item: &str,
    from: DVec3,
    direction: Vec3,
) -> bool {
    let state = ProjectileState {
        shooter: thrower.unwrap_or_default(),
        is_from_player: thrower.is_some(),
        ..ProjectileState::default()
    };
    launch(world, Figure::Item(item.to_owned()), state, from, direction * THROW_SPEED)
}

/// Takes the thrower of a pearl to where it came down, if they fit there.
fn teleport_thrower(world: &mut World, thrower: EntityId, landing: NodePos) {
    let Some(player) = world.player(thrower).filter(|player| player.is_present()) else { return };
    let from = player.body.position;
    let mut places = [0, -1].map(|down| landing.offset(0, down, 0)).into_iter();
    let Some(feet) = places.find(|&feet| world.terrain().has_room(feet, 2)) else { return };
    world.dismount(thrower);
    if world.teleport(thrower, floor_of(feet), None).is_none() {
        return;
    }
    for at in [from, floor_of(feet)] {
        world.burst_particles("mote", at + DVec3::Y, 0.5, 14);
    }
    world.sound_at("blink", feet.centre());
}

/// A thrown potion has broken. Other players are spared unless they may be fought, or it heals.
fn splash(combat: &Combat, ctx: &mut Ctx, state: ProjectileState, item: &str, point: DVec3) {
    ctx.world.sound_at("dig_glass", point);
    ctx.world.burst_particles("mote", point, 1.2, 30);
    let heals = ctx.world.registry.items.rating(item, "heals") > 0;
    let damage = ctx.world.registry.items.rating(item, "harms") as f32;
    let by = state.is_from_player.then_some(state.shooter);
    for (target, _) in ctx.world.targets_near(point, SPLASH_NODES) {
        let is_spared = super::hits::is_spared(ctx.world, state.shooter, target);
        if ctx.world.player(target).is_some() && (heals || target == state.shooter || !is_spared) {
            combat.effects.take(ctx, target, item);
        }
        if damage > 0.0 && !is_spared {
            combat.hit(
                ctx,
                target,
                Hit { damage, from: point, force: 2.0, by, cause: Text::key("death-poisoned") },
            );
        }
    }
}

/// Looks along the projectile's way in the next tick, and hits what is there.
pub(crate) fn fly(combat: &Combat, ctx: &mut Ctx, id: EntityId) {
    let world = &mut *ctx.world;
    let moved = world.entities_mut().update(id, |projectile| {
        projectile.body.velocity +=
            projectile.look.direction() * std::mem::take(&mut projectile.pace);
        projectile.look = Look::towards(projectile.body.velocity);
        (projectile.body, *projectile.state.get::<ProjectileState>(), projectile.age)
    });
    let Some((body, state, age)) = moved else { return };
    let (from, shooter) = (body.position, state.shooter);
    let way = (body.velocity / TICKS_PER_SECOND as f32).as_dvec3();
    let is_spared = |&target: &EntityId| {
        state.is_from_player && super::hits::is_spared(world, shooter, target)
            || combat.are_allies(world, shooter, target)
    };
    let target = world.first_target(from, way, Some(shooter)).filter(|target| !is_spared(target));
    let wall = world.terrain().first_solid(
        from,
        body.velocity.normalize_or(Vec3::NEG_Y),
        way.length() + 0.3,
    );
    if target.is_none() && wall.is_none() && age <= AGE_MAX {
        return;
    }
    let Some(spent) = world.entities_mut().remove(id) else { return };
    if let Figure::Item(item) = &spent.appearance.figure
        && world.registry.items.rating(item, "splash") > 0
    {
        splash(combat, ctx, state, item, from);
    } else if spent.appearance.figure == Figure::Item(full_name("blink_pearl")) {
        let before_wall = wall.map(|wall| wall.pos.neighbour(wall.face));
        if let Some(landing) = before_wall.or(target.map(|_| NodePos::containing(from))) {
            teleport_thrower(world, shooter, landing);
        }
    } else if let Some(target) = target {
        let archer = world.player(shooter).map(|player| player.name.clone());
        let by = archer.is_some().then_some(shooter);
        if by.is_some() {
            world.play_sound(by, Sound::new("hit", SoundPlace::Local));
        }
        let cause = archer.map_or(Text::key("death-shot"), |name| {
            Text::key("death-shot-by").with("killer", name)
        });
        combat.hit(
            ctx,
            target,
            Hit { damage: state.damage as f32, from: from - way, force: 4.0, by, cause },
        );
    } else if let Some(wall) = wall {
        world.sound_at("arrow_hit", wall.point);
        let rest = wall.point + wall.face.normal().as_dvec3() * 0.3;
        drops::scatter(
            world,
            rest,
            state.can_be_picked_up.then(|| Stack::new(full_name("arrow"), 1)),
        );
    }
}

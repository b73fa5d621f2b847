//! A boss on foot. It stamps at those who are near, which a jump avoids, and throws fire at those who are not.
//! With half its health gone it calls up its `minion`, and rests less.

use glam::{DVec3, Vec2};
use loam_physics::Stance;
use loam_protocol::Text;
use loam_sim::{Audience, Ctx, World};

use super::{
    creature::Creature,
    species::{self, Bestiary},
};
use crate::{
    combat::{
        fireballs,
        hits::{Combat, Hit, damage_factor},
    },
    util::{WorldExt, hud},
};

const STAMP_NODES: f64 = 5.5;
/// So many thinks pass between raising its arms and bringing them down.
const WIND_UP: i32 = 4;
/// Calm and enraged, in ticks.
const RESTS: [i32; 2] = [60, 35];
const MINIONS: u8 = 3;
/// Players so near see its health.
const HALL_NODES: f64 = 22.0;

pub(super) fn think(
    bestiary: &Bestiary,
    combat: &Combat,
    ctx: &mut Ctx,
    creature: Creature,
    prey: Option<DVec3>,
) {
    let (world, full) = (&mut *ctx.world, i32::from(creature.species.health));
    let is_enraged = creature.state.health <= full / 2;
    if creature.state.swelling > 0 {
        return wind_up(combat, ctx, creature);
    }
    let Some(prey) = prey else {
        if creature.state.health < full {
            creature.update(world, |state| state.health += 1);
        }
        return creature.face(world, creature.place + DVec3::Z, 0.0);
    };
    show_health(world, creature);
    if is_enraged && !creature.state.has_called {
        call_minions(bestiary, world, creature);
    }
    let distance = prey.distance(creature.place);
    creature.face(world, prey, if distance > 2.5 { creature.species.speed } else { 0.0 });
    if creature.is_resting() {
        return;
    }
    creature
        .update(world, |state| state.resting_until = creature.age + RESTS[usize::from(is_enraged)]);
    if distance < STAMP_NODES {
        creature.update(world, |state| state.swelling = 1);
        creature.face(world, prey, 0.0);
        creature.hold_clip(world, Some("rear"));
        creature.call(world, "idle");
    } else {
        let way = (prey + DVec3::Y - creature.middle()).as_vec3();
        world.swing(creature.id);
        for turn in if is_enraged { &[-0.25, 0.0, 0.25][..] } else { &[0.0] } {
            fireballs::spit(
                world,
                creature.id,
                creature.middle(),
                way.rotate_y(*turn),
                creature.species.damage * 0.6,
            );
        }
    }
}

fn wind_up(combat: &Combat, ctx: &mut Ctx, creature: Creature) {
    let world = &mut *ctx.world;
    let stamps = creature.state.swelling >= WIND_UP;
    creature.update(world, |state| state.swelling = if stamps { 0 } else { state.swelling + 1 });
    if !stamps {
        return;
    }
    creature.hold_clip(world, None);
    world.sound_at("fire_burst", creature.place);
    for spoke in 0..20_u8 {
        let way = Vec2::from_angle(f32::from(spoke) * std::f32::consts::TAU / 20.0).as_dvec2()
            * STAMP_NODES;
        let from = creature.place + DVec3::Y * 0.3;
        world.send_particle("blast", from, from + DVec3::new(way.x, 0.0, way.y), 0.9, 0.3);
    }
    let near = world.players_near(creature.place, STAMP_NODES).filter(|(_, it)| {
        it.is_present()
            && it.body.stance.contains(Stance::ON_GROUND)
            && it.body.position.distance(creature.place) < STAMP_NODES
    });
    for id in Vec::from_iter(near.map(|(id, _)| id)) {
        let cause = Text::key("death-creature").with_item("killer", &creature.species.name);
        let damage = creature.species.damage * damage_factor(ctx.world);
        combat.hit(ctx, id, Hit { damage, from: creature.place, force: 11.0, cause, by: None });
    }
}

fn call_minions(bestiary: &Bestiary, world: &mut World, creature: Creature) {
    creature.update(world, |state| state.has_called = true);
    let Some(minion) = creature.species.minion.as_ref().and_then(|it| bestiary.get(it)) else {
        return;
    };
    world.burst_particles("blast", creature.middle(), 1.5, 30);
    for nth in 0..MINIONS {
        let place = creature.place + DVec3::X.rotate_y(f64::from(nth) * 2.1) * 0.3;
        _ = world.entities_mut().spawn(species::make(minion, place));
    }
}

fn show_health(world: &mut World, creature: Creature) {
    let share = creature.state.health as f32 / f32::from(creature.species.health);
    let mut bar = hud::progress(Text::item(&creature.species.name), share, [240, 130, 50]);
    bar.seconds = Some(3.0);
    for id in Vec::from_iter(world.players_near(creature.place, HALL_NODES).map(|(id, _)| id)) {
        world.set_hud(Audience::Player(id), "colossus", bar.clone());
    }
}

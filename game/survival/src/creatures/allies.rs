//! Creatures that fight monsters: a pet at its owner's side, and a guard at its post.

use glam::{DVec3, Vec2, Vec3};
use loam_protocol::{EntityId, Figure, Text};
use loam_sim::{Ctx, Entity, World};
use loam_voxel::NodePos;

use super::{POST, animals, creature::Creature, flying, leads, species::Bestiary};
use crate::{
    combat::hits::{Combat, Hit},
    content::{CreatureBehaviour, Species},
    items::drops,
    progress::stats,
    util::{FieldsExt, WorldExt},
};

const FOES_CONSIDERED: usize = 6;
const OWNER: &str = "owner";
const SITTING: &str = "sitting";
const TREATS_TO_TAME: i32 = 3;
/// A pet comes up to its owner from beyond the first distance, and is suddenly there from beyond the second.
const HEEL_NODES: [f64; 2] = [3.5, 18.0];
/// How far from what they protect they look for monsters.
const PET_WATCH_NODES: f64 = 9.0;
const GUARD_WATCH_NODES: f64 = 22.0;
const STRIKE_NODES: f64 = 1.9;

pub(crate) fn is_owned_by(world: &World, entity: &Entity, player: EntityId) -> bool {
    let owner = entity.fields.text(OWNER);
    owner.is_some_and(|it| {
        world
            .player(player)
            .is_some_and(|player| world.holder_of(&player.name).eq_ignore_ascii_case(it))
    })
}

pub(super) fn think_as_pet(
    bestiary: &Bestiary,
    combat: &Combat,
    ctx: &mut Ctx,
    creature: Creature,
) {
    let world = &mut *ctx.world;
    let Some(pet) = world.entities().get(creature.id) else { return };
    if !pet.fields.contains_key(OWNER) {
        return animals::think(world, creature);
    }
    let mut near =
        world.players_near(creature.place, 64.0).filter(|_| !pet.fields.contains_key(SITTING));
    let owner = near.find(|&(id, it)| it.is_present() && is_owned_by(world, pet, id));
    let owner = owner.map(|(_, it)| it.body.position);
    drop(near);
    recover(world, creature);
    let Some(owner) = owner else { return };
    match owner.distance(creature.place) {
        distance if distance > HEEL_NODES[1] => flying::teleport(world, creature, owner),
        _ if fight(bestiary, combat, ctx, creature, (owner, PET_WATCH_NODES)) => {}
        distance if distance < HEEL_NODES[0] => creature.face(ctx.world, owner, 0.0),
        _ if creature.is_new_second() || !creature.is_walking => {
            creature.walk_to(ctx.world, owner, creature.species.speed)
        }
        _ => {}
    }
}

/// The owner has gone from `from` into another dimension. The pets that were following come too, if there is room.
pub(crate) fn bring_pets(world: &mut World, owner: EntityId, from: DVec3) {
    let Some(player) = world.player(owner).filter(|it| it.is_present()) else { return };
    let (dimension, position) = (player.dimension(), player.body.position);
    let follows = |pet: &Entity| {
        let stays = pet.fields.contains_key(SITTING) || pet.is_passenger || leads::is_tied(pet);
        !stays && is_owned_by(world, pet, owner)
    };
    let pets = world.entities().near(from, HEEL_NODES[1]).filter(|(_, it)| follows(it));
    for (id, mut pet) in Vec::from_iter(pets.map(|(id, it)| (id, it.clone()))) {
        (pet.body.position, pet.body.velocity, pet.body.drive) = (position, Vec3::ZERO, Vec2::ZERO);
        pet.path.clear();
        if world.within(dimension, |world| world.entities_mut().spawn(pet).is_ok()) == Some(true) {
            world.cancel_walk(id);
            world.entities_mut().remove(id);
        }
    }
}

pub(super) fn think_as_guard(
    bestiary: &Bestiary,
    combat: &Combat,
    ctx: &mut Ctx,
    creature: Creature,
) {
    let post = ctx.world.entities().get(creature.id).and_then(|it| it.fields.pos(POST));
    let post = post.map_or(creature.place, NodePos::centre);
    if !fight(bestiary, combat, ctx, creature, (post, GUARD_WATCH_NODES)) {
        recover(ctx.world, creature);
        creature.keep_near(ctx.world, post);
    }
}

/// One point of health in five seconds.
fn recover(world: &mut World, creature: Creature) {
    if creature.state.health < creature.species.health.into() && world.one_in(20) {
        creature.update(world, |state| state.health += 1);
    }
}

/// Goes for the nearest monster in that circle that it can see. Returns whether there is one.
fn fight(
    bestiary: &Bestiary,
    combat: &Combat,
    ctx: &mut Ctx,
    creature: Creature,
    (centre, radius): (DVec3, f64),
) -> bool {
    let world = &mut *ctx.world;
    let is_fair = |it: &&Species| {
        it.is_monster() && !it.flies() && !it.swims() && it.behaviour != CreatureBehaviour::Exploder
    };
    let foes = world.entities().near(centre, radius).filter_map(|(id, it)| {
        let place = Some(it.body.position)
            .filter(|it| it.distance(centre) < radius && (it.y - centre.y).abs() < 6.0)?;
        Some((id, place, bestiary.get(&it.kind).filter(is_fair)?.damage))
    });
    let mut foes = Vec::from_iter(foes);
    foes.sort_by(|a, b| a.1.distance(creature.place).total_cmp(&b.1.distance(creature.place)));
    let is_seen = |it: &(_, DVec3, _)| world.has_line(creature.middle(), it.1 + DVec3::Y * 0.4);
    let nearest = foes.into_iter().take(FOES_CONSIDERED).find(is_seen);
    let Some((foe, place, its_damage)) = nearest else { return false };
    let distance = place.distance(creature.place);
    if distance > 3.0 {
        if creature.is_new_second() {
            creature.walk_to(world, place, creature.species.speed);
        }
        return true;
    }
    creature.face(world, place, if distance > 1.3 { creature.species.speed } else { 0.0 });
    if distance < STRIKE_NODES && !creature.is_resting() {
        creature.update(world, |state| state.resting_until = creature.age + 20);
        world.swing(creature.id);
        let cause = Text::key("death-creature").with_item("killer", &creature.species.name);
        combat.hit(
            ctx,
            foe,
            Hit {
                damage: creature.species.damage,
                from: creature.place,
                force: 4.0,
                cause,
                by: None,
            },
        );
        // Monsters hunt only players and villagers, but they do strike back.
        if ctx.world.entities().get(foe).is_some() && ctx.world.one_in(2) {
            ctx.world.swing(foe);
            combat.wound(ctx, creature.id, its_damage as i32);
        }
    }
    true
}

pub(super) fn is_anothers(world: &World, id: EntityId, player: EntityId) -> bool {
    let pet = world.entities().get(id);
    pet.is_some_and(|it| it.fields.contains_key(OWNER) && !is_owned_by(world, it, player))
}

/// Treats tame a pet, and food heals it. Its owner's other clicks have it sit, or come along again.
pub(super) fn handle_pet(world: &mut World, player: EntityId, creature: Creature) -> bool {
    let Some(pet) = world.entities().get(creature.id) else { return false };
    let (is_tame, is_own, sits) = (
        pet.fields.contains_key(OWNER),
        is_owned_by(world, pet, player),
        pet.fields.contains_key(SITTING),
    );
    let is_hurt = creature.state.health < creature.species.health.into();
    let is_treat = creature.species.treats.iter().any(|it| it == world.held_name(player));
    let hint = match (is_tame, is_own) {
        (false, _) if is_treat => {
            eat(world, player, creature);
            creature.update(world, |state| state.treats += 1);
            if creature.state.treats + 1 < TREATS_TO_TAME {
                "pet-wants-more"
            } else {
                tame(world, player, creature)
            }
        }
        (false, _) if animals::feed(world, player, creature) => return true,
        (false, _) => "pet-is-wild",
        (true, _)
            if is_hurt && (is_treat || animals::holds_food(world, player, creature.species)) =>
        {
            eat(world, player, creature);
            creature.update(world, |state| state.health = creature.species.health.into());
            return true;
        }
        (true, false) => "pet-not-yours",
        (true, true) => {
            set_sitting(world, creature, !sits);
            if sits { "pet-follows" } else { "pet-sits" }
        }
    };
    world.hint(player, Text::key(hint));
    true
}

fn eat(world: &mut World, player: EntityId, creature: Creature) {
    drops::use_up_held(world, player);
    world.entities_mut().update(creature.id, Entity::keep);
    world.sound_at("eat", creature.place);
    world.burst_particles("love", creature.place + DVec3::Y, 0.3, 4);
}

/// Returns the key of a hint.
fn tame(world: &mut World, player: EntityId, creature: Creature) -> &'static str {
    let name = world.player(player).map(|it| world.holder_of(&it.name)).unwrap_or_default();
    world.entities_mut().update(creature.id, |pet| pet.fields.set(OWNER, name));
    set_sitting(world, creature, false);
    stats::add(world, player, "tamed", 1);
    "pet-tamed"
}

fn set_sitting(world: &mut World, creature: Creature, sits: bool) {
    let Species { model, texture, saddled_texture, .. } = creature.species;
    creature.face(world, creature.place + DVec3::Z, 0.0);
    creature.call(world, "idle");
    world.entities_mut().update(creature.id, |pet| {
        pet.fields.remove(SITTING);
        pet.fields.extend(sits.then(|| (SITTING.to_owned(), Vec::new())));
        let model = if sits { format!("{model}#sit") } else { model.clone() };
        pet.restyle().figure =
            Figure::Model { model, texture: saddled_texture.as_ref().unwrap_or(texture).clone() };
    });
}

//! A lead has an animal follow a player, or stay by a fence. It is a tool, and is not used up.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use loam_physics::{Flight, Look};
use loam_protocol::{EntityId, Figure, Posture, Text, Visual, VisualModel, VisualShape};
use loam_sim::{Entity, World};
use loam_voxel::NodePos;

use super::creature::Creature;
use crate::util::{FieldsExt, WorldExt, full_name};

pub(crate) const ROPE: &str = "lead_rope";
// An animal has one of these fields, and a rope the last.
const LED_BY: &str = "led_by";
const TIED_TO: &str = "tied_to";
const ANIMAL: &str = "animal";
/// A lead pulls from the first length on, and slips at the second.
const LENGTHS: [f64; 2] = [3.5, 16.0];

/// Takes the animal on the lead, or lets it go.
pub(super) fn toggle(world: &mut World, player: EntityId, creature: Creature) {
    let Some(name) = world.player(player).map(|it| it.name.to_string()) else { return };
    let was_led = world.entities_mut().update(creature.id, |animal| {
        animal.keep();
        animal.fields.remove(TIED_TO);
        let was_led = animal.fields.remove(LED_BY).is_some_and(|it| it == name.as_bytes());
        animal.fields.extend((!was_led).then(|| (LED_BY.to_owned(), name.into_bytes())));
        was_led
    });
    world.sound_at("place_cloth", creature.place);
    world.hint(player, Text::key(if was_led == Some(true) { "lead-off" } else { "lead-on" }));
}

/// Ties all that the player leads to that post.
pub(crate) fn tie(world: &mut World, player: EntityId, post: NodePos) {
    let Some(name) = world.player(player).map(|it| it.name.as_str()) else { return };
    let led = world
        .entities()
        .near(post.centre(), LENGTHS[1])
        .filter(|(_, it)| it.fields.text(LED_BY) == Some(name));
    for id in Vec::from_iter(led.map(|(id, _)| id)) {
        world.entities_mut().update(id, |animal| {
            animal.fields.remove(LED_BY);
            animal.fields.set(TIED_TO, post);
        });
        world.sound_at("place_cloth", post.centre());
    }
}

pub(super) fn is_tied(animal: &Entity) -> bool {
    animal.fields.contains_key(TIED_TO)
}

pub(crate) fn is_post(world: &World, pos: NodePos) -> bool {
    world.is_in(pos, "fence") || world.is_in(pos, "wall")
}

/// The other end of the animal's lead, if that still holds.
fn far_end(world: &World, animal: &Entity) -> Option<DVec3> {
    let post = animal.fields.pos(TIED_TO).filter(|&it| is_post(world, it) || !world.is_active(it));
    let hand = || {
        let name = animal.fields.text(LED_BY)?;
        let mut near = world.players_near(animal.body.position, LENGTHS[1]);
        let (_, player) = near.find(|(_, it)| it.is_present() && it.name.as_str() == name)?;
        Some(player.body.position + DVec3::Y * 0.9)
    };
    post.map(NodePos::centre)
        .or_else(hand)
        .filter(|it| it.distance(animal.body.position) < LENGTHS[1])
}

/// Returns whether the lead is taut, so that the animal does nothing else.
pub(super) fn pull(world: &mut World, creature: Creature) -> bool {
    let is_held = |it: &&Entity| it.fields.contains_key(LED_BY) || is_tied(it);
    let Some(animal) = world.entities().get(creature.id).filter(is_held) else { return false };
    let Some(end) = far_end(world, animal) else {
        world
            .entities_mut()
            .update(creature.id, |it| it.fields.retain(|key, _| key != LED_BY && key != TIED_TO));
        return false;
    };
    let is_own = |it: &Entity| {
        it.fields.number(ANIMAL) == Some(creature.id.0) && it.appearance.figure.visual().is_some()
    };
    if !world.entities().get(EntityId(creature.state.rope)).is_some_and(is_own) {
        let mut rope = Entity::new(full_name(ROPE), figure(Vec3::Z * 0.1), creature.place);
        (rope.body.flight, rope.think_period) = (Flight::ThroughNodes, 1);
        rope.fields.set(ANIMAL, creature.id.0);
        if let Ok(id) = world.entities_mut().spawn(rope) {
            creature.update(world, |state| state.rope = id.0);
        }
    }
    let distance = end.distance(creature.place);
    if distance > LENGTHS[0] {
        creature.face(world, end, creature.species.speed.max(distance as f32 - 1.0));
    }
    distance > LENGTHS[0]
}

/// A rope follows its two ends. One that has been loaded comes back hidden, and goes.
pub(crate) fn stretch_rope(world: &mut World, id: EntityId) {
    let rope = world.entities().get(id).filter(|it| it.appearance.figure.visual().is_some());
    let animal = rope.and_then(|it| world.entities().get(EntityId(it.fields.number(ANIMAL)?)));
    let ends = animal.and_then(|it| {
        Some((it.body.position + DVec3::Y * f64::from(it.body.height) * 0.7, far_end(world, it)?))
    });
    let Some((neck, end)) = ends else {
        world.entities_mut().remove(id);
        return;
    };
    let (way, middle) = ((end - neck).as_vec3(), neck.midpoint(end));
    if rope.is_some_and(|it| it.body.position != middle) {
        world.entities_mut().update(id, |rope| {
            (rope.body.position, rope.look) = (middle, Look::towards(way.with_y(0.0)));
            rope.restyle().figure = figure(way);
        });
    }
}

/// Rounded, so that most ticks change only the pose.
fn figure(way: Vec3) -> Figure {
    let [length, pitch] = [(way.length(), 5.0), (Look::towards(way).pitch(), 30.0)]
        .map(|(it, steps)| (it * steps).round() / steps);
    let scale = Vec3::new(0.04, 0.04, length);
    let model = VisualModel {
        shape: VisualShape::Cube,
        textures: vec!["planks.png".to_owned()],
        scale,
        ..VisualModel::default()
    };
    let posture = Posture { tilt: Quat::from_rotation_x(-pitch), ..Posture::default() };
    Figure::Visual(Arc::new(Visual {
        model: Arc::new(model),
        posture: Arc::new(posture),
        viewers: None,
    }))
}

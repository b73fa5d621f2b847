//! Creatures make room for each other and for players.

use glam::{DVec3, Vec2, Vec3Swizzles};
use loam_sim::World;

use super::creature::Creature;

/// With no player so near, nobody would see, and it is left out.
const SEEN_NODES: f64 = 20.0;
/// In a crowd, only so many others are looked at.
const NEIGHBOURS_MAX: usize = 24;
const PLAYER_WIDTH: f32 = 0.8;
/// In nodes a second, for each node of overlap.
const SHOVE: f32 = 9.0;

pub(super) fn make_room(world: &mut World, creature: Creature) {
    if creature.is_new_second() {
        let is_seen = world.players_near(creature.place, SEEN_NODES).next().is_some();
        if is_seen != creature.state.is_seen {
            creature.update(world, |state| state.is_seen = is_seen);
        }
    }
    if !creature.state.is_seen || !creature.on_ground {
        return;
    }
    let [width, height] = creature.species.size;
    let others = world
        .entities()
        .near(creature.place, 1.5)
        .filter(|(id, it)| *id != creature.id && !it.is_passenger);
    let others = others
        .take(NEIGHBOURS_MAX)
        .filter_map(|(_, it)| Some((it.body.position, it.appearance.size?[0])));
    let players = world
        .players_near(creature.place, 1.5)
        .filter(|(_, it)| it.is_present())
        .take(NEIGHBOURS_MAX);
    let overlap = |(place, its_width): (DVec3, f32)| {
        let away = (creature.place - place).as_vec3();
        let depth = (width + its_width) / 2.0 - away.xz().length();
        // Two in the very same place part by their ids.
        (depth > 0.0 && away.y.abs() < height)
            .then(|| away.xz().normalize_or(Vec2::from_angle(creature.id.0 as f32)) * depth)
    };
    let bodies = others.chain(players.map(|(_, it)| (it.body.position, PLAYER_WIDTH)));
    let push = bodies.filter_map(overlap).sum::<Vec2>();
    if push != Vec2::ZERO {
        let push = (push * SHOVE).clamp_length(1.5, 5.0);
        world.entities_mut().update(creature.id, |it| {
            // One that lies in bed stays there.
            if it.look.pitch().abs() < 1.0 {
                it.body.velocity += push.extend(0.0).xzy();
            }
        });
    }
}

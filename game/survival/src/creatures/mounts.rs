//! An animal that is tamed with food, and ridden once it has a saddle.

use glam::DVec3;
use loam_physics::{Gear, Ride};
use loam_protocol::{EntityId, Figure, Text};
use loam_sim::World;

use super::{Creature, TRUST};
use crate::{
    items::drops,
    util::{WorldExt, full_name, short_name},
};

pub(super) const NAME: &str = "dunhoof";
const TREATS: [&str; 3] = ["apple", "carrot", "wheat"];
/// It is tame after so many.
const TREATS_TO_TAME: i32 = 4;
/// In nodes a second. Each animal has its own.
const SPEEDS: [f32; 2] = [8.5, 11.5];

/// `None` if the use is not one for a steed, and may be another.
pub(crate) fn handle(world: &mut World, player: EntityId, id: EntityId) -> Option<()> {
    let creature = Creature::of(world, id)
        .filter(|it| it.species.name == NAME && !it.is(super::YOUNG_UNTIL))?;
    let held = short_name(world.held_name(player));
    let is_tame = creature.memory[TRUST] >= TREATS_TO_TAME;
    let has_saddle = world.entities().get(id)?.ride.is_some();
    let hint = match (is_tame, held) {
        (false, _) if TREATS.contains(&held) => {
            creature.remember(world, TRUST, creature.memory[TRUST] + 1);
            drops::use_up_held(world, player);
            world.sound_at("eat", creature.place);
            world.burst_particles(
                "love",
                creature.place + DVec3::Y * 1.8,
                0.3,
                1 + 2 * creature.memory[TRUST] as u16,
            );
            if creature.memory[TRUST] + 1 < TREATS_TO_TAME {
                "steed-wants-more"
            } else {
                "steed-needs-saddle"
            }
        }
        (false, _) => "steed-is-wild",
        (true, "saddle") if !has_saddle => {
            let speed = SPEEDS[0] + world.rng.f32() * (SPEEDS[1] - SPEEDS[0]);
            let figure =
                Figure::Model { model: full_name(NAME), texture: format!("{NAME}_saddled.png") };
            world.entities_mut().update(id, |it| {
                it.ride = Some(Ride { gear: Gear::Legs, speed, seat: 1.35 });
                it.restyle().figure = figure;
            });
            drops::use_up_held(world, player);
            world.sound_at("mount", creature.place);
            "steed-saddled"
        }
        (true, _) if has_saddle || held == "apple" => return None,
        (true, _) => "steed-needs-saddle",
    };
    world.hint(player, Text::key(hint));
    Some(())
}

//! Fishing: a float is cast onto water, and must be reeled in while a fish pulls at it.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_physics::{Flight, Look};
use loam_protocol::{EntityId, Figure, Text, Visual, VisualModel, VisualShape};
use loam_sim::{Entity, World};
use loam_voxel::NodePos;

use super::drops::{self, DropTables};
use crate::{
    progress::{experience, stats},
    util::{PerPlayer, SECOND, WorldExt, full_name},
};

pub(crate) const FLOAT: &str = "float";
const CAST_NODES: f64 = 20.0;
/// The line breaks beyond this.
const LINE_NODES: f64 = 32.0;
const WAIT_TICKS: std::ops::Range<u64> = 5 * SECOND..18 * SECOND;
const BITE_TICKS: u64 = 30;
/// Water this deep has the catch of `loot:deep_water`.
const DEEP_NODES: i32 = 6;

#[derive(Default)]
pub(crate) struct Fishing(PerPlayer<Option<Line>>);

#[derive(Clone, Copy)]
struct Line {
    float: EntityId,
    water: NodePos,
    /// The game time of the next bite.
    bite_at: u64,
}

fn surface(water: NodePos) -> DVec3 {
    water.centre() + DVec3::Y * 0.55
}

fn next_bite(world: &mut World, id: EntityId) -> u64 {
    let lure = world.held_rating(id, "lure").clamp(0, 80).unsigned_abs();
    world.game_time() + world.rng.u64(WAIT_TICKS) * u64::from(100 - lure) / 100
}

impl Fishing {
    /// Casts, or reels in.
    pub(crate) fn use_rod(&self, tables: &DropTables, world: &mut World, id: EntityId) {
        match self.0.with(id, Option::take) {
            Some(line) => reel_in(tables, world, id, line),
            None => {
                let line = cast(world, id);
                self.0.with(id, |own| *own = line);
            }
        }
    }

    /// A float that no line holds, as after a restart, goes.
    pub(crate) fn think(&self, world: &mut World, float: EntityId) {
        let line_of = |id| Some((id, self.0.get(id)?.filter(|it| it.float == float)?));
        let is_held = |&(id, line): &(EntityId, Line)| {
            world.held_rating(id, "rod") > 0
                && world
                    .position_of(id)
                    .is_some_and(|it| it.distance(surface(line.water)) < LINE_NODES)
        };
        let found = self.0.find(|line| line.is_some_and(|it| it.float == float)).and_then(line_of);
        let Some((id, line)) = found.filter(is_held) else {
            found.inspect(|&(id, _)| self.forget(id));
            world.entities_mut().remove(float);
            return;
        };
        let (now, place) = (world.game_time(), surface(line.water));
        let dip = if (line.bite_at..line.bite_at + BITE_TICKS).contains(&now) { 0.45 } else { 0.0 };
        world.entities_mut().update(float, |it| it.body.position = place - DVec3::Y * dip);
        if now == line.bite_at {
            world.sound_at("splash", place);
            world.hint(id, Text::key("rod-bite"));
            world.burst_particles("bubble", place + DVec3::Y * 0.2, 0.3, 10);
        } else if now >= line.bite_at + BITE_TICKS {
            let bite_at = next_bite(world, id);
            self.0.with(id, |own| *own = Some(Line { bite_at, ..line }));
        }
    }

    pub(crate) fn forget(&self, id: EntityId) {
        self.0.forget(id);
    }
}

fn cast(world: &mut World, id: EntityId) -> Option<Line> {
    let player = world.player(id)?;
    let (terrain, eye, ahead) = (world.terrain(), player.body.eye(), player.look.direction());
    // A cast that meets nothing comes down.
    let hit = terrain.first_wet_or_pointable(eye, ahead, CAST_NODES).or_else(|| {
        let top = eye + ahead.as_dvec3() * CAST_NODES / 2.0;
        terrain.first_wet_or_pointable(top, Vec3::NEG_Y, CAST_NODES)
    });
    let Some(water) = hit.map(|it| it.pos).filter(|&it| world.name_at(it) == "water_source") else {
        world.hint(id, Text::key("rod-needs-water"));
        return None;
    };
    let shape = VisualShape::Item { stack: Stack::new(full_name(FLOAT), 1), is_held: false };
    let model = VisualModel { shape, scale: Vec3::splat(0.6), ..VisualModel::default() };
    let visual = Visual { model: model.into(), posture: Default::default(), viewers: None };
    let mut float = Entity::new(full_name(FLOAT), Figure::Visual(visual.into()), surface(water));
    float.look = Look::new(player.look.yaw(), 0.0);
    (float.body.flight, float.think_period) = (Flight::ThroughNodes, 1);
    world.sound_at("bow", surface(water));
    Some(Line {
        float: world.entities_mut().spawn(float).ok()?,
        water,
        bite_at: next_bite(world, id),
    })
}

fn reel_in(tables: &DropTables, world: &mut World, id: EntityId, line: Line) {
    let was_there = world.entities_mut().remove(line.float).is_some();
    if !was_there || !(line.bite_at..line.bite_at + BITE_TICKS).contains(&world.game_time()) {
        return;
    }
    let is_deep =
        (1..DEEP_NODES).all(|down| world.name_at(line.water.offset(0, -down, 0)) == "water_source");
    let table = if is_deep { "loot:deep_water" } else { "loot:water" };
    // The list goes from rare to common, and only one thing is on the hook.
    if let Some(catch) = tables.roll(world, table).into_iter().flatten().next() {
        drops::hand_to(world, id, catch);
        stats::add(world, id, "caught", 1);
    }
    world.sound_at("splash", surface(line.water));
    experience::earn(world, id, 2, surface(line.water));
    drops::wear_held(world, id);
}

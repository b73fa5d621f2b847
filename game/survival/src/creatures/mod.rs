//! Animals, monsters and villagers. The kinds are data, in `content/creatures/`; each has one of the behaviours here.

mod animals;
mod creature;
mod flying;
pub(crate) mod house;
mod monsters;
mod mounts;
pub(crate) mod raiders;
pub(crate) mod spawning;
pub(crate) mod species;
pub(crate) mod villagers;

use std::rc::Rc;

use glam::DVec3;
use loam_items::Stack;
use loam_protocol::{EntityId, Event, Sound};
use loam_sim::{Audience, Ctx, World};

use self::{creature::Creature, monsters::Monsters, species::Bestiary};
use crate::{
    combat::{explosions::Explosions, hits::Combat},
    content::{CreatureBehaviour, Species},
    items::drops::{self, DropTables},
    nodes::kinds::NodeKinds,
    util::{WorldExt, full_name},
};

pub(crate) struct Creatures {
    bestiary: Rc<Bestiary>,
    nodes: Rc<NodeKinds>,
    combat: Rc<Combat>,
    monsters: Monsters,
}

impl Creatures {
    pub(crate) fn new(
        bestiary: Rc<Bestiary>,
        nodes: Rc<NodeKinds>,
        combat: Rc<Combat>,
        explosions: Rc<Explosions>,
    ) -> Self {
        let monsters = Monsters::new(Rc::clone(&nodes), Rc::clone(&combat), explosions);
        Self { bestiary, nodes, combat, monsters }
    }

    pub(crate) fn think(&self, ctx: &mut Ctx, id: EntityId, species: &Species) {
        let Some(entity) = ctx.world.entities().get(id) else { return };
        let (creature, has_saddle) = (Creature::new(id, entity, species), entity.ride.is_some());
        if creature.is_new_second() {
            let harmful =
                ctx.world.terrain().harm_in(&entity.body.aabb()).filter(|_| !species.fireproof);
            self.combat.wound(ctx, id, harmful.map_or(0, |def| def.damage_per_s).into());
            if ctx.world.entities().get(id).is_none() {
                return;
            }
            if ctx.world.one_in(14) {
                creature.call(ctx.world, "idle");
            }
        }
        match species.behaviour {
            CreatureBehaviour::Animal | CreatureBehaviour::Mount => {
                if !has_saddle || creature.is_afraid() {
                    animals::think(ctx.world, creature);
                } else if creature.is_walking {
                    // A saddled animal waits where it was left.
                    creature.face(ctx.world, creature.place + DVec3::Z, 0.0);
                }
            }
            CreatureBehaviour::Villager => {
                villagers::think(&self.nodes, &self.bestiary, ctx, creature)
            }
            CreatureBehaviour::Drifter => flying::hover(ctx.world, creature, None),
            CreatureBehaviour::Melee
            | CreatureBehaviour::Archer
            | CreatureBehaviour::Leaper
            | CreatureBehaviour::Exploder
            | CreatureBehaviour::Spitter
            | CreatureBehaviour::Teleporter => self.monsters.think(ctx, creature),
        }
    }
}

/// A player uses what they hold on the creature. Returns whether that tamed, saddled or fed it.
pub(crate) fn handle(world: &mut World, player: EntityId, id: EntityId, species: &Species) -> bool {
    let Some(entity) = world.entities().get(id) else { return false };
    let creature = Creature::new(id, entity, species);
    match species.behaviour {
        CreatureBehaviour::Mount => {
            mounts::tame_or_saddle(world, player, creature)
                || animals::feed(world, player, creature)
        }
        CreatureBehaviour::Animal => animals::feed(world, player, creature),
        _ => false,
    }
}

pub(crate) fn wound(
    tables: &DropTables,
    world: &mut World,
    id: EntityId,
    species: &Species,
    damage: i32,
) {
    let Some(entity) = world.entities().get(id) else { return };
    let (creature, has_saddle) = (Creature::new(id, entity, species), entity.ride.is_some());
    creature.call(world, "hurt");
    if damage < creature.state.health {
        creature.update(world, |state| {
            state.health -= damage;
            state.afraid_until = creature.age + 80;
        });
        let near = Audience::Near { point: creature.place, range: Sound::RANGE, except: None };
        return world.send(near, Event::EntityHurt(id));
    }
    world.entities_mut().remove(id);
    let place = creature.place + DVec3::Y * 0.3;
    drops::scatter(world, place, has_saddle.then(|| Stack::new(full_name("saddle"), 1)));
    world.burst_particles("smoke", creature.place + DVec3::Y * 0.5, 0.4, 10);
    if let Some(stacks) = tables.roll(world, &species.name).filter(|_| !creature.is_young()) {
        drops::scatter(world, place, stacks);
    }
}

//! Animals, monsters and villagers. The kinds are data, in `content/creatures/`; each has one of the behaviours here.

pub(crate) mod allies;
mod animals;
mod birds;
mod colossus;
mod creature;
mod flying;
pub(crate) mod house;
mod jostling;
pub(crate) mod leads;
mod monsters;
mod mounts;
pub(crate) mod raiders;
pub(crate) mod spawning;
pub(crate) mod species;
mod swimming;
pub(crate) mod villagers;

use std::rc::Rc;

use glam::DVec3;
use loam_items::Stack;
use loam_protocol::{EntityId, Event, Sound, Text};
use loam_sim::{Audience, Ctx, Player, Role, World};

use self::{creature::Creature, monsters::Monsters, species::Bestiary};
use crate::{
    combat::{explosions::Explosions, hits::Combat},
    content::{CreatureBehaviour, Species, statistics::SLAIN_PREFIX},
    items::drops::{self, DropTables},
    nodes::kinds::NodeKinds,
    progress::{experience, stats},
    util::{FieldsExt, WorldExt, bare_name, full_name},
};

/// The field of a creature that keeps to one place, and never vanishes.
pub(crate) const POST: &str = "post";
/// With no player this near, a monster, a fish or a bird soon vanishes.
const KEEP_NODES: f64 = 40.0;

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
            let is_stranded =
                species.swims() && !swimming::is_in_water(ctx.world, creature.middle());
            self.combat.wound(
                ctx,
                id,
                harmful.map_or(is_stranded.into(), |def| def.damage_per_s).into(),
            );
            if ctx.world.entities().get(id).is_none() {
                return;
            }
            if ctx.world.one_in(14) {
                creature.call(ctx.world, "idle");
            }
        }
        let is_pulled = leads::pull(ctx.world, creature);
        jostling::make_room(ctx.world, creature);
        match species.behaviour {
            _ if is_pulled => {}
            CreatureBehaviour::Fish | CreatureBehaviour::Bird
                if is_forgotten(ctx.world, creature) =>
            {
                ctx.world.entities_mut().remove(id);
            }
            CreatureBehaviour::Fish => swimming::think_as_fish(ctx.world, creature),
            CreatureBehaviour::Bird => birds::think(ctx.world, creature),
            CreatureBehaviour::Pet => {
                allies::think_as_pet(&self.bestiary, &self.combat, ctx, creature)
            }
            CreatureBehaviour::Guard => {
                allies::think_as_guard(&self.bestiary, &self.combat, ctx, creature)
            }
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
            | CreatureBehaviour::Lurker
            | CreatureBehaviour::Swooper
            | CreatureBehaviour::Colossus
            | CreatureBehaviour::Teleporter => self.monsters.think(&self.bestiary, ctx, creature),
        }
    }
}

/// Whether it vanishes now. One with a name stays, and so does any in a force-loaded area while nobody is in the world.
fn is_forgotten(world: &mut World, creature: Creature) -> bool {
    let plays = |(_, player): (_, &Player)| player.role() != Role::Observer;
    world.one_in(40)
        && world.entities().get(creature.id).is_some_and(|it| it.appearance.name_tag.is_none())
        && !world.players_near(creature.place, KEEP_NODES).any(plays)
        && world.players().any(plays)
}

/// Names a creature, or takes it on a lead. Returns whether the item in hand does either.
pub(crate) fn use_tack(
    world: &mut World,
    player: EntityId,
    id: EntityId,
    species: &Species,
) -> bool {
    use CreatureBehaviour as B;
    let Some(creature) = world.entities().get(id).map(|it| Creature::new(id, it, species)) else {
        return false;
    };
    let leads = world.held_rating(player, "lead") > 0
        && matches!(species.behaviour, B::Animal | B::Mount | B::Pet);
    if !leads && world.held_rating(player, "names") == 0 {
        return false;
    }
    match world.player(player).and_then(|it| Text::title_of(it.held()?)) {
        _ if !world.admits(player, loam_voxel::NodePos::containing(creature.place)) => {}
        _ if allies::is_anothers(world, id, player) => {
            world.hint(player, Text::key("pet-not-yours"))
        }
        _ if leads => leads::toggle(world, player, creature),
        Some(Text::Plain(name)) => {
            world.entities_mut().update(id, |entity| entity.restyle().name_tag = Some(name));
            drops::use_up_held(world, player);
            creature.call(world, "idle");
        }
        _ => world.hint(player, Text::key("tag-is-blank")),
    }
    true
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
        CreatureBehaviour::Pet => allies::handle_pet(world, player, creature),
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
    by: Option<EntityId>,
) {
    let Some(entity) = world.entities().get(id) else { return };
    let (creature, has_saddle) = (Creature::new(id, entity, species), entity.ride.is_some());
    if by.is_some_and(|it| allies::is_owned_by(world, entity, it)) {
        return;
    }
    creature.call(world, "hurt");
    if species.behaviour == CreatureBehaviour::Colossus {
        world.entities_mut().update(id, |entity| entity.body.velocity = glam::Vec3::ZERO);
    }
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
    if creature.is_young() {
        return;
    }
    let luck = by.map_or(0, |killer| world.held_rating(killer, "luck"));
    let stacks = tables.roll_with_luck(world, &species.name, luck);
    drops::scatter(world, place, stacks.into_iter().flatten());
    if let Some(killer) = by {
        stats::add(world, killer, "slain", 1);
        stats::add(world, killer, &format!("{SLAIN_PREFIX}{}", species.name), 1);
        let points = if species.is_monster() { species.health / 4 } else { 1 };
        experience::earn(world, killer, points.max(1) as u32, place);
    }
}

/// Shears or milks a creature, if the list `loot:CREATURE_ITEM` says that the item in hand can. Returns whether it does.
pub(crate) fn harvest(
    tables: &DropTables,
    world: &mut World,
    player: EntityId,
    id: EntityId,
    species: &Species,
) -> bool {
    const FIELD: &str = "harvested_at";
    const REGROWTH_TICKS: u32 = 6000;
    let Some(entity) = world.entities().get(id) else { return false };
    let (creature, last) = (Creature::new(id, entity, species), entity.fields.number(FIELD));
    let (age, item) = (entity.age, world.held_name(player).to_owned());
    let [kind, tool] = [&species.name, &item].map(|it| bare_name(it));
    let Some(stacks) = tables.roll(world, &format!("loot:{kind}_{tool}")) else { return false };
    if creature.is_young() || last.is_some_and(|it| age.saturating_sub(it) < REGROWTH_TICKS) {
        world.hint(player, Text::key("creature-not-ready"));
    } else if world.admits(player, loam_voxel::NodePos::containing(creature.place)) {
        world.entities_mut().update(id, |entity| entity.fields.set(FIELD, age));
        creature.call(world, "idle");
        if world.registry.items.def(&item).is_some_and(|it| it.uses > 0) {
            drops::wear_held(world, player);
        } else {
            drops::use_up_held(world, player);
        }
        stacks.into_iter().for_each(|stack| drops::hand_to(world, player, stack));
    }
    true
}

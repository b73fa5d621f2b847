//! Which of the game's kinds an entity is, and what a hit does to it.

use std::rc::Rc;

use loam_protocol::{EntityId, Text};
use loam_sim::{Blow, Ctx, Entity, World};
use rustc_hash::FxHashMap;

use crate::{
    combat::{
        fireballs,
        hits::{Combat, Targets},
        projectiles,
    },
    content::Species,
    creatures::{self, raiders, species::Bestiary},
    dragon,
    items::{drops::DropTables, fishing},
    nodes::{displays, falling, kegs},
    util::full_name,
    vehicles, weather,
};

pub(super) struct EntityKinds {
    bestiary: Rc<Bestiary>,
    tables: Rc<DropTables>,
    /// The kinds that are no creatures, by full name.
    others: FxHashMap<String, EntityKind<'static>>,
}

#[derive(Clone, Copy)]
pub(super) enum EntityKind<'a> {
    Creature(&'a Species),
    FallingNode,
    LitKeg,
    Projectile,
    Fireball,
    Float,
    Display,
    Rope,
    Lightning,
    Vehicle,
    Dragon,
    Crystal,
}

impl EntityKinds {
    pub(super) fn new(bestiary: Rc<Bestiary>, tables: Rc<DropTables>) -> Self {
        let others = [
            (falling::KIND, EntityKind::FallingNode),
            (kegs::KIND, EntityKind::LitKeg),
            (projectiles::KIND, EntityKind::Projectile),
            (fireballs::KIND, EntityKind::Fireball),
            (weather::BOLT_KIND, EntityKind::Lightning),
            (fishing::FLOAT, EntityKind::Float),
            (displays::KIND, EntityKind::Display),
            (creatures::leads::ROPE, EntityKind::Rope),
            (vehicles::BOAT, EntityKind::Vehicle),
            (vehicles::CART, EntityKind::Vehicle),
            (dragon::KIND, EntityKind::Dragon),
            (dragon::CRYSTAL, EntityKind::Crystal),
        ];
        let others = others.into_iter().map(|(name, kind)| (full_name(name), kind)).collect();
        Self { bestiary, tables, others }
    }

    /// Returns `None` for an entity that has gone, a dropped item, or an entity of another game.
    #[inline]
    pub(super) fn of(&self, world: &World, id: EntityId) -> Option<EntityKind<'_>> {
        let name = &*world.entities().get(id)?.kind;
        self.bestiary.get(name).map(EntityKind::Creature).or_else(|| self.others.get(name).copied())
    }
}

impl Targets for EntityKinds {
    fn is_peaceful(&self, entity: &Entity) -> bool {
        self.bestiary.get(&entity.kind).is_some_and(|species| !species.is_monster())
    }

    fn are_allies(&self, one: &Entity, other: &Entity) -> bool {
        raiders::target_of(one).is_some() && raiders::target_of(other).is_some()
    }

    fn wound(
        &self,
        combat: &Combat,
        ctx: &mut Ctx,
        id: EntityId,
        damage: i32,
        by: Option<EntityId>,
    ) {
        let Some(kind) = self.of(ctx.world, id) else {
            // It may be a mod's.
            let from = ctx.world.position_of(by.unwrap_or(id)).unwrap_or_default();
            let blow = Blow::new(damage as f32, from, Text::key("death-other"));
            return ctx.strike(id, &Blow { by, ..blow });
        };
        match kind {
            EntityKind::Creature(species) => {
                creatures::wound(&self.tables, ctx.world, id, species, damage, by)
            }
            EntityKind::Vehicle => vehicles::break_up(ctx.world, id),
            EntityKind::Dragon => dragon::wound(ctx.world, id, damage),
            EntityKind::Crystal => dragon::burst_crystal(combat, ctx, id),
            EntityKind::FallingNode
            | EntityKind::LitKeg
            | EntityKind::Projectile
            | EntityKind::Fireball
            | EntityKind::Float
            | EntityKind::Display
            | EntityKind::Rope
            | EntityKind::Lightning => {}
        }
    }
}

//! The kinds of creature by name, and making an entity of one.

use glam::DVec3;
use loam_physics::Flight;
use loam_protocol::Figure;
use loam_sim::{DimensionId, Entity, EntityState};
use rustc_hash::FxHashMap;

use super::creature::{CreatureState, THINK_PERIOD};
use crate::content::{Catalog, CreatureBehaviour, Species};

pub(crate) struct Bestiary {
    /// In the order of their definition.
    all: Vec<Species>,
    indices: FxHashMap<String, usize>,
}

impl Bestiary {
    pub(crate) fn new(catalog: &Catalog) -> Self {
        let all = catalog.creatures.clone();
        Self { indices: all.iter().map(|species| species.name.clone()).zip(0..).collect(), all }
    }

    /// Takes a full name, such as an entity's kind.
    #[inline]
    pub(crate) fn get(&self, kind: &str) -> Option<&Species> {
        self.indices.get(kind).map(|&index| &self.all[index])
    }

    pub(crate) fn is_monster(&self, entity: &Entity) -> bool {
        self.get(&entity.kind).is_some_and(Species::is_monster)
    }

    pub(crate) fn fits_a_vehicle(&self, entity: &Entity) -> bool {
        let fits = |species: &Species| {
            use CreatureBehaviour as B;
            let is_unfit = matches!(species.behaviour, B::Mount | B::Bird | B::Colossus);
            !species.flies() && !species.swims() && !species.person && !is_unfit
        };
        self.get(&entity.kind).is_some_and(fits) && !entity.is_passenger
    }

    /// The kinds that appear by themselves in that dimension.
    pub(super) fn spawning_in(&self, dimension: DimensionId) -> impl Iterator<Item = &Species> {
        self.all.iter().filter(move |species| species.spawns && species.dimension.id() == dimension)
    }
}

pub(crate) fn make(species: &Species, place: DVec3) -> Entity {
    let figure = Figure::Model { model: species.model.clone(), texture: species.texture.clone() };
    let mut entity = Entity::new(&*species.name, figure, place);
    entity.think_period = THINK_PERIOD;
    entity.state = EntityState::new(CreatureState {
        health: species.health.into(),
        ..CreatureState::default()
    });
    // Narrower than a node, or it would not fit the paths that are found for it.
    let [width, height] = species.body_size.unwrap_or([species.size[0].min(0.8), species.size[1]]);
    (entity.body.width, entity.body.height, entity.body.friction) = (width, height, 24.0);
    entity.body.flight =
        if species.flies() || species.swims() { Flight::AmongNodes } else { Flight::None };
    let appearance = entity.restyle();
    (appearance.size, appearance.scale) = (Some(species.size), species.scale);
    appearance.held.clone_from(&species.held);
    entity
}

//! As whom and where a command runs.

use glam::DVec3;
use loam_physics::Look;
use loam_protocol::EntityId;

use crate::{map::DimensionId, world::World};

/// All that `execute` can change. Privileges are no part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scope {
    /// Who `@s` is.
    pub executor: Option<EntityId>,
    pub dimension: DimensionId,
    pub origin: DVec3,
    pub look: Look,
}

impl Scope {
    /// Where the player stands; with none, the spawn point.
    pub fn of(world: &World, player: Option<EntityId>) -> Self {
        let at_spawn = Self {
            executor: player,
            dimension: DimensionId::OVERWORLD,
            origin: world.spawn.position,
            look: world.spawn.look,
        };
        player.map_or(at_spawn, |id| at_spawn.at(world, id))
    }

    pub(crate) fn at(self, world: &World, id: EntityId) -> Self {
        let of_player = world.player(id).map(|it| (it.dimension, it.body.position, it.look));
        let of_entity = || {
            world.dimensions().find_map(|there| {
                there.entities.get(id).map(|it| (there.id(), it.body.position, it.look))
            })
        };
        of_player.or_else(of_entity).map_or(self, |(dimension, origin, look)| Self {
            dimension,
            origin,
            look,
            ..self
        })
    }
}

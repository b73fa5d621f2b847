//! What is saved of a player.

use glam::{DVec3, Vec3};
use loam_items::Inventory;
use loam_physics::{Look, Mobility};
use loam_protocol::{Abilities, PlayerName, Vitals};

use crate::{entities::Entity, map::DimensionId, metadata::Fields};

/// Where a player's feet are put, and which way they look.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SpawnPoint {
    pub position: DVec3,
    pub look: Look,
}

/// What is saved of a player, in one world.
#[derive(Clone, Debug, PartialEq)]
pub struct PlayerRecord {
    pub name: PlayerName,
    pub dimension: DimensionId,
    pub mount: Option<Entity>,
    pub position: DVec3,
    /// This and `fallen` are saved so that leaving does not break a fall.
    pub velocity: Vec3,
    pub fallen: f32,
    pub flying: bool,
    pub look: Look,
    pub mobility: Mobility,
    pub abilities: Abilities,
    pub vitals: Vitals,
    pub inventory: Inventory,
    pub selected: u8,
    pub fields: Fields,
}

impl PlayerRecord {
    pub fn newcomer(name: PlayerName, spawn: SpawnPoint) -> Self {
        Self {
            name,
            dimension: DimensionId::OVERWORLD,
            mount: None,
            position: spawn.position,
            velocity: Vec3::ZERO,
            fallen: 0.0,
            flying: false,
            look: spawn.look,
            mobility: Mobility::default(),
            abilities: Abilities::default(),
            vitals: Vitals::FULL,
            inventory: Inventory::for_player(),
            selected: 0,
            fields: Fields::new(),
        }
    }
}

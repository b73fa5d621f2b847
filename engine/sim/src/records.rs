//! What is saved of a world and of a player, beside the blocks.

use glam::{DVec3, Vec3};
use loam_items::Inventory;
use loam_physics::{Look, Mobility};
use loam_protocol::{Abilities, PlayerName, Vitals};
use loam_voxel::{NameTable, Region};

use crate::{Border, Climate, DimensionId, Entity, Fields, ScriptRecord};

/// What a save point holds of the world as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldState {
    pub names: NameTable,
    /// Ticks since the world began.
    pub game_time: u64,
    /// Ticks since the last midnight; `None` in a world that has never run.
    pub day_time: Option<u32>,
    pub spawn: Option<SpawnPoint>,
    pub climate: Climate,
    pub storage: Fields,
    /// How many lines the audit log has ever had, and how many rollbacks there have been.
    pub deeds: u64,
    pub rollbacks: u32,
    pub scripts: ScriptRecord,
    /// In the order of their ids.
    pub dimensions: Vec<DimensionState>,
}

/// What is saved of a dimension, beside its blocks.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DimensionState {
    pub name: String,
    pub force_loaded: Vec<Region>,
    pub border: Border,
    /// Entities whose block is not loaded yet, and so cannot hold them.
    pub strays: Vec<Entity>,
}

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
    /// With `fallen`, so that leaving does not break a fall.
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

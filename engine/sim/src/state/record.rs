//! What is saved of a world, beside its blocks and its players.

use loam_voxel::NameTable;

use super::{GameRules, Rows, ScriptRecord, TimedCommands, WeatherCycle};
use crate::{dimension::DimensionState, metadata::Fields, players::SpawnPoint};

/// What a save point holds of the world as a whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldState {
    pub names: NameTable,
    /// Ticks since the world began.
    pub game_time: u64,
    /// Ticks since the last midnight; `None` in a world that has never run.
    pub day_time: Option<u32>,
    pub spawn: Option<SpawnPoint>,
    pub weather: WeatherCycle,
    pub rules: GameRules,
    pub timed_commands: TimedCommands,
    pub storage: Fields,
    /// Stored one to a key, apart from the rest.
    pub rows: Rows,
    /// How many lines the audit log has ever had, and how many rollbacks there have been.
    pub audit_entries: u64,
    pub rollbacks: u32,
    pub scripts: ScriptRecord,
    /// The dimensions, in the order of their ids.
    pub dimensions: Vec<DimensionState>,
}

//! A room's statistics, as the `stats` command and the metrics report them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What the `stats` command prints, as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    pub players: usize,
    /// Over the ticks since `stats reset`, and the last 12,000 at most.
    #[serde(flatten)]
    pub ticks: TickTimes,
    /// The mean time of each part of the tick.
    pub phase_ms: BTreeMap<String, f64>,
    /// What the room is giving up to keep its tick on time.
    pub overload: Overload,
    /// The most that it has given up since it opened.
    pub overload_max: Overload,
    pub entities: usize,
    pub blocks_loaded: usize,
    pub block_memory_bytes: usize,
    pub unsaved_bytes: usize,
    pub blocks_read: u64,
    pub chunks_generated: u64,
    pub save_points: u64,
    /// Blocks written for each reason. One write may have several.
    pub saves_by_reason: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TickTimes {
    pub ticks_measured: usize,
    pub ticks_per_s: f64,
    pub tick_ms_mean: f64,
    pub tick_ms_p50: f64,
    pub tick_ms_p95: f64,
    pub tick_ms_p99: f64,
    pub tick_ms_max: f64,
}

/// What an overloaded room gives up. Each step includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Overload {
    #[default]
    None,
    /// New land is made only where a player is about to need it.
    Generation,
    /// Land is sent only within 64 nodes.
    ViewRange,
    /// Entities are shown only within 32 to 64 nodes.
    FarEntities,
}

/// The least of the `sorted` values that `share` of all do not exceed: the nearest-rank percentile.
pub fn percentile_of_sorted(share: f64, sorted: &[f64]) -> Option<f64> {
    sorted.get(((sorted.len() as f64 * share).ceil() as usize).saturating_sub(1)).copied()
}

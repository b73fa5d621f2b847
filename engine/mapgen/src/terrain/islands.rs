//! The terrain stage of [`Terrain::Islands`](crate::Terrain::Islands).

use crate::{Kernels, Noise, NoiseParams, TERRAIN_HEIGHT_MAX, noise::fractal::Area};

/// The y of the topmost ground in the level middle of the central island.
pub const ISLAND_LEVEL: i32 = 16;
/// Distances from the origin, in nodes: to the edge of that level ground, to the island's shore,
/// and to the far side of the gulf.
const LEVEL_RADIUS: f32 = 42.0;
const SHORE_RADIUS: f32 = 70.0;
const GULF_RADIUS: f32 = 100.0;
/// The outer islands lie this much higher, so that biomes can tell them apart.
const OUTER_RISE: f32 = 22.0;

pub(crate) struct IslandShaper([Noise; 4]);

impl IslandShaper {
    pub(crate) fn new(seed: u64, kernels: Kernels) -> Self {
        let noise = |spread, key, octaves| {
            Noise::new_unchecked(
                seed,
                NoiseParams::new(0.0, 1.0, spread, key, octaves, 0.5),
                kernels,
            )
        };
        Self([noise(72, 311, 3), noise(36, 4999, 2), noise(7, 1297, 1), noise(260, 7717, 1)])
    }

    /// For each node column, the y of its lowest stone and the y just above its highest.
    pub(crate) fn spans(&self, area: Area) -> Vec<[i32; 2]> {
        let [mass, hills, roots, rise] = self.0.map(|noise| noise.field(area));
        let span = |at: usize| {
            let [x, z] = [
                area.x + (at % area.edge) as i32 * area.step,
                area.z + (at / area.edge) as i32 * area.step,
            ];
            let distance = (x as f32 * x as f32 + z as f32 * z as f32).sqrt();
            // From 0 at a shore to about 1 in the middle.
            let (inland, level) = if distance < GULF_RADIUS {
                let roughness = ((distance - LEVEL_RADIUS) / 12.0).clamp(0.0, 1.0);
                (1.0 - distance / (SHORE_RADIUS + 7.0 * mass[at]), 2.0 * hills[at] * roughness)
            } else {
                let gulf = (1.0 - (distance - GULF_RADIUS) / 30.0).max(0.0);
                (0.6 * (mass[at] - 0.3) - gulf, OUTER_RISE + 5.0 * rise[at] + 2.5 * hills[at])
            };
            if inland <= 0.0 {
                return [-TERRAIN_HEIGHT_MAX; 2];
            }
            let rim = (1.0 - inland * 9.0).max(0.0);
            let top = ISLAND_LEVEL + (level - 3.0 * rim * rim).round() as i32;
            let depth = (12.0 * inland.sqrt() + 30.0 * inland) * (1.0 + 0.3 * roots[at]);
            [top - depth as i32, top + 1]
        };
        (0..area.len()).map(span).collect()
    }
}

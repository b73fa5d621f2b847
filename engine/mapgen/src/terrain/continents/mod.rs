//! The terrain stage of [`Terrain::Continents`](crate::Terrain::Continents).
//!
//! The ground is the lowest of the sides of all valleys near it, so a ridge stands wherever two of them meet.

mod drainage;
mod outline;

use std::sync::{Arc, OnceLock};

use glam::{IVec2, Vec2};

use self::{
    drainage::{Drainage, VALLEY_REACH, Valley},
    outline::{Outline, SQUARE_EDGE, square_at},
};
use crate::{
    Kernels, Noise, NoiseParams, Random,
    cache::Cache,
    noise::{fractal::Area, kernels::lerp},
    terrain::relief::Relief,
};

/// Enough for far land at its greatest range.
const CACHED_CONTINENTS_MAX: usize = 24;
/// A valley's sides steepen from this distance, and end at the next, by when they are higher than any other's.
const SIDE_BEND: f32 = 52.0;
const SIDE_REACH: f32 = 96.0;
/// Valleys wind by up to so many nodes.
const WINDING_MAX: f32 = 24.0;
/// Dry ground is at least so high over the sea, which keeps it from being a beach.
const BANK_HEIGHT: f32 = 3.2;
const RIVER_DEPTH_MAX: f32 = 5.0;
/// Where the land has benches, the height of each.
const BENCH_HEIGHT: f32 = 17.0;
/// Only a cliff so near a valley's floor is undercut. Summits are further off, and would be left floating.
const UNDERCUT_REACH: f32 = 22.0;

pub(crate) struct ContinentShaper {
    outline: Outline,
    winding: [Noise; 2],
    roughness: Noise,
    /// High where the land has benches and the coast has cliffs.
    hardness: Noise,
    undercuts: Noise,
    sea_level: i32,
    random: Random,
    drainages: Cache<Drainage>,
    /// The place on the map of continents that the world has for its origin.
    home: OnceLock<IVec2>,
}

/// For each node column: the lowest valley side so far, and the distance to the nearest valley.
struct Sides {
    heights: Vec<f32>,
    distances: Vec<f32>,
}

impl ContinentShaper {
    pub(crate) fn new(seed: u64, sea_level: i32, kernels: Kernels) -> Self {
        let noise = |scale, spread, key, octaves, persistence| {
            let params = NoiseParams::new(0.0, scale, spread, key, octaves, persistence);
            Noise::new_unchecked(seed, params, kernels)
        };
        Self {
            outline: Outline::new(seed, kernels),
            winding: [5_000_011, 6_000_011].map(|key| noise(WINDING_MAX / 1.3, 76, key, 2, 0.3)),
            roughness: noise(1.0, 170, 7_000_003, 6, 0.52),
            hardness: noise(1.0, 1300, 8_000_009, 2, 0.4),
            undercuts: noise(1.0, 19, 9_000_011, 1, 0.0),
            sea_level,
            random: Random::new(seed, "drainage"),
            drainages: Cache::new(CACHED_CONTINENTS_MAX),
            home: OnceLock::new(),
        }
    }

    pub(crate) fn clear_cache(&self) {
        self.drainages.clear();
    }

    fn drainage(&self, square: IVec2) -> Arc<Drainage> {
        self.drainages.get(square, || Drainage::new(square, &self.outline, self.random))
    }

    pub(crate) fn relief(&self, area: Area) -> Relief {
        let home = *self.home.get_or_init(|| self.drainage(IVec2::ZERO).home());
        let area = Area { x: area.x + home.x, z: area.z + home.y, ..area };
        let inland = self.outline.inland(area);
        let sides = self.sides(area);
        let [roughness, hardness, undercuts] =
            [self.roughness, self.hardness, self.undercuts].map(|noise| noise.field(area));
        let mut relief = Relief::with_capacity(area.len());
        // A cast rounds towards zero, so the height is made positive first.
        let edge = |height: f32| self.sea_level + (height + 1001.0) as i32 - 1000;
        for index in 0..area.len() {
            let smooth = sides.heights[index].min(coast(inland[index], hardness[index]));
            let height = smooth + roughness[index] * roughness_at(smooth);
            let benched = ((hardness[index] - 0.5 - height / 450.0) * 6.0).clamp(0.0, 1.0);
            if benched == 0.0 || height < BENCH_HEIGHT / 2.0 {
                relief.push(&[edge(height)]);
                continue;
            }
            let steps = height / BENCH_HEIGHT - 0.5;
            let phase = steps - (steps as i32) as f32;
            let tread = height - 0.8 * phase * BENCH_HEIGHT;
            let riser = ((phase - 0.5) * 9.0 + 0.5).clamp(0.0, 1.0) * 0.8 * BENCH_HEIGHT;
            let top = edge(lerp(height, tread + riser, benched));
            let depth =
                (undercuts[index] * 2.5).min((UNDERCUT_REACH - sides.distances[index]) / 6.0);
            let (floor, roof) = (edge(tread), edge(tread + (0.85 - phase) * 28.0 * depth.min(1.0)));
            if benched < 1.0 || depth <= 0.0 || roof <= floor || top <= floor {
                relief.push(&[top]);
            } else if roof + 2 > top {
                relief.push(&[floor]);
            } else {
                relief.push(&[floor, roof, top]);
            }
        }
        relief
    }

    fn sides(&self, area: Area) -> Sides {
        let far = vec![f32::MAX; area.len()];
        let mut sides = Sides { heights: far.clone(), distances: far };
        let winding = self.winding.map(|noise| noise.field(area));
        let (first, span) = (IVec2::new(area.x, area.z), (area.edge as i32 - 1) * area.step);
        let rows = (square_at(first).y..=first.y + span).step_by(SQUARE_EDGE as usize);
        for z in rows {
            let west = square_at(first.with_y(z)).x;
            for x in (west..=first.x + span).step_by(SQUARE_EDGE as usize) {
                let start = first - IVec2::new(x, z);
                let places = places(Area { x: start.x, z: start.y, ..area }, &winding);
                let reach = VALLEY_REACH + (SIDE_REACH + WINDING_MAX) as i32 + 1;
                let drainage = self.drainage(IVec2::new(x, z));
                for valley in drainage.valleys(start - reach, start + span + reach) {
                    sides.add(&valley, Area { x: start.x, z: start.y, ..area }, &places);
                }
            }
        }
        sides
    }
}

/// The x and the z of each node column, moved by the winding.
fn places(area: Area, winding: &[Vec<f32>; 2]) -> [Vec<f32>; 2] {
    let [mut xs, mut zs] = winding.clone();
    let rows = xs.chunks_exact_mut(area.edge).zip(zs.chunks_exact_mut(area.edge));
    for (row, (xs, zs)) in (0..).zip(rows) {
        for (column, (x, z)) in (0..).zip(xs.iter_mut().zip(zs)) {
            *x += (area.x + column * area.step) as f32;
            *z += (area.z + row * area.step) as f32;
        }
    }
    [xs, zs]
}

impl Sides {
    fn add(&mut self, valley: &Valley, area: Area, [xs, zs]: &[Vec<f32>; 2]) {
        let &Valley { ends: [from, to], heights: [upper, lower], slope, river } = valley;
        let (along, reach) = (to - from, SIDE_REACH + WINDING_MAX + 1.0);
        let (scale, half_width) = (1.0 / along.length_squared(), river.unwrap_or(-6.0));
        let sample = |place: Vec2| {
            let sample = (place - Vec2::new(area.x as f32, area.z as f32)) / area.step as f32;
            sample.as_usizevec2().min(glam::USizeVec2::splat(area.edge))
        };
        let (low, high) =
            (sample(from.min(to) - reach), sample(from.max(to) + reach + area.step as f32));
        for row in low.y..high.y {
            let run = row * area.edge + low.x..row * area.edge + high.x;
            let outs = self.heights[run.clone()].iter_mut().zip(&mut self.distances[run.clone()]);
            for ((lowest, nearest), (x, z)) in outs.zip(xs[run.clone()].iter().zip(&zs[run])) {
                let (x, z) = (x - from.x, z - from.y);
                let share = least(most((x * along.x + z * along.y) * scale, 0.0), 1.0);
                let (x, z) = (x - along.x * share, z - along.y * share);
                let distance = (x * x + z * z).sqrt();
                let (ashore, bend) = (distance - half_width, most(distance - SIDE_BEND, 0.0));
                let bank = least(most(ashore * 0.7, -RIVER_DEPTH_MAX), BANK_HEIGHT);
                let side = slope * most(ashore - 6.0, 0.0) + 0.004 * bend * bend * bend;
                let height = lerp(upper, lower, share) + bank + side;
                *lowest = least(*lowest, if distance < SIDE_REACH { height } else { f32::MAX });
                *nearest = least(*nearest, distance);
            }
        }
    }
}

/// Unlike `f32::min`, which must mind NaN, this is one instruction.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The sea bed, and the highest that land may be so near the sea: a beach, and then a bluff.
fn coast(inland: f32, hardness: f32) -> f32 {
    let beyond_beach = most(inland - 0.022 + 0.02 * hardness, 0.0);
    115.0 * inland + (22_000.0 + 14_000.0 * hardness) * beyond_beach * beyond_beach
}

/// It fades towards sea level, so that it neither dams a river nor floods a bank.
fn roughness_at(height: f32) -> f32 {
    let above = least((height - BANK_HEIGHT) * 0.55, 6.0 + 0.06 * height);
    most(most(above, (-height - RIVER_DEPTH_MAX) * 0.2), 0.0)
}

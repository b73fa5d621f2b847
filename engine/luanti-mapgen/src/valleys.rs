//! The terrain `valleys`: land that rises away from a net of rivers, which may lie far above the sea.

use glam::Vec3;
use loam_voxel::{ContentId, Region};
use serde::Deserialize;

use crate::{
    Climate, Noise, Volume,
    ground::{ColumnTop, Ground, SPAWN_CLEARANCE, SPAWN_HEIGHT_MAX, for_each_row},
    volume::size_of_region,
};

/// No river is dug deeper below the sea's surface.
const RIVER_BELOW_SEA_MAX: i32 = 3;
/// A newcomer has at least so much open sky above the highest place at which they may begin.
const SPAWN_HEADROOM: i32 = 128;
/// What is lost over one `climate_height`.
const HEAT_LOSS: f32 = 20.0;
const HUMIDITY_LOSS: f32 = 10.0;
/// Added to all heat where heights are chilled, so that the average stays.
const HEAT_MADE_UP: f32 = 5.0;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Valleys {
    height: Noise,
    depth: Noise,
    profile: Noise,
    slope: Noise,
    course: Noise,
    fill: Noise,
    /// Rivers run where their noise is within this of 0.
    river_width: f32,
    river_depth: f32,
    climate_height: f32,
    chills_heights: bool,
    dries_heights: bool,
    has_humid_rivers: bool,
    /// Whether rivers run low, or dry up, in a dry climate.
    varies_rivers: bool,
}

struct Column {
    /// The height of the banks of the nearest river.
    banks: f32,
    surface: f32,
    /// How far the `fill` noise moves the surface.
    roughness: f32,
}

impl Column {
    fn is_stone(&self, y: i32, fill: f32) -> bool {
        self.roughness * fill > y as f32 - self.surface
    }
}

impl Valleys {
    /// Also changes the climate of each column by its height.
    pub(crate) fn paint(
        &self,
        ground: Ground,
        region: Region,
        climates: &mut [Climate],
        volume: &mut Volume,
    ) {
        let (min, size) = (region.min().0, size_of_region(region));
        let fields = self.noises().map(|it| it.field(min, size));
        let columns = Vec::from_iter(
            (0..climates.len()).map(|at| self.column(ground, fields.each_ref().map(|it| it[at]))),
        );
        let river_levels = Vec::from_iter(
            columns
                .iter()
                .zip(&*climates)
                .map(|(it, &climate)| self.river_level(ground, it, climate)),
        );
        let mut tops = Vec::from_iter(columns.iter().map(|it| it.surface as i32));
        let fill = self.fill_in(region, &columns);
        for_each_row(region, volume, |y, first_column, cells, row| {
            for (x, node) in row.iter_mut().enumerate() {
                let at = first_column + x;
                *node = if columns[at].is_stone(y, fill[cells + x]) {
                    tops[at] = tops[at].max(y);
                    ground.stone
                } else if y <= ground.water_level {
                    ground.water
                } else if y <= river_levels[at] {
                    ground.river_water
                } else {
                    ContentId::AIR
                };
            }
        });
        for ((climate, column), top) in climates.iter_mut().zip(&columns).zip(tops) {
            *climate = self.climate(ground, column, top, *climate);
        }
    }

    pub(crate) fn spawn_level(&self, ground: Ground, x: f32, z: f32) -> Option<i32> {
        let values @ [.., course] = self.noises().map(|it| it.at_2d(x, z));
        if course.abs() <= self.river_width {
            return None;
        }
        let column = self.column(ground, values);
        let average = self.height.offset + self.depth.offset * self.depth.offset;
        let highest = (ground.water_level + SPAWN_HEIGHT_MAX).max(i32::from(average as i16));
        let top = (ground.water_level..=highest + SPAWN_HEADROOM)
            .rfind(|&y| column.is_stone(y, self.fill.at_3d(Vec3::new(x, y as f32, z))))?;
        // A hollow beside a river may be flooded.
        ((column.banks - 1.0) as i32..=highest).contains(&top).then_some(top + SPAWN_CLEARANCE)
    }

    pub(crate) fn column_top(&self, ground: Ground, x: f32, z: f32, climate: Climate) -> ColumnTop {
        let column = self.column(ground, self.noises().map(|it| it.at_2d(x, z)));
        // The noise changes slowly with the height, so each guess is better than the last.
        let better =
            |y: f32, _| column.surface + column.roughness * self.fill.at_3d(Vec3::new(x, y, z));
        let top = ((0..3).fold(column.surface, better).ceil() as i32).saturating_sub(1);
        ColumnTop {
            gap: None,
            top,
            river_level: self.river_level(ground, &column, climate),
            climate: self.climate(ground, &column, top, climate),
        }
    }

    fn noises(&self) -> [&Noise; 5] {
        [&self.height, &self.depth, &self.profile, &self.slope, &self.course]
    }

    /// Takes the values of [`noises`](Self::noises).
    fn column(&self, ground: Ground, [height, depth, profile, slope, course]: [f32; 5]) -> Column {
        let (depth, from_river) = (depth * depth, course.abs() - self.river_width);
        let (banks, across) = (height + depth, (from_river / profile).max(0.0));
        let rise = depth * (1.0 - decay(across * across));
        if from_river >= 0.0 {
            return Column { banks, surface: banks + rise, roughness: slope * rise };
        }
        // The bed is half an ellipse, and the water is one node below the banks.
        let from_middle = from_river / self.river_width + 1.0;
        let dug = (self.river_depth + 1.0) * (1.0 - from_middle * from_middle).max(0.0).sqrt();
        let bed = (banks - dug).max((ground.water_level - RIVER_BELOW_SEA_MAX) as f32);
        Column { banks, surface: bed.min(banks + rise), roughness: 0.0 }
    }

    /// The `fill` noise, or zeros where the surface is too far away for it to matter.
    fn fill_in(&self, region: Region, columns: &[Column]) -> Vec<f32> {
        let (min, max) = (region.min().0, region.max().0);
        let bound = self.fill.magnitude_bound();
        let may_cross = |it: &Column| {
            let reach = it.roughness.abs() * bound;
            it.surface + reach >= min.y as f32 && it.surface - reach <= max.y as f32
        };
        match columns.iter().any(may_cross) {
            true => self.fill.volume(min, size_of_region(region)),
            false => vec![0.0; region.node_count() as usize],
        }
    }

    fn river_level(&self, ground: Ground, column: &Column, climate: Climate) -> i32 {
        let dryness = if self.varies_rivers { (50.0 - climate.humidity).max(0.0) } else { 0.0 };
        let heat = self.chilled(climate.heat, column.banks - ground.water_level as f32);
        (column.banks - 1.0 - dryness * ((heat - 32.0) / 300.0).max(0.08)) as i32
    }

    /// `top` is the column's highest stone.
    fn climate(&self, ground: Ground, column: &Column, top: i32, climate: Climate) -> Climate {
        let level = column.banks.max(top as f32);
        let above_sea = (level - ground.water_level as f32).max(0.0);
        let mut humidity = climate.humidity;
        if self.has_humid_rivers {
            // The river's share halves with every four nodes above its banks.
            let halvings = ((level - column.banks) / 4.0).max(1.0);
            humidity = humidity * 0.8 * (1.0 + decay(halvings * std::f32::consts::LN_2));
        }
        if self.dries_heights && above_sea > 0.0 {
            humidity -= above_sea * HUMIDITY_LOSS / self.climate_height;
        }
        Climate { heat: self.chilled(climate.heat, above_sea), humidity }
    }

    fn chilled(&self, heat: f32, above_sea: f32) -> f32 {
        match self.chills_heights {
            true => heat + HEAT_MADE_UP - above_sea * HEAT_LOSS / self.climate_height,
            false => heat,
        }
    }
}

/// e to the power of `-x`, for `x` from 0. The platform's `exp` would not give the same land everywhere.
fn decay(x: f32) -> f32 {
    const SQUARINGS: u32 = 8;
    let small = -f64::from(x.min(64.0)) / f64::from(1 << SQUARINGS);
    let root = (1..=10).rev().fold(1.0, |sum, term| 1.0 + sum * small / f64::from(term));
    (0..SQUARINGS).fold(root, |power, _| power * power) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_is_the_exponential() {
        for x in [0.0, 0.01, 0.7, 3.0, 20.0, 1e9] {
            assert!((decay(x) - (-x).exp()).abs() < 1e-7, "{x}");
        }
    }
}

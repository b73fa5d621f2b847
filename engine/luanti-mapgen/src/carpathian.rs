//! The terrain `carpathian`: plains, with ranges of round hills, ridges and terraces.

use glam::Vec3;
use loam_voxel::Region;
use serde::Deserialize;

use crate::{
    Noise, Volume,
    ground::{Ground, HEIGHT_MAX, RIVER_DEPTH_MAX, SPAWN_CLEARANCE, for_each_row, last_where},
    volume::size_of_region,
};

/// A place to begin is looked for up to so far above the water.
const SPAWN_SEARCH_HEIGHT: i32 = 32;
/// The height of a terrace, in units of its noise.
const TERRACE: f32 = 0.5;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Carpathian {
    base_level: f32,
    heights: [Noise; 4],
    /// Of each of these three, the noise that says where they are, and the one that shapes them.
    hills: [Noise; 2],
    ridges: [Noise; 2],
    terraces: [Noise; 2],
    /// Blends the heights, and makes overhangs.
    variation: Noise,
    rivers: Option<Rivers>,
}

/// The widths are in units of the noise.
#[derive(Clone, Debug, Deserialize)]
struct Rivers {
    course: Noise,
    width: f32,
    depth: f32,
    valley_width: f32,
}

struct Column {
    heights: [f32; 4],
    /// What a height is multiplied by.
    relief: f32,
    valley: Valley,
}

#[derive(Clone, Copy)]
enum Valley {
    Outside,
    /// The share that is left of the land's height above the water.
    Slope(f32),
    /// How far the bed is below the water.
    Channel(f32),
}

impl Carpathian {
    pub(crate) fn paint(&self, ground: Ground, region: Region, volume: &mut Volume) {
        let (min, max, size) = (region.min().0, region.max().0, size_of_region(region));
        let rivers = self.rivers.as_ref().filter(|_| max.y > ground.water_level - RIVER_DEPTH_MAX);
        let courses = rivers.map(|it| (it, it.course.field(min, size)));
        let fields = self.noises().map(|it| it.field(min, size));
        let column = |at: usize| {
            let valley = courses.as_ref().map(|(rivers, courses)| rivers.valley(courses[at]));
            Column::new(fields.each_ref().map(|it| it[at]), valley)
        };
        let columns = Vec::from_iter((0..fields[0].len()).map(column));
        // Most chunks are far above or below the surface, and need no noise in three dimensions.
        let bound = self.variation.magnitude_bound();
        let may_cross = |it: &Column| {
            self.is_stone(ground, it, min.y, it.lift_bound(bound))
                && !self.is_stone(ground, it, max.y, -it.lift_bound(bound))
        };
        let variations = match columns.iter().any(may_cross) {
            true => self.variation.volume(min, size),
            false => vec![0.0; region.node_count() as usize],
        };
        for_each_row(region, volume, |y, first_column, cells, row| {
            let void = ground.void_at(y);
            for ((node, column), &variation) in
                row.iter_mut().zip(&columns[first_column..]).zip(&variations[cells..])
            {
                let is_stone = self.is_stone(ground, column, y, column.lift(variation));
                *node = if is_stone { ground.stone } else { void };
            }
        });
    }

    pub(crate) fn spawn_level(&self, ground: Ground, x: f32, z: f32) -> Option<i32> {
        let valley = self.rivers.as_ref().map(|it| it.valley(it.course.at_2d(x, z)));
        if matches!(valley, Some(Valley::Channel(_))) {
            return None;
        }
        let column = Column::new(self.noises().map(|it| it.at_2d(x, z)), valley);
        let is_stone = |y: i32| {
            let variation = self.variation.at_3d(Vec3::new(x, y as f32, z));
            self.is_stone(ground, &column, y, column.lift(variation))
        };
        let layers = Vec::from_iter(
            (ground.water_level..).map(is_stone).take(SPAWN_SEARCH_HEIGHT as usize + 1),
        );
        let floor = layers.windows(4).position(|it| it == [true, false, false, false])?;
        Some(ground.water_level + floor as i32 + SPAWN_CLEARANCE)
    }

    /// The y of the highest stone. The noise changes slowly with the height, so each guess is better than the last.
    pub(crate) fn top(&self, ground: Ground, x: f32, z: f32) -> i32 {
        let valley = self.rivers.as_ref().map(|it| it.valley(it.course.at_2d(x, z)));
        let column = Column::new(self.noises().map(|it| it.at_2d(x, z)), valley);
        (0..3).fold(ground.water_level, |guess, _| {
            let lift = column.lift(self.variation.at_3d(Vec3::new(x, guess as f32, z)));
            last_where(-HEIGHT_MAX, HEIGHT_MAX, |y| self.is_stone(ground, &column, y, lift))
        })
    }

    fn noises(&self) -> [&Noise; 10] {
        let Self { heights: [a, b, c, d], hills, ridges, terraces, .. } = self;
        [a, b, c, d, &hills[0], &hills[1], &ridges[0], &ridges[1], &terraces[0], &terraces[1]]
    }

    fn is_stone(&self, ground: Ground, column: &Column, y: i32, lift: f32) -> bool {
        let water = ground.water_level as f32;
        // Under water the land falls away more slowly, which keeps seas shallow.
        let fall = 1 - y + 2 * (ground.water_level - y).max(0);
        let level = self.base_level + lift + fall as f32;
        (y as f32)
            < match column.valley {
                Valley::Channel(depth) => level.min(water - depth),
                Valley::Slope(share) if level > water => water + (level - water) * share,
                _ => level,
            }
    }
}

impl Column {
    /// Takes the values of [`Carpathian::noises`].
    fn new(values: [f32; 10], valley: Option<Valley>) -> Self {
        let [a, b, c, d, hilly, hill, ridged, ridge, terraced, terrace] = values;
        let cube = |value: f32| (value * value * value).abs();
        // The first half of each terrace is a ramp, and the rest is level.
        let steps = terrace / TERRACE;
        let terrace = (steps.floor() + (2.0 * (steps - steps.floor())).min(1.0)) * TERRACE;
        let relief = cube(hilly) * hill * hill
            + cube(ridged) * (1.0 - ridge.abs())
            + cube(terraced) * terrace;
        Self { heights: [a, b, c, d], relief, valley: valley.unwrap_or(Valley::Outside) }
    }

    /// How far the land is raised above the plains.
    fn lift(&self, variation: f32) -> f32 {
        let [a, b, c, d] = self.heights;
        let blend = |from: f32, to: f32| from + variation * (to - from);
        self.relief * blend(a, b).min(blend(c, d)).max(blend(c, b).min(blend(a, d)))
    }

    /// The most that it is raised or lowered by any variation within `bound` of 0.
    fn lift_bound(&self, bound: f32) -> f32 {
        let highest = self.heights.into_iter().map(f32::abs).fold(0.0, f32::max);
        self.relief.abs() * highest * (1.0 + 2.0 * bound)
    }
}

impl Rivers {
    fn valley(&self, course: f32) -> Valley {
        match course.abs() - self.width {
            from_bank if from_bank > self.valley_width => Valley::Outside,
            from_bank if from_bank < 0.0 => Valley::Channel((-from_bank).sqrt() * self.depth),
            from_bank => {
                let across = from_bank / self.valley_width;
                Valley::Slope(across * across * (3.0 - 2.0 * across))
            }
        }
    }
}

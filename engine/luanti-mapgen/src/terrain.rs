//! The bare terrain: where there is stone, water and air.

use glam::{IVec3, Vec3};
use loam_voxel::{ContentId, Region};
use serde::Deserialize;

use crate::{
    Climate, Noise, Volume,
    carpathian::Carpathian,
    ground::{
        ColumnTop, Gap, Ground, HEIGHT_MAX, RIVER_DEPTH_MAX, SPAWN_HEIGHT_MAX, for_each_row,
        last_where,
    },
    valleys::Valleys,
    volume::size_of_region,
};

/// Rivers run where their noise is within half of this of 0.
const RIVER_WIDTH: f32 = 0.2;
/// With the usual noises, a mountain's density seldom changes by 1 within so many nodes.
const NODES_PER_DENSITY: f32 = 60.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Terrain {
    V7(Box<V7>),
    Valleys(Box<Valleys>),
    Carpathian(Box<Carpathian>),
    Flat(Flat),
    Singlenode(ContentId),
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct V7 {
    base: Noise,
    alt: Noise,
    persist: Noise,
    select: Noise,
    mountains: Option<Mountains>,
    rivers: Option<Rivers>,
}

#[derive(Clone, Debug, Deserialize)]
struct Mountains {
    density: Noise,
    height: Noise,
    zero_level: i32,
}

#[derive(Clone, Debug, Deserialize)]
struct Rivers {
    course: Noise,
    ridge: Noise,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Flat {
    ground_level: i32,
    noise: Noise,
    /// The value of the noise at which each begins, and its steepness.
    lakes: Option<[f32; 2]>,
    hills: Option<[f32; 2]>,
}

impl Terrain {
    /// `climates` are those of the region's columns, which a terrain may change.
    pub(crate) fn paint(
        &self,
        ground: Ground,
        region: Region,
        climates: &mut [Climate],
        volume: &mut Volume,
    ) {
        let (min, size) = (region.min().0, size_of_region(region));
        let heights = match self {
            Self::V7(v7) => v7.heights(min, size),
            Self::Valleys(it) => return it.paint(ground, region, climates, volume),
            Self::Carpathian(it) => return it.paint(ground, region, volume),
            Self::Flat(flat) => {
                flat.noise.field(min, size).into_iter().map(|it| flat.height(it)).collect()
            }
            &Self::Singlenode(node) => {
                return for_each_row(region, volume, |_, _, _, row| row.fill(node));
            }
        };
        for_each_row(region, volume, |y, columns, _, row| {
            let void = ground.void_at(y);
            for (node, &height) in row.iter_mut().zip(&heights[columns..]) {
                *node = if y <= height { ground.stone } else { void };
            }
        });
        let Self::V7(v7) = self else { return };
        let is_buried = heights.iter().all(|&height| height >= region.max().0.y);
        if let Some(mountains) = v7.mountains.as_ref().filter(|_| !is_buried) {
            mountains.raise(ground, region, volume);
        }
        if let Some(rivers) = &v7.rivers {
            rivers.cut(ground, region, volume);
        }
    }

    /// What a column has at its top, found without painting it. `None` where there is no terrain.
    pub(crate) fn column_top(
        &self,
        ground: Ground,
        x: f32,
        z: f32,
        climate: Climate,
    ) -> Option<ColumnTop> {
        let (top, gap) = match self {
            Self::Singlenode(_) => return None,
            Self::Valleys(it) => return Some(it.column_top(ground, x, z, climate)),
            Self::Carpathian(it) => (it.top(ground, x, z), None),
            Self::Flat(flat) => (flat.height(flat.noise.at_2d(x, z)), None),
            Self::V7(v7) => {
                let low = v7.height(x, z).clamp(-HEIGHT_MAX, HEIGHT_MAX);
                let (top, gap) =
                    v7.mountains.as_ref().map_or((low, None), |it| it.column_above(low, x, z));
                let cut =
                    |top| v7.rivers.as_ref().map_or(top, |it| it.top_below(top, ground, x, z));
                match (cut(top), gap) {
                    (top, Some(gap)) if top < gap.ceiling => (cut(gap.floor), None),
                    (top, gap) => (top, gap.map(|it| Gap { floor: cut(it.floor), ..it })),
                }
            }
        };
        Some(ColumnTop { top, river_level: i32::MIN, climate, gap })
    }

    /// A y at which a player can begin, if the place is dry, low and away from rivers.
    pub(crate) fn spawn_level(&self, ground: Ground, x: i32, z: i32) -> Option<i32> {
        let (x, z, water) = (x as f32, z as f32, ground.water_level);
        match self {
            Self::Singlenode(_) => Some(0),
            Self::Valleys(it) => it.spawn_level(ground, x, z),
            Self::Carpathian(it) => it.spawn_level(ground, x, z),
            Self::Flat(flat) => {
                let height = flat.height(flat.noise.at_2d(x, z));
                let is_dry = height >= water || flat.ground_level < water;
                is_dry.then_some(height.max(water) + 2)
            }
            Self::V7(v7) => {
                if v7
                    .rivers
                    .as_ref()
                    .is_some_and(|it| 2.0 * it.course.at_2d(x, z).abs() <= RIVER_WIDTH)
                {
                    return None;
                }
                let lowest = v7.height(x, z);
                let highest =
                    (water + SPAWN_HEIGHT_MAX).max(v7.base.offset.max(v7.alt.offset) as i32);
                let is_clear =
                    |&y: &i32| !v7.mountains.as_ref().is_some_and(|it| it.contains(x, y + 1, z));
                (lowest..=highest).find(is_clear).filter(|&top| top > water).map(|top| top + 2)
            }
        }
    }
}

fn blend(base: f32, alt: f32, select: f32) -> i32 {
    let select = select.clamp(0.0, 1.0);
    (if alt > base { alt } else { base * select + alt * (1.0 - select) }) as i32
}

impl V7 {
    fn height(&self, x: f32, z: f32) -> i32 {
        let persistence = self.persist.at_2d(x, z);
        let [base, alt] = [&self.base, &self.alt].map(|it| it.at_2d_with(x, z, persistence));
        blend(base, alt, self.select.at_2d(x, z))
    }

    fn heights(&self, min: IVec3, size: IVec3) -> Vec<i32> {
        let (corner, area) = ([min.x as f32, min.z as f32], [size.x as u32, size.z as u32]);
        let persistence = self.persist.field(min, size);
        let [base, alt] =
            [&self.base, &self.alt].map(|it| it.map_2d(corner, area, Some(&persistence)));
        let columns = base.into_iter().zip(alt).zip(self.select.field(min, size));
        columns.map(|((base, alt), select)| blend(base, alt, select)).collect()
    }
}

impl Flat {
    fn height(&self, noise: f32) -> i32 {
        let lake = self.lakes.filter(|&[threshold, _]| noise < threshold);
        let slope = lake.or(self.hills.filter(|&[threshold, _]| noise > threshold));
        self.ground_level.saturating_add(
            slope.map_or(0, |[threshold, steepness]| ((noise - threshold) * steepness) as i32),
        )
    }
}

impl Mountains {
    /// The top of a column whose plain ground ends at `low`, and the gap under it. Stone within that gap is left out.
    fn column_above(&self, low: i32, x: f32, z: f32) -> (i32, Option<Gap>) {
        let height = self.height.at_2d(x, z).max(1.0);
        let deficit = |y: i32| {
            (y - self.zero_level) as f32 / height - self.density.at_3d(Vec3::new(x, y as f32, z))
        };
        // The next y below `above` that is stone, or that is not. Its strides are as long as the density is far from
        // changing, and so may miss a thin layer.
        let next = |mut above: i32, is_stone: bool| {
            let mut y = above;
            while y > low {
                let here = deficit(y);
                if (here <= 0.0) == is_stone {
                    return Some(last_where(y, above, |y| (deficit(y) <= 0.0) == is_stone));
                }
                (above, y) = (y, y - ((here.abs() * NODES_PER_DENSITY) as i32).clamp(4, 256));
            }
            None
        };
        let highest = self.zero_level.saturating_add((self.density.upper_bound() * height) as i32);
        let top = next(highest.min(HEIGHT_MAX), true).unwrap_or(low);
        let (mut floor, mut ceiling) = (top, None);
        while let Some(air) = next(floor, false) {
            ceiling.get_or_insert(air + 1);
            floor = next(air, true).unwrap_or(low);
        }
        (top, ceiling.map(|ceiling| Gap { floor, ceiling }))
    }

    fn contains(&self, x: f32, y: i32, z: f32) -> bool {
        let density = self.density.at_3d(Vec3::new(x, y as f32, z));
        density >= (y - self.zero_level) as f32 / self.height.at_2d(x, z).max(1.0)
    }

    fn raise(&self, ground: Ground, region: Region, volume: &mut Volume) {
        let (min, size) = (region.min().0, size_of_region(region));
        let falls =
            Vec::from_iter(self.height.field(min, size).into_iter().map(|it| 1.0 / it.max(1.0)));
        let (lowest, bound) = ((min.y - self.zero_level) as f32, self.density.upper_bound());
        if falls.iter().all(|fall| lowest * fall > bound) {
            return;
        }
        let density = self.density.volume(min, size);
        for_each_row(region, volume, |y, columns, cells, row| {
            let rise = (y - self.zero_level) as f32;
            for ((node, fall), &density) in
                row.iter_mut().zip(&falls[columns..]).zip(&density[cells..])
            {
                *node = if density >= rise * fall { ground.stone } else { *node };
            }
        });
    }
}

impl Rivers {
    /// The highest stone that the channel leaves.
    fn top_below(&self, top: i32, ground: Ground, x: f32, z: f32) -> i32 {
        let width = RIVER_WIDTH - 2.0 * self.course.at_2d(x, z).abs();
        let is_stone = |y: i32| {
            let height = (y - ground.water_level) as f32;
            self.ridge.at_3d(Vec3::new(x, y as f32, z)) * height.max(0.0) / 7.0
                + width * (height + 17.0) / 2.5
                < 0.6
        };
        if width < 0.0 || is_stone(top) {
            top
        } else {
            last_where(ground.water_level - RIVER_DEPTH_MAX, top, is_stone)
        }
    }

    fn cut(&self, ground: Ground, region: Region, volume: &mut Volume) {
        let (min, size) = (region.min().0, size_of_region(region));
        if region.max().0.y < ground.water_level - RIVER_DEPTH_MAX {
            return;
        }
        let widths = Vec::from_iter(
            self.course.field(min, size).into_iter().map(|it| RIVER_WIDTH - 2.0 * it.abs()),
        );
        if widths.iter().all(|&width| width < 0.0) {
            return;
        }
        let ridges = self.ridge.volume(min, size);
        for_each_row(region, volume, |y, columns, cells, row| {
            let (height, void) = ((y - ground.water_level) as f32, ground.void_at(y));
            let (of_ridge, of_width) = (height.max(0.0) / 7.0, (height + 17.0) / 2.5);
            for ((node, &width), ridge) in
                row.iter_mut().zip(&widths[columns..]).zip(&ridges[cells..])
            {
                let is_channel = (width >= 0.0) & (ridge * of_ridge + width * of_width >= 0.6);
                *node = if is_channel { void } else { *node };
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_floating_rock_is_not_taken_for_a_tower() {
        let noise = |offset, scale, spread, seed, octaves, persistence| Noise {
            offset,
            scale,
            spread,
            seed,
            octaves,
            persistence,
            lacunarity: 2.0,
            flags: Noise::DEFAULTS,
        };
        let mountains = Mountains {
            density: noise(-0.6, 1.0, [250.0, 350.0, 250.0], 5333, 5, 0.63),
            height: noise(256.0, 112.0, [1000.0; 3], 72449, 3, 0.6),
            zero_level: 0,
        };
        let mut gaps = 0;
        for x in (0..200_000).step_by(40).map(|it| it as f32) {
            let (top, gap) = mountains.column_above(0, x, 7.0);
            let is_stone = |y| y <= 0 || mountains.contains(x, y, 7.0);
            let floor = gap.map_or(top, |it| it.floor);
            assert!(is_stone(top) && is_stone(floor), "{x}");
            assert!((0..floor).filter(|&y| !is_stone(y)).count() < 20, "{x}");
            if let Some(Gap { ceiling, .. }) = gap {
                assert!(is_stone(ceiling) && !is_stone(ceiling - 1), "{x}");
                gaps += 1;
            }
        }
        assert!(gaps > 10, "{gaps}");
    }
}

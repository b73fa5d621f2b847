//! Which biome a place has, and what that makes of its stone and water.

use std::collections::BTreeSet;

use glam::IVec3;
use loam_voxel::{ContentId, Node, Region};
use serde::Deserialize;

use crate::{
    NodeTable, Noise, Volume,
    ground::Ground,
    volume::{columns, is_free, size_of_region},
};

/// An index into the biomes. The first is what a place has that no other covers.
pub type BiomeId = u16;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Biome {
    min: IVec3,
    max: IVec3,
    vertical_blend: i32,
    heat: f32,
    humidity: f32,
    weight: f32,
    pub(crate) top: ContentId,
    pub(crate) depth_top: i32,
    pub(crate) filler: ContentId,
    pub(crate) depth_filler: i32,
    pub(crate) stone: ContentId,
    pub(crate) water_top: ContentId,
    pub(crate) depth_water_top: i32,
    pub(crate) water: ContentId,
    pub(crate) river_water: ContentId,
    pub(crate) riverbed: ContentId,
    pub(crate) depth_riverbed: i32,
    pub(crate) dust: Option<ContentId>,
    pub(crate) cave_liquids: Vec<ContentId>,
    pub(crate) dungeon: ContentId,
    pub(crate) dungeon_alt: Option<ContentId>,
    pub(crate) dungeon_stair: ContentId,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Biomes {
    list: Vec<Biome>,
    /// Each is the sum of a broad noise and a fine one, which roughens the borders.
    heat: [Noise; 2],
    humidity: [Noise; 2],
    filler_depth: Noise,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Climate {
    pub heat: f32,
    pub humidity: f32,
}

/// The biomes in which something occurs. Empty means all.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct BiomeSet(Vec<BiomeId>);

impl BiomeSet {
    pub(crate) fn contains(&self, id: BiomeId) -> bool {
        self.0.is_empty() || self.0.contains(&id)
    }
}

/// The biome of each column of a box, where that is known.
#[derive(Clone, Copy)]
pub(crate) struct BiomeMap<'a> {
    pub(crate) region: Region,
    pub(crate) ids: &'a [BiomeId],
    /// Each of those once.
    pub(crate) present: &'a [BiomeId],
}

impl BiomeMap<'_> {
    pub(crate) fn at(self, x: i32, z: i32) -> Option<BiomeId> {
        let (min, size) = (self.region.min().0, size_of_region(self.region));
        let is_inside = (0..size.x).contains(&(x - min.x)) && (0..size.z).contains(&(z - min.z));
        self.ids.get(is_inside.then(|| ((z - min.z) * size.x + x - min.x) as usize)?).copied()
    }

    pub(crate) fn allows(self, set: &BiomeSet, x: i32, z: i32) -> bool {
        set.0.is_empty() || self.at(x, z).is_none_or(|id| set.contains(id))
    }

    pub(crate) fn allows_anywhere(self, set: &BiomeSet) -> bool {
        self.ids.is_empty() || self.present.iter().any(|&id| set.contains(id))
    }
}

impl Biomes {
    pub(crate) fn get(&self, id: BiomeId) -> &Biome {
        &self.list[usize::from(id)]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn climate_at(&self, x: i32, z: i32) -> Climate {
        let sum = |noises: &[Noise; 2]| noises.iter().map(|it| it.at_2d(x as f32, z as f32)).sum();
        Climate { heat: sum(&self.heat), humidity: sum(&self.humidity) }
    }

    pub(crate) fn climates(&self, region: Region) -> Vec<Climate> {
        let field = |noise: &Noise| noise.field(region.min().0, size_of_region(region));
        let sum = |[broad, fine]: &[Noise; 2]| {
            field(broad).into_iter().zip(field(fine)).map(|(a, b)| a + b)
        };
        sum(&self.heat)
            .zip(sum(&self.humidity))
            .map(|(heat, humidity)| Climate { heat, humidity })
            .collect()
    }

    pub(crate) fn at(&self, pos: IVec3, climate: Climate) -> BiomeId {
        choose((0..).zip(&self.list).skip(1), pos, climate)
    }

    /// Lays each biome's nodes over the stone and water of `region`. The layers above and below it must hold
    /// terrain too. Returns the biome of each column's topmost ground, or else of its water.
    pub(crate) fn cover(
        &self,
        ground: Ground,
        region: Region,
        climates: &[Climate],
        volume: &mut Volume,
    ) -> Vec<BiomeId> {
        let (min, max) = (region.min().0, region.max().0);
        let reaches = |it: &Biome| {
            it.min.cmple(max).all()
                && it.max.saturating_add(IVec3::Y * it.vertical_blend).cmpge(min).all()
        };
        let near = Vec::from_iter((0..).zip(&self.list).skip(1).filter(|(_, it)| reaches(it)));
        // Going down a column, Luanti looks at the biome again only once it is past the next height at which any begins or ends.
        let limits = BTreeSet::from_iter(
            self.list.iter().flat_map(|it| [it.min.y, it.max.y.saturating_add(1)]),
        );
        let next_limits = Vec::from_iter(
            (min.y..=max.y).map(|y| limits.range(..=y).next_back().copied().unwrap_or(i32::MIN)),
        );
        // Layers of one band have the same biome.
        let begins_band = |y: i32| {
            near.iter().any(|(_, it)| {
                it.min.y == y
                    || (it.max.y..=it.max.y.saturating_add(it.vertical_blend)).contains(&(y - 1))
            })
        };
        let bands = Vec::from_iter((min.y..=max.y).scan(0, |band, y| {
            *band += u8::from(begins_band(y));
            Some(*band)
        }));
        let reaching = |y: i32| {
            let reaches =
                |it: &Biome| (it.min.y..=it.max.y.saturating_add(it.vertical_blend)).contains(&y);
            Vec::from_iter(near.iter().copied().filter(|(_, it)| reaches(it)))
        };
        let by_layer = Vec::from_iter((min.y..=max.y).map(reaching));
        let (depths, stride) =
            (self.filler_depth.field(min, size_of_region(region)), volume.y_stride());
        let cover_column = |(column, x, z): (usize, i32, i32)| {
            let mut index = volume.index(IVec3::new(x, max.y, z));
            let mut above = volume.content[index + stride];
            let (mut found, mut of_ground, mut of_water) = (0, None, None);
            let (mut biome, mut soil_depth) = (self.get(0), 0);
            // How many nodes of soil lie above, or very many below the soil.
            let mut depth = if above == ground.stone { i32::MAX } else { 0 };
            let is_river = |node| node == ground.river_water && node != ground.water;
            let mut is_under_river = is_river(above);
            let (mut limit, mut band) = (i32::MAX, None);
            for (layer, y) in (min.y..max.y + 1).enumerate().rev() {
                let here = volume.content[index];
                let is_surface = here != above && (here == ground.stone || !is_river(above));
                if here != ContentId::AIR && (is_surface || y < limit) {
                    if y < limit && band.replace(bands[layer]) != Some(bands[layer]) {
                        found = choose(
                            by_layer[layer].iter().copied(),
                            IVec3::new(x, y, z),
                            climates[column],
                        );
                    }
                    (limit, biome) = (next_limits[layer], self.get(found));
                    soil_depth = (biome.depth_top as f32
                        + biome.depth_filler as f32
                        + depths[column]) as i32;
                    let first = if here == ground.stone { &mut of_ground } else { &mut of_water };
                    // The first biome is no biome, and gives way to any that lies deeper.
                    *first = first.or(Some(found).filter(|&it| it != 0));
                }
                if here == ground.stone {
                    // Soil would fall from an overhang.
                    let is_held = volume.content[index - stride] == ground.stone;
                    if is_under_river && is_held && depth < biome.depth_riverbed {
                        volume.content[index] = biome.riverbed;
                        depth += 1;
                    } else if is_under_river {
                        (is_under_river, depth) = (false, i32::MAX);
                    } else if is_held && depth < soil_depth.max(biome.depth_top) {
                        volume.content[index] =
                            if depth < biome.depth_top { biome.top } else { biome.filler };
                        depth += 1;
                    } else {
                        (volume.content[index], depth) = (biome.stone, i32::MAX);
                    }
                } else {
                    if here == ground.water {
                        let is_top = y > ground.water_level.saturating_sub(biome.depth_water_top);
                        volume.content[index] = if is_top { biome.water_top } else { biome.water };
                    } else if is_river(here) {
                        volume.content[index] = biome.river_water;
                    }
                    is_under_river = is_river(here) || is_under_river && here == ground.water;
                    depth = 0;
                }
                (above, index) = (here, index - stride);
            }
            of_ground.or(of_water).unwrap_or(0)
        };
        columns(region).map(cover_column).collect()
    }

    /// Lets each biome's dust fall on the columns that are open to the sky.
    pub(crate) fn dust(
        &self,
        nodes: &NodeTable,
        map: BiomeMap,
        is_open: &[bool],
        volume: &mut Volume,
    ) {
        let heights = map.region.min().0.y..=volume.region().max().0.y;
        for (column, x, z) in columns(map.region).filter(|&(column, ..)| is_open[column]) {
            let Some(dust) = self.get(map.ids[column]).dust else { continue };
            let Some(top) = heights
                .clone()
                .rev()
                .map(|y| IVec3::new(x, y, z))
                .find(|&at| !is_free(volume.get(at)))
            else {
                continue;
            };
            let traits = nodes.get(volume.get(top));
            if traits.is_cube && traits.is_walkable && volume.get(top) != dust {
                volume.replace(top + IVec3::Y, Node::new(dust), is_free);
            }
        }
    }
}

/// The nearest in climate of the biomes that cover the place, or by chance one that ends just below it.
fn choose<'a>(
    biomes: impl Iterator<Item = (BiomeId, &'a Biome)>,
    pos: IVec3,
    climate: Climate,
) -> BiomeId {
    let (mut covering, mut blending) = ((f32::MAX, 0), None::<(f32, BiomeId, &Biome)>);
    for (id, biome) in biomes {
        let reach = biome.max.with_y(biome.max.y.saturating_add(biome.vertical_blend));
        if pos.cmplt(biome.min).any() || pos.cmpgt(reach).any() {
            continue;
        }
        let (heat, humidity) = (climate.heat - biome.heat, climate.humidity - biome.humidity);
        let distance = (heat * heat + humidity * humidity) / biome.weight;
        if pos.y <= biome.max.y {
            covering = if distance < covering.0 { (distance, id) } else { covering };
        } else if blending.is_none_or(|(nearest, ..)| distance < nearest) {
            blending = Some((distance, id, biome));
        }
    }
    let blends = |&(distance, _, biome): &(f32, BiomeId, &Biome)| {
        // The climate changes slowly, so the blend comes in patches rather than in single nodes.
        let seed = (pos.y as f32 + (climate.heat + climate.humidity) * 0.9) as i64 as u64;
        distance <= covering.0
            && first_pcg_below(seed, biome.vertical_blend as u32 + 1) as i32 >= pos.y - biome.max.y
    };
    blending.filter(blends).map_or(covering.1, |(_, id, _)| id)
}

/// The first number that a mod's `PcgRandom(seed):next(0, bound - 1)` gives.
fn first_pcg_below(seed: u64, bound: u32) -> u32 {
    const INCREMENT: u64 = 0xda3e_39cb_94b9_5bdb << 1 | 1;
    let step = |state: u64| state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(INCREMENT);
    let states =
        std::iter::successors(Some(step(INCREMENT.wrapping_add(seed))), |&state| Some(step(state)));
    let mut outputs = states
        .map(|state| (((state >> 18 ^ state) >> 27) as u32).rotate_right((state >> 59) as u32));
    outputs.find(|&output| output >= bound.wrapping_neg() % bound).unwrap_or(0) % bound
}

//! The climate, and the biome and foliage colour that follow from it.

use loam_voxel::{ContentId, NodeRegistry, Tint};

use crate::{
    Dressing, Kernels, MapgenError, Noise, NoiseParams, Params, Seeds, Terrain, error::node_id,
    noise::fractal::Area,
};

/// More biomes than this are refused.
const BIOMES_MAX: usize = 255;
/// The biome index for a place where no biome fits, which is left as bare stone.
pub const NO_BIOME: u8 = 255;

/// Above this height over the sea, heat falls by `LAPSE` with each node.
const LAPSE_START: i32 = 24;
const LAPSE: f32 = 0.16;
/// Fine noise on heat and humidity, which makes the borders of biomes ragged.
const WOBBLES: [NoiseParams; 2] =
    [NoiseParams::new(0.0, 0.5, 24, 811, 3, 0.7), NoiseParams::new(0.0, 0.5, 24, 977, 3, 0.7)];
const WOBBLE_CLIMATE: f32 = 3.0;
/// On continents, biomes are so many times as wide.
const CONTINENT_CLIMATE_SCALE: u32 = 3;
/// Colours blend over about this much of the climate's scale.
const TINT_SOFTNESS: f32 = 14.0;

/// What a biome lays on the ground: a node for each depth.
#[derive(Default)]
pub(crate) struct Cover {
    pub(crate) soil: Vec<ContentId>,
    pub(crate) cliff: Vec<ContentId>,
    pub(crate) ice: Option<ContentId>,
    pub(crate) is_for_spawn: bool,
}

struct ClimatePoint {
    biome: u8,
    heat: f32,
    humidity: f32,
}

pub(crate) struct Biomes {
    /// The cover of each biome, padded so that every `u8` is a valid index.
    covers: Vec<Cover>,
    pub(crate) soil_depth_max: i32,
    /// Bands of height: the lowest y of each, and the biomes that may lie in it.
    bands: Vec<(i32, Vec<ClimatePoint>)>,
    tints: Vec<(ClimatePoint, [u8; 3])>,
    sea_level: i32,
    fields: [Noise; 4],
    /// Whether the terrain is continents.
    is_vast: bool,
    /// The place in the climate's noises that the world has for its origin.
    shift: [i32; 2],
}

/// The climate of an area at sea level.
pub(crate) struct Climate {
    heat: Vec<f32>,
    humidity: Vec<f32>,
    wobbles: [Vec<f32>; 2],
}

impl Biomes {
    pub(crate) fn new(
        seeds: Seeds,
        params: &Params,
        dressing: &Dressing,
        nodes: &NodeRegistry,
        kernels: Kernels,
    ) -> Result<Self, MapgenError> {
        let all = &dressing.biomes;
        MapgenError::check_range("biomes (their number)", all.len(), 0..=BIOMES_MAX)?;
        let mut covers = Vec::new();
        for biome in all {
            let user = format!("biome {}", biome.name);
            MapgenError::check_range(format!("heat of {user}"), biome.heat, -1e3..=1e3)?;
            MapgenError::check_range(format!("humidity of {user}"), biome.humidity, -1e3..=1e3)?;
            let by_depth = |layers: &[(String, u8)]| {
                let layer = |(name, depth): &(String, u8)| {
                    Ok(vec![node_id(nodes, &user, name)?; usize::from(*depth)])
                };
                layers.iter().map(layer).collect::<Result<Vec<_>, _>>().map(|ids| ids.concat())
            };
            covers.push(Cover {
                soil: by_depth(&biome.soil)?,
                cliff: by_depth(&biome.cliff)?,
                ice: biome.ice.as_ref().map(|name| node_id(nodes, &user, name)).transpose()?,
                is_for_spawn: biome.spawn,
            });
        }
        covers.resize_with(usize::from(NO_BIOME) + 1, Cover::default);

        let flat = dressing.flat_biome.as_ref().map(|name| dressing.biome("flat_biome", name));
        let flat = flat.transpose()?.unwrap_or(0);
        let is_flat = matches!(params.terrain, Terrain::Flat | Terrain::Void);
        let used = (0..all.len()).filter(|&index| {
            if is_flat { index == flat } else { seeds.is_of(all[index].versions) }
        });
        let point = |index: usize| ClimatePoint {
            biome: index as u8,
            heat: all[index].heat,
            humidity: all[index].humidity,
        };
        let mut floors = vec![i32::MIN];
        floors.extend(all.iter().flat_map(|biome| [biome.y[0], biome.y[1].saturating_add(1)]));
        floors.sort_unstable();
        floors.dedup();
        let band = |y: i32| {
            let fits = |&index: &usize| is_flat || (all[index].y[0]..=all[index].y[1]).contains(&y);
            (y, used.clone().filter(fits).map(point).collect())
        };
        let depths = covers.iter().map(|cover| cover.soil.len().max(cover.cliff.len()));
        let is_vast = params.terrain == Terrain::Continents;
        let widened = |noise: NoiseParams| NoiseParams {
            spread: noise.spread.map(|it| if is_vast { it * CONTINENT_CLIMATE_SCALE } else { it }),
            ..noise
        };
        let fields = [widened(params.heat), widened(params.humidity), WOBBLES[0], WOBBLES[1]]
            .map(|params| Noise::new_unchecked(seeds.land(), params, kernels));
        Ok(Self {
            is_vast,
            shift: if is_vast { mildest_place(&fields) } else { [0; 2] },
            soil_depth_max: depths.max().unwrap_or(0) as i32,
            covers,
            bands: floors.into_iter().map(band).collect(),
            tints: used.filter_map(|index| Some((point(index), all[index].tint?))).collect(),
            sea_level: params.sea_level,
            fields,
        })
    }

    pub(crate) fn climate(&self, area: Area) -> Climate {
        let area = Area { x: area.x + self.shift[0], z: area.z + self.shift[1], ..area };
        let [heat, humidity, first, second] = self.fields.map(|noise| noise.field(area));
        Climate { heat, humidity, wobbles: [first, second] }
    }

    #[inline]
    pub(crate) fn cover(&self, biome: u8) -> &Cover {
        &self.covers[usize::from(biome)]
    }

    /// Ground at `y` is a cliff if it is so far above a neighbour. Continents are smoother than hills, and barest between the trees and the snow.
    #[inline]
    pub(crate) fn cliff_drop(&self, y: i32) -> i32 {
        if self.is_vast { 3 - i32::from((70..260).contains(&(y - self.sea_level))) } else { 4 }
    }

    pub(crate) fn any_is_for_spawn(&self) -> bool {
        self.covers.iter().any(|cover| cover.is_for_spawn)
    }

    /// The biome of a surface at `y` in one node column of the climate's area.
    #[inline]
    pub(crate) fn choose(&self, climate: &Climate, index: usize, y: i32) -> u8 {
        let height = y - self.sea_level;
        let [first, second] = [climate.wobbles[0][index], climate.wobbles[1][index]];
        let heat = heat_at(climate.heat[index], height) + first * WOBBLE_CLIMATE;
        let humidity = climate.humidity[index] + second * WOBBLE_CLIMATE;
        // A shoreline wavers by a node, a snow line by many.
        let height = height + (second * (1.6 + height.abs() as f32 * 0.12)) as i32;
        let band = self.bands.iter().take_while(|(floor, _)| *floor <= height).count() - 1;
        // Distances are positive, so their bits sort in the same order, and a minimum needs no
        // branch.
        let ranked = |point: &ClimatePoint| {
            u64::from(point.distance_squared(heat, humidity).to_bits()) << 8
                | u64::from(point.biome)
        };
        self.bands[band].1.iter().map(ranked).min().map_or(NO_BIOME, |rank| rank as u8)
    }

    /// The colours of all biomes, weighted by how near each is to the climate of a surface at `y`.
    pub(crate) fn tint(&self, climate: &Climate, index: usize, y: i32) -> [u8; 3] {
        if self.tints.is_empty() {
            return Tint::NEUTRAL.0[0];
        }
        let heat = heat_at(climate.heat[index], y - self.sea_level);
        let (mut sum, mut total) = ([0.0; 3], 0.0);
        for (point, tint) in &self.tints {
            let distance = point.distance_squared(heat, climate.humidity[index]);
            let distance = f64::from(distance + TINT_SOFTNESS * TINT_SOFTNESS);
            let weight = 1.0 / (distance * distance * distance);
            sum = std::array::from_fn(|channel| sum[channel] + weight * f64::from(tint[channel]));
            total += weight;
        }
        sum.map(|channel| (channel / total + 0.5) as u8)
    }
}

impl ClimatePoint {
    fn distance_squared(&self, heat: f32, humidity: f32) -> f32 {
        let (heat, humidity) = (heat - self.heat, humidity - self.humidity);
        heat * heat + humidity * humidity
    }
}

/// Of 64 places, the one whose climate is nearest to the middle of its scale.
fn mildest_place([heat, humidity, ..]: &[Noise; 4]) -> [i32; 2] {
    let area = Area { x: 0, z: 0, edge: 8, step: 3001 };
    let [heat, humidity] = [heat, humidity].map(|noise| noise.field(area));
    let off = |&at: &usize| ((heat[at] - 48.0).abs() + (humidity[at] - 46.0).abs()).to_bits();
    let best = (0..area.len()).min_by_key(off).unwrap_or(0);
    [best % area.edge, best / area.edge].map(|it| it as i32 * area.step)
}

fn heat_at(heat_at_sea: f32, height: i32) -> f32 {
    heat_at_sea - (height - LAPSE_START).max(0) as f32 * LAPSE
}

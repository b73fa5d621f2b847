//! Tunnels and caverns, which noise shapes, and caves that wind by chance within one chunk.

use glam::{IVec3, Vec3};
use loam_mapgen::Random;
use loam_voxel::{ContentId, Node, NodePos, Region};
use serde::Deserialize;

use crate::{
    NodeTable, Noise, Volume,
    biomes::{BiomeMap, Biomes},
    ground::{Ground, for_each_row},
    volume::{columns, size_of_region},
};

/// Where a biome names no liquid, flooded caves hold lava from so far below the water's surface.
const LAVA_DEPTH: i32 = 256;
/// A game that asks for more winding caves in a chunk gets so many.
const WINDING_MAX: i32 = 256;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Caves {
    /// A tunnel is where both are near 0.
    tunnels: [Noise; 2],
    /// The lower, the wider.
    tunnel_threshold: f32,
    caverns: Option<Caverns>,
    /// The least and the most in a chunk.
    small_count: [i32; 2],
    large_count: [i32; 2],
    large_depth: i32,
    large_flooded: f32,
    lava: Option<ContentId>,
}

#[derive(Clone, Debug, Deserialize)]
struct Caverns {
    noise: Noise,
    limit: i32,
    taper: f32,
    threshold: f32,
}

/// What the caves of one chunk are cut from.
#[derive(Clone, Copy)]
pub(crate) struct Rock<'a> {
    pub(crate) nodes: &'a NodeTable,
    pub(crate) biomes: &'a Biomes,
    pub(crate) map: BiomeMap<'a>,
    pub(crate) ground: Ground,
    /// The y of each column's topmost ground in the chunk.
    pub(crate) heights: &'a [i32],
    /// Whether there is air above each column.
    pub(crate) is_open: &'a [bool],
}

impl Rock<'_> {
    pub(crate) fn yields(self, id: ContentId) -> bool {
        let traits = self.nodes.get(id);
        id != ContentId::AIR && id != ContentId::IGNORE && traits.is_ground && !traits.is_liquid
    }

    pub(crate) fn biome_at(&self, pos: IVec3) -> &crate::biomes::Biome {
        self.biomes.get(self.biomes.at(pos, self.biomes.climate_at(pos.x, pos.z)))
    }
}

impl Caves {
    /// `note` is told where winding caves begin and end.
    pub(crate) fn carve(
        &self,
        rock: Rock,
        mut random: Random,
        volume: &mut Volume,
        mut note: impl FnMut(&'static str, IVec3),
    ) {
        let chunk = rock.map.region;
        let Some(top) = rock.heights.iter().copied().max().filter(|&top| top >= chunk.min().0.y)
        else {
            return;
        };
        let region = Region::between(chunk.min(), NodePos(chunk.max().0.with_y(top)));
        self.carve_tunnels(rock, region, volume);
        let has_cavern = self.caverns.as_ref().is_some_and(|it| it.carve(rock, region, volume));
        let mut count = |[least, most]: [i32; 2]| {
            random.int(least.clamp(0, WINDING_MAX), most.max(least).clamp(0, WINDING_MAX))
        };
        let (small, large) = (count(self.small_count), count(self.large_count));
        // A flooded cave would pour into a cavern.
        let large = if has_cavern || chunk.max().0.y > self.large_depth { 0 } else { large };
        for is_large in (0..small + large).map(|number| number >= small) {
            let names = if is_large {
                ["large_cave_begin", "large_cave_end"]
            } else {
                ["cave_begin", "cave_end"]
            };
            for (name, end) in names.into_iter().zip(self.wind(rock, is_large, &mut random, volume))
            {
                note(name, end);
            }
        }
    }

    fn carve_tunnels(&self, rock: Rock, region: Region, volume: &mut Volume) {
        if self.tunnel_threshold >= 1.0 {
            return;
        }
        let [first, second] =
            self.tunnels.each_ref().map(|it| it.volume(region.min().0, size_of_region(region)));
        let nearness = |value: &f32| (1.0 - value.abs()).max(0.0);
        for_each_row(region, volume, |_, _, cells, row| {
            let values = || {
                first[cells..][..row.len()]
                    .iter()
                    .zip(&second[cells..])
                    .map(|(a, b)| nearness(a) * nearness(b))
            };
            if !values().fold(false, |any, value| any | (value > self.tunnel_threshold)) {
                return;
            }
            for (x, _) in Vec::from_iter(
                values().enumerate().filter(|&(_, value)| value > self.tunnel_threshold),
            ) {
                if rock.yields(row[x]) {
                    row[x] = ContentId::AIR;
                }
            }
        });
        cover_mouths(rock, volume);
    }

    /// Returns where the cave begins and ends.
    fn wind(
        &self,
        rock: Rock,
        is_large: bool,
        random: &mut Random,
        volume: &mut Volume,
    ) -> [IVec3; 2] {
        let (radii, steps, stride) =
            if is_large { ([3.0, 9.0], [5, 15], 16.0) } else { ([1.0, 3.0], [10, 30], 7.0) };
        let chunk = rock.map.region;
        let (low, high) =
            (chunk.min().0.as_vec3() + radii[1] + 1.0, chunk.max().0.as_vec3() - radii[1] - 1.0);
        let unit = |random: &mut Random| Vec3::from([(); 3].map(|()| random.fraction()));
        let start = low + (high - low) * unit(random);
        let liquid = (is_large && random.fraction() < self.large_flooded).then(|| {
            let own = &rock.biome_at(start.as_ivec3()).cave_liquids;
            let is_deep =
                (start.y as i32) < rock.ground.water_level - LAVA_DEPTH && random.fraction() < 0.7;
            let usual = self.lava.filter(|_| is_deep).unwrap_or(rock.ground.water);
            own.get(random.int(0, own.len().max(1) as i32 - 1) as usize).copied().unwrap_or(usual)
        });
        let (mut at, mut heading) = (start, Vec3::ZERO);
        for _ in 0..random.int(steps[0], steps[1]) {
            heading = (heading + (unit(random) * 2.0 - 1.0) * Vec3::new(1.0, 0.3, 1.0))
                .normalize_or(Vec3::X);
            let (to, radius) =
                ((at + heading * stride).clamp(low, high), random.between(radii[0], radii[1]));
            let reach = Vec3::new(radius, if is_large { radius * 0.6 } else { radius }, radius);
            let parts = (at.distance(to) / (radius * 0.7)).ceil().max(1.0);
            for centre in (0..parts as u32).map(|part| at.lerp(to, part as f32 / parts)) {
                let corners =
                    [centre - reach, centre + reach].map(|it| NodePos::containing(it.as_dvec3()));
                for pos in Region::between(corners[0], corners[1]).nodes() {
                    if ((pos.0.as_vec3() - centre) / reach).length_squared() <= 1.0 {
                        let node = liquid
                            .filter(|_| (pos.0.y as f32) < start.y - 2.0)
                            .unwrap_or(ContentId::AIR);
                        volume.replace(pos.0, Node::new(node), |old| rock.yields(old));
                    }
                }
            }
            at = to;
        }
        [start.as_ivec3(), at.as_ivec3()]
    }
}

/// Where a tunnel has taken the surface away, its floor gets the biome's soil.
fn cover_mouths(rock: Rock, volume: &mut Volume) {
    let bottom = rock.map.region.min().0.y;
    for (column, x, z) in columns(rock.map.region).filter(|&(column, ..)| rock.is_open[column]) {
        let (biome, at) = (rock.biomes.get(rock.map.ids[column]), |y| IVec3::new(x, y, z));
        let floor =
            (bottom..=rock.heights[column]).rev().find(|&y| volume.get(at(y)) != ContentId::AIR);
        let Some(floor) = floor.filter(|&floor| floor < rock.heights[column]) else { continue };
        let above = volume.get(at(rock.heights[column] + 1));
        let (top, depth_top, depth_filler) =
            match above == biome.river_water && above != biome.water {
                true => (biome.riverbed, biome.depth_riverbed, 0),
                false => (biome.top, biome.depth_top, biome.depth_filler),
            };
        for (depth, y) in (0..depth_top.saturating_add(depth_filler)).zip((bottom..=floor).rev()) {
            let soil = if depth < depth_top { top } else { biome.filler };
            if !volume
                .replace(at(y), Node::new(soil), |old| old == biome.stone || old == biome.filler)
            {
                break;
            }
        }
    }
}

impl Caverns {
    /// Returns whether a cavern is in the region, or nearly.
    fn carve(&self, rock: Rock, region: Region, volume: &mut Volume) -> bool {
        if region.min().0.y > self.limit {
            return false;
        }
        let (values, mut is_near) =
            (self.noise.volume(region.min().0, size_of_region(region)), false);
        for_each_row(region, volume, |y, _, cells, row| {
            let gain = ((self.limit - y) as f32 / self.taper).min(1.0);
            for (node, value) in row.iter_mut().zip(&values[cells..]) {
                let value = value.abs() * gain;
                is_near |= value > self.threshold - 0.1;
                if value > self.threshold && rock.yields(*node) {
                    *node = ContentId::AIR;
                }
            }
        });
        is_near
    }
}

//! What stands on floors and hangs from ceilings.

use glam::IVec3;
use loam_mapgen::{Crown, Random};
use loam_voxel::{ContentId, Node, NodePos, Region};
use serde::Deserialize;

use crate::{
    NodeTable, Noise, Placing, Schematic, Tree, Volume,
    biomes::{BiomeId, BiomeMap, BiomeSet},
    nodes::NodeSet,
    volume::{columns, is_free, size_of_region},
};

/// From this density on, every column is decorated.
const FULL_COVER: f32 = 10.0;

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Decoration {
    place_on: NodeSet,
    /// The edge of the squares for which a density is worked out.
    side: u16,
    fill_ratio: f32,
    noise: Option<Noise>,
    biomes: BiomeSet,
    heights: [i32; 2],
    spawn_by: NodeSet,
    spawn_by_count: i32,
    check_offset: i32,
    is_on_liquid: bool,
    is_on_floors: bool,
    is_on_ceilings: bool,
    offset_y: i16,
    form: Form,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    /// The ranges are inclusive.
    Simple {
        nodes: Vec<ContentId>,
        height: [u16; 2],
        param2: [u8; 2],
        is_forced: bool,
    },
    Schematic {
        schematic: Schematic,
        placing: Placing,
    },
    Tree(Box<Tree>),
}

/// The land that is decorated.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub(crate) nodes: &'a NodeTable,
    pub(crate) map: BiomeMap<'a>,
    /// The y of each column's topmost ground before any decoration. If empty, it is looked for.
    pub(crate) heights: &'a [i32],
}

/// The floors and ceilings of a region's columns, for which hundreds of decorations may ask. Each is its y, and 1 for a
/// floor or -1 for a ceiling.
#[derive(Default)]
pub(crate) struct Surfaces(Vec<Option<Vec<(i32, i32)>>>);

impl Surfaces {
    fn of(&mut self, site: Site, x: i32, z: i32, volume: &Volume) -> &[(i32, i32)] {
        let (min, size) = (site.map.region.min().0, size_of_region(site.map.region));
        self.0.resize((size.x * size.z) as usize, None);
        self.0[((z - min.z) * size.x + x - min.x) as usize].get_or_insert_with(|| {
            let is_solid =
                |y| site.nodes.get(volume.content[volume.index(IVec3::new(x, y, z))]).is_walkable;
            let mut is_solid_above = is_solid(min.y + size.y - 1);
            let surface =
                |y| match (std::mem::replace(&mut is_solid_above, is_solid(y)), is_solid_above) {
                    (false, true) => Some((y, 1)),
                    (true, false) => Some((y + 1, -1)),
                    _ => None,
                };
            (min.y..min.y + size.y - 1).rev().filter_map(surface).collect()
        })
    }

    fn forget(&mut self, region: Region, x: i32, z: i32, reach: i32) {
        let (min, size) = (region.min().0, size_of_region(region));
        let span = |at: i32, length: i32| (at - reach).max(0)..(at + reach + 1).min(length);
        if self.0.is_empty() {
            return;
        }
        for z in span(z - min.z, size.z) {
            span(x - min.x, size.x).for_each(|x| self.0[(z * size.x + x) as usize] = None);
        }
    }
}

/// The y of the topmost walkable node of a column of the region.
pub(crate) fn ground_level(
    nodes: &NodeTable,
    region: Region,
    x: i32,
    z: i32,
    volume: &Volume,
) -> Option<i32> {
    let is_ground = |&y: &i32| {
        let content = volume.content[volume.index(IVec3::new(x, y, z))];
        content != ContentId::AIR && nodes.get(content).is_walkable
    };
    (region.min().0.y..=region.max().0.y).rev().find(is_ground)
}

impl Decoration {
    /// Its look from afar, if it is a tree on the open ground of that biome.
    pub(crate) fn crown_in(&self, biome: BiomeId, soil: ContentId) -> Option<Crown> {
        let Form::Schematic { schematic, .. } = &self.form else { return None };
        let grows =
            self.biomes.contains(biome) && self.place_on.contains(soil) && !self.is_on_ceilings;
        grows.then(|| schematic.crown())?
    }

    /// How many stand on one node of ground there, on average.
    pub(crate) fn density_at(&self, ground: IVec3) -> f32 {
        let is_in_reach = (self.heights[0]..=self.heights[1]).contains(&ground.y);
        let density =
            || self.noise.map_or(self.fill_ratio, |it| it.at_2d(ground.x as f32, ground.z as f32));
        if is_in_reach { density().max(0.0) } else { 0.0 }
    }

    /// `note` is told each node on which the decoration is put.
    pub(crate) fn place(
        &self,
        site: Site,
        surfaces: &mut Surfaces,
        mut random: Random,
        volume: &mut Volume,
        mut note: impl FnMut(IVec3),
    ) {
        let (min, size) = (site.map.region.min().0, size_of_region(site.map.region));
        if self.heights[0] >= min.y + size.y
            || self.heights[1] < min.y
            || !site.map.allows_anywhere(&self.biomes)
        {
            return;
        }
        let side = Some(i32::from(self.side))
            .filter(|&side| side > 0 && size.x % side == 0 && size.z % side == 0);
        let square = side.map_or(size, IVec3::splat).with_y(1);
        for (x, z) in
            (0..size.z / square.z).flat_map(|z| (0..size.x / square.x).map(move |x| (x, z)))
        {
            let corner = min + IVec3::new(x, 0, z) * square;
            let middle = (corner + square / 2).as_vec3();
            let density =
                self.noise.map_or(self.fill_ratio, |noise| noise.at_2d(middle.x, middle.z));
            let mut try_column = |x, z, random: &mut Random| {
                if site.map.allows(&self.biomes, x, z)
                    && self.place_in_column(site, [x, z], surfaces, random, volume, &mut note)
                {
                    let reach = match &self.form {
                        Form::Simple { .. } => 0,
                        Form::Schematic { schematic, .. } => schematic.breadth(),
                        Form::Tree(_) => size.x.max(size.z),
                    };
                    surfaces.forget(site.map.region, x, z, reach);
                }
            };
            if density >= FULL_COVER {
                for (_, x, z) in
                    columns(Region::between(NodePos(corner), NodePos(corner + square - 1)))
                {
                    try_column(x, z, &mut random);
                }
                continue;
            }
            let mean = density * (square.x * square.z) as f32;
            let count = if mean >= 1.0 { mean as u32 } else { u32::from(random.fraction() < mean) };
            for _ in 0..count {
                let (x, z) = (
                    corner.x + random.int(0, square.x - 1),
                    corner.z + random.int(0, square.z - 1),
                );
                try_column(x, z, &mut random);
            }
        }
    }

    /// Returns whether anything was placed.
    fn place_in_column(
        &self,
        site: Site,
        [x, z]: [i32; 2],
        surfaces: &mut Surfaces,
        random: &mut Random,
        volume: &mut Volume,
        note: &mut impl FnMut(IVec3),
    ) -> bool {
        let (region, at) = (site.map.region, |y| IVec3::new(x, y, z));
        let (min, max) = (region.min().0, region.max().0);
        let traits = |volume: &Volume, y| *site.nodes.get(volume.content[volume.index(at(y))]);
        let mut try_at = |y: i32, up: i32, volume: &mut Volume| {
            let fits = (self.heights[0].max(min.y)..=self.heights[1]).contains(&y)
                && self.fits(at(y), volume);
            if fits {
                self.put(at(y), up, site.nodes, random, volume);
                note(at(y));
            }
            fits
        };
        if self.is_on_floors || self.is_on_ceilings {
            let is_wanted = |&&(_, up): &&(i32, i32)| {
                if up > 0 { self.is_on_floors } else { self.is_on_ceilings }
            };
            let mut has_placed = false;
            for &(y, up) in surfaces.of(site, x, z, volume).iter().filter(is_wanted) {
                has_placed |= try_at(y, up, volume);
            }
            return has_placed;
        }
        let surface = if self.is_on_liquid {
            let first = (min.y..=max.y)
                .rev()
                .map(|y| (y, traits(volume, y)))
                .find(|(_, it)| it.is_walkable || it.is_liquid);
            first.filter(|(_, it)| !it.is_walkable).map(|(y, _)| y)
        } else {
            let known = site.heights.get(((z - min.z) * (max.x - min.x + 1) + x - min.x) as usize);
            known.copied().or_else(|| ground_level(site.nodes, region, x, z, volume))
        };
        surface.is_some_and(|y| try_at(y, 1, volume))
    }

    fn fits(&self, at: IVec3, volume: &Volume) -> bool {
        let ring = |level: i32| {
            let around = (0..9)
                .filter(|&it| it != 4)
                .map(|it| at + IVec3::new(it % 3 - 1, 1 + level, it / 3 - 1));
            around.filter(|&at| self.spawn_by.contains(volume.get(at))).count() as i32
        };
        let beside =
            || ring(0) + if self.check_offset == 0 { 0 } else { ring(self.check_offset.signum()) };
        self.place_on.contains(volume.get(at))
            && (self.spawn_by_count < 0 || beside() >= self.spawn_by_count)
    }

    /// `up` is -1 on a ceiling.
    fn put(&self, at: IVec3, up: i32, nodes: &NodeTable, random: &mut Random, volume: &mut Volume) {
        let base = at + IVec3::Y * up * i32::from(self.offset_y);
        let mut between = |low: i32, high: i32| random.int(low, high.max(low));
        match &self.form {
            Form::Simple { nodes, height, param2, is_forced } => {
                let Some(&content) = nodes.get(between(0, nodes.len() as i32 - 1) as usize) else {
                    return;
                };
                let node =
                    Node { content, param2: between(param2[0].into(), param2[1].into()) as u8 };
                for step in 1..=between(height[0].into(), height[1].into()) {
                    if !volume.replace(base + IVec3::Y * up * step, node, |old| {
                        *is_forced || is_free(old)
                    }) {
                        break;
                    }
                }
            }
            Form::Schematic { schematic, placing } => {
                let hanging = if up < 0 { schematic.height() - 1 } else { 0 };
                let corner = if placing.centred[1] { at } else { base - IVec3::Y * hanging };
                schematic.place(corner, *placing, nodes, random, volume);
            }
            Form::Tree(tree) => tree.draw(&tree.grow(random), at, volume),
        }
    }
}

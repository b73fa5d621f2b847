//! The six kinds of ore.

use glam::IVec3;
use loam_mapgen::Random;
use loam_voxel::{Node, NodePos, Region};
use serde::Deserialize;

use crate::{
    Noise, Volume,
    biomes::{BiomeMap, BiomeSet},
    nodes::NodeSet,
    volume::{columns, size_of_region},
};

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Ore {
    node: Node,
    wherein: NodeSet,
    heights: [i32; 2],
    biomes: BiomeSet,
    /// One node in so many begins a cluster, or in a stratum is ore.
    scarcity: u32,
    /// The edge of a cluster's box.
    size: u16,
    threshold: f32,
    form: Form,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Form {
    Scatter { count: u32, noise: Option<Noise> },
    Sheet { noise: Noise, column_heights: [u16; 2], midpoint: f32 },
    Puff { noise: Noise, top: Noise, bottom: Noise, has_cliffs: bool, is_additive: bool },
    Blob { noise: Noise },
    Vein { noise: Noise, random_factor: f32 },
    Stratum { noise: Option<Noise>, thickness_noise: Option<Noise>, thickness: f32 },
}

/// One ore in one box.
struct Placer<'a, 'b> {
    ore: &'a Ore,
    region: Region,
    map: BiomeMap<'a>,
    random: Random,
    volume: &'a mut Volume<'b>,
}

impl Ore {
    /// `None` for the forms that make layers and masses of rock.
    pub(crate) fn precious_node(&self) -> Option<Node> {
        matches!(self.form, Form::Scatter { .. } | Form::Vein { .. }).then_some(self.node)
    }

    pub(crate) fn place(&self, map: BiomeMap, random: Random, volume: &mut Volume) {
        let (min, max) = (map.region.min().0, map.region.max().0);
        let (low, high) = (min.y.max(self.heights[0]), max.y.min(self.heights[1]));
        if i32::from(self.size) > high.saturating_sub(low) || !map.allows_anywhere(&self.biomes) {
            return;
        }
        let region = Region::between(NodePos(min.with_y(low)), NodePos(max.with_y(high)));
        let mut placer = Placer { ore: self, region, map, random, volume };
        match self.form {
            Form::Scatter { count, noise } => placer.scatter(count, noise),
            Form::Sheet { noise, column_heights, midpoint } => {
                placer.sheet(noise, column_heights.map(i32::from), midpoint)
            }
            Form::Puff { noise, top, bottom, has_cliffs, is_additive } => {
                placer.puff(noise, [top, bottom], has_cliffs, is_additive)
            }
            Form::Blob { noise } => placer.blobs(noise),
            Form::Vein { noise, random_factor } => placer.veins(noise, random_factor),
            Form::Stratum { noise, thickness_noise, thickness } => {
                placer.stratum(noise, thickness_noise, thickness)
            }
        }
    }
}

impl Placer<'_, '_> {
    #[inline]
    fn put(&mut self, at: IVec3) {
        self.volume.replace(at, self.ore.node, |old| self.ore.wherein.contains(old));
    }

    fn put_column(&mut self, x: i32, z: i32, low: i32, high: i32, scarcity: u32) {
        if !self.map.allows(&self.ore.biomes, x, z) {
            return;
        }
        for y in low.max(self.region.min().0.y)..=high.min(self.region.max().0.y) {
            if scarcity <= 1 || self.random.fraction() * (scarcity as f32) < 1.0 {
                self.put(IVec3::new(x, y, z));
            }
        }
    }

    fn field(&self, noise: Noise) -> Vec<f32> {
        noise.field(self.region.min().0, size_of_region(self.region))
    }

    /// The lowest corners of the clusters.
    fn corners(&mut self) -> Vec<IVec3> {
        let min = self.region.min().0;
        let max = (self.region.max().0 - i32::from(self.ore.size) + 1).max(min);
        let count = self.region.node_count() / u64::from(self.ore.scarcity.max(1));
        let corners = (0..count)
            .map(|_| IVec3::from([0, 1, 2].map(|axis| self.random.int(min[axis], max[axis]))));
        corners.filter(|at| self.map.allows(&self.ore.biomes, at.x, at.z)).collect()
    }

    fn scatter(&mut self, count: u32, noise: Option<Noise>) {
        let edge = i32::from(self.ore.size);
        let share = count as f32 / (edge as f32).powi(3);
        for corner in self.corners() {
            if noise.is_some_and(|it| it.at_3d(corner.as_vec3()) < self.ore.threshold) {
                continue;
            }
            for z in 0..edge {
                for y in 0..edge {
                    for x in 0..edge {
                        if self.random.fraction() < share {
                            self.put(corner + IVec3::new(x, y, z));
                        }
                    }
                }
            }
        }
    }

    fn blobs(&mut self, noise: Noise) {
        let edge = i32::from(self.ore.size);
        let offsets = (0..edge.pow(3))
            .map(|index| IVec3::new(index % edge, index / edge % edge, index / edge / edge));
        let cells = Vec::from_iter(
            offsets.map(|at| (at, (at - edge / 2).as_vec3().length() / edge as f32)),
        );
        for (number, corner) in (0..).zip(self.corners()) {
            if !cells.iter().any(|&(at, _)| self.ore.wherein.contains(self.volume.get(corner + at)))
            {
                continue;
            }
            for (&(at, distance), value) in
                cells.iter().zip(noise.seeded(number).volume(corner, IVec3::splat(edge)))
            {
                if value - distance >= self.ore.threshold {
                    self.put(corner + at);
                }
            }
        }
    }

    fn level(&mut self, margin: i32) -> i32 {
        let (low, high) = (self.region.min().0.y + margin, self.region.max().0.y - margin);
        if low < high { self.random.int(low, high) } else { (low + high) / 2 }
    }

    fn sheet(&mut self, noise: Noise, [least, most]: [i32; 2], midpoint: f32) {
        let level = self.level(most);
        let values = self.field(noise.seeded(level));
        for (column, x, z) in
            columns(self.region).filter(|&(column, ..)| values[column] >= self.ore.threshold)
        {
            let height = self.random.int(least, most.max(least));
            let low = (level as f32 + values[column] - height as f32 * (1.0 - midpoint)) as i32;
            self.put_column(x, z, low, low.saturating_add(height - 1), 1);
        }
    }

    fn puff(&mut self, noise: Noise, sides: [Noise; 2], has_cliffs: bool, is_additive: bool) {
        let level = self.level(0);
        let (values, [tops, bottoms]) =
            (self.field(noise.seeded(level)), sides.map(|it| self.field(it)));
        for (column, x, z) in
            columns(self.region).filter(|&(column, ..)| values[column] >= self.ore.threshold)
        {
            let taper =
                if has_cliffs { 1.0 } else { (values[column] - self.ore.threshold).min(1.0) };
            let (low, high) = (
                (level as f32 - bottoms[column] * taper) as i32,
                (level as f32 + tops[column] * taper) as i32,
            );
            let (low, high) =
                if is_additive { (low.min(high), low.max(high)) } else { (low, high) };
            self.put_column(x, z, low, high, 1);
        }
    }

    fn veins(&mut self, noise: Noise, random_factor: f32) {
        let (min, size) = (self.region.min().0, size_of_region(self.region));
        let [first, second] = [noise, noise.seeded(436)].map(|it| it.volume(min, size));
        let nearness = |value: f32| (1.0 - value.abs()).max(0.0);
        for (index, (first, second)) in (0..).zip(first.into_iter().zip(second)) {
            let (product, at) = (nearness(first) * nearness(second), || {
                min + IVec3::new(index % size.x, index / size.x % size.y, index / size.x / size.y)
            });
            if product + random_factor.abs() >= self.ore.threshold
                && product + self.random.between(-1.0, 1.0) * random_factor >= self.ore.threshold
                && self.map.allows(&self.ore.biomes, at().x, at().z)
            {
                self.put(at());
            }
        }
    }

    fn stratum(&mut self, noise: Option<Noise>, thickness_noise: Option<Noise>, thickness: f32) {
        let [middles, thicknesses] =
            [noise, thickness_noise].map(|it| it.map(|noise| self.field(noise)));
        for (column, x, z) in columns(self.region) {
            let half = thicknesses.as_ref().map_or(thickness, |it| it[column]) / 2.0;
            let span = |middles: &Vec<f32>| {
                // Luanti cuts the top towards 0, so a stratum below it is one node thicker.
                ((middles[column] - half).ceil() as i32, (middles[column] + half) as i32)
            };
            let (low, high) = middles.as_ref().map_or((i32::MIN, i32::MAX), span);
            self.put_column(x, z, low, high, self.ore.scarcity);
        }
    }
}

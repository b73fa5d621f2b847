//! Ground, trails, boulders, trees and flowers.

use glam::Vec3Swizzles;
use loam_voxel::{Face, Node, NodePos};

use super::{
    ArenaBuilder,
    canvas::{Canvas, square},
    heightmap::SEA_LEVEL,
};
use crate::util::full_name;

/// So many places are tried for one thing, which is then left out.
const SITE_TRIES_MAX: u32 = 60;
const BOULDERS: u32 = 5;
const SOIL_DEPTH: i32 = 2;

impl ArenaBuilder<'_> {
    pub(super) fn lay_ground(&mut self) {
        let (theme, water) = (self.theme, self.node("water_source"));
        let [turf, rock] = [theme.turf, theme.rock].map(|names| names.map(|name| self.node(name)));
        let [soil, beach, sand] = [theme.soil, theme.beach, "sand"].map(|name| self.node(name));
        for column in Canvas::columns() {
            let top = self.heightmap.ground(column).0.y;
            let patch = self.heightmap.noise(column.0.xz().as_vec2(), 8.0, 5);
            let fall = |side| top - self.heightmap.ground(column.neighbour(side)).0.y;
            let is_cliff = Face::SIDES.into_iter().any(|side| fall(side) > SOIL_DEPTH);
            let is_shore = top <= SEA_LEVEL + i32::from(patch < -0.2);
            for y in 0..=top.max(SEA_LEVEL) {
                let node = match top - y {
                    ..0 => water,
                    0..=SOIL_DEPTH if top < SEA_LEVEL - 2 => sand,
                    0..=SOIL_DEPTH if is_shore => beach,
                    0 => turf[usize::from(patch > 0.3)],
                    1..=SOIL_DEPTH if !is_cliff => soil,
                    _ => rock[usize::from((y + i32::from(patch > 0.0)) % 4 == 0)],
                };
                self.canvas.set(column.offset(0, y, 0), node);
            }
        }
    }

    /// Lays trails from the keep to the flag, and from there to each crossing.
    pub(super) fn tread_trails(&mut self, crossings: &[NodePos]) {
        let base = self.heightmap.base;
        let door = base.keep.offset(8, 0, 0);
        let fork = base.flag.offset(9, 0, 0);
        let mut legs = vec![(base.keep, door), (door, base.flag), (base.flag, fork)];
        for &crossing in crossings {
            let approach = crossing.offset(-13, 0, 0);
            legs.extend([(fork, approach), (approach, crossing)]);
        }
        for (from, to) in legs {
            let steps = (to.0 - from.0).abs().max_element().max(1);
            for step in 0..=steps {
                let point = from.centre().lerp(to.centre(), f64::from(step) / f64::from(steps));
                for column in square(NodePos::containing(point), 1) {
                    self.pave(column);
                }
            }
        }
    }

    /// A rise gets a slab before it, so that a trail can be run without jumping.
    fn pave(&mut self, column: NodePos) {
        let top = self.heightmap.ground(column);
        let above = top.neighbour(Face::Up);
        if top.0.y > SEA_LEVEL && self.canvas.is_free(top, 0) {
            let beside =
                [Face::East, Face::West].map(|side| self.heightmap.ground(top.neighbour(side)));
            self.canvas.set(top, self.node(self.theme.trail));
            if beside.iter().any(|ground| ground.0.y == above.0.y) {
                self.canvas.set(above, self.node(self.theme.step));
            }
        }
        self.canvas.claim(column, 0);
    }

    /// The topmost ground of a dry, fairly level place that nothing else has, and now this does.
    pub(super) fn find_site(&mut self, xs: std::ops::Range<i32>, radius: i32) -> Option<NodePos> {
        let site = (0..SITE_TRIES_MAX).find_map(|_| {
            let column = NodePos::new(self.rng.i32(xs.clone()), 0, self.rng.i32(-24..=24));
            let site = self.heightmap.ground(column);
            let is_level = |column| {
                let y = self.heightmap.ground(column).0.y;
                y > SEA_LEVEL && (y - site.0.y).abs() <= 2
            };
            (self.canvas.is_free(site, radius) && square(site, radius).all(is_level))
                .then_some(site)
        })?;
        self.canvas.claim(site, radius);
        Some(site)
    }

    pub(super) fn plant(&mut self) {
        for _ in 0..self.theme.trees {
            self.grow_tree();
        }
        for _ in 0..BOULDERS {
            self.drop_boulder();
        }
        let turf = self.theme.turf.map(|name| self.node(name));
        let plants = Vec::from_iter(self.theme.plants.iter().map(|name| self.node(name)));
        for column in Canvas::columns() {
            let top = self.heightmap.ground(column);
            let above = top.neighbour(Face::Up);
            if turf.contains(&self.canvas.get(top))
                && self.canvas.get(above) == Node::AIR
                && self.rng.u8(..100) < self.theme.plant_percent
            {
                self.canvas.set(above, plants[usize::from(self.rng.u8(..plants.len() as u8))]);
            }
        }
    }

    fn grow_tree(&mut self) {
        let Some(site) = self.find_site(-58..-5, 1) else { return };
        let saplings = self.theme.saplings;
        self.canvas.claim(site, 3);
        let sapling = full_name(saplings[usize::from(self.rng.u8(..saplings.len() as u8))]);
        let Some(generator) = self.registry.generators.first() else { return };
        let leaves = self.theme.leaves.map(|name| self.node(name));
        for (pos, node) in generator.grow(&sapling, site.neighbour(Face::Up), self.rng.u64(..)) {
            let is_leaf = self.registry.nodes.def(node.content).groups.contains_key("leaves");
            if self.canvas.get(pos) == Node::AIR {
                self.canvas.set(pos, leaves.filter(|_| is_leaf).unwrap_or(node));
            }
        }
    }

    fn drop_boulder(&mut self) {
        let Some(site) = self.find_site(-56..-6, 1) else { return };
        let rock = self.node(self.theme.rock[0]);
        for column in square(site, 1) {
            let top = self.heightmap.ground(column);
            let height = 2 - (column.0 - site.0).abs().element_sum() + self.rng.i32(0..=1);
            self.canvas.fill(top, top.offset(0, height, 0), rock);
        }
    }
}

//! Nodes that are animated from one place to the next, as when a piston pushes them.

use glam::DVec3;
use loam_physics::Terrain;
use loam_protocol::Slide;
use loam_voxel::{Node, Shape};

/// Further sliding nodes are not shown.
const SLIDES_MAX: usize = 2048;
/// A sliding node is drawn this long after the real node has taken its place, until that is meshed.
const LINGER_SECONDS: f32 = 0.15;
/// A sliding node whose real node never comes is dropped after this.
const WAIT_SECONDS_MAX: f32 = 600.0;

#[derive(Default)]
pub(crate) struct SlidingNodes(Vec<SlidingNode>);

struct SlidingNode {
    slide: Slide,
    seconds: f32,
    lingered: f32,
}

impl SlidingNodes {
    pub(crate) fn add(&mut self, slide: Slide) {
        // A new slide replaces an older one that ends at its start or its end.
        let from = slide.to.neighbour(slide.way.opposite());
        self.0.retain(|node| {
            node.seconds == 0.0 || node.slide.to != from && node.slide.to != slide.to
        });
        if self.0.len() < SLIDES_MAX {
            self.0.push(SlidingNode { slide, seconds: 0.0, lingered: 0.0 });
        }
    }

    /// Each node with its centre in this frame.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Node, DVec3)> {
        self.0.iter().map(|node| {
            let behind = node.slide.way.normal().as_dvec3() * f64::from(1.0 - node.progress());
            (node.slide.node, node.slide.to.centre() - behind)
        })
    }

    pub(crate) fn advance(&mut self, seconds: f32, terrain: &Terrain) {
        self.0.retain_mut(|node| {
            let there = terrain.def_at(node.slide.to);
            let is_placeholder = there.solid && there.shape == Shape::Empty;
            node.lingered += if node.progress() == 1.0 && !is_placeholder { seconds } else { 0.0 };
            node.seconds += seconds;
            node.lingered < LINGER_SECONDS && node.seconds < WAIT_SECONDS_MAX
        });
    }
}

impl SlidingNode {
    fn progress(&self) -> f32 {
        (self.seconds * 1e3 / f32::from(self.slide.ms.max(1))).min(1.0)
    }
}

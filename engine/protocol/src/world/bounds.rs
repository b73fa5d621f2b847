//! Bounds that a client draws: the world border, and a builder's selection.

use glam::DVec3;
use loam_physics::Walls;
use loam_voxel::{NodePos, Region};
use serde::{Deserialize, Serialize};

/// Items in this group mark the corners of a [`Selection`], in place of digging and placing.
pub const WAND_GROUP: &str = "wand";

/// What a client is told about the world border.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BorderSight {
    pub walls: Walls,
    /// A player who is nearer to a wall than this is warned.
    pub warning_nodes: f64,
}

impl BorderSight {
    /// The strength of the warning at `point`: 0 where the warning begins, and 1 at a wall and
    /// beyond it.
    pub fn alarm(&self, point: DVec3) -> f32 {
        match self.walls.clearance(point) {
            ..0.0 => 1.0,
            nodes if nodes < self.warning_nodes => (1.0 - nodes / self.warning_nodes) as f32,
            _ => 0.0,
        }
    }
}

/// One of the two corners of a [`Selection`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Corner {
    First,
    Second,
}

/// The box that a builder has marked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// The marked corners, indexed by [`Corner`].
    pub corners: [Option<NodePos>; 2],
}

impl Selection {
    /// The selected region, or `None` until both corners are marked.
    pub fn region(&self) -> Option<Region> {
        Some(Region::between(self.corners[0]?, self.corners[1]?))
    }
}

/// A box that is drawn in the world, as a region is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    pub corners: [NodePos; 2],
    pub colour: [u8; 3],
}

//! The shapes that a node can have.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::{Face, Faces, Parts, Rotation};

/// How a node is drawn and, unless its definition says otherwise, how it collides.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    /// Nothing is drawn.
    Empty,
    #[default]
    Cube,
    /// A cube with holes, whose faces are also drawn between two nodes of the same kind.
    Leaves,
    /// Fills the node up to its level. The top tile is the surface.
    Liquid,
    /// Two crossed upright sheets of the first tile.
    Plant,
    /// A stick with a flame, upright on a floor and leaning on a wall. The first tile shows it
    /// from the side: two pixels wide in the middle, ten tall from the bottom, the flame above.
    Torch,
    /// A flat sheet on the ground that joins neighbours of the same kind. Tiles: straight, curve,
    /// junction, crossing.
    Rail,
    /// Boxes that `param2` rotates: slabs, stairs, doors.
    Boxes(Vec<NodeBox>),
    /// Boxes that depend on where the node is attached: ladders, signs, buttons. The `wall` boxes
    /// are given as if the wall were to the north.
    Mounted { floor: Vec<NodeBox>, wall: Vec<NodeBox>, ceiling: Vec<NodeBox> },
    /// Fences, panes: a `post`, and an `arm` (given pointing north) towards each side that holds a
    /// full opaque cube or a node of one of the groups that it `joins`.
    Connected { post: Vec<NodeBox>, arm: Vec<NodeBox>, joins: Vec<String> },
    /// A line on the ground that joins other wires, also a step up or down, and nodes with
    /// [`Terminals`](crate::Terminals).
    Wire,
    /// Boxes, sheets and meshes, chosen by `param2` and by the neighbours.
    Parts(Arc<Parts>),
}

/// A box inside or near a node, relative to its centre. Files give it in sixteenths of a node from
/// the lowest corner, as `[x0, y0, z0, x1, y1, z1]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 6]", into = "[f32; 6]")]
pub struct NodeBox {
    pub min: Vec3,
    pub max: Vec3,
}

impl NodeBox {
    pub const FULL: Self = Self { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };

    fn between(a: Vec3, b: Vec3) -> Self {
        Self { min: a.min(b), max: a.max(b) }
    }

    #[must_use]
    pub fn turned(self, rotation: Rotation) -> Self {
        Self::between(rotation.point(self.min), rotation.point(self.max))
    }
}

/// On this grid no conversion rounds, so a client writes a box as the server did, and their checksums agree.
fn snapped(sixteenths: f32) -> f32 {
    (sixteenths.clamp(-2048.0, 2048.0) * 4096.0).round() / 4096.0 + 0.0
}

impl From<[f32; 6]> for NodeBox {
    fn from(sixteenths: [f32; 6]) -> Self {
        let sixteenths = sixteenths.map(snapped);
        let corner = |values| Vec3::from_slice(values) / 16.0 - 0.5;
        Self::between(corner(&sixteenths[..3]), corner(&sixteenths[3..]))
    }
}

impl From<NodeBox> for [f32; 6] {
    fn from(given: NodeBox) -> Self {
        let NodeBox { min, max } = NodeBox::between(given.min, given.max);
        [min.x, min.y, min.z, max.x, max.y, max.z].map(|value| snapped((value + 0.5) * 16.0))
    }
}

impl Shape {
    /// Whether it is a plain cube, or grows from one.
    pub fn has_cube(&self) -> bool {
        matches!(self, Self::Cube) || matches!(self, Self::Parts(parts) if parts.has_cube)
    }

    /// Visits the boxes that make up the shape, or that bound it if it is not made of boxes.
    ///
    /// `mount` is the side on which the node is attached, and `joined` the sides on which it has an
    /// arm.
    pub fn for_each_box(
        &self,
        rotation: Rotation,
        mount: Face,
        joined: Faces,
        mut visit: impl FnMut(NodeBox),
    ) {
        let mut visit_all = |boxes: &[NodeBox], rotation| {
            for part in boxes {
                visit(part.turned(rotation));
            }
        };
        let mut visit_one = |sixteenths: [f32; 6]| visit_all(&[sixteenths.into()], rotation);
        match self {
            Self::Empty => {}
            Self::Cube | Self::Leaves | Self::Liquid => visit_all(&[NodeBox::FULL], Rotation::NONE),
            Self::Plant => visit_one([3.0, 0.0, 3.0, 13.0, 12.0, 13.0]),
            Self::Rail | Self::Wire => visit_one([0.0, 0.0, 0.0, 16.0, 2.0, 16.0]),
            Self::Torch => visit_one(match mount {
                Face::Down => [6.0, 0.0, 6.0, 10.0, 12.0, 10.0],
                Face::Up => [6.0, 4.0, 6.0, 10.0, 16.0, 10.0],
                _ => [6.0, 3.0, 10.0, 10.0, 14.0, 16.0],
            }),
            Self::Boxes(boxes) => visit_all(boxes, rotation),
            Self::Parts(parts) => parts.for_each_box(0, rotation, joined, visit),
            Self::Mounted { floor, wall, ceiling } => match mount {
                Face::Down => visit_all(floor, rotation),
                Face::Up => visit_all(ceiling, rotation),
                _ => visit_all(wall, rotation),
            },
            Self::Connected { post, arm, .. } => {
                visit_all(post, Rotation::NONE);
                for (turns, side) in (0..).zip(Face::SIDES) {
                    if joined.contains(side) {
                        visit_all(arm, Rotation::from_facedir(turns));
                    }
                }
            }
        }
    }
}

//! Shapes that are put together from parts, each of which shows under its own condition.

use serde::{Deserialize, Serialize};

use crate::{Faces, NodeBox, Rotation};

/// See [`Shape::Parts`](crate::Shape::Parts).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Parts {
    pub parts: Vec<Part>,
    /// A side is joined if the neighbour there is in this group. Its rating has a bit for each of its own
    /// [`Face`](crate::Face)s on which it can be joined.
    pub joins: Option<String>,
    /// Whether a side with a full opaque cube is joined too.
    pub joins_cubes: bool,
    /// Whether the node is also a plain cube, from which the parts grow.
    pub has_cube: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Part {
    pub when: Condition,
    pub geometry: Geometry,
    /// Whether the part stays as it is when `param2` rotates the node.
    pub is_fixed: bool,
}

/// The default always holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// The bits of `param2` that count, and the least and the most that they may be.
    pub mask: u8,
    pub param2: [u8; 2],
    /// Sides that must be joined, and sides that must not.
    pub joined: Faces,
    pub free: Faces,
}

/// Lengths are nodes, from the node's centre. Only boxes are aimed at and collided with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Geometry {
    Boxes(Vec<NodeBox>),
    /// Boxes that show one tile on every side.
    TiledBoxes {
        boxes: Vec<NodeBox>,
        tile: u8,
    },
    Sheets(Vec<Sheet>),
    /// Sheets that are left out in the distance, and sway if the node is `waving`.
    Foliage {
        sheets: Vec<Sheet>,
        is_scattered: bool,
    },
    /// A media file. Its textures are the node's tiles.
    Mesh {
        file: String,
        scale: f32,
        is_two_sided: bool,
    },
}

/// A flat picture that shows from both sides.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sheet {
    /// Clockwise from the top left.
    pub corners: [[f32; 3]; 4],
    pub tile: u8,
    /// How much of the tile shows, from its bottom up.
    pub share: f32,
}

impl Default for Geometry {
    fn default() -> Self {
        Self::Boxes(Vec::new())
    }
}

impl Condition {
    pub fn holds(self, param2: u8, joined: Faces) -> bool {
        (self.param2[0]..=self.param2[1]).contains(&(param2 & self.mask))
            && joined.bits() & (self.joined.bits() | self.free.bits()) == self.joined.bits()
    }
}

impl Parts {
    /// How many boxes, sheets and meshes there are.
    pub fn size(&self) -> usize {
        let size = |part: &Part| match &part.geometry {
            Geometry::Boxes(boxes) | Geometry::TiledBoxes { boxes, .. } => boxes.len().max(1),
            Geometry::Sheets(sheets) | Geometry::Foliage { sheets, .. } => sheets.len().max(1),
            Geometry::Mesh { .. } => 1,
        };
        self.parts.iter().map(size).sum()
    }

    /// A shape with no boxes at all counts as the whole cube.
    pub(crate) fn for_each_box(
        &self,
        param2: u8,
        rotation: Rotation,
        joined: Faces,
        mut visit: impl FnMut(NodeBox),
    ) {
        let mut has_boxes = false;
        for part in &self.parts {
            let Geometry::Boxes(boxes) = &part.geometry else { continue };
            has_boxes = true;
            if part.when.holds(param2, joined) {
                boxes
                    .iter()
                    .for_each(|&it| visit(if part.is_fixed { it } else { it.turned(rotation) }));
            }
        }
        if self.has_cube || !has_boxes {
            visit(NodeBox::FULL);
        }
    }
}

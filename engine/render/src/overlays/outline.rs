//! The boxes that carry the selection outline and digging cracks.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use loam_mesh::SHAPE_BOXES_MAX;
use loam_voxel::{NodeBox, NodePos};

use crate::{Scene, camera::View};

/// Further cracks are not drawn.
const CRACKS_MAX: usize = 256;

/// `Box` in `outline.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct OutlineBox {
    node: Vec3,
    low: Vec3,
    high: Vec3,
    line_pixels: f32,
    progress: f32,
}

pub(crate) fn outline_boxes(scene: &Scene<'_>, view: &View) -> Vec<OutlineBox> {
    let mut marked = Vec::new();
    let mut mark = |pos: NodePos, boxes: &[NodeBox], line_pixels, progress| {
        let node = view.relative(pos.centre());
        let mark = |part: &NodeBox| OutlineBox {
            node,
            low: part.min,
            high: part.max,
            line_pixels,
            progress,
        };
        marked.extend(boxes.iter().take(SHAPE_BOXES_MAX).map(mark));
    };
    for crack in scene.cracks.iter().take(CRACKS_MAX) {
        mark(crack.pos, crack.boxes, 0.0, crack.progress.min(0.99));
    }
    if let Some(selection) = scene.selection {
        mark(selection.pos, selection.boxes, (view.size.y / 620.0).max(1.0), 0.0);
    }
    marked
}

//! The quads of shapes that are made of parts. Each is kept once, and the shader turns it.

use std::{ops::Range, sync::Arc};

use glam::{Vec2, Vec3};
use loam_media::Mesh;
use loam_voxel::{Condition, Face, Geometry, NodeBox, Sheet};

use crate::{
    geometry::{ShapeQuad, box_quads},
    shapes::SHAPE_BOXES_MAX,
};

/// How far from its node's centre a part may reach.
const REACH_MAX: f32 = 24.0;
/// Further faces of a mesh are left out.
const MESH_QUADS_MAX: usize = 8192;

/// Finds a mesh among the media. A node whose mesh is missing is drawn as a cube.
pub type MeshLookup<'a> = &'a dyn Fn(&str) -> Option<Arc<Mesh>>;

/// One part, as it lies in the shape table.
#[derive(Clone, Debug)]
pub(crate) struct PartQuads {
    pub(crate) when: Condition,
    pub(crate) quads: Range<usize>,
    pub(crate) is_fixed: bool,
    /// For foliage, whether each plant stands a little differently.
    pub(crate) is_scattered: Option<bool>,
}

pub(crate) fn quads_of(geometry: &Geometry, meshes: MeshLookup) -> Vec<ShapeQuad> {
    let boxes = |boxes: &[NodeBox]| {
        let near = |corner: Vec3| corner.clamp(Vec3::splat(-REACH_MAX), Vec3::splat(REACH_MAX));
        let cut = |it: &NodeBox| NodeBox { min: near(it.min), max: near(it.max) };
        Vec::from_iter(boxes.iter().take(SHAPE_BOXES_MAX).map(cut).flat_map(box_quads))
    };
    let mut quads = match geometry {
        Geometry::Boxes(list) => boxes(list),
        &Geometry::TiledBoxes { boxes: ref list, tile } => {
            boxes(list).into_iter().map(|it| ShapeQuad { tile, ..it }).collect()
        }
        Geometry::Sheets(sheets) | Geometry::Foliage { sheets, .. } => {
            sheets.iter().map(sheet_quad).collect()
        }
        &Geometry::Mesh { ref file, scale, is_two_sided } => match meshes(file) {
            Some(mesh) => mesh_quads(&mesh, scale, is_two_sided),
            None => boxes(&[NodeBox::FULL]),
        },
    };
    quads.retain(|quad| quad.corners.iter().all(|it| it.abs().cmple(Vec3::splat(REACH_MAX)).all()));
    quads
}

fn sheet_quad(sheet: &Sheet) -> ShapeQuad {
    let (quad, top) =
        (ShapeQuad::sheet(sheet.corners.map(Vec3::from), Face::Up), 1.0 - sheet.share);
    ShapeQuad { tile: sheet.tile, uv: quad.uv.map(|uv| Vec2::new(uv.x, uv.y.max(top))), ..quad }
}

fn mesh_quads(mesh: &Mesh, scale: f32, two_sided: bool) -> Vec<ShapeQuad> {
    let positions = mesh.posed(None);
    let quad = |quad: &loam_media::Quad| {
        let corners @ [a, b, c, d] = quad.corners.map(|it| positions[it as usize] * scale);
        let normal = (c - a).cross(d - b).try_normalize()?;
        let axis = normal.abs().max_position();
        let is_in_side =
            |it: &Vec3| (it.dot(normal) - 0.5).abs() < 1e-3 && it.abs().max_element() < 0.501;
        let flush = normal[axis].abs() > 0.999 && corners.iter().all(is_in_side);
        let facing = Face::on_axis(axis, normal[axis] > 0.0);
        Some(ShapeQuad {
            corners,
            uv: mesh.uv(quad),
            normal,
            facing,
            tile: quad.texture.min(5),
            two_sided,
            flush,
        })
    };
    mesh.quads.iter().take(MESH_QUADS_MAX).filter_map(quad).collect()
}

//! Pictures of nodes for the interface, drawn on the processor.

use glam::{Mat2, Quat, Vec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};
use loam_mesh::{MeshTable, ShapeQuad};
use loam_voxel::{Blend, Face, NodeDef};

use super::meshes::{ItemShape, item_shape};
use crate::{
    Media,
    textures::media::{first_frame, frame},
};

const ICON_PIXELS_MAX: u32 = 512;
/// Samples along each edge of a pixel.
const SAMPLES: u32 = 2;

/// A node's shape seen from above its front right corner, on a clear ground with straight alpha.
/// Plants, rails and torches show their flat picture instead.
pub fn node_icon(def: &NodeDef, media: &Media, pixels: u32) -> RgbaImage {
    let pixels = pixels.clamp(1, ICON_PIXELS_MAX);
    let tile =
        |face| first_frame(&media.picture(def.tile(face).map_or("", |tile| &tile.texture)), 64);
    if item_shape(def) != ItemShape::Block {
        return frame(&tile(Face::Up), 0, 1, [pixels; 2]);
    }
    let (tiles, quads) = (Face::ALL.map(tile), MeshTable::loose_quads(def));
    let turn =
        Quat::from_rotation_x(-30_f32.to_radians()) * Quat::from_rotation_y(45_f32.to_radians());
    // A slab keeps the scale of a cube, which just fits. A thin shape is centred and enlarged.
    let corners = || quads.iter().flat_map(|quad| quad.corners);
    let low = corners().fold(Vec3::MAX, Vec3::min);
    let high = corners().fold(Vec3::MIN, Vec3::max);
    let middle = (low + high) / 2.0;
    let reach = corners().map(|corner| (turn * (corner - middle)).truncate().abs().max_element());
    let scale = (0.49 / reach.fold(0.6, f32::max))
        .min(if (high.x - low.x).min(high.z - low.z) > 0.9 { 0.62 } else { 1.0 });
    let place = |corner| turn * (corner - middle) * Vec3::new(scale, -scale, 1.0) + 0.5;
    let sides: Vec<_> = quads.iter().filter_map(|quad| IconFace::new(quad, place)).collect();

    let mut hits = Vec::new();
    RgbaImage::from_fn(pixels, pixels, |x, y| {
        let mut sum = Vec4::ZERO;
        for n in 0..SAMPLES * SAMPLES {
            let at =
                Vec2::new((x * SAMPLES + n % SAMPLES) as f32, (y * SAMPLES + n / SAMPLES) as f32);
            let at = (at + 0.5) / (pixels * SAMPLES) as f32;
            hits.clear();
            hits.extend(sides.iter().filter_map(|side| side.hit(at, &tiles, def)));
            hits.sort_by(|a, b| b.0.total_cmp(&a.0));
            sum += hits.iter().fold(Vec4::ZERO, |under, (_, over)| under * (1.0 - over.w) + over);
        }
        let straight =
            (sum.truncate() / sum.w.max(1e-6)).extend(sum.w / (SAMPLES * SAMPLES) as f32);
        Rgba(straight.to_array().map(|value| (value * 255.0).round() as u8))
    })
}

/// A quad that faces the viewer, in the icon's space: x and y from 0 to 1, and z away.
struct IconFace<'a> {
    quad: &'a ShapeQuad,
    corners: [Vec3; 4],
    to_quad: Mat2,
}

impl<'a> IconFace<'a> {
    fn new(quad: &'a ShapeQuad, place: impl Fn(Vec3) -> Vec3) -> Option<Self> {
        let corners = quad.corners.map(place);
        let [across, down] = [1, 3].map(|n| (corners[n] - corners[0]).truncate());
        let edges = Mat2::from_cols(across, down);
        (edges.determinant() > 1e-7).then(|| Self { quad, corners, to_quad: edges.inverse() })
    }

    /// The depth and the premultiplied colour at a point.
    fn hit(&self, at: Vec2, tiles: &[RgbaImage; 6], def: &NodeDef) -> Option<(f32, Vec4)> {
        let part = self.to_quad * (at - self.corners[0].truncate());
        if !(part.min_element() >= 0.0 && part.max_element() < 1.0) {
            return None;
        }
        let [first, right, _, below] = self.corners.map(|corner| corner.z);
        let depth = first + part.dot(Vec2::new(right, below) - first);
        let (tile, uv) = (&tiles[self.quad.tile as usize], self.quad.uv);
        let texel = (uv[0] + (uv[2] - uv[0]) * part).rem_euclid(Vec2::ONE) * tile.width() as f32;
        let [x, y] = texel.to_array().map(|along| (along as u32).min(tile.width() - 1));
        let colour = Vec4::from(tile[(x, y)].0.map(f32::from)) / 255.0;
        let alpha = match def.blend {
            Blend::Opaque => 1.0,
            Blend::Cutout => colour.w.round(),
            Blend::Translucent => colour.w,
        };
        let shade = [0.68, 1.0, 0.85][self.quad.facing.axis()];
        let shade = if def.glow > 0 { 0.5 + shade / 2.0 } else { shade };
        Some((depth, (colour.truncate() * shade).extend(1.0) * alpha))
    }
}

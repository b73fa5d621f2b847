//! Pictures of nodes and of meshes for the interface.

use glam::{Quat, Vec2, Vec3};
use image::RgbaImage;
use loam_media::{Mesh, UNCOLOURED_ALPHA, palette_colour};
use loam_voxel::{Blend, Colouring, NodeDef};

use super::{
    meshes::{ItemShape, item_shape, loose_quads},
    raster::{RasterQuad, rasterise},
};
use crate::{
    Media,
    textures::media::{first_frame, frame},
};

const ICON_PIXELS_MAX: u32 = 512;

/// A node's shape seen from above its front right corner, on a clear ground with straight alpha.
/// Plants, rails and torches show their flat picture instead. `param2` picks a colour of its palette.
pub fn node_icon(def: &NodeDef, param2: Option<u8>, media: &Media, pixels: u32) -> RgbaImage {
    let pixels = pixels.clamp(1, ICON_PIXELS_MAX);
    if item_shape(def) != ItemShape::Block {
        return frame(&tile(def, 0, param2, media), 0, 1, [pixels; 2]);
    }
    let tiles = Vec::from_iter(
        (0..def.tiles.len().clamp(1, 8) as u8).map(|number| tile(def, number, param2, media)),
    );
    let quads = loose_quads(def, None, media);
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
    let placed = quads.iter().map(|quad| RasterQuad {
        corners: quad
            .corners
            .map(|corner| turn * (corner - middle) * Vec3::new(scale, -scale, 1.0) + 0.5),
        uv: quad.uv,
        texture: &tiles[usize::from(quad.tile).min(tiles.len() - 1)],
        shade: if def.glow > 0 { shade(quad.normal).midpoint(1.0) } else { shade(quad.normal) },
        is_two_sided: quad.two_sided,
    });
    let is_opaque = def.blend == Blend::Opaque && def.tiles.len() <= 6;
    rasterise(
        placed.collect(),
        [pixels; 2],
        if is_opaque || def.blend == Blend::Translucent { def.blend } else { Blend::Cutout },
    )
}

/// A mesh at one frame, filling a picture of that size. `angles` are the camera's pitch and yaw; at 0 it looks north.
pub fn mesh_picture(
    mesh: &Mesh,
    textures: &[RgbaImage],
    frame: f32,
    angles: Vec2,
    size: [u32; 2],
) -> RgbaImage {
    let size = size.map(|edge| edge.clamp(1, ICON_PIXELS_MAX));
    let (rest, positions) = (mesh.posed(None), mesh.posed(Some(frame)));
    let (low, high) = (
        rest.iter().copied().fold(Vec3::MAX, Vec3::min),
        rest.iter().copied().fold(Vec3::MIN, Vec3::max),
    );
    // Whichever way it is turned, it fits.
    let (span, room) = (high - low, Vec2::new(size[0] as f32, size[1] as f32));
    let scale = 0.92 * (room / Vec2::new(span.with_y(0.0).length(), span.y)).min_element() / room;
    let turn = Quat::from_rotation_x(angles.x) * Quat::from_rotation_y(-angles.y);
    let placed = mesh.quads.iter().filter_map(|quad| {
        let corners @ [a, b, c, d] =
            quad.corners.map(|it| turn * (positions[it as usize] - low.midpoint(high)));
        Some(RasterQuad {
            corners: corners.map(|it| it * Vec3::new(scale.x, -scale.y, 1.0) + 0.5),
            uv: mesh.uv(quad),
            texture: textures.get(usize::from(quad.texture)).or(textures.last())?,
            shade: 0.7 + 0.3 * (c - a).cross(d - b).normalize_or_zero().z.abs(),
            is_two_sided: true,
        })
    });
    rasterise(placed.collect(), size, Blend::Cutout)
}

fn shade(normal: Vec3) -> f32 {
    (normal * normal).dot(Vec3::new(0.68, 1.0, 0.85))
}

fn tile(def: &NodeDef, number: u8, param2: Option<u8>, media: &Media) -> RgbaImage {
    let Some(tile) = def.tile_at(number) else { return media.picture("") };
    let mut picture = media.picture(&tile.texture);
    if tile.animation.is_some() {
        picture = first_frame(&picture, ICON_PIXELS_MAX);
    }
    let Some(palette) = def.palette.as_ref().filter(|_| tile.colouring != Colouring::None) else {
        return picture;
    };
    let shift = palette.shift.min(7);
    let colour = param2.map_or(palette.item_colour, |it| {
        palette_colour(&media.picture(&palette.texture), it >> shift << shift)
    });
    for pixel in picture
        .pixels_mut()
        .filter(|it| tile.colouring == Colouring::Whole || it[3] > UNCOLOURED_ALPHA)
    {
        (0..3).for_each(|n| pixel[n] = (u16::from(pixel[n]) * u16::from(colour[n]) / 255) as u8);
    }
    picture
}

//! The textures of nodes: one layer for each tile or frame, spread over up to four texture arrays,
//! because one may hold as few as 256.

use image::RgbaImage;
use loam_mesh::Material;
use rustc_hash::FxHashMap;

use super::{
    media::{frame, frame_count, placeholder},
    mipmap::{self, Alpha},
};
use crate::{Gpu, Media};

pub(crate) const BANKS: usize = 4;
const BANK_LAYERS_MAX: u32 = 2048;
/// All tiles take the size of the largest, up to this.
const TILE_PIXELS_MAX: u32 = 64;
/// Later frames of an animation are left out.
const TILE_FRAMES_MAX: u32 = 64;

pub(crate) struct Tiles {
    /// The texture arrays in use.
    pub(crate) banks: Vec<wgpu::Texture>,
    pub(crate) bank_layers: u32,
    pub(crate) pixels: u32,
    /// Materials, packed as `tile.wgsl` reads them.
    pub(crate) materials: Vec<[u32; 2]>,
}

impl Tiles {
    /// Tiles for which no layer is left show the placeholder, which is layer 0.
    pub(crate) fn new(gpu: &Gpu, materials: &[Material], media: &Media) -> Self {
        let bank_layers = gpu.device.limits().max_texture_array_layers.min(BANK_LAYERS_MAX);
        let mut layers = vec![(placeholder(), Alpha::Ignored)];
        let mut known = FxHashMap::default();
        let mut place = |material| {
            let key @ (name, animated, alpha) = texture_key(material);
            *known.entry(key).or_insert_with(|| {
                let room = bank_layers * BANKS as u32 - layers.len() as u32;
                if room == 0 || name.is_empty() {
                    return (0, 1);
                }
                let (picture, first) = (media.picture(name), layers.len() as u32);
                let frames = if animated { frame_count(&picture) } else { 1 };
                let size = [picture.width().min(TILE_PIXELS_MAX); 2];
                let count = frames.min(TILE_FRAMES_MAX).min(room);
                layers.extend((0..count).map(|n| (frame(&picture, n, frames, size), alpha)));
                (first, count)
            })
        };
        let materials = materials.iter().map(|material| pack(material, place(material))).collect();
        let widest = layers.iter().fold(1, |widest, (picture, _)| picture.width().max(widest));
        let pixels = widest.next_power_of_two();
        let banks = layers.chunks(bank_layers as usize).map(|bank| upload(gpu, bank, pixels));
        Self { banks: banks.collect(), bank_layers, pixels, materials }
    }
}

fn texture_key(material: &Material) -> (&str, bool, Alpha) {
    let alpha = match (material.opaque, material.cutout) {
        (true, _) => Alpha::Ignored,
        (_, true) => Alpha::Cutout,
        _ => Alpha::Blended,
    };
    (&material.tile.texture, material.tile.animation.is_some(), alpha)
}

fn pack(material: &Material, (layer, frames): (u32, u32)) -> [u32; 2] {
    let Material { tile, glow, leaves, waves, liquid, .. } = material;
    let flags = [tile.tinted, tile.scattered, *leaves, *waves];
    let flags = (0..4).fold(0, |bits, n| bits | u32::from(flags[n]) << n);
    let [red, green, blue] = liquid.unwrap_or_default().map(u32::from);
    let frame_ms = tile.animation.map_or(1000, |animation| u32::from(animation.frame_ms));
    [
        layer | (frames - 1) << 13 | u32::from(glow & 15) << 19 | flags << 23,
        frame_ms | (blue >> 3) << 16 | (green >> 2) << 21 | (red >> 3) << 27,
    ]
}

fn upload(gpu: &Gpu, layers: &[(RgbaImage, Alpha)], pixels: u32) -> wgpu::Texture {
    let mut mips = vec![Vec::new(); pixels.ilog2() as usize + 1];
    for (picture, alpha) in layers {
        let levels = mipmap::levels(frame(picture, 0, 1, [pixels; 2]), *alpha);
        for (mip, level) in mips.iter_mut().zip(levels) {
            mip.extend_from_slice(&level);
        }
    }
    let count = layers.len() as u32;
    // OpenGL takes one layer for a plain texture, and a multiple of six for a cube map.
    let spare = u32::from(count == 1 || count.is_multiple_of(6));
    let texture = gpu.rgba_texture("tiles", [pixels, pixels, count + spare], mips.len() as u32);
    for (level, rgba) in (0..).zip(&mips) {
        gpu.write_pixels(&texture, level, [0, 0], [pixels >> level, pixels >> level, count], rgba);
    }
    texture
}

//! The textures of nodes: one layer for each tile or frame, in up to eight texture arrays. Each array has one size of tile,
//! and may hold as few as 256.

use std::collections::BTreeMap;

use glam::Vec4;
use image::RgbaImage;
use loam_media::palette_colour;
use loam_mesh::{Material, Paint};
use loam_shaders::BANKS;
use loam_voxel::Colouring;
use rustc_hash::FxHashMap;

use super::{
    media::{frame, frame_count, placeholder},
    mipmap::{self, Alpha},
};
use crate::{Gpu, Media};

const BANK_LAYERS_MAX: u32 = 2048;
const TILE_PIXELS_MAX: u32 = 512;
/// Later frames of an animation are left out, or with a `loop_ms` some in between.
const TILE_FRAMES_MAX: u32 = 64;
/// A tile is shrunk until it takes no more than a 256th of what is left of this, or is 16 pixels wide.
const TILES_BYTES_MAX: u64 = 512 << 20;
/// Small tiles are enlarged to join the next size if that takes no more than this, since each array slows the shader.
const JOINING_BYTES_MAX: u64 = 24 << 20;

pub(crate) struct Tiles {
    /// The texture arrays in use.
    pub(crate) banks: Vec<wgpu::Texture>,
    /// Materials, packed as `tile.wgsl` reads them.
    pub(crate) materials: Vec<[u32; 4]>,
}

/// One texture's frames, which are square.
struct Film {
    frames: Vec<RgbaImage>,
    alpha: Alpha,
}

impl Tiles {
    /// Tiles for which no layer is left show the placeholder.
    pub(crate) fn new(gpu: &Gpu, materials: &[Material], media: &Media) -> Self {
        let mut films = vec![Film { frames: vec![placeholder()], alpha: Alpha::Ignored }];
        let (mut known, mut bytes_left) = (FxHashMap::default(), TILES_BYTES_MAX);
        let film_of = |material| {
            let key @ (name, _, alpha) = texture_key(material);
            *known.entry(key).or_insert_with(|| {
                if name.is_empty() {
                    return 0;
                }
                films.push(Film {
                    frames: frames(material, &media.picture(name), &mut bytes_left),
                    alpha,
                });
                films.len() - 1
            })
        };
        let numbers = Vec::from_iter(materials.iter().map(film_of));
        let (banks, places) =
            arrange(&films, gpu.device.limits().max_texture_array_layers.min(BANK_LAYERS_MAX));
        let means = Vec::from_iter(films.iter().map(|it| mean_colour(&it.frames[0])));
        let mut palettes = FxHashMap::default();
        let packed = materials.iter().zip(numbers).map(|(material, number)| {
            let colour = match &material.paint {
                Paint::None => [255; 3],
                Paint::Colour(colour) => *colour,
                Paint::Palette(name, index) => palettes.entry(name).or_insert_with(|| {
                    let picture = media.picture(name);
                    Vec::from_iter((0..=255).map(|index| palette_colour(&picture, index)))
                })[usize::from(*index)],
            };
            let place = places[number].map(|it| (it, films[number].frames.len() as u32));
            pack(
                material,
                place.or(places[0].map(|it| (it, 1))).unwrap_or((0, 1)),
                colour,
                means[number],
            )
        });
        Self {
            materials: packed.collect(),
            banks: banks.iter().map(|(pixels, layers)| upload(gpu, layers, *pixels)).collect(),
        }
    }

    pub(crate) fn bank_pixels(&self) -> [u32; BANKS] {
        std::array::from_fn(|bank| self.banks.get(bank).map_or(0, wgpu::Texture::width))
    }
}

fn texture_key(material: &Material) -> (&str, bool, Alpha) {
    let alpha = match (material.opaque, material.cutout) {
        _ if material.tile.colouring == Colouring::Marked => Alpha::Blended,
        (true, _) => Alpha::Ignored,
        (_, true) => Alpha::Cutout,
        _ => Alpha::Blended,
    };
    (&material.tile.texture, material.tile.animation.is_some(), alpha)
}

fn frames(material: &Material, picture: &RgbaImage, bytes_left: &mut u64) -> Vec<RgbaImage> {
    let all = if material.tile.animation.is_some() { frame_count(picture) } else { 1 };
    let (count, widest) = (all.min(TILE_FRAMES_MAX), picture.width().max(picture.height() / all));
    // Pixels stay more even in a copy that is well over their own size.
    let mut edge = if widest.is_power_of_two() { widest } else { (2 * widest).next_power_of_two() }
        .min(TILE_PIXELS_MAX);
    while edge > 16 && layer_bytes(edge) * u64::from(count) > *bytes_left / 256 {
        edge /= 2;
    }
    *bytes_left = bytes_left.saturating_sub(layer_bytes(edge) * u64::from(count));
    let number = |n| if material.tile.loop_ms > 0 { n * all / count } else { n };
    (0..count).map(|n| frame(picture, number(n), all, [edge; 2])).collect()
}

/// Holes do not count.
fn mean_colour(picture: &RgbaImage) -> [u8; 4] {
    let weighted = |pixel: &image::Rgba<u8>| {
        (Vec4::from(pixel.0.map(f32::from)).truncate()).extend(1.0) * f32::from(pixel[3])
    };
    let sum: Vec4 = picture.pixels().map(weighted).sum();
    (sum / sum.w.max(1.0)).to_array().map(|it| it.round() as u8)
}

fn layer_bytes(edge: u32) -> u64 {
    u64::from(edge * edge) * 4
}

type Bank<'a> = (u32, Vec<(&'a RgbaImage, Alpha)>);

/// Returns each array's size of tile and its layers, and the array and the layer at which each film begins.
fn arrange(films: &[Film], bank_layers: u32) -> (Vec<Bank<'_>>, Vec<Option<u32>>) {
    let mut sizes = BTreeMap::<u32, Vec<usize>>::new();
    for (number, film) in films.iter().enumerate() {
        sizes.entry(film.frames[0].width()).or_default().push(number);
    }
    loop {
        let layers = |numbers: &[usize]| {
            numbers.iter().map(|&it| films[it].frames.len() as u64).sum::<u64>()
        };
        let pairs = || sizes.iter().zip(sizes.keys().skip(1));
        let cost = |((&small, numbers), &large): ((&u32, &Vec<_>), &u32)| {
            (layers(numbers) * (layer_bytes(large) - layer_bytes(small)), small, large)
        };
        let banks: u64 = sizes
            .values()
            .map(|it| layers(it).div_ceil((bank_layers - TILE_FRAMES_MAX).into()))
            .sum();
        let (from, to) = match (pairs().map(cost).min(), pairs().next_back()) {
            (Some((..=JOINING_BYTES_MAX, small, large)), _) => (small, large),
            (_, Some(((&small, _), &large))) if banks > BANKS as u64 => (large, small),
            _ => break,
        };
        let moved = sizes.remove(&from).unwrap_or_default();
        sizes.entry(to).or_default().extend(moved);
    }
    let (mut banks, mut places) = (Vec::<Bank>::new(), vec![None; films.len()]);
    for (pixels, mut numbers) in sizes {
        numbers.sort_unstable();
        for number in numbers {
            let Film { frames, alpha } = &films[number];
            let fits = |(size, layers): &Bank| {
                *size == pixels && layers.len() + frames.len() <= bank_layers as usize
            };
            if !banks.last().is_some_and(fits) {
                if banks.len() == BANKS {
                    continue;
                }
                banks.push((pixels, Vec::new()));
            }
            let bank = banks.len() - 1;
            places[number] = Some((bank << 11 | banks[bank].1.len()) as u32);
            banks[bank].1.extend(frames.iter().map(|frame| (frame, *alpha)));
        }
    }
    (banks, places)
}

fn pack(
    material: &Material,
    (place, frames): (u32, u32),
    colour: [u8; 3],
    mean: [u8; 4],
) -> [u32; 4] {
    let Material { tile, glow, leaves, waves, liquid, paint, .. } = material;
    let flags = [
        tile.tinted,
        tile.scattered,
        *leaves,
        *waves,
        *paint != Paint::None,
        tile.colouring == Colouring::Marked,
        material.is_plain_liquid,
    ];
    let flags = (0..flags.len()).fold(0, |bits, n| bits | u32::from(flags[n]) << n);
    let [red, green, blue] = liquid.unwrap_or_default().map(u32::from);
    let frame_ms = match tile.loop_ms {
        0 => tile.animation.map_or(1000, |animation| animation.frame_ms.into()),
        loop_ms => (loop_ms / frames).min(u16::MAX.into()),
    };
    [
        place | (frames - 1) << 14 | u32::from(glow & 15) << 20 | flags << 24,
        frame_ms | (blue >> 3) << 16 | (green >> 2) << 21 | (red >> 3) << 27,
        u32::from_le_bytes([colour[0], colour[1], colour[2], tile.span]),
        u32::from_le_bytes(mean),
    ]
}

fn upload(gpu: &Gpu, layers: &[(&RgbaImage, Alpha)], pixels: u32) -> wgpu::Texture {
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

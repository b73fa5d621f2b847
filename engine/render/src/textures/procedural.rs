//! The pictures that the engine draws for itself.

use glam::{IVec2, Vec2};
use image::{Rgba, RgbaImage};

const CLOUD_PIXELS: i32 = 512;

/// A random number from 0 to 1, the same on every machine.
fn hash_fraction(x: i32, y: i32, salt: i32) -> f32 {
    let mixed = (x as u32).wrapping_mul(0x8da6_b343)
        ^ (y as u32).wrapping_mul(0xd816_3841)
        ^ (salt as u32).wrapping_mul(0xcb1a_b31f);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d);
    ((mixed ^ mixed >> 13).wrapping_mul(0x297a_2d39) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise that wraps, with `cells` bumps across the picture.
fn noise(at: IVec2, cells: i32) -> f32 {
    let at = at.as_vec2() * cells as f32 / CLOUD_PIXELS as f32;
    let (cell, part) = (at.floor().as_ivec2(), at - at.floor());
    let ease = part * part * (3.0 - 2.0 * part);
    let corner = |x, y| hash_fraction((cell.x + x) % cells, (cell.y + y) % cells, cells);
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * ease.x;
    row(0) + (row(1) - row(0)) * ease.y
}

/// A blob shadow: black, and fading to nothing at its round edge.
pub(crate) fn blob() -> RgbaImage {
    RgbaImage::from_fn(64, 64, |x, y| {
        let from_middle = (Vec2::new(x as f32, y as f32) - 31.5) / 32.0;
        let inside = ((1.0 - from_middle.length()) * 1.6).clamp(0.0, 1.0);
        Rgba([0, 0, 0, (inside * inside * (3.0 - 2.0 * inside) * 255.0) as u8])
    })
}

/// Red is density, spread evenly so that a threshold gives an exact cover. Green and blue are its
/// slope, and alpha is finer detail.
pub(crate) fn clouds() -> RgbaImage {
    let pixel = |n: i32| IVec2::new(n % CLOUD_PIXELS, n / CLOUD_PIXELS);
    let octaves = [(7, 0.3), (15, 0.4), (33, 0.2), (67, 0.1)];
    let density = |n| octaves.iter().map(|&(cells, weight)| noise(pixel(n), cells) * weight).sum();
    let density: Vec<f32> = (0..CLOUD_PIXELS * CLOUD_PIXELS).map(density).collect();
    let bin = |value: f32| (value * 1023.0) as usize;
    let mut below = [0; 1025];
    for &value in density.iter() {
        below[bin(value) + 1] += 1;
    }
    for n in 1..below.len() {
        below[n] += below[n - 1];
    }

    RgbaImage::from_fn(CLOUD_PIXELS as u32, CLOUD_PIXELS as u32, |x, y| {
        let here = IVec2::new(x as i32, y as i32);
        let at = |step: IVec2| {
            let at = (here + step) & (CLOUD_PIXELS - 1);
            density[(at.y * CLOUD_PIXELS + at.x) as usize]
        };
        let slope = Vec2::from([IVec2::X, IVec2::Y].map(|axis| at(axis * 2) - at(axis * -2))) * 5.0;
        let rank = below[bin(at(IVec2::ZERO))] as f32 / density.len() as f32;
        let values = [rank, slope.x + 0.5, slope.y + 0.5, noise(here, 140)];
        Rgba(values.map(|value| (value * 255.0).round() as u8))
    })
}

/// Cracks that spread from the middle. Red is the progress at which a pixel breaks, and green that
/// at which it becomes the lit lower edge of a crack.
pub(crate) fn cracks() -> RgbaImage {
    let mut picture = RgbaImage::from_pixel(16, 16, Rgba([255; 4]));
    let mut mark = |at: Vec2, moment: f32| {
        for (channel, at) in [(0, at), (1, at + Vec2::Y)] {
            if let Some(pixel) = picture.get_pixel_mut_checked(at.x as u32, at.y as u32) {
                pixel[channel] = pixel[channel].min((moment * 255.0) as u8);
            }
        }
    };
    // Five main cracks, then a branch off each.
    for crack in 0..10 {
        let heading = Vec2::from_angle(0.4 + 1.257 * (crack % 5) as f32);
        let is_branch = crack >= 5;
        let mut at = Vec2::splat(8.0);
        for step in 0..10 {
            let wander = hash_fraction(crack % 5, step, 1) - 0.5;
            let turn = if is_branch && step >= 4 { 1.0 - wander } else { wander * 1.5 };
            if at.min_element() >= 0.0 {
                mark(at, 0.075 * step as f32 + if is_branch { 0.25 } else { 0.02 * crack as f32 });
            }
            let way = heading.rotate(Vec2::from_angle(turn));
            at += way / way.abs().max_element();
        }
    }
    picture
}

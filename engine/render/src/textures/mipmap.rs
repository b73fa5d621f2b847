//! Smaller copies of a tile, for the distance.

use glam::{Vec3, Vec4};
use image::{Rgba, RgbaImage};

/// What a tile's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Alpha {
    Ignored,
    Cutout,
    Blended,
}

/// Every level of a square tile whose edge is a power of two, from the largest down.
///
/// Holes take the colour around them, so that filtering pulls in no black, and a cutout covers as
/// much on each level as on the first, so that far plants neither thin out nor swell.
pub(crate) fn levels(mut tile: RgbaImage, alpha: Alpha) -> Vec<RgbaImage> {
    if alpha == Alpha::Ignored {
        for pixel in tile.pixels_mut() {
            pixel[3] = 255;
        }
    }
    let covered = tile.pixels().filter(|pixel| pixel[3] >= 128).count();
    let coverage = covered as f32 / tile.pixels().len() as f32;
    let mut levels = vec![tile];
    while let Some(last) = levels.last().filter(|level| level.width() > 1) {
        levels.push(halved(last));
    }
    for index in (1..levels.len()).rev() {
        let (larger, smaller) = levels.split_at_mut(index);
        for (x, y, pixel) in larger[index - 1].enumerate_pixels_mut() {
            if pixel[3] == 0 {
                pixel.0[..3].copy_from_slice(&smaller[0][(x / 2, y / 2)].0[..3]);
            }
        }
    }
    if alpha == Alpha::Cutout {
        for level in levels[1..].iter_mut() {
            keep_coverage(level, coverage);
        }
    }
    levels
}

fn halved(level: &RgbaImage) -> RgbaImage {
    RgbaImage::from_fn(level.width() / 2, level.height() / 2, |x, y| {
        let (mut light, mut alpha) = (Vec3::ZERO, 0.0);
        for n in 0..4 {
            let pixel = Vec4::from(level[(x * 2 + n % 2, y * 2 + n / 2)].0.map(f32::from));
            // Squares are near enough to linear light that the average does not darken.
            light += pixel.truncate() * pixel.truncate() * pixel.w;
            alpha += pixel.w;
        }
        let colour = (light / alpha.max(1.0)).map(f32::sqrt);
        Rgba(colour.extend(alpha / 4.0).round().to_array().map(|value| value as u8))
    })
}

/// Puts the most covered pixels over the threshold and the others under it.
fn keep_coverage(level: &mut RgbaImage, coverage: f32) {
    let mut pixels: Vec<_> = level.pixels_mut().enumerate().collect();
    // Ties are broken out of order, or one side of the tile would win them all.
    pixels.sort_by_key(|(n, pixel)| (255 - pixel[3], (*n as u32).wrapping_mul(0x9e37_79b9)));
    let count = (coverage * pixels.len() as f32).round() as usize;
    for (rank, (_, pixel)) in pixels.into_iter().enumerate() {
        pixel[3] = if rank < count { pixel[3].max(176) } else { pixel[3].min(96) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thin_stalks_keep_their_coverage_and_their_colour() {
        let stalk = |x, _| Rgba(if x % 4 == 0 { [40, 160, 30, 255] } else { [0; 4] });
        for level in &levels(RgbaImage::from_fn(16, 16, stalk), Alpha::Cutout)[..4] {
            let covered = level.pixels().filter(|pixel| pixel[3] >= 128).count();
            assert_eq!(covered * 4, level.pixels().len());
            assert!(level.pixels().all(|pixel| pixel.0[..3] == [40, 160, 30]));
        }
    }
}

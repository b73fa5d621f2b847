//! One picture of every texture, for judging how they tile and sit together.

use image::{Pixel, Rgba, RgbaImage};

use crate::textures::Texture;

const COLUMNS: u32 = 10;
const REPEATS: u32 = 4;
const ZOOM: u32 = 3;
const SWATCH: u32 = crate::sprite::EDGE as u32 * REPEATS * ZOOM;
const PITCH: u32 = SWATCH + 6;
const BACKDROP: Rgba<u8> = Rgba([150, 182, 206, 255]);

/// An animation shows its first frame.
pub(crate) fn contact_sheet(textures: &[Texture]) -> RgbaImage {
    let rows = (textures.len() as u32).div_ceil(COLUMNS);
    RgbaImage::from_fn(COLUMNS * PITCH, rows * PITCH, |x, y| {
        let texture = textures.get((y / PITCH * COLUMNS + x / PITCH) as usize);
        let (x, y) = (x % PITCH, y % PITCH);
        let mut colour = BACKDROP;
        if let Some((_, sprite)) = texture.filter(|_| x < SWATCH && y < SWATCH) {
            colour.blend(&sprite.get((x / ZOOM) as i32, (y / ZOOM) as i32));
        }
        colour
    })
}

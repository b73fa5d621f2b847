//! PNG, JPEG and TGA files.

use std::io::Cursor;

use anyhow::{Result, ensure};
use image::{ImageDecoder, ImageFormat, ImageReader, RgbaImage};

pub const PICTURE_EXTENSIONS: [&str; 3] = ["png", "jpg", "tga"];
/// The height leaves room for a column of frames.
const PICTURE_WIDTH_MAX: u32 = 4096;
const PICTURE_HEIGHT_MAX: u32 = 32_768;
const PICTURE_PIXELS_MAX: u32 = 8 << 20;

pub fn decode_picture(file: &[u8]) -> Result<RgbaImage> {
    // TGA alone has no signature.
    let format = image::guess_format(file).unwrap_or(ImageFormat::Tga);
    let decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder()?;
    check_size(decoder.dimensions().into())?;
    Ok(image::DynamicImage::from_decoder(decoder)?.into_rgba8())
}

pub(crate) fn check_size([width, height]: [u32; 2]) -> Result<()> {
    ensure!(
        width <= PICTURE_WIDTH_MAX
            && height <= PICTURE_HEIGHT_MAX
            && width * height <= PICTURE_PIXELS_MAX,
        "it is larger than {PICTURE_WIDTH_MAX} by {PICTURE_HEIGHT_MAX} pixels, or {PICTURE_PIXELS_MAX} in all"
    );
    ensure!(width > 0 && height > 0, "it is empty");
    Ok(())
}

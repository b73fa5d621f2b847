//! PNG files.

use std::io::Cursor;

use anyhow::{Result, bail, ensure};
use image::{ImageError, ImageFormat, ImageReader, Limits, RgbaImage};

/// The height leaves room for a column of frames.
const PICTURE_WIDTH_MAX: u32 = 1024;
const PICTURE_HEIGHT_MAX: u32 = 4096;
const PICTURE_BYTES_MAX: u64 = 8 << 20;

pub fn decode_picture(png: &[u8]) -> Result<RgbaImage> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(PICTURE_WIDTH_MAX);
    limits.max_image_height = Some(PICTURE_HEIGHT_MAX);
    limits.max_alloc = Some(PICTURE_BYTES_MAX);
    let mut reader = ImageReader::with_format(Cursor::new(png), ImageFormat::Png);
    reader.limits(limits);
    let picture = match reader.decode() {
        Err(ImageError::Limits(_)) => bail!(
            "it is larger than {PICTURE_WIDTH_MAX} by {PICTURE_HEIGHT_MAX} pixels, or {} MiB unpacked",
            PICTURE_BYTES_MAX >> 20
        ),
        picture => picture?.into_rgba8(),
    };
    ensure!(!picture.is_empty(), "it is empty");
    Ok(picture)
}

//! Pictures from the server's media, which may be missing, damaged or meant to do harm.

use std::sync::Arc;

use image::RgbaImage;
use loam_media::decode_picture;

type Lookup = dyn Fn(&str) -> Option<RgbaImage> + Send + Sync;

/// Finds PNG files by name. Clones share the lookup.
#[derive(Clone)]
pub struct Media(Arc<Lookup>);

impl Media {
    pub fn new<Png: AsRef<[u8]>>(
        lookup: impl Fn(&str) -> Option<Png> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |name| decode_picture(lookup(name)?.as_ref()).ok()))
    }

    /// Decodes the file afresh. One that is missing, damaged or too large gives a chequered square.
    /// The empty name is that of an item with no picture, and gives a plain parcel.
    pub fn picture(&self, name: &str) -> RgbaImage {
        if name.is_empty() { parcel() } else { self.0(name).unwrap_or_else(placeholder) }
    }
}

fn parcel() -> RgbaImage {
    let colour = |x, y| match (x, y) {
        (..2 | 14.., _) | (_, ..3 | 14..) => [0; 4],
        (2 | 13, _) | (_, 3 | 13) => [94, 70, 44, 255],
        (7 | 8, _) | (_, 8) => [226, 214, 184, 255],
        (_, 4) | (3, _) => [198, 164, 116, 255],
        _ => [174, 138, 92, 255],
    };
    RgbaImage::from_fn(16, 16, |x, y| colour(x, y).into())
}

pub(crate) fn placeholder() -> RgbaImage {
    let colours = [[214, 64, 200, 255], [38, 30, 46, 255]];
    RgbaImage::from_fn(16, 16, |x, y| colours[((x / 4 + y / 4) % 2) as usize].into())
}

/// One of `frames` that lie in a column, brought to `size` without blending its pixels.
pub(crate) fn frame(picture: &RgbaImage, index: u32, frames: u32, size: [u32; 2]) -> RgbaImage {
    let (width, height) = (picture.width(), picture.height() / frames);
    RgbaImage::from_fn(size[0], size[1], |x, y| {
        picture[(x * width / size[0], index * height + y * height / size[1])]
    })
}

/// How many square frames a picture holds.
pub(crate) fn frame_count(picture: &RgbaImage) -> u32 {
    (picture.height() / picture.width()).max(1)
}

/// The top square of a picture, at most `edge_max` wide.
pub(crate) fn first_frame(picture: &RgbaImage, edge_max: u32) -> RgbaImage {
    frame(picture, 0, frame_count(picture), [picture.width().min(edge_max); 2])
}

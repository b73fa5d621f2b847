//! Skins, item pictures and particles, packed into one texture when they are first drawn.

use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::{media, procedural};
use crate::{Gpu, Media};

/// Pictures that no longer fit show the placeholder.
const ATLAS_PIXELS: u32 = 2048;
/// Larger pictures are shrunk to this.
const ATLAS_PICTURE_PIXELS_MAX: u32 = 256;
/// The most names that are remembered. Further ones show the placeholder.
const ATLAS_PICTURES_MAX: usize = 16_384;

/// A picture's corner and size in pixels, inset a little so that no neighbour shows.
pub(crate) type UvRect = [f32; 4];

pub(crate) struct Atlas {
    pub(crate) texture: wgpu::Texture,
    pub(crate) placeholder: UvRect,
    pub(crate) blob: UvRect,
    rects: FxHashMap<String, (UvRect, u32)>,
    shelves: Vec<Shelf>,
}

struct Shelf {
    top: u32,
    height: u32,
    used: u32,
}

impl Atlas {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let mut atlas = Self {
            texture: gpu.rgba_texture("atlas", [ATLAS_PIXELS, ATLAS_PIXELS, 1], 1),
            placeholder: UvRect::default(),
            blob: UvRect::default(),
            rects: FxHashMap::default(),
            shelves: Vec::new(),
        };
        // `outline.wgsl` looks for the cracks in the corner.
        atlas.add(gpu, &procedural::cracks());
        atlas.placeholder = atlas.add(gpu, &media::placeholder());
        atlas.blob = atlas.add(gpu, &procedural::blob());
        atlas
    }

    pub(crate) fn rect(&mut self, gpu: &Gpu, media: &Media, name: &str) -> UvRect {
        self.find(gpu, media, name).0
    }

    /// The top square of a picture, which may be a column of frames.
    pub(crate) fn first_frame(&mut self, gpu: &Gpu, media: &Media, name: &str) -> UvRect {
        let ([x, y, width, height], frames) = self.find(gpu, media, name);
        [x, y, width, height / frames as f32]
    }

    /// Returns the picture's rectangle and its number of frames.
    fn find(&mut self, gpu: &Gpu, media: &Media, name: &str) -> (UvRect, u32) {
        if let Some(&found) = self.rects.get(name) {
            return found;
        }
        if self.rects.len() == ATLAS_PICTURES_MAX {
            return (self.placeholder, 1);
        }
        let picture = media.picture(name);
        let size =
            [picture.width(), picture.height()].map(|edge| edge.min(ATLAS_PICTURE_PIXELS_MAX));
        let found =
            (self.add(gpu, &media::frame(&picture, 0, 1, size)), media::frame_count(&picture));
        self.rects.insert(name.to_owned(), found);
        found
    }

    fn add(&mut self, gpu: &Gpu, picture: &RgbaImage) -> UvRect {
        let (width, height) = picture.dimensions();
        let Some([x, y]) = self.reserve(width, height.next_power_of_two()) else {
            return self.placeholder;
        };
        gpu.write_pixels(&self.texture, 0, [x, y], [width, height, 1], picture);
        [x as f32 + 0.01, y as f32 + 0.01, width as f32 - 0.02, height as f32 - 0.02]
    }

    fn reserve(&mut self, width: u32, height: u32) -> Option<[u32; 2]> {
        let fits =
            |shelf: &&mut Shelf| shelf.height == height && shelf.used + width <= ATLAS_PIXELS;
        if let Some(shelf) = self.shelves.iter_mut().find(fits) {
            shelf.used += width;
            return Some([shelf.used - width, shelf.top]);
        }
        let top = self.shelves.last().map_or(0, |shelf| shelf.top + shelf.height);
        (top + height <= ATLAS_PIXELS).then(|| {
            self.shelves.push(Shelf { top, height, used: width });
            [0, top]
        })
    }
}

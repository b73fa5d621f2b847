//! Skins, item pictures and particles, packed into one texture when they are first drawn.

use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::{media, procedural};
use crate::{Gpu, Media};

/// The edge of the first atlas, and of those that replace a full one.
pub(crate) const ATLAS_PIXELS: [u32; 2] = [2048, 4096];
/// Larger pictures are shrunk to this.
const ATLAS_PICTURE_PIXELS_MAX: u32 = 1024;
/// The most names that are remembered. Further ones show the placeholder.
const ATLAS_PICTURES_MAX: usize = 16_384;
/// A longer column shows only so many of its frames.
const FRAMES_MAX: u32 = 64;

/// A picture's corner and size in pixels, inset a little so that no neighbour shows.
pub(crate) type UvRect = [f32; 4];

pub(crate) struct Atlas {
    pub(crate) texture: wgpu::Texture,
    pub(crate) placeholder: UvRect,
    pub(crate) blob: UvRect,
    /// Whether it is to be replaced: it has run out of room, or a file has changed.
    pub(crate) is_spent: bool,
    rects: FxHashMap<String, UvRect>,
    /// The frames of pictures that are columns of them.
    films: FxHashMap<String, Vec<Option<UvRect>>>,
    shelves: Vec<Shelf>,
}

struct Shelf {
    top: u32,
    height: u32,
    used: u32,
}

impl Atlas {
    pub(crate) fn new(gpu: &Gpu, edge: u32) -> Self {
        let edge = edge.min(gpu.device.limits().max_texture_dimension_2d);
        let mut atlas = Self {
            texture: gpu.rgba_texture("atlas", [edge, edge, 1], 1),
            placeholder: UvRect::default(),
            blob: UvRect::default(),
            is_spent: false,
            rects: FxHashMap::default(),
            films: FxHashMap::default(),
            shelves: Vec::new(),
        };
        // `outline.wgsl` looks for the cracks in the corner.
        atlas.add(gpu, &procedural::cracks());
        atlas.placeholder = atlas.add(gpu, &media::placeholder());
        atlas.blob = atlas.add(gpu, &procedural::blob());
        atlas
    }

    pub(crate) fn rect(&mut self, gpu: &Gpu, media: &Media, name: &str) -> UvRect {
        if let Some(&found) = self.rects.get(name) {
            return found;
        }
        if !self.has_room() {
            return self.placeholder;
        }
        let picture = media.picture(name);
        let size =
            [picture.width(), picture.height()].map(|edge| edge.min(ATLAS_PICTURE_PIXELS_MAX));
        let found = self.add(gpu, &media::frame(&picture, 0, 1, size));
        self.rects.insert(name.to_owned(), found);
        found
    }

    /// One square of a picture that may be a column of frames. `phase` runs from 0 to 1 over them.
    pub(crate) fn frame(&mut self, gpu: &Gpu, media: &Media, name: &str, phase: f32) -> UvRect {
        let index = |count: usize| ((phase * count as f32) as usize).min(count - 1);
        if let Some(found) = self.films.get(name).and_then(|frames| frames[index(frames.len())]) {
            return found;
        }
        if !self.has_room() {
            return self.placeholder;
        }
        let picture = media.picture(name);
        let (count, edge) =
            (media::frame_count(&picture), picture.width().min(ATLAS_PICTURE_PIXELS_MAX));
        let found =
            self.add(gpu, &media::frame(&picture, index(count as usize) as u32, count, [edge; 2]));
        let frames = self
            .films
            .entry(name.to_owned())
            .or_insert_with(|| vec![None; count.min(FRAMES_MAX) as usize]);
        let slot = index(frames.len());
        *frames[slot].insert(found)
    }

    fn has_room(&mut self) -> bool {
        self.is_spent |= self.rects.len() + self.films.len() >= ATLAS_PICTURES_MAX;
        !self.is_spent
    }

    fn add(&mut self, gpu: &Gpu, picture: &RgbaImage) -> UvRect {
        let (width, height) = picture.dimensions();
        let Some([x, y]) = self.reserve(width, height.next_power_of_two()) else {
            self.is_spent = true;
            return self.placeholder;
        };
        gpu.write_pixels(&self.texture, 0, [x, y], [width, height, 1], picture);
        [x as f32 + 0.01, y as f32 + 0.01, width as f32 - 0.02, height as f32 - 0.02]
    }

    fn reserve(&mut self, width: u32, height: u32) -> Option<[u32; 2]> {
        let edge = self.texture.width();
        let fits = |shelf: &&mut Shelf| shelf.height == height && shelf.used + width <= edge;
        if let Some(shelf) = self.shelves.iter_mut().find(fits) {
            shelf.used += width;
            return Some([shelf.used - width, shelf.top]);
        }
        let top = self.shelves.last().map_or(0, |shelf| shelf.top + shelf.height);
        (top + height <= edge).then(|| {
            self.shelves.push(Shelf { top, height, used: width });
            [0, top]
        })
    }
}

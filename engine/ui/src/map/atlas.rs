//! A map's tiles and marks: which are in memory, and when they are saved.

use egui::{ColorImage, Context, TextureFilter, TextureHandle, TextureId, TextureOptions};
use glam::IVec2;
use image::{Rgba, RgbaImage};
use loam_voxel::BLOCK_EDGE;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{MapStore, Marks};
use crate::Report;

pub(super) const MAP_TILE_NODES: i32 = 256;
/// 128 MiB, which is more than a window shows. Past it, the tile that has been unused longest is dropped.
const TILES_MAX: usize = 512;
/// A changed tile is saved after so many seconds.
const SAVE_SECONDS: f64 = 10.0;
/// The tiles that one frame reads from files, or hands to the GPU, to show them.
const LOADS_PER_FRAME: u32 = 4;

/// The colours of one column of blocks, by `z * 16 + x`. Transparent ones are unknown.
pub(super) type Patch = [[u8; 4]; (BLOCK_EDGE * BLOCK_EDGE) as usize];

pub(super) struct Atlas {
    /// `None` for a map that is not kept.
    store: Option<Box<dyn MapStore>>,
    /// The tiles that have a file.
    stored: FxHashSet<IVec2>,
    tiles: FxHashMap<IVec2, Tile>,
    marks: Marks,
    /// Why the marks could not be read. Their file is then left alone, and each change says so.
    unread_marks: Option<Report>,
    loads: u32,
    now: f64,
    /// Until it has been passed on.
    failure: Option<Report>,
    /// Only the first tile that cannot be saved is reported.
    has_failed: bool,
}

struct Tile {
    picture: RgbaImage,
    /// With whether it is out of date.
    texture: Option<(TextureHandle, bool)>,
    unsaved_since: Option<f64>,
    /// Its file could not be opened, and so must not be replaced.
    has_unread_file: bool,
    used_at: f64,
}

impl Atlas {
    pub(super) fn new(mut store: Option<Box<dyn MapStore>>) -> Self {
        let marks = store.as_mut().map_or_else(|| Ok(Marks::default()), |it| it.read_marks());
        Self {
            stored: store.iter().flat_map(|it| it.list_tiles()).collect(),
            tiles: FxHashMap::default(),
            marks: marks.as_ref().cloned().unwrap_or_default(),
            loads: 0,
            now: 0.0,
            failure: marks.as_ref().err().cloned(),
            unread_marks: marks.err(),
            has_failed: false,
            store,
        }
    }

    pub(super) fn marks(&self) -> &Marks {
        &self.marks
    }

    /// They are saved at once.
    pub(super) fn change_marks(&mut self, change: impl FnOnce(&mut Marks)) {
        change(&mut self.marks);
        self.failure = self.unread_marks.clone().or(self.failure.take());
        if let Some(Err(report)) = self.store.as_ref().map(|it| it.write_marks(&self.marks)) {
            self.failure = Some(report);
        }
    }

    /// `first` is the x and z of the patch's first node.
    pub(super) fn draw(&mut self, first: IVec2, patch: &Patch) {
        if patch.iter().all(|it| it[3] == 0) {
            return;
        }
        let (now, edge) = (self.now, IVec2::splat(MAP_TILE_NODES));
        let tile = self.tile(first.div_euclid(edge));
        for (n, &colour) in (0..).zip(patch).filter(|(_, it)| it[3] > 0) {
            let at = first.rem_euclid(edge) + IVec2::new(n % BLOCK_EDGE, n / BLOCK_EDGE);
            let pixel = &mut tile.picture[(at.x as u32, (MAP_TILE_NODES - 1 - at.y) as u32)];
            if std::mem::replace(pixel, Rgba(colour)).0 != colour {
                tile.unsaved_since.get_or_insert(now);
                tile.texture.iter_mut().for_each(|(_, is_outdated)| *is_outdated = true);
            }
        }
    }

    /// `None` where nothing has been seen, or for a tile that a later frame will load.
    pub(super) fn texture(&mut self, ctx: &Context, at: IVec2) -> Option<TextureId> {
        let held =
            self.tiles.get(&at).map(|it| it.texture.as_ref().map(|(it, old)| (it.id(), *old)));
        if held.is_none() && !self.stored.contains(&at) {
            return None;
        }
        let shown = held.flatten();
        if shown.is_some_and(|(_, is_outdated)| !is_outdated) || self.loads >= LOADS_PER_FRAME {
            self.tiles.entry(at).and_modify(|it| it.used_at = self.now);
            return shown.map(|(id, _)| id);
        }
        self.loads += 1;
        let tile = self.tile(at);
        let picture =
            ColorImage::from_rgba_unmultiplied([MAP_TILE_NODES as usize; 2], &tile.picture);
        let options =
            TextureOptions { minification: TextureFilter::Linear, ..TextureOptions::NEAREST };
        Some(tile.texture.insert((ctx.load_texture("map", picture, options), false)).0.id())
    }

    /// Saves at most one tile that is due, and drops those past the limit.
    pub(super) fn end_frame(&mut self, now: f64) -> Option<Report> {
        (self.now, self.loads) = (now, 0);
        let is_due = |tile: &Tile| tile.unsaved_since.is_some_and(|it| now - it >= SAVE_SECONDS);
        if let Some((&at, _)) = self.tiles.iter().find(|(_, tile)| is_due(tile)) {
            self.save(at);
        }
        while self.tiles.len() > TILES_MAX
            && let Some((&at, _)) =
                self.tiles.iter().min_by(|a, b| a.1.used_at.total_cmp(&b.1.used_at))
        {
            self.save(at);
            self.tiles.remove(&at);
        }
        self.failure.take()
    }

    fn tile(&mut self, at: IVec2) -> &mut Tile {
        let edge = MAP_TILE_NODES as u32;
        let tile = self.tiles.entry(at).or_insert_with(|| {
            let store = self.store.as_ref().filter(|_| self.stored.contains(&at));
            let read = store.map_or(Ok(None), |it| it.read_tile(at));
            self.failure = read.as_ref().err().cloned().or(self.failure.take());
            let has_unread_file = read.is_err();
            let picture = read.ok().flatten().filter(|it| it.dimensions() == (edge, edge));
            let picture = picture.unwrap_or_else(|| RgbaImage::new(edge, edge));
            Tile { picture, texture: None, unsaved_since: None, has_unread_file, used_at: 0.0 }
        });
        tile.used_at = self.now;
        tile
    }

    fn save(&mut self, at: IVec2) {
        let Some(tile) = self.tiles.get_mut(&at) else { return };
        let Some((store, _)) = self.store.as_ref().zip(tile.unsaved_since.take()) else { return };
        if tile.has_unread_file {
            return;
        }
        match store.write_tile(at, &tile.picture) {
            Ok(()) => _ = self.stored.insert(at),
            Err(report) => {
                tile.unsaved_since = Some(self.now);
                if !std::mem::replace(&mut self.has_failed, true) {
                    self.failure = Some(report);
                }
            }
        }
    }
}

impl Drop for Atlas {
    fn drop(&mut self) {
        Vec::from_iter(self.tiles.keys().copied()).into_iter().for_each(|at| self.save(at));
    }
}

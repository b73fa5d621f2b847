//! Whole blocks, for a game that decides itself which land it needs.

use loam_voxel::{Block, BlockPos, ChunkPos, Map, Region};

use super::World;
use crate::map::{BlockExtras, BlockSite, Touch};

/// Reads a block that is stored, generated and sound. It is the host's, since a world does no I/O.
pub type BlockSource = Box<dyn Fn(BlockSite) -> Option<(Block, BlockExtras)> + Send + Sync>;

impl World {
    /// The loaded blocks. Their light may lag behind this tick's edits: see [`lit_map`](Self::lit_map).
    #[inline]
    pub fn map(&self) -> &Map {
        self.dimension().map()
    }

    /// As [`map`](Self::map), with light that takes every edit so far into account.
    pub fn lit_map(&mut self) -> &Map {
        self.dimension_mut().relight();
        self.map()
    }

    /// The metadata, timers and stamps of a loaded block, if it has any.
    pub fn block_extras(&self, pos: BlockPos) -> Option<&BlockExtras> {
        self.dimension().nodes.extras(pos)
    }

    /// Sets a loaded block's [`active_at`](BlockExtras::active_at) to the game time. That alone is saved
    /// only when the block is unloaded, or with a full save.
    pub fn stamp_block(&mut self, pos: BlockPos) {
        let game_time = self.game_time();
        if let Some(extras) = self.dimension_mut().nodes.extras_mut(pos, Touch::Timestamp) {
            extras.active_at = game_time;
        }
    }

    /// Sets a loaded block's [`is_worked`](BlockExtras::is_worked), for an edit of the rules that the generator could not make again.
    pub fn mark_worked(&mut self, pos: BlockPos) {
        self.dimension_mut().mark_worked(pos);
    }

    /// Lights a loaded chunk as if the sky were open above it. That lasts until a block above says otherwise.
    pub fn open_to_sky(&mut self, chunk: ChunkPos) {
        self.dimension_mut().nodes.open_to_sky(chunk);
    }

    /// Reads a stored block at once, for which the tick waits. It generates nothing. Returns whether the
    /// block is loaded now.
    pub fn load_block(&mut self, pos: BlockPos) -> bool {
        if self.map().contains(pos) {
            return true;
        }
        let site = self.view.dimension.site(pos);
        let source = self.block_source.as_ref().filter(|_| pos.is_in_world());
        let Some((block, extras)) = source.and_then(|read| read(site)) else { return false };
        self.dimension_mut().publish_for_game(pos, block, extras);
        true
    }

    /// Has a block read or generated, as long as it is asked for again in every tick. The first are served first.
    pub fn request_block(&mut self, pos: BlockPos) {
        self.dimension_mut().requested.push(pos);
    }

    /// Makes these the game's areas that are loaded and active with nobody near. They are not saved.
    pub fn set_active_areas(&mut self, areas: Vec<Region>) {
        self.dimension_mut().activity.set_game_areas(areas);
    }

    pub(crate) fn set_block_source(&mut self, source: BlockSource) {
        self.block_source = Some(source);
    }
}

//! The world that a room is in.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use loam_formats::Recording;
use loam_protocol::EntityId;
use loam_store::Store;

use super::{live_map::LiveMap, offer::Offer};
use crate::{
    destination::is_same_folder,
    level::Level,
    room_commands::{CommandSource, RoomCommands},
};

pub(super) struct Current {
    pub(super) commands: RoomCommands,
    pub(super) level: Level,
    pub(super) dir: PathBuf,
    /// The server's data folder.
    pub(super) data: Option<PathBuf>,
    pub(super) mode: String,
    pub(super) offer: Arc<Offer>,
    pub(super) live_map: LiveMap,
}

impl Current {
    pub(super) fn submit(&mut self, source: CommandSource, line: &str) {
        self.commands.submit(&mut self.level, source, line);
    }

    pub(super) fn remove_player(&mut self, id: EntityId) {
        self.commands.forget(id);
        self.level.leave(id);
    }

    /// Whether the world needs ticks even with nobody in it.
    pub(super) fn is_busy(&self) -> bool {
        self.level.has_pending_work() || self.commands.is_busy()
    }

    pub(super) fn held(&self) -> (PathBuf, Arc<Store>) {
        (self.dir.clone(), Arc::clone(self.level.saver().store()))
    }

    pub(super) fn is_kept_in(&self, dir: &Path) -> bool {
        !self.level.saver().store().is_throwaway() && is_same_folder(&self.dir, dir)
    }

    /// The recording so far, with the world's folder, if it is a persistent one.
    pub(super) fn recording(&self) -> Option<(Arc<Recording>, Option<PathBuf>)> {
        let (level, world) = (&self.level, &self.level.sim.world);
        let (keyframe, frames, spawn) = level.viewers.recording(world)?;
        let recording = Recording {
            world: level.name().to_owned(),
            mode: self.mode.clone(),
            spawn,
            definitions: world.registry.definitions_with(self.offer.media_list.clone()),
            media: self.offer.media.clone(),
            keyframe,
            frames,
        };
        let is_persistent = !level.saver().store().is_throwaway();
        Some((Arc::new(recording), is_persistent.then(|| self.dir.clone())))
    }
}

//! What a level keeps for each dimension, and telling a client that it has changed dimension.

use loam_protocol::{Event, ToClient};
use loam_sim::{Crossing, Dimension};
use loam_voxel::BlockPos;

use super::{Level, recorder::Recorder, streaming::Watchers, tracker::EntityTracker};
use crate::{HistorySettings, land::Hold};

pub(super) struct LevelDimension {
    pub(super) watchers: Watchers,
    pub(super) tracker: EntityTracker,
    pub(super) recorder: Recorder,
    /// The spawn, then the areas that the game keeps loaded, then the force-loaded ones.
    pub(super) holds: Vec<Hold>,
    /// Whether all of those have come.
    pub(super) is_loaded: bool,
    /// Blocks that are not loaded, and in which entities wait.
    pub(super) awaited: Vec<BlockPos>,
}

impl LevelDimension {
    pub(super) fn new(history: &HistorySettings, dimension: &Dimension) -> Self {
        let (watchers, tracker, holds, is_loaded, awaited) = Default::default();
        Self {
            watchers,
            tracker,
            recorder: Recorder::new(history, dimension),
            holds,
            is_loaded,
            awaited,
        }
    }
}

impl Level {
    /// A client that crosses over forgets all land, and whatever is on its way from there.
    pub(super) fn send_crossings(&mut self) {
        for Crossing { player: id, dimension, body, look } in self.sim.take_crossings() {
            let Some(session) = self.sessions.get_mut(&id) else { continue };
            let left = std::mem::replace(&mut session.dimension, dimension);
            self.dimensions[left.index()].watchers.forget(id, &session.block_view);
            (session.block_view, session.shown_entities, session.far) = Default::default();
            session.epoch = session.connection.next_epoch();
            session.connection.send_message(&ToClient::Cross { epoch: session.epoch, body, look });
            self.send_map_rules(id);
        }
    }

    /// For what belongs to no one dimension.
    pub(crate) fn record_event(&mut self, event: &Event) {
        for dimension in &mut self.dimensions {
            dimension.recorder.note_event(event);
        }
    }

    /// Makes this moment the beginning of any replay.
    pub(crate) fn restart_recording(&mut self) {
        for dimension in &mut self.dimensions {
            dimension.recorder.restart();
        }
    }
}

//! What a level keeps for each dimension, and going from one to another.

use loam_protocol::{Event, ToClient};
use loam_sim::{DimensionId, World};
use loam_voxel::BlockPos;

use super::{Level, entity_sync::EntityTracker, recorder::Recorder, streaming::Watchers};
use crate::{HistorySettings, land::Hold};

pub(super) struct Realm {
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

impl Realm {
    /// For the world's present dimension.
    pub(super) fn new(history: &HistorySettings, world: &World) -> Self {
        let (watchers, tracker, holds, is_loaded, awaited) = Default::default();
        Self {
            watchers,
            tracker,
            recorder: Recorder::new(history, world),
            holds,
            is_loaded,
            awaited,
        }
    }
}

impl Level {
    /// Outside this, the present dimension is the overworld.
    pub(crate) fn within<R>(
        &mut self,
        dimension: DimensionId,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.sim.world.dimension_id();
        self.land.enter(&mut self.sim, dimension);
        let result = work(self);
        self.land.enter(&mut self.sim, outer);
        result
    }

    pub(super) fn in_each_dimension(&mut self, work: impl Fn(&mut Self)) {
        for dimension in self.sim.world.dimension_ids() {
            self.within(dimension, &work);
        }
    }

    /// A client that crosses over forgets all land, and whatever is on its way from there.
    pub(super) fn send_crossings(&mut self) {
        for (id, dimension, body, look) in self.sim.world.take_crossings() {
            let Some(session) = self.sessions.get_mut(&id) else { continue };
            let left = std::mem::replace(&mut session.dimension, dimension);
            self.realms[left.index()].watchers.forget(id, &session.block_view);
            (session.block_view, session.shown_entities) = Default::default();
            session.epoch = session.connection.next_epoch();
            session.connection.send_message(&ToClient::Cross { epoch: session.epoch, body, look });
        }
    }

    /// For what belongs to no one dimension.
    pub(crate) fn record_event(&mut self, event: &Event) {
        self.realms.iter_mut().for_each(|realm| realm.recorder.note_event(event));
    }

    /// Makes this moment the beginning of any replay.
    pub(crate) fn restart_recording(&mut self) {
        self.realms.iter_mut().for_each(|realm| realm.recorder.restart());
    }
}

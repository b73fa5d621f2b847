//! The life of a block on the client: it is received, meshed, acknowledged, and at last unloaded.

use std::{sync::Arc, time::Duration};

use loam_physics::Terrain;
use loam_protocol::{ACKS_PER_MESSAGE_MAX, EncodedBlock, Request, View};
use loam_voxel::{BlockPos, Node, NodePos, Patch, Revision};
use rustc_hash::FxHashSet;

use super::{
    meshing::{MeshUpdate, Meshing},
    replica::Replica,
};
use crate::{
    content::Content,
    net::{Disconnect, Outbox},
    options::Options,
};

const UNLOAD_PERIOD: Duration = Duration::from_secs(1);

pub(crate) struct ClientMap {
    content: Arc<Content>,
    replica: Replica,
    /// `None` for a client that draws nothing.
    meshing: Option<Meshing>,
    /// Blocks that have arrived, and are not on show yet.
    unacknowledged: FxHashSet<BlockPos>,
    /// The last view of which the server has sent every block.
    complete_view: Option<View>,
    /// Whether the player has dug or placed since meshes were last updated.
    has_own_edit: bool,
    unloaded_at: Duration,
    memory_bytes_max: usize,
}

impl ClientMap {
    pub(super) fn new(content: Arc<Content>, options: &Options, now: Duration) -> Self {
        Self {
            meshing: options.mesh_pool.clone().map(|pool| Meshing::new(Arc::clone(&content), pool)),
            content,
            replica: Replica::new(options.mesh_pool.is_some()),
            unacknowledged: FxHashSet::default(),
            complete_view: None,
            has_own_edit: false,
            unloaded_at: now,
            memory_bytes_max: options.block_memory_bytes,
        }
    }

    pub(super) fn terrain(&self) -> Terrain<'_> {
        Terrain { map: self.replica.map(), nodes: &self.content.nodes }
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.replica.memory_bytes()
    }

    pub(crate) fn receive_block(
        &mut self,
        block: &EncodedBlock,
        now: Duration,
    ) -> Result<(), Disconnect> {
        let is_new = self.replica.receive_block(block, now)?;
        self.unacknowledged.insert(block.pos);
        match &mut self.meshing {
            Some(meshing) if is_new => meshing.arrived(block.pos),
            Some(meshing) => meshing.mark(block.pos),
            None => {}
        }
        Ok(())
    }

    pub(crate) fn receive_patch(
        &mut self,
        pos: BlockPos,
        revision: Revision,
        patch: &Patch,
        now: Duration,
    ) -> Result<(), Disconnect> {
        self.replica.receive_patch(pos, revision, patch, now)
    }

    pub(crate) fn receive_promise(&mut self, pos: BlockPos, revision: Revision) {
        self.replica.receive_promise(pos, revision);
    }

    /// Fails if the server has sent far more than the memory limit allows.
    pub(crate) fn check_size(&self) -> Result<(), Disconnect> {
        self.replica.check_size(self.memory_bytes_max)
    }

    pub(crate) fn set_complete_view(&mut self, view: Option<View>) {
        self.complete_view = view;
    }

    /// Shows an edit at once, until the action numbered `serial` is answered.
    pub(crate) fn predict(&mut self, serial: u32, pos: NodePos, node: Node) {
        self.replica.predict(serial, pos, node, &self.content.nodes);
        self.has_own_edit = true;
    }

    pub(crate) fn forget_predictions(&mut self, serial: u32) {
        self.replica.forget_predictions(serial);
    }

    /// Call after taking in messages, and before the map is read.
    pub(crate) fn reapply_predictions(&mut self) {
        self.replica.reapply_predictions(&self.content.nodes);
    }

    /// Drops unused blocks, once a second. Returns whether the blocks in view alone are over the
    /// memory limit, so that the view must shrink.
    pub(crate) fn unload(&mut self, view: View, now: Duration, outbox: &mut Outbox) -> bool {
        if now.saturating_sub(self.unloaded_at) < UNLOAD_PERIOD {
            return false;
        }
        self.unloaded_at = now;
        let was_over = self.memory_bytes() > self.memory_bytes_max;
        self.drop_unseen(view, now, self.memory_bytes_max, outbox);
        was_over && self.memory_bytes() > self.memory_bytes_max
    }

    /// Meshes all blocks in view again, and drops the others.
    pub(crate) fn remesh(&mut self, view: View, now: Duration, outbox: &mut Outbox) {
        self.drop_unseen(view, now, 0, outbox);
        if let Some(meshing) = &mut self.meshing {
            self.replica.map().blocks().for_each(|(pos, _)| meshing.mark(pos));
        }
    }

    fn drop_unseen(&mut self, view: View, now: Duration, bytes_max: usize, outbox: &mut Outbox) {
        let dropped = self.replica.unload(view, now, bytes_max);
        for &(pos, _) in &dropped {
            self.unacknowledged.remove(&pos);
            if let Some(meshing) = &mut self.meshing {
                meshing.remove(pos);
            }
        }
        for blocks in dropped.chunks(ACKS_PER_MESSAGE_MAX) {
            outbox.request(Request::Dropped(blocks.to_vec()));
        }
    }

    /// Swaps in finished meshes, starts new ones, and acknowledges the blocks that are now on show.
    pub(crate) fn update_meshes(
        &mut self,
        view: View,
        clock: &dyn Fn() -> Duration,
        has_time: impl Fn() -> bool,
        outbox: &mut Outbox,
    ) {
        let touched = self.replica.take_touched();
        let mut shown = Vec::new();
        if let Some(meshing) = &mut self.meshing {
            let map = self.replica.map();
            let affected = touched
                .iter()
                .flat_map(|(&pos, before)| meshing.changed(map, pos, before))
                .collect();
            if std::mem::take(&mut self.has_own_edit) {
                meshing.mesh_at_once(map, view, affected, &mut shown);
            }
            meshing.advance(map, view, clock, has_time, &mut shown);
        } else {
            shown.extend(&self.unacknowledged);
        }
        shown.retain(|pos| self.unacknowledged.remove(pos));
        let got: Vec<_> =
            shown.into_iter().filter_map(|pos| Some((pos, self.replica.revision(pos)?))).collect();
        for blocks in got.chunks(ACKS_PER_MESSAGE_MAX) {
            outbox.request(Request::Got(blocks.to_vec()));
        }
    }

    pub(crate) fn take_mesh_updates(&mut self) -> Vec<MeshUpdate> {
        self.meshing.as_mut().map(Meshing::take_updates).unwrap_or_default()
    }

    pub(crate) fn wait_for_meshes(&mut self) {
        if let Some(meshing) = &mut self.meshing {
            meshing.wait_for_workers();
        }
    }

    /// Whether the block and its neighbours are on show.
    pub(crate) fn is_shown_around(&self, centre: BlockPos) -> bool {
        centre.neighbourhood().all(|pos| self.is_shown(pos) || !pos.is_in_world())
    }

    /// The share of the view's blocks that are on show, from 0 to 1.
    pub(crate) fn share_shown(&self, view: View) -> f32 {
        let (mut shown, mut all) = (0_u32, 0_u32);
        for pos in view.blocks() {
            all += 1;
            shown += u32::from(self.is_shown(pos));
        }
        shown as f32 / all.max(1) as f32
    }

    /// Whether every block of the view has arrived and been meshed.
    pub(crate) fn is_complete(&self, view: View) -> bool {
        self.complete_view == Some(view) && self.meshing.as_ref().is_none_or(Meshing::is_idle)
    }

    fn is_shown(&self, pos: BlockPos) -> bool {
        self.replica.map().contains(pos) && !self.unacknowledged.contains(&pos)
    }
}

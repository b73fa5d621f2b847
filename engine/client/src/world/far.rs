//! The far tiles around the player: asking for them from coarse to fine, and choosing which to show.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use glam::IVec2;
use loam_jobs::{Mailbox, Pool, Priority};
use loam_mesh::FarMesh;
use loam_protocol::{FAR_ASKED_MAX, Request};
use loam_voxel::{FarPos, FarTile, FarView};
use rustc_hash::FxHashSet;

use crate::{
    content::Content,
    net::{Disconnect, Outbox},
};

/// The tiles are chosen anew once the player has moved this many nodes.
const MOVE_NODES: i32 = 8;
/// How long to wait before asking again, after the server has refused a tile.
const REFUSED_PAUSE: Duration = Duration::from_secs(1);

/// Apply them in order.
pub enum FarUpdate {
    Set(FarPos, FarMesh),
    Remove(FarPos),
}

pub(crate) struct FarLand {
    content: Arc<Content>,
    pool: Option<Arc<Pool>>,
    /// The range and the detail that the player wants, and the range that the server gives. That is `None`
    /// while its first answer is awaited.
    range: u16,
    detail: u16,
    granted: Option<u16>,
    held: FxHashSet<FarPos>,
    outdated: FxHashSet<FarPos>,
    asked: FxHashSet<FarPos>,
    meshing: FxHashSet<FarPos>,
    /// `None` for a client that does not mesh, and an error for bytes that were no tile.
    meshed: Mailbox<(FarPos, Result<Option<FarMesh>, Disconnect>)>,
    asks_from: Duration,
    /// What `shown` was chosen for. `None` if it must be chosen again.
    view: Option<FarView>,
    shown: Vec<FarPos>,
    /// The coarsest and nearest last.
    missing: Vec<FarPos>,
    /// Up to this many nodes from the player, some tile covers every place.
    reach: f32,
    updates: Vec<FarUpdate>,
}

impl FarLand {
    pub(super) fn new(content: Arc<Content>, pool: Option<Arc<Pool>>) -> Self {
        let (held, outdated, asked, meshing, asks_from, view, shown, missing, reach, updates) =
            Default::default();
        let meshed = Mailbox::new(FAR_ASKED_MAX);
        Self {
            content,
            pool,
            range: 0,
            detail: 0,
            granted: Some(0),
            held,
            outdated,
            asked,
            meshing,
            meshed,
            asks_from,
            view,
            shown,
            missing,
            reach,
            updates,
        }
    }

    pub(crate) fn set_range(&mut self, range: u16, detail: u16, outbox: &mut Outbox) {
        self.detail = detail.clamp(1, FarView::DETAIL_MAX);
        if std::mem::replace(&mut self.range, range) != range {
            self.granted = self.granted.filter(|&it| it > 0);
            outbox.request(Request::FarRange(range));
        }
    }

    pub(crate) fn grant(&mut self, range: u16) {
        self.granted = Some(range);
    }

    pub(crate) fn receive(
        &mut self,
        pos: FarPos,
        bytes: Option<Bytes>,
        now: Duration,
    ) -> Result<(), Disconnect> {
        if !self.asked.remove(&pos) {
            return Err(Disconnect::protocol_error("it sent far land that was not asked for"));
        }
        let Some(bytes) = bytes else {
            (self.asks_from, self.view) = (now + REFUSED_PAUSE, None);
            return Ok(());
        };
        // A client that draws nothing has no use for the cells, and hundreds of bots share a thread.
        let Some(pool) = &self.pool else {
            self.outdated.remove(&pos);
            return self.admit((pos, Ok(None)));
        };
        let content = Arc::clone(&self.content);
        let mesh = move || {
            let tile = FarTile::decode(&bytes)
                .ok_or_else(|| Disconnect::protocol_error("its far land is damaged"));
            let table = content.mesh_table.as_ref();
            (pos, tile.map(|tile| table.map(|it| FarMesh::new(&tile, pos, it, &content.nodes))))
        };
        match self.meshed.submit(pool, Priority::Background, mesh) {
            Some(ticket) => {
                ticket.detach();
                self.meshing.insert(pos);
                self.outdated.remove(&pos);
            }
            None => self.view = None,
        }
        Ok(())
    }

    pub(crate) fn outdate(&mut self, tiles: &[FarPos]) {
        let known = tiles.iter().filter(|it| self.meshing.contains(it) || self.held.contains(it));
        self.outdated.extend(known);
        self.view = None;
    }

    pub(crate) fn update(
        &mut self,
        centre: IVec2,
        now: Duration,
        outbox: &mut Outbox,
    ) -> Result<(), Disconnect> {
        while let Some(meshed) = self.meshed.take() {
            self.admit(meshed)?;
        }
        let view = FarView {
            centre,
            range: self.granted.unwrap_or(0).min(self.range),
            detail: self.detail,
        };
        let is_near = |old: FarView| {
            FarView { centre, ..old } == view
                && (old.centre - centre).abs().max_element() < MOVE_NODES
        };
        if !self.view.is_some_and(is_near) {
            self.choose(view);
        }
        let room = FAR_ASKED_MAX - self.asked.len() - self.meshing.len();
        if now >= self.asks_from && room > 0 && !self.missing.is_empty() {
            let mut tiles = self.missing.split_off(self.missing.len().saturating_sub(room));
            tiles.reverse();
            self.asked.extend(&tiles);
            outbox.request(Request::AskFar(tiles));
        }
        Ok(())
    }

    /// The cells of a tile are not kept once it is meshed, so each is asked for again.
    pub(crate) fn forget(&mut self) {
        self.held.clear();
        self.updates.clear();
        self.shown.clear();
        (self.view, self.reach) = (None, 0.0);
    }

    pub(crate) fn shown(&self) -> &[FarPos] {
        &self.shown
    }

    pub(crate) fn reach(&self) -> f32 {
        self.reach
    }

    pub(crate) fn is_complete(&self) -> bool {
        let is_chosen = self.granted.is_some() && self.view.is_some();
        self.range == 0
            || is_chosen
                && self.missing.is_empty()
                && self.asked.is_empty()
                && self.meshing.is_empty()
    }

    pub(crate) fn take_updates(&mut self) -> Vec<FarUpdate> {
        std::mem::take(&mut self.updates)
    }

    pub(crate) fn wait_for_meshes(&mut self) {
        self.meshed.wait_for_all();
    }

    fn admit(
        &mut self,
        (pos, mesh): (FarPos, Result<Option<FarMesh>, Disconnect>),
    ) -> Result<(), Disconnect> {
        self.updates.extend(mesh?.map(|it| FarUpdate::Set(pos, it)));
        self.meshing.remove(&pos);
        self.held.insert(pos);
        self.view = None;
        Ok(())
    }

    fn choose(&mut self, view: FarView) {
        (self.view, self.reach) = (Some(view), view.range.into());
        self.shown.clear();
        self.missing.clear();
        let mut used = FxHashSet::default();
        for root in view.roots() {
            if !self.visit(view, root, &mut used) {
                self.reach = self.reach.min(root.distance(view.centre));
            }
        }
        self.shown.sort_by_key(|it| it.distance(view.centre) as u32);
        self.missing
            .sort_by_key(|it| (it.level, std::cmp::Reverse(it.distance(view.centre) as u32)));
        // One that has only just gone out of use stays, or walking to and fro would fetch it again and again.
        let is_spare =
            |pos: &FarPos| !used.contains(pos) && (view.range == 0 || !view.may_need(*pos));
        let dropped = self.held.extract_if(is_spare).map(FarUpdate::Remove);
        let has_meshes = self.pool.is_some();
        self.updates.extend(dropped.filter(|_| has_meshes));
        self.outdated.retain(|it| self.held.contains(it) || self.meshing.contains(it));
    }

    /// Returns whether the tile's land is shown, by itself or by finer ones. It stays until all of those have come.
    fn visit(&mut self, view: FarView, pos: FarPos, used: &mut FxHashSet<FarPos>) -> bool {
        used.insert(pos);
        let is_held = self.held.contains(&pos);
        let first = self.shown.len();
        let finer = Vec::from_iter(view.finer(pos).map(|it| self.visit(view, it, used)));
        let is_replaced = !finer.is_empty() && finer.iter().all(|&it| it);
        if !is_replaced {
            self.shown.truncate(first);
            self.shown.extend(is_held.then_some(pos));
            let is_on_its_way = self.asked.contains(&pos) || self.meshing.contains(&pos);
            self.missing.extend(
                ((!is_held || self.outdated.contains(&pos)) && !is_on_its_way).then_some(pos),
            );
        }
        is_replaced || is_held
    }
}

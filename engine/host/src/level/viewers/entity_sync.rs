//! Telling each client where it is, and who and what is near it.

use std::{
    collections::BTreeSet,
    sync::{Arc, LazyLock},
};

use glam::{IVec2, IVec3, Vec3Swizzles};
use loam_net::Channel;
use loam_protocol::{CellPos, EntityId, Event, SnapshotHeader, SnapshotPart, SnapshotWriter};
use loam_sim::{Dimension, Entity, Player, World};
use rustc_hash::FxHashSet;

use super::{
    kept_appearances::KeptAppearances,
    recipient::Recipient,
    tracker::{EntityTracker, REPEAT_TICKS, Tracked},
    turns::Turns,
};
use crate::level::community::Skins;

/// Entities are seen up to this many cells away along each axis: 96 nodes or more.
const SIGHT_CELLS: i32 = 3;
/// Past this many bytes of poses, the further cells go only in one tick of [`REPEAT_TICKS`]. So do
/// all, to a client for which too much is waiting.
const POSE_BYTES_PER_TICK: usize = 900;
/// Cells further off than this along an axis are sent in every other tick.
const NEAR_CELLS: i32 = 1;
/// A client is shown so many new entities in a turn. The rest wait.
const SHOWS_PER_TURN_MAX: usize = 256;

/// The entities that one client has been shown.
#[derive(Default)]
pub(super) struct ShownEntities {
    shown: FxHashSet<EntityId>,
    /// Those in sight that wait to be shown.
    waiting: BTreeSet<EntityId>,
    /// The sight for which that holds, and the tracker's tick then.
    sight: Option<Sight>,
    tick: u64,
    appearances: KeptAppearances,
    /// The players' own skins that the client has been sent.
    skins: FxHashSet<Arc<str>>,
}

/// A cube of cells.
#[derive(Clone, Copy, PartialEq)]
struct Sight {
    centre: CellPos,
    reach: i32,
}

/// What every client's snapshot is made from.
pub(super) struct Scene<'a> {
    pub(super) world: &'a World,
    pub(super) dimension: &'a Dimension,
    pub(super) tracker: &'a EntityTracker,
    pub(super) skins: &'a Skins,
    /// In cells.
    pub(super) reach_max: i32,
    pub(super) turns: Turns,
    pub(super) time_ms: u64,
}

impl Sight {
    fn distance(self, cell: CellPos) -> i32 {
        (cell.0 - self.centre.0).abs().max_element()
    }

    fn contains(self, cell: CellPos) -> bool {
        self.distance(cell) <= self.reach
    }

    /// Nearest first.
    fn columns(self) -> impl Iterator<Item = IVec2> {
        static OFFSETS: LazyLock<Vec<IVec2>> = LazyLock::new(|| {
            let reach = || -SIGHT_CELLS..=SIGHT_CELLS;
            let mut offsets: Vec<_> =
                reach().flat_map(|x| reach().map(move |z| IVec2::new(x, z))).collect();
            offsets.sort_by_key(|offset| offset.length_squared());
            offsets
        });
        let offsets = OFFSETS.iter().filter(move |offset| offset.abs().max_element() <= self.reach);
        offsets.map(move |&offset| self.centre.0.xz() + offset)
    }

    /// The cells that `other` lacks.
    fn beyond(self, other: Option<Self>) -> impl Iterator<Item = CellPos> {
        let heights = self.centre.0.y - self.reach..=self.centre.0.y + self.reach;
        let cells = self
            .columns()
            .flat_map(move |at| heights.clone().map(move |y| CellPos(IVec3::new(at.x, y, at.y))));
        cells.filter(move |&cell| !other.is_some_and(|it| it.contains(cell)))
    }
}

impl ShownEntities {
    /// For a client that has changed dimension, and keeps only its skins.
    pub(super) fn clear(&mut self) {
        *self = Self { skins: std::mem::take(&mut self.skins), ..Self::default() };
    }

    /// Call in each of the client's turns.
    pub(super) fn send_snapshot(
        &mut self,
        to: &Recipient,
        viewer: EntityId,
        player: &Player,
        scene: &Scene,
    ) {
        let Scene { tracker, turns, time_ms, reach_max, .. } = *scene;
        let reach = SIGHT_CELLS.min(reach_max);
        let header = SnapshotHeader { epoch: to.epoch, time_ms, is_sparse: turns.is_sparse() };
        let (mut snapshot, turn) = (SnapshotWriter::new(header), turns.count(to.member));
        let sight = Sight { centre: CellPos::containing(player.body.position), reach };
        let (synced_at, mut to_check) = (self.tick, Vec::new());
        // QUIC sends datagrams first, so on a choked link they would starve the streams.
        let mut bytes_left = if to.connection.is_choked() { 0 } else { POSE_BYTES_PER_TICK };
        for (parts, changes) in sight.columns().map(|column| tracker.news(column)) {
            let changes =
                changes.iter().filter(|it| it.tick > synced_at && sight.contains(it.cell));
            to_check.extend(changes.map(|change| change.id));
            let may_know = |id| self.shown.contains(&id);
            for part in
                parts.iter().filter(|it| sight.contains(it.cell) && it.private.is_none_or(may_know))
            {
                let period = match sight.distance(part.cell) {
                    _ if bytes_left == 0 => REPEAT_TICKS,
                    ..=NEAR_CELLS => 1,
                    _ => 2,
                };
                if turn.is_multiple_of(period) {
                    snapshot.push(tracker.bytes(part));
                    bytes_left = bytes_left.saturating_sub(tracker.bytes(part).len());
                }
            }
        }
        self.sync_entities(to, viewer, sight, to_check, scene);
        // Last, since a full queue drops its oldest datagram.
        snapshot.push_part(&SnapshotPart::Body { input: player.last_input(), body: player.body });
        snapshot.finish().for_each(|datagram| to.connection.send(Channel::Datagram, datagram));
    }

    /// Shows and hides entities, wherever what the client has of them is no longer right. `to_check` are
    /// those that have changed within sight.
    fn sync_entities(
        &mut self,
        to: &Recipient,
        viewer: EntityId,
        sight: Sight,
        mut to_check: Vec<EntityId>,
        scene: &Scene,
    ) {
        let (tracker, old) = (scene.tracker, self.sight.replace(sight));
        let synced_at = std::mem::replace(&mut self.tick, tracker.tick());
        if old != Some(sight) {
            let lost = old.into_iter().flat_map(|old| old.beyond(Some(sight)));
            to_check.extend(sight.beyond(old).chain(lost).flat_map(|cell| tracker.members(cell)));
            let changes =
                old.into_iter().flat_map(Sight::columns).flat_map(|at| tracker.news(at).1);
            to_check.extend(changes.map(|change| change.id));
        }
        let waiting = &mut self.waiting;
        to_check.extend(std::iter::from_fn(|| waiting.pop_first()).take(SHOWS_PER_TURN_MAX));
        to_check.sort_unstable();
        to_check.dedup();
        let mut shows_left = SHOWS_PER_TURN_MAX;
        for id in to_check {
            let Self { shown, waiting, .. } = self;
            let is_for_viewer = |it: &Tracked| {
                it.appearance.figure.visual().is_none_or(|it| it.is_shown_to(viewer))
            };
            match tracker.get(id).filter(|it| sight.contains(it.cell) && is_for_viewer(it)) {
                Some(_) if shows_left == 0 && !shown.contains(&id) => _ = waiting.insert(id),
                Some(tracked) if shown.insert(id) || tracked.restyled_at > synced_at => {
                    shows_left = shows_left.saturating_sub(1);
                    let pose = scene.dimension.entities().get(id).map(Entity::pose);
                    let pose = pose
                        .or_else(|| scene.world.player(id).map(Player::pose))
                        .unwrap_or_default();
                    if let Some(skin) = scene.skins.worn(scene.world, id)
                        && self.skins.insert(Arc::clone(&skin.name))
                    {
                        to.send(Event::Skin {
                            name: skin.name.to_string(),
                            bytes: skin.file.clone(),
                        });
                    }
                    let events = self.appearances.show(id, &tracked.appearance, pose);
                    events.for_each(|event| to.send(event))
                }
                Some(tracked) if tracked.posed_at > synced_at => {
                    if let Some(visual) = tracked.appearance.figure.visual() {
                        to.send(Event::Posture(id, Arc::clone(&visual.posture)))
                    }
                }
                None if shown.remove(&id) => to.send(Event::HideEntity(id)),
                _ => _ = waiting.remove(&id),
            }
        }
    }
}

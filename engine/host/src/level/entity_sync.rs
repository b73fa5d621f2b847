//! Telling each client where it is, and who and what is near it.
//!
//! Poses are encoded once for each cell, and those bytes go to everyone who sees the cell.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use glam::{IVec2, Vec3Swizzles};
use loam_net::Channel;
use loam_physics::{Flight, Stance};
use loam_protocol::{
    Appearance, CellPos, EntityId, Event, PackedPose, Pose, SnapshotHeader, SnapshotPart,
    SnapshotWriter,
};
use loam_sim::{Dimension, DimensionId, Player, Role, Stamp, World};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{
    CLIENTS_PER_JOB, Level, Turns,
    dimension::LevelDimension,
    recorder::Recorder,
    session::{Session, due_sessions},
};

/// Entities are seen up to this many cells away along each axis: 96 nodes or more.
const SIGHT_CELLS: i32 = 3;
/// Past this many bytes of poses, the further cells go only in one tick of [`REPEAT_TICKS`]. So do
/// all, to a client for which too much is waiting.
const POSE_BYTES_PER_TICK: usize = 900;
/// A pose is repeated for this many ticks after it last changed, in case datagrams are lost...
const REPEAT_TICKS: u64 = 4;
/// ...and after that once in this many.
const REFRESH_TICKS: u64 = 100;

/// Cells further off than this along an axis are sent in every other tick.
const NEAR_CELLS: i32 = 1;

/// The entities that one client has been shown, and the centre and reach for which that holds.
#[derive(Default)]
pub(super) struct ShownEntities {
    shown: FxHashSet<EntityId>,
    from: Option<(CellPos, i32)>,
    /// The tick in which `shown` was last brought up to date.
    tick: u64,
}

#[derive(Default)]
pub(super) struct EntityTracker {
    tracked: FxHashMap<EntityId, Tracked>,
    /// The cells that are occupied, or lately were, by their x and z.
    columns: FxHashMap<IVec2, Vec<Cell>>,
    /// This tick's poses, cell by cell.
    encoded: Vec<u8>,
    tick: u64,
    /// How far entities are seen now, in cells.
    reach: i32,
    /// The entities' stamp at the end of each of the last ticks, the latest first.
    stamps: [Stamp; REPEAT_TICKS as usize + 1],
}

struct Tracked {
    pose: Pose,
    cell: CellPos,
    appearance: Arc<Appearance>,
    moved_at: u64,
    restyled_at: u64,
}

#[derive(Default)]
struct Cell {
    pos: CellPos,
    members: Vec<EntityId>,
    /// The entities that came, went or changed their appearance in this tick or the last, each with that tick.
    changed: Vec<(EntityId, u64)>,
    poses: Vec<(EntityId, PackedPose)>,
    /// Where the encoded poses lie in [`EntityTracker::encoded`].
    parts: SmallVec<[Range<usize>; 1]>,
}

fn cell_at(columns: &mut FxHashMap<IVec2, Vec<Cell>>, pos: CellPos) -> &mut Cell {
    let column = columns.entry(pos.0.xz()).or_default();
    let index = column.iter().position(|cell| cell.pos == pos).unwrap_or_else(|| {
        column.push(Cell { pos, ..Cell::default() });
        column.len() - 1
    });
    &mut column[index]
}

impl Cell {
    fn remove_member(&mut self, id: EntityId, tick: u64) {
        self.members.retain(|&other| other != id);
        self.changed.push((id, tick));
    }
}

fn distance(a: CellPos, b: CellPos) -> i32 {
    (a.0 - b.0).abs().max_element()
}

/// A refresh lasts two ticks, so that clients who are sent every other tick get it too.
fn is_refreshed(id: EntityId, tick: u64) -> bool {
    (tick + u64::from(id.0)) % REFRESH_TICKS < 2
}

impl EntityTracker {
    /// Each player's appearance is compared once in `restyle_ticks`.
    fn update(
        &mut self,
        world: &World,
        dimension: &Dimension,
        restyle_ticks: u64,
        recorder: &mut Recorder,
    ) {
        self.tick += 1;
        self.columns.retain(|_, column| {
            for cell in column.iter_mut() {
                cell.changed.retain(|&(_, at)| at + 1 == self.tick);
            }
            column.retain(|cell| !cell.members.is_empty() || !cell.changed.is_empty());
            !column.is_empty()
        });
        let (entities, is_visible) = (dimension.entities(), |it: &Player| {
            it.role() != Role::Observer && it.dimension() == dimension.id()
        });
        let ([last, .., oldest], mut present) = (self.stamps, entities.len());
        for (id, player) in world.all_players().filter(|(_, it)| is_visible(it)) {
            let is_due = (self.tick + u64::from(id.0)).is_multiple_of(restyle_ticks);
            self.track(id, player.pose(), is_due, || Arc::new(player.appearance()), recorder);
            present += 1;
        }
        for (id, entity, [moved_at, updated_at]) in entities.stamped() {
            if moved_at <= oldest && !is_refreshed(id, self.tick) {
                continue;
            }
            let mut stance =
                if entity.body.on_ground { Stance::ON_GROUND } else { Stance::empty() };
            stance.set(Stance::FLYING, entity.body.flight != Flight::None || entity.is_passenger);
            let pose = Pose {
                position: entity.body.position,
                look: entity.look,
                stance,
                swinging: entity.swing_ticks > 0,
            };
            self.track(id, pose, updated_at > last, || Arc::clone(&entity.appearance), recorder);
        }
        self.stamps.rotate_right(1);
        self.stamps[0] = entities.stamp();
        let is_here = |id| entities.get(id).is_some() || world.player(id).is_some_and(is_visible);
        let gone_count = self.tracked.len() - present;
        for (id, gone) in self.tracked.extract_if(|&id, _| !is_here(id)).take(gone_count) {
            cell_at(&mut self.columns, gone.cell).remove_member(id, self.tick);
            recorder.note_event(&Event::HideEntity(id));
        }
        self.encoded.clear();
        for cell in self.columns.values_mut().flatten() {
            cell.parts.clear();
            for part in SnapshotPart::of_poses(cell.pos, &mut cell.poses) {
                let start = self.encoded.len();
                part.encode_onto(&mut self.encoded);
                cell.parts.push(start..self.encoded.len());
            }
            recorder.note_poses(cell.pos, &cell.poses);
            cell.poses.clear();
        }
    }

    fn track(
        &mut self,
        id: EntityId,
        pose: Pose,
        may_be_restyled: bool,
        appearance: impl Fn() -> Arc<Appearance>,
        recorder: &mut Recorder,
    ) {
        let (tick, pos) = (self.tick, CellPos::containing(pose.position));
        let mut is_new = false;
        let tracked = self.tracked.entry(id).or_insert_with(|| {
            is_new = true;
            Tracked { pose, cell: pos, appearance: appearance(), moved_at: tick, restyled_at: tick }
        });
        if std::mem::replace(&mut tracked.pose, pose) != pose {
            tracked.moved_at = tick;
        }
        if let Some(new) = may_be_restyled.then(appearance).filter(|it| *it != tracked.appearance) {
            (tracked.appearance, tracked.restyled_at) = (new, tick);
        }
        if tracked.cell != pos {
            cell_at(&mut self.columns, tracked.cell).remove_member(id, tick);
        }
        let has_come = std::mem::replace(&mut tracked.cell, pos) != pos || is_new;
        if has_come || tracked.restyled_at == tick {
            let cell = cell_at(&mut self.columns, pos);
            cell.members.extend(has_come.then_some(id));
            cell.changed.push((id, tick));
        }
        if tracked.restyled_at == tick {
            let appearance = Appearance::clone(&tracked.appearance);
            recorder.note_event(&Event::ShowEntity { id, appearance, pose });
        }
        if tick - tracked.moved_at <= REPEAT_TICKS || is_refreshed(id, tick) {
            cell_at(&mut self.columns, pos).poses.push((id, PackedPose::new(&pose, pos)));
        }
    }

    /// Nearest first.
    fn cells_around(&self, centre: CellPos) -> impl Iterator<Item = &Cell> {
        static OFFSETS: LazyLock<Vec<IVec2>> = LazyLock::new(|| {
            let reach = || -SIGHT_CELLS..=SIGHT_CELLS;
            let mut offsets: Vec<_> =
                reach().flat_map(|x| reach().map(move |z| IVec2::new(x, z))).collect();
            offsets.sort_by_key(|offset| offset.length_squared());
            offsets
        });
        let columns =
            OFFSETS.iter().filter_map(move |&offset| self.columns.get(&(centre.0.xz() + offset)));
        columns.flatten().filter(move |cell| distance(cell.pos, centre) <= self.reach)
    }
}

impl Session {
    /// Shows or hides one entity, if what the client has of it is no longer right.
    fn sync_entity(&mut self, id: EntityId, tracker: &EntityTracker, centre: CellPos) {
        let is_in_sight = |it: &&Tracked| distance(it.cell, centre) <= tracker.reach;
        match tracker.tracked.get(&id).filter(is_in_sight) {
            Some(it)
                if self.shown_entities.shown.insert(id)
                    || it.restyled_at > self.shown_entities.tick =>
            {
                self.send(Event::ShowEntity {
                    id,
                    appearance: Appearance::clone(&it.appearance),
                    pose: it.pose,
                })
            }
            None if self.shown_entities.shown.remove(&id) => self.send(Event::HideEntity(id)),
            _ => {}
        }
    }

    /// Call in each of the client's turns.
    fn send_snapshot(
        &mut self,
        player: &Player,
        tracker: &EntityTracker,
        turns: Turns,
        time_ms: u64,
    ) {
        let header = SnapshotHeader { epoch: self.epoch, time_ms, is_sparse: turns.is_sparse() };
        let (mut snapshot, turn) = (SnapshotWriter::new(header), turns.count(self.member));
        let centre = CellPos::containing(player.body.position);
        // Otherwise only what has changed in the cells around needs looking at.
        let has_moved = self.shown_entities.from.replace((centre, tracker.reach))
            != Some((centre, tracker.reach));
        let mut to_check = if has_moved {
            Vec::from_iter(self.shown_entities.shown.iter().copied())
        } else {
            Vec::new()
        };

        // QUIC sends datagrams first, so on a choked link they would starve the streams.
        let is_choked = self.connection.is_choked();
        let mut bytes_left = if is_choked { 0 } else { POSE_BYTES_PER_TICK };
        for cell in tracker.cells_around(centre) {
            if has_moved {
                to_check.extend(&cell.members);
            } else {
                to_check.extend(
                    cell.changed
                        .iter()
                        .filter(|&&(_, at)| at > self.shown_entities.tick)
                        .map(|&(id, _)| id),
                );
            }
            let period = match distance(cell.pos, centre) {
                _ if bytes_left == 0 => REPEAT_TICKS,
                ..=NEAR_CELLS => 1,
                _ => 2,
            };
            if turn.is_multiple_of(period) {
                cell.parts.iter().for_each(|part| snapshot.push(&tracker.encoded[part.clone()]));
                bytes_left = bytes_left.saturating_sub(cell.parts.iter().map(Range::len).sum());
            }
        }
        to_check.sort_unstable();
        to_check.dedup();
        for id in to_check {
            self.sync_entity(id, tracker, centre);
        }
        self.shown_entities.tick = tracker.tick;
        // Last, since a full queue drops its oldest datagram.
        snapshot
            .push(&SnapshotPart::Body { input: player.last_input(), body: player.body }.encode());
        snapshot.finish().for_each(|datagram| self.connection.send(Channel::Datagram, datagram));
    }
}

impl Level {
    pub(super) fn send_movement(&mut self, here: DimensionId) {
        let reach = SIGHT_CELLS.min(self.overload().sight_cells_max());
        let LevelDimension { tracker, recorder, .. } = &mut self.dimensions[here.index()];
        tracker.reach = reach;
        let (turns, time_ms) = (self.turns, self.now.as_millis() as u64);
        let restyle_ticks = if turns.is_sparse() { REPEAT_TICKS } else { 1 };
        tracker.update(&self.sim.world, self.sim.dimension(here), restyle_ticks, recorder);
        let mut due = due_sessions(&mut self.sessions, &self.sim.world, here, turns);
        self.fork.for_each("movement", &mut due, CLIENTS_PER_JOB, |(_, session, player)| {
            session.send_snapshot(player, tracker, turns, time_ms)
        });
    }
}

//! Where a dimension's entities and players are, cell by cell, and what has changed about them.
//!
//! Poses are encoded once for each cell, and those bytes go to everyone who sees the cell.

use std::{ops::Range, sync::Arc};

use glam::{IVec2, Vec3Swizzles};
use loam_formats::{Delta, Deltas};
use loam_jobs::Fork;
use loam_protocol::{Appearance, CellPos, EntityId, Event, PackedPose, Pose, SnapshotPart};
use loam_sim::{Dimension, Player, Role, Stamp, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{recorder::Recorder, turns::Turns};

/// A pose is repeated for this many ticks after it last changed, in case datagrams are lost...
pub(super) const REPEAT_TICKS: u64 = 4;
/// ...and after that once in this many.
const REFRESH_TICKS: u64 = 200;
const ENTITIES_PER_JOB: usize = 1024;
const PLAYERS_PER_JOB: usize = 128;
/// Runs of poses that share a cell.
const RUNS_PER_JOB: usize = 256;

#[derive(Default)]
pub(super) struct EntityTracker {
    tick: u64,
    tracked: FxHashMap<EntityId, Tracked>,
    members: FxHashMap<CellPos, Vec<EntityId>>,
    /// Those who are shown only to some players. Nobody else learns where they are, and neither does a replay.
    private: FxHashSet<EntityId>,
    /// The players who can be seen, in the order of their ids.
    players: Vec<SeenPlayer>,
    /// The entities' stamp at the end of each of the last ticks, the latest first.
    stamps: [Stamp; REPEAT_TICKS as usize + 1],
    /// This tick's news, by the x and z of its cells. The lists are short and flat, so that they stay in
    /// the cache while every client's snapshot is put together.
    columns: FxHashMap<IVec2, Column>,
    parts: Vec<Part>,
    changes: Vec<Change>,
    encoded: Vec<u8>,
}

pub(super) struct Tracked {
    pub(super) cell: CellPos,
    pub(super) appearance: Arc<Appearance>,
    pub(super) restyled_at: u64,
    /// When the posture of a visual last changed.
    pub(super) posed_at: u64,
}

struct SeenPlayer {
    id: EntityId,
    pose: Pose,
    moved_at: u64,
}

#[derive(Default)]
struct Column {
    parts: Range<u32>,
    changes: Range<u32>,
}

/// Some of one cell's poses, encoded.
pub(super) struct Part {
    pub(super) cell: CellPos,
    /// The one entity that it holds, if that is not shown to everybody.
    pub(super) private: Option<EntityId>,
    bytes: Range<u32>,
}

/// An entity has come into a cell, left it, or changed its appearance there, in this tick or the last.
pub(super) struct Change {
    pub(super) cell: CellPos,
    pub(super) id: EntityId,
    pub(super) tick: u64,
}

/// What one job finds.
#[derive(Default)]
struct Findings {
    poses: Vec<(CellPos, EntityId, PackedPose)>,
    /// Those who are new, in another cell, or restyled.
    changed: Vec<(EntityId, Pose, Arc<Appearance>)>,
}

/// One job's poses, as clients and the recording get them.
#[derive(Default)]
struct Encoded {
    parts: Vec<Part>,
    bytes: Vec<u8>,
    recorded: Deltas,
}

/// Sorts the cells of a column together.
fn order(cell: CellPos) -> [i32; 3] {
    [cell.0.x, cell.0.z, cell.0.y]
}

fn slice<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

impl EntityTracker {
    pub(super) fn tick(&self) -> u64 {
        self.tick
    }

    pub(super) fn get(&self, id: EntityId) -> Option<&Tracked> {
        self.tracked.get(&id)
    }

    pub(super) fn members(&self, cell: CellPos) -> &[EntityId] {
        self.members.get(&cell).map_or(&[], Vec::as_slice)
    }

    /// The poses and the changes of all cells with that x and z.
    pub(super) fn news(&self, column: IVec2) -> (&[Part], &[Change]) {
        let Some(column) = self.columns.get(&column) else { return Default::default() };
        (slice(&self.parts, &column.parts), slice(&self.changes, &column.changes))
    }

    pub(super) fn bytes(&self, part: &Part) -> &[u8] {
        slice(&self.encoded, &part.bytes)
    }

    /// `gone` are the entities that have been removed since the last update.
    pub(super) fn update(
        &mut self,
        (world, dimension): (&World, &Dimension),
        mut gone: Vec<EntityId>,
        turns: Turns,
        fork: &Fork,
        recorder: &mut Recorder,
    ) {
        self.tick += 1;
        self.changes.retain(|change| change.tick + 1 == self.tick);
        let is_visible =
            |it: &Player| it.role() != Role::Observer && it.dimension() == dimension.id();
        let players = Vec::from_iter(world.all_players().filter(|(_, it)| is_visible(it)));
        let before = self.follow_players(&players, &mut gone);
        for id in gone {
            if let Some(Tracked { cell, .. }) = self.tracked.remove(&id) {
                self.leave_cell(id, cell);
                self.private.remove(&id);
                recorder.note_event(&Event::HideEntity(id));
            }
        }

        let restyle_ticks = if turns.is_sparse() { REPEAT_TICKS } else { 1 };
        let (player_jobs, entities) =
            (players.len().div_ceil(PLAYERS_PER_JOB), dimension.entities());
        let piece = |job: usize, size: usize, all: usize| job * size..all.min((job + 1) * size);
        let jobs = 0..player_jobs + entities.len().div_ceil(ENTITIES_PER_JOB);
        let findings = fork.map("movement", jobs, |job| match job.checked_sub(player_jobs) {
            None => {
                let piece = piece(job, PLAYERS_PER_JOB, players.len());
                self.look_at_players(&players, &before, piece, restyle_ticks)
            }
            Some(job) => {
                self.look_at_entities(dimension, piece(job, ENTITIES_PER_JOB, entities.len()))
            }
        });
        self.stamps.rotate_right(1);
        self.stamps[0] = entities.stamp();

        let mut poses = Vec::new();
        for found in findings {
            poses.extend(found.poses);
            for (id, pose, appearance) in found.changed {
                self.track(id, pose, appearance, recorder);
            }
        }
        // A full room is recorded as its clients see it.
        let is_recorded = recorder.is_on() && self.tick.is_multiple_of(turns.stride().into());
        self.publish(poses, fork, is_recorded.then_some(recorder));
    }

    /// Brings the players' poses up to date, and returns the cell that each was in, if any.
    fn follow_players(
        &mut self,
        players: &[(EntityId, &Player)],
        gone: &mut Vec<EntityId>,
    ) -> Vec<Option<CellPos>> {
        let (mut old, mut cells) =
            (std::mem::take(&mut self.players).into_iter().peekable(), Vec::new());
        for &(id, player) in players {
            gone.extend(std::iter::from_fn(|| old.next_if(|it| it.id < id)).map(|it| it.id));
            let (seen, pose) = (old.next_if(|it| it.id == id), player.pose());
            cells.push(seen.as_ref().map(|it| CellPos::containing(it.pose.position)));
            let moved_at = seen.filter(|it| it.pose == pose).map_or(self.tick, |it| it.moved_at);
            self.players.push(SeenPlayer { id, pose, moved_at });
        }
        gone.extend(old.map(|it| it.id));
        cells
    }

    /// Each player's appearance is compared once in `restyle_ticks`.
    fn look_at_players(
        &self,
        players: &[(EntityId, &Player)],
        cells_before: &[Option<CellPos>],
        piece: Range<usize>,
        restyle_ticks: u64,
    ) -> Findings {
        let mut found = Findings::default();
        for index in piece {
            let SeenPlayer { id, pose, moved_at } = self.players[index];
            let cell = CellPos::containing(pose.position);
            if self.tick - moved_at <= REPEAT_TICKS || self.is_refreshed(id) {
                found.poses.push((cell, id, PackedPose::new(&pose, cell)));
            }
            if cells_before[index] != Some(cell)
                || (self.tick + u64::from(id.0)).is_multiple_of(restyle_ticks)
            {
                let appearance = players[index].1.appearance();
                if self.differs(id, cell, &appearance) {
                    found.changed.push((id, pose, Arc::new(appearance)));
                }
            }
        }
        found
    }

    fn look_at_entities(&self, dimension: &Dimension, piece: Range<usize>) -> Findings {
        let ([last, .., oldest], mut found) = (self.stamps, Findings::default());
        let mut lively = Vec::new();
        for (id, entity, [moved_at, updated_at]) in dimension.entities().stamped(piece) {
            let (is_sent, is_updated) =
                (moved_at > oldest || self.is_refreshed(id), updated_at > last);
            if is_sent || is_updated {
                loam_voxel::prefetch(entity);
                lively.push((id, entity, is_sent, is_updated));
            }
        }
        for (id, entity, is_sent, is_updated) in lively {
            let (pose, cell) = (entity.pose(), CellPos::containing(entity.body.position));
            if is_sent {
                found.poses.push((cell, id, PackedPose::new(&pose, cell)));
            }
            if is_updated && self.differs(id, cell, &entity.appearance) {
                found.changed.push((id, pose, Arc::clone(&entity.appearance)));
            }
        }
        found
    }

    /// A refresh lasts long enough for the clients that are sent a cell most seldom to get it too.
    fn is_refreshed(&self, id: EntityId) -> bool {
        (self.tick + u64::from(id.0)) % REFRESH_TICKS < REPEAT_TICKS
    }

    fn differs(&self, id: EntityId, cell: CellPos, appearance: &Appearance) -> bool {
        let looks_so = |it: &Tracked| {
            std::ptr::eq(&*it.appearance, appearance) || *it.appearance == *appearance
        };
        !self.tracked.get(&id).is_some_and(|it| it.cell == cell && looks_so(it))
    }

    fn track(
        &mut self,
        id: EntityId,
        pose: Pose,
        appearance: Arc<Appearance>,
        recorder: &mut Recorder,
    ) {
        let (cell, old) = (CellPos::containing(pose.position), self.tracked.remove(&id));
        let unchanged = old.as_ref().filter(|it| it.appearance == appearance);
        let posed_at = unchanged.map_or(self.tick, |it| it.posed_at);
        let alike = unchanged
            .or_else(|| old.as_ref().filter(|it| appearance.is_posture_of(&it.appearance)));
        let restyled_at = alike.map_or(self.tick, |it| it.restyled_at);
        if appearance.figure.visual().is_some_and(|it| it.viewers.is_some()) {
            if self.private.insert(id) {
                recorder.note_event(&Event::HideEntity(id));
            }
        } else if unchanged.is_none() {
            self.private.remove(&id);
            let appearance = Appearance::clone(&appearance);
            recorder.note_event(&Event::ShowEntity { id, appearance, pose });
        }
        let left = old.map(|it| it.cell);
        if left != Some(cell) {
            if let Some(left) = left {
                self.leave_cell(id, left);
            }
            self.members.entry(cell).or_default().push(id);
        }
        self.changes.push(Change { cell, id, tick: self.tick });
        self.tracked.insert(id, Tracked { cell, appearance, restyled_at, posed_at });
    }

    fn leave_cell(&mut self, id: EntityId, cell: CellPos) {
        if let Some(members) = self.members.get_mut(&cell) {
            if let Some(index) = members.iter().position(|&other| other == id) {
                members.swap_remove(index);
            }
            if members.is_empty() {
                self.members.remove(&cell);
            }
        }
        self.changes.push(Change { cell, id, tick: self.tick });
    }

    /// Encodes the poses, and files them and the changes by column.
    fn publish(
        &mut self,
        mut poses: Vec<(CellPos, EntityId, PackedPose)>,
        fork: &Fork,
        mut recorder: Option<&mut Recorder>,
    ) {
        self.columns.clear();
        self.parts.clear();
        self.encoded.clear();
        poses.sort_unstable_by_key(|&(cell, id, _)| (order(cell), id));
        let is_shared = |id| !self.private.contains(&id);
        let runs = poses.chunk_by(|a, b| a.0 == b.0 && is_shared(a.1) && is_shared(b.1));
        let (runs, is_recorded) = (Vec::from_iter(runs), recorder.is_some());
        let jobs = runs.chunks(RUNS_PER_JOB);
        for job in fork.map("movement", jobs, |runs| self.encode(runs, is_recorded)) {
            let offset = self.encoded.len() as u32;
            self.encoded.extend(job.bytes);
            for Part { cell, private, bytes } in job.parts {
                grow(&mut self.columns.entry(cell.0.xz()).or_default().parts, self.parts.len());
                self.parts.push(Part {
                    cell,
                    private,
                    bytes: offset + bytes.start..offset + bytes.end,
                });
            }
            if let Some(recorder) = &mut recorder {
                recorder.note_encoded(&job.recorded);
            }
        }
        self.changes.sort_unstable_by_key(|change| order(change.cell));
        for (index, change) in self.changes.iter().enumerate() {
            grow(&mut self.columns.entry(change.cell.0.xz()).or_default().changes, index);
        }
    }

    /// Each run is of one cell, and is either shared or one private entity.
    fn encode(&self, runs: &[&[(CellPos, EntityId, PackedPose)]], is_recorded: bool) -> Encoded {
        let mut encoded = Encoded::default();
        for run in runs {
            let (cell, first, _) = run[0];
            let private = Some(first).filter(|id| self.private.contains(id));
            let of_cell = Vec::from_iter(run.iter().map(|&(_, id, pose)| (id, pose)));
            for part in SnapshotPart::of_poses(cell, &of_cell) {
                let start = encoded.bytes.len() as u32;
                part.encode_onto(&mut encoded.bytes);
                encoded.parts.push(Part {
                    cell,
                    private,
                    bytes: start..encoded.bytes.len() as u32,
                });
            }
            if is_recorded && private.is_none() {
                encoded.recorded.push(&Delta::Poses(cell, of_cell));
            }
        }
        encoded
    }
}

/// Adds the index that follows the range, or begins an empty one with it.
fn grow(range: &mut Range<u32>, index: usize) {
    *range = if Range::is_empty(range) { index as u32 } else { range.start }..index as u32 + 1;
}

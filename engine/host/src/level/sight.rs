//! Telling each client where it is, and who and what is near it.
//!
//! Poses are encoded once for each cell, and those bytes go to everyone who sees the cell.

use std::sync::LazyLock;

use bytes::Bytes;
use glam::{IVec2, Vec3Swizzles};
use loam_net::Channel;
use loam_physics::Stance;
use loam_protocol::{
    Appearance, CellPos, EntityId, Event, PackedPose, Pose, SnapshotPart, SnapshotWriter,
};
use loam_sim::{Player, Role, World};
use rustc_hash::FxHashMap;

use super::{Level, recorder::Recorder, session::Session};

/// Entities are seen up to this many cells away along each axis: 96 nodes or more.
const SIGHT_CELLS: i32 = 3;
/// Past this many bytes of poses, the further cells go only in one tick of [`REPEAT_TICKS`]. So do
/// all, to a client for which too much is waiting.
const POSE_BYTES_PER_TICK: usize = 900;
const CHOKED_BYTES: usize = 128 << 10;
/// A pose is repeated for this many ticks after it last changed, in case datagrams are lost...
const REPEAT_TICKS: u64 = 3;
/// ...and after that once in this many.
const REFRESH_TICKS: u64 = 40;

/// The entities that one client has been shown, each with the tick in which it was last in sight.
#[derive(Default)]
pub(super) struct Sight(FxHashMap<EntityId, u64>);

#[derive(Default)]
pub(super) struct Tracker {
    tracked: FxHashMap<EntityId, Tracked>,
    /// This tick's occupied cells, by their x and z.
    columns: FxHashMap<IVec2, Vec<Cell>>,
    tick: u64,
    /// How far entities are seen now, in cells.
    reach: i32,
}

struct Tracked {
    pose: Pose,
    appearance: Appearance,
    moved_at: u64,
    seen_at: u64,
}

struct Cell {
    pos: CellPos,
    /// Each with whether its appearance changed in this tick.
    members: Vec<(EntityId, bool)>,
    poses: Vec<(EntityId, PackedPose)>,
    parts: Vec<Bytes>,
}

impl Tracker {
    fn update(&mut self, world: &World, recorder: &mut Recorder) {
        self.tick += 1;
        self.columns.clear();
        for (id, player) in world.players().filter(|(_, it)| it.role() != Role::Observer) {
            self.track(id, player.pose(), &player.appearance(), recorder);
        }
        for (id, entity) in world.entities().iter() {
            let stance = if entity.body.on_ground { Stance::ON_GROUND } else { Stance::empty() };
            self.track(
                id,
                Pose {
                    position: entity.body.position,
                    look: entity.look,
                    stance,
                    swinging: entity.swing_ticks > 0,
                },
                &entity.appearance,
                recorder,
            );
        }
        for (id, _) in self.tracked.extract_if(|_, tracked| tracked.seen_at != self.tick) {
            recorder.note_event(&Event::HideEntity(id));
        }
        for cell in self.columns.values_mut().flatten() {
            cell.parts = SnapshotPart::encode_poses(cell.pos, &cell.poses).collect();
            recorder.note_poses(cell.pos, std::mem::take(&mut cell.poses));
        }
    }

    fn track(
        &mut self,
        id: EntityId,
        pose: Pose,
        appearance: &Appearance,
        recorder: &mut Recorder,
    ) {
        let tick = self.tick;
        let fresh = || Tracked { pose, appearance: appearance.clone(), moved_at: tick, seen_at: 0 };
        let tracked = self.tracked.entry(id).or_insert_with(fresh);
        let is_restyled = tracked.appearance != *appearance;
        if is_restyled {
            tracked.appearance = appearance.clone();
        }
        if std::mem::replace(&mut tracked.pose, pose) != pose {
            tracked.moved_at = tick;
        }
        if std::mem::replace(&mut tracked.seen_at, tick) == 0 || is_restyled {
            recorder.note_event(&Event::ShowEntity { id, appearance: appearance.clone(), pose });
        }

        let pos = CellPos::containing(pose.position);
        let column = self.columns.entry(pos.0.xz()).or_default();
        let index = column.iter().position(|cell| cell.pos == pos).unwrap_or_else(|| {
            column.push(Cell { pos, members: Vec::new(), poses: Vec::new(), parts: Vec::new() });
            column.len() - 1
        });
        column[index].members.push((id, is_restyled));
        if tick - tracked.moved_at <= REPEAT_TICKS
            || (tick + u64::from(id.0)).is_multiple_of(REFRESH_TICKS)
        {
            column[index].poses.push((id, PackedPose::new(&pose, pos)));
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
        let columns = OFFSETS
            .iter()
            .filter(|it| it.abs().max_element() <= self.reach)
            .map(move |&offset| centre.0.xz() + offset);
        let cells = columns.filter_map(|column| self.columns.get(&column)).flatten();
        cells.filter(move |cell| (cell.pos.0.y - centre.0.y).abs() <= self.reach)
    }
}

impl Session {
    fn send_snapshot(&mut self, player: &Player, tracker: &Tracker, time_ms: u64) {
        let (mut snapshot, centre) =
            (SnapshotWriter::new(self.epoch, time_ms), CellPos::containing(player.body.position));
        let (mut in_sight, mut pose_bytes) = (0, 0);
        // QUIC sends datagrams first, so on a choked link they would starve the streams.
        let budget = if self.line.backlog_bytes() > CHOKED_BYTES { 0 } else { POSE_BYTES_PER_TICK };
        for cell in tracker.cells_around(centre) {
            if pose_bytes < budget || tracker.tick.is_multiple_of(REPEAT_TICKS) {
                cell.parts.iter().for_each(|part| snapshot.push(part));
                pose_bytes += cell.parts.iter().map(Bytes::len).sum::<usize>();
            }
            in_sight += cell.members.len();
            for &(id, is_restyled) in &cell.members {
                if self.sight.0.insert(id, tracker.tick).is_none() || is_restyled {
                    let Tracked { pose, appearance, .. } = &tracker.tracked[&id];
                    self.send(Event::ShowEntity {
                        id,
                        appearance: appearance.clone(),
                        pose: *pose,
                    });
                }
            }
        }
        if self.sight.0.len() > in_sight {
            let gone: Vec<_> =
                self.sight.0.extract_if(|_, seen_at| *seen_at != tracker.tick).collect();
            gone.into_iter().for_each(|(id, _)| self.send(Event::HideEntity(id)));
        }
        // Last, since a full queue drops its oldest datagram.
        snapshot
            .push(&SnapshotPart::Body { input: player.last_input(), body: player.body }.encode());
        snapshot.finish().for_each(|datagram| self.line.send(Channel::Datagram, datagram));
    }
}

impl Level {
    pub(super) fn send_movement(&mut self) {
        self.tracker.reach = SIGHT_CELLS.min(self.overload().sight_cells_max());
        self.tracker.update(&self.sim.world, &mut self.recorder);
        for (&id, session) in &mut self.sessions {
            if let Some(player) = self.sim.world.player(id) {
                session.send_snapshot(player, &self.tracker, self.now.as_millis() as u64);
            }
        }
    }
}

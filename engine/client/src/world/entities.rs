//! Other players and things, shown a little in the past so that their movement is smooth.

use std::{sync::Arc, time::Duration};

use arrayvec::ArrayVec;
use glam::DVec3;
use loam_physics::{Gear, Look};
use loam_protocol::{Appearance, EntityId, Figure, Pose, Posture, Visual};
use loam_voxel::prefetch;
use rustc_hash::FxHashMap;

use super::gait::Gait;

/// How far in the past entities are shown: two ticks and a little, so that one lost datagram leaves no gap.
pub(crate) const DELAY_MS: f64 = 120.0;
/// An entity at rest is seldom sent. When it moves again, it is taken to have started a tick ago.
const REST_GAP_MS: f64 = 250.0;
const TICK_MS: f64 = 50.0;
/// A longer move between two samples is a teleport.
const GLIDE_NODES_MAX: f64 = 16.0;
/// Enough for [`DELAY_MS`] and a late datagram. Past it, the path is cut short.
const SAMPLES_MAX: usize = 6;
/// Further entities are not shown.
const ENTITIES_MAX: usize = 65_536;
/// Further visuals are hidden.
const VISUAL_BYTES_MAX: usize = 128 << 20;
#[derive(Clone, Debug)]
pub struct RemoteEntity {
    pub appearance: Box<Appearance>,
    /// The pose interpolated for this frame.
    pub pose: Pose,
    pub gait: Gait,
    id: EntityId,
    /// Whether it is in a boat or a cart. The appearance says so too, but is a cache miss away.
    glides: bool,
    /// Received poses, each with the server's time in milliseconds.
    samples: ArrayVec<(f64, Pose), SAMPLES_MAX>,
}

/// Entities are stored densely, so that a frame runs through memory in order and fetches nobody who is at rest.
#[derive(Default)]
pub(crate) struct Entities {
    all: Vec<RemoteEntity>,
    indices: FxHashMap<EntityId, u32>,
    /// In the order of `all`: whether each entity is at its last sample, and its animations have run out.
    is_still: Vec<bool>,
    /// The server's clock less ours, as judged by the fastest recent datagrams.
    clock_offset_ms: Option<f64>,
    visual_bytes: usize,
    /// Appearances that the server names by their slots.
    kept: FxHashMap<u8, Appearance>,
}

impl Entities {
    pub(crate) fn get(&self, id: EntityId) -> Option<&RemoteEntity> {
        self.index_of(id).map(|index| &self.all[index])
    }

    pub(crate) fn position_of(&self, id: EntityId) -> Option<DVec3> {
        Some(self.get(id)?.pose.position)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (EntityId, &RemoteEntity)> {
        self.all.iter().map(|entity| (entity.id, entity))
    }

    pub(crate) fn set_posture(&mut self, id: EntityId, posture: Arc<Posture>) {
        let Some(entity) = self.get(id) else { return };
        let Some(visual) = entity.appearance.figure.visual() else { return };
        let figure = Figure::Visual(Arc::new(Visual { posture, ..visual.clone() }));
        self.show(id, Appearance { figure, ..(*entity.appearance).clone() }, entity.pose);
    }

    pub(crate) fn show(&mut self, id: EntityId, mut appearance: Appearance, pose: Pose) {
        self.visual_bytes -= self.get(id).map_or(0, |it| visual_bytes(&it.appearance));
        if self.visual_bytes + visual_bytes(&appearance) > VISUAL_BYTES_MAX {
            appearance.figure = Figure::Hidden;
        }
        let bytes = visual_bytes(&appearance);
        let glides = appearance.mount.as_ref().is_some_and(|mount| mount.ride.gear != Gear::Legs);
        if let Some(index) = self.index_of(id) {
            (*self.all[index].appearance, self.all[index].glides) = (appearance, glides);
        } else if self.all.len() < ENTITIES_MAX && pose.position.is_finite() {
            let (appearance, samples) = (Box::new(appearance), ArrayVec::from_iter([(0.0, pose)]));
            self.indices.insert(id, self.all.len() as u32);
            self.all.push(RemoteEntity {
                appearance,
                pose,
                gait: Gait::default(),
                id,
                glides,
                samples,
            });
            self.is_still.push(false);
        } else {
            return;
        }
        self.visual_bytes += bytes;
    }

    pub(crate) fn keep(&mut self, slot: u8, appearance: Appearance) {
        self.kept.insert(slot, appearance);
    }

    pub(crate) fn show_kept(&mut self, id: EntityId, slot: u8, pose: Pose) {
        if let Some(appearance) = self.kept.get(&slot) {
            self.show(id, appearance.clone(), pose);
        }
    }

    pub(crate) fn hide(&mut self, id: EntityId) {
        let Some(index) = self.indices.remove(&id) else { return };
        self.visual_bytes -= visual_bytes(&self.all.swap_remove(index as usize).appearance);
        self.is_still.swap_remove(index as usize);
        if let Some(moved) = self.all.get(index as usize) {
            self.indices.insert(moved.id, index);
        }
    }

    pub(crate) fn hide_all(&mut self) {
        *self = Self { clock_offset_ms: self.clock_offset_ms, ..Self::default() };
    }

    pub(crate) fn hurt(&mut self, id: EntityId) {
        if let Some(index) = self.index_of(id) {
            (self.all[index].gait.hurt, self.is_still[index]) = (1.0, false);
        }
    }

    fn index_of(&self, id: EntityId) -> Option<usize> {
        self.indices.get(&id).map(|&index| index as usize)
    }

    pub(crate) fn note_clock(&mut self, time_ms: u64, now: Duration) {
        let sample = time_ms as f64 - now.as_secs_f64() * 1e3;
        let offset = self.clock_offset_ms.get_or_insert(sample);
        *offset += (sample - *offset) * if sample > *offset { 0.5 } else { 0.02 };
    }

    /// Sets the server's time for a replay, whose clock is exact and may stand still.
    pub(crate) fn set_clock(&mut self, time_ms: f64, now: Duration) {
        self.clock_offset_ms = Some(time_ms - now.as_secs_f64() * 1e3);
    }

    pub(crate) fn receive_poses(
        &mut self,
        time_ms: u64,
        poses: impl Iterator<Item = (EntityId, Pose)>,
    ) {
        // Each pass's cache misses overlap.
        let mut poses = Vec::from_iter(poses.map(|(id, pose)| (id.0, pose)));
        poses.retain_mut(|(key, _)| {
            self.indices.get(&EntityId(*key)).map(|&index| *key = index).is_some()
        });
        poses.iter().for_each(|&(index, _)| prefetch(&self.all[index as usize]));
        for (index, pose) in poses {
            self.is_still[index as usize] = false;
            self.all[index as usize].add_sample(time_ms as f64, pose);
        }
    }

    /// Moves everyone on, and calls `stepped` for each foot that comes down.
    pub(crate) fn advance(
        &mut self,
        now: Duration,
        seconds: f32,
        mut stepped: impl FnMut(EntityId, &Pose),
    ) {
        let shown_ms = now.as_secs_f64() * 1e3 + self.clock_offset_ms.unwrap_or(0.0) - DELAY_MS;
        let lively =
            self.all.iter_mut().zip(&mut self.is_still).filter(|(_, is_still)| !**is_still);
        for (entity, is_still) in Vec::from_iter(lively.inspect(|(entity, _)| prefetch(*entity))) {
            let passed = entity.samples[1..].iter().take_while(|&&(ms, _)| ms <= shown_ms).count();
            if passed > 0 {
                entity.samples.drain(..passed);
            }
            let (from_ms, from) = entity.samples[0];
            let next = entity.samples.get(1);
            let share = |to_ms: f64| ((shown_ms - from_ms) / (to_ms - from_ms)).clamp(0.0, 1.0);
            let pose = next.map_or(from, |(to_ms, to)| between(&from, to, share(*to_ms)));
            let walked =
                (pose.position - entity.pose.position).with_y(0.0).length().min(1.0) as f32;
            let glides = entity.glides;
            if glides {
                entity.gait.turn_towards(pose.position - entity.pose.position, seconds);
            }
            entity.pose = pose;
            if entity.gait.advance(seconds, if glides { 0.0 } else { walked }, pose.swinging) {
                stepped(entity.id, &pose);
            }
            *is_still = next.is_none() && !pose.swinging && entity.gait.is_at_rest();
        }
    }
}

impl RemoteEntity {
    fn add_sample(&mut self, time_ms: f64, pose: Pose) {
        let samples = &mut self.samples;
        let Some(&(last_ms, last)) = samples.last().filter(|(last_ms, _)| *last_ms < time_ms)
        else {
            return;
        };
        let start = (time_ms - last_ms > REST_GAP_MS).then_some((time_ms - TICK_MS, last));
        for sample in start.into_iter().chain([(time_ms, pose)]) {
            if samples.is_full() {
                samples.remove(SAMPLES_MAX - 2);
            }
            samples.push(sample);
        }
    }
}

fn visual_bytes(appearance: &Appearance) -> usize {
    appearance.figure.visual().map_or(0, Visual::memory_bytes)
}

fn between(from: &Pose, to: &Pose, share: f64) -> Pose {
    if from.position.distance_squared(to.position) > GLIDE_NODES_MAX * GLIDE_NODES_MAX {
        return *from;
    }
    let ((yaw, pitch), (to_yaw, to_pitch)) = (from.look.to_units(), to.look.to_units());
    // Wrapping takes the shorter way round.
    let turn = f64::from(to_yaw.wrapping_sub(yaw).cast_signed()) * share;
    let tilt = (f64::from(to_pitch) - f64::from(pitch)) * share;
    let look =
        Look::from_units((yaw.wrapping_add_signed(turn as i16), (f64::from(pitch) + tilt) as i16));
    Pose { position: from.position.lerp(to.position, share), look, ..*to }
}

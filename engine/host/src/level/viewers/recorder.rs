//! Keeping the recent past of a world, for replays. Old frames are folded into the keyframe.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use loam_formats::{Delta, Deltas, Frame, Keyframe};
use loam_protocol::{Event, Pose};
use loam_sim::Dimension;
use loam_voxel::{Block, BlockMap, BlockPos, Patch, Region};

use super::watchers::Watchers;
use crate::{HistorySettings, land::Land};

/// Land that is first seen while this much is followed is left out.
const FOLLOWED_BLOCKS_MAX: usize = 65_536;
/// Past this many bytes of patches, a block of the keyframe is encoded afresh.
const PATCHES_BYTES_MAX: usize = 1024;
/// Of the areas that the game keeps loaded, so many blocks are taken up in a tick.
const KEPT_BLOCKS_PER_TICK: usize = 128;
/// Land that plays no part in what is recorded is looked for once in this many ticks.
pub(super) const SWEEP_TICKS: u64 = 200;
/// A longer wait between two ticks, as while the room is suspended, is cut out.
const GAP_MAX: Duration = Duration::from_secs(1);

pub(super) struct Recorder {
    keyframe: Keyframe,
    frames: VecDeque<Frame>,
    frames_bytes: usize,
    /// This tick's changes.
    deltas: Deltas,
    /// The keyframe's blocks, each with the last time at which it was seen or changed.
    followed: BlockMap<u64>,
    /// Blocks that are to be followed although no player may have seen them.
    kept: VecDeque<BlockPos>,
    has_begun: bool,
    time_ms: u64,
    ticked_at: Option<Duration>,
    span_ms_max: u64,
    frames_bytes_max: usize,
}

impl Recorder {
    pub(super) fn new(settings: &HistorySettings, dimension: &Dimension) -> Self {
        let kept = dimension.kept_loaded().iter().copied().flat_map(Region::blocks);
        Self {
            keyframe: Keyframe::default(),
            frames: VecDeque::new(),
            frames_bytes: 0,
            deltas: Deltas::default(),
            followed: BlockMap::default(),
            kept: kept.filter(|pos| pos.is_in_world() && settings.minutes > 0).collect(),
            has_begun: false,
            time_ms: 0,
            ticked_at: None,
            span_ms_max: u64::from(settings.minutes) * 60_000,
            frames_bytes_max: (settings.memory_mib as usize) << 20,
        }
    }

    /// Makes this moment the beginning.
    pub(super) fn restart(&mut self) {
        while self.absorb_oldest() {}
        (self.keyframe.time_ms, self.has_begun) = (self.time_ms, true);
    }

    pub(super) fn follows(&self, pos: BlockPos) -> bool {
        self.followed.contains(pos)
    }

    /// `bytes` are the block with every patch so far.
    pub(super) fn follow(&mut self, pos: BlockPos, bytes: &Bytes) {
        if self.is_on()
            && self.followed.len() < FOLLOWED_BLOCKS_MAX
            && self.followed.insert(pos, self.time_ms).is_none()
        {
            self.keyframe.blocks.insert(pos.0.into(), (bytes.clone(), Vec::new()));
        }
    }

    pub(super) fn note_patch(&mut self, pos: BlockPos, patch: Patch) {
        if let Some(needed_at) = self.followed.get_mut(pos) {
            *needed_at = self.time_ms;
            self.deltas.push(&Delta::Patch(pos, patch));
        }
    }

    pub(super) fn note_encoded(&mut self, deltas: &Deltas) {
        self.deltas.append(deltas);
    }

    pub(super) fn note_event(&mut self, event: &Event) {
        if self.is_on()
            && let Some(delta) = Delta::of_event(event)
        {
            self.deltas.push(&delta);
        }
    }

    pub(super) fn is_on(&self) -> bool {
        self.span_ms_max > 0
    }

    /// Call after the tick's patches, which a block that is taken up here must include.
    pub(super) fn follow_kept_land(&mut self, dimension: &Dimension, land: &mut Land) {
        for _ in 0..self.kept.len().min(KEPT_BLOCKS_PER_TICK) {
            let Some(pos) = self.kept.pop_front() else { break };
            match land.encoded(dimension.id().site(pos), dimension.map()) {
                Some(bytes) => self.follow(pos, &bytes),
                None => self.kept.push_back(pos),
            }
        }
    }

    /// `None` if nothing is recorded, or nobody has seen any land.
    pub(super) fn contents(&self) -> Option<(Keyframe, Vec<Frame>)> {
        let has_land = !self.keyframe.blocks.is_empty();
        has_land.then(|| (self.keyframe.clone(), self.frames.iter().cloned().collect()))
    }

    /// Where some player is when the recording begins.
    pub(super) fn first_pose(&self) -> Option<Pose> {
        self.keyframe.entities.values().find(|(it, _)| it.name_tag.is_some()).map(|&(_, pose)| pose)
    }

    pub(super) fn end_tick(&mut self, now: Duration, is_playing: bool) {
        if let Some(frame) = self.deltas.take_frame(self.time_ms) {
            self.frames_bytes += frame.memory_bytes();
            self.frames.push_back(frame);
        }
        let since = self.ticked_at.replace(now).unwrap_or(now);
        let elapsed_ms = now.as_millis().saturating_sub(since.as_millis());
        self.time_ms += elapsed_ms.min(GAP_MAX.as_millis()) as u64;
        let is_too_long = |it: &Self| {
            it.frames.front().is_some_and(|oldest| it.time_ms - oldest.time_ms > it.span_ms_max)
                || it.frames_bytes > it.frames_bytes_max
        };
        while is_too_long(self) && self.absorb_oldest() {}
        // Only now is there a time of day to begin with.
        if is_playing && !self.has_begun {
            self.restart();
        }
    }

    fn absorb_oldest(&mut self) -> bool {
        let Some(frame) = self.frames.pop_front() else { return false };
        self.frames_bytes -= frame.memory_bytes();
        self.keyframe.time_ms = frame.time_ms;
        for delta in frame.deltas().expect("the frame was made here") {
            let patched = if let Delta::Patch(pos, _) = delta { Some(pos) } else { None };
            self.keyframe.apply(delta);
            if let Some(block) =
                patched.and_then(|pos| self.keyframe.blocks.get_mut(&pos.0.to_array()))
            {
                fold_patches(block);
            }
        }
        true
    }

    /// A block that no frame changes can go, once nobody has seen it for as long as they last.
    pub(super) fn forget_unseen(&mut self, dimension: &Dimension, watchers: &Watchers) {
        let is_kept = |pos: BlockPos| {
            dimension.kept_loaded().iter().any(|area| area.intersection(pos.region()).is_some())
        };
        self.followed.retain(|pos, needed_at| {
            if watchers.is_watched(pos) || is_kept(pos) {
                *needed_at = self.time_ms;
            }
            *needed_at >= self.keyframe.time_ms
                || self.keyframe.blocks.remove(&pos.0.to_array()).is_none()
        });
    }
}

/// Applies a block's patches to its bytes, once they have grown large. If that fails, both stay as they are.
fn fold_patches((bytes, patches): &mut (Bytes, Vec<Patch>)) {
    let size_bytes: usize =
        patches.iter().map(|patch| size_of::<Patch>() + patch.size_bytes()).sum();
    if size_bytes > PATCHES_BYTES_MAX
        && let Ok(mut block) = Block::decode(bytes)
        && patches.iter().all(|patch| patch.apply(&mut block).is_ok())
    {
        block.pack();
        (*bytes, *patches) = (block.encode().into(), Vec::new());
    }
}

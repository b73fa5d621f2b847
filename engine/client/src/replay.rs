//! Playing a recording, with no server.

use std::time::Duration;

use bytes::Bytes;
use loam_formats::{Delta, Keyframe, Recording, ReplayError};
use loam_physics::Body;
use loam_protocol::{Abilities, BlockBatch, EncodedBlock, EntityId, Epoch, Event, View};
use loam_voxel::{Block, BlockPos, Layer, Light, Node, Revision};

use crate::{
    content::Content,
    net::Disconnect,
    options::Options,
    play::{Arrival, Play},
    player::{Intent, Screen},
    time_budget::time_budget,
    world::DELAY_MS,
};

const SPEEDS: std::ops::RangeInclusive<f32> = 0.125..=16.0;
/// A frame longer than this loses the rest of its time.
const FRAME_MAX: Duration = Duration::from_millis(250);

/// A replay's [`Play`] is drawn like any other, with the viewer as an observer.
pub struct Replay {
    pub is_paused: bool,
    play: Play,
    recording: Recording,
    /// What is on show after the frames before `next_frame`, near the camera or not.
    state: Keyframe,
    next_frame: usize,
    /// The playback position, on the recording's clock.
    time_ms: f64,
    speed: f32,
    /// The view that `unshown` was made for.
    planned: Option<View>,
    /// Blocks that have yet to be brought into the replica, the nearest last.
    unshown: Vec<BlockPos>,
    /// The encoded block that stands in for land that nobody saw.
    open_air: Bytes,
    revision: Revision,
    last_step: Option<Duration>,
}

impl Replay {
    /// Of `options`, only the view range, the memory and the mesh pool count.
    pub fn new(mut recording: Recording, options: &Options) -> Result<Self, ReplayError> {
        let definitions = std::mem::take(&mut recording.definitions);
        let names = definitions.media.iter().map(|info| info.name.clone());
        let media = names.zip(recording.media.drain(..)).collect();
        let content =
            Content::new(definitions, media, options.mesh_pool.is_some()).map_err(damaged)?;
        let mut body = Body::at(recording.spawn.position);
        body.mobility.is_ghost = true;
        let arrival = Arrival {
            epoch: Epoch::default(),
            world: recording.world.clone(),
            entity: EntityId(u32::MAX),
            body,
            look: recording.spawn.look,
            view_range_max: u16::MAX,
            is_observer: true,
            now: Duration::ZERO,
        };
        let open_air = Block { light: Layer::uniform(Light::SUN), ..Block::filled(Node::AIR) };
        let mut replay = Self {
            is_paused: false,
            play: Play::new(arrival, content, options).map_err(damaged)?,
            state: recording.keyframe.clone(),
            next_frame: 0,
            time_ms: recording.keyframe.time_ms as f64,
            recording,
            speed: 1.0,
            planned: None,
            unshown: Vec::new(),
            open_air: open_air.encode().into(),
            revision: Revision::default(),
            last_step: None,
        };
        replay.seek(Duration::ZERO)?;
        Ok(replay)
    }

    pub fn play(&self) -> &Play {
        &self.play
    }

    pub fn play_mut(&mut self) -> &mut Play {
        &mut self.play
    }

    pub fn mode(&self) -> &str {
        &self.recording.mode
    }

    pub fn length(&self) -> Duration {
        let start_ms = self.recording.keyframe.time_ms;
        let end_ms = self.recording.frames.last().map_or(start_ms, |frame| frame.time_ms);
        Duration::from_millis(end_ms.saturating_sub(start_ms))
            + Duration::from_millis(DELAY_MS as u64)
    }

    /// How far playback has got. It stops at the replay's length.
    pub fn position(&self) -> Duration {
        Duration::from_millis((self.time_ms as u64).saturating_sub(self.recording.keyframe.time_ms))
    }

    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// The speed is clamped: from an eighth to sixteen times the speed at which it happened.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed.max(*SPEEDS.start()).min(*SPEEDS.end());
    }

    /// The camera stays where it is.
    pub fn seek(&mut self, position: Duration) -> Result<(), ReplayError> {
        self.time_ms = self.time_at(position);
        let before = self.state.blocks.clone();
        if self.time_ms < self.state.time_ms as f64 {
            (self.state, self.next_frame) = (self.recording.keyframe.clone(), 0);
        }
        while let Some(frame) = self.due_frame() {
            self.state.absorb(&self.recording.frames[frame])?;
        }
        let differs = |pos: &BlockPos| {
            before.get(&pos.0.to_array()) != self.state.blocks.get(&pos.0.to_array())
        };
        let changed: Vec<_> =
            self.play.terrain().map.blocks().map(|(pos, _)| pos).filter(differs).collect();
        changed.into_iter().try_for_each(|pos| self.show_block(pos)).map_err(damaged)?;
        self.reset_scene().map_err(damaged)
    }

    /// Call once a frame. `clock` gives the time since any fixed moment.
    pub fn step(
        &mut self,
        clock: &dyn Fn() -> Duration,
        intent: &Intent,
    ) -> Result<(), ReplayError> {
        let now = clock();
        let elapsed = now.saturating_sub(self.last_step.replace(now).unwrap_or(now));
        self.play.set_now(now);
        // Playback does not run on behind a loading screen.
        let stands_still = self.is_paused || intent.is_paused || !self.play.has_ground();
        let run = elapsed.min(FRAME_MAX).mul_f32(if stands_still { 0.0 } else { self.speed });
        let time_ms = (self.time_ms + run.as_secs_f64() * 1e3).min(self.time_at(self.length()));
        let seconds = ((time_ms - std::mem::replace(&mut self.time_ms, time_ms)) / 1e3) as f32;
        while let Some(frame) = self.due_frame() {
            let frame = &self.recording.frames[frame];
            self.state.time_ms = frame.time_ms;
            frame.deltas()?.into_iter().try_for_each(|delta| self.show(delta)).map_err(damaged)?;
        }
        self.move_camera(elapsed, intent);
        self.play.world_mut().entities_mut().set_clock(time_ms, now);
        self.play.animate(seconds);
        self.play.unload_blocks();
        self.show_land(time_budget(clock, elapsed)).map_err(damaged)?;
        self.play.update_meshes(clock, time_budget(clock, elapsed));
        Ok(())
    }

    fn time_at(&self, position: Duration) -> f64 {
        self.recording.keyframe.time_ms as f64 + position.min(self.length()).as_millis() as f64
    }

    fn due_frame(&mut self) -> Option<usize> {
        self.recording
            .frames
            .get(self.next_frame)
            .filter(|frame| frame.time_ms as f64 <= self.time_ms)?;
        self.next_frame += 1;
        Some(self.next_frame - 1)
    }

    /// Does for the camera what a server does for an observer.
    fn move_camera(&mut self, elapsed: Duration, intent: &Intent) {
        self.play.move_observer_offline(elapsed.as_secs_f32(), intent, |whom, following| {
            let entities = self.state.entities.iter();
            let named = entities
                .filter_map(|(&id, (appearance, _))| Some((id, appearance.name_tag.as_deref()?)));
            whom.pick(&named.collect::<Vec<_>>(), following)
        });
    }

    fn show(&mut self, delta: Delta) -> Result<(), Disconnect> {
        self.state.apply(delta.clone());
        match delta {
            Delta::Patch(pos, patch) => {
                self.revision.0 += 1;
                self.play.handle(Event::Patch { pos, revision: self.revision, patch })
            }
            Delta::Poses(cell, poses) => {
                let poses = poses.into_iter().map(|(id, packed)| (id, packed.unpack(cell)));
                self.play.world_mut().entities_mut().receive_poses(self.state.time_ms, poses);
                Ok(())
            }
            Delta::Event(event) => self.play.handle(event),
        }
    }

    /// Shows everything but the land anew, after a seek.
    fn reset_scene(&mut self) -> Result<(), Disconnect> {
        let abilities =
            Abilities { invulnerable: true, only_watches: true, ..Abilities::default() };
        self.play.replace_screen(Screen { abilities, ..Screen::default() });
        self.play.world_mut().particles_mut().clear();
        self.play.world_mut().entities_mut().hide_all();
        for (&id, (appearance, pose)) in &self.state.entities {
            self.play.world_mut().entities_mut().show(id, appearance.clone(), *pose);
        }
        let mut lasting = self.state.lasting.values();
        lasting.try_for_each(|event| self.play.handle(event.clone()))
    }

    fn show_land(&mut self, has_time: impl Fn() -> bool) -> Result<(), Disconnect> {
        let view = self.play.view();
        if self.planned.replace(view) != Some(view) {
            self.unshown =
                view.blocks().filter(|&pos| !self.play.terrain().map.contains(pos)).collect();
            self.unshown.sort_unstable_by_key(|&pos| -view.distance_squared(pos));
        }
        while let Some(pos) = self.unshown.pop() {
            self.show_block(pos)?;
            if !has_time() {
                break;
            }
        }
        self.play.world_mut().map_mut().set_complete_view(self.unshown.is_empty().then_some(view));
        Ok(())
    }

    fn show_block(&mut self, pos: BlockPos) -> Result<(), Disconnect> {
        let recorded = self.state.blocks.get(&pos.0.to_array());
        let bytes = recorded.map_or(&self.open_air, |(bytes, _)| bytes).clone();
        self.revision.0 += 1;
        let blocks = vec![EncodedBlock { pos, revision: self.revision, bytes }];
        self.play.receive_blocks(BlockBatch { epoch: self.play.epoch(), blocks })?;
        for patch in recorded.into_iter().flat_map(|(_, patches)| patches) {
            self.revision.0 += 1;
            let now = self.play.now();
            self.play.world_mut().map_mut().receive_patch(pos, self.revision, patch, now)?;
        }
        Ok(())
    }
}

fn damaged(_: Disconnect) -> ReplayError {
    ReplayError::damaged("it holds something that no server would have sent")
}

//! Being in one world. [`Play`] holds the parts and runs them in order; each part owns its state.
//!
//! This file has the frame, `events.rs` has what the server says, and `api.rs` has what a window or
//! a bot can read and ask for.

mod api;
mod events;

use std::{sync::Arc, time::Duration};

use glam::Vec3Swizzles;
use loam_physics::{Body, Look, Step};
use loam_protocol::{EntityId, Epoch, Follow, MapRules, Request, SoundPlace, View};
use loam_voxel::{BLOCK_EDGE, NodePos};

use crate::{
    content::Content,
    net::{Connection, Disconnect, Outbox},
    notice::{Notice, Notices},
    options::Options,
    player::{Context, Intent, Interaction, ObserverCamera, PlayerState, Screen},
    world::{WorldView, play_footstep},
};

/// A fall of more than this many nodes ends with a footstep.
const AUDIBLE_FALL_NODES: f32 = 0.7;

/// What the server says when the player enters a world.
pub(crate) struct Arrival {
    pub(crate) epoch: Epoch,
    pub(crate) world: String,
    pub(crate) entity: EntityId,
    pub(crate) body: Body,
    pub(crate) look: Look,
    pub(crate) view_range_max: u16,
    pub(crate) is_observer: bool,
    pub(crate) now: Duration,
}

/// What is on show, and what the player can do. A new one begins with each world entered.
pub struct Play {
    // Fixed on entering.
    content: Arc<Content>,
    world_name: String,
    is_observer: bool,
    view_range_max: u16,

    // Replaced on a change of dimension.
    epoch: Epoch,
    world: WorldView,
    interaction: Interaction,
    view_range: u16,
    map_rules: Option<MapRules>,

    // Kept on a change of dimension.
    player: PlayerState,
    camera: ObserverCamera,
    outbox: Outbox,
    is_room_full: bool,
    notices: Notices,
    now: Duration,
}

impl Play {
    pub(crate) fn new(
        arrival: Arrival,
        content: Arc<Content>,
        options: &Options,
    ) -> Result<Self, Disconnect> {
        let Arrival { epoch, world, entity, body, look, view_range_max, is_observer, now } =
            arrival;
        check_body(&body)?;
        let mut play = Self {
            world_name: world,
            is_observer,
            view_range_max,
            epoch,
            world: WorldView::new(Arc::clone(&content), options, now),
            interaction: Interaction::default(),
            view_range: 0,
            map_rules: None,
            player: PlayerState::new(entity, Arc::clone(&content), body, look),
            camera: ObserverCamera::default(),
            outbox: Outbox::new(now),
            is_room_full: false,
            notices: Notices::default(),
            now,
            content,
        };
        play.set_view_range(options.view_range);
        Ok(play)
    }

    /// Goes on in another dimension of the same world.
    pub(crate) fn change_dimension(
        &mut self,
        epoch: Epoch,
        body: Body,
        look: Look,
        options: &Options,
    ) -> Result<(), Disconnect> {
        check_body(&body)?;
        self.close_actions(self.outbox.last_serial());
        let unsent = self.outbox.take_unsent();

        (self.epoch, self.map_rules) = (epoch, None);
        self.world = WorldView::new(Arc::clone(&self.content), options, self.now);
        self.interaction = Interaction::default();
        self.player.change_dimension(body, look);
        // The server sends no land in a new epoch until it is told a range.
        self.view_range = 0;
        self.set_view_range(options.view_range);

        for request in unsent.into_iter().filter(Request::outlasts_crossing) {
            self.outbox.request(request);
        }
        Ok(())
    }

    /// Steps the local world: the player's own inputs, then everything else.
    pub(crate) fn advance(&mut self, now: Duration, elapsed: Duration, intent: &Intent) {
        self.now = now;
        if let Some(timed_out) = self.outbox.advance(now) {
            self.close_actions(timed_out);
        }
        self.world.map_mut().reapply_predictions();
        if !intent.is_paused {
            let seconds = elapsed.as_secs_f32();
            let intent = if self.screen().death.is_some() { Intent::default() } else { *intent };
            self.move_player(seconds, &intent);
            self.animate(seconds);
        }
    }

    /// For a renderer that has lost its meshes: all that is in view comes again as updates.
    pub fn remesh(&mut self) {
        let view = self.view();
        self.world.map_mut().remesh(view, self.now, &mut self.outbox);
        self.world.far_mut().forget();
    }

    pub(crate) fn unload_blocks(&mut self) {
        let view = self.view();
        let must_shrink = self.world.map_mut().unload(view, self.now, &mut self.outbox);
        if must_shrink {
            self.set_view_range(self.view_range - BLOCK_EDGE as u16);
        }
    }

    pub(crate) fn update_meshes(
        &mut self,
        clock: &dyn Fn() -> Duration,
        has_time: impl Fn() -> bool,
    ) {
        let view = self.view();
        self.world.map_mut().update_meshes(view, clock, has_time, &mut self.outbox);
    }

    pub(crate) fn update_far_land(&mut self, options: &Options) -> Result<(), Disconnect> {
        let centre = NodePos::containing(self.body().position).0.xz();
        let far = self.world.far_mut();
        far.set_range(options.far_range, options.far_detail, &mut self.outbox);
        far.update(centre, self.now, &mut self.outbox)
    }

    pub(crate) fn flush(&mut self, connection: &mut Connection) {
        self.outbox.flush(self.epoch, connection);
    }

    /// In a full room, the answer to an action may be a tick late. So the action itself must not be.
    pub(crate) fn sends_sparsely(&self) -> bool {
        self.is_room_full && !self.outbox.has_fresh_action()
    }

    pub(crate) fn view(&self) -> View {
        View { centre: NodePos::containing(self.body().position).block(), range: self.view_range }
    }

    pub(crate) fn notify(&mut self, notice: Notice) {
        self.notices.push(notice);
    }

    /// Advances all that moves by itself: entities, particles, the clock and the HUD's timers.
    pub(crate) fn animate(&mut self, seconds: f32) {
        let own = (self.player.id(), self.player.movement().shown_position());
        self.world.advance(self.now, seconds, own, &mut self.notices);
        self.player.screen_mut().advance(self.now, seconds);
    }

    fn move_player(&mut self, seconds: f32, intent: &Intent) {
        let intent =
            &if self.is_observer { self.camera.steer(intent, &mut self.outbox) } else { *intent };
        let start = self.player.movement().shown_position();
        let (mut has_swung, mut has_landed) = (false, false);
        self.interaction.begin_frame(intent);
        for _ in 0..self.player.movement_mut().begin_frame(seconds, intent) {
            let is_swinging = self.interaction.is_swinging();
            match self.player.movement_mut().step(intent, is_swinging, &self.world.terrain()) {
                Step::Held => continue,
                Step::Landed(depth) => has_landed |= depth > AUDIBLE_FALL_NODES,
                Step::Moved => {}
            }
            let Self { player, world, outbox, notices, .. } = self;
            self.interaction.step(intent, &mut Context { player, world, outbox, notices });
            has_swung |= self.interaction.is_swinging();
            self.send_due_inputs();
        }
        self.send_due_inputs();
        if self.player.animate(start, seconds, has_swung) || has_landed {
            play_footstep(
                &self.world.terrain(),
                &self.pose(),
                SoundPlace::Local,
                &mut self.notices,
            );
        }
    }

    fn send_due_inputs(&mut self) {
        let is_sparse = self.sends_sparsely();
        if let Some(batch) = self.player.movement_mut().batch(self.epoch, self.now, is_sparse) {
            self.outbox.send_inputs(batch);
        }
    }

    /// Takes off the predictions of the actions up to `serial`, leaving what the server has said.
    fn close_actions(&mut self, serial: u32) {
        self.outbox.mark_answered(serial);
        self.world.map_mut().forget_predictions(serial);
        self.player.forget_predictions(serial);
    }
}

/// What a replay needs in order to stand in for the server.
impl Play {
    pub(crate) fn set_now(&mut self, now: Duration) {
        self.now = now;
    }

    pub(crate) fn world_mut(&mut self) -> &mut WorldView {
        &mut self.world
    }

    pub(crate) fn replace_screen(&mut self, screen: Screen) {
        *self.player.screen_mut() = screen;
    }

    /// Moves an observer who has no server. `pick` is given a request to follow and the present
    /// target, and returns the new target.
    pub(crate) fn move_observer_offline(
        &mut self,
        seconds: f32,
        intent: &Intent,
        pick: impl Fn(Follow, Option<EntityId>) -> Option<EntityId>,
    ) {
        self.move_player(seconds, intent);
        self.player.movement_mut().forget_inputs();
        for request in self.outbox.take_unsent() {
            if let Request::Follow(whom) = request {
                self.camera.set_following(pick(whom, self.following()));
            }
        }
        let target = self.following().and_then(|id| self.position_of(id));
        match target.filter(|&position| Body::at(position).is_valid()) {
            Some(position) => self.player.movement_mut().set_position(position),
            None => self.camera.set_following(None),
        }
    }
}

fn check_body(body: &Body) -> Result<(), Disconnect> {
    if body.is_valid() {
        Ok(())
    } else {
        Err(Disconnect::protocol_error("it put the player outside the world"))
    }
}

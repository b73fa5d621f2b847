//! The player's own body: predicted at once, and reconciled when the server's answer comes.

use std::{
    collections::VecDeque,
    f32::consts::{FRAC_PI_2, TAU},
    time::Duration,
};

use glam::DVec3;
use loam_physics::{
    Body, Buttons, INPUT_SECONDS, INPUTS_PER_SECOND, Input, Look, Stance, Step, Terrain,
};
use loam_protocol::{Epoch, INPUTS_PER_BATCH_MAX, InputBatch};

use super::intent::Intent;

/// With a second of inputs unanswered, the body waits for the server.
const UNANSWERED_INPUTS_MAX: usize = INPUTS_PER_SECOND as usize;
/// A frame longer than this loses the rest of its time.
const FRAME_SECONDS_MAX: f32 = 0.5;
/// A datagram holds so many new inputs, and twice as many in a full room.
const INPUTS_PER_DATAGRAM: u32 = 3;
/// Unanswered inputs are sent again after this long without a new datagram, or twice as long.
const RESEND_AFTER: Duration = Duration::from_millis(100);
/// The eye makes up nine tenths of a step, a crouch or a correction in this time.
const EASE_SECONDS: f32 = 0.1;
/// A longer correction is a teleport, and is not eased.
const EASED_NODES_MAX: f64 = 2.0;

pub(crate) struct Movement {
    body: Body,
    yaw: f32,
    pitch: f32,
    wants_to_fly: bool,
    last_number: u32,
    /// How often the server's body has differed from the prediction.
    corrections: u64,
    /// Inputs that could not be made, for want of land or of answers.
    held_inputs: u64,
    /// Each input that the server has not answered, with the body after it.
    history: VecDeque<(u32, Input, Body)>,
    /// The server's last answer, and its clock then.
    answer: (u32, Body, u64),
    /// Seconds that have not made a whole input yet.
    spare_seconds: f32,
    /// The last input's movement, which is shown over the time until the next.
    stride: DVec3,
    /// What the eye has still to make up.
    lag: DVec3,
    sent: (u32, Duration),
    /// A jump shorter than an input is kept for the next one.
    has_jumped: bool,
}

impl Movement {
    pub(crate) fn new(body: Body, look: Look) -> Self {
        Self {
            body,
            yaw: look.yaw(),
            pitch: look.pitch(),
            wants_to_fly: body.stance.contains(Stance::FLYING),
            last_number: 0,
            corrections: 0,
            held_inputs: 0,
            history: VecDeque::new(),
            answer: (0, body, 0),
            spare_seconds: 0.0,
            stride: DVec3::ZERO,
            lag: DVec3::ZERO,
            sent: (0, Duration::ZERO),
            has_jumped: false,
        }
    }

    /// Starts afresh in another dimension. Inputs are numbered on, since the server takes no input
    /// whose number it has had.
    pub(crate) fn restart(&mut self, body: Body, look: Look) {
        let (last_number, sent_at) = (self.last_number, self.sent.1);
        *self = Self { last_number, sent: (last_number, sent_at), ..Self::new(body, look) };
    }

    pub(crate) fn body(&self) -> &Body {
        &self.body
    }

    /// The number of the last input made.
    pub(crate) fn last_input(&self) -> u32 {
        self.last_number
    }

    pub(crate) fn corrections(&self) -> u64 {
        self.corrections
    }

    pub(crate) fn waited(&self) -> Duration {
        Duration::from_secs(self.held_inputs) / INPUTS_PER_SECOND
    }

    pub(crate) fn angles(&self) -> (f32, f32) {
        (self.yaw, self.pitch)
    }

    pub(crate) fn toggle_flying(&mut self) {
        self.wants_to_fly = !self.wants_to_fly && self.body.mobility.may_fly;
    }

    pub(crate) fn stop_flying(&mut self) {
        self.wants_to_fly = false;
    }

    /// Moves a replay's camera, which no server moves.
    pub(crate) fn set_position(&mut self, position: DVec3) {
        self.body.position = position;
    }

    pub(crate) fn look(&self) -> Look {
        Look::new(self.yaw, self.pitch)
    }

    pub(crate) fn look_at(&mut self, yaw: f32, pitch: f32) {
        if yaw.is_finite() && pitch.is_finite() {
            self.yaw = yaw.rem_euclid(TAU);
            self.pitch = pitch.clamp(-FRAC_PI_2, FRAC_PI_2);
        }
    }

    /// Where to draw the feet in this frame.
    pub(crate) fn shown_position(&self) -> DVec3 {
        self.body.position - self.stride * f64::from(1.0 - self.spare_seconds / INPUT_SECONDS)
    }

    pub(crate) fn shown_eye(&self) -> DVec3 {
        self.shown_position() + (self.body.eye() - self.body.position) + self.lag
    }

    /// Returns how many inputs the frame holds.
    pub(crate) fn begin_frame(&mut self, seconds: f32, intent: &Intent) -> u32 {
        self.lag *= f64::from(0.1_f32.powf(seconds / EASE_SECONDS));
        self.has_jumped |= intent.jump;
        // The nudge keeps rounding from making 2 and then 4 inputs out of frames of exactly 3.
        let inputs = (self.spare_seconds + seconds.min(FRAME_SECONDS_MAX)) / INPUT_SECONDS + 1e-4;
        self.spare_seconds = (inputs.fract() - 1e-4).max(0.0) * INPUT_SECONDS;
        inputs as u32
    }

    /// Takes one input. While the body is held, none is made, so the server's copy waits too.
    pub(crate) fn step(&mut self, intent: &Intent, is_swinging: bool, terrain: &Terrain) -> Step {
        self.stride = DVec3::ZERO;
        if self.history.len() == UNANSWERED_INPUTS_MAX {
            self.held_inputs += 1;
            return Step::Held;
        }
        let (input, before) = (self.input(intent, is_swinging), self.body);
        let step = self.body.step(input, terrain);
        if step == Step::Held {
            self.held_inputs += 1;
            return step;
        }
        self.has_jumped = false;
        self.last_number += 1;
        self.history.push_back((self.last_number, input, self.body));
        self.stride = self.body.position - before.position;
        if self.body.stance.contains(Stance::ON_GROUND) {
            // Flying down onto the ground is landing.
            self.wants_to_fly &= !(intent.sneak && self.body.stance.contains(Stance::FLYING));
            // Walking up a slab moves the feet at once, and the eye follows.
            self.lag.y -= self.stride.y.max(0.0);
            self.stride.y = self.stride.y.min(0.0);
        }
        self.wants_to_fly &= self.body.mobility.may_fly;
        self.lag += (before.eye() - before.position) - (self.body.eye() - self.body.position);
        step
    }

    /// Drops the unanswered inputs of a replay's camera, which no server answers.
    pub(crate) fn forget_inputs(&mut self) {
        self.history.clear();
    }

    /// The datagram that is due, if any. Sparse ones are due half as often.
    pub(crate) fn batch(
        &mut self,
        epoch: Epoch,
        now: Duration,
        is_sparse: bool,
    ) -> Option<InputBatch> {
        let (sent_number, sent_at) = self.sent;
        let factor = if is_sparse { 2 } else { 1 };
        let is_due = self.last_number - sent_number >= INPUTS_PER_DATAGRAM * factor
            || now.saturating_sub(sent_at) >= RESEND_AFTER * factor;
        if !is_due || self.history.is_empty() {
            return None;
        }
        self.sent = (self.last_number, now);
        let recent =
            self.history.iter().skip(self.history.len().saturating_sub(INPUTS_PER_BATCH_MAX));
        Some(InputBatch {
            epoch,
            last_number: self.last_number,
            inputs: recent.map(|&(_, input, _)| input).collect(),
        })
    }

    /// Takes the server's body after input `number`, and runs the later inputs over it again.
    pub(crate) fn reconcile(&mut self, time_ms: u64, number: u32, body: Body, terrain: &Terrain) {
        if (time_ms, number) < (self.answer.2, self.answer.0) {
            return;
        }
        let mut expected = self.answer.1;
        while let Some((.., predicted)) = self.history.pop_front_if(|(sent, ..)| *sent <= number) {
            expected = predicted;
        }
        self.answer = (number, body, time_ms);
        if expected == body {
            return;
        }
        self.corrections += 1;
        let shown = self.body.eye() + self.lag;
        self.body = body;
        for (_, input, after) in &mut self.history {
            self.body.step(*input, terrain);
            *after = self.body;
        }
        self.lag = Some(shown - self.body.eye())
            .filter(|lag| lag.length() < EASED_NODES_MAX)
            .unwrap_or_default();
    }

    fn input(&self, intent: &Intent, is_swinging: bool) -> Input {
        let buttons = [
            (Buttons::JUMP, intent.jump || self.has_jumped),
            (Buttons::SNEAK, intent.sneak),
            (Buttons::SPRINT, intent.sprint),
            (Buttons::FLY, self.wants_to_fly),
            (Buttons::SWING, is_swinging),
            (Buttons::DIG, intent.dig.held),
            (Buttons::PLACE, intent.place.held),
        ];
        Input {
            forward: (intent.walk.y.clamp(-1.0, 1.0) * 127.0) as i8,
            right: (intent.walk.x.clamp(-1.0, 1.0) * 127.0) as i8,
            look: self.look(),
            buttons: buttons
                .into_iter()
                .filter_map(|(button, is_held)| is_held.then_some(button))
                .collect(),
        }
    }
}

//! A player's inputs and actions, between the network and the tick.
//!
//! Inputs arrive in bursts, out of order, twice or not at all. The server's clock grants each player
//! sixty a second, so a client that sends more gains nothing, and for one that sends fewer the server
//! moves the body itself.

use std::{collections::VecDeque, time::Duration};

use loam_items::Move;
use loam_physics::{INPUTS_PER_SECOND, Input};
use loam_protocol::{Action, INPUTS_PER_BATCH_MAX, InputBatch};

/// One second of input. Past this the oldest is dropped, and the client corrected.
const QUEUED_INPUTS_MAX: usize = INPUTS_PER_SECOND as usize;
/// Unused inputs are saved up to this many, so that a stall of a second can be made up.
const CREDIT_MAX: f32 = INPUTS_PER_SECOND as f32;
const INPUTS_PER_TICK: usize = (INPUTS_PER_SECOND / crate::TICKS_PER_SECOND) as usize;
/// No two clocks agree; without this a slightly fast client would lag more and more.
const CLOCK_TOLERANCE: f32 = 1.01;
/// A body may run at this share of the clock's pace, and be this many inputs behind even that.
const PACE_MIN: f32 = 0.9;
const LAG_MAX: f32 = INPUTS_PER_SECOND as f32;
/// For so many inputs a body waits for land that its client has not acknowledged. Each input that
/// it takes earns a little of that back.
const LAND_WAIT_MAX: f32 = 15.0 * INPUTS_PER_SECOND as f32;
const LAND_WAIT_PER_INPUT: f32 = 0.05;
/// Digs, placings, blows and uses: more than anyone can click. As many again can be saved up, and
/// the rest wait.
const WORKS_PER_SECOND: f32 = 20.0;
/// Past so many waiting actions, the connection is closed.
const QUEUED_ACTIONS_MAX: usize = 256;
/// The connection is also closed for an action with more fields or slots.
const ACTION_PARTS_MAX: usize = 256;
/// Further actions wait for the next tick.
const ACTIONS_PER_TICK_MAX: u8 = 16;
/// An action whose input has not come after this many ticks is done anyway.
const ACTION_WAIT_TICKS_MAX: u8 = 10;

/// Something that no honest client does. It ends the connection.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("more than {INPUTS_PER_BATCH_MAX} inputs in one datagram")]
    TooManyInputs,
    #[error("more than {QUEUED_ACTIONS_MAX} actions are waiting")]
    TooManyActions,
    #[error("an action names more than {ACTION_PARTS_MAX} fields or slots")]
    TooManyParts,
}

#[derive(Debug, Default)]
pub(crate) struct Controls {
    inputs: VecDeque<(u32, Input)>,
    actions: VecDeque<QueuedAction>,
    newest_input: u32,
    /// The number of the input that the body last took.
    pub(crate) last_input: u32,
    /// The serial of the last action that was done or refused.
    pub(crate) last_serial: u32,
    /// Inputs taken so far, which unlike their numbers a client cannot skip.
    pub(crate) inputs_taken: u64,
    credit: f32,
    /// So many inputs are left for the next tick.
    reserved: usize,
    /// `lag` and `waited_for_land` are counted in inputs.
    lag: f32,
    waited_for_land: f32,
    /// The body has waited for land since its last input, and so its player can touch nothing.
    pub(crate) is_suspended: bool,
    recent_works: f32,
    actions_left: u8,
}

#[derive(Debug)]
struct QueuedAction {
    serial: u32,
    input: u32,
    action: Action,
    waited_ticks: u8,
}

impl Controls {
    pub(crate) fn queue_inputs(&mut self, batch: &InputBatch) -> Result<(), Violation> {
        if batch.inputs.len() > INPUTS_PER_BATCH_MAX {
            return Err(Violation::TooManyInputs);
        }
        let unseen =
            batch.last_number.saturating_sub(self.newest_input).min(batch.inputs.len() as u32);
        for back in (0..unseen).rev() {
            if self.inputs.len() == QUEUED_INPUTS_MAX {
                self.inputs.pop_front();
            }
            self.newest_input = batch.last_number - back;
            self.inputs.push_back((
                self.newest_input,
                batch.inputs[batch.inputs.len() - 1 - back as usize],
            ));
        }
        Ok(())
    }

    pub(crate) fn queue_action(
        &mut self,
        serial: u32,
        input: u32,
        action: Action,
    ) -> Result<(), Violation> {
        let parts = match &action {
            Action::Submit { fields, .. } => fields.len(),
            Action::Move { gesture: Move::Spread { slots, .. }, .. } => slots.len(),
            _ => 0,
        };
        if parts > ACTION_PARTS_MAX {
            return Err(Violation::TooManyParts);
        }
        if self.actions.len() == QUEUED_ACTIONS_MAX {
            return Err(Violation::TooManyActions);
        }
        self.actions.push_back(QueuedAction { serial, input, action, waited_ticks: 0 });
        Ok(())
    }

    pub(crate) fn begin_tick(&mut self, elapsed: Duration, has_sparse_inputs: bool) {
        let surplus = self.inputs.len().saturating_sub(INPUTS_PER_TICK);
        // An action does not wait for the inputs before it to be spread over two ticks.
        let spreads = has_sparse_inputs && self.actions.is_empty();
        self.reserved = if spreads { surplus.min(INPUTS_PER_TICK) } else { 0 };
        let seconds = elapsed.as_secs_f32();
        let inputs = seconds * INPUTS_PER_SECOND as f32;
        self.credit = (self.credit + inputs * CLOCK_TOLERANCE).min(CREDIT_MAX);
        // A server that has stalled must not blame its clients.
        self.lag += inputs.min(LAG_MAX) * PACE_MIN;
        self.recent_works = (self.recent_works - seconds * WORKS_PER_SECOND).max(0.0);
        self.actions_left = ACTIONS_PER_TICK_MAX;
        for queued in &mut self.actions {
            queued.waited_ticks = queued.waited_ticks.saturating_add(1);
        }
    }

    pub(crate) fn prefetch(&self) {
        loam_voxel::prefetch(self.inputs.as_slices().0);
    }

    /// The next input, if the clock has granted it.
    pub(crate) fn peek_input(&self) -> Option<Input> {
        let is_granted = self.credit >= 1.0 && self.inputs.len() > self.reserved;
        self.inputs.front().filter(|_| is_granted).map(|&(_, input)| input)
    }

    pub(crate) fn pop_input(&mut self) {
        if let Some((number, _)) = self.inputs.pop_front() {
            self.last_input = number;
            self.inputs_taken += 1;
            self.credit -= 1.0;
            (self.lag, self.is_suspended) = ((self.lag - 1.0).max(0.0), false);
            self.waited_for_land = (self.waited_for_land - LAND_WAIT_PER_INPUT).max(0.0);
        }
    }

    /// Whether [`take_missed_inputs`](Self::take_missed_inputs) has anything to do.
    pub(crate) fn is_behind(&self) -> bool {
        self.lag > LAG_MAX
    }

    /// How many inputs the server must make up, once it has taken all that it can of the client's.
    pub(crate) fn take_missed_inputs(&mut self, awaits_land: bool) -> u32 {
        let missed = (self.lag - LAG_MAX).max(0.0).ceil();
        if missed > 0.0 && awaits_land && self.waited_for_land < LAND_WAIT_MAX {
            self.waited_for_land += std::mem::take(&mut self.lag);
            self.is_suspended = true;
            return 0;
        }
        self.lag -= missed;
        // Inputs that are left wait for the server's own land.
        if self.inputs.is_empty() { missed as u32 } else { 0 }
    }

    /// Drops the waiting inputs and actions, which were meant for another place.
    pub(crate) fn start_afresh(&mut self) {
        self.refuse_actions();
        self.inputs.clear();
        (self.lag, self.waited_for_land) = (0.0, 0.0);
    }

    pub(crate) fn refuse_actions(&mut self) {
        self.last_serial =
            self.actions.drain(..).next_back().map_or(self.last_serial, |queued| queued.serial);
    }

    pub(crate) fn has_due_action(&self) -> bool {
        self.actions.front().is_some_and(|queued| {
            self.actions_left > 0
                && (!is_work(&queued.action) || self.recent_works + 1.0 <= WORKS_PER_SECOND)
                && (queued.input <= self.last_input || queued.waited_ticks > ACTION_WAIT_TICKS_MAX)
        })
    }

    pub(crate) fn pop_due_action(&mut self) -> Option<Action> {
        let is_due = self.has_due_action();
        let queued = self.actions.pop_front_if(|_| is_due)?;
        self.actions_left -= 1;
        self.recent_works += f32::from(is_work(&queued.action));
        self.last_serial = queued.serial;
        Some(queued.action)
    }
}

/// Whether the action is done to the world, with the hands. Such actions are limited in rate, and
/// refused while the body waits for land.
pub(crate) fn is_work(action: &Action) -> bool {
    use Action as A;
    match action {
        A::Dig(_)
        | A::Place(_)
        | A::Use(_)
        | A::Attack(_)
        | A::UseOn(_)
        | A::UseItem(_)
        | A::Strike(_)
        | A::Mark(..) => true,
        A::Select(_)
        | A::StartDigging(_)
        | A::StartUsing
        | A::Move { .. }
        | A::Submit { .. }
        | A::CloseForm(_)
        | A::Respawn => false,
    }
}

#[cfg(test)]
mod tests {
    use loam_protocol::Epoch;

    use super::*;

    fn batch(last_number: u32, count: usize) -> InputBatch {
        InputBatch { epoch: Epoch(0), last_number, inputs: vec![Input::default(); count] }
    }

    fn tick(controls: &mut Controls) -> Vec<u32> {
        tick_with(controls, false)
    }

    fn tick_with(controls: &mut Controls, has_sparse_inputs: bool) -> Vec<u32> {
        controls.begin_tick(Duration::from_millis(50), has_sparse_inputs);
        let take = || {
            controls.peek_input()?;
            controls.pop_input();
            Some(controls.last_input)
        };
        std::iter::from_fn(take).collect()
    }

    #[test]
    fn repeats_are_taken_once_and_gaps_are_skipped() -> Result<(), Violation> {
        let mut controls = Controls::default();
        for (last, count) in [(2, 12), (1, 1), (3, 3), (9, 2)] {
            controls.queue_inputs(&batch(last, count))?;
        }
        assert_eq!([tick(&mut controls), tick(&mut controls)], [vec![1, 2, 3], vec![8, 9]]);
        assert_eq!(controls.queue_inputs(&batch(30, 19)), Err(Violation::TooManyInputs));
        Ok(())
    }

    #[test]
    fn six_inputs_at_a_time_are_taken_three_a_tick_and_a_late_batch_is_made_up()
    -> Result<(), Violation> {
        let (mut controls, mut taken) = (Controls::default(), Vec::new());
        for last in [6, 0, 12, 0, 0, 18, 24, 0, 30] {
            controls.queue_inputs(&batch(last, 6))?;
            taken.push(tick_with(&mut controls, true).len());
        }
        assert_eq!(taken, [3, 3, 3, 3, 0, 3, 6, 3, 3]);
        Ok(())
    }

    #[test]
    fn a_client_that_sends_too_fast_gets_only_the_clocks_worth() -> Result<(), Violation> {
        let mut controls = Controls::default();
        for round in 1..=200 {
            controls.queue_inputs(&batch(round * 12, 12))?;
            tick(&mut controls);
        }
        assert!((600..=606).contains(&controls.inputs_taken), "{}", controls.inputs_taken);
        assert!(controls.inputs.len() <= QUEUED_INPUTS_MAX);
        Ok(())
    }
}

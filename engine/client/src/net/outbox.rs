//! Requests and inputs that wait for the end of the frame, and actions that wait for an answer.

use std::{collections::VecDeque, time::Duration};

use loam_protocol::{Action, Epoch, InputBatch, Request, SPARSE_PERIOD, ToServer};

use super::connection::Connection;

/// With no answer for this long, a predicted edit or inventory move is taken back.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

pub(crate) struct Outbox {
    requests: Vec<Request>,
    inputs: Vec<InputBatch>,
    last_serial: u32,
    /// The serial of each action that the server has not answered, and when it was sent.
    unanswered: VecDeque<(u32, Duration)>,
    now: Duration,
}

impl Outbox {
    pub(crate) fn new(now: Duration) -> Self {
        Self {
            requests: Vec::new(),
            inputs: Vec::new(),
            last_serial: 0,
            unanswered: VecDeque::new(),
            now,
        }
    }

    pub(crate) fn request(&mut self, request: Request) {
        self.requests.push(request);
    }

    pub(crate) fn send_inputs(&mut self, batch: InputBatch) {
        self.inputs.push(batch);
    }

    /// Queues an action that follows the input numbered `input`, under the next serial.
    pub(crate) fn act(&mut self, action: Action, input: u32) {
        self.last_serial += 1;
        self.unanswered.push_back((self.last_serial, self.now));
        self.requests.push(Request::Act { serial: self.last_serial, input, action });
    }

    pub(crate) fn last_serial(&self) -> u32 {
        self.last_serial
    }

    /// The serial to file a prediction under, just before its action is queued.
    pub(crate) fn next_serial(&self) -> u32 {
        self.last_serial + 1
    }

    pub(crate) fn unanswered_actions(&self) -> usize {
        self.unanswered.len()
    }

    /// Whether an action is so new that the input which it follows may not have been sent yet.
    pub(crate) fn has_fresh_action(&self) -> bool {
        self.unanswered
            .back()
            .is_some_and(|&(_, at)| self.now.saturating_sub(at) <= SPARSE_PERIOD / 2)
    }

    /// Stops waiting for the actions up to `serial`.
    pub(crate) fn mark_answered(&mut self, serial: u32) {
        self.unanswered.retain(|&(waiting, _)| waiting > serial);
    }

    /// Begins a frame. Returns the serial of the newest action that has timed out.
    pub(crate) fn advance(&mut self, now: Duration) -> Option<u32> {
        self.now = now;
        let is_late =
            |(_, sent_at): &&(u32, Duration)| now.saturating_sub(*sent_at) > ANSWER_TIMEOUT;
        self.unanswered.iter().take_while(is_late).last().map(|&(serial, _)| serial)
    }

    /// Returns the queued requests in place of sending them, and drops the queued inputs.
    pub(crate) fn take_unsent(&mut self) -> Vec<Request> {
        self.inputs.clear();
        std::mem::take(&mut self.requests)
    }

    pub(crate) fn flush(&mut self, epoch: Epoch, connection: &mut Connection) {
        for request in self.requests.drain(..) {
            connection.send(&ToServer::Play(epoch, request));
        }
        for batch in self.inputs.drain(..) {
            connection.send_inputs(&batch);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn actions_time_out_in_order_unless_they_are_answered() {
        let at = Duration::from_secs;
        let mut outbox = Outbox::new(at(0));
        outbox.act(Action::Respawn, 0);
        outbox.act(Action::Respawn, 0);
        assert_eq!(outbox.advance(at(3)), None);
        outbox.act(Action::Respawn, 0);
        assert_eq!(outbox.advance(at(6)), Some(2));
        outbox.mark_answered(2);
        assert_eq!((outbox.advance(at(8)), outbox.unanswered_actions()), (None, 1));
        assert_eq!(outbox.advance(at(9)), Some(3));
    }
}

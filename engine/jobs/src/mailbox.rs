//! Submits jobs, and collects their results without waiting.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Mutex, PoisonError, Weak},
    thread,
};

use crossbeam::channel::{Receiver, Sender, bounded};

use crate::{Pool, Priority};

/// A job's result, or `None` if it was cancelled before it began.
type Outcome<T> = Option<thread::Result<T>>;

/// A job that has not begun. It is told whether to run, or only to report that it was cancelled.
struct Slot(Mutex<Option<SlotJob>>);
type SlotJob = Box<dyn FnOnce(bool) + Send>;

/// Collects one owner's results. It bounds the owner's jobs, from submission until the result is
/// taken, so a worker never waits to deliver. A job's panic is raised again on the thread that
/// takes its result.
pub struct Mailbox<T> {
    sender: Sender<Outcome<T>>,
    receiver: Receiver<Outcome<T>>,
    /// Results that [`wait_for_all`](Self::wait_for_all) has already taken off the channel.
    arrived: VecDeque<T>,
    /// The jobs that may not have begun.
    queued: Vec<Weak<Slot>>,
    running: usize,
    capacity: usize,
}

/// A handle to a submitted job. Dropping it cancels the job, unless that has begun; a job that has
/// begun still delivers.
#[must_use = "dropping a ticket cancels its job"]
pub struct Ticket(Option<Arc<Slot>>);

impl Slot {
    fn finish(&self, is_wanted: bool) {
        let job = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(job) = job {
            job(is_wanted);
        }
    }
}

impl Ticket {
    /// Lets the job run whatever happens.
    pub fn detach(mut self) {
        self.0 = None;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if let Some(slot) = &self.0 {
            slot.finish(false);
        }
    }
}

impl<T: Send + 'static> Mailbox<T> {
    pub fn new(capacity: usize) -> Self {
        let (sender, receiver) = bounded(capacity);
        Self {
            sender,
            receiver,
            arrived: VecDeque::new(),
            queued: Vec::new(),
            running: 0,
            capacity,
        }
    }

    /// How many more jobs the mailbox can take now.
    pub fn room(&self) -> usize {
        self.capacity - self.running - self.arrived.len()
    }

    pub fn is_idle(&self) -> bool {
        self.room() == self.capacity
    }

    /// Submits a job. Returns `None` if the mailbox or the pool is full.
    pub fn submit(
        &mut self,
        pool: &Pool,
        priority: Priority,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<Ticket> {
        if self.room() == 0 {
            return None;
        }
        let sender = self.sender.clone();
        let run = move |is_wanted: bool| {
            let outcome = is_wanted.then(move || catch_unwind(AssertUnwindSafe(job)));
            // The owner may be gone, and then nobody wants the result.
            _ = sender.send(outcome);
        };
        let slot = Arc::new(Slot(Mutex::new(Some(Box::new(run)))));
        let queued = Arc::clone(&slot);
        if !pool.push(priority, Box::new(move || queued.finish(true))) {
            return None;
        }
        if self.queued.len() >= 2 * self.capacity {
            self.queued.retain(|slot| slot.strong_count() > 0);
        }
        self.queued.push(Arc::downgrade(&slot));
        self.running += 1;
        Some(Ticket(Some(slot)))
    }

    /// Cancels every job that has not begun, and waits for the rest. Afterwards no worker holds anything
    /// of the owner's, however busy the pool is with the jobs of others.
    pub fn abandon(&mut self) {
        for slot in self.queued.drain(..).filter_map(|slot| slot.upgrade()) {
            slot.finish(false);
        }
        for _ in 0..std::mem::take(&mut self.running) {
            _ = self.receiver.recv();
        }
        self.arrived.clear();
    }

    /// The next finished result. Never waits.
    pub fn take(&mut self) -> Option<T> {
        while self.arrived.is_empty() {
            let outcome = self.receiver.try_recv().ok()?;
            self.accept(outcome);
        }
        self.arrived.pop_front()
    }

    /// Blocks until a result is ready to take or no job is left. For tools, not for a tick.
    pub fn wait_for_one(&mut self) {
        while self.arrived.is_empty() && self.wait_for_outcome() {}
    }

    /// Blocks until every job has ended. For tests and shutting down, not for a tick.
    pub fn wait_for_all(&mut self) {
        while self.wait_for_outcome() {}
    }

    fn wait_for_outcome(&mut self) -> bool {
        if self.running == 0 {
            return false;
        }
        let Ok(outcome) = self.receiver.recv() else { return false };
        self.accept(outcome);
        true
    }

    fn accept(&mut self, outcome: Outcome<T>) {
        self.running -= 1;
        self.arrived
            .extend(outcome.map(|result| result.unwrap_or_else(|panic| resume_unwind(panic))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A pool whose one worker is busy until the returned sender is dropped.
    fn blocked_pool(mailbox: &mut Mailbox<&'static str>) -> (Pool, Sender<()>) {
        let (pool, (gate, opened)) = (Pool::for_io("test"), bounded(0));
        let hold = move || opened.iter().count();
        let job = move || ["gate"][hold() - 1];
        mailbox.submit(&pool, Priority::Urgent, job).expect("there is room").detach();
        gate.send(()).expect("the worker has started");
        (pool, gate)
    }

    fn drain(mailbox: &mut Mailbox<&'static str>) -> Vec<&'static str> {
        mailbox.wait_for_all();
        std::iter::from_fn(|| mailbox.take()).collect()
    }

    #[test]
    fn urgent_jobs_overtake_and_cancelled_ones_never_run() {
        let mut mailbox = Mailbox::new(8);
        let (pool, gate) = blocked_pool(&mut mailbox);
        let _late = mailbox.submit(&pool, Priority::Background, || "late");
        drop(mailbox.submit(&pool, Priority::Normal, || "cancelled"));
        let _first = mailbox.submit(&pool, Priority::Normal, || "first");
        let _second = mailbox.submit(&pool, Priority::Normal, || "second");
        let _urgent = mailbox.submit(&pool, Priority::Urgent, || "urgent");
        drop(gate);
        assert_eq!(drain(&mut mailbox), ["gate", "urgent", "first", "second", "late"]);
        assert!(mailbox.is_idle());
    }

    #[test]
    fn abandoning_does_not_wait_behind_the_jobs_of_others() {
        let (mut other, mut own, held) = (Mailbox::new(1), Mailbox::new(2), Arc::new(()));
        let (pool, _gate) = blocked_pool(&mut other);
        let copy = Arc::clone(&held);
        own.submit(&pool, Priority::Normal, move || drop(copy)).expect("there is room").detach();
        own.abandon();
        assert!(own.is_idle());
        assert_eq!(Arc::strong_count(&held), 1);
    }

    #[test]
    fn a_full_mailbox_refuses_until_results_are_taken() {
        let mut mailbox = Mailbox::new(1);
        let (pool, gate) = blocked_pool(&mut mailbox);
        drop(gate);
        mailbox.wait_for_all();
        assert!(mailbox.submit(&pool, Priority::Urgent, || "refused").is_none());
        assert_eq!(drain(&mut mailbox), ["gate"]);
        assert_eq!(mailbox.room(), 1);
    }

    #[test]
    #[should_panic(expected = "broken invariant")]
    fn a_panic_reaches_the_owner() {
        let (pool, mut mailbox) = (Pool::for_io("test"), Mailbox::new(1));
        let _ticket = mailbox.submit(&pool, Priority::Normal, || panic!("broken invariant"));
        drain(&mut mailbox);
    }
}

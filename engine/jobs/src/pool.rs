//! Threads that take the most urgent job first. They start when there is work, and end without it.

use std::{
    collections::VecDeque,
    num::NonZeroUsize,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use crate::lower_thread_priority;

/// The most jobs that may wait at each priority. Past this, a submission is refused.
const QUEUED_JOBS_MAX: usize = 4096;
/// A worker that has had no job for this long ends.
const IDLE_TIME_MAX: Duration = Duration::from_secs(5);

type Job = Box<dyn FnOnce() + Send>;

/// How urgent a job is. Jobs of one priority start in the order of their submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// A player is waiting for this very result.
    Urgent,
    Normal,
    /// Long work that anything else may overtake.
    Background,
}

/// A pool of worker threads. Dropping it waits for the queued jobs that were not cancelled.
pub struct Pool(Arc<Shared>);

struct Shared {
    name: String,
    prepare: fn(),
    state: Mutex<State>,
    /// Signalled for a new job, and when the pool closes.
    has_work: Condvar,
    worker_ended: Condvar,
}

#[derive(Default)]
struct State {
    queues: [VecDeque<Job>; 3],
    threads_max: usize,
    threads: usize,
    idle_threads: usize,
    is_closing: bool,
}

impl Pool {
    /// A pool for computing, whose threads run at a lower priority than ticks and frames.
    pub fn for_computing(name: &str, threads: NonZeroUsize) -> Self {
        Self::new(name, threads.get(), lower_thread_priority)
    }

    /// A pool of one worker, for jobs that mostly wait for a disk. They run one after another.
    pub fn for_io(name: &str) -> Self {
        Self::new(name, 1, || {})
    }

    /// The same at a lower priority, for jobs that also compute much, and that no tick waits for.
    pub fn for_bulk_io(name: &str) -> Self {
        Self::new(name, 1, lower_thread_priority)
    }

    /// One thread for each processor.
    pub fn default_threads() -> NonZeroUsize {
        thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
    }

    /// The most threads that work at once.
    pub fn threads_max(&self) -> usize {
        self.0.state().threads_max
    }

    pub fn set_threads(&self, threads: NonZeroUsize) {
        self.0.state().threads_max = threads.get();
    }

    fn new(name: &str, threads_max: usize, prepare: fn()) -> Self {
        let state = Mutex::new(State { threads_max, ..State::default() });
        let (has_work, worker_ended) = Default::default();
        Self(Arc::new(Shared { name: name.to_owned(), prepare, state, has_work, worker_ended }))
    }

    /// Queues a job. Returns whether there was room.
    pub(crate) fn push(&self, priority: Priority, job: Job) -> bool {
        let mut state = self.0.state();
        if state.queues[priority as usize].len() == QUEUED_JOBS_MAX {
            return false;
        }
        let queued: usize = state.queues.iter().map(VecDeque::len).sum();
        if queued >= state.idle_threads && state.threads < state.threads_max {
            let shared = Arc::clone(&self.0);
            let builder = thread::Builder::new().name(format!("{}-{}", shared.name, state.threads));
            let has_started = builder.spawn(move || shared.work()).is_ok();
            state.threads += usize::from(has_started);
            if state.threads == 0 {
                return false;
            }
        }
        state.queues[priority as usize].push_back(job);
        if state.idle_threads > queued {
            drop(state);
            self.0.has_work.notify_one();
        }
        true
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn work(&self) {
        (self.prepare)();
        while let Some(job) = self.next_job() {
            // A job catches its own panic, for its mailbox.
            job();
        }
        crate::release_free_memory();
    }

    /// `None` if the worker is to end, and is no longer counted.
    fn next_job(&self) -> Option<Job> {
        let mut state = self.state();
        let is_idle =
            |state: &mut State| !state.is_closing && state.queues.iter().all(VecDeque::is_empty);
        if state.threads <= state.threads_max {
            state.idle_threads += 1;
            let waited = self.has_work.wait_timeout_while(state, IDLE_TIME_MAX, is_idle);
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            state.idle_threads -= 1;
            if let Some(job) = state.queues.iter_mut().find_map(VecDeque::pop_front) {
                return Some(job);
            }
        }
        state.threads -= 1;
        self.worker_ended.notify_all();
        None
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.is_closing = true;
        self.0.has_work.notify_all();
        drop(self.0.worker_ended.wait_while(state, |state| state.threads > 0));
    }
}

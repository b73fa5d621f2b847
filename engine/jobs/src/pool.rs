//! Threads that take the most urgent job first.

use std::{
    num::NonZeroUsize,
    sync::Arc,
    thread::{self, JoinHandle},
};

use crossbeam::{
    channel::{Sender, bounded},
    queue::ArrayQueue,
};

use crate::lower_thread_priority;

/// The most jobs that may wait at each priority. Past this, a submission is refused.
const QUEUED_JOBS_MAX: usize = 4096;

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

/// A pool of worker threads. Dropping it finishes the queued jobs that were not cancelled, and
/// joins the threads.
pub struct Pool {
    queues: Arc<[ArrayQueue<Job>; 3]>,
    /// Holds one token for each queued job, and lets idle workers sleep.
    tokens: Option<Sender<()>>,
    workers: Vec<JoinHandle<()>>,
}

impl Pool {
    /// A pool for computing, whose threads run at a lower priority than ticks and frames.
    pub fn for_computing(name: &str, threads: NonZeroUsize) -> Self {
        Self::start(name, threads.get(), lower_thread_priority)
    }

    /// A pool of one worker, for jobs that mostly wait for a disk.
    pub fn for_io(name: &str) -> Self {
        Self::start(name, 1, || {})
    }

    /// One thread for each processor.
    pub fn default_threads() -> NonZeroUsize {
        thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
    }

    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    fn start(name: &str, threads: usize, prepare: fn()) -> Self {
        let queues: Arc<[ArrayQueue<Job>; 3]> =
            Arc::new(std::array::from_fn(|_| ArrayQueue::new(QUEUED_JOBS_MAX)));
        let (tokens, waiting) = bounded(queues.len() * QUEUED_JOBS_MAX);
        let spawn = |index| {
            let (queues, waiting) = (Arc::clone(&queues), waiting.clone());
            let work = move || {
                prepare();
                for () in waiting {
                    // A token guarantees a job, but one pass over the queues can miss it while
                    // other workers take theirs.
                    loop {
                        if let Some(job) = queues.iter().find_map(ArrayQueue::pop) {
                            break job();
                        }
                    }
                }
            };
            let builder = thread::Builder::new().name(format!("{name}-{index}"));
            builder.spawn(work).expect("the system can start a thread")
        };
        let workers = (0..threads).map(spawn).collect();
        Self { queues, tokens: Some(tokens), workers }
    }

    /// Queues a job. Returns whether there was room.
    pub(crate) fn push(&self, priority: Priority, job: Job) -> bool {
        self.queues[priority as usize].push(job).is_ok()
            && self.tokens.as_ref().is_some_and(|tokens| tokens.send(()).is_ok())
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.tokens = None;
        for worker in self.workers.drain(..) {
            // A job's panic has already gone to its mailbox.
            _ = worker.join();
        }
    }
}

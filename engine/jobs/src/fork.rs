//! Fork and join: one loop, shared between its own thread and the process's helpers.
//!
//! The caller cuts the work into jobs by count, never by threads, and gets the results in order. So
//! the outcome is the same on any number of threads.

use std::{
    num::NonZeroUsize,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::thread_cpu_time;

/// Past this many untaken spans, further jobs are not recorded.
const SPANS_MAX: usize = 1 << 16;

/// The threads that help with forked loops. They run at the tick's own priority, and start with the
/// first loop that has several jobs. Clones share them.
#[derive(Clone, Default)]
pub struct Helpers(Arc<Mutex<HelperThreads>>);

#[derive(Default)]
struct HelperThreads {
    count: usize,
    pool: Option<Arc<HelperPool>>,
}

struct HelperPool {
    threads: ThreadPool,
    /// How many no loop has asked for. A loop waits for all that it asks for, so it must not ask for
    /// one that is busy with another room.
    free: AtomicUsize,
}

/// One helper, reserved for a loop.
struct Reservation<'a>(&'a HelperPool);

impl HelperPool {
    fn reserve(&self) -> Option<Reservation<'_>> {
        let take_one = |free: usize| free.checked_sub(1);
        self.free.fetch_update(Relaxed, Relaxed, take_one).is_ok().then(|| Reservation(self))
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.0.free.fetch_add(1, Relaxed);
    }
}

/// One owner's way to fork. Clones share their spans. The default runs everything on the caller's thread.
#[derive(Clone, Default)]
pub struct Fork {
    helpers: Helpers,
    /// `None` unless jobs are being recorded.
    spans: Arc<Mutex<Option<Vec<Span>>>>,
}

/// One job that has run.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub name: &'static str,
    /// Its place in its loop. Each loop's spans follow each other, from 0.
    pub index: usize,
    /// 0 for the caller's own thread, and from 1 for the helpers.
    pub lane: usize,
    pub began_at: Instant,
    pub wall_time: Duration,
    pub cpu_time: Duration,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Helpers {
    /// Sets how many threads work on a loop, the caller's included.
    pub fn set_threads(&self, threads: NonZeroUsize) {
        let mut helpers = lock(&self.0);
        if helpers.count != threads.get() - 1 {
            *helpers = HelperThreads { count: threads.get() - 1, pool: None };
        }
    }

    fn pool(&self) -> Option<Arc<HelperPool>> {
        let HelperThreads { count, pool } = &mut *lock(&self.0);
        if pool.is_none() && *count > 0 {
            let builder = ThreadPoolBuilder::new().thread_name(|index| format!("helper-{index}"));
            // Without helpers, the caller does it all.
            let threads = builder.num_threads(*count).build().ok();
            *pool = threads.map(|threads| Arc::new(HelperPool { threads, free: (*count).into() }));
        }
        pool.clone()
    }
}

impl Fork {
    pub fn new(helpers: &Helpers) -> Self {
        Self { helpers: helpers.clone(), spans: Arc::default() }
    }

    pub fn helpers(&self) -> &Helpers {
        &self.helpers
    }

    /// Runs `work` on each job, and returns the results in order. A job's panic is raised again here.
    pub fn map<J: Send, R: Send>(
        &self,
        name: &'static str,
        jobs: impl IntoIterator<Item = J>,
        work: impl Fn(J) -> R + Sync,
    ) -> Vec<R> {
        let (jobs, is_recorded) = (Vec::from_iter(jobs), lock(&self.spans).is_some());
        let pool = if jobs.len() > 1 { self.helpers.pool() } else { None };
        if pool.is_none() && !is_recorded {
            return jobs.into_iter().map(work).collect();
        }
        let (count, done) = (jobs.len(), Mutex::new(Vec::with_capacity(jobs.len())));
        let queue = Mutex::new(jobs.into_iter().enumerate());
        let take_jobs = || {
            while let Some((index, job)) = { lock(&queue).next() } {
                let began = is_recorded.then(|| (Instant::now(), thread_cpu_time()));
                let result = work(job);
                let span = began.map(|began| Span::ending_now(name, index, began));
                lock(&done).push((index, result, span));
            }
        };
        match &pool {
            Some(pool) => pool.threads.in_place_scope(|scope| {
                for reservation in std::iter::from_fn(|| pool.reserve()).take(count - 1) {
                    scope.spawn(|_| {
                        take_jobs();
                        drop(reservation);
                    });
                }
                take_jobs();
            }),
            None => take_jobs(),
        }
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_unstable_by_key(|&(index, ..)| index);
        if let Some(spans) = lock(&self.spans).as_mut().filter(|spans| spans.len() < SPANS_MAX) {
            spans.extend(done.iter().filter_map(|&(.., span)| span));
        }
        done.into_iter().map(|(_, result, _)| result).collect()
    }

    /// Runs `work` on each item, in jobs of `per_job`, and returns the results that are `Some`, in order.
    pub fn filter_map<'a, T: Send, R: Send>(
        &self,
        name: &'static str,
        items: &'a mut [T],
        per_job: usize,
        work: impl Fn(&'a mut T) -> Option<R> + Sync,
    ) -> Vec<R> {
        let job = |items: &'a mut [T]| Vec::from_iter(items.iter_mut().filter_map(&work));
        self.map(name, items.chunks_mut(per_job), job).into_iter().flatten().collect()
    }

    /// Runs `work` on each item, in jobs of `per_job`.
    pub fn for_each<T: Send>(
        &self,
        name: &'static str,
        items: &mut [T],
        per_job: usize,
        work: impl Fn(&mut T) + Sync,
    ) {
        self.map(name, items.chunks_mut(per_job), |items| items.iter_mut().for_each(&work));
    }

    /// Starts or stops recording a span for each job.
    pub fn set_recorded(&self, is_recorded: bool) {
        *lock(&self.spans) = is_recorded.then(Vec::new);
    }

    pub fn take_spans(&self) -> Vec<Span> {
        lock(&self.spans).as_mut().map(std::mem::take).unwrap_or_default()
    }
}

impl Span {
    fn ending_now(name: &'static str, index: usize, (began_at, cpu): (Instant, Duration)) -> Self {
        Self {
            name,
            index,
            lane: rayon_core::current_thread_index().map_or(0, |helper| helper + 1),
            began_at,
            wall_time: began_at.elapsed(),
            cpu_time: thread_cpu_time().saturating_sub(cpu),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn fork(threads: usize) -> Fork {
        let helpers = Helpers::default();
        helpers.set_threads(threads.try_into().unwrap());
        Fork::new(&helpers)
    }

    #[test]
    fn jobs_run_side_by_side_and_answer_in_order() {
        let (fork, barrier) = (fork(4), Barrier::new(4));
        fork.set_recorded(true);
        let squares = fork.map("test", 0..8, |n| (barrier.wait(), n * n).1);
        assert_eq!(squares, [0, 1, 4, 9, 16, 25, 36, 49]);
        let spans = fork.take_spans();
        assert!(spans.iter().map(|span| span.index).eq(0..8));
        let mut lanes = Vec::from_iter(spans.iter().map(|span| span.lane));
        lanes.sort_unstable();
        assert_eq!(lanes, [0, 0, 1, 1, 2, 2, 3, 3]);
    }

    #[test]
    #[should_panic(expected = "broken invariant")]
    fn a_helpers_panic_reaches_the_caller() {
        let barrier = Barrier::new(2);
        fork(2).map("test", 0..2, |_| {
            barrier.wait();
            assert!(rayon_core::current_thread_index().is_none(), "broken invariant");
        });
    }

    #[test]
    fn a_loop_does_not_wait_for_a_helper_that_is_busy_with_another() {
        let (fork, [begun, released]) = (fork(2), [(); 2].map(|()| Barrier::new(3)));
        std::thread::scope(|scope| {
            scope
                .spawn(|| fork.map("slow", 0..2, |_| [&begun, &released].map(Barrier::wait).len()));
            begun.wait();
            assert_eq!(fork.map("quick", 0..3, |job| job), [0, 1, 2]);
            released.wait();
        });
    }
}

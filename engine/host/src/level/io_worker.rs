//! A thread for the file and database work of commands, which must stay off the tick.

use std::sync::mpsc::{self, Receiver};

use loam_jobs::{Mailbox, Pool, Priority, Ticket};

pub(crate) struct IoWorker {
    name: &'static str,
    jobs: Mailbox<()>,
    /// Started with the first job, since most worlds never need it.
    pool: Option<Pool>,
}

impl IoWorker {
    pub(crate) fn new(name: &'static str, jobs_max: usize) -> Self {
        Self { name, jobs: Mailbox::new(jobs_max), pool: None }
    }

    /// Returns the ticket that cancels the job when dropped, and where its result arrives. `None` while too many jobs are under way.
    pub(crate) fn submit<T: Send + 'static>(
        &mut self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<(Ticket, Receiver<T>)> {
        self.collect_finished();
        let (sender, result) = mpsc::channel();
        let pool = self.pool.get_or_insert_with(|| Pool::for_io(self.name));
        let ticket = self.jobs.submit(pool, Priority::Normal, move || _ = sender.send(job()))?;
        Some((ticket, result))
    }

    /// Frees the places of the jobs that have ended.
    pub(super) fn collect_finished(&mut self) {
        while self.jobs.take().is_some() {}
    }

    pub(super) fn wait(&mut self) {
        self.jobs.wait_for_all();
    }
}

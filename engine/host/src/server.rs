//! A host on its own thread, in real time.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::Instant,
};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use loam_net::Listener;
use loam_sim::GameFactory;

use crate::{Host, HostError, Settings, WorldSpec};

/// Console lines that may wait, before the host and again inside it. Past that the sender waits.
const LINES_MAX: usize = 1024;

/// Dropping it saves and stops, like [`stop`](Self::stop), but only logs a failure.
pub struct Server {
    console: Console,
    reports: Receiver<Report>,
    thread: Option<JoinHandle<Result<(), HostError>>>,
}

/// Reaches a server from any thread.
#[derive(Clone)]
pub struct Console {
    lines: Sender<String>,
    orders: Sender<Order>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// The spawn and the force-loaded areas are loaded, and players can join.
    Ready,
    /// One line of an answer to the console.
    Reply(String),
    /// It has stopped, or never started: [`Server::stop`] tells which.
    Stopped,
}

enum Order {
    Pause(bool),
    Stop,
}

impl Server {
    /// Returns at once. The world opens on the server's thread.
    pub fn start(
        games: Arc<dyn GameFactory>,
        world: WorldSpec,
        settings: Settings,
        listener: Box<dyn Listener>,
    ) -> Self {
        let (lines, orders, reports) = (bounded(LINES_MAX), unbounded(), unbounded());
        let run = move || {
            run(Host::open(&*games, &world, settings, listener)?, &lines.1, &orders.1, &reports.0)
        };
        let thread = thread::Builder::new()
            .name("room".to_owned())
            .spawn(run)
            .expect("the system can start a thread");
        Self {
            console: Console { lines: lines.0, orders: orders.0 },
            reports: reports.1,
            thread: Some(thread),
        }
    }

    pub fn console(&self) -> Console {
        self.console.clone()
    }

    /// Never waits.
    pub fn poll(&self) -> Option<Report> {
        self.reports
            .try_recv()
            .map_or_else(|error| error.is_disconnected().then_some(Report::Stopped), Some)
    }

    pub fn wait(&self) -> Report {
        self.reports.recv().unwrap_or(Report::Stopped)
    }

    /// See [`Host::set_paused`].
    pub fn set_paused(&self, is_paused: bool) {
        _ = self.console.orders.send(Order::Pause(is_paused));
    }

    /// Saves, and waits for that.
    pub fn stop(mut self) -> Result<(), HostError> {
        self.join()
    }

    fn join(&mut self) -> Result<(), HostError> {
        self.console.interrupt();
        self.thread.take().map_or(Ok(()), |thread| thread.join().unwrap_or(Err(HostError::Crashed)))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Err(error) = self.join() {
            tracing::error!("{error}");
        }
    }
}

impl Console {
    /// Waits while too many lines are queued. Returns whether the server is still running.
    pub fn submit(&self, line: String) -> bool {
        self.lines.send(line).is_ok()
    }

    /// Makes the server save and stop now, ahead of any commands that are queued.
    pub fn interrupt(&self) {
        _ = self.orders.send(Order::Stop);
    }
}

fn run(
    mut host: Host,
    lines: &Receiver<String>,
    orders: &Receiver<Order>,
    reports: &Sender<Report>,
) -> Result<(), HostError> {
    let start = Instant::now();
    while !host.is_stopping() {
        match orders.recv_deadline(start + host.next_tick_at()) {
            Ok(Order::Pause(is_paused)) => host.set_paused(is_paused),
            Ok(Order::Stop) | Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                let was_ready = host.is_ready();
                lines
                    .try_iter()
                    .take(LINES_MAX.saturating_sub(host.pending_commands()))
                    .for_each(|line| host.submit(&line));
                host.tick(&|| start.elapsed());
                let ready = (host.is_ready() && !was_ready).then_some(Report::Ready);
                for report in
                    ready.into_iter().chain(host.take_replies().into_iter().map(Report::Reply))
                {
                    _ = reports.send(report);
                }
            }
        }
    }
    host.close()
}

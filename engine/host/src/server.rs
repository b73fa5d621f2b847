//! The lobby and each room on a thread of its own, in real time.

use std::{
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use bytes::Bytes;
use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use loam_net::Listener;
use loam_protocol::{Completions, MediaHash};
use loam_sim::GameFactory;
use rustc_hash::FxHashMap;

use crate::{
    HostError, Line, MapRequest, Monitor, OnlinePlayer, Reply, Settings, WorldSpec,
    lobby::{Lobby, Script, ScriptSource, words_of},
    monitor,
};

/// Console lines that may wait, before the host and again inside it. Past that the sender waits.
const LINES_MAX: usize = 1024;
const LOBBY_INTERVAL: Duration = Duration::from_millis(20);
/// A room that is too busy to answer in this time offers no completions.
const COMPLETION_TIMEOUT: Duration = Duration::from_secs(2);

/// A running server. Dropping it saves and stops, like [`stop`](Self::stop), but only logs a failure.
pub struct Server {
    console: Console,
    reports: Receiver<Report>,
    monitor: Monitor,
    thread: Option<JoinHandle<Result<(), HostError>>>,
}

/// Reaches a server from any thread.
#[derive(Clone)]
pub struct Console {
    lines: Sender<String>,
    controls: Sender<Control>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// The spawn and the force-loaded areas are loaded, and players can join.
    Ready,
    Reply(Reply),
    /// The server has stopped, or never started: [`Server::stop`] tells which.
    Stopped,
}

/// What other threads ask of the lobby's.
enum Control {
    Pause(bool),
    OpenToFriends(Box<dyn Listener>),
    Run(Script),
    Complete(String, Sender<Completions>),
    Media(Sender<FxHashMap<MediaHash, Bytes>>),
    Players(Sender<Vec<OnlinePlayer>>),
    Map(MapRequest),
    Ping(Sender<()>),
    Stop,
}

impl Server {
    /// Returns at once. The world opens on its room's thread.
    pub fn start(
        games: Arc<dyn GameFactory>,
        world: WorldSpec,
        settings: Settings,
        listener: Box<dyn Listener>,
    ) -> Self {
        let (lines, controls, reports) = (bounded(LINES_MAX), unbounded(), unbounded());
        let monitor = Monitor::default();
        let watched = monitor.clone();
        let run = move || {
            watched.watch_this_thread("the lobby".to_owned());
            let start = Instant::now();
            run(
                Lobby::open(games, &world, settings, listener, watched, Some(start))?,
                start,
                &lines.1,
                &controls.1,
                &reports.0,
            )
        };
        let thread = thread::Builder::new()
            .name("lobby".to_owned())
            .spawn(run)
            .expect("the system can start a thread");
        Self {
            console: Console { lines: lines.0, controls: controls.0 },
            reports: reports.1,
            monitor,
            thread: Some(thread),
        }
    }

    pub fn console(&self) -> Console {
        self.console.clone()
    }

    pub fn monitor(&self) -> Monitor {
        self.monitor.clone()
    }

    /// The next report, if there is one. Never waits.
    pub fn poll(&self) -> Option<Report> {
        self.reports
            .try_recv()
            .map_or_else(|error| error.is_disconnected().then_some(Report::Stopped), Some)
    }

    pub fn wait(&self) -> Report {
        self.reports.recv().unwrap_or(Report::Stopped)
    }

    /// See [`Host::set_paused`](crate::Host::set_paused).
    pub fn set_paused(&self, is_paused: bool) {
        _ = self.console.controls.send(Control::Pause(is_paused));
    }

    /// The files of the world that was opened last, so that a client in this process need not download them.
    pub fn media(&self) -> FxHashMap<MediaHash, Bytes> {
        let (answer, answered) = bounded(1);
        _ = self.console.controls.send(Control::Media(answer));
        answered.recv().unwrap_or_default()
    }

    /// Also takes connections from this listener.
    pub fn open_to_friends(&self, listener: Box<dyn Listener>) {
        _ = self.console.controls.send(Control::OpenToFriends(listener));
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

    /// Runs commands with the console's rights, between its own, and beginning in the main room.
    /// There is one answer for each, up to the first that fails, or until the server stops.
    pub fn run(&self, lines: Vec<String>) -> impl Iterator<Item = Reply> + use<> {
        self.run_script(ScriptSource::Shell, lines).map(words_of)
    }

    /// As [`run`](Self::run), with what each line was translated from. Only the last command is logged.
    pub fn run_for_program(
        &self,
        lines: Vec<String>,
    ) -> impl Iterator<Item = Result<Vec<Line>, Vec<Line>>> + use<> {
        self.run_script(ScriptSource::Api, lines)
    }

    fn run_script(
        &self,
        source: ScriptSource,
        lines: Vec<String>,
    ) -> impl Iterator<Item = Result<Vec<Line>, Vec<Line>>> + use<> {
        let (answers, answered) = unbounded();
        _ = self.controls.send(Control::Run(Script { source, lines: lines.into(), answers }));
        answered.into_iter()
    }

    /// What could stand in place of the line's last word. Waits for the next tick.
    pub fn complete(&self, line: &str) -> Completions {
        let (answer, answered) = bounded(1);
        _ = self.controls.send(Control::Complete(line.to_owned(), answer));
        answered.recv_timeout(COMPLETION_TIMEOUT).unwrap_or_default()
    }

    /// `None` if the server has stopped.
    pub fn players(&self) -> Option<Vec<OnlinePlayer>> {
        let (answer, answered) = bounded(1);
        _ = self.controls.send(Control::Players(answer));
        answered.recv().ok()
    }

    pub fn ask_for_map(&self, request: MapRequest) {
        _ = self.controls.send(Control::Map(request));
    }

    /// Whether the server has begun to stop. If so, this returns only once it has saved, or failed to.
    pub fn is_stopping(&self) -> bool {
        let (answer, answered) = bounded(1);
        _ = self.controls.send(Control::Ping(answer));
        answered.recv().is_err()
    }

    /// Makes the server save and stop now, ahead of any commands that are queued.
    pub fn interrupt(&self) {
        _ = self.controls.send(Control::Stop);
    }
}

fn run(
    mut lobby: Lobby,
    start: Instant,
    lines: &Receiver<String>,
    controls: &Receiver<Control>,
    reports: &Sender<Report>,
) -> Result<(), HostError> {
    let mut due_at = start;
    while !lobby.is_stopping() {
        match controls.recv_deadline(due_at) {
            Ok(Control::Pause(is_paused)) => lobby.set_paused(is_paused),
            Ok(Control::OpenToFriends(listener)) => lobby.open_to_friends(listener),
            Ok(Control::Run(script)) => lobby.submit_script(script),
            Ok(Control::Complete(line, answer)) => lobby.complete(line, answer),
            Ok(Control::Media(answer)) => _ = answer.send(lobby.media()),
            Ok(Control::Players(answer)) => _ = answer.send(lobby.online_players()),
            Ok(Control::Map(request)) => lobby.ask_for_map(request),
            Ok(Control::Ping(answer)) => _ = answer.send(()),
            Ok(Control::Stop) | Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                due_at = Instant::now() + LOBBY_INTERVAL;
                let was_ready = lobby.is_ready();
                let room = LINES_MAX.saturating_sub(lobby.pending_commands());
                for line in lines.try_iter().take(room) {
                    lobby.submit(&line);
                }
                lobby.receive_from_rooms();
                lobby.take_failure()?;
                lobby.tick(start.elapsed());
                monitor::rest();
                let ready = (lobby.is_ready() && !was_ready).then_some(Report::Ready);
                for report in
                    ready.into_iter().chain(lobby.take_replies().into_iter().map(Report::Reply))
                {
                    _ = reports.send(report);
                }
            }
        }
    }
    lobby.close()
}

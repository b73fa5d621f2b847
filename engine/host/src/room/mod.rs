//! A room: the people in it, and the world that they are in, which travel replaces.
//!
//! It takes [`Order`]s from the lobby and sends [`News`] back, and decides nothing about who may
//! do what.

mod destination;
mod figures;
mod handle;
mod post;
mod reload;
mod replay;
mod travel;
mod visitor;

use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use crossbeam::channel::{Receiver, Sender, TryRecvError};
use loam_formats::Recording;
use loam_jobs::{Mailbox, Pool};
use loam_protocol::{Epoch, Event, Text};
use loam_sim::{EndReason, GameFactory, PlayerRecord};
use loam_store::{Deletion, StoreError, Templates};

pub(crate) use self::{
    destination::{Destination, Purpose, is_same_folder},
    handle::RoomHandle,
    post::{Asker, MemberId, News, Order, Post, Stay},
};
use self::{
    destination::{Offer, Prepared},
    reload::Reloader,
    travel::{Preload, Travel},
    visitor::{JOINS_PER_TICK_MAX, Visitor},
};
use crate::{
    HostError, Monitor, Settings, TickTotals,
    level::{Level, Source},
    monitor,
};

/// An empty room with nothing to do goes on for this many ticks, so that what was set going settles.
const LINGER_TICKS: u32 = 400;
/// With no world yet, a room only waits for its worker, and looks this often.
const OPENING_INTERVAL: Duration = Duration::from_millis(5);
/// Replays that one room makes at a time. Further ones are refused.
const REPLAYS_MAX: usize = 4;

/// What all rooms of a server share.
pub(crate) struct Commons {
    pub(crate) games: Arc<dyn GameFactory>,
    pub(crate) monitor: Monitor,
    pub(crate) templates: Templates,
}

pub(crate) struct Room {
    commons: Arc<Commons>,
    settings: Arc<Settings>,
    orders: Receiver<Order>,
    post: Post,
    visitors: BTreeMap<MemberId, Visitor>,
    current: Option<Current>,
    stay: Stay,
    travel: Option<Travel>,
    preload: Option<Preload>,
    reloader: Reloader,
    last_serial: u64,
    /// With the folder of its world, if that was a lasting one.
    last_recording: Option<(Arc<Recording>, Option<PathBuf>)>,
    deletions: Vec<Deletion>,
    /// The console's lines, while there is no world to take them.
    held_commands: VecDeque<String>,
    /// A save point that a backup waits for, in which world, and whom to tell if it fails.
    owed_save: Option<(Stay, u64, Sender<String>)>,
    /// 0 while it is suspended.
    ticks_left: u32,
    is_paused: bool,
    tick_totals: TickTotals,
    figures_due_at: Duration,
    /// `Some` once it has closed.
    outcome: Option<Result<(), HostError>>,
    openings: Mailbox<(u64, Result<Prepared, HostError>)>,
    records: Mailbox<(MemberId, Epoch, Result<Option<PlayerRecord>, StoreError>)>,
    replays: Mailbox<News>,
    worker: Pool,
}

struct Current {
    level: Level,
    dir: PathBuf,
    mode: String,
    offer: Arc<Offer>,
}

impl Room {
    fn new(
        commons: Arc<Commons>,
        settings: Arc<Settings>,
        orders: Receiver<Order>,
        post: Post,
    ) -> Self {
        Self {
            commons,
            settings,
            orders,
            post,
            visitors: BTreeMap::new(),
            current: None,
            stay: Stay::default(),
            travel: None,
            preload: None,
            reloader: Reloader::new(),
            last_serial: 0,
            last_recording: None,
            deletions: Vec::new(),
            held_commands: VecDeque::new(),
            owed_save: None,
            ticks_left: LINGER_TICKS,
            is_paused: false,
            tick_totals: TickTotals::default(),
            figures_due_at: Duration::ZERO,
            outcome: None,
            openings: Mailbox::new(1),
            records: Mailbox::new(JOINS_PER_TICK_MAX),
            replays: Mailbox::new(REPLAYS_MAX),
            worker: Pool::for_io("errands"),
        }
    }

    fn tick(&mut self, clock: &dyn Fn() -> Duration) {
        let now = clock();
        monitor::enter("orders");
        self.take_orders(clock);
        if self.is_suspended() || self.outcome.is_some() {
            return;
        }
        monitor::enter("travel");
        self.advance_travel(clock);
        monitor::enter("reload");
        self.advance_reload();
        monitor::enter("receive");
        self.attend_to_visitors(now);
        std::iter::from_fn(|| self.replays.take()).for_each(|news| self.post.send(news));
        if let Some(Current { level, .. }) = &mut self.current {
            level.is_paused = self.is_paused;
            self.held_commands.drain(..).for_each(|line| level.submit(Source::Console, &line));
            level.tick(now, clock);
            if let Some(result) = level.sim.take_match_result() {
                self.post.send(News::MatchOver(self.stay, result));
            }
        }
        self.settle_owed_save();
        monitor::enter("flush");
        self.visitors.values().for_each(|visitor| visitor.line.flush());
        monitor::enter("suspend");
        self.count_idleness();
        self.report_figures(now);
    }

    /// `None` while it is suspended, until an order comes.
    fn due_at(&self, now: Duration) -> Option<Duration> {
        let due_at =
            self.current.as_ref().map_or(now + OPENING_INTERVAL, |it| it.level.pacer.due_at);
        (!self.is_suspended()).then_some(due_at)
    }

    fn is_suspended(&self) -> bool {
        self.ticks_left == 0
    }

    /// For tools and tests that reach into the world, which then keeps running.
    pub(crate) fn level(&mut self, now: Duration) -> Option<&mut Level> {
        self.wake(now);
        self.current.as_mut().map(|current| &mut current.level)
    }

    pub(crate) fn peek(&self) -> Option<&Level> {
        self.current.as_ref().map(|current| &current.level)
    }

    pub(crate) fn owes_a_save(&self) -> bool {
        self.owed_save.is_some() || !self.orders.is_empty()
    }

    fn settle_owed_save(&mut self) -> Option<()> {
        let &(stay, number, _) = self.owed_save.as_ref()?;
        // A world is left only once it has been saved.
        let level = self.peek().filter(|_| stay == self.stay);
        let outcome = level.map_or(Some(Ok(())), |level| level.saver().outcome(number))?;
        self.owed_save.take()?.2.try_send(outcome.err()?).ok()
    }

    fn wait_for_workers(&mut self) {
        self.openings.wait_for_all();
        self.records.wait_for_all();
        self.replays.wait_for_all();
        self.reloader.wait();
        if let Some(current) = &mut self.current {
            current.level.wait_for_workers();
        }
    }

    fn wake(&mut self, now: Duration) {
        if std::mem::replace(&mut self.ticks_left, LINGER_TICKS) == 0 {
            if let Some(current) = &mut self.current {
                current.level.pacer.resume(now);
            }
            self.post.send(News::Suspended(false));
        }
    }

    fn count_idleness(&mut self) {
        let is_busy = !self.visitors.is_empty()
            || self.travel.is_some()
            || self.preload.as_ref().is_some_and(Preload::is_under_way)
            || self.owed_save.is_some()
            || self.reloader.is_busy()
            || !self.replays.is_idle();
        let idle = self.current.as_mut().filter(|it| !is_busy && !it.level.has_errands());
        self.ticks_left = match idle {
            Some(_) if self.ticks_left > 1 => self.ticks_left - 1,
            Some(Current { level, .. }) => {
                if level.suspend() {
                    0
                } else {
                    LINGER_TICKS
                }
            }
            None => LINGER_TICKS,
        };
        if self.is_suspended() {
            self.preload = None;
            self.post.send(News::Suspended(true));
        }
    }

    fn take_orders(&mut self, clock: &dyn Fn() -> Duration) {
        while self.outcome.is_none() {
            match self.orders.try_recv() {
                Ok(order) => {
                    if order.wakes_the_room() {
                        self.wake(clock());
                    }
                    self.obey(order, clock);
                }
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => {
                    self.close(Asker::Timer(self.post.room), EndReason::Shutdown)
                }
            }
        }
    }

    fn obey(&mut self, order: Order, clock: &dyn Fn() -> Duration) {
        let is_awake = !self.is_suspended();
        let level = self.current.as_mut().map(|it| &mut it.level).filter(|it| it.is_playing());
        match (order, level) {
            (Order::Admit(id, line, name), _) => {
                _ = self.visitors.insert(id, Visitor::new(line, name))
            }
            (Order::Cast(stay, id, role, privileges), _) if stay == self.stay => {
                _ = self.cast(id, role, privileges)
            }
            (Order::Release(id), _) => _ = self.release(id),
            (Order::StartMatch(stay), Some(level)) if stay == self.stay => {
                level.restart_recording();
                level.sim.start_match();
            }
            (Order::Computers(stay, seatings), Some(level)) if stay == self.stay => {
                level.set_computers(&seatings)
            }
            (Order::Command(None, line), _) => self.held_commands.push_back(line),
            (Order::Command(Some(id), line), level) => match level
                .zip(self.visitors.get(&id).and_then(Visitor::entity))
            {
                Some((level, entity)) => level.submit(Source::Player(entity), &line),
                None => self.post.answer(Asker::Typed(id), Err(Text::key("command-needs-world"))),
            },
            (Order::Record(kind, text), Some(level)) if is_awake => {
                level.record_event(&Event::Chat(kind, text))
            }
            (Order::Travel(asker, destination), _) => self.set_out(asker, destination, clock),
            (Order::Preload(asker, destination), _) => self.preload(Some(asker), destination),
            (Order::Replay { asker, of_last_map, own_worlds, file }, _) => {
                if let Err(reason) = self.make_replay(asker, of_last_map, own_worlds, file) {
                    self.post.answer(asker, Err(reason));
                }
            }
            (Order::Complete(line, answer), level) => {
                _ = answer.send(level.map(|it| it.complete(None, &line)).unwrap_or_default())
            }
            (Order::Reload(settings, asker), _) => {
                self.reloader.ask(asker);
                let old = std::mem::replace(&mut self.settings, settings);
                if let Some(it) = &mut self.current {
                    it.level.reload(&old, &self.settings);
                }
            }
            // Any other world is a throwaway, has been saved, or has not been played in.
            (Order::Save(failure), level) => {
                let kept = level.filter(|it| is_awake && !it.saver().store().is_throwaway());
                self.owed_save = kept.map(|level| (self.stay, level.request_save(), failure));
            }
            (Order::Forget(deletions), _) => {
                if let Some(current) = &mut self.current {
                    current.level.forget_accounts(&deletions);
                }
                self.deletions.extend(deletions);
            }
            (Order::CallOff, level) => {
                if let Some(level) = level {
                    level.call_off(Source::Console);
                }
                for _ in self.held_commands.drain(..) {
                    self.post.answer(Asker::Console, Err(Text::key("command-cancelled")));
                }
            }
            (Order::Pause(is_paused), _) => self.is_paused = is_paused,
            (Order::Close(asker, reason), _) => self.close(asker, reason),
            // These were meant for a world that is gone.
            (
                Order::Cast(..) | Order::StartMatch(_) | Order::Computers(..) | Order::Record(..),
                _,
            ) => {}
        }
    }

    /// Unless the server is stopping, a world that cannot be saved keeps its room open.
    fn close(&mut self, asker: Asker, reason: EndReason) {
        monitor::enter("close");
        let world = self.peek().map(|level| level.name().to_owned()).unwrap_or_default();
        self.end_play(reason, &world);
        let saved = match &mut self.current {
            Some(current) if reason == EndReason::Shutdown => {
                current.level.save_and_wait().map_err(HostError::Unsaved)
            }
            _ => self.save_or_play_on(),
        };
        match saved {
            Err(cause) if reason != EndReason::Shutdown => {
                self.post.send(News::StaysOpen(asker, cause))
            }
            outcome => self.outcome = Some(outcome),
        }
    }

    fn end_play(&mut self, reason: EndReason, next_world: &str) {
        if let Some(current) = &mut self.current {
            current.level.end_play(reason);
        }
        if reason != EndReason::Shutdown {
            self.visitors.values_mut().for_each(|visitor| visitor.step_outside(next_world));
            self.visitors.values().for_each(|visitor| visitor.line.flush());
        }
        // Reads under way hold the world open.
        self.records.wait_for_all();
    }

    /// After play has ended. If saving fails, play begins again and everybody is brought back.
    fn save_or_play_on(&mut self) -> Result<(), HostError> {
        let Some(Current { level, .. }) = &mut self.current else { return Ok(()) };
        level.save_and_wait().map_err(HostError::Unsaved).inspect_err(|_| level.begin_play())
    }
}

//! How a network thread sleeps until it has a message, a packet or a deadline.

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use mio::{Events, Poll, Registry, Token, Waker};

const WAKER: Token = Token(usize::MAX);
const EVENTS_MAX: usize = 256;

/// The senders' side. A message costs a system call only if the thread is asleep.
pub(super) struct Inbox<T> {
    queue: Mutex<Queue<T>>,
    waker: Waker,
}

struct Queue<T> {
    messages: Vec<T>,
    is_asleep: bool,
}

/// The thread's side.
pub(super) struct Waiter<T> {
    inbox: Arc<Inbox<T>>,
    poll: Poll,
    events: Events,
}

impl<T> Inbox<T> {
    pub(super) fn push(&self, message: T) {
        self.push_if_below(usize::MAX, message);
    }

    /// Drops the message if `limit` others are waiting.
    pub(super) fn push_if_below(&self, limit: usize, message: T) {
        let mut queue = self.queue();
        if queue.messages.len() < limit {
            queue.messages.push(message);
        }
        if std::mem::take(&mut queue.is_asleep) {
            drop(queue);
            // This fails only once the thread has ended.
            _ = self.waker.wake();
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue<T>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Waiter<T> {
    pub(super) fn new() -> io::Result<Self> {
        let poll = Poll::new()?;
        let waker = Waker::new(poll.registry(), WAKER)?;
        let queue = Mutex::new(Queue { messages: Vec::new(), is_asleep: false });
        let inbox = Arc::new(Inbox { queue, waker });
        Ok(Self { inbox, poll, events: Events::with_capacity(EVENTS_MAX) })
    }

    pub(super) fn inbox(&self) -> &Arc<Inbox<T>> {
        &self.inbox
    }

    /// A socket that is registered here ends the wait too.
    pub(super) fn registry(&self) -> &Registry {
        self.poll.registry()
    }

    /// Returns the tokens of the sockets that have become readable.
    pub(super) fn wait(&mut self, deadline: Option<Instant>) -> impl Iterator<Item = Token> {
        self.events.clear();
        let mut queue = self.inbox.queue();
        if queue.messages.is_empty() {
            queue.is_asleep = true;
            drop(queue);
            let timeout = deadline.map(|at| at.saturating_duration_since(Instant::now()));
            // An interrupted wait is only a short one.
            _ = self.poll.poll(&mut self.events, timeout);
            self.inbox.queue().is_asleep = false;
        }
        self.events.iter().map(|event| event.token()).filter(|&token| token != WAKER)
    }

    /// Swaps the waiting messages with an empty list, so that both keep their memory.
    pub(super) fn take(&self, empty: &mut Vec<T>) {
        std::mem::swap(&mut self.inbox.queue().messages, empty);
    }
}

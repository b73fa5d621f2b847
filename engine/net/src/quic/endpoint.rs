//! One socket, and the threads that run its connections.
//!
//! The first thread also receives, and routes each packet by its connection id, so a client may change
//! its address. Further threads are started as connections come.

use std::{
    io,
    net::SocketAddr,
    num::NonZeroUsize,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::{self, JoinHandle},
    time::Instant,
};

use quinn_proto::{
    ClientConfig, ConnectError, Connection, ConnectionEvent, ConnectionHandle, DatagramEvent,
    EcnCodepoint, EndpointEvent, Incoming, ServerConfig,
};
use quinn_udp::RecvMeta;

use super::{
    inbox::{Inbox, Waiter},
    session::{OnHandshake, Session},
    shard::{self, Order, Shard},
    socket::{ReadBuffer, Socket},
};

/// After so many reads, what has come is handled first.
const READS_PER_ROUND_MAX: usize = 32;
/// A shard that is this far behind loses further packets.
const WAITING_ORDERS_MAX: usize = 16_384;
/// Servers are known by their key, so the name in the handshake is always the same.
const SERVER_NAME: &str = "loam";

/// How an endpoint's connections are spread over threads.
#[derive(Clone, Copy)]
pub(super) struct Sharding {
    pub(super) threads_max: usize,
    /// Another thread is started once each has this many.
    pub(super) connections_per_thread: usize,
}

impl Default for Sharding {
    /// Transport takes less than a quarter of a server's time.
    fn default() -> Self {
        let processors = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { threads_max: processors.div_ceil(4), connections_per_thread: 256 }
    }
}

/// What a server's endpoint has beyond a client's.
pub(super) struct Acceptor {
    pub(super) config: ServerConfig,
    pub(super) decide: Decide,
}

pub(super) enum Decision {
    Accept(OnHandshake),
    /// The client must first prove that it receives at its address.
    Retry,
    Refuse,
}

/// Dropping it closes its connections, and waits until the other sides have been told.
pub(super) struct Endpoint(Arc<Shared>);

pub(super) struct Shared {
    socket: Socket,
    router: Mutex<Router>,
    sharding: Sharding,
    message_bytes_max: usize,
    is_server: bool,
}

type Decide = Box<dyn FnMut(&Incoming) -> Decision + Send>;

struct Router {
    quic: quinn_proto::Endpoint,
    decide: Option<Decide>,
    shards: Vec<ShardHandle>,
    /// By connection handle.
    shard_of: Vec<usize>,
    is_stopping: bool,
    response: Vec<u8>,
}

struct ShardHandle {
    inbox: Arc<Inbox<Order>>,
    connections: usize,
    thread: Option<JoinHandle<()>>,
}

impl Endpoint {
    /// A peer that sends a message longer than `message_bytes_max` is disconnected.
    pub(super) fn bind(
        address: SocketAddr,
        acceptor: Option<Acceptor>,
        sharding: Sharding,
        message_bytes_max: usize,
    ) -> io::Result<Self> {
        let waiter = Waiter::new()?;
        let socket = Socket::bind(address, waiter.registry())?;
        let (config, decide) = acceptor.map(|it| (Arc::new(it.config), it.decide)).unzip();
        let is_server = config.is_some();
        let router = Mutex::new(Router {
            quic: quinn_proto::Endpoint::new(Arc::default(), config, !socket.may_fragment(), None),
            decide,
            shards: Vec::new(),
            shard_of: Vec::new(),
            is_stopping: false,
            response: Vec::new(),
        });
        let shared = Arc::new(Shared { socket, router, sharding, message_bytes_max, is_server });
        shared.start_shard(&mut shared.router(), waiter)?;
        Ok(Self(shared))
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.0.socket.address()
    }

    /// A handle for other threads, which does not keep the endpoint running.
    pub(super) fn shared(&self) -> Arc<Shared> {
        Arc::clone(&self.0)
    }

    #[cfg(test)]
    pub(super) fn connections_by_thread(&self) -> Vec<usize> {
        self.0.router().shards.iter().map(|shard| shard.connections).collect()
    }
}

impl Drop for Endpoint {
    fn drop(&mut self) {
        let mut router = self.0.router();
        router.is_stopping = true;
        let take = |shard: &mut ShardHandle| (Arc::clone(&shard.inbox), shard.thread.take());
        let mut first = Vec::from_iter(router.shards.iter_mut().map(take));
        drop(router);
        // The first receives for the others, so it stops last.
        for group in [first.split_off(1), first] {
            for (inbox, _) in &group {
                inbox.push(Order::Stop);
            }
            for (_, thread) in group {
                _ = thread.map(JoinHandle::join);
            }
        }
    }
}

impl Shared {
    pub(super) fn connect(
        self: &Arc<Self>,
        config: ClientConfig,
        target: SocketAddr,
        on_end: OnHandshake,
    ) -> Result<(), ConnectError> {
        let target = match (self.socket.address(), target) {
            (SocketAddr::V6(_), SocketAddr::V4(v4)) => (v4.ip().to_ipv6_mapped(), v4.port()).into(),
            (SocketAddr::V4(_), SocketAddr::V6(_)) => {
                return Err(ConnectError::InvalidRemoteAddress(target));
            }
            _ => target,
        };
        let mut router = self.router();
        if router.is_stopping {
            return Err(ConnectError::EndpointStopping);
        }
        let connection = router.quic.connect(Instant::now(), config, target, SERVER_NAME)?;
        self.adopt(&mut router, connection, on_end);
        Ok(())
    }

    fn router(&self) -> MutexGuard<'_, Router> {
        self.router.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_shard(self: &Arc<Self>, router: &mut Router, waiter: Waiter<Order>) -> io::Result<()> {
        let (shared, index, inbox) = (self.clone(), router.shards.len(), waiter.inbox().clone());
        let run = move || shared.run(Shard::new(waiter), (index == 0).then(ReadBuffer::new));
        let thread = thread::Builder::new().name(format!("net-{index}")).spawn(run)?;
        router.shards.push(ShardHandle { inbox, connections: 0, thread: Some(thread) });
        Ok(())
    }

    /// Only the thread that receives has a buffer.
    fn run(self: &Arc<Self>, mut shard: Shard, mut buffer: Option<ReadBuffer>) {
        // When cores are short, the tick comes first.
        if self.is_server {
            loam_jobs::lower_thread_priority();
        }
        while !shard.has_stopped() {
            let has_more = buffer.as_mut().is_some_and(|buffer| self.receive(buffer));
            shard.work(&self.socket, |handle, event| self.router().report(handle, event));
            if !has_more && !shard.has_stopped() {
                shard.wait();
            }
        }
    }

    /// Returns whether more packets may be waiting.
    fn receive(self: &Arc<Self>, buffer: &mut ReadBuffer) -> bool {
        (0..READS_PER_ROUND_MAX).all(|_| {
            let mut locked = None;
            self.socket.receive(buffer, |meta, packet| {
                let (router, now) = locked.get_or_insert_with(|| (self.router(), Instant::now()));
                self.route(router, *now, meta, packet);
            })
        })
    }

    fn route(self: &Arc<Self>, router: &mut Router, now: Instant, meta: &RecvMeta, packet: &[u8]) {
        let ecn = meta.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8));
        let Router { quic, response, .. } = router;
        match quic.handle(now, meta.addr, meta.dst_ip, ecn, packet.into(), response) {
            Some(DatagramEvent::ConnectionEvent(handle, event)) => {
                let inbox = &router.shards[router.shard_of[handle.0]].inbox;
                inbox.push_if_below(WAITING_ORDERS_MAX, Order::Packet(handle, event, packet.len()));
            }
            Some(DatagramEvent::NewConnection(incoming)) => self.answer(router, now, incoming),
            Some(DatagramEvent::Response(transmit)) => self.socket.send(&transmit, response),
            None => {}
        }
    }

    fn answer(self: &Arc<Self>, router: &mut Router, now: Instant, incoming: Incoming) {
        let Router { quic, decide, response, is_stopping, .. } = router;
        let decide = decide.as_mut().filter(|_| !*is_stopping);
        let transmit = match decide.map_or(Decision::Refuse, |decide| decide(&incoming)) {
            Decision::Accept(on_end) => match quic.accept(incoming, now, response, None) {
                Ok(connection) => return self.adopt(router, connection, on_end),
                Err(error) => error.response,
            },
            Decision::Retry => match quic.retry(incoming, response) {
                Ok(transmit) => Some(transmit),
                Err(error) => Some(quic.refuse(error.into_incoming(), response)),
            },
            Decision::Refuse => Some(quic.refuse(incoming, response)),
        };
        if let Some(transmit) = transmit {
            self.socket.send(&transmit, response);
        }
    }

    /// Gives a new connection to the thread that has the fewest.
    fn adopt(
        self: &Arc<Self>,
        router: &mut Router,
        (handle, connection): (ConnectionHandle, Connection),
        on_end: OnHandshake,
    ) {
        let Sharding { threads_max, connections_per_thread } = self.sharding;
        if router.shards.len() < threads_max
            && router.shards.iter().all(|shard| shard.connections >= connections_per_thread)
            && let Err(cause) = Waiter::new().and_then(|waiter| self.start_shard(router, waiter))
        {
            tracing::warn!("cannot start another network thread: {cause}");
        }
        let indices = 0..router.shards.len();
        let index = indices.min_by_key(|&index| router.shards[index].connections).unwrap_or(0);
        router.shard_of.resize(router.shard_of.len().max(handle.0 + 1), 0);
        router.shard_of[handle.0] = index;
        let shard = &mut router.shards[index];
        shard.connections += 1;
        let waker = shard::waker(&shard.inbox, handle);
        let session = Session::new(connection, on_end, waker, self.message_bytes_max);
        shard.inbox.push(Order::Adopt(handle, Box::new(session)));
    }
}

impl Router {
    fn report(
        &mut self,
        handle: ConnectionHandle,
        event: EndpointEvent,
    ) -> Option<ConnectionEvent> {
        if event.is_drained() {
            self.shards[self.shard_of[handle.0]].connections -= 1;
        }
        self.quic.handle_event(handle, event)
    }
}

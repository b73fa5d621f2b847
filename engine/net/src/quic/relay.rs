//! A bad link for real connections: a UDP relay on this machine that delays, drops and throttles.

use std::{
    collections::VecDeque,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use mio::{Interest, Token, net::UdpSocket};

use super::{
    NetError,
    inbox::{Inbox, Waiter},
};
use crate::Conditions;

/// As in a router, a packet that would wait longer than this for its turn is dropped.
const QUEUE_TIME_MAX: Duration = Duration::from_millis(200);
const PACKET_BYTES_MAX: usize = 2048;

/// Runs relays. Any number of links share its thread, and dropping it cuts them all.
pub struct Relay(Arc<Inbox<Option<BadLink>>>);

struct BadLink {
    socket: UdpSocket,
    server: SocketAddr,
    client: Option<SocketAddr>,
    conditions: Conditions,
    rng: fastrand::Rng,
    up: Lane,
    down: Lane,
}

/// One direction of a link.
struct Lane {
    /// Each packet with the time at which it arrives.
    in_flight: VecDeque<(Instant, Vec<u8>)>,
    free_at: Instant,
}

impl Relay {
    pub fn start() -> Result<Self, NetError> {
        let waiter = Waiter::new().map_err(NetError::setup)?;
        let inbox = Arc::clone(waiter.inbox());
        let builder = thread::Builder::new().name("relay".to_owned());
        builder.spawn(move || run(waiter)).map_err(NetError::setup)?;
        Ok(Self(inbox))
    }

    /// Opens a relay to `server`, and returns the address that one client on this machine can dial
    /// instead. The loss applies to every packet, and `seed` decides which are lost.
    pub fn open(
        &self,
        server: SocketAddr,
        conditions: Conditions,
        seed: u64,
    ) -> io::Result<SocketAddr> {
        let (loopback, any) = match server {
            SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into()),
            SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST.into(), Ipv6Addr::UNSPECIFIED.into()),
        };
        let ip = if server.ip().is_loopback() { loopback } else { any };
        let socket = UdpSocket::bind(SocketAddr::new(ip, 0))?;
        let address = SocketAddr::new(loopback, socket.local_addr()?.port());
        let [up, down] =
            [(); 2].map(|()| Lane { in_flight: VecDeque::new(), free_at: Instant::now() });
        let rng = fastrand::Rng::with_seed(seed);
        self.0.push(Some(BadLink { socket, server, client: None, conditions, rng, up, down }));
        Ok(address)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.0.push(None);
    }
}

/// Runs until it is sent `None`.
fn run(mut waiter: Waiter<Option<BadLink>>) {
    let (mut links, mut new_links) = (Vec::<BadLink>::new(), Vec::new());
    loop {
        let due_at = links.iter_mut().filter_map(BadLink::send_due).min();
        for Token(index) in waiter.wait(due_at) {
            links[index].receive();
        }
        waiter.take(&mut new_links);
        for link in new_links.drain(..) {
            let Some(mut link) = link else { return };
            match waiter.registry().register(
                &mut link.socket,
                Token(links.len()),
                Interest::READABLE,
            ) {
                Ok(()) => links.push(link),
                Err(cause) => tracing::warn!("cannot open a relay: {cause}"),
            }
        }
    }
}

impl BadLink {
    fn receive(&mut self) {
        let mut packet = [0; PACKET_BYTES_MAX];
        loop {
            let (length, from) = match self.socket.recv_from(&mut packet) {
                Ok(received) => received,
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => return,
                Err(_) => continue,
            };
            if from != self.server && from.ip().is_loopback() {
                self.client = Some(from);
            }
            if (from == self.server || Some(from) == self.client)
                && self.rng.u8(0..100) >= self.conditions.datagram_loss_percent
            {
                let lane = if from == self.server { &mut self.down } else { &mut self.up };
                lane.push(&packet[..length], self.conditions);
            }
        }
    }

    /// Returns when the next packet is due.
    fn send_due(&mut self) -> Option<Instant> {
        for (lane, to) in [(&mut self.up, Some(self.server)), (&mut self.down, self.client)] {
            while let Some((_, packet)) =
                lane.in_flight.pop_front_if(|(at, _)| *at <= Instant::now())
            {
                // A failure loses a packet, as any network may.
                _ = to.map(|to| self.socket.send_to(&packet, to));
            }
        }
        [&self.up, &self.down].iter().filter_map(|lane| Some(lane.in_flight.front()?.0)).min()
    }
}

impl Lane {
    fn push(&mut self, packet: &[u8], conditions: Conditions) {
        let now = Instant::now();
        if self.free_at <= now + QUEUE_TIME_MAX {
            let sending = |rate: u32| Duration::from_secs(packet.len() as u64) / rate.max(1);
            self.free_at =
                self.free_at.max(now) + conditions.bytes_per_second.map_or(Duration::ZERO, sending);
            self.in_flight.push_back((self.free_at + conditions.delay, packet.to_vec()));
        }
    }
}

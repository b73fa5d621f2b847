//! A bad link for real connections: a UDP relay on this machine that delays, drops and throttles.

use std::{
    collections::VecDeque,
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

use tokio::{net::UdpSocket, time::Instant};

use super::{NetError, endpoint::NetThread};
use crate::Conditions;

/// As in a router, a packet that would wait longer than this for its turn is dropped.
const QUEUE_TIME_MAX: Duration = Duration::from_millis(200);
const PACKET_BYTES_MAX: usize = 2048;

/// Runs relays. Any number of links share its thread, and dropping it cuts them all.
pub struct Relay(NetThread);

/// One direction of a link.
struct Lane {
    /// Each packet with the time at which it arrives.
    in_flight: VecDeque<(Instant, Vec<u8>)>,
    free_at: Instant,
}

impl Relay {
    pub fn start() -> Result<Self, NetError> {
        NetThread::start().map(Self)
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
        let socket = std::net::UdpSocket::bind(SocketAddr::new(
            if server.ip().is_loopback() { loopback } else { any },
            0,
        ))?;
        socket.set_nonblocking(true)?;
        let (address, _inside) =
            (SocketAddr::new(loopback, socket.local_addr()?.port()), self.0.runtime.enter());
        self.0.runtime.spawn(carry(
            UdpSocket::from_std(socket)?,
            server,
            conditions,
            fastrand::Rng::with_seed(seed),
        ));
        Ok(address)
    }
}

async fn carry(
    socket: UdpSocket,
    server: SocketAddr,
    conditions: Conditions,
    mut rng: fastrand::Rng,
) {
    let lane = || Lane { in_flight: VecDeque::new(), free_at: Instant::now() };
    let (mut up, mut down, mut client, mut packet) = (lane(), lane(), None, [0; PACKET_BYTES_MAX]);
    loop {
        let due = [&up, &down].iter().filter_map(|lane| Some(lane.in_flight.front()?.0)).min();
        tokio::select! {
            Ok((length, from)) = socket.recv_from(&mut packet) => {
                if from != server && from.ip().is_loopback() {
                    client = Some(from);
                }
                if (from == server || Some(from) == client) && rng.u8(0..100) >= conditions.datagram_loss_percent {
                    if from == server { &mut down } else { &mut up }.push(&packet[..length], conditions);
                }
            }
            () = tokio::time::sleep_until(due.unwrap_or_else(|| Instant::now() + Duration::from_secs(60))) => {}
        }
        for (lane, to) in [(&mut up, Some(server)), (&mut down, client)] {
            while let Some((_, packet)) =
                lane.in_flight.pop_front_if(|(at, _)| *at <= Instant::now())
            {
                // A failure loses a packet, as any network may.
                _ = to.map(|to| socket.try_send_to(&packet, to));
            }
        }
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

//! A network in memory whose clock moves only when told, with delay, loss and limited bandwidth.

use std::{
    collections::{BTreeMap, VecDeque},
    net::{IpAddr, Ipv4Addr},
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use bytes::Bytes;

use crate::{Channel, CloseReason, Link, Listener, Received};

/// The quality of a link, which is the same in both directions. The default is a perfect link.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    /// The one-way delay. Bulk messages and datagrams take up to twice as long, and so get
    /// reordered.
    pub delay: Duration,
    pub datagram_loss_percent: u8,
    pub bytes_per_second: Option<u32>,
}

/// A simulated network, which is also its own [`Listener`]. Clones share one network.
#[derive(Clone)]
pub struct PretendNetwork(Arc<Mutex<Shared>>);

struct Shared {
    now: Duration,
    rng: fastrand::Rng,
    /// Each connection is two neighbouring wires: wire `n` carries what end `n` sends.
    wires: Vec<Wire>,
    unaccepted: VecDeque<usize>,
}

#[derive(Default)]
struct Wire {
    conditions: Conditions,
    /// The messages in flight, by time of arrival and then by order of sending.
    in_flight: BTreeMap<(Duration, u64), Received>,
    sent: u64,
    /// When all that has been sent will have left.
    free_at: Duration,
    is_closed: bool,
    /// The address of the end that sends.
    address: Option<IpAddr>,
}

struct End {
    network: PretendNetwork,
    index: usize,
}

impl PretendNetwork {
    pub fn new(seed: u64) -> Self {
        let rng = fastrand::Rng::with_seed(seed);
        Self(Arc::new(Mutex::new(Shared {
            now: Duration::ZERO,
            rng,
            wires: Vec::new(),
            unaccepted: VecDeque::new(),
        })))
    }

    pub fn set_time(&self, now: Duration) {
        self.shared().now = now;
    }

    /// The client's end of a new connection from the server's own machine.
    pub fn connect(&self, conditions: Conditions) -> Box<dyn Link> {
        self.connect_from(Ipv4Addr::LOCALHOST.into(), conditions)
    }

    pub fn connect_from(&self, address: IpAddr, conditions: Conditions) -> Box<dyn Link> {
        let mut shared = self.shared();
        let index = shared.wires.len();
        shared.wires.extend([address, Ipv4Addr::LOCALHOST.into()].map(|address| Wire {
            conditions,
            address: Some(address),
            ..Wire::default()
        }));
        shared.unaccepted.push_back(index + 1);
        Box::new(End { network: self.clone(), index })
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Listener for PretendNetwork {
    fn accept(&mut self) -> Option<Box<dyn Link>> {
        let index = self.shared().unaccepted.pop_front()?;
        Some(Box::new(End { network: self.clone(), index }))
    }
}

impl Wire {
    fn put(&mut self, arrival: Duration, item: Received) {
        self.sent += 1;
        self.in_flight.insert((arrival, self.sent), item);
    }
}

impl Link for End {
    fn send(&mut self, channel: Channel, message: Bytes) {
        let Shared { now, rng, wires, .. } = &mut *self.network.shared();
        let wire = &mut wires[self.index];
        let Conditions { delay, datagram_loss_percent, bytes_per_second } = wire.conditions;
        if wire.is_closed || channel == Channel::Datagram && rng.u8(0..100) < datagram_loss_percent
        {
            return;
        }
        let sending = bytes_per_second
            .map_or(Duration::ZERO, |rate| Duration::from_secs(message.len() as u64) / rate);
        wire.free_at = wire.free_at.max(*now) + sending;
        // As in QUIC, datagrams go before whatever is queued.
        let left_at = if channel == Channel::Datagram { *now } else { wire.free_at };
        let detour =
            if channel == Channel::Control { Duration::ZERO } else { delay.mul_f32(rng.f32()) };
        wire.put(left_at + delay + detour, Received::Message(channel, message));
    }

    fn receive(&mut self) -> Option<Received> {
        let Shared { now, wires, .. } = &mut *self.network.shared();
        let wire = &mut wires[self.index ^ 1];
        let item = wire.in_flight.first_entry().filter(|entry| entry.key().0 <= *now)?.remove();
        if matches!(item, Received::Closed(_)) {
            wire.in_flight.clear();
        }
        Some(item)
    }

    fn backlog_bytes(&self) -> usize {
        let shared = self.network.shared();
        let wire = &shared.wires[self.index];
        let rate = f64::from(wire.conditions.bytes_per_second.unwrap_or(0));
        (wire.free_at.saturating_sub(shared.now).as_secs_f64() * rate) as usize
    }

    fn bytes_per_second(&self) -> Option<usize> {
        self.network.shared().wires[self.index].conditions.bytes_per_second.map(|it| it as usize)
    }

    fn close(&mut self, reason: Bytes) {
        let Shared { now, wires, .. } = &mut *self.network.shared();
        let wire = &mut wires[self.index];
        if !std::mem::replace(&mut wire.is_closed, true) {
            wire.put(*now + wire.conditions.delay, Received::Closed(CloseReason::ByPeer(reason)));
        }
    }

    fn remote(&self) -> Option<IpAddr> {
        self.network.shared().wires[self.index ^ 1].address
    }

    fn round_trip(&self) -> Duration {
        self.network.shared().wires[self.index].conditions.delay * 2
    }
}

impl Drop for End {
    fn drop(&mut self) {
        self.close(Bytes::new());
    }
}

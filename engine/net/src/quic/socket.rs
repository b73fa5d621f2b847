//! The UDP socket. One thread receives from it, and any may send.

use std::{
    io::{self, IoSliceMut},
    net::SocketAddr,
    time::Duration,
};

use mio::{Interest, Registry, Token, net::UdpSocket};
use quinn_proto::Transmit;
use quinn_udp::{BATCH_SIZE, EcnCodepoint, RecvMeta, UdpSocketState};
use socket2::{Domain, Protocol, Type};

/// The socket's buffer size. With the usual 208 KiB, hundreds of clients overflow it. The system
/// may grant less.
const BUFFER_BYTES: usize = 4 << 20;
/// The most that one read returns: the system may join one sender's packets.
const READ_BYTES_MAX: usize = 64 << 10;
/// The most packets that are handed to the system as one.
const SEGMENTS_MAX: usize = 10;
/// While the send buffer is full, a packet is tried so often, and is then lost.
const SEND_TRIES_MAX: u32 = 20;
const SEND_RETRY_PERIOD: Duration = Duration::from_millis(1);

pub(super) struct Socket {
    udp: UdpSocket,
    /// `None` where the system lacks the options for batches and congestion marks, as Wine does.
    state: Option<UdpSocketState>,
    address: SocketAddr,
}

pub(super) struct ReadBuffer(Vec<u8>);

impl Socket {
    /// The unspecified IPv6 address accepts IPv4 too.
    pub(super) fn bind(address: SocketAddr, registry: &Registry) -> io::Result<Self> {
        let socket =
            socket2::Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        // Linux grants less than is asked for, but the BSDs refuse.
        _ = socket.set_recv_buffer_size(BUFFER_BYTES);
        _ = socket.set_send_buffer_size(BUFFER_BYTES);
        socket.bind(&address.into())?;
        socket.set_nonblocking(true)?;
        let mut udp = UdpSocket::from_std(socket.into());
        let state = UdpSocketState::new((&udp).into()).ok();
        registry.register(&mut udp, Token(0), Interest::READABLE)?;
        Ok(Self { address: udp.local_addr()?, udp, state })
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(super) fn may_fragment(&self) -> bool {
        self.state.as_ref().is_none_or(UdpSocketState::may_fragment)
    }

    pub(super) fn segments_max(&self) -> usize {
        self.state.as_ref().map_or(1, |it| it.max_gso_segments().min(SEGMENTS_MAX))
    }

    /// Sends what quinn has written to `buffer`, and empties that.
    pub(super) fn send(&self, transmit: &Transmit, buffer: &mut Vec<u8>) {
        let packets = quinn_udp::Transmit {
            destination: transmit.destination,
            ecn: transmit.ecn.and_then(|ecn| EcnCodepoint::from_bits(ecn as u8)),
            contents: &buffer[..transmit.size],
            segment_size: transmit.segment_size,
            src_ip: transmit.src_ip,
        };
        for _ in 0..SEND_TRIES_MAX {
            let sent = match &self.state {
                Some(state) => state.send((&self.udp).into(), &packets),
                None => self.udp.send_to(packets.contents, packets.destination).map(drop),
            };
            if !sent.is_err_and(|it| it.kind() == io::ErrorKind::WouldBlock) {
                break;
            }
            std::thread::sleep(SEND_RETRY_PERIOD);
        }
        buffer.clear();
    }

    /// Reads one batch of packets. Returns whether there may be more.
    pub(super) fn receive(
        &self,
        buffer: &mut ReadBuffer,
        mut take: impl FnMut(&RecvMeta, &[u8]),
    ) -> bool {
        let mut pieces = buffer.0.chunks_mut(READ_BYTES_MAX);
        let mut slices: [_; BATCH_SIZE] =
            std::array::from_fn(|_| IoSliceMut::new(pieces.next().unwrap_or_default()));
        let mut metas = [RecvMeta::default(); BATCH_SIZE];
        let received = match &self.state {
            Some(state) => {
                self.udp.try_io(|| state.recv((&self.udp).into(), &mut slices, &mut metas))
            }
            None => self.udp.recv_from(&mut slices[0]).map(|(length, from)| {
                (metas[0].addr, metas[0].len, metas[0].stride) = (from, length, length);
                1
            }),
        };
        match received {
            Ok(count) => {
                for (meta, slice) in metas.iter().zip(&slices).take(count) {
                    for packet in slice[..meta.len].chunks(meta.stride.max(1)) {
                        take(meta, packet);
                    }
                }
                true
            }
            // Any other error reports one packet that was sent earlier, and anybody can forge that.
            Err(cause) => cause.kind() != io::ErrorKind::WouldBlock,
        }
    }
}

impl ReadBuffer {
    pub(super) fn new() -> Self {
        Self(vec![0; BATCH_SIZE * READ_BYTES_MAX])
    }
}

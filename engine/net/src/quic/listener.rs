//! A server's endpoint.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::{Arc, mpsc},
    time::Instant,
};

use quinn_proto::{Incoming, ServerConfig, crypto::rustls::QuicServerConfig};

use super::{
    NetError, ServerKey,
    config::{ALPN, Peer, crypto, transport},
    endpoint::{Acceptor, Decision, Endpoint, Sharding},
    handshakes::{HandshakeLimiter, Permit, Verdict},
    queues::{QuicLink, pair},
    session::OnHandshake,
};
use crate::{Link, Listener};

const RECEIVE_WINDOW_BYTES: u32 = 512 << 10;

/// Accepts QUIC connections. Dropping it closes every connection that it accepted.
pub struct QuicListener {
    /// A link counts as a handshake until the owner takes it, which bounds this queue.
    accepted: mpsc::Receiver<(QuicLink, Permit)>,
    limiter: HandshakeLimiter,
    endpoint: Endpoint,
}

impl QuicListener {
    /// Listens on one address. A client that sends a message longer than `message_bytes_max` is
    /// disconnected.
    pub fn bind(
        address: SocketAddr,
        key: &ServerKey,
        message_bytes_max: usize,
    ) -> Result<Self, NetError> {
        Self::bind_with(
            HandshakeLimiter::new(IpAddr::is_loopback),
            Sharding::default(),
            (address, Peer::Remote),
            key,
            message_bytes_max,
        )
    }

    /// Listens on a free port of the loopback address, for [`Dialer::connect_own`](crate::Dialer::connect_own).
    pub fn bind_own(key: &ServerKey, message_bytes_max: usize) -> Result<Self, NetError> {
        let limiter = HandshakeLimiter::new(IpAddr::is_loopback);
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        Self::bind_with(limiter, Sharding::default(), (address, Peer::Own), key, message_bytes_max)
    }

    fn bind_with(
        limiter: HandshakeLimiter,
        sharding: Sharding,
        (address, peer): (SocketAddr, Peer),
        key: &ServerKey,
        message_bytes_max: usize,
    ) -> Result<Self, NetError> {
        let failed = |cause: io::Error| match cause.kind() {
            io::ErrorKind::AddrInUse => NetError::PortInUse(address),
            _ => NetError::Bind { address, cause },
        };
        let ((arrivals, accepted), start, counts) =
            (mpsc::channel(), Instant::now(), limiter.clone());
        let decide = move |incoming: &Incoming| {
            let (address, is_validated) =
                (incoming.remote_address(), incoming.remote_address_validated());
            match counts.check(address.ip(), is_validated, start.elapsed()) {
                Verdict::Admit(permit) => Decision::Accept(hand_over(permit, arrivals.clone())),
                Verdict::Retry => Decision::Retry,
                Verdict::Refuse => Decision::Refuse,
            }
        };
        let acceptor = Acceptor { config: server_config(key, peer)?, decide: Box::new(decide) };
        let endpoint = Endpoint::bind(address, Some(acceptor), sharding, message_bytes_max);
        Ok(Self { accepted, limiter, endpoint: endpoint.map_err(failed)? })
    }

    /// Listens on every address: IPv6 and IPv4, or IPv4 alone on a system that has no IPv6.
    pub fn bind_everywhere(
        port: u16,
        key: &ServerKey,
        message_bytes_max: usize,
    ) -> Result<Self, NetError> {
        match Self::bind((Ipv6Addr::UNSPECIFIED, port).into(), key, message_bytes_max) {
            Err(NetError::Bind { .. }) => {
                Self::bind((Ipv4Addr::UNSPECIFIED, port).into(), key, message_bytes_max)
            }
            bound => bound,
        }
    }

    /// The address that is listened on, with the port that the system chose if port 0 was asked
    /// for.
    pub fn address(&self) -> SocketAddr {
        self.endpoint.address()
    }
}

impl Listener for QuicListener {
    fn accept(&mut self) -> Option<Box<dyn Link>> {
        Some(Box::new(self.accepted.try_recv().ok()?.0))
    }

    fn expect_per_address(&mut self, connections_max: u32) {
        self.limiter.set_per_address_max(connections_max);
    }
}

fn server_config(key: &ServerKey, peer: Peer) -> Result<ServerConfig, NetError> {
    let (certificate, private_key) = key.certified()?;
    let mut tls = rustls::ServerConfig::builder_with_provider(crypto())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .and_then(|builder| {
            builder.with_no_client_auth().with_single_cert(vec![certificate], private_key)
        })
        .map_err(NetError::setup)?;
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut config = ServerConfig::with_crypto(Arc::new(
        QuicServerConfig::try_from(tls).map_err(NetError::setup)?,
    ));
    config.transport_config(transport(peer, 1, 0, RECEIVE_WINDOW_BYTES));
    Ok(config)
}

fn hand_over(permit: Permit, arrivals: mpsc::Sender<(QuicLink, Permit)>) -> OnHandshake {
    Box::new(move |outcome| {
        let ((remote, waker), (link, driver)) = (outcome.ok()?, pair());
        driver.attach(remote, waker);
        arrivals.send((link, permit)).ok().map(|()| driver)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Channel, CloseReason, Dialer, Received, Trust, waiting::eventually};

    #[test]
    fn connections_spread_over_threads_and_each_is_served_and_closed() -> Result<(), NetError> {
        let (key, dialer) = (ServerKey::generate()?, Dialer::new(100)?);
        let sharding = Sharding { threads_max: 3, connections_per_thread: 2 };
        let (limiter, address) = (HandshakeLimiter::new(|_| true), (Ipv4Addr::LOCALHOST, 0).into());
        let mut listener =
            QuicListener::bind_with(limiter, sharding, (address, Peer::Remote), &key, 100)?;
        let mut pairs = Vec::new();
        for number in 0..9 {
            let mut client =
                dialer.connect(&listener.address().into(), &Trust::Key(key.fingerprint()));
            client.send(Channel::Control, vec![number].into());
            pairs.push((client, eventually(|| listener.accept())));
        }
        assert_eq!(listener.endpoint.connections_by_thread(), [3, 3, 3]);
        for (number, (client, server)) in (0..).zip(&mut pairs) {
            let message = |channel| Received::Message(channel, vec![number].into());
            assert_eq!(eventually(|| server.receive()), message(Channel::Control));
            server.send(Channel::Bulk, vec![number].into());
            assert_eq!(eventually(|| client.receive()), message(Channel::Bulk));
        }
        drop(listener);
        for (client, _) in &mut pairs {
            let closed = Received::Closed(CloseReason::ByPeer(Default::default()));
            assert_eq!(eventually(|| client.receive()), closed);
        }
        Ok(())
    }

    #[test]
    fn of_several_addresses_the_one_with_the_key_wins() -> Result<(), NetError> {
        let (key, dialer) = (ServerKey::generate()?, Dialer::new(100)?);
        let bind = |key| QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), key, 100);
        let other_key = ServerKey::generate()?;
        let (stranger, mut friend) = (bind(&other_key)?, bind(&key)?);
        let addresses = [stranger.address().into(), friend.address().into()];
        let mut link = dialer.connect_any(&addresses, &key.fingerprint());
        link.send(Channel::Control, "hello".into());
        let mut served = eventually(|| friend.accept());
        assert_eq!(
            eventually(|| served.receive()),
            Received::Message(Channel::Control, "hello".into())
        );

        let mut link = dialer.connect_any(&addresses[..1], &key.fingerprint());
        assert_eq!(eventually(|| link.receive()), Received::Closed(CloseReason::NoAnswer));
        Ok(())
    }

    #[test]
    fn a_client_validates_its_address_and_is_refused_past_its_handshakes() -> Result<(), NetError> {
        let (key, dialer) = (ServerKey::generate()?, Dialer::new(100)?);
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let mut listener = QuicListener::bind_with(
            HandshakeLimiter::new(|_| false),
            Sharding::default(),
            (address, Peer::Remote),
            &key,
            100,
        )?;
        listener.expect_per_address(1);
        let outcomes = [(); 3].map(|()| {
            let mut link =
                dialer.connect(&listener.address().into(), &Trust::Key(key.fingerprint()));
            link.send(Channel::Control, "hello".into());
            eventually(|| match (listener.accept(), link.receive()) {
                (Some(_), _) => Some(None),
                (_, Some(Received::Closed(closure))) => Some(Some(closure)),
                _ => None,
            })
        });
        assert!(
            matches!(&outcomes, [None, None, Some(CloseReason::Failed(cause))] if cause.contains("refused")),
            "{outcomes:?}"
        );
        Ok(())
    }
}

//! A server's endpoint.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};

use quinn::{Endpoint, Incoming, ServerConfig, crypto::rustls::QuicServerConfig};
use tokio::sync::mpsc;

use super::{
    NetError, ServerKey,
    connection::{QuicLink, pair},
    endpoint::{ALPN, NetThread, crypto, transport},
    handshakes::{HANDSHAKES_MAX, HandshakeLimiter, Permit, Verdict},
};
use crate::{Link, Listener};

/// The most initial packets that wait for the handshake limiter, and the bytes that may follow each
/// of them meanwhile.
const INCOMING_MAX: usize = 1024;
const INCOMING_BYTES_MAX: u64 = 16 << 10;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const RECEIVE_WINDOW_BYTES: u32 = 512 << 10;

/// Accepts QUIC connections. Dropping it closes every connection that it accepted.
pub struct QuicListener {
    accepted: mpsc::Receiver<QuicLink>,
    address: SocketAddr,
    limiter: HandshakeLimiter,
    _thread: NetThread,
}

impl QuicListener {
    /// Listens on one address. A client that sends a message longer than `message_bytes_max` is
    /// disconnected.
    pub fn bind(
        address: SocketAddr,
        key: &ServerKey,
        message_bytes_max: usize,
    ) -> Result<Self, NetError> {
        Self::bind_with_limiter(
            HandshakeLimiter::new(IpAddr::is_loopback),
            address,
            key,
            message_bytes_max,
        )
    }

    fn bind_with_limiter(
        limiter: HandshakeLimiter,
        address: SocketAddr,
        key: &ServerKey,
        message_bytes_max: usize,
    ) -> Result<Self, NetError> {
        let mut thread = NetThread::start()?;
        let failed = |cause: io::Error| match cause.kind() {
            io::ErrorKind::AddrInUse => NetError::PortInUse(address),
            _ => NetError::Bind { address, cause },
        };
        let endpoint = thread.bind(address, Some(server_config(key)?)).map_err(failed)?;
        let address = endpoint.local_addr().map_err(failed)?;
        let (arrivals, accepted) = mpsc::channel(HANDSHAKES_MAX);
        // When cores are short, the tick comes first.
        thread.runtime.spawn(async { loam_jobs::lower_thread_priority() });
        thread.runtime.spawn(accept_all(endpoint, limiter.clone(), arrivals, message_bytes_max));
        Ok(Self { accepted, address, limiter, _thread: thread })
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
        self.address
    }
}

impl Listener for QuicListener {
    fn accept(&mut self) -> Option<Box<dyn Link>> {
        Some(Box::new(self.accepted.try_recv().ok()?))
    }

    fn expect_per_address(&mut self, connections_max: u32) {
        self.limiter.set_per_address_max(connections_max);
    }
}

fn server_config(key: &ServerKey) -> Result<ServerConfig, NetError> {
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
    config
        .transport_config(transport(1, 0, RECEIVE_WINDOW_BYTES))
        .max_incoming(INCOMING_MAX)
        .incoming_buffer_size(INCOMING_BYTES_MAX);
    Ok(config)
}

async fn accept_all(
    endpoint: Endpoint,
    limiter: HandshakeLimiter,
    arrivals: mpsc::Sender<QuicLink>,
    message_bytes_max: usize,
) {
    let start = Instant::now();
    while let Some(incoming) = endpoint.accept().await {
        let (address, is_validated) =
            (incoming.remote_address(), incoming.remote_address_validated());
        match limiter.check(address.ip(), is_validated, start.elapsed()) {
            Verdict::Admit(permit) => {
                _ = tokio::spawn(serve(incoming, permit, arrivals.clone(), message_bytes_max))
            }
            Verdict::Retry => _ = incoming.retry(),
            Verdict::Refuse => incoming.refuse(),
        }
    }
}

async fn serve(
    incoming: Incoming,
    permit: Permit,
    arrivals: mpsc::Sender<QuicLink>,
    message_bytes_max: usize,
) {
    let handshake = async {
        let connection = incoming.await.ok()?;
        Some((connection.accept_bi().await.ok()?, connection))
    };
    let Ok(Some((control, connection))) = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake).await
    else {
        return;
    };
    let (link, driver) = pair();
    driver.attach(&connection);
    if arrivals.send(link).await.is_err() {
        return;
    }
    drop(permit);
    driver.run(connection, control, message_bytes_max).await;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Channel, CloseReason, Dialer, Received, Trust};

    #[test]
    fn a_client_validates_its_address_and_is_refused_past_its_handshakes() -> Result<(), NetError> {
        let (key, dialer) = (ServerKey::generate()?, Dialer::new(100)?);
        let address = (Ipv4Addr::LOCALHOST, 0).into();
        let mut listener =
            QuicListener::bind_with_limiter(HandshakeLimiter::new(|_| false), address, &key, 100)?;
        listener.expect_per_address(1);
        let outcomes = [(); 3].map(|()| {
            let mut link =
                dialer.connect(&listener.address().into(), &Trust::Key(key.fingerprint()));
            link.send(Channel::Control, "hello".into());
            // The dialer's own timeout ends this, if nothing else does.
            loop {
                match (listener.accept(), link.receive()) {
                    (Some(_), _) => break None,
                    (_, Some(Received::Closed(closure))) => break Some(closure),
                    _ => std::thread::park_timeout(Duration::from_millis(1)),
                }
            }
        });
        assert!(
            matches!(&outcomes, [None, None, Some(CloseReason::Failed(cause))] if cause.contains("refused")),
            "{outcomes:?}"
        );
        Ok(())
    }
}

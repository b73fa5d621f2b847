//! What listening and dialling share: the thread, the socket and QUIC's limits.

use std::{
    io,
    net::SocketAddr,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use quinn::{
    AckFrequencyConfig, Endpoint, EndpointConfig, ServerConfig, TokioRuntime, TransportConfig,
    VarInt,
};
use rustls::crypto::CryptoProvider;
use socket2::{Domain, Protocol, Socket, Type};
use tokio::{runtime::Handle, sync::oneshot};

use super::NetError;
use super::connection::{CLOSING, SEND_WINDOW_BYTES};

pub(super) const ALPN: &[u8] = b"loam";
/// A connection that has been silent this long is dropped.
const IDLE_TIMEOUT_MS: u32 = 20_000;
const KEEP_ALIVE: Duration = Duration::from_secs(5);
/// The socket's buffer size. With the usual 208 KiB, hundreds of clients overflow it. The system
/// may grant less.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;
const DATAGRAM_QUEUE_BYTES: usize = 64 << 10;
/// How long closing waits for the other sides to be told.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(500);

const CLOSE_POLL: Duration = Duration::from_millis(5);

/// The network thread, which runs tasks until this value is dropped.
pub(super) struct NetThread {
    pub(super) runtime: Handle,
    stop: Option<oneshot::Sender<Vec<Endpoint>>>,
    thread: Option<JoinHandle<()>>,
    endpoints: Vec<Endpoint>,
}

impl NetThread {
    pub(super) fn start() -> Result<Self, NetError> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(NetError::setup)?;
        let (handle, (stop, stopped)) =
            (runtime.handle().clone(), oneshot::channel::<Vec<Endpoint>>());
        let run = move || {
            runtime.block_on(async {
                let endpoints = stopped.await.unwrap_or_default();
                // The first wait lets connections that have just been closed start sending their
                // reasons.
                let told = async {
                    tokio::time::sleep(CLOSE_POLL).await;
                    while CLOSING.load(std::sync::atomic::Ordering::Relaxed) > 0 {
                        tokio::time::sleep(CLOSE_POLL).await;
                    }
                };
                _ = tokio::time::timeout(4 * CLOSE_TIMEOUT, told).await;
                for endpoint in endpoints {
                    endpoint.close(VarInt::from_u32(0), &[]);
                    _ = tokio::time::timeout(CLOSE_TIMEOUT, endpoint.wait_idle()).await;
                }
            });
            // A name lookup that hangs must not hold up the exit.
            runtime.shutdown_background();
        };
        let thread =
            thread::Builder::new().name("net".to_owned()).spawn(run).map_err(NetError::setup)?;
        Ok(Self { runtime: handle, stop: Some(stop), thread: Some(thread), endpoints: Vec::new() })
    }

    /// Binds an endpoint. The unspecified IPv6 address accepts IPv4 too.
    pub(super) fn bind(
        &mut self,
        address: SocketAddr,
        server: Option<ServerConfig>,
    ) -> io::Result<Endpoint> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, Some(Protocol::UDP))?;
        if address.is_ipv6() {
            socket.set_only_v6(false)?;
        }
        // Linux grants less than is asked for, but the BSDs refuse.
        _ = socket.set_recv_buffer_size(SOCKET_BUFFER_BYTES);
        _ = socket.set_send_buffer_size(SOCKET_BUFFER_BYTES);
        socket.bind(&address.into())?;
        let _inside = self.runtime.enter();
        let endpoint = Endpoint::new(
            EndpointConfig::default(),
            server,
            socket.into(),
            Arc::new(TokioRuntime),
        )?;
        self.endpoints.push(endpoint.clone());
        Ok(endpoint)
    }
}

impl Drop for NetThread {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.stop.take().zip(self.thread.take()) {
            _ = stop.send(std::mem::take(&mut self.endpoints));
            _ = thread.join();
        }
    }
}

/// QUIC's limits. quinn's defaults let a peer make us buffer hundreds of megabytes, so every queue
/// is capped.
pub(super) fn transport(
    control_streams: u8,
    bulk_streams: u8,
    receive_window_bytes: u32,
) -> Arc<TransportConfig> {
    // quinn sends nearly every acknowledgement in a packet of its own, whatever the delay. Sending it
    // at once at least spares waking the connection a second time.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(0));
    let mut config = TransportConfig::default();
    config
        .ack_frequency_config(Some(acks))
        .max_concurrent_bidi_streams(control_streams.into())
        .max_concurrent_uni_streams(bulk_streams.into())
        .receive_window(receive_window_bytes.into())
        .stream_receive_window((receive_window_bytes / 4).into())
        .send_window(*SEND_WINDOW_BYTES.start())
        .send_fairness(false)
        .datagram_receive_buffer_size(Some(DATAGRAM_QUEUE_BYTES))
        .datagram_send_buffer_size(DATAGRAM_QUEUE_BYTES)
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .keep_alive_interval(Some(KEEP_ALIVE));
    Arc::new(config)
}

pub(super) fn crypto() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds without CMake")]
    Arc::new(rustls::crypto::ring::default_provider())
}

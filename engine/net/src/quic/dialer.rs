//! A client's endpoint.

use std::{
    net::{Ipv4Addr, Ipv6Addr},
    sync::{Arc, OnceLock},
    time::Duration,
};

use quinn::{ClientConfig, Connection, Endpoint, crypto::rustls::QuicClientConfig};
use tokio::task::JoinSet;

use super::{
    Address, NetError, Trust,
    connection::{close_reason_of, pair},
    endpoint::{ALPN, NetThread, crypto, transport},
    trust::PinVerifier,
};
use crate::{CloseReason, Link};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const RECEIVE_WINDOW_BYTES: u32 = 8 << 20;
const BULK_STREAMS_MAX: u8 = 64;
/// The most addresses of one host name that are tried at once.
const ADDRESSES_MAX: usize = 4;
/// Servers are known by their key, so the name in the handshake is always the same.
const SERVER_NAME: &str = "loam";

/// Makes connections to servers. Any number share its socket and its thread, and dropping it closes
/// them all.
pub struct Dialer {
    endpoint: Endpoint,
    message_bytes_max: usize,
    thread: NetThread,
}

impl Dialer {
    /// Starts the endpoint. A server that sends a message longer than `message_bytes_max` is
    /// disconnected.
    pub fn new(message_bytes_max: usize) -> Result<Self, NetError> {
        let mut thread = NetThread::start()?;
        let endpoint = (thread.bind((Ipv6Addr::UNSPECIFIED, 0).into(), None))
            .or_else(|_| thread.bind((Ipv4Addr::UNSPECIFIED, 0).into(), None))
            .map_err(NetError::setup)?;
        Ok(Self { endpoint, message_bytes_max, thread })
    }

    /// Starts connecting, and returns at once. Messages wait until the link is up; a failure
    /// arrives as the link's closure.
    pub fn connect(&self, address: &Address, trust: &Trust) -> Box<dyn Link> {
        let (link, driver) = pair();
        let (endpoint, address, trust) = (self.endpoint.clone(), address.clone(), trust.clone());
        let message_bytes_max = self.message_bytes_max;
        self.thread.runtime.spawn(async move {
            let attempt = async {
                let connection = dial(&endpoint, &address, &trust).await?;
                Ok((connection.open_bi().await.map_err(close_reason_of)?, connection))
            };
            match tokio::time::timeout(CONNECT_TIMEOUT, attempt)
                .await
                .unwrap_or(Err(CloseReason::NoAnswer))
            {
                Ok((control, connection)) => {
                    driver.run(connection, control, message_bytes_max).await
                }
                Err(closure) => driver.fail(closure),
            }
        });
        Box::new(link)
    }
}

async fn dial(
    endpoint: &Endpoint,
    address: &Address,
    trust: &Trust,
) -> Result<Connection, CloseReason> {
    let pinned = match trust {
        Trust::Key(key) => Some(key.clone()),
        Trust::FirstUse(known) => known.pinned(address).map_err(failed)?,
    };
    let algorithms = crypto().signature_verification_algorithms;
    let verifier = Arc::new(PinVerifier { pinned, found: OnceLock::new(), algorithms });
    let connection = race(endpoint, address, client_config(&verifier)?).await;
    match (verifier.pinned.clone(), verifier.found.get().cloned(), trust) {
        (Some(pinned), Some(found), _) if connection.is_err() && pinned != found => {
            return Err(CloseReason::KeyChanged { pinned, found });
        }
        (None, Some(found), Trust::FirstUse(known)) if connection.is_ok() => {
            known.pin(address, found).map_err(failed)?;
        }
        _ => {}
    }
    connection
}

/// Tries the name's addresses side by side, since one of IPv4 and IPv6 often leads nowhere.
async fn race(
    endpoint: &Endpoint,
    address: &Address,
    config: ClientConfig,
) -> Result<Connection, CloseReason> {
    let found =
        tokio::net::lookup_host((address.host.as_str(), address.port)).await.map_err(failed)?;
    let (mut attempts, mut failure) = (JoinSet::new(), CloseReason::NoAnswer);
    for target in found.take(ADDRESSES_MAX) {
        match endpoint.connect_with(config.clone(), target, SERVER_NAME) {
            Ok(attempt) => _ = attempts.spawn(attempt),
            Err(cause) => failure = failed(cause),
        }
    }
    // The first answer decides, whether it accepts or refuses.
    attempts.join_next().await.ok_or(failure)?.map_err(failed)?.map_err(close_reason_of)
}

fn client_config(verifier: &Arc<PinVerifier>) -> Result<ClientConfig, CloseReason> {
    let mut tls = rustls::ClientConfig::builder_with_provider(crypto())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(failed)?
        .dangerous()
        .with_custom_certificate_verifier(verifier.clone())
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(failed)?));
    config.transport_config(transport(0, BULK_STREAMS_MAX, RECEIVE_WINDOW_BYTES));
    Ok(config)
}

fn failed(cause: impl ToString) -> CloseReason {
    CloseReason::Failed(cause.to_string())
}

//! A client's endpoint.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    thread,
};

use quinn_proto::{ClientConfig, crypto::rustls::QuicClientConfig};

use super::{
    Address, NetError, Trust,
    config::{ALPN, crypto, transport},
    endpoint::{Endpoint, Sharding, Shared},
    queues::{Driver, pair},
    session::OnHandshake,
    trust::PinVerifier,
};
use crate::{CloseReason, Link};

const RECEIVE_WINDOW_BYTES: u32 = 8 << 20;
const BULK_STREAMS_MAX: u8 = 64;
/// The most addresses of one host name that are tried at once.
const ADDRESSES_MAX: usize = 4;

/// Makes connections to servers. Any number share its socket and its threads, and dropping it closes
/// them all.
pub struct Dialer(Endpoint);

/// One link's attempts to connect. A name's addresses are tried side by side, since one of IPv4 and
/// IPv6 often leads nowhere. The first answer decides, whether it accepts or refuses.
struct Race {
    driver: Mutex<Option<Driver>>,
    address: Address,
    trust: Trust,
}

impl Dialer {
    /// Starts the endpoint. A server that sends a message longer than `message_bytes_max` is
    /// disconnected.
    pub fn new(message_bytes_max: usize) -> Result<Self, NetError> {
        let bind =
            |any: SocketAddr| Endpoint::bind(any, None, Sharding::default(), message_bytes_max);
        let endpoint = bind((Ipv6Addr::UNSPECIFIED, 0).into())
            .or_else(|_| bind((Ipv4Addr::UNSPECIFIED, 0).into()));
        endpoint.map(Self).map_err(NetError::setup)
    }

    /// Starts connecting, and returns at once. Messages wait until the link is up; a failure
    /// arrives as the link's closure.
    pub fn connect(&self, address: &Address, trust: &Trust) -> Box<dyn Link> {
        let (link, driver) = pair();
        let driver = Mutex::new(Some(driver));
        let race = Arc::new(Race { driver, address: address.clone(), trust: trust.clone() });
        let (endpoint, started) = (self.0.shared(), Arc::clone(&race));
        // Looking a name up can take long, and must hold up neither other links nor the exit.
        let start =
            move || started.start(&endpoint).unwrap_or_else(|closure| started.fail(closure));
        if let Err(cause) = thread::Builder::new().name("dial".to_owned()).spawn(start) {
            race.fail(failed(cause));
        }
        Box::new(link)
    }
}

impl Race {
    fn start(self: &Arc<Self>, endpoint: &Arc<Shared>) -> Result<(), CloseReason> {
        let pinned = match &self.trust {
            Trust::Key(key) => Some(key.clone()),
            Trust::FirstUse(known) => known.pinned(&self.address).map_err(failed)?,
        };
        let algorithms = crypto().signature_verification_algorithms;
        let verifier = Arc::new(PinVerifier { pinned, found: OnceLock::new(), algorithms });
        let config = client_config(&verifier)?;
        let found = (self.address.host.as_str(), self.address.port).to_socket_addrs();
        let mut outcome = Err(CloseReason::NoAnswer);
        for target in found.map_err(failed)?.take(ADDRESSES_MAX) {
            let attempt = endpoint.connect(config.clone(), target, self.on_handshake(&verifier));
            outcome = outcome.or(attempt.map_err(failed));
        }
        outcome
    }

    fn on_handshake(self: &Arc<Self>, verifier: &Arc<PinVerifier>) -> OnHandshake {
        let (race, verifier) = (Arc::clone(self), Arc::clone(verifier));
        Box::new(move |outcome| {
            let driver = race.take_driver()?;
            match race.check_key(&verifier, outcome.is_ok()).and(outcome) {
                Ok((remote, waker)) => {
                    driver.attach(remote, waker);
                    Some(driver)
                }
                Err(closure) => {
                    driver.end(closure);
                    None
                }
            }
        })
    }

    /// Reports a key that has changed, and pins one that is seen for the first time.
    fn check_key(&self, verifier: &PinVerifier, is_connected: bool) -> Result<(), CloseReason> {
        match (verifier.pinned.clone(), verifier.found.get().cloned(), &self.trust) {
            (Some(pinned), Some(found), _) if !is_connected && pinned != found => {
                Err(CloseReason::KeyChanged { pinned, found })
            }
            (None, Some(found), Trust::FirstUse(known)) if is_connected => {
                known.pin(&self.address, found).map_err(failed)
            }
            _ => Ok(()),
        }
    }

    fn fail(&self, closure: CloseReason) {
        if let Some(driver) = self.take_driver() {
            driver.end(closure);
        }
    }

    fn take_driver(&self) -> Option<Driver> {
        self.driver.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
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

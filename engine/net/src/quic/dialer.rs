//! A client's endpoint.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    sync::{Arc, Mutex, OnceLock, PoisonError},
    thread,
};

use quinn_proto::{ClientConfig, crypto::rustls::QuicClientConfig};

use super::{
    Address, Fingerprint, NetError, Trust,
    config::{ALPN, Peer, crypto, transport},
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
/// IPv6 often leads nowhere.
struct Race {
    driver: Mutex<Option<Driver>>,
    trust: Trust,
    peer: Peer,
    /// Whether a failure waits for the other attempts. If not, the first answer decides.
    is_patient: bool,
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
        self.race(std::slice::from_ref(address), trust.clone(), Peer::Remote, false)
    }

    /// Connects to whichever address first answers with that key. Another server may well have one
    /// of them, so if none does, the link closes as if nothing had answered.
    pub fn connect_any(&self, addresses: &[Address], key: &Fingerprint) -> Box<dyn Link> {
        self.race(addresses, Trust::Key(key.clone()), Peer::Remote, true)
    }

    /// Connects to a listener of [`QuicListener::bind_own`](crate::QuicListener::bind_own).
    pub fn connect_own(&self, address: SocketAddr, key: &Fingerprint) -> Box<dyn Link> {
        self.race(&[address.into()], Trust::Key(key.clone()), Peer::Own, false)
    }

    fn race(
        &self,
        addresses: &[Address],
        trust: Trust,
        peer: Peer,
        is_patient: bool,
    ) -> Box<dyn Link> {
        let (link, driver) = pair();
        let race = Arc::new(Race { driver: Mutex::new(Some(driver)), trust, peer, is_patient });
        for address in addresses.iter().cloned() {
            let (endpoint, started) = (self.0.shared(), Arc::clone(&race));
            // Looking a name up can take long, and must hold up neither other links nor the exit.
            let start = move || {
                started.start(&endpoint, address).unwrap_or_else(|closure| started.fail(closure))
            };
            if let Err(cause) = thread::Builder::new().name("dial".to_owned()).spawn(start) {
                race.fail(failed(cause));
            }
        }
        Box::new(link)
    }
}

impl Race {
    fn start(
        self: &Arc<Self>,
        endpoint: &Arc<Shared>,
        address: Address,
    ) -> Result<(), CloseReason> {
        let pinned = match &self.trust {
            Trust::Key(key) => Some(key.clone()),
            Trust::FirstUse(known) => known.pinned(&address).map_err(failed)?,
        };
        let algorithms = crypto().signature_verification_algorithms;
        let verifier = Arc::new(PinVerifier { pinned, found: OnceLock::new(), algorithms });
        let config = client_config(&verifier, self.peer)?;
        let found = (address.host.as_str(), address.port).to_socket_addrs();
        let mut outcome = Err(CloseReason::NoAnswer);
        for target in found.map_err(failed)?.take(ADDRESSES_MAX) {
            let on_handshake = self.on_handshake(&verifier, address.clone());
            outcome =
                outcome.or(endpoint.connect(config.clone(), target, on_handshake).map_err(failed));
        }
        outcome
    }

    fn on_handshake(
        self: &Arc<Self>,
        verifier: &Arc<PinVerifier>,
        address: Address,
    ) -> OnHandshake {
        let (race, verifier) = (Arc::clone(self), Arc::clone(verifier));
        Box::new(move |outcome| {
            if race.is_patient && outcome.is_err() {
                return None;
            }
            let driver = race.take_driver()?;
            match race.check_key(&verifier, &address, outcome.is_ok()).and(outcome) {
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
    fn check_key(
        &self,
        verifier: &PinVerifier,
        address: &Address,
        is_connected: bool,
    ) -> Result<(), CloseReason> {
        match (verifier.pinned.clone(), verifier.found.get().cloned(), &self.trust) {
            (Some(pinned), Some(found), _) if !is_connected && pinned != found => {
                Err(CloseReason::KeyChanged { pinned, found })
            }
            (None, Some(found), Trust::FirstUse(known)) if is_connected => {
                known.pin(address, found).map_err(failed)
            }
            _ => Ok(()),
        }
    }

    fn fail(&self, closure: CloseReason) {
        if !self.is_patient
            && let Some(driver) = self.take_driver()
        {
            driver.end(closure);
        }
    }

    fn take_driver(&self) -> Option<Driver> {
        self.driver.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// Each attempt holds the race, so this runs when the last has ended.
impl Drop for Race {
    fn drop(&mut self) {
        if let Some(driver) = self.take_driver() {
            driver.end(CloseReason::NoAnswer);
        }
    }
}

fn client_config(verifier: &Arc<PinVerifier>, peer: Peer) -> Result<ClientConfig, CloseReason> {
    let mut tls = rustls::ClientConfig::builder_with_provider(crypto())
        .with_protocol_versions(&[&rustls::version::TLS13])
        .map_err(failed)?
        .dangerous()
        .with_custom_certificate_verifier(verifier.clone())
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls).map_err(failed)?));
    config.transport_config(transport(peer, 0, BULK_STREAMS_MAX, RECEIVE_WINDOW_BYTES));
    Ok(config)
}

fn failed(cause: impl ToString) -> CloseReason {
    CloseReason::Failed(cause.to_string())
}

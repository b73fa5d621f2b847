//! Games on the local network: announcing one's own and listing others, by multicast DNS.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use loam_net::source_for;
use loam_protocol::clean_line;
use loam_ui::{ServerEntry, ServerState};
use mdns_sd::{MDNS_PORT, Receiver, ResolvedService, ServiceDaemon, ServiceEvent, ServiceInfo};

const SERVICE: &str = "_loam._udp.local.";
const TITLE_KEY: &str = "title";
/// So that a title in any script fits a TXT record.
const TITLE_CHARS_MAX: usize = 60;
/// Further games are not listed.
const NEARBY_MAX: usize = 64;
const MDNS_GROUP: Ipv4Addr = Ipv4Addr::new(224, 0, 0, 251);

/// The daemon sends on every interface from the moment that it is made, until it is dropped.
struct Daemon(ServiceDaemon);

impl Drop for Daemon {
    fn drop(&mut self) {
        _ = self.0.shutdown();
    }
}

/// Dropping the announcement withdraws the game.
pub(crate) struct Announcement {
    _daemon: Daemon,
}

impl Announcement {
    pub(crate) fn new(title: &str, port: u16) -> Result<Self, mdns_sd::Error> {
        let name = format!("loam-{:016x}", fastrand::u64(..));
        let title = clean_line(title, TITLE_CHARS_MAX);
        let (host, properties) = (format!("{name}.local."), [(TITLE_KEY, title)]);
        let service = ServiceInfo::new(SERVICE, &name, &host, (), port, &properties[..])?;
        let daemon = Daemon(ServiceDaemon::new()?);
        daemon.0.register(service.enable_addr_auto())?;
        Ok(Self { _daemon: daemon })
    }
}

/// Announcements are not trusted, and no game is contacted until the player joins it.
#[derive(Default)]
pub(crate) struct LanGames {
    pub(crate) entries: Vec<ServerEntry>,
    /// The service that each entry stands for.
    services: Vec<String>,
    is_looking: bool,
    search: Option<(Daemon, Receiver<ServiceEvent>)>,
}

impl LanGames {
    /// Call once a frame. The network is used only while `is_wanted`.
    pub(crate) fn poll(&mut self, is_wanted: bool) {
        if self.is_looking != is_wanted {
            let failed =
                |cause: &_| tracing::warn!("games on the local network cannot be listed: {cause}");
            let search = is_wanted.then(search).and_then(|search| search.inspect_err(failed).ok());
            *self = Self { is_looking: is_wanted, search, ..Self::default() };
        }
        let events: Vec<_> = self.search.iter().flat_map(|(_, events)| events.drain()).collect();
        for event in events {
            match event {
                ServiceEvent::ServiceResolved(service) => {
                    self.set(&service.fullname, entry(&service))
                }
                ServiceEvent::ServiceRemoved(_, name) => self.set(&name, None),
                _ => {}
            }
        }
    }

    fn set(&mut self, service: &str, entry: Option<ServerEntry>) {
        match (self.services.iter().position(|known| known == service), entry) {
            (Some(at), Some(entry)) => self.entries[at] = entry,
            (Some(at), None) => _ = (self.services.remove(at), self.entries.remove(at)),
            (None, Some(entry)) if self.entries.len() < NEARBY_MAX => {
                self.services.push(service.to_owned());
                self.entries.push(entry);
            }
            (None, _) => {}
        }
    }
}

fn search() -> Result<(Daemon, Receiver<ServiceEvent>), mdns_sd::Error> {
    let daemon = Daemon(ServiceDaemon::new()?);
    let events = daemon.0.browse(SERVICE)?;
    Ok((daemon, events))
}

/// Picks the same one of several addresses each time, since a server's key is pinned to its address.
fn entry(service: &ResolvedService) -> Option<ServerEntry> {
    // A link-local IPv6 address is of no use without its interface, which an address cannot name.
    let is_usable = |ip: &IpAddr| !matches!(ip, IpAddr::V6(ip) if ip.is_unicast_link_local());
    let ips = service.addresses.iter().map(|ip| ip.to_ip_addr()).filter(is_usable);
    let ip = ips.min_by_key(|ip| (ip.is_ipv6(), ip.is_loopback(), *ip))?;
    Some(ServerEntry {
        address: SocketAddr::new(ip, service.port).to_string(),
        state: ServerState::Nearby(clean_line(
            service.get_property_val_str(TITLE_KEY)?,
            TITLE_CHARS_MAX,
        )),
    })
}

/// This machine's address on the local network, or else the loopback address.
pub(crate) fn own_ip() -> IpAddr {
    // A network with no router has no route to pick.
    let any = || {
        if_addrs::get_if_addrs()
            .ok()?
            .into_iter()
            .map(|it| it.ip())
            .find(|it| it.is_ipv4() && !it.is_loopback())
    };
    source_for((MDNS_GROUP, MDNS_PORT).into()).or_else(any).unwrap_or(Ipv4Addr::LOCALHOST.into())
}

/// The address that this machine has on the IPv6 internet, if it has one.
pub(crate) fn own_ipv6() -> Option<IpAddr> {
    let anywhere = Ipv6Addr::new(0x2001, 0xdb8, 0, 0, 0, 0, 0, 1);
    source_for((anywhere, MDNS_PORT).into())
        .filter(|ip| !matches!(ip, IpAddr::V6(ip) if ip.is_unicast_link_local()))
}

//! The player's own world, served from this process.

use std::{fs, net::SocketAddr, num::NonZeroU16, path::Path, sync::Arc};

use loam_client::Disconnect;
use loam_host::{HostError, Owner, Server, WorldSpec};
use loam_net::{Dialer, Fingerprint, Link, NetError, QuicListener, ServerKey};
use loam_protocol::{DEFAULT_PORT, InvitationCode, TO_SERVER_BYTES_MAX, Text, VIEW_RANGES};
use loam_sim::GameFactory;
use loam_ui::{Friends, Hosting, Report, Router};

use crate::friends::{
    invitation::Invitation,
    lan::{Announcement, own_ip, own_ipv6},
    port_mapping::PortMapping,
};

pub(crate) struct LocalServer {
    pub(super) server: Server,
    /// The server's address, on a port that only this machine can reach.
    address: SocketAddr,
    key: Fingerprint,
    code: InvitationCode,
    world_tag: u32,
    is_ready: bool,
    is_paused: bool,
    opening: Option<Opening>,
}

/// The port for friends.
struct Opening {
    address: SocketAddr,
    key: Fingerprint,
    _announcement: Option<Announcement>,
    mapping: Option<PortMapping>,
}

impl LocalServer {
    pub(super) fn start(
        games: Arc<dyn GameFactory>,
        world: WorldSpec,
        owner: Owner,
    ) -> Result<Self, NetError> {
        let (key, code) = (ServerKey::generate()?, owner.code);
        let [a, b, c, d, ..] =
            *blake3::hash(world.dir.file_name().unwrap_or_default().as_encoded_bytes()).as_bytes();
        let world_tag = u32::from_le_bytes([a, b, c, d]);
        let listener = QuicListener::bind_own(&key, TO_SERVER_BYTES_MAX)?;
        let settings = loam_host::Settings {
            owner: Some(owner),
            view_range_max: *VIEW_RANGES.end(),
            ..Default::default()
        };
        Ok(Self {
            address: listener.address(),
            server: Server::start(games, world, settings, Box::new(listener)),
            key: key.fingerprint(),
            code,
            world_tag,
            is_ready: false,
            is_paused: false,
            opening: None,
        })
    }

    /// Saves, and waits for that and for the router.
    pub(crate) fn stop(self) -> Result<(), HostError> {
        self.server.stop()
    }

    pub(super) fn hosting(&self) -> Hosting {
        self.opening.as_ref().map_or(Hosting::Alone, |it| {
            Hosting::Open(Friends { address: it.address, router: it.router() })
        })
    }

    pub(super) fn update(&mut self, is_paused: bool) -> Result<(), Disconnect> {
        if std::mem::replace(&mut self.is_paused, is_paused) != is_paused {
            self.server.set_paused(is_paused);
        }
        while let Some(report) = self.server.poll() {
            self.is_ready |= report == loam_host::Report::Ready;
            if report == loam_host::Report::Stopped {
                return Err(Text::key("end-shutdown").into());
            }
        }
        Ok(())
    }

    /// `None` until players can join.
    pub(super) fn dial(&self, dialer: &Dialer) -> Option<Box<dyn Link>> {
        self.is_ready.then(|| dialer.connect_own(self.address, &self.key))
    }

    /// The key is kept, so that friends' games know this one again.
    pub(crate) fn open_to_friends(&mut self, key_file: &Path, title: &str) -> Result<(), Report> {
        if self.opening.is_some() {
            return Ok(());
        }
        // If this fails, so does making the key, which names the file.
        _ = key_file.parent().map(fs::create_dir_all);
        let key = ServerKey::load_or_create(key_file).map_err(failed)?;
        let bind = |port| QuicListener::bind_everywhere(port, &key, TO_SERVER_BYTES_MAX);
        let listener = bind(DEFAULT_PORT).or_else(|_| bind(0)).map_err(failed)?;
        let address = SocketAddr::new(own_ip(), listener.address().port());
        self.server.open_to_friends(Box::new(listener));
        let announcement = Announcement::new(title, address.port());
        let failure = announcement.as_ref().err().map(|it| Report::NotAdvertised(it.to_string()));
        let (key, _announcement) = (key.fingerprint(), announcement.ok());
        self.opening = Some(Opening { address, key, _announcement, mapping: None });
        failure.map_or(Ok(()), Err)
    }

    pub(crate) fn map_port(&mut self) -> Result<(), Report> {
        let Some(opening) = &mut self.opening else { return Ok(()) };
        // The last request must be withdrawn first, or it would take the new mapping with it.
        opening.mapping = None;
        let port = NonZeroU16::new(opening.address.port());
        opening.mapping = port.map(PortMapping::request).transpose().map_err(failed)?;
        Ok(())
    }

    pub(crate) fn invitation(&self) -> Option<Invitation> {
        let opening = self.opening.as_ref()?;
        let mut addresses = vec![opening.address];
        addresses.extend(own_ipv6().map(|ip| SocketAddr::new(ip, opening.address.port())));
        if let Router::Mapped(outside) = opening.router() {
            addresses.push(outside.into());
        }
        Some(Invitation {
            addresses,
            key: opening.key.to_bytes()?,
            code: self.code,
            world: self.world_tag,
        })
    }
}

impl Opening {
    fn router(&self) -> Router {
        self.mapping.as_ref().map_or(Router::NotAsked, PortMapping::state)
    }
}

fn failed(cause: impl ToString) -> Report {
    Report::NetworkFailed(cause.to_string())
}

//! The player's own world, served from this process.

use std::{
    fs,
    net::{Ipv4Addr, SocketAddr},
    path::Path,
    sync::Arc,
};

use loam_client::Disconnect;
use loam_host::{Owner, Server, WorldSpec};
use loam_net::{Dialer, Link, NetError, QuicListener, ServerKey, Trust};
use loam_protocol::{DEFAULT_PORT, TO_SERVER_BYTES_MAX, Text, VIEW_RANGES};
use loam_sim::GameFactory;
use loam_ui::{Hosting, Report};

use crate::lan::{Announcement, own_ip};

pub(super) struct LocalServer {
    pub(super) server: Server,
    pub(super) hosting: Hosting,
    /// The server's address, on a port that only this machine can reach.
    address: SocketAddr,
    trust: Trust,
    is_ready: bool,
    is_paused: bool,
    announcement: Option<Announcement>,
}

impl LocalServer {
    pub(super) fn start(
        games: Arc<dyn GameFactory>,
        world: WorldSpec,
        owner: Owner,
    ) -> Result<Self, NetError> {
        let key = ServerKey::generate()?;
        let listener =
            QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), &key, TO_SERVER_BYTES_MAX)?;
        let settings = loam_host::Settings {
            owner: Some(owner),
            view_range_max: *VIEW_RANGES.end(),
            ..Default::default()
        };
        Ok(Self {
            address: listener.address(),
            server: Server::start(games, world, settings, Box::new(listener)),
            hosting: Hosting::Alone,
            trust: Trust::Key(key.fingerprint()),
            is_ready: false,
            is_paused: false,
            announcement: None,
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
        self.is_ready.then(|| dialer.connect(&self.address.into(), &self.trust))
    }

    /// The key is kept, so that friends' games know this one again.
    pub(super) fn open_to_friends(&mut self, key_file: &Path, title: &str) -> Result<(), Report> {
        if self.hosting != Hosting::Alone {
            return Ok(());
        }
        // If this fails, so does making the key, which names the file.
        _ = key_file.parent().map(fs::create_dir_all);
        let listener = ServerKey::load_or_create(key_file).and_then(|key| {
            let bind = |port| QuicListener::bind_everywhere(port, &key, TO_SERVER_BYTES_MAX);
            bind(DEFAULT_PORT).or_else(|_| bind(0))
        });
        let listener = listener.map_err(|cause| Report::NetworkFailed(cause.to_string()))?;
        let port = listener.address().port();
        self.server.open_to_friends(Box::new(listener));
        self.hosting = Hosting::Open(SocketAddr::new(own_ip(), port));
        let announcement = Announcement::new(title, port);
        self.announcement =
            Some(announcement.map_err(|cause| Report::NotAdvertised(cause.to_string()))?);
        Ok(())
    }
}

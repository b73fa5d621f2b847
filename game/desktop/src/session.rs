//! One connection, and the server behind it if that is the player's own.

use std::{net::Ipv4Addr, sync::Arc, time::Duration};

use loam_client::{Client, Ending, Intent, Options, Play, Stage};
use loam_host::{Server, WorldSpec};
use loam_net::{Address, Dialer, NetError, QuicListener, ServerKey, Trust};
use loam_protocol::{Epoch, TO_SERVER_BYTES_MAX, Text, VIEW_RANGES};
use loam_survival::Survival;
use loam_ui::{Settings, Wait};

/// The land within this many nodes is there before the world shows.
const LANDING_RANGE: u16 = 32;
/// After this the world shows with whatever land there is.
const LANDING_TIMEOUT: Duration = Duration::from_secs(20);

pub(crate) struct Session {
    link: Progress,
    own: Option<OwnServer>,
    /// When the player entered the world, until its land has come.
    landing_since: Option<Duration>,
    has_landed: bool,
    /// Waits for the whole view, and not just the land nearby.
    pub(crate) needs_whole_view: bool,
    /// What the server was last told.
    view_range: u16,
    skin: Option<(Epoch, String)>,
}

enum Progress {
    /// The player's own server is not ready yet.
    Opening(Address, Trust, Options),
    Dialled(Box<Client>),
}

struct OwnServer {
    server: Server,
    is_paused: bool,
}

impl Session {
    /// Runs the world in this process, on a port that only this machine can reach.
    pub(crate) fn host(world: WorldSpec, options: Options) -> Result<Self, NetError> {
        let key = ServerKey::generate()?;
        let listener =
            QuicListener::bind((Ipv4Addr::LOCALHOST, 0).into(), &key, TO_SERVER_BYTES_MAX)?;
        let settings = loam_host::Settings {
            owner: Some(options.name.clone()),
            view_range_max: *VIEW_RANGES.end(),
            ..Default::default()
        };
        let (view_range, address) = (options.view_range, listener.address().into());
        let server = Server::start(Arc::new(Survival), world, settings, Box::new(listener));
        let link = Progress::Opening(address, Trust::Key(key.fingerprint()), options);
        Ok(Self::new(link, Some(OwnServer { server, is_paused: false }), view_range))
    }

    pub(crate) fn join(
        dialer: &Dialer,
        address: &Address,
        trust: &Trust,
        options: Options,
    ) -> Self {
        let view_range = options.view_range;
        Self::new(
            Progress::Dialled(Box::new(Client::new(dialer.connect(address, trust), options))),
            None,
            view_range,
        )
    }

    fn new(link: Progress, own: Option<OwnServer>, view_range: u16) -> Self {
        Self {
            link,
            own,
            landing_since: None,
            has_landed: false,
            needs_whole_view: false,
            view_range,
            skin: None,
        }
    }

    pub(crate) fn step(
        &mut self,
        dialer: &Dialer,
        clock: &dyn Fn() -> Duration,
        intent: &Intent,
    ) -> Result<(), Ending> {
        self.follow_own_server(dialer, intent.is_paused)?;
        let Progress::Dialled(client) = &mut self.link else { return Ok(()) };
        client.step(clock, intent);
        if let Stage::Ended(ending) = client.stage() {
            return Err(ending.clone());
        }
        self.landing_since = client.play().map(|_| self.landing_since.unwrap_or_else(clock));
        self.has_landed = client.play().zip(self.landing_since).is_some_and(|(play, since)| {
            let has_enough = || match self.needs_whole_view {
                true => play.is_view_complete(),
                false => {
                    play.share_shown(LANDING_RANGE) == 1.0 || clock() - since > LANDING_TIMEOUT
                }
            };
            self.has_landed || has_enough()
        });
        Ok(())
    }

    fn follow_own_server(&mut self, dialer: &Dialer, is_paused: bool) -> Result<(), Ending> {
        let Some(own) = &mut self.own else { return Ok(()) };
        if std::mem::replace(&mut own.is_paused, is_paused) != is_paused {
            own.server.set_paused(is_paused);
        }
        while let Some(report) = own.server.poll() {
            match (report, &self.link) {
                (loam_host::Report::Ready, Progress::Opening(address, trust, options)) => {
                    self.link = Progress::Dialled(Box::new(Client::new(
                        dialer.connect(address, trust),
                        options.clone(),
                    )));
                }
                (loam_host::Report::Stopped, _) => return Err(Text::key("end-shutdown").into()),
                _ => {}
            }
        }
        Ok(())
    }

    /// Tells the server of the settings that it must know, when they change.
    pub(crate) fn apply(&mut self, settings: &Settings) -> Option<()> {
        let Progress::Dialled(client) = &mut self.link else { return None };
        let play = client.play_mut()?;
        if std::mem::replace(&mut self.view_range, settings.view_range) != settings.view_range {
            play.set_view_range(settings.view_range);
        }
        let skin = settings.skin.as_ref().filter(|skin| play.content().skins.contains(skin))?;
        if self.skin.as_ref().is_none_or(|(epoch, told)| (*epoch, told) != (play.epoch(), skin)) {
            play.choose_skin(skin);
            self.skin = Some((play.epoch(), skin.clone()));
        }
        Some(())
    }

    /// What the player is waiting for, if the world does not show yet.
    pub(crate) fn wait(&self) -> Option<Wait> {
        let Some(client) = self.client() else { return Some(Wait::OpeningWorld) };
        match (client.stage(), client.play()) {
            _ if self.has_landed => None,
            (_, Some(play)) => Some(Wait::Land(play.share_shown(if self.needs_whole_view {
                u16::MAX
            } else {
                LANDING_RANGE
            }))),
            (Stage::Loading { done_bytes, total_bytes }, _) => {
                Some(Wait::Content(done_bytes as f32 / total_bytes.max(1) as f32))
            }
            _ => Some(Wait::Connecting),
        }
    }

    pub(crate) fn is_own(&self) -> bool {
        self.own.is_some()
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        match &self.link {
            Progress::Dialled(client) => Some(client),
            Progress::Opening(..) => None,
        }
    }

    /// The world, even while its land is still coming.
    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        match &mut self.link {
            Progress::Dialled(client) => client.play_mut(),
            Progress::Opening(..) => None,
        }
    }

    pub(crate) fn has_landed(&self) -> bool {
        self.has_landed
    }

    /// Leaves, and hands over the player's own server, which has yet to save and stop.
    pub(crate) fn close(self) -> Option<Server> {
        self.own.map(|own| own.server)
    }
}

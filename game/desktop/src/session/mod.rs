//! One period of play: on a server, in the player's own world, or in a replay.

mod loading;
mod local_server;
mod replay_player;

use std::{path::Path, sync::Arc, time::Duration};

use loam_client::{Client, ClientState, Intent, Lobby, MediaPolicy, Options, Play};
use loam_formats::Recording;
use loam_host::{Owner, WorldSpec};
use loam_net::{Dialer, Link, NetError};
use loam_protocol::{Credential, Epoch, PlayerName};
use loam_sim::GameFactory;
use loam_ui::{Hosting, PlaySource, PlaybackCommand, Settings, Wait};

pub(crate) use self::local_server::LocalServer;
use self::{loading::Loading, replay_player::ReplayPlayer};
use crate::alert::Alert;

pub(crate) struct Session {
    backend: Backend,
    local_server: Option<LocalServer>,
    loading: Loading,
    /// Whether the lobby or a world has shown.
    has_arrived: bool,
    /// The world that the player is on the way to, or in.
    destination: Option<String>,
    /// What the server was last told.
    view_range: u16,
    skin: Option<SentSkins>,
}

enum Backend {
    /// The player's own server is not ready yet.
    Opening(Box<Options>),
    Connected(Box<Client>),
    Replay(Box<ReplayPlayer>),
}

/// What there is to show.
pub(crate) enum Scene<'a> {
    Waiting(Wait, Option<&'a str>),
    Lobby(&'a mut Lobby, Hosting),
    World(&'a mut Play, PlaySource<'a>),
}

impl Session {
    pub(crate) fn host(
        games: Arc<dyn GameFactory>,
        world: WorldSpec,
        options: Options,
        own_name: Option<PlayerName>,
    ) -> Result<Self, NetError> {
        let alias = own_name.filter(|it| *it != options.name);
        let owner = Owner { alias, ..Owner::new(options.name.clone()) };
        let options = Options { credential: Credential::Token(owner.token), ..options };
        let local_server = Some(LocalServer::start(games, world, owner)?);
        Ok(Self {
            local_server,
            ..Self::new(options.view_range, Backend::Opening(Box::new(options)))
        })
    }

    pub(crate) fn join(link: Box<dyn Link>, options: Options) -> Self {
        Self::new(options.view_range, Backend::Connected(Box::new(Client::new(link, options))))
    }

    pub(crate) fn watch(path: &Path, recording: Option<Recording>, options: Options) -> Self {
        Self::new(
            options.view_range,
            Backend::Replay(Box::new(ReplayPlayer::open(path, recording, options))),
        )
    }

    fn new(view_range: u16, backend: Backend) -> Self {
        Self {
            backend,
            local_server: None,
            loading: Loading::default(),
            has_arrived: false,
            destination: None,
            view_range,
            skin: None,
        }
    }

    /// For a screenshot: a world shows only with its whole view, and a replay stays at its start.
    pub(crate) fn wait_for_whole_view(&mut self) {
        self.loading.needs_whole_view = true;
    }

    pub(crate) fn step(
        &mut self,
        dialer: &Dialer,
        clock: &dyn Fn() -> Duration,
        intent: &Intent,
    ) -> Result<(), Alert> {
        if let Some(local_server) = &mut self.local_server {
            local_server.update(intent.is_paused).map_err(Alert::Disconnected)?;
            if let Backend::Opening(options) = &self.backend
                && let Some(link) = local_server.dial(dialer)
            {
                let media = MediaPolicy::Shared(local_server.server.media());
                let options = Options { media, ..(**options).clone() };
                self.backend = Backend::Connected(Box::new(Client::new(link, options)));
            }
        }
        match &mut self.backend {
            Backend::Opening(_) => {}
            Backend::Connected(client) => {
                client.step(clock, intent);
                match (client.state(), client.play()) {
                    (ClientState::Ended(disconnect), _) => {
                        return Err(Alert::Disconnected(disconnect.clone()));
                    }
                    (ClientState::Lobby, _) => (self.has_arrived, self.destination) = (true, None),
                    (ClientState::Travelling(world), _) => {
                        self.destination = Some(world.to_owned())
                    }
                    (_, Some(play)) => self.destination = Some(play.world_name().to_owned()),
                    _ => {}
                }
            }
            Backend::Replay(player) => {
                let is_paused = intent.is_paused || !self.loading.is_done();
                player.step(clock, &Intent { is_paused, ..*intent }).map_err(Alert::Report)?;
            }
        }
        self.loading.update(self.backend.play(), clock());
        self.has_arrived |= self.loading.is_done();
        Ok(())
    }

    /// Tells the server of the settings that it must know, when they change.
    pub(crate) fn apply(&mut self, settings: &Settings) {
        if let Backend::Connected(client) = &mut self.backend {
            client.set_far_land(settings.far_range(), settings.preset.far_detail());
        }
        if self.view_range != settings.view_range {
            if let Backend::Connected(client) = &mut self.backend {
                client.set_view_range(settings.view_range);
            } else if let Some(play) = self.backend.play_mut() {
                play.set_view_range(settings.view_range);
            } else {
                return;
            }
            self.view_range = settings.view_range;
        }
    }

    /// `chosen` is one of the game's skins, which is worn if the server refuses the player's `own`.
    pub(crate) fn wear(&mut self, chosen: Option<&str>, own: Option<&Arc<[u8]>>) {
        let Some(play) = self.backend.play_mut() else { return };
        let chosen = chosen.filter(|&it| play.content().skins.iter().any(|skin| skin == it));
        let (epoch, old_chosen, old_own) = self.skin.take().unwrap_or((play.epoch(), None, None));
        let is_same = (old_chosen.as_deref(), old_own.as_ref()) == (chosen, own);
        if !is_same || epoch != play.epoch() && (chosen.is_some() || own.is_some()) {
            // An own skin that is worn already would be taken off by this, and count as a change when it came again.
            if !is_same || own.is_none() {
                play.choose_skin(chosen.unwrap_or_default());
            }
            own.into_iter().for_each(|it| play.offer_skin(it.to_vec()));
        }
        self.skin = Some((play.epoch(), chosen.map(str::to_owned), own.cloned()));
    }

    /// What the player is waiting for, if neither the lobby nor a world shows.
    pub(crate) fn wait(&self) -> Option<Wait> {
        match (&self.backend, self.backend.play()) {
            (_, Some(play)) => {
                (!self.loading.is_done()).then(|| Wait::Land(self.loading.share(play)))
            }
            (Backend::Opening(_), _) => Some(Wait::OpeningWorld),
            (Backend::Replay(_), _) => Some(Wait::OpeningReplay),
            (Backend::Connected(client), _) => match client.state() {
                ClientState::Lobby => None,
                ClientState::AwaitingHost => Some(Wait::AwaitingHost),
                ClientState::Travelling(_) => Some(Wait::Travelling),
                ClientState::Loading { done_bytes, total_bytes } => {
                    Some(Wait::Content(done_bytes as f32 / total_bytes.max(1) as f32))
                }
                _ => Some(Wait::Connecting),
            },
        }
    }

    pub(crate) fn scene(&mut self) -> Option<Scene<'_>> {
        let hosting = self.hosting();
        if let Some(wait) = self.wait() {
            return Some(Scene::Waiting(
                wait,
                self.destination.as_deref().filter(|_| self.has_arrived),
            ));
        }
        Some(match &mut self.backend {
            Backend::Opening(_) => return None,
            Backend::Connected(client) => match client.lobby_and_play() {
                (lobby, Some(play)) => Scene::World(play, PlaySource::Room(lobby?, hosting)),
                (lobby, None) => Scene::Lobby(lobby?, hosting),
            },
            Backend::Replay(player) => {
                let replay = player.replay.as_mut()?;
                let source = PlaySource::Replay(replay_player::playback(replay));
                Scene::World(replay.play_mut(), source)
            }
        })
    }

    /// Whether nobody else can be there, so that the menu stops the clock.
    pub(crate) fn can_pause(&self) -> bool {
        self.hosting() == Hosting::Alone || matches!(self.backend, Backend::Replay(_))
    }

    pub(crate) fn hosting(&self) -> Hosting {
        self.local_server.as_ref().map_or(Hosting::Elsewhere, LocalServer::hosting)
    }

    pub(crate) fn local_server(&mut self) -> Option<&mut LocalServer> {
        self.local_server.as_mut()
    }

    pub(crate) fn control_playback(&mut self, command: PlaybackCommand) {
        if let Backend::Replay(player) = &mut self.backend {
            player.control_playback(command);
        }
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        if let Backend::Connected(client) = &self.backend { Some(client) } else { None }
    }

    /// From the server's welcome on, also in a room.
    pub(crate) fn lobby_mut(&mut self) -> Option<&mut Lobby> {
        if let Backend::Connected(client) = &mut self.backend { client.lobby_mut() } else { None }
    }

    /// The world, even while its land is still coming.
    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.backend.play_mut()
    }

    pub(crate) fn has_loaded(&self) -> bool {
        self.loading.is_done()
    }

    /// Leaves, and hands over the player's own server, which has yet to save and stop.
    pub(crate) fn close(self) -> Option<LocalServer> {
        self.local_server
    }
}

impl Backend {
    fn play(&self) -> Option<&Play> {
        match self {
            Self::Opening(_) => None,
            Self::Connected(client) => client.play(),
            Self::Replay(player) => Some(player.replay.as_ref()?.play()),
        }
    }

    fn play_mut(&mut self) -> Option<&mut Play> {
        match self {
            Self::Opening(_) => None,
            Self::Connected(client) => client.play_mut(),
            Self::Replay(player) => Some(player.replay.as_mut()?.play_mut()),
        }
    }
}

/// The skin of the game's and the player's own that were last sent, and in which epoch.
type SentSkins = (Epoch, Option<String>, Option<Arc<[u8]>>);

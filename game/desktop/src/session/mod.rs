//! One stay away from the menu: on a server, in the player's own world, or in a replay.

mod landing;
mod own_server;
mod screening;

use std::{path::Path, sync::Arc, time::Duration};

use loam_client::{Client, Intent, Lobby, Options, Play, Stage};
use loam_formats::Recording;
use loam_host::{Server, WorldSpec};
use loam_net::{Dialer, Link, NetError};
use loam_protocol::{Credential, Epoch};
use loam_sim::GameFactory;
use loam_ui::{Hosting, Report, Settings, Steering, Venue, Wait};

use self::{landing::Landing, own_server::OwnServer, screening::Screening};
use crate::travel::Trouble;

pub(crate) struct Session {
    source: Source,
    own: Option<OwnServer>,
    landing: Landing,
    /// Whether the lobby or a world has shown.
    has_arrived: bool,
    /// The world that the player is on the way to, or in.
    destination: Option<String>,
    /// What the server was last told.
    view_range: u16,
    skin: Option<(Epoch, String)>,
}

enum Source {
    /// The player's own server is not ready yet.
    Opening(Box<Options>),
    Dialled(Box<Client>),
    Replay(Box<Screening>),
}

/// What there is to show.
pub(crate) enum Scene<'a> {
    Waiting(Wait, Option<&'a str>),
    Lobby(&'a mut Lobby, Hosting),
    World(&'a mut Play, Venue<'a>),
}

impl Session {
    pub(crate) fn host(
        games: Arc<dyn GameFactory>,
        world: WorldSpec,
        options: Options,
    ) -> Result<Self, NetError> {
        let owner = loam_host::Owner::new(options.name.clone());
        let options = Options { credential: Credential::Token(owner.token), ..options };
        let own = Some(OwnServer::start(games, world, owner)?);
        Ok(Self { own, ..Self::new(options.view_range, Source::Opening(Box::new(options))) })
    }

    pub(crate) fn join(link: Box<dyn Link>, options: Options) -> Self {
        Self::new(options.view_range, Source::Dialled(Box::new(Client::new(link, options))))
    }

    pub(crate) fn watch(path: &Path, recording: Option<Recording>, options: Options) -> Self {
        Self::new(
            options.view_range,
            Source::Replay(Box::new(Screening::open(path, recording, options))),
        )
    }

    fn new(view_range: u16, source: Source) -> Self {
        Self {
            source,
            own: None,
            landing: Landing::default(),
            has_arrived: false,
            destination: None,
            view_range,
            skin: None,
        }
    }

    /// For a screenshot: a world shows only with its whole view, and a replay stays at its start.
    pub(crate) fn wait_for_whole_view(&mut self) {
        self.landing.needs_whole_view = true;
    }

    pub(crate) fn step(
        &mut self,
        dialer: &Dialer,
        clock: &dyn Fn() -> Duration,
        intent: &Intent,
    ) -> Result<(), Trouble> {
        if let Some(own) = &mut self.own {
            own.follow(intent.is_paused).map_err(Trouble::Ended)?;
            if let Source::Opening(options) = &self.source
                && let Some(link) = own.dial(dialer)
            {
                self.source = Source::Dialled(Box::new(Client::new(link, (**options).clone())));
            }
        }
        match &mut self.source {
            Source::Opening(_) => {}
            Source::Dialled(client) => {
                client.step(clock, intent);
                match (client.stage(), client.play()) {
                    (Stage::Ended(ending), _) => return Err(Trouble::Ended(ending.clone())),
                    (Stage::Lobby, _) => (self.has_arrived, self.destination) = (true, None),
                    (Stage::Travelling(world), _) => self.destination = Some(world.to_owned()),
                    (_, Some(play)) => self.destination = Some(play.world_name().to_owned()),
                    _ => {}
                }
            }
            Source::Replay(screening) => {
                let is_paused = intent.is_paused || !self.landing.is_done();
                screening.step(clock, &Intent { is_paused, ..*intent }).map_err(Trouble::Report)?;
            }
        }
        self.landing.follow(self.source.play(), clock());
        self.has_arrived |= self.landing.is_done();
        Ok(())
    }

    /// Tells the server of the settings that it must know, when they change.
    pub(crate) fn apply(&mut self, settings: &Settings) -> Option<()> {
        if self.view_range != settings.view_range {
            match &mut self.source {
                Source::Dialled(client) => client.set_view_range(settings.view_range),
                other => other.play_mut()?.set_view_range(settings.view_range),
            }
            self.view_range = settings.view_range;
        }
        let play = self.source.play_mut()?;
        let skin = settings.skin.as_ref().filter(|skin| play.content().skins.contains(skin))?;
        if self.skin.as_ref().is_none_or(|(epoch, told)| (*epoch, told) != (play.epoch(), skin)) {
            play.choose_skin(skin);
            self.skin = Some((play.epoch(), skin.clone()));
        }
        Some(())
    }

    /// What the player is waiting for, if neither the lobby nor a world shows.
    pub(crate) fn wait(&self) -> Option<Wait> {
        match (&self.source, self.source.play()) {
            (_, Some(play)) => {
                (!self.landing.is_done()).then(|| Wait::Land(self.landing.share(play)))
            }
            (Source::Opening(_), _) => Some(Wait::OpeningWorld),
            (Source::Replay(_), _) => Some(Wait::OpeningReplay),
            (Source::Dialled(client), _) => match client.stage() {
                Stage::Lobby => None,
                Stage::AwaitingHost => Some(Wait::AwaitingHost),
                Stage::Travelling(_) => Some(Wait::Travelling),
                Stage::Loading { done_bytes, total_bytes } => {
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
        Some(match &mut self.source {
            Source::Opening(_) => return None,
            Source::Dialled(client) => match client.lobby_and_play() {
                (lobby, Some(play)) => Scene::World(play, Venue::Room(lobby?, hosting)),
                (lobby, None) => Scene::Lobby(lobby?, hosting),
            },
            Source::Replay(screening) => {
                let replay = screening.replay.as_mut()?;
                let venue = Venue::Replay(screening::playback(replay));
                Scene::World(replay.play_mut(), venue)
            }
        })
    }

    /// Whether nobody else can be there, so that the menu stops the clock.
    pub(crate) fn can_pause(&self) -> bool {
        self.hosting() == Hosting::Alone || matches!(self.source, Source::Replay(_))
    }

    pub(crate) fn hosting(&self) -> Hosting {
        self.own.as_ref().map_or(Hosting::Elsewhere, |own| own.hosting)
    }

    pub(crate) fn open_to_friends(&mut self, key_file: &Path, title: &str) -> Result<(), Report> {
        self.own.as_mut().map_or(Ok(()), |own| own.open_to_friends(key_file, title))
    }

    pub(crate) fn steer(&mut self, steering: Steering) {
        if let Source::Replay(screening) = &mut self.source {
            screening.steer(steering);
        }
    }

    pub(crate) fn client(&self) -> Option<&Client> {
        if let Source::Dialled(client) = &self.source { Some(client) } else { None }
    }

    /// From the server's welcome on, also in a room.
    pub(crate) fn lobby_mut(&mut self) -> Option<&mut Lobby> {
        if let Source::Dialled(client) = &mut self.source { client.lobby_mut() } else { None }
    }

    /// The world, even while its land is still coming.
    pub(crate) fn play_mut(&mut self) -> Option<&mut Play> {
        self.source.play_mut()
    }

    pub(crate) fn has_landed(&self) -> bool {
        self.landing.is_done()
    }

    /// Leaves, and hands over the player's own server, which has yet to save and stop.
    pub(crate) fn close(self) -> Option<Server> {
        self.own.map(|own| own.server)
    }
}

impl Source {
    fn play(&self) -> Option<&Play> {
        match self {
            Self::Opening(_) => None,
            Self::Dialled(client) => client.play(),
            Self::Replay(screening) => Some(screening.replay.as_ref()?.play()),
        }
    }

    fn play_mut(&mut self) -> Option<&mut Play> {
        match self {
            Self::Opening(_) => None,
            Self::Dialled(client) => client.play_mut(),
            Self::Replay(screening) => Some(screening.replay.as_mut()?.play_mut()),
        }
    }
}

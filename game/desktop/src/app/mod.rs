//! The running program, a frame at a time.

mod draw;
mod input;
mod recovery;
mod startup;

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use glam::Vec2;
use loam_client::Intent;
use loam_render::{FrameStats, Perspective, PlayRenderer, Preset, ViewOptions};
use loam_sim::GameFactory;
use loam_ui::{Command, Control, InGame, Interface, MapShelf, Overlay, Report, Settings, UiState};

use self::recovery::Recovery;
pub(crate) use self::{input::Input, startup::Startup};
use crate::{
    alert::Alert,
    audio::Audio,
    display::Display,
    flags::Flags,
    input::{controls::Controls, gamepad::Gamepads, wheel::Wheel},
    launcher::Launcher,
    session::{Scene, Session},
    storage::{folders::Folders, preferences::Preferences, worlds::Worlds},
};

/// How often a frame runs while nothing is drawn.
pub(crate) const IDLE_PERIOD: Duration = Duration::from_millis(16);

pub(crate) struct App {
    started: Instant,
    /// When this frame began, and how long the last one took.
    now: Duration,
    seconds: f32,
    preferences: Preferences,
    launcher: Launcher,
    /// Declared after `launcher`, since a temporary world must outlast its server.
    startup: Startup,
    is_done: bool,

    inputs: VecDeque<Input>,
    controls: Controls,
    gamepads: Gamepads,
    wheel: Wheel,

    audio: Audio,
    interface: Interface,
    overlay: Overlay,
    world: Option<PlayRenderer>,
    perspective: Perspective,
    stats: FrameStats,
    drawn_at: Duration,
    screenshots: PathBuf,
    wants_screenshot: bool,
    /// When a world that has no picture yet gets one.
    first_picture_at: Option<Duration>,
    recovery: Recovery,
    pub(crate) display: Display,
}

impl App {
    pub(crate) fn new(
        display: Display,
        flags: &Flags,
        mut startup: Startup,
        games: Arc<dyn GameFactory>,
    ) -> Result<Self> {
        let folders = Folders::find()?;
        let defaults = Settings::for_screen(Preset::for_gpu(&display.gpu), display.screen_height);
        let (preferences, report) = Preferences::load(folders.settings.clone(), defaults, flags);
        let mut interface = Interface::new(&sys_locale::get_locale().unwrap_or_default());
        let mut launcher = Launcher::new(&folders, games)?;
        launcher.alerts.extend(report.map(Alert::Report));
        // A friend's world files belongings by name, so a newcomer chooses theirs first.
        if preferences.lacks_name()
            && let Some(invitation) = startup.put_off_invitation()
        {
            interface.offer_to_join(invitation.to_string());
        }
        let worlds = Worlds(folders.worlds);
        if let Err(report) = startup.launch(flags, &mut launcher, &worlds, &preferences.settings) {
            bail!("{}", interface.translate(&report.text()));
        }
        Ok(Self {
            started: Instant::now(),
            now: Duration::ZERO,
            seconds: 0.0,
            preferences,
            launcher,
            startup,
            is_done: false,
            inputs: VecDeque::new(),
            controls: Controls::default(),
            gamepads: Gamepads::open(),
            wheel: Wheel::new(cfg!(target_os = "macos")),
            audio: Audio::open(),
            overlay: Overlay::new(&interface, &display.window, &display.gpu),
            interface,
            world: None,
            perspective: Perspective::default(),
            stats: FrameStats::default(),
            drawn_at: Duration::ZERO,
            screenshots: folders.screenshots,
            wants_screenshot: false,
            first_picture_at: None,
            recovery: Recovery::default(),
            display,
        })
    }

    /// Does a frame's waiting for the display, so that the input which comes meanwhile is in that frame.
    pub(crate) fn prepare_frame(&mut self) -> Result<()> {
        let outcome = self.display.acquire();
        // The failure of a device is mended in the frame.
        Ok(if self.display.gpu.check().is_ok() { outcome } else { Ok(()) }?)
    }

    /// Returns how long after this frame's start the next is due, or `None` to exit.
    pub(crate) fn frame(&mut self) -> Result<Option<Duration>> {
        self.read_clock();
        self.handle_inputs();
        let stick = self.handle_gamepads();
        self.step_session(stick);
        self.show_alerts()?;
        self.recover_graphics()?;
        let gpu = self.display.gpu.clone();
        _ = gpu.guard(|| self.update_world());
        self.run_interface();
        self.dispatch_notices(); // After the interface, which must have met the world first.
        self.apply_settings();
        let has_drawn = gpu.guard(|| self.draw()).unwrap_or(false);
        self.take_screenshots()?;
        self.keep_first_picture();
        Ok((!self.is_done).then(|| self.frame_period(has_drawn)))
    }

    /// Saves the world and the settings.
    pub(crate) fn finish(mut self) -> Result<()> {
        self.keep_picture();
        if let Err(report) = self.preferences.save() {
            tracing::warn!("{}", self.interface.translate(&report.text()));
        }
        self.launcher.finish()?;
        if self.startup.screenshot.is_some() && !self.is_done {
            bail!("no screenshot was taken");
        }
        Ok(())
    }

    fn read_clock(&mut self) {
        let before = std::mem::replace(&mut self.now, self.started.elapsed());
        self.seconds = (self.now - before).as_secs_f32();
    }

    fn is_world_paused(&self) -> bool {
        self.interface.is_paused() && self.launcher.can_pause()
    }

    fn step_session(&mut self, stick: Vec2) {
        if self.interface.is_open() {
            self.controls.release_all();
        }
        let (settings, started) = (&self.preferences.settings, self.started);
        let intent = self.controls.take_intent(stick, settings);
        let intent = Intent { is_paused: self.is_world_paused(), ..intent };
        self.launcher.step(&|| started.elapsed(), &intent, settings);
        let is_in_menu = self.launcher.session.is_none();
        self.launcher.nearby.poll(is_in_menu && self.interface.is_choosing_server());
    }

    /// A run that is only for a screenshot fails at the end of its connection, or if its room
    /// refuses it.
    fn show_alerts(&mut self) -> Result<()> {
        let is_fatal = self.startup.screenshot.is_some() && self.launcher.session.is_none();
        for alert in std::mem::take(&mut self.launcher.alerts) {
            let message = self.interface.translate(&match &alert {
                Alert::Disconnected(disconnect) => disconnect.reason.clone(),
                Alert::Report(report) => report.text(),
            });
            let message = loam_protocol::clean_line(&message, usize::MAX);
            if is_fatal {
                bail!("{message}");
            }
            match &alert {
                Alert::Report(report) if report.is_good() => tracing::info!("{message}"),
                _ => tracing::warn!("{message}"),
            }
            match alert {
                Alert::Disconnected(disconnect) => self.interface.show_disconnect(disconnect),
                Alert::Report(report) => self.interface.report(report),
            }
        }
        if is_fatal && self.launcher.wait().is_none() {
            bail!("cancelled");
        }
        if self.startup.screenshot.is_some()
            && self.startup.needs_room
            && let Some(Scene::Lobby(lobby, _)) =
                self.launcher.session.as_mut().and_then(Session::scene)
            && let Some(refusal) = lobby.take_refusal()
        {
            bail!("{}", loam_protocol::clean_line(&self.interface.translate(&refusal), usize::MAX));
        }
        self.startup.check_time(self.now)
    }

    fn update_world(&mut self) {
        let settings = &self.preferences.settings;
        let seconds = if self.is_world_paused() { 0.0 } else { self.seconds };
        let view_options = ViewOptions {
            perspective: self.perspective,
            field_of_view: settings.field_of_view.into(),
            is_zoomed: self.controls.is_held(Control::Zoom),
            brightness: f32::from(settings.brightness_percent) / 100.0,
            reduced_motion: settings.reduced_motion,
            shows_hand: !self.interface.is_hud_hidden(),
            fade_in: self.startup.screenshot.is_none(),
        };
        // Between the worlds of one server the atlases, shaders and sounds are kept.
        let Some(session) = &mut self.launcher.session else {
            (self.world, self.perspective, self.stats) = Default::default();
            return self.audio.release();
        };
        let Some(play) = session.play_mut() else { return };
        let world = self.world.get_or_insert_with(|| {
            PlayRenderer::new(&self.display.gpu, play, settings.quality())
                .with_lettering(Some(loam_ui::text_picture))
        });
        world.set_quality(settings.quality());
        world.update(play, view_options, seconds);
    }

    fn run_interface(&mut self) {
        let settings = &mut self.preferences.settings;
        let client = self.launcher.session.as_ref().and_then(|session| session.client());
        let (traffic, round_trip) =
            client.map(|client| (client.traffic(), client.round_trip())).unwrap_or_default();
        let wait = self.launcher.session.is_none().then(|| self.launcher.wait()).flatten();
        let maps = self.launcher.maps();
        let state = match self.launcher.session.as_mut().and_then(Session::scene) {
            Some(Scene::Waiting(wait, destination)) => UiState::Waiting(wait, destination),
            Some(Scene::Lobby(lobby, hosting)) => UiState::Lobby(lobby, hosting),
            Some(Scene::World(play, source)) => UiState::Playing(InGame {
                play,
                camera: self.world.as_ref().map(PlayRenderer::camera).unwrap_or_default(),
                source,
                maps: maps.as_ref().map(|it| it as &dyn MapShelf),
                shows_crosshair: self.perspective != Perspective::InFront,
                shows_hints: self.startup.screenshot.is_none(),
                shows_players: self.controls.is_held(Control::Players),
                captions: self.audio.captions().filter(|_| settings.captions).collect(),
                adapter: &self.display.adapter,
                stats: self.stats,
                traffic,
                round_trip,
            }),
            None => wait.map_or(UiState::Menu(self.launcher.listings()), |wait| {
                UiState::Waiting(wait, None)
            }),
        };
        let window = &self.display.window;
        let shows_pointer = !self.display.holds_pointer();
        for command in self.overlay.run(window, &mut self.interface, state, settings, shows_pointer)
        {
            self.run_command(command);
        }
    }

    fn run_command(&mut self, command: Command) {
        match command {
            Command::Click => self.audio.click(),
            Command::Quit => self.is_done = true,
            Command::CopyInvitation => {
                if let Some(invitation) = self.launcher.invitation() {
                    self.interface.copy_to_clipboard(invitation.to_string());
                }
            }
            command => {
                if command == Command::Leave {
                    self.keep_picture();
                }
                let outcome =
                    self.launcher.run_command(command, &self.preferences.settings, self.now);
                self.report_failure(outcome);
            }
        }
    }

    fn dispatch_notices(&mut self) {
        self.audio.update(self.launcher.play_mut());
        let Some(play) = self.launcher.play_mut() else { return };
        for notice in play.take_notices() {
            self.audio.handle(&notice, play);
            self.interface.handle_notice(&notice, play);
        }
    }

    fn apply_settings(&mut self) {
        let outcome = self.launcher.own_skin.follow(&mut self.preferences.settings);
        self.report_failure(outcome);
        let settings = &self.preferences.settings;
        let [master, effects, music] =
            [settings.volume_percent, settings.effects_percent, settings.music_percent]
                .map(|percent| f32::from(percent) / 100.0);
        self.audio.set_volumes(master, effects, music);
        if self.startup.screenshot.is_none() {
            self.display.apply(settings);
            self.display.hold_pointer(!self.interface.is_open());
        }
        let outcome = self.preferences.save_periodically(self.now);
        self.report_failure(outcome);
    }

    fn report_failure(&mut self, outcome: Result<(), Report>) {
        self.launcher.alerts.extend(outcome.err().map(Alert::Report));
    }

    fn frame_period(&mut self, has_drawn: bool) -> Duration {
        let capped = Duration::from_secs(1)
            .checked_div(self.preferences.settings.frame_cap.into())
            .unwrap_or_default();
        match (has_drawn, self.launcher.play_mut()) {
            (true, Some(_)) => capped,
            // A little early, so that the display sets the pace where it can.
            (true, None) => capped.max(self.display.refresh_period * 7 / 8),
            (false, _) => capped.max(IDLE_PERIOD),
        }
    }
}

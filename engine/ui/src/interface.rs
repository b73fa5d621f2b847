//! The interface as a whole: which screen shows, and who gets the keys.

use egui::{Context, FullOutput, RawInput, Ui};
use loam_client::{Disconnect, Notice, Play};
use loam_protocol::{ChatKind, Text};

use crate::{
    Command, Control, Key, PadInput, Report, Settings, Stage, Venue, Wait,
    chat::Chat,
    game::Game,
    lobby::LobbyScreen,
    look::{self, Backdrop},
    menu::{Menu, SettingsScreen, show_wait},
    pad::PadPointer,
    shell::Shell,
    words::Words,
};

pub struct Interface {
    ctx: Context,
    system_locale: String,
    words: Words,
    screens: Screens,
    pad: PadPointer,
}

struct Screens {
    backdrop: Backdrop,
    menu: Menu,
    settings: SettingsScreen,
    /// `Some` while the player is in a world.
    game: Option<Game>,
    /// The last world's, whose pictures the next is likely to need.
    last_game: Option<Game>,
    /// `Some` while the player is in a server's lobby.
    lobby: Option<LobbyScreen>,
    chat: Chat,
    /// Not yet shown.
    reports: Vec<Report>,
}

impl Interface {
    /// The locale, such as `zh_CN.UTF-8`, picks the language unless the settings do.
    pub fn new(system_locale: &str) -> Self {
        let ctx = Context::default();
        look::install(&ctx);
        let screens = Screens {
            backdrop: Backdrop::new(&ctx),
            menu: Menu::default(),
            settings: SettingsScreen::default(),
            game: None,
            last_game: None,
            lobby: None,
            chat: Chat::default(),
            reports: Vec::new(),
        };
        let (system_locale, words) = (system_locale.to_owned(), Words::new(system_locale));
        Self { ctx, system_locale, words, screens, pad: PadPointer::default() }
    }

    /// One frame, without a window. [`Overlay::run`](crate::Overlay::run) is this, with one.
    pub fn run(
        &mut self,
        mut input: RawInput,
        mut stage: Stage<'_>,
        settings: &mut Settings,
    ) -> (FullOutput, Vec<Command>) {
        self.words.set_locale(settings.language.as_ref().unwrap_or(&self.system_locale));
        match &stage {
            Stage::Playing(view) => self.words.set_content(Some(view.play.content())),
            // A game's words outlast its connection, whose last reason may need them.
            Stage::Waiting(Wait::Connecting, _) => self.words.set_content(None),
            Stage::Menu(_) | Stage::Waiting(..) | Stage::Lobby(..) => {}
        }
        self.pad.add_events(&mut input);
        let (is_open, mut commands) = (self.is_open(), Vec::new());
        let was_typing = self.ctx.text_edit_focused();
        let output = self.ctx.run_ui(input, |ui| {
            let mut shell = Shell::new(ui.ctx(), &self.words, settings, &mut commands, was_typing);
            self.screens.show(ui, &mut shell, &mut stage);
            if ui.ctx().interaction_snapshot(|it| it.clicked.is_some()) {
                shell.send(Command::Click);
            }
            if is_open {
                self.pad.paint(ui);
            }
        });
        (output, commands)
    }

    /// Whether a menu, a form or the chat has the pointer and the keys.
    pub fn is_open(&self) -> bool {
        self.screens.game.as_ref().is_none_or(Game::is_open)
    }

    /// Whether keys are going into a text box.
    pub fn is_typing(&self) -> bool {
        self.ctx.text_edit_focused() || self.screens.game.as_ref().is_some_and(Game::is_chatting)
    }

    pub fn is_paused(&self) -> bool {
        self.screens.game.as_ref().is_some_and(Game::is_paused)
    }

    pub fn is_hud_hidden(&self) -> bool {
        self.screens.game.as_ref().is_some_and(Game::is_hud_hidden)
    }

    /// Whether games on the local network would be listed, if there were any.
    pub fn is_choosing_server(&self) -> bool {
        self.screens.menu.is_choosing_server()
    }

    /// Returns whether the interface has used the control, so that nothing else should.
    pub fn take_control(&mut self, control: Control, play: &mut Play) -> bool {
        let Screens { game, chat, .. } = &mut self.screens;
        game.as_mut().is_some_and(|game| game.take_control(control, play, chat))
    }

    /// Offers a key to the settings screen. Returns whether it was waiting for one.
    pub fn take_key_to_bind(&mut self, key: &Key, settings: &mut Settings) -> bool {
        self.screens.settings.take_key(key, &mut settings.keys)
    }

    /// Says what is printed on a key, so that it is named as on the player's own layout.
    pub fn note_keycap(&mut self, key: Key, keycap: char) {
        self.words.note_keycap(key, keycap);
    }

    /// Call before [`run`](Self::run), while the interface [is open](Self::is_open).
    pub fn take_pad(&mut self, input: &PadInput) {
        self.pad.take(&self.ctx, input);
    }

    /// Hold notices until the first frame of play, or they will have faded by then.
    pub fn take_notice(&mut self, notice: &Notice, play: &Play) {
        match (notice, &mut self.screens.game) {
            (Notice::Chat(kind, text), _) => {
                self.screens.chat.log.add(*kind, text.clone(), self.ctx.time())
            }
            (Notice::Gained(stack), Some(game)) => game.note_gain(stack, play, self.ctx.time()),
            _ => {}
        }
    }

    /// Shows in the chat if there is one, and else in a box over the menu.
    pub fn report(&mut self, report: Report) {
        if !self.screens.reports.contains(&report) {
            self.screens.reports.push(report);
        }
    }

    /// The menu will open on the reason, with a way to reconnect or to log in.
    pub fn show_ending(&mut self, ending: Disconnect) {
        self.screens.menu.show_ending(ending);
    }

    /// In the player's language, as for a log.
    pub fn translate(&self, text: &Text) -> String {
        self.words.text(text)
    }

    pub(crate) fn context(&self) -> &Context {
        &self.ctx
    }
}

impl Screens {
    fn show(&mut self, ui: &mut Ui, shell: &mut Shell<'_>, stage: &mut Stage<'_>) {
        self.leave_others(stage);
        self.fill_chat(stage, ui.ctx().time());
        if !matches!(stage, Stage::Playing(_)) {
            self.backdrop.paint(ui, shell.settings.reduced_motion);
        }
        match stage {
            Stage::Menu(listings) => {
                self.menu.add_alerts(self.reports.drain(..));
                self.menu.show(ui, shell, listings, &self.backdrop, &mut self.settings);
            }
            Stage::Waiting(wait, destination) => show_wait(ui, shell, *wait, *destination),
            Stage::Lobby(lobby, hosting) => {
                let screen = self.lobby.get_or_insert_default();
                screen.show(ui, shell, lobby, *hosting, &mut self.chat);
            }
            Stage::Playing(view) => {
                let game =
                    self.game.get_or_insert_with(|| Game::new(view.play, self.last_game.take()));
                game.show(ui, shell, view, &mut self.chat, &mut self.settings);
            }
        }
    }

    /// Drops the state of the screens that do not belong to this stage.
    fn leave_others(&mut self, stage: &Stage<'_>) {
        let is_over =
            |game: &mut Game| !matches!(stage, Stage::Playing(view) if game.is_of(view.play));
        if let Some(game) = self.game.take_if(is_over) {
            self.last_game = Some(game);
            self.settings = SettingsScreen::default();
        }
        self.lobby.take_if(|_| !matches!(stage, Stage::Lobby(..)));
        if matches!(stage, Stage::Menu(_)) {
            (self.last_game, self.chat) = Default::default();
        }
    }

    fn fill_chat(&mut self, stage: &mut Stage<'_>, now: f64) {
        let log = &mut self.chat.log;
        match stage {
            Stage::Menu(_) | Stage::Waiting(..) => return,
            Stage::Lobby(lobby, _) => {
                lobby.take_chat().for_each(|(kind, text)| log.add(kind, text, now))
            }
            Stage::Playing(view) => {
                if let Venue::Room(lobby, _) = &mut view.venue {
                    let refusal = lobby.take_refusal().map(|text| (ChatKind::Error, text));
                    lobby
                        .take_chat()
                        .chain(refusal)
                        .for_each(|(kind, text)| log.add(kind, text, now));
                }
            }
        }
        for report in self.reports.drain(..) {
            let kind = if report.is_good() { ChatKind::Notice } else { ChatKind::Error };
            log.add(kind, report.text(), now);
        }
    }
}

//! The interface as a whole: which screen shows, and who gets the keys.

use egui::{Context, FullOutput, RawInput, Ui};
use loam_client::{Disconnect, Notice, Play};
use loam_protocol::{ChatKind, Text};

use crate::{
    Command, Control, Key, PadInput, PlaySource, Report, Settings, UiState, Wait,
    backdrop::Backdrop,
    chat::Chat,
    context::ScreenContext,
    dialogs::{SettingsScreen, show_wait},
    in_game::GameScreen,
    lobby::LobbyScreen,
    localizer::Localizer,
    menu::Menu,
    pad::PadPointer,
    widgets,
};

pub struct Interface {
    ctx: Context,
    system_locale: String,
    localizer: Localizer,
    screens: Screens,
    pad: PadPointer,
}

struct Screens {
    backdrop: Backdrop,
    menu: Menu,
    settings: SettingsScreen,
    /// `Some` while the player is in a world.
    game: Option<GameScreen>,
    /// The last world's screen, whose pictures the next is likely to need.
    last_game: Option<GameScreen>,
    /// `Some` while the player is in a server's lobby.
    lobby: Option<LobbyScreen>,
    chat: Chat,
    /// Reports that have not been shown yet.
    reports: Vec<Report>,
}

impl Interface {
    /// The locale, such as `zh_CN.UTF-8`, picks the language unless the settings do.
    pub fn new(system_locale: &str) -> Self {
        let ctx = Context::default();
        widgets::install(&ctx);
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
        let (system_locale, localizer) = (system_locale.to_owned(), Localizer::new(system_locale));
        Self { ctx, system_locale, localizer, screens, pad: PadPointer::default() }
    }

    /// One frame, without a window. [`Overlay::run`](crate::Overlay::run) is this, with one.
    pub fn run(
        &mut self,
        mut input: RawInput,
        mut state: UiState<'_>,
        settings: &mut Settings,
    ) -> (FullOutput, Vec<Command>) {
        self.localizer.set_locale(settings.language.as_ref().unwrap_or(&self.system_locale));
        match &state {
            UiState::Playing(view) => {
                self.localizer.set_content(Some(view.play.content()));
                self.localizer.set_titles(&view.play.screen().titles);
            }
            // A game's translations outlast its connection, whose last reason may need them.
            UiState::Waiting(Wait::Connecting, _) => self.localizer.set_content(None),
            UiState::Menu(_) | UiState::Waiting(..) | UiState::Lobby(..) => {}
        }
        self.pad.add_events(&mut input);
        let (is_open, mut commands) = (self.is_open(), Vec::new());
        let was_typing = self.ctx.text_edit_focused();
        let output = self.ctx.run_ui(input, |ui| {
            let mut cx =
                ScreenContext::new(ui.ctx(), &self.localizer, settings, &mut commands, was_typing);
            self.screens.show(ui, &mut cx, &mut state);
            if ui.ctx().interaction_snapshot(|snapshot| snapshot.clicked.is_some()) {
                cx.send(Command::Click);
            }
            if is_open {
                self.pad.paint(ui);
            }
        });
        (output, commands)
    }

    /// Whether a menu, a form or the chat has the pointer and the keys.
    pub fn is_open(&self) -> bool {
        self.screens.game.as_ref().is_none_or(GameScreen::is_open)
    }

    /// Whether keys are going into a text box.
    pub fn is_typing(&self) -> bool {
        self.ctx.text_edit_focused()
            || self.screens.game.as_ref().is_some_and(GameScreen::is_chatting)
    }

    pub fn is_paused(&self) -> bool {
        self.screens.game.as_ref().is_some_and(GameScreen::is_paused)
    }

    pub fn is_hud_hidden(&self) -> bool {
        self.screens.game.as_ref().is_some_and(GameScreen::is_hud_hidden)
    }

    /// Whether games on the local network would be listed, if there were any.
    pub fn is_choosing_server(&self) -> bool {
        self.screens.menu.is_choosing_server()
    }

    /// Returns whether the interface has used the control, so that nothing else should.
    pub fn handle_control(&mut self, control: Control, play: &mut Play) -> bool {
        let Screens { game, chat, .. } = &mut self.screens;
        game.as_mut().is_some_and(|game| game.handle_control(control, play, chat))
    }

    /// Offers a key to the settings screen. Returns whether the screen was waiting for one.
    pub fn handle_key_to_bind(&mut self, key: &Key, settings: &mut Settings) -> bool {
        self.screens.settings.handle_key(key, settings)
    }

    /// Says what is printed on a key, so that it is named as on the player's own layout.
    pub fn note_keycap(&mut self, key: Key, keycap: char) {
        self.localizer.note_keycap(key, keycap);
    }

    /// Call before [`run`](Self::run), while the interface [is open](Self::is_open).
    pub fn handle_pad(&mut self, input: &PadInput) {
        self.pad.handle(&self.ctx, input);
    }

    /// Hold notices until the first frame of play, or they will have faded by then.
    pub fn handle_notice(&mut self, notice: &Notice, play: &Play) {
        match (notice, &mut self.screens.game) {
            (Notice::Chat(kind, text), _) => {
                self.screens.chat.log.add(*kind, text.clone(), self.ctx.time())
            }
            (Notice::Gained(stack), Some(game)) => game.note_gain(stack, play, self.ctx.time()),
            _ => {}
        }
    }

    /// The report shows in the chat if there is one, and else in a box over the menu.
    pub fn report(&mut self, report: Report) {
        if !self.screens.reports.contains(&report) {
            self.screens.reports.push(report);
        }
    }

    /// The menu will open on the reason, with a way to reconnect or to log in.
    pub fn show_disconnect(&mut self, disconnect: Disconnect) {
        self.screens.menu.show_disconnect(disconnect);
    }

    /// The menu will open on Join a server, with this address filled in.
    pub fn offer_to_join(&mut self, address: String) {
        self.screens.menu.offer_to_join(address);
    }

    pub fn copy_to_clipboard(&self, text: String) {
        self.ctx.copy_text(text);
    }

    /// Translates into the player's language, as for a log.
    pub fn translate(&self, text: &Text) -> String {
        self.localizer.text(text)
    }

    pub(crate) fn context(&self) -> &Context {
        &self.ctx
    }
}

impl Screens {
    fn show(&mut self, ui: &mut Ui, cx: &mut ScreenContext<'_>, state: &mut UiState<'_>) {
        self.drop_other_screens(state);
        self.fill_chat(state, ui.ctx().time());
        if !matches!(state, UiState::Playing(_)) {
            self.backdrop.paint(ui, cx.settings.reduced_motion);
        }
        match state {
            UiState::Menu(listings) => {
                self.menu.add_alerts(self.reports.drain(..));
                self.menu.show(ui, cx, listings, &self.backdrop, &mut self.settings);
            }
            UiState::Waiting(wait, destination) => show_wait(ui, cx, *wait, *destination),
            UiState::Lobby(lobby, hosting) => {
                let screen = self.lobby.get_or_insert_default();
                screen.show(ui, cx, lobby, *hosting, &mut self.chat);
            }
            UiState::Playing(view) => {
                let game = self
                    .game
                    .get_or_insert_with(|| GameScreen::new(view.play, self.last_game.take()));
                self.reports.extend(game.update_map(view, ui.ctx().time()));
                game.show(ui, cx, view, &mut self.chat, &mut self.settings);
            }
        }
    }

    /// Drops the state of the screens that do not belong to this state.
    fn drop_other_screens(&mut self, state: &UiState<'_>) {
        let is_over = |game: &mut GameScreen| !matches!(state, UiState::Playing(view) if game.is_of(view.play));
        if let Some(game) = self.game.take_if(is_over) {
            self.last_game = Some(game);
            self.settings = SettingsScreen::default();
        }
        self.lobby.take_if(|_| !matches!(state, UiState::Lobby(..)));
        if matches!(state, UiState::Menu(_)) {
            (self.last_game, self.chat) = Default::default();
        }
    }

    fn fill_chat(&mut self, state: &mut UiState<'_>, now: f64) {
        let log = &mut self.chat.log;
        match state {
            UiState::Menu(_) | UiState::Waiting(..) => return,
            UiState::Lobby(lobby, _) => {
                for (kind, text) in lobby.take_chat() {
                    log.add(kind, text, now);
                }
            }
            UiState::Playing(view) => {
                if let PlaySource::Room(lobby, _) = &mut view.source {
                    let refusal = lobby.take_refusal().map(|text| (ChatKind::Error, text));
                    for (kind, text) in lobby.take_chat().chain(refusal) {
                        log.add(kind, text, now);
                    }
                }
            }
        }
        for report in self.reports.drain(..) {
            let kind = if report.is_good() { ChatKind::Notice } else { ChatKind::Error };
            log.add(kind, report.text(), now);
        }
    }
}

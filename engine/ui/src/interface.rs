//! The interface as a whole: which screen shows, and who gets the keys.

use egui::{Context, FullOutput, RawInput, Ui};
use loam_client::{Ending, Notice, Play};
use loam_protocol::Text;

use crate::{
    Command, Control, Key, PadInput, Report, Settings, Stage, Wait,
    game::Game,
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
            Stage::Waiting(Wait::Connecting) => self.words.set_content(None),
            Stage::Menu(_) | Stage::Waiting(_) => {}
        }
        self.pad.add_events(&mut input);
        let (is_open, mut commands) = (self.is_open(), Vec::new());
        let output = self.ctx.run_ui(input, |ui| {
            let mut shell = Shell::new(ui.ctx(), &self.words, settings, &mut commands);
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

    /// Returns whether the interface has used the control, so that nothing else should.
    pub fn take_control(&mut self, control: Control, play: &mut Play) -> bool {
        self.screens.game.as_mut().is_some_and(|game| game.take_control(control, play))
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

    /// Notices that come before the first frame of play are dropped, so hold them until then.
    pub fn take_notice(&mut self, notice: &Notice, play: &Play) {
        if let Some(game) = &mut self.screens.game {
            game.take_notice(notice, play, self.ctx.time());
        }
    }

    /// Shows in the chat while playing, and else in a box over the menu.
    pub fn report(&mut self, report: Report) {
        if !self.screens.reports.contains(&report) {
            self.screens.reports.push(report);
        }
    }

    /// The menu will open on the reason, with a way to reconnect.
    pub fn show_ending(&mut self, ending: Ending) {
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
        if !matches!(stage, Stage::Playing(_)) {
            if self.game.take().is_some() {
                self.settings = SettingsScreen::default();
            }
            self.backdrop.paint(ui, shell.settings.reduced_motion);
        }
        match stage {
            Stage::Menu(lobby) => {
                self.menu.add_alerts(self.reports.drain(..).map(|report| report.text()));
                self.menu.show(ui, shell, lobby, &self.backdrop, &mut self.settings);
            }
            Stage::Waiting(wait) => show_wait(ui, shell, *wait),
            Stage::Playing(view) => {
                let game = self.game.get_or_insert_with(|| Game::new(view.play));
                for report in self.reports.drain(..) {
                    game.report(&report, ui.ctx().time());
                }
                game.show(ui, shell, view, &mut self.settings);
            }
        }
    }
}

//! What is drawn over a world, and the screens that open in one.

mod book;
mod chat;
mod debug;
mod elements;
mod form;
mod gauge;
mod gestures;
mod hud;
mod layout;
mod notes;
mod palette;
mod pause;
mod pictures;
mod slots;

use egui::Ui;
use loam_client::{Notice, Play};
use loam_protocol::{ChatKind, HudKind};

pub(crate) use gestures::slot_rects;
pub(crate) use pictures::Pictures;

use crate::{Control, InGame, Report, menu::SettingsScreen, shell::Shell};

pub(crate) struct Game {
    cover: Cover,
    is_hud_hidden: bool,
    shows_debug: bool,
    pictures: Pictures,
    chat: chat::Chat,
    notes: notes::Notes,
    form: form::FormScreen,
    meters: debug::Meters,
    /// When the server was last asked who is there.
    roster_asked_at: Option<f64>,
}

/// What has the pointer and the keys.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cover {
    Nothing,
    Chat,
    Form,
    Death,
    Pause,
    Settings,
}

impl Game {
    pub(crate) fn new(play: &Play) -> Self {
        Self {
            cover: Cover::Nothing,
            is_hud_hidden: false,
            shows_debug: false,
            pictures: Pictures::new(play.content()),
            chat: chat::Chat::default(),
            notes: notes::Notes::default(),
            form: form::FormScreen::default(),
            meters: debug::Meters::default(),
            roster_asked_at: None,
        }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.cover != Cover::Nothing
    }

    pub(crate) fn is_chatting(&self) -> bool {
        self.cover == Cover::Chat
    }

    pub(crate) fn is_paused(&self) -> bool {
        matches!(self.cover, Cover::Pause | Cover::Settings)
    }

    pub(crate) fn is_hud_hidden(&self) -> bool {
        self.is_hud_hidden
    }

    pub(crate) fn take_control(&mut self, control: Control, play: &mut Play) -> bool {
        match (self.cover, control) {
            (_, Control::HideHud) => self.is_hud_hidden ^= true,
            (_, Control::Debug) => self.shows_debug ^= true,
            (Cover::Nothing, Control::Pause) => self.cover = Cover::Pause,
            (Cover::Nothing | Cover::Death, Control::Chat | Control::Command) => {
                self.chat.open(if control == Control::Command { "/" } else { "" });
                self.cover = Cover::Chat;
            }
            (Cover::Nothing, Control::Inventory) => play.open_inventory(),
            (Cover::Form, Control::Inventory) => play.close_form(),
            (Cover::Form, _) if control == Control::Drop || control.slot().is_some() => {
                self.form.take_key(control)
            }
            _ => return false,
        }
        self.follow(play);
        true
    }

    pub(crate) fn take_notice(&mut self, notice: &Notice, play: &Play, now: f64) {
        match notice {
            Notice::Chat(kind, text) => self.chat.add(*kind, text.clone(), now),
            Notice::Gained(stack) => self.notes.gained(stack, play, now),
            Notice::Damage(_) | Notice::PlaySound(..) | Notice::FadeSound { .. } => {}
        }
    }

    pub(crate) fn report(&mut self, report: &Report, now: f64) {
        let kind = if matches!(report, Report::PictureSaved(_)) {
            ChatKind::Notice
        } else {
            ChatKind::Error
        };
        self.chat.add(kind, report.text(), now);
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        view: &mut InGame<'_>,
        settings: &mut SettingsScreen,
    ) {
        self.pictures.follow(view.play);
        self.follow(view.play);
        self.meters.sample(ui.ctx(), view);
        if !self.is_hud_hidden {
            self.show_hud(ui, shell, view);
        }
        let play = &mut *view.play;
        self.cover = match self.cover {
            Cover::Chat if self.chat.show_open(ui, shell, play) => Cover::Nothing,
            Cover::Form => {
                self.form.show(ui, shell, play, &mut self.pictures);
                Cover::Form
            }
            Cover::Death => pause::show_death(ui, shell, play),
            Cover::Pause => pause::show_pause(ui, shell, view.is_own_world),
            Cover::Settings if settings.show(ui, shell, Some(&mut self.pictures)) => Cover::Pause,
            unchanged => unchanged,
        };
        self.follow(play);
    }

    /// The server opens and closes forms and the death screen. They wait for chat and the menus.
    fn follow(&mut self, play: &Play) {
        if matches!(self.cover, Cover::Nothing | Cover::Form | Cover::Death) {
            self.cover = match play.screen() {
                screen if screen.death.is_some() => Cover::Death,
                screen if screen.form.is_some() => Cover::Form,
                _ => Cover::Nothing,
            };
        }
        if play.screen().form.is_none() {
            self.form = form::FormScreen::default();
        }
    }

    fn show_hud(&mut self, ui: &Ui, shell: &Shell<'_>, view: &mut InGame<'_>) {
        let (painter, words) = (ui.painter(), shell.words);
        hud::paint_hurt(painter, view.play);
        hud::paint_name_tags(painter, view);
        let is_in_world = matches!(self.cover, Cover::Nothing | Cover::Chat);
        // Text stays behind a form, since it may say what to do there.
        let shows_text = !self.shows_debug && (is_in_world || self.cover == Cover::Form);
        let is_shown = |kind: &HudKind| {
            if matches!(kind, HudKind::Text { .. }) { shows_text } else { is_in_world }
        };
        elements::paint(painter, words, view, &mut self.pictures, is_shown);
        if is_in_world {
            self.notes.paint(painter, words, view, &mut self.pictures);
        }
        if self.cover == Cover::Nothing {
            if view.shows_crosshair {
                hud::paint_crosshair(painter, words, view.play);
            }
            if view.shows_hints && !self.shows_debug {
                hud::paint_hints(painter, shell, view.play);
            }
            self.chat.paint_recent(painter, words);
        }
        if self.shows_debug {
            self.meters.paint(painter, words, view);
        }
        if view.shows_players {
            hud::paint_roster(painter, words, view.play, &mut self.roster_asked_at);
        }
    }
}

//! What is drawn over a world, and the screens that open in one.

mod book;
mod debug;
mod elements;
mod form;
mod gauge;
mod gestures;
mod hud;
mod layout;
mod notes;
mod observer;
mod palette;
mod pause;
mod pictures;
mod playback;
mod slots;

use egui::Ui;
use loam_client::Play;
use loam_items::Stack;
use loam_protocol::{BarValue, Epoch, HudKind, MatchPhase};

pub(crate) use gestures::slot_rects;
pub(crate) use pictures::Pictures;

pub(crate) use self::pause::show_knock;
use crate::{
    Control, InGame, Venue,
    chat::Chat,
    menu::SettingsScreen,
    room::{self, RoomScreen, Roster, SeatsScreen},
    shell::Shell,
};

pub(crate) struct Game {
    epoch: Epoch,
    cover: Cover,
    /// What the inventory key opens for an observer, who has none.
    observers_cover: Cover,
    /// Whether seats were being taken in the last frame.
    was_seating: bool,
    is_hud_hidden: bool,
    shows_debug: bool,
    pictures: Pictures,
    notes: notes::Notes,
    form: form::FormScreen,
    meters: debug::Meters,
    roster: Roster,
    room: RoomScreen,
    seats: SeatsScreen,
    playback: playback::PlaybackBar,
}

/// What has the pointer and the keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cover {
    Nothing,
    Chat,
    Form,
    Death,
    Pause,
    Settings,
    Room,
    Seats,
    /// The pointer is free, to work a replay's bar.
    Playback,
}

impl Game {
    /// Takes over from the `last` world what the player has set, and a line that is being typed.
    pub(crate) fn new(play: &Play, last: Option<Self>) -> Self {
        let is_chatting = last.as_ref().is_some_and(Self::is_chatting);
        Self {
            epoch: play.epoch(),
            cover: if is_chatting { Cover::Chat } else { Cover::Nothing },
            observers_cover: Cover::Nothing,
            was_seating: false,
            is_hud_hidden: last.as_ref().is_some_and(|last| last.is_hud_hidden),
            shows_debug: last.as_ref().is_some_and(|last| last.shows_debug),
            pictures: last.map_or_else(|| Pictures::new(play.content()), |last| last.pictures),
            notes: notes::Notes::default(),
            form: form::FormScreen::default(),
            meters: debug::Meters::default(),
            roster: Roster::default(),
            room: RoomScreen::default(),
            seats: SeatsScreen::default(),
            playback: playback::PlaybackBar::default(),
        }
    }

    pub(crate) fn is_of(&self, play: &Play) -> bool {
        self.epoch == play.epoch()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.cover != Cover::Nothing
    }

    pub(crate) fn is_chatting(&self) -> bool {
        self.cover == Cover::Chat
    }

    pub(crate) fn is_paused(&self) -> bool {
        matches!(self.cover, Cover::Pause | Cover::Settings | Cover::Room)
    }

    pub(crate) fn is_hud_hidden(&self) -> bool {
        self.is_hud_hidden
    }

    pub(crate) fn take_control(
        &mut self,
        control: Control,
        play: &mut Play,
        chat: &mut Chat,
    ) -> bool {
        let is_replay = self.observers_cover == Cover::Playback;
        match (self.cover, control) {
            (_, Control::HideHud) => self.is_hud_hidden ^= true,
            (_, Control::Debug) => self.shows_debug ^= true,
            (Cover::Nothing, Control::Pause) => self.cover = Cover::Pause,
            (Cover::Nothing | Cover::Playback, _) if is_replay && control.steers_replay() => {
                self.playback.take_key(control)
            }
            (Cover::Nothing | Cover::Death | Cover::Seats, Control::Chat | Control::Command)
                if !is_replay =>
            {
                chat.open(if control == Control::Command { "/" } else { "" });
                // The seats have a chat of their own.
                self.cover = if self.cover == Cover::Seats { Cover::Seats } else { Cover::Chat };
            }
            (Cover::Nothing, Control::Inventory) if play.is_observer() => {
                self.cover = self.observers_cover
            }
            (Cover::Seats | Cover::Playback, Control::Inventory) => self.cover = Cover::Nothing,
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

    pub(crate) fn note_gain(&mut self, stack: &Stack, play: &Play, now: f64) {
        self.notes.gained(stack, play, now);
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        view: &mut InGame<'_>,
        chat: &mut Chat,
        settings: &mut SettingsScreen,
    ) {
        self.pictures.follow(view.play);
        self.follow(view.play);
        self.follow_venue(&view.venue);
        self.meters.sample(ui.ctx(), view);
        if !self.is_hud_hidden {
            self.show_hud(ui, shell, view, chat);
        }
        if let Venue::Replay(playback) = view.venue {
            let is_shown = self.cover == Cover::Playback
                || self.cover == Cover::Nothing && !self.is_hud_hidden;
            self.playback.show(ui, shell, playback, is_shown);
        }
        let play = &mut *view.play;
        self.cover = match (self.cover, &mut view.venue) {
            (Cover::Chat, _) if chat.show_open(ui, shell, play) => Cover::Nothing,
            (Cover::Form, _) => {
                self.form.show(ui, shell, play, &mut self.pictures);
                Cover::Form
            }
            (Cover::Death, _) => pause::show_death(ui, shell, play),
            (Cover::Pause, venue) => pause::show_pause(ui, shell, venue, chat),
            (Cover::Settings, _) if settings.show(ui, shell, Some(&mut self.pictures)) => {
                Cover::Pause
            }
            (Cover::Room, Venue::Room(lobby, hosting)) => {
                self.roster.refresh(play, ui.ctx().time());
                self.room.show(ui, shell, play, lobby, *hosting, chat)
            }
            (Cover::Seats, Venue::Room(lobby, _)) => self.seats.show(ui, shell, play, lobby, chat),
            (Cover::Playback, _) if shell.take_escape() => Cover::Nothing,
            (unchanged, _) => unchanged,
        };
        self.follow(play);
    }

    /// The seats open by themselves when there is a match to prepare, and close when it starts.
    fn follow_venue(&mut self, venue: &Venue<'_>) {
        self.observers_cover = match venue.lobby() {
            None => Cover::Playback,
            Some(lobby) if lobby.table.is_some() => Cover::Seats,
            Some(_) => Cover::Room,
        };
        let is_seating =
            venue.lobby().and_then(room::phase).is_some_and(MatchPhase::is_before_play);
        match (self.cover, self.was_seating, is_seating) {
            (Cover::Nothing, false, true) => self.cover = Cover::Seats,
            (Cover::Seats, true, false) => self.cover = Cover::Nothing,
            // They wait their turn behind whatever is open.
            (_, false, true) if self.cover != Cover::Seats => return,
            _ => {}
        }
        self.was_seating = is_seating;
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

    fn show_hud(&mut self, ui: &Ui, shell: &Shell<'_>, view: &mut InGame<'_>, chat: &Chat) {
        let painter = ui.painter();
        let words = shell.words;
        let is_observer = view.play.is_observer();
        hud::paint_danger(painter, view.play);
        hud::paint_name_tags(painter, view);
        let is_in_world = matches!(self.cover, Cover::Nothing | Cover::Chat | Cover::Playback);
        // Text stays behind a form, since it may say what to do there.
        let shows_text = !self.shows_debug && (is_in_world || self.cover == Cover::Form);
        let is_shown = |kind: &HudKind| match kind {
            HudKind::Text { .. } => shows_text,
            HudKind::Hotbar | HudKind::Bar { value: BarValue::Health | BarValue::Breath, .. } => {
                is_in_world && !is_observer
            }
            _ => is_in_world,
        };
        elements::paint(painter, words, view, &mut self.pictures, is_shown);
        if is_in_world {
            self.notes.paint(painter, words, view, &mut self.pictures);
            observer::paint_status(painter, words, view);
        }
        if self.cover == Cover::Nothing {
            if view.shows_crosshair && !is_observer {
                hud::paint_crosshair(painter, words, view.play);
            }
            match view.shows_hints && !self.shows_debug {
                true if is_observer => observer::paint_hints(painter, shell, view),
                true => hud::paint_hints(painter, shell, view.play),
                false => {}
            }
        }
        if matches!(self.cover, Cover::Nothing | Cover::Playback) {
            chat.log.paint_recent(painter, words);
        }
        if self.shows_debug {
            self.meters.paint(painter, words, view);
        }
        if let Some(lobby) = view.venue.lobby().filter(|_| view.shows_players) {
            self.roster.refresh(view.play, ui.ctx().time());
            room::paint_roster(painter, words, view.play, lobby);
        }
    }
}

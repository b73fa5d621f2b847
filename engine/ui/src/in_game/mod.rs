//! What is drawn over a world, and the screens that open in one.

mod friends;
mod pause;
mod playback;

use egui::{Color32, Ui};
use loam_client::Play;
use loam_items::Stack;
use loam_protocol::{BarValue, Epoch, HudElement, HudKind, MatchPhase};

use crate::{
    Control, Hosting, InGame, PlaySource, Report,
    chat::Chat,
    context::ScreenContext,
    dialogs::SettingsScreen,
    forms::FormScreen,
    hud::{builtin, debug::DebugScreen, elements, observer, toasts::Toasts},
    map::PlayerMap,
    modal::Modal,
    pictures::Pictures,
    room::{self, RoomScreen, Roster, SeatsScreen},
    widgets::INK,
};

pub(crate) struct GameScreen {
    epoch: Epoch,
    modal: Modal,
    /// What the inventory key opens for an observer, who has none.
    observer_modal: Modal,
    /// Whether seats were being taken in the last frame.
    was_seating: bool,
    is_hud_hidden: bool,
    shows_debug: bool,
    pictures: Pictures,
    /// `None` until the server has said which map it is.
    map: Option<PlayerMap>,
    toasts: Toasts,
    form: FormScreen,
    debug: DebugScreen,
    roster: Roster,
    room: RoomScreen,
    seats: SeatsScreen,
    playback: playback::PlaybackBar,
}

impl GameScreen {
    /// Takes over from the `last` world what the player has set, and a line that is being typed.
    pub(crate) fn new(play: &Play, last: Option<Self>) -> Self {
        let is_chatting = last.as_ref().is_some_and(Self::is_chatting);
        Self {
            epoch: play.epoch(),
            modal: if is_chatting { Modal::Chat } else { Modal::None },
            observer_modal: Modal::None,
            was_seating: false,
            is_hud_hidden: last.as_ref().is_some_and(|last| last.is_hud_hidden),
            shows_debug: last.as_ref().is_some_and(|last| last.shows_debug),
            pictures: last.map_or_else(|| Pictures::new(play.content()), |last| last.pictures),
            map: None,
            toasts: Toasts::default(),
            form: FormScreen::default(),
            debug: DebugScreen::default(),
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
        self.modal != Modal::None
    }

    pub(crate) fn is_chatting(&self) -> bool {
        self.modal == Modal::Chat
    }

    pub(crate) fn is_paused(&self) -> bool {
        matches!(self.modal, Modal::Pause | Modal::Settings | Modal::Friends | Modal::Room)
    }

    pub(crate) fn is_hud_hidden(&self) -> bool {
        self.is_hud_hidden
    }

    pub(crate) fn handle_control(
        &mut self,
        control: Control,
        play: &mut Play,
        chat: &mut Chat,
    ) -> bool {
        let is_replay = self.observer_modal == Modal::Playback;
        match (self.modal, control) {
            (_, Control::HideHud) => self.is_hud_hidden ^= true,
            (_, Control::Debug) => self.shows_debug ^= true,
            (Modal::None, Control::Pause) => self.modal = Modal::Pause,
            (Modal::None | Modal::Playback, _) if is_replay && control.is_for_replay() => {
                self.playback.handle_key(control)
            }
            (Modal::None | Modal::Death | Modal::Seats, Control::Chat | Control::Command)
                if !is_replay =>
            {
                chat.open(if control == Control::Command { "/" } else { "" });
                // The seats have a chat of their own.
                self.modal = if self.modal == Modal::Seats { Modal::Seats } else { Modal::Chat };
            }
            (Modal::None, Control::Map) if play.map_rules().is_some_and(|it| it.allows_map) => {
                self.map.iter_mut().for_each(PlayerMap::recentre);
                self.modal = Modal::Map;
            }
            (Modal::Map, Control::Map) if !self.map.as_ref().is_some_and(PlayerMap::is_editing) => {
                self.modal = Modal::None
            }
            (Modal::None, Control::Inventory) if play.is_observer() => {
                self.modal = self.observer_modal
            }
            (Modal::Seats | Modal::Playback, Control::Inventory) => self.modal = Modal::None,
            (Modal::None, Control::Inventory) => play.open_inventory(),
            (Modal::Form, Control::Inventory) => play.close_form(),
            (Modal::Form, _) if control == Control::Drop || control.slot().is_some() => {
                self.form.handle_key(control)
            }
            _ => return false,
        }
        self.sync_modal(play);
        true
    }

    pub(crate) fn note_gain(&mut self, stack: &Stack, play: &Play, now: f64) {
        self.toasts.gained(stack, play, now);
    }

    /// Returns what the player must be told.
    pub(crate) fn update_map(&mut self, view: &InGame<'_>, now: f64) -> Option<Report> {
        let rules = view.play.map_rules()?;
        let map = self.map.get_or_insert_with(|| PlayerMap::open(view, rules));
        map.update(view.play, self.pictures.media(), self.modal == Modal::Map, now)
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        view: &mut InGame<'_>,
        chat: &mut Chat,
        settings: &mut SettingsScreen,
    ) {
        self.pictures.sync(view.play);
        self.sync_modal(view.play);
        self.sync_room(&view.source);
        self.debug.sample(ui.ctx(), view);
        if !self.is_hud_hidden {
            self.show_hud(ui, cx, view, chat);
        }
        if let PlaySource::Replay(playback) = view.source {
            let is_shown =
                self.modal == Modal::Playback || self.modal == Modal::None && !self.is_hud_hidden;
            self.playback.show(ui, cx, playback, is_shown);
        }
        if self.modal == Modal::Map {
            self.modal = self.map.as_mut().map_or(Modal::None, |it| it.show(ui, cx, view));
        }
        let play = &mut *view.play;
        self.modal = match (self.modal, &mut view.source) {
            (Modal::Chat, _) if chat.show_open(ui, cx, play) => Modal::None,
            (Modal::Form, _) => {
                self.form.show(ui, cx, play, &mut self.pictures);
                if self.form.take_pause() { Modal::Pause } else { Modal::Form }
            }
            (Modal::Death, _) => pause::show_death(ui, cx, play),
            (Modal::Pause, source) => pause::show_pause(ui, cx, source, chat),
            (Modal::Settings, _) if settings.show(ui, cx, Some(&mut self.pictures)) => Modal::Pause,
            (Modal::Friends, PlaySource::Room(lobby, Hosting::Open(friends))) => {
                friends::show(ui, cx, lobby, *friends)
            }
            (Modal::Friends, _) => Modal::Pause,
            (Modal::Room, PlaySource::Room(lobby, hosting)) => {
                self.roster.refresh(play, ui.ctx().time());
                self.room.show(ui, cx, play, lobby, *hosting, chat)
            }
            (Modal::Seats, PlaySource::Room(lobby, _)) => {
                self.seats.show(ui, cx, play, lobby, chat)
            }
            (Modal::Playback, _) if cx.take_escape() => Modal::None,
            (unchanged, _) => unchanged,
        };
        self.sync_modal(play);
        if self.modal == Modal::Form && !self.is_hud_hidden {
            let pictures = &mut self.pictures;
            elements::paint(ui.painter(), cx.localizer, view, pictures, INK, elements::is_notice);
        }
    }

    /// The seats screen opens by itself when there is a match to prepare, and closes when it starts.
    fn sync_room(&mut self, source: &PlaySource<'_>) {
        self.observer_modal = match source.lobby() {
            None => Modal::Playback,
            Some(lobby) if lobby.table.is_some() => Modal::Seats,
            Some(_) => Modal::Room,
        };
        let is_seating =
            source.lobby().and_then(room::phase).is_some_and(MatchPhase::is_before_play);
        match (self.modal, self.was_seating, is_seating) {
            (Modal::None, false, true) => self.modal = Modal::Seats,
            (Modal::Seats, true, false) => self.modal = Modal::None,
            // The seats screen waits behind whatever is open.
            (_, false, true) if self.modal != Modal::Seats => return,
            _ => {}
        }
        self.was_seating = is_seating;
    }

    /// The server opens and closes forms and the death screen. Those screens wait until chat and
    /// menus are closed.
    fn sync_modal(&mut self, play: &Play) {
        let has_died_over_map = self.modal == Modal::Map && play.screen().death.is_some();
        if has_died_over_map || matches!(self.modal, Modal::None | Modal::Form | Modal::Death) {
            self.modal = match play.screen() {
                screen if screen.death.is_some() => Modal::Death,
                screen if screen.form.is_some() => Modal::Form,
                _ => Modal::None,
            };
        }
        if play.screen().form.is_none() {
            self.form = FormScreen::default();
        }
    }

    fn show_hud(&mut self, ui: &Ui, cx: &ScreenContext<'_>, view: &mut InGame<'_>, chat: &Chat) {
        let painter = ui.painter();
        let localizer = cx.localizer;
        let is_observer = view.play.is_observer();
        builtin::paint_danger(painter, view.play);
        builtin::paint_name_tags(painter, view);
        let is_in_world = matches!(self.modal, Modal::None | Modal::Chat | Modal::Playback);
        // Text stays behind a form, since it may say what to do there.
        let shows_text = !self.shows_debug && (is_in_world || self.modal == Modal::Form);
        let is_shown = |element: &HudElement| match &element.kind {
            // It is painted over the form.
            _ if self.modal == Modal::Form && elements::is_notice(element) => false,
            HudKind::Text { .. } => shows_text,
            HudKind::Hotbar | HudKind::Bar { value: BarValue::Health | BarValue::Breath, .. } => {
                is_in_world && !is_observer
            }
            HudKind::Bare(_) => is_in_world || self.modal == Modal::Form,
            _ => is_in_world,
        };
        elements::paint(
            painter,
            localizer,
            view,
            &mut self.pictures,
            Color32::TRANSPARENT,
            is_shown,
        );
        if is_in_world {
            self.toasts.paint(painter, localizer, view, &mut self.pictures);
            observer::paint_status(painter, localizer, view);
        }
        if let Some(map) = self.map.as_mut().filter(|_| is_in_world && !self.shows_debug) {
            map.paint_corner(painter, view, cx.settings);
        }
        if self.modal == Modal::None {
            if view.shows_crosshair && view.play.screen().outlook.shows_crosshair && !is_observer {
                builtin::paint_crosshair(painter, localizer, view.play);
            }
            match view.shows_hints && !self.shows_debug {
                true if is_observer => observer::paint_hints(painter, cx, view),
                true => builtin::paint_hints(painter, cx, view.play),
                false => {}
            }
        }
        if matches!(self.modal, Modal::None | Modal::Playback)
            && view.play.screen().outlook.shows_chat
        {
            chat.log.paint_recent(painter, localizer);
        }
        if self.shows_debug {
            self.debug.paint(painter, localizer, view);
        }
        if let Some(lobby) = view.source.lobby().filter(|_| view.shows_players) {
            self.roster.refresh(view.play, ui.ctx().time());
            room::paint_roster(painter, localizer, view.play, lobby);
        }
    }
}

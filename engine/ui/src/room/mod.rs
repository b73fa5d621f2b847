//! The room that the player is in: its people, its seats, and what its owner can do.

mod info;
mod roster;
mod seat_menu;
mod seat_row;
mod seats;
mod travel;

use egui::Ui;
use loam_client::{Lobby, Play};
use loam_protocol::{
    Follow, LobbyRequest, PlayerName, ROOM_NAME_CHARS_MAX, RosterEntry, Text, clean_line,
};

pub(crate) use self::{
    info::{describe, phase, phase_text},
    roster::{Roster, paint_roster},
    seats::SeatsScreen,
};
use crate::{
    Hosting,
    chat::Chat,
    context::ScreenContext,
    dialogs::confirm,
    modal::Modal,
    widgets::{
        EMBER, INK, LongList, Panel, SHORT_ROW, STRAW, button_row, shade, short_row, subtitle,
    },
};

#[derive(Default)]
pub(crate) struct RoomScreen {
    page: Page,
    chosen: Option<PlayerName>,
}

#[derive(Default)]
enum Page {
    #[default]
    People,
    Travel(travel::TravelDialog),
    Close,
}

impl RoomScreen {
    /// Returns what covers the world next.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        play: &mut Play,
        lobby: &mut Lobby,
        hosting: Hosting,
        chat: &mut Chat,
    ) -> Modal {
        shade(ui.painter(), INK.gamma_multiply(0.45));
        let answer = match &mut self.page {
            Page::People => return self.show_people(ui, cx, play, lobby, hosting, chat),
            Page::Travel(dialog) => dialog.show(ui, cx, lobby),
            Page::Close => {
                let warning = Text::key("people-close-warning");
                let answers = ["button-cancel", "people-close"];
                let answer = confirm(ui, cx, "people-close", &warning, answers);
                answer.map(|is_sure| is_sure.then_some(LobbyRequest::Close))
            }
        };
        let Some(answer) = answer else { return Modal::Room };
        self.page = Page::People;
        let Some(request) = answer else { return Modal::Room };
        lobby.ask(request);
        // The server's answer comes in the chat.
        Modal::None
    }

    fn show_people(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        play: &mut Play,
        lobby: &mut Lobby,
        hosting: Hosting,
        chat: &mut Chat,
    ) -> Modal {
        let Some(room) = &lobby.room else { return Modal::Pause };
        let title = clean_line(&room.name, ROOM_NAME_CHARS_MAX);
        let about = describe(cx.localizer, room);
        let mut next = Modal::Room;
        Panel::new("room", 500.0).titled(title).show(ui, |ui| {
            match chat.log.recent_error(ui.ctx().time()) {
                Some(error) => subtitle(ui, &cx.text(error), EMBER),
                None => subtitle(ui, &about, STRAW),
            }
            let chosen =
                self.show_list(ui, cx, play, lobby).filter(|entry| entry.name != lobby.name);
            let person = chosen
                .as_ref()
                .filter(|entry| entry.latency_ms.is_some())
                .map(|entry| entry.name.clone());
            let can_follow =
                play.is_observer() && chosen.as_ref().is_some_and(|entry| !entry.is_observer);
            let is_manager = lobby.may_manage_room();
            let buttons = [
                cx.button("people-whisper").enabled_if(person.is_some()),
                cx.button("people-follow").enabled_if(can_follow),
                cx.button("people-kick").enabled_if(is_manager && person.is_some()),
                cx.button("people-hand-over").enabled_if(is_manager && person.is_some()),
            ];
            match (button_row(ui, buttons), chosen.map(|entry| entry.name)) {
                ([true, ..], Some(name)) => {
                    chat.open_whisper(&name);
                    next = Modal::Chat;
                }
                ([_, true, ..], Some(name)) => {
                    play.follow(Follow::Player(name));
                    next = Modal::None;
                }
                ([.., true, _], Some(name)) => lobby.ask(LobbyRequest::Kick(name)),
                ([.., true], Some(name)) => lobby.ask(LobbyRequest::HandOver(name)),
                _ => {}
            }
            let travel = cx.button("journey-title").enabled_if(is_manager);
            let has_owner = lobby.room.as_ref().is_some_and(|room| room.owner.is_some());
            let close = cx
                .button("people-close")
                .dangerous()
                .enabled_if(is_manager && (hosting == Hosting::Elsewhere || has_owner));
            match button_row(ui, [travel, close, cx.button("button-back").main()]) {
                [true, ..] => self.page = Page::Travel(travel::TravelDialog::new(lobby)),
                [_, true, _] => self.page = Page::Close,
                [.., back] if back || cx.take_enter() || cx.take_escape() => next = Modal::Pause,
                _ => {}
            }
        });
        next
    }

    fn show_list(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        play: &Play,
        lobby: &Lobby,
    ) -> Option<RosterEntry> {
        let list = LongList {
            height: 250.0,
            row_height: SHORT_ROW,
            empty: cx.tr("servers-asking"),
            revealed: None,
        };
        list.show(ui, roster::lines(play, lobby).into_iter(), |ui, line| {
            let name = line.entry().map(|entry| &entry.name);
            let [left, right] = line.parts(cx.localizer, lobby);
            let is_chosen = name.is_some() && name == self.chosen.as_ref();
            if short_row(ui, is_chosen, [(&left.0, left.1), (&right.0, right.1)]).clicked() {
                self.chosen = name.cloned();
            }
        });
        play.screen().roster.iter().find(|entry| Some(&entry.name) == self.chosen.as_ref()).cloned()
    }
}

//! A server's lobby: its rooms, its players and their chat.

mod new_room;
mod players;
mod rooms;

use egui::Ui;
use loam_client::Lobby;
use loam_protocol::{
    Entrance, LobbyRequest, LoginRefusal, PASSWORD_CHARS, Privileges, ROOM_NAME_CHARS_MAX,
    RoomInfo, Text, clean_line,
};

use crate::{
    Command, Hosting,
    chat::Chat,
    context::ScreenContext,
    dialogs::{Login, confirm, show_alert, show_join_request},
    widgets::{
        CREAM, EMBER, Field, Panel, ROW, STRAW, WIDE, button_row, cells, columns, note, paragraph,
        subtitle, text_row,
    },
};

const ROOMS_WIDTH: f32 = 420.0;
const MOTD_CHARS_MAX: usize = 200;
const REFUSAL_CHARS_MAX: usize = 300;

#[derive(Default)]
pub(crate) struct LobbyScreen {
    page: Page,
    /// Whether the page has been shown, and so has put the keyboard where it wants it.
    was_shown: bool,
    /// Why the server did not grant the last request. It lasts until the page changes.
    refusal: Option<Text>,
    rooms: rooms::Rooms,
    players: players::Players,
}

#[derive(Default)]
enum Page {
    #[default]
    Lists,
    NewRoom(new_room::NewRoomPage),
    /// Asks for the room's password.
    RoomPassword(Entrance),
    Register(Login),
    LogOut,
}

impl LobbyScreen {
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        lobby: &mut Lobby,
        hosting: Hosting,
        chat: &mut Chat,
    ) {
        if let Some(refusal) = lobby.take_refusal() {
            (self.refusal, self.was_shown) = (Some(refusal), false);
        }
        let is_first_frame = !std::mem::replace(&mut self.was_shown, true);
        let back = |is_done: bool| is_done.then_some(Page::Lists);
        let next = match (&mut self.page, self.refusal.as_ref()) {
            (Page::Lists, Some(refusal)) => {
                back(show_alert(ui, cx, "rooms-refused-title", refusal))
            }
            (Page::Lists, None) => self.show_lists(ui, cx, lobby, hosting, chat),
            (Page::NewRoom(page), refusal) => {
                back(page.show(ui, cx, lobby, refusal, is_first_frame))
            }
            (Page::RoomPassword(entrance), refusal) => {
                back(show_room_password(ui, cx, lobby, entrance, refusal, is_first_frame))
            }
            (Page::Register(login), _) => back(login.show(ui, cx, is_first_frame)),
            (Page::LogOut, _) => back(show_log_out(ui, cx)),
        };
        if let Some(page) = next {
            self.page = page;
            self.was_shown = false;
            self.refusal = None;
            ui.ctx().request_discard("the new page shows in this frame");
        }
    }

    fn show_lists(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        lobby: &mut Lobby,
        hosting: Hosting,
        chat: &mut Chat,
    ) -> Option<Page> {
        let mut next = None;
        Panel::new("lobby", WIDE).titled(cx.tr("rooms-title")).show(ui, |ui| {
            let motd = clean_line(&lobby.choices.motd, MOTD_CHARS_MAX);
            if !motd.is_empty() {
                subtitle(ui, &motd, STRAW);
            }
            show_join_request(ui, cx, lobby);
            let [mut left, mut right] = columns(ui, ROOMS_WIDTH);
            let (room, was_opened) = self.rooms.show(&mut left, cx, lobby);
            self.players.show(&mut right, cx, lobby, chat);

            let [mut join, mut observe, mut create, _, mut account, mut leave] =
                cells(ui, ROW, [136.0, 136.0, 136.0, 0.0, 144.0, 154.0]);
            let may = |privilege| lobby.privileges.contains(privilege);
            let can_join = room.is_some() && may(Privileges::PLAY);
            let can_observe = room
                .as_ref()
                .is_some_and(|room| room.allows_observers || may(Privileges::MODERATE));
            let join = cx.button("servers-join").main().enabled_if(can_join).show_in(&mut join);
            let observe = cx.button("rooms-observe").enabled_if(can_observe).show_in(&mut observe);
            if cx.button("rooms-new").enabled_if(may(Privileges::ROOMS)).show_in(&mut create) {
                next = Some(Page::NewRoom(new_room::NewRoomPage::new(cx, lobby)));
            }
            let (key, page) = match lobby.is_guest {
                true => ("signin-register", Page::Register(Login::new(LoginRefusal::Registration))),
                false => ("signin-log-out", Page::LogOut),
            };
            if hosting == Hosting::Elsewhere && cx.button(key).show_in(&mut account) {
                next = Some(page);
            }
            if cx.button(hosting.leave_key()).show_in(&mut leave) || cx.take_escape_unless_typing()
            {
                cx.send(Command::Leave);
            }
            let join = join || can_join && (was_opened || cx.take_enter());
            if let Some(room) = room.filter(|_| join || observe) {
                next = enter(lobby, room, observe);
            }
        });
        next
    }
}

fn enter(lobby: &mut Lobby, room: RoomInfo, observes: bool) -> Option<Page> {
    let entrance = Entrance { room: Some(room.name), observes, ..Entrance::default() };
    if room.has_password {
        return Some(Page::RoomPassword(entrance));
    }
    lobby.ask(LobbyRequest::Join(entrance));
    None
}

/// Returns whether the page was closed. It stays open until the player is let in.
fn show_room_password(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    lobby: &mut Lobby,
    entrance: &mut Entrance,
    refusal: Option<&Text>,
    is_first_frame: bool,
) -> bool {
    let mut is_done = false;
    Panel::new("door", 420.0).titled(cx.tr("rooms-door-title")).show(ui, |ui| {
        let name = clean_line(entrance.room.as_deref().unwrap_or_default(), ROOM_NAME_CHARS_MAX);
        paragraph(ui, &cx.text(&Text::key("rooms-door-about").with("name", name)), CREAM);
        let field = Field::new("room password", &mut entrance.password.0, *PASSWORD_CHARS.end());
        text_row(ui, &cx.tr("signin-password"), field.secret().focused_if(ui, is_first_frame));
        show_refusal(ui, cx, refusal);
        let enter = cx.button(if entrance.observes { "rooms-observe" } else { "servers-join" });
        let [enter, cancel] = button_row(ui, [enter.main(), cx.button("button-cancel")]);
        if enter || cx.take_enter() {
            lobby.ask(LobbyRequest::Join(entrance.clone()));
        }
        is_done = cancel || cx.take_escape();
    });
    is_done
}

fn show_log_out(ui: &mut Ui, cx: &mut ScreenContext<'_>) -> bool {
    let warning = Text::key("signin-log-out-warning");
    let answer = confirm(ui, cx, "signin-log-out", &warning, ["button-cancel", "signin-log-out"]);
    if answer == Some(true) {
        cx.send(Command::LogOut);
    }
    answer.is_some()
}

fn show_refusal(ui: &mut Ui, cx: &ScreenContext<'_>, refusal: Option<&Text>) {
    match refusal {
        Some(refusal) => note(ui, &clean_line(&cx.text(refusal), REFUSAL_CHARS_MAX), EMBER),
        None => ui.add_space(4.0),
    }
}

//! A server's lobby: its rooms, its players and their chat.

mod draft;
mod players;
mod rooms;

use egui::Ui;
use loam_client::Lobby;
use loam_protocol::{
    Entrance, LobbyRequest, LoginNeed, PASSWORD_CHARS, Privileges, ROOM_NAME_CHARS_MAX, RoomInfo,
    Text, clean_line,
};

use crate::{
    Command, Hosting,
    chat::Chat,
    look::{
        CREAM, EMBER, Field, Panel, ROW, STRAW, WIDE, button_row, cells, columns, note, paragraph,
        subtitle, text_row,
    },
    menu::{Login, confirm, show_alert},
    shell::Shell,
};

const ROOMS_WIDTH: f32 = 420.0;
const MOTD_CHARS_MAX: usize = 200;
const REFUSAL_CHARS_MAX: usize = 300;

#[derive(Default)]
pub(crate) struct LobbyScreen {
    page: Page,
    /// Whether the page has been shown, and so has put the keyboard where it wants it.
    is_settled: bool,
    /// Why the server did not grant the last request. It lasts until the page changes.
    refusal: Option<Text>,
    rooms: rooms::Rooms,
    players: players::Players,
}

#[derive(Default)]
enum Page {
    #[default]
    Lists,
    NewRoom(draft::Draft),
    /// Asks for the room's password.
    Door(Entrance),
    Register(Login),
    LogOut,
}

impl LobbyScreen {
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        lobby: &mut Lobby,
        hosting: Hosting,
        chat: &mut Chat,
    ) {
        if let Some(refusal) = lobby.take_refusal() {
            (self.refusal, self.is_settled) = (Some(refusal), false);
        }
        let is_fresh = !std::mem::replace(&mut self.is_settled, true);
        let back = |is_done: bool| is_done.then_some(Page::Lists);
        let next = match (&mut self.page, self.refusal.as_ref()) {
            (Page::Lists, Some(refusal)) => {
                back(show_alert(ui, shell, "rooms-refused-title", refusal))
            }
            (Page::Lists, None) => self.show_lists(ui, shell, lobby, hosting, chat),
            (Page::NewRoom(draft), refusal) => {
                back(draft.show(ui, shell, lobby, refusal, is_fresh))
            }
            (Page::Door(entrance), refusal) => {
                back(show_door(ui, shell, lobby, entrance, refusal, is_fresh))
            }
            (Page::Register(login), _) => back(login.show(ui, shell, is_fresh)),
            (Page::LogOut, _) => back(show_log_out(ui, shell)),
        };
        if let Some(page) = next {
            self.page = page;
            self.is_settled = false;
            self.refusal = None;
            ui.ctx().request_discard("the new page shows in this frame");
        }
    }

    fn show_lists(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        lobby: &mut Lobby,
        hosting: Hosting,
        chat: &mut Chat,
    ) -> Option<Page> {
        let mut next = None;
        Panel::new("lobby", WIDE).titled(shell.say("rooms-title")).show(ui, |ui| {
            let motd = clean_line(&lobby.choices.motd, MOTD_CHARS_MAX);
            if !motd.is_empty() {
                subtitle(ui, &motd, STRAW);
            }
            crate::game::show_knock(ui, shell, lobby);
            let [mut left, mut right] = columns(ui, ROOMS_WIDTH);
            let (room, was_opened) = self.rooms.show(&mut left, shell, lobby);
            self.players.show(&mut right, shell, lobby, chat);

            let [mut join, mut observe, mut create, _, mut account, mut leave] =
                cells(ui, ROW, [136.0, 136.0, 136.0, 0.0, 144.0, 154.0]);
            let may = |privilege| lobby.privileges.contains(privilege);
            let can_join = room.is_some() && may(Privileges::PLAY);
            let can_observe =
                room.as_ref().is_some_and(|it| it.allows_observers || may(Privileges::MODERATE));
            let join = shell.button("servers-join").main().enabled_if(can_join).show_in(&mut join);
            let observe =
                shell.button("rooms-observe").enabled_if(can_observe).show_in(&mut observe);
            if shell.button("rooms-new").enabled_if(may(Privileges::ROOMS)).show_in(&mut create) {
                next = Some(Page::NewRoom(draft::Draft::new(shell, lobby)));
            }
            let (key, page) = match lobby.is_guest {
                true => ("signin-register", Page::Register(Login::new(LoginNeed::Registration))),
                false => ("signin-log-out", Page::LogOut),
            };
            if hosting == Hosting::Elsewhere && shell.button(key).show_in(&mut account) {
                next = Some(page);
            }
            if shell.button(hosting.leave_key()).show_in(&mut leave)
                || shell.take_escape_unless_typing()
            {
                shell.send(Command::Leave);
            }
            let join = join || can_join && (was_opened || shell.take_enter());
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
        return Some(Page::Door(entrance));
    }
    lobby.ask(LobbyRequest::Join(entrance));
    None
}

/// Returns whether it was closed. It stays until the player is let in.
fn show_door(
    ui: &mut Ui,
    shell: &mut Shell<'_>,
    lobby: &mut Lobby,
    entrance: &mut Entrance,
    refusal: Option<&Text>,
    is_fresh: bool,
) -> bool {
    let mut is_done = false;
    Panel::new("door", 420.0).titled(shell.say("rooms-door-title")).show(ui, |ui| {
        let name = clean_line(entrance.room.as_deref().unwrap_or_default(), ROOM_NAME_CHARS_MAX);
        paragraph(ui, &shell.text(&Text::key("rooms-door-about").with("name", name)), CREAM);
        let field = Field::new("room password", &mut entrance.password.0, *PASSWORD_CHARS.end());
        text_row(ui, &shell.say("signin-password"), field.secret().focused_if(ui, is_fresh));
        show_refusal(ui, shell, refusal);
        let enter = shell.button(if entrance.observes { "rooms-observe" } else { "servers-join" });
        let [enter, cancel] = button_row(ui, [enter.main(), shell.button("button-cancel")]);
        if enter || shell.take_enter() {
            lobby.ask(LobbyRequest::Join(entrance.clone()));
        }
        is_done = cancel || shell.take_escape();
    });
    is_done
}

fn show_log_out(ui: &mut Ui, shell: &mut Shell<'_>) -> bool {
    let warning = Text::key("signin-log-out-warning");
    let answer =
        confirm(ui, shell, "signin-log-out", &warning, ["button-cancel", "signin-log-out"]);
    if answer == Some(true) {
        shell.send(Command::LogOut);
    }
    answer.is_some()
}

fn show_refusal(ui: &mut Ui, shell: &Shell<'_>, refusal: Option<&Text>) {
    match refusal {
        Some(refusal) => note(ui, &clean_line(&shell.text(refusal), REFUSAL_CHARS_MAX), EMBER),
        None => ui.add_space(4.0),
    }
}

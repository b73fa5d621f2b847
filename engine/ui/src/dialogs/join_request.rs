//! Asking the host of a game whether someone may join.

use egui::Ui;
use loam_client::Lobby;
use loam_protocol::{JoinRequest, LobbyRequest, Text};

use crate::{
    context::ScreenContext,
    widgets::{STRAW, button_row, paragraph},
};

/// Shows the oldest request to join, if there is one.
pub(crate) fn show_join_request(ui: &mut Ui, cx: &ScreenContext<'_>, lobby: &mut Lobby) {
    let Some(JoinRequest { name, address, is_known }) = lobby.join_requests.first().cloned() else {
        return;
    };
    let question = Text::key(if is_known { "pause-knock-known" } else { "pause-knock-new" });
    paragraph(ui, &cx.text(&question.with("player", &name).with("address", address)), STRAW);
    let buttons = [cx.button("pause-knock-admit").main(), cx.button("pause-knock-refuse")];
    for (is_pressed, command) in button_row(ui, buttons).into_iter().zip(["admit", "refuse"]) {
        if is_pressed {
            lobby.ask(LobbyRequest::Say(format!("/{command} {name}")));
        }
    }
}

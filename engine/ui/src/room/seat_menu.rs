//! Choosing who sits in one seat.

use egui::Ui;
use loam_client::Lobby;
use loam_protocol::{LobbyRequest, Occupant, SeatChange, Table, Text};

use super::info::may_move;
use crate::{
    context::ScreenContext,
    widgets::{CREAM, LongList, Panel, SHORT_ROW, STRAW, button_row, note, short_row},
};

/// Returns whether it was closed.
pub(super) fn show(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    lobby: &Lobby,
    table: &Table,
    at: u8,
    requests: &mut Vec<LobbyRequest>,
) -> bool {
    let Some(seat) = table.seats.get(usize::from(at)) else { return true };
    let is_own = lobby.seat() == Some(at);
    let is_empty = seat.occupant == Occupant::Nobody;
    let (mut changes, mut is_cancelled) = (Vec::new(), false);
    let title = Text::key("seats-menu-title").with_count("number", u16::from(at) + 1);
    Panel::new("seat", 400.0).titled(cx.text(&title)).show(ui, |ui| {
        let buttons = [
            cx.button("seats-take").enabled_if(!is_own && may_move(lobby)),
            cx.button("seats-computer")
                .enabled_if(lobby.may_manage_room() && seat.occupant != Occupant::Computer),
            cx.button(if is_own { "seats-stand-up" } else { "seats-nobody" }).enabled_if(!is_empty),
        ];
        match button_row(ui, buttons) {
            [true, ..] => changes.extend(
                seat.occupant
                    .name()
                    .map(|_| SeatChange::Empty)
                    .into_iter()
                    .chain([SeatChange::Take]),
            ),
            [_, true, _] => changes.push(SeatChange::Computer),
            [.., true] => changes.push(SeatChange::Empty),
            _ => {}
        }
        note(ui, &cx.tr("seats-give"), STRAW);
        let others: Vec<_> = table.observers.iter().filter(|name| **name != lobby.name).collect();
        let list = LongList {
            height: 110.0,
            row_height: SHORT_ROW,
            empty: cx.tr("seats-no-observers"),
            revealed: None,
        };
        list.show(ui, others.into_iter(), |ui, name| {
            if short_row(ui, false, [(name.as_str(), CREAM), ("", CREAM)]).clicked() {
                changes.push(SeatChange::Give(name.clone()));
            }
        });
        is_cancelled =
            cx.button("button-cancel").main().show(ui) || cx.take_enter() || cx.take_escape();
    });
    let is_done = is_cancelled || !changes.is_empty();
    requests.extend(changes.into_iter().map(|change| LobbyRequest::Seat(at, change)));
    is_done
}

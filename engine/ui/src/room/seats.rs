//! The seats of a match: who plays as what, and getting it started.

use egui::Ui;
use loam_client::{Lobby, Play};
use loam_protocol::{LobbyRequest, MatchPhase, Occupant, Table, Text, clean_line};

use super::{
    info::{phase, phase_text},
    seat_menu,
    seat_row::{self, SeatRow},
};
use crate::{
    chat::Chat,
    context::ScreenContext,
    modal::Modal,
    widgets::{
        CREAM, GAP, GOLD, INK, LongList, Panel, ROW, SHORT_ROW, STRAW, WIDE, caption, cells,
        columns, list, note, shade, short_row, subtitle,
    },
};

const TABLE_WIDTH: f32 = 490.0;
/// Two lines under the table, about a faction or a colour.
const HINT_HEIGHT: f32 = 32.0;
const HINT_CHARS_MAX: usize = 150;
const OBSERVERS_HEIGHT: f32 = 80.0;

#[derive(Default)]
pub(crate) struct SeatsScreen {
    /// The seat whose menu is open.
    opened: Option<u8>,
}

impl SeatsScreen {
    /// Returns what covers the world next.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        play: &mut Play,
        lobby: &mut Lobby,
        chat: &mut Chat,
    ) -> Modal {
        let Some((table, phase)) = lobby.table.as_ref().zip(phase(lobby)) else {
            return Modal::None;
        };
        shade(ui.painter(), INK.gamma_multiply(0.3));
        let (mut requests, mut next) = (Vec::new(), Modal::Seats);
        if let Some(at) = self.opened {
            self.opened.take_if(|_| seat_menu::show(ui, cx, lobby, table, at, &mut requests));
        } else {
            let is_counting = matches!(phase, MatchPhase::Starting(_) | MatchPhase::Over(_));
            let title = if is_counting { phase_text(phase) } else { Text::key("seats-title") };
            Panel::new("seats", WIDE).titled(cx.text(&title)).show(ui, |ui| {
                let status = (!is_counting).then(|| cx.text(&status(lobby, table, phase)));
                subtitle(ui, &status.unwrap_or_default(), STRAW);
                let [mut left, mut right] = columns(ui, TABLE_WIDTH);
                self.show_table(&mut left, cx, lobby, table, &mut requests);
                show_observers(&mut right, cx, lobby, table);
                if let Some(line) = chat.show_pane(&mut right, cx, true) {
                    play.say(&line);
                }
                next = show_buttons(ui, cx, lobby, table, phase.is_before_play(), &mut requests);
            });
        }
        for request in requests {
            lobby.ask(request);
        }
        next
    }

    fn show_table(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        lobby: &Lobby,
        table: &Table,
        requests: &mut Vec<LobbyRequest>,
    ) {
        seat_row::show_headings(ui, cx);
        let height = ui.available_height() - HINT_HEIGHT - GAP;
        let mut hint = None;
        list(ui, height, None, |ui| {
            for (at, seat) in (0..=u8::MAX).zip(&table.seats) {
                let input = SeatRow { localizer: cx.localizer, lobby, table, at, seat }.show(ui);
                requests.extend(input.change.map(|change| LobbyRequest::Seat(at, change)));
                requests.extend(input.readiness.map(LobbyRequest::Ready));
                self.opened = input.opens_menu.then_some(at).or(self.opened);
                hint = input.hint.or(hint.take());
            }
        });
        let own = || {
            Some(seat_row::about_faction(
                cx.localizer,
                table,
                table.seats.get(usize::from(lobby.seat()?))?,
            ))
        };
        note(ui, &clean_line(&hint.or_else(own).unwrap_or_default(), HINT_CHARS_MAX), STRAW);
    }
}

/// Before the countdown, the status says what the match is waiting for.
fn status(lobby: &Lobby, table: &Table, phase: MatchPhase) -> Text {
    let people = table.seats.iter().filter(|seat| matches!(seat.occupant, Occupant::Player(_)));
    let mut teams =
        table.seats.iter().filter(|seat| seat.occupant != Occupant::Nobody).map(|seat| seat.team);
    let has_two_teams = teams.next().is_some_and(|first| teams.any(|team| team != first));
    // Where no owner could add computer players, the server does.
    let is_ownerless = lobby.room.as_ref().is_some_and(|room| room.owner.is_none());
    match phase {
        MatchPhase::Seating if has_two_teams || is_ownerless => Text::key("seats-ready-count")
            .with_count("count", people.clone().filter(|seat| seat.is_ready).count())
            .with_count("all", people.count()),
        MatchPhase::Seating if lobby.may_manage_room() => Text::key("seats-needs-rivals-owner"),
        MatchPhase::Seating => Text::key("seats-needs-rivals"),
        other => phase_text(other),
    }
}

fn show_observers(ui: &mut Ui, cx: &ScreenContext<'_>, lobby: &Lobby, table: &Table) {
    let [mut heading] = cells(ui, seat_row::HEADING_HEIGHT, [1.0]);
    caption(&mut heading, &cx.tr("people-observers"), STRAW);
    let list = LongList {
        height: OBSERVERS_HEIGHT,
        row_height: SHORT_ROW,
        empty: cx.tr("seats-nobody"),
        revealed: None,
    };
    list.show(ui, table.observers.iter(), |ui, name| {
        short_row(
            ui,
            false,
            [(name.as_str(), if *name == lobby.name { GOLD } else { CREAM }), ("", CREAM)],
        );
    });
}

fn show_buttons(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    lobby: &Lobby,
    table: &Table,
    is_before_play: bool,
    requests: &mut Vec<LobbyRequest>,
) -> Modal {
    let [mut main, mut fill, mut start, _, mut away, mut menu] =
        cells(ui, ROW, [188.0, 170.0, 120.0, 0.0, 130.0, 98.0]);
    let own = lobby.seat().and_then(|at| table.seats.get(usize::from(at)));
    let is_manager = is_before_play && lobby.may_manage_room();
    let is_alone = table.seats.iter().filter(|seat| seat.occupant.name().is_some()).count() == 1;
    let has_gaps = table.seats.iter().any(|seat| seat.occupant == Occupant::Nobody);
    let has_computers = table.seats.iter().any(|seat| seat.occupant == Occupant::Computer);
    let (key, asked) = match own {
        Some(_) if is_manager && is_alone && !has_computers => {
            ("seats-play-computers", vec![LobbyRequest::FillSeats, LobbyRequest::Start])
        }
        Some(seat) if seat.is_ready => ("seats-not-ready", vec![LobbyRequest::Ready(false)]),
        _ => ("seats-ready", vec![LobbyRequest::Ready(true)]),
    };
    let can_ask = is_before_play && own.is_some();
    if cx.button(key).main().enabled_if(can_ask).show_in(&mut main) || can_ask && cx.take_enter() {
        requests.extend(asked);
    }
    if cx.button("seats-fill").enabled_if(is_manager && has_gaps).show_in(&mut fill) {
        requests.push(LobbyRequest::FillSeats);
    }
    if cx.button("seats-start").enabled_if(is_manager).show_in(&mut start) {
        requests.push(LobbyRequest::Start);
    }
    let is_put_away = cx
        .button(if is_before_play { "seats-look-around" } else { "button-back" })
        .show_in(&mut away);
    match cx.button("pause-title-online").show_in(&mut menu) {
        true => Modal::Pause,
        false if is_put_away || cx.take_escape_unless_typing() => Modal::None,
        false => Modal::Seats,
    }
}

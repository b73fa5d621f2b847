//! Joining a server, by its address, from the saved ones or from those nearby.

use egui::{Response, Ui};
use loam_protocol::{PlayerName, Text, clean_line};

use super::Page;
use crate::{
    Command, Listings, ServerEntry, ServerState,
    context::ScreenContext,
    widgets::{
        CREAM, EMBER, Field, GOLD, Panel, SKY, STRAW, button_row, list, list_row, note,
        step_choice, text_row,
    },
};

/// An invitation may be pasted with the words around it.
const ADDRESS_CHARS_MAX: usize = 1000;
const STATUS_CHARS_MAX: usize = 200;

pub(super) fn show(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    listings: &Listings<'_>,
    address: &mut String,
    is_first_frame: bool,
) -> Option<Page> {
    let is_saved = |address: &str| listings.servers.iter().any(|server| server.address == address);
    let nearby = listings.nearby.iter().filter(|server| !is_saved(&server.address));
    let servers: Vec<_> = nearby.chain(listings.servers).collect();
    if is_first_frame {
        cx.send(Command::RefreshServers);
        if let Some(first) = servers.first().filter(|_| address.is_empty()) {
            address.clone_from(&first.address);
        }
    }
    let mut index = servers.iter().position(|server| server.address == address.trim()).unwrap_or(0);
    let has_moved = step_choice(ui, &mut index, servers.len());
    if let Some(server) = servers.get(index).filter(|_| has_moved) {
        address.clone_from(&server.address);
    }

    let mut is_done = false;
    Panel::new("servers", 520.0).titled(cx.tr("title-join")).show(ui, |ui| {
        let mut was_opened = false;
        list(ui, 200.0, servers.is_empty().then(|| cx.tr("servers-none")), |ui| {
            for server in &servers {
                let is_chosen = server.address == address.trim();
                let row = show_server(ui, cx, server, is_chosen);
                if row.clicked() {
                    address.clone_from(&server.address);
                    was_opened = row.double_clicked();
                } else if has_moved && is_chosen {
                    row.scroll_to_me(None);
                }
            }
        });
        let has_name = show_fields(ui, cx, address, is_first_frame);

        let address = address.trim().to_owned();
        let (is_saved, can_join) = (is_saved(&address), has_name && !address.is_empty());
        let buttons = [
            cx.button("servers-join").main().enabled_if(can_join),
            cx.button(if is_saved { "servers-forget" } else { "servers-save" })
                .enabled_if(!address.is_empty()),
            cx.button("servers-refresh").enabled_if(!servers.is_empty()),
            cx.button("button-back"),
        ];
        match button_row(ui, buttons) {
            [_, true, ..] if is_saved => cx.send(Command::ForgetServer(address)),
            [_, true, ..] => cx.send(Command::SaveServer(address)),
            [_, _, true, _] => cx.send(Command::RefreshServers),
            [join, ..] if can_join && (join || was_opened || cx.take_enter()) => {
                cx.send(Command::Join(address))
            }
            [.., back] => is_done = back || cx.take_escape(),
        }
    });
    is_done.then_some(Page::Title)
}

/// Returns whether the player's name is a valid one.
fn show_fields(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    address: &mut String,
    is_first_frame: bool,
) -> bool {
    // Whoever comes with an invitation has only their name left to type.
    let is_invited = address.starts_with("loam://");
    let field =
        Field::new("address", address, ADDRESS_CHARS_MAX).hint(cx.tr("servers-address-hint"));
    text_row(ui, &cx.tr("servers-address"), field.focused_if(ui, is_first_frame && !is_invited));
    player_field(ui, cx, is_first_frame && is_invited)
}

/// Returns whether the player's name is a valid one.
pub(super) fn player_field(ui: &mut Ui, cx: &mut ScreenContext<'_>, takes_focus: bool) -> bool {
    let label = cx.tr("servers-name");
    let field = Field::new("player name", &mut cx.settings.name, PlayerName::CHARS_MAX);
    text_row(ui, &label, field.focused_if(ui, takes_focus));
    let has_name = cx.settings.name.parse::<PlayerName>().is_ok_and(|it| !it.is_of_computer());
    if !has_name {
        note(ui, &cx.tr("servers-bad-name"), EMBER);
    }
    has_name
}

fn show_server(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    server: &ServerEntry,
    is_chosen: bool,
) -> Response {
    let (message, colour, players, link) = match &server.state {
        ServerState::Nearby(name) => {
            let (name, place) = (clean_line(name, STATUS_CHARS_MAX), cx.tr("servers-nearby"));
            let lines =
                [[(&*name, CREAM), (&*place, SKY)], [(&*server.address, STRAW), ("", STRAW)]];
            return list_row(ui, is_chosen, lines);
        }
        ServerState::Asking => (cx.tr("servers-asking"), STRAW, String::new(), String::new()),
        ServerState::Failed(reason) => (cx.text(reason), EMBER, String::new(), String::new()),
        ServerState::Answered { status, round_trip } => {
            let players = Text::key("servers-players")
                .with_count("count", status.players)
                .with_count("most", status.players_max);
            let link = Text::key("servers-link").with("version", clean_line(&status.version, 20));
            let link = link.with_count("ms", round_trip.as_millis());
            (
                clean_line(&status.message, STATUS_CHARS_MAX),
                STRAW,
                cx.text(&players),
                cx.text(&link),
            )
        }
    };
    list_row(
        ui,
        is_chosen,
        [[(&server.address, CREAM), (&players, GOLD)], [(&message, colour), (&link, STRAW)]],
    )
}

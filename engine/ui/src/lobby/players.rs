//! Who is on the server, and talking to them.

use egui::{Response, Ui};
use loam_client::Lobby;
use loam_protocol::{LobbyRequest, PlayerInfo, PlayerName, ROOM_NAME_CHARS_MAX, Text, clean_line};

use crate::{
    chat::Chat,
    context::ScreenContext,
    widgets::{
        CREAM, Field, GOLD, INPUT_HEIGHT, LongList, SHORT_ROW, SKY, STRAW, caption, cells,
        checkbox, short_row,
    },
};

/// The list's share of the column's height. The chat has the rest.
const LIST_SHARE: f32 = 0.32;
const PLACE_CHARS_MAX: usize = 12;

#[derive(Default)]
pub(super) struct Players {
    chosen: Option<PlayerName>,
    search: String,
    hides_notices: bool,
}

impl Players {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        lobby: &mut Lobby,
        chat: &mut Chat,
    ) {
        let height = (ui.available_height() * LIST_SHARE).round();
        let [mut count, mut search] = cells(ui, INPUT_HEIGHT, [1.0; 2]);
        caption(
            &mut count,
            &cx.text(&Text::key("hud-players").with_count("count", lobby.players.len())),
            GOLD,
        );
        let width = search.available_width();
        let field = Field::new("player search", &mut self.search, ROOM_NAME_CHARS_MAX);
        field.hint(cx.tr("palette-search")).show(&mut search, width);

        let search = self.search.trim().to_ascii_lowercase();
        let found: Vec<_> =
            lobby.players.iter().filter(|(identity, _)| identity.contains(&search)).collect();
        let list = LongList {
            height,
            row_height: SHORT_ROW,
            empty: cx.tr("palette-nothing"),
            revealed: None,
        };
        list.show(ui, found.into_iter(), |ui, (_, player)| {
            let is_chosen = self.chosen.as_ref() == Some(&player.name);
            if show_player(ui, cx, lobby, player, is_chosen, lobby.ignored.contains(&player.name))
                .clicked()
            {
                self.chosen = Some(player.name.clone());
            }
        });
        self.show_actions(ui, cx, lobby, chat);
        if let Some(line) = chat.show_pane(ui, cx, !self.hides_notices) {
            lobby.ask(LobbyRequest::Say(line));
        }
    }

    fn show_actions(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        lobby: &mut Lobby,
        chat: &mut Chat,
    ) {
        let is_other = |name: &&PlayerName| {
            **name != lobby.name && lobby.players.contains_key(&name.identity())
        };
        let other = self.chosen.as_ref().filter(is_other);
        let is_ignored = other.is_some_and(|name| lobby.ignored.contains(name));
        let [mut whisper, mut ignore, mut notices] = cells(ui, SHORT_ROW + 2.0, [1.0; 3]);
        let button = |key| cx.button(key).enabled_if(other.is_some());
        let whisper = button("people-whisper").show_in(&mut whisper);
        let ignore = button(if is_ignored { "people-unignore" } else { "people-ignore" })
            .show_in(&mut ignore);
        match other {
            Some(name) if whisper => chat.open_whisper(name),
            Some(name) if ignore => {
                let command = if is_ignored { "unignore" } else { "ignore" };
                lobby.ask(LobbyRequest::Say(format!("/{command} {name}")));
            }
            _ => {}
        }
        let mut shows_notices = !self.hides_notices;
        checkbox(&mut notices, &cx.tr("people-notices"), &mut shows_notices);
        self.hides_notices = !shows_notices;
    }
}

fn show_player(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    lobby: &Lobby,
    player: &PlayerInfo,
    is_chosen: bool,
    is_ignored: bool,
) -> Response {
    let (mark, colour) = match player {
        _ if is_ignored => (Some("people-ignored"), STRAW.gamma_multiply(0.7)),
        PlayerInfo { is_moderator: true, .. } => (Some("people-moderator"), SKY),
        PlayerInfo { is_guest: true, .. } => (Some("people-guest"), CREAM),
        _ => (None, CREAM),
    };
    let name = mark
        .map_or(Text::plain(player.name.as_str()), |key| Text::key(key).with("name", &player.name));
    let room = player.room.and_then(|id| lobby.rooms.get(&id));
    let place = room.map_or_else(|| cx.tr("rooms-title"), |room| shortened(&room.name));
    let whereabouts = format!("{place} · {}", cx.localizer.latency(player.latency_ms));
    let colour = if player.name == lobby.name { GOLD } else { colour };
    short_row(ui, is_chosen, [(&cx.text(&name), colour), (&whereabouts, STRAW)])
}

/// Shortens a room's name, so that the latency after it still shows.
fn shortened(name: &str) -> String {
    let is_cut = name.chars().nth(PLACE_CHARS_MAX).is_some();
    clean_line(name, PLACE_CHARS_MAX) + if is_cut { "…" } else { "" }
}

//! The list of rooms, and its filters.

use egui::{Response, Ui};
use loam_client::Lobby;
use loam_protocol::{MatchPhase, ROOM_NAME_CHARS_MAX, RoomId, RoomInfo, Text, clean_line};

use crate::{
    context::ScreenContext,
    room::describe,
    widgets::{
        CREAM, EMBER, Field, GOLD, INPUT_HEIGHT, LIST_ROW, LongList, SHORT_ROW, STRAW, cells,
        checkbox, list_row, step_choice, stepper,
    },
};

#[derive(Default)]
pub(super) struct Rooms {
    chosen: Option<RoomId>,
    search: String,
    /// The mode's index among the server's, plus one. 0 is any mode.
    mode: usize,
    only_with_space: bool,
    only_without_password: bool,
}

impl Rooms {
    /// Returns the chosen room, and whether it was double-clicked.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        lobby: &Lobby,
    ) -> (Option<RoomInfo>, bool) {
        self.show_filters(ui, cx, lobby);
        let rooms = self.filtered(lobby);
        let mut index = rooms.iter().position(|room| Some(room.id) == self.chosen).unwrap_or(0);
        let has_moved = !ui.ctx().text_edit_focused() && step_choice(ui, &mut index, rooms.len());
        let empty = cx.tr(if lobby.rooms.is_empty() { "rooms-none" } else { "rooms-no-match" });
        let height = ui.available_height();
        let revealed = has_moved.then_some(index);
        let mut was_opened = false;
        let list = LongList { height, row_height: LIST_ROW, empty, revealed };
        list.show(ui, rooms.iter().enumerate(), |ui, (at, room)| {
            let row = show_room(ui, cx, room, at == index);
            if row.clicked() {
                (index, was_opened) = (at, row.double_clicked());
            }
        });
        let room = rooms.get(index).copied().cloned();
        self.chosen = room.as_ref().map(|room| room.id);
        (room, was_opened)
    }

    fn show_filters(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>, lobby: &Lobby) {
        let [mut search, mut mode] = cells(ui, INPUT_HEIGHT, [1.0; 2]);
        let width = search.available_width();
        let field = Field::new("room search", &mut self.search, ROOM_NAME_CHARS_MAX);
        field.hint(cx.tr("rooms-search")).show(&mut search, width);
        let shown = self
            .mode(lobby)
            .map_or_else(|| cx.tr("rooms-any-mode"), |mode| cx.localizer.mode(mode));
        let count = lobby.choices.modes.len() + 1;
        self.mode = stepper(&mut mode, self.mode, count, &shown).unwrap_or(self.mode);
        let [mut space, mut password] = cells(ui, SHORT_ROW, [1.0; 2]);
        checkbox(&mut space, &cx.tr("rooms-with-space"), &mut self.only_with_space);
        checkbox(&mut password, &cx.tr("rooms-without-password"), &mut self.only_without_password);
    }

    fn mode<'a>(&self, lobby: &'a Lobby) -> Option<&'a str> {
        Some(&lobby.choices.modes.get(self.mode.checked_sub(1)?)?.0)
    }

    fn filtered<'a>(&self, lobby: &'a Lobby) -> Vec<&'a RoomInfo> {
        let (search, mode) = (self.search.trim().to_lowercase(), self.mode(lobby));
        let is_found = |room: &RoomInfo| {
            let owner = room.owner.as_ref().map_or("", |owner| owner.as_str());
            search.is_empty()
                || [&*room.name, &*room.map, owner]
                    .iter()
                    .any(|text| text.to_lowercase().contains(&search))
        };
        let rooms = lobby.rooms.values().filter(|room| {
            mode.is_none_or(|mode| room.mode == mode)
                && !(self.only_with_space && is_full(room))
                && !(self.only_without_password && room.has_password)
                && is_found(room)
        });
        rooms.collect()
    }
}

fn is_full(room: &RoomInfo) -> bool {
    room.players >= room.players_max
}

fn show_room(ui: &mut Ui, cx: &ScreenContext<'_>, room: &RoomInfo, is_chosen: bool) -> Response {
    let players = Text::key("servers-players")
        .with_count("count", room.players)
        .with_count("most", room.players_max);
    let phase = room.phase.map(|phase| match phase {
        MatchPhase::Seating | MatchPhase::Starting(_) => "rooms-seating",
        MatchPhase::Playing | MatchPhase::Over(_) => "rooms-playing",
    });
    let marks =
        room.has_password.then_some("signin-password").into_iter().chain(phase).map(Text::key);
    let observers = Text::key("rooms-observers").with_count("count", room.observers);
    let marks = marks.chain((room.observers > 0).then_some(observers));
    let marks = marks.map(|mark| cx.text(&mark)).collect::<Vec<_>>().join(" · ");
    let lines = [
        [
            (&*clean_line(&room.name, ROOM_NAME_CHARS_MAX), CREAM),
            (&*cx.text(&players), if is_full(room) { EMBER } else { GOLD }),
        ],
        [(&*describe(cx.localizer, room), STRAW), (&*marks, STRAW)],
    ];
    list_row(ui, is_chosen, lines)
}

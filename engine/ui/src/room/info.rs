//! What the screens say about a room and its match.

use loam_client::Lobby;
use loam_protocol::{MatchPhase, RoomInfo, Text, clean_line};

use crate::localizer::Localizer;

pub(super) const MAP_CHARS_MAX: usize = 64;

pub(crate) fn phase(lobby: &Lobby) -> Option<MatchPhase> {
    lobby.room.as_ref().filter(|_| lobby.table.is_some())?.phase
}

/// Whether the player may take a free seat. One who plays cannot change sides in mid-match.
pub(super) fn may_move(lobby: &Lobby) -> bool {
    lobby.seat().is_none() || phase(lobby).is_some_and(MatchPhase::is_before_play)
}

pub(crate) fn phase_text(phase: MatchPhase) -> Text {
    match phase {
        MatchPhase::Seating => Text::key("seats-seating"),
        MatchPhase::Starting(seconds) => Text::key("seats-starting").with_count("seconds", seconds),
        MatchPhase::Playing => Text::key("seats-playing"),
        MatchPhase::Over(seconds) => Text::key("seats-over").with_count("seconds", seconds),
    }
}

/// Describes a room: its mode, its map unless that has the room's name, and its owner.
pub(crate) fn describe(localizer: &Localizer, room: &RoomInfo) -> String {
    let map = if room.map == room.name { "" } else { &room.map };
    let parts = [localizer.mode(&room.mode), clean_line(map, MAP_CHARS_MAX)];
    let parts = parts.into_iter().chain(room.owner.as_ref().map(ToString::to_string));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

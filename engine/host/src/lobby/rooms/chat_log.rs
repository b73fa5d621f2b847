//! What a late joiner is told of a room's chat and events.

use std::collections::VecDeque;

use loam_protocol::{Arg, ChatKind, PlayerName, Text};

/// Past this the oldest line is dropped.
const LOG_LINES_MAX: usize = 100;

#[derive(Default)]
pub(super) struct ChatLog(VecDeque<Line>);

struct Line {
    /// `None` for a line that nobody can ignore.
    speaker: Option<PlayerName>,
    kind: ChatKind,
    text: Text,
}

impl ChatLog {
    /// Keeps only a player's latest joining or leaving, and only one of a repeated line.
    pub(super) fn add(&mut self, speaker: Option<&PlayerName>, kind: ChatKind, text: Text) {
        if let Some(player) = joiner_or_leaver(&text) {
            self.0.retain(|old| joiner_or_leaver(&old.text) != Some(player));
        }
        if self.0.back().is_none_or(|last| last.text != text) {
            self.0.push_back(Line { speaker: speaker.cloned(), kind, text });
        }
        self.0.drain(..self.0.len().saturating_sub(LOG_LINES_MAX));
    }

    /// Leaves out the reader's own joining and leaving, and what those whom they ignore have said.
    pub(super) fn read(
        &self,
        reader: &PlayerName,
        ignored: &[PlayerName],
    ) -> impl Iterator<Item = (ChatKind, Text)> {
        let is_left_out = move |line: &Line| {
            line.speaker.as_ref().is_some_and(|it| ignored.contains(it))
                || joiner_or_leaver(&line.text)
                    .is_some_and(|it| it.eq_ignore_ascii_case(reader.as_str()))
        };
        self.0.iter().filter(move |line| !is_left_out(line)).map(|it| (it.kind, it.text.clone()))
    }
}

fn joiner_or_leaver(text: &Text) -> Option<&str> {
    let Text::Key(key, args) = text else { return None };
    match args.iter().find(|(name, _)| name == "player")? {
        (_, Arg::Plain(player)) if key == "player-joined" || key == "player-left" => {
            Some(player.as_str())
        }
        _ => None,
    }
}

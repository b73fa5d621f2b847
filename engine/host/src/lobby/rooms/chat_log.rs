//! What a late joiner is told of a room's chat and events.

use std::collections::VecDeque;

use loam_protocol::{Arg, ChatKind, PlayerName, Text};

/// Past this the oldest line is dropped.
const LOG_LINES_MAX: usize = 100;

#[derive(Default)]
pub(super) struct ChatLog(VecDeque<(ChatKind, Text)>);

impl ChatLog {
    /// Keeps only a player's latest joining or leaving, and only one of a repeated line.
    pub(super) fn add(&mut self, kind: ChatKind, text: Text) {
        let player = joiner_or_leaver(&text).cloned();
        self.0.retain(|(_, old)| player.is_none() || joiner_or_leaver(old) != player.as_ref());
        if self.0.back().is_none_or(|(_, last)| *last != text) {
            self.0.push_back((kind, text));
        }
        self.0.drain(..self.0.len().saturating_sub(LOG_LINES_MAX));
    }

    /// Leaves out the reader's own joining and leaving, and what those whom they ignore have said.
    pub(super) fn read(
        &self,
        reader: &PlayerName,
        ignored: &[PlayerName],
    ) -> impl Iterator<Item = (ChatKind, Text)> {
        let is_about = |text: &Text, name: &PlayerName| matches!(subject(text), Some(Arg::Plain(it)) if it.eq_ignore_ascii_case(name.as_str()));
        let is_left_out = move |(kind, text): &(ChatKind, Text)| match kind {
            ChatKind::Speech => ignored.iter().any(|name| is_about(text, name)),
            _ => joiner_or_leaver(text).is_some() && is_about(text, reader),
        };
        self.0.iter().filter(move |line| !is_left_out(line)).cloned()
    }
}

fn subject(text: &Text) -> Option<&Arg> {
    let Text::Key(_, args) = text else { return None };
    args.iter().find(|(name, _)| name == "player").map(|(_, player)| player)
}

fn joiner_or_leaver(text: &Text) -> Option<&Arg> {
    subject(text).filter(
        |_| matches!(text, Text::Key(key, _) if key == "player-joined" || key == "player-left"),
    )
}

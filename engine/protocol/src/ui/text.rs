//! Text for players, sent as translation keys so that each player reads it in their own language.

use loam_items::Stack;
use serde::{Deserialize, Serialize};

use crate::{
    Budget, Wire,
    encoding::codec::{DATAGRAM_BYTES_MAX, to_bytes},
};

/// The longest line of chat, or command. A longer one is truncated.
pub const CHAT_CHARS_MAX: usize = 500;
const TITLE_BYTES_MAX: usize = 64 << 10;

/// Text to show to a player.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Text {
    /// Text that is not translated: what a player typed, or output meant for programs.
    Plain(String),
    /// A Fluent message and its arguments.
    Key(String, Vec<(String, Arg)>),
    /// Text that is not translated, in colours.
    Coloured(Vec<Span>),
}

/// A piece of text. Without a colour, it has the one that is usual where it shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub text: String,
    pub colour: Option<[u8; 4]>,
}

/// An argument of a Fluent message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arg {
    Plain(String),
    Number(i64),
    /// Another message, which takes no arguments.
    Key(String),
}

impl Text {
    /// The field that gives one stack its own name and description. [`Text::to_field`] makes its value.
    pub const TITLE_FIELD: &str = "#title";

    pub fn to_field(&self) -> Vec<u8> {
        to_bytes(self, Vec::new())
    }

    /// A stack's own title, if it has one.
    pub fn title_of(stack: &Stack) -> Option<Self> {
        Budget::new(TITLE_BYTES_MAX)
            .take(stack.fields.get(Self::TITLE_FIELD)?)
            .ok()
            .map(|(text, _)| text)
    }

    pub fn plain(text: impl Into<String>) -> Self {
        Self::Plain(text.into())
    }

    pub fn key(key: impl Into<String>) -> Self {
        Self::Key(key.into(), Vec::new())
    }

    /// The display name of a node or an item: `loam:stone` has the key `item-loam-stone`.
    pub fn item(name: &str) -> Self {
        Self::key(item_key(name))
    }

    /// Adds a text argument to a Fluent message. Plain text is left as it is.
    #[must_use]
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        self.with_arg(name, Arg::Plain(value.to_string()))
    }

    /// Adds a number argument, which plural forms can depend on.
    #[must_use]
    pub fn with_count(self, name: &str, count: impl TryInto<i64>) -> Self {
        self.with_arg(name, Arg::Number(count.try_into().unwrap_or(i64::MAX)))
    }

    /// Adds the display name of a node or an item as an argument.
    #[must_use]
    pub fn with_item(self, name: &str, item: &str) -> Self {
        self.with_arg(name, Arg::Key(item_key(item)))
    }

    #[must_use]
    pub fn with_arg(mut self, name: &str, value: Arg) -> Self {
        if let Self::Key(_, args) = &mut self {
            args.push((name.to_owned(), value));
        }
        self
    }
}

/// A text is sent by itself as the reason with which a connection is closed.
impl Wire for Text {
    const BYTES_MAX: usize = DATAGRAM_BYTES_MAX;
}

/// The kind of a line of chat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChatKind {
    /// A player spoke.
    Speech,
    /// A player joined or left, or a command answered.
    Notice,
    Error,
    /// From one player to one other.
    Whisper,
    /// Speech that only one's own team, or only observers, hear.
    Aside,
}

fn item_key(name: &str) -> String {
    format!("item-{}", name.replace(':', "-"))
}

/// Makes typed text safe for chat, logs and terminals: one line of at most `chars_max` characters,
/// without control characters, byte order marks or marks that reorder the text around it.
pub fn clean_line(text: &str, chars_max: usize) -> String {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    let spaced = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c });
    spaced.filter(|&c| !is_hidden(c)).take(chars_max).collect::<String>().trim().to_owned()
}

/// Whether a command has a password in it, and so must be neither stored nor recalled.
pub fn holds_password(command: &str) -> bool {
    let command = command.to_ascii_lowercase();
    let words = command.split(|c: char| "/:".contains(c) || c.is_whitespace());
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    matches!(words[..], ["password", _, ..] | ["loam", "password", _, ..])
        || words.windows(3).any(|it| matches!(it, ["account" | "room", "password", _]))
        || words.windows(4).any(|it| matches!(it, ["room", "join" | "observe", ..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_found_in_each_command_that_takes_one() {
        let secret = ["/PASSWORD a b", "/loam:password a", "/room join den a", "room\tpassword a"];
        let wrapped = "schedule 9 account password ann a";
        assert!(secret.into_iter().chain([wrapped]).all(holds_password));
        let plain = ["/password", "/room join den", "say password required", "/help password"];
        assert!(!plain.into_iter().any(holds_password));
    }

    #[test]
    fn cleaning_leaves_one_printable_line() {
        assert_eq!(clean_line("\u{feff} a\nb\u{1b}[2J\u{202e}村\r\n", 50), "a b[2J村");
        assert_eq!(clean_line(&"é".repeat(70_000), 3), "ééé");
    }
}

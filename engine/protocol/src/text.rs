//! Words for players, sent as translation keys so that each reads them in their own language.

use serde::{Deserialize, Serialize};

/// A longer line of chat, or a longer command, is cut to this.
pub const CHAT_CHARS_MAX: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Text {
    /// Shown as it is: what a player typed, or output meant for programs.
    Plain(String),
    /// A Fluent message and its arguments.
    Key(String, Vec<(String, Arg)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arg {
    Plain(String),
    Number(i64),
    /// Another message, which takes no arguments.
    Key(String),
}

impl Text {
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

    #[must_use]
    pub fn with(self, name: &str, value: impl ToString) -> Self {
        self.with_arg(name, Arg::Plain(value.to_string()))
    }

    /// A number that plural forms can depend on.
    #[must_use]
    pub fn with_count(self, name: &str, count: impl TryInto<i64>) -> Self {
        self.with_arg(name, Arg::Number(count.try_into().unwrap_or(i64::MAX)))
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_leaves_one_printable_line() {
        assert_eq!(clean_line("\u{feff} a\nb\u{1b}[2J\u{202e}村\r\n", 50), "a b[2J村");
        assert_eq!(clean_line(&"é".repeat(70_000), 3), "ééé");
    }
}

//! Players' names.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};

const NAME_CHARS_MAX: usize = 20;
const COMPUTER_PREFIX: &str = "CPU-";
const COMPUTERS: [&str; 8] =
    ["Hazel", "Flint", "Wren", "Alder", "Sorrel", "Bracken", "Tansy", "Rook"];

/// A player's name, which is safe to print and to type. Two names that differ only in letter case
/// are the same player.
#[derive(Clone, Debug, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct PlayerName(Arc<str>);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a name has 1 to {NAME_CHARS_MAX} characters: letters A to Z, digits, _ and -")]
pub struct NameError;

impl PlayerName {
    pub const CHARS_MAX: usize = NAME_CHARS_MAX;

    /// The name as the player spelled it.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name of the computer player in a seat, counted from 0.
    pub fn of_computer(seat: u8) -> Self {
        let (round, nth) =
            (usize::from(seat) / COMPUTERS.len(), usize::from(seat) % COMPUTERS.len());
        let suffix = if round == 0 { String::new() } else { (round + 1).to_string() };
        Self(format!("{COMPUTER_PREFIX}{}{suffix}", COMPUTERS[nth]).into())
    }

    /// Whether the name is reserved for computer players. Nobody can log in under such a name.
    pub fn is_of_computer(&self) -> bool {
        self.identity().starts_with(&COMPUTER_PREFIX.to_ascii_lowercase())
    }

    /// The name in lower case, under which the player's data is stored.
    pub fn identity(&self) -> String {
        self.0.to_ascii_lowercase()
    }
}

impl PartialEq for PlayerName {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl FromStr for PlayerName {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        let is_valid = (1..=NAME_CHARS_MAX).contains(&text.len()) && text.bytes().all(is_allowed);
        is_valid.then(|| Self(text.into())).ok_or(NameError)
    }
}

impl TryFrom<String> for PlayerName {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        text.parse()
    }
}

impl fmt::Display for PlayerName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

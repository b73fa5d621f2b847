//! Who a player is on a server, and what they may do there.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::PlayerName;

/// A new password of another length is refused.
pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=128;

/// How a client proves that a name is its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Credential {
    /// Nothing, which will do for a free name where the operator allows it.
    #[default]
    Guest,
    /// Registers the name if it is free.
    Password(Password),
    Token(Token),
}

/// It never shows in a log.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Password(pub String);

/// Stands for a password on one machine, until it is revoked. As text it is 64 hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token(pub [u8; 32]);

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password")
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token")
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

impl FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let hash = blake3::Hash::from_hex(text.trim());
        hash.map(|hash| Self(hash.into())).map_err(|_| "a token is 64 hexadecimal digits")
    }
}

bitflags::bitflags! {
    /// Commands and settings call them by their names in lower case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Privileges: u16 {
        /// Without it a player can only observe.
        const PLAY = 1;
        const CHAT = 1 << 1;
        /// To make rooms.
        const ROOMS = 1 << 2;
        /// To kick, mute and ban, and to act as any room's owner.
        const MODERATE = 1 << 3;
        /// The commands that change a world.
        const WORLD = 1 << 4;
        /// Accounts, privileges, the tick, saving and stopping.
        const SERVER = 1 << 5;
    }
}

impl Privileges {
    /// Letter case does not matter.
    pub fn named(name: &str) -> Option<Self> {
        Self::from_name(&name.trim().to_ascii_uppercase())
    }

    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_lowercase()).collect()
    }
}

/// The answer to a login that is accepted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    /// As it was registered.
    pub name: PlayerName,
    pub is_guest: bool,
    /// After a login by password: keep this instead.
    pub token: Option<Token>,
}

/// What a refused login asks of the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoginNeed {
    /// The name is registered, and no valid token came.
    Password,
    /// The password was wrong.
    AnotherTry,
    /// The name is free, and guests are not let in.
    Registration,
}

impl LoginNeed {
    pub const ALL: [Self; 3] = [Self::Password, Self::AnotherTry, Self::Registration];

    /// Of the reason with which the connection closes.
    pub fn key(self) -> &'static str {
        ["end-password-needed", "end-password-wrong", "end-register"][self as usize]
    }
}

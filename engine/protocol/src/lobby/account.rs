//! Credentials and privileges: who a player is on a server, and what they may do there.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::PlayerName;

/// The lengths that a new password may have.
pub const PASSWORD_CHARS: std::ops::RangeInclusive<usize> = 8..=128;

/// How a client proves that a name is its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Credential {
    /// No proof, which is enough for an unregistered name if the operator allows guests.
    #[default]
    Guest,
    /// Logs in, or registers the name if it is free.
    Password(Password),
    Token(Token),
}

/// A password, which `Debug` hides so that it never shows in a log.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Password(pub String);

/// A login token, which replaces the password on one machine until it is revoked. As text it is 64
/// hexadecimal digits.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Token(pub [u8; 32]);

/// The secret in an invitation, which `Debug` hides.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct InvitationCode(pub [u8; 12]);

impl fmt::Debug for InvitationCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("InvitationCode")
    }
}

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
    /// What an account may do. Commands and settings use these names in lower case.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct Privileges: u16 {
        /// To play. Without this privilege a player can only observe.
        const PLAY = 1;
        const CHAT = 1 << 1;
        /// To make rooms.
        const ROOMS = 1 << 2;
        /// To kick, mute and ban, and to act as any room's owner.
        const MODERATE = 1 << 3;
        /// To run the commands that change a world.
        const WORLD = 1 << 4;
        /// To manage accounts, privileges and the tick, and to save and stop the server.
        const SERVER = 1 << 5;
    }
}

impl Privileges {
    /// The privilege of that name, in any letter case.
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
    /// The name, spelled as it was registered.
    pub name: PlayerName,
    pub is_guest: bool,
    /// After a login by password, a token for the client to store instead of the password.
    pub token: Option<Token>,
}

/// Why a login was refused, in the cases that the player can put right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoginRefusal {
    /// The name is registered, and no valid token came.
    Password,
    /// The password was wrong.
    AnotherTry,
    /// The name is free, and guests are not let in.
    Registration,
}

impl LoginRefusal {
    pub const ALL: [Self; 3] = [Self::Password, Self::AnotherTry, Self::Registration];

    /// The translation key of the reason with which the connection closes.
    pub fn key(self) -> &'static str {
        ["end-password-needed", "end-password-wrong", "end-register"][self as usize]
    }
}

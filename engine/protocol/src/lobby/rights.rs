//! What a player's roles add up to.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::{PlayerName, Privileges};

/// All that a player may do, and how their name is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rights {
    pub privileges: Privileges,
    /// Every role that the player has, the inherited and the default ones too.
    pub roles: BTreeSet<String>,
    /// Commands that are allowed whatever privilege they need, each by its first words.
    pub commands: BTreeSet<String>,
    /// The limits that differ from the server's settings.
    pub limits: BTreeMap<Limit, u32>,
    pub title: Title,
    /// Whether a moderator has refused the player a skin of their own.
    pub is_skin_refused: bool,
    /// Whether anybody can have the player's name next, so that nothing granted may outlast the visit.
    pub is_guest: bool,
}

/// A number that a role can set.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    Homes,
    Plots,
    Regions,
    /// The seconds that a teleport takes to begin.
    Delay,
    /// The seconds between two teleports.
    Cooldown,
}

/// How a role shows in chat and in the list of players.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Title {
    /// Shown before the name, unless it is empty.
    pub prefix: String,
    pub colour: Option<[u8; 3]>,
    /// The name that the host of a game goes by, where their belongings are filed under another.
    pub alias: Option<PlayerName>,
}

impl Rights {
    pub fn of(privileges: Privileges) -> Self {
        Self { privileges, ..Self::default() }
    }

    pub fn limit(&self, limit: Limit, default: u32) -> u32 {
        self.limits.get(&limit).copied().unwrap_or(default)
    }

    /// Whether neither claims, locks nor regions hold the player back.
    pub fn bypasses_protection(&self) -> bool {
        self.privileges.intersects(Privileges::MODERATE | Privileges::WORLD)
    }
}

impl Limit {
    /// Of two roles' values, the one that the player likes better.
    pub fn more_generous(self, one: u32, other: u32) -> u32 {
        match self {
            Self::Homes | Self::Plots | Self::Regions => one.max(other),
            Self::Delay | Self::Cooldown => one.min(other),
        }
    }
}

impl Title {
    pub fn shown_name<'a>(&'a self, name: &'a PlayerName) -> &'a PlayerName {
        self.alias.as_ref().unwrap_or(name)
    }

    /// `name`, after the prefix in brackets if there is one.
    pub fn before(&self, name: &str) -> String {
        if self.prefix.is_empty() { name.to_owned() } else { format!("[{}] {name}", self.prefix) }
    }
}

//! The tables `[community]` and `[live_map]`.

use std::net::SocketAddr;

use documented::DocumentedFields;
use serde::{Deserialize, Serialize};

use super::within;
use crate::HostError;

/// The most homes that a setting or a role can allow.
pub(crate) const HOMES_MAX: u32 = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct CommunitySettings {
    /// How many homes a player can set in each world. With 0, only roles that set a limit have `home`.
    pub homes: u32,
    /// Whether `spawn` takes a player to the spawn point.
    pub spawn: bool,
    /// Whether `warp` takes a player to the places that staff have named.
    pub warps: bool,
    /// Whether `tpa` takes a player to another, who has agreed.
    pub tpa: bool,
    /// Whether `back` takes a player to where they last teleported from.
    pub back: bool,
    /// Whether `back` also leads to where they died.
    pub back_to_death: bool,
    /// How long a player must stand still and unhurt before any of those teleports.
    pub delay_s: u32,
    /// How long a player must then wait for the next.
    pub cooldown_s: u32,
    /// Whether `kit` hands out the kits that staff have made.
    pub kits: bool,
    /// Whether players can `lock` chests and doors. Locks that exist hold either way.
    pub locks: bool,
    /// Whether `mail` leaves messages for absent players.
    pub mail: bool,
    /// Whether `seen` tells players when another was last here. Moderators can always ask.
    pub seen: bool,
    /// Whether players may wear skins of their own.
    pub skins: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct LiveMapSettings {
    /// Where a browser finds it. It asks for no password.
    pub listen: Option<SocketAddr>,
    /// How far from the spawn point it shows the land, in nodes.
    pub radius: u32,
    /// Whether it shows players' own regions, beside the server's.
    pub players_regions: bool,
}

impl Default for CommunitySettings {
    fn default() -> Self {
        Self {
            homes: 3,
            spawn: true,
            warps: true,
            tpa: true,
            back: true,
            back_to_death: false,
            delay_s: 3,
            cooldown_s: 0,
            kits: true,
            locks: true,
            mail: true,
            seen: true,
            skins: true,
        }
    }
}

impl Default for LiveMapSettings {
    fn default() -> Self {
        Self { listen: None, radius: 8192, players_regions: false }
    }
}

impl CommunitySettings {
    pub(super) fn check(&self) -> Result<(), HostError> {
        within("community.homes", self.homes, 0..=HOMES_MAX)?;
        within("community.delay_s", self.delay_s, 0..=3600)
    }
}

//! What is stored in a form that release 0.1 did not have.

use loam_formats::{frozen, stored_as};
use loam_protocol::PlayerName;
use serde::{Deserialize, Serialize};

frozen! {
    struct Estate = crate::Estate {
        owner: PlayerName,
        friends: Vec<PlayerName>,
        plots: Vec<(u16, [i32; 2])>,
        flags: (u8, u8),
    }
    struct RegionV1 = crate::ProtectedRegion {
        name: String,
        dimension: u16,
        area: [[i32; 3]; 2],
        owners: Vec<PlayerName>,
        members: Vec<PlayerName>,
        roles: Vec<String>,
        priority: i32,
        flags: (u8, u8),
    }
}

stored_as! {
    crate::Flags as (u8, u8): |it| (it.on, it.off), |(on, off)| crate::Flags { on, off };
}

/// A row has no version of its own, so the variant's number is that.
#[derive(Serialize, Deserialize)]
pub enum Region {
    V1(RegionV1),
}

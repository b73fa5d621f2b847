//! What is stored in a form that release 0.1 did not have.

use loam_formats::{frozen, stored_as};
use loam_protocol::PlayerName;

frozen! {
    struct Estate = crate::Estate {
        owner: PlayerName,
        friends: Vec<PlayerName>,
        plots: Vec<(u16, [i32; 2])>,
        flags: (u8, u8),
    }
}

stored_as! {
    crate::Flags as (u8, u8): |it| (it.on, it.off), |(on, off)| crate::Flags { on, off };
}

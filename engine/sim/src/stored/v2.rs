//! Version 2, of those records that have one.

use loam_formats::frozen;
use loam_protocol::PlayerName;

frozen! {
    struct Estate = crate::Estate {
        owner: PlayerName,
        friends: Vec<PlayerName>,
        plots: Vec<(u16, [i32; 2])>,
        areas: Vec<Area>,
    }
    struct Area = crate::Area { region: [[i32; 3]; 2], members: Vec<PlayerName> }
}

//! Tells the traffic of a player's present world from that of the one before.

use serde::{Deserialize, Serialize};

/// A counter that changes whenever a player enters a world or a dimension. Channels are not ordered
/// against each other, so world traffic carries the epoch, and a message with an old one is dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Epoch(pub u32);

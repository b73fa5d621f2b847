//! Going from one server of a network to another.

use serde::{Deserialize, Serialize};

use crate::{Entrance, Token};

/// A client ignores further addresses.
pub const WAY_ADDRESSES_MAX: usize = 8;

/// All that a client needs to go on at another server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Way {
    /// The fingerprint of the network's key.
    pub key: [u8; 32],
    /// To be tried in turn.
    pub addresses: Vec<String>,
    /// Stands for the login, once.
    pub ticket: Token,
    pub entrance: Entrance,
}

//! Where a room can go.

use std::path::Path;

use crate::WorldSpec;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Destination {
    /// What players see.
    pub(crate) name: String,
    pub(crate) world: WorldSpec,
    pub(crate) purpose: Purpose,
    pub(crate) players_max: Option<u16>,
}

/// What becomes of the folder. In a mode that is played in matches its map is never changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Purpose {
    /// The server's first world, which is made if it is missing, whatever its mode.
    First,
    /// Made if it is missing, unless for a match.
    New,
    Existing,
    /// Copied, in any mode.
    Template,
}

pub(crate) fn is_same_folder(one: &Path, other: &Path) -> bool {
    one == other
        || one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|it| it == one))
}

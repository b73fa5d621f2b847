//! Why a generator cannot be made.

use std::{fmt::Display, ops::RangeInclusive};

use loam_voxel::{ContentId, NodeRegistry};

/// An error in the parameters or the dressing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MapgenError {
    #[error("{user} names the node {name:?}, which the game does not define")]
    UnknownNode { user: String, name: String },
    #[error("{user} names the biome {name:?}, which the game does not define")]
    UnknownBiome { user: String, name: String },
    #[error("generator parameter {name} is {value}, but must be {expected}")]
    Parameter { name: String, value: String, expected: String },
}

impl MapgenError {
    /// Fails if `value` is outside `range`. NaN is outside every range.
    pub(crate) fn check_range<T: PartialOrd + Display>(
        name: impl Display,
        value: T,
        range: RangeInclusive<T>,
    ) -> Result<(), Self> {
        if range.contains(&value) {
            return Ok(());
        }
        Err(Self::Parameter {
            name: name.to_string(),
            value: value.to_string(),
            expected: format!("from {} to {}", range.start(), range.end()),
        })
    }
}

/// The id of a node. `user` names what refers to it, for the error message.
pub(crate) fn node_id(
    nodes: &NodeRegistry,
    user: &str,
    name: &str,
) -> Result<ContentId, MapgenError> {
    nodes.id(name).ok_or_else(|| MapgenError::UnknownNode { user: user.into(), name: name.into() })
}

//! Changes to the map, and who made them.

use std::sync::Arc;

use loam_protocol::PlayerName;
use loam_voxel::{Node, NodePos};

/// Who or what made an edit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A player, by hand or by command.
    Player(PlayerName),
    Console,
    /// A creature, another entity, or a force such as fire, by its kind.
    Entity(Arc<str>),
    /// The world by itself. The audit log leaves it out.
    Rule,
    /// A rollback, by its number from 1.
    Rollback(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub pos: NodePos,
    pub old: Node,
    pub new: Node,
    pub cause: Cause,
}

/// A change to a block's extras, which the map's journal does not see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Touch {
    Metadata,
    Entities,
    /// Scheduled ticks or timers.
    Schedule,
    Timestamp,
}

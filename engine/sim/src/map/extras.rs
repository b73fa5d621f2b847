//! What a block holds beside its nodes.

use std::{collections::BTreeMap, sync::Arc};

use loam_voxel::LocalPos;

use super::ScheduledTick;
use crate::{entities::Entity, metadata::Metadata};

/// The data that is saved with a block, and not sent with it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BlockExtras {
    /// Metadata is shared with the save point in flight, so that a block of full chests is cheap to save.
    pub metadata: BTreeMap<LocalPos, Arc<Metadata>>,
    pub timers: BTreeMap<LocalPos, NodeTimer>,
    /// Liquids that may still have to flow, in the order in which they were queued.
    pub unsettled_liquids: Vec<LocalPos>,
    /// The next four lists, and the liquids above, are empty while the block is loaded:
    /// the dimension then holds them.
    pub entities: Vec<Entity>,
    pub node_ticks: Vec<ScheduledTick>,
    pub fluid_ticks: Vec<ScheduledTick>,
    pub node_events: Vec<ScheduledTick>,
    /// The game time at which a player was last near, or 0.
    pub visited_at: u64,
    /// The game time with which the game has last [stamped](crate::World::stamp_block) the block, or 0.
    pub active_at: u64,
    /// Whether a player or a command has ever changed a node of it.
    pub is_worked: bool,
}

impl BlockExtras {
    /// An estimate: the text inside stacks and fields is not looked at.
    pub fn memory_bytes(&self) -> usize {
        self.metadata.values().map(|it| it.memory_bytes()).sum::<usize>()
            + size_of_val(&self.entities[..])
    }
}

/// See [`World::start_timer`](crate::World::start_timer).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeTimer {
    pub timeout_ms: u32,
    pub elapsed_ms: u32,
}

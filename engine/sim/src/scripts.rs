//! What command functions keep in a world. The host reads and runs the functions themselves.

use std::collections::BTreeMap;

use crate::{World, scoreboard::Scoreboard};

#[derive(Default)]
pub struct Scripts {
    pub record: ScriptRecord,
    /// For completion.
    pub function_names: Vec<String>,
    /// How many entities and scores commands have looked at, by which the host weighs their work.
    pub looks: u64,
    pub(crate) is_sidebar_told: bool,
}

/// Saved with the world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptRecord {
    pub(crate) scoreboard: Scoreboard,
    /// The game time at which each function is due.
    pub scheduled: BTreeMap<String, u64>,
}

impl Scripts {
    pub(crate) fn new(record: ScriptRecord) -> Self {
        Self { is_sidebar_told: record.scoreboard.sidebar.is_none(), record, ..Self::default() }
    }
}

impl World {
    /// How many events wait to be sent, which the host also counts as work.
    pub fn event_count(&self) -> usize {
        self.outbox.len()
    }
}

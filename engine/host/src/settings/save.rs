//! How worlds are kept.

use serde::{Deserialize, Serialize};

use super::within;
use crate::HostError;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, documented::DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct SaveSettings {
    /// Between save points.
    pub interval_ms: u32,
    /// Past this much unsaved land generation pauses, and at twice as much the room freezes.
    pub unsaved_mib: u32,
    /// For how long each world's audit log remembers who changed what. 0 keeps none.
    pub audit_days: u32,
    /// Past this size the audit log forgets its oldest entries, however young they are.
    pub audit_mib: u32,
    /// How many plots of 16 by 16 nodes a player can claim in each world. 0 allows no new claims.
    pub claim_plots: u32,
    /// How many nodes each way from the spawn point its region reaches, in every world; 0 protects
    /// nothing. If this is not set, each world has its own: see the command `region spawn`.
    pub spawn_protection: Option<u32>,
}

impl Default for SaveSettings {
    fn default() -> Self {
        Self {
            interval_ms: 1000,
            unsaved_mib: 256,
            audit_days: 30,
            audit_mib: 1024,
            claim_plots: 64,
            spawn_protection: None,
        }
    }
}

impl SaveSettings {
    pub(super) fn check(&self) -> Result<(), HostError> {
        within("save.interval_ms", self.interval_ms, 1..=3_600_000)?;
        within("save.audit_days", self.audit_days, 0..=36_500)?;
        within("save.audit_mib", self.audit_mib, 1..=1_048_576)?;
        within("save.claim_plots", self.claim_plots, 0..=4096)?;
        within("save.spawn_protection", self.spawn_protection.unwrap_or(0), 0..=4096)?;
        within("save.unsaved_mib", self.unsaved_mib, 1..=65_536)
    }
}

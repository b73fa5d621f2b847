//! When the server backs itself up, and where to.

use std::{num::NonZeroU32, path::PathBuf};

use documented::DocumentedFields;
use loam_store::Retention;
use serde::{Deserialize, Serialize};

const MINUTES_PER_DAY: u32 = 1440;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct BackupSettings {
    /// Between backups of all worlds and accounts; 0 makes none by itself.
    pub every_minutes: u32,
    /// Where they go, counted from the data folder. Another disk is best.
    pub dir: PathBuf,
    /// How many of the newest that folder keeps; 0 is as many as a day has, from 3 to 24.
    pub keep: u32,
    /// Beside those, it keeps the last backup of each of so many days.
    pub keep_days: u32,
    /// And of each of so many weeks. The last sound copy of a world is never deleted.
    pub keep_weeks: u32,
}

impl Default for BackupSettings {
    fn default() -> Self {
        Self {
            every_minutes: MINUTES_PER_DAY,
            dir: "backups".into(),
            keep: 0,
            keep_days: 7,
            keep_weeks: 8,
        }
    }
}

impl BackupSettings {
    pub(crate) fn retention(&self) -> Retention {
        let per_day = MINUTES_PER_DAY.checked_div(self.every_minutes).unwrap_or(u32::MAX);
        let newest = if self.keep == 0 { per_day.clamp(3, 24) } else { self.keep };
        let newest = NonZeroU32::new(newest).unwrap_or(NonZeroU32::MIN);
        Retention { newest, days: self.keep_days, weeks: self.keep_weeks }
    }
}

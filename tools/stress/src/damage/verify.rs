//! What must hold of a damaged folder: it is whole, or it is refused by name with nothing deleted, and
//! `check` agrees.

use std::{
    collections::BTreeMap,
    fmt::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use loam_sim::{DimensionId, GameFactory};
use loam_store::{
    Account, AccountStore, AuditFilter, AuditScope, Backups, Check, Repair, Sanction, Seed, Store,
    Table, WorldConfig,
};
use loam_survival::Survival;
use loam_voxel::{NodePos, Region};
use tempfile::TempDir;

use super::Files;

/// What a failure begins with that comes only after a world has opened.
const READING: &str = "reading it through";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    World,
    Accounts,
    Backups,
}

pub(super) enum Outcome {
    Whole,
    Refused,
    /// Refused, until a repair.
    Repaired,
}

impl Part {
    pub(super) fn folder(self) -> &'static str {
        match self {
            Self::World => "worlds/main",
            Self::Accounts => "accounts",
            Self::Backups => "backups",
        }
    }

    /// Writes the damaged `files` to `dir`. `whole` is what they held before.
    pub(super) fn verify(self, files: &Files, dir: &Path, whole: &str) -> Result<Outcome> {
        super::write(files, dir)?;
        let is_found_intact = self.is_intact(dir);
        let refusal = match self.contents(dir) {
            Ok(found) if found == whole => return Ok(Outcome::Whole),
            Ok(_) => bail!("it opens, and is not as it was"),
            Err(cause) => format!("{cause:#}"),
        };
        ensure!(!is_found_intact, "the check finds nothing, and yet: {refusal}");
        ensure!(refusal.contains(&*dir.to_string_lossy()), "the refusal names no file: {refusal}");
        // A world whose damage is in single blocks opens, and rewrites its manifest and its log.
        let (left, has_opened) = (super::read(dir)?, refusal.starts_with(READING));
        let is_kept = |&(path, bytes): &(&PathBuf, &Vec<u8>)| {
            left.get(path) == Some(bytes)
                || has_opened && path.extension().is_none_or(|extension| extension != "sst")
        };
        if let Some((path, _)) = files.iter().find(|file| !is_kept(file)) {
            bail!("{} has been changed or deleted, although: {refusal}", path.display());
        }
        let repair = Repair { check: check(), accepts_loss: false };
        let Some(Ok((lost, _))) = (self != Self::Backups).then(|| repair.run(dir)) else {
            return Ok(Outcome::Refused);
        };
        let repaired = self.contents(dir).context("after a repair")?;
        ensure!(self.is_intact(dir), "the check finds damage after a repair");
        ensure!(
            repaired == whole || lost.error_count > 0,
            "a repair has lost something, and says nothing"
        );
        ensure!(self == Self::World || repaired == whole, "a repair has changed accounts or bans");
        Ok(Outcome::Repaired)
    }

    fn is_intact(self, dir: &Path) -> bool {
        match self {
            Self::Backups => Backups::open_to_read(dir)
                .and_then(|backups| Ok([backups.verify(Some(1))?, backups.verify(None)?]))
                .is_ok_and(|errors| errors.iter().flat_map(BTreeMap::values).all(Vec::is_empty)),
            _ => check().run(dir, |_| {}).is_ok_and(|report| report.error_count == 0),
        }
    }

    /// All that the part holds, as text.
    pub(super) fn contents(self, dir: &Path) -> Result<String> {
        match self {
            Self::World => {
                let config = WorldConfig::read(dir)?
                    .unwrap_or_else(|| WorldConfig::new(Seed(0), "survival"));
                ensure!(
                    Survival.modes().contains(&&*config.mode),
                    "{}: unknown mode",
                    dir.display()
                );
                read_world(&Store::open(dir, config)?).context(READING)
            }
            Self::Accounts => {
                let account_store = AccountStore::open(dir)?;
                Ok(format!(
                    "{:?}",
                    (
                        account_store.read::<Account>(Table::Accounts)?,
                        account_store.read::<Sanction>(Table::Bans)?
                    )
                ))
            }
            Self::Backups => {
                let (backups, mut text) = (Backups::open_to_read(dir)?, String::new());
                for id in [Some(1), None] {
                    let target = TempDir::new()?;
                    backups.restore(id, None, target.path())?;
                    for part in [Self::World, Self::Accounts] {
                        text += &part.contents(&target.path().join(part.folder()))?;
                    }
                }
                Ok(text)
            }
        }
    }
}

fn check() -> Check<'static> {
    Check { modes: Survival.modes(), checksums_only: false }
}

fn read_world(store: &Store) -> Result<String> {
    let scope =
        AuditScope::Area(DimensionId::OVERWORLD, Region::at(NodePos::new(0, 20, 0)).grown(8), None);
    let history =
        store.history(&AuditFilter { scope, since_s: 0, before: u64::MAX }, usize::MAX)?;
    let (mut text, mut sites) =
        (format!("{:?}", (store.config(), store.read_state()?, history)), Vec::new());
    store.visit_blocks(DimensionId::OVERWORLD, |row| sites.push(row.pos))?;
    for pos in sites {
        write!(
            text,
            "{pos} {:?}",
            store.read_block(pos)?.map(|block| (block.encoded, block.extras))
        )?;
    }
    Ok(text)
}

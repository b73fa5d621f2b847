//! Repairs a database by setting damage aside. Everything undamaged is copied to a new database,
//! which then replaces the old one, since RocksDB can neither compact nor rewrite a corrupt table.

mod salvage;
mod table_file;

use std::{
    collections::BTreeMap,
    fs,
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use loam_sim::WorldState;
use rocksdb::{Direction, WriteBatch};

use crate::{
    Check, CheckReport, Damage, StoreError, Table, WorldConfig, accounts,
    check::{DatabaseKind, name_count},
    database::{Database, LastWriteFile, error, swap_in, write_count},
    encoding::key,
    files::{
        folder::{self, Lock, io_error},
        layout::{DATABASE_DIR, REPAIRED_DIR, REPAIRING_PREFIX},
    },
    world::{config, store},
};

/// The options of a repair.
#[derive(Clone, Copy, Default)]
pub struct Repair<'a> {
    pub check: Check<'a>,
    /// Whether accounts may be repaired although nobody can tell what they have lost.
    pub accepts_loss: bool,
}

impl Repair<'_> {
    /// Repairs a world or accounts that nobody has open. Returns what is no longer in the database,
    /// and the folder that has what is left of those bytes. Nothing changes unless the repair
    /// succeeds.
    pub fn run(self, dir: &Path) -> Result<(CheckReport, PathBuf), StoreError> {
        let kind = DatabaseKind::of(dir)?;
        if let Err(cause) = kind.has_data(dir)
            && (cause.needs_newer_loam()
                || matches!(cause, StoreError::MapLost(_) | StoreError::Retired(_)))
        {
            return Err(cause);
        }
        let errors =
            self.check.run(dir, |_| {}).map(|findings| findings.errors).unwrap_or_default();
        let lock = Lock::Exclusive.take(&dir.join(kind.lock_file()))?;
        let _lock = lock.ok_or_else(|| StoreError::InUse(dir.to_owned()))?;
        let scratch = tempfile::Builder::new().prefix(REPAIRING_PREFIX).tempdir_in(dir);
        let scratch = scratch.map_err(io_error(dir))?;
        let [new_path, aside] = ["new", "aside"].map(|name| scratch.path().join(name));
        folder::create(&aside)?;
        let (new, mut findings) = (Database::open(&new_path, true)?, CheckReport::default());
        match kind {
            DatabaseKind::World => self.rebuild_world(dir, &new, &aside, &mut findings)?,
            DatabaseKind::Accounts => self.rebuild_accounts(dir, &new, &aside, &mut findings)?,
        }
        drop(new);
        // A table that is gone, or zeroed in part, leaves no trace in the files that were read.
        let old = dir.join(DATABASE_DIR);
        for name in folder::list(&old, |name| errors.iter().any(|error| error.contains(name)))? {
            fs::copy(old.join(&name), aside.join(&name)).map_err(io_error(&aside))?;
        }
        if findings.error_count == 0 && kind == DatabaseKind::World {
            for error in &errors {
                findings.note(format!("whatever could not be read in {error}"));
            }
        }
        folder::create(&dir.join("damaged"))?;
        let mut names = (1..).map(|number| dir.join("damaged").join(format!("repair-{number}")));
        let kept = names.find(|it| !it.exists()).unwrap_or_default();
        folder::rename(&aside, &kept)?;
        folder::rename(&new_path, &dir.join(REPAIRED_DIR))?;
        swap_in(dir)?;
        Ok((findings, kept))
    }

    fn rebuild_world(
        self,
        dir: &Path,
        new: &Database,
        aside: &Path,
        findings: &mut CheckReport,
    ) -> Result<(), StoreError> {
        let old = dir.join(DATABASE_DIR);
        let mut damaged = salvage::salvage(&old, new, DatabaseKind::World, aside, findings)?;
        let mut has_land = false;
        new.scan(&[key::BLOCK_TAG], &[key::BLOCK_TAG], Direction::Forward, |_, _| {
            has_land = true;
            ControlFlow::Break(())
        })?;
        let spare = new.get::<WorldState>(key::SPARE_STATE)?;
        if new.get::<WorldState>(key::STATE).ok().flatten().is_none()
            && (has_land || spare.is_some())
        {
            let cause =
                "the world's state is lost, and with it the names of its nodes; restore a backup";
            new.put(key::STATE, &spare.ok_or_else(|| error(&old, cause))?)?;
            damaged.entry(key::STATE.to_vec()).or_default();
        }
        set_aside(new, DatabaseKind::World, damaged, aside, findings)?;
        self.restore_config(dir, new, aside, findings)
    }

    /// Puts back the `world.toml` that the world was last opened with, if the present one is
    /// missing, invalid or does not match the land.
    fn restore_config(
        self,
        dir: &Path,
        new: &Database,
        aside: &Path,
        findings: &mut CheckReport,
    ) -> Result<(), StoreError> {
        let path = dir.join(config::FILE_NAME);
        match (WorldConfig::read(dir), store::known_config(new)?) {
            (Ok(Some(_)), None) => {}
            (Ok(Some(found)), Some(known))
                if found.check_against(&known, dir).is_ok()
                    && self.check.allows_mode(&found, &known) => {}
            (_, Some(known)) => {
                if path.exists() {
                    fs::copy(&path, aside.join(config::FILE_NAME)).map_err(io_error(&path))?;
                }
                findings.note("world.toml, which is now as it was when the world was last opened");
                known.write(dir)?;
            }
            (Ok(None), None) => return Err(StoreError::ConfigLost(dir.to_owned())),
            (Err(cause), None) => return Err(cause),
        }
        WorldConfig::raise_format(dir)
    }

    fn rebuild_accounts(
        self,
        dir: &Path,
        new: &Database,
        aside: &Path,
        findings: &mut CheckReport,
    ) -> Result<(), StoreError> {
        let old = dir.join(DATABASE_DIR);
        let damaged = match accounts::spare::read(dir, LastWriteFile::read(&old)) {
            Some(rows) => {
                let mut batch = WriteBatch::default();
                for (key, value) in &rows {
                    batch.put(key, value);
                }
                new.write(batch)?;
                BTreeMap::new()
            }
            None if self.accepts_loss => {
                salvage::salvage(&old, new, DatabaseKind::Accounts, aside, findings)?
            }
            None => {
                let cause = "it has no whole spare copy, so a repair may free names and lift bans \
                             without knowing which; restore a backup, or add --accept-loss";
                return Err(error(dir, cause));
            }
        };
        set_aside(new, DatabaseKind::Accounts, damaged, aside, findings)?;
        accounts::write_format(dir)
    }
}

/// Removes the values that cannot be decoded, and reports those and the `damaged` ones.
fn set_aside(
    new: &Database,
    kind: DatabaseKind,
    mut damaged: BTreeMap<Vec<u8>, Vec<u8>>,
    aside: &Path,
    findings: &mut CheckReport,
) -> Result<(), StoreError> {
    let (mut batch, mut has_newer) = (WriteBatch::default(), false);
    let names = (kind == DatabaseKind::World).then(|| name_count(new)).flatten();
    let mut with_older_copy = Vec::new();
    new.scan(&[], &[], Direction::Forward, |key, value| {
        match kind.verify(key, value, names) {
            _ if key == write_count::KEY => {}
            Ok(()) => {
                findings.intact_values += u64::from(!key::is_bookkeeping(key));
                with_older_copy.extend(damaged.contains_key(key).then(|| key.to_vec()));
            }
            Err(damage) => {
                has_newer |= matches!(damage, Damage::Newer(_));
                damaged.insert(key.to_vec(), value.to_vec());
                batch.delete(key);
            }
        }
        ControlFlow::Continue(())
    })?;
    if has_newer {
        return Err(error(aside, "it has values that a newer Loam wrote; use that one"));
    }
    for (key, value) in damaged {
        // A file's name is too short for every key, and long ones may begin alike.
        let start: String = key.iter().take(64).map(|byte| format!("{byte:02x}")).collect();
        let name = if key.len() > 64 { format!("{start}-{}", blake3::hash(&key)) } else { start };
        fs::write(aside.join(format!("{name}.value")), value).map_err(io_error(aside))?;
        let table = Table::of_key(&key).filter(|_| kind == DatabaseKind::Accounts);
        let outcome = match table.and_then(|table| table.placeholder(&key)) {
            Some(placeholder) => {
                batch.put(&key, placeholder);
                "it keeps everybody out, until an operator changes it"
            }
            None if with_older_copy.binary_search(&key).is_ok() => "an older copy takes its place",
            None => "it is gone",
        };
        findings.note(format!("{}: {outcome}", kind.describe(&key)));
    }
    new.write(batch)
}

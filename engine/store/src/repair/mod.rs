//! Setting damage aside. All that is sound is copied to a new database, which then takes the place
//! of the old: RocksDB can neither compact nor rewrite a table that has a flaw.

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
    Check, Damage, Findings, StoreError, Table, WorldConfig,
    check::{Contents, name_count},
    config,
    database::{DATABASE_DIR, Database, Witness, error, names, tally},
    folder::{self, Lock, io_error},
    key, ledger, store,
};

/// What the name of a folder begins with, in which a repair is under way.
pub(crate) const SCRATCH_PREFIX: &str = "repairing-";
/// A new database that is complete. From the moment that it has this name, it is the one that counts.
const REPAIRED_DIR: &str = "db.repaired";

/// How to repair.
#[derive(Clone, Copy, Default)]
pub struct Repair<'a> {
    pub check: Check<'a>,
    /// Whether accounts may be repaired although nobody can tell what they have lost.
    pub accepts_loss: bool,
}

impl Repair<'_> {
    /// For a world or accounts that nobody has open. Returns what is no longer in the database, and the
    /// folder that has what is left of its bytes. Nothing changes unless it succeeds.
    pub fn run(self, dir: &Path) -> Result<(Findings, PathBuf), StoreError> {
        let contents = Contents::of(dir)?;
        if let Err(cause) = contents.has_data(dir)
            && (cause.needs_newer_loam() || matches!(cause, StoreError::MapLost(_)))
        {
            return Err(cause);
        }
        let faults = self.check.run(dir, |_| {}).map(|it| it.faults).unwrap_or_default();
        let lock = Lock::Exclusive.take(&dir.join(contents.lock_file()))?;
        let _lock = lock.ok_or_else(|| StoreError::InUse(dir.to_owned()))?;
        let scratch = tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(dir);
        let scratch = scratch.map_err(io_error(dir))?;
        let [new_path, aside] = ["new", "aside"].map(|name| scratch.path().join(name));
        folder::create(&aside)?;
        let (new, mut findings) = (Database::open(&new_path, true)?, Findings::default());
        match contents {
            Contents::World => self.rebuild_world(dir, &new, &aside, &mut findings)?,
            Contents::Accounts => self.rebuild_accounts(dir, &new, &aside, &mut findings)?,
        }
        drop(new);
        // A table that is gone, or zeroed in part, leaves no trace in the files that were read.
        let old = dir.join(DATABASE_DIR);
        for name in names(&old, |name| faults.iter().any(|it| it.contains(name))) {
            fs::copy(old.join(&name), aside.join(&name)).map_err(io_error(&aside))?;
        }
        if findings.fault_count == 0 && contents == Contents::World {
            faults
                .iter()
                .for_each(|fault| findings.note(format!("whatever could not be read in {fault}")));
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
        findings: &mut Findings,
    ) -> Result<(), StoreError> {
        let old = dir.join(DATABASE_DIR);
        let mut damaged = salvage::salvage(&old, new, Contents::World, aside, findings)?;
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
        set_aside(new, Contents::World, damaged, aside, findings)?;
        self.restore_config(dir, new, aside, findings)
    }

    /// Puts back the `world.toml` that the world was last opened with, if the present one will not do.
    fn restore_config(
        self,
        dir: &Path,
        new: &Database,
        aside: &Path,
        findings: &mut Findings,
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
        findings: &mut Findings,
    ) -> Result<(), StoreError> {
        let old = dir.join(DATABASE_DIR);
        let damaged = match ledger::spare::read(dir, Witness::read(&old)) {
            Some(rows) => {
                let mut batch = WriteBatch::default();
                rows.iter().for_each(|(key, value)| batch.put(key, value));
                new.write(batch)?;
                BTreeMap::new()
            }
            None if self.accepts_loss => {
                salvage::salvage(&old, new, Contents::Accounts, aside, findings)?
            }
            None => {
                let cause = "it has no whole spare copy, so a repair may free names and lift bans \
                             without knowing which; restore a backup, or add --accept-loss";
                return Err(error(dir, cause));
            }
        };
        set_aside(new, Contents::Accounts, damaged, aside, findings)?;
        ledger::write_format(dir)
    }
}

/// Takes out the values that cannot be decoded, and reports those and the `damaged` ones.
fn set_aside(
    new: &Database,
    contents: Contents,
    mut damaged: BTreeMap<Vec<u8>, Vec<u8>>,
    aside: &Path,
    findings: &mut Findings,
) -> Result<(), StoreError> {
    let (mut batch, mut has_newer) = (WriteBatch::default(), false);
    let names = (contents == Contents::World).then(|| name_count(new)).flatten();
    let mut with_older_copy = Vec::new();
    new.scan(&[], &[], Direction::Forward, |key, value| {
        match contents.verify(key, value, names) {
            _ if key == tally::KEY => {}
            Ok(()) => {
                findings.sound_values += u64::from(!key::is_bookkeeping(key));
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
        let name: String = key.iter().take(64).map(|byte| format!("{byte:02x}")).collect();
        fs::write(aside.join(format!("{name}.value")), value).map_err(io_error(aside))?;
        let table = Table::of_key(&key).filter(|_| contents == Contents::Accounts);
        let outcome = match table.and_then(|table| table.placeholder(&key)) {
            Some(placeholder) => {
                batch.put(&key, placeholder);
                "it keeps everybody out, until an operator changes it"
            }
            None if with_older_copy.binary_search(&key).is_ok() => "an older copy takes its place",
            None => "it is gone",
        };
        findings.note(format!("{}: {outcome}", contents.describe(&key)));
    }
    new.write(batch)
}

/// Finishes a repair that was killed once its new database was complete, and clears away one that
/// was killed before. It does nothing while somebody holds the lock.
pub(crate) fn finish_interrupted(dir: &Path, lock_file: &str) -> Result<(), StoreError> {
    let leftovers = || names(dir, |name| name == REPAIRED_DIR || name.starts_with(SCRATCH_PREFIX));
    if leftovers().is_empty() {
        return Ok(());
    }
    let Some(_lock) = Lock::Exclusive.take(&dir.join(lock_file))? else { return Ok(()) };
    if dir.join(REPAIRED_DIR).exists() {
        swap_in(dir)?;
    }
    for scratch in leftovers().into_iter().map(|name| dir.join(name)) {
        // Loam 0.1 moved the old database in there before the new one took its place.
        if scratch.join("old").exists() && !dir.join(DATABASE_DIR).exists() {
            folder::rename(&scratch.join("old"), &dir.join(DATABASE_DIR))?;
        }
        folder::remove(&scratch)?;
    }
    Ok(())
}

fn swap_in(dir: &Path) -> Result<(), StoreError> {
    folder::remove(&dir.join(DATABASE_DIR))?;
    folder::rename(&dir.join(REPAIRED_DIR), &dir.join(DATABASE_DIR))
}

//! What must hold of a damaged folder: it is whole, or it is refused by name with nothing deleted, and
//! `check` agrees.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use loam_sim::GameFactory;
use loam_store::{AccountStore, Backups, Check, Repair, Seed, Store, WorldConfig};
use loam_survival::Survival;
use tempfile::TempDir;

use super::{Contents, Files, Original, survivors};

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

    /// Writes `files` to `dir`. They are the original's, with damage to `file`.
    pub(super) fn verify(
        self,
        original: &Original,
        (files, file): (&Files, &Path),
        dir: &Path,
    ) -> Result<Outcome> {
        let whole = &original.contents;
        super::write(files, dir)?;
        let is_found_intact = self.is_intact(dir);
        let refusal = match self.contents(dir) {
            Ok(found) if found == *whole => return Ok(Outcome::Whole),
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
        if self == Self::Backups {
            return Ok(Outcome::Refused);
        }
        // A table may hold the only copies of the state, and a TOML file may now name a newer format.
        let may_fail =
            file.extension().is_some_and(|it| it == "toml" || it == "sst" && self == Self::World);
        let repair = Repair { check: check(), accepts_loss: false };
        let lost = match repair.run(dir) {
            Ok((lost, _)) => lost,
            Err(_) if may_fail => return Ok(Outcome::Refused),
            Err(cause) => return Err(cause).context("the repair fails"),
        };
        let repaired = self.contents(dir).context("after a repair")?;
        ensure!(self.is_intact(dir), "the check finds damage after a repair");
        ensure!(
            repaired == *whole || lost.error_count > 0,
            "a repair has lost something, and says nothing"
        );
        match self {
            Self::World => survivors::verify(original, files, file, &repaired)?,
            _ => survivors::ensure_same(whole, &repaired)?,
        }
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

    /// All that the part holds.
    pub(super) fn contents(self, dir: &Path) -> Result<Contents> {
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
                let rows = AccountStore::open(dir)?.read_all()?;
                Ok(rows
                    .iter()
                    .filter_map(|it| Some((it.key().to_vec(), it.value()?.to_vec())))
                    .collect())
            }
            Self::Backups => {
                let (backups, mut all) = (Backups::open_to_read(dir)?, Contents::new());
                for id in [Some(1), None] {
                    let target = TempDir::new()?;
                    backups.restore(id, None, target.path())?;
                    for part in [Self::World, Self::Accounts] {
                        let prefix = format!("{id:?}/{}/", part.folder());
                        for (key, value) in part.contents(&target.path().join(part.folder()))? {
                            all.insert([prefix.as_bytes(), key.as_slice()].concat(), value);
                        }
                    }
                }
                Ok(all)
            }
        }
    }
}

fn check() -> Check<'static> {
    Check { modes: Survival.modes(), checksums_only: false }
}

pub(super) fn read_world(store: &Store) -> Result<Contents> {
    store.read_state()?;
    let config = format!("{:?}", store.config()).into_bytes();
    let mut contents = Contents::from([(b"world.toml".to_vec(), config)]);
    store.visit_values(|key, value| _ = contents.insert(key.to_vec(), value.to_vec()))?;
    Ok(contents)
}

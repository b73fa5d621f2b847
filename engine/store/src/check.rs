//! Checks a world or the accounts: reads every value, and reports where damage is.

use std::path::Path;

use loam_sim::{AuditEntry, Estate, PlayerRecord, WorldState};
use loam_voxel::ContentId;

use crate::{
    Damage, Origin, Record, Store, StoreError, StoredBlock, Table, WorldConfig, accounts,
    database::{
        Database, finish_interrupted_repair,
        walk::{Gap, Step, walk},
        write_count,
    },
    encoding::{
        key,
        value::{self, decode_value},
    },
    files::layout::{self, ACCOUNTS_LOCK_FILE, DATABASE_DIR, WORLD_LOCK_FILE},
    world::{
        audit::{ActorIndex, PageIndex},
        store,
    },
    world::{rows::RowValue, scores::ScoreRow},
};

/// The most errors that are listed. Further ones are only counted.
const LISTED_ERRORS_MAX: usize = 1000;

/// What a check has found.
#[derive(Debug, Default)]
pub struct CheckReport {
    pub intact_values: u64,
    pub error_count: u64,
    /// The first thousand errors, each saying what is damaged and how.
    pub errors: Vec<String>,
    /// The identity of the world or the accounts, if they could be opened.
    pub(crate) identity: Option<String>,
}

/// The options of a check.
#[derive(Clone, Copy, Default)]
pub struct Check<'a> {
    /// The game's modes. A `world.toml` whose mode has changed to one that is not listed counts as
    /// damaged.
    pub modes: &'a [&'a str],
    /// Whether to trust values whose checksums match, without decoding them.
    pub checksums_only: bool,
}

/// What a database holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DatabaseKind {
    World,
    Accounts,
}

impl Check<'_> {
    /// Checks `dir`, which is a world's folder or a server's `accounts/`. This is safe beside a
    /// running server, and changes nothing except to finish an interrupted repair. `progress` is
    /// told how many bytes have been read.
    ///
    /// Damage that a repair can fix is among the findings. What it cannot fix, such as a newer
    /// format or a lost map, is an error.
    pub fn run(self, dir: &Path, mut progress: impl FnMut(u64)) -> Result<CheckReport, StoreError> {
        let (kind, mut findings) = (DatabaseKind::of(dir)?, CheckReport::default());
        let path = dir.join(DATABASE_DIR);
        match kind.has_data(dir) {
            Ok(true) => {}
            Ok(false) => return Ok(findings),
            Err(cause @ StoreError::Retired(_)) => return Err(cause),
            Err(cause) if cause.needs_newer_loam() => return Err(cause),
            Err(cause) if Database::has_data(&path)? || accounts::spare::exists(dir) => {
                findings.note(cause)
            }
            Err(cause) => return Err(cause),
        }
        let database = match Database::has_data(&path)?.then(|| Database::open_to_read(&path)) {
            Some(Ok(database)) => database,
            Some(Err(StoreError::Incomplete { cause, .. })) => {
                findings.note(format!("{DATABASE_DIR}/: {cause}"));
                return Ok(findings);
            }
            Some(Err(cause)) => return Err(cause),
            None => return Ok(findings),
        };
        let config = WorldConfig::read(dir).ok().flatten();
        if let (Some(config), Ok(Some(known))) = (&config, store::known_config(&database)) {
            if let Err(cause) = config.check_against(&known, dir) {
                findings.note(cause);
            }
            if !self.allows_mode(config, &known) {
                findings.note(WorldConfig::error(dir, format!("unknown mode {:?}", config.mode)));
            }
        }
        let origin = database.get::<Origin>(key::ORIGIN).ok().flatten().unwrap_or_default();
        findings.identity = Some(identity(config.as_ref(), origin));
        let (names, mut bytes) = (name_count(&database), 0);
        database.read(|db| {
            walk(db, |step| {
                match step {
                    Step::Row(write_count::KEY, _) => {}
                    Step::Row(key, value) => {
                        bytes += (key.len() + value.len()) as u64;
                        progress(bytes);
                        let verdict = match self.checksums_only {
                            true => value::verify(key, value).map(drop),
                            false => kind.verify(key, value, names),
                        };
                        match verdict {
                            Ok(()) => {
                                findings.intact_values += u64::from(!key::is_bookkeeping(key))
                            }
                            Err(damage) => {
                                findings.note(format!("{}: {damage}", kind.describe(key)))
                            }
                        }
                    }
                    Step::Gap(gap) => findings.note(kind.describe_gap(&gap)),
                }
                Ok(())
            })
        })?;
        Ok(findings)
    }

    pub(crate) fn allows_mode(self, found: &WorldConfig, known: &WorldConfig) -> bool {
        found.mode == known.mode
            || self.modes.is_empty()
            || self.modes.contains(&found.mode.as_str())
    }
}

/// A text that tells one database from any other. A world of Loam 0.1 has only its seed until it is first opened. What
/// it gains then follows a slash, so that its older backups can still be matched with it.
pub(crate) fn identity(config: Option<&WorldConfig>, origin: Origin) -> String {
    match config {
        Some(config) if origin.made_at_ms == 0 && origin.id != 0 => {
            format!("{}/{:x}", identity(Some(config), Origin::default()), origin.id)
        }
        Some(config) => format!("world {} {:x}", config.seed, origin.id),
        None => format!("accounts {:x}", origin.id),
    }
}

/// How many node names a world has, if that can be read.
pub(crate) fn name_count(database: &Database) -> Option<usize> {
    Some(database.get::<WorldState>(key::STATE).ok()??.names.names().len())
}

impl CheckReport {
    pub(crate) fn note(&mut self, error: impl ToString) {
        self.error_count += 1;
        if self.errors.len() < LISTED_ERRORS_MAX {
            self.errors.push(error.to_string());
        }
    }
}

impl DatabaseKind {
    /// What the folder holds; `None` if it is neither a world nor accounts.
    pub(crate) fn at(dir: &Path) -> Option<Self> {
        if WorldConfig::is_at(dir) || dir.join(WORLD_LOCK_FILE).exists() {
            Some(Self::World)
        } else {
            layout::is_accounts_dir(dir).then_some(Self::Accounts)
        }
    }

    pub(crate) fn of(dir: &Path) -> Result<Self, StoreError> {
        Self::at(dir).ok_or_else(|| match dir.join(DATABASE_DIR).exists() {
            true => StoreError::ConfigLost(dir.to_owned()),
            false => StoreError::NotAWorld(dir.to_owned()),
        })
    }

    pub(crate) fn lock_file(self) -> &'static str {
        match self {
            Self::World => WORLD_LOCK_FILE,
            Self::Accounts => ACCOUNTS_LOCK_FILE,
        }
    }

    /// Whether the folder has a database with data. Fails with any error, apart from damage inside
    /// the database, that would keep it from opening.
    pub(crate) fn has_data(self, dir: &Path) -> Result<bool, StoreError> {
        finish_interrupted_repair(dir, self.lock_file())?;
        match (self, WorldConfig::read(dir)?) {
            (Self::Accounts, _) => accounts::has_records(dir),
            (Self::World, Some(config)) => Store::has_map(dir, &config),
            (Self::World, None) => Err(StoreError::ConfigLost(dir.to_owned())),
        }
    }

    /// Whether `key` has the shape of a key in this kind of database.
    pub(crate) fn is_key(self, key: &[u8]) -> bool {
        match self {
            Self::World => key::is_of_world(key),
            Self::Accounts => key == key::ORIGIN || Table::of_key(key).is_some(),
        }
    }

    pub(crate) fn describe(self, key: &[u8]) -> String {
        match Table::of_key(key).filter(|_| self == Self::Accounts) {
            Some(table) => table.describe(key),
            None => key::describe(key),
        }
    }

    fn describe_gap(self, Gap { after, before, cause }: &Gap) -> String {
        let end = |key: &Option<Vec<u8>>, none: &str| {
            let key = key.as_ref().filter(|&key| key != write_count::KEY);
            key.map_or(none.to_owned(), |key| self.describe(key))
        };
        format!(
            "the values between {} and {}: {cause}",
            end(after, "the start"),
            end(before, "the end")
        )
    }

    /// Checks that a value decodes. `names` is how many node names the world has, if that is known.
    pub(crate) fn verify(
        self,
        key: &[u8],
        value: &[u8],
        names: Option<usize>,
    ) -> Result<(), Damage> {
        fn reads_as<T: Record>(key: &[u8], value: &[u8]) -> Result<(), Damage> {
            decode_value::<T>(key, value).map(drop)
        }
        if let Some(table) = Table::of_key(key).filter(|_| self == Self::Accounts) {
            return table.verify(key, value);
        }
        match key {
            key::ORIGIN => reads_as::<Origin>(key, value),
            key::CONFIG => reads_as::<String>(key, value),
            key::STATE | key::SPARE_STATE => reads_as::<WorldState>(key, value),
            [key::PLAYER_TAG, ..] => reads_as::<PlayerRecord>(key, value),
            [key::CLAIMS_TAG, ..] => reads_as::<Estate>(key, value),
            [key::SCORE_TAG, ..] => reads_as::<ScoreRow>(key, value),
            [key::ROW_TAG, ..] => reads_as::<RowValue>(key, value),
            [key::AUDIT_TAG, ..] => reads_as::<Vec<AuditEntry>>(key, value),
            [key::ACTOR_TAG, ..] => reads_as::<ActorIndex>(key, value),
            [key::PAGE_TAG, ..] => reads_as::<PageIndex>(key, value),
            [key::BLOCK_TAG, ..] => {
                let block = decode_value::<StoredBlock>(key, value)?.block;
                let is_nameless =
                    |id: &&ContentId| names.is_some_and(|count| usize::from(id.0) >= count);
                match block.content.values().iter().find(is_nameless) {
                    Some(id) => Err(Damage::unreadable(format!("node id {} has no name", id.0))),
                    None => Ok(()),
                }
            }
            _ => value::verify(key, value).map(drop),
        }
    }
}

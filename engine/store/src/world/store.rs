//! Opens a world, reads from it, and writes save points.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
};

use loam_protocol::PlayerName;
use loam_sim::{AuditEntry, BlockSite, Estate, PlayerRecord, WorldState};
use rocksdb::WriteBatch;

use super::{
    replica::Journal,
    rows::{self, StoredRows},
    scores::{ScoreTables, StoredScores},
};
use crate::{
    Backend, Damage, Origin, Record, Replica, ReplicaState, StoreError, StoredBlock, WorldConfig,
    database::{Database, FolderGuard, finish_interrupted_repair},
    encoding::{
        key,
        value::{decode_value, encode_value},
    },
    files::{
        folder::{self, Lock},
        layout::{DATABASE_DIR, WORLD_LOCK_FILE},
    },
};

/// Everything that changed up to one tick. It is stored whole or not at all.
#[derive(Debug, Default)]
pub struct SavePoint {
    pub state: WorldState,
    pub players: Vec<PlayerRecord>,
    pub blocks: Vec<(BlockSite, StoredBlock)>,
    /// The claims that changed, by owner. An empty record is deleted.
    pub estates: Vec<Estate>,
    /// The new entries of the audit log, in order. The host keeps a reference to each run until it
    /// is durable.
    pub audit_entries: Vec<Arc<[AuditEntry]>>,
}

/// An open world. It can be read from several threads.
pub struct Store {
    pub(super) database: Arc<Database>,
    dir: PathBuf,
    config: WorldConfig,
    access: Access,
    /// `None` until the first save point.
    keyed: Mutex<Option<(StoredScores, StoredRows)>>,
    /// Declared after `database`, which the replica then is the last to hold.
    replica: Option<Box<dyn Replica>>,
}

enum Access {
    Writer {
        /// How many node names the spare copy of the state has.
        spare_names: AtomicUsize,
    },
    Reader,
    /// A world in memory. Blocks and state that it lacks are read from `base`, the world that it is
    /// a copy of.
    Throwaway {
        base: Option<Arc<Store>>,
    },
}

impl Store {
    /// Opens the world for writing, and first creates it from `config` if there is none. For a
    /// world that exists, `config` must be what [`WorldConfig::read`] returned.
    pub fn open(dir: &Path, config: WorldConfig) -> Result<Self, StoreError> {
        Self::open_checking(dir, config, true)
    }

    /// Accepts the seed and the generator that `world.toml` has now, even if the land was made with
    /// others.
    pub fn accept_config(dir: &Path) -> Result<(), StoreError> {
        let config =
            WorldConfig::read(dir)?.ok_or_else(|| StoreError::NotAWorld(dir.to_owned()))?;
        Self::open_checking(dir, config, false).map(drop)
    }

    fn open_checking(
        dir: &Path,
        config: WorldConfig,
        checks_config: bool,
    ) -> Result<Self, StoreError> {
        let path = dir.join(DATABASE_DIR);
        if WorldConfig::read(dir)?.is_none() && path.exists() {
            return Err(StoreError::ConfigLost(dir.to_owned()));
        }
        if dir.is_symlink() && !dir.exists() {
            let cause = "it is a link that leads nowhere; is its disk mounted?".to_owned();
            return Err(StoreError::Config { path: dir.to_owned(), cause });
        }
        folder::create(dir)?;
        let guard = FolderGuard::wait_for(dir)?;
        finish_interrupted_repair(dir, WORLD_LOCK_FILE)?;
        let lock = Lock::Exclusive.take(&dir.join(WORLD_LOCK_FILE))?;
        let mut lock = lock.ok_or_else(|| StoreError::InUse(dir.to_owned()))?;
        let had_map = Self::has_map(dir, &config)?;
        match WorldConfig::read(dir)? {
            None => config.write(dir)?,
            Some(found) if found == config => {}
            Some(_) => {
                return Err(WorldConfig::error(dir, "it changed while the world was being opened"));
            }
        }
        let database = match config.backend {
            Backend::RocksDb => open_database(dir, &config, had_map, checks_config)?,
            Backend::Memory => Database::in_memory(&path)?,
        };
        if config.backend == Backend::RocksDb {
            folder::mark(&mut lock, &dir.join(WORLD_LOCK_FILE))?;
        }
        let (database, access) =
            (guard.register(database, lock), Access::Writer { spare_names: 0.into() });
        Ok(Self::new(database, dir, config, access))
    }

    /// Opens the world read-only, as of its last save point. This changes nothing, and works while
    /// a server has the world open.
    pub fn open_to_read(dir: &Path) -> Result<Self, StoreError> {
        let config =
            WorldConfig::read(dir)?.ok_or_else(|| StoreError::NotAWorld(dir.to_owned()))?;
        let path = dir.join(DATABASE_DIR);
        let database = match Self::has_map(dir, &config)? {
            true => Database::open_to_read(&path)?,
            false => Database::in_memory(&path)?,
        };
        if let Some(known) = known_config(&database)? {
            config.check_against(&known, dir)?;
        }
        Ok(Self::new(database.into(), dir, config, Access::Reader))
    }

    /// Makes a world that has no land yet.
    pub fn create(dir: &Path, config: &WorldConfig) -> Result<(), StoreError> {
        if dir.join(DATABASE_DIR).exists() {
            return Err(StoreError::ConfigLost(dir.to_owned()));
        }
        folder::create(dir)?;
        config.write(dir)
    }

    /// An empty world in memory, which touches no file. `dir` only names it in errors.
    pub fn throwaway(dir: &Path, config: WorldConfig) -> Result<Self, StoreError> {
        let (database, access) =
            (Database::in_memory(&dir.join(DATABASE_DIR))?, Access::Throwaway { base: None });
        Ok(Self::new(database.into(), dir, config, access))
    }

    fn new(database: Arc<Database>, dir: &Path, config: WorldConfig, access: Access) -> Self {
        Self {
            database,
            dir: dir.to_owned(),
            config,
            access,
            keyed: Mutex::default(),
            replica: None,
        }
    }

    pub(crate) fn over(base: Arc<Self>) -> Result<Self, StoreError> {
        let mut copy = Self::throwaway(&base.dir, base.config.clone())?;
        copy.access = Access::Throwaway { base: Some(base) };
        Ok(copy)
    }

    /// Tells this world from others in a backup, wherever its folder was then.
    pub fn identity(&self) -> String {
        let origin = self.database.get(key::ORIGIN).ok().flatten().unwrap_or_default();
        crate::check::identity(Some(&self.config), origin)
    }

    /// Notes each write from now on, until it is taken.
    pub fn begin_journal(&self) -> Journal {
        self.database.take_journal();
        Journal(Arc::clone(&self.database))
    }

    pub fn set_replica(&mut self, replica: Box<dyn Replica>) {
        self.replica = Some(replica);
    }

    /// Returns once what has been written would survive the loss of this machine, if the world has a replica.
    pub fn replicate(&self) -> Result<(), StoreError> {
        let flushed = self.replica.as_ref().map_or(Ok(()), |it| it.flush());
        flushed.map_err(|cause| StoreError::Database { path: self.dir.clone(), cause })
    }

    /// `None` for a world that has no replica.
    pub fn replica_state(&self) -> Option<ReplicaState> {
        self.replica.as_ref().map(|it| it.state())
    }

    /// Whether the world is lost when this value is dropped.
    pub fn is_throwaway(&self) -> bool {
        matches!(self.access, Access::Throwaway { .. }) || self.config.backend == Backend::Memory
    }

    /// Whether the world in `dir` has stored land. Fails if it had some and has lost it.
    pub fn has_map(dir: &Path, config: &WorldConfig) -> Result<bool, StoreError> {
        finish_interrupted_repair(dir, WORLD_LOCK_FILE)?;
        let has_data = Database::has_data(&dir.join(DATABASE_DIR))?;
        match config.backend {
            Backend::RocksDb if !has_data && folder::is_marked(&dir.join(WORLD_LOCK_FILE)) => {
                Err(StoreError::MapLost(dir.to_owned()))
            }
            backend => Ok(has_data && backend == Backend::RocksDb),
        }
    }

    /// Whether a server, a game or a tool has the world open for writing.
    pub fn is_in_use(dir: &Path) -> bool {
        folder::is_locked(&dir.join(WORLD_LOCK_FILE))
    }

    pub fn config(&self) -> &WorldConfig {
        &self.config
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn read_origin(&self) -> Result<Origin, StoreError> {
        Ok(self.read(key::ORIGIN)?.unwrap_or_default())
    }

    /// Reads the world's state, which is the default if the world has never been saved.
    pub fn read_state(&self) -> Result<WorldState, StoreError> {
        let Some(mut state) = self.database.get(key::STATE)? else {
            return match &self.access {
                Access::Throwaway { base: Some(base) } => base.read_state(),
                _ => Ok(WorldState::default()),
            };
        };
        ScoreTables::read(&self.database)?.put_into(&mut state);
        state.rows = rows::read(&self.database)?;
        Ok(state)
    }

    pub fn read_player(&self, name: &PlayerName) -> Result<Option<PlayerRecord>, StoreError> {
        self.read(&key::player(name))
    }

    /// Reads every player, in the order of their names.
    pub fn read_players(&self) -> Result<Vec<PlayerRecord>, StoreError> {
        self.read_all(key::PLAYER_TAG)
    }

    /// Reads the names of the players whose records are sound and pass `is_wanted`.
    pub fn read_player_names(
        &self,
        is_wanted: impl Fn(&PlayerRecord) -> bool,
    ) -> Result<Vec<PlayerName>, StoreError> {
        let rows = self.database.read_tagged(key::PLAYER_TAG)?;
        let decoded = rows.iter().map(|(key, value)| decode_value::<PlayerRecord>(key, value));
        Ok(decoded.flatten().filter(is_wanted).map(|it| it.name).collect())
    }

    /// Reads everybody's claims. A damaged record is an error, since leaving it out would unprotect
    /// that land.
    pub fn read_estates(&self) -> Result<Vec<Estate>, StoreError> {
        self.read_all(key::CLAIMS_TAG)
    }

    /// Reads a block; `None` if it has never been stored. Any error but [`StoreError::Damaged`] may
    /// be temporary.
    pub fn read_block(
        &self,
        site: impl Into<BlockSite>,
    ) -> Result<Option<StoredBlock>, StoreError> {
        self.read(&key::block(site))
    }

    /// Writes a save point, and returns once it would survive a power cut. After a failure it can
    /// be retried.
    pub fn write(&self, mut point: SavePoint) -> Result<(), StoreError> {
        let mut stored = self.keyed.lock().unwrap_or_else(PoisonError::into_inner);
        let (stored_scores, stored_rows) = match &mut *stored {
            Some(stored) => stored,
            none => none.insert((
                StoredScores::new(ScoreTables::read(&self.database)?),
                StoredRows::new(rows::read(&self.database)?),
            )),
        };
        let (scores, mut batch) = (ScoreTables::take_from(&mut point.state), WriteBatch::default());
        let rows = std::mem::take(&mut point.state.rows);
        stored_scores.add_changes(&scores, &mut batch);
        stored_rows.add_changes(&rows, &mut batch);
        self.write_the_rest(point, batch)?;
        stored_scores.confirm(scores);
        *stored_rows = StoredRows::new(rows);
        Ok(())
    }

    fn write_the_rest(&self, point: SavePoint, mut batch: WriteBatch) -> Result<(), StoreError> {
        let mut blocks: Vec<_> =
            point.blocks.into_iter().map(|(site, block)| (key::block(site), block)).collect();
        // RocksDB inserts sorted keys several times faster.
        blocks.sort_unstable_by_key(|&(key, _)| key);
        for (key, block) in blocks {
            batch.put(key, encode_value(&key, &block));
        }
        for player in &point.players {
            let key = key::player(&player.name);
            batch.put(key, encode_value(&key, player));
        }
        for estate in &point.estates {
            let key = key::named(key::CLAIMS_TAG, &estate.owner.identity());
            if estate.is_empty() {
                batch.delete(key)
            } else {
                batch.put(key, encode_value(&key, estate))
            }
        }
        self.add_page(
            &mut batch,
            &Vec::from_iter(point.audit_entries.iter().flat_map(|run| run.iter())),
        );
        batch.put(key::STATE, encode_value(key::STATE, &point.state));
        let Access::Writer { spare_names } = &self.access else {
            return self.database.write(batch);
        };
        let names = point.state.names.names().len();
        if spare_names.load(Ordering::Relaxed) != names {
            batch.put(key::SPARE_STATE, encode_value(key::SPARE_STATE, &point.state));
        }
        self.database.write(batch).inspect(|()| spare_names.store(names, Ordering::Relaxed))
    }

    /// Moves what has been written out of the log, where one damaged record spoils all that follow
    /// it, and brings the spare copy of the state up to date.
    pub fn flush(&self) {
        let [state, spare] =
            [key::STATE, key::SPARE_STATE].map(|key| self.read::<WorldState>(key).ok().flatten());
        if let Some(state) = state.filter(|state| Some(state) != spare.as_ref())
            && let Err(cause) = self.database.put(key::SPARE_STATE, &state)
        {
            tracing::debug!("the spare copy of the state stays as it was: {cause}");
        }
        self.database.flush();
    }

    /// Replaces the state, and leaves no earlier one on the disk.
    pub fn scrub_state(&self, state: &WorldState) -> Result<(), StoreError> {
        let mut state = state.clone();
        self.write(SavePoint { state: state.clone(), ..SavePoint::default() })?;
        ScoreTables::take_from(&mut state);
        for key in [key::STATE, key::SPARE_STATE] {
            self.database.put(key, &state)?;
            self.database.purge_older_values(key)?;
        }
        Ok(())
    }

    fn read_all<T: Record>(&self, tag: u8) -> Result<Vec<T>, StoreError> {
        let rows = self.database.read_tagged(tag)?;
        rows.iter()
            .map(|(key, value)| {
                decode_value(key, value).map_err(|damage| self.damaged(key, damage))
            })
            .collect()
    }

    pub(crate) fn read<T: Record>(&self, key: &[u8]) -> Result<Option<T>, StoreError> {
        let base = match &self.access {
            Access::Throwaway { base: Some(base) } if key[0] != key::PLAYER_TAG => Some(base),
            _ => None,
        };
        if let Some(base) = base
            && self.database.read(|db| Ok(db.get_pinned(key)?.is_none()))?
        {
            return base.read(key);
        }
        self.database.get(key)
    }

    pub(crate) fn damaged(&self, key: &[u8], damage: Damage) -> StoreError {
        self.database.damaged(key, damage)
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if matches!(self.access, Access::Writer { .. }) {
            self.flush();
        }
    }
}

/// The `world.toml` that the world was last opened with, unless Loam 0.1 was the last to open it.
pub(crate) fn known_config(database: &Database) -> Result<Option<WorldConfig>, StoreError> {
    let parse = |text: String| {
        WorldConfig::parse(&text)
            .map_err(|cause| database.damaged(key::CONFIG, Damage::Unreadable(cause)))
    };
    database.get(key::CONFIG)?.map(parse).transpose()
}

/// Opens a world's database for writing. Nothing is changed unless the database is complete, and
/// `config` matches it.
fn open_database(
    dir: &Path,
    config: &WorldConfig,
    exists: bool,
    checks_config: bool,
) -> Result<Database, StoreError> {
    let (path, mut known) = (dir.join(DATABASE_DIR), None);
    if exists {
        let database = Database::open_to_check(&path)?;
        known = known_config(&database)?;
        database.get::<WorldState>(key::STATE)?;
        ScoreTables::read(&database)?;
    }
    if let Some(known) = known.as_ref().filter(|_| checks_config) {
        config.check_against(known, dir)?;
    }
    WorldConfig::raise_format(dir)?;
    let database = Database::open(&path, !exists)?;
    if exists && known.is_none() {
        // Under Loam 0.1, a state could hold a scheduled command with a password.
        database.purge_older_values(key::STATE)?;
    }
    if known.as_ref() != Some(config) {
        let mut batch = WriteBatch::default();
        batch.put(key::CONFIG, encode_value(key::CONFIG, &config.to_text()));
        if matches!(database.get::<Origin>(key::ORIGIN), Ok(None)) {
            let origin = if exists { Origin::belated() } else { Origin::new() };
            batch.put(key::ORIGIN, encode_value(key::ORIGIN, &origin));
        }
        database.write(batch)?;
        // While the config is in the log, damage to an earlier record would lose it too.
        database.flush();
    }
    Ok(database)
}

//! Opening a world, reading from it, and writing save points.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use loam_protocol::PlayerName;
use loam_sim::{BlockSite, Deed, Estate, PlayerRecord, WorldState};
use rocksdb::WriteBatch;

use crate::{
    Backend, Damage, Origin, Record, StoreError, StoredBlock, WorldConfig,
    database::{DATABASE_DIR, Database},
    folder::{self, Lock},
    key, repair,
    turn::Turn,
    value::{seal, unseal},
};

pub(crate) const LOCK_FILE: &str = "world.lock";

/// Everything that changed up to one tick. It is stored whole or not at all.
#[derive(Debug, Default)]
pub struct SavePoint {
    pub state: WorldState,
    pub players: Vec<PlayerRecord>,
    pub blocks: Vec<(BlockSite, StoredBlock)>,
    /// An empty one is deleted.
    pub estates: Vec<Estate>,
    /// In order, in runs that the host keeps too, until they are durable.
    pub deeds: Vec<Arc<[Deed]>>,
}

/// An open world. It can be read from several threads.
pub struct Store {
    pub(crate) database: Arc<Database>,
    dir: PathBuf,
    config: WorldConfig,
    access: Access,
}

enum Access {
    Writer {
        /// How many node names the spare copy of the state has.
        spare_names: AtomicUsize,
    },
    Reader,
    /// Blocks and state that it lacks are read from the world that it is a copy of.
    Throwaway {
        base: Option<Arc<Store>>,
    },
}

impl Store {
    /// Opens the world for writing, and first makes it from `config` if there is none. For a world
    /// that exists, `config` is what [`WorldConfig::read`] gave.
    pub fn open(dir: &Path, config: WorldConfig) -> Result<Self, StoreError> {
        Self::open_checking(dir, config, true)
    }

    /// Takes the seed and the generator in `world.toml` as they are now, whatever they were.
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
        let turn = Turn::wait_for(dir)?;
        repair::finish_interrupted(dir, LOCK_FILE)?;
        let lock = Lock::Exclusive.take(&dir.join(LOCK_FILE))?;
        let mut lock = lock.ok_or_else(|| StoreError::InUse(dir.to_owned()))?;
        let had_map = Self::has_map(dir, &config)?;
        match WorldConfig::read(dir)? {
            None => config.write(dir)?,
            Some(found) if found == config => {}
            Some(_) => {
                return Err(WorldConfig::fault(dir, "it changed while the world was being opened"));
            }
        }
        let database = match config.backend {
            Backend::RocksDb => open_database(dir, &config, had_map, checks_config)?,
            Backend::Memory => Database::in_memory(&path)?,
        };
        if config.backend == Backend::RocksDb {
            folder::mark(&mut lock, &dir.join(LOCK_FILE))?;
        }
        let (database, access) =
            (turn.announce(database, lock), Access::Writer { spare_names: 0.into() });
        Ok(Self { database, dir: dir.to_owned(), config, access })
    }

    /// Sees the world as of its last save point, and changes nothing, even while a server has it open.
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
        Ok(Self { database: database.into(), dir: dir.to_owned(), config, access: Access::Reader })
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
        Ok(Self { database: database.into(), dir: dir.to_owned(), config, access })
    }

    pub(crate) fn over(base: Arc<Self>) -> Result<Self, StoreError> {
        let mut copy = Self::throwaway(&base.dir, base.config.clone())?;
        copy.access = Access::Throwaway { base: Some(base) };
        Ok(copy)
    }

    /// Whether nothing of it outlives this value.
    pub fn is_throwaway(&self) -> bool {
        matches!(self.access, Access::Throwaway { .. }) || self.config.backend == Backend::Memory
    }

    /// Whether the world in `dir` has stored land. An error if it has lost that.
    pub fn has_map(dir: &Path, config: &WorldConfig) -> Result<bool, StoreError> {
        repair::finish_interrupted(dir, LOCK_FILE)?;
        let has_data = Database::has_data(&dir.join(DATABASE_DIR));
        match config.backend {
            Backend::RocksDb if !has_data && folder::is_marked(&dir.join(LOCK_FILE)) => {
                Err(StoreError::MapLost(dir.to_owned()))
            }
            backend => Ok(has_data && backend == Backend::RocksDb),
        }
    }

    /// Whether a server, a game or a tool has the world open for writing.
    pub fn is_in_use(dir: &Path) -> bool {
        folder::is_locked(&dir.join(LOCK_FILE))
    }

    pub fn config(&self) -> &WorldConfig {
        &self.config
    }

    pub fn read_origin(&self) -> Result<Origin, StoreError> {
        Ok(self.read(key::ORIGIN)?.unwrap_or_default())
    }

    /// The default state if the world has never been saved.
    pub fn read_state(&self) -> Result<WorldState, StoreError> {
        Ok(self.read(key::STATE)?.unwrap_or_default())
    }

    pub fn read_player(&self, name: &PlayerName) -> Result<Option<PlayerRecord>, StoreError> {
        self.read(&key::player(name))
    }

    /// In the order of their names.
    pub fn read_players(&self) -> Result<Vec<PlayerRecord>, StoreError> {
        self.read_all(key::PLAYER_TAG)
    }

    /// Everybody's claims. A damaged one is an error, since leaving it out would open up that land.
    pub fn read_estates(&self) -> Result<Vec<Estate>, StoreError> {
        self.read_all(key::ESTATE_TAG)
    }

    /// `None` if the block has never been stored. Any error but [`StoreError::Damaged`] may pass.
    pub fn read_block(
        &self,
        site: impl Into<BlockSite>,
    ) -> Result<Option<StoredBlock>, StoreError> {
        self.read(&key::block(site))
    }

    /// Returns once the save point would survive a power cut. After a failure it can be tried again.
    pub fn write(&self, point: SavePoint) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        let mut blocks: Vec<_> =
            point.blocks.into_iter().map(|(site, block)| (key::block(site), block)).collect();
        // RocksDB inserts sorted keys several times faster.
        blocks.sort_unstable_by_key(|&(key, _)| key);
        for (key, block) in blocks {
            batch.put(key, seal(&key, &block));
        }
        for player in &point.players {
            let key = key::player(&player.name);
            batch.put(key, seal(&key, player));
        }
        for estate in &point.estates {
            let key = key::named(key::ESTATE_TAG, &estate.owner.identity());
            if estate.is_empty() { batch.delete(key) } else { batch.put(key, seal(&key, estate)) }
        }
        self.add_page(&mut batch, &Vec::from_iter(point.deeds.iter().flat_map(|run| run.iter())));
        batch.put(key::STATE, seal(key::STATE, &point.state));
        let Access::Writer { spare_names } = &self.access else {
            return self.database.write(batch);
        };
        let names = point.state.names.names().len();
        if spare_names.load(Ordering::Relaxed) != names {
            batch.put(key::SPARE_STATE, seal(key::SPARE_STATE, &point.state));
        }
        self.database.write(batch).inspect(|()| spare_names.store(names, Ordering::Relaxed))
    }

    /// Moves what has been written out of the log, where one flaw spoils all that follows it, and
    /// brings the spare copy of the state up to date.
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
        for key in [key::STATE, key::SPARE_STATE] {
            self.database.put(key, state)?;
            self.database.purge_older_values(key)?;
        }
        Ok(())
    }

    fn read_all<T: Record>(&self, tag: u8) -> Result<Vec<T>, StoreError> {
        let rows = self.database.read_tagged(tag)?;
        rows.iter()
            .map(|(key, value)| unseal(key, value).map_err(|it| self.damaged(key, it)))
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

/// Changes nothing unless the database is whole, and `config` fits it.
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
        batch.put(key::CONFIG, seal(key::CONFIG, &config.to_text()));
        if !exists {
            batch.put(key::ORIGIN, seal(key::ORIGIN, &Origin::new()));
        }
        database.write(batch)?;
        // In the log, a flaw before it would take it too.
        database.flush();
    }
    Ok(database)
}

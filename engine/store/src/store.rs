//! Opening a world, reading from it, and writing save points.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use loam_protocol::PlayerName;
use loam_sim::{PlayerRecord, WorldState};
use loam_voxel::BlockPos;
use rocksdb::{
    BlockBasedOptions, DB, DBCompressionType, Env, LogLevel, Options, WriteBatch, WriteOptions,
};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::{
    Backend, Damage, StoreError, StoredBlock, WorldConfig, key,
    value::{seal, unseal},
};

const DATABASE_DIR: &str = "db";
const LOCK_FILE: &str = "world.lock";

/// Everything that changed up to one tick. It is stored whole or not at all.
#[derive(Debug, Default)]
pub struct SavePoint {
    pub state: WorldState,
    pub players: Vec<PlayerRecord>,
    pub blocks: Vec<(BlockPos, StoredBlock)>,
}

/// An open world. It can be read from several threads.
pub struct Store {
    db: DB,
    dir: PathBuf,
    config: WorldConfig,
    // Declared after the database, so that it is let go only once that has closed.
    access: Access,
}

enum Access {
    Writer {
        _lock: File,
    },
    /// RocksDB's secondary mode, which is safe beside a writer, keeps its log in this folder.
    Reader {
        _scratch: TempDir,
    },
}

impl Store {
    /// Opens the world for writing, and first makes it from `config` if there is none. For a world
    /// that exists, `config` is what [`WorldConfig::read`] gave.
    pub fn open(dir: &Path, config: WorldConfig) -> Result<Self, StoreError> {
        if WorldConfig::read(dir)?.is_none() && dir.join(DATABASE_DIR).exists() {
            return Err(StoreError::ConfigLost(dir.to_owned()));
        }
        fs::create_dir_all(dir).map_err(|cause| StoreError::Io { path: dir.to_owned(), cause })?;
        let lock = lock(dir)?;
        match WorldConfig::read(dir)? {
            None => config.write(dir)?,
            Some(found) if found == config => {}
            Some(_) => {
                return Err(WorldConfig::fault(dir, "it changed while the world was being opened"));
            }
        }
        let db = match config.backend {
            Backend::RocksDb => {
                // Only an empty folder is a new map: one that has lost files must not start afresh.
                let is_new =
                    fs::read_dir(dir.join(DATABASE_DIR)).into_iter().flatten().flatten().all(
                        |entry| {
                            entry
                                .path()
                                .extension()
                                .is_none_or(|extension| extension != "sst" && extension != "log")
                        },
                    );
                let mut options = options();
                options.create_if_missing(is_new);
                DB::open(&options, dir.join(DATABASE_DIR))
            }
            Backend::Memory => open_in_memory(),
        };
        Self::new(dir, config, db, Access::Writer { _lock: lock })
    }

    /// Sees the world as of its last save point, and changes nothing, even while a server has it open.
    pub fn open_to_read(dir: &Path) -> Result<Self, StoreError> {
        let config =
            WorldConfig::read(dir)?.ok_or_else(|| StoreError::NotAWorld(dir.to_owned()))?;
        let scratch =
            TempDir::new().map_err(|cause| StoreError::Io { path: std::env::temp_dir(), cause })?;
        let path = dir.join(DATABASE_DIR);
        let db = if config.backend == Backend::RocksDb && path.exists() {
            let mut options = options();
            // A secondary must hold its files open, or the writer could delete them from under it.
            options.set_max_open_files(-1);
            DB::open_as_secondary(&options, path.as_path(), scratch.path())
        } else {
            open_in_memory()
        };
        Self::new(dir, config, db, Access::Reader { _scratch: scratch })
    }

    /// Whether a server, a game or a tool has the world open for writing.
    pub fn is_in_use(dir: &Path) -> bool {
        dir.join(LOCK_FILE).exists() && matches!(lock(dir), Err(StoreError::InUse(_)))
    }

    fn new(
        dir: &Path,
        config: WorldConfig,
        db: Result<DB, rocksdb::Error>,
        access: Access,
    ) -> Result<Self, StoreError> {
        let db = db.map_err(|cause| database_error(dir, cause))?;
        Ok(Self { db, dir: dir.to_owned(), config, access })
    }

    pub fn config(&self) -> &WorldConfig {
        &self.config
    }

    /// The default state if the world has never been saved.
    pub fn read_state(&self) -> Result<WorldState, StoreError> {
        Ok(self.read(&key::STATE, "the world's state")?.unwrap_or_default())
    }

    pub fn read_player(&self, name: &PlayerName) -> Result<Option<PlayerRecord>, StoreError> {
        self.read(&key::player(name), &format!("the player {name}"))
    }

    /// In the order of their names.
    pub fn read_players(&self) -> Result<Vec<PlayerRecord>, StoreError> {
        let mut players = Vec::new();
        for entry in self.db.prefix_iterator([key::PLAYER_TAG]) {
            let (key, value) = entry.map_err(|cause| database_error(&self.dir, cause))?;
            let Some(name) = key.strip_prefix(&[key::PLAYER_TAG]) else { break };
            let what =
                format!("the player {}", String::from_utf8_lossy(name).trim_end_matches('\0'));
            players.push(unseal(&key, &value).map_err(|damage| self.damaged(&what, damage))?);
        }
        Ok(players)
    }

    /// `None` if the block has never been stored.
    pub fn read_block(&self, pos: BlockPos) -> Result<Option<StoredBlock>, StoreError> {
        let key = key::block(pos);
        let value = self.db.get_pinned(key).map_err(Damage::unreadable);
        let block = value
            .and_then(|value| value.map(|value| StoredBlock::from_value(&key, &value)).transpose());
        block
            .map_err(|damage| self.damaged(&format!("the block of nodes {}", pos.region()), damage))
    }

    /// Returns once the save point would survive a power cut.
    pub fn write(&self, point: SavePoint) -> Result<(), StoreError> {
        let mut batch = WriteBatch::default();
        let mut blocks: Vec<_> =
            point.blocks.into_iter().map(|(pos, block)| (key::block(pos), block)).collect();
        // RocksDB inserts sorted keys several times faster.
        blocks.sort_unstable_by_key(|&(key, _)| key);
        for (key, block) in blocks {
            batch.put(key, block.into_value(&key));
        }
        for player in &point.players {
            let key = key::player(&player.name);
            batch.put(key, seal(&key, player));
        }
        batch.put(key::STATE, seal(&key::STATE, &point.state));
        let mut options = WriteOptions::default();
        options.set_sync(true);
        self.db.write_opt(batch, &options).map_err(|cause| database_error(&self.dir, cause))
    }

    fn read<T: DeserializeOwned>(&self, key: &[u8], what: &str) -> Result<Option<T>, StoreError> {
        let value = self.db.get_pinned(key).map_err(|cause| database_error(&self.dir, cause))?;
        value
            .map(|value| unseal(key, &value))
            .transpose()
            .map_err(|damage| self.damaged(what, damage))
    }

    fn damaged(&self, what: &str, damage: Damage) -> StoreError {
        StoreError::Damaged { path: self.dir.clone(), what: what.to_owned(), damage }
    }
}

impl Drop for Store {
    /// Turns the log into a table, so that the world is smaller and opens faster next time.
    fn drop(&mut self) {
        if matches!(self.access, Access::Writer { .. })
            && let Err(cause) = self.db.flush()
        {
            tracing::warn!(
                "{}; what was saved is still in the log",
                database_error(&self.dir, cause)
            );
        }
    }
}

fn lock(dir: &Path) -> Result<File, StoreError> {
    let path = dir.join(LOCK_FILE);
    let failed = |cause| StoreError::Io { path: path.clone(), cause };
    let file = File::options().create(true).append(true).open(&path).map_err(failed)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StoreError::InUse(dir.to_owned())),
        Err(TryLockError::Error(cause)) => Err(failed(cause)),
    }
}

fn options() -> Options {
    let mut table = BlockBasedOptions::default();
    // Most lookups in new land are for blocks that do not exist.
    table.set_bloom_filter(10.0, false);
    table.set_block_size(16 << 10);
    let mut options = Options::default();
    options.set_block_based_table_factory(&table);
    // Blocks are compressed already.
    options.set_compression_type(DBCompressionType::None);
    options.set_write_buffer_size(32 << 20);
    options.set_max_open_files(256);
    options.set_log_level(LogLevel::Warn);
    options.set_keep_log_file_num(2);
    options
}

fn open_in_memory() -> Result<DB, rocksdb::Error> {
    let mut options = options();
    options.set_env(&Env::mem_env()?);
    options.create_if_missing(true);
    // The binding makes this folder for real; it exists already, and stays untouched.
    DB::open(&options, std::env::temp_dir())
}

fn database_error(dir: &Path, cause: rocksdb::Error) -> StoreError {
    StoreError::Database { path: dir.join(DATABASE_DIR), cause: cause.into_string() }
}

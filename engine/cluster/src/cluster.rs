//! One server's connection to its network.

use std::{
    collections::BTreeSet,
    fmt, fs,
    net::IpAddr,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use loam_net::ServerKey;
use loam_store::DataFolder;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::TempDir;

use crate::{
    Config,
    bucket::Bucket,
    data_folder::has_own_data,
    error::{Result, at, setup},
    etcd::{Condition, Etcd, KeyValue, Operation, Transaction, TransactionResult},
    lease::Lease,
};

/// Of all that is kept in etcd and the store.
const FORMAT: u32 = 1;

pub struct Cluster {
    pub(crate) config: Config,
    pub(crate) etcd: Arc<Etcd>,
    pub(crate) bucket: Option<Bucket>,
    pub(crate) lease: Lease,
    pub(crate) charter: Charter,
    pub(crate) counters: Counters,
    /// Those for which this server has, or is taking, the fence.
    pub(crate) fenced_worlds: Mutex<BTreeSet<String>>,
}

/// What a network is founded with.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Charter {
    pub(crate) format: u32,
    /// The key that all servers show to players, so that one address can lead to any of them.
    pub(crate) key: Vec<u8>,
    /// Tells this network's files from those of an earlier one of the same name.
    pub(crate) id: String,
    /// The game of new worlds.
    pub(crate) game: Option<String>,
    /// Whether a single server's data is still being brought in.
    pub(crate) is_importing: bool,
    /// The server that was a single one before, if any.
    pub(crate) founder: Option<String>,
}

#[derive(Default)]
pub(crate) struct Counters {
    transactions: AtomicU64,
    pub(crate) objects: AtomicU64,
    pub(crate) object_bytes: AtomicU64,
}

/// What this server has written since it started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub transactions: u64,
    pub objects: u64,
    pub object_bytes: u64,
}

impl Charter {
    pub(crate) fn new(key: &ServerKey, game: Option<String>, is_importing: bool) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            founder: None,
            key: key.to_secret_bytes(),
            id: random_id()?,
            game,
            is_importing,
        })
    }
}

impl Cluster {
    /// Joins the network, or founds it with that game if there is none.
    pub fn join(config: Config, game: Option<String>) -> Result<Arc<Self>> {
        let is_member = read_membership(&config.data)?.is_some();
        if !is_member && has_own_data(&config.data) {
            return Err(setup(format!(
                "{} has a single server's accounts or worlds. To run it alone, remove the settings of \
                 [cluster]. To found a network with it, run once with --to-network. To join one, use an \
                 empty data folder",
                config.data.display()
            )));
        }
        let charter =
            (!is_member).then(|| Charter::new(&ServerKey::generate().map_err(setup)?, game, false));
        let cluster = Self::connect(config, charter.transpose()?)?;
        cluster.check_founded()?;
        cluster.note_membership()?;
        _ = fs::remove_dir_all(cluster.scratch_dir());
        Ok(cluster)
    }

    /// Founds the network with `charter`, unless it exists.
    pub(crate) fn connect(config: Config, charter: Option<Charter>) -> Result<Arc<Self>> {
        let secrets = config.secrets()?;
        let bucket =
            config.store.as_ref().map(|it| Bucket::new(&config, it, &secrets)).transpose()?;
        let etcd = Arc::new(Etcd::connect(&config, &secrets)?);
        let key = key(&config, "charter");
        if let Some(charter) = &charter
            && etcd.get(&key)?.is_none()
        {
            // A store that does not work must not leave half a network behind.
            if let Some(bucket) = &bucket {
                let mark = || {
                    bucket
                        .create()
                        .and_then(|()| bucket.put(&mark_of(charter), config.network.as_bytes()))
                };
                // Another server may be making the bucket at this moment.
                mark().or_else(|_| {
                    std::thread::sleep(std::time::Duration::from_secs(1));
                    mark()
                })?;
            }
            let put = Operation::Put { key: key.clone(), value: to_json(charter), lease: 0 };
            etcd.apply(&Transaction::new([Condition::CreatedAt(key.clone(), 0)], [put]))?;
        }
        let unknown = || {
            setup(format!(
                "etcd has no network called {}. If etcd has lost its data, found a new network from a backup",
                config.network
            ))
        };
        let charter: Charter = from_json(&etcd.get(&key)?.ok_or_else(unknown)?)?;
        if charter.format > FORMAT {
            return Err(setup(format!(
                "the network has format {}, which needs a newer Loam",
                charter.format
            )));
        }
        if read_membership(&config.data)?.is_some_and(|id| id != charter.id) {
            return Err(setup(format!(
                "{} belongs to another network; use an empty data folder",
                config.data.display()
            )));
        }
        if let Some(bucket) = &bucket
            && bucket.get(&mark_of(&charter))?.is_none()
        {
            return Err(setup("cluster.store is not the store that this network was founded with"));
        }
        let lease = Lease::grant(Arc::clone(&etcd), config.lease)?;
        Ok(Arc::new(Self {
            config,
            etcd,
            bucket,
            lease,
            charter,
            counters: Counters::default(),
            fenced_worlds: Mutex::default(),
        }))
    }

    pub(crate) fn check_founded(&self) -> Result<()> {
        if self.charter.is_importing {
            return Err(setup(
                "this network's --to-network has not finished; wait for that, or run it again",
            ));
        }
        Ok(())
    }

    /// Tells this server's data folder from any other. It is made up when first asked for.
    pub fn folder_id(&self) -> Result<String> {
        let path = self.own_dir().join("folder");
        if !path.exists() {
            loam_store::write_durably(&path, random_id()?)?;
        }
        fs::read_to_string(&path).map_err(at(&path))
    }

    /// This server's name.
    pub fn server(&self) -> &str {
        &self.config.server
    }

    /// Whether the network was founded with this server's data, by [`import`](Self::import).
    pub fn is_founder(&self) -> bool {
        self.charter.founder.as_deref() == Some(self.server())
    }

    pub fn server_key(&self) -> Result<ServerKey> {
        ServerKey::from_secret_bytes(&self.charter.key).map_err(setup)
    }

    pub fn game(&self) -> Option<&str> {
        self.charter.game.as_deref()
    }

    pub(crate) fn has_store(&self) -> bool {
        self.bucket.is_some()
    }

    /// The address from which this machine reaches etcd.
    pub fn own_ip(&self) -> Option<IpAddr> {
        loam_net::source_for(*self.etcd.endpoint().socket_addrs(|| None).ok()?.first()?)
    }

    /// Whether the other servers are sure to take this one for alive.
    pub fn is_in_touch(&self) -> bool {
        self.lease.is_fresh(self.lease.id())
    }

    /// Gives up all that hangs on this server's lease, so that the others need not wait for it to end.
    pub fn leave(&self) {
        self.lease.revoke();
    }

    pub fn totals(&self) -> Totals {
        let Counters { transactions, objects, object_bytes } = &self.counters;
        Totals {
            transactions: transactions.load(Relaxed),
            objects: objects.load(Relaxed),
            object_bytes: object_bytes.load(Relaxed),
        }
    }

    pub(crate) fn key(&self, rest: &str) -> Vec<u8> {
        key(&self.config, rest)
    }

    pub(crate) fn apply(&self, transaction: &Transaction) -> Result<TransactionResult> {
        self.counters.transactions.fetch_add(1, Relaxed);
        self.etcd.apply(transaction)
    }

    pub(crate) fn own_dir(&self) -> PathBuf {
        self.config.data.join(DataFolder::NETWORK_DIR)
    }

    /// An empty folder on the worlds' disk.
    pub(crate) fn scratch(&self) -> Result<TempDir> {
        let dir = self.scratch_dir();
        fs::create_dir_all(&dir).and_then(|()| TempDir::new_in(&dir)).map_err(at(&dir))
    }

    pub(crate) fn note_membership(&self) -> Result<()> {
        DataFolder::at(&self.config.data).create()?;
        Ok(loam_store::write_durably(&member_file(&self.config.data), &self.charter.id)?)
    }

    fn scratch_dir(&self) -> PathBuf {
        self.own_dir().join(DataFolder::SCRATCH_DIR)
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", self.config.server, self.config.network)
    }
}

impl PartialEq for Cluster {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// It holds the id of the network that the data folder belongs to.
pub(crate) fn member_file(data: &Path) -> PathBuf {
    data.join(DataFolder::NETWORK_DIR).join("network")
}

pub(crate) fn read_membership(data: &Path) -> Result<Option<String>> {
    let path = member_file(data);
    path.exists().then(|| fs::read_to_string(&path).map_err(at(&path))).transpose()
}

pub(crate) fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("it holds only what JSON can write")
}

pub(crate) fn from_json<T: DeserializeOwned>(found: &KeyValue) -> Result<T> {
    let unreadable = |_| setup(format!("etcd's key {} cannot be read", found.key.escape_ascii()));
    serde_json::from_slice(&found.value).map_err(unreadable)
}

fn random_id() -> Result<String> {
    Ok(ServerKey::generate().map_err(setup)?.fingerprint().to_string()[..16].to_owned())
}

fn key(config: &Config, rest: &str) -> Vec<u8> {
    format!("/loam/{}/{rest}", config.network).into_bytes()
}

/// The object that shows a store to be the network's.
fn mark_of(charter: &Charter) -> String {
    format!("{}/network", charter.id)
}

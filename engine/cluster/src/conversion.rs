//! From a single server's data folder to a network, and back.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use loam_net::ServerKey;
use loam_store::{AccountStore, DataFolder, RowChange, Store, WorldConfig};

use crate::{
    Cluster, ClusterError, Config, Section, WorldEntry,
    cluster::{Charter, from_json, member_file, read_membership, to_json},
    data_folder::{has_own_data, worlds_in},
    directory::apply_all,
    error::{Result, at, setup},
    etcd::{KeyValue, Operation, Transaction},
};

#[derive(Debug, Default)]
pub struct Converted {
    /// Accounts, bans, roles and the like.
    pub records: usize,
    pub worlds: usize,
    /// The worlds that only another server has, each with that server.
    pub left_out: Vec<(String, String)>,
    /// What is wrong with each world that the store cannot give. A copy of it that this server has stays.
    pub errors: Vec<String>,
}

/// What makes a backup of a network's data folder a whole single server's.
pub struct Snapshot {
    /// See [`BackupSource::substitutes`](loam_store::BackupSource::substitutes).
    pub substitutes: Vec<(String, Option<PathBuf>)>,
    pub contents: Converted,
    _scratch: tempfile::TempDir,
}

/// Refuses to run a network's data folder alone: it has no accounts, and its worlds may be out of date.
pub fn check_single(data: &Path) -> Result<()> {
    match read_membership(data)? {
        None => Ok(()),
        Some(_) => Err(setup(format!(
            "{} belongs to a network; set cluster.etcd, or run once with that and --from-network to make it a single server's",
            data.display()
        ))),
    }
}

impl Cluster {
    /// Founds a network with a single server's key, accounts and worlds. Its first world becomes `main`.
    /// After a failure the folder is still the single server's, and this can be run again.
    pub fn import(config: Config, first_world: &Path) -> Result<Converted> {
        let data = DataFolder::named(&config.data);
        data.check(false)?;
        let (main, mut worlds) = (config.data.join("worlds/main"), worlds_in(&config.data));
        let first = WorldConfig::read(first_world)?
            .ok_or_else(|| loam_store::StoreError::NotAWorld(first_world.to_owned()))?;
        let is_outside = first_world.canonicalize().ok() != main.canonicalize().ok();
        if is_outside {
            if main.exists() || config.store.is_none() {
                return Err(setup(format!(
                    "first move the world {} to {}",
                    first_world.display(),
                    main.display()
                )));
            }
            worlds.push(("main".to_owned(), first_world.to_owned()));
        }
        if let Some((_, dir)) = worlds.iter().find(|(_, dir)| Store::is_in_use(dir)) {
            return Err(loam_store::StoreError::InUse(dir.clone()).into());
        }
        let rows = AccountStore::open(&data.accounts())?.read_all()?;
        data.create()?;
        let key = ServerKey::load_or_create(&data.key_file()).map_err(setup)?;
        let cluster = Self::connect(config, Some(Charter::new(&key, first.game, true)?))?;
        if !cluster.charter.is_importing || cluster.charter.key != key.to_secret_bytes() {
            return Err(setup(format!(
                "etcd has a network called {} already; choose another cluster.network",
                cluster.config.network
            )));
        }
        cluster.forget_unfinished_import()?;
        let put = |row: &RowChange| {
            let key = Section::Records.key(&cluster, &String::from_utf8_lossy(row.key()));
            Transaction::new(
                [],
                [Operation::Put { key, value: row.value().unwrap_or_default().to_vec(), lease: 0 }],
            )
        };
        apply_all(&cluster, rows.iter().map(put))?;
        for (name, dir) in &worlds {
            let claim = cluster.claim_in(name, dir)?;
            let config = WorldConfig::read(dir)?
                .ok_or_else(|| loam_store::StoreError::NotAWorld(dir.clone()))?;
            let mut store = Store::open(dir, config)?;
            claim.follow(&mut store)?;
            tracing::info!("the network has the world {name}");
        }
        cluster.note_membership()?;
        let founder = Some(cluster.server().to_owned());
        let charter = to_json(&Charter { is_importing: false, founder, ..cluster.charter.clone() });
        cluster.apply(&Transaction::new(
            [],
            [Operation::Put { key: cluster.key("charter"), value: charter, lease: 0 }],
        ))?;
        if is_outside {
            WorldConfig::retire(first_world)?;
            tracing::info!(
                "{} stays as it is now, and no longer opens: the world goes on in {}",
                first_world.display(),
                main.display()
            );
        }
        Ok(Converted { records: rows.len(), worlds: worlds.len(), ..Converted::default() })
    }

    /// Makes the data folder a single server's, with the network's key, accounts and worlds as they are now.
    /// `main` goes to `first_world`. The network stays as it is.
    pub fn convert_to_single(config: Config, first_world: &Path) -> Result<Converted> {
        let data = config.data.clone();
        if read_membership(&data)?.is_none() && has_own_data(&data) {
            return Err(setup(format!(
                "{} has a single server's data already; use an empty folder",
                data.display()
            )));
        }
        let (cluster, old) = (Self::connect(config, None)?, worlds_in(&data));
        if let Some(dir) =
            old.iter().map(|(_, dir)| &**dir).chain([first_world]).find(|dir| Store::is_in_use(dir))
        {
            return Err(loam_store::StoreError::InUse(dir.to_owned()).into());
        }
        cluster.check_founded()?;
        // Until the end, the folder is refused as a single server's.
        cluster.note_membership()?;
        let (accounts, scratch) = (DataFolder::at(&data).accounts(), cluster.scratch()?);
        let converted = cluster.export(scratch.path())?;
        fs::create_dir_all(cluster.worlds_dir()).map_err(at(&data))?;
        for (name, from) in worlds_in(scratch.path()) {
            let usual = cluster.worlds_dir().join(&name);
            let dest = if name == "main" { first_world } else { &usual };
            cluster.set_aside(&name, &usual)?;
            cluster.set_aside(&name, dest)?;
            loam_store::rename(&from, dest)?;
        }
        if accounts.exists() {
            let since_1970 = std::time::UNIX_EPOCH.elapsed().unwrap_or_default();
            loam_store::rename(
                &accounts,
                &cluster.own_dir().join(format!(
                    "{}{}",
                    DataFolder::SET_ASIDE_ACCOUNTS_PREFIX,
                    since_1970.as_millis()
                )),
            )?;
        }
        let new = DataFolder::at(scratch.path());
        for from in [new.accounts(), new.key_file()].into_iter().filter(|it| it.exists()) {
            loam_store::rename(
                &from,
                &data.join(from.strip_prefix(scratch.path()).unwrap_or(&from)),
            )?;
        }
        _ = fs::remove_dir_all(cluster.own_dir().join("lineage"));
        let member_file = member_file(&data);
        fs::remove_file(&member_file).map_err(at(&member_file))?;
        Ok(converted)
    }

    /// The network as it is now, for a backup of the data folder.
    pub fn snapshot(self: &Arc<Self>) -> Result<Snapshot> {
        let scratch = self.scratch()?;
        let contents = self.export(scratch.path())?;
        fs::create_dir_all(self.worlds_dir()).map_err(at(&self.config.data))?;
        let worlds =
            worlds_in(scratch.path()).into_iter().map(|(name, _)| format!("worlds/{name}"));
        let paths = ["accounts", "server.key", DataFolder::NETWORK_DIR]
            .map(str::to_owned)
            .into_iter()
            .chain(worlds);
        // Whoever has a backup must not be able to reach the live worlds with it.
        let secrets = self
            .config
            .credentials
            .iter()
            .chain(self.config.certificate_and_key.iter().map(|[_, key]| key));
        let data = self.config.data.canonicalize().map_err(at(&self.config.data))?;
        let inside = |file: &PathBuf| {
            Some(file.canonicalize().ok()?.strip_prefix(&data).ok()?.to_str()?.replace('\\', "/"))
        };
        let paths = paths.chain(secrets.filter_map(inside));
        let with_source = |path: String| {
            let from = Some(scratch.path().join(&path)).filter(|it| it.exists());
            (path, from)
        };
        Ok(Snapshot { substitutes: paths.map(with_source).collect(), contents, _scratch: scratch })
    }

    /// Writes the key, the records and the stored worlds into an empty folder, as a single server has them.
    fn export(self: &Arc<Self>, dest: &Path) -> Result<Converted> {
        let data = DataFolder::at(dest);
        data.create()?;
        self.server_key()?.write(&data.key_file()).map_err(at(dest))?;
        let read = |(name, found): (String, KeyValue)| {
            RowChange::from_bytes(name.as_bytes(), Some(&found.value))
                .map_err(|damage| setup(format!("etcd's record {name:?} cannot be read: {damage}")))
        };
        let rows: Vec<_> =
            self.section(Section::Records)?.into_iter().map(read).collect::<Result<_>>()?;
        if !rows.is_empty() {
            AccountStore::open(&data.accounts())?.write(&rows)?;
        }
        let mut converted = Converted { records: rows.len(), ..Converted::default() };
        for (name, found) in self.section(Section::Worlds)? {
            match from_json::<WorldEntry>(&found)?.pinned_to {
                Some(server) if server != self.server() => {
                    converted.left_out.push((name, server));
                    continue;
                }
                Some(_) => {}
                None => match self.copy_world(&name, &dest.join("worlds").join(&name)) {
                    Err(cause @ ClusterError::Object { .. }) => {
                        converted.errors.push(format!("the world {name}: {cause}"));
                        continue;
                    }
                    copied => copied?,
                },
            }
            converted.worlds += 1;
        }
        Ok(converted)
    }

    /// The single server may have run since, so nothing of an earlier try is of any use.
    fn forget_unfinished_import(&self) -> Result<()> {
        let keys = self
            .etcd
            .list(&self.key(""))?
            .0
            .into_iter()
            .map(|it| it.key)
            .filter(|it| *it != self.key("charter"));
        apply_all(self, keys.map(|key| Transaction::new([], [Operation::Delete(key)])))?;
        let lineage = self.own_dir().join("lineage");
        if lineage.exists() { fs::remove_dir_all(&lineage).map_err(at(&lineage)) } else { Ok(()) }
    }

    /// Each key with its name.
    fn section(&self, section: Section) -> Result<Vec<(String, KeyValue)>> {
        let prefix = section.key(self, "");
        let named = |found: KeyValue| {
            (String::from_utf8_lossy(&found.key[prefix.len()..]).into_owned(), found)
        };
        Ok(self.etcd.list(&prefix)?.0.into_iter().map(named).collect())
    }
}

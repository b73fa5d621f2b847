//! The network of servers that this one belongs to.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use documented::DocumentedFields;
use loam_cluster::{Cluster, Config, StoreConfig};
use serde::{Deserialize, Serialize};

use super::within;
use crate::HostError;

const NAME_CHARS_MAX: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, DocumentedFields)]
#[serde(default, deny_unknown_fields)]
pub struct ClusterSettings {
    /// The URLs of etcd's members, with commas between them. With none, this is a single server.
    pub etcd: Option<String>,
    /// This server's name, which no other of the network may have.
    pub name: Option<String>,
    /// The network's name. Several networks can share one etcd.
    pub network: String,
    /// Where players reach this server, if not at the address from which it reaches etcd.
    pub address: Option<String>,
    /// The bucket for worlds. With none, each world stays on the server that has made it.
    pub store: Option<String>,
    /// The store's URL, if not that in AWS_ENDPOINT_URL.
    pub store_url: Option<String>,
    /// The region that requests to the store are signed for.
    pub store_region: String,
    /// Whether the store's certificate is from `authority` too, and not from a public one.
    pub store_uses_authority: bool,
    /// A file with etcd_user, etcd_password, store_key and store_secret. Files are counted from the data folder.
    pub credentials: Option<PathBuf>,
    /// The authority that has signed etcd's certificate, in PEM.
    pub authority: Option<PathBuf>,
    /// This server's own certificate, in PEM, for an etcd or a store that asks for one.
    pub certificate: Option<PathBuf>,
    /// That certificate's private key.
    pub key: Option<PathBuf>,
    /// A server that is silent this long counts as dead.
    pub lease_s: u32,
    /// A world that could not be sent to the store for this long freezes.
    pub unsaved_max_s: u32,
}

/// A server's place in a network that it has joined.
#[derive(Clone, Debug, PartialEq)]
pub struct Membership {
    pub cluster: Arc<Cluster>,
    /// Where players reach this server.
    pub address: String,
}

impl Default for ClusterSettings {
    fn default() -> Self {
        Self {
            etcd: None,
            name: None,
            network: "loam".to_owned(),
            address: None,
            store: None,
            store_url: None,
            store_region: "us-east-1".to_owned(),
            store_uses_authority: false,
            credentials: None,
            authority: None,
            certificate: None,
            key: None,
            lease_s: 10,
            unsaved_max_s: 300,
        }
    }
}

impl ClusterSettings {
    /// `None` for a single server.
    pub fn config(&self, data: &Path) -> Result<Option<Config>, HostError> {
        let needed =
            |key, by: &str| HostError::Setting { key, expected: format!("set, since {by} is") };
        let Some(etcd) = self.etcd.clone() else {
            return self
                .store
                .as_ref()
                .map_or(Ok(None), |_| Err(needed("cluster.etcd", "cluster.store")));
        };
        let store = |bucket: &String| {
            let url = self.store_url.clone().or_else(|| std::env::var("AWS_ENDPOINT_URL").ok());
            Ok::<_, HostError>(StoreConfig {
                bucket: bucket.clone(),
                url: url.ok_or_else(|| needed("cluster.store_url", "cluster.store"))?,
                region: self.store_region.clone(),
                has_public_certificate: !self.store_uses_authority,
            })
        };
        let file = |path: &Option<PathBuf>| {
            path.as_ref().filter(|it| !it.as_os_str().is_empty()).map(|it| data.join(it))
        };
        let certificate_and_key = match (file(&self.certificate), file(&self.key)) {
            (Some(_), None) => return Err(needed("cluster.key", "cluster.certificate")),
            (None, Some(_)) => return Err(needed("cluster.certificate", "cluster.key")),
            (certificate, key) => certificate.zip(key).map(Into::into),
        };
        Ok(Some(Config {
            etcd,
            network: self.network.to_lowercase(),
            server: self
                .name
                .as_ref()
                .ok_or_else(|| needed("cluster.name", "cluster.etcd"))?
                .to_lowercase(),
            store: self.store.as_ref().map(store).transpose()?,
            data: data.to_owned(),
            credentials: file(&self.credentials),
            authority: file(&self.authority),
            certificate_and_key,
            lease: Duration::from_secs(self.lease_s.into()),
            unsaved_max: Duration::from_secs(self.unsaved_max_s.into()),
        }))
    }

    pub(super) fn check(&self) -> Result<(), HostError> {
        let is_plain = |name: &&String| {
            (1..=NAME_CHARS_MAX).contains(&name.len())
                && name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        for (key, name) in
            [("cluster.name", self.name.as_ref()), ("cluster.network", Some(&self.network))]
        {
            if let Some(name) = name.filter(|it| !is_plain(it)) {
                let expected = format!(
                    "at most {NAME_CHARS_MAX} letters, digits, dots and dashes, not {name:?}"
                );
                return Err(HostError::Setting { key, expected });
            }
        }
        if let Some(address) = &self.address
            && loam_net::Address::parse(address, loam_protocol::DEFAULT_PORT).is_err()
        {
            let expected = format!("a host and a port, not {address:?}");
            return Err(HostError::Setting { key: "cluster.address", expected });
        }
        within("cluster.lease_s", self.lease_s, 3..=120)?;
        within("cluster.unsaved_max_s", self.unsaved_max_s, 5..=86_400)
    }
}

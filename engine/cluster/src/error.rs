//! What can go wrong in a network.

use std::{io, path::Path};

use loam_store::StoreError;

/// Each message includes its cause, and no secret.
#[derive(Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("etcd at {endpoint}: {cause}")]
    Etcd { endpoint: String, cause: String },
    #[error("the store at {endpoint}: {cause}")]
    Bucket { endpoint: String, cause: String },
    #[error("the store's object {name} {flaw}")]
    Object { name: String, flaw: &'static str },
    #[error("the world {world} is in use on the server {server}")]
    InUse { world: String, server: String },
    #[error("the world {world} is kept on the server {server} alone")]
    Pinned { world: String, server: String },
    #[error("the world {0} has been taken over by another server")]
    Lost(String),
    #[error("{0}")]
    Setup(String),
    #[error(transparent)]
    Local(#[from] StoreError),
}

impl ClusterError {
    /// Whether the same may well work a little later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Etcd { .. } | Self::Bucket { .. } | Self::InUse { .. } | Self::Lost(_))
    }
}

pub(crate) type Result<T, E = ClusterError> = std::result::Result<T, E>;

pub(crate) fn at<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> ClusterError {
    move |cause| StoreError::Io { path: path.to_owned(), cause: cause.into() }.into()
}

pub(crate) fn setup(cause: impl ToString) -> ClusterError {
    ClusterError::Setup(cause.to_string())
}

//! Errors in setting up the network.

use std::{io, net::SocketAddr, path::PathBuf};

/// An error in setting up the network. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum NetError {
    #[error("UDP port {} is in use; stop the other program, or choose another port", .0.port())]
    PortInUse(SocketAddr),
    #[error("cannot listen on {address}: {cause}")]
    Bind { address: SocketAddr, cause: io::Error },
    #[error("{}: {cause}", .path.display())]
    File { path: PathBuf, cause: String },
    #[error("cannot set up the network: {0}")]
    Setup(String),
}

impl NetError {
    pub(super) fn setup(cause: impl ToString) -> Self {
        Self::Setup(cause.to_string())
    }

    pub(super) fn file(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}

//! Why a world cannot be opened or closed.

use loam_cluster::ClusterError;
use loam_sim::ContentError;
use loam_store::StoreError;

/// Each message includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Cluster(#[from] ClusterError),
    #[error("the game's content has an error: {0}")]
    Content(ContentError),
    #[error("{0}")]
    Game(String),
    #[error("unknown mode {mode:?}; the modes are: {known}")]
    UnknownMode { mode: String, known: String },
    #[error("{key} must be {expected}")]
    Setting { key: &'static str, expected: String },
    #[error("rooms.rotation: {0}")]
    Rotation(String),
    #[error("the last changes could not be saved: {0}")]
    Unsaved(String),
    #[error("a room has crashed; its world is as of its last save")]
    Crashed,
}

impl From<ContentError> for HostError {
    fn from(error: ContentError) -> Self {
        match error {
            // It names the mod, and the game is not at fault.
            ContentError::Mods(cause) => Self::Game(cause),
            other => Self::Content(other),
        }
    }
}

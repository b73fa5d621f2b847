//! How a client logs in, and what it keeps of a world.

use std::sync::Arc;

use loam_jobs::Pool;
use loam_net::Dialer;
use loam_protocol::{Credential, Entrance, PlayerName};

use crate::content::MediaPolicy;

#[derive(Clone)]
pub struct Options {
    pub name: PlayerName,
    pub credential: Credential,
    pub entrance: Entrance,
    /// For going on at another server of a network.
    pub dialer: Option<Arc<Dialer>>,
    /// In nodes.
    pub view_range: u16,
    /// How far to see far land, in nodes, and its [`detail`](loam_voxel::FarView::detail). 0 asks for none.
    pub far_range: u16,
    pub far_detail: u16,
    /// Past this, blocks out of view are dropped at once, and then the view range shrinks.
    pub block_memory_bytes: usize,
    pub media: MediaPolicy,
    /// A folder of pictures that replace the server's.
    pub texture_pack: Option<std::path::PathBuf>,
    /// The locale that the player reads, for games that translate on the server.
    pub language: String,
    /// Where meshes are made. Without it there are neither meshes nor particles, and a block is
    /// acknowledged once it is decoded.
    pub mesh_pool: Option<Arc<Pool>>,
}

impl Options {
    /// Options for a guest who draws nothing, such as a bot.
    pub fn headless(name: PlayerName, view_range: u16) -> Self {
        Self {
            name,
            credential: Credential::Guest,
            entrance: Entrance::default(),
            dialer: None,
            view_range,
            far_range: 0,
            far_detail: loam_voxel::FarView::DETAIL_MAX,
            block_memory_bytes: 512 << 20,
            media: MediaPolicy::Skip,
            texture_pack: None,
            language: String::new(),
            mesh_pool: None,
        }
    }
}

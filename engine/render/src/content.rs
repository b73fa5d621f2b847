//! The definitions and media that a renderer draws with.

use std::sync::Arc;

use loam_mesh::MeshTable;
use loam_protocol::Model;
use loam_voxel::NodeRegistry;

use crate::Media;

/// What a server has defined. When it changes, make a new [`Renderer`](crate::Renderer).
#[derive(Clone)]
pub struct Content {
    pub nodes: Arc<NodeRegistry>,
    /// The table that the blocks are meshed with.
    pub table: Arc<MeshTable>,
    pub media: Media,
    pub models: Vec<Model>,
}

//! The server's definitions and media.

mod cache;
mod download;
mod texture_pack;

use loam_media::Mesh;
use loam_protocol::MEDIA_BYTES_MAX;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;
use loam_items::ItemRegistry;
use loam_mesh::MeshTable;
use loam_protocol::{Definitions, Model};
use loam_voxel::NodeRegistry;

pub use self::download::MediaPolicy;
pub(crate) use self::download::{Download, Loaded};
use crate::net::Disconnect;

/// What the client knows of the game.
pub struct Content {
    pub nodes: Arc<NodeRegistry>,
    pub items: ItemRegistry,
    pub models: Vec<Model>,
    pub skins: Vec<String>,
    /// Files by name. Each has been checked against its hash.
    pub media: BTreeMap<String, Bytes>,
    /// `None` for a client that does not mesh.
    pub mesh_table: Option<Arc<MeshTable>>,
    added: Mutex<AddedMedia>,
}

/// Files that the server has sent since the player entered the world.
#[derive(Default)]
struct AddedMedia {
    files: BTreeMap<String, Bytes>,
    bytes: u64,
}

impl Content {
    pub(crate) fn new(
        definitions: Definitions,
        media: BTreeMap<String, Bytes>,
        meshes: bool,
    ) -> Result<Arc<Self>, Disconnect> {
        definitions.check_size().map_err(Disconnect::protocol_error)?;
        let Definitions { nodes, items, recipes, models, skins, .. } = definitions;
        let nodes = Arc::new(NodeRegistry::from_ids(nodes).map_err(Disconnect::protocol_error)?);
        let mesh = |name: &str| Mesh::decode(media.get(name)?).ok().map(Arc::new);
        let mesh_table = meshes.then(|| Arc::new(MeshTable::with_meshes(&nodes, &mesh)));
        let items = ItemRegistry::new(items).with_recipes(recipes);
        Ok(Arc::new(Self {
            nodes,
            items,
            models,
            skins,
            media,
            mesh_table,
            added: Mutex::default(),
        }))
    }

    /// One of the [`media`](Self::media), or a file that has been added since.
    pub fn file(&self, name: &str) -> Option<Bytes> {
        self.media.get(name).cloned().or_else(|| self.added().files.get(name).cloned())
    }

    pub(crate) fn add_file(&self, name: String, file: Bytes) -> Result<(), Disconnect> {
        let mut added = self.added();
        added.bytes += (name.len() + file.len()).max(4096) as u64;
        added.files.insert(name, file);
        if added.bytes > MEDIA_BYTES_MAX {
            Err(Disconnect::protocol_error("its media are too large"))
        } else {
            Ok(())
        }
    }

    pub(crate) fn has_added_files(&self) -> bool {
        self.added().bytes > 0
    }

    fn added(&self) -> MutexGuard<'_, AddedMedia> {
        self.added.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

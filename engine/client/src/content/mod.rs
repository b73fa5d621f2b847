//! The server's definitions and media.

mod added;
mod cache;
mod download;
mod texture_pack;

use std::{collections::BTreeMap, sync::Arc};

use bytes::Bytes;
use loam_items::ItemRegistry;
use loam_media::Mesh;
use loam_mesh::MeshTable;
use loam_protocol::{Definitions, Model};
use loam_voxel::NodeRegistry;

use self::added::AddedMedia;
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
    pub(crate) added: AddedMedia,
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
            added: AddedMedia::default(),
        }))
    }

    /// One of the [`media`](Self::media), or a file that has been added since.
    pub fn file(&self, name: &str) -> Option<Bytes> {
        // A replay does not hold players' own skins.
        let stand_in = || {
            let skin =
                self.skins.first().filter(|_| name.starts_with(loam_protocol::OWN_SKIN_PREFIX));
            self.media.get(skin?).cloned()
        };
        self.media.get(name).cloned().or_else(|| self.added.get(name)).or_else(stand_in)
    }

    /// Rises when a file arrives in place of one that was there, or that was looked for in vain. What was made
    /// from files before that may be out of date.
    pub fn media_revision(&self) -> u64 {
        self.added.revision()
    }
}

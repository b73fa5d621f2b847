//! Everything that a client must be told before it can show a game.

use std::fmt;

use loam_items::{ItemDef, Recipe};
use loam_voxel::{NodeDef, Shape};
use serde::{Deserialize, Serialize};

use crate::{Model, encoding::codec::to_bytes};

/// The largest media file. A server with a larger one does not start, and a client leaves a server
/// that lists one.
pub const MEDIA_FILE_BYTES_MAX: u32 = 16 << 20;
/// The limit for all media files together, which is enforced in the same way.
pub const MEDIA_BYTES_MAX: u64 = 512 << 20;
/// Files are sent in pieces of this size, so that a slow link shows progress and other messages get
/// through.
pub const MEDIA_PIECE_BYTES: usize = 16 << 10;
/// A client leaves a server that has more media files, more boxes in one shape, or more boxes in
/// all models together.
const MEDIA_FILES_MAX: usize = 65_536;
const SHAPE_PARTS_MAX: usize = 1024;
const MODEL_BOXES_MAX: usize = 1 << 17;

/// A game's content, as it is sent to clients.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Definitions {
    /// The node definitions, by content id.
    pub nodes: Vec<NodeDef>,
    pub items: Vec<ItemDef>,
    pub recipes: Vec<Recipe>,
    pub models: Vec<Model>,
    pub media: Vec<MediaInfo>,
    /// The textures that a player may wear.
    pub skins: Vec<String>,
}

impl Definitions {
    /// Checks that the content is within a client's limits. The error says which limit is exceeded.
    pub fn check_size(&self) -> Result<(), &'static str> {
        let parts = |shape: &Shape| match shape {
            Shape::Boxes(boxes) => boxes.len(),
            Shape::Mounted { floor, wall, ceiling } => floor.len() + wall.len() + ceiling.len(),
            Shape::Connected { post, arm, joins } => post.len() + arm.len() + joins.len(),
            Shape::Parts(parts) => parts.size(),
            _ => 1,
        };
        let mut shapes = self
            .nodes
            .iter()
            .flat_map(|def| def.collision.iter().chain(&def.selection).chain([&def.shape]));
        let bones = self.models.iter().flat_map(|model| &model.bones);
        if self.media.len() > MEDIA_FILES_MAX {
            Err("it has too many media files")
        } else if shapes.any(|shape| parts(shape) > SHAPE_PARTS_MAX) {
            Err("a node has too many boxes")
        } else if bones.map(|bone| bone.boxes.len()).sum::<usize>() > MODEL_BOXES_MAX {
            Err("its models have too many boxes")
        } else {
            Ok(())
        }
    }
}

/// One hash for each part of the [`Definitions`]. The hash of the media covers their files'
/// contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checksum([MediaHash; 6]);

impl Checksum {
    pub fn of(definitions: &Definitions) -> Self {
        let Definitions { nodes, items, recipes, models, media, skins } = definitions;
        fn hash(part: &impl Serialize) -> MediaHash {
            MediaHash::of(&to_bytes(part, Vec::new()))
        }
        Self([hash(nodes), hash(items), hash(recipes), hash(models), hash(media), hash(skins)])
    }

    /// The names of the parts that differ.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let names = ["nodes", "items", "recipes", "models", "media", "skins"];
        (0..names.len()).filter(|&at| self.0[at] != other.0[at]).map(|at| names[at]).collect()
    }
}

/// A texture, a sound or a file of translations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MediaInfo {
    /// The name by which definitions refer to the file. It is never used as a path.
    pub name: String,
    pub hash: MediaHash,
    pub bytes: u32,
}

/// The BLAKE3 hash of a file, by which it is fetched and cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MediaHash(pub [u8; 32]);

impl MediaHash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }
}

impl fmt::Display for MediaHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

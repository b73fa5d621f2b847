//! The one seam between the engine and a game's content and rules.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use loam_items::{ItemDef, ItemRegistry};
use loam_mapgen::{Dressing, GeneratedChunk};
use loam_protocol::{
    Definitions, EntityId, MEDIA_BYTES_MAX, MEDIA_FILE_BYTES_MAX, MediaHash, MediaInfo, Model,
};
use loam_voxel::{
    ChunkPos, ContentId, Face, NameTable, Node, NodeDef, NodePos, NodeRegistry, RegistryError,
};

use crate::{
    Ctx, Metadata, World,
    commands::{Handler, Tree},
};

/// Makes the games of a room. It is `Send`, so that the game itself need not be.
pub trait GameFactory: Send + Sync {
    /// The ways to play. The first is the default.
    fn modes(&self) -> &[&str];

    /// Called on the room's thread, with one of [`modes`](Self::modes).
    fn make(&self, mode: &str) -> Box<dyn Game>;
}

/// Content and rules. Hooks take `&self`: what a game must remember belongs in the world (node
/// metadata, entity and player fields, [`World::storage`](crate::World::storage)), where it is saved.
#[expect(unused_variables, reason = "the names document the hooks")]
pub trait Game {
    fn content(&self) -> Content;

    /// The node as which a stored name that the game does not define should act.
    fn stand_in(&self, name: &str) -> Option<String> {
        None
    }

    fn add_commands(&self, commands: &mut Tree<Handler>) {}

    /// Runs at the end of each phase of a tick that is not frozen.
    fn on_phase(&self, ctx: &mut Ctx, phase: Phase) {}

    /// Changes a chunk before it is lit, if [`Content::hooks_generation`] is set. It cannot change
    /// the world, since the chunk may yet be given up and made again.
    fn dress_chunk(&self, world: &World, pos: ChunkPos, chunk: &mut GeneratedChunk) {}

    /// A new chunk has joined the world. This runs once, and is saved together with the chunk.
    fn on_generated(&self, ctx: &mut Ctx, pos: ChunkPos) {}

    /// A node with [`NodeHooks::PLACED`] has appeared.
    fn on_placed(&self, ctx: &mut Ctx, pos: NodePos, node: Node) {}

    /// A node with [`NodeHooks::REMOVED`] has gone, and with it its metadata.
    fn on_removed(&self, ctx: &mut Ctx, pos: NodePos, node: Node, metadata: Option<Metadata>) {}

    /// The node on that `side` of a node with [`NodeHooks::NEIGHBOUR`] has changed.
    fn on_neighbour_changed(&self, ctx: &mut Ctx, pos: NodePos, side: Face) {}

    /// Whether the player may turn the node at `pos` into `new`, by digging or placing.
    fn allows_edit(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos, new: Node) -> bool {
        true
    }

    /// A node was dug by a player, or fell because nothing held it.
    fn on_dug(&self, ctx: &mut Ctx, digger: Option<EntityId>, pos: NodePos, node: Node) {}

    fn on_used(&self, ctx: &mut Ctx, player: EntityId, pos: NodePos) {}

    /// A button of the form that the player has open was pressed. Only that form's fields come.
    fn on_submitted(
        &self,
        ctx: &mut Ctx,
        player: EntityId,
        form: &str,
        button: &str,
        fields: &BTreeMap<String, String>,
    ) {
    }

    fn on_joined(&self, ctx: &mut Ctx, player: EntityId, is_new: bool) {}

    fn on_leaving(&self, ctx: &mut Ctx, player: EntityId) {}

    fn on_died(&self, ctx: &mut Ctx, player: EntityId) {}

    /// The player is back at the world's spawn point, and may be moved from there.
    fn on_respawned(&self, ctx: &mut Ctx, player: EntityId) {}
}

/// The parts of a tick, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    Players,
    Time,
    Entities,
}

bitflags::bitflags! {
    /// The hooks that a kind of node has. Nodes without any cost nothing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct NodeHooks: u8 {
        const PLACED = 1;
        const REMOVED = 1 << 1;
        const NEIGHBOUR = 1 << 2;
    }
}

/// What a game registers.
#[derive(Clone, Debug, Default)]
pub struct Content {
    pub nodes: Vec<NodeDef>,
    /// By node name.
    pub hooks: BTreeMap<String, NodeHooks>,
    pub items: Vec<ItemDef>,
    /// Players are drawn with the model named `player`.
    pub models: Vec<Model>,
    /// Textures for that model.
    pub skins: Vec<String>,
    /// Textures, sounds and translations, by file name.
    pub media: BTreeMap<String, Cow<'static, [u8]>>,
    pub dressing: Dressing,
    pub hooks_generation: bool,
}

/// Why a game's content cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ContentError {
    #[error(transparent)]
    Nodes(#[from] RegistryError),
    #[error("the media file {0:?} is larger than {MEDIA_FILE_BYTES_MAX} bytes")]
    FileTooLarge(String),
    #[error("the media are larger than {MEDIA_BYTES_MAX} bytes together")]
    MediaTooLarge,
}

/// A game's content, bound to one world's ids.
pub struct Registry {
    pub nodes: Arc<NodeRegistry>,
    pub items: ItemRegistry,
    pub models: Vec<Model>,
    pub skins: Vec<String>,
    pub media: BTreeMap<String, Cow<'static, [u8]>>,
    pub dressing: Dressing,
    pub hooks_generation: bool,
    hooks: Vec<NodeHooks>,
}

impl Registry {
    pub fn new(game: &dyn Game, stored: &NameTable) -> Result<Self, ContentError> {
        let Content { nodes, hooks, items, models, skins, media, dressing, hooks_generation } =
            game.content();
        if let Some((name, _)) =
            media.iter().find(|(_, file)| file.len() > MEDIA_FILE_BYTES_MAX as usize)
        {
            return Err(ContentError::FileTooLarge(name.clone()));
        }
        if media.values().map(|file| file.len() as u64).sum::<u64>() > MEDIA_BYTES_MAX {
            return Err(ContentError::MediaTooLarge);
        }
        let nodes = Arc::new(NodeRegistry::for_world(stored, nodes, |name| game.stand_in(name))?);
        let hooks_of =
            |name: &str| hooks.get(name).or_else(|| hooks.get(&game.stand_in(name)?)).copied();
        let hooks =
            nodes.defs().iter().map(|def| hooks_of(&def.name).unwrap_or_default()).collect();
        let items = ItemRegistry::new(items);
        Ok(Self { nodes, items, models, skins, media, dressing, hooks_generation, hooks })
    }

    pub(crate) fn hooks(&self, id: ContentId) -> NodeHooks {
        self.hooks.get(usize::from(id.0)).copied().unwrap_or_default()
    }

    /// What clients are sent.
    pub fn definitions(&self) -> Definitions {
        let info = |(name, file): (&String, &Cow<[u8]>)| MediaInfo {
            name: name.clone(),
            hash: MediaHash::of(file),
            bytes: file.len() as u32,
        };
        Definitions {
            nodes: self.nodes.defs().to_vec(),
            items: self.items.defs().to_vec(),
            models: self.models.clone(),
            media: self.media.iter().map(info).collect(),
            skins: self.skins.clone(),
        }
    }
}

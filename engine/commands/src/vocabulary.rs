//! The names that a line is parsed and completed against.

use loam_protocol::PlayerName;
use loam_voxel::ContentId;

/// The names that exist in a world.
pub trait Vocabulary {
    fn names(&self, kind: NameKind) -> Vec<&str>;

    /// The node with exactly this name, which [`names`](Self::names) need not list.
    fn node_named(&self, name: &str) -> Option<ContentId>;

    fn has_player(&self, name: &PlayerName) -> bool;

    /// The key under which an entity stores `tag`. A selector works it out once, when it is parsed.
    fn tag_key(&self, tag: &str) -> String;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Node,
    Item,
    Player,
    Texture,
    Sound,
    Rule,
    Creature,
    Criterion,
    Objective,
    Function,
}

/// The vocabulary outside any world, in which nothing has a name.
pub(crate) struct NoWorld;

impl Vocabulary for NoWorld {
    fn names(&self, _: NameKind) -> Vec<&str> {
        Vec::new()
    }

    fn node_named(&self, _: &str) -> Option<ContentId> {
        None
    }

    fn has_player(&self, _: &PlayerName) -> bool {
        false
    }

    fn tag_key(&self, tag: &str) -> String {
        tag.to_owned()
    }
}

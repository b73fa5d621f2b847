//! What a village is drawn on.

use loam_sim::World;
use loam_voxel::{ContentId, Node, NodeFlags, NodePos, NodeRegistry, Region};

use crate::util::{WorldExt, full_name};

pub(super) trait Plot {
    /// `name` is that of one of the game's nodes, without its prefix.
    fn set(&mut self, pos: NodePos, name: &str, param2: u8);

    /// Whether a footing can end on the node.
    fn is_firm(&self, pos: NodePos) -> bool;
}

/// The part of the world that is within `bounds`.
pub(super) struct InWorld<'a> {
    pub(super) world: &'a mut World,
    pub(super) bounds: Region,
}

impl Plot for InWorld<'_> {
    fn set(&mut self, pos: NodePos, name: &str, param2: u8) {
        let node = self.world.node_named(name).map(|node| Node { param2, ..node });
        if let Some(node) =
            node.filter(|&it| self.bounds.contains(pos) && self.world.node(pos) != it)
        {
            self.world.set_node(pos, node);
        }
    }

    fn is_firm(&self, pos: NodePos) -> bool {
        let flags = self.world.registry.nodes.flags(self.world.node(pos).content);
        self.bounds.contains(pos) && flags.contains(NodeFlags::OPAQUE_CUBE)
    }
}

/// A list of the nodes, with no air and no footings.
pub(super) struct Sketch<'a> {
    pub(super) nodes: &'a NodeRegistry,
    pub(super) set: Vec<(NodePos, ContentId)>,
}

impl Plot for Sketch<'_> {
    fn set(&mut self, pos: NodePos, name: &str, _: u8) {
        if name != "air" {
            self.set.extend(self.nodes.id(&full_name(name)).map(|id| (pos, id)));
        }
    }

    fn is_firm(&self, _: NodePos) -> bool {
        true
    }
}

//! Each node's behaviour and partners, by the content ids of one world.

use loam_sim::World;
use loam_voxel::{ContentId, Node, NodeDef, NodePos, NodeRegistry};

use crate::{
    content::{Behaviour, Catalog, Variant},
    util::is_in_group,
};

pub(crate) struct NodeKinds {
    by_id: Vec<NodeKind>,
    /// For an id that the world does not have.
    unknown: NodeKind,
}

/// An imported node has its stand-in's kind. A node of any other game has no behaviour.
#[derive(Clone, Default)]
pub(crate) struct NodeKind {
    pub(crate) behaviour: Behaviour,
    pub(crate) variant: Variant,
    pub(crate) is_imported: bool,
    /// The list of drops that fills a chest when it is first opened.
    pub(crate) loot: Option<String>,
    /// What a crop grows into.
    pub(crate) next_stage: Option<ContentId>,
    /// The base node and all its partners.
    family: Vec<(Variant, ContentId)>,
}

impl NodeKinds {
    pub(crate) fn new(catalog: &Catalog, registry: &NodeRegistry) -> Self {
        let bind = |id: ContentId| {
            let acting = registry.acting(id);
            let Some(node) = catalog.behaviours.get(&registry.def(acting).name) else {
                return NodeKind::default();
            };
            let variants = [Variant::Base].iter().chain(node.behaviour.partners());
            let family = variants.filter_map(|&variant| {
                Some((variant, registry.id(&variant.name_for(&node.base))?))
            });
            NodeKind {
                behaviour: node.behaviour,
                variant: node.variant,
                is_imported: acting != id,
                loot: node.loot.clone(),
                next_stage: next_stage(registry, registry.def(id)),
                family: family.collect(),
            }
        };
        Self { by_id: content_ids(registry).map(bind).collect(), unknown: NodeKind::default() }
    }

    #[inline]
    pub(crate) fn of(&self, node: Node) -> &NodeKind {
        self.by_id.get(usize::from(node.content.0)).unwrap_or(&self.unknown)
    }

    #[inline]
    pub(crate) fn at(&self, world: &World, pos: NodePos) -> &NodeKind {
        self.of(world.node(pos))
    }

    pub(crate) fn is(&self, world: &World, pos: NodePos, behaviour: Behaviour) -> bool {
        self.at(world, pos).behaviour == behaviour
    }

    /// That partner of `node`, with the same `param2`. Returns `None` if its behaviour has none such.
    #[inline]
    pub(crate) fn partner(&self, node: Node, variant: Variant) -> Option<Node> {
        let &(_, content) = self.of(node).family.iter().find(|(other, _)| *other == variant)?;
        Some(Node { content, ..node })
    }

    /// Whether the nodes are partners or the same, as the halves of one kind of door are.
    pub(crate) fn are_partners(&self, one: Node, other: Node) -> bool {
        let base = |node| self.of(node).family.first();
        base(one).is_some() && base(one) == base(other)
    }
}

pub(crate) fn content_ids(registry: &NodeRegistry) -> impl Iterator<Item = ContentId> {
    (0..=u16::MAX).take(registry.defs().len()).map(ContentId)
}

/// The crop `wheat_0` grows into `wheat_1`, if there is one.
fn next_stage(registry: &NodeRegistry, def: &NodeDef) -> Option<ContentId> {
    let (plant, stage) = def.name.rsplit_once('_').filter(|_| is_in_group(def, "crop"))?;
    registry.id(&format!("{plant}_{}", stage.parse::<u32>().ok()?.checked_add(1)?))
}

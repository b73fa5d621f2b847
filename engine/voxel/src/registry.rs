//! Node definitions by id and by name.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{
    Blend, ContentId, Face, Faces, Light, LightPassage, Node, NodeBox, NodeDef, Rolling, Shape,
};

/// The most node names that one world can ever hold. A world that would need more refuses to open.
pub const NODE_TYPES_MAX: usize = 1 << 16;

/// A world's node names, by content id. The table only grows, so a stored id never changes its
/// meaning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NameTable(Vec<String>);

impl Default for NameTable {
    fn default() -> Self {
        Self(vec!["air".to_owned(), "ignore".to_owned()])
    }
}

impl NameTable {
    /// Makes a table from names in the order of their ids, as [`names`](Self::names) returned them.
    pub fn from_names(names: Vec<String>) -> Self {
        Self(names)
    }

    /// The names, in the order of their ids.
    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// Appends a name, without checking whether the table has it already. Returns `None` if the
    /// table is full.
    pub fn push(&mut self, name: String) -> Option<ContentId> {
        let id = Some(self.0.len()).filter(|&id| id < NODE_TYPES_MAX)?;
        self.0.push(name);
        Some(ContentId(id as u16))
    }

    /// The name for an id, or `unknown` if the id was never assigned.
    pub fn name(&self, id: ContentId) -> &str {
        self.0.get(usize::from(id.0)).map_or("unknown", String::as_str)
    }
}

bitflags::bitflags! {
    /// The properties of a node that hot loops need, available in one table lookup.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct NodeFlags: u8 {
        const PASSES_LIGHT = 1;
        const PASSES_SUN = 1 << 1;
        const SOLID = 1 << 2;
        /// Solid, and collides as the whole cube.
        const FULL_COLLISION = 1 << 3;
        /// Hides whatever is behind it.
        const OPAQUE_CUBE = 1 << 4;
        const LIQUID = 1 << 5;
        const CLIMBABLE = 1 << 6;
        const POINTABLE = 1 << 7;
    }
}

/// Why a set of definitions cannot be used.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("node {0:?} is defined twice")]
    Duplicate(String),
    #[error("node {0:?} glows brighter than {max}", max = Light::LAMP_LEVEL_MAX)]
    TooBright(String),
    #[error("node {0:?} has a `rolling` number outside 0 to {max}", max = Rolling::MAX)]
    BadRolling(String),
    #[error("a world holds at most {NODE_TYPES_MAX} kinds of node")]
    TooMany,
}

/// The node definitions of one world. Lookups succeed for every possible id, so no stored or
/// received block can cause a panic.
#[derive(Debug)]
pub struct NodeRegistry {
    defs: Vec<NodeDef>,
    unknown: NodeDef,
    /// The node that each id acts as. Empty if no node has a stand-in.
    stand_ins: Vec<ContentId>,
    ids: FxHashMap<String, ContentId>,
    flags: Box<[NodeFlags; NODE_TYPES_MAX]>,
    glow: Box<[u8; NODE_TYPES_MAX]>,
    has_selections: bool,
    has_footings: bool,
}

impl NodeRegistry {
    /// Makes the registry of a world with no stored names.
    pub fn new(defs: Vec<NodeDef>) -> Result<Self, RegistryError> {
        Self::for_world(&NameTable::default(), defs, |_| None)
    }

    /// Makes the registry of an existing world. Stored names keep their ids, and new names get the
    /// next ones. A stored name that `defs` lacks acts as the node that `stand_in` names for it, or
    /// as a plain cube with no texture.
    pub fn for_world(
        stored: &NameTable,
        defs: Vec<NodeDef>,
        stand_in: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, RegistryError> {
        let air =
            NodeDef { light: LightPassage::Clear, replaceable: true, ..NodeDef::intangible("air") };
        let defs: Vec<_> = [air, NodeDef::intangible("ignore")].into_iter().chain(defs).collect();
        let mut by_name = FxHashMap::default();
        for def in &defs {
            if by_name.insert(def.name.as_str(), def).is_some() {
                return Err(RegistryError::Duplicate(def.name.clone()));
            }
        }
        let known: rustc_hash::FxHashSet<_> = defs.iter().map(|def| def.name.clone()).collect();
        let mut by_id = Vec::new();
        for name in &stored.0 {
            let def = by_name.get(name.as_str()).or_else(|| by_name.get(stand_in(name)?.as_str()));
            let def = def.map_or_else(NodeDef::default, |&def| def.clone());
            by_id.push(NodeDef { name: name.clone(), ..def });
        }
        for name in &stored.0 {
            by_name.remove(name.as_str());
        }
        by_id.extend(defs.iter().filter(|def| by_name.contains_key(def.name.as_str())).cloned());
        let mut registry = Self::from_ids(by_id)?;
        let is_foreign = |def: &NodeDef| !known.contains(&def.name);
        if registry.defs.iter().any(is_foreign) {
            let acting = |(id, def): (u16, &NodeDef)| {
                let other = is_foreign(def).then(|| registry.id(&stand_in(&def.name)?)).flatten();
                other.unwrap_or(ContentId(id))
            };
            registry.stand_ins = (0..=u16::MAX).zip(&registry.defs).map(acting).collect();
        }
        Ok(registry)
    }

    /// Rebuilds a registry from another one's [`defs`](Self::defs).
    pub fn from_ids(defs: Vec<NodeDef>) -> Result<Self, RegistryError> {
        if defs.len() > NODE_TYPES_MAX {
            return Err(RegistryError::TooMany);
        }
        let unknown = NodeDef { name: "unknown".to_owned(), ..NodeDef::default() };
        let mut flags = Box::new([flags_of(&unknown); NODE_TYPES_MAX]);
        let mut glow = Box::new([0; NODE_TYPES_MAX]);
        let mut ids = FxHashMap::default();
        for (id, def) in defs.iter().enumerate() {
            if !def.rolling.is_valid() {
                return Err(RegistryError::BadRolling(def.name.clone()));
            }
            if def.glow > Light::LAMP_LEVEL_MAX {
                return Err(RegistryError::TooBright(def.name.clone()));
            }
            (flags[id], glow[id]) = (flags_of(def), def.glow);
            ids.insert(def.name.clone(), ContentId(id as u16));
        }
        let has_selections = defs.iter().any(|def| def.selection.is_some());
        let has_footings = defs.iter().any(|def| def.footing.is_some());
        Ok(Self {
            defs,
            unknown,
            stand_ins: Vec::new(),
            ids,
            flags,
            glow,
            has_selections,
            has_footings,
        })
    }

    /// Every definition, by id.
    pub fn defs(&self) -> &[NodeDef] {
        &self.defs
    }

    /// The name table, which the world must store for its blocks to be read again.
    pub fn names(&self) -> NameTable {
        NameTable(self.defs.iter().map(|def| def.name.clone()).collect())
    }

    pub fn id(&self, name: &str) -> Option<ContentId> {
        self.ids.get(name).copied()
    }

    /// The node that `id` acts as: its stand-in if the game does not define it, and otherwise
    /// itself. A client's registry has no stand-ins.
    #[inline]
    pub fn acting(&self, id: ContentId) -> ContentId {
        self.stand_ins.get(usize::from(id.0)).copied().unwrap_or(id)
    }

    #[inline]
    pub fn def(&self, id: ContentId) -> &NodeDef {
        self.defs.get(usize::from(id.0)).unwrap_or(&self.unknown)
    }

    #[inline]
    pub fn flags(&self, id: ContentId) -> NodeFlags {
        self.flags[usize::from(id.0)]
    }

    #[inline]
    pub fn glow(&self, id: ContentId) -> u8 {
        self.glow[usize::from(id.0)]
    }

    /// Whether `id` is `kind`, or acts as `kind`.
    pub fn counts_as(&self, id: ContentId, kind: ContentId) -> bool {
        id == kind || self.acting(id) == kind
    }

    /// Whether any node has a `selection`. Few games do, and looking for them takes time.
    pub fn has_selections(&self) -> bool {
        self.has_selections
    }

    /// The same for a `footing`.
    pub fn has_footings(&self) -> bool {
        self.has_footings
    }

    /// The sides on which a [`Shape::Connected`] or [`Shape::Parts`] is joined; none for any other shape.
    pub fn joined_sides(&self, shape: &Shape, neighbour: impl Fn(Face) -> ContentId) -> Faces {
        if let Shape::Parts(parts) = shape
            && (parts.joins_cubes || parts.joins.is_some())
        {
            let is_joined = |&side: &Face| {
                let other = neighbour(side);
                let sides =
                    parts.joins.as_ref().and_then(|group| self.def(other).groups.get(group));
                sides.is_some_and(|&bits| Faces::from_bits(bits as u8).contains(side.opposite()))
                    || parts.joins_cubes && self.flags(other).contains(NodeFlags::OPAQUE_CUBE)
            };
            return Face::ALL.into_iter().filter(is_joined).collect();
        }
        let Shape::Connected { joins, .. } = shape else { return Faces::NONE };
        let is_joined = |&side: &Face| {
            let other = neighbour(side);
            self.flags(other).contains(NodeFlags::OPAQUE_CUBE)
                || joins.iter().any(|group| self.def(other).groups.contains_key(group))
        };
        Face::SIDES.into_iter().filter(is_joined).collect()
    }

    /// Visits the boxes that a player aims at.
    pub fn selection_boxes(
        &self,
        node: Node,
        neighbour: impl Fn(Face) -> ContentId,
        visit: impl FnMut(NodeBox),
    ) {
        let def = self.def(node.content);
        self.boxes(node, def.selection.as_ref().unwrap_or(&def.shape), neighbour, visit);
    }

    /// Visits the boxes that a body collides with.
    pub fn collision_boxes(
        &self,
        node: Node,
        neighbour: impl Fn(Face) -> ContentId,
        visit: impl FnMut(NodeBox),
    ) {
        let def = self.def(node.content);
        if def.solid {
            self.boxes(node, def.collision.as_ref().unwrap_or(&def.shape), neighbour, visit);
        }
    }

    fn boxes(
        &self,
        node: Node,
        shape: &Shape,
        neighbour: impl Fn(Face) -> ContentId,
        visit: impl FnMut(NodeBox),
    ) {
        let (def, joined) = (self.def(node.content), self.joined_sides(shape, neighbour));
        match shape {
            Shape::Parts(parts) => {
                parts.for_each_box(node.param2, def.rotation(node.param2), joined, visit)
            }
            _ => {
                shape.for_each_box(def.rotation(node.param2), def.mount(node.param2), joined, visit)
            }
        }
    }
}

fn flags_of(def: &NodeDef) -> NodeFlags {
    let collision = def.collision.as_ref().unwrap_or(&def.shape);
    [
        (NodeFlags::PASSES_LIGHT, def.light != LightPassage::Blocked),
        (NodeFlags::PASSES_SUN, def.light == LightPassage::Clear),
        (NodeFlags::SOLID, def.solid),
        (NodeFlags::FULL_COLLISION, def.solid && matches!(collision, Shape::Cube | Shape::Leaves)),
        (NodeFlags::OPAQUE_CUBE, def.shape.has_cube() && def.blend == Blend::Opaque),
        (NodeFlags::LIQUID, def.liquid.is_some()),
        (NodeFlags::CLIMBABLE, def.climbable),
        (NodeFlags::POINTABLE, def.pointable),
    ]
    .into_iter()
    .filter_map(|(flag, holds)| holds.then_some(flag))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn def(name: &str, glow: u8) -> NodeDef {
        NodeDef { name: name.to_owned(), glow, ..NodeDef::default() }
    }

    #[test]
    fn stored_names_keep_their_ids_when_the_game_changes() -> Result<(), RegistryError> {
        let old = NodeRegistry::new(vec![def("a:lamp", 9), def("a:gone", 1), def("a:rock", 0)])?;
        let stand_in = |name: &str| (name == "a:lamp").then(|| "b:lamp".to_owned());
        let new = vec![def("b:lamp", 12), def("a:rock", 0)];
        let new = NodeRegistry::for_world(&old.names(), new, stand_in)?;

        let listed: Vec<_> = new.defs().iter().map(|def| (def.name.as_str(), def.glow)).collect();
        assert_eq!(
            listed,
            [
                ("air", 0),
                ("ignore", 0),
                ("a:lamp", 12),
                ("a:gone", 0),
                ("a:rock", 0),
                ("b:lamp", 12)
            ]
        );
        assert_eq!(new.def(ContentId(60_000)).name, "unknown");
        Ok(())
    }

    #[test]
    fn invalid_definitions_are_named() {
        let error = |defs| NodeRegistry::new(defs).err();
        assert_eq!(error(vec![def("air", 0)]), Some(RegistryError::Duplicate("air".into())));
        assert_eq!(error(vec![def("a:sun", 15)]), Some(RegistryError::TooBright("a:sun".into())));
    }
}

//! What the mesher needs to know of each node type, worked out once.

use std::collections::HashMap;

use loam_voxel::{
    Blend, ContentId, Face, LightPassage, NODE_TYPES_MAX, NodeDef, NodeRegistry, Param2Kind,
    Rotation, Shape, Tile, Waving,
};

use crate::{
    ShapeQuad,
    quad::face_axes,
    shapes::{Shapes, variant_quads},
};

/// The most distinct [`Material`]s. Further ones show the placeholder.
const MATERIALS_MAX: usize = 1 << 16;

/// Bits that sort nodes for the mesher. An unknown node has only `HIDES`.
pub(crate) mod kind {
    /// No face is drawn towards this node.
    pub(crate) const HIDES: u8 = 1;
    pub(crate) const OPAQUE: u8 = 1 << 1;
    /// The node holds light.
    pub(crate) const LIT: u8 = 1 << 2;
    pub(crate) const LEAVES: u8 = 1 << 3;
    pub(crate) const CLEAR_LIQUID: u8 = 1 << 4;
    pub(crate) const OPAQUE_LIQUID: u8 = 1 << 5;
    /// The node is meshed by itself, without merging.
    pub(crate) const DETAIL: u8 = 1 << 6;
}

/// An index into [`MeshTable::materials`]. Zero is the placeholder, which has no texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MaterialId(pub u16);

/// How a face is painted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Material {
    pub tile: Tile,
    /// Whether the texture's alpha is ignored.
    pub opaque: bool,
    /// Whether a pixel is either opaque or invisible.
    pub cutout: bool,
    pub glow: u8,
    pub leaves: bool,
    pub waves: bool,
    /// The liquid's colour, if this is the surface of one.
    pub liquid: Option<[u8; 3]>,
}

#[derive(Debug)]
pub(crate) struct NodeLook {
    /// The material of each of the node's own faces.
    pub(crate) materials: [MaterialId; 6],
    pub(crate) param2: Param2Kind,
    /// Whether `param2` rotates the node.
    pub(crate) turns: bool,
    pub(crate) waves: bool,
    /// Where the node's variants start in the shape table.
    pub(crate) variants: Option<u32>,
}

/// What meshing needs to know of each node type. It is built once for a set of definitions, and
/// shared by every mesher and the renderer.
#[derive(Debug)]
pub struct MeshTable {
    kinds: Box<[u8; NODE_TYPES_MAX]>,
    /// The look of each content id, and then one for all ids that have no definition.
    looks: Vec<NodeLook>,
    materials: Vec<Material>,
    pub(crate) shapes: Shapes,
    turned_faces: [[(Face, u8); 6]; 24],
}

impl MeshTable {
    pub fn new(nodes: &NodeRegistry) -> Self {
        let unknown = NodeDef::default();
        let mut table = Self {
            kinds: Box::new([kind_of(&unknown); NODE_TYPES_MAX]),
            looks: Vec::new(),
            materials: vec![Material::default()],
            shapes: Shapes::default(),
            turned_faces: std::array::from_fn(|facedir| {
                Face::ALL.map(|face| turned_face(Rotation::from_facedir(facedir as u8), face))
            }),
        };
        let mut known = HashMap::new();
        for def in nodes.defs().iter().chain([&unknown]) {
            let look = table.add_look(def, &mut known);
            table.looks.push(look);
        }
        for (kind, def) in table.kinds.iter_mut().zip(nodes.defs()) {
            *kind = kind_of(def);
        }
        table.kinds[usize::from(ContentId::IGNORE.0)] = kind::HIDES;
        table
    }

    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// What the index of a shape's [`Quad`](crate::Quad) refers to.
    pub fn shape_quads(&self) -> &[ShapeQuad] {
        &self.shapes.quads
    }

    /// The material of one of a node's own faces.
    pub fn material(&self, content: ContentId, face: Face) -> MaterialId {
        self.look(content).materials[face as usize]
    }

    /// A node on its own, as an icon or a loose object shows it.
    pub fn loose_quads(def: &NodeDef) -> Vec<ShapeQuad> {
        let east_and_west = 0b11;
        match def.shape {
            Shape::Connected { .. } | Shape::Wire => variant_quads(def, east_and_west),
            Shape::Mounted { .. } => variant_quads(def, Face::North as u8),
            Shape::Torch => variant_quads(&NodeDef { param2: Param2Kind::None, ..def.clone() }, 0),
            _ => variant_quads(def, 0),
        }
    }

    #[inline]
    pub(crate) fn kind(&self, content: ContentId) -> u8 {
        self.kinds[usize::from(content.0)]
    }

    #[inline]
    pub(crate) fn look(&self, content: ContentId) -> &NodeLook {
        &self.looks[usize::from(content.0).min(self.looks.len() - 1)]
    }

    /// Which of a turned cube's own faces looks towards `face`, and its quarter turns clockwise.
    pub(crate) fn turned_face(&self, rotation: Rotation, face: Face) -> (Face, u8) {
        self.turned_faces[usize::from(rotation.facedir())][face as usize]
    }

    fn add_look(&mut self, def: &NodeDef, known: &mut HashMap<Material, MaterialId>) -> NodeLook {
        let materials = Face::ALL.map(|face| {
            let Some(tile) = def.tile(face) else { return MaterialId::default() };
            let material = Material {
                tile: tile.clone(),
                opaque: def.blend == Blend::Opaque
                    && !matches!(def.shape, Shape::Plant | Shape::Torch | Shape::Rail),
                cutout: def.blend != Blend::Translucent,
                glow: def.glow,
                leaves: def.shape == Shape::Leaves,
                waves: def.waving != Waving::None,
                liquid: def.liquid.as_ref().map(|liquid| liquid.fog_colour),
            };
            *known.entry(material).or_insert_with_key(|material| {
                if self.materials.len() == MATERIALS_MAX {
                    return MaterialId::default();
                }
                self.materials.push(material.clone());
                MaterialId((self.materials.len() - 1) as u16)
            })
        });
        let variants = match def.shape {
            Shape::Empty | Shape::Cube | Shape::Leaves | Shape::Liquid => None,
            _ => self.shapes.add(def),
        };
        NodeLook {
            materials,
            param2: def.param2,
            turns: !matches!(def.param2, Param2Kind::None | Param2Kind::FlowingLiquid),
            waves: def.waving != Waving::None,
            variants,
        }
    }
}

fn kind_of(def: &NodeDef) -> u8 {
    let form = match (&def.shape, def.blend) {
        (Shape::Cube, Blend::Opaque) => return kind::HIDES | kind::OPAQUE,
        (Shape::Empty, _) => 0,
        (Shape::Leaves, Blend::Opaque | Blend::Cutout) => kind::LEAVES,
        (Shape::Liquid, Blend::Translucent) => kind::CLEAR_LIQUID,
        (Shape::Liquid, _) => kind::OPAQUE_LIQUID,
        _ => kind::DETAIL,
    };
    let holds_light = def.light != LightPassage::Blocked || def.glow > 0;
    form | if holds_light { kind::LIT } else { 0 }
}

fn turned_face(rotation: Rotation, face: Face) -> (Face, u8) {
    let own = Face::ALL.into_iter().find(|&own| rotation.face(own) == face).unwrap_or(face);
    let picture_right = rotation.point(face_axes(own).0.as_vec3()).as_ivec3();
    let (right, down) = face_axes(face);
    let turns = [right, down, -right, -down].iter().position(|&axis| axis == picture_right);
    (own, turns.unwrap_or(0) as u8)
}

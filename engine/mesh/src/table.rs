//! What the mesher needs to know of each node type, worked out once.

use std::{collections::HashMap, sync::Arc};

use loam_voxel::{
    Blend, Colouring, ContentId, Face, Faces, Geometry, LightPassage, NODE_TYPES_MAX, NodeBox,
    NodeDef, NodeRegistry, Palette, Param2Kind, Part, Rotation, Shape, Tile, Waving,
};

use crate::{
    ShapeQuad,
    geometry::box_quads,
    parts::{self, MeshLookup, PartQuads},
    quad::face_axes,
    shapes::{Shapes, variant_quads},
};

/// The most distinct [`Material`]s. Further ones show the placeholder.
const MATERIALS_MAX: usize = 1 << 16;
/// One for each face, and two more for parts.
const TILES: usize = 8;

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
    /// A cube that is bright all over.
    pub(crate) const LAMP: u8 = 1 << 7;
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
    pub is_plain_liquid: bool,
    pub paint: Paint,
}

/// The colour of a tile that has a colouring.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Paint {
    #[default]
    None,
    Colour([u8; 3]),
    Palette(Arc<str>, u8),
}

#[derive(Debug)]
pub(crate) struct NodeLook {
    /// The material of each of the node's tiles, as an item has it.
    pub(crate) materials: [MaterialId; TILES],
    /// A bit for each of those that is followed by one for every colour of the palette, and the palette's shift.
    coloured: u8,
    shift: u8,
    /// Whether `param2` rotates or colours the node.
    pub(crate) varies: bool,
    pub(crate) parts: Option<Vec<PartQuads>>,
    pub(crate) param2: Param2Kind,

    pub(crate) waves: bool,
    /// Where the node's variants start in the shape table.
    pub(crate) variants: Option<u32>,
}

impl NodeLook {
    #[inline]
    pub(crate) fn material(&self, tile: u8, param2: u8) -> MaterialId {
        let tile = usize::from(tile) % TILES;
        let colour = u16::from(self.coloured >> tile & 1) * (1 + (u16::from(param2) >> self.shift));
        MaterialId(self.materials[tile].0 + colour)
    }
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
        Self::with_meshes(nodes, &|_| None)
    }

    pub fn with_meshes(nodes: &NodeRegistry, meshes: MeshLookup) -> Self {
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
            let look = table.add_look(def, &mut known, meshes);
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

    /// The material of one of a node's tiles. With no `param2`, the node is an item.
    pub fn material(&self, content: ContentId, tile: u8, param2: Option<u8>) -> MaterialId {
        let look = self.look(content);
        param2
            .map_or(look.materials[usize::from(tile) % TILES], |param2| look.material(tile, param2))
    }

    /// A node on its own, as an icon or a loose object shows it.
    pub fn loose_quads(def: &NodeDef, param2: Option<u8>, meshes: MeshLookup) -> Vec<ShapeQuad> {
        let east_and_west = 0b11;
        match def.shape {
            Shape::Parts(ref parts) => {
                // A wall-mounted item stands on the floor.
                let param2 = param2.unwrap_or((def.param2 == Param2Kind::Standing).into());
                let shown = parts.parts.iter().filter(|it| it.when.holds(param2, Faces::NONE));
                let quads = shown.flat_map(|part| {
                    let rotation =
                        if part.is_fixed { Rotation::NONE } else { def.rotation(param2) };
                    parts::quads_of(&part.geometry, meshes)
                        .into_iter()
                        .map(move |it| it.turned(rotation))
                });
                quads.chain(box_quads(NodeBox::FULL).filter(|_| parts.has_cube)).collect()
            }
            Shape::Connected { .. } | Shape::Wire => variant_quads(def, east_and_west),
            Shape::Mounted { .. } => variant_quads(def, Face::North as u8),
            Shape::Torch => variant_quads(&NodeDef { param2: Param2Kind::None, ..def.clone() }, 0),
            _ => variant_quads(def, param2.unwrap_or((def.param2 == Param2Kind::Standing).into())),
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

    fn add_look(
        &mut self,
        def: &NodeDef,
        known: &mut KnownMaterials,
        meshes: MeshLookup,
    ) -> NodeLook {
        let mut coloured = 0;
        let materials = std::array::from_fn(|number| {
            let Some(tile) = def.tile_at(number as u8) else { return MaterialId::default() };
            let is_sheet = matches!(def.shape, Shape::Plant | Shape::Torch | Shape::Rail);
            let palette = def.palette.as_ref().filter(|_| tile.colouring != Colouring::None);
            let material = Material {
                tile: tile.clone(),
                opaque: def.blend == Blend::Opaque
                    && !is_sheet
                    && (number < 6 || def.tiles.len() <= 6),
                cutout: def.blend != Blend::Translucent,
                glow: def.glow,
                leaves: def.shape == Shape::Leaves,
                waves: def.waving != Waving::None,
                liquid: def.liquid.as_ref().map(|liquid| liquid.fog_colour),
                is_plain_liquid: def.is_plain_liquid,
                paint: palette.map_or(Paint::None, |it| Paint::Colour(it.item_colour)),
            };
            let (id, has_colours) = *known
                .entry((material, palette.cloned()))
                .or_insert_with_key(|(material, _)| self.add_material(material, palette));
            coloured |= u8::from(has_colours) << number;
            id
        });
        let parts = match &def.shape {
            Shape::Parts(parts) => self.shapes.add_parts(&parts.parts, meshes),
            Shape::Boxes(boxes) => self.shapes.add_parts(
                &[Part { geometry: Geometry::Boxes(boxes.clone()), ..Part::default() }],
                meshes,
            ),
            _ => None,
        };
        let variants = match def.shape {
            Shape::Empty
            | Shape::Cube
            | Shape::Leaves
            | Shape::Liquid
            | Shape::Parts(_)
            | Shape::Boxes(_) => None,
            _ => self.shapes.add(def),
        };
        NodeLook {
            materials,
            coloured,
            parts,
            variants,
            shift: def.palette.as_ref().map_or(0, |it| it.shift.min(7)),
            param2: def.param2,
            varies: coloured != 0
                || !matches!(def.param2, Param2Kind::None | Param2Kind::FlowingLiquid),
            waves: def.waving != Waving::None,
        }
    }

    /// Also returns whether there was room for the palette's colours. Some room is kept for plain materials.
    fn add_material(
        &mut self,
        material: &Material,
        palette: Option<&Palette>,
    ) -> (MaterialId, bool) {
        let id = self.materials.len();
        if id == MATERIALS_MAX {
            return (MaterialId::default(), false);
        }
        self.materials.push(material.clone());
        if let Some(palette) = palette.filter(|_| id < MATERIALS_MAX * 3 / 4) {
            let texture = Arc::<str>::from(palette.texture.as_str());
            let colour = |index| Material {
                paint: Paint::Palette(Arc::clone(&texture), index),
                ..material.clone()
            };
            self.materials.extend((0..=u8::MAX).step_by(1 << palette.shift.min(7)).map(colour));
        }
        (MaterialId(id as u16), self.materials.len() > id + 1)
    }
}

/// A dimmer cube has no halo.
const LAMP_GLOW_MIN: u8 = 10;

type KnownMaterials = HashMap<(Material, Option<Palette>), (MaterialId, bool)>;

fn kind_of(def: &NodeDef) -> u8 {
    let form = match (&def.shape, def.blend) {
        (Shape::Cube, Blend::Opaque)
            if def.glow >= LAMP_GLOW_MIN && def.param2 == Param2Kind::None =>
        {
            return kind::HIDES | kind::OPAQUE | kind::LAMP;
        }
        (Shape::Cube, Blend::Opaque) => return kind::HIDES | kind::OPAQUE,
        (Shape::Parts(parts), Blend::Opaque) if parts.has_cube => {
            return kind::HIDES | kind::OPAQUE | kind::DETAIL;
        }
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

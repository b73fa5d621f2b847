//! The shape table: every way that each non-cube can be turned or joined, as ready-made quads.
//! Node types with the same form share them, whatever their tiles.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
};

use glam::Vec3;
use loam_voxel::{Face, Faces, Geometry, NodeBox, NodeDef, Part, Rotation, Shape};

use crate::{
    ShapeQuad, box_quads, geometry,
    parts::{self, MeshLookup, PartQuads},
};

/// The most boxes that are drawn for one node. Further ones are left out.
pub const SHAPE_BOXES_MAX: usize = 64;
/// The most quads in the table. Node types whose shape no longer fits are drawn as cubes.
pub(crate) const SHAPE_QUADS_MAX: usize = 1 << 20;
/// How far from its node's centre a box may reach.
const BOX_REACH_MAX: f32 = 1.5;
/// A variant is the low bits of `param2`, or the joined sides, or one of the four rail slopes.
const VARIANTS: u8 = 32;
pub(crate) const RAIL_SLOPES: u8 = 16;
/// A wire is drawn in parts. Variants below this one are its flat arms, by their sides; those from
/// it on are the parts that climb.
pub(crate) const WIRE_CLIMBS: u8 = 16;

#[derive(Debug, Default)]
pub(crate) struct Shapes {
    pub(crate) quads: Vec<ShapeQuad>,
    variants: Vec<Range<usize>>,
    known: HashMap<String, u32>,
    /// Where the quads of each part's geometry are.
    geometries: HashMap<String, Range<usize>>,
    full: bool,
}

impl Shapes {
    /// Where the variants of a definition's shape start, or `None` once the table is full.
    pub(crate) fn add(&mut self, def: &NodeDef) -> Option<u32> {
        let key = format!("{:?}{:?}", def.param2, def.shape);
        if let Some(&first) = self.known.get(&key) {
            return Some(first);
        }
        let first = self.variants.len();
        for variant in 0..VARIANTS {
            if self.full {
                return None;
            }
            let quads = variant_quads(def, variant);
            let mut earlier = self.variants[first..].iter();
            let same = earlier.find(|&range| self.quads[range.clone()] == quads).cloned();
            let range = same.unwrap_or(self.quads.len()..self.quads.len() + quads.len());
            if range.end > SHAPE_QUADS_MAX {
                self.full = true;
                return None;
            }
            if range.end > self.quads.len() {
                self.quads.extend(quads);
            }
            self.variants.push(range);
        }
        self.known.insert(key, first as u32);
        Some(first as u32)
    }

    /// `None` once the table is full.
    pub(crate) fn add_parts(
        &mut self,
        parts: &[Part],
        meshes: MeshLookup,
    ) -> Option<Vec<PartQuads>> {
        let mut add = |part: &Part| {
            let quads = match self.geometries.entry(format!("{:?}", part.geometry)) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(_) if self.full => return None,
                Entry::Vacant(unknown) => {
                    let first = self.quads.len();
                    self.quads.extend(parts::quads_of(&part.geometry, meshes));
                    self.full = self.quads.len() > SHAPE_QUADS_MAX;
                    unknown.insert(first..self.quads.len()).clone()
                }
            };
            let is_scattered = if let Geometry::Foliage { is_scattered, .. } = part.geometry {
                Some(is_scattered)
            } else {
                None
            };
            Some(PartQuads { when: part.when, quads, is_fixed: part.is_fixed, is_scattered })
        };
        parts.iter().map(&mut add).collect()
    }

    pub(crate) fn variant(&self, first: u32, variant: u8) -> Range<usize> {
        self.variants[first as usize + usize::from(variant % VARIANTS)].clone()
    }
}

pub(crate) fn variant_quads(def: &NodeDef, variant: u8) -> Vec<ShapeQuad> {
    let (rotation, mount) = (def.rotation(variant), def.mount(variant));
    let joined = Faces::from_bits(variant << 2);
    let turned = |quads: Vec<ShapeQuad>| quads.into_iter().map(|q| q.turned(rotation)).collect();
    match &def.shape {
        Shape::Plant => geometry::plant(),
        Shape::Torch => turned(geometry::torch(mount)),
        Shape::Rail if variant < RAIL_SLOPES => vec![geometry::rail(joined)],
        Shape::Rail => {
            vec![geometry::rail_sheet(Face::Up, 1.0).turned(Rotation::from_facedir(variant & 3))]
        }
        Shape::Wire => geometry::wire(variant.checked_sub(WIRE_CLIMBS), joined),
        shape => {
            let mut boxes = Vec::new();
            shape.for_each_box(Rotation::NONE, mount, joined, |part| {
                if boxes.len() < SHAPE_BOXES_MAX && part.min.is_finite() && part.max.is_finite() {
                    let near = |corner: Vec3| {
                        corner.clamp(-Vec3::splat(BOX_REACH_MAX), Vec3::splat(BOX_REACH_MAX))
                    };
                    boxes.push(NodeBox { min: near(part.min), max: near(part.max) });
                }
            });
            let quads = boxes.into_iter().flat_map(box_quads).collect();
            if matches!(shape, Shape::Connected { .. }) { quads } else { turned(quads) }
        }
    }
}

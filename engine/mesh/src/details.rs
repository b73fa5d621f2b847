//! Nodes that are meshed one at a time: those of the shape table, and see-through cubes.

use glam::IVec3;
use loam_voxel::{Blend, Face, Faces, Lead, Node, NodeDef, Rotation, Shape};

use crate::{
    Group, MaterialId, Quad, ShapeQuad,
    mesher::{Context, Output},
    padded::{index, stride},
    parts::PartQuads,
    quad::{Corner, FORM_ANGLED, FORM_HALO, FORM_PLANT, FORM_SHAPE, PLANT_IN_PLACE, face_axes},
    shade::{blend, face_corners, flat_corner},
    shapes::{RAIL_SLOPES, WIRE_CLIMBS},
    table::kind,
};

impl Context<'_> {
    pub(crate) fn details(&self, out: &mut Output) {
        if let Some(details) = self.padded.mask(kind::DETAIL) {
            details.for_each(|at| self.detail(at, out));
        }
        if let Some(lamps) = self.padded.mask(kind::LAMP) {
            lamps.for_each(|at| self.lamp_halo(at, out));
        }
    }

    /// The lamps that touch it are counted, since their halos add to its own.
    fn lamp_halo(&self, at: IVec3, out: &mut Output) {
        let around = Face::ALL.map(|face| index(at + face.normal()));
        let Some(&open) = around.iter().find(|&&it| self.padded.is(it, kind::LIT)) else { return };
        let lamps = around.iter().filter(|&&it| self.padded.is(it, kind::LAMP)).count();
        let corners = [flat_corner(self.padded, open); 4];
        let halo = Quad::new(FORM_HALO, MaterialId(0), 0, 0, corners);
        out.push(Group::Halos, halo.placed(at, 2 + lamps, 1));
    }

    fn detail(&self, at: IVec3, out: &mut Output) {
        let here = index(at);
        let content = self.padded.content(here);
        let (def, look) = (self.nodes.def(content), self.table.look(content));
        let group = match (def.blend, &def.shape) {
            (Blend::Translucent, _) => Group::Translucent,
            (_, Shape::Plant) => Group::Plants,
            _ => Group::Details,
        };
        if let Some(parts) = &look.parts {
            return self.parts(at, def, parts, group, out);
        }
        let Some(variants) = look.variants else { return self.clear_cube(at, group, out) };
        let param2 = if look.varies { self.around.node(at).param2 } else { 0 };
        let neighbour = |side: Face| self.padded.content(here + stride(side.normal()));
        let mut climbs = Vec::new();
        let variant = match def.shape {
            Shape::Wire => {
                let leads = self.nodes.wire_leads(|by| self.around.node(at + by));
                let steep = (WIRE_CLIMBS..).zip(leads).filter(|&(_, lead)| lead == Lead::Joins(1));
                climbs.extend(steep.flat_map(|(it, _)| self.table.shapes.variant(variants, it)));
                let arms =
                    Face::SIDES.into_iter().zip(leads).filter(|&(_, lead)| lead != Lead::None);
                arms.map(|(side, _)| side).collect::<Faces>().bits() >> 2
            }
            Shape::Connected { .. } => self.nodes.joined_sides(&def.shape, neighbour).bits() >> 2,
            Shape::Rail => self.rail_variant(at),
            _ => param2,
        };
        let form = if matches!(def.shape, Shape::Plant) { FORM_PLANT } else { FORM_SHAPE };
        let flat = [flat_corner(self.padded, here); 4];
        let mut push = |group, form, number: usize, tile: u8, corners| {
            let (material, high) = (look.material(tile, param2), (number >> 16) as u8);
            out.push(
                group,
                Quad::new(form, material, high, number as u16, corners).placed(at, 1, 1),
            );
        };

        let numbers = self.table.shapes.variant(variants, variant);
        for number in numbers.clone().chain(climbs) {
            let quad = &self.table.shapes.quads[number];
            if let Some(corners) = self.lit_corners(here, def, quad, flat) {
                push(group, form, number, quad.tile, corners);
            }
        }
        if matches!(def.shape, Shape::Torch | Shape::Plant) && def.glow > 0 && !numbers.is_empty() {
            push(Group::Halos, FORM_HALO, numbers.start, 0, flat);
        }
    }

    fn parts(&self, at: IVec3, def: &NodeDef, parts: &[PartQuads], group: Group, out: &mut Output) {
        let (here, Node { content, param2 }) = (index(at), self.around.node(at));
        let joined = self
            .nodes
            .joined_sides(&def.shape, |side| self.padded.content(here + stride(side.normal())));
        let (look, flat, angle) =
            (self.table.look(content), [flat_corner(self.padded, here); 4], def.angle(param2));
        for part in parts.iter().filter(|it| it.when.holds(param2, joined)) {
            let rotation = if part.is_fixed { Rotation::NONE } else { def.rotation(param2) };
            let (group, form, turn) =
                match (angle.filter(|&it| it != 0 && !part.is_fixed), part.is_scattered) {
                    (Some(angle), _) => (group, FORM_ANGLED, angle),
                    (_, None) => (group, FORM_SHAPE, rotation.facedir()),
                    (_, Some(is_scattered)) => {
                        let group = if group == Group::Translucent { group } else { Group::Plants };
                        (
                            group,
                            FORM_PLANT,
                            rotation.facedir() | if is_scattered { 0 } else { PLANT_IN_PLACE },
                        )
                    }
                };
            for (number, quad) in
                part.quads.clone().zip(&self.table.shapes.quads[part.quads.clone()])
            {
                let corners = match form {
                    FORM_SHAPE if rotation == Rotation::NONE => {
                        self.lit_corners(here, def, quad, flat)
                    }
                    FORM_SHAPE => self.lit_corners(here, def, &quad.turned(rotation), flat),
                    _ => Some(flat),
                };
                let Some(corners) = corners else { continue };
                let quad = Quad::new(
                    form,
                    look.material(quad.tile, param2),
                    (number >> 16) as u8,
                    number as u16,
                    corners,
                );
                out.push(group, quad.placed(at, 1, 1).turned(turn));
            }
        }
    }

    /// `None` if a neighbour hides the quad.
    fn lit_corners(
        &self,
        here: isize,
        def: &NodeDef,
        quad: &ShapeQuad,
        flat: [Corner; 4],
    ) -> Option<[Corner; 4]> {
        let front = here + stride(quad.facing.normal());
        if quad.flush && self.padded.is(front, kind::HIDES) {
            return None;
        }
        let front = if quad.flush || !self.padded.is(here, kind::LIT) { front } else { here };
        let smooth = !quad.two_sided && def.glow == 0 && self.padded.is(front, kind::LIT);
        Some(if smooth { self.shape_corners(quad, front) } else { flat })
    }

    /// Shades part of a face as the whole face of a cube would be shaded there.
    fn shape_corners(&self, quad: &ShapeQuad, front: isize) -> [Corner; 4] {
        let whole = face_corners(self.padded, front, quad.facing);
        let (right, down) = face_axes(quad.facing);
        quad.corners.map(|corner| {
            let along = |axis: IVec3| (corner.dot(axis.as_vec3()) + 0.5).clamp(0.0, 1.0);
            blend(whole, along(right), along(down))
        })
    }

    /// A rail climbs towards one that is a node higher, and otherwise joins those beside or below.
    fn rail_variant(&self, at: IVec3) -> u8 {
        let is_rail = |side: Face, up: i32| {
            let content = self.padded.content(index(at + side.normal() + IVec3::Y * up));
            matches!(self.nodes.def(content).shape, Shape::Rail)
        };
        if let Some(turns) = Face::SIDES.iter().position(|&side| is_rail(side, 1)) {
            return RAIL_SLOPES + turns as u8;
        }
        let joined = Face::SIDES.into_iter().filter(|&side| is_rail(side, 0) || is_rail(side, -1));
        joined.collect::<Faces>().bits() >> 2
    }
}

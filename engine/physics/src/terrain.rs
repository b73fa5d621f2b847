//! The map, as physics sees it.

use glam::{DVec3, IVec3, Vec2, Vec3Swizzles};
use loam_voxel::{
    ContentId, Face, Footing, Map, Node, NodeBox, NodeDef, NodeFlags, NodePos, NodeRegistry,
    Param2Kind, Region,
};

use crate::Aabb;

/// The speed of flowing liquid, in nodes per second. A swimmer can just beat it.
const CURRENT_SPEED: f32 = 1.5;

/// A map with its node definitions, against which bodies move and rays are cast.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub map: &'a Map,
    pub nodes: &'a NodeRegistry,
}

impl<'a> Terrain<'a> {
    #[inline]
    pub fn def_at(&self, pos: NodePos) -> &'a NodeDef {
        self.nodes.def(self.map.content(pos))
    }

    /// The definition of the liquid that covers `point`, if any does.
    pub fn liquid_at(&self, point: DVec3) -> Option<&'a NodeDef> {
        let pos = NodePos::containing(point);
        let is_liquid = |pos| self.nodes.flags(self.map.content(pos)).contains(NodeFlags::LIQUID);
        let node = is_liquid(pos).then(|| self.map.node(pos))?;
        let def = self.nodes.def(node.content);
        let eighths = if def.param2 == Param2Kind::FlowingLiquid { node.param2 & 7 } else { 7 };
        let surface = pos.centre().y - 0.5 + f64::from(eighths.max(1)) / 8.0;
        (point.y < surface || is_liquid(pos.offset(0, 1, 0))).then_some(def)
    }

    /// How fast flowing liquid carries a body at `point`, as x and z.
    pub(crate) fn current_at(&self, point: DVec3) -> Vec2 {
        let level = |pos: NodePos| {
            let content = self.map.content(pos);
            if !self.nodes.flags(content).contains(NodeFlags::LIQUID) {
                return None;
            }
            let is_flowing = self.nodes.def(content).param2 == Param2Kind::FlowingLiquid;
            Some(if is_flowing { self.map.node(pos).param2 & 7 } else { 8 })
        };
        let pos = NodePos::containing(point);
        let Some(here) = level(pos).filter(|&level| level < 8) else { return Vec2::ZERO };
        let pull = |side: Face| {
            let fall = f32::from(here) - f32::from(level(pos.neighbour(side)).unwrap_or(here));
            side.normal().as_vec3().xz() * fall
        };
        Face::SIDES.into_iter().map(pull).sum::<Vec2>().normalize_or_zero() * CURRENT_SPEED
    }

    /// The definition of the most damaging node inside `space`, if any does damage.
    pub fn harm_in(&self, space: &Aabb) -> Option<&'a NodeDef> {
        let defs = space.nodes().nodes().map(|pos| self.def_at(pos));
        defs.filter(|def| def.damage_per_s > 0).max_by_key(|def| def.damage_per_s)
    }

    /// The footing of the node that `point` is in.
    pub(crate) fn footing_at(&self, point: DVec3) -> Footing {
        let def = self.nodes.has_footings().then(|| self.def_at(NodePos::containing(point)));
        def.and_then(|def| def.footing).unwrap_or_default()
    }

    pub(crate) fn is_climbable(&self, space: &Aabb) -> bool {
        let flags = |pos| self.nodes.flags(self.map.content(pos));
        space.nodes().nodes().any(|pos| flags(pos).contains(NodeFlags::CLIMBABLE))
    }

    /// The boxes that `node` would collide with at `pos`.
    pub(crate) fn collision_boxes(&self, pos: NodePos, node: Node, mut visit: impl FnMut(Aabb)) {
        let neighbour = |face| self.map.content(pos.neighbour(face));
        self.nodes.collision_boxes(node, neighbour, |part| visit(Aabb::of_node(pos, part)));
    }

    /// The boxes that a player aims at, which the selection outline shows.
    pub fn selection_boxes(&self, pos: NodePos, visit: impl FnMut(NodeBox)) {
        let neighbour = |face| self.map.content(pos.neighbour(face));
        self.nodes.selection_boxes(self.map.node(pos), neighbour, visit);
    }

    /// Fills `out` with the boxes that could stop a body inside `space`. Returns `false` if some of
    /// the space is not loaded. The edge of the world and `ignore` nodes are solid.
    #[must_use]
    pub(crate) fn obstacles(&self, space: &Aabb, out: &mut Vec<Aabb>) -> bool {
        out.clear();
        let nodes = space.nodes();
        // One row more below, since a fence is taller than its node.
        let nodes = Region::between(nodes.min().offset(0, -1, 0), nodes.max());
        let is_in_world = nodes.min().is_in_world() && nodes.max().is_in_world();
        for block_pos in nodes.blocks() {
            let block = match self.map.block(block_pos) {
                None if block_pos.is_in_world() => return false,
                block => block,
            };
            let Some(inside) = nodes.intersection(block_pos.region()) else { return false };
            let (low, end) = (inside.min().0, inside.max().0.saturating_add(IVec3::ONE));
            // Plain loops are faster here than a region's iterator.
            for y in low.y..end.y {
                for z in low.z..end.z {
                    for x in low.x..end.x {
                        let pos = NodePos::new(x, y, z);
                        let content = block
                            .filter(|_| is_in_world || pos.is_in_world())
                            .map_or(ContentId::IGNORE, |block| block.content.get(pos.local()));
                        if content != ContentId::AIR {
                            self.add_obstacles(pos, content, out);
                        }
                    }
                }
            }
        }
        true
    }

    #[inline(always)]
    fn add_obstacles(&self, pos: NodePos, content: ContentId, out: &mut Vec<Aabb>) {
        let flags = self.nodes.flags(content);
        if flags.contains(NodeFlags::FULL_COLLISION) || content == ContentId::IGNORE {
            out.push(Aabb { min: pos.centre() - 0.5, max: pos.centre() + 0.5 });
        } else if flags.contains(NodeFlags::SOLID) {
            self.collision_boxes(pos, self.map.node(pos), |part| out.push(part));
        }
    }
}

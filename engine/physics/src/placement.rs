//! Where a placed node goes, and which way it is turned.

use loam_voxel::{
    ContentId, Face, Node, NodeDef, NodeFlags, NodePos, Param2Kind, Placement, Rotation,
};
use serde::{Deserialize, Serialize};

use crate::{Aabb, Hit, Look, Terrain};

/// What a player pointed at when placing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Aim {
    pub pos: NodePos,
    pub face: Face,
    pub upper_half: bool,
    pub look: Look,
}

impl Aim {
    pub fn new(hit: &Hit, look: Look) -> Self {
        Self { pos: hit.pos, face: hit.face, upper_half: hit.point.y > hit.pos.centre().y, look }
    }
}

/// The position and the node that placing `content` gives. `None` if there is no room, if nothing
/// would support the node, or if it would trap one of `bodies`.
pub fn plan_placement(
    terrain: &Terrain,
    content: ContentId,
    aim: Aim,
    bodies: &[Aabb],
) -> Option<(NodePos, Node)> {
    let is_free =
        |pos: NodePos| terrain.def_at(pos).replaceable && terrain.map.content(pos) != content;
    // Aiming at tall grass builds on the ground under it.
    let (pos, face) = match is_free(aim.pos) {
        true => (aim.pos, Face::Up),
        false => (aim.pos.neighbour(aim.face), aim.face),
    };
    if !pos.is_in_world() || !is_free(pos) {
        return None;
    }
    let def = terrain.nodes.def(content);
    let node = Node { content, param2: orientation(def, Aim { face, ..aim }) };
    let support = terrain.map.node(pos.neighbour(def.mount(node.param2))).content;
    // A plant may also stand on its own kind, as reeds do.
    let is_stacked = support == content && def.param2 != Param2Kind::WallMounted;
    if def.attached && !terrain.nodes.flags(support).contains(NodeFlags::SOLID) && !is_stacked {
        return None;
    }
    let mut traps = false;
    terrain
        .collision_boxes(pos, node, |part| traps |= bodies.iter().any(|body| body.overlaps(&part)));
    (!traps).then_some((pos, node))
}

fn orientation(def: &NodeDef, aim: Aim) -> u8 {
    let direction = aim.look.direction();
    let axis = if direction.x.abs() > direction.z.abs() { 0 } else { 2 };
    let away = Face::on_axis(axis, direction[axis] > 0.0);
    let is_hanging = aim.face == Face::Down || aim.face != Face::Up && aim.upper_half;
    let (top, back) = match (def.param2, def.placement) {
        (Param2Kind::WallMounted, Placement::Aimed) if aim.face.axis() == 1 && axis == 0 => {
            return aim.face.opposite() as u8 + 6;
        }
        (Param2Kind::WallMounted | Param2Kind::Standing, _) => return aim.face.opposite() as u8,
        (Param2Kind::FlowingLiquid, _) => return 7,
        (Param2Kind::None | Param2Kind::Angle | Param2Kind::CoarseAngle, _)
        | (_, Placement::Fixed) => return 0,
        (Param2Kind::Facedir, Placement::Pillar) if aim.face.axis() == 1 => return 0,
        (Param2Kind::Facedir, Placement::Pillar) => (aim.face, Face::Up),
        (Param2Kind::Facedir, Placement::Aimed) if direction.abs().max_position() == 1 => {
            (away, Face::on_axis(1, direction.y < 0.0))
        }
        (_, Placement::Aimed) => (Face::Up, away.opposite()),
        (Param2Kind::Facedir, Placement::Half) if is_hanging => (Face::Down, away),
        _ => (Face::Up, away),
    };
    Rotation::with_top_and_back(top, back).unwrap_or(Rotation::NONE).facedir()
}

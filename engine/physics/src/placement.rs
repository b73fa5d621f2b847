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
    let is_clear = |&(pos, node): &(NodePos, Node)| {
        let mut traps = false;
        terrain
            .collision_boxes(pos, node, |part| traps |= bodies.iter().any(|it| it.overlaps(&part)));
        !traps
    };
    if let Some(double) = doubled(terrain, content, aim) {
        return Some(double).filter(is_clear);
    }
    let is_free =
        |pos: NodePos| terrain.def_at(pos).replaceable && terrain.map.content(pos) != content;
    // Aiming at tall grass builds on the ground under it.
    let (pos, face) = match is_free(aim.pos) {
        true => (aim.pos, Face::Up),
        false => (aim.pos.neighbour(aim.face), aim.face),
    };
    let def = terrain.nodes.def(content);
    let hangs = def.attached && def.param2 == Param2Kind::WallMounted && pos != aim.pos;
    // A torch that is held to the side of a post goes on its top.
    let (pos, face) = match hangs && face.axis() != 1 && !reaches(terrain, aim.pos, face) {
        true if reaches(terrain, aim.pos, Face::Up) => (aim.pos.neighbour(Face::Up), Face::Up),
        true => return None,
        false => (pos, face),
    };
    if !pos.is_in_world() || !is_free(pos) {
        return None;
    }
    let node = Node { content, param2: orientation(def, Aim { face, ..aim }) };
    let support = terrain.map.node(pos.neighbour(def.mount(node.param2))).content;
    // A plant may also stand on its own kind, as reeds do.
    let is_stacked = support == content && def.param2 != Param2Kind::WallMounted;
    if def.attached && !terrain.nodes.flags(support).contains(NodeFlags::SOLID) && !is_stacked {
        return None;
    }
    Some((pos, node)).filter(is_clear)
}

/// Whether the node's shape comes up to the middle of that side.
fn reaches(terrain: &Terrain, pos: NodePos, side: Face) -> bool {
    let (middle, mut is_met) = (side.normal().as_vec3() * 0.5, false);
    terrain.selection_boxes(pos, |part| {
        is_met |= middle.clamp(part.min, part.max.max(part.min)).distance(middle) <= 0.13
    });
    is_met
}

/// Where a node that is placed by halves meets another of its kind, the two become the node `NAME_double`, if there is one.
fn doubled(terrain: &Terrain, content: ContentId, aim: Aim) -> Option<(NodePos, Node)> {
    let def = Some(terrain.nodes.def(content)).filter(|it| it.placement == Placement::Half)?;
    let double = terrain.nodes.id(&format!("{}_double", def.name))?;
    let against = terrain.map.node(aim.pos);
    let is_on_top =
        against.content == content && def.rotation(against.param2).face(Face::Up) == aim.face;
    let pos = if is_on_top { aim.pos } else { aim.pos.neighbour(aim.face) };
    (terrain.map.content(pos) == content).then_some((pos, Node::new(double)))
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

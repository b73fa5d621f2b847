//! Gates to the end: stone circles, one in each square of a wide grid, that open with four eyes.

use glam::{DVec3, IVec2, IVec3, Vec3Swizzles};
use loam_mapgen::Generator;
use loam_protocol::{EntityId, Text};
use loam_sim::{Ctx, World};
use loam_voxel::{CHUNK_EDGE, ChunkPos, Face, Node, NodePos, Region};

use crate::{
    content::{Behaviour, Variant},
    items::drops,
    nodes::kinds::NodeKinds,
    util::{OVERWORLD, WorldExt, set_named, short_name},
};

/// A square's edge. Its gate is in one of the chunks about its middle, and so never at the spawn.
const SQUARE_CHUNKS: i32 = 8;
const RADIUS: i32 = 7;
/// How far a gate reaches above and below its floor.
const CLEARING_NODES: i32 = 20;
const FOOTING_NODES: i32 = 24;

/// The x and z of that square's gate, which is the middle of a chunk.
fn column_of(world: &World, square: IVec2) -> Option<IVec2> {
    column_in(world.generator().filter(|_| world.dimension_id() == OVERWORLD)?, square)
}

fn column_in(generator: &Generator, square: IVec2) -> Option<IVec2> {
    let chance = generator.chance_at("gates", square.extend(0));
    let chunk =
        square * SQUARE_CHUNKS + 3 + IVec2::new((chance % 3) as i32, (chance / 3 % 3) as i32);
    generator
        .is_dressed()
        .then(|| ChunkPos::new(chunk.x, 0, chunk.y).origin().0.xz() + CHUNK_EDGE / 2)
}

fn square_of(chunk: ChunkPos) -> IVec2 {
    chunk.0.xz().div_euclid(IVec2::splat(SQUARE_CHUNKS))
}

/// The middle of a gate's pool, which is level with its floor.
pub(crate) fn gate_at(world: &World, column: IVec2) -> Option<NodePos> {
    let generator = world.generator()?;
    let (_, highest) = generator.ground_range(column.x, column.y);
    Some(NodePos::new(column.x, highest.max(generator.sea_level()), column.y))
}

pub(crate) fn nearest_gate(world: &World, point: DVec3) -> Option<NodePos> {
    let here = NodePos::containing(point);
    let around = (0..9).map(|it| square_of(here.chunk()) + IVec2::new(it % 3 - 1, it / 3 - 1));
    let columns = around.filter_map(|square| column_of(world, square));
    gate_at(world, columns.min_by_key(|it| (*it - here.0.xz()).length_squared())?)
}

pub(crate) fn has_gate(overworld: &Generator, chunk: ChunkPos) -> bool {
    column_in(overworld, square_of(chunk)).is_some_and(|it| is_in(it, chunk))
}

fn is_in(column: IVec2, chunk: ChunkPos) -> bool {
    NodePos::new(column.x, 0, column.y).chunk().0.xz() == chunk.0.xz()
}

/// Draws as much of a gate as lies in the new chunk.
pub(crate) fn build_gate(world: &mut World, chunk: ChunkPos) {
    let Some(column) = column_of(world, square_of(chunk)).filter(|&it| is_in(it, chunk)) else {
        return;
    };
    let Some(middle) = gate_at(world, column) else { return };
    let whole = Region::between(
        middle.offset(-RADIUS, -FOOTING_NODES, -RADIUS),
        middle.offset(RADIUS, CLEARING_NODES, RADIUS),
    );
    for pos in whole.intersection(chunk.region()).into_iter().flat_map(Region::nodes) {
        let name = part_at(pos.0 - middle.0)
            .filter(|_| pos.0.y >= middle.0.y - 1 || !world.terrain().def_at(pos).solid);
        if let Some(node) = name.and_then(|name| world.node_named(name)) {
            world.set_node(pos, node);
        }
    }
}

/// A gate's node, by the offset from its middle.
fn part_at(at: IVec3) -> Option<&'static str> {
    let (across, squared) = (at.xz().abs(), at.xz().length_squared());
    let is_stone = [IVec2::new(4, 4), IVec2::new(6, 0), IVec2::new(0, 6)].contains(&across);
    let height = if across.x == across.y { 7 } else { 4 };
    Some(match (at.y, across.max_element()) {
        _ if squared > RADIUS * RADIUS + 4 => return None,
        (0, ..=1) => "air",
        (0, 2) if across.min_element() == 0 => "gate_socket",
        (-1 | 0, ..=2) => "gate_stone",
        (0, _) if (13..=20).contains(&squared) => "marble",
        (..=0, _) => {
            if (at.x * 7 + at.y * 3 + at.z * 5) % 4 == 0 {
                "mossy_cobblestone"
            } else {
                "slate"
            }
        }
        (y, _) if is_stone && y < height => "slate",
        (y, _) if is_stone && y == height => "gate_lamp",
        _ => "air",
    })
}

/// Sets the player's eye into a socket. The fourth eye fills the pool between the sockets.
pub(crate) fn set_eye(nodes: &NodeKinds, ctx: &mut Ctx, player: EntityId, socket: NodePos) {
    if short_name(ctx.world.held_name(player)) != "seeker_eye" {
        return ctx.world.hint(player, Text::key("gate-needs-eye"));
    }
    let lit = nodes.partner(Node::new(ctx.world.node(socket).content), Variant::Lit);
    if lit.and_then(|lit| ctx.set_node(socket, lit)).is_none() {
        return;
    }
    drops::use_up_held(ctx.world, player);
    ctx.world.sound_at("gate_eye", socket.centre());
    ctx.world.burst_particles("mote", socket.centre() + DVec3::Y, 0.3, 12);
    let around = |pos: NodePos| Face::SIDES.map(|side| pos.neighbour(side).neighbour(side));
    let is_lit = |pos| {
        let kind = nodes.at(ctx.world, pos);
        (kind.behaviour, kind.variant) == (Behaviour::GateSocket, Variant::Lit)
    };
    let Some(middle) = around(socket).into_iter().find(|&pos| around(pos).into_iter().all(is_lit))
    else {
        return;
    };
    for pos in Region::between(middle.offset(-1, 0, -1), middle.offset(1, 0, 1)).nodes() {
        set_named(ctx, pos, "end_portal", 0);
    }
    ctx.world.sound_at("portal_open", middle.centre());
}

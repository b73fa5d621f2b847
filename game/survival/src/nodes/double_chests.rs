//! A chest that is placed beside another joins it, if there are the nodes `NAME_left` and `NAME_right`.
//!
//! The older half holds everything. A half whose partner has gone is simply a chest with what it holds.

use loam_physics::{Aim, Stance};
use loam_protocol::EntityId;
use loam_sim::World;
use loam_voxel::{Face, Node, NodePos};

use super::chests::{self, CHEST_LIST, CHEST_SLOTS};
use crate::items::drops;

pub(crate) const SLOTS: usize = 2 * CHEST_SLOTS;
/// Each half's suffix, and the quarter turns from its back to the other half.
const HALVES: [(&str, u8); 2] = [("_left", 1), ("_right", 3)];

fn name(world: &World, node: Node) -> &str {
    &world.registry.nodes.def(node.content).name
}

fn beside(pos: NodePos, node: Node, half: usize) -> NodePos {
    pos.neighbour(Face::SIDES[usize::from((node.param2 & 3) + HALVES[half].1) % 4])
}

fn slots(world: &World, pos: NodePos) -> usize {
    world.metadata(pos).map_or(0, |it| it.inventory.list(CHEST_LIST).len())
}

/// Where the half that belongs to `node` stands, if it does, and the name of the plain chest.
fn partner(world: &World, pos: NodePos, node: Node) -> Option<(NodePos, &str)> {
    let own = name(world, node);
    let (half, plain) = (0..2).find_map(|half| Some((half, own.strip_suffix(HALVES[half].0)?)))?;
    let (place, other) = (beside(pos, node, half), world.node(beside(pos, node, half)));
    let fits = other.param2 == node.param2
        && name(world, other).strip_suffix(HALVES[1 - half].0) == Some(plain);
    fits.then_some((place, plain))
}

pub(crate) fn other_half(world: &World, pos: NodePos) -> Option<NodePos> {
    partner(world, pos, world.node(pos)).map(|(place, _)| place)
}

/// The place whose inventory the chest at `pos` opens. That is never across the edge of a claim.
pub(crate) fn holder(world: &World, pos: NodePos) -> NodePos {
    let holds = |&other: &NodePos| {
        slots(world, pos) == 0 && slots(world, other) == SLOTS && !world.bars_flow(pos, other)
    };
    other_half(world, pos).filter(holds).unwrap_or(pos)
}

/// A player has placed a chest at `pos`. One who sneaks joins it only to the chest that they aimed at.
pub(crate) fn join(world: &mut World, player: EntityId, pos: NodePos, aim: Aim) {
    let (node, sneaks) = (
        world.node(pos),
        world.player(player).is_some_and(|it| it.body.stance.contains(Stance::SNEAKING)),
    );
    let [Some(left), Some(right)] =
        HALVES.map(|(suffix, _)| world.content_id(&format!("{}{suffix}", name(world, node))))
    else {
        return;
    };
    let fits = |&half: &usize| {
        let other = beside(pos, node, half);
        world.node(other) == node
            && slots(world, other) <= CHEST_SLOTS
            && (!sneaks || other == aim.pos)
            && !world.bars_flow(pos, other)
    };
    let Some(half) = (0..2).find(fits).filter(|_| slots(world, pos) == 0) else { return };
    let (other, contents) = (beside(pos, node, half), [left, right]);
    if !world.admits(player, other) {
        return;
    }
    world.swap_node(pos, Node { content: contents[half], ..node });
    world.swap_node(other, Node { content: contents[1 - half], ..node });
    if let Some(metadata) = world.metadata_mut(other) {
        metadata.inventory.ensure_list(CHEST_LIST, SLOTS);
    }
}

/// `half` has gone from `pos`. The other becomes a plain chest, and spills what no longer fits.
/// It stays as it is on land that is protected from whoever took the half away.
pub(crate) fn split(world: &mut World, pos: NodePos, half: Node) {
    let found = partner(world, pos, half)
        .filter(|&(other, _)| world.node(pos) != half && world.may_harm(other));
    let Some((other, content)) =
        found.and_then(|(place, plain)| Some((place, world.content_id(plain)?)))
    else {
        return;
    };
    world.swap_node(other, Node { content, ..half });
    if slots(world, other) != SLOTS {
        return;
    }
    let old = world.metadata(other).map(|it| it.inventory.list(CHEST_LIST)).unwrap_or_default();
    let mut kept = if old[CHEST_SLOTS..].iter().all(Option::is_none) {
        old.to_vec()
    } else {
        chests::sorted(old, &world.registry.items)
    };
    let surplus = kept.split_off(CHEST_SLOTS);
    if let Some(metadata) = world.metadata_mut(other) {
        metadata.inventory = loam_items::Inventory::default();
        metadata.inventory.ensure_list(CHEST_LIST, CHEST_SLOTS);
        metadata.inventory.list_mut(CHEST_LIST).clone_from_slice(&kept);
        drops::scatter(world, pos.centre(), surplus.into_iter().flatten());
    }
}

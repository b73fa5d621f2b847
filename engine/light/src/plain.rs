//! The obvious way to light a map, which the fast paths are tested against.

use std::collections::VecDeque;

use loam_voxel::{
    BlockPos, Cells, Face, Layer, Light, LocalPos, Map, NodeFlags, NodePos, NodeRegistry,
};
use rustc_hash::FxHashMap;

/// The light of every loaded block, computed from nothing but its nodes. Missing blocks are dark,
/// except that the sun shines down from their nodes for which `is_sunlit` holds.
pub fn full_relight(
    map: &Map,
    nodes: &NodeRegistry,
    is_sunlit: impl Fn(NodePos) -> bool,
) -> FxHashMap<BlockPos, Layer<Light>> {
    let mut lit: FxHashMap<_, _> = map.blocks().map(|(pos, _)| (pos, Cells::default())).collect();
    let mut offers = VecDeque::new();
    for (block_pos, block) in map.blocks() {
        let is_roofless = !map.contains(block_pos.neighbour(Face::Up));
        for at in LocalPos::all() {
            let (pos, glow) = (block_pos.node(at), nodes.glow(block.content.get(at)));
            if is_roofless && at.to_ivec3().y == 15 && is_sunlit(pos.neighbour(Face::Up)) {
                offers.push_back((pos, passed(map, nodes, pos, Light::SUN, Face::Down)));
            }
            if glow > 0 {
                offers.push_back((pos, Light::new(0, glow)));
            }
        }
    }
    while let Some((pos, offer)) = offers.pop_front() {
        let Some(cells) = lit.get_mut(&pos.block()) else { continue };
        let light: &mut Light = &mut cells[pos.local().index()];
        let raised = Light::new(light.sky().max(offer.sky()), light.lamp().max(offer.lamp()));
        if std::mem::replace(light, raised) != raised {
            for face in Face::ALL {
                let next = pos.neighbour(face);
                offers.push_back((next, passed(map, nodes, next, raised, face)));
            }
        }
    }
    lit.into_iter().map(|(pos, cells)| (pos, Layer::packed(&cells))).collect()
}

/// What is left of `light` once it has travelled towards `face` into the node at `pos`.
fn passed(map: &Map, nodes: &NodeRegistry, pos: NodePos, light: Light, face: Face) -> Light {
    let flags = nodes.flags(map.node(pos).content);
    if !flags.contains(NodeFlags::PASSES_LIGHT) {
        return Light::DARK;
    }
    let is_beam = face == Face::Down
        && light.sky() == Light::SUN_LEVEL
        && flags.contains(NodeFlags::PASSES_SUN);
    Light::new(light.sky().saturating_sub(u8::from(!is_beam)), light.lamp().saturating_sub(1))
}

//! The items: the bare hand, and one for each node.

use loam_items::{DigRule, ItemDef, ItemLook};
use loam_voxel::{NodeDef, Shape};

/// Seconds by group, for ratings 1 (hardest) to 3.
const HAND_DIGS: [(&str, [f32; 3]); 6] = [
    ("crumbly", [1.2, 0.9, 0.6]),
    ("choppy", [3.0, 2.4, 1.6]),
    ("cracky", [12.0, 9.0, 6.0]),
    ("snappy", [0.6, 0.4, 0.25]),
    ("brittle", [0.9, 0.6, 0.4]),
    ("dig_immediate", [0.5, 0.3, 0.0]),
];

pub(crate) fn all(nodes: &[NodeDef]) -> Vec<ItemDef> {
    let digs = HAND_DIGS
        .map(|(group, seconds)| DigRule { group: group.to_owned(), seconds: seconds.to_vec() });
    let hand = ItemDef { digs: digs.to_vec(), hidden: true, ..ItemDef::default() };
    [hand].into_iter().chain(nodes.iter().map(of_node)).collect()
}

fn of_node(node: &NodeDef) -> ItemDef {
    let is_flat =
        matches!(node.shape, Shape::Plant | Shape::Torch | Shape::Rail | Shape::Mounted { .. });
    let picture =
        node.tiles.first().filter(|_| is_flat).map(|tile| ItemLook::Picture(tile.texture.clone()));
    ItemDef {
        name: node.name.clone(),
        look: picture.unwrap_or(ItemLook::Node),
        places: Some(node.name.clone()),
        glow: node.glow,
        hidden: node.groups.contains_key("hidden"),
        groups: node.groups.clone(),
        ..ItemDef::default()
    }
}

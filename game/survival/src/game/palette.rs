//! The tabs of the creative palette.

use loam_items::ItemDef;

use crate::{
    content::{Behaviour, Catalog},
    util::bare_name,
};

/// Puts the item into the group of a tab, unless its definition has.
pub(super) fn sort_into_tab(item: &mut ItemDef, catalog: &Catalog) {
    if !item.groups.keys().any(|it| it.starts_with("tab_")) {
        item.groups.insert(format!("tab_{}", tab_of(item, catalog)), 1);
    }
}

fn tab_of(item: &ItemDef, catalog: &Catalog) -> &'static str {
    use Behaviour as B;
    let is_in = |groups: &[&str]| groups.iter().any(|&it| item.groups.contains_key(it));
    let node = catalog.nodes.iter().find(|it| it.name == item.name);
    let Some(node) = node else {
        return match () {
            () if is_in(&["food", "drink", "splash"]) => "food",
            () if item.stack_max == 1 || item.use_seconds.is_some() => "gear",
            () => "materials",
        };
    };
    let colour = bare_name(&item.name).split_once('_');
    let is_dyed = colour.is_some_and(|(colour, _)| {
        catalog.items.iter().any(|it| it.name == format!("loam:{colour}_dye"))
    });
    match catalog.behaviours[&node.name].behaviour {
        _ if is_in(&["soil", "log", "leaves", "plant", "sapling", "falling"]) => "nature",
        _ if is_in(&["ore"]) && catalog.drops.contains_key(&node.name) || is_in(&["crumbly"]) => {
            "nature"
        }
        _ if is_dyed => "colours",
        B::Slab | B::Stairs | B::FenceGate => "shapes",
        _ if is_in(&["wall", "fence", "pane"]) => "shapes",
        B::Door | B::Trapdoor => "home",
        behaviour if crate::circuits::Circuits::is_part(behaviour) || node.rail.is_some() => {
            "machines"
        }
        B::None if node.shape.has_cube() && node.glow == 0 => "building",
        _ => "home",
    }
}

//! The cutter, which makes the shapes of a material one at a time, and with no pattern to lay out.

use loam_items::{Accepts, ItemRegistry, Recipe, Stack};
use loam_protocol::{EntityId, Form, Text, Widget};
use loam_sim::World;
use loam_voxel::NodePos;

use super::stations;
use crate::{
    items::drops,
    util::{WorldExt, forms},
};

pub(crate) const FORM: &str = "cutter";
/// A button's name begins so if it cuts the whole stack.
const ALL: &str = "all ";

/// What one piece of the material can become: each node that is crafted from it alone, with nothing lost.
fn cuts(items: &ItemRegistry, material: &str) -> Vec<Stack> {
    let cut = |recipe: &Recipe| {
        let layout = recipe.layout(3)?;
        let parts = Vec::from_iter(layout.iter().flatten());
        let count = recipe.output.count.div_ceil(parts.len() as u16);
        let is_shape = parts.len() > 1 && items.def(&recipe.output.name)?.places.is_some();
        if !is_shape
            || usize::from(recipe.output.count) < parts.len()
            || !parts.iter().all(|it| it.accepts(material, items))
        {
            return None;
        }
        // A recipe for any wood gives way to one for this wood.
        let grid = Vec::from_iter(layout.iter().map(|it| it.map(|_| Stack::new(material, 1))));
        (*items.craft(&grid)? == recipe.output).then(|| Stack::new(&recipe.output.name, count))
    };
    items.recipes().iter().filter_map(cut).collect()
}

pub(crate) fn form(world: &World, pos: NodePos) -> Form {
    let slot = stations::slot(Accepts::Anything, "stone");
    let cuts = stations::item(world, pos).map(|it| cuts(&world.registry.items, it.kind()));
    let Some(cuts) = cuts.filter(|it| !it.is_empty()) else {
        return forms::over_own_rows(FORM, forms::row([slot, forms::label("cutter-empty")]));
    };
    let row = |cut: Stack| {
        let one = forms::button(&cut.name, Text::key("cutter-one"));
        let all = forms::button(&format!("{ALL}{}", cut.name), Text::key("cutter-all"));
        forms::row([Widget::Goods(cut), one, all])
    };
    let rows = forms::column(Vec::from_iter(cuts.into_iter().map(row)));
    forms::over_own_rows(FORM, forms::row([slot, Widget::Gap, rows]))
}

pub(crate) fn cut(world: &mut World, id: EntityId, pos: NodePos, button: &str) {
    let Some(material) = stations::item(world, pos).cloned() else { return };
    let (name, used) = button.strip_prefix(ALL).map_or((button, 1), |name| (name, material.count));
    let mut cuts = cuts(&world.registry.items, material.kind()).into_iter();
    let Some(cut) = cuts.find(|it| it.name == name) else { return };
    let left = Stack { count: material.count - used, ..material };
    stations::set_item(world, pos, Some(left).filter(|it| it.count > 0));
    let (mut due, most) =
        (u32::from(cut.count) * u32::from(used), world.registry.items.stack_max(name));
    while due > 0 {
        let count = due.min(most.into());
        drops::hand_to(world, id, Stack::new(name, count as u16));
        due -= count;
    }
    world.sound_at("dig_stone", pos.centre());
}

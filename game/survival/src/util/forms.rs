//! Parts from which the game's forms are built.

use loam_items::{
    Accepts, Grid, HOTBAR_SLOTS, Holder, Ingredient, MAIN_SLOTS, Pattern, Recipe, Stack,
};
use loam_protocol::{Children, EntityId, Form, Text, Widget};
use loam_sim::World;
use loam_voxel::NodePos;

use super::names::full_name;

pub(crate) fn new(name: &str, body: Widget) -> Form {
    Form { name: name.to_owned(), title: Text::key(format!("form-{name}")), body }
}

/// A form with the player's inventory at the bottom.
pub(crate) fn over_own_rows(name: &str, upper: Widget) -> Form {
    new(name, column([upper, Widget::Gap, own_rows()]))
}

pub(crate) fn own_rows() -> Widget {
    let slots =
        |range| Widget::Slots { grid: Grid::main(range), columns: HOTBAR_SLOTS as u8, ghost: None };
    column([slots(HOTBAR_SLOTS..MAIN_SLOTS), Widget::Gap, slots(0..HOTBAR_SLOTS)])
}

/// Slots of the node that the player has opened.
pub(crate) fn opened(list: &str, count: usize, accepts: Accepts, ghost: Option<&str>) -> Widget {
    let grid = Grid {
        holder: Holder::Opened,
        list: list.to_owned(),
        first: 0,
        count: count as u16,
        accepts,
    };
    Widget::Slots { grid, columns: count.min(HOTBAR_SLOTS) as u8, ghost: ghost.map(full_name) }
}

/// A page of a machine's book.
pub(crate) fn recipe<const N: usize>(inputs: [&String; N], output: &str) -> Recipe {
    let pattern = Pattern::Shapeless(inputs.map(|it| Ingredient::Item(it.clone())).into());
    Recipe { output: Stack::new(output, 1), pattern }
}

pub(crate) fn label(key: &str) -> Widget {
    Widget::Label(Text::key(key))
}

pub(crate) fn button(name: &str, label: Text) -> Widget {
    Widget::Button { name: name.to_owned(), label }
}

/// Rows that line up on the left.
pub(crate) fn table(rows: impl Iterator<Item = Vec<Widget>>) -> Widget {
    column(Vec::from_iter(rows.map(row)))
}

pub(crate) fn row(widgets: impl Into<Vec<Widget>>) -> Widget {
    Widget::Row(Children(widgets.into()))
}

pub(crate) fn column(widgets: impl Into<Vec<Widget>>) -> Widget {
    Widget::Column(Children(widgets.into()))
}

/// Shows a node's form. It closes if the node goes, or the player leaves it.
pub(crate) fn show_at(world: &mut World, player: EntityId, pos: NodePos, form: Form) {
    if world.metadata(pos).is_some() || world.metadata_mut(pos).is_some() {
        world.show_form(player, form, Some(pos));
    }
}

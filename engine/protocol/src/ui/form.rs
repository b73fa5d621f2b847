//! Windows that the server describes and the client lays out.

use std::{cell::Cell, sync::Arc};

use loam_items::{Grid, HOTBAR_SLOTS, Stack};
use serde::{Deserialize, Deserializer, Serialize, de::Error};

use crate::{Canvas, ElementKind, Text};

/// The deepest nesting of widgets. A deeper form is a malformed message.
const DEPTH_MAX: u32 = 16;

/// Identifies one showing of a form, so that a click cannot land in a form that has replaced the
/// one that the player saw. The default id is the player's own inventory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FormId(pub u32);

/// A window, such as an inventory or a dialog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form {
    /// The name by which the game recognises the form.
    pub name: String,
    pub title: Text,
    pub body: Widget,
}

/// One element of a form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Widget {
    Column(Children),
    Row(Children),
    Gap,
    Label(Text),
    /// A media file. `slots` is its width and height, in inventory slots.
    Image {
        texture: String,
        slots: [f32; 2],
    },
    /// A button, which submits the form.
    Button {
        name: String,
        label: Text,
    },
    /// A box for one line of text.
    Field {
        name: String,
        label: Text,
        value: String,
    },
    /// A checkbox, which is submitted as `true` or `false`.
    Checkbox {
        name: String,
        label: Text,
        checked: bool,
    },
    /// A progress bar, filled from 0 to 1.
    Progress(f32),
    /// Inventory slots. An empty one shows the `ghost` item faintly, as a hint of what belongs
    /// there.
    Slots {
        grid: Grid,
        columns: u8,
        ghost: Option<String>,
    },
    /// The player's crafting grid, 2 or 3 slots each way, with its result and the recipe book.
    Crafting {
        edge: u8,
    },
    /// Every item, searchable, for a player with endless items.
    Palette,
    /// Items that are only shown, such as a price.
    Goods(Stack),
    /// A whole window in the game's own look. It shows only as a form's body, and then the title does not.
    Canvas(Arc<Canvas>),
    /// The player's own model, from the front.
    OwnFigure,
    /// What a machine makes, in a book beside the form. A click sends the ingredients to the form's slots.
    Recipes(Vec<loam_items::Recipe>),
}

/// The widgets in a row or a column. Decoding limits their nesting, so that no message can overflow
/// the stack.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Children(pub Vec<Widget>);

impl<'de> Deserialize<'de> for Children {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
        let depth = DEPTH.get();
        if depth == DEPTH_MAX {
            return Err(D::Error::custom("the form is nested too deeply"));
        }
        DEPTH.set(depth + 1);
        let children = Vec::deserialize(deserializer);
        DEPTH.set(depth);
        children.map(Self)
    }
}

impl Form {
    /// The form's body, if that is a canvas.
    pub fn canvas(&self) -> Option<&Arc<Canvas>> {
        if let Widget::Canvas(canvas) = &self.body { Some(canvas) } else { None }
    }

    /// Every widget, parents before their children.
    pub fn widgets(&self) -> impl Iterator<Item = &Widget> {
        let mut stack = vec![&self.body];
        std::iter::from_fn(move || {
            let widget = stack.pop()?;
            if let Widget::Column(children) | Widget::Row(children) = widget {
                stack.extend(children.0.iter().rev());
            }
            Some(widget)
        })
    }

    /// The slots that a player can touch with `form` open: the form's grids, or the hotbar if it
    /// has none.
    pub fn reachable_grids(form: Option<&Self>) -> Vec<Grid> {
        let grid = |widget: &Widget| match widget {
            Widget::Slots { grid, .. } => Some(grid.clone()),
            Widget::Crafting { edge } => Some(Grid::crafting(*edge)),
            _ => None,
        };
        let placed =
            form.and_then(Self::canvas).into_iter().flat_map(|it| &it.elements).filter_map(|it| {
                match &it.kind {
                    ElementKind::Slots { grid, .. } => Some(grid.clone()),
                    _ => None,
                }
            });
        let grids: Vec<_> =
            form.into_iter().flat_map(Self::widgets).filter_map(grid).chain(placed).collect();
        if grids.is_empty() { vec![Grid::main(0..HOTBAR_SLOTS)] } else { grids }
    }
}

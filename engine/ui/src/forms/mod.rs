//! Forms that a server describes, such as the inventory, a chest or a workbench.

mod canvas;
mod gauge;
mod gestures;
mod layout;
mod palette;
mod recipe_book;
mod screen;
mod tooltip;

pub(crate) use gestures::slot_rects;
pub(crate) use screen::FormScreen;

//! What a Lua game keeps in Rust, beside its land: objects' motion, detached inventories, and players' forms.

mod formspec;
mod inventories;
mod objects;
mod slots;

pub(crate) use self::{
    formspec::Formspec,
    inventories::{Holdings, Owner},
    objects::{Collision, Objects, Saved, Shape, finite},
    slots::{Lifted, ShownList, Slots},
};

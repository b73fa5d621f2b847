//! What a Lua game keeps in Rust, beside its land: objects' motion, detached inventories, and players' forms.

mod inventories;
mod objects;
mod places;
mod slots;
mod stack_looks;

pub(crate) use self::{
    inventories::{Holdings, Owner},
    objects::{Collision, Objects, Saved, Shape, finite, unseen_entity},
    places::{locate, shown_position},
    slots::{Lifted, ShownList, Slots},
};

//! Helpers that all rules share. They know no rule.

mod fields;
pub(crate) mod forms;
mod names;
mod world;

pub(crate) use self::{
    fields::FieldsExt,
    names::{full_name, short_name},
    world::{
        SECOND, TICKS_SLEPT, WorldExt, feet_of, figure_of, floor_of, is_in_group, is_vacant,
        set_named,
    },
};

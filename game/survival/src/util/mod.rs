//! Helpers that all rules share. They know no rule.

mod dimension_ids;
mod fields;
pub(crate) mod forms;
pub(crate) mod hud;
mod lists;
mod locate;
mod names;
mod per_player;
mod world;

pub(crate) use self::{
    dimension_ids::{END, OVERWORLD, UNDERWORLD},
    fields::FieldsExt,
    lists::{ARMOUR_LIST, SECOND_HAND_LIST},
    locate::located,
    names::{bare_name, full_name, short_name},
    per_player::PerPlayer,
    world::{
        SECOND, TICKS_SLEPT, WorldExt, feet_of, figure_of, floor_of, is_in_group, is_vacant,
        set_named,
    },
};

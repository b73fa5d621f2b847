//! Item definitions, stacks, inventories, and the moves that players make in them.
//!
//! Client and server run the same moves: one to predict, the other to decide.
//!
//! The types that the `Game` seam in `loam-sim` names are offered to other programs. The rest is internal.

mod counts;
mod definition;
mod inventory;
mod moves;
mod recipe;
mod stack;

pub use counts::ItemCounts;
pub use definition::{DigRule, ItemDef, ItemLook, ItemRegistry};
pub use inventory::{
    CRAFT_LIST, CURSOR_LIST, HAND_LIST, HOTBAR_SLOTS, Inventory, MAIN_LIST, MAIN_SLOTS, Slot,
};
pub use moves::{Accepts, Grid, Holder, Move, MoveError, SlotRef, Table};
pub use recipe::{Ingredient, Pattern, Recipe};
pub use stack::Stack;

//! What nodes do, one behaviour to a file. `game/node_hooks.rs` binds these to hooks.

pub(crate) mod beds;
pub(crate) mod brewing;
pub(crate) mod chests;
pub(crate) mod containers;
pub(crate) mod cutter;
pub(crate) mod displays;
pub(crate) mod doors;
pub(crate) mod double_chests;
pub(crate) mod falling;
pub(crate) mod fire;
pub(crate) mod furnace;
pub(crate) mod growth;
pub(crate) mod halves;
pub(crate) mod kegs;
pub(crate) mod kinds;
mod loose;
pub(crate) mod rails;
pub(crate) mod signs;
pub(crate) mod stairs;
pub(crate) mod states;
pub(crate) mod stations;
pub(crate) mod workbench;

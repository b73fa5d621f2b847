//! What stands on or in the finished land: plants and trees, structures and clearings.

pub(crate) mod clearings;
pub(crate) mod decorations;
pub(crate) mod forms;
pub(crate) mod schematic;
pub(crate) mod structures;

//! Marks drawn over the world: outlines, cracks, the border and a selection.

pub(crate) mod outline;
pub(crate) mod panes;

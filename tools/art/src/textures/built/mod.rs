//! Nodes that players and villagers build with.

pub(super) mod building;
pub(super) mod circuits;
pub(super) mod fittings;
pub(super) mod furnishings;
pub(super) mod furniture;
pub(super) mod joinery;
pub(super) mod machines;
pub(super) mod riding;
pub(super) mod roofs;
pub(super) mod teams;
pub(super) mod villages;

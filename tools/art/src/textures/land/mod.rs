//! Ground, rock, water and what grows.

pub(super) mod caves;
pub(super) mod crops;
pub(super) mod leaves;
pub(super) mod liquids;
pub(super) mod plants;
pub(super) mod rock;
pub(super) mod soil;
pub(super) mod wood;

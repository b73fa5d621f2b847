//! Items that are carried: gear, materials and food.

pub(super) mod food;
pub(super) mod gear;
pub(super) mod materials;
pub(super) mod provisions;

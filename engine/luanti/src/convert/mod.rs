//! Turns each part of a Luanti world into Loam's records.

pub(crate) mod accounts;
pub(crate) mod land;
pub(crate) mod players;
pub(crate) mod protection;
pub(crate) mod records;
pub(crate) mod spawn;
pub(crate) mod terrain;

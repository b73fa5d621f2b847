//! Hits, explosions and projectiles.

pub(crate) mod explosions;
pub(crate) mod fireballs;
pub(crate) mod hits;
pub(crate) mod projectiles;

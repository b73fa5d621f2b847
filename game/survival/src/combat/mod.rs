//! Hits, explosions and projectiles.

pub(crate) mod fireballs;
pub(crate) mod hits;
pub(crate) mod projectiles;

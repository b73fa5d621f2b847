//! Everything that moves: models, items, particles and the hand. Also icons of nodes.

pub(crate) mod hand;
pub(crate) mod icon;
pub(crate) mod instances;
pub(crate) mod meshes;
pub(crate) mod model;
pub(crate) mod posed;
pub(crate) mod raster;
pub(crate) mod sky_pictures;

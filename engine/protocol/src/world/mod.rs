//! What a client is told about a world: its content, entities, effects, sky and bounds.

pub(crate) mod bounds;
pub(crate) mod content;
pub(crate) mod effects;
pub(crate) mod entity;
pub(crate) mod heavens;
pub(crate) mod model;
pub(crate) mod particle_style;
pub(crate) mod sky;
pub(crate) mod view;
pub(crate) mod visual;

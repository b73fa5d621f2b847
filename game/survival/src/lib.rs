//! The bundled game.

pub mod content;

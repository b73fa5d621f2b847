//! The bundled game, through its public interface.

mod content;
mod land;
mod sound;

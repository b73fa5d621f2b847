//! The bundled game, through its public interface.

mod content;
mod economy;
mod land;
mod packs;
mod sound;

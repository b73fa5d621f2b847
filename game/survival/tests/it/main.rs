//! The bundled game, through its public interface.

mod content;
mod economy;
mod land;
mod living;
mod nature;
mod packs;
mod playthrough;
mod rig;
mod sound;

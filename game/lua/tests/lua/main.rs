//! Lua games on a real host, with real clients. Most play Debian's Minetest Game.

mod api;
mod bad_mods;
mod bundled;
mod chosen_mods;
mod importing;
mod keeping;
mod looks;
mod machines;
mod playing;
mod regions;
mod rig;
mod terrain;

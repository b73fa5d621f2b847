//! The interface under synthetic input, with a real client and a scripted server.

mod chat;
mod crafting;
mod forms;
mod hud;
mod locale;
mod menus;
mod rig;

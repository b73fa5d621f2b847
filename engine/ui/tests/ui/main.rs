//! The interface under synthetic input, with a real client and a scripted server.

mod chat;
mod content;
mod crafting;
mod forms;
mod hud;
mod lobby;
mod locale;
mod login;
mod map;
mod menus;
mod replays;
mod rig;
mod room;

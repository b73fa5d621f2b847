//! Real hosts and clients, on a pretend network and a pretend clock.

mod building;
mod console;
mod events;
mod game;
mod inventory;
mod land;
mod movement;
mod network;
mod rig;
mod streaming;

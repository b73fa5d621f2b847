//! Accounts, rooms and seats: what the lobby and its clients exchange.

pub(crate) mod account;
pub(crate) mod name;
pub(crate) mod network;
pub(crate) mod rights;
pub(crate) mod rooms;
pub(crate) mod seats;

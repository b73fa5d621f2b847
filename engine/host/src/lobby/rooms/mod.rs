//! The open rooms, as the lobby sees them.

mod access;
mod admission;
mod chat_log;
mod entry;
mod list;
mod rotation;
mod saved;
mod seating;
mod seats;

pub(crate) use self::{
    admission::{check_admission, evict_observers},
    entry::RoomEntry,
    list::{MAIN_ROOM, Rooms},
    saved::{SavedRooms, configured_rotation},
    seating::change_seat,
};

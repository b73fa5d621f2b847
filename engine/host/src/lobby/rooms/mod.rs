//! The open rooms, as the lobby sees them.

mod access;
mod admission;
mod blueprint;
mod chat_log;
mod entry;
mod list;
mod rotation;
mod saved;
mod seating;
mod seats;

pub use self::saved::worlds_of_rooms;
pub(crate) use self::{
    access::Access,
    admission::{check_admission, check_password, evict_observers},
    blueprint::Blueprint,
    entry::{MAIN_ROOM, RoomEntry, room_key},
    list::Rooms,
    saved::{MAIN_ROOM_NAME, SavedRooms, configured_rotation},
    seating::change_seat,
};

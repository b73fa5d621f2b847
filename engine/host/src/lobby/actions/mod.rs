//! What takes several parts at once, and can be asked for in more than one way: by a command, from a
//! menu, or by a login.

mod accounts;
mod rank;
mod rooms;
mod sessions;

pub(super) use self::{
    accounts::{
        apply_password_change, delete_account, delete_role, forget_in_rooms, reserve_names,
    },
    rank::{apply_grants, check_rank, grants_of, refresh_rights, set_grants},
    rooms::{
        check_new_room, enter_room, hand_over, kick_from_room, leave_room, open_room,
        request_replay, travel,
    },
    sessions::{conclude_login, disconnect, expel, expel_remote, log_out, welcome},
};

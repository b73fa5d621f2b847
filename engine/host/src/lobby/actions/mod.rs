//! What takes several parts at once, and can be asked for in more than one way: by a command, from a
//! menu, or by a login.

mod accounts;
mod rank;
mod rooms;
mod sessions;

pub(super) use self::{
    accounts::{apply_password_change, delete_account, reserve_names},
    rank::{check_rank, grants_of, refresh_rights, set_grants},
    rooms::{hand_over, join_room, kick_from_room, request_replay, travel},
    sessions::{conclude_login, disconnect, log_out},
};

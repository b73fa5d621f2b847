//! Registered names, with their passwords, tokens and privileges, and who is banned, muted or allowed in.

mod import;
mod luanti;
mod moderation;
mod passwords;
mod registry;

pub use self::import::{ImportedAccount, ImportedBan, import_accounts, registered_names};
pub(crate) use self::{
    moderation::{Moderation, SanctionKind, describe_sanction},
    passwords::{Hashed, LoginHash, PasswordChange, Passwords},
    registry::{Accounts, token_hash},
};

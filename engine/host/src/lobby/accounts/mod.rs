//! Registered names, with their passwords, tokens, roles and mail, and who is banned, muted or allowed in.

mod grants;
mod import;
mod luanti;
mod mail;
mod moderation;
mod passwords;
mod registry;
mod roles;

pub use self::import::{ImportedAccount, ImportedBan, import_accounts, registered_names};
pub(crate) use self::{
    grants::Grants,
    mail::Mail,
    moderation::{Moderation, SanctionKind, describe_sanction},
    passwords::{Hashed, LoginHash, PasswordChange, Passwords},
    registry::{Accounts, is_of_role, token_hash},
    roles::Roles,
};

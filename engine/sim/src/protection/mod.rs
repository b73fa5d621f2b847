//! Who may change a place, and who did.

mod access;
mod audit;
mod claims;
mod deleted_names;

pub(crate) use self::{
    access::{Access, Protection},
    audit::AuditLog,
    deleted_names::{has_changed_hands, is_of_present_holder, mark_deleted, mark_newcomer},
};
pub use self::{
    audit::{Alteration, AuditEntry, FieldChange, SlotChange},
    claims::{Area, Claims, Estate, Plot},
};

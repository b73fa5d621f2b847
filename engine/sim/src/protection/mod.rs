//! Who may change a place, and who did.

mod access;
mod audit;
mod claims;
mod deleted_names;
mod flags;
mod locks;
mod region_row;
mod regions;

pub(crate) use self::{
    access::{Access, Barrier, Visitor, Zone, column},
    audit::AuditLog,
    deleted_names::{
        deleted_accounts, first_audit_serial, holder_mark, is_of_present_holder, mark_deleted,
        mark_newcomer, mark_role_deleted, set_first_audit_serial,
    },
    locks::{HAS_LOCKS_KEY, HeldLock},
    regions::{Regions, SPAWN},
};
pub use self::{
    audit::{Alteration, AuditEntry, FieldChange, SlotChange},
    claims::{Claims, Estate, Plot},
    flags::{CHEST_GROUP, Flag, Flags, USE_GROUP},
    locks::Lock,
    regions::ProtectedRegion,
};

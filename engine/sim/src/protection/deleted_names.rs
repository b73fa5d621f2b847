//! Names whose account or role has been deleted. Whoever or whatever has such a name next is another.

use loam_protocol::PlayerName;

use crate::{metadata::Fields, players::PlayerRecord};

/// In the world's storage, with a name in lower case after it: which deletion was that name's last.
const DELETED_PREFIX: &str = "#deleted:";
/// The same, with a role's name.
const DELETED_ROLE_PREFIX: &str = "#deleted-role:";
/// With a name in lower case after it: the serial from which the audit log's entries are of its present holder.
const AUDITED_PREFIX: &str = "#audited-from:";
/// In a player's fields: the same, as of their first joining.
const DELETED_FIELD: &str = "#deleted";

/// `deletion` is higher for each later deletion of a name. Returns whether this one is new.
pub(crate) fn mark_deleted(storage: &mut Fields, name: &PlayerName, deletion: u64) -> bool {
    raise_mark(storage, key(name), deletion)
}

/// As [`mark_deleted`], for a role.
pub(crate) fn mark_role_deleted(storage: &mut Fields, role: &str, deletion: u64) -> bool {
    raise_mark(storage, format!("{DELETED_ROLE_PREFIX}{role}"), deletion)
}

fn raise_mark(storage: &mut Fields, key: String, deletion: u64) -> bool {
    let mark = deletion.to_be_bytes().to_vec();
    let is_new = storage.get(&key) < Some(&mark);
    if is_new {
        storage.insert(key, mark);
    }
    is_new
}

pub(crate) fn set_first_audit_serial(storage: &mut Fields, name: &PlayerName, serial: u64) {
    storage.insert(format!("{AUDITED_PREFIX}{}", name.identity()), serial.to_be_bytes().to_vec());
}

/// Where that was not noted, no entry is known to be the present holder's.
pub(crate) fn first_audit_serial(storage: &Fields, name: &PlayerName) -> u64 {
    let noted = storage.get(&format!("{AUDITED_PREFIX}{}", name.identity()));
    let unknown = if has_changed_hands(storage, name) { u64::MAX } else { 0 };
    noted.and_then(|it| it[..].try_into().ok()).map_or(unknown, u64::from_be_bytes)
}

pub(crate) fn deleted_accounts(storage: &Fields) -> Vec<(PlayerName, u64)> {
    let names = storage.keys().filter_map(|it| it.strip_prefix(DELETED_PREFIX)?.parse().ok());
    names.map(|name: PlayerName| (name.clone(), holder_mark(storage, &name))).collect()
}

pub(super) fn has_changed_hands(storage: &Fields, name: &PlayerName) -> bool {
    storage.contains_key(&key(name))
}

/// Tells the name's present holder from the earlier ones. It is 0 for the first.
pub(crate) fn holder_mark(storage: &Fields, name: &PlayerName) -> u64 {
    storage.get(&key(name)).and_then(|it| it[..].try_into().ok()).map_or(0, u64::from_be_bytes)
}

pub(crate) fn is_of_present_holder(storage: &Fields, record: &PlayerRecord) -> bool {
    record.fields.get(DELETED_FIELD) == storage.get(&key(&record.name))
}

/// Makes a new record that of the name's present holder.
pub(crate) fn mark_newcomer(storage: &Fields, record: &mut PlayerRecord) {
    if let Some(mark) = storage.get(&key(&record.name)) {
        record.fields.insert(DELETED_FIELD.to_owned(), mark.clone());
    }
}

fn key(name: &PlayerName) -> String {
    format!("{DELETED_PREFIX}{}", name.identity())
}

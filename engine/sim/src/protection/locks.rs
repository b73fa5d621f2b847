//! Single nodes that are kept for some players, or are open to all whatever land they stand on.

use loam_protocol::{PlayerName, clean_line};

use super::deleted_names::{has_changed_hands, holder_mark};
use crate::metadata::Fields;

/// A node's field: the holders of those who are let in, the owner first, or else [`PUBLIC`].
const FIELD: &str = "#lock";
const PUBLIC: &str = "*";
/// In an imported world, a node with such a field is locked for all but the player whom it names.
const IMPORTED_FIELDS: [&str; 2] = ["owner", "doors_owner"];
/// In the world's storage, once any node has had a lock.
pub(crate) const HAS_LOCKS_KEY: &str = "#locks";

/// What a node's lock is to be.
#[derive(Clone, Debug, PartialEq)]
pub enum Lock {
    None,
    Public,
    /// The first is its owner.
    For(Vec<PlayerName>),
}

/// A lock as a node holds it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HeldLock<'a> {
    Public,
    For(&'a str),
    /// The name is as the old world had it, where letter case told people apart.
    Imported(&'a [u8]),
}

impl Lock {
    pub(crate) fn write(&self, fields: &mut Fields, storage: &Fields, is_imported: bool) {
        fields.retain(|key, _| key != FIELD && !(is_imported && IMPORTED_FIELDS.contains(&&**key)));
        let value = match self {
            Self::None => return,
            Self::Public => PUBLIC.to_owned(),
            Self::For(names) => {
                Vec::from_iter(names.iter().map(|it| holder(storage, it))).join(" ")
            }
        };
        fields.insert(FIELD.to_owned(), value.into_bytes());
    }
}

/// A name, and which of its successive holders is meant.
fn holder(storage: &Fields, name: &PlayerName) -> String {
    format!("{name}@{}", holder_mark(storage, name))
}

fn first_holder(holders: &str) -> &str {
    holders.split_once(' ').map_or(holders, |(first, _)| first)
}

impl<'a> HeldLock<'a> {
    pub(crate) fn read(fields: &'a Fields, is_imported: bool) -> Option<Self> {
        match fields.get(FIELD).and_then(|it| str::from_utf8(it).ok()) {
            Some(PUBLIC) => Some(Self::Public),
            Some(holders) => Some(Self::For(holders)),
            None => {
                let owners = IMPORTED_FIELDS.iter().filter(|_| is_imported);
                let mut owners = owners.filter_map(|&key| fields.get(key));
                owners.find(|it| !it.is_empty()).map(|it| Self::Imported(it))
            }
        }
    }

    /// `how_many` of its people count: 1 is the owner alone.
    pub(crate) fn lets_in(self, storage: &Fields, name: &PlayerName, how_many: usize) -> bool {
        match self {
            Self::Public => true,
            Self::For(holders) => {
                let own = holder(storage, name);
                holders.split(' ').take(how_many).any(|it| it.eq_ignore_ascii_case(&own))
            }
            Self::Imported(owner) => {
                owner == name.as_str().as_bytes() && !has_changed_hands(storage, name)
            }
        }
    }

    /// Two holders of one name are different owners. An imported lock is that of the name's first holder.
    pub(crate) fn has_same_owner(self, other: Self) -> bool {
        match (self, other) {
            (Self::For(one), Self::For(other)) => {
                first_holder(one).eq_ignore_ascii_case(first_holder(other))
            }
            (Self::Imported(one), Self::Imported(other)) => one == other,
            (Self::For(holders), Self::Imported(owner))
            | (Self::Imported(owner), Self::For(holders)) => {
                first_holder(holders).strip_suffix("@0").map(str::as_bytes) == Some(owner)
            }
            (Self::Public, _) | (_, Self::Public) => false,
        }
    }

    /// The owner's name, to be shown.
    pub(crate) fn owner(self) -> String {
        let owner = match self {
            Self::Public => Default::default(),
            Self::For(holders) => holders.split('@').next().unwrap_or_default().into(),
            Self::Imported(owner) => String::from_utf8_lossy(owner),
        };
        clean_line(&owner, PlayerName::CHARS_MAX)
    }
}

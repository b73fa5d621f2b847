//! Item stacks.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

/// Some items of one kind. A stack holds the item's name, not an id, so that it survives when the
/// game no longer defines the item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    pub name: String,
    pub count: u16,
    /// How worn the item is: 0 is new, and 65,535 is about to break.
    pub wear: u16,
    /// The stack's metadata. Values are bytes, as in Luanti, and need not be UTF-8.
    pub fields: BTreeMap<String, Vec<u8>>,
}

impl Stack {
    /// The field in which a game names a stand-in for an item that it does not define. The item
    /// keeps its own name.
    pub const STAND_IN_FIELD: &str = "#acts_as";
    /// Fields that give one stack its own picture in a slot, its own in the hand, and the `param2` of its node.
    pub const PICTURE_FIELD: &str = "#picture";
    pub const HELD_PICTURE_FIELD: &str = "#held_picture";
    pub const PARAM2_FIELD: &str = "#param2";

    pub fn new(name: impl Into<String>, count: u16) -> Self {
        Self { name: name.into(), count, wear: 0, fields: BTreeMap::new() }
    }

    /// The item that the stack looks and acts like: its stand-in if it has one, and otherwise
    /// itself.
    pub fn kind(&self) -> &str {
        self.text(Self::STAND_IN_FIELD).unwrap_or(&self.name)
    }

    /// A field, if it is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        str::from_utf8(self.fields.get(key)?).ok()
    }

    /// The `param2` with which the stack's node is shown.
    pub fn param2(&self) -> Option<u8> {
        self.text(Self::PARAM2_FIELD)?.parse().ok()
    }

    /// Every field except the stand-in.
    pub fn own_fields(&self) -> impl Iterator<Item = (&String, &Vec<u8>)> {
        self.fields.iter().filter(|(key, _)| *key != Self::STAND_IN_FIELD)
    }

    pub fn stacks_with(&self, other: &Self) -> bool {
        (&self.name, self.wear, &self.fields) == (&other.name, other.wear, &other.fields)
    }
}

impl fmt::Display for Stack {
    /// `NAME [COUNT [WEAR]]`, leaving out a count of 1 and a wear of 0.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.count, self.wear) {
            (1, 0) => write!(f, "{}", self.name),
            (count, 0) => write!(f, "{} {count}", self.name),
            (count, wear) => write!(f, "{} {count} {wear}", self.name),
        }
    }
}

//! Some items of one kind.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

/// Holds its item's name, not an id, so that an item which the game has dropped is not lost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stack {
    pub name: String,
    pub count: u16,
    /// 0 is new; 65,535 is about to break.
    pub wear: u16,
    /// Values are bytes, as in Luanti, and need not be UTF-8.
    pub fields: BTreeMap<String, Vec<u8>>,
}

impl Stack {
    pub fn new(name: impl Into<String>, count: u16) -> Self {
        Self { name: name.into(), count, wear: 0, fields: BTreeMap::new() }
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

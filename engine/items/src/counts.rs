//! Counting items by kind, to tell what an edit has made or destroyed.

use std::collections::BTreeMap;

use crate::Stack;

/// An item's name, wear and fields. The stand-in field is left out, since it is added and removed
/// as the game changes.
type Kind = (String, u16, BTreeMap<String, Vec<u8>>);

/// A count for each kind of item, which may be negative.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ItemCounts(BTreeMap<Kind, i64>);

fn kind_of(stack: &Stack) -> Kind {
    (
        stack.name.clone(),
        stack.wear,
        stack.own_fields().map(|(key, value)| (key.clone(), value.clone())).collect(),
    )
}

impl ItemCounts {
    /// Adds `count` items of the stack's kind, ignoring the stack's own count.
    pub fn add(&mut self, kind: &Stack, count: i64) {
        let sum = self.count(kind) + count;
        match sum {
            0 => self.0.remove(&kind_of(kind)),
            _ => self.0.insert(kind_of(kind), sum),
        };
    }

    /// Adds the stacks, or with a `sign` of -1 takes them away.
    pub fn add_stacks<'a>(&mut self, stacks: impl IntoIterator<Item = &'a Stack>, sign: i64) {
        for stack in stacks {
            self.add(stack, sign * i64::from(stack.count));
        }
    }

    pub fn count(&self, kind: &Stack) -> i64 {
        self.0.get(&kind_of(kind)).copied().unwrap_or(0)
    }

    /// Lowers the count by the size of the stack, but not below 0. Returns by how much.
    pub fn deduct(&mut self, stack: &Stack) -> u16 {
        let count = self.count(stack).clamp(0, stack.count.into());
        self.add(stack, -count);
        count as u16
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One item of each kind, with its count.
    pub fn kinds(&self) -> impl Iterator<Item = (Stack, i64)> {
        self.0.iter().map(|((name, wear, fields), &count)| {
            (Stack { name: name.clone(), count: 1, wear: *wear, fields: fields.clone() }, count)
        })
    }
}

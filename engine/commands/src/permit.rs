//! Which commands a caller may give.

use std::collections::BTreeSet;

use loam_protocol::{Privileges, Rights};

use crate::Caller;

/// Privileges, and perhaps single commands beside them. It is made from [`Privileges`], a [`Caller`] or [`Rights`].
#[derive(Clone, Copy, Debug)]
pub struct Permit<'a> {
    pub(crate) privileges: Privileges,
    commands: Option<&'a BTreeSet<String>>,
}

impl Permit<'_> {
    /// Whether one of the single commands is a beginning of these fixed words.
    pub(crate) fn grants<'w>(self, words: impl Iterator<Item = &'w str> + Clone) -> bool {
        self.commands.into_iter().flatten().any(|command| begins(command, words.clone()))
    }
}

pub(crate) fn begins<'w>(command: &str, mut words: impl Iterator<Item = &'w str>) -> bool {
    command.split(' ').all(|word| words.next() == Some(word))
}

impl From<Privileges> for Permit<'_> {
    fn from(privileges: Privileges) -> Self {
        Self { privileges, commands: None }
    }
}

impl From<Caller> for Permit<'_> {
    fn from(caller: Caller) -> Self {
        caller.privileges.into()
    }
}

impl<'a> From<&'a Rights> for Permit<'a> {
    fn from(rights: &'a Rights) -> Self {
        Self { privileges: rights.privileges, commands: Some(&rights.commands) }
    }
}

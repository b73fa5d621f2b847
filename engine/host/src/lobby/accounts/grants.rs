//! The privileges and roles that a player holds.

use loam_protocol::Privileges;

/// What a player has been given, before inheritance.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Grants {
    pub(crate) privileges: Privileges,
    pub(crate) roles: Vec<String>,
    pub(crate) is_skin_refused: bool,
}

impl Grants {
    pub(crate) fn of(privileges: Privileges) -> Self {
        Self { privileges, ..Self::default() }
    }

    pub(crate) fn set(&mut self, role: &str, is_held: bool) {
        match Privileges::named(role) {
            Some(privilege) => self.privileges.set(privilege, is_held),
            None => {
                self.roles.retain(|it| it != role);
                self.roles.extend(is_held.then(|| role.to_owned()));
            }
        }
    }
}

//! Named roles, and the rights that a player's roles add up to. Each privilege is a role too.

use std::{collections::BTreeSet, sync::Arc};

use loam_protocol::{Privileges, Rights, Text, Title};
use loam_store::{StoreError, StoredRole, Table};

use super::{grants::Grants, registry::Accounts};
use crate::{
    lobby::records::{AnyTable, RecordTable, RecordWriter, Stored},
    messages::RoleList,
};

const ROLES_MAX: usize = 256;
/// The single commands of one role.
const COMMANDS_MAX: usize = 256;

/// By name. A privilege has a row only once it has been changed.
pub(crate) struct Roles(RecordTable<StoredRole>);

impl Roles {
    pub(crate) fn load(records: &RecordWriter) -> Result<Self, StoreError> {
        records.load(Table::Roles).map(Self)
    }

    /// The privileges first.
    pub(crate) fn names(&self) -> Vec<String> {
        let own = self.0.keys().filter(|it| Privileges::named(it).is_none()).cloned();
        Privileges::all().names().into_iter().chain(own).collect()
    }

    pub(crate) fn list_for_rooms(&self, accounts: &Accounts) -> Arc<RoleList> {
        Arc::new(RoleList { names: self.names(), deletions: accounts.role_deletions() })
    }

    pub(crate) fn exists(&self, name: &str) -> bool {
        Privileges::named(name).is_some() || self.0.contains_key(name)
    }

    /// A copy, to change and [`put`](Self::put) back.
    pub(crate) fn get(&self, name: &str) -> Result<StoredRole, Text> {
        let unknown = || {
            Text::key("command-bad-choice")
                .with("word", name)
                .with("choices", self.names().join(", "))
        };
        self.exists(name).then(|| self.0.get(name).cloned().unwrap_or_default()).ok_or_else(unknown)
    }

    pub(crate) fn put(&mut self, name: &str, role: StoredRole) -> Result<(), Text> {
        if !self.exists(name) && self.0.len() >= ROLES_MAX || role.commands.len() > COMMANDS_MAX {
            return Err(Text::key("role-too-many").with("max", ROLES_MAX));
        }
        if let Some(other) =
            role.inherits.iter().find(|it| self.with_ancestors([&***it]).contains(name))
        {
            return Err(Text::key("role-circle").with("role", name).with("other", other));
        }
        self.0.insert(name.to_owned(), role);
        Ok(())
    }

    /// Other roles stop inheriting from it. Follow it by taking it from the players.
    pub(crate) fn remove(&mut self, name: &str) {
        self.0.remove(name);
        let heirs = self.0.iter().filter(|(_, it)| it.inherits.iter().any(|it| it == name));
        for heir in Vec::from_iter(heirs.map(|(heir, _)| heir.clone())) {
            self.0.edit(&heir).into_iter().for_each(|it| it.inherits.retain(|it| it != name));
        }
    }

    pub(crate) fn rights_of_role(&self, name: &str) -> Rights {
        let mut grants = Grants::default();
        grants.set(name, true);
        self.rights(&grants)
    }

    pub(crate) fn rights(&self, grants: &Grants) -> Rights {
        let privileges = grants.privileges.names();
        let roles = self.with_ancestors(privileges.iter().chain(&grants.roles).map(String::as_str));
        let mut rights = Rights::of(roles.iter().filter_map(|it| Privileges::named(it)).collect());
        let mut stored =
            Vec::from_iter(roles.iter().filter_map(|&name| Some((name, self.0.get(name)?))));
        // The last title shows: that of the highest privilege, and then of the role that inherits most.
        stored.sort_by_cached_key(|&(name, _)| {
            let all = self.with_ancestors([name]);
            let highest = all.iter().filter_map(|it| Privileges::named(it)).map(|it| it.bits());
            (
                highest.filter(|&it| it > Privileges::ROOMS.bits()).max(),
                Privileges::named(name).is_none(),
                all.len(),
            )
        });
        for (_, role) in stored {
            rights.commands.extend(role.commands.iter().cloned());
            for (limit, value) in
                role.limits.iter().filter_map(|(it, &value)| Some((it.parse().ok()?, value)))
            {
                let held: &mut u32 = rights.limits.entry(limit).or_insert(value);
                *held = loam_protocol::Limit::more_generous(limit, *held, value);
            }
            if !role.prefix.is_empty() || role.colour.is_some() {
                rights.title =
                    Title { prefix: role.prefix.clone(), colour: role.colour, alias: None };
            }
        }
        rights.roles = roles.into_iter().map(str::to_owned).collect();
        rights.is_skin_refused = grants.is_skin_refused;
        rights
    }

    /// Leaves out the names that are no roles.
    fn with_ancestors<'a>(&'a self, names: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let (mut found, mut left) = (BTreeSet::new(), Vec::from_iter(names));
        while let Some(name) = left.pop() {
            if self.exists(name) && found.insert(name) {
                left.extend(
                    self.0.get(name).into_iter().flat_map(|it| &it.inherits).map(String::as_str),
                );
            }
        }
        found
    }
}

impl Stored for Roles {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable)) {
        visit(&mut self.0);
    }
}

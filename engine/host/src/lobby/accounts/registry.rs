//! The registered names, and the deletions that worlds have yet to hear of.

use std::collections::BTreeSet;

use loam_protocol::{PlayerName, Privileges, Text, Token};
use loam_store::{Account, Deletion, StoreError, Table};

use super::grants::Grants;
use crate::{
    AccountSettings,
    lobby::{
        digest::{Digest, digest},
        records::{AnyTable, RecordTable, RecordWriter, Stored},
    },
    secrets::random_token,
};

/// Past this, nobody can register.
const ACCOUNTS_MAX: usize = 100_000;
/// Past this, the machine that logged in longest ago must give the password again.
const TOKENS_MAX: usize = 8;
/// Among the deletions, with a role's name after it. No player's name has a slash.
const ROLE_PREFIX: &str = "role/";

/// Both tables are keyed by [identity](PlayerName::identity), but for the deletions of roles.
pub(crate) struct Accounts {
    accounts: RecordTable<Account>,
    deletions: RecordTable<Deletion>,
    /// In a game of one's own: the identities that its worlds have a player of, with an account or not.
    with_belongings: BTreeSet<String>,
}

impl Accounts {
    pub(crate) fn load(records: &RecordWriter) -> Result<Self, StoreError> {
        Ok(Self {
            accounts: records.load(Table::Accounts)?,
            deletions: records.load(Table::Deletions)?,
            with_belongings: BTreeSet::new(),
        })
    }

    pub(crate) fn get(&self, name: &PlayerName) -> Option<&Account> {
        self.accounts.get(&name.identity())
    }

    pub(crate) fn contains(&self, name: &PlayerName) -> bool {
        self.get(name).is_some()
    }

    pub(crate) fn has_belongings(&self, name: &PlayerName) -> bool {
        self.with_belongings.contains(&name.identity())
    }

    pub(crate) fn note_belongings(&mut self, names: &[PlayerName]) {
        self.with_belongings.extend(names.iter().map(PlayerName::identity));
    }

    /// Changes with the password. `None` for a name that is not registered.
    pub(crate) fn password_digest(&self, name: &PlayerName) -> Option<Digest> {
        self.get(name).map(|account| digest(account.password_hash.as_bytes()))
    }

    pub(crate) fn count(&self) -> usize {
        self.accounts.len()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &PlayerName> {
        self.accounts.values().map(|account| &account.name)
    }

    pub(crate) fn identities(&self) -> impl Iterator<Item = &String> {
        self.accounts.keys()
    }

    pub(crate) fn check_registration_open(&self, settings: &AccountSettings) -> Result<(), Text> {
        if !settings.registration || self.accounts.len() >= ACCOUNTS_MAX {
            return Err(Text::key("end-no-registration"));
        }
        Ok(())
    }

    /// As [`add`](Self::add), and logs it.
    pub(crate) fn register(
        &mut self,
        name: PlayerName,
        password_hash: String,
        privileges: Privileges,
    ) {
        tracing::info!(player = name.as_str(), "{name} is now registered");
        self.add(name, password_hash, privileges);
    }

    /// No password fits an empty hash.
    pub(crate) fn add(&mut self, name: PlayerName, password_hash: String, privileges: Privileges) {
        self.accounts.insert(name.identity(), Account::new(name, password_hash, privileges));
    }

    /// Returns the name as it was registered. Follow it with [`record_deletion`](Self::record_deletion).
    pub(crate) fn remove(&mut self, name: &PlayerName) -> Option<PlayerName> {
        self.accounts.remove(&name.identity()).map(|account| account.name)
    }

    /// Returns the deletion as it is stored.
    pub(crate) fn record_deletion(&mut self, deletion: Deletion) -> Deletion {
        self.record(deletion.name.identity(), deletion)
    }

    /// The deletion's own `name` is not used.
    pub(crate) fn record_role_deletion(&mut self, role: &str, deletion: Deletion) {
        self.record(format!("{ROLE_PREFIX}{role}"), deletion);
    }

    /// Worlds know a new deletion by its later time, even if the clock has been put back.
    fn record(&mut self, key: String, mut deletion: Deletion) -> Deletion {
        let earliest = self.deletions.get(&key).map_or(0, |it| it.at_ms.saturating_add(1));
        deletion.at_ms = deletion.at_ms.max(earliest);
        self.deletions.insert(key, deletion.clone());
        deletion
    }

    /// Those of accounts.
    pub(crate) fn deletions(&self) -> Vec<Deletion> {
        let of_accounts = self.deletions.iter().filter(|(key, _)| !is_of_role(key));
        of_accounts.map(|(_, it)| it.clone()).collect()
    }

    pub(crate) fn role_deletions(&self) -> Vec<(String, Deletion)> {
        let of_role = |(key, it): (&String, &Deletion)| {
            Some((key.strip_prefix(ROLE_PREFIX)?.to_owned(), it.clone()))
        };
        self.deletions.iter().filter_map(of_role).collect()
    }

    /// Replaces the hash of the same password, so tokens stay valid.
    pub(crate) fn upgrade_hash(&mut self, name: &PlayerName, hash: String) {
        self.edit(name, |account| account.password_hash = hash);
    }

    /// Also revokes the account's tokens.
    pub(crate) fn set_password(&mut self, name: &PlayerName, hash: String) {
        self.edit(name, |account| {
            (account.password_hash, account.token_hashes) = (hash, Vec::new())
        });
    }

    pub(crate) fn grants(&self, name: &PlayerName) -> Option<Grants> {
        let &Account { privileges, ref roles, is_skin_refused, .. } = self.get(name)?;
        Some(Grants { privileges, roles: roles.clone(), is_skin_refused })
    }

    pub(crate) fn set_grants(&mut self, name: &PlayerName, grants: &Grants) {
        self.edit(name, |account| {
            Grants {
                privileges: account.privileges,
                roles: account.roles,
                is_skin_refused: account.is_skin_refused,
            } = grants.clone()
        });
    }

    pub(crate) fn revoke_from_all(&mut self, role: &str) {
        let holders = self.accounts.values().filter(|it| it.roles.iter().any(|it| it == role));
        for name in Vec::from_iter(holders.map(|it| it.name.clone())) {
            self.edit(&name, |account| account.roles.retain(|it| it != role));
        }
    }

    pub(crate) fn note_seen(
        &mut self,
        name: &PlayerName,
        address: Option<std::net::IpAddr>,
        wall_s: u64,
    ) {
        self.edit(name, |account| {
            (account.last_seen_s, account.last_address) = (Some(wall_s), address)
        });
    }

    pub(crate) fn set_ignored(&mut self, name: &PlayerName, ignored: &[PlayerName]) {
        self.edit(name, |account| account.ignored = ignored.to_vec());
    }

    /// `None` for a name that is not registered.
    pub(crate) fn issue_token(&mut self, name: &PlayerName) -> Option<Token> {
        let hashes = &mut self.accounts.edit(&name.identity())?.token_hashes;
        let token = random_token();
        hashes.push(token_hash(&token));
        hashes.drain(..hashes.len().saturating_sub(TOKENS_MAX));
        Some(token)
    }

    pub(crate) fn accepts_token(&self, name: &PlayerName, token: &Token) -> bool {
        self.get(name).is_some_and(|account| account.token_hashes.contains(&token_hash(token)))
    }

    pub(crate) fn revoke_tokens(&mut self, name: &PlayerName) {
        self.edit(name, |account| account.token_hashes.clear());
    }

    /// Does nothing for a name that is not registered.
    fn edit(&mut self, name: &PlayerName, edit: impl FnOnce(&mut Account)) {
        if let Some(account) = self.accounts.edit(&name.identity()) {
            edit(account);
        }
    }
}

impl Stored for Accounts {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable)) {
        visit(&mut self.accounts);
        visit(&mut self.deletions);
    }
}

/// Whether the deletion with that key is a role's.
pub(crate) fn is_of_role(key: &str) -> bool {
    key.starts_with(ROLE_PREFIX)
}

/// Only a token's hash is stored, so the server's files let nobody in.
pub(crate) fn token_hash(token: &Token) -> [u8; 32] {
    blake3::hash(&token.0).into()
}

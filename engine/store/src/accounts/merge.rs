//! Joining two servers' changes to one row.

use super::{Account, Letter, RowChange, Table};
use crate::Record;

impl RowChange {
    /// This change, which was made to `base`, on top of `theirs`. Accounts and inboxes keep both
    /// changes. Of other rows, this change wins.
    #[must_use]
    pub fn rebased(&self, base: &Self, theirs: &Self) -> Self {
        fn merged<T: Record>(table: Table, of: &RowChange, row: Option<T>) -> RowChange {
            RowChange::new(table, &of.name(), row.as_ref())
        }
        match self.table() {
            _ if base.value() == theirs.value() => self.clone(),
            Some(table @ Table::Accounts) => {
                merged(table, self, account(base.row(), self.row(), theirs.row()))
            }
            Some(table @ Table::Mail) => {
                let [base, ours, theirs] =
                    [base, self, theirs].map(|it| it.row::<Vec<Letter>>().unwrap_or_default());
                merged(table, self, Some(list(&base, &ours, theirs)).filter(|it| !it.is_empty()))
            }
            _ => self.clone(),
        }
    }
}

fn account(
    base: Option<Account>,
    ours: Option<Account>,
    theirs: Option<Account>,
) -> Option<Account> {
    // A name belongs to whoever has registered it first, and a deletion stands.
    let Some(base) = base else { return theirs };
    let (ours, theirs) = ours.zip(theirs)?;
    let has_new_password = ours.password_hash != base.password_hash;
    let tokens = if theirs.password_hash != base.password_hash && !has_new_password {
        // A token that was issued for the old password must not outlast it.
        theirs.token_hashes
    } else if has_new_password {
        ours.token_hashes
    } else {
        list(&base.token_hashes, &ours.token_hashes, theirs.token_hashes)
    };
    let (granted, revoked) = (ours.privileges - base.privileges, base.privileges - ours.privileges);
    Some(Account {
        name: theirs.name,
        password_hash: field(&base.password_hash, ours.password_hash, theirs.password_hash),
        token_hashes: tokens,
        privileges: (theirs.privileges | granted) - revoked,
        ignored: list(&base.ignored, &ours.ignored, theirs.ignored),
        roles: list(&base.roles, &ours.roles, theirs.roles),
        is_skin_refused: field(&base.is_skin_refused, ours.is_skin_refused, theirs.is_skin_refused),
        last_seen_s: ours.last_seen_s.max(theirs.last_seen_s),
        last_address: field(&base.last_address, ours.last_address, theirs.last_address),
    })
}

fn field<T: PartialEq>(base: &T, ours: T, theirs: T) -> T {
    if ours == *base { theirs } else { ours }
}

fn list<T: Clone + PartialEq>(base: &[T], ours: &[T], mut theirs: Vec<T>) -> Vec<T> {
    theirs.retain(|it| ours.contains(it) || !base.contains(it));
    let added = Vec::from_iter(
        ours.iter().filter(|it| !base.contains(it) && !theirs.contains(it)).cloned(),
    );
    theirs.extend(added);
    theirs
}

#[cfg(test)]
mod tests {
    use loam_protocol::Privileges;

    use super::*;

    #[test]
    fn a_login_on_one_server_keeps_what_another_has_done_to_the_account() {
        let base = Account::new("ann".parse().unwrap(), "old".to_owned(), Privileges::PLAY);
        let change = |row: Option<&Account>| RowChange::new(Table::Accounts, "ann", row);
        let login = Account { token_hashes: vec![[1; 32]], last_seen_s: Some(9), ..base.clone() };
        let after = |base, theirs| {
            change(Some(&login)).rebased(&change(base), &change(theirs)).row::<Account>()
        };

        let promoted = Account { privileges: Privileges::all(), ..base.clone() };
        assert_eq!(
            after(Some(&base), Some(&promoted)),
            Some(Account { privileges: Privileges::all(), ..login.clone() })
        );
        let reset = Account { password_hash: "new".to_owned(), ..base.clone() };
        assert_eq!(
            after(Some(&base), Some(&reset)),
            Some(Account { last_seen_s: Some(9), ..reset.clone() })
        );
        assert_eq!(after(Some(&base), None), None);
        assert_eq!(after(None, Some(&reset)), Some(reset.clone()));
    }

    #[test]
    fn letters_from_two_servers_both_arrive_and_neither_twice() {
        let inbox = |senders: &[&str]| {
            let letter = |from: &&str| Letter {
                from: from.to_string(),
                at_s: 0,
                text: String::new(),
                is_read: false,
            };
            RowChange::new(Table::Mail, "ann", Some(&Vec::from_iter(senders.iter().map(letter))))
        };
        let merged = inbox(&["a", "b"]).rebased(&inbox(&["a"]), &inbox(&["c"]));
        assert_eq!(merged.value(), inbox(&["c", "b"]).value());
        assert_eq!(inbox(&["a", "b"]).rebased(&inbox(&["a"]), &merged).value(), merged.value());
    }
}

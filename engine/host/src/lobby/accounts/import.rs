//! Adding the accounts and bans of a Luanti server to a data folder, while no server runs on it.

use std::{collections::BTreeSet, net::IpAddr, path::Path};

use loam_net::{ServerKey, address_group};
use loam_protocol::{CHAT_CHARS_MAX, PlayerName, Privileges, clean_line};
use loam_store::{DataFolder, Sanction};

use super::{
    luanti::PREFIX,
    moderation::{Moderation, SanctionKind},
    registry::Accounts,
};
use crate::lobby::records::{RecordWriter, Stored};

pub struct ImportedAccount {
    pub name: PlayerName,
    /// The password as Luanti stores it. An entry that is empty or malformed lets nobody in until an
    /// operator sets a password.
    pub password_entry: String,
    pub privileges: Privileges,
}

#[derive(Default)]
pub struct ImportedBan {
    pub address: Option<IpAddr>,
    pub name: Option<PlayerName>,
    /// In seconds since 1970.
    pub until_s: Option<u64>,
    pub reason: String,
}

/// The [identities](PlayerName::identity) that have an account on a server that is not running.
pub fn registered_names(data: &Path) -> Result<BTreeSet<String>, String> {
    let accounts =
        RecordWriter::open(&DataFolder::named(data)).and_then(|records| Accounts::load(&records));
    Ok(accounts.map_err(|cause| cause.to_string())?.identities().cloned().collect())
}

/// Adds accounts, and bans of names and addresses, to the data folder of a server that is not running.
/// Returns the names that were taken. Those are left as they were, and are not banned.
pub fn import_accounts(
    data: &Path,
    accounts: Vec<ImportedAccount>,
    bans: &[ImportedBan],
) -> Result<Vec<PlayerName>, String> {
    let data = DataFolder::named(data);
    data.create().and_then(|()| data.move_out_of_world()).map_err(|cause| cause.to_string())?;
    data.check(false).map_err(|cause| cause.to_string())?;
    // A server that finds accounts and no key takes that for lost.
    ServerKey::load_or_create(&data.key_file()).map_err(|cause| cause.to_string())?;
    let mut records = RecordWriter::open(&data).map_err(|cause| cause.to_string())?;
    let mut registered = Accounts::load(&records).map_err(|cause| cause.to_string())?;
    let mut moderation = Moderation::load(&records).map_err(|cause| cause.to_string())?;
    let mut taken = Vec::new();
    for ImportedAccount { name, password_entry, privileges } in accounts {
        if registered.contains(&name) || name.is_of_computer() {
            taken.push(name);
        } else {
            registered.add(name, format!("{PREFIX}{password_entry}"), privileges);
        }
    }
    for ImportedBan { address, name, until_s, reason } in bans {
        let address = address
            .map(|it| address_group(it.to_canonical()))
            .filter(|it| !it.is_loopback())
            .map(|it| it.to_string());
        let name = name.as_ref().filter(|name| !taken.contains(name)).map(PlayerName::identity);
        for key in address.into_iter().chain(name) {
            moderation.impose(
                SanctionKind::Ban,
                key,
                Sanction {
                    until_s: *until_s,
                    reason: clean_line(reason, CHAT_CHARS_MAX),
                    given: None,
                },
            );
        }
    }
    records.save_and_wait(&mut [&mut registered as &mut dyn Stored, &mut moderation])?;
    Ok(taken)
}

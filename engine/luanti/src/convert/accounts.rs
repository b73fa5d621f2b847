//! Names, passwords and privileges.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Buf;
use loam_host::{ImportedAccount, ImportedBan};
use loam_protocol::{PlayerName, Privileges};
use loam_sim::PlayerRecord;

use crate::{
    Login, Report,
    read::{binary::short_text, settings::read_file, world::LuantiWorld},
    target::Target,
};

/// The name of the player in Luanti's single player, who has no password.
pub const SINGLEPLAYER: &str = "singleplayer";
/// Each of Loam's privileges, with all of Luanti's that an account must have had to get it, so that
/// nobody gains a power.
const GRANTS: [(&[&str], Privileges); 6] = [
    (&["interact"], Privileges::PLAY.union(Privileges::ROOMS)),
    (&["shout"], Privileges::CHAT),
    (&["ban"], Privileges::MODERATE),
    (&["give", "worldedit"], Privileges::WORLD),
    (&["server"], Privileges::all()),
    (&["privs"], Privileges::all()),
];
/// Luanti's privileges that cover only a part of the Loam privilege beside them. Luanti's others,
/// such as `fly`, are abilities here, or mean nothing.
const PARTS: [(&str, Privileges); 4] = [
    ("kick", Privileges::MODERATE),
    ("protection_bypass", Privileges::MODERATE),
    ("give", Privileges::WORLD),
    ("worldedit", Privileges::WORLD),
];

/// What a player gets who has no account.
const USUAL: [&str; 2] = ["interact", "shout"];

/// A name, its password, its privileges with commas between them, and the time of its last login.
type Row = [String; 4];

/// Returns the server's accounts, and what a Lua game knows of each of those and of each player.
pub(crate) fn read(
    source: &LuantiWorld,
    target: Target,
    players: &[PlayerRecord],
    report: &mut Report,
) -> Result<(Vec<ImportedAccount>, Vec<Login>)> {
    let rows: Vec<Row> =
        match source.backend("auth_backend", &["files", "sqlite3", "leveldb"], "--migrate-auth")? {
            "files" => {
                let text =
                    String::from_utf8_lossy(&read_file(&source.dir.join("auth.txt"))?).into_owned();
                let row = |line: &str| {
                    [0, 1, 2, 3]
                        .map(|at| line.trim().split(':').nth(at).unwrap_or_default().to_owned())
                };
                text.lines().filter(|line| line.contains(':')).map(row).collect()
            }
            "leveldb" => {
                let rows = source.by_name("auth.db")?.into_iter();
                rows.map(|(name, value)| from_value(name, &value))
                    .collect::<Result<_>>()
                    .context("auth.db")?
            }
            _ => source
                .sqlite("auth.sqlite".as_ref())?
                .map(|db| from_database(&db))
                .transpose()
                .context("auth.sqlite")?
                .unwrap_or_default(),
        };
    // Names that differ in case are two people in Luanti, and one here: the one who has the player.
    let spellings =
        BTreeMap::from_iter(players.iter().map(|it| (it.name.identity(), it.name.as_str())));
    let (mut accounts, mut logins, mut known) = (Vec::new(), Vec::new(), BTreeSet::new());
    for [text, password_entry, privileges, last_login] in rows {
        let had = BTreeSet::from_iter(privileges.split(',').map(str::trim));
        let granted = GRANTS.iter().filter(|(needs, _)| needs.iter().all(|it| had.contains(it)));
        let privileges: Privileges = granted.map(|&(_, it)| it).collect();
        let lost = PARTS
            .iter()
            .filter(|&&(part, whole)| had.contains(part) && !privileges.contains(whole));
        let lost = Vec::from_iter(lost.map(|&(part, _)| part)).join(", ");
        if !lost.is_empty() && !target.is_lua() {
            report.server_notes.push(format!(
                "{text:?} no longer has {lost}: Loam's nearest privilege gives more. See `grant`."
            ));
        }
        let reason = match text.parse::<PlayerName>() {
            Err(_) => "is not a valid name",
            Ok(name)
                if spellings.get(&name.identity()).is_none_or(|&it| it == text)
                    && known.insert(name.identity()) =>
            {
                let has_played = spellings.contains_key(&name.identity());
                logins.push(Login {
                    name: name.clone(),
                    privileges: had
                        .iter()
                        .filter(|it| !it.is_empty())
                        .map(|&it| it.into())
                        .collect(),
                    last_s: has_played.then(|| last_login.parse().unwrap_or(0).max(0)),
                });
                accounts.push(ImportedAccount { name, password_entry, privileges });
                continue;
            }
            Ok(_) => "differs from another name only in case",
        };
        report.notes.push(format!("An account was left out: {text:?} {reason}"));
    }
    logins.extend(players.iter().filter(|it| !known.contains(&it.name.identity())).map(|it| {
        Login { name: it.name.clone(), privileges: USUAL.map(Into::into).into(), last_s: Some(0) }
    }));
    Ok((accounts, logins))
}

/// Gives each name without an account one that no password matches, so that nobody else can
/// register it.
pub(crate) fn add_missing<'a>(
    accounts: &mut Vec<ImportedAccount>,
    names: impl Iterator<Item = &'a PlayerName>,
) {
    let mut known = BTreeSet::from_iter(accounts.iter().map(|it| it.name.identity()));
    accounts.extend(names.filter(|name| known.insert(name.identity())).map(|name| {
        ImportedAccount {
            name: name.clone(),
            password_entry: String::new(),
            privileges: Privileges::PLAY | Privileges::ROOMS | Privileges::CHAT,
        }
    }));
}

fn from_value(name: String, mut bytes: &[u8]) -> Result<Row> {
    let version = bytes.try_get_u8()?;
    ensure!(version == 1, "the record of {name:?} has version {version}");
    let password_entry = short_text(&mut bytes)?;
    let privileges = (0..bytes.try_get_u16()?).map(|_| short_text(&mut bytes));
    let privileges = privileges.collect::<Result<Vec<_>>>()?.join(",");
    Ok([name, password_entry, privileges, bytes.try_get_i64().unwrap_or(0).to_string()])
}

fn from_database(db: &rusqlite::Connection) -> Result<Vec<Row>> {
    let mut query = db.prepare(
        "SELECT name, ifnull(password, ''), ifnull(group_concat(privilege), ''),
         cast(ifnull(last_login, 0) AS TEXT)
         FROM auth LEFT JOIN user_privileges USING (id) GROUP BY id ORDER BY name",
    )?;
    Ok(query
        .query_map([], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?]))?
        .collect::<Result<_, _>>()?)
}

/// The names whose own accounts will not be on the server. Fails if the server is running.
pub(crate) fn unprotected(
    accounts: &[ImportedAccount],
    data: Option<&Path>,
) -> Result<Vec<PlayerName>> {
    let taken =
        data.map(loam_host::registered_names).transpose().map_err(|cause| anyhow!(cause))?;
    let is_unprotected = |name: &PlayerName| {
        name.identity() == SINGLEPLAYER
            || taken.as_ref().is_none_or(|taken| taken.contains(&name.identity()))
    };
    Ok(accounts.iter().map(|it| it.name.clone()).filter(is_unprotected).collect())
}

pub(crate) fn add_to_server(
    accounts: Vec<ImportedAccount>,
    bans: &[ImportedBan],
    data: &Path,
    report: &mut Report,
) -> Result<()> {
    let count = accounts.len();
    let taken = loam_host::import_accounts(data, accounts, bans).map_err(|cause| anyhow!(cause))?;
    report.accounts = count - taken.len();
    let clash = |name| format!("The name {name} was taken. The server's account is unchanged.");
    report.notes.extend(taken.iter().map(clash));
    Ok(())
}

//! The tables of a server's own records, and their rows as they are stored.

use std::{collections::BTreeMap, net::IpAddr};

use loam_formats::{Frozen, frozen};
use loam_protocol::{PlayerName, Privileges};
use serde::Serialize;

use crate::{
    Damage, Record,
    encoding::value::{decode_body, decode_value, encode_value, first_version},
};

/// A table, as the first byte of its keys. The rest of a key is a name in lower case, unless said otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Table {
    /// Holds [`Account`]s.
    Accounts = b'a',
    /// Holds [`Sanction`]s, by name, address or range of addresses.
    Bans = b'b',
    /// Holds [`Deletion`]s: of accounts by name, and of roles under `role/NAME`.
    Deletions = b'd',
    /// Holds lists of [`Letter`]s.
    Mail = b'i',
    /// The allow-list, which holds [`PlayerName`]s.
    Allowed = b'l',
    /// Holds [`Sanction`]s.
    Mutes = b'm',
    /// Holds [`StoredRole`]s.
    Roles = b'o',
    /// Holds [`StoredRoom`]s.
    Rooms = b'r',
    /// Holds [`OwnedWorld`]s, by folder.
    Worlds = b'w',
}

#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub name: PlayerName,
    /// An Argon2 hash as a PHC string, or an imported entry. No password matches an empty hash.
    pub password_hash: String,
    /// The hashes of the account's login tokens, oldest first.
    pub token_hashes: Vec<[u8; 32]>,
    pub privileges: Privileges,
    pub ignored: Vec<PlayerName>,
    /// Those that are no privileges.
    pub roles: Vec<String>,
    pub is_skin_refused: bool,
    /// When they last came or left, in seconds since 1970.
    pub last_seen_s: Option<u64>,
    /// `None` also for the server's own machine.
    pub last_address: Option<IpAddr>,
}

impl Account {
    pub fn new(name: PlayerName, password_hash: String, privileges: Privileges) -> Self {
        let (token_hashes, ignored, roles, is_skin_refused, last_seen_s, last_address) =
            Default::default();
        Self {
            name,
            password_hash,
            token_hashes,
            privileges,
            ignored,
            roles,
            is_skin_refused,
            last_seen_s,
            last_address,
        }
    }
}

/// A ban or a mute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sanction {
    /// When the ban or mute ends, in seconds since 1970. With `None`, it lasts until it is lifted.
    pub until_s: Option<u64>,
    pub reason: String,
    /// Who gave it, and when, if that is known.
    pub given: Option<(String, u64)>,
}

/// A role, or what has been added to a privilege.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredRole {
    pub inherits: Vec<String>,
    pub commands: Vec<String>,
    pub limits: BTreeMap<String, u32>,
    pub prefix: String,
    pub colour: Option<[u8; 3]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Letter {
    pub from: String,
    /// In seconds since 1970.
    pub at_s: u64,
    pub text: String,
    pub is_read: bool,
}

/// The last time that an account or a role was deleted. Each world then forgets its name, when it is next open.
#[derive(Clone, Debug, PartialEq)]
pub struct Deletion {
    /// Unused for a role, whose name is in the key.
    pub name: PlayerName,
    /// Milliseconds since 1970.
    pub at_ms: u64,
    /// The seeds of the server's worlds at that time. In a world that is added later, the name is
    /// somebody else's.
    pub seeds: Vec<u64>,
}

/// One of the server's own rooms. It is opened again at each start.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredRoom {
    pub name: String,
    /// The room's destination, as the `travel` command takes it. The main room's has only options.
    pub destination: String,
    pub password_hash: Option<[u8; 32]>,
    /// Whether observers may enter, or `None` until an operator has decided.
    pub allows_observers: Option<bool>,
    pub rotation: Vec<String>,
}

/// A world that a player has made.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedWorld {
    pub owner: PlayerName,
    pub label: String,
}

frozen! {
    struct AccountV1 = Account {
        name: PlayerName,
        password_hash: String,
        token_hashes: Vec<[u8; 32]>,
        privileges: u16,
        ignored: Vec<PlayerName>,
    } + { roles: Vec::new(), is_skin_refused: false, last_seen_s: None, last_address: None }
    struct AccountV2 = Account {
        name: PlayerName,
        password_hash: String,
        token_hashes: Vec<[u8; 32]>,
        privileges: u16,
        ignored: Vec<PlayerName>,
        roles: Vec<String>,
        is_skin_refused: bool,
        last_seen_s: Option<u64>,
        last_address: Option<Address>,
    }
    struct SanctionV1 = Sanction { until_s: Option<u64>, reason: String } + { given: None }
    struct SanctionV2 = Sanction { until_s: Option<u64>, reason: String, given: Option<(String, u64)> }
    struct RoleV1 = StoredRole {
        inherits: Vec<String>,
        commands: Vec<String>,
        limits: Vec<(String, u32)>,
        prefix: String,
        colour: Option<[u8; 3]>,
    }
    struct LetterV1 = Letter { from: String, at_s: u64, text: String, is_read: bool }
    struct DeletionV1 = Deletion { name: PlayerName, at_ms: u64, seeds: Vec<u64> }
    struct OwnedWorldV1 = OwnedWorld { owner: PlayerName, label: String }
    struct StoredRoomV2 = StoredRoom {
        name: String,
        destination: String,
        password_hash: Option<[u8; 32]>,
        allows_observers: Option<bool>,
        rotation: Vec<String>,
    }
}

/// The same as version 2, except that `allows_observers` is a plain `bool`.
type StoredRoomV1 = (String, String, Option<[u8; 32]>, bool, Vec<String>);

/// An IPv6 address, into which one of IPv4 is mapped.
#[derive(Clone, Serialize, serde::Deserialize)]
struct Address([u8; 16]);

impl Frozen<IpAddr> for Address {
    fn freeze(live: &IpAddr) -> Self {
        Self(match live {
            IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
            IpAddr::V6(address) => address.octets(),
        })
    }

    fn thaw(self) -> IpAddr {
        IpAddr::from(self.0).to_canonical()
    }
}

impl Record for Account {
    const VERSION: u8 = 2;

    fn to_stored(&self) -> impl Serialize {
        AccountV2::freeze(self)
    }

    fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage> {
        match version {
            1 => decode_body::<AccountV1>(body).map(Frozen::thaw),
            _ => decode_body::<AccountV2>(body).map(Frozen::thaw),
        }
    }
}

impl Record for Sanction {
    const VERSION: u8 = 2;

    fn to_stored(&self) -> impl Serialize {
        SanctionV2::freeze(self)
    }

    fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage> {
        match version {
            1 => decode_body::<SanctionV1>(body).map(Frozen::thaw),
            _ => decode_body::<SanctionV2>(body).map(Frozen::thaw),
        }
    }
}

first_version! {
    StoredRole as RoleV1,
    Vec<Letter> as Vec<LetterV1>,
    Deletion as DeletionV1,
    OwnedWorld as OwnedWorldV1,
    PlayerName as PlayerName,
}

impl Record for StoredRoom {
    const VERSION: u8 = 2;

    fn to_stored(&self) -> impl Serialize {
        StoredRoomV2::freeze(self)
    }

    fn from_stored(version: u8, body: &[u8]) -> Result<Self, Damage> {
        if version > 1 {
            return decode_body::<StoredRoomV2>(body).map(Frozen::thaw);
        }
        let (name, destination, password_hash, is_open, rotation): StoredRoomV1 =
            decode_body(body)?;
        // Allowing observers was the default in version 1, so it does not count as an operator's
        // decision.
        let allows_observers = (!is_open).then_some(false);
        Ok(Self { name, destination, password_hash, allows_observers, rotation })
    }
}

impl Table {
    /// The key of the row of that name.
    pub fn key(self, name: &str) -> String {
        format!("{}{name}", char::from(self as u8))
    }

    pub(crate) fn of_key(key: &[u8]) -> Option<Self> {
        use Table::{Accounts, Allowed, Bans, Deletions, Mail, Mutes, Roles, Rooms, Worlds};
        let all = [Accounts, Bans, Deletions, Mail, Allowed, Mutes, Roles, Rooms, Worlds];
        all.into_iter().find(|&table| key.first() == Some(&(table as u8)))
    }

    pub(crate) fn verify(self, key: &[u8], value: &[u8]) -> Result<(), Damage> {
        match self {
            Self::Accounts => decode_value::<Account>(key, value).map(drop),
            Self::Bans | Self::Mutes => decode_value::<Sanction>(key, value).map(drop),
            Self::Deletions => decode_value::<Deletion>(key, value).map(drop),
            Self::Allowed => decode_value::<PlayerName>(key, value).map(drop),
            Self::Mail => decode_value::<Vec<Letter>>(key, value).map(drop),
            Self::Roles => decode_value::<StoredRole>(key, value).map(drop),
            Self::Rooms => decode_value::<StoredRoom>(key, value).map(drop),
            Self::Worlds => decode_value::<OwnedWorld>(key, value).map(drop),
        }
    }

    pub(crate) fn describe(self, key: &[u8]) -> String {
        let kind = match self {
            Self::Accounts => "account",
            Self::Bans => "ban",
            Self::Deletions => "deletion",
            Self::Allowed => "place on the allow-list",
            Self::Mutes => "mute",
            Self::Mail => "mail",
            Self::Roles => "role",
            Self::Rooms => "room",
            Self::Worlds => "owner",
        };
        format!("the {kind} of \"{}\"", key[1..].escape_ascii())
    }

    /// The row that replaces a damaged one, in tables where a missing row would let somebody in. It
    /// stays until an operator changes it.
    pub(crate) fn placeholder(self, key: &[u8]) -> Option<Vec<u8>> {
        let name = str::from_utf8(&key[1..]).ok()?;
        match self {
            Self::Accounts => {
                let privileges = Privileges::PLAY | Privileges::CHAT;
                Some(encode_value(
                    key,
                    &Account::new(name.parse().ok()?, String::new(), privileges),
                ))
            }
            Self::Bans | Self::Mutes => {
                let reason = "its record was damaged; ask an operator".to_owned();
                Some(encode_value(key, &Sanction { reason, ..Sanction::default() }))
            }
            Self::Rooms => {
                let room = StoredRoom {
                    name: name.to_owned(),
                    destination: String::new(),
                    password_hash: Some([0; 32]),
                    allows_observers: Some(false),
                    rotation: Vec::new(),
                };
                Some(encode_value(key, &room))
            }
            Self::Deletions | Self::Mail | Self::Allowed | Self::Roles | Self::Worlds => None,
        }
    }
}

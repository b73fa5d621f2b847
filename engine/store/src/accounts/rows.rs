//! The tables of a server's own records, and their rows as they are stored.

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
    /// Holds [`Deletion`]s.
    Deletions = b'd',
    /// The allow-list, which holds [`PlayerName`]s.
    Allowed = b'l',
    /// Holds [`Sanction`]s.
    Mutes = b'm',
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
}

impl Account {
    pub fn new(name: PlayerName, password_hash: String, privileges: Privileges) -> Self {
        Self { name, password_hash, token_hashes: Vec::new(), privileges, ignored: Vec::new() }
    }
}

/// A ban or a mute.
#[derive(Clone, Debug, PartialEq)]
pub struct Sanction {
    /// When the ban or mute ends, in seconds since 1970. With `None`, it lasts until it is lifted.
    pub until_s: Option<u64>,
    pub reason: String,
}

/// The last time that a name's account was deleted. Each world then forgets the name, when it is next open.
#[derive(Clone, Debug, PartialEq)]
pub struct Deletion {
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
    }
    struct SanctionV1 = Sanction { until_s: Option<u64>, reason: String }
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

first_version! {
    Account as AccountV1,
    Sanction as SanctionV1,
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
    pub(crate) fn of_key(key: &[u8]) -> Option<Self> {
        use Table::{Accounts, Allowed, Bans, Deletions, Mutes, Rooms, Worlds};
        let all = [Accounts, Bans, Deletions, Allowed, Mutes, Rooms, Worlds];
        all.into_iter().find(|&table| key.first() == Some(&(table as u8)))
    }

    pub(crate) fn verify(self, key: &[u8], value: &[u8]) -> Result<(), Damage> {
        match self {
            Self::Accounts => decode_value::<Account>(key, value).map(drop),
            Self::Bans | Self::Mutes => decode_value::<Sanction>(key, value).map(drop),
            Self::Deletions => decode_value::<Deletion>(key, value).map(drop),
            Self::Allowed => decode_value::<PlayerName>(key, value).map(drop),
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
                Some(encode_value(key, &Sanction { until_s: None, reason }))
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
            Self::Deletions | Self::Allowed | Self::Worlds => None,
        }
    }
}

//! What the servers of a network keep in etcd for each other, as JSON.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
    path::{Path, PathBuf},
};

use loam_protocol::{PlayerName, RoomId, RoomInfo, Text};
use loam_store::Seed;
use serde::{Deserialize, Serialize};

use crate::{
    WorldSpec,
    destination::{Destination, Purpose},
    lobby::{digest::Digest, env::Env, rooms::Blueprint},
};

/// Set in the id of a room that is on another server.
const REMOTE_ROOM_BIT: u32 = 1 << 31;

/// A server that is alive. Every version can read `protocol` and `version`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ServerEntry {
    /// Differs for each start of the program.
    pub(crate) instance: u64,
    /// The same for each start on one data folder.
    pub(crate) folder: String,
    pub(crate) protocol: u32,
    pub(crate) version: String,
    pub(crate) address: String,
    pub(crate) is_draining: bool,
    /// The mods in its `worldmods/`.
    pub(crate) mods: BTreeSet<String>,
    /// By plan, the rooms that have lately failed there.
    pub(crate) refusals: BTreeMap<u32, Refusal>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Refusal {
    /// It may name the server's files, so only operators are told it.
    pub(crate) cause: String,
    pub(crate) is_transient: bool,
}

/// A player who is logged in. A name has one, and so is logged in once.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Presence {
    pub(crate) name: PlayerName,
    pub(crate) server: String,
    /// The key of the player's room.
    pub(crate) room: Option<String>,
    pub(crate) is_observer: bool,
    pub(crate) is_guest: bool,
    pub(crate) is_moderator: bool,
    pub(crate) address: Option<IpAddr>,
    /// As of the last change to another field.
    pub(crate) latency_ms: u16,
    /// Of the ticket with which the player can go on at another server.
    pub(crate) ticket: Digest,
    /// Of the ticket with which they have come.
    pub(crate) spent_ticket: Option<Digest>,
    /// Of the account's password hash. The ticket is void once that has changed.
    pub(crate) password: Option<Digest>,
}

/// A room that is to be open, on whichever server.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Plan {
    /// Tells it from an earlier room of the same name.
    pub(crate) id: u32,
    pub(crate) blueprint: Blueprint<Map>,
    /// The one server that has its world, if the network cannot keep that.
    pub(crate) pinned_to: Option<String>,
    /// The maps of its rotation that are from its server's settings.
    pub(crate) configured_rotation: Vec<String>,
    /// The mods that its world is played with, and that each server must have for itself.
    #[serde(default)]
    pub(crate) mods: BTreeSet<String>,
    /// Where an operator has asked for it to go.
    pub(crate) wanted: Option<String>,
    /// Whether it has never been open. If it then fails, it is given up.
    pub(crate) is_new: bool,
    pub(crate) is_closing: bool,
}

/// A [`Destination`] that means the same on every server.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Map {
    pub(crate) name: String,
    /// Counted from the data folder, unless it lies outside.
    dir: PathBuf,
    purpose: Purpose,
    seed: Option<u64>,
    game: Option<String>,
    mode: Option<String>,
    players_max: Option<u16>,
}

/// A server's claim to a plan.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hosting {
    pub(crate) server: String,
    pub(crate) plan: u32,
    /// `None` until players can enter.
    pub(crate) info: Option<RoomInfo>,
    /// Whether the store lacks its world's last changes, so that it cannot move.
    pub(crate) is_behind: bool,
    /// Whether it is open and cannot move now, for that or any other reason.
    pub(crate) stays: bool,
    /// The plan's mods that are off, since the server lacked them when the world opened.
    #[serde(default)]
    pub(crate) missing_mods: Vec<String>,
}

/// What a server tells all others. It arrives at most once.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Note {
    Whisper {
        to: PlayerName,
        from: Option<PlayerName>,
        text: Text,
    },
    /// Chat among those who are in no room.
    Lobby {
        from: PlayerName,
        text: Text,
    },
    Everyone(Text),
    Expel {
        player: PlayerName,
        reason: Text,
    },
    Drain {
        server: String,
        is_draining: bool,
    },
    WorldDeleted(String),
}

impl Plan {
    pub(crate) fn new(env: &Env, server: &str, blueprint: Blueprint) -> Self {
        let blueprint = blueprint.with_maps(|it| Map::of(env, it));
        Self {
            id: fastrand::u32(..REMOTE_ROOM_BIT),
            pinned_to: (!blueprint.map.is_everywhere()).then(|| server.to_owned()),
            configured_rotation: if blueprint.is_main {
                env.settings().rooms.rotation.clone()
            } else {
                Vec::new()
            },
            blueprint,
            mods: BTreeSet::new(),
            wanted: None,
            is_new: false,
            is_closing: false,
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.blueprint.name
    }

    /// What other servers than its own list it under.
    pub(crate) fn remote_id(&self) -> RoomId {
        RoomId(self.id | REMOTE_ROOM_BIT)
    }
}

impl Map {
    fn of(env: &Env, Destination { name, world, purpose, players_max }: Destination) -> Self {
        let [dir, data] =
            [&world.dir, env.data().path()].map(|it| std::path::absolute(it).unwrap_or_default());
        let dir = dir.strip_prefix(data).unwrap_or(&dir).to_owned();
        Self {
            name,
            dir,
            purpose,
            seed: world.seed.map(|it| it.0),
            game: world.game,
            mode: world.mode,
            players_max,
        }
    }

    /// The name by which the network knows its world, if that is one of `worlds/`.
    pub(crate) fn world(&self) -> Option<&str> {
        self.directly_in("worlds")
    }

    /// Whether its folder means the same world on any server.
    fn is_everywhere(&self) -> bool {
        self.world().or(self.directly_in("templates")).is_some() || self.dir == Path::new("arenas")
    }

    fn directly_in(&self, folder: &str) -> Option<&str> {
        self.dir.file_name().filter(|_| self.dir.parent() == Some(Path::new(folder)))?.to_str()
    }

    /// A seed and a game are only for making a world, so they are dropped for one that `exists`.
    pub(crate) fn into_destination(self, env: &Env, exists: bool) -> Destination {
        let Self { name, dir, purpose, seed, game, mode, players_max } = self;
        let (data, dir) = (Some(env.data().path().to_owned()), env.data().path().join(dir));
        let base = if purpose == Purpose::First {
            env.first_world().clone()
        } else {
            WorldSpec::new(&dir)
        };
        let (seed, game) = if exists { (None, None) } else { (seed.map(Seed), game) };
        Destination {
            name,
            world: WorldSpec { dir, data, seed, game, mode, ..base },
            purpose,
            players_max,
        }
    }
}

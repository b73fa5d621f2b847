//! The server's own rooms, which are stored and opened again when it starts.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use loam_protocol::Text;
use loam_store::{AccountStore, DataFolder, StoreError, StoredRoom, Table};

use super::{
    Access, Blueprint, MAIN_ROOM,
    entry::{RoomEntry, room_key},
    rotation::RotationMap,
};
use crate::{
    HostError, Settings,
    destination::{Destination, Purpose},
    files::typed_path,
    lobby::{
        actor::Actor,
        env::Env,
        records::{AnyTable, RecordTable, RecordWriter, Stored},
        worlds::{SharedWorlds, TravelOptions, Worlds, is_path, is_world, unknown_world},
    },
};

pub(crate) const MAIN_ROOM_NAME: &str = "main";

pub(crate) struct SavedRooms {
    /// By [`room_key`].
    records: RecordTable<StoredRoom>,
    /// By the same key, what to tell whoever wants a room that has crashed or could not open.
    failures: BTreeMap<String, Text>,
}

impl SavedRooms {
    pub(crate) fn load(records: &RecordWriter) -> Result<Self, StoreError> {
        Ok(Self { records: records.load(Table::Rooms)?, failures: BTreeMap::new() })
    }

    pub(crate) fn main(
        &self,
        env: &Env,
        shared: &SharedWorlds,
        worlds: &mut Worlds,
    ) -> Result<Blueprint, HostError> {
        let rotation = configured_rotation(env, shared, worlds, env.settings())?;
        let (world, saved) = (env.first_world().clone(), self.records.get(MAIN_ROOM_NAME));
        let players_max =
            saved.and_then(|saved| TravelOptions::parse(&saved.destination).ok()?.1.players_max);
        let first = Destination { name: world.name(), world, purpose: Purpose::First, players_max };
        let plain = Blueprint::new(&Actor::timer(MAIN_ROOM), MAIN_ROOM_NAME.to_owned(), first);
        let mut main = Blueprint { is_main: true, rotation, ..plain };
        if let Some(saved) = saved {
            restore(env, shared, worlds, &mut main, saved);
        }
        Ok(main)
    }

    /// Those whose key `is_wanted`. A room whose world is not found is logged, and tried again at the next start.
    pub(crate) fn others(
        &mut self,
        env: &Env,
        shared: &SharedWorlds,
        worlds: &mut Worlds,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<Blueprint> {
        let (console, mut others) = (Actor::console(MAIN_ROOM), Vec::new());
        for (key, saved) in
            self.records.iter().filter(|(key, _)| *key != MAIN_ROOM_NAME && is_wanted(key))
        {
            let typed = relocated(env.data(), &saved.destination);
            let found = TravelOptions::parse(&typed).and_then(|(world, options)| {
                // A world that has gone missing is not quietly made anew.
                let is_match =
                    options.mode.as_ref().is_some_and(|mode| env.games().lineup(mode).is_some());
                let unknown = unknown_world(world);
                worlds.resolve(env, shared, &console, world, options, is_match).map_err(|cause| {
                    if cause == unknown {
                        Text::key("room-world-missing").with("world", world)
                    } else {
                        cause
                    }
                })
            });
            match found {
                Ok(destination) => {
                    let mut room = Blueprint::new(&console, saved.name.clone(), destination);
                    restore(env, shared, worlds, &mut room, saved);
                    others.push(room);
                }
                Err(cause) => {
                    tracing::error!(
                        "the room {} stays closed: {}",
                        saved.name,
                        env.translate(&cause)
                    );
                    self.failures
                        .insert(key.clone(), Text::key("room-failed").with("room", &saved.name));
                }
            }
        }
        others
    }

    /// Brings a room's record up to date, if it is one of the server's own. The main room starts on the first
    /// world with the setting's rotation, so its record has only what commands have added to that.
    pub(crate) fn update(&mut self, env: &Env, room: &RoomEntry) {
        let (access, is_main) = (room.access(), room.is_called(MAIN_ROOM_NAME));
        if !access.belongs_to_server() {
            return;
        }
        let Some(world) =
            (if is_main { Some(String::new()) } else { spell_destination(env, room) })
        else {
            return;
        };
        let limit =
            access.players_max().map(|max| format!("?max_players={max}")).unwrap_or_default();
        let is_configured = |map: &String| is_main && env.settings().rooms.rotation.contains(map);
        let saved = StoredRoom {
            name: room.name().to_owned(),
            destination: world + &limit,
            password_hash: access.password_hash(),
            allows_observers: access.observer_setting(),
            rotation: room.rotation().typed().filter(|map| !is_configured(map)).cloned().collect(),
        };
        let is_blank = saved.destination.is_empty()
            && (saved.password_hash, saved.allows_observers) == (None, None)
            && saved.rotation.is_empty();
        let key = room_key(&saved.name);
        self.failures.remove(&key);
        if is_blank {
            self.records.remove(&key);
        } else if self.records.get(&key) != Some(&saved) {
            self.records.insert(key, saved);
        }
    }

    /// As [`worlds_of_rooms`], while the server runs.
    pub(crate) fn worlds(&self) -> Vec<PathBuf> {
        worlds_by_path(self.records.values())
    }

    /// Forgets a room that has been closed on purpose.
    pub(crate) fn note_closed(&mut self, name: &str, access: &Access) {
        if access.belongs_to_server() {
            self.forget(name);
        }
    }

    /// Returns whether a record has gone. The main room's stays, since that room always opens again.
    pub(crate) fn forget(&mut self, name: &str) -> bool {
        let key = room_key(name);
        self.failures.remove(&key);
        key != MAIN_ROOM_NAME && self.records.remove(&key).is_some()
    }

    /// The room's record stays, so it opens again with the server.
    pub(crate) fn note_failed(&mut self, name: &str, access: &Access, notice: Text) {
        if access.belongs_to_server() {
            self.failures.insert(room_key(name), notice);
        }
    }

    /// Why a room that should be open is not.
    pub(crate) fn failure_of(&self, typed: &str) -> Option<Text> {
        let key = room_key(typed);
        let is_kept = key == MAIN_ROOM_NAME || self.records.contains_key(&key);
        self.failures.get(&key).filter(|_| is_kept).cloned()
    }
}

impl Stored for SavedRooms {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable)) {
        visit(&mut self.records);
    }
}

/// The worlds that a server's own rooms name by a path, whether those rooms are open or not. They may lie outside the
/// data folder, and a backup must have them all the same.
pub fn worlds_of_rooms(data: &DataFolder) -> Vec<PathBuf> {
    // Until the first start after Loam 0.1, the accounts are in the world. If they are damaged, the backup says so.
    let accounts =
        [data.accounts()].into_iter().chain(data.world().map(|it| DataFolder::at(it).accounts()));
    let rooms =
        accounts.flat_map(|it| AccountStore::open_to_read(&it)?.read::<StoredRoom>(Table::Rooms));
    worlds_by_path(&Vec::from_iter(rooms.flat_map(BTreeMap::into_values)))
}

fn worlds_by_path<'a>(rooms: impl IntoIterator<Item = &'a StoredRoom>) -> Vec<PathBuf> {
    let named = rooms.into_iter().flat_map(|room| room.rotation.iter().chain([&room.destination]));
    named.filter_map(|it| path_in(it)).filter(|it| is_world(it)).collect()
}

/// The folder that a stored destination names, if it names one by its path.
fn path_in(destination: &str) -> Option<PathBuf> {
    let (world, _) = TravelOptions::parse(destination).ok()?;
    std::path::absolute(typed_path(world).ok().filter(|_| is_path(world))?).ok()
}

/// Follows a world that was kept in the first world's folder under Loam 0.1, and has moved to the data folder.
fn relocated(data: &DataFolder, destination: &str) -> String {
    let moved = |old: &Path| {
        let inside = old.strip_prefix(std::path::absolute(data.world()?).ok()?).ok()?;
        std::path::absolute(data.path().join(inside)).ok().filter(|it| is_world(it))
    };
    match path_in(destination).filter(|it| !it.exists()).and_then(|it| moved(&it)) {
        Some(new) => {
            let options = destination.find('?').map_or("", |at| &destination[at..]);
            format!("{}{options}", new.display())
        }
        None => destination.to_owned(),
    }
}

/// The maps of `rooms.rotation`, for the main room.
pub(crate) fn configured_rotation(
    env: &Env,
    shared: &SharedWorlds,
    worlds: &mut Worlds,
    settings: &Settings,
) -> Result<Vec<RotationMap>, HostError> {
    let console = Actor::console(MAIN_ROOM);
    let parse = |typed: &String| match worlds.parse_destination(env, shared, &console, typed) {
        Ok(destination) => Ok((typed.clone(), destination)),
        Err(cause) => Err(HostError::Rotation(env.translate(&cause))),
    };
    settings.rooms.rotation.iter().map(parse).collect()
}

fn restore(
    env: &Env,
    shared: &SharedWorlds,
    worlds: &mut Worlds,
    room: &mut Blueprint,
    saved: &StoredRoom,
) {
    room.access.restore(saved.password_hash, saved.allows_observers);
    for typed in saved.rotation.iter().map(|it| relocated(env.data(), it)) {
        match worlds.parse_destination(env, shared, &Actor::console(MAIN_ROOM), &typed) {
            Ok(destination) => room.rotation.push((typed, destination)),
            Err(cause) => {
                tracing::warn!("the room {} skips a map: {}", saved.name, env.translate(&cause));
                room.missing_maps.push(typed);
            }
        }
    }
}

/// What the console would type to reach the room's world. `None` until the room has one.
fn spell_destination(env: &Env, room: &RoomEntry) -> Option<String> {
    let Destination { name, world, purpose, .. } = room.destination();
    let is_by_name = room.is_arena()
        || *purpose == Purpose::Template
        || world.dir == env.worlds_dir().join(name);
    let place = if is_by_name {
        name.clone()
    } else {
        std::path::absolute(&world.dir).ok()?.display().to_string()
    };
    Some(format!("{place}?mode={}", room.world()?.mode))
}

//! From what was typed or chosen to a folder. A player's text never becomes a path.

use std::path::{Path, PathBuf};

use loam_jobs::{Mailbox, Priority};
use loam_protocol::{PlayerName, Privileges, ROOM_NAME_CHARS_MAX, Text, clean_line};
use loam_store::{Seed, Store};

use super::{Lobby, hall::Hall, records::OwnedWorld};
use crate::{
    WorldSpec,
    destination::{Destination, Purpose, is_same_folder},
    files::typed_path,
    messages::Requester,
};

/// Of the server's templates, so many are offered in the lobby.
const LISTED_TEMPLATES_MAX: usize = 256;

/// What the folder of a world that a player has made begins with.
pub(super) const PLAYERS_WORLD_PREFIX: &str = "player-";

/// What follows the `?` of a destination.
#[derive(Clone, Default)]
pub(super) struct Options {
    pub(super) mode: Option<String>,
    pub(super) seed: Option<Seed>,
    pub(super) players_max: Option<u16>,
}

impl Options {
    /// `WORLD?KEY=VALUE`, with `&` or `?` between further options.
    pub(super) fn parse(typed: &str) -> Result<(&str, Self), Text> {
        let (world, rest) = typed.split_once('?').unwrap_or((typed, ""));
        if let Some(word) = world.split_whitespace().skip(1).find(|word| word.contains('=')) {
            return Err(Text::key("travel-bad-option").with("word", word));
        }
        let mut options = Self::default();
        for option in rest.split(['?', '&']).map(str::trim).filter(|it| !it.is_empty()) {
            let fault = || Text::key("travel-bad-option").with("word", option);
            let (key, value) =
                option.split_once('=').filter(|(_, it)| !it.trim().is_empty()).ok_or_else(fault)?;
            let is_repeated = match key.trim().to_lowercase().as_str() {
                "mode" => options.mode.replace(value.trim().to_owned()).is_some(),
                "seed" => options.seed.replace(value.parse().map_err(|_| fault())?).is_some(),
                "max_players" => {
                    let count = value.trim().parse().ok().filter(|&count| count > 0);
                    options.players_max.replace(count.ok_or_else(fault)?).is_some()
                }
                _ => return Err(fault()),
            };
            if is_repeated {
                return Err(fault());
            }
        }
        Ok((world.trim(), options))
    }
}

fn is_world(dir: &Path) -> bool {
    dir.join("world.toml").exists()
}

/// The names of the worlds in a folder.
pub(super) fn worlds_in(dir: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let names = entries
        .filter(|it| is_world(&it.path()))
        .filter_map(|it| it.file_name().into_string().ok());
    names.collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// Looks through the folder for it, so whatever `name` holds, no other path is touched.
fn find_in(dir: &Path, name: &str) -> Option<String> {
    let alike: Vec<_> =
        worlds_in(dir).filter(|it| it.to_lowercase() == name.to_lowercase()).collect();
    alike.iter().find(|it| *it == name).or(alike.first()).cloned()
}

impl Lobby {
    /// For `travel`: a world that does not exist is made only if a seed or a mode is given, so that
    /// a slip of the finger leaves everyone where they were.
    pub(super) fn understand(
        &mut self,
        requester: Requester,
        typed: &str,
    ) -> Result<Destination, Text> {
        let (world, options) = Options::parse(typed)?;
        let may_create = options.mode.is_some() || options.seed.is_some();
        self.resolve(requester, world, options, may_create)
    }

    pub(super) fn resolve(
        &mut self,
        requester: Requester,
        world: &str,
        options: Options,
        may_create: bool,
    ) -> Result<Destination, Text> {
        let Options { mode, seed, players_max } = options;
        let mode = mode.map(|mode| self.known_mode(&mode)).transpose()?;
        let (name, dir, purpose) = match self.find(requester, world)? {
            Some(found) => found,
            None if may_create => self.place_for(requester, world, mode.as_deref())?,
            None => return Err(Text::key("travel-unknown").with("world", clean_line(world, 200))),
        };
        Ok(Destination {
            name,
            world: WorldSpec { seed, mode, ..WorldSpec::new(dir) },
            purpose,
            players_max,
        })
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = String> {
        worlds_in(&self.data.path().join("templates")).take(LISTED_TEMPLATES_MAX)
    }

    /// Each with its folder's name.
    pub(super) fn worlds_of<'a>(
        &'a self,
        owner: &'a PlayerName,
    ) -> impl Iterator<Item = (&'a String, &'a str)> {
        let own = self.records.worlds.iter().filter(move |(_, world)| world.owner == *owner);
        own.map(|(folder, world)| (folder, world.label.as_str()))
    }

    /// Whether the requester made the room's world, or is a moderator. A room passes from hand to hand; its world does not.
    pub(super) fn owns_world(&self, requester: Requester, hall: &Hall) -> bool {
        self.privileges(requester).intersects(Privileges::MODERATE | Privileges::SERVER)
            || self
                .own_world_dirs(requester)
                .iter()
                .any(|dir| is_same_folder(dir, &hall.destination.world.dir))
    }

    pub(super) fn own_world_dirs(&self, requester: Requester) -> Vec<PathBuf> {
        let Ok((_, member)) = self.player(requester) else { return Vec::new() };
        let folders = self
            .worlds_of(&member.name)
            .map(|(folder, _)| self.data.path().join("worlds").join(folder));
        folders.collect()
    }

    /// Words that lead the console back to where the room is.
    pub(super) fn spell(&self, hall: &Hall) -> Option<String> {
        let Destination { name, world, purpose, .. } = &hall.destination;
        let is_by_name = hall.is_arena
            || *purpose == Purpose::Template
            || world.dir == self.data.path().join("worlds").join(name);
        let place = if is_by_name {
            name.clone()
        } else {
            std::path::absolute(&world.dir).ok()?.display().to_string()
        };
        Some(format!("{place}?mode={}", hall.mode.as_ref()?))
    }

    /// Only a player's own world can be deleted this way, and only while no room has it.
    pub(super) fn delete_world(&mut self, requester: Requester, label: &str) -> Result<(), Text> {
        let unknown = || Text::key("world-not-yours").with("world", label);
        let folder = self.own_folder(requester, label).or_else(|| {
            let may_delete_any = self.privileges(requester).contains(Privileges::SERVER);
            self.records.worlds.keys().find(|it| may_delete_any && *it == label).cloned()
        });
        let folder = folder.ok_or_else(unknown)?;
        let dir = self.data.path().join("worlds").join(&folder);
        let is_wanted = |hall: &Hall| {
            let places = [&hall.destination]
                .into_iter()
                .chain(&hall.next)
                .chain(hall.rotation.iter().map(|(_, it)| it));
            hall.traveller.is_some()
                && hall.owner.is_some()
                && self.check_manages(requester, hall.id).is_ok()
                || places.into_iter().any(|it| is_same_folder(&it.world.dir, &dir))
        };
        if self.halls.values().any(is_wanted) || Store::is_in_use(&dir) {
            return Err(Text::key("world-in-use").with("world", label));
        }
        tracing::info!("deleting the world {}", dir.display());
        self.records.worlds.remove(&folder);
        let delete = move || match std::fs::remove_dir_all(&dir) {
            Err(cause) if dir.exists() => tracing::error!("{}: {cause}", dir.display()),
            _ => {}
        };
        if let Some(ticket) =
            Mailbox::new(1).submit(&self.records.writer, Priority::Background, delete)
        {
            ticket.detach();
        }
        Ok(())
    }

    fn known_mode(&self, typed: &str) -> Result<String, Text> {
        let modes = self.services.games.modes();
        let found = modes.iter().find(|mode| mode.eq_ignore_ascii_case(typed));
        let unknown = || {
            Text::key("command-bad-choice")
                .with("word", clean_line(typed, 200))
                .with("choices", modes.join(", "))
        };
        found.map(|&mode| mode.to_owned()).ok_or_else(unknown)
    }

    fn own_folder(&self, requester: Requester, label: &str) -> Option<String> {
        let mut own = self.worlds_of(&self.player(requester).ok()?.1.name);
        own.find(|(_, it)| it.to_lowercase() == label.to_lowercase())
            .map(|(folder, _)| folder.clone())
    }

    fn find(
        &self,
        requester: Requester,
        world: &str,
    ) -> Result<Option<(String, PathBuf, Purpose)>, Text> {
        let (worlds, templates) =
            (self.data.path().join("worlds"), self.data.path().join("templates"));
        let is_operator = self.privileges(requester).contains(Privileges::SERVER);
        let stored = |folder: String| {
            let label =
                self.records.worlds.get(&folder).map_or(folder.clone(), |it| it.label.clone());
            // A player's world is noted down before it is first opened.
            let is_new = !worlds.join(&folder).exists();
            (label, worlds.join(folder), if is_new { Purpose::New } else { Purpose::Existing })
        };
        let first = || {
            let name = self.first_world.name();
            (name.to_lowercase() == world.to_lowercase())
                .then(|| (name, self.first_world.dir.clone(), Purpose::Existing))
        };
        let by_operator =
            || find_in(&worlds, world).map(stored).or_else(first).filter(|_| is_operator);
        let template = || {
            find_in(&templates, world).map(|it| (it.clone(), templates.join(it), Purpose::Template))
        };
        Ok(match world {
            "" => return Err(Text::key("command-missing").with("argument", "WORLD")),
            _ if requester == Requester::Console && is_path(world) => {
                let spec = WorldSpec::new(typed_path(world)?);
                is_world(&spec.dir).then(|| (spec.name(), spec.dir, Purpose::Existing))
            }
            _ => {
                self.own_folder(requester, world).map(stored).or_else(by_operator).or_else(template)
            }
        })
    }

    fn place_for(
        &mut self,
        requester: Requester,
        world: &str,
        mode: Option<&str>,
    ) -> Result<(String, PathBuf, Purpose), Text> {
        let label = clean_line(&world.replace('?', ""), ROOM_NAME_CHARS_MAX);
        let games = &self.services.games;
        if mode.or(games.modes().first().copied()).is_some_and(|mode| games.lineup(mode).is_some())
        {
            // Nothing is ever stored there, but it can hold packs.
            return Ok((label, self.data.path().join("arenas"), Purpose::New));
        }
        let Ok((_, maker)) = self.player(requester) else {
            let is_plain =
                world == label && world.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c));
            let spec = WorldSpec::new(match requester {
                Requester::Console if is_path(world) => typed_path(world)?,
                _ if is_plain => self.data.path().join("worlds").join(world),
                _ => return Err(Text::key("travel-bad-name").with("world", label)),
            });
            return Ok((spec.name(), spec.dir, Purpose::New));
        };
        let (limits, owner) = (&self.settings().rooms, maker.name.clone());
        let is_limited = !maker.privileges.contains(Privileges::SERVER);
        if label.is_empty() || self.own_folder(requester, &label).is_some() {
            return Err(Text::key("world-name-taken").with("world", label));
        } else if is_limited
            && self.worlds_of(&owner).count() >= limits.worlds_per_player_max as usize
        {
            return Err(Text::key("world-too-many-own").with("max", limits.worlds_per_player_max));
        } else if is_limited && self.records.worlds.len() >= limits.worlds_max as usize {
            return Err(Text::key("world-too-many"));
        }
        let folder = format!("{PLAYERS_WORLD_PREFIX}{:016x}", Seed::random().0);
        self.records.worlds.insert(folder.clone(), OwnedWorld { owner, label: label.clone() });
        Ok((label, self.data.path().join("worlds").join(folder), Purpose::New))
    }

    /// For a room whose maker chose no map.
    pub(super) fn new_map(
        &mut self,
        requester: Requester,
        label: &str,
        options: Options,
    ) -> Result<Destination, Text> {
        let mode = options.mode.map(|mode| self.known_mode(&mode)).transpose()?;
        let (name, dir, purpose) = self.place_for(requester, label, mode.as_deref())?;
        let world = WorldSpec { seed: options.seed, mode, ..WorldSpec::new(dir) };
        Ok(Destination { name, world, purpose, players_max: options.players_max })
    }
}

pub(super) fn is_path(word: &str) -> bool {
    word.contains(std::path::is_separator)
}

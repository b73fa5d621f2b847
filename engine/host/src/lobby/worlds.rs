//! The worlds that players have made, and the way from what was typed or chosen to a folder. A player's
//! text never becomes a path.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use loam_cluster::WorldEntry;
use loam_protocol::{PlayerName, ROOM_NAME_CHARS_MAX, Text, clean_line};
use loam_store::{OwnedWorld, Seed, Store, StoreError, Table};

use super::{
    actor::Actor,
    env::Env,
    records::{AnyTable, RecordTable, RecordWriter, Stored},
};
use crate::{
    WorldSpec,
    destination::{Destination, Purpose, is_same_folder},
    files::typed_path,
};

/// Of the server's templates, so many are offered in the lobby.
const LISTED_TEMPLATES_MAX: usize = 256;
/// A template whose own folder was there before is noticed within this time.
const TEMPLATE_LISTING_AGE_MAX: Duration = Duration::from_secs(5);

/// What the folder of a world that a player has made begins with.
pub(crate) const PLAYERS_WORLD_PREFIX: &str = "player-";

pub(crate) struct Worlds {
    /// The worlds that players own, by folder.
    owned: RecordTable<OwnedWorld>,
    templates: RefCell<Option<TemplateListing>>,
}

/// The network's worlds by folder, of which this server may have no copy. A world whose entry cannot be
/// read has `None`: it still exists, so that it is not made anew, and can be deleted.
pub(crate) type SharedWorlds = BTreeMap<String, Option<WorldEntry>>;

/// Everybody who joins is offered the templates, so their folder is not read each time.
struct TemplateListing {
    names: Vec<String>,
    listed_at: Duration,
    folder_changed_at: Option<SystemTime>,
}

/// A world's name for players, its folder, and what becomes of that.
type Found = (String, PathBuf, Purpose);

/// What follows the `?` of a destination.
#[derive(Clone, Default)]
pub(crate) struct TravelOptions {
    pub(crate) mode: Option<String>,
    pub(crate) seed: Option<Seed>,
    pub(crate) players_max: Option<u16>,
}

impl TravelOptions {
    /// `WORLD?KEY=VALUE`, with `&` or `?` between further options.
    pub(crate) fn parse(typed: &str) -> Result<(&str, Self), Text> {
        let (world, rest) = typed.split_once('?').unwrap_or((typed, ""));
        if let Some(word) = world.split_whitespace().skip(1).find(|word| word.contains('=')) {
            return Err(Text::key("travel-bad-option").with("word", word));
        }
        let mut options = Self::default();
        for option in rest.split(['?', '&']).map(str::trim).filter(|it| !it.is_empty()) {
            let error = || Text::key("travel-bad-option").with("word", option);
            let (key, value) =
                option.split_once('=').filter(|(_, it)| !it.trim().is_empty()).ok_or_else(error)?;
            let is_repeated = match key.trim().to_lowercase().as_str() {
                "mode" => options.mode.replace(value.trim().to_owned()).is_some(),
                "seed" => options.seed.replace(value.parse().map_err(|_| error())?).is_some(),
                "max_players" => {
                    let count = value.trim().parse().ok().filter(|&count| count > 0);
                    options.players_max.replace(count.ok_or_else(error)?).is_some()
                }
                _ => return Err(error()),
            };
            if is_repeated {
                return Err(error());
            }
        }
        Ok((world.trim(), options))
    }

    /// Spells the mode as the game does, and fails if the game has no such mode.
    fn with_known_mode(mut self, env: &Env) -> Result<Self, Text> {
        if let Some(typed) = &mut self.mode {
            let modes = env.games().modes();
            let Some(&known) = modes.iter().find(|mode| mode.eq_ignore_ascii_case(typed)) else {
                return Err(Text::key("command-bad-choice")
                    .with("word", clean_line(typed, 200))
                    .with("choices", modes.join(", ")));
            };
            known.clone_into(typed);
        }
        Ok(self)
    }

    fn into_destination(self, env: &Env, (name, dir, purpose): Found) -> Destination {
        let Self { mode, seed, players_max } = self;
        let is_match = mode.as_deref().is_some_and(|mode| env.games().lineup(mode).is_some());
        let is_new = purpose == Purpose::New && !is_match && !dir.join("world.toml").exists();
        let (game, data) =
            (env.game().filter(|_| is_new).map(str::to_owned), Some(env.data().path().to_owned()));
        Destination {
            name,
            world: WorldSpec {
                seed,
                mode,
                game,
                data,
                is_single_player: env.first_world().is_single_player,
                ..WorldSpec::new(dir)
            },
            purpose,
            players_max,
        }
    }
}

impl Worlds {
    pub(crate) fn load(records: &RecordWriter) -> Result<Self, StoreError> {
        Ok(Self { owned: records.load(Table::Worlds)?, templates: RefCell::default() })
    }

    /// The first `count` folders of stored worlds, in order.
    pub(crate) fn stored(&self, env: &Env, shared: &SharedWorlds, count: usize) -> Vec<String> {
        let dir = env.worlds_dir();
        let all = BTreeSet::from_iter(
            worlds_in(&dir, |_| true).take(count).chain(shared.keys().take(count).cloned()),
        );
        all.into_iter().take(count).collect()
    }

    pub(crate) fn templates(&self, env: &Env) -> Vec<String> {
        let (dir, mut listing) = (env.templates_dir(), self.templates.borrow_mut());
        let folder_changed_at = dir.metadata().and_then(|it| it.modified()).ok();
        listing.take_if(|it| {
            it.folder_changed_at != folder_changed_at
                || env.now() > it.listed_at + TEMPLATE_LISTING_AGE_MAX
        });
        let list = || TemplateListing {
            names: worlds_in(&dir, |_| true).take(LISTED_TEMPLATES_MAX).collect(),
            listed_at: env.now(),
            folder_changed_at,
        };
        listing.get_or_insert_with(list).names.clone()
    }

    /// Reads `WORLD?OPTIONS`. A world that does not exist is made only if a seed or a mode is given, so
    /// that a slip of the finger leaves everyone where they were.
    pub(crate) fn parse_destination(
        &mut self,
        env: &Env,
        shared: &SharedWorlds,
        actor: &Actor,
        typed: &str,
    ) -> Result<Destination, Text> {
        let (world, options) = TravelOptions::parse(typed)?;
        let may_create = options.mode.is_some() || options.seed.is_some();
        self.resolve(env, shared, actor, world, options, may_create)
    }

    pub(crate) fn resolve(
        &mut self,
        env: &Env,
        shared: &SharedWorlds,
        actor: &Actor,
        world: &str,
        options: TravelOptions,
        may_create: bool,
    ) -> Result<Destination, Text> {
        let options = options.with_known_mode(env)?;
        let found = match self.find(env, shared, actor, world)? {
            Some(found) => found,
            None if may_create => self.allocate(env, actor, world, options.mode.as_deref())?,
            None => return Err(unknown_world(world)),
        };
        Ok(options.into_destination(env, found))
    }

    /// A new world, for a room whose maker chose no map.
    pub(crate) fn create(
        &mut self,
        env: &Env,
        actor: &Actor,
        label: &str,
        options: TravelOptions,
    ) -> Result<Destination, Text> {
        let options = options.with_known_mode(env)?;
        let found = self.allocate(env, actor, label, options.mode.as_deref())?;
        Ok(options.into_destination(env, found))
    }

    pub(crate) fn in_folder(&self, folder: &str) -> Option<&OwnedWorld> {
        self.owned.get(folder)
    }

    /// The folders of all players' worlds.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &String> {
        self.owned.keys()
    }

    /// The folder and the label of each world that a player has made.
    pub(crate) fn owned_by<'a>(
        &'a self,
        owner: &'a PlayerName,
    ) -> impl Iterator<Item = (&'a String, &'a str)> {
        let own = self.owned.iter().filter(move |(_, world)| world.owner == *owner);
        own.map(|(folder, world)| (folder, world.label.as_str()))
    }

    pub(crate) fn own_dirs(&self, env: &Env, actor: &Actor) -> Vec<PathBuf> {
        let own = actor.name().into_iter().flat_map(|name| self.owned_by(name));
        own.map(|(folder, _)| env.worlds_dir().join(folder)).collect()
    }

    /// Whether the actor has made that world, or is staff. A room passes from hand to hand; its world does not.
    pub(crate) fn is_owner(&self, env: &Env, actor: &Actor, destination: &Destination) -> bool {
        actor.is_staff()
            || self
                .own_dirs(env, actor)
                .iter()
                .any(|dir| is_same_folder(dir, &destination.world.dir))
    }

    pub(crate) fn transfer(&mut self, from: &PlayerName, to: &PlayerName) {
        for folder in Vec::from_iter(self.owned_by(from).map(|(folder, _)| folder.clone())) {
            if let Some(world) = self.owned.edit(&folder) {
                world.owner = to.clone();
            }
        }
    }

    /// Deletes a world that a player has made, unless a room `is_using` its folder. Returns that folder.
    pub(crate) fn delete(
        &mut self,
        env: &Env,
        shared: &SharedWorlds,
        records: &RecordWriter,
        actor: &Actor,
        label: &str,
        is_using: impl Fn(&Path) -> bool,
    ) -> Result<String, Text> {
        // In a network, removing a folder does not delete its world, so the console can delete any.
        let for_console = shared.keys().filter(|_| actor.is_console());
        let by_folder = || {
            self.owned
                .keys()
                .chain(for_console)
                .find(|folder| actor.is_operator() && *folder == label)
                .cloned()
        };
        let folder = self.own_folder(actor, label).or_else(by_folder);
        let unknown =
            if shared.is_empty() { "world-not-yours" } else { "world-not-yours-in-network" };
        let folder = folder.ok_or_else(|| Text::key(unknown).with("world", label))?;
        let dir = env.worlds_dir().join(&folder);
        if is_using(&dir) || Store::is_in_use(&dir) {
            return Err(Text::key("world-in-use").with("world", label));
        }
        tracing::info!("deleting the world {}", dir.display());
        self.owned.remove(&folder);
        let (cluster, world) = (env.settings().cluster().cloned(), folder.clone());
        records.run_in_background(move || {
            let deleted = match cluster {
                Some(cluster) => cluster
                    .discard(&world)
                    .and_then(|()| cluster.delete_world(&world))
                    .map_err(|it| it.to_string()),
                None if dir.exists() => std::fs::remove_dir_all(&dir).map_err(|it| it.to_string()),
                None => Ok(()),
            };
            if let Err(cause) = deleted {
                tracing::error!("{}: {cause}", dir.display());
            }
        });
        Ok(folder)
    }

    fn own_folder(&self, actor: &Actor, label: &str) -> Option<String> {
        let mut own = self.owned_by(actor.name()?);
        own.find(|(_, other)| other.to_lowercase() == label.to_lowercase())
            .map(|(folder, _)| folder.clone())
    }

    fn find(
        &self,
        env: &Env,
        shared: &SharedWorlds,
        actor: &Actor,
        world: &str,
    ) -> Result<Option<Found>, Text> {
        let (worlds, templates) = (env.worlds_dir(), env.templates_dir());
        let stored = |folder: String| {
            let label = self.owned.get(&folder).map_or(folder.clone(), |world| world.label.clone());
            // A player's world is recorded before it is first opened.
            let is_new = !worlds.join(&folder).exists() && !shared.contains_key(&folder);
            (label, worlds.join(folder), if is_new { Purpose::New } else { Purpose::Existing })
        };
        let first = || {
            let name = env.first_world().name();
            (name.to_lowercase() == world.to_lowercase())
                .then(|| (name, env.first_world().dir.clone(), Purpose::Existing))
        };
        let in_network = || {
            let exact = shared.get_key_value(world).map(|(folder, _)| folder);
            exact
                .or_else(|| shared.keys().find(|it| it.to_lowercase() == world.to_lowercase()))
                .cloned()
        };
        let by_operator = || {
            in_network()
                .or_else(|| find_in(&worlds, world))
                .or_else(|| self.owned.contains_key(world).then(|| world.to_owned()))
                .map(stored)
                .or_else(first)
                .filter(|_| actor.is_operator())
        };
        let template = || {
            find_in(&templates, world)
                .map(|name| (name.clone(), templates.join(name), Purpose::Template))
        };
        Ok(match world {
            "" => return Err(Text::key("command-missing").with("argument", "WORLD")),
            _ if actor.is_console() && is_path(world) => {
                let spec = WorldSpec::new(typed_path(world)?);
                is_world(&spec.dir).then(|| (spec.name(), spec.dir, Purpose::Existing))
            }
            _ => self.own_folder(actor, world).map(stored).or_else(by_operator).or_else(template),
        })
    }

    /// Chooses the folder of a new world.
    fn allocate(
        &mut self,
        env: &Env,
        actor: &Actor,
        world: &str,
        mode: Option<&str>,
    ) -> Result<Found, Text> {
        let label = clean_line(&world.replace('?', ""), ROOM_NAME_CHARS_MAX);
        let games = env.games();
        if mode.or(games.modes().first().copied()).is_some_and(|mode| games.lineup(mode).is_some())
        {
            // Nothing is ever stored in an arena's folder, but it can hold packs.
            return Ok((label, env.data().path().join("arenas"), Purpose::New));
        }
        let Some(owner) = actor.name() else {
            let is_plain =
                world == label && world.chars().all(|c| c.is_alphanumeric() || "-_ ".contains(c));
            let spec = WorldSpec::new(if actor.is_console() && is_path(world) {
                typed_path(world)?
            } else if is_plain {
                env.worlds_dir().join(world)
            } else {
                return Err(Text::key("travel-bad-name").with("world", label));
            });
            return Ok((spec.name(), spec.dir, Purpose::New));
        };
        let (limits, is_limited) = (&env.settings().rooms, !actor.is_operator());
        if label.is_empty() || self.own_folder(actor, &label).is_some() {
            return Err(Text::key("world-name-taken").with("world", label));
        }
        if is_limited && self.owned_by(owner).count() >= limits.worlds_per_player_max as usize {
            return Err(Text::key("world-too-many-own").with("max", limits.worlds_per_player_max));
        }
        if is_limited && self.owned.len() >= limits.worlds_max as usize {
            return Err(Text::key("world-too-many"));
        }
        let folder = format!("{PLAYERS_WORLD_PREFIX}{:016x}", Seed::random().0);
        self.owned
            .insert(folder.clone(), OwnedWorld { owner: owner.clone(), label: label.clone() });
        Ok((label, env.worlds_dir().join(folder), Purpose::New))
    }
}

impl Stored for Worlds {
    fn visit_tables(&mut self, visit: &mut dyn FnMut(&mut dyn AnyTable)) {
        visit(&mut self.owned);
    }
}

pub(crate) fn unknown_world(world: &str) -> Text {
    Text::key("travel-unknown").with("world", clean_line(world, 200))
}

pub(crate) fn is_path(word: &str) -> bool {
    word.contains(std::path::is_separator)
}

pub(crate) fn is_world(dir: &Path) -> bool {
    dir.join("world.toml").exists()
}

/// The wanted names of worlds in a folder, in order. Each costs a look at the disk only once it is taken.
fn worlds_in(dir: &Path, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = String> {
    let entries = std::fs::read_dir(dir).into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names = Vec::from_iter(names.filter(|name| is_wanted(name)));
    names.sort_unstable();
    names.into_iter().filter(|name| is_world(&dir.join(name)))
}

/// Looks through the folder for the world, so whatever `name` holds, no other path is touched.
fn find_in(dir: &Path, name: &str) -> Option<String> {
    let wanted = name.to_lowercase();
    let alike = Vec::from_iter(worlds_in(dir, |it| it.to_lowercase() == wanted));
    alike.iter().find(|it| *it == name).or(alike.first()).cloned()
}

//! From a folder to a world that is ready to tick.

use std::{path::PathBuf, sync::Arc};

use glam::DVec3;
use loam_mapgen::{Generator, Terrain};
use loam_physics::Look;
use loam_protocol::PlayerName;
use loam_sim::{
    Estate, Game, GameFactory, GamePlaces, NamedGame, Opening, Overlay, ProtectedRegion, Registry,
    Rows, Sim, SpawnPoint, WorldState,
};
use loam_store::{Seed, Store, StoreError, WorldConfig};
use loam_voxel::NameTable;

use crate::{HostError, Settings, land::Land, server_mods, workers::Workers};

/// A world to open, or to make if its folder has none. What is left out takes the world's own
/// value, or else the default; what is given must agree with a world that exists.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldSpec {
    pub dir: PathBuf,
    /// What players call it, if not by its folder's name.
    pub label: Option<String>,
    pub seed: Option<Seed>,
    /// The name or folder of the game, if it is not the program's own.
    pub game: Option<String>,
    /// The server's data folder, in which that is looked for first.
    pub data: Option<PathBuf>,
    /// The exception: a world can be opened in another mode than its own.
    pub mode: Option<String>,
    pub terrain: Option<Terrain>,
    /// Stone, water and air, with no caves or dressing.
    pub terrain_only: bool,
    /// See [`Opening::is_single_player`].
    pub is_single_player: bool,
    /// The difficulty and the rules with which a new world begins.
    pub rules: loam_sim::GameRules,
    /// How many nodes each way from its spawn point a new world is protected, unless it names a game.
    pub spawn_protection: u16,
}

/// All of a world that can be made ready away from the thread that will run it.
pub(crate) struct Opened {
    pub(crate) dir: PathBuf,
    pub(crate) mode: String,
    pub(crate) store: Arc<Store>,
    pub(crate) registry: Registry,
    /// The world's state as it is stored.
    pub(crate) state: WorldState,
    /// The server's data folder.
    pub(crate) data: Option<PathBuf>,
    game: Loaded,
    estates: Vec<Estate>,
    spawn: SpawnPoint,
    /// The stored rows, with any that a new world begins with.
    rows: Rows,
}

/// What is loaded only once for each opening. The factory's own game is made again on the room's thread.
enum Loaded {
    Nothing,
    Game(Box<dyn Game + Send>),
    Mods(Box<dyn Overlay>),
}

impl Opened {
    /// Makes the game, on the thread that will run it.
    pub(crate) fn start(
        self,
        games: &dyn GameFactory,
        workers: &Arc<Workers>,
        settings: &Settings,
    ) -> Result<(Sim, Land), HostError> {
        let Self { dir, data, mode, store, mut registry, mut state, game, estates, spawn, rows } =
            self;
        let places = GamePlaces::new(&dir, data.as_deref());
        let make = || games.make_in(&mode, places).map_err(HostError::Game);
        let game = match game {
            Loaded::Nothing => make()?,
            Loaded::Game(game) => game,
            Loaded::Mods(overlay) => overlay.lay_over(make()?),
        };
        let land = Land::new(Arc::clone(&store), &registry, &state, Arc::clone(workers), settings);
        state.spawn.get_or_insert(spawn);
        state.rows = rows;
        // A match has no mods, and a tool has no server whose mods could be missing.
        if let Some(data) = &data
            && settings.data.is_some()
            && games.lineup(&mode).is_none()
        {
            let cluster = settings.cluster().map(|it| &**it);
            let warning = server_mods::note(&mut state.storage, &dir, data, cluster);
            registry.warnings.splice(..0, warning);
        }
        let mut sim = Sim::new(game, registry, state);
        sim.set_block_source(Box::new(move |site| {
            // Damage is reported when the block is wanted in the usual way.
            let stored = store.read_block(site).ok()?.filter(|it| it.is_generated)?;
            Some((stored.block, stored.extras))
        }));
        for estate in estates {
            sim.world.claims.load(estate);
        }
        Ok((sim, land))
    }
}

impl WorldSpec {
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            label: None,
            seed: None,
            game: None,
            data: None,
            mode: None,
            terrain: None,
            terrain_only: false,
            is_single_player: false,
            rules: loam_sim::GameRules::default(),
            spawn_protection: 0,
        }
    }

    pub(crate) fn name(&self) -> String {
        if let Some(label) = &self.label {
            // These characters would separate a destination from its options.
            return label.replace(['?', '&', '='], "");
        }
        let dir = std::path::absolute(&self.dir).unwrap_or_default();
        dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Finds what would keep the world from opening, short of damage to its map or a fault in a named game's
    /// code, and writes nothing.
    pub fn check(&self, games: &dyn GameFactory) -> Result<(), HostError> {
        let (config, mode) = self.config(games)?;
        if self.find_game(games, &config)?.is_none() {
            let game = games.make_in(&mode, self.places()).map_err(HostError::Game)?;
            self.prepare(&*game, &config, &NameTable::default())?;
        }
        if Store::is_in_use(&self.dir) {
            Err(StoreError::InUse(self.dir.clone()).into())
        } else {
            Ok(())
        }
    }

    /// Opens the world for writing, whatever its mode. All checks run before anything is written.
    pub(crate) fn open(&self, games: &dyn GameFactory) -> Result<Opened, HostError> {
        let (config, mode) = self.config(games)?;
        self.open_with(games, &mode, &config.clone(), || {
            Ok(Arc::new(Store::open(&self.dir, config)?))
        })
    }

    /// `store` is called only once the game's content has been found sound.
    pub(crate) fn open_with(
        &self,
        games: &dyn GameFactory,
        mode: &str,
        config: &WorldConfig,
        store: impl FnOnce() -> Result<Arc<Store>, HostError>,
    ) -> Result<Opened, HostError> {
        let (store, mut state, (registry, game)) = match self.find_game(games, config)? {
            Some(named) => self.load_once(config, mode, store, |opening, _| {
                let game = named.load(opening).map_err(HostError::Game)?;
                Ok((self.prepare(&*game, config, &opening.state.names)?, Loaded::Game(game)))
            })?,
            None => {
                let game = games.make_in(mode, self.places()).map_err(HostError::Game)?;
                let mut registry = self.prepare(&*game, config, &NameTable::default())?;
                let mods = games.lineup(mode).is_none().then(|| games.find_mods(self.places()));
                match mods.transpose().map_err(HostError::Game)?.flatten() {
                    Some(mods) => self.load_once(config, mode, store, |opening, stored| {
                        let players =
                            stored.map(|it| player_names(it, opening)).unwrap_or_default();
                        let mut opening = *opening;
                        opening.players = &players;
                        let (registry, overlay) = Registry::with_mods(&*game, &*mods, &opening)?;
                        Ok((self.add_generators(registry, config)?, Loaded::Mods(overlay)))
                    })?,
                    None => {
                        let store = store()?;
                        let state = store.read_state()?;
                        if state.names != NameTable::default()
                            && state.names != registry.nodes.names()
                        {
                            registry = self.prepare(&*game, config, &state.names)?;
                        }
                        (store, state, (registry, Loaded::Nothing))
                    }
                }
            }
        };
        let mut rows = state.rows.clone();
        if state.spawn.is_none() && self.rules != loam_sim::GameRules::default() {
            state.rules = self.rules.clone();
        }
        if state.spawn.is_none()
            && state.names == NameTable::default()
            && self.spawn_protection > 0
            && config.game.is_none()
            && !store.is_throwaway()
        {
            ProtectedRegion::peaceful_spawn(self.spawn_protection).store_in(&mut rows);
        }
        let spawn = state.spawn.unwrap_or_else(|| {
            let spawn = registry.chunk_generator(0).spawn();
            SpawnPoint {
                // A void has no ground.
                position: Some(spawn.feet)
                    .filter(|it| it.is_in_world())
                    .unwrap_or_default()
                    .centre()
                    - DVec3::Y * 0.5,
                look: Look::new(spawn.yaw, 0.0),
            }
        });
        Ok(Opened {
            dir: self.dir.clone(),
            data: self.data.clone(),
            mode: mode.to_owned(),
            estates: store.read_estates()?,
            store,
            registry,
            state,
            game,
            spawn,
            rows,
        })
    }

    /// The game that the world names, if it names one.
    pub fn find_game(
        &self,
        games: &dyn GameFactory,
        config: &WorldConfig,
    ) -> Result<Option<Box<dyn NamedGame>>, HostError> {
        config.game.as_deref().map(|name| self.game_named(games, name)).transpose()
    }

    fn game_named(
        &self,
        games: &dyn GameFactory,
        name: &str,
    ) -> Result<Box<dyn NamedGame>, HostError> {
        games.find_game(name, self.places()).map_err(HostError::Game)
    }

    fn places(&self) -> GamePlaces<'_> {
        GamePlaces::new(&self.dir, self.data.as_deref())
    }

    /// Runs `load` with the world's state and, unless it is new, its store. Code that fails to load must leave no new world behind.
    fn load_once<T>(
        &self,
        config: &WorldConfig,
        mode: &str,
        store: impl FnOnce() -> Result<Arc<Store>, HostError>,
        load: impl FnOnce(&Opening, Option<&Store>) -> Result<T, HostError>,
    ) -> Result<(Arc<Store>, WorldState, T), HostError> {
        let load = |state: &WorldState, stored: Option<&Store>| {
            let mut opening = Opening::new(mode, config.seed.0, state);
            opening.is_single_player = self.is_single_player;
            load(&opening, stored)
        };
        if Store::has_map(&self.dir, config)? {
            let store = store()?;
            let state = store.read_state()?;
            let loaded = load(&state, Some(&*store))?;
            return Ok((store, state, loaded));
        }
        let loaded = load(&WorldState::default(), None)?;
        let store = store()?;
        Ok((Arc::clone(&store), store.read_state()?, loaded))
    }

    fn prepare(
        &self,
        game: &dyn Game,
        config: &WorldConfig,
        names: &NameTable,
    ) -> Result<Registry, HostError> {
        self.add_generators(Registry::new(game, names)?, config)
    }

    fn add_generators(
        &self,
        mut registry: Registry,
        config: &WorldConfig,
    ) -> Result<Registry, HostError> {
        let mut dressing = registry.dressing.clone();
        if config.generator.terrain_only {
            dressing = dressing.terrain_only();
        }
        let others = registry.dimensions.iter().map(|it| (&it.params, &it.dressing));
        let generators = [(&config.generator.params, &dressing)].into_iter().chain(others).map(
            |(params, dressing)| {
                let made = Generator::new(config.seeds(), params, dressing, &registry.nodes);
                made.map(Arc::new).map_err(|cause| WorldConfig::error(&self.dir, cause))
            },
        );
        (registry.generators, registry.seed) =
            (generators.collect::<Result<_, _>>()?, config.seed.0);
        Ok(registry)
    }

    /// The world's settings, and the mode to play in.
    pub(crate) fn config(
        &self,
        games: &dyn GameFactory,
    ) -> Result<(WorldConfig, String), HostError> {
        let known = |mode: &str| {
            let found = games.modes().iter().find(|known| known.eq_ignore_ascii_case(mode));
            let unknown = || HostError::UnknownMode {
                mode: mode.to_owned(),
                known: games.modes().join(", "),
            };
            found.map(|&mode| mode.to_owned()).ok_or_else(unknown)
        };
        let asked = self.mode.as_deref().map(known).transpose()?;
        let named = self.game.as_deref().map(|name| self.game_named(games, name)).transpose()?;
        let Some(config) = WorldConfig::read(&self.dir)? else {
            if self.dir.join("world.mt").exists() {
                let advice = "it is missing, and this is a Luanti world; `loam-world import` makes a Loam world of it";
                return Err(WorldConfig::error(&self.dir, advice).into());
            }
            let mode = asked.map_or_else(|| known(games.modes().first().unwrap_or(&"")), Ok)?;
            let seed = self.seed.or_else(|| named.as_ref()?.seed()?.parse().ok());
            let mut config = WorldConfig::new(seed.unwrap_or_else(Seed::random), &mode);
            config.game = named.map(|it| it.name());
            let params = &mut config.generator.params;
            params.terrain = self.terrain.unwrap_or(params.terrain);
            config.generator.terrain_only = self.terrain_only;
            return Ok((config, mode));
        };
        let error = |cause: String| HostError::from(WorldConfig::error(&self.dir, cause));
        if let Some(seed) = self.seed.filter(|&seed| seed != config.seed) {
            return Err(error(format!(
                "this world has the seed {}, not {seed}; use a new folder for a new seed",
                config.seed
            )));
        }
        if let Some(asked) = named.map(|it| it.name()).filter(|it| Some(it) != config.game.as_ref())
        {
            let own = config.game.as_deref().unwrap_or("the bundled game");
            return Err(error(format!(
                "this world is played with {own}, not {asked}; use a new folder for another game"
            )));
        }
        let other_terrain =
            self.terrain.is_some_and(|terrain| terrain != config.generator.params.terrain);
        if other_terrain || self.terrain_only && !config.generator.terrain_only {
            return Err(error(
                "this world was made with another kind of terrain; use a new folder".to_owned(),
            ));
        }
        let mode = asked
            .map_or_else(|| known(&config.mode).map_err(|cause| error(cause.to_string())), Ok)?;
        Ok((config, mode))
    }
}

/// Damage among the players' records must not keep the world from opening.
fn player_names(store: &Store, opening: &Opening) -> Vec<PlayerName> {
    let names = store.read_player_names(|record| opening.is_of_present_holder(record));
    let warn = |cause: &StoreError| tracing::warn!("mods are not told who has played: {cause}");
    names.inspect_err(warn).unwrap_or_default()
}

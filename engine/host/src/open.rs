//! From a folder to a world that is ready to tick.

use std::{path::PathBuf, sync::Arc};

use glam::DVec3;
use loam_mapgen::{Generator, Terrain};
use loam_physics::Look;
use loam_sim::{Estate, Game, GameFactory, Registry, Sim, SpawnPoint, WorldState};
use loam_store::{Seed, Store, StoreError, WorldConfig};
use loam_voxel::NameTable;

use crate::{HostError, Settings, land::Land, workers::Workers};

/// A world to open, or to make if its folder has none. What is left out takes the world's own
/// value, or else the default; what is given must agree with a world that exists.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldSpec {
    pub dir: PathBuf,
    /// What players call it, if not by its folder's name.
    pub label: Option<String>,
    pub seed: Option<Seed>,
    /// The exception: a world can be opened in another mode than its own.
    pub mode: Option<String>,
    pub terrain: Option<Terrain>,
    /// Stone, water and air, with no caves or dressing.
    pub terrain_only: bool,
}

/// All of a world that can be made ready away from the thread that will run it.
pub(crate) struct Opened {
    pub(crate) dir: PathBuf,
    pub(crate) mode: String,
    pub(crate) store: Arc<Store>,
    pub(crate) registry: Registry,
    /// The world's state as it is stored.
    pub(crate) state: WorldState,
    estates: Vec<Estate>,
    spawn: SpawnPoint,
}

impl Opened {
    /// Makes the game, on the thread that will run it.
    pub(crate) fn start(
        self,
        games: &dyn GameFactory,
        workers: &Arc<Workers>,
        settings: &Settings,
    ) -> Result<(Sim, Land), HostError> {
        let Self { dir, mode, store, registry, mut state, estates, spawn } = self;
        let game = games.make(&mode, &dir).map_err(HostError::Game)?;
        let land = Land::new(store, &registry, &state, Arc::clone(workers), settings);
        state.spawn.get_or_insert(spawn);
        let mut sim = Sim::new(game, registry, state);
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
            mode: None,
            terrain: None,
            terrain_only: false,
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

    /// Finds what would keep the world from opening, short of damage to its map, and writes nothing.
    pub fn check(&self, games: &dyn GameFactory) -> Result<(), HostError> {
        let (config, mode) = self.config(games)?;
        self.prepare(
            &*games.make(&mode, &self.dir).map_err(HostError::Game)?,
            &config,
            &NameTable::default(),
        )?;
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
        store: impl FnOnce() -> Result<Arc<Store>, StoreError>,
    ) -> Result<Opened, HostError> {
        let game = games.make(mode, &self.dir).map_err(HostError::Game)?;
        let mut registry = self.prepare(&*game, config, &NameTable::default())?;
        let store = store()?;
        let state = store.read_state()?;
        if state.names != NameTable::default() && state.names != registry.nodes.names() {
            registry = self.prepare(&*game, config, &state.names)?;
        }
        let spawn = state.spawn.unwrap_or_else(|| {
            let spawn = registry.generators[0].spawn();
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
            mode: mode.to_owned(),
            estates: store.read_estates()?,
            store,
            registry,
            state,
            spawn,
        })
    }

    fn prepare(
        &self,
        game: &dyn Game,
        config: &WorldConfig,
        names: &NameTable,
    ) -> Result<Registry, HostError> {
        let mut registry = Registry::new(game, names).map_err(HostError::Content)?;
        let mut dressing = registry.dressing.clone();
        if config.generator.terrain_only {
            dressing = dressing.terrain_only();
        }
        let others = registry.dimensions.iter().map(|it| (&it.params, &it.dressing));
        let generators = [(&config.generator.params, &dressing)].into_iter().chain(others).map(
            |(params, dressing)| {
                let made = Generator::new(config.seed.0, params, dressing, &registry.nodes);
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
        let Some(config) = WorldConfig::read(&self.dir)? else {
            if self.dir.join("world.mt").exists() {
                let advice = "it is missing, and this is a Luanti world; `loam-world import` makes a Loam world of it";
                return Err(WorldConfig::error(&self.dir, advice).into());
            }
            let mode = asked.map_or_else(|| known(games.modes().first().unwrap_or(&"")), Ok)?;
            let mut config = WorldConfig::new(self.seed.unwrap_or_else(Seed::random), &mode);
            config.generator.params.terrain = self.terrain.unwrap_or_default();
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

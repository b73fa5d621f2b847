//! Opening a destination, which a room has a worker do.

use std::{path::PathBuf, sync::Arc};

use loam_cluster::Cluster;
use loam_commands::Grammar;
use loam_mapgen::Terrain;
use loam_sim::GameFactory;
use loam_store::{Store, StoreError, Templates, WorldConfig};

use super::offer::{LatestOffer, Offer};
use crate::{
    HostError, Monitor, WorldSpec,
    destination::{Destination, Purpose, is_same_folder},
    open::Opened,
    room_commands::FunctionFiles,
    workers::Workers,
};

/// What all rooms of a server share.
pub(crate) struct SharedServices {
    pub(crate) games: Arc<dyn GameFactory>,
    pub(crate) monitor: Monitor,
    pub(crate) cluster: Option<Arc<Cluster>>,
    pub(crate) workers: Arc<Workers>,
    pub(crate) templates: Templates,
    /// The commands that the lobby runs. A room forwards them, and lists them in help and completion.
    pub(crate) lobby_commands: Grammar,
    pub(crate) latest_offer: LatestOffer,
}

/// A destination that has been opened, and is ready to be played in.
pub(super) struct Prepared {
    pub(super) opened: Opened,
    pub(super) offer: Arc<Offer>,
    pub(super) functions: FunctionFiles,
    /// Made by the game from a seed, and not kept.
    pub(super) is_arena: bool,
}

impl Destination {
    /// `held` is the world that the room has open now, which may be this very one.
    pub(super) fn open(
        &self,
        services: &SharedServices,
        held: Option<(PathBuf, Arc<Store>)>,
    ) -> Result<Prepared, HostError> {
        let (games, dir) = (&*services.games, &self.world.dir);
        let held = held.filter(|(held, store)| is_same_folder(held, dir) && !store.is_throwaway());
        let shared = services.cluster.as_ref().and_then(|it| Some((it, it.world_in(dir)?)));
        // A folder that is open here is up to date, so a copy can be made of it with no claim.
        let unclaimed = shared.as_ref().filter(|_| held.is_none() && !Store::is_in_use(dir));
        let claim = unclaimed.map(|(cluster, world)| cluster.claim(world)).transpose()?;
        let stored = WorldConfig::read(dir)?;
        if stored.is_none() && matches!(self.purpose, Purpose::Existing | Purpose::Template) {
            return Err(StoreError::NotAWorld(dir.clone()).into());
        }
        let (mut config, mode) = WorldSpec { seed: None, ..self.world.clone() }.config(games)?;
        let has_map = stored.is_some() && Store::has_map(dir, &config)?;
        let is_match = games.lineup(&mode).is_some();
        if is_match && let Some(game) = &config.game {
            return Err(HostError::Game(format!(
                "this world is played with {game}, which has no mode {mode}"
            )));
        }
        let is_arena = is_match && !has_map;
        let mut opened = if is_arena {
            config.seed = self.world.seed.unwrap_or(config.seed);
            let plain = config.clone();
            config.generator.params.terrain = Terrain::Flat;
            self.world.open_with(games, &mode, &config, || {
                // The world gets a `world.toml` like any other, so that no later mode finds it a throwaway.
                if self.purpose == Purpose::First && stored.is_none() {
                    Store::create(dir, &plain)?;
                }
                Ok(Arc::new(Store::throwaway(dir, config.clone())?))
            })
        } else {
            let (config, _) = self.world.config(games)?;
            self.world.open_with(games, &mode, &config, || match held {
                _ if is_match || self.purpose == Purpose::Template => {
                    Ok(Arc::new(services.templates.copy(dir)?))
                }
                Some((_, store)) => Ok(store),
                None if shared.is_some() && claim.is_none() => {
                    Err(StoreError::InUse(dir.clone()).into())
                }
                None => {
                    let mut store = Store::open(dir, config.clone())?;
                    claim.map(|it| it.follow(&mut store)).transpose()?;
                    Ok(Arc::new(store))
                }
            })
        }?;
        let offer = services.latest_offer.share(&mut opened.registry);
        let functions = FunctionFiles::read(dir, self.world.data.as_deref());
        Ok(Prepared { opened, offer, functions, is_arena })
    }
}

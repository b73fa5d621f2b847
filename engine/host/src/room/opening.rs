//! Opening a destination, which a room has a worker do.

use std::{
    path::PathBuf,
    sync::Arc,
    sync::{Mutex, MutexGuard, PoisonError, Weak},
};

use bytes::Bytes;
use loam_cluster::Cluster;
use loam_commands::Grammar;
use loam_mapgen::Terrain;
use loam_protocol::{Checksum, Definitions, MediaHash, ToClient, Wire};
use loam_sim::{GameFactory, Registry};
use loam_store::{Store, StoreError, Templates, WorldConfig};
use rustc_hash::FxHashMap;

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

/// The offer of the world that was opened last, while a room has it.
#[derive(Default)]
pub(crate) struct LatestOffer(Mutex<Weak<Offer>>);

impl LatestOffer {
    pub(crate) fn files(&self) -> FxHashMap<MediaHash, Bytes> {
        self.lock().upgrade().map(|offer| offer.files.clone()).unwrap_or_default()
    }

    fn lock(&self) -> MutexGuard<'_, Weak<Offer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A destination that has been opened, and is ready to be played in.
pub(super) struct Prepared {
    pub(super) opened: Opened,
    pub(super) offer: Arc<Offer>,
    pub(super) functions: FunctionFiles,
    /// Made by the game from a seed, and not kept.
    pub(super) is_arena: bool,
}

/// A world's content as every client is sent it, encoded once.
pub(super) struct Offer {
    pub(super) definitions: Definitions,
    pub(super) checksum: Checksum,
    pub(super) message: Bytes,
    /// In the order of the definitions' list.
    pub(super) media: Vec<Bytes>,
    pub(super) files: FxHashMap<MediaHash, Bytes>,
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
        let opened = if is_arena {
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
        let (offer, functions) =
            (Offer::new(&opened.registry), FunctionFiles::read(dir, self.world.data.as_deref()));
        // Most rooms of a server have the same content.
        let latest = services.latest_offer.lock().upgrade();
        let offer = latest.filter(|it| it.message == offer.message).unwrap_or_else(|| offer.into());
        *services.latest_offer.lock() = Arc::downgrade(&offer);
        Ok(Prepared { opened, offer, functions, is_arena })
    }
}

impl Offer {
    fn new(registry: &Registry) -> Self {
        let definitions = registry.definitions();
        let media: Vec<_> = registry.media.values().cloned().map(Bytes::from_owner).collect();
        Self {
            checksum: Checksum::of(&definitions),
            message: ToClient::Definitions(Box::new(definitions.clone())).encode(),
            files: definitions.media.iter().map(|info| info.hash).zip(media.clone()).collect(),
            media,
            definitions,
        }
    }
}

//! A dimension's sky and endless particle spawners. None of this is saved.

use std::collections::BTreeMap;

use loam_protocol::{Event, ParticleSpawner, Sky, SpawnerId};

/// Past so many endless spawners, the oldest is removed.
const SPAWNERS_MAX: usize = 256;

#[derive(Default)]
pub(crate) struct Scenery {
    spawners: BTreeMap<SpawnerId, ParticleSpawner>,
    pub(crate) sky: Sky,
    pub(crate) day_night_ratio: Option<f32>,
}

impl Scenery {
    /// Returns the spawner that has to make room, if any.
    pub(crate) fn add_spawner(
        &mut self,
        id: SpawnerId,
        spawner: ParticleSpawner,
    ) -> Option<SpawnerId> {
        self.spawners.insert(id, spawner);
        self.spawners.keys().next().copied().filter(|_| self.spawners.len() > SPAWNERS_MAX)
    }

    pub(crate) fn remove_spawner(&mut self, id: SpawnerId) {
        self.spawners.remove(&id);
    }

    /// The events that a player who arrives has missed.
    pub(crate) fn events_for_newcomer(&self) -> Vec<Event> {
        let spawners =
            self.spawners.iter().map(|(&id, spawner)| Event::AddSpawner(id, spawner.clone()));
        spawners.chain([Event::Sky(self.sky), Event::DayNightRatio(self.day_night_ratio)]).collect()
    }
}

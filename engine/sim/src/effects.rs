//! What players see and hear that changes nothing: sounds, particles, the HUD and the sky.

use std::collections::BTreeMap;

use glam::DVec3;
use loam_protocol::{
    EntityId, Event, HudElement, Particle, ParticleSpawner, Sky, Sound, SoundId, SoundPlace,
    SpawnerId,
};

use crate::{Audience, World};

/// Sounds that are followed until they end. Past this the oldest can no longer be faded.
const SOUNDS_TRACKED_MAX: usize = 1024;
/// Endless particle spawners. Past this the oldest is removed.
const SPAWNERS_MAX: usize = 256;
/// Particles are not sent further than this many nodes.
const PARTICLE_RANGE: f64 = 64.0;

/// None of this is saved.
#[derive(Default)]
pub(crate) struct Effects {
    /// Each sound with those who still hear it.
    sounds: BTreeMap<SoundId, Vec<EntityId>>,
    spawners: BTreeMap<SpawnerId, ParticleSpawner>,
    sky: Sky,
    day_night_ratio: Option<f32>,
    last_id: u32,
}

impl Effects {
    fn next_id(&mut self) -> u32 {
        self.last_id = self.last_id.wrapping_add(1);
        self.last_id
    }

    /// What a player who joins has missed.
    pub(crate) fn lasting(&self) -> Vec<Event> {
        let spawners =
            self.spawners.iter().map(|(&id, spawner)| Event::AddSpawner(id, spawner.clone()));
        spawners.chain([Event::Sky(self.sky), Event::DayNightRatio(self.day_night_ratio)]).collect()
    }

    /// The listener no longer hears those of their sounds for which `has_ended` holds.
    pub(crate) fn end_sounds(&mut self, listener: EntityId, has_ended: impl Fn(SoundId) -> bool) {
        self.sounds.retain(|&id, listeners| {
            listeners.retain(|&other| other != listener || !has_ended(id));
            !listeners.is_empty()
        });
    }
}

impl World {
    /// Plays a sound to one player, or to all who are in earshot.
    pub fn play_sound(&mut self, only: Option<EntityId>, sound: Sound) -> SoundId {
        let source = match sound.place {
            SoundPlace::Local => None,
            SoundPlace::At(point) => Some(point),
            SoundPlace::On(entity) => self.position_of(entity),
        };
        let is_in_earshot =
            |at: DVec3| sound.looped || source.is_none_or(|it| it.distance(at) <= Sound::RANGE);
        let listeners: Vec<_> = (self.players())
            .filter(|(id, player)| {
                only.is_none_or(|only| only == *id) && is_in_earshot(player.body.position)
            })
            .map(|(id, _)| id)
            .collect();
        let id = SoundId(self.effects.next_id());
        for &listener in &listeners {
            self.send(Audience::Player(listener), Event::PlaySound(Some(id), sound.clone()));
        }
        if !listeners.is_empty() {
            self.effects.sounds.insert(id, listeners);
        }
        if self.effects.sounds.len() > SOUNDS_TRACKED_MAX {
            self.effects.sounds.pop_first();
        }
        id
    }

    /// The sounds that someone still hears.
    pub fn playing_sounds(&self) -> impl Iterator<Item = SoundId> {
        self.effects.sounds.keys().copied()
    }

    /// A sound that reaches gain 0 ends.
    pub fn fade_sound(&mut self, id: SoundId, gain: f32, seconds: f32) {
        for listener in self.effects.sounds.get(&id).cloned().unwrap_or_default() {
            self.send(Audience::Player(listener), Event::FadeSound { id, gain, seconds });
        }
    }

    pub fn add_particle(&mut self, particle: Particle) {
        let near = Audience::Near { point: particle.position, range: PARTICLE_RANGE, except: None };
        self.send(near, Event::Particle(particle));
    }

    /// An endless spawner also reaches those who join later.
    pub fn add_spawner(&mut self, spawner: ParticleSpawner) -> SpawnerId {
        let id = SpawnerId(self.effects.next_id());
        if spawner.seconds.is_none() {
            self.effects.spawners.insert(id, spawner.clone());
        }
        if self.effects.spawners.len() > SPAWNERS_MAX
            && let Some((&oldest, _)) = self.effects.spawners.first_key_value()
        {
            self.remove_spawner(oldest);
        }
        self.send(Audience::Everyone, Event::AddSpawner(id, spawner));
        id
    }

    pub fn remove_spawner(&mut self, id: SpawnerId) {
        self.effects.spawners.remove(&id);
        self.send(Audience::Everyone, Event::RemoveSpawner(id));
    }

    /// Adds the element, or changes the one of that name.
    pub fn set_hud(&mut self, to: Audience, name: &str, element: HudElement) {
        self.send(to, Event::SetHud { name: name.to_owned(), element });
    }

    pub fn remove_hud(&mut self, to: Audience, name: &str) {
        self.send(to, Event::RemoveHud { name: name.to_owned() });
    }

    pub fn sky(&self) -> Sky {
        self.effects.sky
    }

    pub fn set_sky(&mut self, sky: Sky) {
        self.effects.sky = sky;
        self.send(Audience::Everyone, Event::Sky(sky));
    }

    /// From 0 for night to 1 for day, whatever the time. `None` follows the clock again.
    pub fn set_day_night_ratio(&mut self, ratio: Option<f32>) {
        self.effects.day_night_ratio = ratio;
        self.send(Audience::Everyone, Event::DayNightRatio(ratio));
    }

    /// Where a player or another entity is.
    pub fn position_of(&self, id: EntityId) -> Option<DVec3> {
        let of_player = self.player(id).map(|player| player.body.position);
        of_player.or_else(|| Some(self.entities().get(id)?.body.position))
    }
}

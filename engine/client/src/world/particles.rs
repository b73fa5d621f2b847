//! Particles and their spawners. They exist only on the client.

use std::collections::BTreeMap;

use glam::{DVec3, Quat, Vec3};
use loam_physics::{GRAVITY, Terrain};
use loam_protocol::{
    Attraction, EntityId, Particle, ParticleSpawner, ParticleStyle, ParticleTexture, SpawnerId,
};
use loam_voxel::{ContentId, Light, NodeFlags, NodePos};

/// New particles are not made while there are this many.
const PARTICLES_MAX: usize = 4096;
const SPAWNERS_MAX: usize = 1024;
const PARTICLE_SECONDS_MAX: f32 = 60.0;
/// A spawner further than this many nodes from the eye makes no particles.
const SPAWNER_RANGE: f64 = 64.0;

#[derive(Clone, Debug, PartialEq)]
pub struct LiveParticle {
    /// `particle.seconds` counts down the time left.
    pub particle: Particle,
    /// A random number, fixed for the particle's life, that picks the part of a node's texture.
    pub variety: u8,
    /// How long it lives in all.
    pub life_s: f32,
}

pub(crate) struct Particles {
    /// A client that draws nothing keeps no particles.
    is_enabled: bool,
    live: Vec<LiveParticle>,
    /// Each spawner, with the fraction of a particle carried over from the last frame.
    spawners: BTreeMap<SpawnerId, (ParticleSpawner, f32)>,
    rng: fastrand::Rng,
}

impl Particles {
    pub(crate) fn new(is_enabled: bool) -> Self {
        Self {
            is_enabled,
            live: Vec::new(),
            spawners: BTreeMap::new(),
            rng: fastrand::Rng::with_seed(0),
        }
    }

    pub(crate) fn live(&self) -> &[LiveParticle] {
        &self.live
    }

    pub(crate) fn clear(&mut self) {
        *self = Self::new(self.is_enabled);
    }

    pub(crate) fn add(&mut self, mut particle: Particle) {
        if self.is_enabled && self.live.len() < PARTICLES_MAX {
            particle.seconds = particle.seconds.min(PARTICLE_SECONDS_MAX);
            self.live.push(LiveParticle {
                life_s: particle.seconds,
                particle,
                variety: self.rng.u8(..),
            });
        }
    }

    pub(crate) fn add_spawner(&mut self, id: SpawnerId, spawner: ParticleSpawner) {
        if self.is_enabled && self.spawners.len() < SPAWNERS_MAX {
            self.spawners.insert(id, (spawner, 0.0));
        }
    }

    pub(crate) fn remove_spawner(&mut self, id: SpawnerId) {
        self.spawners.remove(&id);
    }

    /// Adds fragments of a node that fly from within `spread` of `point`.
    pub(crate) fn add_debris(
        &mut self,
        content: ContentId,
        point: DVec3,
        spread: f32,
        count: usize,
    ) {
        if !self.is_enabled {
            return;
        }
        for _ in 0..count {
            let outwards = scatter(&mut self.rng, Vec3::ONE);
            let particle = Particle {
                velocity: outwards * 2.0 + Vec3::Y * 2.5,
                acceleration: Vec3::NEG_Y * GRAVITY * 0.6,
                size: 0.09 + self.rng.f32() * 0.08,
                seconds: 0.4 + self.rng.f32() * 0.5,
                collides: true,
                ..Particle::new(
                    ParticleTexture::Debris(content),
                    point + (outwards * spread).as_dvec3(),
                )
            };
            self.add(particle);
        }
    }

    pub(crate) fn advance(
        &mut self,
        seconds: f32,
        eye: DVec3,
        terrain: &Terrain,
        position_and_yaw: impl Fn(EntityId) -> Option<(DVec3, f32)>,
    ) {
        self.live
            .retain_mut(|live| step_particle(&mut live.particle, seconds, terrain, &mut self.rng));
        let mut spawned = Vec::new();
        self.spawners.retain(|_, (spawner, owed)| {
            let anchor = spawner.attached.map_or(Some(Default::default()), &position_and_yaw);
            let is_near = |(anchor, _): &(DVec3, _)| {
                (anchor + spawner.particle.position).distance(eye)
                    < SPAWNER_RANGE + f64::from(spawner.position_spread.length())
            };
            if let Some(anchor) = anchor.filter(is_near) {
                let due = *owed + spawner.per_second * seconds;
                *owed = due.fract();
                for _ in 0..(due as usize).min(PARTICLES_MAX - spawned.len()) {
                    spawned.push(spawn(spawner, anchor, &mut self.rng));
                }
            }
            if let Particle { style: Some(style), position, velocity, size, .. } =
                &mut spawner.particle
            {
                *position += (style.spawning.position_drift * seconds).as_dvec3();
                *velocity += style.spawning.velocity_drift * seconds;
                *size += style.spawning.size_drift * seconds;
            }
            spawner.seconds = spawner.seconds.map(|left| left - seconds);
            spawner.seconds.is_none_or(|left| left > 0.0)
        });
        spawned.retain_mut(|particle| step_particle(particle, 0.0, terrain, &mut self.rng));
        for particle in spawned {
            self.add(particle);
        }
    }
}

fn spawn(
    spawner: &ParticleSpawner,
    (anchor, yaw): (DVec3, f32),
    rng: &mut fastrand::Rng,
) -> Particle {
    let (mut particle, mut offset) =
        (spawner.particle.clone(), scatter(rng, spawner.position_spread));
    particle.velocity += scatter(rng, spawner.velocity_spread);
    let Some(spawning) = spawner.particle.style.as_ref().map(|style| &style.spawning) else {
        return Particle { position: particle.position + anchor + offset.as_dvec3(), ..particle };
    };
    let shares = scatter(rng, Vec3::ONE);
    particle.acceleration += scatter(rng, spawning.acceleration_spread);
    particle.size += shares.x * spawning.size_spread;
    particle.seconds += shares.y * spawning.seconds_spread;
    offset += scatter(rng, Vec3::ONE).normalize_or_zero()
        * spawning.radii[0].lerp(spawning.radii[1], rng.f32());
    if let Some(Attraction { origin, axis, is_plane, strength: [low, high], ends_on_arrival }) =
        spawning.attraction
    {
        let along = axis.normalize_or_zero() * axis.normalize_or_zero().dot(origin - offset);
        let strength = low + (high - low) * rng.f32();
        particle.velocity += if is_plane { along } else { origin - offset - along } * strength;
        particle.seconds = if ends_on_arrival && strength > 0.0 {
            particle.seconds.min(1.0 / strength)
        } else {
            particle.seconds
        };
    }
    let turn = Quat::from_rotation_y(if spawning.turns { -yaw } else { 0.0 });
    let position = anchor + turn.as_dquat() * (particle.position + offset.as_dvec3());
    Particle {
        position,
        velocity: turn * particle.velocity,
        acceleration: turn * particle.acceleration,
        ..particle
    }
}

fn scatter(rng: &mut fastrand::Rng, spread: Vec3) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * spread
}

/// Returns whether the particle lives on.
fn step_particle(
    particle: &mut Particle,
    seconds: f32,
    terrain: &Terrain,
    rng: &mut fastrand::Rng,
) -> bool {
    particle.velocity += particle.acceleration * seconds;
    let style = particle.style.as_deref();
    if let Some(ParticleStyle { drag, jitter: [low, high], .. }) = style {
        let jitter = low.midpoint(*high) + scatter(rng, (high - low) / 2.0);
        particle.velocity += jitter * seconds - particle.velocity * (drag * seconds).min(Vec3::ONE);
    }
    for axis in 0..3 {
        let mut next = particle.position;
        next[axis] += f64::from(particle.velocity[axis] * seconds);
        let underside = next - DVec3::Y * f64::from(particle.size) / 2.0;
        let flags =
            || terrain.nodes.flags(terrain.map.node(NodePos::containing(underside)).content);
        if particle.collides && flags().contains(NodeFlags::FULL_COLLISION) {
            match style {
                Some(style) if style.ends_on_collision => return false,
                Some(style) if style.bounce > 0.0 => particle.velocity[axis] *= -style.bounce,
                _ => {
                    particle.velocity[axis] = 0.0;
                    particle.velocity *= 0.7;
                }
            }
        } else {
            particle.position = next;
        }
    }
    particle.seconds -= seconds;
    let sees_sky = || {
        terrain
            .map
            .light(NodePos::containing(particle.position))
            .is_some_and(|light| light.sky() == Light::SUN_LEVEL)
    };
    (!particle.needs_sky || sees_sky()) && particle.seconds > 0.0 && particle.position.is_finite()
}

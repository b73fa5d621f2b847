//! The client's view of one dimension. When the player leaves the dimension, the view is dropped.

mod entities;
mod far;
mod gait;
mod map;
mod meshing;
mod particles;
mod replica;
mod sliding_nodes;

use std::{sync::Arc, time::Duration};

use glam::DVec3;
use loam_physics::{Hit, Stance, Terrain};
use loam_protocol::{EntityId, Pose, Sound, SoundPlace};
use loam_voxel::{ContentId, NodePos};

pub use self::{
    entities::RemoteEntity, far::FarUpdate, gait::Gait, meshing::MeshUpdate,
    particles::LiveParticle,
};
pub(crate) use self::{
    entities::{DELAY_MS, Entities},
    far::FarLand,
    map::ClientMap,
    particles::Particles,
    sliding_nodes::SlidingNodes,
};
use crate::{content::Content, notice::Notices, options::Options};

/// Others' footsteps are heard this many nodes away.
const FOOTSTEP_RANGE: f64 = 16.0;

pub(crate) struct WorldView {
    map: ClientMap,
    far: FarLand,
    entities: Entities,
    sliding_nodes: SlidingNodes,
    particles: Particles,
}

impl WorldView {
    pub(crate) fn new(content: Arc<Content>, options: &Options, now: Duration) -> Self {
        Self {
            far: FarLand::new(Arc::clone(&content), options.mesh_pool.clone()),
            map: ClientMap::new(content, options, now),
            entities: Entities::default(),
            sliding_nodes: SlidingNodes::default(),
            particles: Particles::new(options.mesh_pool.is_some()),
        }
    }

    pub(crate) fn map(&self) -> &ClientMap {
        &self.map
    }

    pub(crate) fn map_mut(&mut self) -> &mut ClientMap {
        &mut self.map
    }

    pub(crate) fn far(&self) -> &FarLand {
        &self.far
    }

    pub(crate) fn far_mut(&mut self) -> &mut FarLand {
        &mut self.far
    }

    /// The map, with the player's predicted edits.
    pub(crate) fn terrain(&self) -> Terrain<'_> {
        self.map.terrain()
    }

    /// The player's own entity is among these, for its appearance.
    pub(crate) fn entities(&self) -> &Entities {
        &self.entities
    }

    pub(crate) fn entities_mut(&mut self) -> &mut Entities {
        &mut self.entities
    }

    pub(crate) fn sliding_nodes(&self) -> &SlidingNodes {
        &self.sliding_nodes
    }

    pub(crate) fn sliding_nodes_mut(&mut self) -> &mut SlidingNodes {
        &mut self.sliding_nodes
    }

    pub(crate) fn particles(&self) -> &Particles {
        &self.particles
    }

    pub(crate) fn particles_mut(&mut self) -> &mut Particles {
        &mut self.particles
    }

    /// Animates everything but the player, whose entity is `own_id` and who is drawn at `own`.
    pub(crate) fn advance(
        &mut self,
        now: Duration,
        seconds: f32,
        (own_id, own): (EntityId, DVec3),
        notices: &mut Notices,
    ) {
        let terrain = self.map.terrain();
        self.entities.advance(now, seconds, |id, pose| {
            if id != own_id && pose.position.distance(own) < FOOTSTEP_RANGE {
                play_footstep(&terrain, pose, SoundPlace::At(pose.position), notices);
            }
        });
        self.sliding_nodes.advance(seconds, &terrain);
        let anchor = |id| {
            let entity = self.entities.get(id);
            let lift =
                entity.and_then(|it| it.appearance.figure.visual()).map_or(0.0, |it| it.model.lift);
            let position = if id == own_id { own } else { entity?.pose.position };
            Some((
                position + DVec3::Y * f64::from(lift),
                entity.map_or(0.0, |it| it.pose.look.yaw()),
            ))
        };
        self.particles.advance(seconds, own, &terrain, anchor);
    }

    /// The sound and the debris of a node that has been dug.
    pub(crate) fn show_dug(&mut self, pos: NodePos, content: ContentId, notices: &mut Notices) {
        let sounds = &self.terrain().nodes.def(content).sounds;
        if let Some(name) = &sounds.dig {
            notices.play_sound(Sound {
                gain: sounds.gains.map_or(1.0, |it| it[1]),
                ..Sound::new(name, SoundPlace::At(pos.centre()))
            });
        }
        self.particles.add_debris(content, pos.centre(), 0.35, 24);
    }

    /// The sound of a node that has been placed.
    pub(crate) fn show_placed(&self, pos: NodePos, content: ContentId, notices: &mut Notices) {
        let sounds = &self.terrain().nodes.def(content).sounds;
        if let Some(name) = &sounds.place {
            notices.play_sound(Sound {
                gain: sounds.gains.map_or(1.0, |it| it[2]),
                ..Sound::new(name, SoundPlace::At(pos.centre()))
            });
        }
    }

    /// The knock and the chips of a node that is still being dug.
    pub(crate) fn show_digging(&mut self, hit: Hit, content: ContentId, notices: &mut Notices) {
        self.particles.add_debris(
            content,
            hit.point + hit.face.normal().as_dvec3() * 0.15,
            0.05,
            3,
        );
        let sounds = &self.terrain().nodes.def(content).sounds;
        if let Some(name) = &sounds.hit {
            notices.play_sound(Sound {
                gain: sounds.gains.map_or(1.0, |it| it[3]),
                ..Sound::new(name, SoundPlace::At(hit.point))
            });
        } else if let Some(name) = &sounds.step {
            notices.play_sound(Sound {
                gain: sounds.gains.map_or(0.7, |it| it[0]),
                pitch: 0.8,
                ..Sound::new(name, SoundPlace::At(hit.point))
            });
        }
    }
}

/// Plays the step sound of the liquid or the ground at `pose`. Sneaking and falling are silent.
pub(crate) fn play_footstep(
    terrain: &Terrain,
    pose: &Pose,
    place: SoundPlace,
    notices: &mut Notices,
) {
    if !pose.stance.intersects(Stance::ON_GROUND | Stance::SWIMMING)
        || pose.stance.contains(Stance::SNEAKING)
    {
        return;
    }
    let ground = || terrain.def_at(NodePos::containing(pose.position - DVec3::Y * 0.05));
    let sounds = &terrain.liquid_at(pose.position).unwrap_or_else(ground).sounds;
    if let Some(name) = &sounds.step {
        notices.play_sound(Sound {
            gain: sounds.gains.map_or(0.5, |it| it[0]),
            ..Sound::new(name, place)
        });
    }
}

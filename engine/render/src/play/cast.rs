//! Entities and particles, as the renderer wants them.

use glam::{DVec3, Vec2};
use loam_client::{Content, Gait, LiveParticle, Play};
use loam_physics::Stance;
use loam_protocol::{Figure, ParticleTexture, Pose};

use super::light_at;
use crate::{ItemLook, LooseItem, ModelInstance, Particle, ParticleLook, Playing};

const IDLE_SECONDS: f64 = 4.0;
const SWIM_SECONDS: f64 = 1.2;
const ITEM_SIZE: f32 = 0.28;

pub(super) struct Cast<'a> {
    /// Each with the clips that its `clips` will point to.
    figures: Vec<(ModelInstance<'a>, [Playing<'static>; 5])>,
    pub(super) items: Vec<LooseItem<'a>>,
    pub(super) particles: Vec<Particle<'a>>,
}

impl<'a> Cast<'a> {
    pub(super) fn of(play: &'a Play, includes_player: bool, seconds: f64) -> Self {
        let particles = play.particles().iter().map(|live| particle(play, live)).collect();
        let mut cast = Self { figures: Vec::new(), items: Vec::new(), particles };
        for (id, entity) in play.entities() {
            // Each keeps its own time, so that a crowd does not move as one.
            let (look, seconds) = (&entity.appearance, seconds + f64::from(id.0 % 64) * 0.37);
            cast.add(play, &look.figure, look.held.as_deref(), (entity.pose, entity.gait), seconds);
        }
        if let Some(own) = play.appearance().filter(|_| includes_player) {
            let held = play.held().map(|stack| stack.name.as_str());
            cast.add(play, &own.figure, held, (play.pose(), play.gait()), seconds);
        }
        cast
    }

    pub(super) fn models(&self) -> Vec<ModelInstance<'_>> {
        self.figures.iter().map(|(figure, clips)| ModelInstance { clips, ..*figure }).collect()
    }

    fn add(
        &mut self,
        play: &'a Play,
        figure: &'a Figure,
        held: Option<&str>,
        (pose, gait): (Pose, Gait),
        seconds: f64,
    ) {
        match figure {
            Figure::Hidden | Figure::Node(_) => {}
            Figure::Model { model, texture } => {
                let figure = ModelInstance {
                    model,
                    texture,
                    position: pose.position,
                    yaw: pose.look.yaw(),
                    pitch: pose.look.pitch(),
                    scale: 1.0,
                    clips: &[],
                    light: light_at(play, pose.position + DVec3::Y * 0.9),
                    hurt: gait.hurt,
                    held: held.map(|item| item_look(play.content(), item)),
                };
                self.figures.push((figure, clips(pose.stance, gait, seconds)));
            }
            Figure::Item(item) => {
                let centre = pose.position + DVec3::Y * (0.27 + (seconds * 2.2).sin() * 0.05);
                let (look, yaw) = (
                    item_look(play.content(), item),
                    (seconds * 1.2 % std::f64::consts::TAU) as f32,
                );
                self.items.push(LooseItem {
                    look,
                    centre,
                    yaw,
                    size: ITEM_SIZE,
                    light: light_at(play, centre),
                });
            }
        }
    }
}

fn clips(stance: Stance, gait: Gait, seconds: f64) -> [Playing<'static>; 5] {
    let swimming =
        f32::from(stance.contains(Stance::SWIMMING) && !stance.contains(Stance::ON_GROUND));
    let walking =
        if stance.contains(Stance::FLYING) { 0.0 } else { gait.walk_weight * (1.0 - swimming) };
    let phase = |period: f64| (seconds / period).fract() as f32;
    [
        Playing { clip: "idle", phase: phase(IDLE_SECONDS), weight: 1.0 - walking },
        Playing { clip: "walk", phase: gait.walk_phase, weight: walking },
        Playing { clip: "sneak", phase: 0.0, weight: stance.contains(Stance::SNEAKING).into() },
        Playing { clip: "swim", phase: phase(SWIM_SECONDS), weight: swimming },
        Playing {
            clip: "swing",
            phase: gait.swing.unwrap_or(0.0),
            weight: gait.swing.is_some().into(),
        },
    ]
}

/// An item that the game does not define shows the placeholder.
pub(super) fn item_look<'a>(content: &'a Content, item: &str) -> ItemLook<'a> {
    let look = content.items.def(item).and_then(|def| match &def.look {
        loam_items::ItemLook::Picture(name) => Some(ItemLook::Picture(name)),
        loam_items::ItemLook::Node => content.nodes.id(def.places.as_ref()?).map(ItemLook::Node),
    });
    look.unwrap_or(ItemLook::Picture(""))
}

fn particle<'a>(play: &Play, LiveParticle { particle, variety }: &'a LiveParticle) -> Particle<'a> {
    let look = match &particle.texture {
        ParticleTexture::Picture(name) => ParticleLook::Texture(name),
        ParticleTexture::Debris(node) => ParticleLook::Debris {
            node: *node,
            piece: Vec2::new((variety % 16).into(), (variety / 16).into()) / 15.0,
        },
    };
    // It shrinks away in its last moment.
    let size = particle.size * (particle.seconds / 0.15).min(1.0);
    let light = light_at(play, particle.position);
    Particle {
        look,
        position: particle.position,
        size,
        colour: [255; 4],
        light,
        glows: particle.glows,
    }
}

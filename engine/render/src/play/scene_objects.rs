//! Entities and particles, as the renderer wants them.

use glam::{DVec3, Mat3, Quat, Vec2, Vec3};
use loam_client::{Content, Gait, LiveParticle, Play};
use loam_items::Stack;
use loam_physics::{Gear, Stance};
use loam_protocol::{Appearance, Figure, Mount, ParticleStyle, ParticleTexture, Pose, VisualShape};
use loam_voxel::{Light, Node};

use super::{
    blobs::add_blob,
    lighting::{light_at, light_beside},
};
use crate::{
    Blob, ClipState, ItemLook, LooseItem, ModelInstance, Particle, ParticleLook, math::clamp_or_min,
};

const IDLE_SECONDS: f64 = 4.0;
/// One stroke of arms or wings.
const STROKE_SECONDS: f64 = 1.2;
/// How high a standing player's seat is, in nodes.
const HIP_HEIGHT: f32 = 0.6;
const ITEM_SIZE: f32 = 0.28;
/// A sliding node is a little smaller than a node, so that it does not flicker in the node that it
/// has become.
const SLIDING_SIZE: f32 = 0.998;
const SCALE_MAX: f32 = 16.0;
/// A blob's width, as a share of its entity's.
const BLOB_SPREAD: f32 = 1.9;
/// A raindrop nearer to the eye than this, in nodes, fades, or it would be a bar across the view.
const RAIN_FADE_RANGE: f64 = 3.0;

pub(super) struct SceneObjects<'a> {
    /// Each model, with the clips that its `clips` will point to.
    models: Vec<(ModelInstance<'a>, [ClipState<'a>; 8])>,
    pub(super) blobs: Vec<Blob>,
    pub(super) items: Vec<LooseItem<'a>>,
    pub(super) particles: Vec<Particle<'a>>,
}

impl<'a> SceneObjects<'a> {
    pub(super) fn of(play: &'a Play, eye: DVec3, shows_own_body: bool, seconds: f64) -> Self {
        let particles = play.particles().iter().map(|live| particle(play, eye, live)).collect();
        let mut objects =
            Self { models: Vec::new(), blobs: Vec::new(), items: Vec::new(), particles };
        for (id, entity) in play.entities() {
            // Each entity has its own time, so that a crowd does not move as one.
            let seconds = seconds + f64::from(id.0 % 64) * 0.37;
            let appearance = &entity.appearance;
            objects.add(
                play,
                appearance,
                appearance.held.as_deref(),
                (entity.pose, entity.gait),
                seconds,
            );
        }
        if let Some(own) = play.appearance().filter(|_| shows_own_body) {
            let held = play.held().map(|stack| stack.kind());
            objects.add(play, own, held, (play.pose(), play.gait()), seconds);
        } else if let Some(mount) = play.appearance().and_then(|own| own.mount.as_deref()) {
            objects.add_mount(play, mount, (play.pose(), play.gait()), seconds);
        }
        let nodes = &play.content().nodes;
        for (node, centre) in play.sliding_nodes() {
            let Some(def) = nodes.defs().get(usize::from(node.content.0)) else { continue };
            let [x, y, z] = Vec3::AXES.map(|axis| def.rotation(node.param2).point(axis));
            let look = ItemLook::Node(node.content);
            let turn = Quat::from_mat3(&Mat3::from_cols(x, y, z));
            let light = light_beside(play, centre);
            objects.items.push(LooseItem { look, centre, turn, size: SLIDING_SIZE, light });
        }
        objects
    }

    pub(super) fn models(&self) -> Vec<ModelInstance<'_>> {
        self.models.iter().map(|(instance, clips)| ModelInstance { clips, ..*instance }).collect()
    }

    fn add_mount(
        &mut self,
        play: &Play,
        mount: &'a Mount,
        (pose, gait): (Pose, Gait),
        seconds: f64,
    ) {
        let Figure::Model { model, texture } = &mount.figure else { return };
        let instance = ModelInstance {
            model,
            texture,
            position: pose.position,
            yaw: if mount.ride.gear == Gear::Wheels { gait.heading } else { pose.look.yaw() },
            pitch: 0.0,
            scale: 1.0,
            clips: &[],
            light: light_at(play, pose.position + DVec3::Y * 0.4),
            hurt: 0.0,
            held: None,
        };
        let gait = Gait { swing: None, ..gait };
        self.models.push((instance, clips(pose.stance, gait, false, None, seconds)));
    }

    fn add(
        &mut self,
        play: &'a Play,
        appearance: &'a Appearance,
        held: Option<&str>,
        (pose, gait): (Pose, Gait),
        seconds: f64,
    ) {
        let scale = clamp_or_min(appearance.scale, 0.0, SCALE_MAX);
        match &appearance.figure {
            Figure::Hidden => {}
            Figure::Visual(visual) => {
                let is_mesh = matches!(visual.model.shape, VisualShape::Mesh { .. })
                    && visual.posture.attachment.is_none();
                if let Some([width, _]) = appearance.size.filter(|_| is_mesh) {
                    add_blob(play, pose.position, width * BLOB_SPREAD, &mut self.blobs);
                }
            }
            Figure::Node(node) if usize::from(node.0) < play.content().nodes.defs().len() => {
                let look = ItemLook::Node(*node);
                let centre = pose.position + DVec3::Y * 0.5;
                let light = light_at(play, centre);
                self.items.push(LooseItem {
                    look,
                    centre,
                    turn: Quat::IDENTITY,
                    size: scale,
                    light,
                });
            }
            Figure::Node(_) => {}
            Figure::Model { model, texture } => {
                let (mount, (model, clip)) =
                    (appearance.mount.as_deref(), Figure::split_model(model));
                if let Some(mount) = mount {
                    self.add_mount(play, mount, (pose, gait), seconds);
                }
                let lift = mount.map_or(0.0, |mount| {
                    clamp_or_min(mount.ride.seat, 0.0, SCALE_MAX) - HIP_HEIGHT
                });
                let instance = ModelInstance {
                    model,
                    texture,
                    position: pose.position + DVec3::Y * f64::from(lift),
                    yaw: pose.look.yaw(),
                    pitch: pose.look.pitch(),
                    scale,
                    clips: &[],
                    light: light_at(play, pose.position + DVec3::Y * 0.4),
                    hurt: gait.hurt,
                    held: held.map(|item| item_look(play.content(), item)),
                };
                if let Some([width, _]) = appearance.size {
                    add_blob(play, pose.position, width * BLOB_SPREAD, &mut self.blobs);
                }
                self.models
                    .push((instance, clips(pose.stance, gait, mount.is_some(), clip, seconds)));
            }
            Figure::Item(item) => {
                let centre = pose.position + DVec3::Y * (0.27 + (seconds * 2.2).sin() * 0.05);
                let look = item_look(play.content(), item);
                let yaw = (seconds * 1.2 % std::f64::consts::TAU) as f32;
                add_blob(play, pose.position, ITEM_SIZE * BLOB_SPREAD, &mut self.blobs);
                self.items.push(LooseItem {
                    look,
                    centre,
                    turn: Quat::from_rotation_y(-yaw),
                    size: ITEM_SIZE,
                    light: light_at(play, centre),
                });
            }
        }
    }
}

fn clips(
    stance: Stance,
    gait: Gait,
    sits: bool,
    held: Option<&str>,
    seconds: f64,
) -> [ClipState<'_>; 8] {
    let swimming =
        f32::from(stance.contains(Stance::SWIMMING) && !stance.contains(Stance::ON_GROUND));
    let flies = stance.contains(Stance::FLYING);
    let walking = if flies || sits { 0.0 } else { gait.walk_weight * (1.0 - swimming) };
    let phase = |period: f64| (seconds / period).fract() as f32;
    [
        ClipState { clip: "idle", phase: phase(IDLE_SECONDS), weight: 1.0 - walking },
        ClipState { clip: "walk", phase: gait.walk_phase, weight: walking },
        ClipState { clip: "sneak", phase: 0.0, weight: stance.contains(Stance::SNEAKING).into() },
        ClipState { clip: "swim", phase: phase(STROKE_SECONDS), weight: swimming },
        ClipState { clip: "fly", phase: phase(STROKE_SECONDS), weight: flies.into() },
        ClipState {
            clip: held.unwrap_or_default(),
            phase: phase(STROKE_SECONDS),
            weight: held.is_some().into(),
        },
        ClipState { clip: "sit", phase: 0.0, weight: sits.into() },
        ClipState {
            clip: "swing",
            phase: gait.swing.unwrap_or(0.0),
            weight: gait.swing.is_some().into(),
        },
    ]
}

/// An item that the game does not define shows as a parcel.
pub(super) fn item_look<'a>(content: &'a Content, item: &str) -> ItemLook<'a> {
    let look = content.items.def(item).and_then(|def| match &def.look {
        loam_items::ItemLook::Picture(name) => Some(ItemLook::Picture(name)),
        loam_items::ItemLook::Node => content.nodes.id(def.places.as_ref()?).map(ItemLook::Node),
    });
    look.unwrap_or(ItemLook::Picture(""))
}

/// With what the stack's own fields change.
pub(super) fn stack_look<'a>(
    content: &'a Content,
    stack: &'a Stack,
    is_held: bool,
) -> ItemLook<'a> {
    let held = || {
        stack.text(Stack::HELD_PICTURE_FIELD).or(content
            .items
            .def(stack.kind())?
            .held_picture
            .as_deref())
    };
    let own = is_held.then(held).flatten().or(stack.text(Stack::PICTURE_FIELD));
    match (own.map_or_else(|| item_look(content, stack.kind()), ItemLook::Picture), stack.param2())
    {
        (ItemLook::Node(content), Some(param2)) => ItemLook::Placed(Node { content, param2 }),
        (look, _) => look,
    }
}

/// Lays a style over a particle.
fn styled<'a>(
    mut plain: Particle<'a>,
    live: &LiveParticle,
    style: &'a ParticleStyle,
) -> Particle<'a> {
    let age_s = live.life_s - live.particle.seconds;
    plain.light = Light::new(
        plain.light.sky(),
        plain.light.lamp().saturating_add(style.glow).min(Light::LAMP_LEVEL_MAX),
    );
    plain.axis = if style.is_upright { Vec3::Y } else { plain.axis };
    if let Some(picture) =
        usize::from(live.variety).checked_rem(style.pictures.len()).map(|it| &style.pictures[it])
    {
        let (life, loop_s) = (
            age_s / live.life_s,
            picture.loop_s * if picture.loop_s < 0.0 { -live.life_s } else { 1.0 },
        );
        let (phase, stretch) = (
            (loop_s > 0.0).then(|| (age_s / loop_s).fract()),
            picture.scale[0].lerp(picture.scale[1], life),
        );
        plain.look = ParticleLook::Styled {
            texture: &picture.texture,
            phase,
            stretch,
            is_additive: picture.is_additive,
        };
        plain.colour[3] =
            ((picture.opacity[0] + (picture.opacity[1] - picture.opacity[0]) * life) * 255.0) as u8;
    }
    plain
}

fn particle<'a>(
    play: &Play,
    eye: DVec3,
    live @ LiveParticle { particle, variety, .. }: &'a LiveParticle,
) -> Particle<'a> {
    let look = match &particle.texture {
        ParticleTexture::Picture(name) => ParticleLook::Texture(name),
        ParticleTexture::Debris(node) => ParticleLook::Debris {
            node: *node,
            piece: Vec2::new((variety % 16).into(), (variety / 16).into()) / 15.0,
        },
    };
    // A particle shrinks away in its last moment.
    let size = particle.size * (particle.seconds / 0.15).min(1.0);
    let light = light_at(play, particle.position);
    let (axis, opacity) = match particle.needs_sky {
        true => (-particle.velocity, particle.position.distance(eye) / RAIN_FADE_RANGE),
        false => (Vec3::ZERO, 1.0),
    };
    let plain = Particle {
        look,
        axis,
        position: particle.position,
        size,
        colour: [255, 255, 255, (opacity * opacity * 255.0) as u8],
        light,
        glows: particle.glows,
    };
    particle.style.as_ref().map_or(plain, |style| styled(plain, live, style))
}

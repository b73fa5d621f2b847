//! Everything in a frame except the blocks, as plain data.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Quat, Vec2, Vec3};
use loam_physics::Walls;
use loam_protocol::{Heavens, Sky};
use loam_voxel::{ContentId, FarPos, Light, Liquid, Node, NodeBox, NodePos};

use crate::{Camera, LoadedMesh};

/// The default is an empty scene at noon, so fill in what there is and end with
/// `..Scene::default()`.
#[derive(Clone, Debug)]
pub struct Scene<'a> {
    pub camera: Camera,
    /// In nodes. Fog closes there.
    pub view_range: f32,
    /// The far tiles to draw, the nearest first, and how far they push the fog out.
    pub far_tiles: &'a [FarPos],
    pub far_reach: f32,
    /// A steady clock for wind, water, clouds and animated tiles.
    pub seconds: f64,
    /// 0 is midnight, 0.25 sunrise and 0.5 noon.
    pub time_of_day: f32,
    pub sky: Sky,
    pub heavens: &'a Heavens,
    /// Fixes daylight between night (0) and noon (1), wherever the sun is.
    pub day_night_ratio: Option<f32>,
    /// From 0 to 1, lifts the light in unlit places.
    pub brightness: f32,
    /// From 0 to 15. Without any, fog is dark. Ease it, so that the fog does not jump.
    pub eye_sky_light: f32,
    /// The liquid that the eye is in.
    pub submerged: Option<LiquidFog>,
    /// The lamp level of what the player holds, which lights the way.
    pub held_light: u8,
    pub selection: Option<Selection<'a>>,
    pub border: Option<Walls>,
    /// The box that a builder has marked.
    pub selected: loam_protocol::Selection,
    pub outlines: &'a [loam_protocol::Outline],
    pub cracks: &'a [Crack<'a>],
    pub models: &'a [ModelInstance<'a>],
    pub blobs: &'a [Blob],
    pub items: &'a [LooseItem<'a>],
    pub props: &'a [Prop<'a>],
    pub particles: &'a [Particle<'a>],
    /// `None` in third person, and with the interface hidden.
    pub hand: Option<Hand<'a>>,
    /// Stops wind, ripples, twinkling and the hand's bob.
    pub reduced_motion: bool,
    /// Whether new blocks come out of the fog. Turn it off for a screenshot.
    pub fade_in: bool,
}

impl Default for Scene<'_> {
    fn default() -> Self {
        Self {
            camera: Camera::default(),
            view_range: 160.0,
            far_tiles: &[],
            far_reach: 0.0,
            seconds: 0.0,
            time_of_day: 0.5,
            sky: Sky::default(),
            heavens: const { &Heavens::USUAL },
            day_night_ratio: None,
            brightness: 0.25,
            eye_sky_light: 15.0,
            submerged: None,
            held_light: 0,
            selection: None,
            border: None,
            selected: Default::default(),
            outlines: &[],
            cracks: &[],
            models: &[],
            blobs: &[],
            items: &[],
            props: &[],
            particles: &[],
            hand: None,
            reduced_motion: false,
            fade_in: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiquidFog {
    pub colour: [u8; 3],
    pub range: f32,
    /// Whether the fog is bright even in the dark, as lava's is.
    pub glows: bool,
}

impl LiquidFog {
    /// `glow` is that of the liquid's node.
    pub(crate) fn of(liquid: &Liquid, glow: u8) -> Self {
        Self { colour: liquid.fog_colour, range: liquid.fog_range, glows: glow > 0 }
    }
}

/// The outline of the node that the player aims at.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    pub pos: NodePos,
    pub boxes: &'a [NodeBox],
}

/// A node that is being dug.
#[derive(Clone, Copy, Debug)]
pub struct Crack<'a> {
    pub pos: NodePos,
    pub boxes: &'a [NodeBox],
    /// From 0 to 1.
    pub progress: f32,
}

/// How an item looks as an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemLook<'a> {
    Node(ContentId),
    /// A node as its `param2` turns and colours it.
    Placed(Node),
    /// A media file, given the thickness of one pixel. A tool's handle is at the bottom left.
    Picture(&'a str),
}

/// A player or a creature. One whose model is unknown shows as a placeholder cube.
#[derive(Clone, Copy, Debug)]
pub struct ModelInstance<'a> {
    pub model: &'a str,
    pub texture: &'a str,
    /// The position of the feet.
    pub position: DVec3,
    pub yaw: f32,
    /// Tilts the bones that look.
    pub pitch: f32,
    pub scale: f32,
    pub clips: &'a [ClipState<'a>],
    pub light: Light,
    /// From 0 to 1, how red the model turns.
    pub hurt: f32,
    pub held: Option<ItemLook<'a>>,
}

/// One of a model's clips. A name that the model lacks is ignored.
#[derive(Clone, Copy, Debug)]
pub struct ClipState<'a> {
    pub clip: &'a str,
    /// A whole loop is 1.
    pub phase: f32,
    pub weight: f32,
}

/// The soft shadow under an entity, or as much of it as lies on one node.
#[derive(Clone, Copy, Debug)]
pub struct Blob {
    /// The middle of the whole shadow, on the ground.
    pub centre: DVec3,
    pub width: f32,
    /// The corners of the part, as x and z from (0, 0) to (1, 1).
    pub part: [Vec2; 2],
    /// From 0 to 1.
    pub strength: f32,
}

/// A dropped item, or a falling node.
#[derive(Clone, Copy, Debug)]
pub struct LooseItem<'a> {
    pub look: ItemLook<'a>,
    pub centre: DVec3,
    pub turn: Quat,
    /// The edge of a node; about 0.28 for a dropped one. Pictures and thin shapes come out larger.
    pub size: f32,
    pub light: Light,
}

/// An entity that a game poses itself.
#[derive(Clone, Debug)]
pub struct Prop<'a> {
    pub look: PropLook<'a>,
    /// From its mesh's space to the world's, relative to `origin`.
    pub place: Affine3A,
    pub origin: DVec3,
    pub light: Light,
    /// From 0 to 1, how red it turns.
    pub hurt: f32,
}

#[derive(Clone, Debug)]
pub enum PropLook<'a> {
    Item(ItemLook<'a>),
    Mesh(MeshLook<'a>),
}

#[derive(Clone, Debug)]
pub struct MeshLook<'a> {
    pub mesh: Arc<LoadedMesh>,
    /// Where each bone is, in the mesh's space.
    pub bones: Vec<Affine3A>,
    /// If there are too few, the last one repeats.
    pub textures: &'a [String],
    /// The corner and the size of the part of each texture that shows, from 0 to 1.
    pub cell: [Vec2; 2],
    pub is_two_sided: bool,
    pub is_translucent: bool,
}

/// A square that faces the eye.
#[derive(Clone, Copy, Debug)]
pub struct Particle<'a> {
    pub look: ParticleLook<'a>,
    pub position: DVec3,
    /// The square's edge, in nodes.
    pub size: f32,
    /// The direction in which the picture's top points, as with rain. Zero leaves it upright on the
    /// screen.
    pub axis: Vec3,
    /// Multiplies the picture's red, green, blue and alpha.
    pub colour: [u8; 4],
    pub light: Light,
    /// Whether the particle ignores `light`.
    pub glows: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum ParticleLook<'a> {
    Texture(&'a str),
    /// One of a column of square frames, by its `phase` from 0 to 1. With none, the whole picture.
    Styled {
        texture: &'a str,
        phase: Option<f32>,
        stretch: Vec2,
        is_additive: bool,
    },
    /// A quarter-width piece of a node's side. `piece` picks it, from (0, 0) to (1, 1).
    Debris {
        node: ContentId,
        piece: Vec2,
    },
}

/// The player's own hand in first person.
#[derive(Clone, Copy, Debug)]
pub struct Hand<'a> {
    /// An empty hand is the bone of this model that has a grip.
    pub model: &'a str,
    pub texture: &'a str,
    pub held: Option<ItemLook<'a>>,
    /// See [`ItemDef::held_scale`](loam_items::ItemDef::held_scale).
    pub held_scale: Option<Vec3>,
    /// How far through a swing the hand is; at rest at both 0 and 1.
    pub swing: f32,
    /// The walk's phase, in which two steps are 1, and its strength from 0 to 1.
    pub bob_phase: f32,
    pub bob_strength: f32,
    /// From 0 to 1, takes the hand out of view, as when the held item changes.
    pub lowered: f32,
    /// From 0 to 1: brings food to the mouth, a bow before the eye, and that bow's string back.
    pub eating: f32,
    pub aiming: f32,
    pub drawn: f32,
    pub light: Light,
}

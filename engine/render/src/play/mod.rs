//! Drawing what a client's [`Play`] holds.

mod blobs;
mod cast;
mod eye;

use std::sync::Arc;

use glam::DVec3;
use loam_client::{MeshUpdate, Play};
use loam_protocol::Epoch;
use loam_voxel::{Light, NodeBox, NodeFlags, NodePos};

use crate::{
    Camera, Content, Crack, FrameStats, Gpu, LiquidFog, Media, Quality, Renderer, Scene, Selection,
    Target,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Perspective {
    #[default]
    FirstPerson,
    Behind,
    InFront,
}

impl Perspective {
    #[must_use]
    pub fn next(self) -> Self {
        match self {
            Self::FirstPerson => Self::Behind,
            Self::Behind => Self::InFront,
            Self::InFront => Self::FirstPerson,
        }
    }
}

/// How the player has chosen to look at the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewing {
    pub perspective: Perspective,
    /// In degrees, from the bottom of the picture to its top.
    pub field_of_view: f32,
    pub is_zoomed: bool,
    /// From 0 to 1.
    pub brightness: f32,
    pub reduced_motion: bool,
    /// Whether the hand and the selection box show.
    pub shows_hand: bool,
    /// Whether new blocks come out of the fog.
    pub fade_in: bool,
}

impl Default for Viewing {
    fn default() -> Self {
        Self {
            perspective: Perspective::FirstPerson,
            field_of_view: 72.0,
            is_zoomed: false,
            brightness: 0.25,
            reduced_motion: false,
            shows_hand: true,
            fade_in: true,
        }
    }
}

/// Call [`update`](Self::update) after every step of the client, even in a frame that is not drawn.
pub struct PlayRenderer {
    gpu: Gpu,
    renderer: Renderer,
    content: Arc<loam_client::Content>,
    epoch: Epoch,
    viewing: Viewing,
    eye: eye::Eye,
    /// The clock of wind, water and idle movements.
    seconds: f64,
}

impl PlayRenderer {
    pub fn new(gpu: &Gpu, play: &Play, quality: Quality) -> Self {
        let content = Arc::clone(play.content());
        let files = Arc::clone(play.content());
        let table = || Arc::new(loam_mesh::MeshTable::new(&content.nodes));
        let drawn = Content {
            nodes: Arc::clone(&content.nodes),
            table: content.mesh_table.clone().unwrap_or_else(table),
            media: Media::new(move |name| files.media.get(name).cloned()),
            models: content.models.clone(),
        };
        Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(gpu, drawn, quality),
            content,
            epoch: play.epoch(),
            viewing: Viewing::default(),
            eye: eye::Eye::default(),
            seconds: 0.0,
        }
    }

    pub fn set_quality(&mut self, quality: Quality) {
        self.renderer.set_quality(quality);
    }

    /// Takes in new meshes and moves the camera. `seconds` have passed in the world since last time.
    pub fn update(&mut self, play: &mut Play, viewing: Viewing, seconds: f32) {
        if !Arc::ptr_eq(&self.content, play.content()) {
            *self = Self::new(&self.gpu, play, self.renderer.quality());
        }
        if std::mem::replace(&mut self.epoch, play.epoch()) != play.epoch() {
            self.renderer.clear_blocks();
            self.eye = eye::Eye::default();
        }
        for update in play.take_mesh_updates() {
            match update {
                MeshUpdate::Set(pos, mesh) => self.renderer.set_block(pos, &mesh),
                MeshUpdate::Remove(pos) => self.renderer.remove_block(pos),
            }
        }
        self.viewing = match play.is_observer() {
            true => Viewing { perspective: Perspective::FirstPerson, shows_hand: false, ..viewing },
            false => viewing,
        };
        self.seconds += f64::from(seconds);
        self.eye.follow(play, &self.viewing, seconds);
    }

    pub fn camera(&self) -> Camera {
        self.eye.camera
    }

    /// Fills the whole target and submits the work.
    pub fn draw(&mut self, target: &Target, play: &Play) -> FrameStats {
        let viewing = self.viewing;
        let screen = play.screen();
        let camera = self.eye.camera;
        let aimed = play.aim().filter(|_| viewing.shows_hand && play.aimed_entity().is_none());
        let aimed = aimed.map(|hit| (hit.pos, boxes(play, hit.pos)));
        let dug = play.digging().map(|(pos, progress)| (pos, progress, boxes(play, pos)));
        let cracks = dug.as_ref().map(|(pos, progress, boxes)| Crack {
            pos: *pos,
            boxes,
            progress: *progress,
        });
        let cast = cast::Cast::of(play, &self.eye, self.seconds);
        let held = play.held().and_then(|stack| self.content.items.def(stack.kind()));
        let shows_hand = viewing.shows_hand
            && !viewing.is_zoomed
            && !self.eye.is_outside_body
            && !screen.abilities.only_watches
            && screen.death.is_none();
        let scene = Scene {
            camera,
            view_range: play.view_range().into(),
            seconds: self.seconds,
            time_of_day: screen.clock.time_of_day,
            sky: screen.sky,
            day_night_ratio: screen.day_night_ratio,
            brightness: viewing.brightness,
            eye_sky_light: self.eye.sky_light.unwrap_or(Light::SUN_LEVEL.into()),
            submerged: murk_at(play, camera.eye),
            held_light: held.map_or(0, |def| def.glow.min(Light::LAMP_LEVEL_MAX)),
            selection: aimed.as_ref().map(|(pos, boxes)| Selection { pos: *pos, boxes }),
            border: play.border().map(|border| border.walls),
            selected: if viewing.shows_hand { screen.selection } else { Default::default() },
            cracks: cracks.as_slice(),
            models: &cast.models(),
            blobs: &cast.blobs,
            items: &cast.items,
            particles: &cast.particles,
            hand: shows_hand.then(|| self.eye.hand(play)),
            reduced_motion: viewing.reduced_motion,
            fade_in: viewing.fade_in,
        };
        self.renderer.draw(target, &scene)
    }
}

/// An eye in the ground would see through the land, which only a spectator may.
fn murk_at(play: &Play, eye: DVec3) -> Option<LiquidFog> {
    let (terrain, nodes) = (play.terrain(), &play.content().nodes);
    let node = terrain.map.node(NodePos::containing(eye));
    if nodes.flags(node.content).contains(NodeFlags::OPAQUE_CUBE) {
        let buried = LiquidFog { colour: [0; 3], range: 1.0, glows: false };
        return (!play.screen().abilities.only_watches).then_some(buried);
    }
    terrain.liquid_at(eye).and_then(|def| Some(LiquidFog::of(def.liquid.as_ref()?, def.glow)))
}

fn boxes(play: &Play, pos: NodePos) -> Vec<NodeBox> {
    let mut boxes = Vec::new();
    play.terrain().selection_boxes(pos, |part| boxes.push(part));
    boxes
}

/// A thing that has sunk into a node is lit from the one above, and one in unloaded land by the sun.
fn light_at(play: &Play, point: DVec3) -> Light {
    let light = |point| play.terrain().map.light(NodePos::containing(point));
    light(point)
        .filter(|&light| light != Light::DARK)
        .or_else(|| light(point + DVec3::Y * 0.6))
        .unwrap_or(Light::SUN)
}

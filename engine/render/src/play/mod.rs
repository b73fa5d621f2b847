//! Drawing what a client's [`Play`] holds.

mod animations;
mod blobs;
mod camera_rig;
mod lighting;
mod scene_objects;
mod view_options;
mod visuals;

use std::sync::Arc;

use glam::DVec3;
use loam_client::{FarUpdate, MeshUpdate, Play};
use loam_protocol::Epoch;
use loam_voxel::{Light, NodeBox, NodeFlags, NodePos};

pub use self::view_options::{Perspective, ViewOptions};
use self::{
    animations::Animations, camera_rig::CameraRig, scene_objects::SceneObjects, visuals::Visuals,
};
use crate::{
    Camera, Content, Crack, FrameStats, Gpu, LiquidFog, Media, Quality, Renderer, Scene, Selection,
    Target, textures::media::Lettering,
};

const FOG_DOUBLINGS_PER_S: f32 = 4.0;

/// Call [`update`](Self::update) after every step of the client, even in a frame that is not drawn.
pub struct PlayRenderer {
    gpu: Gpu,
    renderer: Renderer,
    content: Arc<loam_client::Content>,
    media_revision: u64,
    epoch: Epoch,
    view_options: ViewOptions,
    rig: CameraRig,
    animations: Animations,
    /// The clock of wind, water and idle movements.
    seconds: f64,
    /// How far the fog has been pushed out for far land.
    far_reach: f32,
    lettering: Option<Lettering>,
}

impl PlayRenderer {
    pub fn new(gpu: &Gpu, play: &Play, quality: Quality) -> Self {
        let content = Arc::clone(play.content());
        let files = Arc::clone(play.content());
        let table = || Arc::new(loam_mesh::MeshTable::new(&content.nodes));
        let drawn = Content {
            nodes: Arc::clone(&content.nodes),
            table: content.mesh_table.clone().unwrap_or_else(table),
            media: Media::new(move |name| files.file(name)),
            models: content.models.clone(),
        };
        Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(gpu, drawn, quality),
            media_revision: content.media_revision(),
            content,
            epoch: play.epoch(),
            view_options: ViewOptions::default(),
            rig: CameraRig::default(),
            animations: Animations::default(),
            seconds: 0.0,
            far_reach: 0.0,
            lettering: None,
        }
    }

    /// Without it, what is written in the world does not show.
    #[must_use]
    pub fn with_lettering(self, lettering: Option<Lettering>) -> Self {
        self.renderer.media().set_lettering(lettering);
        Self { lettering, ..self }
    }

    pub fn set_quality(&mut self, quality: Quality) {
        self.renderer.set_quality(quality);
    }

    /// Takes in new meshes and moves the camera. `seconds` have passed in the world since last time.
    pub fn update(&mut self, play: &mut Play, view_options: ViewOptions, seconds: f32) {
        if !Arc::ptr_eq(&self.content, play.content()) {
            *self =
                Self::new(&self.gpu, play, self.renderer.quality()).with_lettering(self.lettering);
        }
        if self.media_revision != self.content.media_revision() {
            self.media_revision = self.content.media_revision();
            self.renderer.reload_media();
        }
        if std::mem::replace(&mut self.epoch, play.epoch()) != play.epoch() {
            self.renderer.clear_blocks();
            self.rig = CameraRig::default();
            self.far_reach = 0.0;
        }
        for update in play.take_mesh_updates() {
            match update {
                MeshUpdate::Set(pos, mesh) => self.renderer.set_block(pos, &mesh),
                MeshUpdate::Remove(pos) => self.renderer.remove_block(pos),
            }
        }
        for update in play.take_far_updates() {
            match update {
                FarUpdate::Set(pos, mesh) => self.renderer.set_far_tile(pos, &mesh),
                FarUpdate::Remove(pos) => self.renderer.remove_far_tile(pos),
            }
        }
        self.view_options = match play.is_observer() {
            true => ViewOptions {
                perspective: Perspective::FirstPerson,
                shows_hand: false,
                ..view_options
            },
            false => ViewOptions {
                perspective: view_options.perspective.among(play.screen().outlook.perspectives),
                ..view_options
            },
        };
        self.seconds += f64::from(seconds);
        self.rig.follow(play, &self.view_options, seconds);
        self.move_fog(play, seconds);
    }

    /// The fog lifts slowly as far land comes, and closes at once where there is none.
    fn move_fog(&mut self, play: &Play, seconds: f32) {
        let reach =
            if self.renderer.sees_far_land(self.rig.camera.eye.y) { play.far_reach() } else { 0.0 };
        let lifted =
            self.far_reach.max(play.view_range().into()) * (seconds * FOG_DOUBLINGS_PER_S).exp2();
        self.far_reach = if self.view_options.fade_in { reach.min(lifted) } else { reach };
    }

    /// Until the next [`update`](Self::update).
    pub fn hide_hand(&mut self) {
        self.view_options.shows_hand = false;
    }

    pub fn camera(&self) -> Camera {
        self.rig.camera
    }

    /// Fills the whole target and submits the work.
    pub fn draw(&mut self, target: &Target, play: &Play) -> FrameStats {
        let view_options = self.view_options;
        let screen = play.screen();
        let camera = self.rig.camera;
        let aimed = play.aim().filter(|_| view_options.shows_hand && play.aimed_entity().is_none());
        let aimed = aimed.map(|hit| (hit.pos, boxes(play, hit.pos)));
        let dug = play.digging().map(|(pos, progress)| (pos, progress, boxes(play, pos)));
        let cracks = dug.as_ref().map(|(pos, progress, boxes)| Crack {
            pos: *pos,
            boxes,
            progress: *progress,
        });
        let objects = SceneObjects::of(play, camera.eye, self.rig.is_outside_body, self.seconds);
        let held = play.held().and_then(|stack| self.content.items.def(stack.kind()));
        self.animations.begin_frame(self.seconds);
        let visuals = Visuals {
            play,
            camera,
            media: self.renderer.media(),
            animations: &mut self.animations,
            seconds: self.seconds,
            shows_own_body: self.rig.is_outside_body,
            placed: Default::default(),
        };
        let props = &visuals.props();
        let shows_hand = view_options.shows_hand
            && screen.outlook.shows_hand
            && !view_options.is_zoomed
            && !self.rig.is_outside_body
            && !screen.abilities.only_watches
            && screen.death.is_none();
        let scene = Scene {
            camera,
            view_range: play.view_range().into(),
            far_tiles: play.far_tiles(),
            far_reach: self.far_reach,
            seconds: self.seconds,
            time_of_day: screen.clock.time_of_day,
            sky: screen.sky,
            heavens: &screen.heavens,
            day_night_ratio: screen.day_night_ratio,
            brightness: view_options.brightness,
            eye_sky_light: self.rig.sky_light.unwrap_or(Light::SUN_LEVEL.into()),
            submerged: fog_at(play, camera.eye),
            held_light: held.map_or(0, |def| def.glow.min(Light::LAMP_LEVEL_MAX)),
            selection: aimed.as_ref().map(|(pos, boxes)| Selection { pos: *pos, boxes }),
            border: play.border().map(|border| border.walls),
            selected: if view_options.shows_hand { screen.selection } else { Default::default() },
            outlines: if view_options.shows_hand { &screen.outlines } else { &[] },
            cracks: cracks.as_slice(),
            models: &objects.models(),
            blobs: &objects.blobs,
            items: &objects.items,
            props,
            particles: &objects.particles,
            hand: shows_hand.then(|| self.rig.hand(play)),
            reduced_motion: view_options.reduced_motion,
            fade_in: view_options.fade_in,
        };
        self.renderer.draw(target, &scene)
    }
}

/// An eye in the ground would see through the land, which only a spectator may.
fn fog_at(play: &Play, eye: DVec3) -> Option<LiquidFog> {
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

//! Where the camera is, and what eases from frame to frame.

use std::f32::consts::{PI, TAU};

use glam::{DVec3, Quat, Vec3, vec3};
use loam_client::Play;
use loam_items::{HAND_LIST, Holder};
use loam_physics::{Look, Stance};
use loam_protocol::{FieldOfView, Figure};

use super::{
    lighting::light_at,
    scene_objects::stack_look,
    view_options::{Perspective, ViewOptions},
};
use crate::{Camera, Hand, ItemLook, math::clamp_or_min};

const SPRINT_DEGREES: f32 = 8.0;
const ZOOM_FACTOR: f32 = 0.25;
/// How far a third-person camera stands off, in nodes.
const BOOM: f64 = 4.0;
/// Rays this far around the camera keep the corners of the picture out of walls.
const WALL_GAP: f32 = 0.14;
/// A camera that walls have pushed nearer than this would be inside the head.
const HEAD_RADIUS: f64 = 0.6;
const BOB: Vec3 = vec3(0.022, 0.04, 0.0);
const HURT_TILT_DEGREES: f32 = 7.0;
const RAISE_SECONDS: f32 = 0.2;
const BITES: f32 = 6.0;
/// How much a fully drawn bow narrows the view.
const DRAW_DEGREES: f32 = 8.0;
const DRAW_STAGES: f32 = 3.0;

#[derive(Default)]
pub(super) struct CameraRig {
    pub(super) camera: Camera,
    pub(super) is_outside_body: bool,
    /// `None` before the first frame.
    pub(super) sky_light: Option<f32>,
    // Each from 0 to 1.
    sprint: f32,
    zoom: f32,
    bob: f32,
    lowered: f32,
    eating: f32,
    aiming: f32,
    drawn: f32,
    /// The picture of the bow as far as it is drawn, if the game has one.
    drawn_picture: Option<String>,
    /// What the game adds to the field of view, in degrees.
    widening: f32,
    /// The hotbar slot and the item in it. `None` before the first frame.
    held: Option<(u8, Option<String>)>,
}

impl CameraRig {
    pub(super) fn follow(&mut self, play: &Play, view_options: &ViewOptions, seconds: f32) {
        let ease = |value: &mut f32, goal: f32, time: f32| {
            *value += (goal - *value) * (1.0 - (-seconds / time).exp())
        };
        let stance = play.body().stance;
        let gait = play.gait();
        let has_motion = !view_options.reduced_motion;
        ease(&mut self.sprint, f32::from(has_motion && stance.contains(Stance::SPRINTING)), 0.1);
        ease(
            &mut self.zoom,
            f32::from(view_options.is_zoomed),
            if has_motion { 0.06 } else { 1e-6 },
        );
        ease(&mut self.bob, f32::from(stance.contains(Stance::ON_GROUND)) * gait.walk_weight, 0.08);
        let sky_light = f32::from(light_at(play, play.eye()).sky());
        ease(self.sky_light.get_or_insert(sky_light), sky_light, 0.7);

        let def = play.held().and_then(|stack| play.content().items.def(stack.kind()));
        let is_bow = def.is_some_and(|def| def.use_on_release);
        let using = play.using().map(|share| clamp_or_min(share, 0.0, 1.0));
        let (meal, draw) = (using.filter(|_| !is_bow), using.filter(|_| is_bow));
        let chew =
            |share: f32| 1.0 - 0.2 * f32::from(has_motion) * (share * BITES * PI).sin().abs();
        ease(&mut self.eating, meal.map_or(0.0, chew), 0.05);
        ease(&mut self.aiming, draw.is_some().into(), 0.07);
        ease(&mut self.drawn, draw.unwrap_or(0.0), 0.04);

        self.drawn_picture = draw.zip(def).and_then(|(share, def)| {
            let loam_items::ItemLook::Picture(name) = &def.look else { return None };
            let stage = 1 + (share * (DRAW_STAGES - 1.0)) as u8;
            let name = format!("{}_drawn_{stage}.png", name.strip_suffix(".png")?);
            play.content().file(&name).map(|_| name)
        });

        let held = (play.selected(), play.held().map(|stack| stack.kind().to_owned()));
        let has_changed = self.held.as_ref().is_some_and(|before| *before != held);
        self.lowered = if has_changed && has_motion {
            1.0
        } else {
            (self.lowered - seconds / RAISE_SECONDS).max(0.0)
        };
        self.held = Some(held);

        let (yaw, pitch) = play.angles();
        let (yaw, pitch) = if view_options.perspective == Perspective::InFront {
            (yaw + PI, -pitch)
        } else {
            (yaw, pitch)
        };
        let outlook = play.screen().outlook;
        let wanted = match outlook.field_of_view {
            FieldOfView::Times(factor) => view_options.field_of_view * factor,
            FieldOfView::Degrees(degrees) => degrees,
        };
        ease(
            &mut self.widening,
            wanted.clamp(1.0, 160.0) - view_options.field_of_view,
            (outlook.zoom_s / 3.0).max(1e-6),
        );
        let degrees = (view_options.field_of_view + self.widening + SPRINT_DEGREES * self.sprint
            - DRAW_DEGREES * self.drawn * f32::from(has_motion))
            * (1.0 + (ZOOM_FACTOR - 1.0) * self.zoom);
        let tilt =
            if has_motion { (gait.hurt * gait.hurt * PI).sin() * HURT_TILT_DEGREES } else { 0.0 };
        let offset = match view_options.perspective {
            Perspective::FirstPerson if has_motion => {
                let step = gait.walk_phase * TAU;
                (Quat::from_rotation_y(-yaw)
                    * (BOB * vec3(step.sin(), -step.cos().abs(), 0.0) * self.bob))
                    .as_dvec3()
            }
            Perspective::FirstPerson => DVec3::ZERO,
            Perspective::Behind | Perspective::InFront => {
                boom(play, -Look::new(yaw, pitch).direction())
            }
        };
        let shift =
            outlook.camera_offsets[view_options.perspective as usize].clamp_length_max(BOOM as f32);
        self.is_outside_body = offset.length() > HEAD_RADIUS;
        self.camera = Camera {
            eye: play.eye() + offset + (Quat::from_rotation_y(-play.angles().0) * shift).as_dvec3(),
            yaw,
            pitch,
            roll: tilt.to_radians(),
            fov: degrees.to_radians(),
        };
    }

    pub(super) fn hand<'a>(&'a self, play: &'a Play) -> Hand<'a> {
        let (model, texture) = match play.appearance().map(|own| &own.figure) {
            Some(Figure::Model { model, texture }) => {
                (Figure::split_model(model).0, texture.as_str())
            }
            _ => ("", ""),
        };
        let content = play.content();
        let stack = play.held().or_else(|| play.inventory(Holder::Player)?.stack(HAND_LIST, 0));
        let def = content.items.def(stack.map_or("", |stack| stack.kind()));
        let bare = || def?.held_picture.as_deref().map(ItemLook::Picture);
        Hand {
            model,
            texture,
            held: self
                .drawn_picture
                .as_deref()
                .map(ItemLook::Picture)
                .or(stack.map(|stack| stack_look(content, stack, true)))
                .or_else(bare),
            held_scale: def.and_then(|def| def.held_scale).map(Vec3::from),
            swing: play.gait().swing.unwrap_or(0.0),
            bob_phase: play.gait().walk_phase,
            bob_strength: self.bob,
            lowered: self.lowered * self.lowered,
            eating: self.eating,
            aiming: self.aiming,
            drawn: self.drawn,
            light: light_at(play, play.eye()),
        }
    }
}

/// The third-person camera's offset: from the eye along `direction`, as far as walls allow.
fn boom(play: &Play, direction: Vec3) -> DVec3 {
    let (across, up) = direction.any_orthonormal_pair();
    let starts = [across + up, across - up, up - across, -across - up]
        .map(|corner| play.eye() + (corner * WALL_GAP).as_dvec3());
    let hits =
        starts.into_iter().filter_map(|start| play.terrain().first_solid(start, direction, BOOM));
    let length = hits.map(|hit| hit.distance).fold(BOOM, f64::min) - f64::from(WALL_GAP);
    direction.as_dvec3() * length.max(0.0)
}

//! Where a held item sits: in a model's grip, and before the eye in first person.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};

use super::meshes::ItemShape;
use crate::{Hand, camera::View};

/// The hand keeps its size on the screen whatever the field of view.
const TAN_HALF_FOV: f32 = 0.7;

/// The transform from an item's mesh to the grip of an arm that hangs down.
pub(crate) fn in_grip(shape: ItemShape) -> Affine3A {
    let (scale, turn, shift) = match shape {
        ItemShape::Block => (0.3, Quat::from_rotation_y(0.6), vec3(0.0, -0.03, 0.14)),
        ItemShape::Stick => (0.8, Quat::from_rotation_x(1.1), vec3(0.0, 0.12, 0.25)),
        ItemShape::Flat => {
            let forwards = Quat::from_rotation_y(-FRAC_PI_2) * Quat::from_rotation_z(-0.6);
            (0.64, forwards, vec3(0.0, 0.05, 0.27))
        }
    };
    Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, shift)
}

/// The transform from the wrist's space (x right, y up, z ahead) to the world's, relative to the eye.
pub(crate) fn wrist(hand: &Hand<'_>, view: &View, reduced_motion: bool) -> Affine3A {
    let swing = hand.swing.clamp(0.0, 1.0);
    // Out fast, back slowly, in a loop.
    let (reach, lift) = ((swing.sqrt() * PI).sin(), (swing.sqrt() * TAU).sin());
    let step = hand.bob_phase * TAU;
    let bob = if reduced_motion { 0.0 } else { hand.bob_strength };
    let aspect = (view.tan_half.x / view.tan_half.y).min(2.0);
    let place = vec3(0.29 * aspect, -0.44 - 0.6 * hand.lowered, 0.8)
        + vec3(-0.27 * reach, 0.09 * lift + 0.1 * reach, 0.16 * reach)
        + vec3(-0.26 * aspect, -0.03, -0.17) * hand.eating
        + vec3(-0.15 * aspect, 0.17, 0.05) * hand.aiming
        + vec3(0.0, 0.02, -0.17) * hand.drawn
        + vec3(step.sin() * 0.025, -step.cos().abs() * 0.03, 0.0) * bob;
    // A bare arm punches: if it chopped, its shoulder would rise into view.
    let chop = if hand.held.is_some() { reach * (0.7 - 0.35 * lift) } else { 0.0 };
    let turn = Quat::from_rotation_y(-0.35 * reach) * Quat::from_rotation_x(chop);
    let zoom = view.tan_half.y / TAN_HALF_FOV;
    Affine3A::from_mat3(view.axes)
        * Affine3A::from_scale(vec3(zoom, zoom, 1.0))
        * Affine3A::from_rotation_translation(turn, place)
}

/// Food turns its face to the eye, and a bow leans inwards.
pub(crate) fn in_use(hand: &Hand<'_>) -> Affine3A {
    let turn = Quat::from_rotation_z(0.35 * hand.aiming)
        * Quat::from_rotation_y(-0.9 * hand.eating + 0.75 * hand.aiming);
    Affine3A::from_quat(turn)
}

/// The transform from an item's mesh to the wrist.
pub(crate) fn in_wrist(shape: ItemShape) -> Affine3A {
    let (scale, turn, shift) = match shape {
        ItemShape::Block => {
            (0.24, Quat::from_rotation_x(-0.1) * Quat::from_rotation_y(-0.3), vec3(0.05, 0.0, 0.05))
        }
        ItemShape::Stick => {
            let leaning = Quat::from_rotation_x(0.2) * Quat::from_rotation_z(0.1);
            (0.62, leaning * Quat::from_rotation_y(-0.2), vec3(0.02, 0.14, 0.0))
        }
        ItemShape::Flat => {
            let raised = Quat::from_rotation_y(-1.95) * Quat::from_rotation_z(0.3);
            (0.44, raised, vec3(0.03, 0.12, 0.05))
        }
    };
    Affine3A::from_scale_rotation_translation(Vec3::splat(scale), turn, shift)
}

/// The transform to the wrist for an item that has a scale of its own.
pub(crate) fn pointing_ahead(shape: ItemShape, scale: Vec3) -> Affine3A {
    let [x, y, z] = [-100_f32, 120.0, -100.0].map(f32::to_radians);
    let size = if shape == ItemShape::Flat { vec3(0.49, 0.49, 0.78) } else { Vec3::splat(0.37) };
    Affine3A::from_scale_rotation_translation(
        size * scale,
        Quat::from_euler(glam::EulerRot::ZYX, z, y, x),
        vec3(0.14, 0.02, 0.0),
    )
}

/// The transform from the model's space to the wrist, for a bare arm that runs from `shoulder` to
/// `grip`.
pub(crate) fn bare_arm(shoulder: Vec3, grip: Vec3) -> Affine3A {
    let along = (grip - shoulder).normalize_or(Vec3::NEG_Y);
    let aim = vec3(-0.2, 0.62, 0.76).normalize();
    let turn = Quat::from_axis_angle(aim, 0.35) * Quat::from_rotation_arc(along, aim);
    Affine3A::from_scale_rotation_translation(Vec3::splat(0.9), turn, vec3(0.04, 0.08, 0.08))
        * Affine3A::from_translation(-grip)
}

//! Where a game's own pictures of the sky go: a box around the eye, the sun and the moon.

use glam::{Affine3A, Mat3, Vec3};
use loam_protocol::Heavens;
use loam_shaders::ORBIT_TILT;

/// The edges of the sun and of the moon, one node away.
const ORB_EDGES: [f32; 2] = [0.24, 0.15];
/// The middle of each side of the box, and the directions in which its picture runs: right, and up.
const SKYBOX: [[Vec3; 3]; 6] = [
    [Vec3::Y, Vec3::Z, Vec3::X],
    [Vec3::NEG_Y, Vec3::Z, Vec3::NEG_X],
    [Vec3::X, Vec3::NEG_Z, Vec3::Y],
    [Vec3::NEG_X, Vec3::Z, Vec3::Y],
    [Vec3::Z, Vec3::X, Vec3::Y],
    [Vec3::NEG_Z, Vec3::NEG_X, Vec3::Y],
];

/// A square of the sky. `sets` says whether the horizon hides it.
pub(crate) struct SkyPicture<'a> {
    pub(crate) texture: &'a str,
    pub(crate) place: Affine3A,
    pub(crate) opacity: f32,
    pub(crate) sets: bool,
}

/// From back to front. `opacities` are those of the box, the sun and the moon.
pub(crate) fn sky_pictures(
    heavens: &Heavens,
    sun: Vec3,
    opacities: [f32; 3],
) -> Vec<SkyPicture<'_>> {
    let square = |[middle, right, up]: [Vec3; 3], edge: f32| {
        Affine3A::from_mat3_translation(Mat3::from_cols(right * edge, up * edge, middle), middle)
    };
    let sides = heavens.skybox.iter().zip(SKYBOX).map(|(texture, side)| SkyPicture {
        texture,
        place: square(side, 2.002),
        opacity: opacities[0],
        sets: false,
    });
    let pole = Vec3::new(0.0, ORBIT_TILT.sin(), ORBIT_TILT.cos());
    let orbs = [(&heavens.sun, sun), (&heavens.moon, -sun)].into_iter().enumerate().filter_map(
        |(n, (orb, middle))| {
            let place = square([middle, -pole, pole.cross(middle)], ORB_EDGES[n] * orb.scale);
            Some(SkyPicture {
                texture: orb.texture.as_deref()?,
                place,
                opacity: opacities[n + 1],
                sets: true,
            })
        },
    );
    sides.chain(orbs).filter(|it| it.opacity > 0.0).collect()
}

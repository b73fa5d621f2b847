//! Finding the ground on which an entity's soft shadow lies.

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use loam_client::Play;

use crate::{Blob, math::clamp_or_min};

/// In nodes: from the eye, where shadows end, and from the feet down, where they have faded.
const BLOB_RANGE: f64 = 32.0;
const DROP: f64 = 2.0;
const BLOB_WIDTH_MAX: f32 = 3.0;
/// Further blobs are not drawn.
const BLOBS_MAX: usize = 1024;
const STRENGTH: f64 = 0.5;
/// The search starts this far over the feet, which interpolation can sink a little.
const HEADROOM: f64 = 0.2;

/// Adds one part of the shadow for each column of nodes, so that none hangs in the air over a ledge.
pub(super) fn add_blob(play: &Play, feet: DVec3, width: f32, blobs: &mut Vec<Blob>) {
    let width = clamp_or_min(width, 0.1, BLOB_WIDTH_MAX);
    let nearness = 1.0 - feet.distance(play.eye()) / BLOB_RANGE;
    if !feet.is_finite() || nearness <= 0.0 || blobs.len() >= BLOBS_MAX {
        return;
    }
    let low = feet.xz() - f64::from(width) / 2.0;
    let high = feet.xz() + f64::from(width) / 2.0;
    let (first, last) = (low.round().as_ivec2(), high.round().as_ivec2());
    for (x, z) in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| (x, z))) {
        let column = DVec2::new(x.into(), z.into());
        let corners = [low.max(column - 0.5), high.min(column + 0.5)];
        let middle = corners[0].midpoint(corners[1]);
        let start = DVec3::new(middle.x, feet.y + HEADROOM, middle.y);
        let ground = play.terrain().first_solid(start, Vec3::NEG_Y, DROP);
        let Some(drop) = ground.map(|hit| hit.distance).filter(|&drop| drop > 0.0) else {
            continue;
        };
        blobs.push(Blob {
            centre: feet.with_y(start.y - drop),
            width,
            part: corners.map(|corner| (corner - low).as_vec2() / width),
            strength: (STRENGTH * (1.0 - drop / DROP) * (nearness * 4.0).min(1.0)) as f32,
        });
    }
}

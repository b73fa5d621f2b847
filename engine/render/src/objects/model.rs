//! Box models: a mesh for each bone, and the pose that a mix of clips gives them.

use glam::{Affine3A, EulerRot, Quat, Vec2, Vec3};
use loam_mesh::{ShapeQuad, box_quads};
use loam_protocol::{Model, ModelBox};
use loam_voxel::{Face, NodeBox};
use rustc_hash::FxHashMap;

use super::meshes::{IN_ATLAS, Mesh, Meshes};
use crate::ClipState;

/// Further bones, boxes of a bone and tracks of a clip are left out.
const MODEL_BONES_MAX: usize = 64;
const BONE_BOXES_MAX: usize = 64;
const CLIP_TRACKS_MAX: usize = 128;
/// Models are measured in sixteenths of a node.
const UNIT: f32 = 1.0 / 16.0;

/// A model made ready to draw. Lengths are in nodes.
pub(crate) struct Rig {
    pub(crate) bones: Vec<RigBone>,
    /// How far any part of the model lies from its origin, whatever the pose.
    pub(crate) reach: f32,
    clips: FxHashMap<String, Vec<RigTrack>>,
}

pub(crate) struct RigBone {
    pub(crate) mesh: Mesh,
    pub(crate) pivot: Vec3,
    pub(crate) grip: Option<Vec3>,
    parent: Option<usize>,
    looks: bool,
}

struct RigTrack {
    bone: usize,
    turns: Vec<Vec3>,
    shifts: Vec<Vec3>,
}

impl Rig {
    pub(crate) fn new(model: &Model, meshes: &mut Meshes) -> Self {
        let source = &model.bones[..model.bones.len().min(MODEL_BONES_MAX)];
        let find =
            |name: &str, before: usize| source[..before].iter().position(|bone| bone.name == name);
        let texture_size = Vec2::from(model.texture_size.map(|edge| f32::from(edge.max(1))));
        let mut reach = 0.0_f32;
        let mut bones = Vec::new();
        for (index, bone) in source.iter().enumerate() {
            let boxes = bone.boxes.iter().take(BONE_BOXES_MAX);
            let quads: Vec<_> = boxes.flat_map(|part| unwrapped(part, texture_size)).collect();
            reach =
                quads.iter().flat_map(|quad| quad.corners).map(Vec3::length).fold(reach, f32::max);
            bones.push(RigBone {
                mesh: meshes.add(quads, |_| IN_ATLAS),
                pivot: bone.pivot * UNIT,
                grip: bone.grip.map(|grip| grip * UNIT),
                parent: bone.parent.as_ref().and_then(|parent| find(parent, index)),
                looks: bone.looks,
            });
        }
        let clips = model.clips.iter().map(|clip| {
            let tracks = clip.tracks.iter().take(CLIP_TRACKS_MAX).filter_map(|track| {
                let (turns, shifts) = (track.turns.clone(), track.shifts.clone());
                Some(RigTrack { bone: find(&track.bone, source.len())?, turns, shifts })
            });
            (clip.name.clone(), tracks.collect())
        });
        Self { bones, reach: reach * 1.5, clips: clips.collect() }
    }

    /// Where each bone goes, if the model as a whole goes to `root`.
    pub(crate) fn pose(
        &self,
        root: Affine3A,
        pitch: f32,
        clips: &[ClipState<'_>],
        out: &mut Vec<Affine3A>,
    ) {
        let mut moves = [(Vec3::ZERO, Vec3::ZERO); MODEL_BONES_MAX];
        for playing in clips.iter().filter(|playing| playing.weight != 0.0) {
            for track in self.clips.get(playing.clip).into_iter().flatten() {
                moves[track.bone].0 += sample(&track.turns, playing.phase) * playing.weight;
                moves[track.bone].1 += sample(&track.shifts, playing.phase) * playing.weight;
            }
        }
        out.clear();
        for (bone, (degrees, shift)) in self.bones.iter().zip(moves) {
            let turn = degrees.map(f32::to_radians);
            let nod = if bone.looks { -pitch } else { 0.0 };
            let turn = Quat::from_euler(EulerRot::ZYX, turn.z, turn.y, turn.x + nod);
            let to = bone.pivot + shift * UNIT - turn * bone.pivot;
            let parent = bone.parent.map_or(root, |parent| out[parent]);
            out.push(parent * Affine3A::from_rotation_translation(turn, to));
        }
    }
}

/// A smooth loop through evenly spread keys.
fn sample(keys: &[Vec3], phase: f32) -> Vec3 {
    if keys.is_empty() {
        return Vec3::ZERO;
    }
    let place = phase.rem_euclid(1.0) * keys.len() as f32;
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|n| keys[(place as usize + keys.len() + n - 1) % keys.len()]);
    let t = place.fract();
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}

/// The faces of a box, each with its place in the texture.
fn unwrapped(part: &ModelBox, texture_size: Vec2) -> impl Iterator<Item = ShapeQuad> {
    let low = part.from - part.inflate;
    let high = part.from + part.size + part.inflate;
    let Vec3 { x: width, y: height, z: depth } = part.size;
    let origin = Vec2::from(part.uv.map(f32::from));
    box_quads(NodeBox { min: low * UNIT, max: high * UNIT }).map(move |mut quad| {
        // The top and the bottom are upside down, so that their lower edge is the model's front.
        let [x, y, across, down] = match quad.facing {
            Face::Up => [depth + width, depth, -width, -depth],
            Face::Down => [depth + 2.0 * width, depth, -width, -depth],
            Face::East => [0.0, depth, depth, height],
            Face::North => [depth, depth, width, height],
            Face::West => [depth + width, depth, depth, height],
            Face::South => [2.0 * depth + width, depth, width, height],
        };
        quad.uv = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
            .map(|corner| {
                (origin + Vec2::new(x, y) + corner * Vec2::new(across, down)) / texture_size
            })
            .map(|uv| uv.clamp(Vec2::ZERO, Vec2::ONE));
        quad
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_passes_through_its_keys_and_loops() {
        let keys = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::ONE];
        for (phase, key) in [(0.0, 0), (0.25, 1), (0.75, 3), (1.5, 2), (-0.25, 3), (0.9999, 0)] {
            assert!(sample(&keys, phase).abs_diff_eq(keys[key], 1e-3), "phase {phase}");
        }
    }
}

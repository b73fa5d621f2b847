//! The one model format: textured boxes on a tree of bones, moved by keyframed clips.
//!
//! Lengths are sixteenths of a node. A model stands on the origin and faces +z.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A model, with its animation clips.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    pub name: String,
    /// The size in pixels that `uv` refers to.
    pub texture_size: [u16; 2],
    /// The bones. A bone's parent must come before it.
    pub bones: Vec<Bone>,
    #[serde(default)]
    pub clips: Vec<Clip>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bone {
    pub name: String,
    pub parent: Option<String>,
    /// The point that the bone turns about, in the model's space.
    pub pivot: Vec3,
    pub boxes: Vec<ModelBox>,
    /// Whether the bone tilts with the entity's look, as a head does.
    pub looks: bool,
    /// Where a held item sits, in the model's space. This bone is also the first-person arm.
    pub grip: Option<Vec3>,
}

/// A textured box. With width `w`, height `h` and depth `d`, its faces lie in the texture from `uv`
/// on as: a row `d` tall of a gap `d`, top `w`, bottom `w`; then a row `h` tall of the model's
/// right side (+x) `d`, front `w`, left side `d`, back `w`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelBox {
    /// The lowest corner, in the model's space.
    pub from: Vec3,
    pub size: Vec3,
    pub uv: [u16; 2],
    /// Grows the box without changing its texture, for hair and clothes.
    pub inflate: f32,
}

/// An animation. Clips that play together are added up by weight. Clients play `idle`, `walk`,
/// `sneak`, `swim`, `fly`, `sit` and `swing` by themselves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clip {
    pub name: String,
    pub tracks: Vec<Track>,
}

/// The keyframes of one bone. They are spread evenly over the clip's phase from 0 to 1, and loop.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Track {
    pub bone: String,
    /// Rotations in degrees about x, then y, then z. A positive one about x swings a hanging limb
    /// backwards.
    pub turns: Vec<Vec3>,
    /// Translations of the bone.
    pub shifts: Vec<Vec3>,
}

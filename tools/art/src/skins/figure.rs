//! Paints patterns onto the boxes of the player model, wherever the model says that they lie.

use image::RgbaImage;
use serde::Deserialize;

use crate::{palette::Ramp, sprite::shade};

const MODEL: &str = include_str!("../../../../game/survival/content/models/player.toml");

/// A bone, and a place in its list of boxes. Left limbs share the pixels of the right ones.
#[derive(Clone, Copy)]
pub(super) struct Part(&'static str, usize);

pub(super) const TORSO: Part = Part("torso", 0);
pub(super) const SCARF: Part = Part("torso", 1);
pub(super) const PACK: Part = Part("torso", 2);
pub(super) const BEDROLL: Part = Part("torso", 3);
pub(super) const HEAD: Part = Part("head", 0);
pub(super) const HAIR: Part = Part("head", 1);
pub(super) const NOSE: Part = Part("head", 2);
pub(super) const BRIM: Part = Part("head", 3);
pub(super) const BUN: Part = Part("head", 4);
pub(super) const PONYTAIL: Part = Part("ponytail", 0);
pub(super) const ARM: Part = Part("right_arm", 0);
pub(super) const THIGH: Part = Part("right_thigh", 0);
pub(super) const SHIN: Part = Part("right_shin", 0);
pub(super) const TOE: Part = Part("right_shin", 1);

/// A pattern for each face. A short row repeats across, and on the top and the bottom the rows
/// repeat too. The side has the figure's front at its right, and the top has it below.
#[derive(Clone, Copy)]
pub(super) struct Wrap {
    pub(super) front: &'static str,
    pub(super) side: &'static str,
    pub(super) back: &'static str,
    pub(super) top: &'static str,
    pub(super) bottom: &'static str,
}

impl Wrap {
    pub(super) const NONE: Self = Self::around("", "", "");

    pub(super) const fn around(
        sides: &'static str,
        top: &'static str,
        bottom: &'static str,
    ) -> Self {
        Self { front: sides, side: sides, back: sides, top, bottom }
    }
}

/// One layer of a skin.
pub(super) type Piece = &'static [(Part, Wrap)];

pub(super) struct Figure {
    model: Model,
    pub(super) image: RgbaImage,
}

#[derive(Deserialize)]
struct Model {
    texture_size: [u32; 2],
    bones: Vec<Bone>,
}

#[derive(Deserialize)]
struct Bone {
    name: String,
    #[serde(default)]
    boxes: Vec<Cuboid>,
}

#[derive(Clone, Copy, Deserialize)]
struct Cuboid {
    size: [usize; 3],
    uv: [usize; 2],
}

impl Figure {
    pub(super) fn blank() -> Self {
        let model: Model = toml::from_str(MODEL).expect("the player model is valid");
        Self { image: RgbaImage::new(model.texture_size[0], model.texture_size[1]), model }
    }

    pub(super) fn with(mut self, piece: Piece, ramps: &[Ramp]) -> Self {
        for &(part, wrap) in piece {
            self.paint(part, wrap, ramps);
        }
        self
    }

    fn paint(&mut self, Part(bone, index): Part, wrap: Wrap, ramps: &[Ramp]) {
        let bone =
            self.model.bones.iter().find(|it| it.name == bone).expect("the model has the bone");
        let Cuboid { size: [width, height, depth], uv: [u, v] } = bone.boxes[index];
        for (pattern, [left, top], [across, down], is_mirrored) in [
            (wrap.top, [depth, 0], [width, depth], false),
            (wrap.bottom, [depth + width, 0], [width, depth], false),
            (wrap.side, [0, depth], [depth, height], false),
            (wrap.front, [depth, depth], [width, height], false),
            (wrap.side, [depth + width, depth], [depth, height], true),
            (wrap.back, [2 * depth + width, depth], [width, height], false),
        ] {
            let repeats = if top == 0 { down } else { 1 };
            let rows = std::iter::repeat_n(pattern.split_whitespace(), repeats).flatten();
            for (y, row) in rows.take(down).enumerate() {
                for (x, code) in row.bytes().cycle().take(across).enumerate() {
                    let x = if is_mirrored { across - 1 - x } else { x };
                    if let Some(colour) = shade(ramps, code) {
                        self.image[((u + left + x) as u32, (v + top + y) as u32)] = colour;
                    }
                }
            }
        }
    }
}

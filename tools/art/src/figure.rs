//! Paints patterns onto the boxes of a model, wherever the model says that they lie.

use image::RgbaImage;
use serde::Deserialize;

use crate::{palette::Ramp, sprite::shade};

/// A bone, and a place in its list of boxes. Left limbs share the pixels of the right ones.
#[derive(Clone, Copy)]
pub(crate) struct Part(pub(crate) &'static str, pub(crate) usize);

/// A pattern for each face. A short row repeats across, and on the top and the bottom the rows
/// repeat too. The side has the figure's front at its right, and the top has it below.
#[derive(Clone, Copy)]
pub(crate) struct Wrap {
    pub(crate) front: &'static str,
    pub(crate) side: &'static str,
    pub(crate) back: &'static str,
    pub(crate) top: &'static str,
    pub(crate) bottom: &'static str,
}

impl Wrap {
    pub(crate) const NONE: Self = Self::around("", "", "");

    pub(crate) const fn front(front: &'static str) -> Self {
        Self { front, ..Self::NONE }
    }

    pub(crate) const fn sides(sides: &'static str) -> Self {
        Self::around(sides, "", "")
    }

    pub(crate) const fn around(
        sides: &'static str,
        top: &'static str,
        bottom: &'static str,
    ) -> Self {
        Self { front: sides, side: sides, back: sides, top, bottom }
    }
}

/// One layer of a skin.
pub(crate) type Piece = &'static [(Part, Wrap)];

pub(crate) struct Figure {
    model: Model,
    pub(crate) image: RgbaImage,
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
    pub(crate) fn blank(model: &str) -> Self {
        let model: Model = toml::from_str(model).expect("the model is valid");
        Self { image: RgbaImage::new(model.texture_size[0], model.texture_size[1]), model }
    }

    pub(crate) fn with(mut self, piece: Piece, ramps: &[Ramp]) -> Self {
        for &(part, wrap) in piece {
            self.paint(part, wrap, ramps, false);
        }
        self
    }

    /// Tiles every face of a box with `coat`, and draws `marks` over that.
    pub(crate) fn coated(
        mut self,
        part: Part,
        ramps: &[Ramp],
        coat: &'static str,
        marks: Wrap,
    ) -> Self {
        self.paint(part, Wrap::around(coat, coat, coat), ramps, true);
        self.paint(part, marks, ramps, false);
        self
    }

    fn paint(&mut self, Part(bone, index): Part, wrap: Wrap, ramps: &[Ramp], tiles: bool) {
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
            let repeats = if top == 0 || tiles { down } else { 1 };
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

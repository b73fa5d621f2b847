//! Follows recipes, within a limit on the work.

use anyhow::{Context, Result, ensure};
use base64ct::{Base64Unpadded, Encoding};
use image::{Rgba, RgbaImage, imageops};

use super::{Recipe, Step, colour, layers, palette_colour};
use crate::picture::{check_size, decode_picture};

/// The alpha that marks a pixel as opaque, but not taking its node's colour.
pub const UNCOLOURED_ALPHA: u8 = 191;
/// How many pixels all steps of one recipe may touch.
const WORK_PIXELS_MAX: u64 = 1 << 26;
const CUBE_PIXELS: u32 = 96;

/// Builds one picture. `file` decodes a media file.
pub struct Painter<F> {
    file: F,
    work_left: u64,
}

impl<F: FnMut(&str) -> Result<RgbaImage>> Painter<F> {
    pub fn new(file: F) -> Self {
        Self { file, work_left: WORK_PIXELS_MAX }
    }

    pub fn paint(&mut self, recipe: &Recipe) -> Result<RgbaImage> {
        let picture = match recipe {
            Recipe::File(name) => (self.file)(name).with_context(|| format!("{name:?}"))?,
            Recipe::Steps(steps) => {
                let mut so_far = None;
                for step in steps {
                    so_far = Some(match so_far {
                        None => self.begin(step)?,
                        Some(picture) => self.change(picture, step)?,
                    });
                }
                so_far.context("its recipe has no steps")?
            }
        };
        self.charge(picture.dimensions().into())?;
        Ok(picture)
    }

    /// Call before making a picture of that size.
    fn charge(&mut self, size: [u32; 2]) -> Result<[u32; 2]> {
        check_size(size)?;
        let work = u64::from(size[0]) * u64::from(size[1]);
        self.work_left =
            self.work_left.checked_sub(work).context("its recipe takes too much work")?;
        Ok(size)
    }

    fn blank(&mut self, size: [u32; 2], colour: [u8; 4]) -> Result<RgbaImage> {
        let [width, height] = self.charge(size)?;
        Ok(RgbaImage::from_pixel(width, height, Rgba(colour)))
    }

    fn begin(&mut self, step: &Step) -> Result<RgbaImage> {
        match step {
            Step::Over(recipe) => self.paint(recipe),
            Step::Embedded(text) => {
                let file = Base64Unpadded::decode_vec(text.trim_end_matches('='));
                decode_picture(&file.ok().context("its Base64 is damaged")?)
            }
            Step::Canvas(size) => self.blank(*size, [0; 4]),
            Step::Fill(_, size, colour) => self.blank(*size, *colour),
            Step::Cube(faces) => {
                self.charge([CUBE_PIXELS; 2])?;
                let faces =
                    [self.paint(&faces[0])?, self.paint(&faces[1])?, self.paint(&faces[2])?];
                Ok(layers::cube(&faces, CUBE_PIXELS))
            }
            _ => self.change(RgbaImage::new(1, 1), step),
        }
    }

    fn change(&mut self, mut picture: RgbaImage, step: &Step) -> Result<RgbaImage> {
        let whole = self.charge(picture.dimensions().into())?;
        let each_channel = |picture: &mut RgbaImage, change: &dyn Fn(usize, u8) -> u8| {
            for pixel in picture.pixels_mut() {
                (0..3).for_each(|channel| pixel[channel] = change(channel, pixel[channel]));
            }
        };
        match *step {
            Step::Over(_) | Step::Embedded(_) | Step::Cube(_) => {
                let top = self.begin(step)?;
                return self.combine(picture, &top, colour::over);
            }
            Step::Canvas(_) => {}
            Step::Blit(at, ref recipe) => {
                layers::blit(&mut picture, &self.paint(recipe)?, at, colour::over)
            }
            Step::Fill(at, size, fill) => {
                layers::blit(&mut picture, &self.blank(size, fill)?, at, colour::over)
            }
            Step::LowPart(percent, ref recipe) => {
                let mut top = self.paint(recipe)?;
                let hidden = top.height() - top.height() * u32::from(percent.min(100)) / 100;
                top.rows_mut().take(hidden as usize).flatten().for_each(|pixel| pixel[3] = 0);
                return self.combine(picture, &top, colour::over);
            }
            Step::Stamp { ref column, stage, tiles, frames, keeps_holes } => {
                let column = self.paint(column)?;
                let stages = (column.height() / column.width()).max(1);
                let mark = layers::cell(&column, [1, stages], [0, stage.min(stages - 1)]);
                let [tiles, frames] = [tiles, frames].map(|it| u64::from(it.clamp(1, 4096)));
                layers::stamp(&mut picture, &mark, [tiles, tiles * frames], keeps_holes);
            }
            Step::Resize(size) => return Ok(layers::scaled(&picture, self.charge(size)?)),
            Step::Turn(is_mirrored, turns) => {
                if is_mirrored {
                    imageops::flip_horizontal_in_place(&mut picture);
                }
                picture = (0..turns % 4).fold(picture, |it, _| imageops::rotate270(&it));
            }
            Step::Cell(grid, at) => return Ok(layers::cell(&picture, grid, at)),
            Step::FirstFrame => {
                return Ok(layers::cell(&picture, [1, whole[1] / whole[0]], [0; 2]));
            }
            Step::GridFrames(grid) => return self.frames(&picture, grid),
            Step::ColumnFrames([width, height]) => {
                let frame = u64::from(whole[0]) * u64::from(height) / u64::from(width.max(1));
                return self.frames(&picture, [1, (u64::from(whole[1]) / frame.max(1)) as u32]);
            }
            Step::Opacity(share) => {
                picture.pixels_mut().for_each(|it| it[3] = colour::product(it[3], share))
            }
            Step::Opaque => picture.pixels_mut().for_each(|it| it[3] = 255),
            Step::KeyOut(key) => {
                picture.pixels_mut().filter(|it| it.0[..3] == key).for_each(|it| it[3] = 0)
            }
            Step::Mask(ref recipe) => {
                let mask = self.paint(recipe)?;
                return self
                    .combine(picture, &mask, |it, mask| (0..4).for_each(|n| it[n] &= mask[n]));
            }
            Step::Invert(channels) => {
                let flips = channels.map(|is_inverted| 255 * u8::from(is_inverted));
                picture.pixels_mut().for_each(|it| (0..4).for_each(|n| it[n] ^= flips[n]));
            }
            Step::Brighten => each_channel(&mut picture, &|_, it| it.midpoint(255)),
            Step::Multiply(by) => each_channel(&mut picture, &|n, it| colour::product(it, by[n])),
            Step::Palette(ref palette, index) => {
                let by = palette_colour(&self.paint(palette)?, index);
                return self.change(picture, &Step::Multiply(by));
            }
            Step::Screen(by) => each_channel(&mut picture, &|n, it| colour::screen(it, by[n])),
            Step::Towards(to, share) => {
                each_channel(&mut picture, &|n, it| colour::lerp(it, to[n], share))
            }
            Step::ShiftHsl(by) => picture.pixels_mut().for_each(|it| colour::shift_hsl(it, by)),
            Step::SetHsl(to) => picture.pixels_mut().for_each(|it| colour::set_hsl(it, to)),
            Step::Contrast(by) => {
                let table: [u8; 256] =
                    std::array::from_fn(|value| colour::contrast(value as u8, by));
                each_channel(&mut picture, &|_, it| table[usize::from(it)]);
            }
            Step::Overlay(ref recipe) | Step::HardLight(ref recipe) => {
                let (top, is_hard) = (self.paint(recipe)?, matches!(step, Step::HardLight(_)));
                let blend = |under, top| {
                    if is_hard {
                        colour::hard_light(top, under)
                    } else {
                        colour::hard_light(under, top)
                    }
                };
                return self.combine(picture, &top, |it, top| {
                    (0..3).for_each(|n| it[n] = blend(it[n], top[n]))
                });
            }
            Step::Uncoloured => {
                picture.pixels_mut().for_each(|it| it[3] = it[3].min(UNCOLOURED_ALPHA))
            }
            Step::OverUncoloured(ref recipe) => {
                let top = self.paint(recipe)?;
                return self.combine(picture, &top, |it, top| {
                    colour::over(it, top);
                    it[3] = if top[3] >= 128 { UNCOLOURED_ALPHA } else { it[3] };
                });
            }
        }
        Ok(picture)
    }

    /// Both are brought to the size of the one with more pixels.
    fn combine(
        &mut self,
        base: RgbaImage,
        top: &RgbaImage,
        blend: impl Fn(&mut Rgba<u8>, Rgba<u8>),
    ) -> Result<RgbaImage> {
        let size = self.charge(
            if top.len() > base.len() { top.dimensions() } else { base.dimensions() }.into(),
        )?;
        let mut base = if top.len() > base.len() { layers::scaled(&base, size) } else { base };
        layers::blit(&mut base, &layers::scaled(top, size), [0; 2], blend);
        Ok(base)
    }

    fn frames(&mut self, picture: &RgbaImage, grid: [u32; 2]) -> Result<RgbaImage> {
        let grid = grid.map(|count| count.max(1));
        ensure!(
            grid[0] <= picture.width() && grid[1] <= picture.height(),
            "it has more frames than pixels"
        );
        let [width, height] = layers::cell_size(picture, grid);
        let edge = width.max(height);
        self.charge([edge, edge.saturating_mul(grid[0] * grid[1])])?;
        Ok(layers::frames(picture, grid, edge))
    }
}

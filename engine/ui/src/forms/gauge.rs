//! Progress within a row of a form: an arrow, or a picture that fills.

use egui::{Color32, Painter, Pos2, Rect, Ui, Vec2, vec2};
use loam_protocol::Widget;

use crate::{
    pictures::Pictures,
    slots::SLOT,
    widgets::{GOLD, INK, WELL, fill, picture},
};

pub(super) const ARROW: Vec2 = vec2(36.0, 26.0);
/// The largest edge of an image, in slots.
const IMAGE_SLOTS_MAX: f32 = 16.0;

pub(super) struct Gauge<'a> {
    share: f32,
    image: Option<(&'a str, Vec2)>,
    /// A gauge that has widgets after it fills from the left; the last of a row fills from the bottom.
    fills_from_left: bool,
}

impl<'a> Gauge<'a> {
    /// The gauge with which the rest of a row begins: progress, alone or after its picture.
    pub(super) fn at(row: &'a [Widget]) -> Option<Self> {
        let (image, share, rest) = match row {
            [Widget::Image { texture, slots }, Widget::Progress(share), rest @ ..] => {
                (Some((texture.as_str(), image_size(*slots))), *share, rest)
            }
            [Widget::Progress(share), rest @ ..] => (None, *share, rest),
            _ => return None,
        };
        let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
        // A recipe book lies beside the form, and not in the row.
        let fills_from_left = rest.iter().any(|it| !matches!(it, Widget::Recipes(_)));
        Some(Self { share, image, fills_from_left })
    }

    /// How many widgets of the row the gauge stands for.
    pub(super) fn widgets(&self) -> usize {
        1 + usize::from(self.image.is_some())
    }

    pub(super) fn show(&self, ui: &mut Ui, pictures: &mut Pictures) {
        let size = self.image.map_or(ARROW + vec2(12.0, 0.0), |(_, size)| size);
        let (_, rect) = ui.allocate_space(size);
        match (self.image, ui.painter()) {
            _ if !ui.is_rect_visible(rect) => {}
            (None, painter) => paint_arrow(painter, rect.center(), self.share),
            (Some((name, _)), painter) => {
                let texture = pictures.file(painter, name);
                let filled = size * self.share;
                let lit = match self.fills_from_left {
                    true => rect.with_max_x(rect.left() + filled.x),
                    false => rect.with_min_y(rect.bottom() - filled.y),
                };
                picture(painter, texture, rect, Color32::from_black_alpha(120));
                picture(&painter.with_clip_rect(lit), texture, rect, Color32::WHITE);
            }
        }
    }
}

pub(super) fn image_size(slots: [f32; 2]) -> Vec2 {
    slots.map(|slots| if slots > 0.0 { slots.min(IMAGE_SLOTS_MAX) * SLOT } else { 0.0 }).into()
}

/// The arrow is drawn in upright strips, of which `share` are lit.
pub(super) fn paint_arrow(painter: &Painter, middle: Pos2, share: f32) {
    const STRIP: f32 = 2.0;
    const HEAD: f32 = 14.0;
    for strip in 0..(ARROW.x / STRIP) as u8 {
        let x = f32::from(strip) * STRIP;
        let height = if ARROW.x - x > HEAD { 10.0 } else { 2.0 * (ARROW.x - x) - STRIP };
        let corner = middle.round() + vec2(x - ARROW.x / 2.0, -height / 2.0);
        let rect = Rect::from_min_size(corner, vec2(STRIP, height));
        fill(painter, rect.translate(vec2(0.0, STRIP)), INK);
        fill(painter, rect, if x < share * ARROW.x { GOLD } else { WELL });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flame_burns_down_although_a_recipe_book_follows_it() {
        let fills_from_left =
            |next| Gauge::at(&[Widget::Progress(0.5), next]).unwrap().fills_from_left;
        assert!(fills_from_left(Widget::Gap) && !fills_from_left(Widget::Recipes(Vec::new())));
    }
}

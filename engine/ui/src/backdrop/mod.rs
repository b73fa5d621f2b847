//! The evening landscape behind the menus, and the title.

mod pixel_art;

use egui::{
    Align2, Color32, ColorImage, Context, Pos2, Rect, TextureHandle, TextureOptions, Ui, pos2, vec2,
};

use crate::widgets::picture;

pub(crate) struct Backdrop {
    sky: TextureHandle,
    sun: TextureHandle,
    /// Layers from far to near, each with its height above the bottom edge and its drift a second.
    strips: Vec<(TextureHandle, f32, f64)>,
    title: TextureHandle,
}

impl Backdrop {
    pub(crate) fn new(ctx: &Context) -> Self {
        let load =
            |image: ColorImage| ctx.load_texture("backdrop", image, TextureOptions::NEAREST_REPEAT);
        let strips = [
            (pixel_art::clouds(), 128.0, 1.6),
            (pixel_art::mountains(), 40.0, 0.4),
            (pixel_art::woods(), 0.0, 1.0),
            (pixel_art::ground(), 0.0, 2.5),
        ];
        Self {
            sky: load(pixel_art::sky()),
            sun: load(pixel_art::sun()),
            strips: strips
                .into_iter()
                .map(|(image, lift, drift)| (load(image), lift, drift))
                .collect(),
            title: load(pixel_art::title()),
        }
    }

    pub(crate) fn paint(&self, ui: &Ui, is_still: bool) {
        let painter = ui.painter();
        let screen = ui.ctx().content_rect();
        let dot = dot(ui);
        let across = |texture: &TextureHandle, shift: f32| {
            let width = texture.resolution()[0] as f32;
            Rect::from_min_size(pos2(shift / width, 0.0), vec2(screen.width() / dot / width, 1.0))
        };
        painter.image(self.sky.id(), screen, across(&self.sky, 0.0), Color32::WHITE);
        let sun = pos2(screen.width() * 0.8, screen.bottom() - 100.0 * dot);
        picture(
            painter,
            self.sun.id(),
            Rect::from_center_size(sun, self.sun.resolution_vec2() * dot),
            Color32::WHITE,
        );

        let seconds = if is_still { 0.0 } else { ui.ctx().time() };
        let pixels = dot * painter.pixels_per_point();
        for (strip, lift, drift) in &self.strips {
            let shift = (seconds * drift).rem_euclid(strip.resolution()[0] as f64) as f32;
            let bottom = screen.bottom() - lift * dot;
            let rect = Rect::from_x_y_ranges(
                screen.x_range(),
                bottom - strip.resolution_vec2().y * dot..=bottom,
            );
            painter.image(
                strip.id(),
                rect,
                across(strip, (shift * pixels).round() / pixels),
                Color32::WHITE,
            );
        }
    }

    /// Returns the space that the title takes.
    pub(crate) fn paint_title(&self, ui: &Ui, foot: Pos2) -> Rect {
        let rect = Align2::CENTER_BOTTOM.anchor_size(foot, self.title.resolution_vec2() * dot(ui));
        picture(ui.painter(), self.title.id(), rect, Color32::WHITE);
        rect
    }
}

/// The size in points of one pixel of the art: a whole number of the window's.
fn dot(ui: &Ui) -> f32 {
    let scale = ui.pixels_per_point();
    (ui.ctx().content_rect().height() * scale / pixel_art::HEIGHT as f32).round().max(1.0) / scale
}

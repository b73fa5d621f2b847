//! A canvas's pictures and models.

use egui::{Color32, ColorImage, Painter, Rect, Sense, TextureOptions, Ui, Vec2, pos2, vec2};
use loam_protocol::{Element, Picture, Showcase};
use loam_render::mesh_picture;

use super::Walk;
use crate::widgets::{fill, picture, rgba};

/// Radians a second, and radians for each point that the pointer drags.
const SPIN_SPEED: f32 = 0.5;
const DRAG_SPEED: f32 = 0.015;
/// A model is drawn on the processor, so only so often in a second; and only so many are drawn at all.
const MODEL_RATE: f64 = 24.0;
const MODELS_MAX: usize = 32;
/// The most pixels along an edge of a model's picture, and of its textures.
const MODEL_PIXELS_MAX: u32 = 512;

impl Walk<'_> {
    /// Paints one of a column of frames. A picture with no name is left out.
    pub(super) fn picture(
        &mut self,
        painter: &Painter,
        shown: &Picture,
        rect: Rect,
        [frame, frames]: [u16; 2],
        tint: Color32,
    ) {
        if shown.texture.is_empty() {
            return;
        }
        let (texture, whole) = self.pictures.sized_file(painter, &shown.texture);
        let size = vec2(whole.x, whole.y / f32::from(frames));
        let [left, top, right, bottom] = shown.middle.unwrap_or_default().map(f32::from);
        let from_end = |at: f32, edge: f32| if at > 0.0 { edge - at } else { -at };
        let (near, far) =
            (vec2(left, top), vec2(from_end(right, size.x), from_end(bottom, size.y)));
        // Borders that would meet are shrunk.
        let scale =
            (rect.size() / (near + far).max(Vec2::splat(1e-3))).min(Vec2::splat(self.points(1.0)));
        let cuts = [rect.min, rect.min + near * scale, rect.max - far * scale, rect.max];
        let cuts = cuts
            .map(|it| egui::emath::GuiRounding::round_to_pixels(it, painter.pixels_per_point()));
        let uv = [Vec2::ZERO, near, size - far, size]
            .map(|it| (it + vec2(0.0, size.y * f32::from(frame))) / whole);
        let mut mesh = egui::Mesh::with_texture(texture);
        for (x, y) in (0..9).map(|n| (n % 3, n / 3)) {
            let part =
                Rect::from_min_max(pos2(cuts[x].x, cuts[y].y), pos2(cuts[x + 1].x, cuts[y + 1].y));
            if part.is_positive() {
                mesh.add_rect_with_uv(
                    part,
                    Rect::from_min_max(pos2(uv[x].x, uv[y].y), pos2(uv[x + 1].x, uv[y + 1].y)),
                    tint,
                );
            }
        }
        painter.add(mesh);
    }

    pub(super) fn model(&mut self, ui: &Ui, element: &Element, showcase: &Showcase, rect: Rect) {
        let (id, seconds) = (
            ui.scope_id().with(&element.name),
            ((self.values.age_s(ui) * MODEL_RATE).floor() / MODEL_RATE) as f32,
        );
        if self.values.models.len() == MODELS_MAX && !self.values.models.contains_key(&id.value()) {
            self.values.models.pop_first();
            return;
        }
        let (model, media) =
            (self.values.models.entry(id.value()).or_default(), self.pictures.media());
        if showcase.can_be_turned {
            let drag = ui.interact(rect, id, Sense::drag()).drag_delta() * DRAG_SPEED;
            model.turn =
                glam::Vec2::new((model.turn.x - drag.y).clamp(-1.0, 1.0), model.turn.y + drag.x);
        }
        let mesh = &media.mesh(&showcase.mesh).mesh;
        let [first, last] = showcase.frames.unwrap_or([0.0, mesh.last_frame()]);
        let frame = first + (seconds * showcase.frames_per_s).rem_euclid((last - first).max(1e-3));
        let angles = showcase.angles
            + model.turn
            + glam::Vec2::Y * seconds * SPIN_SPEED * f32::from(showcase.spins);
        let size = (rect.size() * ui.pixels_per_point()).round();
        let key = [frame, angles.x, angles.y, size.x, size.y];
        if model.drawn.as_ref().is_none_or(|(drawn, _)| *drawn != key) {
            let textures = model.textures.get_or_insert_with(|| {
                showcase.textures.iter().take(16).map(|it| shrunk(media.picture(it))).collect()
            });
            let size = size / (size.max_elem() / MODEL_PIXELS_MAX as f32).max(1.0);
            let image = mesh_picture(mesh, textures, frame, angles, [size.x as u32, size.y as u32]);
            let image = ColorImage::from_rgba_unmultiplied(
                [image.width() as usize, image.height() as usize],
                &image,
            );
            model.drawn =
                Some((key, ui.ctx().load_texture("model", image, TextureOptions::LINEAR)));
        }
        fill(ui.painter(), rect, rgba(showcase.ground));
        if let Some((_, texture)) = &model.drawn {
            picture(ui.painter(), texture.id(), rect, Color32::WHITE);
        }
    }
}

fn shrunk(texture: image::RgbaImage) -> image::RgbaImage {
    let [width, height] = [texture.width(), texture.height()].map(|it| it.min(MODEL_PIXELS_MAX));
    image::imageops::resize(&texture, width, height, image::imageops::Nearest)
}

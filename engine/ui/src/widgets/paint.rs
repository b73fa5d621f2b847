//! Shapes and text, on whole pixels.

use std::sync::Arc;

use egui::{
    Align, Align2, Color32, FontId, Galley, Mesh, Painter, Pos2, Rect, Shape, Stroke, TextFormat,
    TextureId, Vec2,
    emath::GuiRounding,
    pos2,
    text::{LayoutJob, TextWrapping},
    vec2,
};
use loam_protocol::{Font, Span};

use super::{BODY, CREAM, INK, SMOKE, rgba};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relief {
    Raised,
    Sunken,
}

/// A box that is lit from the top left. A raised box has a dark outline with notched corners.
pub(crate) fn bevel(painter: &Painter, rect: Rect, face: Color32, relief: Relief) -> Shape {
    let scale = painter.pixels_per_point();
    let mut rect = rect.round_to_pixels(scale);
    let edge = (2.0 * scale).floor().max(1.0) / scale;
    let mut mesh = Mesh::default();
    let lit = face.lerp_to_gamma(CREAM, 0.24);
    let dark = face.lerp_to_gamma(INK, 0.5);
    let (upper, lower) = match relief {
        Relief::Raised => {
            mesh.add_colored_rect(rect.shrink2(vec2(edge, 0.0)), INK);
            mesh.add_colored_rect(rect.shrink2(vec2(0.0, edge)), INK);
            rect = rect.shrink(edge);
            (lit, dark)
        }
        Relief::Sunken => (face.lerp_to_gamma(INK, 0.75), lit),
    };
    mesh.add_colored_rect(rect, face);
    let (far, near) = (rect.max - Vec2::splat(edge), rect.min + Vec2::splat(edge));
    mesh.add_colored_rect(Rect::from_min_max(rect.min, pos2(far.x, near.y)), upper);
    mesh.add_colored_rect(Rect::from_min_max(rect.min, pos2(near.x, far.y)), upper);
    mesh.add_colored_rect(Rect::from_min_max(pos2(near.x, far.y), rect.max), lower);
    mesh.add_colored_rect(Rect::from_min_max(pos2(far.x, near.y), rect.max), lower);
    Shape::mesh(mesh)
}

pub(crate) fn fill(painter: &Painter, rect: Rect, colour: Color32) {
    let mut mesh = Mesh::default();
    mesh.add_colored_rect(rect.round_to_pixels(painter.pixels_per_point()), colour);
    painter.add(mesh);
}

pub(crate) fn paint_tick(painter: &Painter, middle: Pos2, colour: Color32) {
    let points = [vec2(-5.0, 0.0), vec2(-1.5, 4.0), vec2(5.0, -4.5)].map(|point| middle + point);
    painter.add(Shape::line(points.to_vec(), Stroke::new(2.5, colour)));
}

/// Dims the whole window.
pub(crate) fn shade(painter: &Painter, colour: Color32) {
    fill(painter, painter.ctx().content_rect(), colour);
}

pub(crate) fn picture(painter: &Painter, texture: TextureId, rect: Rect, tint: Color32) {
    let scale = painter.pixels_per_point();
    let rect =
        Rect::from_min_size(rect.min.round_to_pixels(scale), rect.size().round_to_pixels(scale));
    painter.image(texture, rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), tint);
}

/// Text, in pieces that may have colours of their own.
pub(crate) trait Words {
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<[u8; 4]>)>;
}

impl Words for str {
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<[u8; 4]>)> {
        [(self, None)].into_iter()
    }
}

impl Words for String {
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<[u8; 4]>)> {
        self.as_str().pieces()
    }
}

impl<T: Words + ?Sized> Words for &T {
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<[u8; 4]>)> {
        (**self).pieces()
    }
}

impl Words for Vec<Span> {
    fn pieces(&self) -> impl Iterator<Item = (&str, Option<[u8; 4]>)> {
        self.iter().map(|span| (span.text.as_str(), span.colour))
    }
}

/// How text is drawn. Light text has a shadow, so that it reads over anything.
#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    size: f32,
    colour: Color32,
    is_bold: bool,
    is_italic: bool,
    is_underlined: bool,
    is_mono: bool,
    width: f32,
    rows: usize,
    align: Align,
}

impl TextStyle {
    pub(crate) const BODY: Self = Self::new(BODY, CREAM);

    pub(crate) const fn new(size: f32, colour: Color32) -> Self {
        Self {
            size,
            colour,
            is_bold: false,
            is_italic: false,
            is_underlined: false,
            is_mono: false,
            width: f32::INFINITY,
            rows: usize::MAX,
            align: Align::LEFT,
        }
    }

    /// `usual` is the size of a font whose scale is 1.
    pub(crate) fn of(font: Font, usual: f32) -> Self {
        let Font { scale, colour, is_bold, is_italic, is_underlined, is_mono } = font;
        // Each size that is drawn takes room among the glyphs.
        Self {
            is_bold,
            is_italic,
            is_underlined,
            is_mono,
            ..Self::new((usual * scale).clamp(4.0, 128.0).round(), rgba(colour))
        }
    }

    pub(crate) fn font(self) -> FontId {
        if self.is_mono { FontId::monospace(self.size) } else { FontId::proportional(self.size) }
    }

    pub(crate) fn format(self, color: Color32) -> TextFormat {
        let underline = Stroke::new(self.is_underlined.into(), color);
        TextFormat {
            font_id: self.font(),
            color,
            italics: self.is_italic,
            underline,
            ..TextFormat::default()
        }
    }

    pub(crate) const fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    /// One line, which ends in an ellipsis if it is too long.
    pub(crate) const fn truncated(self, width: f32) -> Self {
        Self { width, rows: 1, ..self }
    }

    pub(crate) const fn wrapped(self, width: f32) -> Self {
        Self { width, ..self }
    }

    pub(crate) const fn centred(self) -> Self {
        Self { align: Align::Center, ..self }
    }

    pub(crate) fn lay_out(self, painter: &Painter, text: &(impl Words + ?Sized)) -> Arc<Galley> {
        let mut job = LayoutJob::default();
        job.wrap.max_width = self.width;
        let opacity = f32::from(self.colour.a()) / 255.0;
        for (words, colour) in text.pieces() {
            job.append(
                words,
                0.0,
                self.format(
                    colour.map_or(Color32::PLACEHOLDER, |it| rgba(it).gamma_multiply(opacity)),
                ),
            );
        }
        job.wrap = TextWrapping { max_rows: self.rows, break_anywhere: self.rows == 1, ..job.wrap };
        job.halign = self.align;
        painter.layout_job(job)
    }

    /// Returns the space that the text takes.
    pub(crate) fn write(
        self,
        painter: &Painter,
        at: Pos2,
        anchor: Align2,
        text: &(impl Words + ?Sized),
    ) -> Rect {
        let galley = self.lay_out(painter, text);
        let scale = painter.pixels_per_point();
        let rect = anchor.anchor_size(at, galley.size());
        let origin = (rect.min - galley.rect.min.to_vec2()).round_to_pixels(scale);
        let step = (self.size / BODY * scale * 0.75).round().max(1.0) / scale;
        let strokes = if self.is_bold { &[0.0, step / 2.0][..] } else { &[0.0] };
        let shadow = INK.gamma_multiply(f32::from(self.colour.a()) / 300.0);
        // A shadow would only blur dark text.
        let is_light = text
            .pieces()
            .any(|(_, colour)| colour.map_or(self.colour, rgba).to_opaque().intensity() > 0.35);
        for &across in strokes.iter().filter(|_| is_light) {
            painter.galley_with_override_text_color(
                origin + vec2(step + across, step),
                Arc::clone(&galley),
                shadow,
            );
        }
        for &across in strokes {
            painter.galley(origin + vec2(across, 0.0), Arc::clone(&galley), self.colour);
        }
        rect
    }

    /// Writes on a dark strip, and returns the strip.
    pub(crate) fn write_on_strip(
        self,
        painter: &Painter,
        at: Pos2,
        anchor: Align2,
        text: &str,
    ) -> Rect {
        let strip = anchor.anchor_size(at, self.lay_out(painter, text).size() + vec2(12.0, 4.0));
        fill(painter, strip, SMOKE.gamma_multiply(f32::from(self.colour.a()) / 255.0));
        self.write(painter, strip.center(), Align2::CENTER_CENTER, text);
        strip
    }
}

//! HUD elements that are drawn just as the server gives them. Its numbers are not trusted.

use std::f32::consts::TAU;

use egui::{Align2, Color32, Painter, Pos2, Rect, Vec2, emath::Rot2, pos2, vec2};
use loam_client::Play;
use loam_items::Holder;
use loam_protocol::{BareContent, BareElement, Font, HOTBAR_SLOTS_MAX, Span};

use crate::{
    InGame,
    localizer::Localizer,
    pictures::Pictures,
    slots::paint_stack_in,
    widgets::{BODY, GOLD, SMOKE, TextStyle, fill, picture},
};

/// From one slot to the next, and the room around the item in each, in points.
const SLOT_PITCH: f32 = 56.0;
const SLOT_PADDING: f32 = 4.0;
const EDGE_MAX: f32 = 16_384.0;
const ICONS_MAX: u16 = 256;
const LINES_MAX: usize = 128;

pub(super) struct BarePainter<'a> {
    pub(super) painter: &'a Painter,
    pub(super) localizer: &'a Localizer,
    pub(super) pictures: &'a mut Pictures,
    /// The element's place in the window, and to which side of that it lies.
    pub(super) at: Pos2,
    pub(super) alignment: Vec2,
}

impl BarePainter<'_> {
    pub(super) fn paint(mut self, element: &BareElement, view: &InGame<'_>) {
        let (painter, play) = (self.painter, &*view.play);
        match &element.content {
            BareContent::Text { text, font } => self.lines(self.localizer.spans(text), *font),
            BareContent::Distance { name, unit, precision, font } => {
                let mut spans = self.localizer.spans(name);
                if let Some(target) = element.target.filter(|_| *precision > 0) {
                    let (steps, digits) =
                        (f64::from(*precision), f64::from(*precision).log10().ceil() as usize);
                    let distance = (target.distance(play.pose().position) * steps).floor() / steps;
                    spans.push(Span { text: format!("\n{distance:.digits$}"), colour: None });
                    spans.extend(self.localizer.spans(unit));
                }
                self.lines(spans, *font);
            }
            BareContent::Picture { texture, scale } if !texture.is_empty() => {
                let (texture, size) = self.pictures.sized_file(painter, texture);
                picture(painter, texture, self.rect(self.length(*scale, size)), Color32::WHITE);
            }
            BareContent::Icons { textures, halves, way, size } => {
                self.icons(textures, *halves, way.to_array().into(), size.to_array().into())
            }
            BareContent::Slots { list, count, chosen, way, textures } => {
                self.slots(
                    play,
                    (list, *count),
                    chosen.unwrap_or(play.selected()),
                    way.to_array().into(),
                    textures,
                );
            }
            BareContent::Compass { texture, size, strip_scale, is_reversed }
                if !texture.is_empty() =>
            {
                let turns = view.camera.yaw / TAU * if *is_reversed { -1.0 } else { 1.0 };
                self.compass(
                    texture,
                    self.rect(self.length(*size, Vec2::splat(1.0))),
                    *strip_scale,
                    turns,
                );
            }
            BareContent::Map { size } => {
                let size = self.length(*size, Vec2::splat(1.0));
                let rect = self.rect(Vec2::splat(size.max_elem()));
                self.pictures.paint_map(painter, play, rect);
            }
            BareContent::Picture { .. } | BareContent::Compass { .. } => {}
        }
    }

    /// Factors on `unit`, or where they are negative percentages of the window.
    fn length(&self, factors: glam::Vec2, unit: Vec2) -> Vec2 {
        let screen = self.painter.ctx().content_rect().size();
        let along = |axis: usize| {
            factors[axis] * if factors[axis] < 0.0 { screen[axis] / -100.0 } else { unit[axis] }
        };
        vec2(along(0), along(1)).min(Vec2::splat(EDGE_MAX))
    }

    fn rect(&self, size: Vec2) -> Rect {
        Rect::from_center_size(self.at + self.alignment * size / 2.0, size)
    }

    /// Each line is aligned by itself.
    fn lines(&self, spans: Vec<Span>, font: Font) {
        let mut lines = vec![Vec::new()];
        for Span { text, colour } in spans {
            for (index, part) in text.split('\n').enumerate() {
                lines.extend((index > 0).then(Vec::new));
                lines
                    .last_mut()
                    .into_iter()
                    .for_each(|line| line.push(Span { text: part.to_owned(), colour }));
            }
        }
        let style = TextStyle::of(font, BODY);
        let height = style.lay_out(self.painter, " ").size().y;
        let top = self.rect(vec2(0.0, height * lines.len() as f32)).top();
        for (index, line) in lines.iter().enumerate().take(LINES_MAX) {
            let left = self.rect(style.lay_out(self.painter, line).size()).left();
            style.write(
                self.painter,
                pos2(left, top + height * index as f32),
                Align2::LEFT_TOP,
                line,
            );
        }
    }

    fn icons(&mut self, textures: &[String; 2], [full, all]: [u16; 2], way: Vec2, size: Vec2) {
        let (full, all) = (full.min(2 * ICONS_MAX), all.min(2 * ICONS_MAX));
        for (name, halves) in
            textures.iter().zip([0..full, full..all]).filter(|(name, _)| !name.is_empty())
        {
            let (texture, own) = self.pictures.sized_file(self.painter, name);
            let (size, mut mesh) = (
                if size == Vec2::ZERO { own } else { size.min(Vec2::splat(EDGE_MAX)) },
                egui::Mesh::with_texture(texture),
            );
            for half in halves {
                let middle = pos2(0.5, 0.5) + way * (f32::from(half % 2) - 0.5) / 2.0;
                let uv = Rect::from_center_size(middle, Vec2::splat(1.0) - way.abs() / 2.0);
                let corner = self.at + way * size * f32::from(half / 2);
                mesh.add_rect_with_uv(
                    Rect::from_min_size(corner + uv.min.to_vec2() * size, uv.size() * size),
                    uv,
                    Color32::WHITE,
                );
            }
            self.painter.add(mesh);
        }
    }

    fn slots(
        &mut self,
        play: &Play,
        (list, count): (&str, u8),
        chosen: u8,
        way: Vec2,
        [ground, marker]: &[String; 2],
    ) {
        let stacks =
            play.inventory(Holder::Player).map_or(&[][..], |inventory| inventory.list(list));
        let (painter, count) = (self.painter, stacks.len().min(count.min(HOTBAR_SLOTS_MAX).into()));
        // A long row shrinks to fit the window.
        let pitch = SLOT_PITCH.min(painter.ctx().content_rect().width() / count as f32);
        let row = self.rect(Vec2::splat(pitch) + way.abs() * pitch * (count as f32 - 1.0));
        if !ground.is_empty() && count > 0 {
            picture(
                painter,
                self.pictures.file(painter, ground),
                row.expand(SLOT_PADDING / 2.0),
                Color32::WHITE,
            );
        }
        for (index, stack) in stacks.iter().enumerate().take(count) {
            let middle = row.center() + way * pitch * (index as f32 - (count as f32 - 1.0) / 2.0);
            let slot = Rect::from_center_size(middle, Vec2::splat(pitch - 2.0 * SLOT_PADDING));
            if ground.is_empty() {
                fill(painter, slot.expand(SLOT_PADDING / 2.0), SMOKE);
            }
            match index == usize::from(chosen) {
                true if marker.is_empty() => {
                    _ = painter.rect_stroke(slot, 0.0, (3.0, GOLD), egui::StrokeKind::Outside)
                }
                true => picture(
                    painter,
                    self.pictures.file(painter, marker),
                    slot.expand(2.0 * SLOT_PADDING),
                    Color32::WHITE,
                ),
                false => {}
            }
            if let Some(stack) = stack {
                paint_stack_in(painter, self.pictures, stack, slot);
            }
        }
    }

    fn compass(&mut self, name: &str, rect: Rect, strip_scale: Option<f32>, turns: f32) {
        let ((texture, own), whole) = (
            self.pictures.sized_file(self.painter, name),
            Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
        );
        let mut mesh = egui::Mesh::with_texture(texture);
        let Some(scale) = strip_scale else {
            mesh.add_rect_with_uv(rect, whole, Color32::WHITE);
            mesh.rotate(Rot2::from_angle(turns * TAU), rect.center());
            self.painter.add(mesh);
            return;
        };
        let width = (own.x * rect.height() / own.y * scale).max(rect.width() / 32.0).max(1.0);
        let copies = (rect.width() / width / 2.0).ceil() as i32 + 1;
        for copy in -copies..=copies {
            let middle = rect.center() + vec2((copy as f32 + turns.rem_euclid(1.0)) * width, 0.0);
            mesh.add_rect_with_uv(
                Rect::from_center_size(middle, vec2(width, rect.height())),
                whole,
                Color32::WHITE,
            );
        }
        self.painter.with_clip_rect(rect).add(mesh);
    }
}

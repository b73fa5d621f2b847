//! A form whose elements the server has placed itself. Its numbers are not trusted.

mod controls;
mod document;
mod pictures;
mod table;
mod values;

use std::sync::Arc;

use egui::{Color32, Id, Painter, Pos2, Rect, Ui, UiBuilder, Vec2, vec2};
use loam_items::Grid;
use loam_protocol::{
    Area, CANVAS_ELEMENTS_MAX, CANVAS_FONT_POINTS, CANVAS_SLOT_POINTS, CANVAS_VIEWPORTS_MAX,
    Canvas, Colour, Element, ElementKind, Font, Tooltip, Viewport,
};

pub(super) use self::values::Values;
use super::{gestures::Target, layout::Inventories};
use crate::{
    localizer::Localizer,
    pictures::Pictures,
    slots::{is_over, paint_slot, paint_stack_in},
    widgets::{Relief, SOIL, TextStyle, bevel, fill, rgba, shade},
};

/// Further slots are left out.
const SLOTS_MAX: usize = 8192;
/// An element further than this many slots from the canvas is left out.
const REACH_MAX: f32 = 1e5;

/// What a frame of a canvas has come to.
pub(super) struct Shown {
    /// With whatever sticks out of it.
    pub(super) panel: Rect,
    pub(super) targets: Vec<(Rect, Target)>,
    pub(super) tooltip: Option<Tooltip>,
    pub(super) used: Option<Used>,
}

/// An element that the player has used.
pub(super) struct Used {
    pub(super) name: String,
    pub(super) detail: String,
    pub(super) sound: Option<String>,
}

/// One walk over a canvas.
pub(super) struct Walk<'a> {
    pub(super) localizer: &'a Localizer,
    pub(super) pictures: &'a mut Pictures,
    pub(super) inventories: &'a Inventories,
    pub(super) values: &'a mut Values,
    /// A slot's edge, in points.
    pub(super) slot: f32,
    pub(super) shown: Shown,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        localizer: &'a Localizer,
        pictures: &'a mut Pictures,
        inventories: &'a Inventories,
        values: &'a mut Values,
    ) -> Self {
        let shown = Shown { panel: Rect::NOTHING, targets: Vec::new(), tooltip: None, used: None };
        Self { localizer, pictures, inventories, values, slot: CANVAS_SLOT_POINTS, shown }
    }

    pub(super) fn show(mut self, ui: &mut Ui, name: &str, canvas: &Arc<Canvas>) -> Shown {
        self.values.sync(name, canvas);
        let (screen, size) = (
            ui.ctx().content_rect(),
            to_egui(canvas.size).clamp(Vec2::splat(0.1), Vec2::splat(1000.0)),
        );
        let room = screen.size()
            * (Vec2::splat(1.0)
                - 2.0 * to_egui(canvas.margin).clamp(Vec2::splat(-0.5), Vec2::splat(0.4)));
        // Tabs stand on top of the panel.
        let tabs = canvas.elements.iter().filter(|it| matches!(it.kind, ElementKind::Tabs { .. }));
        let overhang = tabs.map(|it| -it.area.0.y).fold(0.0, f32::max).min(2.0);
        let slot_max = CANVAS_SLOT_POINTS
            .max(screen.height() / 15.0)
            .min(screen.height() / (size.y + 2.0 * overhang));
        self.slot = (room / size).min_elem().min(slot_max);
        let corner = screen.lerp_inside(to_egui(canvas.position))
            - size * self.slot * to_egui(canvas.anchor);
        let panel = Rect::from_min_size(corner.round(), size * self.slot);
        self.shown.panel = panel;
        shade(ui.painter(), rgba(canvas.backdrop));
        match canvas.ground {
            Some(colour) => fill(ui.painter(), panel, rgba(colour)),
            None => _ = ui.painter().add(bevel(ui.painter(), panel, SOIL, Relief::Raised)),
        }
        let viewports = self.viewports(ui, canvas, panel);
        for (index, element) in canvas.elements.iter().enumerate().take(CANVAS_ELEMENTS_MAX) {
            let own = (panel.min, if element.is_clipped { panel } else { screen });
            let (origin, clip) = element
                .viewport
                .and_then(|it| viewports.get(usize::from(it)).copied())
                .unwrap_or(own);
            let rect = self.rect(origin, element.area);
            let is_open_ended =
                matches!(element.kind, ElementKind::Slots { .. } | ElementKind::Label { .. });
            if is_open_ended || rect.expand(1.0).intersects(clip) {
                let mut ui =
                    ui.new_child(UiBuilder::new().max_rect(rect).id_salt((index, &element.name)));
                ui.set_clip_rect(clip.intersect(screen));
                self.element(&mut ui, element, rect);
            }
        }
        self.show_open_dropdown(ui, canvas);
        self.values.end_frame();
        self.shown
    }

    /// Each viewport's origin, and the part of the window that it shows in. The wheel moves the innermost under the pointer.
    fn viewports(&mut self, ui: &Ui, canvas: &Canvas, panel: Rect) -> Vec<(Pos2, Rect)> {
        let (mut placed, mut pointed) = (Vec::<(Pos2, Rect)>::new(), None);
        for Viewport { area, parent, scrollbar, step } in
            canvas.viewports.iter().take(CANVAS_VIEWPORTS_MAX)
        {
            let (origin, outer) = parent
                .and_then(|it| placed.get(usize::from(it)).copied())
                .unwrap_or((panel.min, panel));
            let clip = self.rect(origin, *area).intersect(outer);
            pointed = if ui.rect_contains_pointer(clip) { Some(scrollbar) } else { pointed };
            placed.push((
                origin
                    - to_egui(*step)
                        * self.slot
                        * self.values.number(scrollbar).unwrap_or(0) as f32,
                clip,
            ));
        }
        self.values.wheeled = pointed.cloned();
        placed
    }

    fn rect(&self, origin: Pos2, Area(corner, size): Area) -> Rect {
        let points =
            |it| to_egui(it).clamp(Vec2::splat(-REACH_MAX), Vec2::splat(REACH_MAX)) * self.slot;
        Rect::from_min_size(origin + points(corner), points(size).max(Vec2::ZERO))
    }

    fn element(&mut self, ui: &mut Ui, element: &Element, rect: Rect) {
        let painter = &ui.painter().clone();
        let is_pointed = is_over(rect.intersect(ui.clip_rect()), ui.ctx().pointer_latest_pos());
        if is_pointed
            && element.tooltip.is_some()
            && (self.shown.tooltip.is_none() || element.kind != ElementKind::Hint)
        {
            self.shown.tooltip.clone_from(&element.tooltip);
        }
        match &element.kind {
            ElementKind::Hint => return,
            ElementKind::Fill { corners, borders } => self.fill(painter, rect, *corners, *borders),
            ElementKind::Picture(picture) => {
                self.picture(painter, picture, rect, [0, 1], Color32::WHITE)
            }
            &ElementKind::Film { ref picture, frames, first, frame_ms } => {
                let passed = (self.values.age_s(ui) * 1e3) as u64;
                let frame = (u64::from(first) + passed.checked_div(frame_ms.into()).unwrap_or(0))
                    % u64::from(frames.max(1));
                self.picture(painter, picture, rect, [frame as u16, frames.max(1)], Color32::WHITE);
            }
            ElementKind::Item(stack) => paint_stack_in(painter, self.pictures, stack, rect),
            ElementKind::Label { text, font } => {
                let (at, anchor) = match rect.width() {
                    0.0 => (rect.left_center(), egui::Align2::LEFT_CENTER),
                    _ => (rect.center(), egui::Align2::CENTER_CENTER),
                };
                self.style(*font).write(painter, at, anchor, &self.localizer.spans(text));
            }
            ElementKind::Document(document) => self.document(ui, element, document, rect),
            ElementKind::Button { label, item, looks } => {
                self.button(ui, element, rect, (label, item.as_ref()), looks)
            }
            ElementKind::Field { .. } => self.field(ui, element, rect),
            ElementKind::Checkbox { label, .. } => self.checkbox(ui, element, rect, label),
            ElementKind::Dropdown { choices, .. } => self.dropdown(ui, element, rect, choices),
            ElementKind::Tabs { captions, font, .. } => {
                self.tabs(ui, element, rect, captions, *font)
            }
            ElementKind::Table(table) => self.table(ui, element, table, rect),
            ElementKind::Scrollbar { .. } => self.scrollbar(ui, element, rect),
            ElementKind::Slots { grid, columns, pitch, colours } => {
                self.slots(ui, rect, grid, (*columns, to_egui(*pitch)), *colours)
            }
            ElementKind::Model(showcase) => self.model(ui, element, showcase, rect),
        }
        let seen = rect.intersect(ui.clip_rect());
        if seen.is_positive() {
            self.shown.panel |= seen;
        }
    }

    /// Only the slots that the list has are shown.
    fn slots(
        &mut self,
        ui: &Ui,
        first: Rect,
        grid: &Grid,
        (columns, pitch): (u16, Vec2),
        [rest, lit, border]: [Option<Colour>; 3],
    ) {
        let (columns, pointer, painter) =
            (usize::from(columns.max(1)), ui.ctx().pointer_latest_pos(), ui.painter());
        let slots = grid.slots().take_while(|slot| self.inventories.has(slot));
        for (index, slot) in
            slots.enumerate().take(SLOTS_MAX.saturating_sub(self.shown.targets.len()))
        {
            let rect = first.translate(
                vec2((index % columns) as f32, (index / columns) as f32) * pitch * self.slot,
            );
            let shown = rect.intersect(ui.clip_rect());
            if !shown.is_positive() {
                continue;
            }
            match if is_over(shown, pointer) { lit } else { rest } {
                Some(colour) => fill(painter, rect, rgba(colour)),
                None => paint_slot(painter, rect, is_over(shown, pointer)),
            }
            if let Some(colour) = border {
                painter.rect_stroke(
                    egui::emath::GuiRounding::round_to_pixels(rect, painter.pixels_per_point()),
                    0.0,
                    (1.0, rgba(colour)),
                    egui::StrokeKind::Outside,
                );
            }
            if let Some(stack) = self.inventories.stack(&slot) {
                paint_stack_in(painter, self.pictures, stack, rect);
            }
            self.shown.targets.push((shown, Target::Slot(slot)));
        }
    }

    fn fill(
        &self,
        painter: &Painter,
        rect: Rect,
        corners: [Colour; 4],
        borders: [(f32, Colour); 4],
    ) {
        let (points, mut mesh) = (
            [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()],
            egui::Mesh::default(),
        );
        points
            .into_iter()
            .zip(corners)
            .for_each(|(at, colour)| mesh.colored_vertex(at, rgba(colour)));
        mesh.indices = vec![0, 1, 2, 0, 2, 3];
        painter.add(mesh);
        let widths = borders.map(|(width, _)| self.points(width));
        for (side, outwards) in [-Vec2::Y, Vec2::X, Vec2::Y, -Vec2::X]
            .into_iter()
            .enumerate()
            .filter(|&(side, _)| widths[side] != 0.0)
        {
            // Each border reaches round the corner that follows it.
            let end = points[(side + 1) % 4] - outwards.rot90() * widths[(side + 1) % 4].max(0.0);
            fill(
                painter,
                Rect::from_two_pos(points[side], end + outwards * widths[side]),
                rgba(borders[side].1),
            );
        }
    }

    fn points(&self, usual: f32) -> f32 {
        usual.clamp(-4096.0, 4096.0) * self.slot / CANVAS_SLOT_POINTS
    }

    fn style(&self, font: Font) -> TextStyle {
        TextStyle::of(font, self.points(CANVAS_FONT_POINTS))
    }

    fn note_use(&mut self, element: &Element, detail: impl ToString) {
        self.shown.used = Some(Used {
            name: element.name.clone(),
            detail: detail.to_string(),
            sound: element.sound.clone(),
        });
    }
}

/// The id of a text box, which stays the same when the server moves it in the list.
fn field_id(name: &str) -> Id {
    Id::unique(("canvas", name))
}

fn to_egui(vector: glam::Vec2) -> Vec2 {
    vector.to_array().into()
}

//! Panels, buttons, lists and text.

use egui::{
    Align2, Color32, Id, Painter, Pos2, Rect, Response, ScrollArea, Sense, Shape, Stroke,
    StrokeKind, Ui, UiBuilder, Vec2, vec2,
};

use super::{
    BODY, BRICK, CREAM, GAP, GOLD, HEADING, INK, Ink, LEAF, ROW, Relief, SMALL, SOIL, STRAW, WELL,
    WOOD, bevel, fill,
};

const PADDING: f32 = 14.0;
const LIST_ROW: f32 = 46.0;

/// A box in the middle of the window, as tall as what it holds.
pub(crate) struct Panel<'a> {
    name: &'a str,
    width: f32,
    title: Option<String>,
    corner: Option<Pos2>,
    left_margin: f32,
}

impl<'a> Panel<'a> {
    /// `width` is the most that its contents may take.
    pub(crate) fn new(name: &'a str, width: f32) -> Self {
        Self { name, width, title: None, corner: None, left_margin: 0.0 }
    }

    /// As near to `corner` as the window allows, leaving `left_margin` free.
    pub(crate) fn placed(self, corner: Option<Pos2>, left_margin: f32) -> Self {
        Self { corner, left_margin, ..self }
    }

    pub(crate) fn titled(self, title: String) -> Self {
        Self { title: Some(title), ..self }
    }

    /// Returns where it is. An egui `Area` would drop the keys of the frame in which it opens.
    pub(crate) fn show(self, ui: &mut Ui, add: impl FnOnce(&mut Ui)) -> Rect {
        let (id, screen) = (Id::unique(("panel", self.name)), ui.ctx().content_rect());
        let size: Vec2 = ui.ctx().data(|data| data.get_temp(id)).unwrap_or_default();
        let corner = self.corner.unwrap_or(screen.center() - size / 2.0).min(screen.max - size);
        let corner = corner.max(screen.min + vec2(self.left_margin, 0.0)).round();
        let room = vec2(self.width, screen.height() - 2.0 * PADDING).max(Vec2::ZERO);
        let inside = Rect::from_min_size(corner + Vec2::splat(PADDING), room);

        let ground = ui.painter().add(Shape::Noop);
        let mut child = ui.new_child(UiBuilder::new().id_salt(self.name).max_rect(inside));
        if let Some(title) = &self.title {
            let (rect, _) = child.allocate_exact_size(vec2(self.width, 28.0), Sense::hover());
            let ink = Ink::new(HEADING, GOLD).bold().within(self.width);
            ink.write(child.painter(), rect.center_top(), Align2::CENTER_TOP, title);
        }
        add(&mut child);
        let rect = child.min_rect().expand(PADDING);
        ui.painter().set(ground, panel_ground(ui.painter(), rect));
        if (rect.size() - size).length() > 1.0 {
            ui.ctx().data_mut(|data| data.insert_temp(id, rect.size()));
            ui.ctx().request_discard("a panel must be centred anew");
        }
        rect
    }
}

pub(crate) fn panel_ground(painter: &Painter, rect: Rect) -> Shape {
    let shadow = Shape::rect_filled(rect.translate(vec2(4.0, 6.0)), 0.0, INK.gamma_multiply(0.35));
    Shape::Vec(vec![shadow, bevel(painter, rect, SOIL, Relief::Raised)])
}

pub(crate) struct Button {
    label: String,
    face: Color32,
    is_enabled: bool,
}

impl Button {
    pub(crate) fn new(label: String) -> Self {
        Self { label, face: WOOD, is_enabled: true }
    }

    /// The one that Enter presses, or the tab that is open.
    pub(crate) fn main_if(self, is_main: bool) -> Self {
        Self { face: if is_main { LEAF } else { self.face }, ..self }
    }

    pub(crate) fn main(self) -> Self {
        self.main_if(true)
    }

    pub(crate) fn dangerous(self) -> Self {
        Self { face: BRICK, ..self }
    }

    pub(crate) fn enabled_if(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    /// As wide as there is room for. Returns whether it was pressed.
    pub(crate) fn show(self, ui: &mut Ui) -> bool {
        let size = vec2(ui.available_width(), ROW);
        self.show_sized(ui, size)
    }

    pub(crate) fn show_sized(self, ui: &mut Ui, size: Vec2) -> bool {
        let sense = if self.is_enabled { Sense::click() } else { Sense::hover() };
        let (rect, response) = ui.allocate_exact_size(size.max(Vec2::ZERO), sense);
        let is_down = self.is_enabled && response.is_pointer_button_down_on();
        let (face, colour) = match self.is_enabled {
            false => (SOIL.lerp_to_gamma(WOOD, 0.2), STRAW.gamma_multiply(0.55)),
            true if is_down => (self.face.lerp_to_gamma(INK, 0.2), CREAM),
            true if response.hovered() => (self.face.lerp_to_gamma(GOLD, 0.22), Color32::WHITE),
            true => (self.face, CREAM),
        };
        let painter = ui.painter();
        painter.add(bevel(painter, rect, face, Relief::Raised));
        let middle = rect.center() + vec2(0.0, if is_down { 0.0 } else { -1.0 });
        let size = if rect.height() > ROW { BODY + 2.0 } else { BODY };
        Ink::new(size, colour).within(rect.width() - 12.0).write(
            painter,
            middle,
            Align2::CENTER_CENTER,
            &self.label,
        );
        mark_focus(ui, &response);
        response.clicked()
    }
}

/// Buttons side by side, equally wide.
pub(crate) fn button_row<const N: usize>(ui: &mut Ui, buttons: [Button; N]) -> [bool; N] {
    let width = (ui.available_width() + GAP) / N as f32 - GAP;
    ui.horizontal(|ui| buttons.map(|button| button.show_sized(ui, vec2(width, ROW)))).inner
}

/// Shows which widget the keyboard is on.
pub(super) fn mark_focus(ui: &Ui, response: &Response) {
    if response.has_focus() {
        ui.painter().rect_stroke(response.rect, 0.0, Stroke::new(2.0, GOLD), StrokeKind::Inside);
    }
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
}

/// Centred, wrapped text.
pub(crate) fn paragraph(ui: &mut Ui, text: &str, colour: Color32) {
    wrapped(ui, Ink::new(BODY, colour), text);
}

pub(crate) fn note(ui: &mut Ui, text: &str, colour: Color32) {
    wrapped(ui, Ink::new(SMALL, colour), text);
}

fn wrapped(ui: &mut Ui, ink: Ink, text: &str) {
    let (ink, width) = (ink.wrapped(ui.available_width()).centred(), ui.available_width());
    let (_, rect) = ui.allocate_space(vec2(width, ink.lay_out(ui.painter(), text).size().y));
    ink.write(ui.painter(), rect.center_top(), Align2::CENTER_TOP, text);
}

/// `share` is from 0 to 1. Without it a short bar runs to and fro.
pub(crate) fn progress(ui: &mut Ui, width: f32, share: Option<f32>) {
    let (_, rect) = ui.allocate_space(vec2(width, 16.0));
    ui.painter().add(bevel(ui.painter(), rect, WELL, Relief::Sunken));
    let sway = (ui.ctx().time() * 2.0).sin() as f32 * 0.4 + 0.4;
    let (from, to) = share
        .map_or((sway, sway + 0.2), |share| (0.0, if share > 0.0 { share.min(1.0) } else { 0.0 }));
    let track = rect.shrink(3.0);
    let bar = Rect::from_min_max(track.lerp_inside([from, 0.0]), track.lerp_inside([to, 1.0]));
    fill(ui.painter(), bar, LEAF);
    fill(ui.painter(), bar.with_max_y(bar.top() + 3.0), LEAF.lerp_to_gamma(GOLD, 0.4));
}

/// A sunken, scrolling box. With nothing in it, it shows `empty`.
pub(crate) fn list(ui: &mut Ui, height: f32, empty: Option<String>, add: impl FnOnce(&mut Ui)) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
    ui.painter().add(bevel(ui.painter(), rect, WELL, Relief::Sunken));
    if let Some(empty) = empty {
        let ink = Ink::new(BODY, STRAW).wrapped(rect.width() - 60.0).centred();
        ink.write(ui.painter(), rect.center(), Align2::CENTER_CENTER, &empty);
    }
    let mut child = ui.new_child(UiBuilder::new().max_rect(rect.shrink(5.0)));
    child.spacing_mut().item_spacing.y = 2.0;
    ScrollArea::vertical().auto_shrink(false).show(&mut child, add);
}

/// Two lines, each with a part on the left and one on the right.
pub(crate) fn list_row(ui: &mut Ui, is_chosen: bool, lines: [[(&str, Color32); 2]; 2]) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), LIST_ROW), Sense::CLICK);
    let painter = ui.painter();
    if is_chosen || response.hovered() {
        fill(painter, rect, if is_chosen { SOIL.lerp_to_gamma(WOOD, 0.35) } else { SOIL });
    }
    if is_chosen {
        fill(painter, rect.with_max_x(rect.left() + 4.0), GOLD);
    }
    for ([(left, left_colour), (right, right_colour)], size, down) in
        [(lines[0], BODY + 1.0, 14.0), (lines[1], SMALL, 33.0)]
    {
        let ink = Ink::new(SMALL, right_colour).within(rect.width() / 3.0);
        let taken =
            ink.write(painter, rect.right_top() + vec2(-8.0, down), Align2::RIGHT_CENTER, right);
        let ink = Ink::new(size, left_colour).within(rect.width() - taken.width() - 32.0);
        ink.write(painter, rect.left_top() + vec2(12.0, down), Align2::LEFT_CENTER, left);
    }
    response
}

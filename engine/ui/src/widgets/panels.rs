//! Panels, buttons, lists and text.

use egui::{
    Align2, Color32, Id, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, StrokeKind, Ui,
    UiBuilder, Vec2, vec2,
};

use super::{
    BODY, BRICK, CREAM, GAP, GOLD, HEADING, INK, INPUT_HEIGHT, LEAF, ROW, Relief, SMALL, SOIL,
    STRAW, TextStyle, WELL, WOOD, bevel, fill,
};

const PADDING: f32 = 14.0;
/// A panel that fills the window leaves this much free above and below, and grows no taller.
const FILLING_MARGIN: f32 = 8.0;
const FILLING_HEIGHT_MAX: f32 = 600.0;
/// The width of a panel that fills the smallest window.
pub(crate) const WIDE: f32 = 736.0;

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

    /// Puts the panel as near to `corner` as the window allows, leaving `left_margin` free.
    pub(crate) fn placed(self, corner: Option<Pos2>, left_margin: f32) -> Self {
        Self { corner, left_margin, ..self }
    }

    pub(crate) fn titled(self, title: String) -> Self {
        Self { title: Some(title), ..self }
    }

    /// Returns the panel's rectangle. An egui `Area` would drop the keys of the frame in which it
    /// opens.
    pub(crate) fn show(self, ui: &mut Ui, add: impl FnOnce(&mut Ui)) -> Rect {
        let id = Id::unique(("panel", self.name));
        let screen = ui.ctx().content_rect();
        let size: Vec2 = ui.ctx().data(|data| data.get_temp(id)).unwrap_or_default();
        let corner = self.corner.unwrap_or(screen.center() - size / 2.0).min(screen.max - size);
        let corner = corner.max(screen.min + vec2(self.left_margin, 0.0)).round();
        let room = vec2(self.width, screen.height() - 2.0 * PADDING).max(Vec2::ZERO);
        let inside = Rect::from_min_size(corner + Vec2::splat(PADDING), room);

        let ground = ui.painter().add(Shape::Noop);
        let mut child = ui.new_child(UiBuilder::new().id_salt(self.name).max_rect(inside));
        if let Some(title) = &self.title {
            let (rect, _) = child.allocate_exact_size(vec2(self.width, 28.0), Sense::hover());
            let style = TextStyle::new(HEADING, GOLD).truncated(self.width);
            style.write(child.painter(), rect.center_top(), Align2::CENTER_TOP, title);
        }
        add(&mut child);
        let rect = child.min_rect().expand(PADDING);
        ui.painter().set(ground, panel_background(ui.painter(), rect));
        if (rect.size() - size).length() > 1.0 {
            ui.ctx().data_mut(|data| data.insert_temp(id, rect.size()));
            ui.ctx().request_discard("a panel must be centred anew");
        }
        rect
    }
}

/// Two columns in a panel that fills the window, with room for one row of buttons below.
pub(crate) fn columns(ui: &mut Ui, left_width: f32) -> [Ui; 2] {
    let screen = ui.ctx().content_rect();
    let whole = (screen.height() - 2.0 * (PADDING + FILLING_MARGIN)).min(FILLING_HEIGHT_MAX);
    let height = whole - (ui.cursor().top() - ui.max_rect().top()) - GAP - ROW;
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height.max(0.0).floor()));
    let split = rect.left() + left_width;
    [("left", rect.with_max_x(split)), ("right", rect.with_min_x(split + 2.0 * GAP))]
        .map(|(side, rect)| ui.new_child(UiBuilder::new().id_salt(side).max_rect(rect)))
}

/// A line of cells that share the width in these proportions.
pub(crate) fn cells<const N: usize>(ui: &mut Ui, height: f32, shares: [f32; N]) -> [Ui; N] {
    let (_, line) = ui.allocate_space(vec2(ui.available_width(), height));
    let unit = (line.width() - GAP * (N - 1) as f32) / shares.iter().sum::<f32>();
    let mut corner = line.min;
    shares.map(|share| {
        let rect = Rect::from_min_size(corner, vec2(share * unit, height).max(Vec2::ZERO));
        corner.x = rect.right() + GAP;
        ui.new_child(UiBuilder::new().max_rect(rect))
    })
}

pub(crate) fn panel_background(painter: &Painter, rect: Rect) -> Shape {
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

    /// Marks the button that Enter presses, or the tab that is open.
    pub(crate) fn main_if(self, is_main: bool) -> Self {
        Self { face: if is_main { LEAF } else { self.face }, ..self }
    }

    pub(crate) fn main(self) -> Self {
        self.main_if(true)
    }

    /// Dims a button that stands for an empty place.
    pub(crate) fn faint_if(self, is_faint: bool) -> Self {
        Self { face: if is_faint { SOIL } else { self.face }, ..self }
    }

    pub(crate) fn dangerous(self) -> Self {
        Self { face: BRICK, ..self }
    }

    pub(crate) fn enabled_if(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    /// The button is as wide as there is room for. Returns whether it was pressed.
    pub(crate) fn show(self, ui: &mut Ui) -> bool {
        let size = vec2(ui.available_width(), ROW);
        self.show_sized(ui, size)
    }

    /// Fills one of [`cells`].
    pub(crate) fn show_in(self, cell: &mut Ui) -> bool {
        let size = cell.available_size();
        self.show_sized(cell, size)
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
        let size = match rect.height() {
            tall if tall > ROW + 1.0 => BODY,
            low if low < INPUT_HEIGHT - 1.0 => SMALL + 1.0,
            _ => BODY,
        };
        TextStyle::new(size, colour).truncated(rect.width() - 12.0).write(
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
    wrapped(ui, TextStyle::new(BODY, colour), text);
}

pub(crate) fn note(ui: &mut Ui, text: &str, colour: Color32) {
    wrapped(ui, TextStyle::new(SMALL, colour), text);
}

/// One line on the left, cut if it is too long.
pub(crate) fn caption(ui: &mut Ui, text: &str, colour: Color32) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ui.available_height().min(ROW)));
    let style = TextStyle::new(SMALL + 1.0, colour).truncated(rect.width() - 4.0);
    style.write(ui.painter(), rect.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, text);
}

/// One centred line, cut if it is too long, so that the panel's height does not depend on it.
pub(crate) fn subtitle(ui: &mut Ui, text: &str, colour: Color32) {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), BODY));
    let style = TextStyle::new(SMALL + 1.0, colour).truncated(rect.width());
    style.write(ui.painter(), rect.center() - 2.0 * Vec2::Y, Align2::CENTER_CENTER, text);
}

fn wrapped(ui: &mut Ui, style: TextStyle, text: &str) {
    let style = style.wrapped(ui.available_width()).centred();
    let width = ui.available_width();
    let (_, rect) = ui.allocate_space(vec2(width, style.lay_out(ui.painter(), text).size().y));
    style.write(ui.painter(), rect.center_top(), Align2::CENTER_TOP, text);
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

//! Widgets that hold a value.

use std::ops::RangeInclusive;

use egui::{
    Align, Align2, EventFilter, Frame, Id, Key, Layout, Rect, Sense, Shape, Stroke, StrokeKind,
    TextEdit, Ui, UiBuilder, Vec2,
    text::{CCursor, CCursorRange},
    vec2,
};

use super::{
    BODY, CREAM, GOLD, INPUT_HEIGHT, LEAF, ROW, Relief, SMALL, SOIL, STRAW, TextStyle, WELL, WOOD,
    bevel, fill, paint_tick, panels::mark_focus,
};

const LABEL_SHARE: f32 = 0.42;
const VALUE_WIDTH: f32 = 62.0;
const HANDLE_WIDTH: f32 = 14.0;

/// A line with a label on the left, and on the right whatever `add` makes.
pub(crate) fn labelled<R>(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> R) -> R {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), INPUT_HEIGHT));
    let (left, right) = rect.split_left_right_at_fraction(LABEL_SHARE);
    TextStyle::BODY.truncated(left.width() - 8.0).write(
        ui.painter(),
        left.left_center() + vec2(4.0, 0.0),
        Align2::LEFT_CENTER,
        label,
    );
    add(&mut ui
        .new_child(UiBuilder::new().max_rect(right).layout(Layout::left_to_right(Align::Center))))
}

/// A [`labelled`] line that a text box fills.
pub(crate) fn text_row(ui: &mut Ui, label: &str, field: Field<'_>) {
    labelled(ui, label, |ui| {
        let width = ui.available_width();
        field.show(ui, width)
    });
}

/// A text box of one line.
pub(crate) struct Field<'a> {
    id: Id,
    text: &'a mut String,
    chars_max: usize,
    hint: String,
    is_secret: bool,
}

impl<'a> Field<'a> {
    pub(crate) fn new(name: &str, text: &'a mut String, chars_max: usize) -> Self {
        Self {
            id: Id::unique(("field", name)),
            text,
            chars_max,
            hint: String::new(),
            is_secret: false,
        }
    }

    pub(crate) fn hint(self, hint: String) -> Self {
        Self { hint, ..self }
    }

    /// The field shows dots, and its text cannot be copied or brought back by undoing.
    pub(crate) fn secret(self) -> Self {
        Self { is_secret: true, ..self }
    }

    /// Takes the keyboard, with all the text selected so that typing replaces it.
    pub(crate) fn focused_if(self, ui: &Ui, is_wanted: bool) -> Self {
        if is_wanted {
            let mut state = TextEdit::load_state(ui.ctx(), self.id).unwrap_or_default();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(self.text.chars().count()));
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), self.id);
            ui.ctx().memory_mut(|memory| memory.request_focus(self.id));
        }
        self
    }

    /// Returns whether the text has changed.
    pub(crate) fn show(self, ui: &mut Ui, width: f32) -> bool {
        let (_, rect) =
            ui.allocate_space(vec2(width, ui.max_rect().height().clamp(INPUT_HEIGHT, ROW)));
        ui.painter().add(bevel(ui.painter(), rect, WELL, Relief::Sunken));
        let edit = TextEdit::singleline(self.text)
            .id(self.id)
            .frame(Frame::NONE)
            .password(self.is_secret)
            .return_key(None)
            .char_limit(self.chars_max);
        let edit = edit.hint_text(self.hint).align(Align2::LEFT_CENTER);
        let response = ui.place(rect.shrink2(vec2(8.0, 2.0)), edit);
        if let Some(mut state) = TextEdit::load_state(ui.ctx(), self.id).filter(|_| self.is_secret)
        {
            state.clear_undoer();
            state.store(ui.ctx(), self.id);
        }
        if response.has_focus() {
            ui.painter().rect_stroke(rect, 0.0, Stroke::new(1.0, GOLD), StrokeKind::Inside);
        }
        response.changed()
    }
}

pub(crate) fn slider(
    ui: &mut Ui,
    value: &mut u16,
    range: RangeInclusive<u16>,
    step: u16,
    shown: &str,
) {
    let size = vec2(ui.available_width() - VALUE_WIDTH, INPUT_HEIGHT - 4.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    let track = rect.shrink2(vec2(HANDLE_WIDTH / 2.0, 0.0));
    let (low, high) = range.into_inner();
    let steps = f32::from((high - low) / step);
    if let Some(pointer) = response.interact_pointer_pos() {
        let share = ((pointer.x - track.left()) / track.width()).clamp(0.0, 1.0);
        *value = low + (share * steps).round() as u16 * step;
    }
    *value = value
        .saturating_add_signed(arrow_presses(ui, response.id) * step.cast_signed())
        .clamp(low, high);

    let painter = ui.painter();
    let x = track.left() + track.width() * f32::from(*value - low) / f32::from(high - low);
    painter.add(bevel(painter, rect, WELL, Relief::Sunken));
    fill(painter, rect.shrink(3.0).with_max_x(x), LEAF.lerp_to_gamma(WELL, 0.35));
    let handle =
        Rect::from_center_size(egui::pos2(x, rect.center().y), vec2(HANDLE_WIDTH, rect.height()));
    let face = if response.hovered() { WOOD.lerp_to_gamma(GOLD, 0.3) } else { WOOD };
    painter.add(bevel(painter, handle, face, Relief::Raised));
    TextStyle::BODY.write(
        painter,
        rect.right_center() + vec2(VALUE_WIDTH - 4.0, 0.0),
        Align2::RIGHT_CENTER,
        shown,
    );
    mark_focus(ui, &response);
}

/// Returns whether the switch was flipped.
pub(crate) fn switch(ui: &mut Ui, is_on: &mut bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(52.0, INPUT_HEIGHT - 4.0), Sense::click());
    *is_on ^= response.clicked();
    let painter = ui.painter();
    let (left, right) = rect.split_left_right_at_fraction(0.5);
    painter.add(bevel(painter, rect, if *is_on { LEAF } else { WELL }, Relief::Sunken));
    let face = if *is_on { STRAW } else { WOOD };
    let face = if response.hovered() { face.lerp_to_gamma(GOLD, 0.3) } else { face };
    painter.add(bevel(painter, if *is_on { right } else { left }, face, Relief::Raised));
    mark_focus(ui, &response);
    response.clicked()
}

/// A small box to tick, with its label. It fills one of [`cells`](super::cells).
pub(crate) fn checkbox(cell: &mut Ui, label: &str, is_on: &mut bool) {
    let (rect, response) = cell.allocate_exact_size(cell.available_size(), Sense::click());
    *is_on ^= response.clicked();
    let painter = cell.painter();
    let square = Align2::LEFT_CENTER.anchor_size(rect.left_center(), Vec2::splat(20.0));
    painter.add(bevel(painter, square, if *is_on { LEAF } else { WELL }, Relief::Sunken));
    if *is_on {
        paint_tick(painter, square.center(), CREAM);
    }
    let style = TextStyle::new(SMALL + 1.0, if response.hovered() { GOLD } else { CREAM });
    style.truncated(rect.width() - 26.0).write(
        painter,
        rect.left_center() + vec2(26.0, 0.0),
        Align2::LEFT_CENTER,
        label,
    );
    mark_focus(cell, &response);
}

/// One of `count` choices, with an arrow each way. Returns the new one, if it has changed.
pub(crate) fn stepper(ui: &mut Ui, index: usize, count: usize, shown: &str) -> Option<usize> {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), INPUT_HEIGHT), Sense::click());
    let is_back =
        response.interact_pointer_pos().is_some_and(|at| at.x < rect.left() + rect.width() / 4.0);
    let clicks = i16::from(response.clicked()) * if is_back { -1 } else { 1 };
    let painter = ui.painter();
    let face = SOIL.lerp_to_gamma(WOOD, if response.hovered() { 1.0 } else { 0.6 });
    painter.add(bevel(painter, rect, face, Relief::Raised));
    for (tip, inwards) in [(rect.left_center(), Vec2::X), (rect.right_center(), -Vec2::X)]
        .into_iter()
        .filter(|_| count > 1)
    {
        let base = tip + inwards * 17.0;
        let corners =
            vec![tip + inwards * 10.0, base + inwards.rot90() * 5.0, base - inwards.rot90() * 5.0];
        painter.add(Shape::convex_polygon(corners, GOLD, Stroke::NONE));
    }
    let style = TextStyle::new(BODY, CREAM).truncated(rect.width() - 48.0);
    style.write(painter, rect.center() - Vec2::Y, Align2::CENTER_CENTER, shown);
    mark_focus(ui, &response);
    let steps = isize::from(clicks + arrow_presses(ui, response.id));
    (steps != 0 && count > 1)
        .then(|| (index.cast_signed() + steps).rem_euclid(count.cast_signed()).cast_unsigned())
}

/// Presses of the right arrow less those of the left, while the widget has the keyboard.
fn arrow_presses(ui: &Ui, id: Id) -> i16 {
    if !ui.ctx().memory(|memory| memory.has_focus(id)) {
        return 0;
    }
    let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
    ui.ctx().memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
    ui.ctx().input(|input| {
        i16::from(input.key_pressed(Key::ArrowRight)) - i16::from(input.key_pressed(Key::ArrowLeft))
    })
}

//! Scrolling lists and their rows.

use egui::{Align2, Color32, Rect, Response, ScrollArea, Sense, Ui, UiBuilder, vec2};

use super::{BODY, GOLD, Relief, SMALL, SOIL, STRAW, TextStyle, WELL, WOOD, bevel, fill};

/// The heights of [`list_row`] and [`short_row`].
pub(crate) const LIST_ROW: f32 = 46.0;
pub(crate) const SHORT_ROW: f32 = 22.0;
const ROW_GAP: f32 = 2.0;

/// A sunken, scrolling box. With nothing in it, it shows `empty`.
pub(crate) fn list(ui: &mut Ui, height: f32, empty: Option<String>, add: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().auto_shrink(false).show(&mut well(ui, height, empty), add);
}

/// A [`list`] of equal rows, of which only those in view cost anything.
pub(crate) struct LongList {
    pub(crate) height: f32,
    pub(crate) row_height: f32,
    pub(crate) empty: String,
    /// A row to scroll into view.
    pub(crate) revealed: Option<usize>,
}

impl LongList {
    pub(crate) fn show<T>(
        self,
        ui: &mut Ui,
        rows: impl ExactSizeIterator<Item = T>,
        mut add: impl FnMut(&mut Ui, T),
    ) {
        let (count, step) = (rows.len(), self.row_height + ROW_GAP);
        let ui = &mut well(ui, self.height, (count == 0).then_some(self.empty));
        let area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        area.show_rows(ui, self.row_height, count, |ui, shown| {
            if let Some(index) = self.revealed {
                let corner =
                    ui.max_rect().min + vec2(0.0, (index as f32 - shown.start as f32) * step);
                ui.scroll_to_rect(Rect::from_min_size(corner, vec2(1.0, self.row_height)), None);
            }
            for row in rows.skip(shown.start).take(shown.len()) {
                add(ui, row);
            }
        });
    }
}

fn well(ui: &mut Ui, height: f32, empty: Option<String>) -> Ui {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height.max(SHORT_ROW)));
    ui.painter().add(bevel(ui.painter(), rect, WELL, Relief::Sunken));
    if let Some(empty) = empty {
        let style = TextStyle::new(BODY, STRAW).wrapped(rect.width() - 60.0).centred();
        style.write(ui.painter(), rect.center(), Align2::CENTER_CENTER, &empty);
    }
    let mut child = ui.new_child(UiBuilder::new().max_rect(rect.shrink(5.0)));
    child.spacing_mut().item_spacing.y = ROW_GAP;
    child
}

/// Two lines, each with a part on the left and one on the right.
pub(crate) fn list_row(ui: &mut Ui, is_chosen: bool, lines: [[(&str, Color32); 2]; 2]) -> Response {
    list_row_after(ui, 0.0, is_chosen, lines)
}

/// The same, with so many points left free at its start.
pub(crate) fn list_row_after(
    ui: &mut Ui,
    indent: f32,
    is_chosen: bool,
    lines: [[(&str, Color32); 2]; 2],
) -> Response {
    let response = row_background(ui, LIST_ROW, is_chosen);
    let rect = response.rect.with_min_x(response.rect.left() + indent);
    write_line(ui, rect, 14.0, BODY, lines[0]);
    write_line(ui, rect, 33.0, SMALL, lines[1]);
    response
}

pub(crate) fn short_row(ui: &mut Ui, is_chosen: bool, line: [(&str, Color32); 2]) -> Response {
    let response = row_background(ui, SHORT_ROW, is_chosen);
    write_line(ui, response.rect, SHORT_ROW / 2.0, BODY, line);
    response
}

fn row_background(ui: &mut Ui, height: f32, is_chosen: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::CLICK);
    if is_chosen || response.hovered() {
        fill(ui.painter(), rect, if is_chosen { SOIL.lerp_to_gamma(WOOD, 0.35) } else { SOIL });
    }
    if is_chosen {
        fill(ui.painter(), rect.with_max_x(rect.left() + 4.0), GOLD);
    }
    response
}

fn write_line(ui: &Ui, row: Rect, down: f32, size: f32, [left, right]: [(&str, Color32); 2]) {
    let style = TextStyle::new(SMALL, right.1).truncated(row.width() / 2.0);
    let taken = style.write(
        ui.painter(),
        row.right_top() + vec2(-8.0, down),
        Align2::RIGHT_CENTER,
        right.0,
    );
    let style = TextStyle::new(size, left.1).truncated(row.width() - taken.width() - 32.0);
    style.write(ui.painter(), row.left_top() + vec2(12.0, down), Align2::LEFT_CENTER, left.0);
}

/// Moves a list's choice with the arrow keys, and returns whether it moved.
pub(crate) fn step_choice(ui: &Ui, chosen: &mut usize, count: usize) -> bool {
    let [up, down] = [egui::Key::ArrowUp, egui::Key::ArrowDown]
        .map(|key| ui.ctx().input(|input| input.num_presses(key)));
    *chosen = (*chosen + down).saturating_sub(up).min(count.saturating_sub(1));
    if up + down > 0 {
        // The arrows must not also take the keyboard to a button.
        ui.ctx().memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
    up + down > 0
}

//! Lists and tables, whose rows may fold.

use egui::{Align2, Color32, Id, Rect, ScrollArea, Sense, Ui, UiBuilder, Vec2, pos2, vec2};
use loam_protocol::{CANVAS_COLUMNS_MAX, Cell, Element, Font, Picture, Row, RowTable};

use super::{Walk, controls::FACE};
use crate::widgets::{fill, rgba};

/// Further rows and columns are left out, and further rows do not widen a column.
const ROWS_MAX: usize = 65_536;
const MEASURED_ROWS_MAX: usize = 512;
/// For each level of depth, in the font's size.
const INDENT: f32 = 1.2;

impl Walk<'_> {
    pub(super) fn table(&mut self, ui: &mut Ui, element: &Element, table: &RowTable, rect: Rect) {
        fill(ui.painter(), rect, rgba(table.ground));
        if table.has_frame {
            ui.painter().rect_stroke(rect, 0.0, (1.0, FACE), egui::StrokeKind::Inside);
        }
        let (shown, em) = (self.unfolded_rows(element, table), self.style(table.font).font().size);
        let (widths, height, chosen) =
            (self.column_widths(ui, table), (em * 1.4).round(), self.values.number(&element.name));
        let mut ui = ui.new_child(UiBuilder::new().max_rect(rect.shrink(1.0)));
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        let mut area = ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0);
        // A row that the server has chosen is brought into view.
        let (known_id, place) = (
            ui.scope_id().with("chosen"),
            shown.iter().position(|&(index, _)| Some(index as i64 + 1) == chosen),
        );
        if ui.data(|data| data.get_temp(known_id)) != Some(chosen)
            && let Some(place) = place
        {
            area = area.vertical_scroll_offset(
                ((place as f32 + 0.5) * height - rect.height() / 2.0).max(0.0),
            );
        }
        area.show_rows(&mut ui, height, shown.len(), |ui, places| {
            for &(index, is_folded) in &shown[places] {
                let (_, line) = ui.allocate_space(vec2(ui.available_width(), height));
                let response =
                    ui.interact(line, Id::unique((&element.name, "row", index)), Sense::click());
                let (row, is_chosen) = (&table.rows[index], chosen == Some(index as i64 + 1));
                let left = line.left()
                    + em * INDENT * (f32::from(row.depth) + f32::from(table.folds_from.is_some()));
                if is_chosen {
                    fill(ui.painter(), line, rgba(table.highlight[0]));
                }
                if let Some(is_folded) = is_folded {
                    let at = pos2(left - em * INDENT / 2.0, line.center().y);
                    self.style(table.font).write(
                        ui.painter(),
                        at,
                        Align2::CENTER_CENTER,
                        if is_folded { "+" } else { "−" },
                    );
                }
                let ends = self.cells(ui, table, (row, is_chosen), line.with_min_x(left), &widths);
                let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked())
                else {
                    continue;
                };
                let key = (element.name.clone(), index);
                if is_folded.is_some() && pointer.x < left {
                    _ = self.values.toggled_rows.remove(&key)
                        || self.values.toggled_rows.insert(key);
                } else {
                    let column = ends
                        .iter()
                        .take_while(|&&end| end < pointer.x)
                        .count()
                        .min(ends.len().saturating_sub(1));
                    self.values.set_number(&element.name, index as i64 + 1);
                    self.note_use(
                        element,
                        format!(
                            "{}{}",
                            column + 1,
                            if response.double_clicked() { "!" } else { "" }
                        ),
                    );
                }
            }
        });
        let chosen = self.values.number(&element.name);
        ui.data_mut(|data| data.insert_temp(known_id, chosen));
    }

    /// The rows that show, each with whether it is folded, if it can be.
    fn unfolded_rows(&self, element: &Element, table: &RowTable) -> Vec<(usize, Option<bool>)> {
        let (mut shown, mut hidden_below) = (Vec::new(), u8::MAX);
        for (index, row) in table.rows.iter().enumerate().take(ROWS_MAX) {
            if row.depth <= hidden_below {
                let has_children =
                    table.rows.get(index + 1).is_some_and(|next| next.depth > row.depth);
                let is_toggled =
                    || self.values.toggled_rows.contains(&(element.name.clone(), index));
                let is_folded = table
                    .folds_from
                    .filter(|_| has_children)
                    .map(|depth| (row.depth >= depth) != is_toggled());
                hidden_below = if is_folded == Some(true) { row.depth } else { u8::MAX };
                shown.push((index, is_folded));
            }
        }
        shown
    }

    fn column_widths(&mut self, ui: &Ui, table: &RowTable) -> Vec<f32> {
        let em = self.style(table.font).font().size;
        let mut widths = Vec::from_iter(
            table.columns.iter().take(CANVAS_COLUMNS_MAX).map(|it| it.width_min * em),
        );
        // A list's one column needs no width.
        let is_aligned =
            widths.len() > 1 || table.columns.iter().any(|it| it.alignment > Some(0.0));
        for row in table.rows.iter().take(if is_aligned { MEASURED_ROWS_MAX } else { 0 }) {
            for (width, cell) in widths.iter_mut().zip(&row.cells) {
                *width = width.max(self.cell_size(ui, cell, table.font).x);
            }
        }
        widths
    }

    fn cell_size(&mut self, ui: &Ui, cell: &Cell, font: Font) -> Vec2 {
        match cell {
            Cell::Text(text, _) => {
                self.style(font).lay_out(ui.painter(), &self.localizer.spans(text)).size()
            }
            Cell::Picture(name) if name.is_empty() => Vec2::ZERO,
            Cell::Picture(name) => {
                let size = self.pictures.sized_file(ui.painter(), name).1;
                size * (self.style(font).font().size * 1.3 / size.y).min(1.0)
            }
        }
    }

    /// Returns where each cell ends.
    fn cells(
        &mut self,
        ui: &Ui,
        table: &RowTable,
        (row, is_chosen): (&Row, bool),
        line: Rect,
        widths: &[f32],
    ) -> Vec<f32> {
        let (em, mut left, mut written_to) =
            (self.style(table.font).font().size, line.left(), line.left());
        let mut ends = Vec::new();
        for ((cell, column), width) in row.cells.iter().zip(&table.columns).zip(widths) {
            let size = self.cell_size(ui, cell, table.font);
            let start = column.padding * em
                + column
                    .alignment
                    .map_or(written_to, |share| left + (width - size.x).max(0.0) * share);
            let rect = Align2::LEFT_CENTER.anchor_size(pos2(start, line.center().y), size);
            match cell {
                Cell::Text(text, colour) => {
                    let colour = colour.unwrap_or(if is_chosen {
                        table.highlight[1]
                    } else {
                        table.font.colour
                    });
                    self.style(Font { colour, ..table.font }).write(
                        ui.painter(),
                        rect.min,
                        Align2::LEFT_TOP,
                        &self.localizer.spans(text),
                    );
                }
                Cell::Picture(name) => self.picture(
                    ui.painter(),
                    &Picture { texture: name.clone(), middle: None },
                    rect,
                    [0, 1],
                    Color32::WHITE,
                ),
            }
            (left, written_to) = (left + column.padding * em + width, rect.right());
            ends.push(left);
        }
        ends
    }
}

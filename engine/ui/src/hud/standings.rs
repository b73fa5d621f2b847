//! The table of what each player has done in a match.

use egui::{Align2, Color32, Painter, Pos2, Rect, vec2};
use loam_client::Play;
use loam_protocol::{HudKind, Standings};

use crate::{
    localizer::Localizer,
    widgets::{BODY, CREAM, INK, SMALL, STRAW, TextStyle, fill, legible},
};

const NAME_WIDTH: f32 = 170.0;
pub(crate) const COLUMN_WIDTH: f32 = 68.0;
const ROW_HEIGHT: f32 = 24.0;
const MARGIN: f32 = 12.0;
/// Further ones are left out.
const COLUMNS_MAX: usize = 6;
const ROWS_MAX: usize = 16;

pub(crate) fn of(play: &Play) -> Option<&Standings> {
    play.screen().hud.values().find_map(|(element, _)| match &element.kind {
        HudKind::Standings(standings) => Some(standings),
        _ => None,
    })
}

pub(crate) fn columns(standings: &Standings) -> usize {
    standings.columns.len().min(COLUMNS_MAX)
}

/// Writes one cell in each column, from `left` on.
pub(crate) fn paint_cells(
    painter: &Painter,
    left: Pos2,
    style: TextStyle,
    cells: impl Iterator<Item = String>,
) {
    for (index, cell) in cells.take(COLUMNS_MAX).enumerate() {
        let middle = left + vec2((index as f32 + 0.5) * COLUMN_WIDTH, 0.0);
        style.truncated(COLUMN_WIDTH).write(painter, middle, Align2::CENTER_CENTER, &cell);
    }
}

pub(super) fn paint(painter: &Painter, localizer: &Localizer, top: Pos2, standings: &Standings) {
    let rows = standings.rows.iter().take(ROWS_MAX);
    let width = NAME_WIDTH + columns(standings) as f32 * COLUMN_WIDTH + 2.0 * MARGIN;
    let panel = Align2::CENTER_TOP
        .anchor_size(top, vec2(width, (rows.len() + 1) as f32 * ROW_HEIGHT + 8.0));
    fill(painter, panel, INK.gamma_multiply(0.85));
    let left = |row: usize| panel.min + vec2(MARGIN, 4.0 + (row as f32 + 0.5) * ROW_HEIGHT);
    let headings = standings.columns.iter().map(|it| localizer.text(it));
    paint_cells(painter, left(0) + vec2(NAME_WIDTH, 0.0), TextStyle::new(SMALL, STRAW), headings);
    for (index, row) in (1..).zip(rows) {
        let [red, green, blue] = row.colour;
        let band = Rect::from_center_size(
            egui::pos2(top.x, left(index).y),
            vec2(width - 8.0, ROW_HEIGHT - 2.0),
        );
        fill(painter, band, Color32::from_rgba_unmultiplied(red, green, blue, 36));
        let style = TextStyle::new(BODY, legible(row.colour)).truncated(NAME_WIDTH);
        style.write(painter, left(index), Align2::LEFT_CENTER, &row.name);
        let numbers = row.numbers.iter().map(i32::to_string);
        paint_cells(
            painter,
            left(index) + vec2(NAME_WIDTH, 0.0),
            TextStyle::new(BODY, CREAM),
            numbers,
        );
    }
}

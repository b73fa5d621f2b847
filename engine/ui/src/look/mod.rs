//! How the interface looks: its colours, fonts, widgets and backdrop.

mod backdrop;
mod fonts;
mod inputs;
mod lists;
mod paint;
mod scenery;
mod theme;
mod widgets;

pub(crate) use backdrop::Backdrop;
pub(crate) use inputs::{Field, checkbox, labelled, slider, stepper, switch, text_row};
pub(crate) use lists::{LIST_ROW, LongList, SHORT_ROW, list, list_row, short_row, step_choice};
pub(crate) use paint::{Ink, Relief, bevel, fill, paint_tick, picture, shade};
pub(crate) use theme::*;
pub(crate) use widgets::{
    Button, Panel, WIDE, button_row, caption, cells, columns, note, panel_ground, paragraph,
    progress, subtitle,
};

pub(crate) fn install(ctx: &egui::Context) {
    apply_theme(ctx);
    ctx.add_font_provider(std::sync::Arc::new(fonts::SystemFonts::default()));
}

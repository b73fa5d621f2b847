//! How the interface looks: its colours, fonts, widgets and backdrop.

mod backdrop;
mod fonts;
mod inputs;
mod paint;
mod scenery;
mod theme;
mod widgets;

pub(crate) use backdrop::Backdrop;
pub(crate) use inputs::{Field, labelled, slider, stepper, switch};
pub(crate) use paint::{Ink, Relief, bevel, fill, picture, shade};
pub(crate) use theme::*;
pub(crate) use widgets::{
    Button, Panel, button_row, list, list_row, note, panel_ground, paragraph, progress,
};

pub(crate) fn install(ctx: &egui::Context) {
    apply_theme(ctx);
    ctx.add_font_provider(std::sync::Arc::new(fonts::SystemFonts::default()));
}

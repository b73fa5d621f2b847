//! The toolkit that every screen is built from: colours, fonts, text, panels, buttons and inputs.

mod fonts;
mod inputs;
pub(crate) mod lettering;
mod lists;
mod paint;
mod panels;
mod theme;

pub(crate) use inputs::{Field, checkbox, labelled, slider, stepper, switch, text_row};
pub(crate) use lists::{
    LIST_ROW, LongList, SHORT_ROW, list, list_row, list_row_after, short_row, step_choice,
};
pub(crate) use paint::{Relief, TextStyle, Words, bevel, fill, paint_tick, picture, shade};
pub(crate) use panels::{
    Button, Panel, WIDE, button_row, caption, cells, columns, note, panel_background, paragraph,
    progress, subtitle,
};
pub(crate) use theme::*;

pub(crate) fn install(ctx: &egui::Context) {
    apply_theme(ctx);
    ctx.set_fonts(fonts::definitions());
    ctx.add_font_provider(fonts::system());
}

//! The column of text beside a list of packages or settings.

use egui::{Align2, Color32, ScrollArea, Ui, vec2};
use loam_protocol::Text;

use crate::{
    PackageEntry,
    context::ScreenContext,
    widgets::{BODY, CREAM, EMBER, GAP, GOLD, SKY, SMALL, STRAW, TextStyle},
};

/// Scrolls by itself for each `subject`, and leaves `reserved` of the column's height free below.
pub(super) fn scrolling(ui: &mut Ui, subject: &str, reserved: f32, add: impl FnOnce(&mut Ui)) {
    let height = (ui.available_height() - reserved).max(0.0);
    let area = ScrollArea::vertical().id_salt(subject).auto_shrink(false);
    area.min_scrolled_height(0.0).max_height(height).show(ui, add);
}

pub(super) fn heading(ui: &mut Ui, text: &str) {
    write(ui, TextStyle::new(BODY, GOLD), text);
}

/// Takes no room if it is empty.
pub(super) fn line(ui: &mut Ui, text: &str, colour: Color32) {
    write(ui, TextStyle::new(SMALL + 1.0, colour), text);
}

/// A message whose argument is a list. Takes no room if that is empty.
pub(super) fn names<T: AsRef<str>>(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    key: &str,
    names: impl IntoIterator<Item = T>,
    colour: Color32,
) {
    let names = Vec::from_iter(names.into_iter().map(|name| name.as_ref().to_owned()));
    if !names.is_empty() {
        line(ui, &cx.text(&Text::key(key).with("names", names.join(", "))), colour);
    }
}

pub(super) fn package(ui: &mut Ui, cx: &ScreenContext<'_>, package: &PackageEntry) {
    heading(ui, &package.title);
    names(ui, cx, "content-author", Some(&package.author).filter(|it| !it.is_empty()), STRAW);
    line(ui, &package.description, CREAM);
    line(ui, &licence(cx, package), SKY);
    line(ui, package.problem.as_deref().unwrap_or_default(), EMBER);
}

pub(super) fn licence(cx: &ScreenContext<'_>, package: &PackageEntry) -> String {
    cx.text(&match &package.licence {
        Some(licence) => Text::key("content-licence").with("licence", licence),
        None => Text::key("content-no-licence"),
    })
}

fn write(ui: &mut Ui, style: TextStyle, text: &str) {
    if text.is_empty() {
        return;
    }
    let width = ui.available_width() - GAP;
    let style = style.wrapped(width);
    let (_, rect) = ui.allocate_space(vec2(width, style.lay_out(ui.painter(), text).size().y));
    style.write(ui.painter(), rect.left_top(), Align2::LEFT_TOP, text);
}

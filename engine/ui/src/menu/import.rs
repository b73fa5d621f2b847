//! Choosing a Luanti world to import.

use egui::Ui;

use super::Page;
use crate::{
    Command, ImportEntry, Listings,
    context::ScreenContext,
    widgets::{
        CREAM, Field, Panel, STRAW, button_row, list, list_row, note, step_choice, text_row,
    },
};

const PATH_CHARS_MAX: usize = 1000;

pub(super) fn show(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    listings: &Listings<'_>,
    folder: &mut String,
    is_first_frame: bool,
) -> Option<Page> {
    if is_first_frame {
        cx.send(Command::FindImportable);
    }
    let (worlds, path) =
        (listings.importable, |world: &ImportEntry| world.dir.display().to_string());
    let mut index = worlds.iter().position(|world| path(world) == *folder).unwrap_or(0);
    let has_moved = step_choice(ui, &mut index, worlds.len());
    if let Some(world) = worlds.get(index).filter(|_| has_moved) {
        *folder = path(world);
    }
    // Until a folder is typed, the list's choice counts.
    let listed = worlds.get(index).filter(|&world| folder.is_empty() || path(world) == *folder);

    let mut is_done = false;
    Panel::new("import", 520.0).titled(cx.tr("import-title")).show(ui, |ui| {
        let mut was_opened = false;
        list(ui, 200.0, worlds.is_empty().then(|| cx.tr("import-none")), |ui| {
            for world in worlds {
                let (is_chosen, place) = (listed == Some(world), path(world));
                let lines = [[(&*world.name, CREAM), ("", CREAM)], [(&*place, STRAW), ("", STRAW)]];
                let row = list_row(ui, is_chosen, lines);
                if row.clicked() {
                    (*folder, was_opened) = (place, row.double_clicked() && is_chosen);
                } else if has_moved && is_chosen {
                    row.scroll_to_me(None);
                }
            }
        });
        let field = Field::new("folder", folder, PATH_CHARS_MAX).hint(cx.tr("import-hint"));
        text_row(ui, &cx.tr("import-folder"), field.focused_if(ui, is_first_frame));
        note(ui, &cx.tr("import-note"), STRAW);

        let typed = Some(folder.trim()).filter(|folder| !folder.is_empty());
        let dir = listed.map(|world| world.dir.clone()).or(typed.map(Into::into));
        let import = cx.button("import-start").main().enabled_if(dir.is_some());
        let [import, back] = button_row(ui, [import, cx.button("button-back")]);
        is_done = back || cx.take_escape();
        if let Some(dir) = dir.filter(|_| import || was_opened || cx.take_enter()) {
            cx.send(Command::ImportWorld(dir));
            is_done = true;
        }
    });
    is_done.then_some(Page::WORLDS)
}

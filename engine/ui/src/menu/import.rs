//! Choosing a Luanti world to import.

use std::path::Path;

use egui::{ScrollArea, Ui};
use loam_protocol::Text;

use super::Page;
use crate::{
    Command, ImportEntry, Listings,
    context::ScreenContext,
    widgets::{
        CREAM, Field, Panel, STRAW, button_row, list, list_row, note, paragraph, step_choice,
        text_row,
    },
};

const WIDTH: f32 = 520.0;
const CAUSE_HEIGHT_MAX: f32 = 260.0;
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
    Panel::new("import", WIDTH).titled(cx.tr("import-title")).show(ui, |ui| {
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
        let stand_ins = cx.button("import-stand-ins").enabled_if(dir.is_some());
        let [import, stand_ins, back] =
            button_row(ui, [import, stand_ins, cx.button("button-back")]);
        is_done = back || cx.take_escape();
        if let Some(dir) = dir.filter(|_| import || stand_ins || was_opened || cx.take_enter()) {
            cx.send(Command::ImportWorld { dir, keeps_game: !stand_ins });
            is_done = true;
        }
    });
    is_done.then_some(Page::WORLDS)
}

/// For a world whose game or mods are missing. Returns whether the player has answered.
pub(super) fn offer_stand_ins(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    dir: &Path,
    cause: &Text,
) -> bool {
    let mut is_done = false;
    Panel::new("stand ins", WIDTH).titled(cx.tr("import-title")).show(ui, |ui| {
        let area = ScrollArea::vertical().max_height(CAUSE_HEIGHT_MAX).min_scrolled_height(0.0);
        area.show(ui, |ui| paragraph(ui, &cx.text(cause), CREAM));
        note(ui, &cx.tr("import-offer"), STRAW);
        let [accept, back] =
            button_row(ui, [cx.button("import-stand-ins"), cx.button("button-back").main()]);
        if accept {
            cx.send(Command::ImportWorld { dir: dir.to_owned(), keeps_game: false });
        }
        is_done = accept || back || cx.take_enter() || cx.take_escape();
    });
    is_done
}

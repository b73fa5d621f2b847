//! Choosing a Luanti world to import.

use std::path::Path;

use egui::{ScrollArea, Ui};
use loam_protocol::Text;

use super::Page;
use crate::{
    Command, ContentCommand, ImportEntry, ImportedWorld, Listings,
    context::ScreenContext,
    widgets::{
        CREAM, Field, Panel, STRAW, button_row, labelled, list, list_row, note, paragraph,
        short_row, step_choice, stepper, text_row,
    },
};

const WIDTH: f32 = 520.0;
const CAUSE_HEIGHT_MAX: f32 = 170.0;
const NOTES_HEIGHT_MAX: f32 = 110.0;
const PLAYERS_HEIGHT: f32 = 110.0;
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
        cx.send(Command::Content(ContentCommand::Refresh));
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
            cx.send(Command::ImportWorld { dir, keeps_game: !stand_ins, game: None });
            is_done = true;
        }
    });
    is_done.then_some(Page::WORLDS)
}

/// For a world whose game or mods are missing. Returns whether the player has answered.
pub(super) fn offer_other_games(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    listings: &Listings<'_>,
    dir: &Path,
    cause: &Text,
    chosen: &mut usize,
) -> bool {
    let games = listings.content.map_or(&[][..], |content| &content.games);
    let (index, mut is_done) = ((*chosen).min(games.len().saturating_sub(1)), false);
    Panel::new("stand ins", WIDTH).titled(cx.tr("import-title")).show(ui, |ui| {
        let area = ScrollArea::vertical().max_height(CAUSE_HEIGHT_MAX).min_scrolled_height(0.0);
        area.show(ui, |ui| paragraph(ui, &cx.text(cause), CREAM));
        note(ui, &cx.tr("import-offer"), STRAW);
        let game = games.get(index);
        if let Some(game) = game {
            let label = cx.tr("import-renamed");
            let new = labelled(ui, &label, |ui| stepper(ui, index, games.len(), &game.title));
            *chosen = new.unwrap_or(index);
        }
        let other = cx.button("import-other-game").enabled_if(game.is_some());
        let [other, stand_ins, back] =
            button_row(ui, [other, cx.button("import-stand-ins"), cx.button("button-back").main()]);
        if other || stand_ins {
            let game = game.filter(|_| other).map(|game| game.name.clone());
            cx.send(Command::ImportWorld { dir: dir.to_owned(), keeps_game: other, game });
        }
        is_done = other || stand_ins || back || cx.take_enter() || cx.take_escape();
    });
    is_done
}

/// Asks who the player is in the new world. Returns whether they have answered.
pub(super) fn show_done(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    world: &mut ImportedWorld,
    news: &Text,
) -> bool {
    let ImportedWorld { dir, keeps_game, players, chosen, warnings, .. } = world;
    let (has_moved, mut is_done) = (step_choice(ui, chosen, players.len()), false);
    Panel::new("imported", WIDTH).titled(cx.tr("report-good-title")).show(ui, |ui| {
        let area = ScrollArea::vertical().id_salt("notes").max_height(NOTES_HEIGHT_MAX);
        area.min_scrolled_height(0.0).show(ui, |ui| {
            paragraph(ui, &cx.text(news), CREAM);
            if *keeps_game {
                note(ui, &cx.tr("import-keep-installed"), CREAM);
            }
            if !warnings.is_empty() {
                note(ui, warnings, STRAW);
            }
        });
        paragraph(ui, &cx.tr("import-who"), CREAM);
        let new = cx.tr("import-new-player");
        list(ui, PLAYERS_HEIGHT, None, |ui| {
            for (index, player) in players.iter().enumerate() {
                let remark = if index + 1 == players.len() { new.as_str() } else { "" };
                let row =
                    short_row(ui, index == *chosen, [(player.as_str(), CREAM), (remark, STRAW)]);
                if row.clicked() {
                    *chosen = index;
                } else if has_moved && index == *chosen {
                    row.scroll_to_me(None);
                }
            }
        });
        is_done = cx.button("button-ok").main().show(ui) || cx.take_enter() || cx.take_escape();
    });
    if let Some(player) = players.get(*chosen).filter(|_| is_done) {
        cx.send(Command::ChoosePlayer(dir.clone(), player.clone()));
    }
    is_done
}

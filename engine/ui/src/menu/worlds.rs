//! Choosing, setting up, renaming and deleting worlds.

use std::path::Path;

use egui::Ui;
use loam_protocol::Text;

use super::{
    Page,
    ages::ago,
    new_world::{NewWorldPage, name_field},
    setup::SetupPage,
    world_details::{DetailsPage, paint_picture},
};
use crate::{
    Command, GameEntry, Listings, WorldEntry,
    context::ScreenContext,
    dialogs::confirm,
    widgets::{CREAM, EMBER, GOLD, Panel, STRAW, button_row, list, list_row_after, step_choice},
};

const PLAYED: [&str; 4] =
    ["worlds-played-now", "worlds-played-minutes", "worlds-played-hours", "worlds-played-days"];
const PICTURE_POINTS: egui::Vec2 = egui::vec2(71.0, 40.0);

pub(super) fn show_list(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    listings: &Listings<'_>,
    chosen: &mut usize,
) -> Option<Page> {
    let has_moved = step_choice(ui, chosen, listings.worlds.len());
    let (has_worlds, mut next) = (!listings.worlds.is_empty(), None);
    Panel::new("worlds", 540.0).titled(cx.tr("worlds-title")).show(ui, |ui| {
        let mut was_opened = false;
        list(ui, 248.0, (!has_worlds).then(|| cx.tr("worlds-none")), |ui| {
            for (index, world) in listings.worlds.iter().enumerate() {
                let row = show_world(ui, cx, listings, world, index == *chosen);
                if row.clicked() {
                    (*chosen, was_opened) = (index, row.double_clicked());
                } else if has_moved && index == *chosen {
                    row.scroll_to_me(None);
                }
            }
        });
        let play = cx.button("worlds-play").main().enabled_if(has_worlds);
        let create = cx.button("worlds-new").main_if(!has_worlds);
        let import = cx.button("import-title").enabled_if(listings.can_import);
        let [play, create, import] = button_row(ui, [play, create, import]);
        let [details, rename, delete] = ["worlds-details", "worlds-rename", "worlds-delete"]
            .map(|key| cx.button(key).enabled_if(has_worlds));
        let has_game =
            listings.worlds.get(*chosen).is_some_and(|it| game_of(it, listings).is_some());
        let mods = cx.button("worlds-mods").enabled_if(has_game);
        let [details, mods, rename, delete, back] =
            button_row(ui, [details, mods, rename, delete, cx.button("button-back")]);
        let has_entered = cx.take_enter();
        match listings.worlds.get(*chosen) {
            _ if back || cx.take_escape() => next = Some(Page::Title),
            _ if create || has_entered && !has_worlds => {
                next = Some(Page::NewWorld(NewWorldPage::new(cx, listings)))
            }
            _ if import => next = Some(Page::Import(String::new())),
            Some(WorldEntry { dir, setup: Some(setup), .. }) if mods => {
                next = Some(Page::Setup(dir.clone(), SetupPage::new(setup.clone())))
            }
            Some(world) if details => {
                next = Some(Page::Details(DetailsPage { dir: world.dir.clone(), backup: 0 }))
            }
            Some(world) if rename => next = Some(Page::Rename(world.clone())),
            Some(world) if delete => next = Some(Page::Delete(world.clone())),
            Some(world) if play || has_entered || was_opened => {
                cx.send(Command::PlayWorld(world.dir.clone()));
                next = Some(Page::WORLDS);
            }
            _ => {}
        }
    });
    next
}

fn show_world(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    listings: &Listings<'_>,
    world: &WorldEntry,
    is_chosen: bool,
) -> egui::Response {
    let (mode, colour) = match &world.mode {
        Some(mode) => (cx.localizer.mode(mode), STRAW),
        None => (cx.tr("worlds-damaged"), EMBER),
    };
    let played = cx.text(&ago(PLAYED, world.since_played));
    // A game that is not among the installed ones is known by its name, or by its folder.
    let folder = world.setup.as_ref().and_then(|setup| Path::new(&setup.game).file_name());
    let folder = folder.unwrap_or_default().to_string_lossy();
    let game = game_of(world, listings).map_or(&*folder, |game| &game.title);
    let row = list_row_after(
        ui,
        PICTURE_POINTS.x + 2.0,
        is_chosen,
        [[(&world.name, CREAM), (game, GOLD)], [(&mode, colour), (&played, STRAW)]],
    );
    if ui.is_rect_visible(row.rect) {
        paint_picture(
            ui,
            world,
            egui::Rect::from_min_size(row.rect.min + egui::vec2(7.0, 3.0), PICTURE_POINTS),
        );
    }
    row
}

fn game_of<'a>(world: &WorldEntry, listings: &Listings<'a>) -> Option<&'a GameEntry> {
    listings.content?.game(&world.setup.as_ref()?.game)
}

pub(super) fn show_setup(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    listings: &Listings<'_>,
    dir: &Path,
    page: &mut SetupPage,
) -> Option<Page> {
    if page.show(ui, cx, listings)? {
        cx.send(Command::SetUpWorld(dir.to_owned(), page.setup.clone()));
    }
    Some(Page::Worlds { chosen: listings.worlds.iter().position(|it| it.dir == dir).unwrap_or(0) })
}

pub(super) fn show_rename(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    world: &mut WorldEntry,
    is_first_frame: bool,
) -> Option<Page> {
    let mut is_done = false;
    Panel::new("rename", 420.0).titled(cx.tr("worlds-rename")).show(ui, |ui| {
        let name = name_field(ui, cx, &mut world.name, is_first_frame);
        ui.add_space(4.0);
        let rename = cx.button("worlds-rename").main().enabled_if(name.is_some());
        let [rename, cancel] = button_row(ui, [rename, cx.button("button-cancel")]);
        is_done = cancel || cx.take_escape();
        if let Some(name) = name.filter(|_| rename || cx.take_enter()) {
            cx.send(Command::RenameWorld(world.dir.clone(), name));
            is_done = true;
        }
    });
    is_done.then_some(Page::WORLDS)
}

pub(super) fn show_delete(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    world: &WorldEntry,
) -> Option<Page> {
    let warning = Text::key("worlds-delete-warning").with("name", &world.name);
    if confirm(ui, cx, "worlds-delete-title", &warning, ["worlds-keep", "worlds-delete-for-good"])?
    {
        cx.send(Command::DeleteWorld(world.dir.clone()));
    }
    Some(Page::WORLDS)
}

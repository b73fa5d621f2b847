//! Choosing, making, renaming and deleting worlds.

use std::time::Duration;

use egui::Ui;
use loam_protocol::{Text, clean_line};

use super::Page;
use crate::{
    Command, Listings, NewWorld, WORLD_NAME_CHARS_MAX, WorldEntry,
    context::ScreenContext,
    dialogs::confirm,
    state::SEED_CHARS_MAX,
    widgets::{
        CREAM, EMBER, Field, Panel, STRAW, button_row, labelled, list, list_row, step_choice,
        stepper, text_row,
    },
};

pub(super) fn show_list(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    listings: &Listings<'_>,
    chosen: &mut usize,
) -> Option<Page> {
    let has_moved = step_choice(ui, chosen, listings.worlds.len());
    let (has_worlds, mut next) = (!listings.worlds.is_empty(), None);
    Panel::new("worlds", 480.0).titled(cx.tr("worlds-title")).show(ui, |ui| {
        let mut was_opened = false;
        list(ui, 248.0, (!has_worlds).then(|| cx.tr("worlds-none")), |ui| {
            for (index, world) in listings.worlds.iter().enumerate() {
                let row = show_world(ui, cx, world, index == *chosen);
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
        let [rename, delete] =
            ["worlds-rename", "worlds-delete"].map(|key| cx.button(key).enabled_if(has_worlds));
        let [rename, delete, back] = button_row(ui, [rename, delete, cx.button("button-back")]);
        let has_entered = cx.take_enter();
        match listings.worlds.get(*chosen) {
            _ if back || cx.take_escape() => next = Some(Page::Title),
            _ if create || has_entered && !has_worlds => {
                next = Some(Page::NewWorld(NewWorldPage::new(cx, listings)))
            }
            _ if import => next = Some(Page::Import(String::new())),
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
    world: &WorldEntry,
    is_chosen: bool,
) -> egui::Response {
    let (mode, colour) = match &world.mode {
        Some(mode) => (cx.localizer.mode(mode), STRAW),
        None => (cx.tr("worlds-damaged"), EMBER),
    };
    let played = cx.text(&played(world.since_played));
    list_row(
        ui,
        is_chosen,
        [[(&world.name, CREAM), ("", CREAM)], [(&mode, colour), (&played, STRAW)]],
    )
}

fn played(ago: Duration) -> Text {
    match ago.as_secs() / 60 {
        0 => Text::key("worlds-played-now"),
        minutes @ 1..60 => Text::key("worlds-played-minutes").with_count("count", minutes),
        minutes @ 60..1440 => Text::key("worlds-played-hours").with_count("count", minutes / 60),
        minutes => Text::key("worlds-played-days").with_count("count", minutes / 1440),
    }
}

/// The page on which a new world is set up.
pub(super) struct NewWorldPage {
    name: String,
    seed: String,
    mode: usize,
    is_flat: bool,
    shows_more: bool,
}

impl NewWorldPage {
    fn new(cx: &ScreenContext<'_>, listings: &Listings<'_>) -> Self {
        let mut names = (1..).map(|number: u32| {
            cx.text(&Text::key("worlds-default-name").with_count("number", number))
        });
        let is_free = |name: &String| listings.worlds.iter().all(|world| world.name != *name);
        let name = names.by_ref().take(listings.worlds.len() + 1).find(is_free).unwrap_or_default();
        Self { name, seed: String::new(), mode: 0, is_flat: false, shows_more: false }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        listings: &Listings<'_>,
        is_first_frame: bool,
    ) -> Option<Page> {
        let mut is_done = false;
        Panel::new("new world", 420.0).titled(cx.tr("worlds-new")).show(ui, |ui| {
            let name = name_field(ui, cx, &mut self.name, is_first_frame);
            if self.shows_more {
                self.show_more(ui, cx, listings);
            }
            ui.add_space(4.0);
            let create = cx.button("worlds-create").main().enabled_if(name.is_some());
            let more = cx.button(if self.shows_more { "worlds-less" } else { "worlds-more" });
            let [create, more, cancel] = button_row(ui, [create, more, cx.button("button-cancel")]);
            self.shows_more ^= more;
            is_done = cancel || cx.take_escape();
            if let Some(name) = name.filter(|_| create || cx.take_enter()) {
                let (seed, mode) =
                    (self.seed.trim().to_owned(), listings.modes.get(self.mode).cloned());
                cx.send(Command::CreateWorld(NewWorld { name, seed, mode, is_flat: self.is_flat }));
                is_done = true;
            }
        });
        is_done.then_some(Page::WORLDS)
    }

    fn show_more(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>, listings: &Listings<'_>) {
        let seed =
            Field::new("seed", &mut self.seed, SEED_CHARS_MAX).hint(cx.tr("worlds-seed-hint"));
        text_row(ui, &cx.tr("worlds-seed"), seed);
        if let Some(mode) = listings.modes.get(self.mode) {
            let shown = cx.localizer.mode(mode);
            let chosen = labelled(ui, &cx.tr("worlds-mode"), |ui| {
                stepper(ui, self.mode, listings.modes.len(), &shown)
            });
            self.mode = chosen.unwrap_or(self.mode);
        }
        let shown =
            cx.tr(if self.is_flat { "worlds-terrain-flat" } else { "worlds-terrain-hills" });
        let chosen = labelled(ui, &cx.tr("worlds-terrain"), |ui| {
            stepper(ui, self.is_flat.into(), 2, &shown)
        });
        self.is_flat ^= chosen.is_some();
    }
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

/// Returns the cleaned name, unless that is empty.
fn name_field(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    name: &mut String,
    is_first_frame: bool,
) -> Option<String> {
    let field = Field::new("world name", name, WORLD_NAME_CHARS_MAX).focused_if(ui, is_first_frame);
    text_row(ui, &cx.tr("worlds-name"), field);
    Some(clean_line(name, WORLD_NAME_CHARS_MAX)).filter(|name| !name.is_empty())
}

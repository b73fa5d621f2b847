//! Choosing, making, renaming and deleting worlds.

use std::time::Duration;

use egui::Ui;
use loam_protocol::{Text, clean_line};

use super::{Page, confirm};
use crate::{
    Command, Listings, NewWorld, WORLD_NAME_CHARS_MAX, WorldEntry,
    look::{
        CREAM, EMBER, Field, Panel, STRAW, button_row, labelled, list, list_row, step_choice,
        stepper, text_row,
    },
    shell::Shell,
};

pub(crate) const SEED_CHARS_MAX: usize = 100;

pub(super) fn show_list(
    ui: &mut Ui,
    shell: &mut Shell<'_>,
    listings: &Listings<'_>,
    chosen: &mut usize,
) -> Option<Page> {
    let has_moved = step_choice(ui, chosen, listings.worlds.len());
    let (has_worlds, mut next) = (!listings.worlds.is_empty(), None);
    Panel::new("worlds", 480.0).titled(shell.say("worlds-title")).show(ui, |ui| {
        let mut was_opened = false;
        list(ui, 248.0, (!has_worlds).then(|| shell.say("worlds-none")), |ui| {
            for (index, world) in listings.worlds.iter().enumerate() {
                let row = show_world(ui, shell, world, index == *chosen);
                if row.clicked() {
                    (*chosen, was_opened) = (index, row.double_clicked());
                } else if has_moved && index == *chosen {
                    row.scroll_to_me(None);
                }
            }
        });
        let play = shell.button("worlds-play").main().enabled_if(has_worlds);
        let create = shell.button("worlds-new").main_if(!has_worlds);
        let import = shell.button("import-title").enabled_if(listings.can_import);
        let [play, create, import] = button_row(ui, [play, create, import]);
        let [rename, delete] =
            ["worlds-rename", "worlds-delete"].map(|key| shell.button(key).enabled_if(has_worlds));
        let [rename, delete, back] = button_row(ui, [rename, delete, shell.button("button-back")]);
        let has_entered = shell.take_enter();
        match listings.worlds.get(*chosen) {
            _ if back || shell.take_escape() => next = Some(Page::Title),
            _ if create || has_entered && !has_worlds => {
                next = Some(Page::NewWorld(Draft::new(shell, listings)))
            }
            _ if import => next = Some(Page::Import(String::new())),
            Some(world) if rename => next = Some(Page::Rename(world.clone())),
            Some(world) if delete => next = Some(Page::Delete(world.clone())),
            Some(world) if play || has_entered || was_opened => {
                shell.send(Command::PlayWorld(world.dir.clone()));
                next = Some(Page::WORLDS);
            }
            _ => {}
        }
    });
    next
}

fn show_world(
    ui: &mut Ui,
    shell: &Shell<'_>,
    world: &WorldEntry,
    is_chosen: bool,
) -> egui::Response {
    let (mode, colour) = match &world.mode {
        Some(mode) => (shell.words.mode(mode), STRAW),
        None => (shell.say("worlds-damaged"), EMBER),
    };
    let played = shell.text(&played(world.since_played));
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

/// A world that is being described.
pub(super) struct Draft {
    name: String,
    seed: String,
    mode: usize,
    is_flat: bool,
    shows_more: bool,
}

impl Draft {
    fn new(shell: &Shell<'_>, listings: &Listings<'_>) -> Self {
        let mut names = (1..).map(|number: u32| {
            shell.text(&Text::key("worlds-default-name").with_count("number", number))
        });
        let is_free = |name: &String| listings.worlds.iter().all(|world| world.name != *name);
        let name = names.by_ref().take(listings.worlds.len() + 1).find(is_free).unwrap_or_default();
        Self { name, seed: String::new(), mode: 0, is_flat: false, shows_more: false }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        listings: &Listings<'_>,
        is_fresh: bool,
    ) -> Option<Page> {
        let mut is_done = false;
        Panel::new("new world", 420.0).titled(shell.say("worlds-new")).show(ui, |ui| {
            let name = name_field(ui, shell, &mut self.name, is_fresh);
            if self.shows_more {
                self.show_more(ui, shell, listings);
            }
            ui.add_space(4.0);
            let create = shell.button("worlds-create").main().enabled_if(name.is_some());
            let more = shell.button(if self.shows_more { "worlds-less" } else { "worlds-more" });
            let [create, more, cancel] =
                button_row(ui, [create, more, shell.button("button-cancel")]);
            self.shows_more ^= more;
            is_done = cancel || shell.take_escape();
            if let Some(name) = name.filter(|_| create || shell.take_enter()) {
                let (seed, mode) =
                    (self.seed.trim().to_owned(), listings.modes.get(self.mode).cloned());
                shell.send(Command::CreateWorld(NewWorld {
                    name,
                    seed,
                    mode,
                    is_flat: self.is_flat,
                }));
                is_done = true;
            }
        });
        is_done.then_some(Page::WORLDS)
    }

    fn show_more(&mut self, ui: &mut Ui, shell: &Shell<'_>, listings: &Listings<'_>) {
        let seed =
            Field::new("seed", &mut self.seed, SEED_CHARS_MAX).hint(shell.say("worlds-seed-hint"));
        text_row(ui, &shell.say("worlds-seed"), seed);
        if let Some(mode) = listings.modes.get(self.mode) {
            let shown = shell.words.mode(mode);
            let chosen = labelled(ui, &shell.say("worlds-mode"), |ui| {
                stepper(ui, self.mode, listings.modes.len(), &shown)
            });
            self.mode = chosen.unwrap_or(self.mode);
        }
        let shown =
            shell.say(if self.is_flat { "worlds-terrain-flat" } else { "worlds-terrain-hills" });
        let chosen = labelled(ui, &shell.say("worlds-terrain"), |ui| {
            stepper(ui, self.is_flat.into(), 2, &shown)
        });
        self.is_flat ^= chosen.is_some();
    }
}

pub(super) fn show_rename(
    ui: &mut Ui,
    shell: &mut Shell<'_>,
    world: &mut WorldEntry,
    is_fresh: bool,
) -> Option<Page> {
    let mut is_done = false;
    Panel::new("rename", 420.0).titled(shell.say("worlds-rename")).show(ui, |ui| {
        let name = name_field(ui, shell, &mut world.name, is_fresh);
        ui.add_space(4.0);
        let rename = shell.button("worlds-rename").main().enabled_if(name.is_some());
        let [rename, cancel] = button_row(ui, [rename, shell.button("button-cancel")]);
        is_done = cancel || shell.take_escape();
        if let Some(name) = name.filter(|_| rename || shell.take_enter()) {
            shell.send(Command::RenameWorld(world.dir.clone(), name));
            is_done = true;
        }
    });
    is_done.then_some(Page::WORLDS)
}

pub(super) fn show_delete(ui: &mut Ui, shell: &mut Shell<'_>, world: &WorldEntry) -> Option<Page> {
    let warning = Text::key("worlds-delete-warning").with("name", &world.name);
    if confirm(
        ui,
        shell,
        "worlds-delete-title",
        &warning,
        ["worlds-keep", "worlds-delete-for-good"],
    )? {
        shell.send(Command::DeleteWorld(world.dir.clone()));
    }
    Some(Page::WORLDS)
}

/// Returns the cleaned name, unless that is empty.
fn name_field(ui: &mut Ui, shell: &Shell<'_>, name: &mut String, is_fresh: bool) -> Option<String> {
    let field = Field::new("world name", name, WORLD_NAME_CHARS_MAX).focused_if(ui, is_fresh);
    text_row(ui, &shell.say("worlds-name"), field);
    Some(clean_line(name, WORLD_NAME_CHARS_MAX)).filter(|name| !name.is_empty())
}

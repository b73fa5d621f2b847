//! Ticking mods. A mod brings those that it needs, and takes with it those that need it.

use std::collections::BTreeSet;

use egui::Ui;

use super::LIST_WIDTH;
use crate::{
    ContentListing, GameEntry, PackageEntry, PackageKind,
    context::ScreenContext,
    menu::details,
    widgets::{
        CREAM, EMBER, GOLD, LongList, SHORT_ROW, STRAW, cells, checkbox, columns, short_row,
        step_choice,
    },
};

#[derive(Default)]
pub(super) struct ModsTab {
    chosen: usize,
}

struct Choice<'a> {
    game: &'a GameEntry,
    on: &'a mut BTreeSet<String>,
}

impl ModsTab {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        content: &ContentListing,
        game: &GameEntry,
        on: &mut BTreeSet<String>,
    ) {
        let choice = &mut Choice { game, on };
        let packages = Vec::from_iter(content.of_kind(PackageKind::Mod));
        let [left, right] = &mut columns(ui, LIST_WIDTH);
        let list = LongList {
            height: left.available_height(),
            row_height: SHORT_ROW,
            empty: cx.tr("setup-no-mods"),
            revealed: step_choice(ui, &mut self.chosen, packages.len()).then_some(self.chosen),
        };
        list.show(left, packages.iter().enumerate(), |ui, (index, package)| {
            if show_row(ui, cx, package, index == self.chosen, choice) {
                self.chosen = index;
            }
        });

        let lost =
            Vec::from_iter(choice.on.iter().filter(|&it| !game.needs.contains_key(it)).cloned());
        details::names(right, cx, "setup-lost", &lost, EMBER);
        if !lost.is_empty() && cx.button("setup-drop-lost").show(right) {
            choice.set(&lost, false);
        }
        if let Some(package) = packages.get(self.chosen) {
            details::scrolling(right, &package.name, 0.0, |ui| {
                show_details(ui, cx, package, choice)
            });
        }
    }
}

/// Returns whether the row or its box was clicked.
fn show_row(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    package: &PackageEntry,
    is_chosen: bool,
    choice: &mut Choice<'_>,
) -> bool {
    let [tick, row] = &mut cells(ui, SHORT_ROW, [1.0, 15.0]);
    let was_ticked = choice.show_box(tick, "", &package.mods);
    let count = package.mods.iter().filter(|&name| choice.on.contains(name)).count();
    let can_run = package.mods.iter().any(|name| choice.can_run(name));
    let (state, colour) = match package.mods.len() {
        _ if package.problem.is_some() => (cx.tr("content-broken"), EMBER),
        _ if !can_run => (cx.tr("setup-cannot-run"), EMBER),
        1 => (String::new(), STRAW),
        all => (format!("{count} / {all}"), if count > 0 { GOLD } else { STRAW }),
    };
    let title = (&*package.title, if can_run { CREAM } else { STRAW });
    short_row(row, is_chosen, [title, (&state, colour)]).clicked() || was_ticked
}

fn show_details(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    package: &PackageEntry,
    choice: &mut Choice<'_>,
) {
    details::package(ui, cx, package);
    let needs = || package.mods.iter().filter_map(|name| choice.game.needs.get(name));
    let brought = needs().flat_map(|it| &it.installed).filter(|&it| !package.mods.contains(it));
    details::names(ui, cx, "setup-brings", BTreeSet::from_iter(brought), STRAW);
    let missing = BTreeSet::from_iter(needs().flat_map(|it| &it.missing));
    details::names(ui, cx, "setup-missing", missing, EMBER);
    for name in package.mods.iter().filter(|_| package.mods.len() > 1) {
        let [cell] = &mut cells(ui, SHORT_ROW, [1.0]);
        choice.show_box(cell, name, std::slice::from_ref(name));
    }
}

impl Choice<'_> {
    /// One box for those of the mods that can run or are on. Returns whether it was clicked.
    fn show_box(&mut self, cell: &mut Ui, label: &str, mods: &[String]) -> bool {
        let is_offered = |name: &&String| self.can_run(name) || self.on.contains(*name);
        let mods = Vec::from_iter(mods.iter().filter(is_offered).cloned());
        let was_on = !mods.is_empty() && mods.iter().all(|name| self.on.contains(name));
        if mods.is_empty() {
            cell.disable();
        }
        let mut is_on = was_on;
        checkbox(cell, label, &mut is_on);
        if is_on != was_on {
            self.set(&mods, is_on);
        }
        is_on != was_on
    }

    fn can_run(&self, name: &str) -> bool {
        self.game.needs.get(name).is_some_and(|needs| needs.missing.is_empty())
    }

    fn set(&mut self, mods: &[String], is_on: bool) {
        let needs = &self.game.needs;
        if is_on {
            let needed =
                mods.iter().filter_map(|name| needs.get(name)).flat_map(|it| &it.installed);
            self.on.extend(mods.iter().chain(needed).cloned());
        } else {
            let needed =
                |name| needs.get(name).into_iter().flat_map(|it| it.installed.union(&it.missing));
            let goes = |name| [name].into_iter().chain(needed(name)).any(|it| mods.contains(it));
            *self.on = self.on.iter().filter(|&name| !goes(name)).cloned().collect();
        }
    }
}

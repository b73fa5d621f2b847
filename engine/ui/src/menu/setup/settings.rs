//! The settings of a game, and of the mods that are on.

use std::collections::BTreeSet;

use egui::{Align, Layout, Ui};
use loam_protocol::Text;

use super::LIST_WIDTH;
use crate::{
    ContentListing, GameEntry, GameSetup, PackageKind, SettingEntry, SettingInput,
    context::ScreenContext,
    menu::details,
    widgets::{
        CREAM, EMBER, Field, GAP, GOLD, INPUT_HEIGHT, LongList, SHORT_ROW, STRAW, cells, columns,
        short_row, step_choice, stepper, switch,
    },
};

const FILTER_CHARS_MAX: usize = 60;
const VALUE_CHARS_MAX: usize = 1000;

#[derive(Default)]
pub(super) struct SettingsTab {
    filter: String,
    chosen: usize,
    draft: Option<Draft>,
}

/// The chosen setting's value as it is typed.
struct Draft {
    key: String,
    text: String,
    /// What the setting goes back to while the text is not valid.
    before: String,
}

/// A setting, and the title of the package that it is from.
type Row<'a> = (&'a SettingEntry, &'a str);

impl SettingsTab {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        content: &ContentListing,
        game: &GameEntry,
        setup: &mut GameSetup,
    ) {
        let [left, right] = &mut columns(ui, LIST_WIDTH);
        let [filter] = &mut cells(left, INPUT_HEIGHT, [1.0]);
        let field = Field::new("setting filter", &mut self.filter, FILTER_CHARS_MAX);
        if field.hint(cx.tr("setup-filter")).show(filter, LIST_WIDTH) {
            self.chosen = 0;
        }
        let rows = self.rows(content, game, setup);
        let list = LongList {
            height: left.available_height(),
            row_height: SHORT_ROW,
            empty: cx.tr("setup-no-settings"),
            revealed: step_choice(ui, &mut self.chosen, rows.len()).then_some(self.chosen),
        };
        list.show(left, rows.iter().enumerate(), |ui, (index, (setting, _))| {
            let changed = setup.settings.get(&setting.key);
            let value = shown(cx, setting, changed.unwrap_or(default_of(setting, game)));
            let value = (&*value, if changed.is_some() { GOLD } else { STRAW });
            if short_row(ui, index == self.chosen, [(&setting.title, CREAM), value]).clicked() {
                self.chosen = index;
            }
        });
        if let Some(&row) = rows.get(self.chosen) {
            self.show_editor(right, cx, row, game, setup);
        }
    }

    fn rows<'a>(
        &self,
        content: &'a ContentListing,
        game: &GameEntry,
        setup: &GameSetup,
    ) -> Vec<Row<'a>> {
        let games = content.of_kind(PackageKind::Game).filter(|it| it.name == game.name);
        let mods = content.of_kind(PackageKind::Mod);
        let mods = mods.filter(|it| it.mods.iter().any(|name| setup.mods.contains(name)));
        let rows = games.chain(mods).flat_map(|it| it.settings.iter().map(|row| (row, &*it.title)));
        let (mut keys, wanted) = (BTreeSet::new(), self.filter.trim().to_lowercase());
        let is_wanted = |&(setting, package): &Row<'_>| {
            let texts = [&*setting.title, &setting.key, &setting.section, package];
            texts.iter().any(|text| text.to_lowercase().contains(&wanted))
        };
        rows.filter(|(it, _)| !game.fixed.contains(&it.key) && keys.insert(&it.key))
            .filter(is_wanted)
            .collect()
    }

    fn show_editor(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        (setting, package): Row<'_>,
        game: &GameEntry,
        setup: &mut GameSetup,
    ) {
        let default = default_of(setting, game);
        let value = setup.settings.get(&setting.key).unwrap_or(default);
        self.draft.take_if(|draft| draft.key != setting.key);
        let draft = self.draft.get_or_insert_with(|| Draft {
            key: setting.key.clone(),
            text: value.clone(),
            before: value.clone(),
        });

        details::heading(ui, &setting.title);
        let [input, reset] = &mut cells(ui, INPUT_HEIGHT, [2.0, 1.0]);
        let has_changed = show_input(input, cx, setting, &mut draft.text);
        let is_valid = is_valid(&setting.input, &draft.text);
        if has_changed {
            // Even the default is written, since a mod need not use the one that it describes.
            let value = if is_valid { draft.text.trim() } else { &draft.before };
            setup.settings.insert(setting.key.clone(), value.to_owned());
        }
        let can_reset = setup.settings.contains_key(&setting.key) || draft.text != *default;
        if cx.button("setup-reset").enabled_if(can_reset).show_in(reset) {
            setup.settings.remove(&setting.key);
            self.draft = None;
        }
        details::scrolling(ui, &setting.key, GAP, |ui| {
            let rule = rule(cx, &setting.input).unwrap_or_default();
            details::line(ui, &rule, if is_valid { STRAW } else { EMBER });
            details::line(ui, &setting.description, CREAM);
            let source = [package, &setting.section, &setting.key];
            let mut source = Vec::from_iter(source.into_iter().filter(|it| !it.is_empty()));
            source.dedup();
            details::line(ui, &source.join(" · "), STRAW);
        });
    }
}

fn default_of<'a>(setting: &'a SettingEntry, game: &'a GameEntry) -> &'a String {
    game.defaults.get(&setting.key).unwrap_or(&setting.default)
}

/// Returns whether the value has changed.
fn show_input(
    cell: &mut Ui,
    cx: &ScreenContext<'_>,
    setting: &SettingEntry,
    value: &mut String,
) -> bool {
    let new = match &setting.input {
        SettingInput::Switch => {
            let row = cell.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let mut is_on = is_yes(value);
                let was_flipped = switch(ui, &mut is_on);
                details::line(ui, &shown(cx, setting, value), CREAM);
                was_flipped.then(|| is_on.to_string())
            });
            row.inner
        }
        SettingInput::Choice(choices) => {
            let index = choices.iter().position(|it| it == value).unwrap_or(0);
            stepper(cell, index, choices.len(), value).map(|index| choices[index].clone())
        }
        SettingInput::Number { .. } | SettingInput::Text => {
            let width = cell.available_width();
            return Field::new(&setting.key, value, VALUE_CHARS_MAX).show(cell, width);
        }
    };
    new.map(|new| *value = new).is_some()
}

fn shown(cx: &ScreenContext<'_>, setting: &SettingEntry, value: &str) -> String {
    match setting.input {
        SettingInput::Switch => cx.tr(if is_yes(value) { "setup-on" } else { "setup-off" }),
        _ => value.to_owned(),
    }
}

/// As Luanti reads a switch.
fn is_yes(value: &str) -> bool {
    ["true", "yes", "y"].iter().any(|it| it.eq_ignore_ascii_case(value))
        || value.parse().is_ok_and(|number: i64| number != 0)
}

fn is_valid(input: &SettingInput, text: &str) -> bool {
    let SettingInput::Number { is_whole, range } = input else { return true };
    let text = text.trim();
    text.parse().is_ok_and(|number: f64| number.is_finite() && range.contains(&number))
        && (!is_whole || text.parse::<i64>().is_ok())
}

fn rule(cx: &ScreenContext<'_>, input: &SettingInput) -> Option<String> {
    let SettingInput::Number { is_whole, range } = input else { return None };
    let number = cx.tr(if *is_whole { "setup-whole-number" } else { "setup-number" });
    let key = match (range.start().is_finite(), range.end().is_finite()) {
        (true, true) => "setup-between",
        (true, false) => "setup-at-least",
        (false, _) => return Some(number),
    };
    let text = Text::key(key).with("number", number);
    Some(cx.text(&text.with("least", range.start()).with("most", range.end())))
}

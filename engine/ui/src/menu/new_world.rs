//! The page on which a new world is set up.

use egui::Ui;
use loam_protocol::{Text, clean_line};

use super::{Page, servers::player_field, setup::SetupPage};
use crate::{
    Command, ContentCommand, GameEntry, GameSetup, Listings, NewWorld, WORLD_NAME_CHARS_MAX,
    context::ScreenContext,
    state::SEED_CHARS_MAX,
    widgets::{Button, EMBER, Field, Panel, button_row, labelled, note, stepper, switch, text_row},
};

/// Luanti's games know no other modes.
const GAME_MODES: [&str; 2] = ["survival", "creative"];

const DIFFICULTIES: [&str; 4] = ["worlds-peaceful", "worlds-easy", "worlds-normal", "worlds-hard"];
const USUAL_DIFFICULTY: usize = 2;

#[derive(Default)]
pub(super) struct NewWorldPage {
    name: String,
    seed: String,
    mode: usize,
    is_flat: bool,
    difficulty: Option<usize>,
    keeps_inventory: bool,
    generator: usize,
    /// `None` for the program's own game.
    game: Option<String>,
    /// What has been chosen for each game, so that stepping through the games loses nothing.
    setups: Vec<GameSetup>,
    setting_up: Option<Box<SetupPage>>,
    shows_more: bool,
}

impl NewWorldPage {
    pub(super) fn new(cx: &ScreenContext<'_>, listings: &Listings<'_>) -> Self {
        let mut names = (1..).map(|number: u32| {
            cx.text(&Text::key("worlds-default-name").with_count("number", number))
        });
        let is_free = |name: &String| listings.worlds.iter().all(|world| world.name != *name);
        let name = names.by_ref().take(listings.worlds.len() + 1).find(is_free).unwrap_or_default();
        Self { name, ..Self::default() }
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        listings: &Listings<'_>,
        is_first_frame: bool,
    ) -> Option<Page> {
        if is_first_frame && listings.content.is_some() {
            cx.send(Command::Content(ContentCommand::Refresh));
        }
        if let Some(page) = &mut self.setting_up {
            if page.show(ui, cx, listings)? {
                self.setups.retain(|it| it.game != page.setup.game);
                self.setups.push(page.setup.clone());
            }
            self.setting_up = None;
            return None;
        }
        let mut is_done = false;
        Panel::new("new world", 420.0).titled(cx.tr("worlds-new")).show(ui, |ui| {
            let name = name_field(ui, cx, &mut self.name, is_first_frame);
            let has_player = player_field(ui, cx, false);
            let name = name.filter(|_| has_player);
            let game = self.show_game(ui, cx, listings.content.map_or(&[], |it| &it.games));
            let is_offered = |mode: &&String| game.is_none() || GAME_MODES.contains(&mode.as_str());
            let modes = Vec::from_iter(listings.modes.iter().filter(is_offered));
            self.mode = if self.mode < modes.len() { self.mode } else { 0 };
            self.show_mode(ui, cx, &modes);
            if game.is_none() {
                self.show_rules(ui, cx);
            }
            if self.shows_more {
                self.show_more(ui, cx, game);
            }
            ui.add_space(4.0);
            let create = cx.button("worlds-create").main().enabled_if(name.is_some());
            let more = cx.button(if self.shows_more { "worlds-less" } else { "worlds-more" });
            let [create, more, cancel] = button_row(ui, [create, more, cx.button("button-cancel")]);
            self.shows_more ^= more;
            is_done = cancel || cx.take_escape();
            if let Some(name) = name.filter(|_| create || cx.take_enter()) {
                cx.send(Command::CreateWorld(NewWorld {
                    name,
                    seed: self.seed.trim().to_owned(),
                    mode: modes.get(self.mode).copied().cloned(),
                    is_flat: self.is_flat && game.is_none(),
                    difficulty: self.difficulty.filter(|_| game.is_none()),
                    keeps_inventory: self.keeps_inventory && game.is_none(),
                    setup: game.map(|game| self.setup_of(game)),
                    generator: game.and_then(|game| game.generators.get(self.generator).cloned()),
                }));
                is_done = true;
            }
        });
        is_done.then_some(Page::WORLDS)
    }

    /// Returns the chosen game, unless that is the program's own.
    fn show_game<'a>(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        games: &'a [GameEntry],
    ) -> Option<&'a GameEntry> {
        if games.is_empty() {
            return None;
        }
        let choices = Vec::from_iter([None].into_iter().chain(games.iter().map(Some)));
        let is_chosen = |game: &Option<&GameEntry>| game.map(|it| &it.name) == self.game.as_ref();
        let mut index = choices.iter().position(is_chosen).unwrap_or(0);
        let shown = choices[index].map_or(cx.tr("worlds-own-game"), |game| game.title.clone());
        let label = cx.tr("content-game");
        if let Some(new) = labelled(ui, &label, |ui| stepper(ui, index, choices.len(), &shown)) {
            (index, self.game, self.generator) = (new, choices[new].map(|it| it.name.clone()), 0);
        }
        // The row is there for every game, so that the arrows stay under the pointer.
        let setup = choices[index].map(|game| self.setup_of(game));
        let count = setup.as_ref().map_or(0, |setup| setup.mods.len());
        let button = Button::new(cx.text(&Text::key("worlds-mods-on").with_count("count", count)));
        let button = button.enabled_if(setup.is_some());
        if labelled(ui, &cx.tr("worlds-mods-and-settings"), |ui| button.show_in(ui)) {
            self.setting_up = setup.map(SetupPage::new);
        }
        if choices[index].is_some_and(|game| game.generators.is_empty()) {
            note(ui, &cx.tr("worlds-no-generator"), EMBER);
        }
        choices[index]
    }

    fn setup_of(&self, game: &GameEntry) -> GameSetup {
        let chosen = self.setups.iter().find(|setup| setup.game == game.name).cloned();
        chosen.unwrap_or_else(|| GameSetup { game: game.name.clone(), ..GameSetup::default() })
    }

    fn show_mode(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>, modes: &[&String]) {
        if let Some(mode) = modes.get(self.mode) {
            let shown = cx.localizer.mode(mode);
            let chosen = labelled(ui, &cx.tr("worlds-mode"), |ui| {
                stepper(ui, self.mode, modes.len(), &shown)
            });
            self.mode = chosen.unwrap_or(self.mode);
        }
    }

    fn show_rules(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>) {
        let index = self.difficulty.unwrap_or(USUAL_DIFFICULTY);
        let shown = cx.tr(DIFFICULTIES[index]);
        let chosen = labelled(ui, &cx.tr("worlds-difficulty"), |ui| {
            stepper(ui, index, DIFFICULTIES.len(), &shown)
        });
        self.difficulty = chosen.or(self.difficulty);
        labelled(ui, &cx.tr("worlds-keep-inventory"), |ui| switch(ui, &mut self.keeps_inventory));
    }

    fn show_more(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>, game: Option<&GameEntry>) {
        let seed =
            Field::new("seed", &mut self.seed, SEED_CHARS_MAX).hint(cx.tr("worlds-seed-hint"));
        text_row(ui, &cx.tr("worlds-seed"), seed);
        let terrain = |ui: &mut Ui, index, count, shown: &str| {
            labelled(ui, &cx.tr("worlds-terrain"), |ui| stepper(ui, index, count, shown))
        };
        match game.map(|game| &game.generators) {
            None => {
                let key = if self.is_flat { "worlds-terrain-flat" } else { "worlds-terrain-hills" };
                self.is_flat ^= terrain(ui, self.is_flat.into(), 2, &cx.tr(key)).is_some();
            }
            Some(generators) => {
                let Some(name) = generators.get(self.generator) else { return };
                let shown = generator_name(cx, name);
                let chosen = terrain(ui, self.generator, generators.len(), &shown);
                self.generator = chosen.unwrap_or(self.generator);
            }
        }
    }
}

fn generator_name(cx: &ScreenContext<'_>, name: &str) -> String {
    cx.tr(match name {
        "v7" => "worlds-generator-hills",
        "valleys" => "worlds-generator-valleys",
        "carpathian" => "worlds-generator-carpathian",
        "flat" => "worlds-terrain-flat",
        "singlenode" => "worlds-generator-singlenode",
        _ => return name.to_owned(),
    })
}

/// Returns the cleaned name, unless that is empty.
pub(super) fn name_field(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    name: &mut String,
    is_first_frame: bool,
) -> Option<String> {
    let field = Field::new("world name", name, WORLD_NAME_CHARS_MAX).focused_if(ui, is_first_frame);
    text_row(ui, &cx.tr("worlds-name"), field);
    Some(clean_line(name, WORLD_NAME_CHARS_MAX)).filter(|name| !name.is_empty())
}

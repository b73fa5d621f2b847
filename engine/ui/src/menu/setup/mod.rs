//! Choosing the mods and settings of a world that has one of Luanti's games.

mod mods;
mod settings;

use egui::Ui;
use loam_protocol::Text;

use self::{mods::ModsTab, settings::SettingsTab};
use crate::{
    GameSetup, Listings,
    context::ScreenContext,
    widgets::{Button, Panel, WIDE, button_row},
};

/// The width of each tab's list.
const LIST_WIDTH: f32 = 380.0;

pub(super) struct SetupPage {
    /// A copy, which counts only once the player is done.
    pub(super) setup: GameSetup,
    shows_settings: bool,
    mods: ModsTab,
    settings: SettingsTab,
}

impl SetupPage {
    pub(super) fn new(setup: GameSetup) -> Box<Self> {
        let (mods, settings) = Default::default();
        Box::new(Self { setup, shows_settings: false, mods, settings })
    }

    /// Returns whether to keep the changes, once that is decided.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        listings: &Listings<'_>,
    ) -> Option<bool> {
        let found = listings.content.and_then(|it| Some((it, it.game(&self.setup.game)?)));
        let Some((content, game)) = found else { return Some(false) };
        let mut answer = None;
        Panel::new("setup", WIDE).titled(game.title.clone()).show(ui, |ui| {
            let mods = Text::key("setup-mods").with_count("count", self.setup.mods.len());
            let tabs = [
                Button::new(cx.text(&mods)).main_if(!self.shows_settings),
                cx.button("settings-title").main_if(self.shows_settings),
            ];
            let [mods, settings] = button_row(ui, tabs);
            self.shows_settings = settings || self.shows_settings && !mods;
            match self.shows_settings {
                true => self.settings.show(ui, cx, content, game, &mut self.setup),
                false => self.mods.show(ui, cx, content, game, &mut self.setup.mods),
            }
            let [done, cancel] =
                button_row(ui, [cx.button("button-done").main(), cx.button("button-cancel")]);
            let done = done || cx.take_enter();
            answer = (done || cancel || cx.take_escape_unless_typing()).then_some(done);
        });
        answer
    }
}

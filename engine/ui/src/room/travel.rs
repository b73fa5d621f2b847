//! Choosing the map to which a room travels.

use egui::Ui;
use loam_client::Lobby;
use loam_protocol::{LobbyRequest, clean_line};

use super::info::MAP_CHARS_MAX;
use crate::{
    context::ScreenContext,
    state::SEED_CHARS_MAX,
    widgets::{EMBER, Field, Panel, STRAW, button_row, labelled, note, stepper, text_row},
};

/// These characters separate a destination from its options.
const SEPARATORS: [char; 3] = ['?', '&', '='];

pub(super) struct TravelDialog {
    map: String,
    mode: String,
    seed: String,
    is_first_frame: bool,
    was_known: bool,
}

impl TravelDialog {
    pub(super) fn new(lobby: &Lobby) -> Self {
        let mode = lobby.room.as_ref().map(|room| room.mode.clone()).unwrap_or_default();
        Self {
            map: String::new(),
            mode,
            seed: String::new(),
            is_first_frame: true,
            was_known: false,
        }
    }

    /// Once the dialog is closed, returns what to ask for, if anything.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        lobby: &Lobby,
    ) -> Option<Option<LobbyRequest>> {
        let mut answer = None;
        Panel::new("journey", 440.0).titled(cx.tr("journey-title")).show(ui, |ui| {
            self.show_fields(ui, cx, lobby);
            let is_valid =
                ![&self.map, &self.mode, &self.seed].iter().any(|text| text.contains(SEPARATORS));
            match is_valid {
                true => note(ui, &cx.tr("journey-about"), STRAW),
                false => note(ui, &cx.tr("journey-bad-signs"), EMBER),
            }
            let can_go = is_valid && !self.map.trim().is_empty();
            let go = cx.button("journey-go").main().enabled_if(can_go);
            let [go, cancel] = button_row(ui, [go, cx.button("button-cancel")]);
            if can_go && (go || cx.take_enter()) {
                answer = Some(Some(LobbyRequest::Travel(self.destination())));
            } else if cancel || cx.take_escape() {
                answer = Some(None);
            }
        });
        answer
    }

    fn show_fields(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>, lobby: &Lobby) {
        let (maps, modes) = (&lobby.choices.maps, &lobby.choices.modes);
        let map = Field::new("map", &mut self.map, MAP_CHARS_MAX).hint(cx.tr("journey-map-hint"));
        text_row(
            ui,
            &cx.tr("rooms-map"),
            map.focused_if(ui, std::mem::take(&mut self.is_first_frame)),
        );
        if !maps.is_empty() {
            let at = maps.iter().position(|map| *map == self.map);
            let shown = at
                .map_or_else(|| cx.tr("rooms-new-map"), |at| clean_line(&maps[at], MAP_CHARS_MAX));
            let step = |ui: &mut Ui| stepper(ui, at.map_or(0, |at| at + 1), maps.len() + 1, &shown);
            if let Some(chosen) = labelled(ui, &cx.tr("journey-known-maps"), step) {
                self.map = chosen.checked_sub(1).map(|at| maps[at].clone()).unwrap_or_default();
            }
        }
        // An empty mode is the map's own, which a map that exists starts with.
        let is_known = maps.iter().any(|map| map.to_lowercase() == self.map.trim().to_lowercase());
        if std::mem::replace(&mut self.was_known, is_known) != is_known {
            self.mode = if is_known { String::new() } else { Self::new(lobby).mode };
        }
        let choices = Vec::from_iter(
            is_known.then_some("").into_iter().chain(modes.iter().map(|mode| &*mode.0)),
        );
        let at = choices.iter().position(|choice| *choice == self.mode).unwrap_or(0);
        let shown = if self.mode.is_empty() {
            cx.tr("journey-own-mode")
        } else {
            cx.localizer.mode(&self.mode)
        };
        let label = cx.tr("worlds-mode");
        if modes.is_empty() {
            // Until the server has named its modes.
            text_row(ui, &label, Field::new("mode", &mut self.mode, MAP_CHARS_MAX));
        } else if let Some(chosen) =
            labelled(ui, &label, |ui| stepper(ui, at, choices.len(), &shown))
        {
            choices[chosen].clone_into(&mut self.mode);
        }
        let seed =
            Field::new("seed", &mut self.seed, SEED_CHARS_MAX).hint(cx.tr("worlds-seed-hint"));
        text_row(ui, &cx.tr("worlds-seed"), seed);
    }

    fn destination(&self) -> String {
        let options = [("mode", self.mode.trim()), ("seed", self.seed.trim())];
        let options = options.iter().filter(|(_, value)| !value.is_empty());
        let options =
            options.zip(['?', '&']).map(|((key, value), sign)| format!("{sign}{key}={value}"));
        self.map.trim().to_owned() + &options.collect::<String>()
    }
}

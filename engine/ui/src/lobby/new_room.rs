//! The page on which a new room is set up.

use egui::Ui;
use loam_client::Lobby;
use loam_protocol::{
    LobbyRequest, PASSWORD_CHARS, Password, ROOM_NAME_CHARS_MAX, RoomSettings, Text, clean_line,
};

use super::show_refusal;
use crate::{
    context::ScreenContext,
    state::SEED_CHARS_MAX,
    widgets::{Field, Panel, button_row, labelled, stepper, switch, text_row},
};

const PLAYER_LIMITS: [u16; 12] = [1, 2, 3, 4, 6, 8, 10, 12, 16, 32, 64, 128];

pub(super) struct NewRoomPage {
    name: String,
    mode: usize,
    /// The map's index among the server's, plus one. 0 is a new map.
    map: usize,
    seed: String,
    players_max: Option<u16>,
    password: String,
    /// `None` until the player has said. Until then, a match allows observers and a persistent
    /// world does not.
    allows_observers: Option<bool>,
}

impl NewRoomPage {
    pub(super) fn new(cx: &ScreenContext<'_>, lobby: &Lobby) -> Self {
        let name = cx.text(&Text::key("rooms-default-name").with("owner", &lobby.name));
        Self {
            name,
            mode: 0,
            map: 0,
            seed: String::new(),
            players_max: None,
            password: String::new(),
            allows_observers: None,
        }
    }

    /// Returns whether the page was closed. It stays open until the room is made.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        lobby: &mut Lobby,
        refusal: Option<&Text>,
        is_first_frame: bool,
    ) -> bool {
        let mut is_done = false;
        Panel::new("new room", 440.0).titled(cx.tr("rooms-new")).show(ui, |ui| {
            let name = Field::new("room name", &mut self.name, ROOM_NAME_CHARS_MAX);
            text_row(ui, &cx.tr("worlds-name"), name.focused_if(ui, is_first_frame));
            self.show_map(ui, cx, lobby);
            self.show_access(ui, cx, lobby);
            show_refusal(ui, cx, refusal);
            let draft = self.to_request(lobby);
            let create = cx.button("worlds-create").main().enabled_if(!draft.name.is_empty());
            let [create, cancel] = button_row(ui, [create, cx.button("button-cancel")]);
            if !draft.name.is_empty() && (create || cx.take_enter()) {
                lobby.ask(LobbyRequest::Create(draft));
            }
            is_done = cancel || cx.take_escape();
        });
        is_done
    }

    fn show_map(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>, lobby: &Lobby) {
        let (modes, maps) = (&lobby.choices.modes, &lobby.choices.maps);
        if let Some((mode, _)) = modes.get(self.mode) {
            let shown = cx.localizer.mode(mode);
            let chosen = labelled(ui, &cx.tr("worlds-mode"), |ui| {
                stepper(ui, self.mode, modes.len(), &shown)
            });
            self.mode = chosen.unwrap_or(self.mode);
        }
        let shown = self
            .map(lobby)
            .map_or_else(|| cx.tr("rooms-new-map"), |map| clean_line(map, SEED_CHARS_MAX));
        let chosen =
            labelled(ui, &cx.tr("rooms-map"), |ui| stepper(ui, self.map, maps.len() + 1, &shown));
        // Only a new map has a seed, but the line stays, so that the stepper does not move.
        match self.map(lobby) {
            Some(_) => labelled(ui, "", |_| {}),
            None => {
                let seed = Field::new("seed", &mut self.seed, SEED_CHARS_MAX)
                    .hint(cx.tr("worlds-seed-hint"));
                text_row(ui, &cx.tr("worlds-seed"), seed);
            }
        }
        self.map = chosen.unwrap_or(self.map);
    }

    fn show_access(&mut self, ui: &mut Ui, cx: &ScreenContext<'_>, lobby: &Lobby) {
        let seats = lobby.choices.modes.get(self.mode).and_then(|(_, seats)| *seats);
        let fewer = PLAYER_LIMITS
            .into_iter()
            .filter(|&limit| seats.is_none_or(|seats| limit < seats.into()));
        let limits: Vec<_> = [None].into_iter().chain(fewer.map(Some)).collect();
        let index = limits.iter().position(|&limit| limit == self.players_max).unwrap_or(0);
        let shown = match limits[index].or(seats.map(u16::from)) {
            Some(count) => cx.text(&Text::key("hud-players").with_count("count", count)),
            None => cx.tr("rooms-no-limit"),
        };
        let chosen =
            labelled(ui, &cx.tr("rooms-limit"), |ui| stepper(ui, index, limits.len(), &shown));
        self.players_max = limits[chosen.unwrap_or(index)];
        let password =
            Field::new("new password", &mut self.password, *PASSWORD_CHARS.end()).secret();
        text_row(ui, &cx.tr("signin-password"), password.hint(cx.tr("rooms-password-hint")));
        let mut is_allowed = self.allows_observers(lobby);
        labelled(ui, &cx.tr("rooms-allow-observers"), |ui| switch(ui, &mut is_allowed));
        if is_allowed != self.allows_observers(lobby) {
            self.allows_observers = Some(is_allowed);
        }
    }

    fn allows_observers(&self, lobby: &Lobby) -> bool {
        let is_match = lobby.choices.modes.get(self.mode).is_some_and(|(_, seats)| seats.is_some());
        self.allows_observers.unwrap_or(is_match)
    }

    fn map<'a>(&self, lobby: &'a Lobby) -> Option<&'a String> {
        lobby.choices.maps.get(self.map.checked_sub(1)?)
    }

    fn to_request(&self, lobby: &Lobby) -> RoomSettings {
        let map = self.map(lobby).cloned();
        RoomSettings {
            name: clean_line(&self.name, ROOM_NAME_CHARS_MAX),
            mode: lobby.choices.modes.get(self.mode).map(|(mode, _)| mode.clone()),
            seed: if map.is_none() { self.seed.trim().to_owned() } else { String::new() },
            map,
            players_max: self.players_max,
            password: Password(self.password.clone()),
            allows_observers: self.allows_observers(lobby),
        }
    }
}

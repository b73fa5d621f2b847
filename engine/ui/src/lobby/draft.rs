//! Describing a new room.

use egui::Ui;
use loam_client::Lobby;
use loam_protocol::{
    LobbyRequest, PASSWORD_CHARS, Password, ROOM_NAME_CHARS_MAX, RoomDraft, Text, clean_line,
};

use super::show_refusal;
use crate::{
    look::{Field, Panel, button_row, labelled, stepper, switch, text_row},
    menu::SEED_CHARS_MAX,
    shell::Shell,
};

const PLAYER_LIMITS: [u16; 12] = [1, 2, 3, 4, 6, 8, 10, 12, 16, 32, 64, 128];

pub(super) struct Draft {
    name: String,
    mode: usize,
    /// One more than its place among the server's maps. 0 is a new one.
    map: usize,
    seed: String,
    players_max: Option<u16>,
    password: String,
    /// `None` until the player has said. A match is then open to them, and a lasting world is not.
    allows_observers: Option<bool>,
}

impl Draft {
    pub(super) fn new(shell: &Shell<'_>, lobby: &Lobby) -> Self {
        let name = shell.text(&Text::key("rooms-default-name").with("owner", &lobby.name));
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

    /// Returns whether it was closed. It stays until the room is made.
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        lobby: &mut Lobby,
        refusal: Option<&Text>,
        is_fresh: bool,
    ) -> bool {
        let mut is_done = false;
        Panel::new("new room", 440.0).titled(shell.say("rooms-new")).show(ui, |ui| {
            let name = Field::new("room name", &mut self.name, ROOM_NAME_CHARS_MAX);
            text_row(ui, &shell.say("worlds-name"), name.focused_if(ui, is_fresh));
            self.show_map(ui, shell, lobby);
            self.show_door(ui, shell, lobby);
            show_refusal(ui, shell, refusal);
            let draft = self.finished(lobby);
            let create = shell.button("worlds-create").main().enabled_if(!draft.name.is_empty());
            let [create, cancel] = button_row(ui, [create, shell.button("button-cancel")]);
            if !draft.name.is_empty() && (create || shell.take_enter()) {
                lobby.ask(LobbyRequest::Create(draft));
            }
            is_done = cancel || shell.take_escape();
        });
        is_done
    }

    fn show_map(&mut self, ui: &mut Ui, shell: &Shell<'_>, lobby: &Lobby) {
        let (modes, maps) = (&lobby.choices.modes, &lobby.choices.maps);
        if let Some((mode, _)) = modes.get(self.mode) {
            let shown = shell.words.mode(mode);
            let chosen = labelled(ui, &shell.say("worlds-mode"), |ui| {
                stepper(ui, self.mode, modes.len(), &shown)
            });
            self.mode = chosen.unwrap_or(self.mode);
        }
        let shown = self
            .map(lobby)
            .map_or_else(|| shell.say("rooms-new-map"), |map| clean_line(map, SEED_CHARS_MAX));
        let chosen = labelled(ui, &shell.say("rooms-map"), |ui| {
            stepper(ui, self.map, maps.len() + 1, &shown)
        });
        // It is not asked for any other, but its line stays, so that the stepper does not move.
        match self.map(lobby) {
            Some(_) => labelled(ui, "", |_| {}),
            None => {
                let seed = Field::new("seed", &mut self.seed, SEED_CHARS_MAX)
                    .hint(shell.say("worlds-seed-hint"));
                text_row(ui, &shell.say("worlds-seed"), seed);
            }
        }
        self.map = chosen.unwrap_or(self.map);
    }

    fn show_door(&mut self, ui: &mut Ui, shell: &Shell<'_>, lobby: &Lobby) {
        let seats = lobby.choices.modes.get(self.mode).and_then(|(_, seats)| *seats);
        let fewer = PLAYER_LIMITS
            .into_iter()
            .filter(|&limit| seats.is_none_or(|seats| limit < seats.into()));
        let limits: Vec<_> = [None].into_iter().chain(fewer.map(Some)).collect();
        let index = limits.iter().position(|&limit| limit == self.players_max).unwrap_or(0);
        let shown = match limits[index].or(seats.map(u16::from)) {
            Some(count) => shell.text(&Text::key("hud-players").with_count("count", count)),
            None => shell.say("rooms-no-limit"),
        };
        let chosen =
            labelled(ui, &shell.say("rooms-limit"), |ui| stepper(ui, index, limits.len(), &shown));
        self.players_max = limits[chosen.unwrap_or(index)];
        let password =
            Field::new("new password", &mut self.password, *PASSWORD_CHARS.end()).secret();
        text_row(
            ui,
            &shell.say("signin-password"),
            password.hint(shell.say("rooms-password-hint")),
        );
        let mut is_allowed = self.allows_observers(lobby);
        labelled(ui, &shell.say("rooms-allow-observers"), |ui| switch(ui, &mut is_allowed));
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

    fn finished(&self, lobby: &Lobby) -> RoomDraft {
        let map = self.map(lobby).cloned();
        RoomDraft {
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

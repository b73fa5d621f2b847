//! One seat as a line of the table. What the player may not change is plain text.

use egui::{Align2, Color32, Sense, Ui, Vec2, vec2};
use loam_client::Lobby;
use loam_protocol::{MatchPhase, Occupant, Seat, SeatChange, Table, Text};

use super::info::{may_move, phase};
use crate::{
    context::ScreenContext,
    localizer::Localizer,
    widgets::{
        BODY, Button, CREAM, GOLD, INPUT_HEIGHT, LEAF, Relief, SMALL, STRAW, TextStyle, WELL,
        bevel, cells, fill, legible, paint_tick, stepper,
    },
};

pub(super) const HEADING_HEIGHT: f32 = 16.0;
/// Team, who sits there, colour, faction and readiness.
const SHARES: [f32; 5] = [112.0, 146.0, 28.0, 140.0, 28.0];

pub(super) struct SeatRow<'a> {
    pub(super) localizer: &'a Localizer,
    pub(super) lobby: &'a Lobby,
    pub(super) table: &'a Table,
    pub(super) at: u8,
    pub(super) seat: &'a Seat,
}

#[derive(Default)]
pub(super) struct SeatInput {
    pub(super) change: Option<SeatChange>,
    pub(super) readiness: Option<bool>,
    pub(super) opens_menu: bool,
    /// A hint about what the pointer is on.
    pub(super) hint: Option<String>,
}

pub(super) fn show_headings(ui: &mut Ui, cx: &ScreenContext<'_>) {
    let keys = ["seats-team", "seats-player", "seats-faction", "seats-ready"];
    // The last is wider than its column, and takes from the one before.
    for (cell, key) in cells(ui, HEADING_HEIGHT, [122.0, 176.0, 128.0, 46.0]).iter().zip(keys) {
        let style = TextStyle::new(SMALL + 1.0, STRAW);
        let middle = cell.max_rect().center();
        style.write(cell.painter(), middle, Align2::CENTER_CENTER, &cx.tr(key));
    }
}

pub(super) fn about_faction(localizer: &Localizer, table: &Table, seat: &Seat) -> String {
    match faction(table, seat) {
        Some(name) => localizer.about_faction(name).unwrap_or_default(),
        None => localizer.tr("seats-random-about"),
    }
}

fn faction<'a>(table: &'a Table, seat: &Seat) -> Option<&'a String> {
    table.lineup.factions.get(usize::from(seat.faction?))
}

impl SeatRow<'_> {
    pub(super) fn show(&self, ui: &mut Ui) -> SeatInput {
        let [mut team, mut occupant, mut colour, mut faction, mut ready] =
            cells(ui, INPUT_HEIGHT, SHARES);
        let mut input = SeatInput::default();
        let is_before_play = phase(self.lobby).is_some_and(MatchPhase::is_before_play);
        let may_change = is_before_play && self.may_edit();
        self.show_team(&mut team, may_change, &mut input);
        self.show_occupant(&mut occupant, &mut input);
        self.show_colour(&mut colour, may_change, &mut input);
        self.show_faction(&mut faction, may_change, &mut input);
        if is_before_play && self.seat.occupant != Occupant::Nobody {
            self.show_readiness(&mut ready, &mut input);
        }
        input
    }

    fn is_own(&self) -> bool {
        self.lobby.seat() == Some(self.at)
    }

    fn may_edit(&self) -> bool {
        self.is_own() || self.lobby.may_manage_room()
    }

    fn show_readiness(&self, cell: &mut Ui, input: &mut SeatInput) {
        let sense = if self.is_own() { Sense::CLICK } else { Sense::hover() };
        let (rect, response) = cell.allocate_exact_size(cell.available_size(), sense);
        let is_ready = self.seat.is_ready || self.seat.occupant == Occupant::Computer;
        let (painter, face) = (cell.painter(), if is_ready { LEAF } else { WELL });
        painter.add(bevel(painter, rect.shrink(4.0), face, Relief::Sunken));
        if is_ready {
            paint_tick(painter, rect.center(), CREAM);
        }
        input.readiness = response.clicked().then_some(!is_ready);
    }

    fn show_team(&self, cell: &mut Ui, may_change: bool, input: &mut SeatInput) {
        let teams = &self.table.lineup.teams;
        let index = usize::from(self.seat.team);
        let Some(team) = teams.get(index) else { return };
        let name = self.localizer.named("team", &team.name);
        if may_change {
            let chosen = stepper(cell, index, teams.len(), &name);
            input.change = chosen.and_then(|team| team.try_into().ok()).map(SeatChange::Team);
        } else {
            label(cell, &name, legible(team.colour));
        }
        let ([red, green, blue], rect) = (team.colour, cell.max_rect().shrink(2.0));
        fill(
            cell.painter(),
            rect.with_max_x(rect.left() + 5.0),
            Color32::from_rgb(red, green, blue),
        );
    }

    fn show_occupant(&self, cell: &mut Ui, input: &mut SeatInput) {
        let localizer = self.localizer;
        let is_empty = self.seat.occupant == Occupant::Nobody;
        let may_take = self.seat.occupant.name().is_none() && may_move(self.lobby);
        if may_take && !self.may_edit() && cell.rect_contains_pointer(cell.max_rect()) {
            input.hint = Some(localizer.tr("seats-take-about"));
        }
        let name = match &self.seat.occupant {
            Occupant::Nobody if self.may_edit() || !may_take => localizer.tr("seats-nobody"),
            Occupant::Nobody => localizer.tr("seats-take"),
            Occupant::Computer => localizer.tr("seats-computer"),
            Occupant::Player(name) => name.to_string(),
            Occupant::Away(name) => localizer.text(&Text::key("seats-away").with("name", name)),
        };
        if !self.may_edit() && !may_take {
            label(cell, &name, CREAM);
        } else if Button::new(name).main_if(self.is_own()).faint_if(is_empty).show_in(cell) {
            match self.may_edit() {
                true => input.opens_menu = true,
                false => input.change = Some(SeatChange::Take),
            }
        }
    }

    fn show_colour(&self, cell: &mut Ui, may_change: bool, input: &mut SeatInput) {
        let Some(swatch) = self.table.lineup.colours.get(usize::from(self.seat.colour)) else {
            return;
        };
        let sense = if may_change { Sense::click() } else { Sense::hover() };
        let (rect, response) = cell.allocate_exact_size(cell.available_size(), sense);
        let [red, green, blue] = swatch.colour;
        let face = Color32::from_rgb(red, green, blue);
        let face =
            if may_change && response.hovered() { face.lerp_to_gamma(GOLD, 0.2) } else { face };
        let (rect, relief) =
            if may_change { (rect, Relief::Raised) } else { (rect.shrink(4.0), Relief::Sunken) };
        cell.painter().add(bevel(cell.painter(), rect, face, relief));
        if response.hovered() {
            let colour = self.localizer.named("colour", &swatch.name);
            input.hint =
                Some(self.localizer.text(&Text::key("seats-colour").with("colour", colour)));
        }
        if response.clicked() {
            input.change = self.next_colour().map(SeatChange::Colour);
        }
    }

    /// Skips the colours of other people, who would lose theirs.
    fn next_colour(&self) -> Option<u8> {
        let count = self.table.lineup.colours.len();
        let now = usize::from(self.seat.colour);
        let is_taken = |colour: u8| {
            self.table
                .seats
                .iter()
                .any(|seat| seat.colour == colour && seat.occupant.name().is_some())
        };
        let mut others = (1..count).filter_map(|step| u8::try_from((now + step) % count).ok());
        others.find(|&colour| !is_taken(colour))
    }

    fn show_faction(&self, cell: &mut Ui, may_change: bool, input: &mut SeatInput) {
        let name = match faction(self.table, self.seat) {
            Some(name) => self.localizer.named("faction", name),
            None => self.localizer.tr("seats-random"),
        };
        if cell.rect_contains_pointer(cell.max_rect()) {
            input.hint = Some(about_faction(self.localizer, self.table, self.seat));
        }
        // A random faction is the first choice.
        let index = self.seat.faction.map_or(0, |faction| usize::from(faction) + 1);
        let count = self.table.lineup.factions.len() + 1;
        if !may_change {
            label(cell, &name, STRAW);
        } else if let Some(chosen) = stepper(cell, index, count, &name) {
            input.change = Some(SeatChange::Faction(
                chosen.checked_sub(1).and_then(|index| index.try_into().ok()),
            ));
        }
    }
}

fn label(cell: &Ui, text: &str, colour: Color32) {
    let rect = cell.max_rect().shrink2(vec2(8.0, 0.0));
    TextStyle::new(BODY, colour).truncated(rect.width()).write(
        cell.painter(),
        rect.center() - Vec2::Y,
        Align2::CENTER_CENTER,
        text,
    );
}

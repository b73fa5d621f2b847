//! Who is in the room, by team.

use egui::{Align2, Color32, Painter, Rect, Vec2, vec2};
use loam_client::{Lobby, Play};
use loam_protocol::{RosterEntry, Swatch, Text};

use crate::{
    hud::standings,
    localizer::Localizer,
    widgets::{BODY, CREAM, GOLD, Relief, SMALL, SOIL, STRAW, TextStyle, bevel, legible},
};

const PERIOD_SECONDS: f64 = 2.0;
/// The rest are counted in the title.
const ROSTER_COLUMNS_MAX: usize = 4;
const ROSTER_ROWS_MAX: usize = 15;
const CELL_HEIGHT: f32 = 20.0;
const CELL_WIDTH_MAX: f32 = 240.0;

#[derive(Default)]
pub(crate) struct Roster {
    asked_at: Option<f64>,
}

impl Roster {
    /// Call in every frame in which the roster shows.
    pub(crate) fn refresh(&mut self, play: &mut Play, now: f64) {
        if self.asked_at.is_none_or(|at| now - at > PERIOD_SECONDS) {
            self.asked_at = Some(now);
            play.ask_roster();
        }
    }
}

pub(super) enum RosterLine<'a> {
    Team(&'a Swatch),
    Observers,
    Person(&'a RosterEntry),
}

impl RosterLine<'_> {
    pub(super) fn entry(&self) -> Option<&RosterEntry> {
        if let Self::Person(entry) = self { Some(entry) } else { None }
    }

    /// The text on the line's left and on its right.
    pub(super) fn parts(&self, localizer: &Localizer, lobby: &Lobby) -> [(String, Color32); 2] {
        let heading = |text: String, colour| [(text, colour), (String::new(), colour)];
        let entry = match self {
            Self::Team(team) => {
                return heading(localizer.named("team", &team.name), legible(team.colour));
            }
            Self::Observers => return heading(localizer.tr("people-observers"), STRAW),
            Self::Person(entry) => entry,
        };
        let shown = entry.title.shown_name(&entry.name);
        let name =
            match lobby.room.as_ref().and_then(|room| room.owner.as_ref()) == Some(&entry.name) {
                true => localizer.text(&Text::key("people-owner").with("name", shown)),
                false => shown.to_string(),
            };
        let link = entry
            .latency_ms
            .map_or_else(|| localizer.tr("seats-computer"), |ms| localizer.latency(ms));
        let usual = if entry.name == lobby.name { GOLD } else { CREAM };
        [
            (format!("  {}", entry.title.before(&name)), entry.title.colour.map_or(usual, legible)),
            (link, STRAW),
        ]
    }
}

/// Players without a team, then each team and the observers under a heading. People come before
/// computers.
pub(super) fn lines<'a>(play: &'a Play, lobby: &'a Lobby) -> Vec<RosterLine<'a>> {
    let group =
        |entry: &RosterEntry| (entry.is_observer, entry.team.filter(|_| !entry.is_observer));
    let mut entries: Vec<_> = play.screen().roster.iter().collect();
    entries.sort_by_key(|entry| (group(entry), entry.latency_ms.is_none()));
    let mut lines = Vec::new();
    for members in entries.chunk_by(|a, b| group(a) == group(b)) {
        let (are_observers, team) = group(members[0]);
        let team = team.and_then(|team| lobby.table.as_ref()?.lineup.teams.get(usize::from(team)));
        lines.extend(team.map(RosterLine::Team).or(are_observers.then_some(RosterLine::Observers)));
        lines.extend(members.iter().map(|entry| RosterLine::Person(entry)));
    }
    lines
}

pub(crate) fn paint_roster(painter: &Painter, localizer: &Localizer, play: &Play, lobby: &Lobby) {
    // The server has not answered yet.
    if play.screen().roster.is_empty() {
        return;
    }
    let (lines, screen) = (lines(play, lobby), painter.ctx().content_rect());
    let shown = lines.len().min(ROSTER_COLUMNS_MAX * ROSTER_ROWS_MAX);
    let columns = shown.div_ceil(ROSTER_ROWS_MAX).max(1);
    let rows = shown.div_ceil(columns);
    let scores = standings::of(play).filter(|_| columns == 1);
    let scores_width = scores.map_or(0, standings::columns) as f32 * standings::COLUMN_WIDTH;
    let cell = vec2(
        ((screen.width() - 40.0) / columns as f32).min(CELL_WIDTH_MAX + scores_width),
        CELL_HEIGHT,
    );
    let size = vec2(columns as f32, rows as f32) * cell + vec2(20.0, 46.0);
    let panel = Align2::CENTER_TOP.anchor_size(screen.center_top() + vec2(0.0, 12.0), size);
    painter.add(bevel(painter, panel, SOIL, Relief::Raised));
    let title =
        localizer.text(&Text::key("hud-players").with_count("count", play.screen().roster.len()));
    TextStyle::new(BODY, GOLD).bold().write(
        painter,
        panel.center_top() + 10.0 * Vec2::Y,
        Align2::CENTER_TOP,
        &title,
    );
    for (index, line) in lines.iter().take(shown).enumerate() {
        let place = vec2((index / rows) as f32, (index % rows) as f32) * cell;
        let rect =
            Rect::from_min_size(panel.min + vec2(10.0, 34.0) + place, cell).shrink2(vec2(4.0, 0.0));
        let rect = rect.with_max_x(rect.right() - scores_width);
        if let Some(scores) = scores {
            let row = line
                .entry()
                .and_then(|entry| scores.rows.iter().find(|it| it.name == entry.name.as_str()));
            let cells = match line {
                RosterLine::Team(_) => scores.columns.iter().map(|it| localizer.text(it)).collect(),
                _ => Vec::from_iter(row.iter().flat_map(|it| &it.numbers).map(i32::to_string)),
            };
            let style = if row.is_some() { TextStyle::BODY } else { TextStyle::new(SMALL, STRAW) };
            standings::paint_cells(painter, rect.right_center(), style, cells.into_iter());
        }
        let [(left, left_colour), (right, right_colour)] = line.parts(localizer, lobby);
        let taken = TextStyle::new(SMALL, right_colour).write(
            painter,
            rect.right_center(),
            Align2::RIGHT_CENTER,
            &right,
        );
        let style = TextStyle::new(BODY, left_colour).truncated(rect.width() - taken.width() - 6.0);
        let style = if line.entry().is_none() { style.bold() } else { style };
        style.write(painter, rect.left_center(), Align2::LEFT_CENTER, &left);
    }
}

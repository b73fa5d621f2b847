//! The score, the clock, the flags' whereabouts, what to do next, and the table of results.

use std::{cmp::Reverse, collections::BTreeMap};

use glam::{DVec3, Vec2};
use loam_protocol::{BarValue, EntityId, HudElement, HudKind, Standing, Standings, Text};
use loam_sim::{Audience, World};

use super::{
    announcements::banner,
    field::Field,
    flags::FlagState,
    rounds::{Match, Stage, captures_needed, wins_needed},
    teams::Team,
};
use crate::{
    items::armour,
    util::{
        SECOND,
        hud::{PLAIN_COLOUR, Shown, bar, breath_bar, health_bar, hotbar, send_changes},
    },
};

const REFRESH_TICKS: u64 = 2;
const URGENT_COLOUR: [u8; 3] = [255, 214, 92];
/// The clock turns to that colour for the last so many seconds.
const URGENT_SECONDS: u64 = 30;

/// What has been sent, so that only changes are.
#[derive(Default)]
pub(super) struct Screens {
    common: Shown,
    recorded: Shown,
    own: BTreeMap<EntityId, Shown>,
}

impl Screens {
    pub(super) fn refresh(&mut self, world: &mut World, field: &Field, state: &Match) {
        if !world.game_time().is_multiple_of(REFRESH_TICKS) {
            return;
        }
        let common = Shown::from_iter(score(world, state).into_iter().chain(results(state)));
        send_changes(world, Audience::Everyone, &mut self.common, common);
        let neutral = Shown::from_iter(waypoints(world, field, state, None));
        send_changes(world, Audience::Recording, &mut self.recorded, neutral);

        self.own.retain(|&id, _| world.player(id).is_some());
        let people = world.players().filter(|(_, player)| !player.role().is_computer());
        for (id, team) in people.map(|(id, it)| (id, Team::of(it))).collect::<Vec<_>>() {
            let viewer = team.map(|team| (id, team));
            let mut due = Shown::from_iter(waypoints(world, field, state, viewer));
            due.extend(team.and_then(|team| own(world, state, id, team)).into_iter().flatten());
            send_changes(world, Audience::Player(id), self.own.entry(id).or_default(), due);
        }
    }
}

type Named = (String, HudElement);

fn at_top(name: &str, offset: [f32; 2], kind: HudKind) -> Named {
    (name.to_owned(), HudElement::new([0.5, 0.0], offset, kind))
}

fn words(text: Text, size: f32, colour: [u8; 3]) -> HudKind {
    HudKind::Text { text, size, colour }
}

fn score(world: &World, state: &Match) -> Vec<Named> {
    if state.stage == Stage::Seating {
        return Vec::new();
    }
    let seconds = state.ticks_left(world).unwrap_or(0).div_ceil(SECOND);
    let is_urgent =
        state.stage == Stage::Overtime || state.stage.is_open() && seconds <= URGENT_SECONDS;
    let clock = Text::plain(format!("{}:{:02}", seconds / 60, seconds % 60));
    let round = Text::key("ctf-round").with("round", state.round);
    let round = round.with("captures", captures_needed(world));
    let mut all = vec![
        at_top(
            "clock",
            [0.0, 26.0],
            words(clock, 22.0, if is_urgent { URGENT_COLOUR } else { PLAIN_COLOUR }),
        ),
        at_top("round", [0.0, 56.0], words(round, 12.0, PLAIN_COLOUR)),
    ];
    for (team, side) in Team::BOTH.into_iter().zip([-1.0, 1.0]) {
        let name = team.name();
        let icon = match state.flags[team].state {
            FlagState::Home => "home",
            FlagState::Carried(_) => "taken",
            FlagState::Lying { .. } => "lying",
        };
        let flag =
            HudKind::Image { texture: format!("{name}_{icon}.png"), size: Vec2::splat(32.0) };
        let wins = HudKind::Bar {
            value: BarValue::Fixed(2 * state.wins[team] as u16),
            icons: wins_needed(world) as u8,
            full: format!("{name}_star.png"),
            empty: "star_empty.png".to_owned(),
        };
        let captures =
            words(Text::plain(format!(" {} ", state.captures[team])), 23.0, team.colour());
        let beside = 84.0 + 9.0 * wins_needed(world) as f32;
        all.extend([
            at_top(&format!("captures_{name}"), [side * 56.0, 26.0], captures),
            at_top(&format!("flag_{name}"), [side * 100.0, 26.0], flag),
            at_top(&format!("wins_{name}"), [side * beside, 56.0], wins),
        ]);
    }
    all
}

/// The table shows by itself between rounds. The best are first.
fn results(state: &Match) -> Vec<Named> {
    let verdict = match state.stage {
        Stage::Pause(winner) | Stage::Over(winner) => {
            Some(("verdict".to_owned(), banner(state.verdict(), winner)))
        }
        _ => None,
    };
    let mut scores = Vec::from_iter(state.scores.values());
    scores.sort_by_key(|it| Reverse(5 * it.captures + 2 * it.returns + it.kills));
    let rows = scores.into_iter().map(|it| Standing {
        name: it.name.to_string(),
        colour: it.team.colour(),
        numbers: [it.captures, it.returns, it.kills, it.deaths].map(u32::cast_signed).into(),
    });
    let columns =
        ["captures", "returns", "kills", "deaths"].map(|it| Text::key(format!("ctf-column-{it}")));
    let table =
        Standings { columns: columns.into(), rows: rows.collect(), is_shown: verdict.is_some() };
    // A hidden table must not push the waypoints down.
    let offset = [0.0, if table.is_shown { 184.0 } else { 0.0 }];
    verdict.into_iter().chain([at_top("standings", offset, HudKind::Standings(table))]).collect()
}

fn waypoints(
    world: &World,
    field: &Field,
    state: &Match,
    viewer: Option<(EntityId, Team)>,
) -> Vec<Named> {
    let marker = |name: String, point: DVec3, text, team: Team| {
        // Rounded, so that a flag at rest sends nothing.
        let position = ((point + DVec3::Y * 3.2) * 8.0).round() / 8.0;
        let kind = HudKind::Waypoint { position, text, colour: team.colour() };
        (name, HudElement::new([0.0; 2], [0.0; 2], kind))
    };
    let of_flag = |team: Team| {
        let flag = state.flags[team];
        let name = format!("waypoint_{}", team.name());
        let is_own = viewer.map(|(_, side)| side == team);
        let text = match (flag.state, is_own) {
            (FlagState::Carried(carrier), _) if viewer.is_some_and(|(id, _)| id == carrier) => {
                let home = field.bases[team.other()].stand();
                return Some(marker(name, home, Text::key("ctf-mark-capture"), team.other()));
            }
            (FlagState::Home, Some(true))
                if viewer.is_some_and(|(id, _)| state.flags[team.other()].is_carried_by(id)) =>
            {
                return None;
            }
            (FlagState::Home, Some(true)) => Text::key("ctf-mark-defend"),
            (FlagState::Home, Some(false)) => Text::key("ctf-mark-take"),
            (FlagState::Carried(_), Some(true)) => Text::key("ctf-mark-chase"),
            (FlagState::Carried(_), Some(false)) => Text::key("ctf-mark-escort"),
            (FlagState::Lying { until }, Some(is_own)) => {
                let key = if is_own { "ctf-mark-return" } else { "ctf-mark-pick-up" };
                Text::key(key)
                    .with("seconds", until.saturating_sub(world.game_time()).div_ceil(SECOND))
            }
            (_, None) => Text::key("ctf-mark-flag").with_arg("team", team.word()),
        };
        Some(marker(name, flag.position, text, team))
    };
    let is_shown = !matches!(state.stage, Stage::Pause(_) | Stage::Over(_));
    Team::BOTH.into_iter().filter(|_| is_shown).filter_map(of_flag).collect()
}

fn own(world: &World, state: &Match, id: EntityId, team: Team) -> Option<Vec<Named>> {
    let armour = armour::points(world, world.player(id)?) as u16;
    let mut all = vec![
        ("hotbar".to_owned(), hotbar()),
        ("health".to_owned(), health_bar()),
        ("breath".to_owned(), breath_bar()),
        ("armour".to_owned(), bar([106.0, -68.0], BarValue::Fixed(armour), "armour")),
    ];
    let carries = state.flags[team.other()].is_carried_by(id);
    let is_stolen = state.flags[team].state != FlagState::Home;
    let (key, colour) = match (state.stage, state.fighters.get(&id)?.returns_at) {
        (Stage::Seating | Stage::Pause(_) | Stage::Over(_), _) => return Some(all),
        (_, Some(due)) => {
            let seconds = due.saturating_sub(world.game_time()).div_ceil(SECOND);
            let text = Text::key("ctf-task-wait").with("seconds", seconds);
            all.push(at_top("task", [0.0, 100.0], words(text, 24.0, PLAIN_COLOUR)));
            return Some(all);
        }
        (Stage::Building, _) => ("ctf-task-build", PLAIN_COLOUR),
        (Stage::Playing, _) if carries && is_stolen => ("ctf-task-hold", URGENT_COLOUR),
        _ if carries => ("ctf-task-carry", URGENT_COLOUR),
        _ if is_stolen => ("ctf-task-recover", URGENT_COLOUR),
        _ if state.flags[team.other()].state != FlagState::Home => ("ctf-task-help", PLAIN_COLOUR),
        _ => ("ctf-task-take", PLAIN_COLOUR),
    };
    let text =
        Text::key(key).with_arg("team", team.word()).with_arg("flag", team.other().flag_word());
    all.push(at_top("task", [0.0, 86.0], words(text, 14.0, colour)));
    Some(all)
}

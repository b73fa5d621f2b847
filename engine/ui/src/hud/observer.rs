//! What an observer is told: whom they follow, how the match stands, and which keys do what.

use egui::{Align2, Painter, Vec2, vec2};
use loam_client::Play;
use loam_protocol::{MatchPhase, Text, clean_line};

use super::builtin::paint_keys;
use crate::{
    Control, InGame,
    context::ScreenContext,
    localizer::Localizer,
    room::{phase, phase_text},
    widgets::{BODY, CREAM, GOLD, TextStyle},
};

/// The status line's offset from the middle of the bottom edge: where the hotbar would be, or over
/// the end of a replay's bar.
const LIVE_PLACE: (Vec2, Align2) = (vec2(0.0, -20.0), Align2::CENTER_BOTTOM);
const REPLAY_PLACE: (Vec2, Align2) = (vec2(334.0, -68.0), Align2::RIGHT_BOTTOM);
/// The countdown's offset from the top edge: below a score, and above the middle, where a result is
/// likely to stand.
const COUNTDOWN_DROP: f32 = 116.0;
const NAME_CHARS_MAX: usize = 40;

/// Players see a match's countdowns too.
pub(crate) fn paint_status(painter: &Painter, localizer: &Localizer, view: &InGame<'_>) {
    let phase = view.source.lobby().and_then(phase);
    if let Some(phase @ (MatchPhase::Starting(_) | MatchPhase::Over(_))) = phase {
        let countdown = localizer.text(&phase_text(phase));
        let at = painter.ctx().content_rect().center_top() + vec2(0.0, COUNTDOWN_DROP);
        TextStyle::new(BODY, GOLD).write_on_strip(painter, at, Align2::CENTER_CENTER, &countdown);
    }
    let status = match followed(view.play) {
        _ if !view.play.is_observer() => return,
        Some(name) => Text::key("watch-following").with("name", name),
        None if phase == Some(MatchPhase::Seating) => phase_text(MatchPhase::Seating),
        None => Text::key("watch-flying"),
    };
    let (offset, anchor) = if view.source.lobby().is_some() { LIVE_PLACE } else { REPLAY_PLACE };
    let at = painter.ctx().content_rect().center_bottom() + offset;
    TextStyle::new(BODY, CREAM).write_on_strip(painter, at, anchor, &localizer.text(&status));
}

fn followed(play: &Play) -> Option<String> {
    let id = play.following()?;
    let entity = play.entities().find(|(other, _)| *other == id);
    let name = entity.and_then(|(_, entity)| entity.appearance.name_tag.as_deref());
    Some(clean_line(name.unwrap_or("…"), NAME_CHARS_MAX))
}

/// A replay's own keys show until they have been used, and the rest stay.
pub(crate) fn paint_hints(painter: &Painter, cx: &ScreenContext<'_>, view: &InGame<'_>) {
    let lobby = view.source.lobby();
    let is_following = view.play.following().is_some();
    let has_players = !lobby.and_then(phase).is_some_and(MatchPhase::is_before_play);
    let is_unused = |control| lobby.is_none() && !cx.settings.controls_used.contains(&control);
    let hints: [(bool, &[Control], &str); 9] = [
        (lobby.is_some_and(|lobby| lobby.table.is_some()), &[Control::Inventory], "seats-title"),
        (lobby.is_some_and(|lobby| lobby.table.is_none()), &[Control::Inventory], "pause-room"),
        (lobby.is_none(), &[Control::Inventory], "watch-use-bar"),
        (has_players, &[Control::Dig], if is_following { "watch-next" } else { "watch-follow" }),
        (is_following, &[Control::Place], "watch-previous"),
        (is_following, &[Control::Forward], "watch-let-go"),
        (is_unused(Control::ReplayPause), &[Control::ReplayPause], "replays-pause"),
        (
            is_unused(Control::ReplayForward),
            &[Control::ReplayBack, Control::ReplayForward],
            "watch-skip",
        ),
        (
            is_unused(Control::ReplayFaster),
            &[Control::ReplaySlower, Control::ReplayFaster],
            "watch-speed",
        ),
    ];
    let key = |&control: &Control| cx.localizer.first_key(&cx.settings.keys, control);
    let lines =
        hints.into_iter().filter(|(is_shown, ..)| *is_shown).filter_map(|(_, controls, label)| {
            Some((controls.iter().map(key).collect::<Option<_>>()?, cx.tr(label)))
        });
    paint_keys(painter, lines);
}

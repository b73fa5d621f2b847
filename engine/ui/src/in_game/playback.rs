//! The bar that plays, pauses, speeds up and seeks in a replay, and the keys for it.

use std::time::Duration;

use egui::{Align2, Rect, Sense, Ui, pos2, vec2};
use loam_protocol::Text;

use crate::{
    Command, Control, Playback, PlaybackCommand,
    context::ScreenContext,
    widgets::{
        CREAM, GOLD, INPUT_HEIGHT, LEAF, Panel, Relief, SMALL, TextStyle, WELL, WOOD, bevel, cells,
        fill, stepper,
    },
};

const SPEEDS: [f32; 8] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
const SKIP: Duration = Duration::from_secs(10);
const WIDTH: f32 = 640.0;
/// The offset from the middle of the bottom edge to the panel's corner.
const CORNER: egui::Vec2 = vec2(-WIDTH / 2.0 - 14.0, -64.0);

#[derive(Default)]
pub(super) struct PlaybackBar {
    /// The keys pressed since the last frame.
    keys: Vec<Control>,
    /// Where the handle is being held. Seeking is costly, so it waits for the release.
    dragged_to: Option<Duration>,
}

impl PlaybackBar {
    pub(super) fn handle_key(&mut self, control: Control) {
        self.keys.push(control);
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        mut playback: Playback,
        is_shown: bool,
    ) {
        if is_shown {
            let corner = ui.ctx().content_rect().center_bottom() + CORNER;
            let panel = Panel::new("playback", WIDTH).placed(Some(corner), 0.0);
            panel.show(ui, |ui| self.show_widgets(ui, cx, playback));
        }
        for control in self.keys.drain(..) {
            control_playback(cx, &mut playback, control);
        }
    }

    fn show_widgets(&mut self, ui: &mut Ui, cx: &mut ScreenContext<'_>, playback: Playback) {
        let [mut pause, mut speed, mut track, clock] =
            cells(ui, INPUT_HEIGHT, [84.0, 110.0, 320.0, 108.0]);
        let key = match playback.is_paused {
            _ if playback.position >= playback.length => "replays-again",
            true => "replays-play",
            false => "replays-pause",
        };
        if cx.button(key).main().show_in(&mut pause) {
            self.keys.push(Control::ReplayPause);
        }
        let shown = cx.text(&Text::key("replays-speed").with("factor", playback.speed));
        if let Some(index) = stepper(&mut speed, speed_index(playback), SPEEDS.len(), &shown) {
            cx.send(Command::Playback(PlaybackCommand::Speed(SPEEDS[index])));
        }
        if let Some(position) = self.show_track(&mut track, playback) {
            cx.send(Command::Playback(PlaybackCommand::Seek(position)));
        }
        let time = format!(
            "{} / {}",
            clock_time(self.dragged_to.unwrap_or(playback.position)),
            clock_time(playback.length)
        );
        TextStyle::new(SMALL + 1.0, CREAM).write(
            clock.painter(),
            clock.max_rect().center(),
            Align2::CENTER_CENTER,
            &time,
        );
    }

    /// Returns where the handle was let go.
    fn show_track(&mut self, cell: &mut Ui, playback: Playback) -> Option<Duration> {
        let (rect, response) =
            cell.allocate_exact_size(cell.available_size(), Sense::click_and_drag());
        let groove = rect.shrink2(vec2(0.0, 5.0));
        let track = rect.shrink2(vec2(7.0, 0.0));
        let share_at = |x: f32| ((x - track.left()) / track.width()).clamp(0.0, 1.0);
        let held =
            response.interact_pointer_pos().map(|at| playback.length.mul_f32(share_at(at.x)));
        let position = held.unwrap_or(playback.position);
        let x = track.left()
            + track.width() * (position.as_secs_f32() / playback.length.as_secs_f32()).min(1.0);
        let painter = cell.painter();
        painter.add(bevel(painter, groove, WELL, Relief::Sunken));
        fill(painter, groove.shrink(3.0).with_max_x(x), LEAF);
        let handle = Rect::from_center_size(pos2(x, rect.center().y), vec2(14.0, rect.height()));
        let face = WOOD.lerp_to_gamma(GOLD, if response.hovered() { 0.6 } else { 0.3 });
        painter.add(bevel(painter, handle, face, Relief::Raised));
        let last = std::mem::replace(&mut self.dragged_to, held);
        held.or(last).filter(|_| response.clicked() || response.drag_stopped())
    }
}

/// Keeps `playback` up to date, since several keys may come in one frame.
fn control_playback(cx: &mut ScreenContext<'_>, playback: &mut Playback, control: Control) {
    let (before, index) = (*playback, speed_index(*playback));
    match control {
        Control::ReplayPause if playback.position >= playback.length => {
            (playback.position, playback.is_paused) = (Duration::ZERO, false)
        }
        Control::ReplayPause => playback.is_paused ^= true,
        Control::ReplayBack => playback.position = playback.position.saturating_sub(SKIP),
        Control::ReplayForward => {
            playback.position = playback.position.saturating_add(SKIP).min(playback.length)
        }
        Control::ReplaySlower => playback.speed = SPEEDS[index.saturating_sub(1)],
        Control::ReplayFaster => playback.speed = SPEEDS[(index + 1).min(SPEEDS.len() - 1)],
        _ => {}
    }
    let changes = [
        (playback.position != before.position).then_some(PlaybackCommand::Seek(playback.position)),
        (playback.is_paused != before.is_paused)
            .then_some(PlaybackCommand::Pause(playback.is_paused)),
        (playback.speed != before.speed).then_some(PlaybackCommand::Speed(playback.speed)),
    ];
    for change in changes.into_iter().flatten() {
        cx.send(Command::Playback(change));
    }
}

fn speed_index(playback: Playback) -> usize {
    SPEEDS.iter().rposition(|&speed| speed <= playback.speed).unwrap_or(0)
}

fn clock_time(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}

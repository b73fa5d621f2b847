//! The lines that have been said.

use std::collections::VecDeque;

use egui::{Align2, Color32, Painter, Rect, Ui, pos2, vec2};
use loam_protocol::{ChatKind, Text};

use crate::{
    localizer::Localizer,
    widgets::{
        CREAM, EMBER, GOLD, HEATHER, Relief, SKY, SMALL, SMOKE, TextStyle, WELL, bevel, fill,
    },
};

/// Past this the oldest is forgotten.
const LINES_MAX: usize = 300;
const RECENT_SECONDS: f64 = 10.0;
const WIDTH: f32 = 460.0;
pub(super) const SIZE: f32 = 16.0;
pub(super) const MARGIN: f32 = 8.0;
/// The log, and the line under it, stay above the hotbar and the bars over it.
pub(super) const LOG_LIFT: f32 = 110.0;

#[derive(Default)]
pub(crate) struct Log {
    /// Lines, the newest first, each with the time at which it came.
    lines: VecDeque<(ChatKind, Text, f64)>,
    /// How many of the newest lines have been scrolled past.
    pub(super) scrolled: f32,
}

impl Log {
    pub(crate) fn add(&mut self, kind: ChatKind, text: Text, now: f64) {
        self.lines.push_front((kind, text, now));
        self.lines.truncate(LINES_MAX);
    }

    pub(crate) fn paint_recent(&self, painter: &Painter, localizer: &Localizer) {
        let now = painter.ctx().time();
        let opacity = |at: f64| (at + RECENT_SECONDS - now).min(1.0) as f32;
        let recent = self.lines.iter().map(|(kind, text, at)| (*kind, text, opacity(*at)));
        paint_strips(painter, localizer, recent.take_while(|(.., opacity)| *opacity > 0.0), 0.35);
    }

    /// The latest recent error, for a panel that covers the log.
    pub(crate) fn recent_error(&self, now: f64) -> Option<&Text> {
        let mut recent = self.lines.iter().take_while(|(.., at)| now - at < RECENT_SECONDS);
        recent.find(|(kind, ..)| *kind == ChatKind::Error).map(|(_, text, _)| text)
    }

    pub(super) fn show_over_world(&mut self, ui: &Ui, localizer: &Localizer) {
        self.scroll(ui, self.lines.len());
        let lines = self.lines.iter().skip(self.scrolled as usize);
        paint_strips(
            ui.painter(),
            localizer,
            lines.map(|(kind, text, _)| (*kind, text, 1.0)),
            0.65,
        );
    }

    pub(super) fn show_in_box(
        &mut self,
        ui: &Ui,
        localizer: &Localizer,
        rect: Rect,
        shows_notices: bool,
    ) {
        let is_shown = |kind: ChatKind| shows_notices || kind != ChatKind::Notice;
        if ui.rect_contains_pointer(rect) {
            self.scroll(ui, self.lines.iter().filter(|(kind, ..)| is_shown(*kind)).count());
        }
        ui.painter().add(bevel(ui.painter(), rect, WELL, Relief::Sunken));
        let inside = rect.shrink2(vec2(8.0, 4.0));
        let painter = ui.painter().with_clip_rect(rect.shrink(3.0));
        let mut foot = inside.left_bottom();
        let lines = self.lines.iter().filter(|(kind, ..)| is_shown(*kind));
        for (kind, text, _) in lines.skip(self.scrolled as usize) {
            let style = TextStyle::new(SMALL + 1.0, colour(*kind)).wrapped(inside.width());
            foot.y = style.write(&painter, foot, Align2::LEFT_BOTTOM, &localizer.spans(text)).top()
                - 1.0;
            if foot.y < inside.top() {
                break;
            }
        }
    }

    fn scroll(&mut self, ui: &Ui, lines: usize) {
        let wheel = ui.ctx().input(|input| input.smooth_scroll_delta.y) / SIZE;
        self.scrolled = (self.scrolled + wheel).clamp(0.0, lines.saturating_sub(1) as f32);
    }
}

fn colour(kind: ChatKind) -> Color32 {
    match kind {
        ChatKind::Speech => CREAM,
        ChatKind::Notice => GOLD,
        ChatKind::Error => EMBER,
        ChatKind::Whisper => HEATHER,
        ChatKind::Aside => SKY,
    }
}

/// Paints from the newest line upwards, over at most `share` of the window's height.
fn paint_strips<'a>(
    painter: &Painter,
    localizer: &Localizer,
    lines: impl Iterator<Item = (ChatKind, &'a Text, f32)>,
    share: f32,
) {
    let screen = painter.ctx().content_rect();
    let mut foot = screen.bottom() - LOG_LIFT;
    let top = foot - screen.height() * share;
    for (kind, text, opacity) in lines {
        let style = TextStyle::new(SIZE, colour(kind).gamma_multiply(opacity)).wrapped(WIDTH);
        let text = localizer.spans(text);
        let size = style.lay_out(painter, &text).size() + vec2(12.0, 2.0);
        let strip = Align2::LEFT_BOTTOM.anchor_size(pos2(MARGIN, foot), size);
        fill(painter, strip, SMOKE.gamma_multiply(opacity));
        style.write(painter, strip.min + vec2(6.0, 1.0), Align2::LEFT_TOP, &text);
        foot = strip.top();
        if foot - SIZE < top {
            break;
        }
    }
}

//! The chat: its log, and the line being typed with its history and completions.

use std::collections::VecDeque;

use egui::{
    Align2, Color32, EventFilter, Frame, Id, Key, Painter, Pos2, Rect, TextEdit, Ui, pos2,
    text::{CCursor, CCursorRange},
    vec2,
};
use loam_client::Play;
use loam_protocol::{CHAT_CHARS_MAX, ChatKind, Completions, Text};

use crate::{
    look::{CREAM, EMBER, GOLD, Ink, ROW, Relief, SMOKE, STRAW, WELL, bevel, fill},
    shell::Shell,
    words::Words,
};

/// Past these the oldest is forgotten.
const LINES_MAX: usize = 300;
const HISTORY_MAX: usize = 100;
const RECENT_SECONDS: f64 = 10.0;
const OPTIONS_SHOWN: usize = 8;
const USAGES_SHOWN: usize = 5;
const SIZE: f32 = 15.0;
const MARGIN: f32 = 8.0;
const WIDTH: f32 = 460.0;
const LINE_WIDTH: f32 = 620.0;
/// The log, and the line under it, stay above the hotbar and the bars over it.
const LOG_LIFT: f32 = 110.0;

#[derive(Default)]
pub(super) struct Chat {
    /// The newest first, each with when it came.
    lines: VecDeque<(ChatKind, Text, f64)>,
    /// How many of the newest lines have been scrolled past.
    scrolled: f32,
    typed: String,
    /// What the player has sent, the newest first.
    history: VecDeque<String>,
    /// While the history is being browsed: where, and what had been typed before.
    recalled: Option<(usize, String)>,
    /// The line that the server was last asked to complete.
    asked: String,
    /// The option that Tab has put in.
    option: Option<usize>,
    /// Tab was pressed before the server's answer came.
    is_tab_due: bool,
    is_caret_due_at_end: bool,
}

impl Chat {
    pub(super) fn add(&mut self, kind: ChatKind, text: Text, now: f64) {
        self.lines.push_front((kind, text, now));
        self.lines.truncate(LINES_MAX);
    }

    pub(super) fn open(&mut self, start: &str) {
        let (lines, history) = (std::mem::take(&mut self.lines), std::mem::take(&mut self.history));
        *self = Self {
            lines,
            history,
            typed: start.to_owned(),
            is_caret_due_at_end: true,
            ..Self::default()
        };
    }

    pub(super) fn paint_recent(&self, painter: &Painter, words: &Words) {
        let now = painter.ctx().time();
        let opacity = |at: f64| (at + RECENT_SECONDS - now).min(1.0) as f32;
        let recent = self.lines.iter().map(|(kind, text, at)| (*kind, text, opacity(*at)));
        paint_log(painter, words, recent.take_while(|(.., opacity)| *opacity > 0.0), 0.35);
    }

    /// Returns whether it was closed.
    pub(super) fn show_open(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        play: &mut Play,
    ) -> bool {
        let wheel = ui.ctx().input(|input| input.smooth_scroll_delta.y) / SIZE;
        self.scrolled =
            (self.scrolled + wheel).clamp(0.0, self.lines.len().saturating_sub(1) as f32);
        let lines = self
            .lines
            .iter()
            .skip(self.scrolled as usize)
            .map(|(kind, text, _)| (*kind, text, 1.0));
        paint_log(ui.painter(), shell.words, lines, 0.65);

        let screen = ui.ctx().content_rect();
        let size = vec2((screen.width() - 2.0 * MARGIN).min(LINE_WIDTH), ROW);
        let line = Rect::from_min_size(pos2(MARGIN, screen.bottom() - LOG_LIFT + 2.0), size);
        self.edit(ui, line, shell.say("chat-hint"));
        self.browse_history(ui);
        self.complete(ui, play);
        if play.screen().completions.line == self.asked && self.typed.starts_with('/') {
            self.paint_completions(ui.painter(), &play.screen().completions, line.left_top());
        }
        let has_entered = shell.take_enter();
        if has_entered && !self.typed.trim().is_empty() {
            play.say(&self.typed);
            self.history.retain(|old| *old != self.typed);
            self.history.push_front(std::mem::take(&mut self.typed));
            self.history.truncate(HISTORY_MAX);
        }
        has_entered || shell.take_escape()
    }

    fn edit(&mut self, ui: &mut Ui, line: Rect, hint: String) {
        let (ctx, id) = (ui.ctx().clone(), Id::unique("chat"));
        if std::mem::take(&mut self.is_caret_due_at_end) {
            let mut state = TextEdit::load_state(&ctx, id).unwrap_or_default();
            state
                .cursor
                .set_char_range(Some(CCursorRange::one(CCursor::new(self.typed.chars().count()))));
            state.store(&ctx, id);
        }
        // Asking again would interrupt an input method.
        if !ctx.memory(|memory| memory.has_focus(id)) {
            ctx.memory_mut(|memory| memory.request_focus(id));
        }
        ui.painter().add(bevel(ui.painter(), line, WELL, Relief::Raised));
        let keys = EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: false,
        };
        let edit = TextEdit::singleline(&mut self.typed)
            .id(id)
            .frame(Frame::NONE)
            .char_limit(CHAT_CHARS_MAX);
        let edit = edit.event_filter(keys).hint_text(hint).align(Align2::LEFT_CENTER);
        if ui.place(line.shrink2(vec2(10.0, 2.0)), edit).changed() {
            (self.option, self.recalled) = (None, None);
        }
    }

    fn browse_history(&mut self, ui: &Ui) {
        let [older, newer] =
            [Key::ArrowUp, Key::ArrowDown].map(|key| ui.ctx().input(|it| it.num_presses(key)));
        if older + newer == 0 {
            return;
        }
        let (depth, draft) = self.recalled.take().unwrap_or_else(|| (0, self.typed.clone()));
        let depth = (depth + older).saturating_sub(newer).min(self.history.len());
        self.typed.clone_from(depth.checked_sub(1).map_or(&draft, |index| &self.history[index]));
        (self.recalled, self.option, self.is_caret_due_at_end) = (Some((depth, draft)), None, true);
    }

    /// Tab puts in one option after another, and Shift with it goes backwards.
    fn complete(&mut self, ui: &Ui, play: &mut Play) {
        if self.option.is_none() && self.typed.starts_with('/') && self.asked != self.typed {
            self.asked.clone_from(&self.typed);
            play.complete(&self.asked);
        }
        let (has_tabbed, is_backwards) =
            ui.ctx().input(|it| (it.key_pressed(Key::Tab), it.modifiers.shift));
        self.is_tab_due = (self.is_tab_due || has_tabbed) && self.typed.starts_with('/');
        let Completions { line, start, options, .. } = &play.screen().completions;
        if *line != self.asked || !std::mem::take(&mut self.is_tab_due) || options.is_empty() {
            return;
        }
        let step = if is_backwards { options.len() - 1 } else { 1 };
        let option = self.option.map_or(0, |option| (option + step) % options.len());
        let stem = line.get(..*start as usize).unwrap_or(line);
        // The only option is a finished word, so the next one can begin.
        let is_only = options.len() == 1;
        let rest = options[option].chars().chain(is_only.then_some(' '));
        self.typed = stem.chars().chain(rest).take(CHAT_CHARS_MAX).collect();
        (self.option, self.is_caret_due_at_end) = ((!is_only).then_some(option), true);
    }

    fn paint_completions(&self, painter: &Painter, completions: &Completions, corner: Pos2) {
        let first = self.option.unwrap_or(0).saturating_sub(OPTIONS_SHOWN - 1);
        let options = completions.options.iter().enumerate().skip(first).take(OPTIONS_SHOWN);
        let options = options
            .map(|(index, option)| (option, if self.option == Some(index) { GOLD } else { CREAM }));
        let usages = completions.usages.iter().take(USAGES_SHOWN).map(|usage| (usage, STRAW));
        let width_max = painter.ctx().content_rect().width() - 6.0 * MARGIN;
        let lines: Vec<_> = options
            .chain(usages)
            .map(|(text, colour)| (text, Ink::new(SIZE, colour).within(width_max)))
            .collect();
        let Some(width) =
            lines.iter().map(|(text, ink)| ink.lay_out(painter, text).size().x).reduce(f32::max)
        else {
            return;
        };
        let step = SIZE + 4.0;
        let rect = Align2::LEFT_BOTTOM
            .anchor_size(corner, vec2(width + 24.0, lines.len() as f32 * step + 14.0));
        painter.add(bevel(painter, rect, WELL, Relief::Raised));
        for (row, (text, ink)) in lines.into_iter().enumerate() {
            ink.write(
                painter,
                rect.min + vec2(10.0, 7.0 + row as f32 * step),
                Align2::LEFT_TOP,
                text,
            );
        }
    }
}

/// From the newest line upwards, over at most `share` of the window's height.
fn paint_log<'a>(
    painter: &Painter,
    words: &Words,
    lines: impl Iterator<Item = (ChatKind, &'a Text, f32)>,
    share: f32,
) {
    let screen = painter.ctx().content_rect();
    let mut foot = screen.bottom() - LOG_LIFT;
    let top = foot - screen.height() * share;
    for (kind, text, opacity) in lines {
        let colour: Color32 = match kind {
            ChatKind::Speech => CREAM,
            ChatKind::Notice => GOLD,
            ChatKind::Error => EMBER,
        };
        let (ink, text) =
            (Ink::new(SIZE, colour.gamma_multiply(opacity)).wrapped(WIDTH), words.text(text));
        let size = ink.lay_out(painter, &text).size() + vec2(12.0, 2.0);
        let strip = Align2::LEFT_BOTTOM.anchor_size(pos2(MARGIN, foot), size);
        fill(painter, strip, SMOKE.gamma_multiply(opacity));
        ink.write(painter, strip.min + vec2(6.0, 1.0), Align2::LEFT_TOP, &text);
        foot = strip.top();
        if foot - SIZE < top {
            break;
        }
    }
}

//! The chat: its log, and the line being typed with its history and completions.

mod log;
mod pane;

use std::collections::VecDeque;

use egui::{
    Align2, Context, EventFilter, Frame, Id, Key, Painter, Pos2, Rect, TextEdit, Ui, pos2,
    text::{CCursor, CCursorRange},
    vec2,
};
use loam_client::Play;
use loam_protocol::{CHAT_CHARS_MAX, Completions, PlayerName};

use self::log::{LOG_LIFT, Log, MARGIN, SIZE};
use crate::{
    Command,
    context::ScreenContext,
    widgets::{CREAM, GOLD, ROW, Relief, STRAW, TextStyle, WELL, bevel},
};

/// Past this the oldest is forgotten.
const HISTORY_MAX: usize = 100;
const OPTIONS_SHOWN: usize = 8;
const USAGES_SHOWN: usize = 5;
const LINE_WIDTH: f32 = 620.0;

/// The chat lasts as long as the connection, through the lobby and every world.
#[derive(Default)]
pub(crate) struct Chat {
    pub(crate) log: Log,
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
    /// Starts a line with these words, and takes the keyboard.
    pub(crate) fn open(&mut self, start: &str) {
        start.clone_into(&mut self.typed);
        self.asked.clear();
        self.recalled = None;
        self.option = None;
        self.is_tab_due = false;
        (self.is_caret_due_at_end, self.log.scrolled) = (true, 0.0);
    }

    pub(crate) fn open_whisper(&mut self, to: &PlayerName) {
        self.open(&format!("/tell {to} "));
    }

    /// Shows the open chat over a world. Returns whether the chat was closed.
    pub(crate) fn show_open(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        play: &mut Play,
    ) -> bool {
        self.log.show_over_world(ui, cx.localizer);
        let screen = ui.ctx().content_rect();
        let size = vec2((screen.width() - 2.0 * MARGIN).min(LINE_WIDTH), ROW);
        let line = Rect::from_min_size(pos2(MARGIN, screen.bottom() - LOG_LIFT + 2.0), size);
        // Asking again would interrupt an input method.
        if !has_keyboard(ui.ctx()) {
            ui.ctx().memory_mut(|memory| memory.request_focus(line_id()));
        }
        ui.painter().add(bevel(ui.painter(), line, WELL, Relief::Raised));
        self.edit(ui, line, cx.tr("chat-hint"));
        self.browse_history(ui);
        self.complete(ui, play);
        if play.screen().completions.line == self.asked && self.typed.starts_with('/') {
            self.paint_completions(ui.painter(), &play.screen().completions, line.left_top());
        }
        let has_entered = cx.take_enter();
        let is_closed = has_entered || cx.take_escape();
        if let Some(line) = has_entered.then(|| self.take_line(ui.ctx(), cx)).flatten() {
            play.say(&line);
        }
        if is_closed {
            self.typed.clear();
        }
        is_closed
    }

    /// Empties the line, and returns what is to be sent. Nothing is kept of a password.
    fn take_line(&mut self, ctx: &Context, cx: &mut ScreenContext<'_>) -> Option<String> {
        let line = Some(std::mem::take(&mut self.typed)).filter(|line| !line.trim().is_empty())?;
        (self.recalled, self.log.scrolled) = (None, 0.0);

        if command_words(&line).next().is_some_and(|word| word == "replay") {
            cx.send(Command::ExpectReplay);
        }
        if holds_password(&line) {
            TextEdit::store_state(ctx, line_id(), Default::default());
        } else {
            self.history.retain(|old| *old != line);
            self.history.push_front(line.clone());
            self.history.truncate(HISTORY_MAX);
        }
        Some(line)
    }

    fn edit(&mut self, ui: &mut Ui, line: Rect, hint: String) {
        let (ctx, id) = (ui.ctx().clone(), line_id());
        if std::mem::take(&mut self.is_caret_due_at_end) {
            let mut state = TextEdit::load_state(&ctx, id).unwrap_or_default();
            state
                .cursor
                .set_char_range(Some(CCursorRange::one(CCursor::new(self.typed.chars().count()))));
            state.store(&ctx, id);
        }
        let keys = EventFilter {
            tab: true,
            horizontal_arrows: true,
            vertical_arrows: true,
            escape: false,
        };
        let edit = TextEdit::singleline(&mut self.typed)
            .id(id)
            .frame(Frame::NONE)
            .return_key(None)
            .char_limit(CHAT_CHARS_MAX);
        let edit = edit.event_filter(keys).hint_text(hint).align(Align2::LEFT_CENTER);
        if ui.place(line.shrink2(vec2(10.0, 2.0)), edit).changed() {
            (self.option, self.recalled) = (None, None);
        }
    }

    fn browse_history(&mut self, ui: &Ui) {
        let [older, newer] = [Key::ArrowUp, Key::ArrowDown]
            .map(|key| ui.ctx().input(|input| input.num_presses(key)));
        if older + newer == 0 {
            return;
        }
        let (depth, draft) = self.recalled.take().unwrap_or_else(|| (0, self.typed.clone()));
        let depth = (depth + older).saturating_sub(newer).min(self.history.len());
        self.typed.clone_from(depth.checked_sub(1).map_or(&draft, |index| &self.history[index]));
        self.recalled = Some((depth, draft));
        self.option = None;
        self.is_caret_due_at_end = true;
    }

    /// Tab puts in one option after another, and Shift with it goes backwards.
    fn complete(&mut self, ui: &Ui, play: &mut Play) {
        let is_command = self.typed.starts_with('/') && !holds_password(&self.typed);
        if self.option.is_none() && is_command && self.asked != self.typed {
            self.asked.clone_from(&self.typed);
            play.complete(&self.asked);
        }
        let (has_tabbed, is_backwards) =
            ui.ctx().input(|input| (input.key_pressed(Key::Tab), input.modifiers.shift));
        self.is_tab_due = (self.is_tab_due || has_tabbed) && is_command;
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
        self.option = (!is_only).then_some(option);
        self.is_caret_due_at_end = true;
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
            .map(|(text, colour)| (text, TextStyle::new(SIZE, colour).truncated(width_max)))
            .collect();
        let Some(width) = lines
            .iter()
            .map(|(text, style)| style.lay_out(painter, text).size().x)
            .reduce(f32::max)
        else {
            return;
        };
        let step = SIZE + 4.0;
        let rect = Align2::LEFT_BOTTOM
            .anchor_size(corner, vec2(width + 24.0, lines.len() as f32 * step + 14.0));
        painter.add(bevel(painter, rect, WELL, Relief::Raised));
        for (row, (text, style)) in lines.into_iter().enumerate() {
            style.write(
                painter,
                rect.min + vec2(10.0, 7.0 + row as f32 * step),
                Align2::LEFT_TOP,
                text,
            );
        }
    }
}

fn line_id() -> Id {
    Id::unique("chat")
}

fn has_keyboard(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.has_focus(line_id()))
}

/// The line's words in lower case. There are none unless the line is a command.
fn command_words(line: &str) -> impl Iterator<Item = String> {
    let command = line.trim_start().strip_prefix('/').unwrap_or_default();
    command.split_whitespace().map(str::to_ascii_lowercase)
}

/// What is typed may be misspelt, as in `/acount password ann x`, and the password is no less secret for that.
fn holds_password(line: &str) -> bool {
    let words = Vec::from_iter(command_words(line));
    let may_be_misspelt = matches!(&words[..], [_, second, _, ..] if second == "password");
    may_be_misspelt || (!words.is_empty() && loam_protocol::holds_password(line))
}

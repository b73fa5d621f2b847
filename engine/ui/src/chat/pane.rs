//! The chat as a part of a panel.

use egui::{Stroke, StrokeKind, Ui};

use super::{Chat, has_keyboard, line_id};
use crate::{
    context::ScreenContext,
    widgets::{GAP, GOLD, INPUT_HEIGHT, Relief, WELL, bevel},
};

impl Chat {
    /// Fills what is left of `ui`, and returns a line to be sent. Call it before anything else
    /// asks for Enter.
    pub(crate) fn show_pane(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        shows_notices: bool,
    ) -> Option<String> {
        let (_, rect) = ui.allocate_space(ui.available_size());
        let line = rect.with_min_y(rect.bottom() - INPUT_HEIGHT);
        self.log.show_in_box(ui, cx.localizer, rect.with_max_y(line.top() - GAP), shows_notices);

        let has_entered = has_keyboard(ui.ctx()) && cx.take_enter();
        if self.is_caret_due_at_end && !has_keyboard(ui.ctx()) {
            ui.ctx().memory_mut(|memory| memory.request_focus(line_id()));
        }
        let was_just_opened = self.is_caret_due_at_end;
        ui.painter().add(bevel(ui.painter(), line, WELL, Relief::Sunken));
        self.edit(ui, line, cx.tr("chat-hint-short"));
        // The click on the button that opened the chat has taken the keyboard away again.
        self.is_caret_due_at_end = was_just_opened && !has_keyboard(ui.ctx());
        if has_keyboard(ui.ctx()) {
            ui.painter().rect_stroke(line, 0.0, Stroke::new(1.0, GOLD), StrokeKind::Inside);
            self.browse_history(ui);
        }
        has_entered.then(|| self.take_line(ui.ctx(), cx)).flatten()
    }
}

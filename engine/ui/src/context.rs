//! What every screen is handed.

use egui::{Context, Event};
use loam_protocol::Text;

use crate::{Command, Settings, localizer::Localizer, widgets::Button};

pub(crate) struct ScreenContext<'a> {
    pub(crate) localizer: &'a Localizer,
    pub(crate) settings: &'a mut Settings,
    commands: &'a mut Vec<Command>,
    has_entered: bool,
    has_escaped: bool,
    was_typing: bool,
}

impl<'a> ScreenContext<'a> {
    pub(crate) fn new(
        ctx: &Context,
        localizer: &'a Localizer,
        settings: &'a mut Settings,
        commands: &'a mut Vec<Command>,
        was_typing: bool,
    ) -> Self {
        // A button that has the focus takes Enter for itself.
        let is_enter_free =
            ctx.text_edit_focused() || ctx.memory(|memory| memory.focused().is_none());
        let has_entered = is_enter_free && was_pressed(ctx, egui::Key::Enter);
        Self {
            localizer,
            settings,
            commands,
            has_entered,
            was_typing,
            has_escaped: was_pressed(ctx, egui::Key::Escape),
        }
    }

    pub(crate) fn tr(&self, key: &str) -> String {
        self.localizer.tr(key)
    }

    pub(crate) fn text(&self, text: &Text) -> String {
        self.localizer.text(text)
    }

    pub(crate) fn button(&self, key: &str) -> Button {
        Button::new(self.tr(key))
    }

    pub(crate) fn send(&mut self, command: Command) {
        self.commands.push(command);
    }

    /// Whether Enter asks for the screen's main action. Only the first to ask is told.
    pub(crate) fn take_enter(&mut self) -> bool {
        std::mem::take(&mut self.has_entered)
    }

    pub(crate) fn take_escape(&mut self) -> bool {
        std::mem::take(&mut self.has_escaped)
    }

    /// Like `take_escape`, for a screen where Escape first leaves the text box, and only then the
    /// screen.
    pub(crate) fn take_escape_unless_typing(&mut self) -> bool {
        self.take_escape() && !self.was_typing
    }
}

/// Repeats do not count, or a held key would run through several screens.
fn was_pressed(ctx: &Context, wanted: egui::Key) -> bool {
    let is_it = |event: &Event| matches!(event, Event::Key { key, pressed: true, repeat: false, .. } if *key == wanted);
    ctx.input(|input| input.events.iter().any(is_it))
}

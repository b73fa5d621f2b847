//! Giving a name's password, or choosing one for it.

use egui::Ui;
use loam_protocol::{LoginRefusal, PASSWORD_CHARS, Password, Text};

use crate::{
    Command,
    context::ScreenContext,
    widgets::{CREAM, EMBER, Field, Panel, STRAW, button_row, note, paragraph, text_row},
};

pub(crate) struct Login {
    need: LoginRefusal,
    password: String,
    repeated: String,
}

impl Login {
    pub(crate) fn new(need: LoginRefusal) -> Self {
        Self { need, password: String::new(), repeated: String::new() }
    }

    /// Returns whether it was closed.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        is_first_frame: bool,
    ) -> bool {
        let (is_new, mut is_done) = (self.need == LoginRefusal::Registration, false);
        let (action, about) = match is_new {
            true => ("signin-register", "signin-register-about"),
            false => ("signin-log-in", "signin-log-in-about"),
        };
        Panel::new("login", 420.0).titled(cx.tr(action)).show(ui, |ui| {
            paragraph(ui, &cx.text(&Text::key(about).with("name", &cx.settings.name)), CREAM);
            ui.add_space(4.0);
            // Enter in the first of two boxes leads on to the second.
            let is_second_due =
                is_new && self.is_long_enough() && self.repeated.is_empty() && cx.take_enter();
            let field = Field::new("password", &mut self.password, *PASSWORD_CHARS.end()).secret();
            text_row(ui, &cx.tr("signin-password"), field.focused_if(ui, is_first_frame));
            if is_new {
                let field = Field::new("repeated", &mut self.repeated, *PASSWORD_CHARS.end());
                text_row(ui, &cx.tr("signin-repeat"), field.secret().focused_if(ui, is_second_due));
            }
            let (hint, is_error) = self.hint();
            note(ui, &cx.text(&hint), if is_error { EMBER } else { STRAW });
            let is_complete = match is_new {
                true => self.is_long_enough() && self.password == self.repeated,
                false => !self.password.is_empty(),
            };
            let buttons =
                [cx.button(action).main().enabled_if(is_complete), cx.button("button-cancel")];
            let [send, cancel] = button_row(ui, buttons);
            is_done = cancel || cx.take_escape();
            if is_complete && (send || cx.take_enter()) {
                cx.send(Command::LogIn(Password(std::mem::take(&mut self.password))));
                is_done = true;
            }
        });
        is_done
    }

    fn is_long_enough(&self) -> bool {
        PASSWORD_CHARS.contains(&self.password.chars().count())
    }

    /// The hint under the fields, and whether it is an error.
    fn hint(&self) -> (Text, bool) {
        match self.need {
            LoginRefusal::AnotherTry if self.password.is_empty() => {
                (Text::key("signin-wrong"), true)
            }
            LoginRefusal::Registration if !self.is_long_enough() => {
                let rule = Text::key("signin-length").with_count("count", *PASSWORD_CHARS.start());
                (rule, !self.repeated.is_empty())
            }
            LoginRefusal::Registration if !self.password.starts_with(&self.repeated) => {
                (Text::key("signin-differ"), true)
            }
            _ => (Text::key("signin-remembered"), false),
        }
    }
}

//! Small boxes: waiting, an alert, and why a connection ended.

use egui::{ScrollArea, Ui};
use loam_client::Ending;
use loam_protocol::Text;

use crate::{
    Command, Wait,
    look::{CREAM, EMBER, Panel, button_row, note, paragraph, progress},
    shell::Shell,
};

const WIDTH: f32 = 500.0;
const MESSAGE_HEIGHT_MAX: f32 = 290.0;

pub(crate) fn show_wait(ui: &mut Ui, shell: &mut Shell<'_>, wait: Wait) {
    let (key, share) = match wait {
        Wait::OpeningWorld => ("wait-opening", None),
        Wait::Connecting => ("wait-connecting", None),
        Wait::Content(share) => ("wait-content", Some(share)),
        Wait::Land(share) => ("wait-land", Some(share)),
        Wait::Saving => ("wait-saving", None),
    };
    Panel::new("wait", 340.0).titled(shell.say(key)).show(ui, |ui| {
        progress(ui, 340.0, share);
        if wait != Wait::Saving {
            ui.add_space(4.0);
            if shell.button("button-cancel").show(ui) || shell.take_escape() {
                shell.send(Command::Leave);
            }
        }
    });
}

/// Returns whether it was dismissed.
pub(super) fn show_alert(ui: &mut Ui, shell: &mut Shell<'_>, alert: &Text) -> bool {
    let mut is_done = false;
    Panel::new("alert", WIDTH).titled(shell.say("report-title")).show(ui, |ui| {
        message(ui, |ui| paragraph(ui, &shell.text(alert), CREAM));
        is_done =
            shell.button("button-ok").main().show(ui) || shell.take_enter() || shell.take_escape();
    });
    is_done
}

/// Returns whether it was dismissed. Enter reconnects, but never trusts a new key.
pub(super) fn show_ending(ui: &mut Ui, shell: &mut Shell<'_>, ending: &Ending) -> bool {
    let (has_new_key, mut is_done) = (ending.new_key.is_some(), false);
    let title = shell.say(if has_new_key { "ended-key-title" } else { "ended-title" });
    Panel::new("ended", WIDTH).titled(title).show(ui, |ui| {
        message(ui, |ui| {
            if has_new_key {
                // Smaller, so that each fingerprint fits a line.
                note(ui, &shell.text(&ending.reason), CREAM);
                paragraph(ui, &shell.say("ended-key-warning"), EMBER);
            } else {
                paragraph(ui, &shell.text(&ending.reason), CREAM);
            }
        });
        let (retry, command) = match has_new_key {
            true => (shell.button("ended-trust").dangerous(), Command::TrustNewKey),
            false => (shell.button("ended-reconnect").main(), Command::Reconnect),
        };
        let [retry, back] =
            button_row(ui, [retry, shell.button("ended-to-menu").main_if(has_new_key)]);
        let has_entered = shell.take_enter();
        if retry || has_entered && !has_new_key {
            shell.send(command);
        }
        is_done = retry || back || has_entered || shell.take_escape();
    });
    is_done
}

fn message(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().max_height(MESSAGE_HEIGHT_MAX).min_scrolled_height(0.0).show(ui, add);
    ui.add_space(4.0);
}

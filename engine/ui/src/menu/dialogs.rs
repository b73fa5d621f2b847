//! Small boxes: waiting, an alert, a warning, and why a connection ended.

use egui::{ScrollArea, Ui};
use loam_client::Disconnect;
use loam_protocol::{Text, clean_line};

use crate::{
    Command, Wait,
    look::{CREAM, EMBER, Panel, STRAW, button_row, note, paragraph, progress},
    shell::Shell,
};

const WIDTH: f32 = 500.0;
const MESSAGE_HEIGHT_MAX: f32 = 290.0;
const DESTINATION_CHARS_MAX: usize = 64;

pub(crate) fn show_wait(ui: &mut Ui, shell: &mut Shell<'_>, wait: Wait, destination: Option<&str>) {
    let (key, share) = match wait {
        Wait::OpeningWorld => ("wait-opening", None),
        Wait::OpeningReplay => ("wait-replay", None),
        Wait::Travelling => ("wait-travelling", None),
        Wait::Connecting => ("wait-connecting", None),
        Wait::AwaitingHost => ("wait-host", None),
        Wait::Content(share) => ("wait-content", Some(share)),
        Wait::Land(share) => ("wait-land", Some(share)),
        Wait::Importing(share) => ("wait-importing", share),
        Wait::Saving => ("wait-saving", None),
    };
    let title = destination.map_or(Text::key(key), |world| {
        Text::key("wait-destination").with("world", clean_line(world, DESTINATION_CHARS_MAX))
    });
    Panel::new("wait", 340.0).titled(shell.text(&title)).show(ui, |ui| {
        if destination.is_some() {
            note(ui, &shell.say(key), STRAW);
        }
        progress(ui, 340.0, share);
        if wait != Wait::Saving {
            ui.add_space(4.0);
            // Travel comes unasked, and an Escape meant for the last screen must not end the visit.
            let leave =
                shell.button(if destination.is_some() { "ended-to-menu" } else { "button-cancel" });
            if leave.show(ui) || destination.is_none() && shell.take_escape() {
                shell.send(Command::Leave);
            }
        }
    });
}

/// Returns whether it was dismissed.
pub(crate) fn show_alert(
    ui: &mut Ui,
    shell: &mut Shell<'_>,
    title_key: &str,
    alert: &Text,
) -> bool {
    let mut is_done = false;
    Panel::new("alert", WIDTH).titled(shell.say(title_key)).show(ui, |ui| {
        message(ui, |ui| paragraph(ui, &shell.text(alert), CREAM));
        is_done =
            shell.button("button-ok").main().show(ui) || shell.take_enter() || shell.take_escape();
    });
    is_done
}

/// Returns whether to go ahead, once that is decided. Enter declines: what cannot be undone takes
/// a click.
pub(crate) fn confirm(
    ui: &mut Ui,
    shell: &mut Shell<'_>,
    title_key: &str,
    warning: &Text,
    [no_key, yes_key]: [&str; 2],
) -> Option<bool> {
    let mut answer = None;
    Panel::new("confirm", 420.0).titled(shell.say(title_key)).show(ui, |ui| {
        message(ui, |ui| paragraph(ui, &shell.text(warning), CREAM));
        let [no, yes] =
            button_row(ui, [shell.button(no_key).main(), shell.button(yes_key).dangerous()]);
        answer = (yes || no || shell.take_enter() || shell.take_escape()).then_some(yes);
    });
    answer
}

/// Returns whether it was dismissed. Enter reconnects, but never trusts a new key.
pub(super) fn show_ending(ui: &mut Ui, shell: &mut Shell<'_>, ending: &Disconnect) -> bool {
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

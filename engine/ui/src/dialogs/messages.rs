//! Small boxes: waiting, an alert, a warning, and why a connection ended.

use egui::{ScrollArea, Ui};
use loam_client::Disconnect;
use loam_protocol::{Text, clean_line};

use crate::{
    Command, Wait,
    context::ScreenContext,
    widgets::{CREAM, EMBER, Panel, STRAW, button_row, note, paragraph, progress},
};

const WIDTH: f32 = 500.0;
const MESSAGE_HEIGHT_MAX: f32 = 290.0;
const DESTINATION_CHARS_MAX: usize = 64;

pub(crate) fn show_wait(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    wait: Wait,
    destination: Option<&str>,
) {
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
        Wait::Copying => ("wait-copying", None),
    };
    let title = destination.map_or(Text::key(key), |world| {
        Text::key("wait-destination").with("world", clean_line(world, DESTINATION_CHARS_MAX))
    });
    Panel::new("wait", 340.0).titled(cx.text(&title)).show(ui, |ui| {
        if destination.is_some() {
            note(ui, &cx.tr(key), STRAW);
        }
        progress(ui, 340.0, share);
        if !matches!(wait, Wait::Saving | Wait::Copying) {
            ui.add_space(4.0);
            // Travel comes unasked, and an Escape meant for the last screen must not end the
            // connection.
            let leave =
                cx.button(if destination.is_some() { "ended-to-menu" } else { "button-cancel" });
            if leave.show(ui) || destination.is_none() && cx.take_escape() {
                cx.send(Command::Leave);
            }
        }
    });
}

/// Returns whether it was dismissed.
pub(crate) fn show_alert(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    title_key: &str,
    alert: &Text,
) -> bool {
    let mut is_done = false;
    Panel::new("alert", WIDTH).titled(cx.tr(title_key)).show(ui, |ui| {
        message(ui, |ui| paragraph(ui, &cx.text(alert), CREAM));
        is_done = cx.button("button-ok").main().show(ui) || cx.take_enter() || cx.take_escape();
    });
    is_done
}

/// Returns whether to go ahead, once that is decided. Enter declines: what cannot be undone takes
/// a click.
pub(crate) fn confirm(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    title_key: &str,
    warning: &Text,
    [no_key, yes_key]: [&str; 2],
) -> Option<bool> {
    let mut answer = None;
    Panel::new("confirm", 420.0).titled(cx.tr(title_key)).show(ui, |ui| {
        message(ui, |ui| paragraph(ui, &cx.text(warning), CREAM));
        let [no, yes] = button_row(ui, [cx.button(no_key).main(), cx.button(yes_key).dangerous()]);
        answer = (yes || no || cx.take_enter() || cx.take_escape()).then_some(yes);
    });
    answer
}

/// Returns whether it was dismissed. Enter reconnects, but never trusts a new key.
pub(crate) fn show_disconnect(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    disconnect: &Disconnect,
) -> bool {
    let (has_new_key, mut is_done) = (disconnect.new_key.is_some(), false);
    let title = cx.tr(if has_new_key { "ended-key-title" } else { "ended-title" });
    Panel::new("ended", WIDTH).titled(title).show(ui, |ui| {
        message(ui, |ui| {
            if has_new_key {
                // Smaller, so that each fingerprint fits a line.
                note(ui, &cx.text(&disconnect.reason), CREAM);
                paragraph(ui, &cx.tr("ended-key-warning"), EMBER);
            } else {
                paragraph(ui, &cx.text(&disconnect.reason), CREAM);
            }
        });
        let (retry, command) = match has_new_key {
            true => (cx.button("ended-trust").dangerous(), Command::TrustNewKey),
            false => (cx.button("ended-reconnect").main(), Command::Reconnect),
        };
        let [retry, back] =
            button_row(ui, [retry, cx.button("ended-to-menu").main_if(has_new_key)]);
        let has_entered = cx.take_enter();
        if retry || has_entered && !has_new_key {
            cx.send(command);
        }
        is_done = retry || back || has_entered || cx.take_escape();
    });
    is_done
}

fn message(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().max_height(MESSAGE_HEIGHT_MAX).min_scrolled_height(0.0).show(ui, add);
    ui.add_space(4.0);
}

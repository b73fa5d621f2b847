//! The pause menu and the death screen.

use egui::{Color32, Ui};
use loam_client::Play;

use super::Cover;
use crate::{
    Command,
    look::{CREAM, INK, Panel, STRAW, note, paragraph, shade},
    shell::Shell,
};

const CAUSE_CHARS_MAX: usize = 300;

/// Returns what covers the world next.
pub(super) fn show_pause(ui: &mut Ui, shell: &mut Shell<'_>, is_own_world: bool) -> Cover {
    shade(ui.painter(), INK.gamma_multiply(0.45));
    let mut next = Cover::Pause;
    let title = shell.say(if is_own_world { "pause-title" } else { "pause-title-online" });
    Panel::new("pause", 280.0).titled(title).show(ui, |ui| {
        if !is_own_world {
            note(ui, &shell.say("pause-goes-on"), STRAW);
        }
        if shell.button("pause-resume").main().show(ui) || shell.take_enter() || shell.take_escape()
        {
            next = Cover::Nothing;
        }
        if shell.button("settings-title").show(ui) {
            next = Cover::Settings;
        }
        ui.add_space(6.0);
        if shell.button(if is_own_world { "pause-save-and-leave" } else { "pause-leave" }).show(ui)
        {
            shell.send(Command::Leave);
        }
        if shell.button("pause-quit").show(ui) {
            shell.send(Command::Quit);
        }
    });
    next
}

pub(super) fn show_death(ui: &mut Ui, shell: &mut Shell<'_>, play: &mut Play) -> Cover {
    shade(ui.painter(), Color32::from_rgb(96, 14, 10).gamma_multiply(0.55));
    let cause = play.screen().death.as_ref().map(|cause| shell.text(cause)).unwrap_or_default();
    Panel::new("death", 320.0).titled(shell.say("died-title")).show(ui, |ui| {
        paragraph(ui, &loam_protocol::clean_line(&cause, CAUSE_CHARS_MAX), CREAM);
        ui.add_space(4.0);
        if shell.button("died-respawn").main().show(ui) || shell.take_enter() {
            play.respawn();
        }
        if shell.button("ended-to-menu").show(ui) {
            shell.send(Command::Leave);
        }
    });
    if shell.take_escape() { Cover::Pause } else { Cover::Death }
}

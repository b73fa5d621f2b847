//! The pause menu and the death screen.

use egui::{Color32, Ui};
use loam_client::{Lobby, Play};
use loam_protocol::{Knock, LobbyRequest, Text, clean_line};

use super::Cover;
use crate::{
    Command, Hosting, Venue,
    chat::Chat,
    look::{Button, CREAM, EMBER, GOLD, INK, Panel, STRAW, button_row, note, paragraph, shade},
    shell::Shell,
};

const CAUSE_CHARS_MAX: usize = 300;

/// Returns what covers the world next.
pub(super) fn show_pause(
    ui: &mut Ui,
    shell: &mut Shell<'_>,
    venue: &mut Venue<'_>,
    chat: &Chat,
) -> Cover {
    shade(ui.painter(), INK.gamma_multiply(0.45));
    let mut next = Cover::Pause;
    let goes_on = matches!(venue, Venue::Room(_, Hosting::Elsewhere | Hosting::Open(_)));
    let title = shell.say(if goes_on { "pause-title-online" } else { "pause-title" });
    Panel::new("pause", 320.0).titled(title).show(ui, |ui| {
        if let Some(error) = chat.log.recent_error(ui.ctx().time()) {
            note(ui, &clean_line(&shell.text(error), CAUSE_CHARS_MAX), EMBER);
        } else if goes_on {
            note(ui, &shell.say("pause-goes-on"), STRAW);
        }
        let resume = shell.button(if venue.lobby().is_some() {
            "pause-resume"
        } else {
            "pause-resume-replay"
        });
        if resume.main().show(ui) || shell.take_enter() || shell.take_escape() {
            next = Cover::Nothing;
        }
        let leave_key = match venue {
            Venue::Room(lobby, hosting) => {
                next = show_room_buttons(ui, shell, lobby, *hosting).unwrap_or(next);
                hosting.leave_key()
            }
            Venue::Replay(_) => {
                if shell.button("settings-title").show(ui) {
                    next = Cover::Settings;
                }
                ui.add_space(6.0);
                "ended-to-menu"
            }
        };
        match button_row(ui, [shell.button(leave_key), shell.button("pause-quit")]) {
            [true, _] => shell.send(Command::Leave),
            [_, true] => shell.send(Command::Quit),
            _ => {}
        }
    });
    next
}

fn show_room_buttons(
    ui: &mut Ui,
    shell: &mut Shell<'_>,
    lobby: &mut Lobby,
    hosting: Hosting,
) -> Option<Cover> {
    let seats = lobby.table.is_some() && shell.button("seats-title").show(ui);
    let [room, settings] =
        button_row(ui, [shell.button("pause-room"), shell.button("settings-title")]);
    let replay = match lobby.replay_progress() {
        Some(share) => {
            let label =
                Text::key("pause-replay-coming").with_count("percent", (share * 100.0) as u8);
            Button::new(shell.text(&label)).enabled_if(false)
        }
        None => shell.button("pause-save-replay"),
    };
    let replay = replay.show(ui);
    if replay {
        shell.send(Command::SaveReplay);
    }
    match hosting {
        Hosting::Alone if shell.button("pause-open-to-friends").show(ui) => {
            shell.send(Command::OpenToFriends)
        }
        Hosting::Open(address) => {
            note(ui, &shell.say("pause-friends-join"), STRAW);
            paragraph(ui, &address.to_string(), GOLD);
            show_knock(ui, shell, lobby);
        }
        Hosting::Alone | Hosting::Elsewhere => {}
    }
    ui.add_space(6.0);
    if hosting != Hosting::Alone && shell.button("pause-to-lobby").show(ui) {
        lobby.ask(LobbyRequest::Leave);
    }
    let covers = [
        (seats, Cover::Seats),
        (room, Cover::Room),
        (settings, Cover::Settings),
        (replay, Cover::Nothing),
    ];
    covers.into_iter().find_map(|(is_wanted, cover)| is_wanted.then_some(cover))
}

pub(super) fn show_death(ui: &mut Ui, shell: &mut Shell<'_>, play: &mut Play) -> Cover {
    shade(ui.painter(), Color32::from_rgb(96, 14, 10).gamma_multiply(0.55));
    let cause = play.screen().death.as_ref().map(|cause| shell.text(cause)).unwrap_or_default();
    Panel::new("death", 320.0).titled(shell.say("died-title")).show(ui, |ui| {
        paragraph(ui, &clean_line(&cause, CAUSE_CHARS_MAX), CREAM);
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

/// The first of those who ask to join.
pub(crate) fn show_knock(ui: &mut Ui, shell: &Shell<'_>, lobby: &mut Lobby) {
    let Some(Knock { name, address, is_known }) = lobby.knocks.first().cloned() else { return };
    let question = Text::key(if is_known { "pause-knock-known" } else { "pause-knock-new" });
    paragraph(ui, &shell.text(&question.with("player", &name).with("address", address)), STRAW);
    let buttons = [shell.button("pause-knock-admit").main(), shell.button("pause-knock-refuse")];
    for (is_pressed, command) in button_row(ui, buttons).into_iter().zip(["admit", "refuse"]) {
        if is_pressed {
            lobby.ask(LobbyRequest::Say(format!("/{command} {name}")));
        }
    }
}

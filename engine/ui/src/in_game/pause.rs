//! The pause menu and the death screen.

use egui::{Color32, Ui};
use loam_client::{Lobby, Play};
use loam_protocol::{LobbyRequest, Text, clean_line};

use crate::{
    Command, Hosting, PlaySource,
    chat::Chat,
    context::ScreenContext,
    dialogs::show_join_request,
    modal::Modal,
    widgets::{Button, CREAM, EMBER, INK, Panel, STRAW, button_row, note, paragraph, shade},
};

const CAUSE_CHARS_MAX: usize = 300;

/// Returns what covers the world next.
pub(super) fn show_pause(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    source: &mut PlaySource<'_>,
    chat: &Chat,
) -> Modal {
    shade(ui.painter(), INK.gamma_multiply(0.45));
    let mut next = Modal::Pause;
    let goes_on = matches!(source, PlaySource::Room(_, Hosting::Elsewhere | Hosting::Open(_)));
    let title = cx.tr(if goes_on { "pause-title-online" } else { "pause-title" });
    Panel::new("pause", 320.0).titled(title).show(ui, |ui| {
        if let Some(error) = chat.log.recent_error(ui.ctx().time()) {
            note(ui, &clean_line(&cx.text(error), CAUSE_CHARS_MAX), EMBER);
        } else if goes_on {
            note(ui, &cx.tr("pause-goes-on"), STRAW);
        }
        let resume = cx.button(if source.lobby().is_some() {
            "pause-resume"
        } else {
            "pause-resume-replay"
        });
        if resume.main().show(ui) || cx.take_enter() || cx.take_escape() {
            next = Modal::None;
        }
        let leave_key = match source {
            PlaySource::Room(lobby, hosting) => {
                next = show_room_buttons(ui, cx, lobby, *hosting).unwrap_or(next);
                hosting.leave_key()
            }
            PlaySource::Replay(_) => {
                if cx.button("settings-title").show(ui) {
                    next = Modal::Settings;
                }
                ui.add_space(6.0);
                "ended-to-menu"
            }
        };
        match button_row(ui, [cx.button(leave_key), cx.button("pause-quit")]) {
            [true, _] => cx.send(Command::Leave),
            [_, true] => cx.send(Command::Quit),
            _ => {}
        }
    });
    next
}

fn show_room_buttons(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    lobby: &mut Lobby,
    hosting: Hosting,
) -> Option<Modal> {
    let seats = lobby.table.is_some() && cx.button("seats-title").show(ui);
    let [room, settings] = button_row(ui, [cx.button("pause-room"), cx.button("settings-title")]);
    let replay = match lobby.replay_progress() {
        Some(share) => {
            let label =
                Text::key("pause-replay-coming").with_count("percent", (share * 100.0) as u8);
            Button::new(cx.text(&label)).enabled_if(false)
        }
        None => cx.button("pause-save-replay"),
    };
    let replay = replay.show(ui);
    if replay {
        cx.send(Command::SaveReplay);
    }
    let friends = match hosting {
        Hosting::Elsewhere => false,
        Hosting::Alone => cx.button("pause-open-to-friends").show(ui),
        Hosting::Open(_) => cx.button("friends-title").show(ui),
    };
    if friends && hosting == Hosting::Alone {
        cx.send(Command::OpenToFriends);
    }
    show_join_request(ui, cx, lobby);
    ui.add_space(6.0);
    if hosting != Hosting::Alone && cx.button("pause-to-lobby").show(ui) {
        lobby.ask(LobbyRequest::Leave);
    }
    let modals = [
        (seats, Modal::Seats),
        (friends, Modal::Friends),
        (room, Modal::Room),
        (settings, Modal::Settings),
        (replay, Modal::None),
    ];
    modals.into_iter().find_map(|(is_wanted, modal)| is_wanted.then_some(modal))
}

pub(super) fn show_death(ui: &mut Ui, cx: &mut ScreenContext<'_>, play: &mut Play) -> Modal {
    shade(ui.painter(), Color32::from_rgb(96, 14, 10).gamma_multiply(0.55));
    let cause = play.screen().death.as_ref().map(|cause| cx.text(cause)).unwrap_or_default();
    Panel::new("death", 320.0).titled(cx.tr("died-title")).show(ui, |ui| {
        paragraph(ui, &clean_line(&cause, CAUSE_CHARS_MAX), CREAM);
        ui.add_space(4.0);
        if cx.button("died-respawn").main().show(ui) || cx.take_enter() {
            play.respawn();
        }
        if cx.button("ended-to-menu").show(ui) {
            cx.send(Command::Leave);
        }
    });
    if cx.take_escape() { Modal::Pause } else { Modal::Death }
}

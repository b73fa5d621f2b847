//! Inviting friends into a world of one's own.

use egui::{Id, Ui};
use loam_client::Lobby;
use loam_protocol::Text;

use crate::{
    Command, Friends, Router,
    context::ScreenContext,
    dialogs::show_join_request,
    modal::Modal,
    widgets::{CREAM, EMBER, GOLD, INK, Panel, STRAW, button_row, note, shade},
};

/// Returns what covers the world next.
pub(super) fn show(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    lobby: &mut Lobby,
    friends: Friends,
) -> Modal {
    shade(ui.painter(), INK.gamma_multiply(0.45));
    let mut next = Modal::Friends;
    Panel::new("friends", 480.0).titled(cx.tr("friends-title")).show(ui, |ui| {
        note(ui, &cx.text(&Text::key("friends-nearby").with("address", friends.address)), CREAM);
        show_router(ui, cx, friends);
        ui.add_space(6.0);
        // The invitation changes with what the router says.
        let id = Id::unique("copied invitation");
        let is_copied = ui.data(|data| data.get_temp(id)) == Some(friends);
        let (key, colour) =
            if is_copied { ("friends-copied", GOLD) } else { ("friends-invitation", STRAW) };
        note(ui, &cx.tr(key), colour);
        show_join_request(ui, cx, lobby);
        let [copy, back] =
            button_row(ui, [cx.button("friends-copy").main(), cx.button("button-back")]);
        if copy || cx.take_enter() {
            cx.send(Command::CopyInvitation);
            ui.data_mut(|data| _ = data.insert_temp(id, friends));
        } else if back || cx.take_escape() {
            ui.data_mut(|data| data.remove::<Friends>(id));
            next = Modal::Pause;
        }
    });
    next
}

fn show_router(ui: &mut Ui, cx: &mut ScreenContext<'_>, Friends { address, router }: Friends) {
    let (text, colour) = match router {
        Router::NotAsked => (Text::key("friends-router-not-asked"), CREAM),
        Router::Asking => (Text::key("friends-router-asking"), STRAW),
        Router::Mapped(outside) => {
            (Text::key("friends-router-mapped").with("address", outside), GOLD)
        }
        Router::Silent => (Text::key("friends-router-silent"), EMBER),
        Router::Refused => (Text::key("friends-router-refused"), EMBER),
        Router::BehindAnother(ip) => {
            (Text::key("friends-router-behind").with("address", ip), EMBER)
        }
    };
    note(ui, &cx.text(&text), colour);
    let key = match router {
        Router::Asking | Router::Mapped(_) => return,
        Router::NotAsked => "friends-ask-router",
        Router::BehindAnother(_) => "friends-ask-again",
        Router::Silent | Router::Refused => {
            let advice = Text::key("friends-forward").with("port", address.port());
            note(ui, &cx.text(&advice.with("address", address.ip())), CREAM);
            "friends-ask-again"
        }
    };
    if cx.button(key).show(ui) {
        cx.send(Command::MapPort);
    }
}

//! Choosing and deleting saved replays.

use egui::{Response, Ui};
use loam_protocol::Text;

use super::{Page, ages::ago};
use crate::{
    Command, Listings, ReplayEntry,
    context::ScreenContext,
    dialogs::confirm,
    widgets::{CREAM, LIST_ROW, LongList, Panel, STRAW, button_row, list_row, step_choice},
};

const SAVED: [&str; 4] =
    ["replays-saved-minutes", "replays-saved-minutes", "replays-saved-hours", "replays-saved-days"];

pub(super) fn show_list(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    listings: &Listings<'_>,
    chosen: &mut usize,
    is_first_frame: bool,
) -> Option<Page> {
    if is_first_frame {
        cx.send(Command::RefreshReplays);
    }
    let (replays, mut next) = (listings.replays, None);
    let revealed = step_choice(ui, chosen, replays.len()).then_some(*chosen);
    Panel::new("replays", 480.0).titled(cx.tr("replays-title")).show(ui, |ui| {
        let mut was_opened = false;
        let list = LongList {
            height: 248.0,
            row_height: LIST_ROW,
            empty: cx.tr("replays-none"),
            revealed,
        };
        list.show(ui, replays.iter().enumerate(), |ui, (index, replay)| {
            let row = show_replay(ui, cx, replay, index == *chosen);
            if row.clicked() {
                (*chosen, was_opened) = (index, row.double_clicked());
            }
        });
        let [play, delete] = ["replays-play", "worlds-delete"]
            .map(|key| cx.button(key).enabled_if(!replays.is_empty()));
        let [play, delete, back] = button_row(ui, [play.main(), delete, cx.button("button-back")]);
        match replays.get(*chosen) {
            _ if back || cx.take_escape() => next = Some(Page::Title),
            Some(replay) if delete => next = Some(Page::DeleteReplay(replay.clone())),
            Some(replay) if play || was_opened || cx.take_enter() => {
                cx.send(Command::PlayReplay(replay.path.clone()))
            }
            _ => {}
        }
    });
    next
}

pub(super) fn show_delete(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    replay: &ReplayEntry,
) -> Option<Page> {
    let warning = Text::key("replays-delete-warning").with("name", &replay.name);
    if confirm(ui, cx, "replays-delete-title", &warning, ["worlds-keep", "worlds-delete-for-good"])?
    {
        cx.send(Command::DeleteReplay(replay.path.clone()));
    }
    Some(Page::REPLAYS)
}

fn show_replay(
    ui: &mut Ui,
    cx: &ScreenContext<'_>,
    replay: &ReplayEntry,
    is_chosen: bool,
) -> Response {
    let mib = format!("{:.1}", replay.bytes as f64 / f64::from(1 << 20));
    let size = cx.text(&Text::key("replays-size").with("mib", mib));
    let saved = cx.text(&ago(SAVED, replay.since_saved));
    list_row(
        ui,
        is_chosen,
        [[(&replay.name, CREAM), ("", CREAM)], [(&size, STRAW), (&saved, STRAW)]],
    )
}

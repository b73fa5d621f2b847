//! The boxes that cover the Content screen: progress, and asking before a download or a removal.

use egui::{ScrollArea, Ui};
use loam_protocol::Text;

use super::details;
use crate::{
    Command, ContentCommand, ContentTask, GameSetup, PackageEntry, PackageKind, Proposal,
    WorldEntry,
    context::ScreenContext,
    dialogs::confirm,
    widgets::{CREAM, EMBER, Panel, SKY, STRAW, button_row, progress, short_row, subtitle},
};

const TASK_WIDTH: f32 = 340.0;
const PROPOSAL_HEIGHT_MAX: f32 = 280.0;

pub(super) fn show_task(ui: &mut Ui, cx: &mut ScreenContext<'_>, task: &ContentTask) {
    let (key, title, share) = match task {
        ContentTask::Asking => ("content-asking", "", None),
        ContentTask::Downloading(title, share) => ("content-downloading", &**title, *share),
        ContentTask::Unpacking(title, share) => ("content-unpacking", &**title, *share),
        ContentTask::Removing => ("content-removing", "", None),
    };
    Panel::new("content task", TASK_WIDTH).titled(cx.tr(key)).show(ui, |ui| {
        subtitle(ui, title, STRAW);
        progress(ui, TASK_WIDTH, share);
        if *task != ContentTask::Removing {
            ui.add_space(4.0);
            if cx.button("button-cancel").show(ui) || cx.take_escape() {
                cx.send(Command::Content(ContentCommand::Cancel));
            }
        }
    });
}

pub(super) fn show_proposal(ui: &mut Ui, cx: &mut ScreenContext<'_>, proposal: &Proposal) {
    let title = Text::key("content-proposal").with_count("count", proposal.packages.len());
    Panel::new("proposal", 560.0).titled(cx.text(&title)).show(ui, |ui| {
        let area = ScrollArea::vertical().max_height(PROPOSAL_HEIGHT_MAX).min_scrolled_height(0.0);
        area.show(ui, |ui| {
            for package in &proposal.packages {
                let licence = details::licence(cx, package);
                short_row(ui, false, [(&package.title, CREAM), (&licence, SKY)]);
            }
            for (name, game) in &proposal.unmet {
                let text = match game {
                    Some(game) => Text::key("content-unmet-game").with("game", game),
                    None => Text::key("content-unmet"),
                };
                details::line(ui, &cx.text(&text.with("name", name)), EMBER);
            }
        });
        ui.add_space(4.0);
        let [accept, cancel] =
            button_row(ui, [cx.button("content-download").main(), cx.button("button-cancel")]);
        if accept || cx.take_enter() {
            cx.send(Command::Content(ContentCommand::Accept));
        } else if cancel || cx.take_escape() {
            cx.send(Command::Content(ContentCommand::Cancel));
        }
    });
}

/// Returns whether it is decided.
pub(super) fn show_removal(
    ui: &mut Ui,
    cx: &mut ScreenContext<'_>,
    package: &PackageEntry,
    worlds: &[WorldEntry],
) -> bool {
    let uses_it = |setup: &GameSetup| match package.kind {
        PackageKind::Game => setup.game == package.name,
        _ => package.mods.iter().any(|name| setup.mods.contains(name)),
    };
    let users = worlds.iter().filter(|world| world.setup.as_ref().is_some_and(uses_it));
    let warning = match Vec::from_iter(users.map(|world| world.name.as_str())).join(", ") {
        names if names.is_empty() => Text::key("content-remove-warning"),
        names => Text::key("content-remove-used").with("worlds", names),
    };
    let warning = warning.with("title", &package.title);
    let answer =
        confirm(ui, cx, "content-remove-title", &warning, ["worlds-keep", "content-remove"]);
    if answer == Some(true) {
        if is_in_use(cx, package) {
            cx.settings.texture_pack = None;
        }
        cx.send(Command::Content(ContentCommand::Remove(package.kind, package.name.clone())));
    }
    answer.is_some()
}

pub(super) fn is_in_use(cx: &ScreenContext<'_>, package: &PackageEntry) -> bool {
    package.kind == PackageKind::TexturePack
        && cx.settings.texture_pack.as_ref() == Some(&package.name)
}

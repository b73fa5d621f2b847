//! The main menu and its pages.

mod dialogs;
mod import;
mod login;
mod replays;
mod servers;
mod settings;
mod worlds;

use std::collections::VecDeque;

use egui::{Align2, Rect, Ui, UiBuilder, pos2, vec2};
use loam_client::Disconnect;
use loam_protocol::Text;

pub(crate) use dialogs::{confirm, show_alert, show_wait};
pub(crate) use login::Login;
pub(crate) use settings::SettingsScreen;
pub(crate) use worlds::SEED_CHARS_MAX;

use crate::{
    Command, Listings, ReplayEntry, Report, WorldEntry,
    look::{BODY, Backdrop, CREAM, Ink, SMALL, STRAW, button_row},
    shell::Shell,
};

const TITLE_BUTTON: [f32; 2] = [300.0, 40.0];

#[derive(Default)]
pub(crate) struct Menu {
    page: Page,
    /// Whether the page has been shown, and so has put the keyboard where it wants it.
    is_settled: bool,
    /// Each covers the page until it is dismissed.
    alerts: VecDeque<Report>,
    /// Kept, so that it is still there after a failed attempt.
    address: String,
}

#[derive(Default)]
enum Page {
    #[default]
    Title,
    Worlds {
        chosen: usize,
    },
    NewWorld(worlds::Draft),
    Rename(WorldEntry),
    Delete(WorldEntry),
    /// With the folder as it is typed.
    Import(String),
    Servers,
    Replays {
        chosen: usize,
    },
    DeleteReplay(ReplayEntry),
    Settings,
    Ended(Disconnect),
    Login(Login),
}

impl Page {
    const WORLDS: Self = Self::Worlds { chosen: 0 };
    const REPLAYS: Self = Self::Replays { chosen: 0 };
}

impl Menu {
    pub(crate) fn add_alerts(&mut self, alerts: impl Iterator<Item = Report>) {
        self.alerts.extend(alerts);
    }

    pub(crate) fn show_ending(&mut self, ending: Disconnect) {
        self.page =
            ending.login_need().map_or(Page::Ended(ending), |need| Page::Login(Login::new(need)));
        self.is_settled = false;
    }

    pub(crate) fn is_choosing_server(&self) -> bool {
        matches!(self.page, Page::Servers)
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        listings: &Listings<'_>,
        backdrop: &Backdrop,
        settings: &mut SettingsScreen,
    ) {
        if let Some(alert) = self.alerts.front() {
            let title = if alert.is_good() { "report-good-title" } else { "report-title" };
            if show_alert(ui, shell, title, &alert.text()) {
                self.alerts.pop_front();
            }
            return;
        }
        let is_fresh = !std::mem::replace(&mut self.is_settled, true);
        let next = match &mut self.page {
            Page::Title => show_title(ui, shell, backdrop),
            Page::Worlds { chosen } => worlds::show_list(ui, shell, listings, chosen),
            Page::NewWorld(draft) => draft.show(ui, shell, listings, is_fresh),
            Page::Rename(world) => worlds::show_rename(ui, shell, world, is_fresh),
            Page::Delete(world) => worlds::show_delete(ui, shell, world),
            Page::Import(folder) => import::show(ui, shell, listings, folder, is_fresh),
            Page::Servers => servers::show(ui, shell, listings, &mut self.address, is_fresh),
            Page::Replays { chosen } => replays::show_list(ui, shell, listings, chosen, is_fresh),
            Page::DeleteReplay(replay) => replays::show_delete(ui, shell, replay),
            Page::Login(login) => login.show(ui, shell, is_fresh).then_some(Page::Title),
            Page::Settings => settings.show(ui, shell, None).then_some(Page::Title),
            Page::Ended(ending) => dialogs::show_ending(ui, shell, ending).then_some(Page::Title),
        };
        if let Some(page) = next {
            (self.page, self.is_settled) = (page, false);
            ui.ctx().request_discard("the new page shows in this frame");
        }
    }
}

fn show_title(ui: &mut Ui, shell: &mut Shell<'_>, backdrop: &Backdrop) -> Option<Page> {
    let screen = ui.ctx().content_rect();
    let title = backdrop.paint_title(ui, pos2(screen.center().x, screen.height() * 0.37));
    let motto = shell.say("title-motto");
    let motto = Ink::new(BODY + 2.0, CREAM).write(
        ui.painter(),
        title.center_bottom() + vec2(0.0, 8.0),
        Align2::CENTER_TOP,
        &motto,
    );
    let version =
        shell.text(&Text::key("title-version").with("version", env!("CARGO_PKG_VERSION")));
    Ink::new(SMALL, STRAW).write(
        ui.painter(),
        screen.left_bottom() + vec2(8.0, -6.0),
        Align2::LEFT_BOTTOM,
        &version,
    );

    let corner = (motto.center_bottom() + vec2(-TITLE_BUTTON[0] / 2.0, 24.0)).round();
    let column = Rect::from_min_size(corner, vec2(TITLE_BUTTON[0], screen.height()));
    let ui = &mut ui.new_child(UiBuilder::new().id_salt("title").max_rect(column));
    let play = shell.button("title-play").main().show_sized(ui, TITLE_BUTTON.into());
    let join = shell.button("title-join").show_sized(ui, TITLE_BUTTON.into());
    let [replays, settings, quit] = button_row(
        ui,
        ["replays-title", "settings-title", "title-quit"].map(|key| shell.button(key)),
    );
    if quit {
        shell.send(Command::Quit);
    }
    let pages = [
        (play || shell.take_enter(), Page::WORLDS),
        (join, Page::Servers),
        (replays, Page::REPLAYS),
        (settings, Page::Settings),
    ];
    pages.into_iter().find_map(|(is_wanted, page)| is_wanted.then_some(page))
}

//! The main menu and its pages.

mod ages;
mod content;
mod content_dialogs;
mod details;
mod import;
mod new_world;
mod replays;
mod servers;
mod setup;
mod world_details;
mod worlds;

use std::{collections::VecDeque, path::PathBuf};

use egui::{Align2, Rect, Ui, UiBuilder, pos2, vec2};
use loam_client::Disconnect;
use loam_protocol::Text;

use crate::{
    Command, Listings, ReplayEntry, Report, WorldEntry,
    backdrop::Backdrop,
    context::ScreenContext,
    dialogs::{Login, SettingsScreen, show_alert, show_disconnect},
    widgets::{BODY, CREAM, SMALL, STRAW, TextStyle, button_row},
};

const TITLE_BUTTON: [f32; 2] = [300.0, 40.0];

#[derive(Default)]
pub(crate) struct Menu {
    page: Page,
    /// Whether the page has been shown, and so has put the keyboard where it wants it.
    was_shown: bool,
    /// Each alert covers the page until it is dismissed.
    alerts: VecDeque<Report>,
    /// The index of the game that is offered for a world whose own is missing.
    other_game: usize,
    /// The typed address, kept so that it is still there after a failed attempt.
    address: String,
}

#[derive(Default)]
enum Page {
    #[default]
    Title,
    Worlds {
        chosen: usize,
    },
    NewWorld(new_world::NewWorldPage),
    Setup(PathBuf, Box<setup::SetupPage>),
    Content(content::ContentPage),
    Details(world_details::DetailsPage),
    Rename(WorldEntry),
    Delete(WorldEntry),
    /// The import page, with the folder as it is typed.
    Import(String),
    Servers,
    Replays {
        chosen: usize,
    },
    DeleteReplay(ReplayEntry),
    Settings,
    Disconnected(Disconnect),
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

    pub(crate) fn show_disconnect(&mut self, disconnect: Disconnect) {
        self.page = disconnect
            .login_need()
            .map_or(Page::Disconnected(disconnect), |need| Page::Login(Login::new(need)));
        self.was_shown = false;
    }

    pub(crate) fn offer_to_join(&mut self, address: String) {
        (self.page, self.was_shown, self.address) = (Page::Servers, false, address);
    }

    pub(crate) fn is_choosing_server(&self) -> bool {
        matches!(self.page, Page::Servers)
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        listings: &Listings<'_>,
        backdrop: &Backdrop,
        settings: &mut SettingsScreen,
    ) {
        if let Some(alert) = self.alerts.front_mut() {
            let text = alert.text();
            let title = if alert.is_good() { "report-good-title" } else { "report-title" };
            let is_done = match alert {
                Report::ImportLacksGame(dir, _) => {
                    import::offer_other_games(ui, cx, listings, dir, &text, &mut self.other_game)
                }
                Report::Imported(world) => import::show_done(ui, cx, world, &text),
                _ => show_alert(ui, cx, title, &text),
            };
            if is_done {
                self.alerts.pop_front();
            }
            return;
        }
        let is_first_frame = !std::mem::replace(&mut self.was_shown, true);
        let next = match &mut self.page {
            Page::Title => show_title(ui, cx, backdrop),
            Page::Worlds { chosen } => worlds::show_list(ui, cx, listings, chosen),
            Page::NewWorld(page) => page.show(ui, cx, listings, is_first_frame),
            Page::Setup(dir, page) => worlds::show_setup(ui, cx, listings, dir, page),
            Page::Content(page) => page.show(ui, cx, listings, is_first_frame),
            Page::Details(page) => page.show(ui, cx, listings),
            Page::Rename(world) => worlds::show_rename(ui, cx, world, is_first_frame),
            Page::Delete(world) => worlds::show_delete(ui, cx, world),
            Page::Import(folder) => import::show(ui, cx, listings, folder, is_first_frame),
            Page::Servers => servers::show(ui, cx, listings, &mut self.address, is_first_frame),
            Page::Replays { chosen } => {
                replays::show_list(ui, cx, listings, chosen, is_first_frame)
            }
            Page::DeleteReplay(replay) => replays::show_delete(ui, cx, replay),
            Page::Login(login) => login.show(ui, cx, is_first_frame).then_some(Page::Title),
            Page::Settings => settings.show(ui, cx, None).then_some(Page::Title),
            Page::Disconnected(disconnect) => {
                show_disconnect(ui, cx, disconnect).then_some(Page::Title)
            }
        };
        if let Some(page) = next {
            (self.page, self.was_shown) = (page, false);
            ui.ctx().request_discard("the new page shows in this frame");
        }
    }
}

fn show_title(ui: &mut Ui, cx: &mut ScreenContext<'_>, backdrop: &Backdrop) -> Option<Page> {
    let screen = ui.ctx().content_rect();
    let title = backdrop.paint_title(ui, pos2(screen.center().x, screen.height() * 0.37));
    let motto = cx.tr("title-motto");
    let motto = TextStyle::new(BODY, CREAM).write(
        ui.painter(),
        title.center_bottom() + vec2(0.0, 8.0),
        Align2::CENTER_TOP,
        &motto,
    );
    let version = cx.text(&Text::key("title-version").with("version", env!("CARGO_PKG_VERSION")));
    TextStyle::new(SMALL, STRAW).write(
        ui.painter(),
        screen.left_bottom() + vec2(8.0, -6.0),
        Align2::LEFT_BOTTOM,
        &version,
    );

    let corner = (motto.center_bottom() + vec2(-TITLE_BUTTON[0] / 2.0, 24.0)).round();
    let column = Rect::from_min_size(corner, vec2(TITLE_BUTTON[0], screen.height()));
    let ui = &mut ui.new_child(UiBuilder::new().id_salt("title").max_rect(column));
    let play = cx.button("title-play").main().show_sized(ui, TITLE_BUTTON.into());
    let join = cx.button("title-join").show_sized(ui, TITLE_BUTTON.into());
    let [content, replays] =
        button_row(ui, ["content-title", "replays-title"].map(|key| cx.button(key)));
    let [settings, quit] =
        button_row(ui, ["settings-title", "title-quit"].map(|key| cx.button(key)));
    if quit {
        cx.send(Command::Quit);
    }
    let pages = [
        (play || cx.take_enter(), Page::WORLDS),
        (join, Page::Servers),
        (content, Page::Content(content::ContentPage::default())),
        (replays, Page::REPLAYS),
        (settings, Page::Settings),
    ];
    pages.into_iter().find_map(|(is_wanted, page)| is_wanted.then_some(page))
}

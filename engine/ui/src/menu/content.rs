//! The Content screen: what is installed, ContentDB, and installing from a file.

use egui::Ui;
use loam_protocol::Text;

use super::{Page, content_dialogs, details};
use crate::{
    Command, ContentCommand, ContentListing, Listings, PackageEntry, PackageKind,
    context::ScreenContext,
    widgets::{
        CREAM, EMBER, Field, GAP, GOLD, INPUT_HEIGHT, LIST_ROW, LongList, Panel, ROW, STRAW, WIDE,
        button_row, cells, columns, list_row, note, paragraph, step_choice, stepper,
    },
};

const LIST_WIDTH: f32 = 420.0;
const WORDS_CHARS_MAX: usize = 100;
const PATH_CHARS_MAX: usize = 1000;
const TABS: [(Tab, &str); 3] = [
    (Tab::Installed, "content-installed"),
    (Tab::Online, "content-online"),
    (Tab::File, "content-file"),
];
const FILTERS: [Option<PackageKind>; 4] =
    [None, Some(PackageKind::Game), Some(PackageKind::Mod), Some(PackageKind::TexturePack)];

#[derive(Default)]
pub(super) struct ContentPage {
    tab: Tab,
    /// Whether the tab has put the keyboard where it wants it.
    has_focused: bool,
    chosen: usize,
    words: String,
    filter: usize,
    path: String,
    removing: Option<Box<PackageEntry>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Installed,
    Online,
    File,
}

impl ContentPage {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        listings: &Listings<'_>,
        is_first_frame: bool,
    ) -> Option<Page> {
        let Some(content) = listings.content else { return Some(Page::Title) };
        if is_first_frame {
            cx.send(Command::Content(ContentCommand::Refresh));
        }
        if let Some(task) = &content.task {
            content_dialogs::show_task(ui, cx, task);
        } else if let Some(proposal) = &content.proposal {
            content_dialogs::show_proposal(ui, cx, proposal);
        } else if let Some(package) = &self.removing {
            if content_dialogs::show_removal(ui, cx, package, listings.worlds) {
                self.removing = None;
            }
        } else {
            return self.show_tabs(ui, cx, content).then_some(Page::Title);
        }
        self.has_focused = false;
        None
    }

    /// Returns whether the player has left.
    fn show_tabs(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        content: &ContentListing,
    ) -> bool {
        let mut is_done = false;
        Panel::new("content", WIDE).titled(cx.tr("content-title")).show(ui, |ui| {
            // A frame after the click on a tab, which would take the keyboard away again.
            let takes_focus = !std::mem::replace(&mut self.has_focused, true);
            let pressed =
                button_row(ui, TABS.map(|(tab, key)| cx.button(key).main_if(tab == self.tab)));
            if let Some(index) = pressed.iter().position(|&is_pressed| is_pressed) {
                (self.tab, self.chosen, self.has_focused) = (TABS[index].0, 0, false);
            }
            match self.tab {
                Tab::Installed => self.show_installed(ui, cx, content),
                Tab::Online => self.show_online(ui, cx, content, takes_focus),
                Tab::File => self.show_file(ui, cx, takes_focus),
            }
            let [update, back] =
                button_row(ui, ["content-update", "button-back"].map(|key| cx.button(key)));
            if update {
                cx.send(Command::Content(ContentCommand::Update));
            }
            is_done = back || cx.take_escape();
        });
        is_done
    }

    fn show_installed(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        content: &ContentListing,
    ) {
        let [left, right] = &mut columns(ui, LIST_WIDTH);
        let empty = cx.tr("content-none");
        let Some(package) = self.show_list(left, cx, &content.installed, empty) else { return };
        details::scrolling(right, &package.name, ROW + GAP, |ui| {
            details::package(ui, cx, package);
            details::names(ui, cx, "content-needs", &package.depends, STRAW);
            let dir = package.dir.iter().map(|dir| dir.to_string_lossy());
            details::names(ui, cx, "content-folder", dir, STRAW);
            if !package.is_removable {
                details::line(ui, &cx.tr("content-not-own"), STRAW);
            }
        });
        let remove = cx.button("content-remove").enabled_if(package.is_removable);
        let remove = if package.kind == PackageKind::TexturePack {
            let is_used = content_dialogs::is_in_use(cx, package);
            let toggle = cx.button(if is_used { "content-stop-using" } else { "content-use" });
            let [toggle, remove] = button_row(right, [toggle.main_if(!is_used), remove]);
            if toggle {
                cx.settings.texture_pack = (!is_used).then(|| package.name.clone());
            }
            remove
        } else {
            remove.show(right)
        };
        self.removing = remove.then(|| Box::new(package.clone()));
    }

    fn show_online(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        content: &ContentListing,
        takes_focus: bool,
    ) {
        let [words, filter, search] = &mut cells(ui, INPUT_HEIGHT, [4.2, 1.8, 1.2]);
        let field = Field::new("words", &mut self.words, WORDS_CHARS_MAX);
        let width = words.available_width();
        field.hint(cx.tr("content-words-hint")).focused_if(ui, takes_focus).show(words, width);
        let shown = cx.tr(FILTERS[self.filter].map_or("content-any-kind", PackageKind::key));
        self.filter = stepper(filter, self.filter, FILTERS.len(), &shown).unwrap_or(self.filter);
        if cx.button("content-search").main().show_in(search) || cx.take_enter() {
            let command = ContentCommand::Search(self.words.clone(), FILTERS[self.filter]);
            cx.send(Command::Content(command));
            (self.chosen, self.has_focused) = (0, false);
        }

        let [left, right] = &mut columns(ui, LIST_WIDTH);
        let (found, empty) = match &content.found {
            Some(found) => (&found[..], Text::key("content-nothing-found")),
            None => (&[][..], Text::key("content-not-asked").with("server", &content.server)),
        };
        let Some(package) = self.show_list(left, cx, found, cx.text(&empty)) else { return };
        details::scrolling(right, &package.name, ROW + GAP, |ui| details::package(ui, cx, package));
        let key = if package.is_installed { "content-reinstall" } else { "content-install" };
        if cx.button(key).main_if(!package.is_installed).show(right) {
            cx.send(Command::Content(ContentCommand::Install(package.name.clone())));
        }
    }

    fn show_file(&mut self, ui: &mut Ui, cx: &mut ScreenContext<'_>, takes_focus: bool) {
        let [ui, _] = &mut columns(ui, WIDE);
        ui.add_space(ROW);
        paragraph(ui, &cx.tr("content-file-about"), CREAM);
        let [path, install] = &mut cells(ui, ROW, [5.0, 1.0]);
        let field = Field::new("package path", &mut self.path, PATH_CHARS_MAX);
        let width = path.available_width();
        field.hint(cx.tr("content-path-hint")).focused_if(ui, takes_focus).show(path, width);
        note(ui, &cx.tr("content-file-note"), STRAW);
        // File managers put quotes around a path that is copied.
        let typed = self.path.trim().trim_matches(['"', '\'']);
        let button = cx.button("content-install").main().enabled_if(!typed.is_empty());
        if button.show_in(install) || !typed.is_empty() && cx.take_enter() {
            cx.send(Command::Content(ContentCommand::InstallPath(typed.into())));
            // A quick failure shows its alert before any task has been seen.
            self.has_focused = false;
        }
    }

    /// Returns the chosen one.
    fn show_list<'a>(
        &mut self,
        ui: &mut Ui,
        cx: &ScreenContext<'_>,
        packages: &'a [PackageEntry],
        empty: String,
    ) -> Option<&'a PackageEntry> {
        let revealed = step_choice(ui, &mut self.chosen, packages.len()).then_some(self.chosen);
        let list =
            LongList { height: ui.available_height(), row_height: LIST_ROW, empty, revealed };
        list.show(ui, packages.iter().enumerate(), |ui, (index, package)| {
            let (state, colour) = match self.tab {
                Tab::Online if package.is_installed => (cx.tr("content-installed"), GOLD),
                _ if package.problem.is_some() => (cx.tr("content-broken"), EMBER),
                _ if content_dialogs::is_in_use(cx, package) => (cx.tr("content-in-use"), GOLD),
                _ => (String::new(), GOLD),
            };
            let kind = cx.tr(package.kind.key());
            let lines = [
                [(&*package.title, CREAM), (&*state, colour)],
                [(&*package.description, STRAW), (&*kind, STRAW)],
            ];
            if list_row(ui, index == self.chosen, lines).clicked() {
                self.chosen = index;
            }
        });
        packages.get(self.chosen)
    }
}

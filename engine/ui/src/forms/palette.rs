//! Every item of the game, searchable, with tabs and a bin.

use egui::{
    Color32, Painter, Pos2, Rect, ScrollArea, Sense, Ui, UiBuilder, Vec2,
    scroll_area::ScrollBarVisibility, vec2,
};
use loam_items::ItemRegistry;

use super::gestures::Target;
use crate::{
    localizer::Localizer,
    pictures::Pictures,
    slots::{SLOT, is_over, paint_icon, paint_slot, paint_tooltip},
    widgets::{
        BODY, BRICK, CREAM, Field, GAP, LEAF, Relief, STRAW, TextStyle, WELL, WOOD, bevel, fill,
    },
};

const COLUMNS: usize = 9;
pub(super) const SEARCH_CHARS_MAX: usize = 40;
pub(super) const SEARCH_HEIGHT: f32 = 30.0;
const SCROLL_BAR_WIDTH: f32 = 12.0;
/// The height that a player's own rows, the title and the frame need.
const REST_OF_FORM: f32 = 275.0;
/// Each group whose name begins so is a tab, whose items are those of the group.
const TAB_GROUP: &str = "tab_";

#[derive(Default)]
pub(super) struct Palette {
    search: String,
    /// The items that fit the search. `None` until they have been listed.
    found: Option<Vec<String>>,
    /// Each tab's group and its first item, which stands for it.
    tabs: Option<Vec<(String, String)>>,
    /// With none, all items show. A search looks at all of them too.
    tab: Option<usize>,
}

impl Palette {
    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        localizer: &Localizer,
        items: &ItemRegistry,
        pictures: &mut Pictures,
        targets: &mut Vec<(Rect, Target)>,
    ) {
        let rows =
            ((ui.ctx().content_rect().height() - REST_OF_FORM) / SLOT).floor().clamp(2.0, 6.0);
        let width = COLUMNS as f32 * SLOT;
        let has_turned = self.show_tabs(ui, localizer, items, pictures);
        let (_, area) =
            ui.allocate_space(vec2(width + SCROLL_BAR_WIDTH, SEARCH_HEIGHT + GAP + rows * SLOT));
        let head = area.with_max_y(area.top() + SEARCH_HEIGHT);
        let body = area.with_min_y(area.bottom() - rows * SLOT);
        let pointer = ui.ctx().pointer_latest_pos();

        let search = Field::new("search", &mut self.search, SEARCH_CHARS_MAX)
            .hint(localizer.tr("palette-search"));
        let has_changed = search
            .show(&mut ui.new_child(UiBuilder::new().max_rect(head)), width - SLOT - GAP)
            || has_turned;
        let bin =
            Rect::from_min_size(head.min + vec2(width - SLOT, 0.0), vec2(SLOT, SEARCH_HEIGHT));
        paint_bin(ui.painter(), bin, is_over(bin, pointer));
        targets.push((bin, Target::Bin));

        self.found.take_if(|_| has_changed);
        self.tab.take_if(|_| !self.search.is_empty());
        let tab = self.tab.and_then(|tab| Some(self.tabs.as_ref()?.get(tab)?.0.as_str()));
        let found = self.found.get_or_insert_with(|| matching(items, localizer, tab, &self.search));
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(body).layout(egui::Layout::default()));
        ui.spacing_mut().item_spacing = Vec2::ZERO;
        let mut scroll = ScrollArea::vertical()
            .auto_shrink(false)
            .scroll_bar_visibility(ScrollBarVisibility::AlwaysVisible);
        if has_changed {
            scroll = scroll.vertical_scroll_offset(0.0);
        }
        scroll.show_rows(
            ui,
            SLOT,
            found.len().div_ceil(COLUMNS).max(rows as usize),
            |ui, shown_rows| {
                for row in shown_rows {
                    let (_, line) = ui.allocate_space(vec2(width, SLOT));
                    for column in 0..COLUMNS {
                        let rect = Rect::from_min_size(
                            line.min + vec2(column as f32 * SLOT, 0.0),
                            Vec2::splat(SLOT),
                        );
                        let item = found.get(row * COLUMNS + column);
                        let shown = rect.intersect(ui.clip_rect());
                        paint_slot(ui.painter(), rect, item.is_some() && is_over(shown, pointer));
                        if let Some(item) = item {
                            paint_icon(ui.painter(), pictures, item, rect.center(), Color32::WHITE);
                            targets.push((shown, Target::Palette(item.clone())));
                        }
                    }
                }
            },
        );
        if found.is_empty() {
            TextStyle::new(BODY, STRAW).write_on_strip(
                ui.painter(),
                body.center(),
                egui::Align2::CENTER_CENTER,
                &localizer.tr("palette-nothing"),
            );
        }
    }

    /// Returns whether another was chosen.
    fn show_tabs(
        &mut self,
        ui: &mut Ui,
        localizer: &Localizer,
        items: &ItemRegistry,
        pictures: &mut Pictures,
    ) -> bool {
        let (tabs, before) = (self.tabs.get_or_insert_with(|| tabs(items)), self.tab);
        if tabs.is_empty() {
            return false;
        }
        let (_, row) = ui.allocate_space(vec2(COLUMNS as f32 * SLOT, SLOT));
        for (index, (group, item)) in tabs.iter().enumerate() {
            let rect =
                Rect::from_min_size(row.min + vec2(index as f32 * SLOT, 0.0), Vec2::splat(SLOT));
            let response = ui.interact(rect, ui.scope_id().with(("tab", index)), Sense::CLICK);
            let face = if before == Some(index) { LEAF } else { WOOD };
            ui.painter().add(bevel(ui.painter(), rect, face, Relief::Raised));
            paint_icon(ui.painter(), pictures, item, rect.center(), Color32::WHITE);
            if let Some(pointer) = response.hover_pos() {
                let above =
                    ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, ui.scope_id()));
                paint_tooltip(
                    &above,
                    pointer,
                    &localizer.named("tab", &group[TAB_GROUP.len()..]),
                    "",
                );
            }
            if response.clicked() {
                (self.tab, self.search) =
                    (Some(index).filter(|_| before != Some(index)), String::new());
            }
        }
        self.tab != before
    }
}

/// In the order of their first items.
fn tabs(items: &ItemRegistry) -> Vec<(String, String)> {
    let mut tabs = Vec::<(String, String)>::new();
    for def in items.defs().iter().filter(|def| !def.hidden && !def.name.is_empty()) {
        for group in def.groups.keys().filter(|it| it.starts_with(TAB_GROUP)) {
            if tabs.len() < COLUMNS && tabs.iter().all(|(known, _)| known != group) {
                tabs.push((group.clone(), def.name.clone()));
            }
        }
    }
    tabs
}

fn matching(
    items: &ItemRegistry,
    localizer: &Localizer,
    tab: Option<&str>,
    search: &str,
) -> Vec<String> {
    let offered = items.defs().iter().filter(|def| !def.hidden && !def.name.is_empty());
    let offered = offered.filter(|def| tab.is_none_or(|it| def.groups.contains_key(it)));
    offered.map(|def| &def.name).filter(|name| is_found(localizer, name, search)).cloned().collect()
}

/// Each word must be in the item's translated or technical name.
pub(super) fn is_found(localizer: &Localizer, item: &str, search: &str) -> bool {
    let own = item.rsplit(':').next().unwrap_or_default();
    let about = || localizer.about_item(item).unwrap_or_default();
    let names = || format!("{} {own} {}", localizer.item(item), about()).to_lowercase();
    let fits = |word: &str| names().contains(word) || word.contains(':') && item.contains(word);
    search.to_lowercase().split_whitespace().all(fits)
}

fn paint_bin(painter: &Painter, rect: Rect, is_lit: bool) {
    let face = WELL.lerp_to_gamma(BRICK, if is_lit { 0.9 } else { 0.45 });
    painter.add(bevel(painter, rect, face, Relief::Sunken));
    let middle: Pos2 = rect.center().round();
    let part = |x, y, width, height, colour| {
        fill(painter, Rect::from_min_size(middle + vec2(x, y), vec2(width, height)), colour)
    };
    part(-2.0, -10.0, 4.0, 2.0, CREAM);
    part(-8.0, -8.0, 16.0, 2.0, CREAM);
    part(-6.0, -4.0, 12.0, 13.0, CREAM);
    part(-3.0, -2.0, 2.0, 9.0, face);
    part(1.0, -2.0, 2.0, 9.0, face);
}

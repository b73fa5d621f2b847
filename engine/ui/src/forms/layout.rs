//! Laying out and painting a form's widgets.

use std::collections::BTreeMap;

use egui::{Align2, Color32, Pos2, Rect, Ui, Vec2, vec2};
use loam_client::Play;
use loam_items::{CRAFT_LIST, Grid, Holder, Inventory, ItemRegistry, SlotRef, Stack};
use loam_protocol::{CHAT_CHARS_MAX, Form, Widget};

use super::{
    gauge::{ARROW, Gauge, image_size, paint_arrow},
    gestures::Target,
    palette::Palette,
};
use crate::{
    localizer::Localizer,
    pictures::Pictures,
    slots::{SLOT, is_over, paint_icon, paint_slot, paint_stack, paint_tooltip},
    widgets::{Button, Field, ROW, Relief, TextStyle, WELL, bevel, picture, progress, switch},
};

/// Further widgets and slots of one form are left out.
pub(super) const PARTS_MAX: usize = 4096;
const COLUMNS_MAX: u8 = 32;
/// The width of text, which is that of a player's rows.
pub(super) const TEXT_WIDTH: f32 = 9.0 * SLOT;
const PRODUCT_SLOT: f32 = 50.0;

/// By a row's or column's place in the walk: the size of each child across it, as last drawn.
pub(super) type Extents = BTreeMap<usize, Vec<f32>>;

/// The button that reads like the form's title. A form that has one is a set of pages.
pub(super) fn open_tab(form: &Form) -> Option<&String> {
    let mut rows = form.widgets().filter_map(|widget| match widget {
        Widget::Row(children) => Some(&children.0),
        _ => None,
    });
    let is_button = |widget: &Widget| matches!(widget, Widget::Button { .. });
    rows.find_map(|row| {
        let tab = row.iter().find_map(|widget| match widget {
            Widget::Button { name, label } if *label == form.title => Some(name),
            _ => None,
        });
        tab.filter(|_| row.iter().all(is_button))
    })
}

/// The first button, which Enter presses. Not one that follows goods, since that would trade them,
/// unless a field has come between.
pub(super) fn main_button(form: &Form) -> Option<&String> {
    let mut follows_goods = false;
    for widget in form.widgets() {
        match widget {
            Widget::Button { name, .. } if !follows_goods => {
                return open_tab(form).is_none_or(|tab| tab == name).then_some(name);
            }
            Widget::Goods(_) => follows_goods = true,
            Widget::Field { .. } => follows_goods = false,
            _ => {}
        }
    }
    None
}

/// The first field, which takes the keyboard as it appears. Slots need the keys for themselves.
fn main_field(form: &Form) -> Option<&String> {
    let field = form.widgets().find_map(|widget| match widget {
        Widget::Field { name, .. } => Some(name),
        _ => None,
    });
    field.filter(|_| !form.widgets().any(|widget| matches!(widget, Widget::Slots { .. })))
}

pub(super) struct Inventories {
    pub(super) player: Inventory,
    pub(super) opened: Inventory,
}

impl Inventories {
    /// What a crafting grid of that edge would make.
    pub(super) fn product<'a>(&self, items: &'a ItemRegistry, edge: usize) -> Option<&'a Stack> {
        items.craft(self.player.list(CRAFT_LIST).get(..edge * edge)?)
    }

    pub(super) fn stack(&self, slot: &SlotRef) -> Option<&Stack> {
        self.of(slot).stack(&slot.list, slot.index.into())
    }

    pub(super) fn has(&self, slot: &SlotRef) -> bool {
        usize::from(slot.index) < self.of(slot).list(&slot.list).len()
    }

    fn of(&self, slot: &SlotRef) -> &Inventory {
        if slot.holder == Holder::Player { &self.player } else { &self.opened }
    }
}

/// One walk over a form's widgets.
pub(super) struct Layout<'a> {
    pub(super) form: &'a Form,
    /// The button that stands out.
    pub(super) highlighted: Option<&'a String>,
    pub(super) play: &'a Play,
    pub(super) inventories: &'a Inventories,
    pub(super) localizer: &'a Localizer,
    pub(super) pictures: &'a mut Pictures,
    pub(super) palette: &'a mut Palette,
    pub(super) entries: &'a mut BTreeMap<(String, String), (String, String)>,
    pub(super) extents: &'a mut Extents,
    pub(super) pointer: Option<Pos2>,
    pub(super) targets: Vec<(Rect, Target)>,
    pub(super) pressed: Option<String>,
    pub(super) parts_left: usize,
}

impl Layout<'_> {
    pub(super) fn widget(&mut self, ui: &mut Ui, widget: &Widget) {
        let Some(parts_left) = self.parts_left.checked_sub(1) else { return };
        self.parts_left = parts_left;
        match widget {
            Widget::Column(children) => _ = ui.vertical(|ui| self.line(ui, &children.0, false)),
            Widget::Row(children) => _ = ui.horizontal_top(|ui| self.line(ui, &children.0, true)),
            Widget::Gap => ui.add_space(if ui.layout().is_horizontal() { 16.0 } else { 4.0 }),
            Widget::Label(label) => {
                text(ui, TextStyle::BODY.wrapped(TEXT_WIDTH), &self.localizer.text(label))
            }
            Widget::Image { texture, slots } => {
                let (_, rect) = ui.allocate_space(image_size(*slots));
                if ui.is_rect_visible(rect) {
                    picture(
                        ui.painter(),
                        self.pictures.file(ui.painter(), texture),
                        rect,
                        Color32::WHITE,
                    );
                }
            }
            Widget::Button { name, label } => {
                let label = self.localizer.text(label);
                let width =
                    TextStyle::BODY.truncated(TEXT_WIDTH).lay_out(ui.painter(), &label).size().x
                        + 32.0;
                let button = Button::new(label).main_if(self.highlighted == Some(name));
                if button.show_sized(ui, vec2(width.max(2.0 * SLOT), ROW)) {
                    self.pressed = Some(name.clone());
                }
            }
            Widget::Field { name, label, value } => {
                ui.vertical(|ui| {
                    text(ui, TextStyle::BODY.wrapped(TEXT_WIDTH), &self.localizer.text(label));
                    let is_new =
                        !self.entries.contains_key(&(self.form.name.clone(), name.clone()));
                    let takes_keys = is_new && main_field(self.form) == Some(name);
                    Field::new(name, self.entry(name, value), CHAT_CHARS_MAX)
                        .focused_if(ui, takes_keys)
                        .show(ui, TEXT_WIDTH * 2.0 / 3.0);
                });
            }
            Widget::Checkbox { name, label, checked } => {
                ui.horizontal(|ui| {
                    let entry = self.entry(name, &checked.to_string());
                    let mut is_on = entry == "true";
                    switch(ui, &mut is_on);
                    *entry = is_on.to_string();
                    text(ui, TextStyle::BODY.truncated(TEXT_WIDTH), &self.localizer.text(label));
                });
            }
            Widget::Goods(stack) => {
                let (_, rect) = ui.allocate_space(Vec2::splat(SLOT));
                if ui.is_rect_visible(rect) {
                    paint_stack(ui.painter(), self.pictures, stack, rect.center());
                }
                if let Some(pointer) =
                    self.pointer.filter(|&pointer| rect.intersect(ui.clip_rect()).contains(pointer))
                {
                    let above = ui
                        .ctx()
                        .layer_painter(egui::LayerId::new(egui::Order::Tooltip, ui.scope_id()));
                    paint_tooltip(&above, pointer, &self.localizer.item(stack.kind()), "");
                }
            }
            Widget::Progress(share) => progress(ui, 3.0 * SLOT, Some(*share)),
            Widget::Slots { grid, columns, ghost } => {
                self.slots(ui, grid, *columns, ghost.as_deref())
            }
            Widget::Palette if self.play.screen().abilities.endless_items => {
                let items = &self.play.content().items;
                self.palette.show(ui, self.localizer, items, self.pictures, &mut self.targets);
            }
            Widget::OwnFigure => {
                let (_, rect) = ui.allocate_space(vec2(2.0, 3.0) * SLOT + vec2(0.0, 16.0));
                ui.painter().add(bevel(ui.painter(), rect, WELL, Relief::Sunken));
                self.pictures.paint_player(ui.painter(), rect.center_bottom() - vec2(0.0, 5.0));
            }
            Widget::Palette | Widget::Canvas(_) | Widget::Recipes(_) => {}
            Widget::Crafting { edge } => self.crafting(ui, (*edge).min(3)),
        }
    }

    /// A row or a column, with its children centred across it. A column of rows lines up on the left.
    fn line(&mut self, ui: &mut Ui, children: &[Widget], is_row: bool) {
        let (place, across) = (self.parts_left, usize::from(is_row));
        let known = self.extents.remove(&place).unwrap_or_default();
        let widest = known.iter().copied().fold(0.0, f32::max);
        let mut extents = Vec::new();
        let is_table = children.iter().all(|child| matches!(child, Widget::Row(_)));
        let mut rest = children;
        while let Some(child) = rest.first().filter(|_| self.parts_left > 0) {
            let index = extents.len();
            let gauge = Gauge::at(rest).filter(|_| is_row);
            rest = &rest[gauge.as_ref().map_or(1, Gauge::widgets)..];
            let reads_from_left = is_table
                || matches!(
                    child,
                    Widget::Label(_) | Widget::Field { .. } | Widget::Checkbox { .. }
                );
            let extent = known.get(index).filter(|_| is_row || !reads_from_left);
            let slack = extent.map_or(0.0, |extent| ((widest - extent) / 2.0).floor());
            let mut add = |ui: &mut Ui| {
                ui.add_space(slack);
                let drawn = ui.vertical(|ui| match &gauge {
                    Some(gauge) => {
                        self.parts_left -= 1;
                        gauge.show(ui, self.pictures);
                    }
                    None => self.widget(ui, child),
                });
                drawn.response.rect.size()[across]
            };
            extents.push(match (child, is_row) {
                (Widget::Gap, _) => {
                    self.widget(ui, child);
                    0.0
                }
                (_, true) => ui.vertical(&mut add).inner.round(),
                (_, false) => ui.horizontal_top(&mut add).inner.round(),
            });
        }
        if extents != known {
            ui.ctx().request_discard("widgets must be centred anew");
        }
        self.extents.insert(place, extents);
    }

    fn crafting(&mut self, ui: &mut Ui, edge: u8) {
        ui.horizontal_top(|ui| {
            self.slots(ui, &Grid::crafting(edge), edge, None);
            let height = (f32::from(edge) * SLOT).max(PRODUCT_SLOT);
            let (_, area) = ui.allocate_space(vec2(ARROW.x + 18.0 + PRODUCT_SLOT, height));
            let rect =
                Align2::RIGHT_CENTER.anchor_size(area.right_center(), Vec2::splat(PRODUCT_SLOT));
            let (painter, shown) = (ui.painter(), rect.intersect(ui.clip_rect()));
            let product = self.inventories.product(&self.play.content().items, edge.into());
            let arrow = area.left_center() + vec2(ARROW.x / 2.0 + 6.0, 0.0);
            paint_arrow(painter, arrow, product.is_some().into());
            paint_slot(painter, rect, is_over(shown, self.pointer));
            if let Some(product) = product {
                paint_stack(painter, self.pictures, product, rect.center());
            }
            self.targets.push((shown, Target::Product));
        });
    }

    /// What the player has typed survives a new copy of the form, unless that has a new value.
    fn entry(&mut self, name: &str, given: &str) -> &mut String {
        let entry = self.entries.entry((self.form.name.clone(), name.to_owned())).or_default();
        if entry.0 != given {
            *entry = (given.to_owned(), given.chars().take(CHAT_CHARS_MAX).collect());
        }
        &mut entry.1
    }

    fn slots(&mut self, ui: &mut Ui, grid: &Grid, columns: u8, ghost: Option<&str>) {
        let count = usize::from(grid.count).min(self.parts_left);
        let columns = usize::from(columns.clamp(1, COLUMNS_MAX));
        self.parts_left -= count;
        let (_, area) = ui
            .allocate_space(vec2(columns.min(count) as f32, count.div_ceil(columns) as f32) * SLOT);
        for (index, slot) in grid.slots().take(count).enumerate() {
            let corner = area.min + vec2((index % columns) as f32, (index / columns) as f32) * SLOT;
            let rect = Rect::from_min_size(corner, Vec2::splat(SLOT));
            let painter = ui.painter();
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let shown = rect.intersect(ui.clip_rect());
            paint_slot(painter, rect, is_over(shown, self.pointer));
            match (self.inventories.stack(&slot), ghost) {
                (Some(stack), _) => paint_stack(painter, self.pictures, stack, rect.center()),
                (None, Some(ghost)) => paint_icon(
                    painter,
                    self.pictures,
                    ghost,
                    rect.center(),
                    Color32::from_white_alpha(60),
                ),
                (None, None) => {}
            }
            self.targets.push((shown, Target::Slot(slot)));
        }
    }
}

pub(super) fn text(ui: &mut Ui, style: TextStyle, text: &str) {
    let (_, rect) = ui.allocate_space(style.lay_out(ui.painter(), text).size());
    style.write(ui.painter(), rect.min, Align2::LEFT_TOP, text);
}

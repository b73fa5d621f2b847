//! A form that the server has described: its panel, its tooltips and its buttons.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use egui::{Rect, ScrollArea, Ui, Vec2, vec2};
use loam_client::Play;
use loam_items::{CURSOR_LIST, HOTBAR_SLOTS, Holder, SlotRef, Stack, Table};
use loam_protocol::{Canvas, Form, Text, Tooltip, Widget};

use super::{
    canvas::{Values, Walk},
    gestures::{Gestures, Target},
    layout::{Extents, Inventories, Layout, PARTS_MAX, TEXT_WIDTH, main_button, open_tab, text},
    palette::Palette,
    recipe_book::{BOOK_WIDTH, BookContext, RecipeBook, paint_recipe},
    tooltip,
};
use crate::{
    Control,
    context::ScreenContext,
    pictures::Pictures,
    slots::{SLOT, paint_game_tooltip, paint_stack, paint_stack_in, paint_tooltip},
    widgets::{BODY, GOLD, INK, Panel, TextStyle, shade},
};

/// Where the hotbar's first slot lies in every form, from the middle of the window.
const HOTBAR_CORNER: Vec2 = vec2(HOTBAR_SLOTS as f32 * SLOT / -2.0, 125.0);
/// What the panel needs around a form's body: across, and down with the title.
const PANEL_MARGIN: Vec2 = vec2(44.0, 60.0);
/// The body of a form with tabs has one size, so that they stay where they are.
const PAGE_SIZE: Vec2 = vec2(660.0, 480.0);

#[derive(Default)]
pub(crate) struct FormScreen {
    gestures: Gestures,
    palette: Palette,
    book: RecipeBook,
    extents: Extents,
    canvas: Values,
    wants_pause: bool,
    /// The name of the form that the scroll position belongs to.
    scrolled_form: Option<String>,
    /// The offset from the panel's corner to the hotbar's, if the form has one.
    to_hotbar: Option<Vec2>,
    /// By form and widget: what the server gave, and what the player has made of it.
    entries: BTreeMap<(String, String), (String, String)>,
}

impl FormScreen {
    pub(crate) fn handle_key(&mut self, control: Control) {
        self.gestures.handle_key(control);
    }

    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        play: &mut Play,
        pictures: &mut Pictures,
    ) {
        self.gestures.handle_input(ui.ctx(), play);
        let Some(form) = play.screen().form.clone() else { return };
        if let Some(canvas) = form.canvas() {
            return self.show_canvas(ui, cx, play, pictures, (&form, canvas));
        }
        self.forget_entries_not_in(&form);
        let inventories = self.inventories(play, &form);
        let was_typing = ui.ctx().text_edit_focused();
        let is_new = self.scrolled_form.replace(form.name.clone()).as_ref() != Some(&form.name);
        let tab = open_tab(&form);
        let mut layout = Layout {
            form: &form,
            highlighted: tab.or_else(|| main_button(&form)),
            play,
            inventories: &inventories,
            localizer: cx.localizer,
            pictures,
            palette: &mut self.palette,
            entries: &mut self.entries,
            extents: &mut self.extents,
            pointer: ui.ctx().pointer_latest_pos(),
            targets: Vec::new(),
            pressed: None,
            parts_left: PARTS_MAX,
        };
        shade(ui.painter(), INK.gamma_multiply(0.45));
        let edge = form.widgets().find_map(|widget| match widget {
            Widget::Crafting { edge } => Some(usize::from(*edge).min(3)),
            _ => None,
        });
        let machine = form.widgets().find_map(|widget| match widget {
            Widget::Recipes(recipes) => Some(&recipes[..]),
            _ => None,
        });
        let edge = edge.or(machine.map(|_| 3));
        let has_palette = form.widgets().any(|widget| *widget == Widget::Palette);
        let screen = ui.ctx().content_rect();
        let margin = edge.map_or(0.0, |_| BOOK_WIDTH + 2.0);
        let room = (screen.size() - PANEL_MARGIN - vec2(margin, 0.0)).max(Vec2::splat(SLOT));
        let room = if tab.is_some() { room.min(PAGE_SIZE) } else { room };
        // With a palette beside the rows, that would push the form off the middle.
        let corner = self
            .to_hotbar
            .filter(|_| !has_palette)
            .map(|way| screen.center() + HOTBAR_CORNER - way);
        let mut panel = Panel::new("form", room.x).placed(corner, margin).show(ui, |ui| {
            text(ui, TextStyle::new(BODY, GOLD).truncated(TEXT_WIDTH), &cx.text(&form.title));
            let mut body =
                ScrollArea::both().max_width(room.x).max_height(room.y).auto_shrink(tab.is_none());
            if is_new {
                body = body.scroll_offset(Vec2::ZERO);
            }
            body.show(ui, |ui| layout.widget(ui, &form.body));
        });
        let Layout { mut targets, mut pressed, .. } = layout;
        self.find_hotbar(ui, panel, &targets);
        let (localizer, items) = (cx.localizer, &play.content().items);
        let book_context = BookContext {
            localizer,
            items,
            inventory: &inventories.player,
            opened: &inventories.opened,
            edge: edge.unwrap_or(0),
            machine,
        };
        if edge.is_some() {
            panel = panel.union(self.book.show(ui, panel, &book_context, pictures, &mut targets));
        }
        self.gestures.set_targets(ui.ctx(), panel, targets);
        self.paint_at_pointer(ui, &book_context, &inventories, pictures);

        // Enter in a search box only ends the search.
        let has_search = edge.is_some() || has_palette;
        if cx.take_enter() && !(was_typing && has_search) {
            pressed = pressed.or_else(|| main_button(&form).cloned());
        }
        if let Some(button) = pressed {
            let fields =
                self.entries.iter().map(|((_, name), (_, value))| (name.clone(), value.clone()));
            play.submit(&button, fields.collect());
        }
        if cx.take_escape() {
            play.close_form();
        }
    }

    fn show_canvas(
        &mut self,
        ui: &mut Ui,
        cx: &mut ScreenContext<'_>,
        play: &mut Play,
        pictures: &mut Pictures,
        (form, canvas): (&Form, &Arc<Canvas>),
    ) {
        let (inventories, localizer) = (self.inventories(play, form), cx.localizer);
        let shown = Walk::new(localizer, pictures, &inventories, &mut self.canvas)
            .show(ui, &form.name, canvas);
        self.gestures.set_targets(ui.ctx(), shown.panel, shown.targets);
        if let Some(pointer) = ui.ctx().pointer_latest_pos() {
            let above =
                &ui.ctx().layer_painter(egui::LayerId::new(egui::Order::Tooltip, ui.scope_id()));
            let pointed = match self.gestures.target_at(pointer) {
                Some(Target::Slot(slot)) => inventories.stack(&slot),
                _ => None,
            };
            match (inventories.player.stack(CURSOR_LIST, 0), pointed, shown.tooltip) {
                (Some(stack), ..) => paint_stack_in(
                    above,
                    pictures,
                    stack,
                    Rect::from_center_size(pointer, Vec2::splat(SLOT + 6.0)),
                ),
                (_, Some(stack), _) => paint_game_tooltip(
                    above,
                    pointer,
                    &localizer.title(stack),
                    canvas.tooltip_colours,
                ),
                (.., Some(Tooltip { text, colours })) => {
                    paint_game_tooltip(
                        above,
                        pointer,
                        &localizer.spans(&text),
                        [0, 1].map(|n| colours[n].or(canvas.tooltip_colours[n])),
                    );
                }
                _ => {}
            }
        }
        if let Some(used) = shown.used {
            play.submit(&used.name, self.canvas.submit(used.detail));
            used.sound.into_iter().for_each(|name| play.play_sound(&name));
        } else if !ui.ctx().text_edit_focused() && cx.take_enter() {
            play.submit("", self.canvas.submit(String::new()));
        }
        // The pause menu must stay within reach.
        if cx.take_escape() {
            self.wants_pause = canvas.is_pinned;
            play.close_form();
        }
    }

    /// Whether the player has tried to leave a form that cannot be closed.
    pub(crate) fn take_pause(&mut self) -> bool {
        std::mem::take(&mut self.wants_pause)
    }

    /// Old entries would otherwise pile up, and be sent with a later form of the same name.
    fn forget_entries_not_in(&mut self, form: &Form) {
        let inputs = BTreeSet::from_iter(form.widgets().filter_map(|widget| match widget {
            Widget::Field { name, .. } | Widget::Checkbox { name, .. } => Some(name),
            _ => None,
        }));
        self.entries.retain(|(owner, name), _| *owner == form.name && inputs.contains(name));
    }

    fn find_hotbar(&mut self, ui: &Ui, panel: Rect, targets: &[(Rect, Target)]) {
        let first = Target::Slot(SlotRef::main(0));
        let found = targets.iter().find(|(_, target)| *target == first);
        let way = found.map(|(slot, _)| (slot.min - panel.min).round());
        if std::mem::replace(&mut self.to_hotbar, way) != way {
            ui.ctx().request_discard("a form must be moved to its hotbar's place");
        }
    }

    /// The inventories as they would be if the drag under way ended now.
    fn inventories(&self, play: &Play, form: &Form) -> Inventories {
        let mut player = play.inventory(Holder::Player).cloned().unwrap_or_default();
        let mut opened = play.inventory(Holder::Opened).cloned();
        if let Some(gesture) = self.gestures.pending() {
            let grids = &Form::reachable_grids(Some(form));
            let items = &play.content().items;
            _ = Table {
                player: &mut player,
                opened: opened.as_mut(),
                grids,
                items,
                endless_items: false,
            }
            .apply(&gesture);
        }
        Inventories { player, opened: opened.unwrap_or_default() }
    }

    fn paint_at_pointer(
        &self,
        ui: &Ui,
        book_context: &BookContext<'_>,
        inventories: &Inventories,
        pictures: &mut Pictures,
    ) {
        let (painter, localizer) = (ui.painter(), book_context.localizer);
        let Some(pointer) = ui.ctx().pointer_latest_pos() else { return };
        if let Some(stack) = inventories.player.stack(CURSOR_LIST, 0) {
            return paint_stack(painter, pictures, stack, pointer);
        }
        let (title, detail) = match self.gestures.target_at(pointer) {
            Some(Target::Slot(slot)) => {
                let Some(stack) = inventories.stack(&slot) else { return };
                tooltip::describe(localizer, book_context.items, stack)
            }
            Some(Target::Palette(item)) => {
                let (title, detail) =
                    tooltip::describe(localizer, book_context.items, &Stack::new(&item, 1));
                // Commands take this name.
                (
                    title,
                    format!("{detail}\n{}", localizer.text(&Text::Plain(item)))
                        .trim_start()
                        .to_owned(),
                )
            }
            Some(Target::Product) => {
                let Some(product) = inventories.product(book_context.items, book_context.edge)
                else {
                    return;
                };
                (localizer.item(&product.name), localizer.tr("craft-take"))
            }
            Some(Target::Recipe(index) | Target::Supply(index, _)) => {
                return paint_recipe(painter, pointer, book_context, pictures, index);
            }
            Some(Target::Bin) => (localizer.tr("palette-bin"), localizer.tr("palette-bin-hint")),
            Some(Target::Outside) | None => return,
        };
        paint_tooltip(painter, pointer, &title, &detail);
    }
}

//! A form that the server has described: its panel, its tooltips and its buttons.

use std::collections::{BTreeMap, BTreeSet};

use egui::{Rect, ScrollArea, Ui, Vec2, vec2};
use loam_client::Play;
use loam_items::{CURSOR_LIST, HOTBAR_SLOTS, Holder, SlotRef, Stack, Table};
use loam_protocol::{Form, Text, Widget};

use super::{
    Pictures,
    book::{BOOK_WIDTH, Book, Reader, paint_recipe},
    gestures::{Gestures, Target},
    layout::{Extents, Holdings, Layout, PARTS_MAX, TEXT_WIDTH, main_button, text},
    palette::Palette,
    slots::{SLOT, paint_stack, paint_tooltip},
};
use crate::{
    Control,
    look::{BODY, GOLD, INK, Ink, Panel, shade},
    shell::Shell,
    words::Words,
};

/// Where the hotbar's first slot lies in every form, from the middle of the window.
const HOTBAR_CORNER: Vec2 = vec2(HOTBAR_SLOTS as f32 * SLOT / -2.0, 125.0);
/// What the panel needs around a form's body: across, and down with the title.
const SURROUND: Vec2 = vec2(44.0, 60.0);

#[derive(Default)]
pub(super) struct FormScreen {
    gestures: Gestures,
    palette: Palette,
    book: Book,
    extents: Extents,
    /// From the panel's corner to the hotbar's, if the form has one.
    to_hotbar: Option<Vec2>,
    /// By form and widget: what the server gave, and what the player has made of it.
    entries: BTreeMap<(String, String), (String, String)>,
}

impl FormScreen {
    pub(super) fn take_key(&mut self, control: Control) {
        self.gestures.take_key(control);
    }

    pub(super) fn show(
        &mut self,
        ui: &mut Ui,
        shell: &mut Shell<'_>,
        play: &mut Play,
        pictures: &mut Pictures,
    ) {
        self.gestures.follow_input(ui.ctx(), play);
        let Some(form) = play.screen().form.clone() else { return };
        self.forget_entries_not_in(&form);
        let holdings = self.holdings(play, &form);
        let was_typing = ui.ctx().text_edit_focused();
        let mut layout = Layout {
            form: &form,
            play,
            holdings: &holdings,
            words: shell.words,
            pictures,
            palette: &mut self.palette,
            entries: &mut self.entries,
            extents: &mut self.extents,
            pointer: ui.ctx().pointer_latest_pos(),
            places: Vec::new(),
            pressed: None,
            parts_left: PARTS_MAX,
        };
        shade(ui.painter(), INK.gamma_multiply(0.45));
        let edge = form.widgets().find_map(|widget| match widget {
            Widget::Crafting { edge } => Some(usize::from(*edge).min(3)),
            _ => None,
        });
        let screen = ui.ctx().content_rect();
        let margin = edge.map_or(0.0, |_| BOOK_WIDTH + 2.0);
        let room = (screen.size() - SURROUND - vec2(margin, 0.0)).max(Vec2::splat(SLOT));
        let corner = self.to_hotbar.map(|way| screen.center() + HOTBAR_CORNER - way);
        let mut panel = Panel::new("form", room.x).placed(corner, margin).show(ui, |ui| {
            text(
                ui,
                Ink::new(BODY + 2.0, GOLD).bold().within(TEXT_WIDTH),
                &shell.text(&form.title),
            );
            let body = ScrollArea::both().max_width(room.x).max_height(room.y);
            body.show(ui, |ui| layout.widget(ui, &form.body));
        });
        let Layout { mut places, mut pressed, .. } = layout;
        self.find_hotbar(ui, panel, &places);
        let (words, items) = (shell.words, &play.content().items);
        let reader = Reader { words, items, inventory: &holdings.player, edge: edge.unwrap_or(0) };
        if edge.is_some() {
            panel = panel.union(self.book.show(ui, panel, &reader, pictures, &mut places));
        }
        self.gestures.set_places(ui.ctx(), panel, places);
        self.paint_at_pointer(ui, &reader, &holdings, pictures);

        // Enter in a search box only ends the search.
        let has_search = edge.is_some() || form.widgets().any(|it| *it == Widget::Palette);
        if shell.take_enter() && !(was_typing && has_search) {
            pressed = pressed.or_else(|| main_button(&form).cloned());
        }
        if let Some(button) = pressed {
            let fields =
                self.entries.iter().map(|((_, name), (_, value))| (name.clone(), value.clone()));
            play.submit(&button, fields.collect());
        }
        if shell.take_escape() {
            play.close_form();
        }
    }

    /// Or they would pile up, and be sent with a later form of the same name.
    fn forget_entries_not_in(&mut self, form: &Form) {
        let inputs = BTreeSet::from_iter(form.widgets().filter_map(|widget| match widget {
            Widget::Field { name, .. } | Widget::Checkbox { name, .. } => Some(name),
            _ => None,
        }));
        self.entries.retain(|(owner, name), _| *owner == form.name && inputs.contains(name));
    }

    fn find_hotbar(&mut self, ui: &Ui, panel: Rect, places: &[(Rect, Target)]) {
        let first = Target::Slot(SlotRef::main(0));
        let found = places.iter().find(|(_, target)| *target == first);
        let way = found.map(|(slot, _)| (slot.min - panel.min).round());
        if std::mem::replace(&mut self.to_hotbar, way) != way {
            ui.ctx().request_discard("a form must be moved to its hotbar's place");
        }
    }

    /// The inventories as they would be if the drag under way ended now.
    fn holdings(&self, play: &Play, form: &Form) -> Holdings {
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
        Holdings { player, opened: opened.unwrap_or_default() }
    }

    fn paint_at_pointer(
        &self,
        ui: &Ui,
        reader: &Reader<'_>,
        holdings: &Holdings,
        pictures: &mut Pictures,
    ) -> Option<()> {
        let (painter, pointer) = (ui.painter(), ui.ctx().pointer_latest_pos()?);
        if let Some(stack) = holdings.player.stack(CURSOR_LIST, 0) {
            paint_stack(painter, pictures, stack, pointer);
            return Some(());
        }
        let words = reader.words;
        let (title, detail) = match self.gestures.target_at(pointer)? {
            Target::Slot(slot) => holdings
                .stack(&slot)
                .map(|stack| (words.item(stack.kind()), detail(words, stack)))?,
            Target::Palette(item) => (words.item(&item), words.text(&Text::Plain(item))),
            Target::Product => {
                let product = holdings.product(reader.items, reader.edge)?;
                (words.item(&product.name), words.say("craft-take"))
            }
            Target::Recipe(index) => {
                return paint_recipe(painter, pointer, reader, pictures, index);
            }
            Target::Bin => (words.say("palette-bin"), words.say("palette-bin-hint")),
            Target::Outside => return None,
        };
        paint_tooltip(painter, pointer, &title, &detail);
        Some(())
    }
}

fn detail(words: &Words, stack: &Stack) -> String {
    let percent = (u32::from(u16::MAX - stack.wear) * 100).div_ceil(u16::MAX.into());
    words.text(&match stack.wear {
        0 => Text::plain(&stack.name),
        _ => Text::key("slot-condition").with_count("percent", percent),
    })
}

//! Laying out a form that the server has described.

use std::collections::BTreeMap;

use egui::{Align2, Color32, Pos2, Rect, ScrollArea, Ui, Vec2, vec2};
use loam_client::Play;
use loam_items::{CURSOR_LIST, Grid, Holder, Inventory, SlotRef, Stack, Table};
use loam_protocol::{CHAT_CHARS_MAX, Form, Text, Widget};

use super::{
    Pictures,
    gestures::{Gestures, Target},
    palette::Palette,
    slots::{SLOT, is_over, paint_icon, paint_slot, paint_stack, paint_tooltip},
};
use crate::{
    Control,
    look::{BODY, Button, Field, GOLD, INK, Ink, Panel, ROW, picture, progress, shade, switch},
    shell::Shell,
    words::Words,
};

/// Further widgets and slots of one form are left out.
const PARTS_MAX: usize = 4096;
/// The largest edge of an image, in slots.
const IMAGE_SLOTS_MAX: f32 = 16.0;
const COLUMNS_MAX: u8 = 32;
/// The width of text, which is that of a player's rows.
const TEXT_WIDTH: f32 = 9.0 * SLOT;
/// What the panel needs around a form's body: across, and down with the title.
const SURROUND: Vec2 = vec2(44.0, 60.0);

#[derive(Default)]
pub(super) struct FormScreen {
    gestures: Gestures,
    palette: Palette,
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
        self.entries.retain(|(name, _), _| *name == form.name);
        let (holdings, was_typing) = (self.holdings(play, &form), ui.ctx().text_edit_focused());
        let mut layout = Layout {
            form: &form,
            play,
            holdings: &holdings,
            words: shell.words,
            pictures,
            palette: &mut self.palette,
            entries: &mut self.entries,
            pointer: ui.ctx().pointer_latest_pos(),
            places: Vec::new(),
            pressed: None,
            parts_left: PARTS_MAX,
        };
        shade(ui.painter(), INK.gamma_multiply(0.45));
        let room = (ui.ctx().content_rect().size() - SURROUND).max(Vec2::splat(SLOT));
        let panel = Panel::new("form", room.x).show(ui, |ui| {
            text(
                ui,
                Ink::new(BODY + 2.0, GOLD).bold().within(TEXT_WIDTH),
                &shell.text(&form.title),
            );
            let body = ScrollArea::both().max_width(room.x).max_height(room.y);
            body.show(ui, |ui| layout.widget(ui, &form.body));
        });
        let Layout { places, mut pressed, .. } = layout;
        self.gestures.set_places(ui.ctx(), panel, places);
        self.paint_at_pointer(ui, shell.words, &holdings, pictures);

        // Enter in the palette's search box only ends the search.
        if shell.take_enter() && !(was_typing && form.widgets().any(|it| *it == Widget::Palette)) {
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

    /// The inventories as they would be if the drag under way ended now.
    fn holdings(&self, play: &Play, form: &Form) -> Holdings {
        let mut player = play.inventory(Holder::Player).cloned().unwrap_or_default();
        let mut opened = play.inventory(Holder::Opened).cloned();
        if let Some(gesture) = self.gestures.pending() {
            let (grids, items) = (&Form::reachable_grids(Some(form)), &play.content().items);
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
        words: &Words,
        holdings: &Holdings,
        pictures: &mut Pictures,
    ) -> Option<()> {
        let (painter, pointer) = (ui.painter(), ui.ctx().pointer_latest_pos()?);
        if let Some(stack) = holdings.player.stack(CURSOR_LIST, 0) {
            paint_stack(painter, pictures, stack, pointer);
            return Some(());
        }
        let (title, detail) = match self.gestures.target_at(pointer)? {
            Target::Slot(slot) => holdings
                .stack(&slot)
                .map(|stack| (words.item(&stack.name), detail(words, stack)))?,
            Target::Palette(item) => (words.item(&item), words.text(&Text::Plain(item))),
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

/// The first button, which Enter presses.
fn main_button(form: &Form) -> Option<&String> {
    form.widgets().find_map(|widget| match widget {
        Widget::Button { name, .. } => Some(name),
        _ => None,
    })
}

struct Holdings {
    player: Inventory,
    opened: Inventory,
}

impl Holdings {
    fn stack(&self, slot: &SlotRef) -> Option<&Stack> {
        let inventory = if slot.holder == Holder::Player { &self.player } else { &self.opened };
        inventory.stack(&slot.list, slot.index.into())
    }
}

/// One walk over a form's widgets.
struct Layout<'a> {
    form: &'a Form,
    play: &'a Play,
    holdings: &'a Holdings,
    words: &'a Words,
    pictures: &'a mut Pictures,
    palette: &'a mut Palette,
    entries: &'a mut BTreeMap<(String, String), (String, String)>,
    pointer: Option<Pos2>,
    places: Vec<(Rect, Target)>,
    pressed: Option<String>,
    parts_left: usize,
}

impl Layout<'_> {
    fn widget(&mut self, ui: &mut Ui, widget: &Widget) {
        let Some(parts_left) = self.parts_left.checked_sub(1) else { return };
        self.parts_left = parts_left;
        match widget {
            Widget::Column(children) => {
                _ = ui.vertical(|ui| children.0.iter().for_each(|it| self.widget(ui, it)))
            }
            Widget::Row(children) => {
                _ = ui.horizontal_top(|ui| children.0.iter().for_each(|it| self.widget(ui, it)))
            }
            Widget::Gap => ui.add_space(4.0),
            Widget::Label(label) => {
                text(ui, Ink::BODY.wrapped(TEXT_WIDTH), &self.words.text(label))
            }
            Widget::Image { texture, slots } => {
                let size = slots
                    .map(|slots| if slots > 0.0 { slots.min(IMAGE_SLOTS_MAX) * SLOT } else { 0.0 });
                let (_, rect) = ui.allocate_space(size.into());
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
                let label = self.words.text(label);
                let width =
                    Ink::BODY.within(TEXT_WIDTH).lay_out(ui.painter(), &label).size().x + 32.0;
                let button = Button::new(label).main_if(main_button(self.form) == Some(name));
                if button.show_sized(ui, vec2(width.max(2.0 * SLOT), ROW)) {
                    self.pressed = Some(name.clone());
                }
            }
            Widget::Field { name, label, value } => {
                ui.vertical(|ui| {
                    text(ui, Ink::BODY.wrapped(TEXT_WIDTH), &self.words.text(label));
                    Field::new(name, self.entry(name, value), CHAT_CHARS_MAX)
                        .show(ui, TEXT_WIDTH * 2.0 / 3.0);
                });
            }
            Widget::Checkbox { name, label, checked } => {
                ui.horizontal(|ui| {
                    let entry = self.entry(name, &checked.to_string());
                    let mut is_on = entry == "true";
                    switch(ui, &mut is_on);
                    *entry = is_on.to_string();
                    text(ui, Ink::BODY.within(TEXT_WIDTH), &self.words.text(label));
                });
            }
            Widget::Progress(share) => progress(ui, 3.0 * SLOT, Some(*share)),
            Widget::Slots { grid, columns, ghost } => {
                self.slots(ui, grid, *columns, ghost.as_deref())
            }
            Widget::Palette if self.play.screen().abilities.endless_items => {
                let items = &self.play.content().items;
                self.palette.show(ui, self.words, items, self.pictures, &mut self.places);
            }
            Widget::Palette | Widget::Crafting { .. } => {}
        }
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
        let (count, columns) = (
            usize::from(grid.count).min(self.parts_left),
            usize::from(columns.clamp(1, COLUMNS_MAX)),
        );
        self.parts_left -= count;
        let (_, area) = ui
            .allocate_space(vec2(columns.min(count) as f32, count.div_ceil(columns) as f32) * SLOT);
        for (index, slot) in grid.slots().take(count).enumerate() {
            let corner = area.min + vec2((index % columns) as f32, (index / columns) as f32) * SLOT;
            let (rect, painter) = (Rect::from_min_size(corner, Vec2::splat(SLOT)), ui.painter());
            if !ui.is_rect_visible(rect) {
                continue;
            }
            let shown = rect.intersect(ui.clip_rect());
            paint_slot(painter, rect, is_over(shown, self.pointer));
            match (self.holdings.stack(&slot), ghost) {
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
            self.places.push((shown, Target::Slot(slot)));
        }
    }
}

fn text(ui: &mut Ui, ink: Ink, text: &str) {
    let (_, rect) = ui.allocate_space(ink.lay_out(ui.painter(), text).size());
    ink.write(ui.painter(), rect.min, Align2::LEFT_TOP, text);
}

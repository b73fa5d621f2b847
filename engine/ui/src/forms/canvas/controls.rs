//! A canvas's buttons, text boxes, checkboxes, dropdowns, tabs and scrollbars.

use egui::{
    Align2, Color32, Event, Frame, Key, Order, Rect, ScrollArea, Sense, Shape, Stroke, StrokeKind,
    TextEdit, Ui, Vec2, pos2, vec2,
};
use loam_items::Stack;
use loam_protocol::{
    ButtonLook, CANVAS_CHOICES_MAX, Canvas, Element, ElementKind, Font, Text, Tooltip,
};

use super::{Walk, field_id};
use crate::{
    slots::paint_stack_in,
    widgets::{CREAM, GOLD, Relief, bevel, fill, paint_tick, rgba},
};

/// Games bring their own grounds, so controls are grey, which goes with any.
pub(super) const FACE: Color32 = Color32::from_gray(92);
pub(super) const HOLLOW: Color32 = Color32::from_gray(36);
const CHOSEN: Color32 = Color32::from_rgb(70, 110, 56);
const OPEN_CHOICES: f32 = 8.0;

fn lit(face: Color32, is_hovered: bool) -> Color32 {
    if is_hovered { face.lerp_to_gamma(Color32::WHITE, 0.18) } else { face }
}

impl Walk<'_> {
    pub(super) fn button(
        &mut self,
        ui: &Ui,
        element: &Element,
        rect: Rect,
        (label, item): (&Text, Option<&Stack>),
        looks: &[ButtonLook; 3],
    ) {
        let (response, painter) = (ui.interact(rect, ui.scope_id(), Sense::click()), ui.painter());
        let is_pressed = response.is_pointer_button_down_on();
        let look = &looks[if is_pressed { 2 } else { response.hovered().into() }];
        if look.has_frame {
            let face = look.tint.map_or_else(
                || lit(FACE, response.hovered()),
                |it| rgba(it).lerp_to_gamma(HOLLOW, 0.3),
            );
            painter.add(bevel(
                painter,
                rect,
                face,
                if is_pressed { Relief::Sunken } else { Relief::Raised },
            ));
        }
        if let Some(ground) = &look.ground {
            self.picture(painter, ground, rect, [0, 1], look.tint.map_or(Color32::WHITE, rgba));
        }
        let [left, top, right, bottom] = look.padding.map(|it| self.points(it));
        let inside = Rect::from_min_max(rect.min + vec2(left, top), rect.max - vec2(right, bottom));
        if let Some(icon) = &look.icon {
            self.picture(painter, icon, inside, [0, 1], Color32::WHITE);
        }
        if let Some(stack) = item {
            paint_stack_in(painter, self.pictures, stack, inside);
            if response.hovered() && element.tooltip.is_none() {
                self.shown.tooltip = Some(Tooltip {
                    text: Text::Coloured(self.localizer.title(stack)),
                    colours: [None; 2],
                });
            }
        }
        let style = self.style(look.font).centred();
        style.write(
            &painter.with_clip_rect(rect),
            inside.center(),
            Align2::CENTER_CENTER,
            &self.localizer.spans(label),
        );
        if response.has_focus() {
            painter.rect_stroke(rect, 0.0, Stroke::new(1.0, GOLD), StrokeKind::Inside);
        }
        if response.clicked() {
            self.note_use(element, "");
        }
    }

    pub(super) fn field(&mut self, ui: &mut Ui, element: &Element, rect: Rect) {
        let ElementKind::Field { font, is_multiline, is_secret, has_frame, .. } = element.kind
        else {
            return;
        };
        let (id, style, room) =
            (field_id(&element.name), self.style(font), self.values.room(&element.name));
        if self.values.focus.as_ref() == Some(&element.name) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        if has_frame {
            ui.painter().add(bevel(ui.painter(), rect, HOLLOW, Relief::Sunken));
        }
        let Some(text) = self.values.text_mut(&element.name) else { return };
        // A character may take four bytes.
        let limit = text.chars().count() + room.unwrap_or(0) / 4;
        let inside = rect.shrink2(vec2(6.0, 2.0));
        let mut read_only;
        let text: &mut dyn egui::TextBuffer = match room {
            Some(_) => text,
            None => {
                read_only = text.as_str();
                &mut read_only
            }
        };
        let edit = if is_multiline {
            TextEdit::multiline(text)
        } else {
            TextEdit::singleline(text).return_key(None)
        };
        let edit = edit
            .id(id)
            .frame(Frame::NONE)
            .password(is_secret)
            .char_limit(limit)
            .font(style.font())
            .text_color(rgba(font.colour));
        ui.shrink_clip_rect(rect);
        let response = if is_multiline {
            let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(inside));
            ScrollArea::vertical()
                .auto_shrink(false)
                .show(&mut ui, |ui| {
                    ui.add(
                        edit.desired_rows(1)
                            .desired_width(f32::INFINITY)
                            .min_size(vec2(0.0, inside.height())),
                    )
                })
                .inner
        } else {
            ui.place(inside, edit.align(Align2::LEFT_CENTER).desired_width(inside.width()))
        };
        if response.has_focus() && has_frame {
            ui.painter().rect_stroke(rect, 0.0, Stroke::new(1.0, GOLD), StrokeKind::Inside);
        }
        if response.has_focus() && !is_multiline && ui.input(|input| input.key_pressed(Key::Enter))
        {
            self.note_use(element, "");
        }
    }

    pub(super) fn checkbox(&mut self, ui: &Ui, element: &Element, rect: Rect, label: &Text) {
        let (square, painter) = (
            Align2::LEFT_CENTER.anchor_size(rect.left_center(), Vec2::splat(self.points(20.0))),
            ui.painter(),
        );
        let at = square.right_center() + vec2(6.0, 0.0);
        let written = self.style(Font::default()).write(
            painter,
            at,
            Align2::LEFT_CENTER,
            &self.localizer.spans(label),
        );
        let (response, is_ticked) = (
            ui.interact(square | written, ui.scope_id(), Sense::click()),
            self.values.number(&element.name) == Some(1),
        );
        painter.add(bevel(
            painter,
            square,
            lit(if is_ticked { CHOSEN } else { HOLLOW }, response.hovered()),
            Relief::Sunken,
        ));
        if is_ticked {
            paint_tick(painter, square.center(), CREAM);
        }
        if response.hovered() && element.tooltip.is_some() {
            self.shown.tooltip.clone_from(&element.tooltip);
        }
        if response.clicked() {
            self.choose(element, (!is_ticked).into());
        }
    }

    pub(super) fn dropdown(&mut self, ui: &Ui, element: &Element, rect: Rect, choices: &[Text]) {
        let (response, painter) = (ui.interact(rect, ui.scope_id(), Sense::click()), ui.painter());
        painter.add(bevel(painter, rect, lit(HOLLOW, response.hovered()), Relief::Sunken));
        let tip = rect.right_center() + vec2(-14.0, 4.0);
        painter.add(Shape::convex_polygon(
            vec![tip, tip + vec2(-6.0, -7.0), tip + vec2(6.0, -7.0)],
            CREAM,
            Stroke::NONE,
        ));
        let chosen = self
            .values
            .number(&element.name)
            .and_then(|it| choices.get(usize::try_from(it - 1).ok()?));
        if let Some(text) = chosen {
            let style = self.style(Font::default()).truncated((rect.width() - 32.0).max(1.0));
            style.write(
                painter,
                rect.left_center() + vec2(8.0, 0.0),
                Align2::LEFT_CENTER,
                &self.localizer.spans(text),
            );
        }
        if response.clicked() {
            let was_open =
                self.values.open_dropdown.take().is_some_and(|(name, _)| name == element.name);
            self.values.open_dropdown = (!was_open).then(|| (element.name.clone(), rect));
        }
    }

    /// The list lies over all else. A click anywhere closes it.
    pub(super) fn show_open_dropdown(&mut self, ui: &Ui, canvas: &Canvas) {
        let Some((name, rect)) = self.values.open_dropdown.clone() else { return };
        let found = canvas.elements.iter().find_map(|it| match &it.kind {
            ElementKind::Dropdown { choices, .. } if it.name == name => {
                Some((it, &choices[..choices.len().min(CANVAS_CHOICES_MAX)]))
            }
            _ => None,
        });
        let Some((element, choices)) = found else { return };
        let row = vec2(rect.width(), self.points(26.0));
        let (height, chosen) =
            (row.y * OPEN_CHOICES.min(choices.len() as f32), self.values.number(&name));
        let corner = if rect.bottom() + height > ui.ctx().content_rect().bottom() {
            pos2(rect.left(), rect.top() - height)
        } else {
            rect.left_bottom()
        };
        let list = Rect::from_min_size(corner, vec2(row.x, height));
        egui::Area::new(field_id(&name).with("list"))
            .order(Order::Foreground)
            .fixed_pos(corner)
            .default_size(list.size())
            .fade_in(false)
            .show(ui.ctx(), |ui| {
                ui.set_min_size(list.size());
                ui.set_max_size(list.size());
                ui.painter().add(bevel(ui.painter(), list.expand(2.0), HOLLOW, Relief::Raised));
                ui.spacing_mut().item_spacing.y = 0.0;
                ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show_rows(
                    ui,
                    row.y,
                    choices.len(),
                    |ui, rows| {
                        for index in rows {
                            let (rect, response) = ui.allocate_exact_size(
                                vec2(ui.available_width(), row.y),
                                Sense::click(),
                            );
                            fill(
                                ui.painter(),
                                rect,
                                lit(
                                    if chosen == Some(index as i64 + 1) { CHOSEN } else { HOLLOW },
                                    response.hovered(),
                                ),
                            );
                            let (style, text) = (
                                self.style(Font::default()).truncated(row.x),
                                self.localizer.spans(&choices[index]),
                            );
                            style.write(
                                ui.painter(),
                                rect.left_center() + vec2(8.0, 0.0),
                                Align2::LEFT_CENTER,
                                &text,
                            );
                            if response.clicked() {
                                self.choose(element, index as i64 + 1);
                                self.values.open_dropdown = None;
                            }
                        }
                    },
                );
            });
        self.shown.targets.retain(|(slot, _)| !slot.intersects(list));
        let is_outside = ui
            .ctx()
            .pointer_latest_pos()
            .is_some_and(|at| !list.contains(at) && !rect.contains(at));
        self.values
            .open_dropdown
            .take_if(|_| is_outside && ui.input(|input| input.pointer.any_pressed()));
    }

    pub(super) fn tabs(
        &mut self,
        ui: &Ui,
        element: &Element,
        rect: Rect,
        captions: &[Text],
        font: Font,
    ) {
        let (painter, style) = (ui.painter(), self.style(font));
        let captions = Vec::from_iter(captions.iter().take(64).map(|it| self.localizer.spans(it)));
        let mut widths =
            Vec::from_iter(captions.iter().map(|it| style.lay_out(painter, it).size().x));
        let room =
            if rect.width() > 0.0 { rect.width() } else { ui.clip_rect().right() - rect.left() };
        // Crowded tabs give up their margins before their captions.
        let spare = (room - widths.iter().sum::<f32>()) / widths.len() as f32;
        let margin = spare.max(self.points(4.0)).min(self.points(24.0));
        widths.iter_mut().for_each(|width| *width += margin);
        let (squeeze, mut left) = ((room / widths.iter().sum::<f32>()).min(1.0), rect.left());
        for (number, (caption, width)) in (1..).zip(captions.iter().zip(widths)) {
            let is_chosen = self.values.number(&element.name) == Some(number);
            let tab = Rect::from_x_y_ranges(
                left..=left + width * squeeze,
                rect.top() + if is_chosen { 0.0 } else { 3.0 }..=rect.bottom(),
            );
            let response = ui.interact(tab, ui.scope_id().with(number), Sense::click());
            painter.add(bevel(
                painter,
                tab,
                lit(
                    if is_chosen { FACE } else { FACE.lerp_to_gamma(HOLLOW, 0.6) },
                    response.hovered(),
                ),
                Relief::Raised,
            ));
            style.truncated(tab.width().max(1.0)).write(
                painter,
                tab.center(),
                Align2::CENTER_CENTER,
                caption,
            );
            (left, self.shown.panel) = (tab.right(), self.shown.panel | tab);
            if response.clicked() && !is_chosen {
                self.choose(element, number);
            }
        }
    }

    pub(super) fn scrollbar(&mut self, ui: &Ui, element: &Element, rect: Rect) {
        let ElementKind::Scrollbar { range: [low, high], thumb, step, is_upright, .. } =
            element.kind
        else {
            return;
        };
        let (low, high, axis) = (i64::from(low), i64::from(high.max(low)), usize::from(is_upright));
        let (response, before) = (
            ui.interact(rect, ui.scope_id(), Sense::click_and_drag()),
            self.values.number(&element.name).unwrap_or(low),
        );
        let (track, span) = (rect.size()[axis], (high - low) as f32);
        let length = (track * thumb as f32 / (span + 1.0)).max(rect.size()[1 - axis]).min(track);
        let start_of = |value: i64| {
            rect.min[axis]
                + (track - length) * (value.clamp(low, high) - low) as f32 / span.max(1.0)
        };
        let mut value = before;
        match response.interact_pointer_pos().map(|at| at[axis]) {
            Some(pointer) => {
                let within = Some(pointer - start_of(before))
                    .filter(|it| (0.0..=length).contains(it))
                    .unwrap_or(length / 2.0);
                let (_, grip) =
                    self.values.dragged.get_or_insert_with(|| (element.name.clone(), within));
                value = low
                    + ((pointer - *grip - rect.min[axis]) / (track - length).max(1.0) * span)
                        .round() as i64;
            }
            None => _ = self.values.dragged.take_if(|(name, _)| *name == element.name),
        }
        if response.hovered() || self.values.wheeled.as_ref() == Some(&element.name) {
            let notches = |event: &Event| match event {
                Event::MouseWheel { delta, .. } if delta.y != 0.0 => -delta.y.signum() as i64,
                _ => 0,
            };
            value +=
                ui.input(|input| input.events.iter().map(notches).sum::<i64>()) * i64::from(step);
        }
        let (value, painter, mut handle) = (value.clamp(low, high), ui.painter(), rect);
        (handle.min[axis], handle.max[axis]) = (start_of(value), start_of(value) + length);
        painter.add(bevel(painter, rect, HOLLOW, Relief::Sunken));
        painter.add(bevel(painter, handle, lit(FACE, response.hovered()), Relief::Raised));
        self.values.set_number(&element.name, value);
        if value != before.clamp(low, high) {
            self.note_use(element, "");
        }
    }

    fn choose(&mut self, element: &Element, number: i64) {
        self.values.set_number(&element.name, number);
        self.note_use(element, "");
    }
}

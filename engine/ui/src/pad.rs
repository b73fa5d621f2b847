//! A gamepad drives a pointer of its own, so every screen works with one as it does with a mouse.

use egui::{
    Context, Event, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, RawInput,
    Rect, Shape, Stroke, TouchPhase, Ui, vec2,
};

use crate::{
    forms::slot_rects,
    widgets::{CREAM, INK},
};

const POINTS_PER_SECOND: f32 = 520.0;
/// Anything taller is a container, and no place to step to.
const WIDGET_HEIGHT_MAX: f32 = 64.0;

/// What a gamepad did during one frame. Sticks have x to the right and y up.
#[derive(Clone, Debug, Default)]
pub struct PadInput {
    pub pointer: glam::Vec2,
    pub scroll: f32,
    pub presses: Vec<PadPress>,
    pub seconds: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PadPress {
    Click,
    RightClick,
    ShiftClick,
    Enter,
    Escape,
    /// To the next widget in this direction.
    Step(glam::Vec2),
}

#[derive(Default)]
pub(crate) struct PadPointer {
    /// `None` while the mouse is in use.
    position: Option<Pos2>,
    events: Vec<Event>,
}

impl PadPointer {
    pub(crate) fn handle(&mut self, ctx: &Context, input: &PadInput) {
        if input.pointer == glam::Vec2::ZERO && input.scroll == 0.0 && input.presses.is_empty() {
            return;
        }
        let screen = ctx.content_rect();
        let reach = POINTS_PER_SECOND * input.seconds;
        let start = self.position.unwrap_or(screen.center());
        let mut pos = screen.clamp(start + vec2(input.pointer.x, -input.pointer.y) * reach);
        self.events.push(Event::PointerMoved(pos));
        if input.scroll != 0.0 {
            self.events.push(Event::MouseWheel {
                unit: MouseWheelUnit::Point,
                delta: vec2(0.0, input.scroll * reach),
                phase: TouchPhase::Move,
                source: MouseWheelSource::Unknown,
                modifiers: Modifiers::NONE,
            });
        }
        for press in &input.presses {
            match *press {
                PadPress::Click => self.click(pos, PointerButton::Primary, Modifiers::NONE),
                PadPress::RightClick => self.click(pos, PointerButton::Secondary, Modifiers::NONE),
                PadPress::ShiftClick => self.click(pos, PointerButton::Primary, Modifiers::SHIFT),
                PadPress::Enter => self.press_key(egui::Key::Enter),
                PadPress::Escape => self.press_key(egui::Key::Escape),
                PadPress::Step(towards) => {
                    let rects =
                        ctx.interactive_rects_last_pass().into_iter().chain(slot_rects(ctx));
                    pos = next_widget(rects, pos, vec2(towards.x, -towards.y)).unwrap_or(pos);
                    self.events.push(Event::PointerMoved(pos));
                }
            }
        }
        self.position = Some(pos);
    }

    pub(crate) fn add_events(&mut self, input: &mut RawInput) {
        if input.events.iter().any(|event| matches!(event, Event::PointerMoved(_))) {
            self.position = None;
        }
        input.events.append(&mut self.events);
    }

    pub(crate) fn paint(&self, ui: &Ui) {
        if let Some(tip) = self.position {
            ui.ctx().set_cursor_icon(egui::CursorIcon::None);
            let arrow = vec![tip, tip + vec2(13.0, 12.0), tip + vec2(0.0, 18.0)];
            ui.painter().add(Shape::convex_polygon(arrow, CREAM, Stroke::new(1.5, INK)));
        }
    }

    fn click(&mut self, pos: Pos2, button: PointerButton, modifiers: Modifiers) {
        self.events.extend([true, false].map(|pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        }));
    }

    fn press_key(&mut self, key: egui::Key) {
        let event = |pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        self.events.extend([true, false].map(event));
    }
}

fn next_widget(rects: impl Iterator<Item = Rect>, from: Pos2, towards: egui::Vec2) -> Option<Pos2> {
    let cost = |rect: &Rect| {
        let way = rect.clamp(from) - from;
        way.dot(towards) + 3.0 * way.dot(towards.rot90()).abs()
    };
    let is_ahead = |rect: &Rect| (rect.clamp(from) - from).dot(towards) > 0.0;
    let widgets = rects.filter(|rect| rect.is_positive() && rect.height() <= WIDGET_HEIGHT_MAX);
    widgets.filter(is_ahead).min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|rect| rect.center())
}

//! Turning presses and drags over slots into moves.
//!
//! Events are followed one by one, so a whole drag within one slow frame still counts.

use egui::{Context, Event, Id, PointerButton, Pos2, Rect};
use loam_client::Play;
use loam_items::{CURSOR_LIST, Holder, MAIN_LIST, Move, SlotRef, Stack};

use crate::{Control, slots::is_over};

const DOUBLE_CLICK_SECONDS: f64 = 0.35;
/// A longer drag adds no more slots.
const SPREAD_SLOTS_MAX: usize = 64;

/// What the pointer can be over.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    Slot(SlotRef),
    Palette(String),
    /// What the crafting grid makes.
    Product,
    Recipe(u32),
    /// One of a machine's recipes, with the slots that hold its ingredients.
    Supply(u32, Vec<SlotRef>),
    Bin,
    Outside,
}

#[derive(Default)]
pub(super) struct Gestures {
    /// The targets, as they were last drawn.
    targets: Vec<(Rect, Target)>,
    panel: Option<Rect>,
    drag: Option<(PointerButton, Drag)>,
    last_lift: Option<(SlotRef, f64)>,
    keys: Vec<Control>,
}

enum Drag {
    /// The press picked a stack up from here. Letting go elsewhere puts it down.
    Carry(Target),
    /// The press began with a stack in hand, and has been over these slots.
    Spread(Vec<SlotRef>),
}

pub(super) fn carried(play: &Play) -> Option<&Stack> {
    play.inventory(Holder::Player)?.stack(CURSOR_LIST, 0)
}

/// Where the open form's slots are, for a gamepad to step between.
pub(crate) fn slot_rects(ctx: &Context) -> Vec<Rect> {
    let (pass, rects): (u64, Vec<Rect>) =
        ctx.data(|data| data.get_temp(Id::unique("slots"))).unwrap_or_default();
    if pass + 1 == ctx.cumulative_pass_nr() { rects } else { Vec::new() }
}

impl Gestures {
    pub(super) fn handle_key(&mut self, control: Control) {
        self.keys.push(control);
    }

    pub(super) fn set_targets(&mut self, ctx: &Context, panel: Rect, targets: Vec<(Rect, Target)>) {
        let rects: (u64, Vec<Rect>) =
            (ctx.cumulative_pass_nr(), targets.iter().map(|(rect, _)| *rect).collect());
        ctx.data_mut(|data| data.insert_temp(Id::unique("slots"), rects));
        (self.panel, self.targets) = (Some(panel), targets);
    }

    pub(super) fn target_at(&self, pos: Pos2) -> Option<Target> {
        let place = self
            .targets
            .iter()
            .find(|(rect, _)| is_over(*rect, Some(pos)))
            .map(|(_, target)| target.clone());
        place.or_else(|| (!self.panel?.contains(pos)).then_some(Target::Outside))
    }

    /// What letting go now would do, if that is worth showing.
    pub(super) fn pending(&self) -> Option<Move> {
        match &self.drag {
            Some((button, Drag::Spread(slots))) if slots.len() > 1 => Some(Move::Spread {
                slots: slots.clone(),
                one_each: *button == PointerButton::Secondary,
            }),
            _ => None,
        }
    }

    pub(super) fn handle_input(&mut self, ctx: &Context, play: &mut Play) {
        let (events, now, is_ctrl_held) =
            ctx.input(|input| (input.events.clone(), input.time, input.modifiers.ctrl));
        for event in events {
            let mut gesture = None;
            match event {
                Event::PointerMoved(pos) => self.drag_over(pos),
                Event::PointerButton { pos, button, pressed: true, modifiers }
                    if self.drag.is_none() =>
                {
                    gesture = self
                        .target_at(pos)
                        .and_then(|target| self.press(target, button, modifiers.shift, now, play));
                }
                Event::PointerButton { pos, button, pressed: false, .. } => {
                    gesture = self.release(pos, button)
                }
                Event::WindowFocused(false) => self.drag = None,
                _ => {}
            }
            if let Some(gesture) = gesture {
                play.move_items(gesture);
            }
        }
        let hovered = ctx.pointer_latest_pos().and_then(|pos| self.target_at(pos));
        for key in std::mem::take(&mut self.keys) {
            let gesture = match (hovered.clone(), key.slot()) {
                (Some(Target::Slot(slot)), Some(hotbar)) => Move::SwapWithHotbar { slot, hotbar },
                (Some(Target::Palette(item)), Some(hotbar)) => {
                    full_stack(item, Some(SlotRef::main(hotbar.into())))
                }
                (Some(Target::Slot(slot)), None) => {
                    Move::Drop { slot: Some(slot), all: is_ctrl_held }
                }
                _ => continue,
            };
            play.move_items(gesture);
        }
    }

    fn press(
        &mut self,
        target: Target,
        button: PointerButton,
        is_shifted: bool,
        now: f64,
        play: &mut Play,
    ) -> Option<Move> {
        let (held, is_primary) = (carried(play).cloned(), button == PointerButton::Primary);
        let last_lift = self.last_lift.take().filter(|(_, at)| now - at < DOUBLE_CLICK_SECONDS);
        match (target.clone(), held) {
            (Target::Slot(slot), None) if button == PointerButton::Middle => {
                let stack = play.inventory(slot.holder)?.stack(&slot.list, slot.index.into())?;
                Some(full_stack(stack.name.clone(), None))
            }
            _ if !is_primary && button != PointerButton::Secondary => None,
            (Target::Product, _) => Some(Move::Craft { all: is_shifted }),
            (Target::Recipe(recipe), _) => Some(Move::FillGrid { recipe, all: is_shifted }),
            (Target::Supply(_, slots), _) => {
                slots.into_iter().for_each(|slot| play.move_items(Move::Send(slot)));
                None
            }
            (Target::Slot(slot), _) if is_shifted => Some(Move::Send(slot)),
            (Target::Slot(slot), None) => {
                self.drag = Some((button, Drag::Carry(target)));
                self.last_lift = is_primary.then(|| (slot.clone(), now));
                Some(click(slot, button))
            }
            (Target::Slot(slot), Some(_))
                if is_primary && last_lift.is_some_and(|(it, _)| it == slot) =>
            {
                Some(Move::Gather)
            }
            (Target::Slot(slot), Some(_)) => {
                self.drag = Some((button, Drag::Spread(vec![slot])));
                None
            }
            (Target::Palette(item), _) if is_shifted => {
                let free = play
                    .inventory(Holder::Player)?
                    .list(MAIN_LIST)
                    .iter()
                    .position(Option::is_none)?;
                Some(full_stack(item, Some(SlotRef::main(u16::try_from(free).ok()?))))
            }
            (Target::Palette(item), None) => {
                self.drag = Some((button, Drag::Carry(target)));
                Some(Move::Conjure {
                    item,
                    count: if is_primary { u16::MAX } else { 1 },
                    into: None,
                })
            }
            (Target::Palette(item), Some(held)) if held.name == item && !is_primary => {
                Some(Move::Conjure { item, count: held.count.saturating_add(1), into: None })
            }
            (Target::Palette(_) | Target::Bin, Some(_)) => Some(Move::Discard { slot: None }),
            (Target::Outside, Some(_)) => Some(Move::Drop { slot: None, all: is_primary }),
            (Target::Bin | Target::Outside, None) => None,
        }
    }

    fn drag_over(&mut self, pos: Pos2) {
        if let (Some(Target::Slot(slot)), Some((_, Drag::Spread(slots)))) =
            (self.target_at(pos), &mut self.drag)
            && !slots.contains(&slot)
            && slots.len() < SPREAD_SLOTS_MAX
        {
            slots.push(slot);
        }
    }

    fn release(&mut self, pos: Pos2, button: PointerButton) -> Option<Move> {
        let spread = self.pending();
        match self.drag.take_if(|(held, _)| *held == button)?.1 {
            Drag::Spread(mut slots) => spread.or_else(|| Some(click(slots.pop()?, button))),
            Drag::Carry(from) => match self.target_at(pos).filter(|to| *to != from)? {
                Target::Slot(slot) => Some(Move::Click(slot)),
                Target::Product | Target::Recipe(_) | Target::Supply(..) => None,
                Target::Palette(_) if matches!(from, Target::Palette(_)) => None,
                Target::Palette(_) | Target::Bin => Some(Move::Discard { slot: None }),
                Target::Outside => Some(Move::Drop { slot: None, all: true }),
            },
        }
    }
}

fn click(slot: SlotRef, button: PointerButton) -> Move {
    if button == PointerButton::Primary { Move::Click(slot) } else { Move::SplitClick(slot) }
}

fn full_stack(item: String, into: Option<SlotRef>) -> Move {
    Move::Conjure { item, count: u16::MAX, into }
}

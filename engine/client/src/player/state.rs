//! The player's body, inventory and screen, and the actions that the client predicts on them.

use std::sync::Arc;

use glam::DVec3;
use loam_items::{ItemDef, ItemRegistry, Move};
use loam_physics::{Body, Gear, Look, Stance};
use loam_protocol::{
    Action, BorderSight, CHAT_CHARS_MAX, Canvas, EntityId, Form, FormId, HOTBAR_SLOTS_MAX, Outlook,
    Pose, Text, WAND_GROUP, clean_line,
};
use loam_voxel::NodePos;

use super::{
    forms::Forms,
    inventory::{Change, Inventories, PredictedInventory},
    movement::Movement,
    screen::Screen,
};
use crate::{content::Content, net::Outbox, world::Gait};

pub(crate) struct PlayerState {
    id: EntityId,
    content: Arc<Content>,
    movement: Movement,
    gait: Gait,
    inventory: PredictedInventory,
    forms: Forms,
    screen: Screen,
}

/// The body.
impl PlayerState {
    pub(crate) fn new(id: EntityId, content: Arc<Content>, body: Body, look: Look) -> Self {
        Self {
            id,
            content,
            movement: Movement::new(body, look),
            gait: Gait::default(),
            inventory: PredictedInventory::default(),
            forms: Forms::default(),
            screen: Screen::default(),
        }
    }

    /// Gives the player a body in another dimension. The inventory and the screen stay.
    pub(crate) fn change_dimension(&mut self, body: Body, look: Look) {
        self.movement.restart(body, look);
        self.gait = Gait::default();
    }

    pub(crate) fn id(&self) -> EntityId {
        self.id
    }

    pub(crate) fn movement(&self) -> &Movement {
        &self.movement
    }

    pub(crate) fn movement_mut(&mut self) -> &mut Movement {
        &mut self.movement
    }

    pub(crate) fn pose(&self, swinging: bool) -> Pose {
        let (position, look) = (self.movement.shown_position(), self.movement.look());
        Pose { position, look, stance: self.movement.body().stance, swinging }
    }

    pub(crate) fn gait(&self) -> Gait {
        self.gait
    }

    /// Animates a frame that began with the feet at `start`. Returns whether a foot came down.
    pub(crate) fn animate(&mut self, start: DVec3, seconds: f32, has_swung: bool) -> bool {
        let (moved, body) = (self.movement.shown_position() - start, self.movement.body());
        self.gait.turn_towards(moved, seconds);
        let glides = body.stance.contains(Stance::FLYING)
            || body.ride.is_some_and(|ride| ride.gear != Gear::Legs);
        let walked = if glides { 0.0 } else { moved.with_y(0.0).length() };
        self.gait.advance(seconds, walked as f32, has_swung)
    }

    pub(crate) fn hurt(&mut self) {
        self.gait.hurt = 1.0;
    }

    pub(crate) fn die(&mut self, cause: Text) {
        self.screen.death = Some(cause);
        self.movement.stop_flying();
    }

    pub(crate) fn may_act(&self) -> bool {
        self.screen.death.is_none() && !self.screen.abilities.only_watches
    }

    /// Queues an action, to follow the last input.
    pub(crate) fn act(&self, action: Action, outbox: &mut Outbox) {
        outbox.act(action, self.movement.last_input());
    }

    /// The world border, with its walls where they stop the player's own body.
    pub(crate) fn border(&self) -> Option<BorderSight> {
        let sight = self.screen.border?;
        Some(BorderSight { walls: self.movement.body().walls.unwrap_or(sight.walls), ..sight })
    }

    pub(super) fn is_within_border(&self, pos: NodePos) -> bool {
        self.border().is_none_or(|border| border.walls.contains(pos))
    }
}

/// The inventory.
impl PlayerState {
    pub(crate) fn inventory(&self) -> &PredictedInventory {
        &self.inventory
    }

    pub(super) fn items(&self) -> &ItemRegistry {
        &self.content.items
    }

    pub(super) fn hastened(&self, dig_seconds: f32) -> f32 {
        self.inventory.held().map_or(dig_seconds, |stack| stack.hastened(dig_seconds))
    }

    /// The name under which the item in hand is defined.
    pub(super) fn held_kind(&self) -> Option<&str> {
        Some(self.inventory.held()?.kind())
    }

    pub(super) fn held_def(&self) -> Option<&ItemDef> {
        self.items().def(self.held_kind().unwrap_or_default())
    }

    pub(super) fn holds_striker(&self) -> bool {
        self.items().rating(self.held_kind().unwrap_or_default(), loam_protocol::STRIKE_GROUP) > 0
    }

    /// The item that digs in place of the bare hand, if the game has given the player one.
    pub(super) fn hand_kind(&self) -> Option<&str> {
        let inventory = self.inventory.get(loam_items::Holder::Player)?;
        Some(inventory.stack(loam_items::HAND_LIST, 0)?.kind())
    }

    pub(super) fn holds_wand(&self) -> bool {
        self.held_kind().is_some_and(|kind| self.items().rating(kind, WAND_GROUP) > 0)
    }

    /// Returns whether the slot in hand has changed.
    pub(crate) fn select(&mut self, slot: u8, outbox: &mut Outbox) -> bool {
        let has_changed = slot < self.screen.outlook.hotbar_slots && self.inventory.select(slot);
        if has_changed {
            self.act(Action::Select(slot), outbox);
        }
        has_changed
    }

    pub(crate) fn move_items(&mut self, gesture: Move, outbox: &mut Outbox) {
        // A game with a canvas may have moves that the client knows nothing of.
        if self.predict_move(gesture.clone(), outbox.next_serial())
            || self.screen.form.as_ref().and_then(Form::canvas).is_some()
        {
            self.act(Action::Move { form: self.forms.open_id(), gesture }, outbox);
        }
    }

    /// Predicts that the action numbered `serial` uses up one of the items in hand.
    pub(super) fn use_up_held(&mut self, serial: u32) {
        if !self.screen.abilities.endless_items {
            let change = Change::UseUp(self.inventory.selected());
            self.inventory.predict(serial, change, &self.content.items);
        }
    }

    /// Takes the server's inventories, as they are after the action numbered `serial`.
    pub(crate) fn receive_inventories(
        &mut self,
        serial: u32,
        inventories: Inventories,
        selected: u8,
    ) {
        self.inventory.select_initially(selected);
        self.inventory.confirm(serial, Some(inventories), &self.content.items);
    }

    pub(crate) fn forget_predictions(&mut self, serial: u32) {
        self.inventory.confirm(serial, None, &self.content.items);
    }

    fn predict_move(&mut self, gesture: Move, serial: u32) -> bool {
        let grids = self.forms.reachable_grids(&self.screen);
        let change =
            Change::Move { gesture, grids, endless_items: self.screen.abilities.endless_items };
        self.inventory.predict(serial, change, &self.content.items)
    }
}

/// The screen and its forms.
impl PlayerState {
    pub(crate) fn screen(&self) -> &Screen {
        &self.screen
    }

    pub(crate) fn screen_mut(&mut self) -> &mut Screen {
        &mut self.screen
    }

    pub(crate) fn set_outlook(&mut self, outlook: Outlook) {
        self.screen.outlook =
            Outlook { hotbar_slots: outlook.hotbar_slots.clamp(1, HOTBAR_SLOTS_MAX), ..outlook };
        if self.inventory.selected() >= self.screen.outlook.hotbar_slots {
            self.inventory.select(self.screen.outlook.hotbar_slots - 1);
        }
    }

    pub(crate) fn set_inventory_form(&mut self, form: Form) {
        self.forms.set_inventory_form(form, &mut self.screen);
    }

    pub(crate) fn open_inventory(&mut self) {
        self.forms.open_inventory(&mut self.screen);
    }

    pub(crate) fn show_form(&mut self, id: FormId, form: Form) {
        self.forms.show(id, form, &mut self.screen);
    }

    pub(crate) fn close_form_by_server(&mut self) {
        self.forms.close_by_server(&mut self.screen);
    }

    pub(crate) fn close_form(&mut self, outbox: &mut Outbox) {
        let is_pinned =
            self.screen.form.as_ref().and_then(Form::canvas).is_some_and(|it| it.is_pinned);
        if !is_pinned && let Some(form) = self.forms.close_by_player(&mut self.screen) {
            self.predict_move(Move::ReturnCursor, outbox.next_serial());
            self.act(Action::CloseForm(form), outbox);
        }
    }

    pub(crate) fn submit(&self, button: &str, fields: Vec<(String, String)>, outbox: &mut Outbox) {
        let Some(form) = &self.screen.form else { return };
        let mut room = Canvas::TYPED_BYTES_MAX;
        let clean = |(name, value): (String, String)| {
            room = room.checked_sub(name.len() + value.len() + 4)?;
            Some((
                name,
                if form.canvas().is_some() { value } else { clean_line(&value, CHAT_CHARS_MAX) },
            ))
        };
        let (form, fields) = (self.forms.open_id(), fields.into_iter().filter_map(clean).collect());
        self.act(Action::Submit { form, button: button.to_owned(), fields }, outbox);
    }
}

//! The two buttons, when they are aimed at a creature or work the item in hand.

use loam_items::ItemDef;
use loam_physics::{Aabb, Aim, INPUT_SECONDS};
use loam_protocol::{Action, ENTITY_REACH, EntityId};

use crate::{Button, Play};

/// In inputs of 1/60 s.
const ATTACK_PAUSE: u32 = 24;
const USE_PAUSE: u32 = 15;

impl Play {
    /// The creature or player in the crosshair, if no node is nearer.
    pub fn aimed_entity(&self) -> Option<EntityId> {
        let eye = self.movement.body.eye();
        let direction = self.movement.look().direction();
        let met = self.entities().filter_map(|(id, entity)| {
            let [width, height] = entity.appearance.size?;
            Some((
                Aabb::standing(entity.pose.position, width, height)
                    .distance_along(eye, direction.as_dvec3())?,
                id,
            ))
        });
        // Someone who stands in the same spot must not be in the way of everything.
        let (distance, id) = met
            .filter(|&(distance, _)| distance > 0.0 && distance <= ENTITY_REACH)
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        (self.may_act() && self.terrain().first_solid(eye, direction, distance).is_none())
            .then_some(id)
    }

    /// How far eating or drawing a bow has got, from 0 to 1.
    pub fn using(&self) -> Option<f32> {
        Some((self.hands.using? as f32 * INPUT_SECONDS / self.held_def()?.use_seconds?).min(1.0))
    }

    /// The first tool that would get something out of the node in the crosshair, if what is in hand
    /// would not.
    pub fn tool_hint(&self) -> Option<&str> {
        let items = &self.content.items;
        let groups = &self.terrain().def_at(self.aim()?.pos).groups;
        let serves = |tool: Option<&str>| {
            items.dig_seconds(tool, groups).is_some() && items.harvests(tool, groups)
        };
        if self.screen.abilities.instant_dig
            || self.holds_wand()
            || serves(self.held().map(|stack| stack.kind()))
        {
            return None;
        }
        items.defs().iter().map(|def| def.name.as_str()).find(|&name| serves(Some(name)))
    }

    pub(crate) fn may_act(&self) -> bool {
        self.screen.death.is_none() && !self.screen.abilities.only_watches
    }

    pub(crate) fn held_def(&self) -> Option<&ItemDef> {
        self.content.items.def(self.held()?.kind())
    }

    /// Returns whether the buttons were aimed at an entity.
    pub(crate) fn work_on_entity(&mut self, dig: Button, place: Button) -> bool {
        let Some(target) = self.aimed_entity() else { return false };
        if dig.pressed || dig.held {
            self.act(Action::Attack(target));
            self.rest(ATTACK_PAUSE);
        } else if place.pressed {
            self.act(Action::UseOn(target));
        }
        dig.pressed || dig.held
    }

    pub(crate) fn begin_using(&mut self, is_click: bool) -> Option<()> {
        if self.held_def()?.use_seconds? > 0.0 {
            self.act(Action::StartUsing);
            self.hands.using = Some(0);
        } else if is_click {
            self.use_item();
        }
        Some(())
    }

    /// Runs after each input while an item is being used.
    pub(crate) fn keep_using(&mut self, is_held: bool) {
        let on_release = self.held_def().is_some_and(|def| def.use_on_release);
        self.hands.using = self.hands.using.map(|inputs| inputs + 1);
        let is_done = if on_release { !is_held } else { self.using() == Some(1.0) };
        if is_done || !is_held || self.using().is_none() {
            self.hands.using = None;
        }
        if is_done {
            self.use_item();
        }
    }

    fn use_item(&mut self) {
        self.act(Action::UseItem(self.aim().map(|hit| Aim::new(&hit, self.movement.look()))));
        self.rest(USE_PAUSE);
    }
}

//! Digging, placing and using: what the two buttons do, input by input.

use loam_physics::{Aabb, Aim, Hit, INPUT_SECONDS, plan_placement};
use loam_protocol::{Action, Sound, SoundPlace};
use loam_voxel::{ContentId, Node, NodePos};

use crate::{Button, Intent, Notice, Play, inventory::Change};

/// In inputs of 1/60 s. A fresh click never waits.
const PLACE_REPEAT: u32 = 12;
const DIG_PAUSE: u32 = 9;
/// Long enough that one click takes one node.
const INSTANT_DIG_PAUSE: u32 = 15;
const CHIP_PERIOD: u32 = 15;
/// A server cannot make the aiming ray longer than this many nodes.
const REACH_MAX: f32 = 64.0;

#[derive(Default)]
pub(crate) struct Hands {
    /// Clicks that no input has used yet: dig, then place.
    clicks: [bool; 2],
    rest_inputs: u32,
    digging: Option<Digging>,
    /// For how many inputs the item in hand has been in use.
    pub(crate) using: Option<u32>,
    /// A slow frame holds many inputs, and must not turn one click into several nodes.
    has_worked_this_frame: bool,
    pub(crate) is_swinging: bool,
}

struct Digging {
    pos: NodePos,
    inputs_spent: u32,
    progress: f32,
}

impl Hands {
    pub(crate) fn begin_frame(&mut self, intent: &Intent) {
        self.clicks =
            [self.clicks[0] || intent.dig.pressed, self.clicks[1] || intent.place.pressed];
        self.has_worked_this_frame = false;
    }
}

impl Play {
    /// The node in the crosshair.
    pub fn aim(&self) -> Option<Hit> {
        let reach = self.screen.abilities.reach.min(REACH_MAX);
        let hit = self.terrain().aim(
            self.movement.body.eye(),
            self.movement.look().direction(),
            reach.into(),
        );
        hit.filter(|hit| self.may_act() && (self.is_within_border(hit.pos) || self.holds_wand()))
    }

    /// The node being dug, and how far that has got, from 0 to 1.
    pub fn digging(&self) -> Option<(NodePos, f32)> {
        self.hands.digging.as_ref().map(|digging| (digging.pos, digging.progress))
    }

    /// How long what is in hand takes over the node; `None` if it cannot dig it.
    pub fn dig_seconds(&self, pos: NodePos) -> Option<f32> {
        let held = self.held().map(|stack| stack.kind());
        let by_tool = || self.content.items.dig_seconds(held, &self.terrain().def_at(pos).groups);
        self.screen.abilities.instant_dig.then_some(0.0).or_else(by_tool)
    }

    /// Runs after each input.
    pub(crate) fn work(&mut self, intent: &Intent) {
        let [dig, place] = std::mem::take(&mut self.hands.clicks);
        let dig = Button { pressed: dig, ..intent.dig };
        let place = Button { pressed: place, ..intent.place };
        let hands = &mut self.hands;
        hands.rest_inputs =
            if dig.pressed || place.pressed { 0 } else { hands.rest_inputs.saturating_sub(1) };
        let is_ready = hands.rest_inputs == 0 && !hands.has_worked_this_frame;
        let wants_to_dig = dig.pressed || dig.held;
        hands.is_swinging =
            wants_to_dig || hands.is_swinging && hands.rest_inputs > PLACE_REPEAT / 2;
        if hands.using.is_some() {
            return self.keep_using(place.held);
        }
        let is_wanted = is_ready && self.may_act() && (wants_to_dig || place.pressed || place.held);
        if !is_wanted || self.work_on_entity(dig, place) {
            self.hands.digging = None;
        } else if self.holds_wand() {
            self.hands.digging = None;
            self.mark(dig, place);
        } else if let Some(hit) = self.aim().filter(|_| wants_to_dig) {
            self.dig(hit);
        } else {
            self.hands.digging = None;
            let hit = self.aim().filter(|_| self.aimed_entity().is_none());
            if !wants_to_dig
                && hit.and_then(|hit| self.use_or_place(hit, intent.sneak, place.pressed)).is_none()
            {
                self.begin_using(place.pressed);
            }
        }
    }

    /// The noise and the debris of a node being dug or placed.
    pub(crate) fn show_work(&mut self, pos: NodePos, content: ContentId, dug: bool) {
        let sounds = &self.content.nodes.def(content).sounds;
        if let Some(name) = if dug { &sounds.dig } else { &sounds.place } {
            self.notify(Notice::PlaySound(None, Sound::new(name, SoundPlace::At(pos.centre()))));
        }
        if let Some(particles) = self.particles.as_mut().filter(|_| dug) {
            particles.add_debris(content, pos.centre(), 0.35, 24);
        }
    }

    fn dig(&mut self, hit: Hit) {
        let content = self.replica.map.node(hit.pos).content;
        let needed = self.dig_seconds(hit.pos);
        let Some(needed) = needed else {
            self.hands.digging = None;
            return;
        };
        let inputs_spent = match self.hands.digging.take().filter(|digging| digging.pos == hit.pos)
        {
            Some(digging) => digging.inputs_spent + 1,
            None if self.screen.abilities.instant_dig => 0,
            None => {
                self.act(Action::StartDigging(hit.pos));
                0
            }
        };
        let spent = inputs_spent as f32 * INPUT_SECONDS;
        if spent < needed {
            self.hands.digging =
                Some(Digging { pos: hit.pos, inputs_spent, progress: spent / needed });
            if inputs_spent.is_multiple_of(CHIP_PERIOD) {
                self.chip(hit, content);
            }
        } else {
            self.edit(Action::Dig(hit.pos), hit.pos, Node::AIR);
            self.show_work(hit.pos, content, true);
            self.rest(if self.screen.abilities.instant_dig {
                INSTANT_DIG_PAUSE
            } else {
                DIG_PAUSE
            });
        }
    }

    fn chip(&mut self, hit: Hit, content: ContentId) {
        if let Some(particles) = &mut self.particles {
            particles.add_debris(content, hit.point + hit.face.normal().as_dvec3() * 0.15, 0.05, 3);
        }
        if let Some(name) = &self.content.nodes.def(content).sounds.step {
            let knock =
                Sound { gain: 0.7, pitch: 0.8, ..Sound::new(name, SoundPlace::At(hit.point)) };
            self.notify(Notice::PlaySound(None, knock));
        }
    }

    fn use_or_place(&mut self, hit: Hit, is_sneaking: bool, is_click: bool) -> Option<()> {
        if self.terrain().def_at(hit.pos).usable && !is_sneaking {
            // Holding the button must not flap a door.
            if is_click {
                self.act(Action::Use(hit.pos));
                self.rest(PLACE_REPEAT);
            }
            return Some(());
        }
        let item =
            self.held_def().filter(|item| item.can_go_on(&self.terrain().def_at(hit.pos).name))?;
        let content = self.content.nodes.id(item.places.as_ref()?)?;
        let space = |(_, entity): (_, &crate::SeenEntity)| {
            entity
                .appearance
                .size
                .map(|[width, height]| Aabb::standing(entity.pose.position, width, height))
        };
        let others = self.entities().filter_map(space);
        let bodies: Vec<_> = others.chain([self.movement.body.aabb()]).collect();
        let aim = Aim::new(&hit, self.movement.look());
        let (pos, node) = plan_placement(&self.terrain(), content, aim, &bodies)?;
        if !self.is_within_border(pos) {
            return None;
        }
        if !self.screen.abilities.endless_items {
            self.inventories.predict(
                self.next_serial(),
                Change::UseUp(self.selected()),
                &self.content.items,
            );
        }
        self.edit(Action::Place(aim), pos, node);
        self.show_work(pos, content, false);
        self.rest(PLACE_REPEAT);
        Some(())
    }

    fn edit(&mut self, action: Action, pos: NodePos, node: Node) {
        self.replica.predict(self.next_serial(), pos, node, &self.content.nodes);
        self.has_own_edit = true;
        self.act(action);
    }

    pub(crate) fn rest(&mut self, inputs: u32) {
        let hands = &mut self.hands;
        hands.rest_inputs = inputs;
        hands.has_worked_this_frame = true;
        hands.is_swinging = true;
    }
}

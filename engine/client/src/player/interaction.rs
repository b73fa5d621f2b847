//! What the dig and place buttons do, input by input: digging, placing, attacking and using.

use loam_physics::{Aim, Hit, INPUT_SECONDS};
use loam_protocol::{Action, Corner};
use loam_voxel::{Node, NodePos};

use super::{
    crosshair::{Crosshair, Placement},
    intent::{Button, Intent},
    state::PlayerState,
};
use crate::{net::Outbox, notice::Notices, world::WorldView};

// Cooldowns, in inputs of 1/60 s. A fresh click never waits for one.
const PLACE_COOLDOWN: u32 = 12;
const DIG_COOLDOWN: u32 = 9;
/// Long enough that one click takes one node.
const INSTANT_DIG_COOLDOWN: u32 = 15;
const ATTACK_COOLDOWN: u32 = 24;
const USE_COOLDOWN: u32 = 15;
const MARK_COOLDOWN: u32 = 12;
/// Digging throws chips once in so many inputs.
const CHIP_PERIOD: u32 = 15;

#[derive(Default)]
pub(crate) struct Interaction {
    /// Clicks that no input has used yet: dig, then place.
    clicks: [bool; 2],
    cooldown_inputs: u32,
    digging: Option<Digging>,
    /// For how many inputs the item in hand has been in use.
    using: Option<u32>,
    /// A slow frame holds many inputs, and must not turn one click into several nodes.
    has_acted_this_frame: bool,
    is_swinging: bool,
}

struct Digging {
    pos: NodePos,
    inputs_spent: u32,
    progress: f32,
}

/// What an interaction acts on.
pub(crate) struct Context<'a> {
    pub(crate) player: &'a mut PlayerState,
    pub(crate) world: &'a mut WorldView,
    pub(crate) outbox: &'a mut Outbox,
    pub(crate) notices: &'a mut Notices,
}

impl Interaction {
    pub(crate) fn is_swinging(&self) -> bool {
        self.is_swinging
    }

    pub(crate) fn digging(&self) -> Option<(NodePos, f32)> {
        self.digging.as_ref().map(|digging| (digging.pos, digging.progress))
    }

    pub(crate) fn use_progress(&self, player: &PlayerState) -> Option<f32> {
        Some((self.using? as f32 * INPUT_SECONDS / player.held_def()?.use_seconds?).min(1.0))
    }

    pub(crate) fn stop_using(&mut self) {
        self.using = None;
    }

    pub(crate) fn begin_frame(&mut self, intent: &Intent) {
        self.clicks =
            [self.clicks[0] || intent.dig.pressed, self.clicks[1] || intent.place.pressed];
        self.has_acted_this_frame = false;
    }

    /// Runs after each input.
    pub(crate) fn step(&mut self, intent: &Intent, ctx: &mut Context) {
        let [dig, place] = std::mem::take(&mut self.clicks);
        let dig = Button { pressed: dig, ..intent.dig };
        let place = Button { pressed: place, ..intent.place };
        self.cooldown_inputs =
            if dig.pressed || place.pressed { 0 } else { self.cooldown_inputs.saturating_sub(1) };
        let wants_to_dig = dig.pressed || dig.held;
        self.is_swinging =
            wants_to_dig || self.is_swinging && self.cooldown_inputs > PLACE_COOLDOWN / 2;
        if self.using.is_some() {
            return self.keep_using(place.held, ctx);
        }

        // Anything but more digging loses the progress made.
        let digging = self.digging.take();
        let is_ready =
            self.cooldown_inputs == 0 && !self.has_acted_this_frame && ctx.player.may_act();
        if !is_ready || !(wants_to_dig || place.pressed || place.held) {
            return;
        }
        let entity = ctx.crosshair().entity();
        match entity {
            Some(target) if wants_to_dig => {
                ctx.act(Action::Attack(target));
                return self.start_cooldown(ATTACK_COOLDOWN);
            }
            Some(target) if place.pressed => ctx.act(Action::UseOn(target)),
            _ => {}
        }
        let hit = ctx.crosshair().node();
        match hit {
            Some(hit) if ctx.player.holds_wand() => self.mark_corner(hit.pos, dig, place, ctx),
            _ if wants_to_dig && ctx.player.holds_striker() => {
                if dig.pressed {
                    let look = ctx.player.movement().look();
                    ctx.act(Action::Strike(hit.map(|hit| Aim::new(&hit, look))));
                    self.start_cooldown(USE_COOLDOWN);
                }
            }
            // Even a node that cannot be dug may answer to a punch.
            Some(hit) if dig.pressed && ctx.crosshair().dig_seconds(hit.pos).is_none() => {
                ctx.act(Action::StartDigging(hit.pos))
            }
            Some(hit) if wants_to_dig => self.dig(hit, digging, ctx),
            None if wants_to_dig || ctx.player.holds_wand() => {}
            Some(hit) if entity.is_none() => {
                self.use_or_place(hit, intent.sneak, place.pressed, ctx)
            }
            _ => self.begin_using(place.pressed, ctx),
        }
    }

    /// Only a fresh click marks, so that a corner does not slip as the hand moves on.
    fn mark_corner(&mut self, pos: NodePos, dig: Button, place: Button, ctx: &mut Context) {
        if dig.pressed || place.pressed {
            ctx.act(Action::Mark(if dig.pressed { Corner::First } else { Corner::Second }, pos));
            self.start_cooldown(MARK_COOLDOWN);
        }
    }

    fn dig(&mut self, hit: Hit, so_far: Option<Digging>, ctx: &mut Context) {
        let Some(needed) = ctx.crosshair().dig_seconds(hit.pos) else { return };
        let content = ctx.world.terrain().map.node(hit.pos).content;
        let is_instant = ctx.player.screen().abilities.instant_dig;
        let inputs_spent = match so_far.filter(|digging| digging.pos == hit.pos) {
            Some(digging) => digging.inputs_spent + 1,
            None if is_instant => 0,
            None => {
                ctx.act(Action::StartDigging(hit.pos));
                0
            }
        };
        let spent = inputs_spent as f32 * INPUT_SECONDS;
        if spent < needed {
            self.digging = Some(Digging { pos: hit.pos, inputs_spent, progress: spent / needed });
            if inputs_spent.is_multiple_of(CHIP_PERIOD) {
                ctx.world.show_digging(hit, content, ctx.notices);
            }
        } else {
            ctx.edit(Action::Dig(hit.pos), hit.pos, Node::AIR);
            ctx.world.show_dug(hit.pos, content, ctx.notices);
            self.start_cooldown(if is_instant { INSTANT_DIG_COOLDOWN } else { DIG_COOLDOWN });
        }
    }

    /// Uses the node, or else places the item in hand against it, or else uses the item.
    fn use_or_place(&mut self, hit: Hit, is_sneaking: bool, is_click: bool, ctx: &mut Context) {
        if ctx.world.terrain().def_at(hit.pos).usable && !is_sneaking {
            // Holding the button must not flap a door.
            if is_click {
                ctx.act(Action::Use(hit.pos));
                self.start_cooldown(PLACE_COOLDOWN);
            }
        } else if let Some(Placement { aim, content, pos, node }) = ctx.crosshair().placement(&hit)
        {
            ctx.player.use_up_held(ctx.outbox.next_serial());
            ctx.edit(Action::Place(aim), pos, node);
            ctx.world.show_placed(pos, content, ctx.notices);
            self.start_cooldown(PLACE_COOLDOWN);
        } else {
            self.begin_using(is_click, ctx);
        }
    }

    fn begin_using(&mut self, is_click: bool, ctx: &mut Context) {
        let Some(seconds) = ctx.player.held_def().and_then(|def| def.use_seconds) else { return };
        if seconds > 0.0 {
            ctx.act(Action::StartUsing);
            self.using = Some(0);
        } else if is_click {
            self.use_item(ctx);
        }
    }

    fn keep_using(&mut self, is_held: bool, ctx: &mut Context) {
        let on_release = ctx.player.held_def().is_some_and(|def| def.use_on_release);
        self.using = self.using.map(|inputs| inputs + 1);
        let progress = self.use_progress(ctx.player);
        let is_done = if on_release { !is_held } else { progress == Some(1.0) };
        if is_done || !is_held || progress.is_none() {
            self.using = None;
        }
        if is_done {
            self.use_item(ctx);
        }
    }

    fn use_item(&mut self, ctx: &mut Context) {
        let aim = ctx.crosshair().node().map(|hit| Aim::new(&hit, ctx.player.movement().look()));
        ctx.act(Action::UseItem(aim));
        self.start_cooldown(USE_COOLDOWN);
    }

    fn start_cooldown(&mut self, inputs: u32) {
        self.cooldown_inputs = inputs;
        self.has_acted_this_frame = true;
        self.is_swinging = true;
    }
}

impl Context<'_> {
    fn crosshair(&self) -> Crosshair<'_> {
        Crosshair::new(self.player, self.world)
    }

    fn act(&mut self, action: Action) {
        self.player.act(action, self.outbox);
    }

    /// Sends an action that changes one node, and predicts that change.
    fn edit(&mut self, action: Action, pos: NodePos, node: Node) {
        self.world.map_mut().predict(self.outbox.next_serial(), pos, node);
        self.act(action);
    }
}

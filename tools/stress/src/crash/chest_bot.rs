//! A real client that opens its own chest, and moves items in and out of it.

use std::time::Duration;

use anyhow::{Result, bail};
use loam_client::{Button, Client, ClientState, Intent, Play};
use loam_items::{Holder, Inventory, Move, SlotRef};
use loam_physics::Look;
use loam_protocol::{Epoch, Translator};

use super::{Kit, PORTALS, SITES, WORLDS, bot_name, chest, underworld_chest, verify::WorldModel};

/// A bot uses so many slots of its chest, and of its own.
const SLOTS: u16 = 4;

pub(crate) struct ChestBot {
    client: Client,
    bot: usize,
    kit: &'static Kit,
    rng: fastrand::Rng,
    /// What the chest will hold if the move that is under way is accepted.
    predicted: Option<Inventory>,
    /// The bot's last epoch, and the world that it was in then.
    last_world: Option<(Epoch, String)>,
}

impl ChestBot {
    pub(crate) fn new(client: Client, bot: usize, kit: &'static Kit, rng: fastrand::Rng) -> Self {
        Self { client, bot, kit, rng, predicted: None, last_world: None }
    }

    pub(crate) fn client_mut(&mut self) -> &mut Client {
        &mut self.client
    }

    pub(crate) fn is_in(&self, world: usize) -> bool {
        self.client.play().is_some_and(|play| play.world_name() == WORLDS[world])
    }

    /// Whether the bot has just come out of a portal, which unlike the console puts it half a node
    /// along.
    pub(super) fn has_come_through(&mut self) -> bool {
        let Some(play) = self.client.play() else { return false };
        let last = self.last_world.replace((play.epoch(), play.world_name().to_owned()));
        last.is_some_and(|(epoch, world)| epoch != play.epoch() && world == play.world_name())
            && PORTALS.iter().any(|portal| play.body().position.x == portal.centre().x + 0.5)
    }

    pub(crate) fn step(
        &mut self,
        clock: &dyn Fn() -> Duration,
        models: &mut [WorldModel; 2],
    ) -> Result<()> {
        if let ClientState::Ended(disconnect) = self.client.state() {
            let reason = Translator::new("en").translate(&disconnect.reason);
            bail!("{} was disconnected: {reason}", bot_name(self.bot));
        }
        let intent = match (0..WORLDS.len()).find(|&world| self.is_in(world)) {
            Some(world) => self.move_items(&mut models[world]),
            None => self.predicted.take().and(None),
        };
        self.client.step(clock, &intent.unwrap_or_default());
        Ok(())
    }

    fn move_items(&mut self, model: &mut WorldModel) -> Option<Intent> {
        let play = self.client.play_mut()?;
        play.take_notices().for_each(drop);
        if play.unanswered_actions() != 0 {
            return None;
        }
        let before =
            play.inventory(Holder::Opened).filter(|_| play.screen().form.is_some()).cloned();
        if self.predicted.take().is_some_and(|predicted| Some(predicted) == before) {
            model.acknowledged.moves[self.bot] += 1;
        }
        let Some(before) = before else { return open_chest(play, self.bot) };
        // Each click in the chest changes one slot of it at most, and so makes one line of the audit log.
        let list = before.lists().next()?.0.to_owned();
        let index = self.rng.u16(..SLOTS);
        let own = SlotRef::main(self.rng.u16(..SLOTS));
        let slot = SlotRef { holder: Holder::Opened, list, index };
        if self.kit.is_luanti {
            // Only a swap changes the chest as the client sees it do.
            let hotbar = self.rng.u16(..SLOTS);
            let moves =
                [Move::SplitClick(own), Move::Click(SlotRef::main(hotbar)), Move::ReturnCursor];
            moves.into_iter().for_each(|gesture| play.move_items(gesture));
            play.move_items(Move::SwapWithHotbar { slot, hotbar: hotbar as u8 });
        } else {
            for slot in [own, slot] {
                play.move_items(if self.rng.bool() {
                    Move::Click(slot)
                } else {
                    Move::SplitClick(slot)
                });
            }
        }
        model.sent.moves[self.bot] += 1;
        self.predicted = play.inventory(Holder::Opened).filter(|&after| *after != before).cloned();
        None
    }
}

fn open_chest(play: &mut Play, bot: usize) -> Option<Intent> {
    let eye = play.body().eye();
    let is_deep = eye.y > PORTALS[0].centre().y;
    let pos =
        if is_deep { underworld_chest(bot) } else { chest(SITES[usize::from(eye.x > 0.0)], bot) };
    let look = Look::towards((pos.centre() - eye).as_vec3());
    play.set_angles(look.yaw(), look.pitch());
    play.aim()
        .filter(|hit| hit.pos == pos)
        .map(|_| Intent { place: Button::CLICK, ..Intent::default() })
}

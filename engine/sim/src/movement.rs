//! The player phase: each input moves the body, and each action follows the input that it names.

use std::time::Duration;

use loam_physics::{Buttons, Input, Stance, Step, Terrain};
use loam_protocol::EntityId;

use crate::{Cause, Ctx};

impl Ctx<'_> {
    pub(crate) fn run_controls(&mut self, id: EntityId, elapsed: Duration) -> Option<()> {
        let player = self.world.player_mut(id).filter(|player| !player.role.is_computer())?;
        player.controls.begin_tick(elapsed);
        let cause = Cause::Player(player.name.clone());
        self.because_of(cause, |ctx| {
            ctx.take_inputs_and_actions(id);
            ctx.carry_on_if_silent(id)
        })
    }

    fn take_inputs_and_actions(&mut self, id: EntityId) -> Option<()> {
        loop {
            while let Some(action) = self.world.player_mut(id)?.controls.pop_due_action() {
                self.act(id, action);
            }
            let input = self.world.player(id)?.controls.peek_input()?;
            // An input that meets missing land stays queued, so the client's prediction holds.
            self.move_body(id, input)?;
            self.world.player_mut(id)?.controls.pop_input();
        }
    }

    /// Silence must not suspend gravity.
    fn carry_on_if_silent(&mut self, id: EntityId) -> Option<()> {
        let player = self.world.player(id).filter(|player| !player.awaits_land)?;
        let mut idle = Input { look: player.look, ..Input::default() };
        idle.buttons.set(Buttons::FLY, player.body.stance.contains(Stance::FLYING));
        idle.buttons.set(Buttons::SNEAK, player.body.stance.contains(Stance::SNEAKING));
        (0..player.controls.missed_inputs()).try_for_each(|_| self.move_body(id, idle))
    }

    /// `None` if the body is held.
    pub(crate) fn move_body(&mut self, id: EntityId, mut input: Input) -> Option<()> {
        let world = &mut *self.world;
        let terrain = Terrain { map: &world.dimension.map, nodes: &world.registry.nodes };
        let player = world.players.get_mut(&id)?;
        if !player.is_alive() {
            input = Input { look: player.look, ..Input::default() };
        }
        let step = player.body.step(input, &terrain);
        (player.look, player.swinging) = (input.look, input.buttons.contains(Buttons::SWING));
        match step {
            Step::Held => return None,
            Step::Landed(depth) => self.land(id, depth),
            Step::Moved => {}
        }
        Some(())
    }
}

//! The ways in which a node gets to act by itself: scheduled, random and interval ticks, and timers.

use loam_voxel::{BlockPos, Cells, LocalPos, NodePos};

use crate::{Ctx, NodeHooks, NodeTimer, Role, TICKS_PER_SECOND, Touch, World, activity::Activity};

/// For scheduled ticks, and again for fluid ticks. The rest wait, in order.
pub(crate) const QUEUED_TICKS_PER_TICK_MAX: usize = 65_536;
/// A block takes the random ticks of so many ticks at once, since fetching it costs more than they do.
const RANDOM_TICK_BATCH: u64 = 16;
const TICK_MS: u32 = 1000 / TICKS_PER_SECOND;

impl World {
    /// Has [`Game::on_scheduled`](crate::Game::on_scheduled) called after `delay` ticks, if the node
    /// is then still of its kind. A lower `priority` goes first. A second request changes nothing.
    pub fn schedule(&mut self, pos: NodePos, delay: u32, priority: i8) {
        if self.dimension.map.contains(pos.block()) {
            let due = self.game_time + u64::from(delay.max(1));
            self.dimension.node_ticks.schedule(pos, self.node(pos).content, due, priority);
        }
    }

    /// Has [`Game::on_timer`](crate::Game::on_timer) called once the node has been active for so long.
    pub fn start_timer(&mut self, pos: NodePos, timeout_ms: u32) {
        if let Some(extras) = self.dimension.extras_mut(pos.block(), Touch::Schedule) {
            extras.timers.entry(pos.local()).or_insert(NodeTimer { timeout_ms, elapsed_ms: 0 });
            self.dimension.timed.insert(pos.block());
        }
    }

    /// Whether things happen there by themselves.
    pub fn is_active(&self, pos: NodePos) -> bool {
        self.dimension.activity.active.contains(&pos.block())
    }

    pub(crate) fn update_activity(&mut self) {
        let players = || self.players.values().filter(|player| player.role != Role::Observer);
        let kept = players().next().map_or(&[][..], |_| &self.kept_loaded);
        let around =
            players().map(|player| Activity::around(NodePos::containing(player.body.position)));
        let dimension = &mut self.dimension;
        let (woken, asleep) = dimension
            .activity
            .update(around.chain(self.force_loaded.iter().chain(kept).copied()), &dimension.map);
        for &pos in &woken {
            dimension.node_ticks.wake(pos);
            dimension.fluid_ticks.wake(pos);
        }
        asleep.iter().for_each(|pos| _ = dimension.lively.remove(pos));
        let is_lively =
            |&id: &_| self.registry.hooks(id).intersects(NodeHooks::RANDOM | NodeHooks::INTERVAL);
        let holds_lively = |&pos: &_| {
            dimension.map.block(pos).is_some_and(|it| it.content.values().iter().any(is_lively))
        };
        let gained = dimension
            .placed
            .drain()
            .filter(|(pos, id)| is_lively(id) && dimension.activity.active.contains(pos));
        dimension
            .lively
            .extend(woken.into_iter().filter(holds_lively).chain(gained.map(|(pos, _)| pos)));
    }
}

impl Ctx<'_> {
    pub(crate) fn run_scheduled_ticks(&mut self) {
        for _ in 0..QUEUED_TICKS_PER_TICK_MAX {
            let dimension = &mut self.world.dimension;
            let is_active = |pos| dimension.activity.active.contains(&pos);
            let Some((pos, kind)) = dimension.node_ticks.pop_due(self.world.game_time, is_active)
            else {
                break;
            };
            let node = self.world.node(pos);
            if node.content == kind {
                self.charged_to(pos.block(), None, |ctx| ctx.game.on_scheduled(ctx, pos, node));
            }
        }
    }

    /// Only blocks that hold a node with such a hook are looked at.
    pub(crate) fn run_random_and_interval_ticks(&mut self) {
        let (count, World { dimension, registry, rng, game_time, .. }) =
            (self.world.rule("random_ticks"), &mut *self.world);
        let (mut picked, mut due, mut scratch) = (Vec::new(), Vec::new(), Cells::default());
        for &pos in &dimension.lively {
            let turn = *game_time + stagger(pos);
            let (has_chances, has_turn) = (
                turn.is_multiple_of(RANDOM_TICK_BATCH),
                turn.is_multiple_of(registry.interval_ticks),
            );
            let Some(block) = (has_chances || has_turn && registry.has_intervals)
                .then(|| dimension.map.block(pos))
                .flatten()
            else {
                continue;
            };
            let chances = if has_chances { count as u64 * RANDOM_TICK_BATCH } else { 0 };
            for at in (0..chances).map(|_| LocalPos::from(rng.u16(..))) {
                picked.extend(
                    registry
                        .hooks(block.content.get(at))
                        .contains(NodeHooks::RANDOM)
                        .then(|| pos.node(at)),
                );
            }
            let has_interval = |&id: &_| registry.hooks(id).contains(NodeHooks::INTERVAL);
            if has_turn && block.content.values().iter().any(has_interval) {
                let cells = LocalPos::all().zip(block.content.cells(&mut scratch).iter());
                due.extend(cells.filter(|(_, id)| has_interval(id)).map(|(at, _)| pos.node(at)));
            }
        }
        // An earlier hook may have changed a later one's node.
        for (places, hook) in [(picked, NodeHooks::RANDOM), (due, NodeHooks::INTERVAL)] {
            for pos in places {
                self.charged_to(pos.block(), None, |ctx| match ctx.world.node(pos) {
                    node if !ctx.has_hook(node.content, hook) => {}
                    node if hook == NodeHooks::RANDOM => ctx.game.on_random_tick(ctx, pos, node),
                    node => ctx.game.on_interval(ctx, pos, node),
                });
            }
        }
    }

    pub(crate) fn run_timers(&mut self) {
        let (dimension, mut rung) = (&mut self.world.dimension, Vec::new());
        let blocks: Vec<_> =
            dimension.timed.intersection(&dimension.activity.active).copied().collect();
        for block in blocks {
            let Some(extras) = dimension.extras_mut(block, Touch::Timestamp) else { continue };
            let rings = |_: &LocalPos, timer: &mut NodeTimer| {
                timer.elapsed_ms = timer.elapsed_ms.saturating_add(TICK_MS);
                timer.elapsed_ms >= timer.timeout_ms
            };
            rung.extend(
                extras
                    .timers
                    .extract_if(.., rings)
                    .map(|(at, timer)| (block.node(at), timer.elapsed_ms)),
            );
            if extras.timers.is_empty() {
                dimension.timed.remove(&block);
            }
        }
        for (pos, elapsed_ms) in rung {
            self.world.dimension.extras_mut(pos.block(), Touch::Schedule);
            self.charged_to(pos.block(), None, |ctx| {
                ctx.game.on_timer(ctx, pos, ctx.world.node(pos), elapsed_ms)
            });
        }
    }
}

/// Spreads the blocks' intervals over the ticks.
fn stagger(pos: BlockPos) -> u64 {
    u64::from(
        pos.0
            .x
            .wrapping_mul(73)
            .wrapping_add(pos.0.y.wrapping_mul(19))
            .wrapping_add(pos.0.z.wrapping_mul(37)) as u16,
    )
}

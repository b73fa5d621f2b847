//! The ways in which a node gets to act by itself: scheduled, random and interval ticks, events and timers.

use loam_voxel::{Cells, LocalPos};

use crate::{
    TICKS_PER_SECOND,
    content::NodeHooks,
    dimension::{Origin, RANDOM_TICK_BATCH},
    seam::Ctx,
    world::WorldParts,
};

/// One tick runs so many scheduled ticks, and again as many fluid ticks. The rest wait, in order.
pub(super) const QUEUED_TICKS_PER_TICK_MAX: usize = 65_536;
const TICK_MS: u32 = 1000 / TICKS_PER_SECOND;
/// Work that is due at a node of a missing pack is put off by so many ticks, again and again.
const MISSING_PACK_TICKS: u32 = 80;

pub(super) fn run_scheduled_ticks(ctx: &mut Ctx) {
    for _ in 0..QUEUED_TICKS_PER_TICK_MAX {
        let WorldParts { dimension, clock, .. } = ctx.world.parts();
        let is_active = |pos| dimension.activity.active().contains(&pos);
        let Some((pos, kind)) = dimension.node_ticks.pop_due(clock.game_time(), is_active) else {
            break;
        };
        let node = ctx.world.node(pos);
        if node.content != kind {
            continue;
        }
        if ctx.world.registry.is_missing(kind) {
            ctx.world.schedule(pos, MISSING_PACK_TICKS, 0);
        } else {
            ctx.profiled(pos.block(), None, |ctx| ctx.game.on_scheduled(ctx, pos, node));
        }
    }
}

/// Only blocks that hold a node with such a hook are looked at.
pub(super) fn run_random_and_interval_ticks(ctx: &mut Ctx) {
    let chances = u64::from(ctx.world.rule("random_ticks")) * RANDOM_TICK_BATCH;
    let WorldParts { dimension, registry, rng, clock, .. } = ctx.world.parts();
    let (mut picked, mut due, mut scratch) = (Vec::new(), Vec::new(), Cells::default());
    // Looking all of them up first lets their cache misses overlap.
    let [random, interval] = [&dimension.random_ticks, &dimension.interval_ticks].map(|buckets| {
        let content = |pos| Some((pos, &dimension.map().block(pos)?.content));
        buckets.due(clock.game_time()).into_iter().filter_map(content).collect::<Vec<_>>()
    });
    let mut draws = Vec::new();
    for (pos, content) in random {
        let places = (0..chances).map(|_| LocalPos::from(rng.u16(..)));
        draws.extend(places.map(|at| (at, content.get(at))));
        let hits =
            draws.drain(..).filter(|&(_, id)| registry.hooks(id).contains(NodeHooks::RANDOM));
        picked.extend(hits.map(|(at, _)| pos.node(at)));
    }
    let has_interval = |&id: &_| registry.hooks(id).contains(NodeHooks::INTERVAL);
    for (pos, content) in interval {
        if content.values().iter().any(has_interval) {
            let cells = LocalPos::all().zip(content.cells(&mut scratch).iter());
            due.extend(cells.filter(|(_, id)| has_interval(id)).map(|(at, _)| pos.node(at)));
        }
    }
    // An earlier hook may have changed a later one's node.
    for (places, hook) in [(picked, NodeHooks::RANDOM), (due, NodeHooks::INTERVAL)] {
        for pos in places {
            ctx.profiled(pos.block(), None, |ctx| match ctx.world.node(pos) {
                node if !ctx.has_hook(node.content, hook) => {}
                node if hook == NodeHooks::RANDOM => ctx.game.on_random_tick(ctx, pos, node),
                node => ctx.game.on_interval(ctx, pos, node),
            });
        }
    }
}

pub(super) fn run_events(ctx: &mut Ctx) {
    ctx.world.dimension_mut().node_events.budget.begin_tick();
    let mut postponed = Vec::new();
    for origin in [Origin::BetweenTicks, Origin::Tick] {
        loop {
            let dimension = ctx.world.dimension_mut();
            let events = &mut dimension.node_events;
            let Some((stage, places)) = events.pop_stage(origin, dimension.activity.active())
            else {
                break;
            };
            let first = places[0].block();
            let (places, over_budget): (Vec<_>, Vec<_>) =
                places.into_iter().partition(|pos| events.budget.try_charge(pos.block(), 1));
            postponed.extend(over_budget.into_iter().map(|pos| (origin, pos, stage)));
            ctx.profiled(first, None, |ctx| {
                ctx.game.on_node_events(ctx, stage, &places, origin == Origin::Tick);
            });
        }
    }
    for (origin, pos, stage) in postponed {
        ctx.world.dimension_mut().node_events.push_from(origin, pos, stage);
    }
}

pub(super) fn run_timers(ctx: &mut Ctx) {
    let dimension = ctx.world.dimension_mut();
    for (pos, elapsed_ms) in dimension.nodes.advance_timers(dimension.activity.active(), TICK_MS) {
        if ctx.world.registry.is_missing(ctx.world.node(pos).content) {
            ctx.world.start_timer(pos, MISSING_PACK_TICKS * TICK_MS);
            continue;
        }
        ctx.profiled(pos.block(), None, |ctx| {
            ctx.game.on_timer(ctx, pos, ctx.world.node(pos), elapsed_ms)
        });
    }
}

//! The ways in which a node gets to act by itself: scheduled, random and interval ticks, events and timers.

use loam_voxel::{BlockPos, Cells, LocalPos, Map, NodePos};

use crate::{
    TICKS_PER_SECOND,
    content::{NodeHooks, Registry},
    dimension::{Origin, RANDOM_TICK_BATCH},
    seam::Ctx,
    world::WorldParts,
};

/// One tick runs so many scheduled ticks, and again as many fluid ticks. The rest wait, in order.
pub(super) const QUEUED_TICKS_PER_TICK_MAX: usize = 65_536;
const RANDOM_BLOCKS_PER_JOB: usize = 256;
const INTERVAL_BLOCKS_PER_JOB: usize = 32;
const NODES_PER_PREFETCH: usize = 64;
const TICK_MS: u32 = 1000 / TICKS_PER_SECOND;
/// Work that is due at a node of a missing pack is put off by so many ticks, again and again.
const MISSING_PACK_TICKS: u32 = 80;

pub(super) fn run_scheduled_ticks(ctx: &mut Ctx) {
    for _ in 0..QUEUED_TICKS_PER_TICK_MAX {
        let WorldParts { dimension, clock, .. } = ctx.world.parts();
        let is_active = |pos| dimension.activity.active().contains(pos);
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
    let WorldParts { dimension, registry, rng, clock, fork, .. } = ctx.world.parts();
    let (map, seed) = (dimension.map(), rng.u64(..));
    let blocks = dimension.random_ticks.due(clock.game_time());
    let picked =
        fork.map("random ticks", blocks.chunks(RANDOM_BLOCKS_PER_JOB).zip(0..), |(blocks, job)| {
            draw_random_ticks(map, registry, blocks, chances, fastrand::Rng::with_seed(seed ^ job))
        });
    let blocks = dimension.interval_ticks.due(clock.game_time());
    let due = fork.map("interval ticks", blocks.chunks(INTERVAL_BLOCKS_PER_JOB), |blocks| {
        find_interval_nodes(map, registry, blocks)
    });
    // An earlier hook may have changed a later one's node.
    for (places, hook) in [(picked, NodeHooks::RANDOM), (due, NodeHooks::INTERVAL)] {
        for batch in places.iter().flat_map(|job| job.chunks(NODES_PER_PREFETCH)) {
            ctx.world.dimension().map().prefetch(batch.iter().copied(), 1);
            for &pos in batch {
                ctx.profiled(pos.block(), None, |ctx| match ctx.world.node(pos) {
                    node if !ctx.has_hook(node.content, hook) => {}
                    node if hook == NodeHooks::RANDOM => ctx.game.on_random_tick(ctx, pos, node),
                    node => ctx.game.on_interval(ctx, pos, node),
                });
            }
        }
    }
}

/// Tries so many places in each block, and returns those whose node has random ticks.
fn draw_random_ticks(
    map: &Map,
    registry: &Registry,
    blocks: &[BlockPos],
    chances: u64,
    mut rng: fastrand::Rng,
) -> Vec<NodePos> {
    map.prefetch(blocks.iter().map(|pos| pos.origin()), 0);
    let layers = blocks.iter().filter_map(|&pos| Some((pos, &map.block(pos)?.content)));
    let (mut picked, mut places) = (Vec::new(), Vec::new());
    for (pos, content) in layers {
        // One number holds four places.
        for _ in 0..chances / 4 {
            let bits = rng.u64(..);
            places.extend([0, 16, 32, 48].map(|shift| LocalPos::from((bits >> shift) as u16)));
        }
        content.retain_places(&mut places, |id| registry.hooks(id).contains(NodeHooks::RANDOM));
        picked.extend(places.drain(..).map(|at| pos.node(at)));
    }
    picked
}

fn find_interval_nodes(map: &Map, registry: &Registry, blocks: &[BlockPos]) -> Vec<NodePos> {
    let has_interval = |&id: &_| registry.hooks(id).contains(NodeHooks::INTERVAL);
    let (mut due, mut scratch) = (Vec::new(), Cells::default());
    for (pos, content) in blocks.iter().filter_map(|&pos| Some((pos, &map.block(pos)?.content))) {
        if content.values().iter().any(has_interval) {
            let cells = LocalPos::all().zip(content.cells(&mut scratch).iter());
            due.extend(cells.filter(|(_, id)| has_interval(id)).map(|(at, _)| pos.node(at)));
        }
    }
    due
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

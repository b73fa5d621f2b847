//! The ways in which a node gets to act by itself: scheduled, random and interval ticks, events and timers.

use loam_voxel::{BlockPos, Cells, LocalPos, Map, NodePos};

use super::quota::Quota;
use crate::{
    TICKS_PER_SECOND,
    content::{NodeHooks, Registry},
    dimension::{Origin, RANDOM_TICK_BATCH},
    seam::Ctx,
    world::WorldParts,
};

const RANDOM_BLOCKS_PER_JOB: usize = 256;
const INTERVAL_BLOCKS_PER_JOB: usize = 32;
const INTERVAL_BLOCKS_PER_LOOP: usize = 512;
const NODES_PER_PREFETCH: usize = 64;
const TICK_MS: u32 = 1000 / TICKS_PER_SECOND;
/// Work that is due at a node of a missing pack is put off by so many ticks, again and again.
const MISSING_PACK_TICKS: u32 = 80;

pub(super) fn run_scheduled_ticks(ctx: &mut Ctx) {
    let mut quota = Quota::new(ctx.world);
    while quota.take(ctx.world, 1) {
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
    run_random_ticks(ctx);
    run_interval_ticks(ctx);
}

fn run_random_ticks(ctx: &mut Ctx) {
    let chances = u64::from(ctx.world.rule("random_ticks")) * RANDOM_TICK_BATCH;
    let WorldParts { dimension, registry, rng, clock, fork, .. } = ctx.world.parts();
    let (map, seed) = (dimension.map(), rng.u64(..));
    let blocks = dimension.random_ticks.due(clock.game_time());
    let picked =
        fork.map("random ticks", blocks.chunks(RANDOM_BLOCKS_PER_JOB).zip(0..), |(blocks, job)| {
            draw_random_ticks(map, registry, blocks, chances, fastrand::Rng::with_seed(seed ^ job))
        });
    for batch in picked.iter().flat_map(|job| job.chunks(NODES_PER_PREFETCH)) {
        ctx.world.dimension().map().prefetch(batch.iter().copied(), 1);
        for &pos in batch {
            // An earlier hook may have changed this node.
            let node = ctx.world.node(pos);
            if ctx.has_hook(node.content, NodeHooks::RANDOM) {
                ctx.profiled(pos.block(), None, |ctx| ctx.game.on_random_tick(ctx, pos, node));
            }
        }
    }
}

fn run_interval_ticks(ctx: &mut Ctx) {
    let game_time = ctx.world.game_time();
    let blocks = ctx.world.dimension_mut().interval_ticks.take_late_and_due(game_time);
    let mut quota = Quota::new(ctx.world);
    // Blocks that were put off are likely to be full, so few are looked through at first.
    let (first, rest) = blocks.split_at(blocks.len().min(INTERVAL_BLOCKS_PER_JOB));
    for blocks in [first].into_iter().chain(rest.chunks(INTERVAL_BLOCKS_PER_LOOP)) {
        if quota.take(ctx.world, 0) {
            run_interval_ticks_in(ctx, blocks, &mut quota);
        } else {
            blocks.iter().for_each(|&pos| ctx.world.dimension_mut().interval_ticks.postpone(pos));
        }
    }
}

fn run_interval_ticks_in(ctx: &mut Ctx, blocks: &[BlockPos], quota: &mut Quota) {
    let WorldParts { dimension, registry, fork, .. } = ctx.world.parts();
    let map = dimension.map();
    let due = fork.map("interval ticks", blocks.chunks(INTERVAL_BLOCKS_PER_JOB), |blocks| {
        find_interval_nodes(map, registry, blocks)
    });
    for places in due.iter().flat_map(|job| job.chunk_by(|a, b| a.block() == b.block())) {
        let block = places[0].block();
        if !quota.take(ctx.world, places.len()) {
            ctx.world.dimension_mut().interval_ticks.postpone(block);
            continue;
        }
        for &pos in places {
            let node = ctx.world.node(pos);
            if ctx.has_hook(node.content, NodeHooks::INTERVAL) {
                ctx.profiled(block, None, |ctx| ctx.game.on_interval(ctx, pos, node));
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
    ctx.world.dimension_mut().node_events.begin_tick();
    for origin in [Origin::BetweenTicks, Origin::Tick] {
        loop {
            let dimension = ctx.world.dimension_mut();
            let events = &mut dimension.node_events;
            let Some((stage, places)) = events.pop_stage(origin, dimension.activity.active())
            else {
                break;
            };
            ctx.profiled(places[0].block(), None, |ctx| {
                ctx.game.on_node_events(ctx, stage, &places, origin == Origin::Tick);
            });
        }
    }
}

pub(super) fn run_timers(ctx: &mut Ctx) {
    let dimension = ctx.world.dimension_mut();
    for (pos, timer) in dimension.nodes.advance_timers(dimension.activity.active(), TICK_MS) {
        if ctx.world.registry.is_missing(ctx.world.node(pos).content) {
            ctx.world.start_timer(pos, MISSING_PACK_TICKS * TICK_MS);
            continue;
        }
        ctx.profiled(pos.block(), None, |ctx| {
            ctx.game.on_timer_ended(ctx, pos, ctx.world.node(pos), timer)
        });
    }
}

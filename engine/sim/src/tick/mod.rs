//! The tick: its phases, in their order, and a file for the engine's work in each.

mod actions;
pub(crate) mod border;
mod dropped_items;
mod entities;
mod entry;
mod fluids;
mod hazards;
mod movement;
mod nodes;
pub(crate) mod observers;
mod pace;
mod paths;
mod quota;
mod slope;

use loam_protocol::{Clock, Event};

pub use self::pace::Pace;
use crate::{
    TICKS_PER_SECOND,
    map::DimensionId,
    players::Role,
    seam::{Ctx, Phase},
    state::{Audience, TICKS_PER_DAY},
    world::{PATH_PLACES_PER_TICK, World, WorldParts},
};

const POSITIONS_PER_JOB: usize = 4096;

/// `number` counts frozen ticks too, unlike the game time. `lap` is called as each phase ends.
pub(crate) fn run(ctx: &mut Ctx, number: u64, pace: Pace, lap: &mut dyn FnMut(Phase)) {
    ctx.world.parts().tick.path_budget = PATH_PLACES_PER_TICK;
    for id in ctx.world.dimension_ids() {
        ctx.within(id, |ctx| tick_dimension(ctx, pace, lap));
    }
    observers::update(ctx.world);
    if ctx.world.parts().clock.take_unsent() || number.is_multiple_of(TICKS_PER_SECOND.into()) {
        send_clock(ctx.world, pace);
    }
}

fn tick_dimension(ctx: &mut Ctx, pace: Pace, lap: &mut dyn FnMut(Phase)) {
    let has_players = ctx.world.players().next().is_some();
    let is_overworld = ctx.world.dimension_id() == DimensionId::OVERWORLD;
    let activity = &mut ctx.world.dimension_mut().activity;
    let is_idle = activity.count_idle_tick(has_players);
    if is_idle && !is_overworld && activity.is_empty() {
        return tick_dormant_dimension(ctx, pace);
    }
    movement::run(ctx, pace);
    entry::run(ctx.world);
    locate_players(ctx);
    let mut run = |phase, work: fn(&mut Ctx)| {
        if !pace.is_frozen {
            ctx.world.parts().tick.is_handling_tick =
                (Phase::NodeTicks..=Phase::NodeEvents).contains(&phase);
            work(ctx);
            ctx.game.on_phase(ctx, phase);
            ctx.world.parts().tick.is_handling_tick = false;
        }
        lap(phase);
    };
    run(Phase::Players, hazards::run);
    run(Phase::Border, border::advance);
    // All dimensions go by the overworld's clock, and no other has weather.
    run(Phase::Weather, if is_overworld { advance_weather } else { |_| {} });
    run(Phase::Sleep, |_| {});
    run(Phase::Time, if is_overworld { advance_time } else { |_| {} });
    run(Phase::NodeTicks, nodes::run_scheduled_ticks);
    run(Phase::FluidTicks, fluids::run);
    run(Phase::Raids, |_| {});
    run(Phase::Mods, |_| {});
    run(Phase::Blocks, nodes::run_random_and_interval_ticks);
    run(Phase::NodeEvents, nodes::run_events);
    if !is_idle {
        run(Phase::Boss, |_| {});
        run(Phase::Entities, entities::run);
        run(Phase::NodeTimers, nodes::run_timers);
    }
    border::publish(ctx.world, pace);
    record_positions(ctx.world);
}

/// With no active block, only the border has anything to do.
fn tick_dormant_dimension(ctx: &mut Ctx, pace: Pace) {
    // A block that wakes gets its random and interval ticks by what it holds then.
    ctx.world.dimension_mut().nodes.take_placed();
    if !pace.is_frozen {
        border::advance(ctx);
    }
    border::publish(ctx.world, pace);
}

/// Brings up to date all that depends on where the players stand.
fn locate_players(ctx: &mut Ctx) {
    let WorldParts { dimension, players, registry, .. } = ctx.world.parts();
    let id = dimension.id();
    let here =
        Vec::from_iter(players.in_dimension(id).map(|(id, it)| (id, it.body.position, it.role)));
    dimension.player_grid.rebuild(here.iter().map(|&(id, position, _)| (id, position)));
    let playing = here.iter().filter(|(.., role)| *role != Role::Observer);
    let positions = Vec::from_iter(playing.map(|&(id, position, _)| (id, position)));
    let (woken, asleep) = dimension.update_activity(&positions, registry);
    if !woken.is_empty() || !asleep.is_empty() {
        ctx.game.on_activity_changed(ctx, &woken, &asleep);
    }
}

fn advance_weather(ctx: &mut Ctx) {
    if ctx.world.is_rule_on("weather_cycle") {
        let WorldParts { weather, clock, rng, .. } = ctx.world.parts();
        weather.advance(clock.game_time(), rng);
    }
}

fn advance_time(ctx: &mut Ctx) {
    let has_daylight_cycle = ctx.world.is_rule_on("daylight_cycle");
    ctx.world.parts().clock.advance(has_daylight_cycle);
}

/// Notes where all are who can be hit, for lag compensation.
fn record_positions(world: &mut World) {
    let (entities, starts) =
        (world.entities(), (0..world.entities().len()).step_by(POSITIONS_PER_JOB));
    let of_entities = world.fork().map("entities", starts, |start| {
        let piece = entities.stamped(start..entities.len().min(start + POSITIONS_PER_JOB));
        let targets = piece.filter(|(_, entity, _)| entity.appearance.size.is_some());
        Vec::from_iter(targets.map(|(id, entity, _)| (id, entity.body.position)))
    });
    let players = world.players().map(|(id, player)| (id, player.body.position));
    let positions = players.chain(of_entities.into_iter().flatten()).collect();
    world.dimension_mut().position_history.push_tick(positions);
}

fn send_clock(world: &mut World, pace: Pace) {
    let is_running = !pace.is_frozen && world.is_rule_on("daylight_cycle");
    let clock = Clock {
        time_of_day: world.day_time() as f32 / TICKS_PER_DAY as f32,
        days_per_second: if is_running {
            pace.ticks_per_second / TICKS_PER_DAY as f32
        } else {
            0.0
        },
        tick_ms: pace.last_tick_took.as_secs_f32() * 1e3,
    };
    world.send(Audience::Everyone, Event::Clock(clock));
}

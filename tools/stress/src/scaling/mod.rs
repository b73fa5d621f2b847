//! How far one room goes on many cores, projected from one.
//!
//! Bots play on a stepped host. Its loops first run on one thread, which times each job, and then on two,
//! which checks the model.

pub(crate) mod community;
mod model;

use std::{collections::BTreeMap, num::NonZeroUsize, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;
use loam_host::{Settings, WorldSpec};
use loam_items::Stack;
use loam_jobs::{Fork, thread_cpu_time};
use serde_json::{Value, json};
use tempfile::TempDir;

use self::model::{TickWork, players_within};
use crate::{
    bots::{bot::Bot, layout::Layout},
    stepped::{SteppedServer, TICK, TickCost, millis},
};

/// Of 16 cores, the rest are left to the network, the disk and the generator.
const PROJECTED_WORKERS: usize = 12;
const JOINS_PER_TICK: usize = 32;
const JOIN_TICKS_MAX: usize = 2000;
/// After the last has joined, for their land to arrive and creatures to appear.
const SETTLING_TICKS: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The numbers of bots to measure, with commas between them
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "500,1000,2000", value_parser = clap::value_parser!(u16).range(1..=5000))]
    bots: Vec<u16>,
    /// The layouts to measure, with commas between them; the first gives the headline figures
    #[arg(long, value_enum, value_delimiter = ',', default_value = "spread,crowd")]
    layout: Vec<Layout>,
    /// How many ticks to measure each time
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u16).range(20..))]
    ticks: u16,
}

struct Room {
    server: SteppedServer,
    fork: Fork,
    bots: Vec<Bot>,
    /// What the bots have taken of this thread.
    bots_cpu: Duration,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let mut counts = Vec::from_iter(args.bots.iter().copied().map(usize::from));
    counts.sort_unstable();
    counts.dedup();
    let layouts =
        args.layout.iter().map(|&layout| measure_layout(layout, &counts, args.ticks.into()));
    let layouts = layouts.collect::<Result<Vec<_>>>()?;
    Ok(json!({
        "workload": "scaling",
        "serial_share": layouts[0]["serial_share"],
        "projected_players": layouts[0]["projected_players"],
        "projected_workers": PROJECTED_WORKERS,
        "layouts": layouts,
    }))
}

fn measure_layout(layout: Layout, counts: &[usize], ticks: usize) -> Result<Value> {
    let (dir, most) = (TempDir::new()?, counts.last().copied().unwrap_or(0));
    let world = WorldSpec::new(dir.path().join("worlds").join("main"));
    let places = layout.prepare_land(&world.dir, None, most)?;
    let mut settings = Settings { players_max: most.try_into()?, ..Settings::default() };
    settings.map.memory_mib = 8192;
    let server = SteppedServer::open(dir.path(), &world, settings)?;
    let fork = server.host.fork().context("the room has closed")?.clone();
    let (mut room, mut runs) = (Room::new(server, fork), Vec::new());
    for &count in counts {
        eprintln!("measuring {count} bots");
        room.fill(layout, &places[..count])?;
        runs.push(room.measure(ticks)?);
    }
    let point = |run: &Value| run["bots"].as_f64().zip(run["projected_ms_p99"].as_f64());
    let points = Vec::from_iter(runs.iter().filter_map(point));
    Ok(json!({
        "layout": clap::ValueEnum::to_possible_value(&layout).map(|it| it.get_name().to_owned()),
        "serial_share": runs.last().map(|run| &run["serial_share"]),
        "projected_players": players_within(millis(TICK), &points),
        "runs": runs,
    }))
}

impl Room {
    fn new(server: SteppedServer, fork: Fork) -> Self {
        Self { server, fork, bots: Vec::new(), bots_cpu: Duration::ZERO }
    }

    fn tick(&mut self) -> TickCost {
        self.server.host.wait_for_workers();
        let (cost, now) = (self.server.tick(), self.server.now());
        let before = thread_cpu_time();
        self.bots.iter_mut().for_each(|bot| bot.step(&|| now));
        self.bots_cpu += thread_cpu_time().saturating_sub(before);
        cost
    }

    /// Brings in bots until there is one at each place.
    fn fill(&mut self, layout: Layout, places: &[DVec3]) -> Result<()> {
        for _ in 0..JOIN_TICKS_MAX {
            let arrived = self.bots.iter().filter(|bot| bot.has_arrived()).count();
            if arrived == places.len() {
                (0..SETTLING_TICKS).for_each(|_| _ = self.tick());
                return Ok(());
            }
            for index in self.bots.len()..places.len().min(arrived + JOINS_PER_TICK) {
                let name = format!("bot{index}");
                let client = self.server.connect(&name, layout.view_range())?;
                self.bots.push(Bot::new(
                    client,
                    name,
                    index as u64,
                    Some(places[index]),
                    layout.heading(index),
                ));
            }
            self.tick();
            self.equip_newcomers()?;
        }
        bail!("not all of {} bots have joined", places.len())
    }

    fn equip_newcomers(&mut self) -> Result<()> {
        for bot in &mut self.bots {
            if let Some(reason) = bot.take_disconnect_reason() {
                bail!("{} was disconnected: {reason}", bot.name);
            }
            let Some(place) = bot.take_place_to_ask_for() else { continue };
            let world = &mut self.server.host.sim().world;
            let id =
                world.all_players().find(|(_, it)| it.name.as_str() == bot.name).map(|(id, _)| id);
            let (id, player) =
                id.and_then(|id| Some((id, world.player_mut(id)?))).context("a bot is missing")?;
            (player.abilities.invulnerable, player.abilities.instant_dig) = (true, true);
            world.give(id, Stack::new("loam:planks", 64));
            world.teleport(id, place, None);
        }
        Ok(())
    }

    fn measure(&mut self, ticks: usize) -> Result<Value> {
        self.bots.iter_mut().for_each(Bot::begin_measuring);
        let (mut alone, mut on_two, mut serial_ms) =
            (Vec::new(), Vec::new(), BTreeMap::<_, f64>::new());
        // By turns, so that a noisy machine slows both alike. Each turn holds one save point.
        for _ in 0..ticks.div_ceil(20) {
            self.fork.helpers().set_threads(NonZeroUsize::MIN);
            self.fork.set_recorded(true);
            let before = self.server.phase_totals();
            for _ in 0..20 {
                let (cost, spans) = (self.tick(), self.fork.take_spans());
                alone.push(TickWork::new(millis(cost.cpu), &spans));
                for span in spans {
                    *serial_ms.entry(phase_of(span.name).to_owned()).or_default() -=
                        millis(span.wall_time);
                }
            }
            for (phase, total) in self.server.phase_totals() {
                let took = total - before.get(&phase).unwrap_or(&0.0);
                *serial_ms.entry(phase).or_default() += took;
            }
            self.fork.set_recorded(false);
            self.fork.helpers().set_threads(NonZeroUsize::MIN.saturating_add(1));
            on_two.extend((0..20).map(|_| millis(self.tick().wall)));
        }
        let edits: u64 = self.bots.iter().map(|bot| bot.edits_acked).sum();
        ensure!(edits >= self.bots.len() as u64 / 2, "the bots made only {edits} edits");
        serial_ms.values_mut().for_each(|ms| *ms /= alone.len() as f64);
        serial_ms.retain(|_, ms| *ms >= 0.05);
        let mean =
            |ms: &dyn Fn(&TickWork) -> f64| alone.iter().map(ms).sum::<f64>() / alone.len() as f64;
        let projected_ms = |share| {
            crate::usage::percentile(
                share,
                alone.iter().map(|work| work.on_workers(PROJECTED_WORKERS)),
            )
        };
        Ok(json!({
            "bots": self.bots.len(),
            "one_thread_ms_mean": mean(&TickWork::total_ms),
            "serial_share": mean(&|work| work.serial_ms) / mean(&TickWork::total_ms),
            "projected_ms_p50": projected_ms(0.5),
            "projected_ms_p99": projected_ms(0.99),
            "two_threads_ms_predicted": mean(&|work| work.on_workers(2)),
            "two_threads_ms_measured": on_two.iter().sum::<f64>() / on_two.len() as f64,
            "outside_jobs_ms": serial_ms,
        }))
    }
}

/// The phase in which a loop of that name runs.
fn phase_of(name: &str) -> &str {
    match name {
        "random ticks" | "interval ticks" => "blocks",
        "paths" | "items" => "entities",
        phase => phase,
    }
}

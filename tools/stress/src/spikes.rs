//! Things that could stall a tick. Each is done in a new world, in real time, with a client watching.

use std::{fs, time::Instant};

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;
use loam_client::{Client, Intent};
use loam_host::{Settings, WorldSpec};
use loam_items::Stack;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use crate::{
    land::folder_bytes,
    stepped::{SteppedServer, TICK, millis},
};

/// A million nodes, well above the flat ground, and the land that is kept active around them.
const BOX: &str = "20 30 20 119 129 119";
const ACTIVE_BOX: &str = "0 -16 0 143 143 143";
const STACKS: usize = 12_000;
const SCORES: usize = 30_000;
const FOLDERS: usize = 5000;
/// What has not come about by then never will.
const WAIT_TICKS_MAX: usize = 6000;

type Spike = fn(&mut Scene) -> Result<()>;

const SPIKES: &[(&str, Spike)] = &[
    ("sand", |scene| scene.fill("sand")),
    ("water", |scene| scene.fill("water_source")),
    ("kegs", kegs),
    ("hoppers", |scene| scene.fill("hopper")),
    ("waking", waking),
    ("stacks", stacks),
    ("preload", preload),
    ("folders", folders),
    ("scores", scores),
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only these, with commas between them
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true, value_parser = Vec::from_iter(SPIKES.iter().map(|it| it.0)))]
    only: Vec<String>,
    /// Instead, try a million of each of these nodes
    #[arg(long, value_name = "NODES", value_delimiter = ',', conflicts_with = "only")]
    fill: Vec<String>,
    /// For how many ticks to watch what each sets going
    #[arg(long, value_name = "N", default_value_t = 200)]
    ticks: u16,
}

struct Scene {
    server: SteppedServer,
    watcher: Client,
    dir: TempDir,
    aftermath_ticks: u16,
    /// The worst tick since the scene was set: its milliseconds, and its longest phases.
    worst: (f64, String),
    figures: Map<String, Value>,
}

pub(crate) fn run(args: &Args) -> Result<Value> {
    let (mut metrics, mut worst_ms) = (json!({ "workload": "spikes" }), 0.0_f64);
    let is_chosen = |name: &str| {
        args.only.is_empty() || args.only.iter().any(|it| it.eq_ignore_ascii_case(name))
    };
    let fills = args.fill.iter().map(|node| (node.as_str(), None));
    let chosen = SPIKES.iter().filter(|it| args.fill.is_empty() && is_chosen(it.0));
    for (name, spike) in chosen.map(|&(name, spike)| (name, Some(spike))).chain(fills) {
        eprintln!("trying {name}");
        let mut scene = Scene::new(args.ticks)?;
        let outcome = if let Some(spike) = spike { spike(&mut scene) } else { scene.fill(name) };
        outcome.with_context(|| name.to_owned())?;
        ensure!(scene.watcher.play().is_some(), "{name} has disconnected the client");
        worst_ms = worst_ms.max(scene.worst.0);
        metrics[format!("{name}_tick_ms_max")] = scene.worst.0.into();
        metrics[format!("{name}_longest_phases")] = scene.worst.1.into();
        scene.figures.into_iter().for_each(|(key, value)| metrics[format!("{name}_{key}")] = value);
    }
    metrics["tick_ms_max"] = worst_ms.into();
    Ok(metrics)
}

/// Then sets them off, from a corner.
fn kegs(scene: &mut Scene) -> Result<()> {
    scene.fill("powder_keg")?;
    scene.command("setnode 20 29 20 loam:power_block")?;
    scene.watch();
    let world = &scene.server.host.sim().world;
    ensure!(!world.entities().is_empty(), "no keg was lit");
    Ok(())
}

/// The water is poured where nothing is active, and so has all its ticks still to come.
fn waking(scene: &mut Scene) -> Result<()> {
    scene.command("fill 1020 30 20 1119 129 119 water_source")?;
    scene.begin();
    scene.command("forceload add 1000 -16 0 1143 143 143")?;
    scene.watch();
    Ok(())
}

/// All fall on one spot, and no two can merge.
fn stacks(scene: &mut Scene) -> Result<()> {
    scene.command("forceload add 0 -16 0 63 31 63")?;
    scene.watch();
    scene.begin();
    let world = &mut scene.server.host.sim().world;
    for _ in 0..STACKS {
        world.spill(DVec3::new(28.0, 10.0, 28.0), Stack::new("loam:dirt", 60));
    }
    scene.watch();
    let lying = scene.server.host.sim().world.entities().len();
    ensure!(lying >= STACKS, "only {lying} stacks lie about");
    Ok(())
}

/// The console and a player take turns, so that each calls off a preload that is under way or done.
fn preload(scene: &mut Scene) -> Result<()> {
    scene.command("op watcher")?;
    scene.begin();
    for round in 0..10 {
        scene.server.host.submit(&format!("preload first{round}?seed={round}"));
        let play = scene.watcher.play_mut().context("the client has left")?;
        play.say(&format!("/preload second{round}?seed={round}"));
        (0..2 + round).for_each(|_| scene.tick());
    }
    scene.until(|scene| scene.server.host.pending_commands() == 0)?;
    scene.server.host.take_replies();
    scene.command("preload last?seed=1")
}

/// With many worlds and templates, players join, and the console lists and names worlds.
fn folders(scene: &mut Scene) -> Result<()> {
    let data = scene.dir.path().to_owned();
    let config = fs::read(data.join("worlds/main/world.toml"))?;
    for folder in (0..FOLDERS)
        .flat_map(|number| ["worlds", "templates"].map(|it| format!("{it}/map{number}")))
    {
        fs::create_dir_all(data.join(&folder))?;
        fs::write(data.join(folder).join("world.toml"), &config)?;
    }
    scene.begin();
    let guests = (0..32).map(|number| scene.server.connect(&format!("guest{number}"), 32));
    let mut guests = guests.collect::<Result<Vec<_>>>()?;
    scene.until(|scene| {
        let now = scene.server.now();
        guests.iter_mut().for_each(|guest| guest.step(&|| now, &Intent::default()));
        guests.iter().all(|guest| guest.play().is_some())
    })?;
    scene.command("world list")?;
    scene.command("preload MAP77")
}

fn scores(scene: &mut Scene) -> Result<()> {
    let world = scene.dir.path().join("worlds/main");
    let lines = (0..SCORES).map(|number| format!("score set #holder{number} points {number}\n"));
    fs::create_dir_all(world.join("functions"))?;
    for (file, lines) in Vec::from_iter(lines).chunks(1000).enumerate() {
        fs::write(world.join(format!("functions/part{file}.loamfn")), lines.concat())?;
    }
    scene.command("scoreboard add points dummy")?;
    scene.begin();
    scene.command("reload")?;
    for file in 0..SCORES / 1000 {
        scene.command(&format!("function part{file}"))?;
    }
    scene.command("scoreboard show points")?;
    scene.command("save")?;
    let before = folder_bytes(&world)?;
    scene.command("score add #holder7 points 1")?;
    scene.command("save")?;
    let written = folder_bytes(&world)?.saturating_sub(before);
    scene.figures.insert("bytes_for_one_change".to_owned(), written.into());
    Ok(())
}

impl Scene {
    fn new(aftermath_ticks: u16) -> Result<Self> {
        let dir = TempDir::new()?;
        let world = WorldSpec {
            terrain: Some(loam_mapgen::Terrain::Flat),
            ..WorldSpec::new(dir.path().join("worlds/main"))
        };
        let server = SteppedServer::open(dir.path(), &world, Settings::default())?;
        let watcher = server.connect("watcher", 160)?;
        let (worst, figures) = Default::default();
        let mut scene = Self { server, watcher, dir, aftermath_ticks, worst, figures };
        scene.until(|scene| scene.watcher.play().is_some())?;
        scene.command("ability invulnerable on watcher")?;
        let world = &mut scene.server.host.sim().world;
        for id in world.player_ids() {
            world.teleport(id, DVec3::new(8.0, 12.0, 8.0), None);
        }
        Ok(scene)
    }

    /// Forgets the ticks that set the scene.
    fn begin(&mut self) {
        self.worst = Default::default();
    }

    fn fill(&mut self, node: &str) -> Result<()> {
        self.command(&format!("forceload add {ACTIVE_BOX}"))?;
        self.begin();
        let began_at = self.server.now();
        self.command(&format!("fill {BOX} {node}"))?;
        self.figures
            .insert("fill_s".to_owned(), (self.server.now() - began_at).as_secs_f64().into());
        self.watch();
        Ok(())
    }

    fn watch(&mut self) {
        (0..self.aftermath_ticks).for_each(|_| self.tick());
    }

    fn command(&mut self, line: &str) -> Result<()> {
        self.server.host.submit(line);
        self.until(|scene| scene.server.host.pending_commands() == 0)?;
        let replies = self.server.host.take_replies();
        ensure!(!replies.iter().any(|it| it.starts_with("error")), "{line}: {replies:?}");
        Ok(())
    }

    fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) -> Result<()> {
        for _ in 0..WAIT_TICKS_MAX {
            if holds(self) {
                return Ok(());
            }
            self.tick();
        }
        bail!("it has not ended after {WAIT_TICKS_MAX} ticks")
    }

    fn tick(&mut self) {
        let (began_at, before) = (Instant::now(), self.server.phase_totals());
        let took_ms = millis(self.server.tick().wall);
        if took_ms > self.worst.0 {
            let phases = self.server.phase_totals().into_iter();
            let mut phases = Vec::from_iter(
                phases.map(|(name, ms)| (ms - before.get(&name).unwrap_or(&0.0), name)),
            );
            let in_phases: f64 = phases.iter().map(|(ms, _)| ms).sum();
            phases.push((took_ms - in_phases, "lobby and flush".to_owned()));
            phases.sort_by(|a, b| b.0.total_cmp(&a.0));
            let longest = phases.iter().take(3).map(|(ms, name)| format!("{name} {ms:.0} ms"));
            self.worst = (took_ms, Vec::from_iter(longest).join(", "));
        }
        let now = self.server.now();
        self.watcher.step(&|| now, &Intent::default());
        std::thread::sleep(TICK.saturating_sub(began_at.elapsed()));
    }
}

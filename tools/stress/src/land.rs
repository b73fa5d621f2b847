//! Generating land, and loading it again.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use loam_host::{OfflineWorld, WorldSpec};
use loam_store::{GeneratorConfig, Seed, Store, WorldConfig};
use loam_survival::Survival;
use loam_voxel::{NodePos, Region};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::usage::{MIB, Process, Stopwatch};

/// 5x3x5 chunks around the origin: 9,375 blocks.
pub(crate) fn volume() -> Region {
    Region::between(NodePos::new(-192, -112, -192), NodePos::new(207, 127, 207))
}

/// With 0 `threads`, one for each processor.
pub(crate) fn open(dir: &Path, threads: usize) -> Result<OfflineWorld> {
    open_game(dir, None, threads)
}

/// With no `game`, the bundled one, on the hills of generator version 1: Luanti and Loam 0.1 have the same for this seed.
pub(crate) fn open_game(dir: &Path, game: Option<&str>, threads: usize) -> Result<OfflineWorld> {
    if game.is_none() && WorldConfig::read(dir)?.is_none() {
        let mut config = WorldConfig::new(Seed(42), "survival");
        config.generator = GeneratorConfig::default();
        Store::create(dir, &config)?;
    }
    Ok(OfflineWorld::open(
        &loam_lua::WithLuaGames(Survival),
        &WorldSpec { seed: Some(Seed(42)), game: game.map(str::to_owned), ..WorldSpec::new(dir) },
        threads,
    )?)
}

#[derive(clap::Args)]
pub(crate) struct Scale {
    /// So many times the usual land, side by side
    #[arg(long = "scale", value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=20))]
    times: u8,
}

impl Scale {
    fn volume(&self) -> Region {
        let (usual, more) = (volume(), i32::from(self.times) - 1);
        Region::between(
            usual.min(),
            usual.max().offset(more * (usual.max().0.x - usual.min().0.x + 1), 0, 0),
        )
    }
}

#[derive(clap::Args)]
pub(crate) struct MapgenArgs {
    #[command(flatten)]
    scale: Scale,
    /// Threads that generate; 0 is one for each processor
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(0..=1024))]
    threads: u16,
    /// Generate the continents of a new world, and not the hills that Luanti has too
    #[arg(long)]
    continents: bool,
    /// Make the world in this new folder, and keep it
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

pub(crate) fn mapgen(args: &MapgenArgs) -> Result<Value> {
    let (scratch, volume) = (TempDir::new()?, args.scale.volume());
    let dir = args.keep.as_deref().unwrap_or(scratch.path());
    if args.continents {
        Store::create(dir, &WorldConfig::new(Seed(42), "survival"))?;
    }
    let mut world = open(dir, args.threads.into())?;
    let stopwatch = Stopwatch::start();
    world.load(volume, |_| {});
    let (cpu_s, wall_s) = stopwatch.read();
    ensure!(
        world.emerged().1 == volume.chunk_count(),
        "not every chunk was generated: the folder must be new"
    );
    world.save()?;
    drop(world);
    let (with_save_cpu_s, _) = stopwatch.read();
    let peak_rss = Process::this().peak_rss_bytes()?;

    let store = Store::open_to_read(dir)?;
    let mut stored = 0;
    let mut blob_bytes = 0;
    for pos in volume.blocks() {
        let encoded = store.read_block(pos)?.and_then(|block| block.encoded);
        stored += usize::from(encoded.is_some());
        blob_bytes += encoded.map_or(0, |bytes| bytes.len());
    }
    let (blocks, file_bytes) = (volume.block_count(), folder_bytes(dir)?);
    ensure!(stored as u64 == blocks, "only {stored} of {blocks} blocks were saved");
    Ok(json!({
        "workload": "mapgen",
        "threads": args.threads,
        "blocks": blocks,
        "blocks_per_cpu_s": blocks as f64 / cpu_s,
        "blocks_per_wall_s": blocks as f64 / wall_s,
        "with_save_blocks_per_cpu_s": blocks as f64 / with_save_cpu_s,
        "stored_blocks": stored,
        "file_bytes": file_bytes,
        "file_bytes_per_stored_block": file_bytes as f64 / stored as f64,
        "blob_bytes_per_stored_block": blob_bytes as f64 / stored as f64,
        "peak_rss_mib": peak_rss / MIB,
    }))
}

pub(crate) fn load(scale: &Scale) -> Result<Value> {
    let volume = scale.volume();
    // In another process, or memory that generating has freed would hide what loading takes.
    let dir = TempDir::new()?;
    let mut generating = Command::new(std::env::current_exe()?);
    ensure!(
        generating
            .args(["mapgen", "--scale", &scale.times.to_string(), "--keep"])
            .arg(dir.path())
            .stdout(Stdio::null())
            .status()?
            .success(),
        "generating failed"
    );

    let mut world = open(dir.path(), 1)?;
    let (empty_rss, stopwatch) = (Process::this().rss_bytes()?, Stopwatch::start());
    world.load(volume, |_| {});
    let ((cpu_s, wall_s), blocks) = (stopwatch.read(), volume.block_count());
    ensure!(world.emerged() == (blocks, 0), "not every block came from disk");
    Ok(json!({
        "workload": "load",
        "blocks": blocks,
        "blocks_per_cpu_s": blocks as f64 / cpu_s,
        "blocks_per_wall_s": blocks as f64 / wall_s,
        "rss_bytes_per_block": (Process::this().rss_bytes()? - empty_rss) / blocks as f64,
    }))
}

pub(crate) fn folder_bytes(dir: &Path) -> Result<u64> {
    let size = |entry: walkdir::Result<walkdir::DirEntry>| {
        let entry = entry?;
        Ok(if entry.file_type().is_dir() { 0 } else { entry.metadata()?.len() })
    };
    walkdir::WalkDir::new(dir).min_depth(1).into_iter().map(size).sum()
}

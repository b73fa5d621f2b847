//! Generating land ahead of players.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use loam_host::{OfflineWorld, WorldSpec};
use loam_sim::{DimensionId, GameFactory};
use loam_store::{Backend, WorldConfig};
use loam_voxel::Region;

use crate::progress::progress_bar;

/// About 100 GB. A larger box is refused, since it is likely a typing mistake.
const CHUNKS_MAX: u64 = 4_000_000;

pub(crate) fn run(
    games: &dyn GameFactory,
    spec: &WorldSpec,
    dimension: Option<&str>,
    region: Region,
    threads: usize,
) -> Result<()> {
    let (chunks, started) = (region.chunk_count(), Instant::now());
    ensure!(
        chunks <= CHUNKS_MAX,
        "that box touches {chunks} chunks, and one run takes up to {CHUNKS_MAX}"
    );
    ensure!(
        WorldConfig::read(&spec.dir)?.is_none_or(|config| config.game.is_none()),
        "this world's mods finish new land only while the game runs; use the server's command emergeblocks"
    );
    let is_throwaway =
        WorldConfig::read(&spec.dir)?.is_some_and(|config| config.backend == Backend::Memory);
    ensure!(!is_throwaway, "that world's backend is \"memory\", so nothing would be kept");
    let mut world = OfflineWorld::open(games, spec, threads)?;
    let dimension = match dimension {
        Some(name) => world
            .sim()
            .world
            .dimension_named(name)
            .with_context(|| format!("the game has no dimension called {name:?}"))?,
        None => DimensionId::OVERWORLD,
    };
    let bar = progress_bar(chunks, "chunks")?;
    world.pregenerate(dimension, region, |done| bar.set_position(done))?;
    drop(bar);
    let (generated, seconds) = (world.emerged().1, started.elapsed().as_secs_f32());
    eprintln!(
        "generated {generated} of {chunks} chunks in {seconds:.1} s; any others were there already"
    );
    Ok(())
}

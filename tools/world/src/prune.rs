//! Dropping land that the generator can make again.
//!
//! Pruning goes by whole columns of chunks: a chunk is generated as one, and sunlight needs all
//! above it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result};
use indicatif::HumanBytes;
use loam_sim::{BlockExtras, DimensionId, Entity, Flag, ProtectedRegion};
use loam_store::{Store, StoreError, StoredBlock, WorldConfig};
use loam_voxel::{BLOCK_EDGE, BlockPos, ChunkPos, Face, NodePos, Region};

use crate::{
    check::database_bytes,
    progress::progress_bar,
    reader::{DAMAGE_ADVICE, find_dimension},
};

/// So many nodes around the spawn and each player are kept, even with no margin.
const STANDING_NODES: i32 = 2 * BLOCK_EDGE;
/// Columns that are changed in one write.
const COLUMNS_PER_WRITE: usize = 64;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Really drop it [default: only say what would go]
    #[arg(long, conflicts_with = "dry_run")]
    apply: bool,
    /// Only say what would go, which is the default
    #[arg(long)]
    dry_run: bool,
    /// Also keep so many chunks of 80 nodes each way around whatever is kept
    #[arg(long, value_name = "CHUNKS", default_value_t = 1, value_parser = clap::value_parser!(u8).range(0..=32))]
    margin: u8,
    /// Also keep land that players have only walked through
    #[arg(long)]
    keep_visited: bool,
}

/// A chunk's x and z.
type ColumnPos = [i32; 2];

#[derive(Default)]
struct Column {
    heights: BTreeSet<i32>,
    blocks: u64,
    bytes: u64,
    creatures: u64,
}

pub(crate) fn run(dir: &Path, dimension: Option<&str>, args: &Args) -> Result<String> {
    let config = WorldConfig::read(dir)?.ok_or_else(|| StoreError::NotAWorld(dir.to_owned()))?;
    anyhow::ensure!(
        config.game.is_none(),
        "this world's mods build and remember things by themselves, so no land is known to be unused"
    );
    let store = match args.apply {
        true => Store::open(dir, config).context("only a world that is closed can be pruned")?,
        false => Store::open_to_read(dir)?,
    };
    let dimension = find_dimension(&store.read_state().context(DAMAGE_ADVICE)?, dimension)?;
    let bytes_before = database_bytes(dir);
    let (columns, touched) =
        survey(&store, dimension, args, bytes_before).context(DAMAGE_ADVICE)?;
    let (margin, all) = (i32::from(args.margin), columns.len());
    let is_kept = |&[x, z]: &ColumnPos| {
        let mut rows = (x - margin..=x + margin).map(|x| [x, z - margin]..=[x, z + margin]);
        rows.any(|row| touched.range(row).next().is_some())
    };
    let (kept, dropped): (BTreeMap<_, _>, BTreeMap<_, _>) =
        columns.into_iter().partition(|(place, _)| is_kept(place));
    let sum = |count: fn(&Column) -> u64| dropped.values().map(count).sum::<u64>();
    let summary = format!(
        "{} of {all} columns of chunks: {} blocks, {}, with {} wild creatures",
        dropped.len(),
        sum(|column| column.blocks),
        HumanBytes(sum(|column| column.bytes)),
        sum(|column| column.creatures),
    );
    if !args.apply {
        return Ok(format!("would drop {summary}\nnothing has changed; to do it, add --apply"));
    }
    // The rim comes first, so that the world is right wherever this is interrupted.
    unsettle_rim(&store, dimension, &kept, &dropped)?;
    for batch in Vec::from_iter(&dropped).chunks(COLUMNS_PER_WRITE) {
        let blocks = batch.iter().flat_map(|(place, column)| column.blocks_at(**place));
        store.rewrite_blocks(blocks.map(|pos| (dimension.site(pos), None)))?;
    }
    if !dropped.is_empty() {
        store.compact()?;
    }
    drop(store);
    let [before, after] = [bytes_before, database_bytes(dir)].map(HumanBytes);
    Ok(format!("dropped {summary}\nthe map took {before}, and now takes {after}"))
}

/// Every stored column, and the places that must be kept, stored or not.
fn survey(
    store: &Store,
    dimension: DimensionId,
    args: &Args,
    bytes: u64,
) -> Result<(BTreeMap<ColumnPos, Column>, BTreeSet<ColumnPos>)> {
    let state = store.read_state()?;
    let standing = (store
        .read_players()?
        .into_iter()
        .filter(|player| player.dimension == dimension)
        .map(|player| player.position))
    .chain(state.spawn.filter(|_| dimension.index() == 0).map(|spawn| spawn.position))
    .map(|point| Region::at(NodePos::containing(point)).grown(STANDING_NODES));
    let claimed = store
        .read_estates()?
        .into_iter()
        .flat_map(|estate| estate.plots)
        .filter(|plot| plot.0 == dimension)
        .map(|plot| plot.region());
    let forced = state
        .dimensions
        .get(dimension.index())
        .into_iter()
        .flat_map(|dimension| &dimension.force_loaded)
        .map(|area| area.grown(BLOCK_EDGE));
    // A region that is open to building protects nothing, and may be as large as the world.
    let regions = ProtectedRegion::stored_in(&state.rows)
        .filter(|it| it.dimension == dimension && it.flags.get(Flag::Build) != Some(true));
    let regions =
        Vec::from_iter(regions.map(|it| [it.area.min(), it.area.max()].map(|it| it.chunk().0)));
    let mut touched = BTreeSet::new();
    for area in standing.chain(claimed).chain(forced) {
        let (min, max) = (area.min().chunk().0, area.max().chunk().0);
        touched.extend((min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| [x, z])));
    }
    let (mut columns, bar) = (BTreeMap::<_, Column>::new(), progress_bar(bytes, "bytes")?);
    store.visit_blocks(dimension, |row| {
        bar.inc(row.bytes());
        let chunk = row.pos.chunk().0;
        let column = columns.entry([chunk.x, chunk.z]).or_default();
        column.heights.insert(chunk.y);
        (column.blocks, column.bytes) = (column.blocks + 1, column.bytes + row.bytes());
        match row.decode() {
            Ok(stored) if !is_touched(&stored, args) => {
                column.creatures += stored.extras.entities.len() as u64;
            }
            // Nobody can tell what a damaged block held.
            _ => _ = touched.insert([chunk.x, chunk.z]),
        }
    })?;
    for [min, max] in regions {
        let strip = columns.range([min.x, min.z]..=[max.x, max.z]).map(|(&place, _)| place);
        touched.extend(strip.filter(|[_, z]| (min.z..=max.z).contains(z)));
    }
    Ok((columns, touched))
}

fn is_touched(stored: &StoredBlock, args: &Args) -> bool {
    let BlockExtras { metadata, timers, entities, visited_at, is_worked, .. } = &stored.extras;
    let is_owned = |entity: &Entity| {
        entity.is_kept()
            || entity.stack.is_some()
            || entity.ride.is_some()
            || entity.appearance.name_tag.is_some()
    };
    *is_worked
        || !stored.is_generated
        || !metadata.is_empty()
        || !timers.is_empty()
        || entities.iter().any(is_owned)
        || args.keep_visited && *visited_at > 0
}

/// Marks each face that will look onto missing land, so that light is passed across it again.
fn unsettle_rim(
    store: &Store,
    dimension: DimensionId,
    kept: &BTreeMap<ColumnPos, Column>,
    dropped: &BTreeMap<ColumnPos, Column>,
) -> Result<()> {
    let is_dropped = |chunk: ChunkPos| dropped.contains_key(&[chunk.0.x, chunk.0.z]);
    for batch in Vec::from_iter(kept).chunks(COLUMNS_PER_WRITE) {
        let mut marked = Vec::new();
        for pos in batch.iter().flat_map(|(place, column)| column.blocks_at(**place)) {
            let mut faces = Face::SIDES
                .into_iter()
                .filter(|&face| is_dropped(pos.neighbour(face).chunk()))
                .peekable();
            let mut stored = match faces.peek().map(|_| store.read_block(dimension.site(pos))) {
                None | Some(Ok(None) | Err(StoreError::Damaged { .. })) => continue,
                Some(Ok(Some(stored))) => stored,
                Some(Err(cause)) => return Err(cause.into()),
            };
            stored.block.unsettled = faces.fold(stored.block.unsettled, |all, face| all.with(face));
            marked.push((dimension.site(pos), Some(stored)));
        }
        if !marked.is_empty() {
            store.rewrite_blocks(marked)?;
        }
    }
    Ok(())
}

impl Column {
    fn blocks_at(&self, [x, z]: ColumnPos) -> impl Iterator<Item = BlockPos> {
        self.heights.iter().flat_map(move |&y| ChunkPos::new(x, y, z).blocks())
    }
}

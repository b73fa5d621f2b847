//! Streams the blocks through all cores into the new world.

use std::{
    collections::BTreeSet,
    ops::ControlFlow,
    sync::{Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow, ensure};
use crossbeam::channel::{Receiver, bounded};
use loam_items::Stack;
use loam_sim::{DimensionId, Entity};
use loam_store::{SavePoint, Store, StoredBlock};
use loam_voxel::{
    BLOCK_EDGE, Block, BlockPos, Cells, ContentId, Faces, Layer, Light, NameTable, NodePos, Tint,
};
use rustc_hash::FxHashMap;

use crate::{
    convert::{protection::Owners, records::ticks},
    read::{
        block::{self, LuantiBlock},
        map::MapDatabase,
    },
    target::Target,
};

/// A batch ends at whichever of these two limits it reaches first.
const BATCH_BLOCKS: usize = 2048;
const BATCH_BYTES: usize = 4 << 20;

type Batch = Vec<(BlockPos, Vec<u8>)>;

/// What the workers find while they convert the map.
#[derive(Default)]
pub(crate) struct MapSummary {
    pub(crate) read: u64,
    pub(crate) names: NameTable,
    /// Objects that were stored with a block that they are not in.
    pub(crate) unplaced_entities: Vec<Entity>,
    pub(crate) damaged: Vec<String>,
    /// The parts of the database that could not be read, each with any number of blocks.
    pub(crate) unread: Vec<String>,
    /// The items, each with its number of stacks.
    pub(crate) items: FxHashMap<String, u64>,
    pub(crate) owners: Owners,
    /// The kinds of node that hold items somewhere.
    pub(crate) containers: BTreeSet<String>,
    /// The block nearest to the origin that has more than air.
    pub(crate) nearest_built: Option<BlockPos>,
    /// The id of each node name, and the number of blocks that have it.
    ids: FxHashMap<String, (ContentId, u64)>,
}

impl MapSummary {
    pub(crate) fn node_counts(&self) -> impl Iterator<Item = (String, u64)> {
        let real = self.ids.iter().filter(|(_, (id, _))| *id != ContentId::IGNORE);
        real.map(|(name, &(_, blocks))| (name.clone(), blocks))
    }

    pub(crate) fn count_items<'a>(&mut self, stacks: impl Iterator<Item = &'a Stack>) {
        for stack in stacks {
            *self.items.entry(stack.name.clone()).or_default() += 1;
        }
    }

    pub(crate) fn has_node(&self, name: &str) -> bool {
        self.ids.contains_key(name)
    }

    fn note_block(&mut self, pos: BlockPos, StoredBlock { block, extras, .. }: &mut StoredBlock) {
        for (&at, metadata) in &extras.metadata {
            self.count_items(metadata.stacks());
            let name = self.names.name(block.content.get(at));
            self.owners.note_node(pos.node(at), name, metadata);
            self.containers.extend(metadata.stacks().next().map(|_| name.to_owned()));
        }
        self.count_items(extras.entities.iter().filter_map(|it| it.stack.as_ref()));
        let is_elsewhere = |it: &mut Entity| NodePos::containing(it.body.position).block() != pos;
        self.unplaced_entities.extend(extras.entities.extract_if(.., is_elsewhere));
        if block.content.values().iter().any(|id| ![ContentId::AIR, ContentId::IGNORE].contains(id))
        {
            let known = self.nearest_built.into_iter().chain([pos]);
            self.nearest_built = known.min_by_key(|it| (it.0.length_squared(), it.0.to_array()));
        }
    }

    fn id(&mut self, name: &str) -> Result<ContentId> {
        if !self.ids.contains_key(name) {
            let id = match name {
                "air" => ContentId::AIR,
                "ignore" => ContentId::IGNORE,
                _ => self
                    .names
                    .push(name.to_owned())
                    .context("the world has too many kinds of node")?,
            };
            self.ids.insert(name.to_owned(), (id, 0));
        }
        let (id, blocks) = self.ids.get_mut(name).context("a name is lost")?;
        *blocks += 1;
        Ok(*id)
    }
}

/// What converting a block depends on. The times are game times in seconds.
#[derive(Clone, Copy)]
pub(crate) struct Conversion<'a> {
    pub(crate) target: Target<'a>,
    pub(crate) now: u32,
    /// Objects in blocks that were last saved before this are left out, as Luanti would.
    pub(crate) cleared_at: u32,
}

pub(crate) fn convert(
    maps: Vec<MapDatabase>,
    store: &Store,
    owners: Owners,
    conversion: Conversion,
    progress: &dyn Fn(u64, Option<u64>) -> ControlFlow<()>,
) -> Result<MapSummary> {
    let summary = Mutex::new(MapSummary { owners, ..MapSummary::default() });
    let (total, mut read) = (maps.iter().map(MapDatabase::count).sum(), 0);
    let mut unread = Vec::new();
    for map in maps {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            let (sender, batches) = bounded(threads);
            let workers = Vec::from_iter((0..threads).map(|_| {
                let (batches, summary) = (batches.clone(), &summary);
                scope.spawn(move || work(&batches, store, conversion, summary))
            }));
            drop(batches);
            let (mut batch, mut bytes) = (Batch::new(), 0);
            let scanned = map.scan(|pos, data| {
                (read, bytes) = (read + 1, bytes + data.len());
                batch.push((pos, data));
                if batch.len() == BATCH_BLOCKS || bytes >= BATCH_BYTES {
                    bytes = 0;
                    ensure!(progress(read, total).is_continue(), "the import was called off");
                    sender.send(std::mem::take(&mut batch))?;
                }
                Ok(())
            });
            let sent = scanned
                .and_then(|damage| Ok(sender.send(batch).map(|()| unread.extend(damage))?));
            drop(sender);
            // A worker's error comes first, since it is why sending failed.
            workers
                .into_iter()
                .try_for_each(|it| it.join().map_err(|_| anyhow!("a worker has crashed"))?)
                .and(sent)
        })?;
    }
    ensure!(
        read > 0 || unread.is_empty(),
        "nothing of its map can be read; put back a sound copy, or try `.recover` in sqlite3: {}",
        unread.join("; ")
    );
    Ok(MapSummary { read, unread, ..summary.into_inner().unwrap_or_else(PoisonError::into_inner) })
}

fn work(
    batches: &Receiver<Batch>,
    store: &Store,
    Conversion { target, now, cleared_at }: Conversion,
    summary: &Mutex<MapSummary>,
) -> Result<()> {
    let (summary, mut zstd) = (
        || summary.lock().unwrap_or_else(PoisonError::into_inner),
        zstd::zstd_safe::DCtx::create(),
    );
    for batch in batches {
        let mut blocks = Vec::new();
        for (pos, data) in batch {
            let converted = block::read(&data, &mut zstd, target).and_then(|mut old| {
                ensure!(
                    pos.0.min_element() >= -2048 && pos.0.max_element() <= 2048,
                    "it lies outside the world"
                );
                let ids = {
                    let mut summary = summary();
                    old.names
                        .iter()
                        .map(|(local, name)| Ok((*local, summary.id(name)?)))
                        .collect::<Result<Vec<_>>>()?
                };
                let active_at = ticks(old.timestamp.min(now));
                if old.timestamp >= cleared_at {
                    let entities =
                        old.objects.drain(..).map(|it| it.into_entity(target, active_at));
                    old.extras.entities = entities.collect();
                }
                if target.is_lua() {
                    // 0 would mean that the block has never been active.
                    old.extras.active_at = active_at.max(1);
                    forget_bare_layer(pos, &mut old);
                }
                to_stored(old, &ids)
            });
            match converted {
                Ok(mut stored) => {
                    summary().note_block(pos, &mut stored);
                    blocks.push((DimensionId::OVERWORLD.site(pos), stored));
                }
                Err(cause) => summary()
                    .damaged
                    .push(format!("block {},{},{}: {cause:#}", pos.0.x, pos.0.y, pos.0.z)),
            }
        }
        store.write(SavePoint { blocks, ..SavePoint::default() })?;
    }
    Ok(())
}

/// Luanti generates one layer of bare stone, water and air above and below each chunk, and dresses it when the
/// next chunk is made. Loam lays what is stored over the finished chunk, where that layer would be a stripe.
fn forget_bare_layer(pos: BlockPos, block: &mut LuantiBlock) {
    let local_id = |wanted: &str| block.names.iter().find(|it| it.1 == wanted).map(|it| it.0);
    let Some(ignore) = local_id("ignore").filter(|_| !block.is_generated) else { return };
    let (chunk, own) = (pos.chunk().region(), pos.region());
    let y = match (own.min().0.y == chunk.min().0.y, own.max().0.y == chunk.max().0.y) {
        (true, _) => 0,
        (_, true) => BLOCK_EDGE as usize - 1,
        _ => return,
    };
    let edge = BLOCK_EDGE as usize;
    let layer = (0..edge * edge).map(|at| (at / edge * edge + y) * edge + at % edge);
    if layer.clone().any(|at| block.ids[at] == ignore) {
        return;
    }
    let is_bare =
        |name: &str| name == "air" || name.ends_with(":stone") || name.ends_with("water_source");
    let bare = Vec::from_iter(block.names.iter().filter(|it| is_bare(&it.1)).map(|it| it.0));
    for at in layer {
        if bare.contains(&block.ids[at]) {
            block.ids[at] = ignore;
        }
    }
}

fn to_stored(
    LuantiBlock { is_generated, ids, param1, param2, mut extras, .. }: LuantiBlock,
    table: &[(u16, ContentId)],
) -> Result<StoredBlock> {
    let mut by_local = vec![None; table.iter().map(|it| usize::from(it.0) + 1).max().unwrap_or(0)];
    for &(local, id) in table {
        by_local[usize::from(local)] = Some(id);
    }
    let (mut content, old) =
        (Cells::default(), |at: usize| usize::from(block::transposed(at as u16)));
    for (at, cell) in content.0.iter_mut().enumerate() {
        *cell = by_local
            .get(usize::from(ids[old(at)]))
            .copied()
            .flatten()
            .context("a node has no name")?;
    }
    // Luanti's day light is the greater of sun and lamps, so the sun is known only where it is the greater.
    let light = |both: u8| {
        Light::new(
            if both & 15 > both >> 4 { both & 15 } else { 0 },
            (both >> 4).min(Light::LAMP_LEVEL_MAX),
        )
    };
    let block = Block {
        content: Layer::packed(&content),
        param2: Layer::packed(&Cells(std::array::from_fn(|at| param2[old(at)]))),
        light: Layer::packed(&Cells(std::array::from_fn(|at| light(param1[old(at)])))),
        tint: Tint::NEUTRAL,
        unsettled: Faces::ALL,
        underground: !param1.iter().any(|it| it & 15 == Light::SUN_LEVEL),
    };
    // Nobody can tell what was built and what was generated, so `prune` must keep it all.
    extras.is_worked = true;
    Ok(StoredBlock { block, encoded: None, extras, is_generated })
}

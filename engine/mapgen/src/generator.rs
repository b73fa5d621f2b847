//! The stages of generation, in order.

use std::sync::Arc;

use glam::Vec3Swizzles;
use loam_voxel::{
    BLOCK_EDGE, Block, BlockPos, CHUNK_EDGE, CHUNK_EDGE_BLOCKS, ChunkPos, ContentId, FarCell,
    FarPos, FarTile, Node, NodeFlags, NodePos, NodeRegistry, Tint,
};

use crate::{
    Dressing, Feature, Form, Kernels, MapgenError, Params, Seeds, Spawn, TERRAIN_HEIGHT_MAX,
    Terrain,
    cache::Cache,
    canvas::Canvas,
    column::{CACHED_COLUMNS_MAX, ChunkColumn},
    error::node_id,
    features::{
        clearings::{Clearing, ClearingPlacer},
        decorations::Decorator,
        structures::StructurePlacer,
    },
    noise::{fractal::Area, random::Random},
    terrain::{
        biomes::Biomes,
        ground::{Extent, Ground},
        relief::Shaper,
        roof::Roof,
        surface::Surface,
    },
    underground::{
        caves::{Carver, MouthFinder},
        fixtures::FixturePlacer,
        ores::OrePlacer,
    },
};

/// Makes the chunks of one world, on any number of threads at once.
///
/// The chunks of one column share most of their work, so ask for them close together in time.
pub struct Generator {
    pub(crate) shaper: Shaper,
    pub(crate) biomes: Biomes,
    pub(crate) ground: Ground,
    roof: Option<Roof>,
    ores: Vec<OrePlacer>,
    pub(crate) carver: Option<Carver>,
    fixtures: Vec<FixturePlacer>,
    pub(crate) decorator: Decorator,
    structures: StructurePlacer,
    clearings: Option<ClearingPlacer>,
    /// Whether each content id is an opaque cube.
    is_opaque: Vec<bool>,
    columns: Cache<ChunkColumn>,
    land_seed: u64,
    is_dressed: bool,
    has_far_land: bool,
    has_structures: bool,
}

/// Whatever makes the chunks of a dimension, on any number of threads at once.
pub trait ChunkGenerator: Send + Sync {
    /// The same position always gives the same chunk.
    fn generate(&self, chunk: ChunkPos) -> GeneratedChunk;

    /// A chunk's blocks, for somebody who will not add them to the world.
    fn preview(&self, chunk: ChunkPos) -> Vec<Block> {
        self.generate(chunk).blocks
    }

    /// Where newcomers begin.
    fn spawn(&self) -> Spawn;

    /// The nodes that are worth searching for, which a server does not send while they are buried.
    fn ores(&self) -> Vec<ContentId> {
        Vec::new()
    }

    /// Whether [`far_tile`](Self::far_tile) has anything to show.
    fn has_far_land(&self) -> bool {
        false
    }

    /// The land as it looks from afar, without generating it. It must hold nothing that lies under the ground.
    fn far_tile(&self, _pos: FarPos) -> FarTile {
        FarTile::from_fn(|_| FarCell::EMPTY)
    }
}

impl std::fmt::Debug for dyn ChunkGenerator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ChunkGenerator")
    }
}

impl ChunkGenerator for Generator {
    fn generate(&self, chunk: ChunkPos) -> GeneratedChunk {
        self.generate(chunk)
    }

    fn spawn(&self) -> Spawn {
        self.spawn()
    }

    fn ores(&self) -> Vec<ContentId> {
        self.ores().collect()
    }

    fn has_far_land(&self) -> bool {
        self.has_far_land
    }

    fn far_tile(&self, pos: FarPos) -> FarTile {
        crate::far::sample(self, pos)
    }
}

/// A generated chunk. Arrays over the ground are indexed by `z * 80 + x`.
#[derive(Clone, Debug, PartialEq)]
pub struct GeneratedChunk {
    /// The blocks, in the order of [`ChunkPos::blocks`]. They are packed, and not yet lit.
    pub blocks: Vec<Block>,
    /// A guess of whether full sunlight enters the chunk's top. It ignores trees and caves.
    pub open_sky: Vec<bool>,
    /// The y of the topmost ground before caves and decorations, in this chunk or not.
    pub heights: Vec<i32>,
    /// The biome of that ground: an index into [`Dressing::biomes`], or
    /// [`NO_BIOME`](crate::NO_BIOME).
    pub biomes: Vec<u8>,
    /// The decorations whose foot is in the chunk.
    pub features: Vec<Feature>,
    /// The liquid sources that are beside or above air, and so will flow.
    pub unsettled_liquids: Vec<NodePos>,
}

impl Generator {
    pub fn new(
        seeds: impl Into<Seeds>,
        params: &Params,
        dressing: &Dressing,
        nodes: &NodeRegistry,
    ) -> Result<Self, MapgenError> {
        Self::with_kernels(seeds, params, dressing, nodes, Kernels::chosen())
    }

    /// Makes a generator with the given kernels, in order to compare them. [`new`](Self::new)
    /// chooses them itself.
    pub fn with_kernels(
        seeds: impl Into<Seeds>,
        params: &Params,
        dressing: &Dressing,
        nodes: &NodeRegistry,
        kernels: Kernels,
    ) -> Result<Self, MapgenError> {
        params.check()?;
        let seeds = seeds.into();
        let seed = seeds.land();
        let (dressing, sea_level) = match params.terrain {
            Terrain::Hills | Terrain::Continents | Terrain::Cavern => (dressing, params.sea_level),
            Terrain::Islands => (dressing, -2 * TERRAIN_HEIGHT_MAX),
            Terrain::Flat | Terrain::Void => {
                let (ores, structures, caves, clearings) = Default::default();
                // Decorations stay defined, so that saplings can grow into them.
                let mut decorations = dressing.decorations.clone();
                for decoration in &mut decorations {
                    decoration.biomes.clear();
                }
                (
                    &Dressing {
                        ores,
                        decorations,
                        structures,
                        caves,
                        clearings,
                        ..dressing.clone()
                    },
                    i32::MIN,
                )
            }
        };
        let caves = dressing.caves.as_ref();
        let ores = dressing.ores.iter().enumerate();
        let fixtures = caves.iter().flat_map(|caves| &caves.fixtures).enumerate();
        let is_opaque = |id| nodes.flags(ContentId(id as u16)).contains(NodeFlags::OPAQUE_CUBE);
        let stone = node_id(nodes, "stone", &dressing.stone)?;
        let hanging = dressing.hanging.as_ref().map(|name| node_id(nodes, "hanging", name));
        let hanging = hanging.transpose()?;
        Ok(Self {
            land_seed: seed,
            has_structures: !dressing.structures.is_empty(),
            has_far_land: !matches!(params.terrain, Terrain::Cavern | Terrain::Void),
            is_dressed: !dressing.biomes.is_empty() && params.terrain != Terrain::Void,
            roof: (params.terrain == Terrain::Cavern)
                .then(|| Roof::new(seed, stone, hanging, kernels)),
            shaper: Shaper::new(seed, params, kernels),
            biomes: Biomes::new(seeds, params, dressing, nodes, kernels)?,
            ground: Ground { stone, water: node_id(nodes, "water", &dressing.water)?, sea_level },
            ores: ores
                .map(|(index, ore)| OrePlacer::new(seeds, index, ore, nodes))
                .collect::<Result<_, _>>()?,
            carver: caves
                .map(|caves| Carver::new(seeds, caves, dressing, sea_level, nodes, kernels))
                .transpose()?,
            fixtures: fixtures
                .map(|(index, fixture)| FixturePlacer::new(seed, index, fixture, nodes))
                .collect::<Result<_, _>>()?,
            decorator: Decorator::new(seed, dressing, sea_level, nodes)?,
            structures: StructurePlacer::new(seeds, dressing, sea_level, nodes)?,
            clearings: (dressing.clearings.as_ref())
                .map(|rule| ClearingPlacer::new(seed, rule, dressing, params.terrain, sea_level))
                .transpose()?,
            is_opaque: (0..nodes.defs().len()).map(is_opaque).collect(),
            columns: Cache::new(CACHED_COLUMNS_MAX),
        })
    }

    /// Frees the work that is kept for neighbouring chunks.
    pub fn clear_cache(&self) {
        self.columns.clear();
        self.shaper.clear_cache();
    }

    pub fn generate(&self, chunk: ChunkPos) -> GeneratedChunk {
        let column = self.column(chunk);
        let ChunkColumn { surface, cave_bounds, features, ruin, .. } = &*column;
        let is_rock = |node: ContentId| self.is_opaque[usize::from(node.0)];
        let mut canvas = Canvas::new(chunk.origin().0);
        let mut unsettled_liquids = Vec::new();

        let extents = self.ground.paint(surface, &self.biomes, &mut canvas);
        let mut top = extents.iter().fold(i32::MIN, |top, extent| top.max(extent.top_max));
        if let Some(roof) = &self.roof {
            roof.paint(&mut canvas);
            top = chunk.region().max().0.y;
        }
        for ore in &self.ores {
            ore.scatter(self.ground.stone, top, &mut canvas);
        }
        let caves = self.carver.as_ref().zip(cave_bounds.as_ref());
        let carving = caves.and_then(|(carver, bounds)| carver.carve(bounds, &mut canvas));
        if top >= chunk.origin().0.y {
            self.structures.dig_room(surface, &mut canvas);
        }
        if let Some((carver, carving)) = self.carver.as_ref().zip(carving) {
            carver.dress(&carving, (surface, self.ground.stone), &mut canvas);
        }
        for placer in self.fixtures.iter().filter(|_| top >= chunk.origin().0.y) {
            placer.place(surface, is_rock, &mut canvas, &mut unsettled_liquids);
        }
        self.decorator.draw(features, &is_rock, &mut canvas);
        if let Some(ruin) = ruin {
            ruin.draw(&mut canvas);
        }

        let (heights, region) = (without_margin(&surface.tops), chunk.region());
        let is_open =
            |&top: &i32| self.roof.is_none() && top.max(self.ground.sea_level) <= region.max().0.y;
        GeneratedChunk {
            blocks: chunk.blocks().map(|pos| self.block(pos, &canvas, surface, &extents)).collect(),
            open_sky: heights.iter().map(is_open).collect(),
            heights,
            biomes: without_margin(&surface.biomes),
            features: features
                .iter()
                .filter(|feature| region.contains(feature.pos))
                .copied()
                .collect(),
            unsettled_liquids,
        }
    }

    /// The nodes of one tree whose trunk starts at `foot`, with none below that. The tree is a
    /// decoration that names `sapling`; if none does, there are no nodes.
    pub fn grow(&self, sapling: &str, foot: NodePos, seed: u64) -> Vec<(NodePos, Node)> {
        self.decorator.grow(sapling, foot, seed)
    }

    /// The lowest and highest topmost ground in the block column that holds node `x`, `z`, before
    /// caves and decorations. Under the sea that is the sea bed.
    pub fn ground_range(&self, x: i32, z: i32) -> (i32, i32) {
        let origin = NodePos::new(x, 0, z).block().origin().0;
        let area = Area { x: origin.x, z: origin.z, edge: BLOCK_EDGE as usize, step: 1 };
        let relief = self.shaper.relief(area);
        let tops = (0..area.len()).map(|index| relief.top(index));
        tops.fold((i32::MAX, i32::MIN), |(low, high), top| (low.min(top), high.max(top)))
    }

    /// The y of the topmost water; far below the land where there is no sea.
    pub fn sea_level(&self) -> i32 {
        self.ground.sea_level
    }

    /// Whether the land lies under rock, and not under the sky.
    pub fn has_roof(&self) -> bool {
        self.roof.is_some()
    }

    /// Whether the generator makes more than stone, water and air.
    pub fn is_dressed(&self) -> bool {
        self.is_dressed
    }

    /// Whether the land is of a kind that has ruins, and so suits a game's own structures.
    pub fn has_structures(&self) -> bool {
        self.has_structures
    }

    pub(crate) fn ores(&self) -> impl Iterator<Item = ContentId> {
        self.ores.iter().filter_map(OrePlacer::precious_node)
    }

    /// A seed for whatever players will see. From version 2, it does not give the ores away.
    pub fn land_seed(&self) -> u64 {
        self.land_seed
    }

    /// Random bits that depend only on the seed, a purpose and a place, and are the same in every
    /// release. They can be worked out from the land, so they keep nothing secret.
    pub fn chance_at(&self, purpose: &str, place: glam::IVec3) -> u64 {
        Random::new(self.land_seed, purpose).at(place).next()
    }

    /// Whether the chunk's column may have a clearing. Unlike [`clearing`](Self::clearing), this costs nothing.
    pub fn may_have_clearing(&self, chunk: ChunkPos) -> bool {
        self.clearings.as_ref().is_some_and(|clearings| clearings.considers(chunk))
    }

    /// The clearing in the chunk's column, if any. This takes a millisecond or two, unless a chunk
    /// of the column has just been generated.
    pub fn clearing(&self, chunk: ChunkPos) -> Option<Clearing> {
        self.may_have_clearing(chunk).then(|| self.column(chunk).clearing.clone())?
    }

    /// The same clearing, but without pushing a column out of the cache, and quickly refused on rough land.
    pub(crate) fn far_clearing(&self, chunk: ChunkPos) -> Option<Clearing> {
        let placer = self.clearings.as_ref().filter(|it| it.considers(chunk))?;
        let area = Surface::area_of(chunk);
        let surface = || Surface::new(area, self.shaper.relief(area), &self.biomes);
        placer.looks_level(chunk, &self.shaper).then(|| placer.place(chunk, &surface()))?
    }

    pub(crate) fn column(&self, chunk: ChunkPos) -> Arc<ChunkColumn> {
        self.columns.get(chunk.0.xz(), || {
            let area = Surface::area_of(chunk);
            let surface = Surface::new(area, self.shaper.relief(area), &self.biomes);
            let cave_bounds = self.carver.as_ref().map(|carver| carver.bounds(&surface));
            let mut mouths = MouthFinder::new(self.carver.as_ref(), cave_bounds.as_ref(), &surface);
            let mut features = self.decorator.features(&surface, &mut mouths);
            let clearing = self.clearings.as_ref().and_then(|placer| placer.place(chunk, &surface));
            if let Some(clearing) = &clearing {
                features.retain(|feature| {
                    self.decorator.form(feature) == Form::Plant || !clearing.contains(feature.pos.0)
                });
            }
            let ruin = self.structures.ruin(&surface, &mut mouths).filter(|_| clearing.is_none());
            if let Some(ruin) = &ruin {
                features.retain(|feature| {
                    !ruin.displaces(feature.pos.0, self.decorator.form(feature) != Form::Plant)
                });
            }
            ChunkColumn { surface, cave_bounds, features, ruin, clearing }
        })
    }

    fn block(
        &self,
        pos: BlockPos,
        canvas: &Canvas,
        surface: &Surface,
        extents: &[Extent],
    ) -> Block {
        let (index, edge) = (pos.index_in_chunk(), CHUNK_EDGE_BLOCKS as usize);
        let (x, z) = (index % edge, index / edge % edge);
        let shaded_up_to = extents[z * edge + x].top_min.max(self.ground.sea_level);
        Block {
            content: canvas.packed(index),
            tint: Tint(
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dz)| surface.tints[z + dz][x + dx]),
            ),
            underground: self.roof.is_some() || pos.region().max().0.y < shaded_up_to,
            ..Block::filled(Node::AIR)
        }
    }
}

fn without_margin<T: Copy>(values: &[T]) -> Vec<T> {
    let row = |z| &values[Surface::index(0, z)..Surface::index(CHUNK_EDGE, z)];
    (0..CHUNK_EDGE).map(row).collect::<Vec<_>>().concat()
}

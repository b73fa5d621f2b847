//! The stages of making a chunk, in their order.

use std::collections::BTreeMap;

use glam::IVec3;
use loam_mapgen::Random;
use loam_voxel::{ChunkPos, ContentId, FarPos, FarTile, NodePos, Region};
use serde::Deserialize;

use crate::{
    BiomeId, Climate, NodeTable, Volume,
    biomes::{BiomeMap, Biomes},
    caves::{Caves, Rock},
    decorations::{Decoration, Site, Surfaces, ground_level},
    dungeons::Dungeons,
    far::FarSampler,
    ground::{Ground, for_each_row},
    ores::Ore,
    terrain::Terrain,
    volume::columns,
};

/// The height of a column that has no ground in its chunk.
const NO_GROUND: i32 = -31_007;
/// Places that are tried for the spawn, each further out.
const SPAWN_TRIES: i32 = 4000;

/// All that a game's land follows from, but for the seed of what is placed by chance. Its noises are seeded.
#[derive(Clone, Debug, Deserialize)]
pub struct Plan {
    nodes: NodeTable,
    terrain: Terrain,
    ground: Ground,
    biomes: Biomes,
    caves: Option<Caves>,
    dungeons: Option<Dungeons>,
    ores: Vec<Ore>,
    decorations: Vec<Decoration>,
    /// Mods can place these themselves, even if chunks get none.
    has_biomes: bool,
    has_ores: bool,
    has_decorations: bool,
    /// The lowest and the highest node that is generated.
    edges: [IVec3; 2],
}

pub struct Mapgen {
    plan: Plan,
    seed: u64,
}

/// What making a chunk has found out. Arrays over the ground are by `z * 80 + x`, and empty with no terrain.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    pub heights: Vec<i32>,
    pub biomes: Vec<BiomeId>,
    pub climates: Vec<Climate>,
    /// Where dungeon rooms and the ends of caves are, by Luanti's name for them.
    pub features: BTreeMap<&'static str, Vec<IVec3>>,
    /// The nodes on which each decoration stands, by its index.
    pub decorations: BTreeMap<usize, Vec<IVec3>>,
    /// Whether there is air above each column.
    pub(crate) is_open: Vec<bool>,
}

impl Mapgen {
    /// The nodes that are scattered or lie in veins.
    pub fn ores(&self) -> Vec<ContentId> {
        self.plan.ores.iter().filter_map(|it| Some(it.precious_node()?.content)).collect()
    }

    /// `None` if the plan lacks the first biome, which stands for none.
    pub fn new(plan: Plan, seed: u64) -> Option<Self> {
        (!plan.biomes.is_empty()).then_some(Self { plan, seed })
    }

    pub fn nodes(&self) -> &NodeTable {
        &self.plan.nodes
    }

    pub fn covers(&self, chunk: ChunkPos) -> bool {
        let [min, max] = self.plan.edges;
        Region::between(NodePos(min), NodePos(max)).contains(chunk.origin())
    }

    pub fn biome_at(&self, pos: IVec3) -> (BiomeId, Climate) {
        let climate = self.plan.biomes.climate_at(pos.x, pos.z);
        (self.plan.biomes.at(pos, climate), climate)
    }

    pub fn spawn_level(&self, x: i32, z: i32) -> Option<i32> {
        self.plan.terrain.spawn_level(self.plan.ground, x, z)
    }

    pub fn has_far_land(&self) -> bool {
        !matches!(self.plan.terrain, Terrain::Singlenode(_))
    }

    /// The terrain with its biomes and trees. What mods make of it afterwards is not known.
    pub fn far_tile(&self, pos: FarPos) -> FarTile {
        let Plan {
            terrain, ground, biomes, decorations, has_biomes, has_decorations, edges, ..
        } = &self.plan;
        let decorations = if *has_decorations { &decorations[..] } else { &[] };
        let random = Random::new(self.seed, "far trees");
        FarSampler {
            terrain,
            ground: *ground,
            biomes,
            has_biomes: *has_biomes,
            decorations,
            edges: *edges,
            random,
        }
        .sample(pos)
    }

    /// A place near the origin at which a player can begin.
    pub fn spawn(&self) -> NodePos {
        let mut random = Random::new(self.seed, "spawn");
        let place = |range: i32| {
            let (x, z) = (random.int(-range, range), random.int(-range, range));
            let pos = NodePos::new(x, self.spawn_level(x, z)?, z);
            self.covers(pos.chunk()).then_some(pos)
        };
        (0..SPAWN_TRIES).find_map(place).unwrap_or_default()
    }

    /// `volume` is all `ignore`, and holds the chunk and its [`SHELL`](crate::SHELL), into which decorations may reach.
    pub fn generate(&self, chunk: ChunkPos, volume: &mut Volume) -> Notes {
        let (plan, region) = (&self.plan, chunk.region());
        let (min, max) = (region.min().0, region.max().0);
        if !self.covers(chunk) {
            return Notes::default();
        }
        if let Terrain::Singlenode(_) = plan.terrain {
            plan.terrain.paint(plan.ground, region, &mut [], volume);
            return Notes::default();
        }
        let mut climates = plan.biomes.climates(region);
        // Soil and sunlight depend on the layers above and below.
        plan.terrain.paint(
            plan.ground,
            Region::between(NodePos(min - IVec3::Y), NodePos(max + IVec3::Y)),
            &mut climates,
            volume,
        );
        let is_open = Vec::from_iter(
            columns(region)
                .map(|(_, x, z)| volume.get(IVec3::new(x, max.y + 1, z)) == ContentId::AIR),
        );
        let heights =
            Vec::from_iter(columns(region).map(|(_, x, z)| {
                ground_level(&plan.nodes, region, x, z, volume).unwrap_or(NO_GROUND)
            }));
        let biomes = match plan.has_biomes {
            true => plan.biomes.cover(plan.ground, region, &climates, volume),
            false => vec![0; heights.len()],
        };
        for y in [min.y - 1, max.y + 1] {
            let layer = Region::between(NodePos(min.with_y(y)), NodePos(max.with_y(y)));
            for_each_row(layer, volume, |_, _, _, row| row.fill(ContentId::IGNORE));
        }
        let present = distinct(&biomes);
        let map = BiomeMap { region, ids: &biomes, present: &present };
        let rock = Rock {
            nodes: &plan.nodes,
            biomes: &plan.biomes,
            map,
            ground: plan.ground,
            heights: &heights,
            is_open: &is_open,
        };
        let mut features = BTreeMap::<_, Vec<_>>::new();
        let mut note = |name, at| features.entry(name).or_default().push(at);
        if let Some(caves) = &plan.caves {
            caves.carve(rock, self.random("caves", region), volume, &mut note);
        }
        if plan.has_ores {
            self.place_ores_in(map, volume);
        }
        if let Some(dungeons) = &plan.dungeons {
            dungeons.dig(rock, self.random("dungeons", region), volume, |at| note("dungeon", at));
        }
        let site = Site { nodes: &plan.nodes, map, heights: &heights };
        let decorations =
            if plan.has_decorations { self.decorate_site(site, volume) } else { BTreeMap::new() };
        if plan.has_biomes && max.y >= plan.ground.water_level {
            plan.biomes.dust(&plan.nodes, map, &is_open, volume);
        }
        Notes { heights, biomes, climates, features, decorations, is_open }
    }

    /// Places every ore in the part of `region` that the volume holds, whatever the biome.
    pub fn place_ores(&self, region: Region, volume: &mut Volume) {
        if let Some(region) = region.intersection(volume.region()) {
            self.place_ores_in(BiomeMap { region, ids: &[], present: &[] }, volume);
        }
    }

    /// The same for decorations. `biomes` are those of the region's columns, or empty.
    pub fn decorate(&self, region: Region, biomes: &[BiomeId], volume: &mut Volume) {
        if let Some(region) = region.intersection(volume.region()) {
            let map = BiomeMap { region, ids: biomes, present: &distinct(biomes) };
            self.decorate_site(Site { nodes: &self.plan.nodes, map, heights: &[] }, volume);
        }
    }

    fn random(&self, purpose: &str, region: Region) -> Random {
        Random::new(self.seed, purpose).at(region.min().0)
    }

    fn place_ores_in(&self, map: BiomeMap, volume: &mut Volume) {
        let random = self.random("ores", map.region);
        for (number, ore) in (0..).zip(&self.plan.ores) {
            ore.place(map, random.branch(number), volume);
        }
    }

    fn decorate_site(&self, site: Site, volume: &mut Volume) -> BTreeMap<usize, Vec<IVec3>> {
        let (random, mut places) =
            (self.random("decorations", site.map.region), BTreeMap::<_, Vec<_>>::new());
        let mut surfaces = Surfaces::default();
        for (index, decoration) in self.plan.decorations.iter().enumerate() {
            decoration.place(site, &mut surfaces, random.branch(index as u64), volume, |at| {
                places.entry(index).or_default().push(at)
            });
        }
        places
    }
}

fn distinct(biomes: &[BiomeId]) -> Vec<BiomeId> {
    let mut ids = Vec::from_iter(biomes.chunk_by(PartialEq::eq).map(|run| run[0]));
    ids.sort_unstable();
    ids.dedup();
    ids
}

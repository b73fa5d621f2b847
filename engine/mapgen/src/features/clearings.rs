//! Open, fairly level ground in the middle of some chunk columns, for a game to build on.

use glam::{IVec2, IVec3, Vec3Swizzles};
use loam_voxel::{CHUNK_EDGE, ChunkPos, NodePos};

use crate::{
    Clearings, Dressing, MapgenError, Terrain,
    noise::{fractal::Area, random::Random},
    terrain::{
        relief::Shaper,
        surface::{MARGIN, Surface},
    },
};

/// The largest radius. It keeps the trees that a clearing removes outside the margins of
/// neighbouring columns.
const CLEARING_RADIUS_MAX: u8 = (CHUNK_EDGE / 2 - MARGIN - 1) as u8;
/// The share of a clearing's ground that must be dry, and within `slope` of the height of its
/// middle.
const LEVEL_SHARE: f32 = 0.8;
/// Continents are level far more often than hills, so fewer of their columns are considered.
const CONTINENT_SHARE: f32 = 0.4;
const MIDDLE: i32 = CHUNK_EDGE / 2;

/// A clearing that was generated.
#[derive(Clone, Debug, PartialEq)]
pub struct Clearing {
    /// The topmost ground in the middle of the clearing.
    pub middle: NodePos,
    /// The name of the biome in the middle.
    pub biome: String,
    radius: i32,
    tops: Vec<i32>,
}

impl Clearing {
    /// The y of the topmost ground before caves, at an offset from the middle. `None` outside the
    /// clearing.
    pub fn ground(&self, offset: IVec2) -> Option<i32> {
        (offset.length_squared() <= self.radius.pow(2))
            .then(|| self.tops[Surface::index(MIDDLE + offset.x, MIDDLE + offset.y)])
    }

    pub(crate) fn contains(&self, pos: IVec3) -> bool {
        self.ground((pos - self.middle.0).xz()).is_some()
    }
}

pub(crate) struct ClearingPlacer {
    rule: Clearings,
    /// The index of each of the rule's biomes.
    biomes: Vec<usize>,
    sea_level: i32,
    random: Random,
}

impl ClearingPlacer {
    pub(crate) fn new(
        seed: u64,
        rule: &Clearings,
        dressing: &Dressing,
        terrain: Terrain,
        sea_level: i32,
    ) -> Result<Self, MapgenError> {
        MapgenError::check_range("chance of clearings", rule.chance, 0.0..=1.0)?;
        MapgenError::check_range("radius of clearings", rule.radius, 1..=CLEARING_RADIUS_MAX)?;
        let biomes = rule.biomes.iter().map(|name| dressing.biome("clearings", name));
        let (biomes, random) = (biomes.collect::<Result<_, _>>()?, Random::new(seed, "clearings"));
        let share = if terrain == Terrain::Continents { CONTINENT_SHARE } else { 1.0 };
        Ok(Self {
            rule: Clearings { chance: rule.chance * share, ..rule.clone() },
            biomes,
            sea_level,
            random,
        })
    }

    pub(crate) fn considers(&self, chunk: ChunkPos) -> bool {
        self.random.at(chunk.0.with_y(0)).fraction() < self.rule.chance
    }

    /// Whether 64 samples of the ground leave hope of a clearing.
    pub(crate) fn looks_level(&self, chunk: ChunkPos, shaper: &Shaper) -> bool {
        let step = (i32::from(self.rule.radius) / 6).max(1);
        let first = chunk.origin().0 + MIDDLE - 4 * step;
        let area = Area { x: first.x, z: first.z, edge: 8, step };
        let relief = shaper.relief(area);
        let middle = relief.top(4 * area.edge + 4);
        let is_level =
            |&index: &usize| relief.top(index).abs_diff(middle) <= self.rule.slope.into();
        middle > self.sea_level && (0..area.len()).filter(is_level).count() > area.len() / 2
    }

    pub(crate) fn place(&self, chunk: ChunkPos, surface: &Surface) -> Option<Clearing> {
        if !self.considers(chunk) {
            return None;
        }
        let index = Surface::index(MIDDLE, MIDDLE);
        let biome = self.biomes.iter().position(|&it| it == usize::from(surface.biomes[index]))?;
        let clearing = Clearing {
            middle: NodePos(surface.ground(index)),
            biome: self.rule.biomes[biome].clone(),
            radius: self.rule.radius.into(),
            tops: surface.tops.clone(),
        };
        let span = -clearing.radius..=clearing.radius;
        let offsets = span.clone().flat_map(|z| span.clone().map(move |x| IVec2::new(x, z)));
        let tops = Vec::from_iter(offsets.filter_map(|offset| clearing.ground(offset)));
        let is_level = |&&top: &&i32| {
            top >= self.sea_level && top.abs_diff(clearing.middle.0.y) <= self.rule.slope.into()
        };
        let share = tops.iter().filter(is_level).count() as f32 / tops.len() as f32;
        (share >= LEVEL_SHARE && clearing.middle.0.y > self.sea_level).then_some(clearing)
    }
}

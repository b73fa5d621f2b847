//! The terrain stage: where there is stone, over the whole height of an area.

use crate::{
    Kernels, Params, Terrain,
    noise::fractal::Area,
    terrain::{continents::ContinentShaper, hills::HillShaper, islands::IslandShaper},
};

/// The stone of an area, as the heights at which each node column changes.
pub(crate) struct Relief {
    /// Where each node column's edges begin, and where the last one's end.
    starts: Vec<u32>,
    edges: Vec<i32>,
    /// Where each node column's stone begins. Empty where that is the bottom of the world.
    undersides: Vec<i32>,
}

impl Relief {
    pub(super) fn with_capacity(columns: usize) -> Self {
        let mut starts = Vec::with_capacity(columns + 1);
        starts.push(0);
        Self { starts, edges: Vec::with_capacity(columns), undersides: Vec::new() }
    }

    /// Adds the next node column's [`edges`](Self::edges).
    #[inline]
    pub(super) fn push(&mut self, edges: &[i32]) {
        self.edges.extend_from_slice(edges);
        self.starts.push(self.edges.len() as u32);
    }

    /// A node column's edges, upwards from the stone at the bottom of the world: the first y that
    /// is not stone, the next that is, and so on. Their number is odd.
    #[inline]
    pub(crate) fn edges(&self, index: usize) -> &[i32] {
        &self.edges[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    /// The y of the lowest stone.
    #[inline]
    pub(crate) fn underside(&self, index: usize) -> i32 {
        self.undersides.get(index).copied().unwrap_or(i32::MIN)
    }

    /// The y of the highest stone.
    #[inline]
    pub(crate) fn top(&self, index: usize) -> i32 {
        self.edges[self.starts[index + 1] as usize - 1] - 1
    }
}

/// Makes the [`Relief`] of any area.
pub(crate) enum Shaper {
    /// The y of the topmost ground.
    Flat(i32),
    Hills(Box<HillShaper>),
    Continents(Box<ContinentShaper>),
    Islands(IslandShaper),
}

impl Shaper {
    pub(crate) fn new(seed: u64, params: &Params, kernels: Kernels) -> Self {
        match params.terrain {
            Terrain::Flat => Self::Flat(params.flat_height),
            // Below the lowest chunk.
            Terrain::Void => Self::Flat(-loam_voxel::WORLD_HEIGHT_MAX - 256),
            Terrain::Hills | Terrain::Cavern => {
                Self::Hills(HillShaper::new(seed, params, kernels).into())
            }
            Terrain::Continents => {
                Self::Continents(ContinentShaper::new(seed, params.sea_level, kernels).into())
            }
            Terrain::Islands => Self::Islands(IslandShaper::new(seed, kernels)),
        }
    }

    pub(crate) fn relief(&self, area: Area) -> Relief {
        let (undersides, edges) = match self {
            Self::Hills(hills) => return hills.relief(area),
            Self::Continents(continents) => return continents.relief(area),
            Self::Flat(height) => (Vec::new(), vec![height + 1; area.len()]),
            Self::Islands(islands) => islands.spans(area).into_iter().map(<(_, _)>::from).unzip(),
        };
        Relief { starts: (0..=area.len() as u32).collect(), edges, undersides }
    }

    pub(crate) fn clear_cache(&self) {
        if let Self::Continents(continents) = self {
            continents.clear_cache();
        }
    }
}

//! Lumps of ore and other rock, listed from hashed origins and clipped to the chunk.

use glam::{IVec3, Vec3};
use loam_voxel::{CHUNK_EDGE, ContentId, NodePos, NodeRegistry, Region};

use crate::{MapgenError, Ore, Seeds, canvas::Canvas, error::node_id, noise::random::Random};

/// Larger lumps are refused.
const ORE_RADIUS_MAX: f32 = 16.0;
/// More lumps of one ore in a block are refused.
const ORE_PER_BLOCK_MAX: f32 = 64.0;

const PRECIOUS_RADIUS_MAX: f32 = 3.0;

/// Lumps' origins are picked for each cube of this edge, which is eight blocks.
const CELL_EDGE: i32 = 32;

pub(crate) struct OrePlacer {
    node: ContentId,
    y: [i32; 2],
    per_cell: f32,
    radius: [f32; 2],
    random: Random,
}

impl OrePlacer {
    /// `None` if its lumps are so large that it is a kind of rock.
    pub(crate) fn precious_node(&self) -> Option<ContentId> {
        (self.radius[1] <= PRECIOUS_RADIUS_MAX).then_some(self.node)
    }

    pub(crate) fn new(
        seeds: Seeds,
        index: usize,
        ore: &Ore,
        nodes: &NodeRegistry,
    ) -> Result<Self, MapgenError> {
        let key = |key: &str| format!("{key} of ore {}", ore.node);
        MapgenError::check_range(key("per_block"), ore.per_block, 0.0..=ORE_PER_BLOCK_MAX)?;
        MapgenError::check_range(key("radius"), ore.radius[0], 0.5..=ORE_RADIUS_MAX)?;
        MapgenError::check_range(key("radius"), ore.radius[1], ore.radius[0]..=ORE_RADIUS_MAX)?;
        Ok(Self {
            node: node_id(nodes, "an ore", &ore.node)?,
            y: ore.y,
            per_cell: ore.per_block * 8.0,
            radius: ore.radius,
            random: seeds.hidden("ores", index as u64),
        })
    }

    /// Places this ore in a chunk's stone. `top` is a y above which there is no stone.
    pub(crate) fn scatter(&self, stone: ContentId, top: i32, canvas: &mut Canvas) {
        let reach = self.radius[1] as i32 + 1;
        let (mut low, mut high) = (canvas.origin - reach, canvas.origin + (CHUNK_EDGE - 1 + reach));
        (low.y, high.y) = (low.y.max(self.y[0]), high.y.min(self.y[1]).min(top + reach));
        if low.y > high.y {
            return;
        }
        let [first, last] = [low, high].map(|at| NodePos(at.div_euclid(IVec3::splat(CELL_EDGE))));
        for NodePos(cell) in Region::between(first, last).nodes() {
            let mut random = self.random.at(cell);
            for _ in 0..(self.per_cell + random.fraction()) as u32 {
                let origin = cell * CELL_EDGE + random.in_cube(CELL_EDGE);
                if origin.cmpge(low).all() && origin.cmple(high).all() {
                    self.lump(
                        origin - canvas.origin,
                        self.random.branch(1).at(origin),
                        stone,
                        canvas,
                    );
                }
            }
        }
    }

    fn lump(&self, origin: IVec3, mut random: Random, stone: ContentId, canvas: &mut Canvas) {
        let radius = Vec3::from([(); 3].map(|()| random.between(self.radius[0], self.radius[1])));
        // An off-centre middle makes small lumps irregular.
        let middle = Vec3::from([(); 3].map(|()| random.fraction() - 0.5));
        let reach = (radius + 0.5).as_ivec3();
        let low = (origin - reach).max(IVec3::ZERO);
        let high = (origin + reach).min(IVec3::splat(CHUNK_EDGE - 1));
        for y in low.y..=high.y {
            let dy = ((y - origin.y) as f32 - middle.y) / radius.y;
            for z in low.z..=high.z {
                let dz = ((z - origin.z) as f32 - middle.z) / radius.z;
                let left = 1.0 - dy * dy - dz * dz;
                if left <= 0.0 {
                    continue;
                }
                let half = left.sqrt() * radius.x;
                // Casts round towards zero, so each end is shifted to be positive.
                let west = origin.x + 1 - (half - middle.x + 1.0) as i32;
                let east = origin.x - 1 + (half + middle.x + 1.0) as i32;
                for at in (west.max(low.x)..=east.min(high.x)).map(|x| IVec3::new(x, y, z)) {
                    if canvas.get(at) == stone {
                        canvas.set(at, self.node);
                    }
                }
            }
        }
    }
}

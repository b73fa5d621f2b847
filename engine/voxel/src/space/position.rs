//! One type for each kind of position, so that a mix-up does not compile.

use std::{fmt, str::FromStr};

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

use crate::{Face, Region};

/// Nodes along one edge of a block.
pub const BLOCK_EDGE: i32 = 16;
/// Nodes in a block.
pub const BLOCK_NODES: usize = 4096;
/// Blocks along one edge of a chunk.
pub const CHUNK_EDGE_BLOCKS: i32 = 5;
/// Nodes along one edge of a chunk.
pub const CHUNK_EDGE: i32 = CHUNK_EDGE_BLOCKS * BLOCK_EDGE;
/// Blocks in a chunk.
pub const CHUNK_BLOCKS: usize = 125;
/// How far the world reaches from the origin along x and z, in nodes.
pub const WORLD_RADIUS_MAX: i32 = 30_000_000;
/// How far the world reaches up and down, in nodes.
pub const WORLD_HEIGHT_MAX: i32 = 32_000;

const WORLD_MAX: IVec3 = IVec3::new(WORLD_RADIUS_MAX, WORLD_HEIGHT_MAX, WORLD_RADIUS_MAX);
const BLOCK_EDGE_LOG2: i32 = 4;
/// Chunk 0 starts at this block on each axis, which centres the chunk on the origin.
const CHUNK_FIRST_BLOCK: i32 = -2;

/// The position of one voxel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodePos(pub IVec3);

impl NodePos {
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self(IVec3::new(x, y, z))
    }

    /// The node that contains `point`.
    #[inline]
    pub fn containing(point: DVec3) -> Self {
        // Without SSE4.1, which cannot be assumed, `floor` is a call into the C library.
        let (point, whole) = (point + 0.5, (point + 0.5).as_ivec3());
        Self(whole.saturating_sub(IVec3::select(
            whole.as_dvec3().cmpgt(point),
            IVec3::ONE,
            IVec3::ZERO,
        )))
    }

    #[inline]
    pub fn centre(self) -> DVec3 {
        self.0.as_dvec3()
    }

    /// The block that holds the node. Rounds down, so node -1 lies in block -1.
    #[inline]
    pub fn block(self) -> BlockPos {
        BlockPos(self.0 >> BLOCK_EDGE_LOG2)
    }

    #[inline]
    pub fn local(self) -> LocalPos {
        let local = self.0 & (BLOCK_EDGE - 1);
        LocalPos::new(local.x as usize, local.y as usize, local.z as usize)
    }

    pub fn chunk(self) -> ChunkPos {
        self.block().chunk()
    }

    #[inline]
    pub fn offset(self, x: i32, y: i32, z: i32) -> Self {
        Self(self.0.saturating_add(IVec3::new(x, y, z)))
    }

    #[inline]
    pub fn neighbour(self, face: Face) -> Self {
        Self(self.0.saturating_add(face.normal()))
    }

    #[inline]
    pub fn is_in_world(self) -> bool {
        Region::WORLD.contains(self)
    }
}

impl Region {
    /// Every node that can exist.
    pub const WORLD: Self = Self {
        min: NodePos::new(-WORLD_MAX.x, -WORLD_MAX.y, -WORLD_MAX.z),
        max: NodePos(WORLD_MAX),
    };
}

impl fmt::Display for NodePos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.0.x, self.0.y, self.0.z)
    }
}

/// Why a text is not a position.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParsePosError {
    #[error("expected three whole numbers, such as 10,-4,25")]
    Malformed,
    #[error(
        "outside the world, which reaches {WORLD_RADIUS_MAX} each way and {WORLD_HEIGHT_MAX} up and down"
    )]
    OutsideWorld,
}

impl FromStr for NodePos {
    type Err = ParsePosError;

    /// Reads `X,Y,Z` or `X Y Z`.
    fn from_str(text: &str) -> Result<Self, ParsePosError> {
        let numbers: Vec<i64> = text
            .split(|c: char| c == ',' || c.is_whitespace())
            .filter(|word| !word.is_empty())
            .map(|word| word.parse().map_err(|_| ParsePosError::Malformed))
            .collect::<Result<_, _>>()?;
        let numbers: [i64; 3] = numbers.try_into().map_err(|_| ParsePosError::Malformed)?;
        let pos = Self(numbers.map(|n| i32::try_from(n).unwrap_or(i32::MAX)).into());
        pos.is_in_world().then_some(pos).ok_or(ParsePosError::OutsideWorld)
    }
}

/// The position of a block of 16x16x16 nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BlockPos(pub IVec3);

/// Hashes the position as one word, which takes the hasher one step instead of three.
impl std::hash::Hash for BlockPos {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        let [x, y, z] = self.0.to_array().map(|it| u64::from(it.cast_unsigned()));
        state.write_u64(x ^ y << 26 ^ z << 40);
    }
}

impl BlockPos {
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self(IVec3::new(x, y, z))
    }

    /// The node with the lowest coordinates.
    #[inline]
    pub fn origin(self) -> NodePos {
        NodePos(self.0 << BLOCK_EDGE_LOG2)
    }

    #[inline]
    pub fn node(self, local: LocalPos) -> NodePos {
        NodePos(self.origin().0 + local.to_ivec3())
    }

    #[inline]
    pub fn centre(self) -> DVec3 {
        self.origin().centre() + f64::from(BLOCK_EDGE - 1) / 2.0
    }

    #[inline]
    pub fn region(self) -> Region {
        Region::between(self.origin(), NodePos(self.origin().0 + (BLOCK_EDGE - 1)))
    }

    pub fn chunk(self) -> ChunkPos {
        ChunkPos((self.0 - CHUNK_FIRST_BLOCK).div_euclid(IVec3::splat(CHUNK_EDGE_BLOCKS)))
    }

    /// The block's index in [`ChunkPos::blocks`].
    pub fn index_in_chunk(self) -> usize {
        let at = self.0 - self.chunk().first_block().0;
        ((at.y * CHUNK_EDGE_BLOCKS + at.z) * CHUNK_EDGE_BLOCKS + at.x) as usize
    }

    #[inline]
    pub fn neighbour(self, face: Face) -> Self {
        Self(self.0 + face.normal())
    }

    /// This block and the 26 that touch it: x varies fastest, then z, then y.
    pub fn neighbourhood(self) -> impl Iterator<Item = Self> + Clone {
        cells_between(self.0 - 1, self.0 + 1).map(Self)
    }

    /// Whether any node of the block is in the world.
    #[inline]
    pub fn is_in_world(self) -> bool {
        let (min, max) = (Region::WORLD.min().block().0, Region::WORLD.max().block().0);
        self.0.cmpge(min).all() && self.0.cmple(max).all()
    }

    /// A key that sorts blocks into a fixed order, independent of any hash map.
    #[inline]
    pub fn sort_key(self) -> [i32; 3] {
        [self.0.x, self.0.z, self.0.y]
    }
}

impl fmt::Display for BlockPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.0.x, self.0.y, self.0.z)
    }
}

/// The position of 5x5x5 blocks that are generated together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChunkPos(pub IVec3);

impl ChunkPos {
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self(IVec3::new(x, y, z))
    }

    pub fn first_block(self) -> BlockPos {
        BlockPos(self.0 * CHUNK_EDGE_BLOCKS + CHUNK_FIRST_BLOCK)
    }

    /// The node with the lowest coordinates.
    pub fn origin(self) -> NodePos {
        self.first_block().origin()
    }

    #[inline]
    pub fn region(self) -> Region {
        Region::between(self.origin(), NodePos(self.origin().0 + (CHUNK_EDGE - 1)))
    }

    /// All 125 blocks: x varies fastest, then z, then y.
    pub fn blocks(self) -> impl Iterator<Item = BlockPos> + Clone {
        self.region().blocks()
    }
}

/// A node's position within its block: `y * 256 + z * 16 + x`, so that each horizontal slice is
/// contiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "u16")]
pub struct LocalPos(u16);

impl LocalPos {
    /// Each coordinate is taken modulo 16.
    #[inline]
    pub const fn new(x: usize, y: usize, z: usize) -> Self {
        Self(((y & 15) << 8 | (z & 15) << 4 | (x & 15)) as u16)
    }

    /// The index is taken modulo 4096.
    #[inline]
    pub const fn from_index(index: usize) -> Self {
        Self((index % BLOCK_NODES) as u16)
    }

    /// The index into a block's arrays. It is always below 4096, in a way that the optimiser can
    /// see.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize % BLOCK_NODES
    }

    #[inline]
    pub fn to_ivec3(self) -> IVec3 {
        let index = i32::from(self.0);
        IVec3::new(index & 15, index >> 8, index >> 4 & 15)
    }

    /// The place across `face`, and whether that is in the same block.
    #[inline(always)]
    pub fn neighbour(self, face: Face) -> (Self, bool) {
        let shift = [0, 8, 4][face.axis()];
        let (stride, row) = (1 << shift, 15 << shift);
        match face.is_positive() {
            true if self.0 & row != row => (Self(self.0 + stride), true),
            false if self.0 & row != 0 => (Self(self.0 - stride), true),
            _ => (Self(self.0 ^ row), false),
        }
    }

    /// The 256 places along one face of a block.
    #[inline]
    pub fn on_face(face: Face) -> impl Iterator<Item = Self> {
        let edge = if face.is_positive() { 15 } else { 0 };
        (0..256).map(move |across| match (face.axis(), across % 16, across / 16) {
            (0, u, v) => Self::new(edge, v, u),
            (1, u, v) => Self::new(u, edge, v),
            (_, u, v) => Self::new(u, v, edge),
        })
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..BLOCK_NODES).map(Self::from_index)
    }
}

impl From<u16> for LocalPos {
    fn from(index: u16) -> Self {
        Self::from_index(index.into())
    }
}

/// Every cell of an inclusive box: x varies fastest, then z, then y.
#[inline]
pub(crate) fn cells_between(min: IVec3, max: IVec3) -> impl Iterator<Item = IVec3> + Clone {
    // Nested ranges cost several times as much, and every moving body calls this function.
    let first = min.cmple(max).all().then_some(min);
    std::iter::successors(first, move |&at: &IVec3| match <[bool; 3]>::from(at.cmplt(max)) {
        [true, _, _] => Some(at.with_x(at.x + 1)),
        [_, _, true] => Some(IVec3::new(min.x, at.y, at.z + 1)),
        [_, true, _] => Some(min.with_y(at.y + 1)),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversions_round_down_below_zero() {
        let pos = NodePos::new(-1, -16, -17);
        assert_eq!(pos.block(), BlockPos::new(-1, -1, -2));
        assert_eq!(pos.local(), LocalPos::new(15, 0, 15));
        assert_eq!(pos.block().node(pos.local()), pos);
        assert_eq!(NodePos::containing(DVec3::new(-0.51, -0.5, 0.49)), NodePos::new(-1, 0, 0));
    }

    #[test]
    fn a_local_neighbour_is_that_of_the_node() {
        for (at, face) in LocalPos::all().flat_map(|at| Face::ALL.map(|face| (at, face))) {
            let next = BlockPos::default().node(at).neighbour(face);
            let is_inside = next.block() == BlockPos::default();
            assert_eq!(at.neighbour(face), (next.local(), is_inside));
            assert!(is_inside != LocalPos::on_face(face).any(|it| it == at));
        }
    }

    #[test]
    fn chunk_zero_spans_nodes_minus_32_to_47() {
        assert_eq!(NodePos::new(-32, 47, 0).chunk(), ChunkPos::new(0, 0, 0));
        assert_eq!(NodePos::new(-33, 48, 0).chunk(), ChunkPos::new(-1, 1, 0));
        for (index, block) in ChunkPos::new(-3, 1, 0).blocks().enumerate() {
            assert_eq!(block.index_in_chunk(), index);
        }
    }

    #[test]
    fn parsing_names_the_error() {
        assert_eq!(" 1, -2,+3\r".parse(), Ok(NodePos::new(1, -2, 3)));
        assert_eq!("1 2".parse::<NodePos>(), Err(ParsePosError::Malformed));
        assert_eq!("1 2 3 4".parse::<NodePos>(), Err(ParsePosError::Malformed));
        assert_eq!("0 32001 0".parse::<NodePos>(), Err(ParsePosError::OutsideWorld));
        assert_eq!("-99999999999 0 0".parse::<NodePos>(), Err(ParsePosError::OutsideWorld));
    }
}

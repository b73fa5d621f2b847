//! The colour of lamp light at each corner of a block's nodes.
//!
//! Stored light says only how bright a place is. So each colour's lamps are flooded again here, through the nodes that
//! lamp light has reached, one bit mask for each row. Where colours meet, the nearer lamp weighs more.

use glam::{IVec3, Vec4};
use loam_voxel::{BLOCK_EDGE, Block, ContentId, Light, LocalPos, NodeRegistry};

use crate::Neighbourhood;

/// The nodes along an edge of the 27 blocks.
const SPAN: usize = 3 * BLOCK_EDGE as usize;
/// The block, and one node around it.
const NODES: usize = BLOCK_EDGE as usize + 2;
const FIRST_NODE: usize = BLOCK_EDGE as usize - 1;
const CORNERS: usize = BLOCK_EDGE as usize + 1;
const LEVELS: usize = Light::LAMP_LEVEL_MAX as usize;
/// Each costs a flood. Lamps of further colours give ordinary light.
const COLOURS_MAX: usize = 12;

/// A bit for each x, by `y * 48 + z`.
type Rows = [u64; SPAN * SPAN];

/// The lamps of one colour: for each level from 1, their rows and their bits in those.
struct Lamps {
    colour: Option<[u8; 3]>,
    by_level: [Vec<(u16, u64)>; LEVELS],
}

/// Whether any of a block's nodes may give coloured light.
pub fn has_coloured_lamps(block: &Block, nodes: &NodeRegistry) -> bool {
    block
        .content
        .values()
        .iter()
        .any(|&it| nodes.glow(it) > 0 && nodes.def(it).glow_colour.is_some())
}

/// By `(y * 17 + z) * 17 + x`: red, green, blue and the share of coloured light, 4 bits each from the lowest. The
/// colours are multiplied by the share. It is empty if no coloured light reaches the block.
pub(crate) fn corner_hues(around: &Neighbourhood, nodes: &NodeRegistry) -> Vec<u16> {
    let offsets = (0..27).map(|n| IVec3::new(n % 3, n / 9, n / 3 % 3));
    let blocks = || offsets.clone().filter_map(|it| Some((it, around.block(it - 1)?)));
    let is_lit = |block: &Block| block.light.as_uniform().is_none_or(|it| it.lamp() > 0);
    if !blocks().any(|(_, it)| has_coloured_lamps(it, nodes)) {
        return Vec::new();
    }
    let (mut lit, mut all_lamps) = (Box::new([0; SPAN * SPAN]), vec![Lamps::new(None)]);
    for (offset, block) in blocks() {
        if is_lit(block) {
            let mut lights = [Light::default(); BLOCK_EDGE as usize];
            for (start, row) in rows_of(offset) {
                block.light.read_run(start, &mut lights);
                let bits = lights.iter().rfold(0, |bits, it| bits << 1 | u64::from(it.lamp() > 0));
                lit[row] |= bits << (offset.x * BLOCK_EDGE);
            }
        }
        if block.content.values().iter().any(|&it| nodes.glow(it) > 0) {
            find_lamps(block, offset, nodes, &mut all_lamps);
        }
    }

    let mut sums = vec![(Vec4::ZERO, 0.0); NODES.pow(3)];
    for lamps in &all_lamps {
        lamps.flood(&lit, &mut sums);
    }
    if sums.iter().all(|(colour, _)| colour.w == 0.0) {
        return Vec::new();
    }
    let corner = |n: usize| {
        let first = (n / (CORNERS * CORNERS) * NODES + n / CORNERS % CORNERS) * NODES + n % CORNERS;
        let touching = (0..8).map(|n| sums[first + (n / 4 * NODES + n / 2 % 2) * NODES + n % 2]);
        let (colour, weight) = touching.fold((Vec4::ZERO, 1e-6), |a, b| (a.0 + b.0, a.1 + b.1));
        let channels = (colour * (15.0 / weight) + 0.5).to_array();
        channels.into_iter().rfold(0, |bits, it| bits << 4 | it as u16)
    };
    (0..CORNERS.pow(3)).map(corner).collect()
}

/// For each row of the block at `offset`, from 0 to 2: the index of its first node, and its place in [`Rows`].
fn rows_of(offset: IVec3) -> impl Iterator<Item = (usize, usize)> {
    let [_, first_y, first_z] = (offset * BLOCK_EDGE).to_array().map(|it| it as usize);
    (0..256).map(move |n| {
        let (y, z) = (n / 16, n % 16);
        (LocalPos::new(0, y, z).index(), (first_y + y) * SPAN + first_z + z)
    })
}

fn find_lamps(block: &Block, offset: IVec3, nodes: &NodeRegistry, all: &mut Vec<Lamps>) {
    let mut contents = [ContentId::AIR; BLOCK_EDGE as usize];
    for (start, row) in rows_of(offset) {
        block.content.read_run(start, &mut contents);
        let mut x = offset.x * BLOCK_EDGE;
        for run in contents.chunk_by(|a, b| a == b) {
            let bits = ((1 << run.len()) - 1) << x;
            x += run.len() as i32;
            let Some(level) = usize::from(nodes.glow(run[0])).checked_sub(1) else { continue };
            let colour = nodes.def(run[0]).glow_colour;
            if all.len() <= COLOURS_MAX && all.iter().all(|it| it.colour != colour) {
                all.push(Lamps::new(colour));
            }
            let index = all.iter().position(|it| it.colour == colour).unwrap_or(0);
            all[index].by_level[level].push((row as u16, bits));
        }
    }
}

impl Lamps {
    fn new(colour: Option<[u8; 3]>) -> Self {
        Self { colour, by_level: Default::default() }
    }

    /// Adds to each node of `sums` this colour times its weight there, and the weight.
    fn flood(&self, lit: &Rows, sums: &mut [(Vec4, f32)]) {
        let Some(brightest) = self.by_level.iter().rposition(|it| !it.is_empty()) else { return };
        let colour = self.colour.map_or(Vec4::ZERO, |[red, green, blue]| {
            Vec4::from([red, green, blue, 255].map(f32::from)) / 255.0
        });
        let (mut reached, mut before) = (Box::new([0; SPAN * SPAN]), Box::new([0; SPAN * SPAN]));
        for level in (0..=brightest).rev() {
            std::mem::swap(&mut reached, &mut before);
            // Further out, the light would end before it got to the block.
            let near = FIRST_NODE - level..FIRST_NODE + NODES + level;
            for y in near.clone() {
                for row in y * SPAN + near.start..y * SPAN + near.end {
                    let own: u64 = before[row];
                    let beside =
                        before[row - 1] | before[row + 1] | before[row - SPAN] | before[row + SPAN];
                    reached[row] = own | (own << 1 | own >> 1 | beside) & lit[row];
                }
            }
            for &(row, bits) in &self.by_level[level] {
                reached[usize::from(row)] |= bits;
            }
            let weight = (level as f32 + 1.0).powi(3);
            for (n, sums) in sums.chunks_exact_mut(NODES).enumerate() {
                let row = (FIRST_NODE + n / NODES) * SPAN + FIRST_NODE + n % NODES;
                let mut new = (reached[row] & !before[row]) >> FIRST_NODE & ((1 << NODES) - 1);
                while new != 0 {
                    let sum = &mut sums[new.trailing_zeros() as usize];
                    *sum = (sum.0 + colour * weight, sum.1 + weight);
                    new &= new - 1;
                }
            }
        }
    }
}

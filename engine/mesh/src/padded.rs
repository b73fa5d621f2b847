//! A block and one node of border, unpacked into flat arrays and one bit mask for each row.

use glam::IVec3;
use loam_voxel::{Cell, ContentId, Face, Layer, Light, LocalPos};

use crate::{MeshTable, Neighbourhood, sample::Sample};

const EDGE: usize = 18;
const NODES: usize = EDGE * EDGE * EDGE;
/// A power of two, so that masking an index replaces its bounds check.
const CAPACITY: usize = 8192;

/// How far apart two nodes lie in the arrays.
#[inline]
pub(crate) const fn stride(step: IVec3) -> isize {
    (step.y * (EDGE * EDGE) as i32 + step.z * EDGE as i32 + step.x) as isize
}

/// The index of a node, whose coordinates each run from -1 to 16.
#[inline]
pub(crate) fn index(at: IVec3) -> isize {
    stride(at + 1)
}

pub(crate) struct Padded {
    content: [ContentId; CAPACITY],
    light: [Light; CAPACITY],
    kinds: [u8; CAPACITY],
    samples: [Sample; CAPACITY],
    /// Every kind bit that occurs, border included.
    kinds_present: u8,
}

impl Default for Padded {
    fn default() -> Self {
        Self {
            content: [ContentId::IGNORE; CAPACITY],
            light: [Light::DARK; CAPACITY],
            kinds: [0; CAPACITY],
            samples: [Sample::default(); CAPACITY],
            kinds_present: 0,
        }
    }
}

impl Padded {
    pub(crate) fn gather(&mut self, table: &MeshTable, around: &Neighbourhood) {
        for n in 0..27 {
            let offset = IVec3::new(n % 3, n / 9, n / 3 % 3) - 1;
            if let Some(block) = around.block(offset) {
                copy_part(&block.content, offset, &mut self.content);
                copy_part(&block.light, offset, &mut self.light);
            } else {
                copy_part(&Layer::uniform(ContentId::IGNORE), offset, &mut self.content);
            }
        }
        let rows = self.content[..NODES].as_chunks::<EDGE>().0;
        for (row, kinds) in rows.iter().zip(self.kinds.as_chunks_mut::<EDGE>().0) {
            if row[1..].iter().fold(true, |same, &content| same & (content == row[0])) {
                *kinds = [table.kind(row[0]); EDGE];
            } else {
                for x in 0..EDGE {
                    kinds[x] = table.kind(row[x]);
                }
            }
        }
        for n in 0..NODES {
            self.samples[n] = Sample::new(self.kinds[n], self.light[n]);
        }
        self.kinds_present = self.kinds[..NODES].iter().fold(0, |all, kind| all | kind);
    }

    #[inline]
    pub(crate) fn content(&self, index: isize) -> ContentId {
        self.content[index as usize % CAPACITY]
    }

    #[inline]
    pub(crate) fn is(&self, index: isize, kinds: u8) -> bool {
        self.kinds[index as usize % CAPACITY] & kinds != 0
    }

    #[inline]
    pub(crate) fn sample(&self, index: isize) -> Sample {
        self.samples[index as usize % CAPACITY]
    }

    /// The nodes that have one [`kind`](crate::table::kind) bit, or `None` if there are none.
    pub(crate) fn mask(&self, kind: u8) -> Option<Mask> {
        if self.kinds_present & kind == 0 {
            return None;
        }
        let shift = kind.trailing_zeros();
        // The product gathers the lowest bit of each of eight bytes into the top byte.
        let squeeze = |bytes: &[u8]| {
            let eight = bytemuck::pod_read_unaligned::<u64>(bytes).to_le() >> shift;
            ((eight & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
        };
        let mut mask = Mask::EMPTY;
        for (bits, row) in mask.0.iter_mut().zip(self.kinds.as_chunks::<EDGE>().0) {
            let last = u32::from(row[16] >> shift & 1) | u32::from(row[17] >> shift & 1) << 1;
            *bits = squeeze(&row[..8]) | squeeze(&row[8..16]) << 8 | last << 16;
        }
        Some(mask)
    }
}

/// Copies the part of the block at `offset` that lies within the padded volume.
fn copy_part<T: Cell>(layer: &Layer<T>, offset: IVec3, out: &mut [T; CAPACITY]) {
    let span = |offset: i32| (offset * 16).max(-1)..(offset * 16 + 16).min(17);
    let (x, uniform) = (span(offset.x).start, layer.as_uniform());
    let mut level = [[uniform.unwrap_or(T::zeroed()); 16]; 16];
    for y in span(offset.y) {
        if offset.x == 0 && uniform.is_none() {
            let rows = span(offset.z);
            let first = LocalPos::new(0, y as usize, rows.start as usize);
            layer.read_run(first.index(), level[..rows.len()].as_flattened_mut());
        }
        for (row, z) in span(offset.z).enumerate() {
            let to = index(IVec3::new(x, y, z)) as usize % CAPACITY;
            if offset.x == 0 {
                out[to..to + 16].copy_from_slice(&level[row % 16]);
            } else {
                out[to] = layer.get(LocalPos::new(x as usize, y as usize, z as usize));
            }
        }
    }
}

/// One bit for each node of the padded volume: bit x + 1 of row (y + 1) * 18 + z + 1.
#[derive(Clone)]
pub(crate) struct Mask([u32; EDGE * EDGE]);

impl Mask {
    pub(crate) const EMPTY: Self = Self([0; EDGE * EDGE]);
    const INSIDE: u32 = 0xffff << 1;

    pub(crate) fn or(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a | b)
    }

    pub(crate) fn and(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & b)
    }

    pub(crate) fn without(&self, other: &Self) -> Self {
        self.combined(other, |a, b| a & !b)
    }

    #[inline(always)]
    fn combined(&self, other: &Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        let mut out = self.clone();
        out.0.iter_mut().zip(&other.0).for_each(|(a, &b)| *a = combine(*a, b));
        out
    }

    /// The nodes whose neighbour towards `face` is in the mask. Past the border, none is.
    pub(crate) fn beside(&self, face: Face) -> Self {
        let (mut out, len) = (Self::EMPTY, self.0.len());
        match face {
            Face::East => (0..len).for_each(|row| out.0[row] = self.0[row] >> 1),
            Face::West => (0..len).for_each(|row| out.0[row] = self.0[row] << 1),
            Face::Up => out.0[..len - EDGE].copy_from_slice(&self.0[EDGE..]),
            Face::Down => out.0[EDGE..].copy_from_slice(&self.0[..len - EDGE]),
            Face::North => out.0[..len - 1].copy_from_slice(&self.0[1..]),
            Face::South => out.0[1..].copy_from_slice(&self.0[..len - 1]),
        }
        out
    }

    /// The block's own row, x in the lowest bit.
    #[inline]
    pub(crate) fn row(&self, y: usize, z: usize) -> u16 {
        ((self.0[(y + 1) * EDGE + z + 1] & Self::INSIDE) >> 1) as u16
    }

    /// Visits the block's own nodes.
    #[inline(always)]
    pub(crate) fn for_each(&self, mut visit: impl FnMut(IVec3)) {
        for y in 0..16 {
            if (0..16).fold(0, |any, z| any | self.row(y, z)) == 0 {
                continue;
            }
            for z in 0..16 {
                let mut row = self.row(y, z);
                while row != 0 {
                    visit(IVec3::new(row.trailing_zeros() as i32, y as i32, z as i32));
                    row &= row - 1;
                }
            }
        }
    }
}

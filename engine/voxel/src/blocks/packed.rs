//! The compressed representation of a layer: a palette, and a few bits for each node.

use std::sync::Arc;

use crate::{BLOCK_NODES, Cell, Cells, prefetch};

/// Indices of 1, 2, 4 or 8 bits into a palette, the first node in the lowest bits.
#[derive(Clone, Debug)]
pub(crate) struct Packed<T> {
    /// The palette and then the indices. In one allocation, a node's value is one cache miss away.
    data: Arc<[T]>,
    palette_len: u16,
    bits: u8,
    /// After any, the palette may be out of order, and hold values that no longer occur.
    edit_count: u8,
}

impl<T: Cell> Packed<T> {
    /// The longest palette. With more values, indices would be no smaller than the cells.
    pub(crate) const PALETTE_LEN_MAX: usize = if size_of::<T>() == 1 { 16 } else { 256 };

    pub(crate) fn bits_for(palette_len: usize) -> usize {
        (palette_len.next_power_of_two().ilog2() as usize).next_power_of_two()
    }

    /// `indices` must have as many bits for each node as the palette calls for.
    pub(crate) fn new(palette: &[T], indices: &[u8]) -> Self {
        let length = palette.len() + indices.len() / size_of::<T>();
        let mut data: Arc<[T]> = std::iter::repeat_n(T::zeroed(), length).collect();
        let (head, tail) = Arc::make_mut(&mut data).split_at_mut(palette.len());
        head.copy_from_slice(palette);
        bytemuck::cast_slice_mut(tail).copy_from_slice(indices);
        Self {
            data,
            palette_len: palette.len() as u16,
            bits: Self::bits_for(palette.len()) as u8,
            edit_count: 0,
        }
    }

    pub(crate) fn from_cells(cells: &Cells<T>) -> Option<Self> {
        let mut palette = vec![cells[0]];
        // The palette index last seen for each low byte, which is nearly always the right one.
        let mut guesses = [0_u8; 256];
        let mut wide = [0_u8; BLOCK_NODES];
        for (row, indices) in cells.as_chunks::<16>().0.iter().zip(wide.as_chunks_mut::<16>().0) {
            let mut index_of = |palette: &mut Vec<T>, value: T| {
                let guess = &mut guesses[usize::from(value.to_u16() as u8)];
                if palette[usize::from(*guess)] != value {
                    let index = palette.iter().position(|&known| known == value);
                    if index.is_none() {
                        if palette.len() == Self::PALETTE_LEN_MAX {
                            return None;
                        }
                        palette.push(value);
                    }
                    *guess = index.unwrap_or(palette.len() - 1) as u8;
                }
                Some(*guess)
            };
            if row.iter().fold(true, |same, &value| same & (value == row[0])) {
                *indices = [index_of(&mut palette, row[0])?; 16];
            } else if let Some(found) = find_all(row, &palette) {
                *indices = found;
            } else {
                for (index, &value) in indices.iter_mut().zip(row) {
                    *index = index_of(&mut palette, value)?;
                }
            }
        }
        Some(match Self::bits_for(palette.len()) {
            1 => Self::new(&palette, &pack_indices::<8>(&wide)),
            2 => Self::new(&palette, &pack_indices::<4>(&wide)),
            4 => Self::new(&palette, &pack_indices::<2>(&wide)),
            _ => Self::new(&palette, &wide),
        })
    }

    #[inline]
    pub(crate) fn palette(&self) -> &[T] {
        &self.data[..self.palette_len.into()]
    }

    #[inline]
    pub(crate) fn indices(&self) -> &[u8] {
        bytemuck::cast_slice(&self.data[self.palette_len.into()..])
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of::<[usize; 2]>() + size_of_val(&*self.data)
    }

    pub(crate) fn shares(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }

    /// An index past the palette, which only a forged block has, reads as zero.
    #[inline]
    fn value(&self, entry: usize) -> T {
        self.palette().get(entry).copied().unwrap_or(T::zeroed())
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> T {
        self.value(self.entry(index))
    }

    /// The node's index into the palette.
    #[inline]
    pub(crate) fn entry(&self, index: usize) -> usize {
        let bit = index * usize::from(self.bits);
        usize::from(self.indices()[bit / 8]) >> (bit % 8) & ((1 << self.bits) - 1)
    }

    #[inline]
    pub(crate) fn prefetch(&self, indices: impl Iterator<Item = usize>) {
        prefetch(&self.data[0]);
        for index in indices {
            prefetch(&self.indices()[index * usize::from(self.bits) / 8]);
        }
    }

    pub(crate) fn is_edited(&self) -> bool {
        self.edit_count > 0
    }

    /// Returns `false`, and does nothing, if there is no entry for the value and none can be added. So
    /// it does for a layer that is often edited, which is then read faster as a plain array.
    #[inline]
    pub(crate) fn try_set(&mut self, index: usize, value: T) -> bool {
        let edit_count = self.edit_count;
        if edit_count == u8::MAX {
            return false;
        }
        let known = self.palette().iter().position(|&known| known == value);
        let Some(entry) = known.or_else(|| self.try_add(value)) else { return false };
        let bits = usize::from(self.bits);
        let indices = &mut Arc::make_mut(&mut self.data)[self.palette_len.into()..];
        let (byte, shift) =
            (&mut bytemuck::cast_slice_mut::<T, u8>(indices)[index * bits / 8], index * bits % 8);
        *byte = (usize::from(*byte) & !(((1 << bits) - 1) << shift) | entry << shift) as u8;
        self.edit_count = edit_count + 1;
        true
    }

    /// Indices are widened to four bits at most, since a longer palette is slow to search.
    #[cold]
    fn try_add(&mut self, value: T) -> Option<usize> {
        let entry = self.palette().len();
        let is_full = entry == 1 << self.bits;
        // Only a forged block uses an entry that it does not have.
        if entry >= 16 || !is_full && self.entry_max() >= entry {
            return None;
        }
        let palette = [self.palette(), &[value]].concat();
        *self = if is_full {
            Self::new(&palette, &widen(self.indices(), self.bits))
        } else {
            Self::new(&palette, self.indices())
        };
        Some(entry)
    }

    fn entry_max(&self) -> usize {
        let mask = u8::MAX >> (8 - self.bits);
        let max_at =
            |shift: u8| self.indices().iter().fold(0, |max, it| (it >> shift & mask).max(max));
        (0..8).step_by(self.bits.into()).map(max_at).fold(0, u8::max).into()
    }

    pub(crate) fn read_run(&self, start: usize, out: &mut [T]) {
        match self.bits {
            1 => self.unpack_rows::<2>(start, out),
            2 => self.unpack_rows::<4>(start, out),
            4 => self.unpack_rows::<8>(start, out),
            _ => {
                let entries = self.indices()[start..].iter();
                out.iter_mut().zip(entries).for_each(|(cell, &it)| *cell = self.value(it.into()));
            }
        }
    }

    /// Unpacks a row of 16 nodes at a time, since most rows hold one value.
    #[inline]
    fn unpack_rows<const ROW_BYTES: usize>(&self, start: usize, out: &mut [T]) {
        let (bits, rows) =
            (ROW_BYTES / 2, &self.indices().as_chunks::<ROW_BYTES>().0[start / 16..]);
        let (mask, lowest_bits) =
            ((1 << bits) - 1, (0..16).fold(0, |all, n| all | 1 << (n * bits)));
        let palette: [T; 16] = std::array::from_fn(|entry| self.value(entry));
        for (cells, row) in out.as_chunks_mut::<16>().0.iter_mut().zip(rows) {
            let mut bytes = [0; 8];
            bytes[..ROW_BYTES].copy_from_slice(row);
            let row = u64::from_le_bytes(bytes);
            if row == (row & mask) * lowest_bits {
                *cells = [palette[(row & mask) as usize]; 16];
            } else {
                for n in 0..16 {
                    cells[n] = palette[(row >> (n * bits) & mask) as usize];
                }
            }
        }
    }
}

/// Indices of one or two bits, at twice the width.
fn widen(indices: &[u8], bits: u8) -> Vec<u8> {
    let spread = |&byte: &u8| {
        let nibbles = (u16::from(byte) | u16::from(byte) << 4) & 0x0f0f;
        let pairs = (nibbles | nibbles << 2) & 0x3333;
        (if bits == 2 { pairs } else { (pairs | pairs << 1) & 0x5555 }).to_le_bytes()
    };
    Vec::from_iter(indices.iter().map(spread)).into_flattened()
}

/// Each value's place in a short palette, found by comparing the whole row with one entry at a time.
#[inline]
fn find_all<T: Cell>(row: &[T; 16], palette: &[T]) -> Option<[u8; 16]> {
    if palette.len() > 16 {
        return None;
    }
    let mut numbers = [0_u16; 16];
    for (number, known) in (1..).zip(palette) {
        for (found, value) in numbers.iter_mut().zip(row) {
            *found |= u16::from(value.to_u16() == known.to_u16()).wrapping_neg() & number;
        }
    }
    numbers.iter().fold(true, |all, &it| all & (it != 0)).then(|| numbers.map(|it| (it - 1) as u8))
}

/// Halves the width of the indices, until so many fit in a byte.
fn pack_indices<const PER_BYTE: usize>(wide: &[u8; BLOCK_NODES]) -> Vec<u8> {
    let halve = |indices: &[u8], bits: usize| {
        let pairs = indices.as_chunks::<2>().0.iter().map(|&pair| u16::from_le_bytes(pair));
        Vec::from_iter(pairs.map(|pair| (pair | pair >> (8 - bits)) as u8))
    };
    let (mut bits, mut packed) = (8 / PER_BYTE, halve(wide, 8 / PER_BYTE));
    while bits < 4 {
        bits *= 2;
        packed = halve(&packed, bits);
    }
    packed
}

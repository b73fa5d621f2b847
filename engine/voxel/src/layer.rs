//! One of a block's arrays, in the smallest of three forms that suits its use.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use bytemuck::Pod;

use crate::{BLOCK_NODES, ContentId, Light, LocalPos};

/// What a [`Layer`] holds for each node.
pub trait Cell: Pod + Eq + Send + Sync {
    fn to_u16(self) -> u16;
    /// Drops the bits that do not fit.
    fn from_u16(value: u16) -> Self;
}

impl Cell for u8 {
    fn to_u16(self) -> u16 {
        self.into()
    }
    fn from_u16(value: u16) -> Self {
        value as u8
    }
}

impl Cell for Light {
    fn to_u16(self) -> u16 {
        self.0.into()
    }
    fn from_u16(value: u16) -> Self {
        Self(value as u8)
    }
}

impl Cell for ContentId {
    fn to_u16(self) -> u16 {
        self.0
    }
    fn from_u16(value: u16) -> Self {
        Self(value)
    }
}

/// A value for each node of a block, indexed by [`LocalPos::index`] and aligned for SIMD.
#[derive(Clone, Debug, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Cells<T>(pub [T; BLOCK_NODES]);

impl<T: Cell> Cells<T> {
    pub fn filled(value: T) -> Self {
        Self([value; BLOCK_NODES])
    }
}

impl<T: Cell> Default for Cells<T> {
    fn default() -> Self {
        Self::filled(T::zeroed())
    }
}

impl<T> Deref for Cells<T> {
    type Target = [T; BLOCK_NODES];
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Cells<T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A copy-on-write array. Cloning is a reference count; writing unpacks it.
#[derive(Clone, Debug)]
pub struct Layer<T>(pub(crate) Form<T>);

#[derive(Clone, Debug)]
pub(crate) enum Form<T> {
    Uniform(T),
    Packed(Arc<Packed<T>>),
    Dense(Arc<Cells<T>>),
}

/// Indices of 1, 2, 4 or 8 bits into a palette, the first node in the lowest bits.
#[derive(Debug)]
pub(crate) struct Packed<T> {
    pub(crate) palette: Box<[T]>,
    pub(crate) indices: Box<[u8]>,
    pub(crate) bits: usize,
}

impl<T: Cell> Layer<T> {
    pub const fn uniform(value: T) -> Self {
        Self(Form::Uniform(value))
    }

    /// A layer that is about to be edited again.
    pub fn unpacked(cells: &Cells<T>) -> Self {
        Self(Form::Dense(Arc::new(cells.clone())))
    }

    /// The smallest form of `cells`. Equal cells always give the same form.
    pub fn packed(cells: &Cells<T>) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(&cells.0);
        if bytes[size_of::<T>()..] == bytes[..bytes.len() - size_of::<T>()] {
            return Self::uniform(cells[0]);
        }
        match Packed::from_cells(cells) {
            Some(packed) => Self(Form::Packed(Arc::new(packed))),
            None => Self::unpacked(cells),
        }
    }

    #[inline]
    pub fn get(&self, at: LocalPos) -> T {
        match &self.0 {
            Form::Uniform(value) => *value,
            Form::Packed(packed) => packed.get(at.index()),
            Form::Dense(cells) => cells[at.index()],
        }
    }

    pub fn set(&mut self, at: LocalPos, value: T) {
        if self.get(at) != value {
            self.cells_mut()[at.index()] = value;
        }
    }

    /// The one value of a uniform layer. An unpacked layer answers `None` whatever it holds.
    #[inline]
    pub fn as_uniform(&self) -> Option<T> {
        match self.0 {
            Form::Uniform(value) => Some(value),
            _ => None,
        }
    }

    /// Every value that occurs, with repeats if the layer is unpacked.
    pub fn values(&self) -> &[T] {
        match &self.0 {
            Form::Uniform(value) => std::slice::from_ref(value),
            Form::Packed(packed) => &packed.palette,
            Form::Dense(cells) => &cells.0,
        }
    }

    pub fn unpack_into(&self, out: &mut Cells<T>) {
        self.read_run(0, &mut out.0);
    }

    /// Reads the nodes from index `start` on. The start and the length are multiples of 16.
    #[inline]
    pub fn read_run(&self, start: usize, out: &mut [T]) {
        debug_assert!(start.is_multiple_of(16) && out.len().is_multiple_of(16));
        match &self.0 {
            Form::Uniform(value) => out.fill(*value),
            Form::Packed(packed) => packed.read_run(start, out),
            Form::Dense(cells) => out.copy_from_slice(&cells[start..start + out.len()]),
        }
    }

    /// The whole array, unpacked into `scratch` only if it has to be.
    pub fn cells<'a>(&'a self, scratch: &'a mut Cells<T>) -> &'a Cells<T> {
        if let Form::Dense(cells) = &self.0 {
            return cells;
        }
        self.unpack_into(scratch);
        scratch
    }

    /// Unpacks the layer, and copies it if a snapshot shares it.
    pub fn cells_mut(&mut self) -> &mut Cells<T> {
        if !matches!(self.0, Form::Dense(_)) {
            let mut cells = Arc::<Cells<T>>::default();
            self.unpack_into(Arc::make_mut(&mut cells));
            self.0 = Form::Dense(cells);
        }
        let Form::Dense(cells) = &mut self.0 else { unreachable!("unpacked above") };
        Arc::make_mut(cells)
    }

    /// Brings an edited layer back to its resting form.
    pub fn pack(&mut self) {
        if let Form::Dense(cells) = &self.0 {
            *self = Self::packed(cells);
        }
    }

    pub(crate) fn is_unpacked(&self) -> bool {
        matches!(self.0, Form::Dense(_))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Form::Uniform(_) => 0,
            Form::Packed(packed) => {
                size_of::<Packed<T>>() + size_of_val(&*packed.palette) + packed.indices.len()
            }
            Form::Dense(_) => size_of::<Cells<T>>(),
        }
    }

    /// Whether the two are known to be equal without looking at any node.
    pub(crate) fn shares(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Form::Uniform(a), Form::Uniform(b)) => a == b,
            (Form::Packed(a), Form::Packed(b)) => Arc::ptr_eq(a, b),
            (Form::Dense(a), Form::Dense(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl<T: Cell> PartialEq for Layer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.shares(other)
            || self.cells(&mut Cells::default()) == other.cells(&mut Cells::default())
    }
}

impl<T: Cell> Packed<T> {
    /// Past this many values, indices would be no smaller than the cells.
    pub(crate) const PALETTE_LEN_MAX: usize = if size_of::<T>() == 1 { 16 } else { 256 };

    pub(crate) fn bits_for(palette_len: usize) -> usize {
        (palette_len.next_power_of_two().ilog2() as usize).next_power_of_two()
    }

    fn from_cells(cells: &Cells<T>) -> Option<Self> {
        let mut palette = vec![cells[0]];
        // The palette index last seen for each low byte, which is nearly always the right one.
        let mut guesses = [0_u8; 256];
        let mut wide = [0_u8; BLOCK_NODES];
        let mut index_of = |value: T| {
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
        for (row, indices) in cells.as_chunks::<16>().0.iter().zip(wide.as_chunks_mut::<16>().0) {
            if row.iter().fold(true, |same, &value| same & (value == row[0])) {
                *indices = [index_of(row[0])?; 16];
            } else {
                for (index, &value) in indices.iter_mut().zip(row) {
                    *index = index_of(value)?;
                }
            }
        }
        let bits = Self::bits_for(palette.len());
        let indices = match bits {
            1 => squeeze::<8>(&wide),
            2 => squeeze::<4>(&wide),
            4 => squeeze::<2>(&wide),
            _ => wide.into(),
        };
        Some(Self { palette: palette.into(), indices, bits })
    }

    /// An index past the palette, which only a forged block has, reads as zero.
    #[inline]
    fn get(&self, index: usize) -> T {
        let bit = index * self.bits;
        let entry = usize::from(self.indices[bit / 8]) >> (bit % 8) & ((1 << self.bits) - 1);
        self.palette.get(entry).copied().unwrap_or(T::zeroed())
    }

    fn read_run(&self, start: usize, out: &mut [T]) {
        match self.bits {
            1 => self.spread::<8>(start, out),
            2 => self.spread::<4>(start, out),
            4 => self.spread::<2>(start, out),
            _ => self.spread::<1>(start, out),
        }
    }

    #[inline]
    fn spread<const PER_BYTE: usize>(&self, start: usize, out: &mut [T]) {
        let bits = 8 / PER_BYTE;
        let bytes = &self.indices[start / PER_BYTE..];
        for (cells, &byte) in out.as_chunks_mut::<PER_BYTE>().0.iter_mut().zip(bytes) {
            *cells = std::array::from_fn(|n| {
                let entry = usize::from(byte) >> (n * bits) & ((1 << bits) - 1);
                self.palette.get(entry).copied().unwrap_or(T::zeroed())
            });
        }
    }
}

fn squeeze<const PER_BYTE: usize>(wide: &[u8; BLOCK_NODES]) -> Box<[u8]> {
    let bits = 8 / PER_BYTE;
    let byte =
        |group: &[u8; PER_BYTE]| (0..PER_BYTE).fold(0, |byte, n| byte | group[n] << (n * bits));
    wide.as_chunks::<PER_BYTE>().0.iter().map(byte).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_like_a_plain_array() {
        for (seed, kinds) in [1, 2, 3, 4, 5, 16, 17, 256, 257, 3000].into_iter().enumerate() {
            let mut rng = fastrand::Rng::with_seed(seed as u64);
            let mut plain = Cells(std::array::from_fn(|_| ContentId(rng.u16(0..kinds) * 16)));
            let mut layer = Layer::packed(&plain);
            let snapshot = (layer.clone(), plain.clone());
            for _ in 0..20 {
                let (at, value) = (LocalPos::from(rng.u16(..)), ContentId(rng.u16(..)));
                layer.set(at, value);
                plain[at.index()] = value;
            }
            layer.pack();
            for (layer, plain) in [(layer, plain), snapshot] {
                assert!(LocalPos::all().all(|at| layer.get(at) == plain[at.index()]), "{kinds}");
                assert_eq!(layer.cells(&mut Cells::default()), &plain, "{kinds} kinds");
            }
        }
    }

    #[test]
    fn packing_shrinks_a_layer() {
        let mut layer = Layer::uniform(ContentId(7));
        layer.set(LocalPos::new(1, 2, 3), ContentId(9));
        assert_eq!(layer.heap_bytes(), 8192);
        layer.pack();
        assert!(layer.heap_bytes() < 600);
        layer.set(LocalPos::new(1, 2, 3), ContentId(7));
        layer.pack();
        assert_eq!(layer.as_uniform(), Some(ContentId(7)));
    }
}

//! One of a block's arrays, stored as a single value, as a palette with packed indices, or plain.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use bytemuck::Pod;

use crate::{BLOCK_NODES, ContentId, Light, LocalPos, blocks::packed::Packed, prefetch};

/// What a [`Layer`] holds for each node.
pub trait Cell: Pod + Eq + Send + Sync {
    fn to_u16(self) -> u16;
    /// Converts from `u16`, dropping the bits that do not fit.
    fn from_u16(value: u16) -> Self;
}

impl Cell for u8 {
    #[inline]
    fn to_u16(self) -> u16 {
        self.into()
    }
    #[inline]
    fn from_u16(value: u16) -> Self {
        value as u8
    }
}

impl Cell for Light {
    #[inline]
    fn to_u16(self) -> u16 {
        self.0.into()
    }
    #[inline]
    fn from_u16(value: u16) -> Self {
        Self(value as u8)
    }
}

impl Cell for ContentId {
    #[inline]
    fn to_u16(self) -> u16 {
        self.0
    }
    #[inline]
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

/// A copy-on-write array. Cloning only raises a reference count. Writing unpacks the array, unless it holds few values.
#[derive(Clone, Debug)]
pub struct Layer<T>(pub(crate) Repr<T>);

#[derive(Clone, Debug)]
pub(crate) enum Repr<T> {
    Uniform(T),
    Packed(Packed<T>),
    Dense(Arc<Cells<T>>),
}

impl<T: Cell> Layer<T> {
    pub const fn uniform(value: T) -> Self {
        Self(Repr::Uniform(value))
    }

    /// A layer in the plain representation, for cells that are about to be edited again.
    pub fn unpacked(cells: &Cells<T>) -> Self {
        Self(Repr::Dense(Arc::new(cells.clone())))
    }

    /// A layer in the smallest representation of `cells`. Equal cells always give the same one.
    pub fn packed(cells: &Cells<T>) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(&cells.0);
        if bytes[size_of::<T>()..] == bytes[..bytes.len() - size_of::<T>()] {
            return Self::uniform(cells[0]);
        }
        match Packed::from_cells(cells) {
            Some(packed) => Self(Repr::Packed(packed)),
            None => Self::unpacked(cells),
        }
    }

    #[inline]
    pub fn get(&self, at: LocalPos) -> T {
        match &self.0 {
            Repr::Uniform(value) => *value,
            Repr::Packed(packed) => packed.get(at.index()),
            Repr::Dense(cells) => cells[at.index()],
        }
    }

    /// Keeps the places whose value is wanted. This is faster than asking [`get`](Self::get) for each.
    #[inline]
    pub fn retain_places(&self, places: &mut Vec<LocalPos>, is_wanted: impl Fn(T) -> bool) {
        match &self.0 {
            Repr::Packed(packed) if packed.palette().len() <= 64 => {
                let wanted = packed.palette().iter().rev();
                let wanted =
                    wanted.fold(0_u64, |bits, &value| bits << 1 | u64::from(is_wanted(value)));
                if wanted == 0 {
                    return places.clear();
                }
                // Without a branch, so that a wrong guess does not hold up the next cache miss.
                let mut kept = 0;
                for index in 0..places.len() {
                    places[kept] = places[index];
                    kept += (wanted >> (packed.entry(places[index].index()) % 64) & 1) as usize;
                }
                places.truncate(kept);
            }
            _ => places.retain(|&at| is_wanted(self.get(at))),
        }
    }

    #[inline]
    pub fn set(&mut self, at: LocalPos, value: T) {
        if self.get(at) == value {
            return;
        }
        if let Repr::Uniform(old) = self.0 {
            self.0 = Repr::Packed(Packed::new(&[old, value], &[0; BLOCK_NODES / 8]));
        }
        if let Repr::Packed(packed) = &mut self.0
            && packed.try_set(at.index(), value)
        {
            return;
        }
        self.cells_mut()[at.index()] = value;
    }

    /// Starts fetching what [`get`](Self::get) will read for these places.
    #[inline]
    pub fn prefetch(&self, places: impl Iterator<Item = LocalPos>) {
        match &self.0 {
            Repr::Uniform(_) => {}
            Repr::Packed(packed) => packed.prefetch(places.map(LocalPos::index)),
            Repr::Dense(cells) => places.for_each(|at| prefetch(&cells[at.index()])),
        }
    }

    /// The one value of a uniform layer. An unpacked layer returns `None` whatever it holds.
    #[inline]
    pub fn as_uniform(&self) -> Option<T> {
        match self.0 {
            Repr::Uniform(value) => Some(value),
            _ => None,
        }
    }

    /// Every value that occurs. An edited layer may repeat some, and list some that no longer occur.
    pub fn values(&self) -> &[T] {
        match &self.0 {
            Repr::Uniform(value) => std::slice::from_ref(value),
            Repr::Packed(packed) => packed.palette(),
            Repr::Dense(cells) => &cells.0,
        }
    }

    fn unpack_into(&self, out: &mut Cells<T>) {
        self.read_run(0, &mut out.0);
    }

    /// Reads the nodes from index `start` on. The start and the length are multiples of 16.
    #[inline]
    pub fn read_run(&self, start: usize, out: &mut [T]) {
        debug_assert!(start.is_multiple_of(16) && out.len().is_multiple_of(16));
        match &self.0 {
            Repr::Uniform(value) => out.fill(*value),
            Repr::Packed(packed) => packed.read_run(start, out),
            Repr::Dense(cells) => out.copy_from_slice(&cells[start..start + out.len()]),
        }
    }

    /// The whole array, unpacked into `scratch` only if it has to be.
    pub fn cells<'a>(&'a self, scratch: &'a mut Cells<T>) -> &'a Cells<T> {
        if let Repr::Dense(cells) = &self.0 {
            return cells;
        }
        self.unpack_into(scratch);
        scratch
    }

    /// Unpacks the layer, and copies it if a snapshot shares it.
    pub fn cells_mut(&mut self) -> &mut Cells<T> {
        if !matches!(self.0, Repr::Dense(_)) {
            let mut cells = Arc::<Cells<T>>::default();
            self.unpack_into(Arc::make_mut(&mut cells));
            self.0 = Repr::Dense(cells);
        }
        let Repr::Dense(cells) = &mut self.0 else { unreachable!("unpacked above") };
        Arc::make_mut(cells)
    }

    /// Compresses an edited layer into its smallest representation.
    pub fn pack(&mut self) {
        match &self.0 {
            Repr::Dense(cells) => *self = Self::packed(cells),
            Repr::Packed(packed) if packed.is_edited() => {
                *self = Self::packed(self.cells(&mut Cells::default()))
            }
            Repr::Packed(_) | Repr::Uniform(_) => {}
        }
    }

    pub(crate) fn is_unpacked(&self) -> bool {
        matches!(self.0, Repr::Dense(_))
    }

    pub(crate) fn may_shrink(&self) -> bool {
        self.is_unpacked() || matches!(&self.0, Repr::Packed(packed) if packed.is_edited())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        match &self.0 {
            Repr::Uniform(_) => 0,
            Repr::Packed(packed) => packed.heap_bytes(),
            Repr::Dense(_) => size_of::<Cells<T>>(),
        }
    }

    /// Whether the two layers are known to be equal without looking at any node.
    pub(crate) fn shares(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Uniform(a), Repr::Uniform(b)) => a == b,
            (Repr::Packed(a), Repr::Packed(b)) => a.shares(b),
            (Repr::Dense(a), Repr::Dense(b)) => Arc::ptr_eq(a, b),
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
                let (at, value) =
                    (LocalPos::from(rng.u16(..)), ContentId(rng.u16(0..kinds + 2) * 16));
                layer.set(at, value);
                plain[at.index()] = value;
            }
            let edited = (layer.clone(), plain.clone());
            layer.pack();
            assert_eq!(layer.values(), Layer::packed(&plain).values());
            for (layer, plain) in [(layer, plain), edited, snapshot] {
                assert!(LocalPos::all().all(|at| layer.get(at) == plain[at.index()]), "{kinds}");
                let (mut places, is_wanted) =
                    (Vec::from_iter(LocalPos::all()), |id: ContentId| id.0.is_multiple_of(48));
                layer.retain_places(&mut places, is_wanted);
                assert!(LocalPos::all().filter(|at| is_wanted(plain[at.index()])).eq(places));
                assert_eq!(layer.cells(&mut Cells::default()), &plain, "{kinds} kinds");
            }
        }
    }

    #[test]
    fn packing_shrinks_a_layer() {
        let mut layer = Layer::uniform(ContentId(7));
        layer.set(LocalPos::new(1, 2, 3), ContentId(9));
        assert!(layer.heap_bytes() < 600);
        (10..24).for_each(|id| layer.set(LocalPos::new(1, 2, 3), ContentId(id)));
        assert!(layer.heap_bytes() < 2200);
        layer.set(LocalPos::new(1, 2, 3), ContentId(8));
        assert_eq!(layer.heap_bytes(), 8192);
        layer.pack();
        assert!(layer.heap_bytes() < 600);
        layer.set(LocalPos::new(1, 2, 3), ContentId(7));
        layer.pack();
        assert_eq!(layer.as_uniform(), Some(ContentId(7)));
    }
}

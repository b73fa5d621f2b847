//! Maps and sets of blocks that keep neighbours together in memory.
//!
//! Blocks are used by the thousand around each player. So only groups of 4x4x4 are hashed, which makes a
//! table small enough to stay in the cache, and a block's place in its group is known without reading it.

use glam::IVec3;
use rustc_hash::FxHashMap;

use crate::{BlockPos, prefetch};

const GROUP_BLOCKS: usize = 64;

/// Names 4x4x4 blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockGroup(BlockPos);

#[derive(Clone, Debug, Default)]
pub struct BlockSet(FxHashMap<BlockGroup, u64>);

#[derive(Debug)]
pub struct BlockMap<T> {
    groups: FxHashMap<BlockGroup, Group<T>>,
    len: usize,
}

#[derive(Debug)]
struct Group<T> {
    /// A bit for each value that is `Some`.
    occupied: u64,
    values: Box<[Option<T>; GROUP_BLOCKS]>,
}

impl BlockGroup {
    /// Also returns the block's index in the group.
    #[inline(always)]
    fn of(pos: BlockPos) -> (Self, usize) {
        let within = pos.0 & 3;
        (Self(BlockPos(pos.0 >> 2)), (within.x | within.z << 2 | within.y << 4) as usize)
    }

    #[inline]
    fn block(self, index: usize) -> BlockPos {
        let index = index as i32;
        BlockPos((self.0.0 << 2) + IVec3::new(index & 3, index >> 4, index >> 2 & 3))
    }

    fn blocks(self, mut bits: u64) -> impl Iterator<Item = BlockPos> {
        std::iter::from_fn(move || {
            let index = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            Some(self.block(index))
        })
    }
}

impl BlockSet {
    #[inline]
    pub fn contains(&self, pos: BlockPos) -> bool {
        let (group, index) = BlockGroup::of(pos);
        self.0.get(&group).is_some_and(|bits| bits >> index & 1 == 1)
    }

    /// Returns whether the block is new.
    #[inline]
    pub fn insert(&mut self, pos: BlockPos) -> bool {
        let (group, index) = BlockGroup::of(pos);
        let bits = self.0.entry(group).or_default();
        std::mem::replace(bits, *bits | 1 << index) >> index & 1 == 0
    }

    /// Returns whether the block was there.
    pub fn remove(&mut self, pos: BlockPos) -> bool {
        let (group, index) = BlockGroup::of(pos);
        let Some(bits) = self.0.get_mut(&group) else { return false };
        let before = std::mem::replace(bits, *bits & !(1 << index));
        if *bits == 0 {
            self.0.remove(&group);
        }
        before >> index & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Group by group, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = BlockPos> {
        self.0.iter().flat_map(|(group, &bits)| group.blocks(bits))
    }
}

impl FromIterator<BlockPos> for BlockSet {
    fn from_iter<I: IntoIterator<Item = BlockPos>>(blocks: I) -> Self {
        let mut set = Self::default();
        for pos in blocks {
            set.insert(pos);
        }
        set
    }
}

impl<T> Default for BlockMap<T> {
    fn default() -> Self {
        Self { groups: FxHashMap::default(), len: 0 }
    }
}

impl<T> BlockMap<T> {
    #[inline]
    pub fn get(&self, pos: BlockPos) -> Option<&T> {
        let (group, index) = BlockGroup::of(pos);
        self.groups.get(&group)?.values[index].as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, pos: BlockPos) -> Option<&mut T> {
        let (group, index) = BlockGroup::of(pos);
        self.groups.get_mut(&group)?.values[index].as_mut()
    }

    /// Faster than [`get`](Self::get), since it does not fetch the value.
    #[inline]
    pub fn contains(&self, pos: BlockPos) -> bool {
        let (group, index) = BlockGroup::of(pos);
        self.groups.get(&group).is_some_and(|group| group.occupied >> index & 1 == 1)
    }

    /// Starts fetching the block's value into the cache.
    #[inline]
    pub fn prefetch(&self, pos: BlockPos) {
        let (group, index) = BlockGroup::of(pos);
        if let Some(group) = self.groups.get(&group) {
            prefetch(&group.values[index]);
        }
    }

    /// Returns the value that was there.
    pub fn insert(&mut self, pos: BlockPos, value: T) -> Option<T> {
        self.occupy(pos).replace(value)
    }

    #[inline]
    pub fn get_or_insert_default(&mut self, pos: BlockPos) -> &mut T
    where
        T: Default,
    {
        self.occupy(pos).get_or_insert_default()
    }

    pub fn remove(&mut self, pos: BlockPos) -> Option<T> {
        let (key, index) = BlockGroup::of(pos);
        let group = self.groups.get_mut(&key)?;
        let value = group.values[index].take()?;
        group.occupied &= !(1 << index);
        if group.occupied == 0 {
            self.groups.remove(&key);
        }
        self.len -= 1;
        Some(value)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The memory of the table itself, in which a lone block takes as much as a whole group.
    pub fn table_bytes(&self) -> usize {
        self.groups.len() * size_of::<[Option<T>; GROUP_BLOCKS]>()
    }

    /// This and the other iterators go group by group, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (BlockPos, &T)> {
        self.groups
            .iter()
            .flat_map(|(key, group)| key.blocks(group.occupied).zip(group.values.iter().flatten()))
    }

    pub fn keys(&self) -> impl Iterator<Item = BlockPos> {
        self.groups.iter().flat_map(|(key, group)| key.blocks(group.occupied))
    }

    /// With [`iter_mut_in`](Self::iter_mut_in), for going through a large map a piece at a time.
    pub fn groups(&self) -> impl Iterator<Item = BlockGroup> {
        self.groups.keys().copied()
    }

    pub fn iter_mut_in(&mut self, key: BlockGroup) -> impl Iterator<Item = (BlockPos, &mut T)> {
        let group = self.groups.get_mut(&key).into_iter();
        group.flat_map(move |group| {
            key.blocks(group.occupied).zip(group.values.iter_mut().flatten())
        })
    }

    pub fn retain(&mut self, mut keeps: impl FnMut(BlockPos, &mut T) -> bool) {
        self.groups.retain(|key, group| {
            for (index, value) in group.values.iter_mut().enumerate() {
                if value.take_if(|value| !keeps(key.block(index), value)).is_some() {
                    group.occupied &= !(1 << index);
                    self.len -= 1;
                }
            }
            group.occupied != 0
        });
    }

    /// The caller must leave a value there.
    #[inline]
    fn occupy(&mut self, pos: BlockPos) -> &mut Option<T> {
        let (key, index) = BlockGroup::of(pos);
        let empty = || Group { occupied: 0, values: Box::new([const { None }; GROUP_BLOCKS]) };
        let group = self.groups.entry(key).or_insert_with(empty);
        self.len += usize::from(group.occupied >> index & 1 == 0);
        group.occupied |= 1 << index;
        &mut group.values[index]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn maps_and_sets_hold_what_a_plain_map_does() {
        for seed in 0..20 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut map, mut set, mut plain) =
                (BlockMap::default(), BlockSet::default(), BTreeMap::new());
            for value in 0..2000 {
                let key = [(); 3].map(|()| rng.i32(-5..3));
                let pos = BlockPos(key.into());
                assert_eq!((map.get(pos), map.contains(pos)), (plain.get(&key), set.contains(pos)));
                if rng.bool() {
                    assert_eq!(set.insert(pos), !plain.contains_key(&key));
                    assert_eq!(map.insert(pos, value), plain.insert(key, value));
                } else {
                    assert_eq!(set.remove(pos), plain.contains_key(&key));
                    assert_eq!(map.remove(pos), plain.remove(&key));
                }
            }
            assert_eq!(set.iter().filter(|&pos| map.contains(pos)).count(), plain.len());
            map.retain(|pos, value| *value % 3 == 0 && pos.0.y > -4);
            plain.retain(|key, value| *value % 3 == 0 && key[1] > -4);
            assert_eq!(
                BTreeMap::from_iter(map.iter().map(|(pos, &value)| (pos.0.into(), value))),
                plain
            );
            assert_eq!((map.len(), map.keys().count()), (plain.len(), plain.len()));
            map.retain(|_, _| false);
            assert_eq!(map.table_bytes(), 0);
        }
    }
}

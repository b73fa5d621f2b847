//! A game's table of keys and values, of which a save point writes only what has changed.

use std::{collections::BTreeMap, hash::BuildHasher, ops::Bound, sync::Arc};

use rustc_hash::FxBuildHasher;

/// A change copies one shard from the save point in flight, and a save point compares only those that differ.
const SHARDS: usize = 256;

type Shard = BTreeMap<Arc<[u8]>, Arc<[u8]>>;

/// Values by key, both as bytes, which are saved with the world. Unlike [`World::storage`](crate::World::storage),
/// it may grow large. A clone shares all that neither side changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    /// Only shards that hold something, so that equal tables are equal.
    shards: BTreeMap<u8, Arc<Shard>>,
}

fn shard_of(key: &[u8]) -> u8 {
    (FxBuildHasher.hash_one(key) % SHARDS as u64) as u8
}

impl Rows {
    pub fn get(&self, key: &[u8]) -> Option<&[u8]> {
        self.shards.get(&shard_of(key))?.get(key).map(|value| &**value)
    }

    /// `None` removes the row.
    pub fn set(&mut self, key: &[u8], value: Option<&[u8]>) {
        if self.get(key) == value {
            return;
        }
        let shard = Arc::make_mut(self.shards.entry(shard_of(key)).or_default());
        match value {
            Some(value) => shard.insert(key.into(), value.into()),
            None => shard.remove(key),
        };
        if shard.is_empty() {
            self.shards.remove(&shard_of(key));
        }
    }

    /// The rows whose key begins so, in no particular order.
    pub fn with_prefix<'a>(
        &'a self,
        prefix: &'a [u8],
    ) -> impl Iterator<Item = (&'a [u8], &'a [u8])> {
        self.shards.values().flat_map(move |shard| {
            let rows = shard.range::<[u8], _>((Bound::Included(prefix), Bound::Unbounded));
            rows.map(|(key, value)| (&**key, &**value))
                .take_while(move |(key, _)| key.starts_with(prefix))
        })
    }

    /// The keys of the rows that `other` lacks, or has with another value.
    pub fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Arc<[u8]>> {
        self.shards.iter().flat_map(|(number, shard)| {
            let theirs = other.shards.get(number);
            let rows =
                shard.iter().take_while(move |_| !theirs.is_some_and(|it| Arc::ptr_eq(it, shard)));
            rows.filter(move |&(key, value)| theirs.and_then(|it| it.get(key)) != Some(value))
                .map(|(key, _)| key)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clone_stays_as_it_was_and_tells_what_has_changed() {
        let mut rows = Rows::default();
        for number in 0..2000 {
            rows.set(format!("a/{number}").as_bytes(), Some(b"old"));
        }
        let before = rows.clone();
        rows.set(b"a/7", Some(b"new"));
        rows.set(b"a/8", None);
        rows.set(b"b", Some(b""));
        let keys = |one: &Rows, other: &Rows| {
            let mut keys = Vec::from_iter(one.beyond(other).map(|key| key.to_vec()));
            keys.sort();
            keys
        };
        assert_eq!(keys(&rows, &before), [&b"a/7"[..], b"b"]);
        assert_eq!(keys(&before, &rows), [b"a/7", b"a/8"]);
        assert_eq!(
            (before.get(b"a/7"), rows.with_prefix(b"a/").count()),
            (Some(&b"old"[..]), 1999)
        );
        rows.set(b"a/7", Some(b"old"));
        rows.set(b"a/8", Some(b"old"));
        rows.set(b"b", None);
        assert_eq!(rows, before);
    }
}

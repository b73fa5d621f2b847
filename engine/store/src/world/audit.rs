//! The audit log. It is written in pages, one with each save point, and dropped oldest first.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
};

use loam_formats::frozen;
use loam_protocol::PlayerName;
use loam_sim::{Alteration, AuditEntry, BlockSite, Cause, DimensionId, stored::v1};
use loam_voxel::Region;
use rocksdb::{Direction, WriteBatch};

use crate::{
    Record, Store, StoreError,
    encoding::{
        key::{self, ACTOR_TAG, PAGE_TAG},
        value::{decode_value, encode_value, first_version},
    },
};

/// One call of `trim_audit` deletes about this many rows at most. The rest wait for the next call.
const TRIMMED_ROWS_MAX: usize = 100_000;

/// Selects entries of the audit log.
#[derive(Clone, Debug)]
pub struct AuditFilter {
    pub scope: AuditScope,
    /// The earliest time, in seconds since 1970.
    pub since_s: u64,
    /// Only entries with a lower serial match.
    pub before: u64,
}

#[derive(Clone, Debug)]
pub enum AuditScope {
    Player(PlayerName),
    Rollback(u32),
    /// The entries in an area: everybody's, or one player's. This costs a lookup for each block.
    Area(DimensionId, Region, Option<PlayerName>),
}

/// The index of one page: the rows that it consists of, so that they can be deleted.
pub(crate) struct PageIndex {
    /// The time of the page's last entry.
    pub(crate) time_s: u64,
    /// The size of the whole log in bytes, before and after this page was written.
    pub(crate) start: u64,
    pub(crate) end: u64,
    pub(crate) blocks: Vec<BlockSite>,
    pub(crate) actors: Vec<String>,
}

/// The blocks in which one actor, a player or a rollback, has entries in one page.
pub(crate) struct ActorIndex {
    pub(crate) time_s: u64,
    pub(crate) blocks: Vec<BlockSite>,
}

frozen! {
    struct PageIndexV1 = PageIndex { time_s: u64, start: u64, end: u64, blocks: Vec<v1::BlockSite>, actors: Vec<String> }
    struct ActorIndexV1 = ActorIndex { time_s: u64, blocks: Vec<v1::BlockSite> }
}

first_version!(PageIndex as PageIndexV1, ActorIndex as ActorIndexV1);

impl AuditFilter {
    pub fn matches(&self, entry: &AuditEntry) -> bool {
        let is_by = |name| matches!(&entry.cause, Cause::Player(actor) if actor == name);
        let is_in_scope = match &self.scope {
            AuditScope::Player(name) => is_by(name),
            AuditScope::Rollback(number) => entry.cause == Cause::Rollback(*number),
            AuditScope::Area(dimension, area, name) => {
                entry.dimension == *dimension
                    && area.contains(entry.pos)
                    && name.as_ref().is_none_or(is_by)
            }
        };
        is_in_scope && entry.time_s >= self.since_s && entry.serial < self.before
    }
}

impl AuditScope {
    /// The actor whose index to search, or `Err` with the blocks to search if the scope is an area.
    fn actor(&self) -> Result<String, impl Iterator<Item = BlockSite> + use<>> {
        match self {
            Self::Player(name) => Ok(name.identity()),
            // No player's name contains `#`.
            Self::Rollback(number) => Ok(format!("#{number}")),
            &Self::Area(dimension, area, _) => {
                Err(area.blocks().map(move |pos| dimension.site(pos)))
            }
        }
    }
}

fn actor_of(entry: &AuditEntry) -> Option<String> {
    match &entry.cause {
        Cause::Player(name) => AuditScope::Player(name.clone()).actor().ok(),
        Cause::Rollback(number) => AuditScope::Rollback(*number).actor().ok(),
        _ => None,
    }
}

impl Store {
    /// The newest `count` matching entries, newest first, without those that only record what a
    /// rollback has undone.
    pub fn history(
        &self,
        filter: &AuditFilter,
        count: usize,
    ) -> Result<Vec<AuditEntry>, StoreError> {
        let is_shown = |entry: &AuditEntry| {
            filter.matches(entry) && !matches!(entry.alteration, Alteration::Undid(_))
        };
        let keep_newest = |found: &mut Vec<AuditEntry>, more: Vec<AuditEntry>| {
            found.extend(more.into_iter().filter(is_shown));
            found.sort_unstable_by_key(|entry| Reverse(entry.serial));
            found.truncate(count);
        };
        let mut found = Vec::new();
        match filter.scope.actor() {
            Ok(actor) => {
                self.newest_first(&key::named(ACTOR_TAG, &actor), |page, index: ActorIndex| {
                    for pos in index.blocks {
                        let key = key::paged(&key::audit(pos), page);
                        let audit_entries = self.read(&key)?;
                        keep_newest(&mut found, audit_entries.unwrap_or_default());
                    }
                    Ok(found.len() < count && index.time_s >= filter.since_s)
                })?
            }
            Err(area) => {
                for pos in area {
                    self.newest_first(&key::audit(pos), |page, audit_entries| {
                        keep_newest(&mut found, audit_entries);
                        Ok(found.len() < count
                            || found.last().is_some_and(|entry| entry.serial < page))
                    })?;
                }
            }
        }
        Ok(found)
    }

    /// The blocks that may have a matching entry, each column from the bottom up.
    pub fn audited_blocks(&self, filter: &AuditFilter) -> Result<Vec<BlockSite>, StoreError> {
        let mut keys = BTreeSet::new();
        match filter.scope.actor() {
            Ok(actor) => {
                self.newest_first(&key::named(ACTOR_TAG, &actor), |_, index: ActorIndex| {
                    let is_recent = index.time_s >= filter.since_s;
                    keys.extend(index.blocks.into_iter().filter(|_| is_recent).map(key::block));
                    Ok(is_recent)
                })?
            }
            Err(area) => keys.extend(area.map(key::block)),
        }
        Ok(keys.iter().filter_map(|key| key::block_in(key)).collect())
    }

    /// Everybody's entries in a block since a time, newest first. `None` if there are over
    /// `count_max`.
    pub fn audit_entries_in(
        &self,
        pos: BlockSite,
        since_s: u64,
        count_max: usize,
    ) -> Result<Option<Vec<AuditEntry>>, StoreError> {
        let mut found = Vec::new();
        self.newest_first(&key::audit(pos), |_, audit_entries: Vec<AuditEntry>| {
            let is_recent = audit_entries.first().is_none_or(|entry| entry.time_s >= since_s);
            found.extend(audit_entries.into_iter().rev().filter(|entry| entry.time_s >= since_s));
            Ok(is_recent && found.len() <= count_max)
        })?;
        Ok((found.len() <= count_max).then_some(found))
    }

    /// Drops the pages from before a time, and more while the log is larger than `bytes_max`.
    pub fn trim_audit(&self, before_s: u64, bytes_max: u64) -> Result<(), StoreError> {
        let (end, mut batch) = (self.audit_end(u64::MAX), WriteBatch::default());
        self.database.scan(&[PAGE_TAG], &[PAGE_TAG], Direction::Forward, |key, value| {
            // A damaged page is deleted too, so that it does not hold up later ones.
            if let Ok(page) = decode_value::<PageIndex>(key, value) {
                if page.time_s >= before_s && end.saturating_sub(page.start) <= bytes_max {
                    return ControlFlow::Break(());
                }
                let number = key::page_in(key);
                for pos in page.blocks {
                    batch.delete(key::paged(&key::audit(pos), number));
                }
                for actor in page.actors {
                    batch.delete(key::paged(&key::named(ACTOR_TAG, &actor), number));
                }
            }
            batch.delete(key);
            if batch.len() < TRIMMED_ROWS_MAX {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if batch.is_empty() { Ok(()) } else { self.database.write(batch) }
    }

    /// Adds a save point's entries to `batch` as one page. A retried save point begins with the
    /// same entry, and so replaces its own page.
    pub(crate) fn add_page(&self, batch: &mut WriteBatch, audit_entries: &[&AuditEntry]) {
        let (Some(first), Some(last)) = (audit_entries.first(), audit_entries.last()) else {
            return;
        };
        let (mut by_block, mut by_actor) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for run in audit_entries.chunk_by(|a, b| a.site() == b.site() && a.cause == b.cause) {
            let key = key::audit(run[0].site());
            by_block.entry(key).or_default().extend(run.iter().copied().cloned());
            if let Some(actor) = actor_of(run[0]) {
                by_actor.entry(actor).or_insert_with(BTreeSet::new).insert(key);
            }
        }
        let blocks = |keys: &mut dyn Iterator<Item = &[u8; 11]>| {
            keys.filter_map(|key| key::block_in(key)).collect()
        };
        let (number, time_s, bytes_before) = (first.serial, last.time_s, batch.size_in_bytes());
        for (prefix, audit_entries) in &by_block {
            let key = key::paged(prefix, number);
            batch.put(&key, encode_value(&key, audit_entries));
        }
        for (actor, keys) in &by_actor {
            let key = key::paged(&key::named(ACTOR_TAG, actor), number);
            batch.put(
                &key,
                encode_value(&key, &ActorIndex { time_s, blocks: blocks(&mut keys.iter()) }),
            );
        }
        let (key, start) = (key::paged(&[PAGE_TAG], number), self.audit_end(number));
        let (blocks, actors) = (blocks(&mut by_block.keys()), by_actor.into_keys().collect());
        let mut page = PageIndex { time_s, start, end: start, blocks, actors };
        let own_bytes = key.len() + encode_value(&key, &page).len();
        page.end += (batch.size_in_bytes() - bytes_before + own_bytes) as u64;
        batch.put(&key, encode_value(&key, &page));
    }

    /// How many bytes of log were written before that page. A read error gives 0, since it must not
    /// make a save point fail.
    fn audit_end(&self, page: u64) -> u64 {
        let (mut end, from) = (0, key::paged(&[PAGE_TAG], page));
        _ = self.database.scan(&[PAGE_TAG], &from, Direction::Reverse, |key, value| {
            match decode_value::<PageIndex>(key, value).ok().filter(|_| key != from) {
                Some(page) => {
                    end = page.end;
                    ControlFlow::Break(())
                }
                None => ControlFlow::Continue(()),
            }
        });
        end
    }

    /// Visits the pages under a prefix, newest first, until `visit` returns `false`. `visit` may
    /// read the store.
    fn newest_first<T: Record>(
        &self,
        prefix: &[u8],
        mut visit: impl FnMut(u64, T) -> Result<bool, StoreError>,
    ) -> Result<(), StoreError> {
        let mut next = Some(u64::MAX);
        while let Some(page) = next {
            let (mut row, from) = (None, key::paged(prefix, page));
            self.database.scan(prefix, &from, Direction::Reverse, |key, value| {
                let read = decode_value(key, value).map_err(|damage| self.damaged(key, damage));
                row = Some(read.map(|it| (key::page_in(key), it)));
                ControlFlow::Break(())
            })?;
            let Some((page, body)) = row.transpose()? else { break };
            next = if visit(page, body)? { page.checked_sub(1) } else { None };
        }
        Ok(())
    }
}

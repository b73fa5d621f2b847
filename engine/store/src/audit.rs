//! The audit log. It is written in pages, one with each save point, and dropped oldest first.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
};

use loam_protocol::PlayerName;
use loam_sim::{Alteration, BlockSite, Cause, Deed, DimensionId};
use loam_voxel::Region;
use rocksdb::{Direction, WriteBatch};

use crate::{
    Record, Store, StoreError,
    key::{self, DOER_TAG, PAGE_TAG},
    value::{seal, unseal},
};

/// One trimming deletes about so many rows at most. The rest wait for the next.
const TRIMMED_ROWS_MAX: usize = 100_000;

/// Which deeds are asked for.
#[derive(Clone, Debug)]
pub struct DeedFilter {
    pub scope: Scope,
    /// Since 1970.
    pub since_s: u64,
    /// Only serials below this.
    pub before: u64,
}

#[derive(Clone, Debug)]
pub enum Scope {
    Player(PlayerName),
    Rollback(u32),
    /// Everybody's, or one player's. It costs a look-up for each block.
    Area(DimensionId, Region, Option<PlayerName>),
}

/// What a page consists of, so that it can be deleted.
pub(crate) struct Page {
    /// Of its last deed.
    pub(crate) time_s: u64,
    /// How many bytes had been written before it, and with it.
    pub(crate) start: u64,
    pub(crate) end: u64,
    pub(crate) blocks: Vec<BlockSite>,
    pub(crate) doers: Vec<String>,
}

/// Where a player or a rollback has deeds in one page.
pub(crate) struct Whereabouts {
    pub(crate) time_s: u64,
    pub(crate) blocks: Vec<BlockSite>,
}

impl DeedFilter {
    pub fn matches(&self, deed: &Deed) -> bool {
        let is_by = |name| matches!(&deed.cause, Cause::Player(doer) if doer == name);
        let is_in_scope = match &self.scope {
            Scope::Player(name) => is_by(name),
            Scope::Rollback(number) => deed.cause == Cause::Rollback(*number),
            Scope::Area(dimension, area, name) => {
                deed.dimension == *dimension
                    && area.contains(deed.pos)
                    && name.as_ref().is_none_or(is_by)
            }
        };
        is_in_scope && deed.time_s >= self.since_s && deed.serial < self.before
    }
}

impl Scope {
    /// `Err` with the area's blocks, if those must be searched.
    fn doer(&self) -> Result<String, impl Iterator<Item = BlockSite> + use<>> {
        match self {
            Self::Player(name) => Ok(name.identity()),
            // No player's name has this sign.
            Self::Rollback(number) => Ok(format!("#{number}")),
            &Self::Area(dimension, area, _) => {
                Err(area.blocks().map(move |pos| dimension.site(pos)))
            }
        }
    }
}

fn doer_of(deed: &Deed) -> Option<String> {
    match &deed.cause {
        Cause::Player(name) => Scope::Player(name.clone()).doer().ok(),
        Cause::Rollback(number) => Scope::Rollback(*number).doer().ok(),
        _ => None,
    }
}

impl Store {
    /// The newest `count` deeds that match, newest first, without rollbacks' notes to themselves.
    pub fn history(&self, filter: &DeedFilter, count: usize) -> Result<Vec<Deed>, StoreError> {
        let is_shown =
            |deed: &Deed| filter.matches(deed) && !matches!(deed.alteration, Alteration::Undid(_));
        let keep_newest = |found: &mut Vec<Deed>, more: Vec<Deed>| {
            found.extend(more.into_iter().filter(is_shown));
            found.sort_unstable_by_key(|deed| Reverse(deed.serial));
            found.truncate(count);
        };
        let mut found = Vec::new();
        match filter.scope.doer() {
            Ok(doer) => {
                self.newest_first(&key::named(DOER_TAG, &doer), |page, it: Whereabouts| {
                    for pos in it.blocks {
                        let key = key::paged(&key::deeds(pos), page);
                        let deeds = self.read(&key)?;
                        keep_newest(&mut found, deeds.unwrap_or_default());
                    }
                    Ok(found.len() < count && it.time_s >= filter.since_s)
                })?
            }
            Err(area) => {
                for pos in area {
                    self.newest_first(&key::deeds(pos), |page, deeds| {
                        keep_newest(&mut found, deeds);
                        Ok(found.len() < count || found.last().is_some_and(|it| it.serial < page))
                    })?;
                }
            }
        }
        Ok(found)
    }

    /// The blocks that may have a deed that matches, each column from the bottom up.
    pub fn audited_blocks(&self, filter: &DeedFilter) -> Result<Vec<BlockSite>, StoreError> {
        let mut keys = BTreeSet::new();
        match filter.scope.doer() {
            Ok(doer) => self.newest_first(&key::named(DOER_TAG, &doer), |_, it: Whereabouts| {
                let is_recent = it.time_s >= filter.since_s;
                keys.extend(it.blocks.into_iter().filter(|_| is_recent).map(key::block));
                Ok(is_recent)
            })?,
            Err(area) => keys.extend(area.map(key::block)),
        }
        Ok(keys.iter().filter_map(|key| key::block_in(key)).collect())
    }

    /// Everybody's deeds in a block since a time, newest first. `None` if there are over `count_max`.
    pub fn deeds_in(
        &self,
        pos: BlockSite,
        since_s: u64,
        count_max: usize,
    ) -> Result<Option<Vec<Deed>>, StoreError> {
        let mut found = Vec::new();
        self.newest_first(&key::deeds(pos), |_, deeds: Vec<Deed>| {
            let is_recent = deeds.first().is_none_or(|it| it.time_s >= since_s);
            found.extend(deeds.into_iter().rev().filter(|it| it.time_s >= since_s));
            Ok(is_recent && found.len() <= count_max)
        })?;
        Ok(Some(found).filter(|it| it.len() <= count_max))
    }

    /// Drops the pages from before a time, and more while the log is larger than `bytes_max`.
    pub fn trim_audit(&self, before_s: u64, bytes_max: u64) -> Result<(), StoreError> {
        let (end, mut batch) = (self.audit_end(u64::MAX), WriteBatch::default());
        self.database.scan(&[PAGE_TAG], &[PAGE_TAG], Direction::Forward, |key, value| {
            // A damaged one must not hold up those behind it.
            if let Ok(page) = unseal::<Page>(key, value) {
                if page.time_s >= before_s && end.saturating_sub(page.start) <= bytes_max {
                    return ControlFlow::Break(());
                }
                let number = key::page_in(key);
                for pos in page.blocks {
                    batch.delete(key::paged(&key::deeds(pos), number));
                }
                for doer in page.doers {
                    batch.delete(key::paged(&key::named(DOER_TAG, &doer), number));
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

    /// A save point that is tried again begins with the same deed, and so replaces its own page.
    pub(crate) fn add_page(&self, batch: &mut WriteBatch, deeds: &[&Deed]) {
        let (Some(first), Some(last)) = (deeds.first(), deeds.last()) else { return };
        let (mut by_block, mut by_doer) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for run in deeds.chunk_by(|a, b| a.site() == b.site() && a.cause == b.cause) {
            let key = key::deeds(run[0].site());
            by_block.entry(key).or_default().extend(run.iter().copied().cloned());
            if let Some(doer) = doer_of(run[0]) {
                by_doer.entry(doer).or_insert_with(BTreeSet::new).insert(key);
            }
        }
        let blocks = |keys: &mut dyn Iterator<Item = &[u8; 11]>| {
            keys.filter_map(|key| key::block_in(key)).collect()
        };
        let (number, time_s, bytes_before) = (first.serial, last.time_s, batch.size_in_bytes());
        for (prefix, deeds) in &by_block {
            let key = key::paged(prefix, number);
            batch.put(&key, seal(&key, deeds));
        }
        for (doer, keys) in &by_doer {
            let key = key::paged(&key::named(DOER_TAG, doer), number);
            batch.put(&key, seal(&key, &Whereabouts { time_s, blocks: blocks(&mut keys.iter()) }));
        }
        let (key, start) = (key::paged(&[PAGE_TAG], number), self.audit_end(number));
        let (blocks, doers) = (blocks(&mut by_block.keys()), by_doer.into_keys().collect());
        let mut page = Page { time_s, start, end: start, blocks, doers };
        let own_bytes = key.len() + seal(&key, &page).len();
        page.end += (batch.size_in_bytes() - bytes_before + own_bytes) as u64;
        batch.put(&key, seal(&key, &page));
    }

    /// How many bytes were written before that page. It is no reason for a save point to fail.
    fn audit_end(&self, page: u64) -> u64 {
        let (mut end, from) = (0, key::paged(&[PAGE_TAG], page));
        _ = self.database.scan(
            &[PAGE_TAG],
            &from,
            Direction::Reverse,
            |key, value| match unseal::<Page>(key, value).ok().filter(|_| key != from) {
                Some(page) => {
                    end = page.end;
                    ControlFlow::Break(())
                }
                None => ControlFlow::Continue(()),
            },
        );
        end
    }

    /// Visits the pages under a prefix for as long as `visit` says so. It may read the store.
    fn newest_first<T: Record>(
        &self,
        prefix: &[u8],
        mut visit: impl FnMut(u64, T) -> Result<bool, StoreError>,
    ) -> Result<(), StoreError> {
        let mut next = Some(u64::MAX);
        while let Some(page) = next {
            let (mut row, from) = (None, key::paged(prefix, page));
            self.database.scan(prefix, &from, Direction::Reverse, |key, value| {
                let read = unseal(key, value).map_err(|damage| self.damaged(key, damage));
                row = Some(read.map(|it| (key::page_in(key), it)));
                ControlFlow::Break(())
            })?;
            let Some((page, body)) = row.transpose()? else { break };
            next = if visit(page, body)? { page.checked_sub(1) } else { None };
        }
        Ok(())
    }
}

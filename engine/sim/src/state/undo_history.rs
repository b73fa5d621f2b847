//! What builders' edits have overwritten, so that they can be undone and done again.

use std::{collections::BTreeMap, sync::Arc};

use loam_voxel::Region;

use crate::map::{Cause, DimensionId, Page};

/// Each builder can undo so many edits, and redo as many. Past that their oldest is forgotten.
const UNDO_STEPS_MAX: usize = 32;
/// The memory for all builders of a world together. Past that the oldest edit is forgotten, whoever made it.
const UNDO_BYTES_MAX: usize = 128 << 20;

/// Whoever edits are put down to.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Builder {
    /// A player, by identity.
    Player(String),
    Console,
    /// Apart from the console, whose history a function that runs every tick would soon push out.
    Functions,
}

impl Builder {
    pub(crate) fn of(cause: &Cause) -> Self {
        match cause {
            Cause::Player(name) => Self::Player(name.identity()),
            Cause::Console => Self::Console,
            _ => Self::Functions,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

#[derive(Default)]
pub(crate) struct UndoHistory {
    /// Records by number, and so oldest first.
    records: BTreeMap<u64, Record>,
    last_number: u64,
    bytes: usize,
}

/// What takes one command back.
pub(crate) struct Record {
    builder: Builder,
    pub(crate) dimension: DimensionId,
    direction: Direction,
    /// The pages in the order of the edit, each with the land that it needs.
    pub(crate) pages: Vec<(Region, Arc<Page>)>,
    bytes: usize,
}

impl UndoHistory {
    pub(crate) fn open(
        &mut self,
        builder: Builder,
        dimension: DimensionId,
        direction: Direction,
        is_fresh: bool,
    ) -> u64 {
        let surplus = self.numbers(&builder, direction).rev().skip(UNDO_STEPS_MAX - 1);
        let undone = self.numbers(&builder, Direction::Redo).filter(|_| is_fresh);
        for number in surplus.chain(undone).collect::<Vec<_>>() {
            self.forget(number);
        }
        self.last_number += 1;
        let record = Record { builder, dimension, direction, pages: Vec::new(), bytes: 0 };
        self.records.insert(self.last_number, record);
        self.last_number
    }

    pub(crate) fn has(&self, number: u64) -> bool {
        self.records.contains_key(&number)
    }

    pub(crate) fn add(&mut self, number: u64, area: Region, page: Page) {
        let Some(record) = self.records.get_mut(&number) else { return };
        // Even the least of edits is charged enough to keep their number small.
        let bytes = page.memory_bytes() + if record.pages.is_empty() { 16 << 10 } else { 128 };
        record.pages.push((area, Arc::new(page)));
        record.bytes += bytes;
        self.bytes += bytes;
        while self.bytes > UNDO_BYTES_MAX
            && let Some((&oldest, _)) = self.records.first_key_value()
        {
            self.forget(oldest);
        }
    }

    pub(crate) fn forget_builder(&mut self, builder: &Builder) {
        let own =
            self.numbers(builder, Direction::Undo).chain(self.numbers(builder, Direction::Redo));
        for number in Vec::from_iter(own) {
            self.forget(number);
        }
    }

    /// The builder's latest record of that direction, with its number.
    pub(crate) fn last(&self, builder: &Builder, direction: Direction) -> Option<(u64, &Record)> {
        let number = self.numbers(builder, direction).next_back()?;
        Some((number, self.records.get(&number)?))
    }

    pub(crate) fn forget(&mut self, number: u64) {
        self.bytes -= self.records.remove(&number).map_or(0, |record| record.bytes);
    }

    fn numbers(
        &self,
        builder: &Builder,
        direction: Direction,
    ) -> impl DoubleEndedIterator<Item = u64> {
        let own = self
            .records
            .iter()
            .filter(move |(_, it)| it.direction == direction && it.builder == *builder);
        own.map(|(&number, _)| number)
    }
}

#[cfg(test)]
mod tests {
    use loam_voxel::{Node, NodePos};

    use super::*;

    #[test]
    fn the_oldest_edits_make_room_whoever_made_them() {
        let (mut history, origin) = (UndoHistory::default(), NodePos::default());
        for builder in 0..10 {
            let (number, mut page) = (
                history.open(
                    Builder::Player(builder.to_string()),
                    DimensionId::OVERWORLD,
                    Direction::Undo,
                    true,
                ),
                Page::default(),
            );
            (0..1_000_000).for_each(|_| page.push(origin, Node::AIR, None));
            history.add(number, Region::at(origin), page);
            assert!(history.bytes <= UNDO_BYTES_MAX);
        }
        assert_eq!(Vec::from_iter(history.records.into_keys()), Vec::from_iter(3..=10));
    }
}

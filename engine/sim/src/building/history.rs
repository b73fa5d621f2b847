//! What builders' edits have overwritten, so that they can be undone and done again.

use std::{collections::BTreeMap, sync::Arc};

use loam_protocol::Text;
use loam_voxel::Region;

use super::{
    Builder, Page, pasting,
    scribe::{EditCounts, Scribe},
};
use crate::{
    Ctx, DimensionId,
    commands::{Outcome, Progress},
};

/// For each builder, to undo and as many to redo. Past it their oldest is forgotten.
const UNDO_STEPS_MAX: usize = 32;
/// For all builders of a world together. Past it the oldest edit is forgotten, whoever made it.
const UNDO_BYTES_MAX: usize = 128 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Undo,
    Redo,
}

#[derive(Default)]
pub(super) struct History {
    /// By number, and so oldest first.
    records: BTreeMap<u64, Record>,
    last_number: u64,
    bytes: usize,
}

/// What takes one command back.
struct Record {
    builder: Builder,
    dimension: DimensionId,
    way: Way,
    /// In the order of the edit, each with the land that it needs.
    pages: Vec<(Region, Arc<Page>)>,
    bytes: usize,
}

impl History {
    pub(super) fn open(
        &mut self,
        builder: Builder,
        dimension: DimensionId,
        way: Way,
        is_fresh: bool,
    ) -> u64 {
        let surplus = self.numbers(&builder, way).rev().skip(UNDO_STEPS_MAX - 1);
        let undone = self.numbers(&builder, Way::Redo).filter(|_| is_fresh);
        for number in surplus.chain(undone).collect::<Vec<_>>() {
            self.forget(number);
        }
        self.last_number += 1;
        let record = Record { builder, dimension, way, pages: Vec::new(), bytes: 0 };
        self.records.insert(self.last_number, record);
        self.last_number
    }

    pub(super) fn has(&self, number: u64) -> bool {
        self.records.contains_key(&number)
    }

    pub(super) fn add(&mut self, number: u64, area: Region, page: Page) {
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

    pub(super) fn forget_builder(&mut self, builder: &Builder) {
        let own = self.numbers(builder, Way::Undo).chain(self.numbers(builder, Way::Redo));
        Vec::from_iter(own).into_iter().for_each(|number| self.forget(number));
    }

    fn forget(&mut self, number: u64) {
        self.bytes -= self.records.remove(&number).map_or(0, |record| record.bytes);
    }

    fn numbers(&self, builder: &Builder, way: Way) -> impl DoubleEndedIterator<Item = u64> {
        let own =
            self.records.iter().filter(move |(_, it)| it.way == way && it.builder == *builder);
        own.map(|(&number, _)| number)
    }
}

impl Way {
    /// Takes back so many of the builder's last edits, or of their last undoings.
    pub(crate) fn go(self, ctx: &mut Ctx, edits: u32) -> Outcome {
        self.go_on(ctx, edits, 0, 0, EditCounts::default())
    }

    fn go_on(
        self,
        ctx: &mut Ctx,
        wanted: u32,
        edits: u32,
        nodes: u64,
        counts: EditCounts,
    ) -> Outcome {
        let (opposite, done, nothing) = match self {
            Self::Undo => (Self::Redo, "undo-done", "undo-nothing"),
            Self::Redo => (Self::Undo, "redo-done", "redo-nothing"),
        };
        let (builder, history) = (ctx.world.builder(), &mut ctx.world.builders.history);
        let last = history.numbers(&builder, self).next_back().filter(|_| edits < wanted);
        let Some((number, record)) = last.and_then(|it| Some((it, history.records.get(&it)?)))
        else {
            let reply = counts
                .remark(Text::key(done).with_count("edits", edits).with_count("count", nodes));
            return if edits == 0 { Err(Text::key(nothing)) } else { Ok(Progress::Done(reply)) };
        };
        if let Some(&(area, _)) =
            record.pages.last().filter(|_| record.dimension != ctx.world.dimension.id)
        {
            let there = move |ctx: &mut Ctx| self.go_on(ctx, wanted, edits, nodes, counts);
            return Ok(Progress::LoadIn(record.dimension, area, Box::new(there)));
        }
        let pages = record.pages.iter().rev().cloned().collect();
        // It is forgotten only at the end, so that an undo which is cut short can be given again.
        pasting::restore(
            ctx,
            pages,
            Scribe::reversing(opposite, counts),
            move |ctx, scribe, changed| {
                ctx.world.builders.history.forget(number);
                self.go_on(ctx, wanted, edits + 1, nodes + changed, scribe.counts)
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use loam_voxel::{Node, NodePos};

    use super::*;

    #[test]
    fn the_oldest_edits_make_room_whoever_made_them() {
        let (mut history, origin) = (History::default(), NodePos::default());
        for builder in 0..10 {
            let (number, mut page) = (
                history.open(
                    Builder::Player(builder.to_string()),
                    DimensionId::OVERWORLD,
                    Way::Undo,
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

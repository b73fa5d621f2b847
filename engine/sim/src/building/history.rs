//! What builders' edits have overwritten, so that they can be undone and done again.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use loam_protocol::{EntityId, Text};
use loam_voxel::Region;

use super::{Builder, Page, pasting};
use crate::{
    Ctx, DimensionId, World,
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
    /// The ids of the entities that the edit's hooks made, such as a chest's spilled items.
    spills: Vec<Range<u32>>,
    bytes: usize,
}

/// Notes one command's edits as they are made, so that one which is cut short can be undone too.
pub(super) struct Scribe {
    way: Way,
    /// Whether it is a new edit, after which there is nothing to redo.
    is_fresh: bool,
    /// `None` until something has changed.
    number: Option<u64>,
}

impl Scribe {
    pub(super) fn new() -> Self {
        Self { way: Way::Undo, is_fresh: true, number: None }
    }

    /// Runs `work`, and notes all that it and its hooks overwrite. `area` is the land that it needs.
    pub(super) fn watch<R>(
        &mut self,
        ctx: &mut Ctx,
        area: Region,
        work: impl FnOnce(&mut Ctx) -> R,
    ) -> R {
        let first_id = ctx.world.entities().last_id().wrapping_add(1);
        ctx.world.dimension.overwritten = Some((Page::default(), ctx.world.game_time));
        let result = work(ctx);
        let spill = first_id..ctx.world.entities().last_id().wrapping_add(1);
        if let Some((page, _)) = ctx.world.dimension.overwritten.take().filter(|it| it.0.len() > 0)
        {
            let (builder, dimension) = (ctx.world.builder(), ctx.world.dimension.id);
            let history = &mut ctx.world.builders.history;
            let number = *self
                .number
                .get_or_insert_with(|| history.open(builder, dimension, self.way, self.is_fresh));
            history.add(number, area, page.reversed(), spill);
        }
        result
    }

    /// Adds to a reply whether the edit has been forgotten already.
    pub(super) fn remark(&self, world: &World, reply: Text) -> Text {
        let is_lost =
            self.number.is_some_and(|it| !world.builders.history.records.contains_key(&it));
        reply.with_count("lost", u8::from(is_lost))
    }
}

impl History {
    fn open(&mut self, builder: Builder, dimension: DimensionId, way: Way, is_fresh: bool) -> u64 {
        let surplus = self.numbers(&builder, way).rev().skip(UNDO_STEPS_MAX - 1);
        let undone = self.numbers(&builder, Way::Redo).filter(|_| is_fresh);
        for number in surplus.chain(undone).collect::<Vec<_>>() {
            self.forget(number);
        }
        self.last_number += 1;
        let record =
            Record { builder, dimension, way, pages: Vec::new(), spills: Vec::new(), bytes: 0 };
        self.records.insert(self.last_number, record);
        self.last_number
    }

    fn add(&mut self, number: u64, area: Region, page: Page, spill: Range<u32>) {
        let Some(record) = self.records.get_mut(&number) else { return };
        // Even the least of edits is charged enough to keep their number small.
        let bytes = page.memory_bytes() + if record.pages.is_empty() { 16 << 10 } else { 128 };
        record.pages.push((area, Arc::new(page)));
        record.spills.extend(Some(spill).filter(|ids| !ids.is_empty()));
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
        self.go_on(ctx, edits, 0, 0)
    }

    fn go_on(self, ctx: &mut Ctx, wanted: u32, edits: u32, nodes: u64) -> Outcome {
        let (opposite, done, nothing) = match self {
            Self::Undo => (Self::Redo, "undo-done", "undo-nothing"),
            Self::Redo => (Self::Undo, "redo-done", "redo-nothing"),
        };
        let (builder, history) = (ctx.world.builder(), &mut ctx.world.builders.history);
        let last = history.numbers(&builder, self).next_back().filter(|_| edits < wanted);
        let Some((number, record)) = last.and_then(|it| Some((it, history.records.get(&it)?)))
        else {
            let reply = Text::key(done).with_count("edits", edits).with_count("count", nodes);
            return if edits == 0 { Err(Text::key(nothing)) } else { Ok(Progress::Done(reply)) };
        };
        if let Some(&(area, _)) =
            record.pages.last().filter(|_| record.dimension != ctx.world.dimension.id)
        {
            let there = move |ctx: &mut Ctx| self.go_on(ctx, wanted, edits, nodes);
            return Ok(Progress::LoadIn(record.dimension, area, Box::new(there)));
        }
        let pages = record.pages.iter().rev().cloned().collect();
        record.spills.clone().into_iter().for_each(|ids| ctx.world.take_back_items(ids));
        let scribe = Scribe { way: opposite, is_fresh: false, number: None };
        // It is forgotten only at the end, so that an undo which is cut short can be given again.
        pasting::restore(ctx, pages, scribe, move |ctx, changed| {
            ctx.world.builders.history.forget(number);
            self.go_on(ctx, wanted, edits + 1, nodes + changed)
        })
    }
}

impl World {
    /// Removes those of the entities that are dropped items.
    pub(super) fn take_back_items(&mut self, ids: Range<u32>) {
        for id in ids.map(EntityId) {
            if self.entities().get(id).is_some_and(|entity| entity.stack.is_some()) {
                self.entities_mut().remove(id);
            }
        }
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
            history.add(number, Region::at(origin), page, 0..0);
            assert!(history.bytes <= UNDO_BYTES_MAX);
        }
        assert_eq!(Vec::from_iter(history.records.into_keys()), Vec::from_iter(3..=10));
    }
}

//! Noting what one command overwrites, and what that makes or destroys.

use loam_items::ItemCounts;
use loam_protocol::{EntityId, Text};
use loam_voxel::{NodePos, Region};

use crate::{
    map::Page,
    seam::Ctx,
    state::{Builder, Direction},
    world::World,
};

/// Notes one command's edits as they are made, so that one which is cut short can be undone too.
pub(super) struct EditRecorder {
    /// Which command takes them back.
    pub(super) direction: Direction,
    /// Whether it is a new edit, after which there is nothing to redo.
    is_fresh: bool,
    /// `None` until something has changed.
    number: Option<u64>,
    pub(super) counts: EditCounts,
}

/// What an answer must report.
#[derive(Default)]
pub(super) struct EditCounts {
    /// What the places held before, what they hold now, and how many more items lie about.
    before: ItemCounts,
    after: ItemCounts,
    pub(super) lying: ItemCounts,
    /// Items that were not taken back, although the node that dropped them is back.
    pub(super) strayed: u64,
    /// Containers that were left, since what they hold had no room to spill.
    pub(super) crowded: u64,
    /// Places that were left, since they have changed since the edit that is taken back.
    pub(super) left: u64,
}

impl EditRecorder {
    pub(super) fn new() -> Self {
        Self {
            direction: Direction::Undo,
            is_fresh: true,
            number: None,
            counts: EditCounts::default(),
        }
    }

    /// Records an undo or a redo, which `direction` then takes back.
    pub(super) fn reversing(direction: Direction, counts: EditCounts) -> Self {
        Self { direction, is_fresh: false, number: None, counts }
    }

    /// Runs `work`, and notes all that it and its hooks overwrite. `area` is the land that it needs.
    pub(super) fn record<R>(
        &mut self,
        ctx: &mut Ctx,
        area: Region,
        work: impl FnOnce(&mut Ctx, &mut EditCounts) -> R,
    ) -> R {
        let first_id = ctx.world.entity_ids().last().0.wrapping_add(1);
        let game_time = ctx.world.game_time();
        ctx.world.dimension_mut().start_capture(game_time);
        let result = work(ctx, &mut self.counts);
        let world = &mut *ctx.world;
        let Some(mut page) = world.dimension_mut().finish_capture() else { return result };
        let spill = |id| {
            let item = world.entities().get(id)?;
            Some((id, NodePos::containing(item.body.position), item.stack.clone()?))
        };
        page.spills
            .extend((first_id..=world.entity_ids().last().0).map(EntityId).filter_map(spill));
        self.counts.count(&page);
        let (builder, dimension) = (Builder::of(world.cause()), world.dimension_id());
        let history = &mut world.parts().builders.history;
        let open = || history.open(builder, dimension, self.direction, self.is_fresh);
        let number = *self.number.get_or_insert_with(open);
        history.add(number, area, page);
        result
    }

    /// Adds the counts to a reply, and whether the edit has been forgotten already.
    pub(super) fn add_to(&self, world: &World, reply: Text) -> Text {
        let is_lost = self.number.is_some_and(|it| !world.builders().history.has(it));
        self.counts.add_to(reply).with_count("lost", u8::from(is_lost))
    }
}

impl EditCounts {
    fn count(&mut self, page: &Page) {
        for entry in page.entries() {
            self.before.add_stacks(entry.extras.into_iter().flat_map(|it| it.stacks()), 1);
            self.after.add_stacks(
                entry.result.and_then(|it| it.1).into_iter().flat_map(|it| it.stacks()),
                1,
            );
        }
        self.lying.add_stacks(page.spills.iter().map(|(.., stack)| stack), 1);
    }

    pub(super) fn add_to(&self, reply: Text) -> Text {
        let (mut made, mut destroyed) = (self.strayed, 0);
        let only_before = self.before.kinds().filter(|(kind, _)| self.after.count(kind) == 0);
        for (kind, _) in self.after.kinds().chain(only_before) {
            let [before, after, lying] =
                [&self.before, &self.after, &self.lying].map(|it| it.count(&kind));
            // What lies about counts only against containers: a torch that has fallen is no new item.
            let count = after - before + lying.clamp(-after, before);
            *if count > 0 { &mut made } else { &mut destroyed } += count.unsigned_abs();
        }
        let named = [
            ("made", made),
            ("destroyed", destroyed),
            ("crowded", self.crowded),
            ("left", self.left),
        ];
        named.into_iter().fold(reply, |reply, (name, count)| reply.with_count(name, count))
    }
}

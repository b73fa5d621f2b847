//! The two corners that a builder has marked.

use loam_protocol::{Corner, EntityId, Event, Selection, Text, WAND_GROUP};
use loam_voxel::{NodePos, Region};

use crate::{Audience, Ctx, World, commands::Call};

impl World {
    pub(crate) fn selection(&self) -> Selection {
        self.builders.selections.get(&self.builder()).copied().unwrap_or_default()
    }

    /// For a player who has come to another dimension, where its corners would mean other land.
    pub(crate) fn forget_selection(&mut self, id: EntityId) {
        let Some(name) = self.player(id).map(|it| it.name.clone()) else { return };
        let cause = std::mem::replace(&mut self.cause, crate::Cause::Player(name));
        self.select(Selection::default());
        self.cause = cause;
    }

    /// Returns the words that describe it.
    pub(crate) fn select(&mut self, selection: Selection) -> Text {
        let builder = self.builder();
        let old = match selection == Selection::default() {
            true => self.builders.selections.remove(&builder),
            false => self.builders.selections.insert(builder, selection),
        };
        if let Some(id) = self.builders_body().filter(|_| old.unwrap_or_default() != selection) {
            self.send(Audience::Player(id), Event::Selection(selection));
        }
        describe(selection)
    }

    pub(crate) fn mark(&mut self, corner: Corner, pos: NodePos) -> Text {
        let mut selection = self.selection();
        selection.corners[corner as usize] = Some(pos);
        self.select(selection)
    }

    /// The box between a command's `from` and `to`, or else the selection.
    pub fn box_of(&self, call: &Call) -> Result<Region, Text> {
        let given = call.optional("from").zip(call.optional("to"));
        let region = given.map(|(from, to)| Region::between(from, to));
        region.or_else(|| self.selection().region()).ok_or_else(|| Text::key("select-needed"))
    }
}

impl Ctx<'_> {
    pub(crate) fn mark_with_wand(
        &mut self,
        id: EntityId,
        corner: Corner,
        pos: NodePos,
    ) -> Option<()> {
        let held = self.world.player(id)?.held()?.kind();
        (self.world.registry.items.rating(held, WAND_GROUP) > 0).then_some(())?;
        let words = self.world.mark(corner, pos);
        self.world.hint(id, words);
        self.game.on_marked(self, id, corner, pos);
        Some(())
    }
}

fn describe(selection: Selection) -> Text {
    match selection.corners {
        [None, None] => Text::key("select-none"),
        [Some(pos), None] => Text::key("select-first").with("pos", pos),
        [None, Some(pos)] => Text::key("select-second").with("pos", pos),
        [Some(from), Some(to)] => {
            let size = (to.0 - from.0).abs() + 1;
            Text::key("select-box")
                .with("from", from)
                .with("to", to)
                .with("size", format!("{} × {} × {}", size.x, size.y, size.z))
                .with_count("count", Region::between(from, to).node_count())
        }
    }
}

//! The world border as the player meets it, and marking a selection with a wand.

use loam_protocol::{Action, BorderSight, Corner, WAND_GROUP};
use loam_voxel::NodePos;

use crate::{Button, Play};

/// In inputs of 1/60 s.
const MARK_PAUSE: u32 = 12;

impl Play {
    /// With its walls where they stop the player's own body.
    pub fn border(&self) -> Option<BorderSight> {
        let sight = self.screen.border?;
        Some(BorderSight { walls: self.movement.body.walls.unwrap_or(sight.walls), ..sight })
    }

    pub(crate) fn is_within_border(&self, pos: NodePos) -> bool {
        self.border().is_none_or(|border| border.walls.contains(pos))
    }

    pub(crate) fn holds_wand(&self) -> bool {
        self.held().is_some_and(|stack| self.content.items.rating(stack.kind(), WAND_GROUP) > 0)
    }

    /// Only a fresh click marks, so that a corner does not slip as the hand moves on.
    pub(crate) fn mark(&mut self, dig: Button, place: Button) -> Option<()> {
        let corner =
            [(dig, Corner::First), (place, Corner::Second)].into_iter().find(|it| it.0.pressed)?.1;
        self.act(Action::Mark(corner, self.aim()?.pos));
        self.rest(MARK_PAUSE);
        Some(())
    }
}

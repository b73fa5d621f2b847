//! Builders' tools: selections, copies of the map, large edits, and undoing them.
//!
//! A builder is whoever edits are being put down to: a player, the console, or all functions together.

mod history;
mod job;
mod page;
mod painting;
mod pasting;
mod scribe;
mod selection;
mod settling;
mod structure;
mod turn;

use std::collections::BTreeMap;

use loam_protocol::{PlayerName, Selection, Text};
use loam_voxel::{NodePos, Region};

use self::settling::NodeSet;
pub(crate) use self::{
    history::Way,
    page::{Belongings, Page},
    painting::Paint,
    settling::Unsettled,
};
pub use self::{pasting::Placing, structure::Structure};
use crate::{Cause, Ctx, NodeHooks, World};

/// A larger edit or structure is refused.
const EDIT_NODES_MAX: u64 = 1_000_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Builder {
    /// By identity.
    Player(String),
    Console,
    /// Apart from the console, whose history a function that runs every tick would soon push out.
    Functions,
}

/// None of this is saved.
#[derive(Default)]
pub(crate) struct Builders {
    selections: BTreeMap<Builder, Selection>,
    history: history::History,
    abandoned: settling::Abandoned,
}

impl Builders {
    pub(crate) fn forget(&mut self, name: &PlayerName) {
        self.history.forget_builder(&Builder::Player(name.identity()));
    }
}

impl World {
    fn builder(&self) -> Builder {
        match &self.cause {
            Cause::Player(name) => Builder::Player(name.identity()),
            Cause::Console => Builder::Console,
            _ => Builder::Functions,
        }
    }

    /// `None` for all but a player who is here.
    fn builders_body(&self) -> Option<loam_protocol::EntityId> {
        let Cause::Player(name) = &self.cause else { return None };
        self.all_players().find(|(_, player)| player.name == *name).map(|(id, _)| id)
    }
}

impl Ctx<'_> {
    /// Whether the node may have something to spill, and there is no room for more entities.
    fn is_too_crowded_to_replace(&self, pos: NodePos) -> bool {
        self.world.entities().is_crowded(pos.block())
            && match self.world.metadata(pos) {
                Some(metadata) => metadata.stacks().next().is_some(),
                // Such as a chest whose loot has yet to be made.
                None => {
                    self.has_hook(self.world.node(pos).content, NodeHooks::REMOVED)
                        && self.world.terrain().def_at(pos).usable
                }
            }
    }
}

fn check_size(region: Region, command: &str) -> Result<(), Text> {
    let refusal = || Text::key("edit-too-large").with("command", command);
    match region.node_count() {
        ..=EDIT_NODES_MAX => Ok(()),
        count => Err(refusal().with("count", count).with("max", EDIT_NODES_MAX)),
    }
}

//! The two corners that a builder has marked.

use loam_protocol::{Corner, EntityId, Event, Selection, Text};
use loam_voxel::{NodePos, Region};

use crate::{
    map::Cause,
    seam::Call,
    state::{Audience, Builder},
    world::World,
};

/// The selection of the builder who is the cause.
pub(crate) fn get(world: &World) -> Selection {
    world.builders().selection(&Builder::of(world.cause()))
}

/// Returns the words that describe the new selection.
pub(crate) fn set(world: &mut World, selection: Selection) -> Text {
    let builder = Builder::of(world.cause());
    if world.parts().builders.select(builder, selection)
        && let Some(id) = building_player(world)
    {
        world.send(Audience::Player(id), Event::Selection(selection));
    }
    describe(selection)
}

/// As [`set`], for one corner.
pub(crate) fn mark(world: &mut World, corner: Corner, pos: NodePos) -> Text {
    let mut selection = get(world);
    selection.corners[corner as usize] = Some(pos);
    set(world, selection)
}

/// The player who is the cause, if they are in the world.
pub(super) fn building_player(world: &World) -> Option<EntityId> {
    let Cause::Player(name) = world.cause() else { return None };
    world.player_named(name).map(|(id, _)| id)
}

impl World {
    /// The box between a command's `from` and `to`, or else the selection.
    pub fn box_of(&self, call: &Call) -> Result<Region, Text> {
        let given = call.optional("from").zip(call.optional("to"));
        let region = given.map(|(from, to)| Region::between(from, to));
        region.or_else(|| get(self).region()).ok_or_else(|| Text::key("select-needed"))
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

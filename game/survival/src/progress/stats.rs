//! Counts of what each player has done. They are kept in the player's fields.

use loam_protocol::EntityId;
use loam_sim::{Player, World};
use loam_voxel::NodePos;

use crate::{content::statistics::SLAIN_PREFIX, util::FieldsExt};

const FIELD_PREFIX: &str = "stat:";
/// Where the player was at the last count.
const LAST_PLACE: &str = "stat_place";
/// Nobody walks, rides or glides faster, so a longer step was a teleport.
const NODES_PER_SECOND_MAX: f64 = 40.0;

pub(crate) fn add(world: &mut World, id: EntityId, name: &str, amount: u32) {
    if let Some(player) = world.player_mut(id).filter(|_| amount > 0) {
        let field = format!("{FIELD_PREFIX}{name}");
        player.fields.set(&field, player.fields.number(&field).unwrap_or(0).saturating_add(amount));
    }
}

/// Something that is done once, such as reaching a dimension. It counts as 1.
pub(crate) fn note_milestone(world: &mut World, id: EntityId, milestone: &str) {
    if let Some(player) = world.player_mut(id) {
        player.fields.set(milestone, "done");
    }
}

pub(crate) fn get(player: &Player, name: &str) -> u32 {
    let counted = player.fields.number(&format!("{FIELD_PREFIX}{name}"));
    counted.unwrap_or_else(|| (player.fields.text(name) == Some("done")).into())
}

/// Each kind of creature that the player has slain, and how many.
pub(crate) fn slain(player: &Player) -> impl Iterator<Item = (&str, u32)> {
    player.fields.keys().filter_map(|key| {
        Some((
            key.strip_prefix(FIELD_PREFIX)?.strip_prefix(SLAIN_PREFIX)?,
            player.fields.number(key)?,
        ))
    })
}

/// Call once in so many seconds.
pub(crate) fn tick(world: &mut World, id: EntityId, seconds: u32) {
    let Some(player) = world.player_mut(id).filter(|it| it.is_present()) else { return };
    let here = NodePos::containing(player.body.position);
    let last = player.fields.pos(LAST_PLACE).unwrap_or(here);
    player.fields.set(LAST_PLACE, here);
    let step = (here.centre() - last.centre()).with_y(0.0).length();
    add(world, id, "seconds", seconds);
    if step <= NODES_PER_SECOND_MAX * f64::from(seconds) {
        add(world, id, "travelled", step.round() as u32);
    }
}

//! What others see a player do: lie in bed, or draw a bow.

use glam::Vec3;
use loam_protocol::{EntityId, Outlook};
use loam_sim::World;

use crate::{players::sleep::Sleep, util::OVERWORLD};

const REFRESH_TICKS: u64 = 4;
/// Where a sleeper's eyes are, from those of somebody who stands on the foot of the bed.
const PILLOW: Vec3 = Vec3::new(0.0, -1.1, -0.5);

pub(crate) fn tick(sleep: &Sleep, world: &mut World, id: EntityId) {
    let is_due = (world.game_time() + u64::from(id.0)).is_multiple_of(REFRESH_TICKS);
    let Some(player) = is_due.then(|| world.player(id)).flatten() else { return };
    let is_bow = |it: &loam_items::Stack| {
        world.registry.items.def(it.kind()).is_some_and(|def| def.use_on_release)
    };
    let lying =
        sleep.lying(id).filter(|_| world.dimension_id() == OVERWORLD && player.is_present());
    let aims = player.is_using() && player.held().is_some_and(is_bow);
    let pose = lying.map(|look| ("lie", Some(look))).or(aims.then_some(("aim", None)));
    if pose == player.held_pose {
        return;
    }
    let first_person = if lying.is_some() { PILLOW } else { Vec3::ZERO };
    world.set_outlook(
        id,
        Outlook {
            camera_offsets: [first_person, Vec3::ZERO, Vec3::ZERO],
            shows_hand: lying.is_none(),
            ..Outlook::default()
        },
    );
    if let Some(player) = world.player_mut(id) {
        player.held_pose = pose;
    }
}

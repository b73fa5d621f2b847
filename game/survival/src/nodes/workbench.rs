//! The workbench, which has the larger crafting grid.

use loam_protocol::{EntityId, Widget};
use loam_sim::World;
use loam_voxel::NodePos;

use crate::util::forms;

pub(crate) fn open(world: &mut World, player: EntityId, pos: NodePos) {
    forms::show_at(
        world,
        player,
        pos,
        forms::over_own_rows("workbench", Widget::Crafting { edge: 3 }),
    );
}

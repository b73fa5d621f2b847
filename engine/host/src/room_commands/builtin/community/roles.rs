//! Keeping what a world has set aside for roles in step with the server's roles.

use super::{kits, teleports};
use crate::{level::Level, messages::RoleList};

/// A warp or a kit of a deleted role passes to this one, since with no role it would be everybody's.
const HEIR: &str = "moderate";

pub(crate) fn learn_roles(level: &mut Level, RoleList { names, deletions }: &RoleList) {
    level.sim.world.claims.roles.clone_from(names);
    if deletions.is_empty() {
        return;
    }
    let concerns_world = level.deletion_filter();
    for (role, deletion) in deletions.iter().filter(|(_, it)| concerns_world(it)) {
        if level.sim.forget_role(role, deletion.at_ms) {
            teleports::pass_on_warps(&mut level.sim.world, role, HEIR);
            kits::pass_on(&mut level.sim.world, role, HEIR);
        }
    }
}

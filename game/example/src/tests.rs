use loam_host::{OfflineWorld, WorldSpec};
use loam_sim::Cause;
use loam_voxel::Region;

use super::*;

#[test]
fn digging_uncovers_nuggets() {
    let dir = tempfile::tempdir().unwrap();
    let mut world = OfflineWorld::open(&Prospector, &WorldSpec::new(dir.path()), 1).unwrap();
    let seam = Region::between(NodePos::new(0, -200, 0), NodePos::new(15, -200, 15));
    world.load(seam.grown(1), |_| {});
    let mut ctx = world.sim().ctx(Cause::Console);
    let nugget = ctx.world.content_id(NUGGET).map(Node::new).unwrap();
    for pos in seam.nodes() {
        _ = ctx.dig(Some(EntityId(1)), pos);
    }
    let found = seam.nodes().filter(|pos| ctx.world.node(pos.offset(0, -1, 0)) == nugget).count();
    assert!((20..128).contains(&found), "{found}");
}

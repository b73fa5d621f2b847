//! Where a match is played: its bounds, the two bases, and what may not be built on.

use glam::{DVec3, IVec3};
use loam_physics::Look;
use loam_sim::SpawnPoint;
use loam_voxel::{NodePos, Region};

use super::teams::Team;
use crate::util::floor_of;

/// In nodes to each side: the open ground around a flag, a keep's room, and that with its apron.
pub(super) const STAND_RADIUS: i32 = 3;
pub(super) const KEEP_RADIUS: i32 = 3;
pub(super) const APRON_RADIUS: i32 = 6;
/// While they build, each team stays this far from the middle.
const TRUCE_NODES: i32 = 2;

#[derive(Clone, Debug)]
pub(super) struct Field {
    /// Nothing outside can be changed, and nobody can leave.
    pub(super) bounds: Region,
    pub(super) bases: [Base; 2],
    /// Good places to pass from one half to the other.
    pub(super) crossings: Vec<NodePos>,
}

/// The flag and the keep are nodes that feet stand in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Base {
    pub(super) flag: NodePos,
    pub(super) keep: NodePos,
}

impl Base {
    pub(super) fn stand(self) -> DVec3 {
        floor_of(self.flag)
    }

    /// The keep's room, which heals and restocks its team, and hurts the other.
    pub(super) fn room(self) -> Region {
        around(self.keep, KEEP_RADIUS, 0, 3)
    }

    fn protects(self, pos: NodePos) -> bool {
        around(self.flag, STAND_RADIUS, 2, 4).contains(pos)
            || around(self.keep, APRON_RADIUS, 2, 9).contains(pos)
    }
}

fn around(pos: NodePos, radius: i32, below: i32, above: i32) -> Region {
    Region::between(pos.offset(-radius, -below, -radius), pos.offset(radius, above, radius))
}

impl Field {
    /// The lowest layer is kept too, so that nobody digs their way out.
    pub(super) fn is_protected(&self, pos: NodePos) -> bool {
        !self.bounds.contains(pos)
            || pos.0.y == self.bounds.min().0.y
            || self.bases.iter().any(|base| base.protects(pos))
    }

    /// One node along x or z, from the team's flag towards the other.
    pub(super) fn forward(&self, team: Team) -> IVec3 {
        let way = self.bases[team.other()].flag.0 - self.bases[team].flag.0;
        way.signum() * if way.x.abs() >= way.z.abs() { IVec3::X } else { IVec3::Z }
    }

    pub(super) fn middle(&self) -> NodePos {
        NodePos((self.bases[Team::Red].flag.0 + self.bases[Team::Blue].flag.0) / 2)
    }

    /// How many nodes past the middle a place is, as the team sees it.
    pub(super) fn advance(&self, team: Team, pos: NodePos) -> i32 {
        (pos.0 - self.middle().0).dot(self.forward(team))
    }

    pub(super) fn is_own_half(&self, team: Team, pos: NodePos) -> bool {
        self.advance(team, pos) <= -TRUCE_NODES
    }

    /// Whether `pos` is within the bounds, at any height.
    pub(super) fn spans(&self, pos: NodePos) -> bool {
        self.bounds.contains(NodePos(pos.0.with_y(self.bounds.min().0.y)))
    }

    /// A viewpoint high over one side, looking across, and near enough for a short view range.
    pub(super) fn overview(&self) -> SpawnPoint {
        let middle = self.middle().centre();
        let forward = self.forward(Team::Red).as_dvec3();
        let length = self.bases[Team::Red].stand().distance(self.bases[Team::Blue].stand());
        let way = (forward * 0.2 + forward.cross(DVec3::Y) * 0.25 - DVec3::Y * 0.24) * length;
        SpawnPoint { position: middle - way, look: Look::towards(way.as_vec3()) }
    }
}

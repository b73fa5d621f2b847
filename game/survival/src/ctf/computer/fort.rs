//! The wall that computer players raise around their flag while there is a truce.

use fastrand::Rng;
use glam::IVec3;
use loam_physics::Aabb;
use loam_sim::World;
use loam_voxel::{Face, NodePos};

use super::{
    Me,
    nav_grid::{Cell, NavGrid},
};
use crate::{
    ctf::{
        field::{Field, STAND_RADIUS},
        teams::Team,
    },
    util::floor_of,
};

const RADIUS: i32 = STAND_RADIUS + 2;

/// The nodes that it is made of.
#[derive(Default)]
pub(super) struct Fort(Vec<NodePos>);

impl Fort {
    /// A fort has a wide gate at the back and a narrow one in one flank, for the team's own carriers.
    pub(super) fn plan(grid: &NavGrid, field: &Field, team: Team, rng: &mut Rng) -> Self {
        let (flag, forward) = (field.bases[team].flag, field.forward(team));
        let across = forward.cross(IVec3::Y) * if rng.bool() { 1 } else { -1 };
        let (postern, mut nodes) = (rng.i32(-2..=2), Vec::new());
        for (ahead, aside) in
            (-RADIUS..=RADIUS).flat_map(|a| (-RADIUS..=RADIUS).map(move |b| (a, b)))
        {
            let is_gate =
                ahead == -RADIUS && aside.abs() <= 1 || aside == RADIUS && ahead == postern;
            if ahead.abs().max(aside.abs()) == RADIUS && !is_gate {
                let foot = grid.ground(NodePos(flag.0 + forward * ahead + across * aside), 2);
                let height = if ahead >= RADIUS - 2 && (ahead + aside) % 2 == 0 { 3 } else { 2 };
                nodes.extend(
                    foot.into_iter()
                        .flat_map(|foot| (0..height).map(move |up| foot.offset(0, up, 0))),
                );
            }
        }
        Self(nodes)
    }

    /// The nearest node that can be laid now, and that no one else is nearer to.
    pub(super) fn next_stone(&self, world: &World, grid: &NavGrid, me: &Me) -> Option<NodePos> {
        let is_ready = |&pos: &NodePos| {
            let space = Aabb::standing(floor_of(pos), 1.0, 1.0);
            grid.at(pos) == Cell::Open
                && grid.at(pos.neighbour(Face::Down)).is_floor()
                && !me.team.members(world).any(|(_, mate)| mate.body.aabb().overlaps(&space))
        };
        let effort = |pos: &NodePos| {
            let distance = pos.centre().distance(me.body.position);
            let is_others = me.team.members(world).any(|(_, mate)| {
                mate.role().is_computer() && pos.centre().distance(mate.body.position) < distance
            });
            ((distance + if is_others { 6.0 } else { 0.0 }) * 16.0) as u32
        };
        self.0.iter().copied().filter(is_ready).min_by_key(effort)
    }
}

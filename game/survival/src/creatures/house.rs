//! Where the parts of a house are, and the way in and out.

use glam::{DVec3, IVec3};
use loam_protocol::EntityId;
use loam_sim::{Ctx, Entity, Fields};
use loam_voxel::{Face, NodePos};

use crate::{
    content::Behaviour,
    nodes::{doors, kinds::NodeKinds},
    util::{FieldsExt, feet_of, floor_of},
};

/// The nodes from the middle to a wall.
pub(crate) const WALL: i32 = 3;
pub(crate) const BED: IVec3 = IVec3::new(-2, 0, 1);
// An entity's fields.
const MIDDLE: &str = "house";
const TURNS: &str = "house_turns";

/// A house, or any other building's lot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct House {
    /// Just above the floor.
    pub(crate) middle: NodePos,
    /// The house's back is towards this one of [`Face::SIDES`].
    pub(crate) turns: u8,
}

impl House {
    /// The house that the entity lives in, or has broken into.
    pub(crate) fn of(entity: &Entity) -> Option<Self> {
        let turns = (entity.fields.number(TURNS)? % 4) as u8;
        Some(Self { middle: entity.fields.pos(MIDDLE)?, turns })
    }

    pub(crate) fn note_in(self, fields: &mut Fields) {
        fields.set(MIDDLE, self.middle);
        fields.set(TURNS, self.turns);
    }

    pub(crate) fn side(self, turns: u8) -> Face {
        Face::SIDES[usize::from((self.turns + turns) % 4)]
    }

    /// The node so far to the right, up and back from the middle.
    pub(crate) fn at(self, offset: IVec3) -> NodePos {
        let across = self.side(1).normal() * offset.x + self.side(0).normal() * offset.z;
        NodePos(self.middle.0 + across.with_y(offset.y))
    }

    pub(crate) fn bed(self) -> NodePos {
        self.at(BED)
    }

    pub(crate) fn headwards(self) -> DVec3 {
        self.side(0).normal().as_dvec3()
    }

    pub(crate) fn hearth(self) -> DVec3 {
        floor_of(self.middle)
    }

    pub(crate) fn door(self) -> NodePos {
        self.on_the_way(WALL)
    }

    pub(crate) fn porch(self) -> DVec3 {
        floor_of(self.on_the_way(WALL + 1))
    }

    fn on_the_way(self, from_middle: i32) -> NodePos {
        self.at(IVec3::NEG_Z * from_middle)
    }

    /// The doorway counts.
    pub(crate) fn contains(self, place: DVec3) -> bool {
        (feet_of(place).0 - self.middle.0).abs().cmple(IVec3::new(WALL, 2, WALL)).all()
    }

    pub(crate) fn set_door(self, nodes: &NodeKinds, ctx: &mut Ctx, opens: bool) {
        if nodes.is(ctx.world, self.door(), Behaviour::Door) {
            doors::set_open(nodes, ctx, self.door(), opens);
        }
    }

    /// Opens the door, and sends the entity through. No path that is searched for goes through a door.
    pub(crate) fn pass_door(self, nodes: &NodeKinds, ctx: &mut Ctx, id: EntityId, speed: f32) {
        let Some(place) = ctx.world.position_of(id) else { return };
        let is_inside = self.contains(place);
        let steps: &[i32] =
            if is_inside { &[WALL + 2, WALL + 1, WALL, 1] } else { &[0, WALL, WALL + 1] };
        self.set_door(nodes, ctx, true);
        let path = steps.iter().map(|&step| self.on_the_way(step)).collect();
        ctx.world.entities_mut().update(id, |entity| (entity.path, entity.pace) = (path, speed));
    }
}

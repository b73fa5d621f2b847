//! Riders and their mounts.
//!
//! A player takes their mount out of the world's entities: the two are one body, which the client
//! predicts, and one record. Any other rider is a passenger. It is wherever its mount is, and so is in
//! the same block, and saved with it.

use glam::{DVec3, Vec2, Vec3};
use loam_physics::{Gear, Look};
use loam_protocol::EntityId;
use loam_voxel::{Face, NodePos, Region};

use super::World;
use crate::entities::Entity;

impl World {
    /// `None` if the mount has no [`ride`](Entity::ride) or is taken, the rider rides already, or a player
    /// has no room above it.
    pub fn mount(&mut self, rider: EntityId, mount: EntityId) -> Option<()> {
        let &Entity { body, ride, is_passenger, .. } = self.entities().get(mount)?;
        let ride = ride.filter(|it| it.is_valid())?;
        if is_passenger || rider == mount || self.passenger_of(mount).is_some() {
            return None;
        }
        let Some(player) = self.player(rider) else {
            let entity = self.entities().get(rider)?;
            if entity.is_passenger || entity.ride.is_some() {
                return None;
            }
            return self.entities_mut().update(rider, |it| {
                (it.is_passenger, it.mount, it.body.position) = (true, Some(mount), body.position);
            });
        };
        let space = ride.aabb(body.position).nodes();
        let top_layer =
            Region::between(NodePos(space.min().0.with_y(space.max().0.y)), space.max());
        let is_blocked = top_layer.nodes().any(|pos| self.terrain().def_at(pos).solid);
        if is_blocked || player.mount.is_some() || player.dimension != self.view.dimension {
            return None;
        }
        let entity = self.entities_mut().remove(mount)?;
        self.teleport(rider, body.position, None);
        let player = self.player_mut(rider)?;
        (player.body.ride, player.body.velocity, player.mount) =
            (Some(ride), body.velocity, Some(entity));
        Some(())
    }

    /// The rider steps off to a side where there is room, or else stays where it is. `None` if it was not riding.
    pub fn dismount(&mut self, rider: EntityId) -> Option<()> {
        let position = self.position_of(rider)?;
        let beside = self.place_to_alight(position).unwrap_or(position);
        let Some(player) = self.players.get_mut(rider) else {
            self.entities().get(rider).filter(|it| it.is_passenger)?;
            return self.entities_mut().update(rider, |it| {
                (it.is_passenger, it.mount, it.body.position) = (false, None, beside)
            });
        };
        let (mut mount, ride) = (player.mount.take()?, player.body.ride.take());
        // Only wheels roll on without their rider.
        let rolls = ride.is_some_and(|it| it.gear == Gear::Wheels);
        mount.body.velocity = if rolls { player.body.velocity } else { Vec3::ZERO };
        (mount.body.position, mount.body.drive, mount.body.on_ground) =
            (position, Vec2::ZERO, false);
        mount.look = if rolls { mount.look } else { Look::new(player.look.yaw(), 0.0) };
        mount.path.clear();
        self.entities_mut().put_back(mount);
        self.teleport(rider, beside, None)
    }

    /// The entity that rides the mount. A player's mount is no entity while it is ridden.
    pub fn passenger_of(&self, mount: EntityId) -> Option<EntityId> {
        let block = self.entities().get(mount)?.block();
        self.entities().in_block(block).find(|(_, it)| it.mount == Some(mount)).map(|(id, _)| id)
    }

    fn place_to_alight(&self, from: DVec3) -> Option<DVec3> {
        let (terrain, feet) = (self.terrain(), NodePos::containing(from + DVec3::Y * 0.3));
        let around = [0, 1]
            .into_iter()
            .flat_map(|up| Face::SIDES.map(|side| feet.neighbour(side).offset(0, up, 0)));
        let is_firm = |&pos: &NodePos| {
            let def = terrain.def_at(pos);
            terrain.has_room(pos, 2)
                && terrain.def_at(pos.neighbour(Face::Down)).solid
                && def.rail.is_none()
                && def.liquid.is_none()
        };
        around
            .filter(is_firm)
            .find(|&pos| self.is_within_border(pos))
            .map(|pos| pos.centre() - DVec3::Y * 0.5)
    }
}

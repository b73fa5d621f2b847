//! The entity phase: bodies fall and slide, and dropped items are picked up.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_physics::Step;
use loam_protocol::{EntityId, Figure};

use crate::{Entity, SpawnError, TICKS_PER_SECOND, World};

/// The kind of a dropped item.
const ITEM_KIND: &str = "item";
const ITEM_SIZE: f32 = 0.25;
const ITEM_AGE_MAX: u32 = 20 * 60 * TICKS_PER_SECOND;
const DROP_DELAY: u16 = 6;
const THROW_DELAY: u16 = 40;
const THROW_SPEED: f32 = 6.0;
/// From the player's middle. An item inside the first flies to them, and inside the second is taken.
const PULL_RADIUS: f64 = 1.8;
const PICKUP_RADIUS: f64 = 1.0;
const PULL_SPEED: f32 = 8.0;

impl World {
    /// Leaves a stack lying at `position`.
    pub fn drop_item(&mut self, position: DVec3, stack: Stack) -> Result<EntityId, SpawnError> {
        self.entities_mut().spawn(item(position, Vec3::Y * 3.0, DROP_DELAY, stack))
    }

    /// Throws a stack from a player's hand. If there is no room for it, it comes back.
    pub(crate) fn throw(&mut self, player: EntityId, stack: Stack) -> Option<Stack> {
        let Some(player) = self.player(player) else { return Some(stack) };
        let velocity = player.look.direction() * THROW_SPEED + Vec3::Y * 2.0;
        let thrown = item(player.body.eye() - DVec3::Y * 0.3, velocity, THROW_DELAY, stack.clone());
        self.entities_mut().spawn(thrown).err().map(|_| stack)
    }

    pub(crate) fn step_entities(&mut self) {
        self.dimension.entities.grow_older();
        let (terrain, mut moved, mut expired) = (self.terrain(), Vec::new(), Vec::new());
        for (id, entity) in self.entities().iter() {
            let mut body = entity.body;
            if entity.stack.is_some() && entity.age > ITEM_AGE_MAX {
                expired.push(id);
            } else if body.step(1.0 / TICKS_PER_SECOND as f32, &terrain) != Step::Held
                && body != entity.body
            {
                moved.push((id, body));
            }
        }
        for (id, body) in moved {
            self.entities_mut().update(id, |entity| entity.body = body);
        }
        for id in expired {
            self.entities_mut().remove(id);
        }
    }

    pub(crate) fn pick_up_items(&mut self) {
        for player in self.player_ids() {
            let Some(picker) = self.player(player).filter(|player| player.is_alive()) else {
                continue;
            };
            let middle = picker.body.position + DVec3::Y * 0.8;
            let offered =
                self.entities().near(middle, PULL_RADIUS).filter(|(_, it)| it.pickup_delay == 0);
            let offered: Vec<_> = offered
                .filter_map(|(id, it)| Some((id, middle - it.body.position, it.stack.clone()?)))
                .collect();
            for (id, way, stack) in offered {
                if self.has_room(player, &stack) {
                    self.draw_in(player, id, way, stack);
                }
            }
        }
    }

    fn draw_in(&mut self, player: EntityId, item: EntityId, way: DVec3, stack: Stack) {
        if way.length() > PICKUP_RADIUS {
            let velocity = way.normalize().as_vec3() * PULL_SPEED;
            self.entities_mut().update(item, |entity| entity.body.velocity = velocity);
        } else if let Some(rest) = self.give(player, stack) {
            self.entities_mut().update(item, |entity| entity.stack = Some(rest));
        } else {
            self.entities_mut().remove(item);
        }
    }
}

fn item(position: DVec3, velocity: Vec3, pickup_delay: u16, stack: Stack) -> Entity {
    let mut entity = Entity::new(ITEM_KIND, Figure::Item(stack.name.clone()), position);
    (entity.body.width, entity.body.height, entity.body.velocity) =
        (ITEM_SIZE, ITEM_SIZE, velocity);
    Entity { stack: Some(stack), pickup_delay, ..entity }
}

//! The entity that a stack becomes when it is dropped.

use glam::{DVec3, Vec3};
use loam_items::Stack;
use loam_physics::Look;
use loam_protocol::Figure;

use super::Entity;

const KIND: &str = "item";
const SIZE: f32 = 0.25;
/// Ticks before an item can be picked up.
const DROP_DELAY: u16 = 6;
const THROW_DELAY: u16 = 40;
const THROW_SPEED: f32 = 6.0;

impl Entity {
    /// A dropped item, at rest.
    pub fn of_stack(stack: Stack, position: DVec3) -> Self {
        item(position, Vec3::ZERO, 0, stack)
    }

    /// An item that hops off in a random direction.
    pub(crate) fn tossed(stack: Stack, position: DVec3, rng: &mut fastrand::Rng) -> Self {
        let velocity = Vec3::new(rng.f32() * 2.0 - 1.0, 3.0, rng.f32() * 2.0 - 1.0);
        item(position, velocity, DROP_DELAY, stack)
    }

    /// An item that leaves a player's hand.
    pub(crate) fn thrown(stack: Stack, eye: DVec3, look: Look) -> Self {
        let velocity = look.direction() * THROW_SPEED + Vec3::Y * 2.0;
        Self::hurled(stack, eye - DVec3::Y * 0.3, velocity)
    }

    /// A dropped item that flies off, and that whoever is near does not pick up at once.
    pub fn hurled(stack: Stack, position: DVec3, velocity: Vec3) -> Self {
        item(position, velocity, THROW_DELAY, stack)
    }
}

fn item(position: DVec3, velocity: Vec3, pickup_delay: u16, stack: Stack) -> Entity {
    let mut entity = Entity::new(KIND, Figure::Item(stack.kind().to_owned()), position);
    (entity.body.width, entity.body.height, entity.body.velocity) = (SIZE, SIZE, velocity);
    Entity { stack: Some(stack), pickup_delay, ..entity }
}

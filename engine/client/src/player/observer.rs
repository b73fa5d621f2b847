//! An observer's camera: flying freely, or circling a player.

use glam::{DVec3, Vec2};
use loam_physics::{Look, Terrain};
use loam_protocol::{EntityId, Follow, Request};

use super::intent::Intent;
use crate::net::Outbox;

/// In nodes: the height of the point that the camera circles, and its distance from there.
const PIVOT_HEIGHT: f64 = 1.7;
const ORBIT_RADIUS: f64 = 4.5;
const WALL_CLEARANCE: f64 = 0.3;

#[derive(Default)]
pub(crate) struct ObserverCamera {
    following: Option<EntityId>,
}

impl ObserverCamera {
    pub(crate) fn following(&self) -> Option<EntityId> {
        self.following
    }

    pub(crate) fn set_following(&mut self, target: Option<EntityId>) {
        self.following = target;
    }

    /// Asks the server for another target. Letting go needs no answer.
    pub(crate) fn follow(&mut self, whom: Follow, outbox: &mut Outbox) {
        if whom == Follow::Nobody {
            self.following = None;
        }
        outbox.request(Request::Follow(whom));
    }

    /// Returns what is left of the intent for the observer's own body.
    pub(crate) fn steer(&mut self, intent: &Intent, outbox: &mut Outbox) -> Intent {
        if intent.dig.pressed || intent.place.pressed {
            self.follow(if intent.dig.pressed { Follow::Next } else { Follow::Previous }, outbox);
        } else if self.following.is_some() && (intent.walk != Vec2::ZERO || intent.jump) {
            self.follow(Follow::Nobody, outbox);
        }
        if self.following.is_some() { Intent::default() } else { *intent }
    }

    /// Where the eye goes to look at a target whose feet are at `target`. It stops short of walls.
    pub(crate) fn orbiting_eye(target: DVec3, look: Look, terrain: &Terrain) -> DVec3 {
        let (pivot, back) = (target + DVec3::Y * PIVOT_HEIGHT, -look.direction());
        let wall = terrain.first_solid(pivot, back, ORBIT_RADIUS);
        let distance = wall.map_or(ORBIT_RADIUS, |hit| hit.point.distance(pivot) - WALL_CLEARANCE);
        pivot + back.as_dvec3() * distance.max(0.0)
    }
}

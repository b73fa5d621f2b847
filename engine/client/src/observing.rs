//! An observer's camera: flying freely, or circling a player.

use glam::{DVec3, Vec2};
use loam_protocol::{EntityId, Follow, Request};

use crate::{Intent, Play};

/// In nodes: the height of the point that the camera circles, and its distance from there.
const PIVOT_HEIGHT: f64 = 1.7;
const ORBIT_RADIUS: f64 = 4.5;
const WALL_CLEARANCE: f64 = 0.3;

impl Play {
    /// Whether the player only watches. A click then follows the next player or the one before,
    /// and walking lets go.
    pub fn is_observer(&self) -> bool {
        self.arrival.is_observer
    }

    /// Whom the camera goes along with.
    pub fn following(&self) -> Option<EntityId> {
        self.following
    }

    /// Does nothing for anyone but an observer.
    pub fn follow(&mut self, whom: Follow) {
        if self.is_observer() {
            self.following.take_if(|_| whom == Follow::Nobody);
            self.requests.push(Request::Follow(whom));
        }
    }

    /// Returns what is left of the intent for the observer's own body.
    pub(crate) fn steer_camera(&mut self, intent: &Intent) -> Intent {
        if intent.dig.pressed || intent.place.pressed {
            self.follow(if intent.dig.pressed { Follow::Next } else { Follow::Previous });
        } else if self.following.is_some() && (intent.walk != Vec2::ZERO || intent.jump) {
            self.follow(Follow::Nobody);
        }
        if self.following.is_some() { Intent::default() } else { *intent }
    }

    pub(crate) fn chasing_eye(&self) -> Option<DVec3> {
        let pivot = self.position_of(self.following?)? + DVec3::Y * PIVOT_HEIGHT;
        let back = -self.movement.look().direction();
        let wall = self.terrain().first_solid(pivot, back, ORBIT_RADIUS);
        let distance = wall.map_or(ORBIT_RADIUS, |hit| hit.point.distance(pivot) - WALL_CLEARANCE);
        Some(pivot + back.as_dvec3() * distance.max(0.0))
    }
}

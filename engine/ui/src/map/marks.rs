//! The places on a map that the player wants to find again.

use glam::IVec3;
use serde::{Deserialize, Serialize};

pub(super) const WAYPOINTS_MAX: usize = 1000;
pub(super) const NAME_CHARS_MAX: usize = 32;
const DEATHS_MAX: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Marks {
    /// The x, y and z of the latest, which comes last.
    pub deaths: Vec<[i32; 3]>,
    pub waypoints: Vec<Waypoint>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Waypoint {
    pub name: String,
    pub x: i32,
    pub z: i32,
}

impl Marks {
    pub(super) fn note_death(&mut self, place: IVec3) {
        self.deaths.push(place.into());
        self.deaths.drain(..self.deaths.len().saturating_sub(DEATHS_MAX));
    }
}

//! What a game asks of the program that runs it.

use std::time::Duration;

use loam_protocol::{EntityId, PlayerName, Text};

use super::World;

/// It is carried out after the tick. Only the main room's world can act on the whole server.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostRequest {
    /// Stops the server, or from any room but the main one closes that room.
    Stop,
    Disconnect(EntityId, Text),
    Ban(PlayerName),
    Unban(PlayerName),
}

impl World {
    pub fn request(&mut self, request: HostRequest) {
        self.tick.requests.push(request);
    }

    /// Whether `profile` is running.
    pub fn is_profiled(&self) -> bool {
        self.tick.profile.is_some()
    }

    /// Puts time down to a name, which `profile` lists among the functions.
    pub fn charge_function(&mut self, name: &str, time: Duration) {
        if let Some(profile) = &mut self.tick.profile {
            profile.add_function(name, time);
        }
    }
}

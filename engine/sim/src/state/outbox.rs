//! The events that wait for the end of the tick.

use glam::DVec3;
use loam_protocol::{EntityId, Event};

use crate::map::DimensionId;

/// Who is sent an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    Everyone,
    /// Everyone in the dimension from which the event is sent.
    Here,
    Player(EntityId),
    Near {
        point: DVec3,
        range: f64,
        except: Option<EntityId>,
    },
    /// Nobody now, but whoever watches a replay. That also shows what goes to everyone or to a place.
    Recording,
}

#[derive(Default)]
pub(crate) struct Outbox {
    events: Vec<(DimensionId, Audience, Event)>,
    last_effect_id: u32,
}

impl Outbox {
    pub(crate) fn send(&mut self, from: DimensionId, to: Audience, event: Event) {
        self.events.push((from, to, event));
    }

    pub(crate) fn len(&self) -> usize {
        self.events.len()
    }

    pub(crate) fn take(&mut self) -> Vec<(DimensionId, Audience, Event)> {
        std::mem::take(&mut self.events)
    }

    /// An id by which a later event can name a sound or a particle spawner.
    pub(crate) fn next_effect_id(&mut self) -> u32 {
        self.last_effect_id = self.last_effect_id.wrapping_add(1);
        self.last_effect_id
    }
}

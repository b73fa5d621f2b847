//! The HUD elements that everyone has been shown, and that do not fade. They are not saved.

use std::collections::BTreeMap;

use loam_protocol::{Event, HudElement};

#[derive(Default)]
pub(crate) struct SharedHud(BTreeMap<String, HudElement>);

impl SharedHud {
    pub(crate) fn set(&mut self, name: &str, element: &HudElement) {
        self.remove(name);
        if element.seconds.is_none() && self.0.len() < HudElement::SHOWN_MAX {
            self.0.insert(name.to_owned(), element.clone());
        }
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// The events that a player who joins has missed.
    pub(crate) fn events_for_newcomer(&self) -> Vec<Event> {
        self.0.clone().into_iter().map(|(name, element)| Event::SetHud { name, element }).collect()
    }
}

//! The maps that a room goes through.

use std::{collections::VecDeque, time::Duration};

use loam_protocol::Text;

use crate::destination::Destination;

/// Maps in one room's rotation.
const ROTATION_MAX: usize = 64;

/// A map as it was typed, and as it was understood.
pub(crate) type RotationMap = (String, Destination);

pub(crate) struct Rotation {
    /// The front is next.
    maps: VecDeque<RotationMap>,
    /// Stored maps that were not found when the server started. They stay in the room's record.
    missing: Vec<String>,
    /// Where the room goes once its match's result has been shown.
    reserved: Option<Destination>,
    /// Since when the current map has been played without a break.
    map_began_at: Duration,
}

impl Rotation {
    pub(super) fn new(maps: Vec<RotationMap>, missing: Vec<String>, now: Duration) -> Self {
        Self { maps: maps.into(), missing, reserved: None, map_began_at: now }
    }

    /// What [`new`](Self::new) takes.
    pub(super) fn maps_and_missing(&self) -> (Vec<RotationMap>, Vec<String>) {
        (self.maps.iter().cloned().collect(), self.missing.clone())
    }

    pub(crate) fn destinations(&self) -> impl Iterator<Item = &Destination> {
        self.maps.iter().map(|(_, destination)| destination)
    }

    /// Every map that the room may yet go to.
    pub(super) fn planned(&self) -> impl Iterator<Item = &Destination> {
        self.reserved.iter().chain(self.destinations())
    }

    /// The maps as they are stored, missing ones included.
    pub(super) fn typed(&self) -> impl Iterator<Item = &String> {
        self.maps.iter().map(|(typed, _)| typed).chain(&self.missing)
    }

    pub(crate) fn check_not_full(&self) -> Result<(), Text> {
        if self.maps.len() >= ROTATION_MAX {
            return Err(Text::key("rotation-full").with("max", ROTATION_MAX));
        }
        Ok(())
    }

    pub(crate) fn push(&mut self, map: RotationMap) {
        self.maps.push_back(map);
    }

    pub(crate) fn clear(&mut self) {
        self.maps.clear();
        self.missing.clear();
    }

    /// Puts the maps of a new `rooms.rotation` setting first, in place of the `old` setting's.
    pub(crate) fn replace_configured(&mut self, old: &[String], new: Vec<RotationMap>) {
        self.maps.retain(|(typed, _)| !old.contains(typed));
        for map in new.into_iter().rev() {
            self.maps.push_front(map);
        }
    }

    /// The reserved map, or else the next in turn. `None` if there is no rotation.
    pub(super) fn take_next(&mut self) -> Option<Destination> {
        self.reserved.take().or_else(|| {
            let (_, next) = self.maps.front().cloned()?;
            self.maps.rotate_left(1);
            Some(next)
        })
    }

    pub(super) fn set_reserved(&mut self, next: Option<Destination>) {
        self.reserved = next;
    }

    pub(super) fn restart_timer(&mut self, now: Duration) {
        self.map_began_at = now;
    }

    /// With a `period` of zero, maps do not change by time.
    pub(super) fn is_due(&self, period: Duration, now: Duration) -> bool {
        !period.is_zero() && !self.maps.is_empty() && now >= self.map_began_at + period
    }
}

//! All that it takes to open a room.

use serde::{Deserialize, Serialize};

use super::access::Access;
use crate::{destination::Destination, lobby::actor::Actor};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blueprint<Map = Destination> {
    pub(crate) name: String,
    pub(crate) is_main: bool,
    pub(crate) access: Access,
    pub(crate) map: Map,
    /// Each map as it was typed too. The first is next.
    pub(crate) rotation: Vec<(String, Map)>,
    /// Stored maps of the rotation that were not found.
    pub(crate) missing_maps: Vec<String>,
}

impl Blueprint {
    pub(crate) fn new(maker: &Actor, name: String, map: Destination) -> Self {
        let access = Access::new(maker.name().cloned(), map.players_max);
        Self { name, is_main: false, access, map, rotation: Vec::new(), missing_maps: Vec::new() }
    }
}

impl<Map> Blueprint<Map> {
    pub(crate) fn with_maps<Other>(self, convert: impl Fn(Map) -> Other) -> Blueprint<Other> {
        let Self { name, is_main, access, map, rotation, missing_maps } = self;
        let rotation = rotation.into_iter().map(|(typed, map)| (typed, convert(map))).collect();
        Blueprint { name, is_main, access, map: convert(map), rotation, missing_maps }
    }

    pub(crate) fn maps(&self) -> impl Iterator<Item = &Map> {
        [&self.map].into_iter().chain(self.rotation.iter().map(|(_, map)| map))
    }
}

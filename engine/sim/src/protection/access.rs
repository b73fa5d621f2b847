//! For whom a place is protected, and whom that lets in.

use glam::DVec3;
use loam_protocol::{NAME_CHARS_MAX, PlayerName, Text, clean_line};
use loam_voxel::NodePos;

use super::{Area, Claims, Plot, has_changed_hands};
use crate::{
    map::{DimensionId, NodeMap},
    metadata::Fields,
};

/// In an imported world, a node with such a field is locked for all but the player whom it names.
const LOCK_FIELDS: [&str; 2] = ["owner", "doors_owner"];
/// A node in this group has the lock of the one below it.
const UPPER_HALF_GROUP: &str = "upper_half";

/// Why a place is protected.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Protection<'a> {
    Spawn,
    Claim(&'a PlayerName),
    /// One locked node. The owner's name is as the old world had it, where letter case told people apart.
    Lock(&'a [u8]),
}

impl Protection<'_> {
    /// What a player is told who is not let in.
    pub(crate) fn refusal(self) -> Text {
        match self {
            Self::Spawn => Text::key("claim-bars-spawn"),
            Self::Claim(owner) => Text::key("claim-bars").with("owner", owner),
            Self::Lock(owner) => Text::key("claim-locked")
                .with("owner", clean_line(&String::from_utf8_lossy(owner), NAME_CHARS_MAX)),
        }
    }
}

/// All that decides about access to the places of one dimension.
#[derive(Clone, Copy)]
pub(crate) struct Access<'a> {
    pub(crate) claims: &'a Claims,
    pub(crate) dimension: DimensionId,
    pub(crate) nodes: &'a NodeMap,
    pub(crate) spawn: DVec3,
    pub(crate) storage: &'a Fields,
}

impl<'a> Access<'a> {
    /// Land that was claimed before the spawn's protection reached it stays its owner's.
    pub(crate) fn protection(self, pos: NodePos) -> Option<Protection<'a>> {
        if !self.claims.protects_any() {
            return None;
        }
        if let Some(owner) = self.lock(pos) {
            return Some(Protection::Lock(owner));
        }
        let of_area = || self.areas_at(pos).next().map(|(owner, _)| owner);
        if let Some(owner) = self.claims.owner_of(Plot::of(self.dimension, pos)).or_else(of_area) {
            return Some(Protection::Claim(owner));
        }
        let radius = self.claims.spawn_radius;
        (radius > 0 && self.nodes_from_spawn(pos) <= radius).then_some(Protection::Spawn)
    }

    /// Whether the protection at `pos` lets in a player who cannot bypass it.
    pub(crate) fn lets_in(self, protection: Protection, pos: NodePos, name: &PlayerName) -> bool {
        match protection {
            Protection::Spawn => false,
            Protection::Lock(owner) => {
                owner == name.as_str().as_bytes() && !has_changed_hands(self.storage, name)
            }
            Protection::Claim(owner) => {
                let admits = |(owner, area): &(_, Area)| {
                    self.claims.shares(owner, name) || area.members.contains(name)
                };
                self.claims.shares(owner, name) || self.areas_at(pos).any(admits)
            }
        }
    }

    /// The name of the owner, if the node came locked from another world.
    pub(crate) fn lock(self, pos: NodePos) -> Option<&'a [u8]> {
        if !self.claims.has_locks() {
            return None;
        }
        let is_upper = self.nodes.terrain().def_at(pos).groups.contains_key(UPPER_HALF_GROUP);
        let fields = &self.nodes.metadata(pos.offset(0, -i32::from(is_upper), 0))?.fields;
        let mut owners = LOCK_FIELDS.iter().filter_map(|&key| fields.get(key));
        owners.find(|owner| !owner.is_empty()).map(Vec::as_slice)
    }

    /// The distance along x or z, whichever is greater.
    pub(crate) fn nodes_from_spawn(self, pos: NodePos) -> u32 {
        if self.dimension != DimensionId::OVERWORLD {
            return u32::MAX;
        }
        let spawn = NodePos::containing(self.spawn).0;
        spawn.x.abs_diff(pos.0.x).max(spawn.z.abs_diff(pos.0.z))
    }

    fn areas_at(self, pos: NodePos) -> impl Iterator<Item = &'a (PlayerName, Area)> {
        let areas = self.claims.areas_in(Plot::of(self.dimension, pos));
        areas.filter(move |(_, area)| area.region.contains(pos))
    }
}

//! For whom a place is protected, and whom that lets in.

use glam::DVec3;
use loam_protocol::{PlayerName, Rights, Text};
use loam_voxel::{NodePos, Region};
use smallvec::SmallVec;

use super::{Claims, Estate, Flag, Flags, HeldLock, Plot, ProtectedRegion, SPAWN};
use crate::{
    map::{DimensionId, NodeMap},
    metadata::Fields,
};

/// A node in this group has the lock of the one below it.
const UPPER_HALF_GROUP: &str = "upper_half";

/// Land with people and flags. To these rules, a claim is a region like any other.
#[derive(Clone, Copy)]
pub(crate) enum Zone<'a> {
    Claim(&'a Estate),
    Region(&'a ProtectedRegion),
}

/// Somebody who cannot bypass protection. The rights of an absent player are not known.
#[derive(Clone, Copy)]
pub(crate) struct Visitor<'a> {
    pub(crate) name: &'a PlayerName,
    pub(crate) rights: Option<&'a Rights>,
}

/// What is in a visitor's way.
#[derive(Clone, Copy)]
pub(crate) enum Barrier<'a> {
    Zone(Zone<'a>),
    Lock(HeldLock<'a>),
}

impl<'a> Zone<'a> {
    fn priority(self) -> i32 {
        match self {
            Self::Claim(_) => 0,
            Self::Region(region) => region.priority,
        }
    }

    fn flags(self) -> Flags {
        match self {
            Self::Claim(estate) => estate.flags,
            Self::Region(region) => region.flags,
        }
    }

    fn owners(self) -> &'a [PlayerName] {
        match self {
            Self::Claim(estate) => std::slice::from_ref(&estate.owner),
            Self::Region(region) => &region.owners,
        }
    }

    /// A claim's are its owner's friends.
    fn members(self) -> &'a [PlayerName] {
        match self {
            Self::Claim(estate) => &estate.friends,
            Self::Region(region) => &region.members,
        }
    }

    fn roles(self) -> &'a [String] {
        match self {
            Self::Claim(_) => &[],
            Self::Region(region) => &region.roles,
        }
    }

    pub(crate) fn has_member(self, Visitor { name, rights }: Visitor) -> bool {
        let has_role = |role| rights.is_some_and(|it| it.roles.contains(role));
        self.owners().contains(name)
            || self.members().contains(name)
            || self.roles().iter().any(has_role)
    }

    pub(crate) fn lets(self, visitor: Option<Visitor>, flag: Flag) -> bool {
        self.flags().is_open(flag) || visitor.is_some_and(|it| self.has_member(it))
    }

    /// Whether only people who belong to `other` have a say in what is built here.
    fn is_trusted_by(self, other: Self) -> bool {
        if self.lets(None, Flag::Build) {
            return false;
        }
        let is_same = match (self, other) {
            (Self::Claim(one), Self::Claim(other)) => one.owner == other.owner,
            (Self::Region(one), Self::Region(other)) => one.name == other.name,
            _ => false,
        };
        let belongs = |name| other.has_member(Visitor { name, rights: None });
        is_same
            || !self.owners().is_empty()
                && self.owners().iter().chain(self.members()).all(belongs)
                && self.roles().iter().all(|role| other.roles().contains(role))
    }
}

impl Barrier<'_> {
    /// What a player is told who is not let in.
    pub(crate) fn refusal(self) -> Text {
        match self {
            Self::Zone(Zone::Claim(it)) => Text::key("claim-bars").with("owner", &it.owner),
            Self::Zone(Zone::Region(it)) if it.name == SPAWN => Text::key("claim-bars-spawn"),
            Self::Zone(Zone::Region(it)) => match it.owners.first() {
                Some(owner) => Text::key("claim-bars").with("owner", owner),
                None => Text::key("region-bars").with("region", &it.name),
            },
            Self::Lock(lock) => Text::key("claim-locked").with("owner", lock.owner()),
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
    /// What keeps the visitor from doing that at `pos`, or with no visitor anybody who is a stranger everywhere.
    pub(crate) fn barrier(
        self,
        pos: NodePos,
        flag: Flag,
        visitor: Option<Visitor>,
    ) -> Option<Barrier<'a>> {
        // Entry is asked about at each step of each player, and few places are closed.
        if !self.claims.protects_any() || flag == Flag::Entry && !self.may_be_closed(pos) {
            return None;
        }
        match self.lock(pos).filter(|_| flag != Flag::Entry) {
            Some(HeldLock::Public) if flag != Flag::Build => return None,
            Some(HeldLock::Public) | None => {}
            Some(lock) => {
                // Those who share a lock can use the node, and only its owner can take it away.
                let people = if flag == Flag::Build { 1 } else { usize::MAX };
                let has_key = visitor.is_some_and(|it| lock.lets_in(self.storage, it.name, people));
                return (!has_key).then_some(Barrier::Lock(lock));
            }
        }
        let zones = self.top_zones(pos);
        let is_let_in = zones.iter().any(|it| it.lets(visitor, flag));
        zones.first().filter(|_| !is_let_in).map(|&it| Barrier::Zone(it))
    }

    /// Searches no regions.
    fn may_be_closed(self, pos: NodePos) -> bool {
        let claim = self.claims.estate_at(Plot::of(self.dimension, pos));
        self.claims.regions.is_any_closed()
            || claim.is_some_and(|it| !it.flags.is_open(Flag::Entry))
    }

    /// Whether `to` is kept from strangers for that, and `from` is in other hands.
    pub(crate) fn is_foreign(self, from: NodePos, to: NodePos, flag: Flag) -> bool {
        let lock = |pos| self.lock(pos).filter(|&it| it != HeldLock::Public);
        if let Some(there) = lock(to) {
            return lock(from).is_none_or(|here| !here.has_same_owner(there));
        }
        let there = self.top_zones(to);
        if there.is_empty() || there.iter().any(|it| it.lets(None, flag)) {
            return false;
        }
        // Whoever any zone there lets in can have built the machine.
        let (here, is_trusted) =
            (self.top_zones(from), |here: &Zone| there.iter().any(|&it| here.is_trusted_by(it)));
        here.is_empty() || !here.iter().all(is_trusted)
    }

    /// The value that the zone of the highest priority gives the flag, among those that set it. Off wins a tie.
    pub(crate) fn flag(self, pos: NodePos, flag: Flag) -> Option<bool> {
        let set = self.zones(pos).filter_map(|it| Some((it.priority(), !it.flags().get(flag)?)));
        set.max().map(|(_, is_off)| !is_off)
    }

    pub(crate) fn top_zones(self, pos: NodePos) -> SmallVec<[Zone<'a>; 4]> {
        let mut zones: SmallVec<[Zone; 4]> = self.zones(pos).collect();
        let top = zones.iter().map(|it| it.priority()).max();
        zones.retain(|it| Some(it.priority()) == top);
        zones
    }

    pub(crate) fn zones(self, pos: NodePos) -> impl Iterator<Item = Zone<'a>> {
        let claim = self.claims.estate_at(Plot::of(self.dimension, pos)).map(Zone::Claim);
        let spawn = self.spawn_area().filter(|it| it.contains(pos));
        let regions = self.claims.regions.touching(self.dimension, Region::at(pos));
        let regions = regions.chain(spawn.map(|_| self.claims.regions.spawn()));
        claim.into_iter().chain(regions.map(Zone::Region))
    }

    pub(crate) fn lock(self, pos: NodePos) -> Option<HeldLock<'a>> {
        if !self.claims.has_locks {
            return None;
        }
        let is_upper = self.nodes.terrain().def_at(pos).groups.contains_key(UPPER_HALF_GROUP);
        let fields = &self.nodes.metadata(pos.offset(0, -i32::from(is_upper), 0))?.fields;
        HeldLock::read(fields, self.claims.is_imported)
    }

    /// The spawn's region, if there is one in this dimension.
    pub(crate) fn spawn_area(self) -> Option<Region> {
        let radius = self.claims.spawn_radius;
        self.around_spawn(radius).filter(|_| radius > 0)
    }

    /// So many nodes each way from the spawn point, from the world's bottom to its top.
    pub(crate) fn around_spawn(self, nodes: u32) -> Option<Region> {
        let spawn = Region::at(NodePos::containing(self.spawn));
        (self.dimension == DimensionId::OVERWORLD).then(|| column(spawn.grown(nodes as i32)))
    }
}

/// The same ground, from the world's bottom to its top.
pub(crate) fn column(area: Region) -> Region {
    let at = |corner: NodePos, end: NodePos| NodePos(corner.0.with_y(end.0.y));
    Region::between(at(area.min(), Region::WORLD.min()), at(area.max(), Region::WORLD.max()))
}

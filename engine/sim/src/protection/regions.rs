//! Named boxes with owners, members and flags. They are stored in the world's rows.

use std::{collections::BTreeMap, sync::Arc};

use loam_protocol::PlayerName;
use loam_voxel::{NodePos, Region};
use rstar::{AABB, RTree, RTreeObject};

use super::{Flag, Flags};
use crate::{map::DimensionId, state::Rows};

/// The region around the spawn point, which moves with it.
pub(crate) const SPAWN: &str = "spawn";

/// What players call a region. Where several overlap, those of the highest priority decide, and each
/// admits its own people. A claim has priority 0.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProtectedRegion {
    /// In lower case.
    pub name: String,
    pub dimension: DimensionId,
    pub area: Region,
    /// They can change its people and its flags. With none, it is the server's.
    pub owners: Vec<PlayerName>,
    pub members: Vec<PlayerName>,
    /// Whoever has one of these roles is a member.
    pub roles: Vec<String>,
    pub priority: i32,
    pub flags: Flags,
}

pub(crate) struct Regions {
    by_name: BTreeMap<String, Arc<ProtectedRegion>>,
    by_place: BTreeMap<DimensionId, RTree<Indexed>>,
    /// How many of those keep strangers out.
    closed_count: usize,
    /// Its area is around 0, 0, and only says how far it reaches.
    spawn: ProtectedRegion,
}

#[derive(PartialEq)]
struct Indexed(Arc<ProtectedRegion>);

impl RTreeObject for Indexed {
    type Envelope = AABB<[f64; 3]>;

    fn envelope(&self) -> Self::Envelope {
        envelope(self.0.area)
    }
}

/// Not of whole numbers, since the tree multiplies the edges.
fn envelope(area: Region) -> AABB<[f64; 3]> {
    AABB::from_corners(area.min().centre().into(), area.max().centre().into())
}

impl ProtectedRegion {
    pub fn new(name: &str, dimension: DimensionId, area: Region) -> Self {
        let (owners, members, roles, priority, flags) = Default::default();
        Self { name: name.to_lowercase(), dimension, area, owners, members, roles, priority, flags }
    }

    /// The spawn's region as a new server has it: so many nodes each way, with no fighting and no creatures.
    pub fn peaceful_spawn(radius: u16) -> Self {
        let spawn = Self::spawn().with_radius(radius);
        let flags = spawn.flags.with(Flag::Pvp, Some(false)).with(Flag::Creatures, Some(false));
        Self { flags, ..spawn }
    }

    /// It lies under the claims, so land that was claimed before it reached there stays its owner's.
    fn spawn() -> Self {
        let plain = Self::new(SPAWN, DimensionId::OVERWORLD, Region::at(NodePos::default()));
        Self { priority: -1, flags: Flags::default().with(Flag::Use, Some(true)), ..plain }
    }

    pub(crate) fn with_radius(self, radius: u16) -> Self {
        Self { area: Region::at(NodePos::default()).grown(radius.into()), ..self }
    }

    fn is_closed(&self) -> bool {
        !self.flags.is_open(Flag::Entry)
    }
}

impl Default for Regions {
    fn default() -> Self {
        Self::load(&Rows::default())
    }
}

impl Regions {
    pub(crate) fn load(rows: &Rows) -> Self {
        let by_name = ProtectedRegion::stored_in(rows).map(|it| (it.name.clone(), Arc::new(it)));
        let (by_name, mut listed) = (BTreeMap::from_iter(by_name), BTreeMap::<_, Vec<_>>::new());
        for region in by_name.values() {
            listed.entry(region.dimension).or_default().push(Indexed(Arc::clone(region)));
        }
        let spawn = ProtectedRegion::stored_under(rows, SPAWN);
        Self {
            closed_count: by_name.values().filter(|it| it.is_closed()).count(),
            by_name,
            by_place: listed.into_iter().map(|(id, all)| (id, RTree::bulk_load(all))).collect(),
            spawn: spawn.unwrap_or_else(ProtectedRegion::spawn),
        }
    }

    /// The spawn's does not count.
    pub(crate) fn len(&self) -> usize {
        self.by_name.len()
    }

    pub(crate) fn is_any_closed(&self) -> bool {
        self.closed_count > 0 || self.spawn.is_closed()
    }

    pub(crate) fn spawn(&self) -> &ProtectedRegion {
        &self.spawn
    }

    pub(crate) fn get(&self, name: &str) -> Option<&ProtectedRegion> {
        if name == SPAWN { Some(&self.spawn) } else { self.by_name.get(name).map(|it| &**it) }
    }

    /// By name, without the spawn's.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &ProtectedRegion> {
        self.by_name.values().map(|it| &**it)
    }

    /// Without the spawn's.
    pub(crate) fn touching(
        &self,
        dimension: DimensionId,
        area: Region,
    ) -> impl Iterator<Item = &ProtectedRegion> {
        let tree = self.by_place.get(&dimension).into_iter();
        tree.flat_map(move |it| it.locate_in_envelope_intersecting(&envelope(area)))
            .map(|it| &*it.0)
    }

    /// Adds the region, or replaces the one of its name.
    pub(crate) fn put(&mut self, rows: &mut Rows, region: ProtectedRegion) {
        region.store_in(rows);
        if region.name == SPAWN {
            self.spawn = region;
            return;
        }
        self.unlist(&region.name);
        self.closed_count += usize::from(region.is_closed());
        let region = Arc::new(region);
        self.by_place.entry(region.dimension).or_default().insert(Indexed(Arc::clone(&region)));
        self.by_name.insert(region.name.clone(), region);
    }

    /// The spawn's loses its area and its people, and keeps its flags for when it is next given a size.
    pub(crate) fn remove(&mut self, rows: &mut Rows, name: &str) {
        if name == SPAWN {
            return self.put(
                rows,
                ProtectedRegion { flags: self.spawn.flags, ..ProtectedRegion::spawn() },
            );
        }
        ProtectedRegion::erase_from(rows, name);
        self.unlist(name);
    }

    fn unlist(&mut self, name: &str) {
        if let Some(old) = self.by_name.remove(name) {
            self.closed_count -= usize::from(old.is_closed());
            self.by_place.entry(old.dimension).or_default().remove(&Indexed(old));
        }
    }

    pub(crate) fn forget_role(&mut self, rows: &mut Rows, role: &str) {
        let all = self.iter().chain([&self.spawn]);
        for mut region in
            Vec::from_iter(all.filter(|it| it.roles.iter().any(|it| it == role)).cloned())
        {
            region.roles.retain(|it| it != role);
            self.put(rows, region);
        }
    }

    /// Takes the name out of every region. One that was theirs alone goes.
    pub(crate) fn forget(&mut self, rows: &mut Rows, name: &PlayerName) {
        let all = self.iter().chain([&self.spawn]);
        let theirs = all.filter(|it| it.owners.contains(name) || it.members.contains(name));
        for mut region in Vec::from_iter(theirs.cloned()) {
            if region.owners == [name.clone()] && region.name != SPAWN {
                self.remove(rows, &region.name);
                continue;
            }
            region.owners.retain(|it| it != name);
            region.members.retain(|it| it != name);
            self.put(rows, region);
        }
    }
}

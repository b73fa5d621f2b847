//! Land that only its owner and their friends can change, and the protected spawn.

use std::collections::{BTreeMap, BTreeSet};

use loam_protocol::PlayerName;
use loam_voxel::{BlockPos, NodePos, Region};
use rustc_hash::FxHashMap;

use crate::map::DimensionId;

/// A larger area is not indexed by its plots, and is looked at for every place.
const INDEXED_PLOTS_MAX: u64 = 256;

/// The unit of claiming: a column of blocks, from the world's bottom to its top, by x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Plot(pub DimensionId, pub [i32; 2]);

/// All that one player has claimed, and whom they share it with.
#[derive(Clone, Debug, PartialEq)]
pub struct Estate {
    pub owner: PlayerName,
    pub friends: Vec<PlayerName>,
    pub plots: BTreeSet<Plot>,
    pub areas: Vec<Area>,
}

/// A box of the overworld that an import found protected. Areas may overlap, and each admits its own people.
#[derive(Clone, Debug, PartialEq)]
pub struct Area {
    pub region: Region,
    /// Who else is let in, beside the owner and the owner's friends.
    pub members: Vec<PlayerName>,
}

/// Everybody's estates, and the limits that the host sets on them.
#[derive(Default)]
pub struct Claims {
    /// The limit for each player. With 0, nobody can claim more.
    pub plots_max: u32,
    /// How many nodes each way from the spawn point only moderators can change; 0 for none.
    pub spawn_radius: u32,
    has_locks: bool,
    /// Land that the game keeps open to all.
    common_land: Vec<(DimensionId, Region)>,
    /// Each player's claims, by the owner's identity.
    estates: BTreeMap<String, Estate>,
    owners: FxHashMap<Plot, PlayerName>,
    /// Areas with their owners, under each plot that they reach into; the large ones under `None`.
    areas: FxHashMap<Option<Plot>, Vec<(PlayerName, Area)>>,
    changed: BTreeMap<String, Estate>,
}

impl Plot {
    pub fn of(dimension: DimensionId, pos: NodePos) -> Self {
        Self(dimension, [pos.block().0.x, pos.block().0.z])
    }

    pub fn region(self) -> Region {
        let block = BlockPos::new(self.1[0], 0, self.1[1]).region();
        let at = |corner: NodePos, end: NodePos| NodePos(corner.0.with_y(end.0.y));
        Region::between(at(block.min(), Region::WORLD.min()), at(block.max(), Region::WORLD.max()))
    }
}

impl Area {
    fn index_keys(&self) -> Vec<Option<Plot>> {
        let layer = Region::between(
            NodePos(self.region.min().0.with_y(0)),
            NodePos(self.region.max().0.with_y(0)),
        );
        match layer.block_count() {
            ..=INDEXED_PLOTS_MAX => layer
                .blocks()
                .map(|it| Some(Plot(DimensionId::OVERWORLD, [it.0.x, it.0.z])))
                .collect(),
            _ => vec![None],
        }
    }
}

impl Estate {
    pub fn new(owner: PlayerName) -> Self {
        Self { owner, friends: Vec::new(), plots: BTreeSet::new(), areas: Vec::new() }
    }

    /// An empty record need not be kept.
    pub fn is_empty(&self) -> bool {
        self.plots.is_empty() && self.friends.is_empty() && self.areas.is_empty()
    }
}

impl Claims {
    /// `has_locks` if the world was imported, and so may hold locked nodes.
    pub(crate) fn new(has_locks: bool) -> Self {
        Self { has_locks, ..Self::default() }
    }

    pub(super) fn has_locks(&self) -> bool {
        self.has_locks
    }

    /// Refuses new claims that touch the area. This is not saved, so a game asks for it in
    /// [`Game::on_opened`](crate::Game::on_opened).
    pub fn keep_common(&mut self, dimension: DimensionId, area: Region) {
        self.common_land.push((dimension, area));
    }

    pub(crate) fn is_common(&self, plot: Plot) -> bool {
        let mut areas = self.common_land.iter().filter(|(dimension, _)| *dimension == plot.0);
        areas.any(|(_, area)| area.intersection(plot.region()).is_some())
    }

    /// Adds a player's stored claims.
    pub fn load(&mut self, estate: Estate) {
        self.owners.extend(estate.plots.iter().map(|&plot| (plot, estate.owner.clone())));
        for area in &estate.areas {
            for key in area.index_keys() {
                self.areas.entry(key).or_default().push((estate.owner.clone(), area.clone()));
            }
        }
        self.estates.insert(estate.owner.identity(), estate);
    }

    /// The claims that must be saved, by the identity of their owner.
    pub fn take_changed(&mut self) -> BTreeMap<String, Estate> {
        std::mem::take(&mut self.changed)
    }

    /// Whether any place at all is kept for somebody.
    #[inline]
    pub fn protects_any(&self) -> bool {
        self.spawn_radius > 0 || !self.owners.is_empty() || !self.areas.is_empty() || self.has_locks
    }

    pub(crate) fn plot_count(&self) -> usize {
        self.owners.len()
    }

    pub(crate) fn owner_of(&self, plot: Plot) -> Option<&PlayerName> {
        self.owners.get(&plot)
    }

    /// The areas that reach into the plot, with their owners.
    pub(crate) fn areas_in(&self, plot: Plot) -> impl Iterator<Item = &(PlayerName, Area)> {
        let listed =
            [Some(plot), None].into_iter().filter_map(|key| self.areas.get(&key)).flatten();
        listed.filter(move |(_, it)| {
            plot.0 == DimensionId::OVERWORLD && it.region.intersection(plot.region()).is_some()
        })
    }

    /// A copy of the owner's claims, to change and [`put`](Self::put) back.
    pub(crate) fn estate(&self, owner: &PlayerName) -> Estate {
        self.estates.get(&owner.identity()).cloned().unwrap_or_else(|| Estate::new(owner.clone()))
    }

    pub(crate) fn put(&mut self, estate: Estate) {
        let old = self.estates.remove(&estate.owner.identity());
        for plot in old.iter().flat_map(|it| &it.plots) {
            self.owners.remove(plot);
        }
        for key in old.iter().flat_map(|it| &it.areas).flat_map(Area::index_keys) {
            self.areas
                .entry(key)
                .and_modify(|listed| listed.retain(|(owner, _)| *owner != estate.owner));
        }
        self.changed.insert(estate.owner.identity(), estate.clone());
        if !estate.is_empty() {
            self.load(estate);
        }
    }

    /// Frees the name's land, and ends its share in anybody else's.
    pub(crate) fn forget(&mut self, name: &PlayerName) {
        let touched = self.estates.values().filter(|it| {
            it.owner == *name
                || it.friends.contains(name)
                || it.areas.iter().any(|it| it.members.contains(name))
        });
        for mut estate in Vec::from_iter(touched.cloned()) {
            if estate.owner == *name {
                estate = Estate::new(estate.owner);
            }
            estate.friends.retain(|friend| friend != name);
            estate.areas.iter_mut().for_each(|it| it.members.retain(|member| member != name));
            self.put(estate);
        }
    }

    pub(super) fn shares(&self, owner: &PlayerName, name: &PlayerName) -> bool {
        owner == name
            || self.estates.get(&owner.identity()).is_some_and(|it| it.friends.contains(name))
    }
}

//! Land that only its owner and their friends can change, with the regions and the protected spawn.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use loam_protocol::{PlayerName, Text};
use loam_voxel::{BlockPos, NodePos, Region};
use rustc_hash::FxHashMap;

use super::{Flags, HAS_LOCKS_KEY, ProtectedRegion, Regions, column};
use crate::{map::DimensionId, state::WorldState};

/// The unit of claiming: a column of blocks, from the world's bottom to its top, by x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Plot(pub DimensionId, pub [i32; 2]);

/// All that one player has claimed, and whom they share it with.
#[derive(Clone, Debug, PartialEq)]
pub struct Estate {
    pub owner: PlayerName,
    pub friends: Vec<PlayerName>,
    pub plots: BTreeSet<Plot>,
    pub flags: Flags,
}

/// Everybody's estates, the regions, and the limits that the host sets on them.
#[derive(Default)]
pub struct Claims {
    /// The limit for each player whose roles set none. With 0, they can claim no more.
    pub plots_max: u32,
    /// How many nodes each way from the spawn point its region reaches; 0 for none.
    pub spawn_radius: u32,
    /// The server's roles, to which a region can be opened.
    pub roles: Vec<String>,
    /// Whether any node may have a lock.
    pub(crate) has_locks: bool,
    /// Whether the world was imported, and so may hold another game's locks.
    pub(crate) is_imported: bool,
    pub(crate) regions: Regions,
    /// Land that the game keeps open to all.
    common_land: Vec<(DimensionId, Region)>,
    /// Each player's claims, by the owner's identity.
    estates: BTreeMap<String, Arc<Estate>>,
    by_plot: FxHashMap<Plot, Arc<Estate>>,
    changed: BTreeMap<String, Estate>,
}

impl Plot {
    pub fn of(dimension: DimensionId, pos: NodePos) -> Self {
        Self(dimension, [pos.block().0.x, pos.block().0.z])
    }

    pub fn region(self) -> Region {
        column(BlockPos::new(self.1[0], 0, self.1[1]).region())
    }

    /// The plots that an area reaches into.
    pub(crate) fn touching(dimension: DimensionId, area: Region) -> impl Iterator<Item = Self> {
        let [low, high] = [area.min(), area.max()].map(|it| it.block().0);
        (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| Self(dimension, [x, z])))
    }
}

impl Estate {
    pub fn new(owner: PlayerName) -> Self {
        Self { owner, friends: Vec::new(), plots: BTreeSet::new(), flags: Flags::default() }
    }

    /// An empty record need not be kept.
    pub fn is_empty(&self) -> bool {
        self.plots.is_empty() && self.friends.is_empty() && self.flags == Flags::default()
    }

    /// Its land in one dimension, as few boxes.
    pub fn boxes(&self, dimension: DimensionId) -> Vec<Region> {
        let mut left =
            BTreeSet::from_iter(self.plots.iter().filter(|it| it.0 == dimension).map(|it| it.1));
        let mut boxes = Vec::new();
        while let Some([x, z]) = left.pop_first() {
            let last_z = (z + 1..).take_while(|&z| left.remove(&[x, z])).last().unwrap_or(z);
            let mut last_x = x;
            while (z..=last_z).all(|z| left.contains(&[last_x + 1, z])) {
                last_x += 1;
                (z..=last_z).for_each(|z| _ = left.remove(&[last_x, z]));
            }
            let [first, last] = [[x, z], [last_x, last_z]].map(|it| Plot(dimension, it).region());
            boxes.push(Region::between(first.min(), last.max()));
        }
        boxes
    }
}

impl Claims {
    pub(crate) fn new(state: &WorldState, is_imported: bool) -> Self {
        let has_locks = is_imported || state.storage.contains_key(HAS_LOCKS_KEY);
        Self { has_locks, is_imported, regions: Regions::load(&state.rows), ..Self::default() }
    }

    /// Refuses new claims that touch the area. This is not saved, so a game asks for it in
    /// [`Game::on_opened`](crate::Game::on_opened).
    pub fn keep_common(&mut self, dimension: DimensionId, area: Region) {
        self.common_land.push((dimension, area));
    }

    /// Fails for a name that is none of the server's roles.
    pub fn check_role(&self, role: &str) -> Result<(), Text> {
        if self.roles.iter().any(|it| it == role) {
            return Ok(());
        }
        Err(Text::key("command-bad-choice")
            .with("word", role)
            .with("choices", self.roles.join(", ")))
    }

    pub(crate) fn is_common(&self, dimension: DimensionId, area: Region) -> bool {
        let mut common = self.common_land.iter().filter(|it| it.0 == dimension);
        common.any(|(_, it)| it.intersection(area).is_some())
    }

    /// Adds a player's stored claims.
    pub fn load(&mut self, estate: Estate) {
        let estate = Arc::new(estate);
        self.by_plot.extend(estate.plots.iter().map(|&plot| (plot, Arc::clone(&estate))));
        self.estates.insert(estate.owner.identity(), estate);
    }

    /// The claims that must be saved, by the identity of their owner.
    pub fn take_changed(&mut self) -> BTreeMap<String, Estate> {
        std::mem::take(&mut self.changed)
    }

    /// Whether any place at all is kept for somebody.
    #[inline]
    pub fn protects_any(&self) -> bool {
        self.spawn_radius > 0
            || !self.by_plot.is_empty()
            || self.regions.len() > 0
            || self.has_locks
    }

    /// How far the world itself says that the spawn's region reaches.
    pub fn stored_spawn_radius(&self) -> u32 {
        self.regions.spawn().area.max().0.x.unsigned_abs()
    }

    /// The regions that reach into an area, but for the spawn's.
    pub fn regions_in(
        &self,
        dimension: DimensionId,
        area: Region,
    ) -> impl Iterator<Item = &ProtectedRegion> {
        self.regions.touching(dimension, area)
    }

    pub fn estates(&self) -> impl Iterator<Item = &Estate> {
        self.estates.values().map(|it| &**it)
    }

    pub(crate) fn plot_count(&self) -> usize {
        self.by_plot.len()
    }

    pub(crate) fn estate_at(&self, plot: Plot) -> Option<&Estate> {
        self.by_plot.get(&plot).map(|it| &**it)
    }

    /// A copy of the owner's claims, to change and [`put`](Self::put) back.
    pub(crate) fn estate(&self, owner: &PlayerName) -> Estate {
        let found = self.estates.get(&owner.identity());
        found.map_or_else(|| Estate::new(owner.clone()), |it| Estate::clone(it))
    }

    pub(crate) fn put(&mut self, estate: Estate) {
        let old = self.estates.remove(&estate.owner.identity());
        for plot in old.iter().flat_map(|it| &it.plots) {
            self.by_plot.remove(plot);
        }
        self.changed.insert(estate.owner.identity(), estate.clone());
        if !estate.is_empty() {
            self.load(estate);
        }
    }

    /// Frees the name's plots, and ends its share in anybody else's.
    pub(crate) fn forget(&mut self, name: &PlayerName) {
        let touched = self.estates().filter(|it| it.owner == *name || it.friends.contains(name));
        for mut estate in Vec::from_iter(touched.cloned()) {
            if estate.owner == *name {
                estate = Estate::new(estate.owner);
            }
            estate.friends.retain(|friend| friend != name);
            self.put(estate);
        }
    }
}

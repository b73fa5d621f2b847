//! Land that only its owner and their friends can change, and the protected spawn.

use std::collections::{BTreeMap, BTreeSet};

use loam_protocol::{EntityId, NAME_CHARS_MAX, PlayerName, Text, clean_line};
use loam_voxel::{BlockPos, NodePos, Region};
use rustc_hash::FxHashMap;

use crate::{Cause, DimensionId, World};

/// In an imported world, a node with such a field is locked for all but the player whom it names.
const LOCK_FIELDS: [&str; 2] = ["owner", "doors_owner"];
/// A node in this group has the lock of the one below it.
const UPPER_HALF_GROUP: &str = "upper_half";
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
    /// Beside the owner and the owner's friends.
    pub members: Vec<PlayerName>,
}

/// Everybody's estates, and the limits that the host sets on them.
#[derive(Default)]
pub struct Claims {
    /// For each player. With 0, nobody can claim more.
    pub plots_max: u32,
    /// How many nodes each way from the spawn point only wardens can change; 0 for none.
    pub spawn_radius: u32,
    pub(crate) has_locks: bool,
    /// By the owner's identity.
    estates: BTreeMap<String, Estate>,
    owners: FxHashMap<Plot, PlayerName>,
    /// With their owners, under each plot that they reach into; the large ones under `None`.
    areas: FxHashMap<Option<Plot>, Vec<(PlayerName, Area)>>,
    changed: BTreeMap<String, Estate>,
}

/// For whom a place is kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeper<'a> {
    Spawn,
    Owner(&'a PlayerName),
    /// Of one node. The name is as the old world had it, where letter case told people apart.
    Lock(&'a [u8]),
}

impl Keeper<'_> {
    pub(crate) fn locked_by(owner: &[u8]) -> Text {
        Text::key("claim-locked")
            .with("owner", clean_line(&String::from_utf8_lossy(owner), NAME_CHARS_MAX))
    }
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

    /// Such a one need not be kept.
    pub fn is_empty(&self) -> bool {
        self.plots.is_empty() && self.friends.is_empty() && self.areas.is_empty()
    }
}

impl Claims {
    /// One that is stored.
    pub fn load(&mut self, estate: Estate) {
        self.owners.extend(estate.plots.iter().map(|&plot| (plot, estate.owner.clone())));
        for area in &estate.areas {
            for key in area.index_keys() {
                self.areas.entry(key).or_default().push((estate.owner.clone(), area.clone()));
            }
        }
        self.estates.insert(estate.owner.identity(), estate);
    }

    /// Those that must be saved.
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

    /// Those that reach into the plot, with their owners.
    pub(crate) fn areas_in(&self, plot: Plot) -> impl Iterator<Item = &(PlayerName, Area)> {
        let listed =
            [Some(plot), None].into_iter().filter_map(|key| self.areas.get(&key)).flatten();
        listed.filter(move |(_, it)| {
            plot.0 == DimensionId::OVERWORLD && it.region.intersection(plot.region()).is_some()
        })
    }

    /// A copy, to change and [`put`](Self::put) back.
    pub(crate) fn estate(&self, owner: &PlayerName) -> Estate {
        self.estates.get(&owner.identity()).cloned().unwrap_or_else(|| Estate::new(owner.clone()))
    }

    pub(crate) fn put(&mut self, estate: Estate) {
        let old = self.estates.remove(&estate.owner.identity());
        old.iter().flat_map(|it| &it.plots).for_each(|plot| _ = self.owners.remove(plot));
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

    fn shares(&self, owner: &PlayerName, name: &PlayerName) -> bool {
        owner == name
            || self.estates.get(&owner.identity()).is_some_and(|it| it.friends.contains(name))
    }
}

impl World {
    /// Whether the player may change or use what is at `pos`. If not, they are told why.
    pub fn admits(&mut self, id: EntityId, pos: NodePos) -> bool {
        let refusal = match self.keeper(pos).filter(|_| !self.is_open_for(id, pos)) {
            _ if !self.is_within_border(pos) => Text::key("border-bars"),
            None => return true,
            Some(Keeper::Spawn) => Text::key("claim-bars-spawn"),
            Some(Keeper::Owner(owner)) => Text::key("claim-bars").with("owner", owner),
            Some(Keeper::Lock(owner)) => Keeper::locked_by(owner),
        };
        self.hint(id, refusal);
        false
    }

    /// Whether the present cause may do harm at `pos`: a player where they are admitted, and fire,
    /// creatures and the like only on land that is kept for nobody.
    pub fn may_harm(&self, pos: NodePos) -> bool {
        match (self.keeper(pos), &self.cause) {
            (None, _) | (_, Cause::Console | Cause::Rollback(_)) => true,
            (Some(keeper), Cause::Player(name)) => {
                self.lets_in(keeper, pos, name)
                    || self.players.values().any(|it| it.is_warden && it.name == *name)
            }
            (Some(_), Cause::Entity(_) | Cause::Rule) => false,
        }
    }

    /// No rule can carry a player's edit past a claim, whether or not it has thought to ask.
    #[inline]
    pub(crate) fn bars_edit(&self, pos: NodePos) -> bool {
        matches!(self.cause, Cause::Player(_)) && !self.may_harm(pos)
    }

    /// No liquid or machine reaches onto kept land from outside it, or over the world border.
    #[inline]
    pub fn bars_flow(&self, from: NodePos, to: NodePos) -> bool {
        self.claims.protects_any()
            && self.keeper(to).is_some_and(|keeper| self.keeper(from) != Some(keeper))
            || !self.is_within_border(to) && self.is_within_border(from)
    }

    pub(crate) fn is_open_for(&self, id: EntityId, pos: NodePos) -> bool {
        match (self.keeper(pos), self.player(id)) {
            (None, _) => true,
            (_, Some(player)) if player.is_warden => true,
            (Some(keeper), Some(player)) => self.lets_in(keeper, pos, &player.name),
            _ => false,
        }
    }

    /// Land that was claimed before the spawn's protection reached it stays its owner's.
    pub(crate) fn keeper(&self, pos: NodePos) -> Option<Keeper<'_>> {
        self.claims.protects_any().then_some(())?;
        let radius = self.claims.spawn_radius;
        let spawn =
            || (radius > 0 && self.nodes_from_spawn(pos) <= radius).then_some(Keeper::Spawn);
        let area = || self.areas_at(pos).next().map(|(owner, _)| owner);
        let owner = || {
            self.claims.owner_of(Plot::of(self.dimension.id, pos)).or_else(area).map(Keeper::Owner)
        };
        self.lock(pos).map(Keeper::Lock).or_else(owner).or_else(spawn)
    }

    /// Whether the node came locked from another world. No machine may work it.
    pub fn is_locked(&self, pos: NodePos) -> bool {
        self.lock(pos).is_some()
    }

    fn lock(&self, pos: NodePos) -> Option<&[u8]> {
        self.claims.has_locks.then_some(())?;
        let is_upper = self.terrain().def_at(pos).groups.contains_key(UPPER_HALF_GROUP);
        let fields = &self.metadata(pos.offset(0, -i32::from(is_upper), 0))?.fields;
        LOCK_FIELDS
            .iter()
            .filter_map(|&key| fields.get(key))
            .map(Vec::as_slice)
            .find(|it| !it.is_empty())
    }

    fn areas_at(&self, pos: NodePos) -> impl Iterator<Item = &(PlayerName, Area)> {
        self.claims
            .areas_in(Plot::of(self.dimension.id, pos))
            .filter(move |(_, it)| it.region.contains(pos))
    }

    fn lets_in(&self, keeper: Keeper, pos: NodePos, name: &PlayerName) -> bool {
        match keeper {
            Keeper::Spawn => false,
            Keeper::Lock(owner) => {
                owner == name.as_str().as_bytes() && !self.has_changed_hands(name)
            }
            Keeper::Owner(owner) => {
                let admits = |(owner, area): &(_, Area)| {
                    self.claims.shares(owner, name) || area.members.contains(name)
                };
                self.claims.shares(owner, name) || self.areas_at(pos).any(admits)
            }
        }
    }

    /// Along x or z, whichever is further.
    pub(crate) fn nodes_from_spawn(&self, pos: NodePos) -> u32 {
        if self.dimension.id != DimensionId::OVERWORLD {
            return u32::MAX;
        }
        let spawn = NodePos::containing(self.spawn.position).0;
        spawn.x.abs_diff(pos.0.x).max(spawn.z.abs_diff(pos.0.z))
    }
}

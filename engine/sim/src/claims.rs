//! Land that only its owner and their friends can change, and the protected spawn.

use std::collections::{BTreeMap, BTreeSet};

use loam_protocol::{EntityId, PlayerName, Text};
use loam_voxel::{BlockPos, NodePos, Region};
use rustc_hash::FxHashMap;

use crate::{Cause, DimensionId, World};

/// The unit of claiming: a column of blocks, from the world's bottom to its top, by x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Plot(pub DimensionId, pub [i32; 2]);

/// All that one player has claimed, and whom they share it with.
#[derive(Clone, Debug, PartialEq)]
pub struct Estate {
    pub owner: PlayerName,
    pub friends: Vec<PlayerName>,
    pub plots: BTreeSet<Plot>,
}

/// Everybody's estates, and the limits that the host sets on them.
#[derive(Default)]
pub struct Claims {
    /// For each player. With 0, nobody can claim more.
    pub plots_max: u32,
    /// How many nodes each way from the spawn point only wardens can change; 0 for none.
    pub spawn_radius: u32,
    /// By the owner's identity.
    estates: BTreeMap<String, Estate>,
    owners: FxHashMap<Plot, PlayerName>,
    changed: BTreeMap<String, Estate>,
}

/// For whom a place is kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keeper<'a> {
    Spawn,
    Owner(&'a PlayerName),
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

impl Estate {
    /// Such a one need not be kept.
    pub fn is_empty(&self) -> bool {
        self.plots.is_empty() && self.friends.is_empty()
    }
}

impl Claims {
    /// One that is stored.
    pub fn load(&mut self, estate: Estate) {
        self.owners.extend(estate.plots.iter().map(|&plot| (plot, estate.owner.clone())));
        self.estates.insert(estate.owner.identity(), estate);
    }

    /// Those that must be saved.
    pub fn take_changed(&mut self) -> BTreeMap<String, Estate> {
        std::mem::take(&mut self.changed)
    }

    /// Whether any place at all is kept for somebody.
    #[inline]
    pub fn protects_any(&self) -> bool {
        self.spawn_radius > 0 || !self.owners.is_empty()
    }

    pub(crate) fn plot_count(&self) -> usize {
        self.owners.len()
    }

    pub(crate) fn owner_of(&self, plot: Plot) -> Option<&PlayerName> {
        self.owners.get(&plot)
    }

    /// A copy, to change and [`put`](Self::put) back.
    pub(crate) fn estate(&self, owner: &PlayerName) -> Estate {
        let none = || Estate { owner: owner.clone(), friends: Vec::new(), plots: BTreeSet::new() };
        self.estates.get(&owner.identity()).cloned().unwrap_or_else(none)
    }

    pub(crate) fn put(&mut self, estate: Estate) {
        let old = self.estates.remove(&estate.owner.identity());
        old.iter().flat_map(|it| &it.plots).for_each(|plot| _ = self.owners.remove(plot));
        self.changed.insert(estate.owner.identity(), estate.clone());
        if !estate.is_empty() {
            self.load(estate);
        }
    }

    /// Frees the name's land, and ends its share in anybody else's.
    pub(crate) fn forget(&mut self, name: &PlayerName) {
        let touched =
            self.estates.values().filter(|it| it.owner == *name || it.friends.contains(name));
        for mut estate in Vec::from_iter(touched.cloned()) {
            if estate.owner == *name {
                (estate.plots, estate.friends) = Default::default();
            }
            estate.friends.retain(|friend| friend != name);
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
                matches!(keeper, Keeper::Owner(owner) if self.claims.shares(owner, name))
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
            (Some(Keeper::Owner(owner)), Some(player)) => self.claims.shares(owner, &player.name),
            _ => false,
        }
    }

    /// Land that was claimed before the spawn's protection reached it stays its owner's.
    pub(crate) fn keeper(&self, pos: NodePos) -> Option<Keeper<'_>> {
        self.claims.protects_any().then_some(())?;
        let radius = self.claims.spawn_radius;
        let spawn =
            || (radius > 0 && self.nodes_from_spawn(pos) <= radius).then_some(Keeper::Spawn);
        self.claims.owner_of(Plot::of(self.dimension.id, pos)).map(Keeper::Owner).or_else(spawn)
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

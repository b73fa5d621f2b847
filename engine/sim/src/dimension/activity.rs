//! Which blocks are active: those near a player or force-loaded, once their neighbours are loaded too.

use std::num::NonZeroU32;

use glam::{DVec3, IVec3};
use loam_protocol::EntityId;
use loam_voxel::{BLOCK_EDGE, BlockMap, BlockPos, BlockSet, Face, Map, NodePos, Region};
use rustc_hash::FxHashSet;

/// The simulation distance around a player, in blocks.
const REACH: IVec3 = IVec3::new(3, 2, 3);

/// Further requests to keep an area active for a while are ignored.
const LEASES_MAX: usize = 256;
/// A dimension that has had no player and nothing force-loaded for this long is idle.
const IDLE_AFTER_TICKS: u32 = 300;

#[derive(Default)]
pub(crate) struct Activity {
    force_loaded: Vec<Region>,
    /// The game's areas, which are active whenever anybody plays.
    kept_loaded: Vec<Region>,
    /// The game's areas that are active with nobody near.
    game_areas: Vec<Region>,
    /// Areas that are active for so many more ticks.
    leases: Vec<(Region, u32)>,
    /// For how long there has been no player and nothing force-loaded.
    empty_ticks: u32,
    /// As of the last update: those areas, and the block of each player, by id.
    areas: FxHashSet<Region>,
    players: Vec<(EntityId, BlockPos)>,
    /// How many of the areas hold each block.
    wanted: BlockMap<NonZeroU32>,
    /// Blocks that are wanted, but are not loaded or lack a neighbour.
    waiting: FxHashSet<BlockPos>,
    active: BlockSet,
}

/// The area that a player in that block keeps active.
fn area_around(pos: BlockPos) -> Region {
    let corner = |sign| NodePos(pos.origin().0 + REACH * BLOCK_EDGE * sign);
    Region::between(corner(-1), corner(1))
}

/// The blocks of `area` that `other` lacks.
fn beyond(area: Option<Region>, other: Option<Region>) -> impl Iterator<Item = BlockPos> {
    let blocks = area.into_iter().flat_map(Region::blocks);
    blocks.filter(move |pos| !other.is_some_and(|it| it.contains(pos.origin())))
}

impl Activity {
    pub(super) fn new(force_loaded: Vec<Region>, starts_idle: bool) -> Self {
        Self {
            force_loaded,
            empty_ticks: if starts_idle { u32::MAX } else { 0 },
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn active(&self) -> &BlockSet {
        &self.active
    }

    pub(super) fn waiting(&self) -> impl Iterator<Item = BlockPos> {
        self.waiting.iter().copied()
    }

    pub(super) fn force_loaded(&self) -> &[Region] {
        &self.force_loaded
    }

    pub(crate) fn force_loaded_mut(&mut self) -> &mut Vec<Region> {
        &mut self.force_loaded
    }

    pub(super) fn kept_loaded(&self) -> &[Region] {
        &self.kept_loaded
    }

    pub(crate) fn keep_loaded(&mut self, area: Region) {
        self.kept_loaded.push(area);
    }

    pub(crate) fn set_game_areas(&mut self, areas: Vec<Region>) {
        self.game_areas = areas;
    }

    pub(crate) fn keep_active(&mut self, area: Region, ticks: u32) {
        if let Some((_, left)) = self.leases.iter_mut().find(|(held, _)| *held == area) {
            *left = ticks.max(*left);
        } else if self.leases.len() < LEASES_MAX {
            self.leases.push((area, ticks));
        }
    }

    /// Whether no area is active, or asked to be.
    pub(crate) fn is_empty(&self) -> bool {
        self.areas.is_empty()
            && self.players.is_empty()
            && self.leases.is_empty()
            && self.game_areas.is_empty()
    }

    /// Counts one tick, and returns whether the dimension is now idle.
    pub(crate) fn count_idle_tick(&mut self, has_players: bool) -> bool {
        let is_empty = !has_players && self.force_loaded.is_empty() && self.game_areas.is_empty();
        self.empty_ticks = if is_empty { self.empty_ticks.saturating_add(1) } else { 0 };
        self.empty_ticks > IDLE_AFTER_TICKS
    }

    /// Whether the block must stay loaded.
    pub(super) fn needs(&self, pos: BlockPos) -> bool {
        self.wanted.contains(pos)
            || Face::ALL.iter().any(|&face| self.wanted.contains(pos.neighbour(face)))
    }

    /// Returns the blocks that have become active, and those that no longer are. Only the edges of areas
    /// that have moved cost anything.
    pub(super) fn update(
        &mut self,
        players: &[(EntityId, DVec3)],
        map: &Map,
    ) -> (Vec<BlockPos>, Vec<BlockPos>) {
        self.leases.retain(|&(_, left)| left > 0);
        for (_, left) in &mut self.leases {
            *left -= 1;
        }
        let moves = self.take_moves(players);
        for pos in moves.iter().flat_map(|&[old, new]| beyond(new, old)) {
            let count =
                self.wanted.get(pos).map_or(NonZeroU32::MIN, |count| count.saturating_add(1));
            if self.wanted.insert(pos, count).is_none() {
                self.waiting.insert(pos);
            }
        }
        let mut asleep = Vec::new();
        for pos in moves.iter().flat_map(|&[old, new]| beyond(old, new)) {
            if let Some(count) =
                self.wanted.get(pos).and_then(|count| NonZeroU32::new(count.get() - 1))
            {
                self.wanted.insert(pos, count);
            } else {
                self.wanted.remove(pos);
                self.waiting.remove(&pos);
                asleep.extend(self.active.remove(pos).then_some(pos));
            }
        }

        let is_there = |pos: BlockPos| map.contains(pos) || !pos.is_in_world();
        let is_ready = |&pos: &BlockPos| {
            map.contains(pos) && Face::ALL.iter().all(|&face| is_there(pos.neighbour(face)))
        };
        let woken: Vec<_> = self.waiting.extract_if(is_ready).collect();
        // The set is scanned in every tick, at a cost that grows with its capacity.
        self.waiting.shrink_to(4 * self.waiting.len());
        for &pos in &woken {
            self.active.insert(pos);
        }
        (woken, asleep)
    }

    /// Each area that has come, gone or moved since the last call, as it was and as it is. `players` are in
    /// the order of their ids.
    fn take_moves(&mut self, players: &[(EntityId, DVec3)]) -> Vec<[Option<Region>; 2]> {
        let kept = if players.is_empty() { &[][..] } else { &self.kept_loaded };
        let leased = self.leases.iter().map(|(area, _)| area).chain(&self.game_areas);
        let areas =
            FxHashSet::from_iter(self.force_loaded.iter().chain(kept).chain(leased).copied());
        let mut moves =
            Vec::from_iter(areas.difference(&self.areas).map(|&area| [None, Some(area)]));
        moves.extend(self.areas.difference(&areas).map(|&area| [Some(area), None]));
        self.areas = areas;

        let now = players.iter().map(|&(id, position)| (id, NodePos::containing(position).block()));
        let mut before = std::mem::replace(&mut self.players, now.collect()).into_iter().peekable();
        for &(id, pos) in &self.players {
            while let Some((_, left)) = before.next_if(|&(other, _)| other < id) {
                moves.push([Some(area_around(left)), None]);
            }
            let old = before.next_if(|&(other, _)| other == id).map(|(_, old)| old);
            if old != Some(pos) {
                moves.push([old.map(area_around), Some(area_around(pos))]);
            }
        }
        moves.extend(before.map(|(_, left)| [Some(area_around(left)), None]));
        moves
    }
}

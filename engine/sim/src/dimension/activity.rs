//! Which blocks are active: those near a player or force-loaded, once their neighbours are loaded too.

use glam::{DVec3, IVec3};
use loam_protocol::EntityId;
use loam_voxel::{BLOCK_EDGE, BlockPos, Face, Map, NodePos, Region};
use rustc_hash::{FxHashMap, FxHashSet};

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
    /// Areas that are active for so many more ticks.
    leases: Vec<(Region, u32)>,
    /// For how long there has been no player and nothing force-loaded.
    empty_ticks: u32,
    areas: FxHashMap<Ticket, Region>,
    /// How many of the areas hold each block.
    wanted: FxHashMap<BlockPos, u32>,
    /// Blocks that are wanted, but are not loaded or lack a neighbour.
    waiting: FxHashSet<BlockPos>,
    active: FxHashSet<BlockPos>,
}

/// Why an area is active.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ticket {
    Player(EntityId),
    Area(Region),
}

impl Ticket {
    fn player(id: EntityId, position: DVec3) -> (Self, Region) {
        let origin = NodePos::containing(position).block().origin().0;
        let corner = |sign| NodePos(origin + REACH * BLOCK_EDGE * sign);
        (Self::Player(id), Region::between(corner(-1), corner(1)))
    }
}

/// The blocks that each ticket has in `these` and not in `those`.
fn beyond<'a>(
    these: &'a FxHashMap<Ticket, Region>,
    those: &'a FxHashMap<Ticket, Region>,
) -> impl Iterator<Item = BlockPos> {
    let pairs = these.iter().map(|(ticket, area)| (area, those.get(ticket)));
    pairs.filter(|&(area, other)| Some(area) != other).flat_map(|(area, other)| {
        area.blocks().filter(move |pos| !other.is_some_and(|it| it.contains(pos.origin())))
    })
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
    pub(crate) fn active(&self) -> &FxHashSet<BlockPos> {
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

    pub(crate) fn keep_active(&mut self, area: Region, ticks: u32) {
        if let Some((_, left)) = self.leases.iter_mut().find(|(held, _)| *held == area) {
            *left = ticks.max(*left);
        } else if self.leases.len() < LEASES_MAX {
            self.leases.push((area, ticks));
        }
    }

    /// Whether no area is active, or asked to be.
    pub(crate) fn is_empty(&self) -> bool {
        self.areas.is_empty() && self.leases.is_empty()
    }

    /// Counts one tick, and returns whether the dimension is now idle.
    pub(crate) fn count_idle_tick(&mut self, has_players: bool) -> bool {
        let is_empty = !has_players && self.force_loaded.is_empty();
        self.empty_ticks = if is_empty { self.empty_ticks.saturating_add(1) } else { 0 };
        self.empty_ticks > IDLE_AFTER_TICKS
    }

    /// Whether the block must stay loaded.
    pub(super) fn needs(&self, pos: BlockPos) -> bool {
        self.wanted.contains_key(&pos)
            || Face::ALL.iter().any(|&face| self.wanted.contains_key(&pos.neighbour(face)))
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
        let kept = if players.is_empty() { &[][..] } else { &self.kept_loaded };
        let areas =
            self.force_loaded.iter().chain(kept).chain(self.leases.iter().map(|(area, _)| area));
        let around_players = players.iter().map(|&(id, position)| Ticket::player(id, position));
        let now: FxHashMap<_, _> =
            around_players.chain(areas.map(|&area| (Ticket::Area(area), area))).collect();
        let mut asleep = Vec::new();
        for pos in beyond(&now, &self.areas) {
            let count = self.wanted.entry(pos).or_default();
            *count += 1;
            if *count == 1 {
                self.waiting.insert(pos);
            }
        }
        for pos in beyond(&self.areas, &now) {
            let count = self.wanted.entry(pos).or_insert(1);
            *count -= 1;
            if *count == 0 {
                self.wanted.remove(&pos);
                self.waiting.remove(&pos);
                asleep.extend(self.active.take(&pos));
            }
        }
        self.areas = now;
        let is_there = |pos: BlockPos| map.contains(pos) || !pos.is_in_world();
        let is_ready = |&pos: &BlockPos| {
            map.contains(pos) && Face::ALL.iter().all(|&face| is_there(pos.neighbour(face)))
        };
        let woken: Vec<_> = self.waiting.extract_if(is_ready).collect();
        // The set is scanned in every tick, at a cost that grows with its capacity.
        self.waiting.shrink_to(4 * self.waiting.len());
        self.active.extend(&woken);
        (woken, asleep)
    }
}

//! Which land a level keeps loaded, beside what clients are being sent.

use loam_sim::{Dimension, DimensionId, Role, Sim, World};
use loam_voxel::{BLOCK_EDGE, BlockPos, CHUNK_BLOCKS, Face, NodePos, Region};

use crate::land::{Hold, Land};

/// So many nodes around the spawn point are loaded, unless the room is suspended.
const SPAWN_HELD_NODES: i32 = 2 * BLOCK_EDGE;
/// So many nodes around each player are kept loaded and stamped, once in so many ticks.
const PLAYER_HELD_NODES: i32 = 2 * BLOCK_EDGE;
const PLAYER_HOLD_TICKS: u64 = 200;
/// So many are asked for in every tick in which a player stands in land that is not active.
const PLAYER_NEEDED_NODES: i32 = 4;
/// The blocks that hold entities are gone through once in so many ticks.
const ENTITY_HOLD_TICKS: u64 = 20;
/// Blocks that wait to become active are asked for, so many a tick, as if they were three blocks off.
const WAITING_BLOCKS_MAX: usize = 2048;
const ACTIVE_URGENCY: u32 = 9;

/// One dimension's.
pub(super) struct KeptLand {
    here: DimensionId,
    /// The spawn, then the areas that the game keeps loaded, then the force-loaded ones.
    holds: Vec<Hold>,
    /// Whether all of those have come.
    is_loaded: bool,
    /// Blocks that are not loaded, and in which entities wait.
    awaited: Vec<BlockPos>,
}

impl KeptLand {
    pub(super) fn new(here: DimensionId) -> Self {
        Self { here, holds: Vec::new(), is_loaded: false, awaited: Vec::new() }
    }

    pub(super) fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    pub(super) fn hold(
        &mut self,
        sim: &mut Sim,
        land: &mut Land,
        tick: u64,
        is_watched: impl Fn(BlockPos) -> bool,
    ) {
        let here = self.here;
        self.hold_areas(&sim.world, sim.dimension(here), land);
        hold_around_players(sim, land, here, tick);
        hold_waiting_blocks(sim.dimension(here), land);
        self.hold_under_entities(sim.dimension(here), land, tick, is_watched);
        for (place, pos) in (0..).zip(sim.dimension_mut(here).take_requested()) {
            land.want(here.site(pos), ACTIVE_URGENCY + place / CHUNK_BLOCKS as u32);
        }
    }

    /// `commands` are the areas that running commands wait for.
    pub(super) fn unload_rest<'a>(
        &self,
        sim: &mut Sim,
        land: &mut Land,
        commands: impl Iterator<Item = &'a Hold>,
    ) {
        let own = self.holds.iter().map(|hold| hold.region);
        land.sweep(sim, self.here, own.chain(commands.filter_map(|it| it.region_in(self.here))));
    }

    /// The game's own areas stay, since it may hold the ids of their entities. The spawn is fetched again in the next tick.
    pub(super) fn shed(&mut self, sim: &mut Sim, land: &mut Land) {
        (self.holds, self.is_loaded) = (Vec::new(), false);
        let kept = sim.dimension(self.here).kept_loaded().iter().map(|it| it.grown(BLOCK_EDGE));
        let kept = Vec::from_iter(kept);
        land.shed(sim, self.here, kept.into_iter());
    }

    /// The spawn, and the areas that the game or a command keeps loaded.
    fn hold_areas(&mut self, world: &World, dimension: &Dimension, land: &mut Land) {
        let here = self.here;
        let spawn = Region::at(NodePos::containing(world.spawn.position)).grown(SPAWN_HELD_NODES);
        let spawn =
            (here == DimensionId::OVERWORLD && !world.registry.unloads_spawn).then_some(spawn);
        // A block is active only once its neighbours are there.
        let areas = dimension
            .kept_loaded()
            .iter()
            .chain(dimension.force_loaded())
            .map(|area| area.grown(BLOCK_EDGE));
        let areas = spawn.into_iter().chain(areas);
        if !self.holds.iter().map(|hold| hold.region).eq(areas.clone()) {
            self.holds = areas.map(|area| Hold::new(here, area)).collect();
        }
        let mut is_loaded = true;
        for hold in &mut self.holds {
            is_loaded &= hold.fetch(land);
        }
        self.is_loaded |= is_loaded;
    }

    /// An entity must neither wait in missing land, nor vanish from under someone's eyes.
    fn hold_under_entities(
        &mut self,
        dimension: &Dimension,
        land: &mut Land,
        tick: u64,
        is_watched: impl Fn(BlockPos) -> bool,
    ) {
        if tick.is_multiple_of(ENTITY_HOLD_TICKS) {
            let is_needed = |&pos: &_| is_watched(pos) || !dimension.map().contains(pos);
            self.awaited = dimension.entities().blocks().filter(is_needed).collect();
        }
        self.awaited.retain(|&pos| !land.want(self.here.site(pos), 0));
    }
}

fn hold_around_players(sim: &mut Sim, land: &mut Land, here: DimensionId, tick: u64) {
    let game_time = sim.world.game_time();
    let players = sim.world.all_players().filter(|(_, player)| player.dimension() == here);
    let players = players.map(|(id, it)| (id, NodePos::containing(it.body.position), it.role()));
    for (id, feet, role) in Vec::from_iter(players) {
        let is_due = (tick + u64::from(id.0)).is_multiple_of(PLAYER_HOLD_TICKS);
        if !is_due && sim.dimension(here).is_active(feet.block()) {
            continue;
        }
        let reach = if is_due { PLAYER_HELD_NODES } else { PLAYER_NEEDED_NODES };
        for pos in Region::at(feet).grown(reach).blocks() {
            if land.want(here.site(pos), 0) && is_due && role != Role::Observer {
                sim.dimension_mut(here).stamp(pos, game_time);
            }
        }
    }
}

fn hold_waiting_blocks(dimension: &Dimension, land: &mut Land) {
    for pos in dimension.waiting_blocks().take(WAITING_BLOCKS_MAX) {
        let around = Face::ALL.map(|face| pos.neighbour(face));
        for pos in around.into_iter().chain([pos]) {
            land.want(dimension.id().site(pos), ACTIVE_URGENCY);
        }
    }
}

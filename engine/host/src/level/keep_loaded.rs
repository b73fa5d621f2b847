//! Which land a level keeps loaded, beside what clients are being sent.

use loam_sim::DimensionId;
use loam_voxel::{BLOCK_EDGE, CHUNK_BLOCKS, Face, NodePos, Region};

use super::Level;
use crate::land::Hold;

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

impl Level {
    pub(super) fn hold_land(&mut self, here: DimensionId) {
        self.hold_areas(here);
        self.hold_around_players(here);
        self.hold_waiting_blocks(here);
        self.hold_under_entities(here);
        for (place, pos) in (0..).zip(self.sim.dimension_mut(here).take_requested()) {
            self.land.want(here.site(pos), ACTIVE_URGENCY + place / CHUNK_BLOCKS as u32);
        }
    }

    /// `commands` are the areas that running commands wait for.
    pub(super) fn unload_land<'a>(
        &mut self,
        here: DimensionId,
        commands: impl Iterator<Item = &'a Hold>,
    ) {
        let own =
            self.dimensions[here.index()].holds.iter().filter_map(|hold| hold.region_in(here));
        self.land.sweep(
            &mut self.sim,
            here,
            own.chain(commands.filter_map(|hold| hold.region_in(here))),
        );
    }

    /// The game's own areas stay, since it may hold the ids of their entities. The spawn is fetched again in the next tick.
    pub(super) fn shed_land(&mut self, here: DimensionId) {
        let own = &mut self.dimensions[here.index()];
        (own.holds, own.is_loaded) = (Vec::new(), false);
        let kept = self.sim.dimension(here).kept_loaded().iter().map(|it| it.grown(BLOCK_EDGE));
        let kept = Vec::from_iter(kept);
        self.land.shed(&mut self.sim, here, kept.into_iter());
    }

    /// The spawn, and the areas that the game or a command keeps loaded.
    fn hold_areas(&mut self, here: DimensionId) {
        let (world, dimension) = (&self.sim.world, self.sim.dimension(here));
        let own = &mut self.dimensions[here.index()];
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
        if !own.holds.iter().map(|hold| hold.region).eq(areas.clone()) {
            own.holds = areas.map(|area| Hold::new(here, area)).collect();
        }
        let mut is_loaded = true;
        for hold in &mut own.holds {
            is_loaded &= hold.fetch(&mut self.land);
        }
        own.is_loaded |= is_loaded;
    }

    fn hold_around_players(&mut self, here: DimensionId) {
        let game_time = self.sim.world.game_time();
        let players = self.sim.world.all_players().filter(|(_, player)| player.dimension() == here);
        for (id, feet) in
            Vec::from_iter(players.map(|(id, it)| (id, NodePos::containing(it.body.position))))
        {
            let is_observer = self.is_observer(id);
            let is_due = (self.pacer.ticks() + u64::from(id.0)).is_multiple_of(PLAYER_HOLD_TICKS);
            if !is_due && self.sim.dimension(here).is_active(feet.block()) {
                continue;
            }
            let reach = if is_due { PLAYER_HELD_NODES } else { PLAYER_NEEDED_NODES };
            for pos in Region::at(feet).grown(reach).blocks() {
                if self.land.want(here.site(pos), 0) && is_due && !is_observer {
                    self.sim.dimension_mut(here).stamp(pos, game_time);
                }
            }
        }
    }

    fn hold_waiting_blocks(&mut self, here: DimensionId) {
        for pos in self.sim.dimension(here).waiting_blocks().take(WAITING_BLOCKS_MAX) {
            let around = Face::ALL.map(|face| pos.neighbour(face));
            for pos in around.into_iter().chain([pos]) {
                self.land.want(here.site(pos), ACTIVE_URGENCY);
            }
        }
    }

    /// An entity must neither wait in missing land, nor vanish from under someone's eyes.
    fn hold_under_entities(&mut self, here: DimensionId) {
        let map = self.sim.dimension(here).map();
        let own = &mut self.dimensions[here.index()];
        if self.pacer.ticks().is_multiple_of(ENTITY_HOLD_TICKS) {
            let is_needed = |&pos: &_| own.watchers.is_watched(pos) || !map.contains(pos);
            own.awaited = self.sim.dimension(here).entities().blocks().filter(is_needed).collect();
        }
        own.awaited.retain(|&pos| !self.land.want(here.site(pos), 0));
    }
}

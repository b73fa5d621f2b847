//! What a game sees of a world: all its parts, through a view of one dimension.
//!
//! The parts keep their own state. The files of this folder only combine them into the methods that
//! games call, by subject, and none of those runs a hook.

mod bodies;
mod dimensions;
mod effects;
mod forms;
mod host;
mod items;
mod land;
mod nodes;
mod players;
mod protection;
mod riding;
mod rules;

use loam_jobs::Fork;
use loam_protocol::Text;
use loam_voxel::NodePos;
use rustc_hash::FxHashSet;

pub(crate) use self::bodies::{PATH_PLACES_PER_TICK, path_for};
pub use self::{forms::InventoryMove, host::HostRequest, land::BlockSource};
use crate::{
    content::Registry,
    dimension::{Dimension, DimensionState},
    entities::EntityIds,
    map::{Cause, DimensionId},
    metadata::Fields,
    players::{Players, SpawnPoint},
    protection::{AuditLog, Claims},
    state::{
        Builders, Clock, GameRules, Outbox, Profile, Rows, Scripts, SharedHud, TimedCommands,
        WeatherCycle, WorldState,
    },
};

/// A world, as seen from one of its dimensions: whatever takes a position works in that dimension,
/// which these pages call the *present* one. [`within`](Self::within) gives a view of another. Time,
/// rules, storage, scores and entity ids are the whole world's.
pub struct World {
    /// The game's content, with this world's ids.
    pub registry: Registry,
    /// Where newcomers begin and the dead respawn, in the overworld.
    pub spawn: SpawnPoint,
    /// The game's own values, saved with the world.
    pub storage: Fields,
    /// The same, for values that are many.
    pub rows: Rows,
    /// The engine's random numbers, which the game may use too.
    pub rng: fastrand::Rng,
    /// To check a place, rules ask [`admits`](Self::admits) and [`may_harm`](Self::may_harm).
    pub claims: Claims,
    /// The state of command functions, which the host runs.
    pub scripts: Scripts,
    /// How many rollbacks there have been, which is the number of the last.
    pub rollbacks: u32,
    /// The dimensions, by id.
    dimensions: Vec<Dimension>,
    /// Stored dimensions that the game does not have, which are kept as they are.
    unknown_dimensions: Vec<DimensionState>,
    players: Players,
    entity_ids: EntityIds,
    clock: Clock,
    weather: WeatherCycle,
    rules: GameRules,
    timed_commands: TimedCommands,
    audit: AuditLog,
    builders: Builders,
    hud: SharedHud,
    outbox: Outbox,
    tick: TickState,
    fork: Fork,
    block_source: Option<BlockSource>,
    view: View,
}

/// The arguments that every method of a [`World`] shares. They are passed to [`World::within`] and
/// [`World::because_of`], and hold for that call.
struct View {
    dimension: DimensionId,
    cause: Cause,
}

/// What the tick and its hooks tell each other. None of it is saved.
#[derive(Default)]
pub(crate) struct TickState {
    /// Places that searches for paths may still look at in this tick.
    pub(crate) path_budget: u32,
    pub(crate) is_handling_tick: bool,
    /// Where metadata may have changed since players were last told, in any dimension.
    changed_metadata: FxHashSet<NodePos>,
    pub(crate) match_result: Option<Text>,
    pub(crate) requests: Vec<HostRequest>,
    pub(crate) profile: Option<Profile>,
}

/// A world's parts, for the engine's code that needs several at once.
pub(crate) struct WorldParts<'a> {
    pub(crate) registry: &'a Registry,
    pub(crate) rng: &'a mut fastrand::Rng,
    /// The dimension of the view.
    pub(crate) dimension: &'a mut Dimension,
    pub(crate) players: &'a mut Players,
    pub(crate) clock: &'a mut Clock,
    pub(crate) weather: &'a mut WeatherCycle,
    pub(crate) timed_commands: &'a mut TimedCommands,
    pub(crate) audit: &'a mut AuditLog,
    pub(crate) builders: &'a mut Builders,
    pub(crate) outbox: &'a mut Outbox,
    pub(crate) tick: &'a mut TickState,
    pub(crate) fork: &'a Fork,
}

impl World {
    pub(crate) fn new(mut registry: Registry, mut state: WorldState) -> Self {
        registry.check_for_missing_packs(&mut state.storage);
        let claims = Claims::new(&state, !registry.undefined.imported.is_empty());
        let count = registry.dimensions.len() + 1;
        state.dimensions.resize_with(count.max(state.dimensions.len()), DimensionState::default);
        let unknown_dimensions = state.dimensions.split_off(count);
        let entity_ids = EntityIds::default();
        let open =
            |(id, stored)| Dimension::new(DimensionId(id), &registry, stored, entity_ids.clone());
        let dimensions = (0..).zip(state.dimensions).map(open).collect();
        let mut world = Self {
            claims,
            registry,
            spawn: state.spawn.unwrap_or_default(),
            storage: state.storage,
            rows: state.rows,
            rng: fastrand::Rng::with_seed(state.game_time),
            scripts: Scripts::new(state.scripts),
            rollbacks: state.rollbacks,
            dimensions,
            unknown_dimensions,
            players: Players::default(),
            entity_ids,
            clock: Clock::new(state.game_time, state.day_time),
            weather: state.weather,
            rules: state.rules,
            timed_commands: state.timed_commands,
            audit: AuditLog::new(state.audit_entries),
            builders: Builders::default(),
            hud: SharedHud::default(),
            outbox: Outbox::default(),
            tick: TickState::default(),
            fork: Fork::default(),
            block_source: None,
            view: View { dimension: DimensionId::OVERWORLD, cause: Cause::Rule },
        };
        for id in world.dimension_ids().skip(1) {
            world.within(id, |world| {
                world.set_sky(world.registry.dimensions[id.index() - 1].sky);
                world.set_day_night_ratio(Some(0.0));
            });
        }
        world
    }

    /// What to save beside the blocks and the players.
    pub(crate) fn state(&self) -> WorldState {
        let dimensions = self.dimensions.iter().map(Dimension::state);
        WorldState {
            names: self.registry.nodes.names(),
            game_time: self.game_time(),
            day_time: Some(self.day_time()),
            spawn: Some(self.spawn),
            weather: self.weather.clone(),
            rules: self.rules.clone(),
            timed_commands: self.timed_commands.clone(),
            storage: self.storage.clone(),
            rows: self.rows.clone(),
            audit_entries: self.audit.next_serial(),
            rollbacks: self.rollbacks,
            scripts: self.scripts.record.clone(),
            dimensions: dimensions.chain(self.unknown_dimensions.clone()).collect(),
        }
    }

    /// Runs `work` on a view of that dimension. `None` if there is no such dimension.
    pub fn within<R>(&mut self, id: DimensionId, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        within(self, |world| world, id, work)
    }

    /// Runs `work` with its edits put down to `cause`.
    pub fn because_of<R>(&mut self, cause: Cause, work: impl FnOnce(&mut Self) -> R) -> R {
        because_of(self, |world| world, cause, work)
    }

    /// Changes the cause until the enclosing [`because_of`](Self::because_of) returns. It is for rules that
    /// cannot pass a closure, such as a script's.
    pub fn set_cause(&mut self, cause: Cause) {
        self.view.cause = cause;
    }

    /// To whom edits are being put down.
    #[inline]
    pub fn cause(&self) -> &Cause {
        &self.view.cause
    }

    /// The view of the overworld with which the host's call into the game begins.
    pub(crate) fn root_view(&mut self, cause: Cause) -> &mut Self {
        self.view = View { dimension: DimensionId::OVERWORLD, cause };
        self
    }

    #[inline]
    pub(crate) fn dimension(&self) -> &Dimension {
        &self.dimensions[self.view.dimension.index()]
    }

    #[inline]
    pub(crate) fn dimension_mut(&mut self) -> &mut Dimension {
        &mut self.dimensions[self.view.dimension.index()]
    }

    #[inline]
    pub(crate) fn parts(&mut self) -> WorldParts<'_> {
        WorldParts {
            registry: &self.registry,
            rng: &mut self.rng,
            dimension: &mut self.dimensions[self.view.dimension.index()],
            players: &mut self.players,
            clock: &mut self.clock,
            weather: &mut self.weather,
            timed_commands: &mut self.timed_commands,
            audit: &mut self.audit,
            builders: &mut self.builders,
            outbox: &mut self.outbox,
            tick: &mut self.tick,
            fork: &self.fork,
        }
    }

    pub(crate) fn fork(&self) -> &Fork {
        &self.fork
    }

    pub(crate) fn set_fork(&mut self, fork: Fork) {
        self.fork = fork;
    }

    pub(crate) fn all_dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    pub(crate) fn all_dimensions_mut(&mut self) -> &mut [Dimension] {
        &mut self.dimensions
    }

    pub(crate) fn entity_ids(&self) -> &EntityIds {
        &self.entity_ids
    }

    pub(crate) fn builders(&self) -> &Builders {
        &self.builders
    }

    pub(crate) fn timed_commands(&self) -> &TimedCommands {
        &self.timed_commands
    }

    pub(crate) fn outbox(&self) -> &Outbox {
        &self.outbox
    }
}

/// [`World::within`], for a world or for something that holds one.
pub(crate) fn within<T, R>(
    holder: &mut T,
    world: fn(&mut T) -> &mut World,
    id: DimensionId,
    work: impl FnOnce(&mut T) -> R,
) -> Option<R> {
    if id.index() >= world(holder).dimensions.len() {
        return None;
    }
    let outer = std::mem::replace(&mut world(holder).view.dimension, id);
    let result = work(holder);
    world(holder).view.dimension = outer;
    Some(result)
}

/// [`World::because_of`], for a world or for something that holds one.
#[inline]
pub(crate) fn because_of<T, R>(
    holder: &mut T,
    world: fn(&mut T) -> &mut World,
    cause: Cause,
    work: impl FnOnce(&mut T) -> R,
) -> R {
    let outer = std::mem::replace(&mut world(holder).view.cause, cause);
    let result = work(holder);
    world(holder).view.cause = outer;
    result
}

//! Version 1, as Loam 0.1 wrote it. Never change the order, number or types of anything here.

use loam_formats::{
    Frozen, frozen, stored_as,
    v1::{Appearance, Fields, Inventory, Look, Node, Ride, Stack, Text},
};
use loam_physics as physics;
use loam_protocol::{self as protocol, PlayerName};

use crate::{DimensionId, building, entities::SavedState, map, state};

stored_as! {
    DimensionId as u16: |id| id.0, DimensionId;
    crate::Plot as (u16, [i32; 2]): |plot| (plot.0.0, plot.1), |(id, at)| crate::Plot(DimensionId(id), at);
}

frozen! {
    struct BlockExtras = crate::BlockExtras {
        metadata: Vec<(u16, Box<Metadata>)>,
        timers: Vec<(u16, NodeTimer)>,
        unsettled_liquids: Vec<u16>,
        entities: Vec<Entity>,
        node_ticks: Vec<ScheduledTick>,
        fluid_ticks: Vec<ScheduledTick>,
        node_events: Vec<ScheduledTick>,
        visited_at: u64,
        is_worked: bool,
    } + { active_at: 0 }
    struct Metadata = crate::Metadata { fields: Fields, inventory: Inventory }
    struct NodeTimer = crate::NodeTimer { timeout_ms: u32, elapsed_ms: u32 }
    struct ScheduledTick = crate::ScheduledTick { due: u64, priority: i8, order: u64, at: u16, kind: u16 }

    struct LooseBody = physics::LooseBody {
        position: [f64; 3],
        velocity: [f32; 3],
        width: f32,
        height: f32,
        drive: [f32; 2],
        friction: f32,
        floats: bool,
        on_ground: bool,
        flight: Flight,
    }
    enum Flight = physics::Flight { None, AmongNodes, ThroughNodes }

    struct Player = crate::PlayerRecord {
        name: PlayerName,
        dimension: u16,
        mount: Option<Entity>,
        position: [f64; 3],
        velocity: [f32; 3],
        fallen: f32,
        flying: bool,
        look: Look,
        mobility: Mobility,
        abilities: Abilities,
        vitals: Vitals,
        inventory: Inventory,
        selected: u8,
        fields: Fields,
    }
    struct Mobility = physics::Mobility { may_fly: bool, is_ghost: bool, speed_percent: u16 }
    struct Abilities = protocol::Abilities {
        invulnerable: bool,
        instant_dig: bool,
        endless_items: bool,
        only_watches: bool,
        reach: f32,
    }
    struct Vitals = protocol::Vitals { health: u16, breath: u16 }

    struct WorldState = crate::WorldState {
        names: Vec<String>,
        game_time: u64,
        day_time: Option<u32>,
        spawn: Option<SpawnPoint>,
        weather: WeatherCycle,
        rules: GameRules,
        timed_commands: TimedCommands,
        storage: Fields,
        audit_entries: u64,
        rollbacks: u32,
        scripts: Scripts,
        dimensions: Vec<DimensionState>,
    } + { rows: crate::Rows::default() }
    struct SpawnPoint = crate::SpawnPoint { position: [f64; 3], look: Look }
    struct WeatherCycle = crate::WeatherCycle { rain: Spell, thunder: Spell }
    struct GameRules = crate::GameRules { difficulty: Difficulty, values: Vec<(String, u32)> }
    struct TimedCommands = crate::TimedCommands { lines: Vec<(u64, String)> }
    struct Spell = state::Spell { is_on: bool, ends_at: Option<u64> }
    enum Difficulty = crate::Difficulty { Peaceful, Easy, Normal, Hard }
    struct Scripts = crate::ScriptRecord { scoreboard: Scoreboard, scheduled: Vec<(String, u64)> }
    struct Scoreboard = state::Scoreboard {
        objectives: Vec<(String, Objective)>,
        sidebar: Option<String>,
        last_serial: u64,
    }
    struct Objective = state::Objective {
        field: String,
        criterion: Criterion,
        title: Text,
        scores: Box<Vec<(String, (String, i32))>>,
    }
    enum Criterion = crate::Criterion { Dummy, Deaths, PlayerKills, CreatureKills, Dug, Placed, Joins }
    struct DimensionState = crate::DimensionState {
        name: String,
        force_loaded: Vec<[[i32; 3]; 2]>,
        border: Border,
        unplaced_entities: Vec<Entity>,
    }
    struct Border = crate::Border {
        centre: [f64; 2],
        width: f64,
        goal: f64,
        ticks_left: u32,
        damage: f64,
        margin: f64,
        warning_nodes: f64,
        warning_seconds: u32,
    }

    struct Estate = crate::Estate { owner: PlayerName, friends: Vec<PlayerName>, plots: Vec<(u16, [i32; 2])> } + { flags: crate::Flags::default() }

    struct BlockSite = crate::BlockSite { dimension: u16, pos: [i32; 3] }
    struct AuditEntry = crate::AuditEntry {
        serial: u64,
        time_s: u64,
        dimension: u16,
        pos: [i32; 3],
        cause: Cause,
        alteration: Alteration,
    }
    enum Cause = crate::Cause {
        Player(name: PlayerName),
        Console,
        Entity(kind: String),
        Rule,
        Rollback(number: u32),
    }
    enum Alteration = crate::Alteration {
        Node { old: Node, new: Node, lost: Option<Box<Metadata>> },
        Slot(change: Box<SlotChange>),
        Field(change: Box<FieldChange>),
        Undid(serials: Vec<u64>),
    }
    struct SlotChange = crate::SlotChange { list: String, index: u64, old: Option<Stack>, new: Option<Stack> }
    struct FieldChange = crate::FieldChange { key: String, old: Option<Vec<u8>>, new: Option<Vec<u8>> }

    struct Structure = building::Structure {
        size: [i32; 3],
        names: Vec<String>,
        nodes: Vec<Node>,
        extras: Vec<(u32, NodeExtras)>,
    }
    struct NodeExtras = map::NodeExtras {
        metadata: Option<Box<Metadata>>,
        timer: Option<NodeTimer>,
        tick: Option<(u32, i8)>,
    }
}

/// An entity's typed state is stored as the last of its fields, so the record needs no new version.
const STATE_FIELD: &str = "#state";

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Entity {
    kind: String,
    body: LooseBody,
    look: Look,
    appearance: Box<Appearance>,
    stack: Option<Stack>,
    pickup_delay: u16,
    age: u32,
    think_period: u8,
    swing_ticks: u8,
    path: Vec<[i32; 3]>,
    pace: f32,
    /// All 0, unless Loam 0.1 wrote it and the game has not changed the entity's state since.
    memory: [i32; 8],
    fields: Fields,
    ride: Option<Ride>,
    is_passenger: bool,
}

impl Frozen<crate::Entity> for Entity {
    fn freeze(live: &crate::Entity) -> Self {
        let crate::Entity {
            kind,
            body,
            look,
            appearance,
            stack,
            pickup_delay,
            age,
            think_period,
            swing_ticks,
            path,
            pace,
            state,
            fields,
            ride,
            is_passenger,
            mount: _,
        } = live;
        // A visual may name other entities, whose ids are not saved.
        let hidden = appearance.figure.visual().map(|_| {
            let hidden = loam_protocol::Appearance {
                figure: loam_protocol::Figure::Hidden,
                name_tag: None,
                size: None,
                ..(**appearance).clone()
            };
            std::sync::Arc::new(hidden)
        });
        let (mut memory, mut fields) = ([0; 8], Fields::freeze(fields));
        match state.save() {
            SavedState::Empty => {}
            SavedState::Encoded(bytes) => fields.push((STATE_FIELD.to_owned(), bytes)),
            SavedState::Memory(numbers) => memory = numbers,
        }
        Self {
            kind: Frozen::freeze(kind),
            body: Frozen::freeze(body),
            look: Frozen::freeze(look),
            appearance: Frozen::freeze(hidden.as_ref().unwrap_or(appearance)),
            stack: Frozen::freeze(stack),
            pickup_delay: *pickup_delay,
            age: *age,
            think_period: *think_period,
            swing_ticks: *swing_ticks,
            path: Frozen::freeze(path),
            pace: *pace,
            memory,
            fields,
            ride: Frozen::freeze(ride),
            is_passenger: *is_passenger,
        }
    }

    fn thaw(mut self) -> crate::Entity {
        let state = if self.memory != [0; 8] {
            SavedState::Memory(self.memory)
        } else if let Some((_, bytes)) = self.fields.pop_if(|(name, _)| name == STATE_FIELD) {
            SavedState::Encoded(bytes)
        } else {
            SavedState::Empty
        };
        crate::Entity {
            kind: self.kind.thaw(),
            body: self.body.thaw(),
            look: self.look.thaw(),
            appearance: self.appearance.thaw(),
            stack: self.stack.thaw(),
            pickup_delay: self.pickup_delay,
            age: self.age,
            think_period: self.think_period,
            swing_ticks: self.swing_ticks,
            path: self.path.thaw(),
            pace: self.pace,
            state: crate::EntityState::load(state),
            fields: self.fields.thaw(),
            ride: self.ride.thaw(),
            is_passenger: self.is_passenger,
            mount: None,
        }
    }
}

impl protocol::Wire for Structure {
    const BYTES_MAX: usize = 32 << 20;
    const MEMORY_BYTES_MAX: usize = 128 << 20;
    const MAY_BE_COMPRESSED: bool = true;

    fn is_compressible(&self) -> bool {
        true
    }
}

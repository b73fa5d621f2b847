//! One world's tick. It does no I/O and reads no clock: the host feeds it blocks, requests and
//! time, and carries away its events and changes.
//!
//! The engine owns the phases and the mechanisms. A [`Game`] supplies content and rules, and acts
//! on the [`World`] through a [`Ctx`].
//!
//! Each folder uses only those before it: `content`, `entities`, `map`, `dimension`, `players`,
//! `state` and `protection` are the parts of a world; `world` joins them; `seam` adds the game's
//! hooks; `building` and `tick` work through those; and `sim` is what the host calls.
//!
//! The seam is offered to other programs. [`Sim`], [`Dimension`] and the records, which serve the host, are internal.

pub mod building;
pub mod commands;
mod content;
mod dimension;
mod entities;
mod map;
mod metadata;
mod players;
mod protection;
mod seam;
mod sim;
mod state;
#[doc(hidden)]
pub mod stored;
mod tick;
mod world;

pub use building::{NodeRollback, NodeState, RollbackWriter};
pub use content::{
    Content, ContentError, DimensionDef, Flow, HealthRules, NodeHooks, Registry, Rule,
    SMELTS_GROUP, Undefined,
};
pub use dimension::{Border, Dimension, DimensionState};
pub use entities::{Entities, Entity, EntityState, SpawnError, Stamp, TypedState};
pub use map::{BlockExtras, BlockSite, Cause, DimensionId, Edit, NodeTimer, ScheduledTick, Touch};
pub use metadata::{CONTENTS_FIELD, Fields, Metadata, pack_contents, unpack_contents};
pub use players::{
    ClientInfo, EndReason, InventoryView, Player, PlayerRecord, Role, Seating, SpawnPoint,
    Violation,
};
pub use protection::{
    Alteration, AuditEntry, CHEST_GROUP, Claims, Estate, FieldChange, Flag, Flags, Lock, Plot,
    ProtectedRegion, SlotChange, USE_GROUP,
};
pub use seam::{
    Blow, Ctx, Damage, DamageKind, Game, GameFactory, GamePlaces, HOOK_DEPTH_MAX, ImportRules,
    Mods, NamedGame, Opening, Overlay, Phase,
};
pub use sim::{Crossing, Sim};
pub use state::{
    Audience, Cost, Criterion, Difficulty, GameRules, Profile, Rows, Scores, ScriptRecord, Scripts,
    TICKS_PER_DAY, TimedCommands, Weather, WeatherCycle, WorldState,
};
pub use tick::Pace;
pub use world::{BlockSource, HostRequest, InventoryMove, World};

/// The usual tick rate. Rules count in ticks, so another rate makes the world faster or slower.
pub const TICKS_PER_SECOND: u32 = 20;

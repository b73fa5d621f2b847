//! One world's tick. It does no I/O and reads no clock: the host feeds it blocks, requests and
//! time, and carries away its events and changes.
//!
//! The engine owns the phases and the mechanisms. A [`Game`] supplies content and rules, and acts
//! on the [`World`] through a [`Ctx`].
//!
//! That seam is offered to other programs. [`Sim`], [`Dimension`] and the records, which serve the host, are internal.

mod actions;
mod activity;
mod audit;
mod border;
pub mod building;
mod claims;
mod climate;
mod combat;
pub mod commands;
mod controls;
mod crowd;
mod ctx;
mod deletions;
mod dimension;
mod dimensions;
mod effects;
mod entities;
mod entity;
mod extras;
mod fluids;
mod game;
mod loose_items;
mod motion;
mod movement;
mod node_events;
mod node_ticks;
mod packed;
mod player;
mod profile;
mod records;
mod registry;
mod reversal;
mod riding;
mod role;
mod rota;
mod scoreboard;
mod scripts;
mod sim;
mod sliding;
mod slope;
#[doc(hidden)]
pub mod stored;
mod tags;
mod tick;
mod tick_queue;
mod undefined;
mod vitals;
mod world;

pub use audit::{Alteration, Deed, FieldChange, SlotChange};
pub use border::Border;
pub use claims::{Area, Claims, Estate, Plot};
pub use climate::{Climate, Difficulty, Rule, Weather};
pub use controls::Violation;
pub use ctx::{Ctx, HOOK_DEPTH_MAX};
pub use dimension::{Cause, Dimension, Edit, Touch};
pub use dimensions::{BlockSite, DimensionDef, DimensionId};
pub use entities::{Entities, SpawnError, Stamp};
pub use entity::Entity;
pub use extras::{BlockExtras, Fields, Metadata, NodeTimer};
pub use fluids::Flow;
pub use game::{Content, Game, GameFactory, ImportRules, NodeHooks, Phase};
pub use packed::{CONTENTS_FIELD, pack_contents};
pub use player::Player;
pub use profile::{Cost, Profile};
pub use records::{DimensionState, PlayerRecord, SpawnPoint, WorldState};
pub use registry::{ContentError, Registry};
pub use reversal::{Reversal, Reversing, Spot};
pub use role::{EndReason, Role, Seating};
pub use scoreboard::Criterion;
pub use scripts::{ScriptRecord, Scripts};
pub use sim::Sim;
pub use tick::Pace;
pub use tick_queue::ScheduledTick;
pub use undefined::Undefined;
pub use world::{Audience, TICKS_PER_DAY, World};

/// The usual tick rate. Rules count in ticks, so another rate makes the world faster or slower.
pub const TICKS_PER_SECOND: u32 = 20;

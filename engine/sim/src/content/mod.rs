//! What a game registers, and its binding to one world's ids.

mod flow;
mod registry;
mod undefined;

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use loam_items::{ItemDef, Recipe};
use loam_mapgen::{ChunkGenerator, ClearingPreview, Dressing, Params};
use loam_protocol::{Model, Sky, Vitals};
use loam_voxel::NodeDef;

pub(crate) use self::flow::{FALLING, Fluid};
pub use self::{
    flow::Flow,
    registry::{ContentError, Registry},
    undefined::Undefined,
};

/// The group of the items in [`Content::smelting`], which a slot can ask for.
pub const SMELTS_GROUP: &str = "smelts";

/// What a game registers.
#[derive(Clone, Debug, Default)]
pub struct Content {
    /// `air` and `ignore` are the engine's, and must not be among them.
    pub nodes: Vec<NodeDef>,
    /// What a stored node with no definition and no stand-in is like. It gets an item that places it.
    pub plain_node: Option<NodeDef>,
    /// The hooks of each kind of node, by its name.
    pub hooks: BTreeMap<String, NodeHooks>,
    /// The period of [`Game::on_interval`].
    pub interval_ticks: u32,
    /// A liquid that is not here stands still.
    pub flows: Vec<Flow>,
    /// Items, in the order of the creative palette.
    pub items: Vec<ItemDef>,
    /// Of several recipes that fit a grid, the later wins.
    pub recipes: Vec<Recipe>,
    /// What each item becomes when it is heated. Those items are put into the group [`SMELTS_GROUP`].
    pub smelting: BTreeMap<String, String>,
    /// The game's own rules, beside the engine's.
    pub rules: BTreeMap<String, Rule>,
    /// What commands take as a `creature`.
    pub creatures: Vec<String>,
    /// Players are drawn with the model named `player`.
    pub models: Vec<Model>,
    /// Textures for that model.
    pub skins: Vec<String>,
    /// Textures, sounds and translations, by file name.
    pub media: BTreeMap<String, Cow<'static, [u8]>>,
    /// What is laid over the overworld's terrain.
    pub dressing: Dressing,
    /// What the game builds in the overworld's clearings, for far land to show.
    pub clearing_preview: Option<ClearingPreview>,
    /// Makes the overworld's chunks, in place of the engine's generator.
    pub generator: Option<Arc<dyn ChunkGenerator>>,
    /// Whether the land around the spawn is loaded only when somebody needs it, like any other.
    pub unloads_spawn: bool,
    /// Whether the game counts players' breath itself, and the engine leaves it alone.
    pub counts_own_breath: bool,
    /// Whether [`Game::dress_chunk`] is called.
    pub hooks_generation: bool,
    /// Worlds store dimensions by their index here, so a game only ever adds to the end.
    pub dimensions: Vec<DimensionDef>,
    /// How much health players have, and what falls and water take of it.
    pub health: HealthRules,
    /// Warnings that go to the log, and to operators as they join.
    pub warnings: Vec<String>,
}

bitflags::bitflags! {
    /// The hooks that a kind of node has. Nodes without any cost nothing.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct NodeHooks: u8 {
        const PLACED = 1;
        const REMOVED = 1 << 1;
        const NEIGHBOUR = 1 << 2;
        const RANDOM = 1 << 3;
        const INTERVAL = 1 << 4;
        const TOUCHED = 1 << 5;
    }
}

/// The kind of a game rule, with its default.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    Flag(bool),
    Number { default: u32, max: u32 },
}

/// A dimension beside the overworld. It has neither daylight nor weather.
#[derive(Clone, Debug)]
pub struct DimensionDef {
    /// What commands call it.
    pub name: String,
    /// The shape of its terrain.
    pub params: Params,
    /// The biomes, ores and decorations on that terrain.
    pub dressing: Dressing,
    /// Only the night colours of this sky are shown.
    pub sky: Sky,
    /// The liquids that flow differently in this dimension.
    pub flows: Vec<Flow>,
}

/// The game's numbers for health. [`Game::modify_damage`](crate::Game::modify_damage) can change any
/// damage that follows from them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HealthRules {
    /// The health with which a player begins and respawns.
    pub max: u16,
    /// A fall of up to so many nodes does no damage.
    pub safe_fall_nodes: f32,
    /// The damage for each node of a fall beyond that.
    pub fall_damage_per_node: f32,
    /// The damage, twice a second, to a player who has no breath left.
    pub drowning_damage: u16,
}

impl Default for HealthRules {
    fn default() -> Self {
        Self {
            max: Vitals::FULL.health,
            safe_fall_nodes: 4.0,
            fall_damage_per_node: 1.0,
            drowning_damage: 1,
        }
    }
}

impl HealthRules {
    pub(crate) fn full_vitals(&self) -> Vitals {
        Vitals { health: self.max.max(1), ..Vitals::FULL }
    }
}

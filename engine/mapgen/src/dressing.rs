//! What a game lays over the bare terrain. Nodes are given by name; ranges are inclusive.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::MapgenError;

/// What a game adds to the bare terrain: its biomes, ores, decorations, structures and caves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Dressing {
    /// The node that the terrain is made of.
    pub stone: String,
    /// The node that fills seas and rivers.
    pub water: String,
    /// The node that fills lava lakes. It is needed only with `caves`.
    pub lava: String,
    /// The node that grows down from the roof of a cavern.
    pub hanging: Option<String>,
    /// The biome that covers flat terrain; the first if none is named.
    pub flat_biome: Option<String>,
    pub biomes: Vec<Biome>,
    pub ores: Vec<Ore>,
    pub decorations: Vec<Decoration>,
    pub structures: Vec<Structure>,
    pub caves: Option<Caves>,
    /// They have no effect without `caves`.
    pub cave_biomes: Vec<CaveBiome>,
    pub clearings: Option<Clearings>,
}

impl Dressing {
    /// The dressing with only its stone and water, and so with no caves.
    #[must_use]
    pub fn terrain_only(self) -> Self {
        Self { stone: self.stone, water: self.water, ..Self::default() }
    }

    /// The index of a biome. `user` names what refers to it, for the error message.
    pub(crate) fn biome(&self, user: &str, name: &str) -> Result<usize, MapgenError> {
        let index = self.biomes.iter().position(|biome| biome.name == name);
        index.ok_or_else(|| MapgenError::UnknownBiome { user: user.into(), name: name.into() })
    }
}

/// One biome. Each place gets the biome that is nearest in heat and humidity, among those whose `y`
/// includes its surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Biome {
    pub name: String,
    /// The heat that the biome prefers, from about 0 to 100. `humidity` has the same scale.
    pub heat: f32,
    pub humidity: f32,
    /// The lowest and highest surface that the biome covers, measured from sea level.
    #[serde(default = "any_height")]
    pub y: [i32; 2],
    /// Nodes and their depths, from the surface down.
    pub soil: Vec<(String, u8)>,
    /// The layers that replace `soil` where the ground is steep; stone if empty.
    #[serde(default)]
    pub cliff: Vec<(String, u8)>,
    /// The node that replaces the topmost water.
    pub ice: Option<String>,
    /// Factors on the red, green and blue of foliage, where 128 changes nothing.
    pub tint: Option<[u8; 3]>,
    /// Whether a new player may start here.
    #[serde(default)]
    pub spawn: bool,
    /// The versions of the generator that have it, so that older worlds can keep their land.
    #[serde(default = "any_version")]
    pub versions: [u32; 2],
}

/// An ore: lumps of one node in stone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ore {
    /// A name by which a game can refer to the ore.
    pub name: Option<String>,
    pub node: String,
    #[serde(default = "any_height")]
    pub y: [i32; 2],
    /// The average number of lumps in a block.
    pub per_block: f32,
    /// Each axis of a lump takes its own radius from this range, in nodes.
    pub radius: [f32; 2],
}

/// Something that grows or lies on the surface.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decoration {
    /// A name by which a game can refer to the decoration.
    pub name: Option<String>,
    pub form: Form,
    /// The node of the plant, trunk or rock.
    pub node: String,
    /// The node of the crown of a tree or bush.
    pub leaves: Option<String>,
    /// The least and greatest height of the plant or the trunk.
    #[serde(default = "one_node")]
    pub height: [u8; 2],
    /// The biomes, each with the chance that one node of its surface has this decoration.
    pub biomes: BTreeMap<String, f32>,
    /// Groups the decoration into patches about this many nodes across, with none between them.
    pub patch: Option<u16>,
    #[serde(default)]
    pub site: Site,
    /// The sapling from which [`Generator::grow`](crate::Generator::grow) grows this decoration.
    pub sapling: Option<String>,
}

/// A ruin on the surface, or a room in the rock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    pub name: String,
    /// The biomes in which the structure stands on the surface. With none, it lies underground.
    #[serde(default)]
    pub biomes: Vec<String>,
    /// The lowest and highest y of the structure's floor.
    #[serde(default = "any_height")]
    pub y: [i32; 2],
    /// The chance that a place is sought for the structure in a chunk column or, underground, in a
    /// chunk.
    pub chance: f32,
    /// For each character, the nodes of which one is picked. `.` is air and `-` changes nothing.
    pub legend: BTreeMap<char, Vec<String>>,
    /// The layers, from the floor up. Each is rows of characters, separated by white space.
    pub layers: Vec<String>,
}

/// The rule for clearings: round places with no trees and no ruin, at most one in a chunk column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clearings {
    pub biomes: Vec<String>,
    /// The chance that a chunk column is considered for a clearing.
    pub chance: f32,
    pub radius: u8,
    /// Most of a clearing's ground must be within this many nodes of the height of its middle.
    pub slope: u8,
}

/// The shape of a [`Decoration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// One node, or a stack of them.
    Plant,
    Boulder,
    Bush,
    /// A broad crown of several lobes.
    Round,
    /// A tall, narrow crown.
    Slender,
    /// Tiers that narrow to a point.
    Conifer,
    /// A forked trunk under flat crowns.
    Umbrella,
    /// A thick trunk with roots, boughs and a wide canopy.
    Giant,
    /// A leaning trunk with fronds.
    Palm,
    /// A dome from which leaves hang.
    Weeping,
}

/// Where a [`Decoration`] stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Site {
    /// On dry ground.
    #[default]
    Land,
    /// On ground at sea level, beside water.
    Shore,
    /// On shallow water.
    Afloat,
    /// On ground well under water.
    Seabed,
}

/// Winding tunnels, and caverns further down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caves {
    /// The width of tunnels, from 0 (none) to 1; 0.07 gives tunnels about five nodes across.
    pub tunnel_width: f32,
    /// Caverns open below this y.
    pub cavern_y: i32,
    /// The size of caverns, from 0 (none) to 1 (about half of the rock).
    pub cavern_size: f32,
    /// The y of the highest lava lakes.
    pub lava_y: i32,
    /// How far below each level of lava lakes the next one lies.
    pub lava_period: u16,
    #[serde(default)]
    pub fixtures: Vec<Fixture>,
}

/// A node found in caves: a liquid springs from a wall, anything else stands on a floor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fixture {
    pub node: String,
    #[serde(default = "any_height")]
    pub y: [i32; 2],
    /// The number of random places that are tried in each chunk. Only those in a cave get the
    /// fixture.
    pub tries: u16,
}

/// The character of the caves in a region, which is about 144 nodes wide and 72 high.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaveBiome {
    pub name: String,
    /// The versions of the generator that have it.
    #[serde(default = "any_version")]
    pub versions: [u32; 2],
    /// The range that the middle of the region must be in.
    #[serde(default = "any_height")]
    pub y: [i32; 2],
    /// How common it is, beside the others of its height.
    #[serde(default = "one")]
    pub weight: f32,
    /// Factors on the width and the height of tunnels.
    #[serde(default = "one")]
    pub width: f32,
    #[serde(default = "one")]
    pub height: f32,
    /// From -1 (no caverns) to 1 (vast ones).
    #[serde(default)]
    pub caverns: f32,
    /// What replaces the stone of floors. The default is `wall`.
    pub floor: Option<String>,
    /// What replaces the stone of walls and roofs.
    pub wall: Option<String>,
    #[serde(default)]
    pub growths: Vec<Growth>,
}

/// A stack of nodes on the floor or the roof of a cave.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    pub node: String,
    /// The node at its free end, if that differs.
    pub tip: Option<String>,
    /// The chance that one node of floor or roof has it.
    pub chance: f32,
    #[serde(default = "one_node")]
    pub length: [u8; 2],
    #[serde(default)]
    pub hangs: bool,
}

fn any_version() -> [u32; 2] {
    [1, u32::MAX]
}

fn one() -> f32 {
    1.0
}

fn any_height() -> [i32; 2] {
    [i32::MIN, i32::MAX]
}

fn one_node() -> [u8; 2] {
    [1, 1]
}

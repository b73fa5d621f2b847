//! The numbers that shape a world's land. They are stored with the world and never change.

use serde::{Deserialize, Serialize};

use crate::{MapgenError, NoiseParams};

/// Land and sea stay within this many nodes of y = 0; higher mountains are cut flat.
pub const TERRAIN_HEIGHT_MAX: i32 = 4000;

/// The `[generator.params]` table of `world.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    pub terrain: Terrain,
    /// The y of the topmost water.
    pub sea_level: i32,
    /// The y of the topmost ground of [`Terrain::Flat`].
    pub flat_height: i32,
    /// The persistence of `base` and `alt`, in place of their own.
    pub persist: NoiseParams,
    /// The height of hills.
    pub base: NoiseParams,
    /// The height of lowland.
    pub alt: NoiseParams,
    /// Blends lowland (0 and below) into hills (1 and above).
    pub select: NoiseParams,
    /// The y at which `mountain` must reach 1 to make stone.
    pub peak: NoiseParams,
    /// Rivers run where this is near 0.
    pub river: NoiseParams,
    /// The density of mountains, in three dimensions.
    pub mountain: NoiseParams,
    /// Roughens the walls of river channels, in three dimensions.
    pub ridge: NoiseParams,
    pub heat: NoiseParams,
    pub humidity: NoiseParams,
}

/// The overall form of the land.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Terrain {
    /// Hills, mountains, rivers and seas, shaped by the noises of [`Params`].
    #[default]
    Hills,
    /// Continents in an ocean, with ranges, and rivers that run from them to the coast. Of the noises, it uses only
    /// `heat` and `humidity`, three times as wide.
    Continents,
    /// One level plain of one biome, with no sea, caves, ores or decorations.
    Flat,
    /// Nothing but air.
    Void,
    /// Hills and a sea under a roof of rock that goes up for ever.
    Cavern,
    /// Islands in a void: one around the origin, level in its middle, and many higher ones beyond a
    /// gulf.
    Islands,
}

impl Default for Params {
    fn default() -> Self {
        let noise = NoiseParams::new;
        Self {
            terrain: Terrain::Hills,
            sea_level: 1,
            flat_height: 8,
            persist: noise(0.6, 0.1, 2000, 539, 3, 0.6),
            base: noise(4.0, 70.0, 600, 82341, 5, 0.6),
            alt: noise(4.0, 25.0, 600, 5934, 5, 0.6),
            select: noise(-8.0, 16.0, 500, 4213, 6, 0.7),
            peak: noise(256.0, 112.0, 1000, 72449, 3, 0.6),
            river: noise(0.0, 1.0, 1000, 85039, 5, 0.6),
            mountain: NoiseParams { spread: [250, 350, 250], ..noise(-0.6, 1.0, 1, 5333, 5, 0.63) },
            ridge: noise(0.0, 1.0, 100, 6467, 4, 0.75),
            heat: noise(50.0, 45.0, 720, 7013, 4, 0.45),
            humidity: noise(50.0, 45.0, 560, 2903, 4, 0.45),
        }
    }
}

impl Params {
    /// The default parameters for a kind of terrain.
    pub fn of(terrain: Terrain) -> Self {
        let (noise, usual) = (NoiseParams::new, Self { terrain, ..Self::default() });
        let (heat, humidity) =
            (noise(50.0, 45.0, 170, 3301, 3, 0.45), noise(50.0, 45.0, 140, 9127, 3, 0.45));
        match terrain {
            Terrain::Hills | Terrain::Continents | Terrain::Flat | Terrain::Void => usual,
            Terrain::Cavern => Self {
                base: noise(9.0, 12.0, 120, 1709, 4, 0.6),
                alt: noise(4.0, 7.0, 110, 6121, 4, 0.6),
                select: noise(-1.0, 5.0, 140, 2777, 4, 0.7),
                peak: noise(44.0, 10.0, 200, 8053, 2, 0.6),
                river: noise(0.0, 1.0, 340, 4409, 3, 0.6),
                mountain: NoiseParams { spread: [64, 40, 64], ..noise(-0.45, 1.0, 1, 991, 3, 0.5) },
                heat,
                humidity,
                ..usual
            },
            Terrain::Islands => Self { heat, humidity, ..usual },
        }
    }

    /// Checks that a generator can be made from these parameters.
    pub fn check(&self) -> Result<(), MapgenError> {
        for (name, y) in [("sea_level", self.sea_level), ("flat_height", self.flat_height)] {
            MapgenError::check_range(name, y, -TERRAIN_HEIGHT_MAX..=TERRAIN_HEIGHT_MAX)?;
        }
        let fields = [
            ("persist", &self.persist),
            ("base", &self.base),
            ("alt", &self.alt),
            ("select", &self.select),
            ("peak", &self.peak),
            ("river", &self.river),
            ("heat", &self.heat),
            ("humidity", &self.humidity),
        ];
        for (name, noise) in fields {
            noise.check(name, 1)?;
        }
        // A volume costs the cube of its finest detail.
        self.mountain.check("mountain", 4)?;
        self.ridge.check("ridge", 4)
    }
}

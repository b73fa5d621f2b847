//! The sky, as the server describes it to clients.

use serde::{Deserialize, Serialize};

/// The look of a dimension's sky. The default is the overworld's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sky {
    pub noon: SkyColours,
    pub sunset: SkyColours,
    pub night: SkyColours,
    /// Whether the sun, the moon and the stars show.
    pub heavens: bool,
    /// Whether the stars show at all hours, regardless of `heavens`.
    pub is_starry: bool,
    /// Ambient light that reaches everywhere, in sRGB. If there is any, caves have no dark fog of
    /// their own.
    pub glow: [u8; 3],
    /// The share of the sky under cloud, 0 to 1.
    pub cloud_cover: f32,
    /// The distance at which fog hides everything, in nodes, if that is nearer than the view range.
    pub fog_range: Option<f32>,
}

/// The sky's colours at one time of day, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkyColours {
    pub zenith: [u8; 3],
    pub horizon: [u8; 3],
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            noon: SkyColours { zenith: [0x4a, 0x8f, 0xe0], horizon: [0xbf, 0xe0, 0xf5] },
            sunset: SkyColours { zenith: [0x2e, 0x3f, 0x78], horizon: [0xff, 0x9a, 0x50] },
            night: SkyColours { zenith: [0x07, 0x0b, 0x1e], horizon: [0x18, 0x24, 0x4a] },
            heavens: true,
            is_starry: false,
            glow: [0; 3],
            cloud_cover: 0.3,
            fog_range: None,
        }
    }
}

impl Sky {
    /// A sky of one colour by day and by night, with no sun, moon, stars or clouds.
    pub fn plain(colour: [u8; 3]) -> Self {
        let flat = SkyColours { zenith: colour, horizon: colour };
        Self {
            noon: flat,
            sunset: flat,
            night: flat,
            heavens: false,
            cloud_cover: 0.0,
            ..Self::default()
        }
    }
}

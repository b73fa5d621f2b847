//! Pictures that are put together from others.
//!
//! Wherever a picture is named, a recipe can stand: a JSON array of [`Step`]s. So the server sends a few
//! bytes, and a client builds only what it gets to see, from its own texture pack.

mod colour;
mod layers;
mod painter;

use serde::{Deserialize, Serialize};

pub use self::painter::{Painter, UNCOLOURED_ALPHA};

/// A longer recipe is refused.
const RECIPE_BYTES_MAX: usize = 1 << 20;

/// A media file, or the result of some steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Recipe {
    File(String),
    Steps(Vec<Step>),
}

/// One change to the picture so far. Colours are sRGB, and positions count pixels from the top left.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Lays a picture on top. The smaller of the two is scaled up.
    Over(Recipe),
    /// As `Over`, with a PNG file in Base64.
    Embedded(String),
    /// Begins with a clear picture of this size, unless there is one already.
    Canvas([u32; 2]),
    /// Lays a picture on top, at its own size.
    Blit([i32; 2], Recipe),
    /// The corner, the size and the colour of a rectangle.
    Fill([i32; 2], [u32; 2], [u8; 4]),
    /// Lays so many percent of a picture on top, from the bottom.
    LowPart(u8, Recipe),
    /// Lays the square numbered `stage` of a column of them on top: `tiles` times each way, in each of `frames`.
    Stamp {
        column: Recipe,
        stage: u32,
        tiles: u32,
        frames: u32,
        keeps_holes: bool,
    },
    /// A cube seen from above a corner, with these on its top, left and right.
    Cube(Box<[Recipe; 3]>),
    Resize([u32; 2]),
    /// Mirrors left and right if asked, and then makes so many quarter turns anticlockwise.
    Turn(bool, u8),
    /// Keeps one cell of a grid: its columns and rows, and then the cell's.
    Cell([u32; 2], [u32; 2]),
    /// Makes a column of square frames from a grid of so many columns and rows.
    GridFrames([u32; 2]),
    /// Makes a column of square frames from a column of frames with this ratio of width to height.
    ColumnFrames([u32; 2]),
    /// Keeps the first of a column of square frames.
    FirstFrame,
    Opacity(u8),
    Opaque,
    /// Makes one colour clear.
    KeyOut([u8; 3]),
    /// A bitwise AND.
    Mask(Recipe),
    /// Inverts the chosen ones of red, green, blue and alpha.
    Invert([bool; 4]),
    Brighten,
    Multiply([u8; 3]),
    /// Multiplies by the colour that a palette has at this index out of 256.
    Palette(Recipe, u8),
    Screen([u8; 3]),
    /// Moves so many 255ths of the way to a colour.
    Towards([u8; 3], u8),
    /// Shifts the hue in degrees, and the saturation and the lightness in percent.
    ShiftHsl([f32; 3]),
    /// Sets the hue and the saturation, and shifts the lightness.
    SetHsl([f32; 3]),
    /// The contrast and the brightness, from -1 to 1.
    Contrast([f32; 2]),
    Overlay(Recipe),
    HardLight(Recipe),
    /// Marks the picture so far as not taking its node's colour. See `Colouring::Marked` in `loam-voxel`.
    Uncoloured,
    /// Lays a picture on top, and marks what it covers in that way.
    OverUncoloured(Recipe),
}

impl Recipe {
    /// Reads a picture's name.
    pub fn from_name(name: &str) -> anyhow::Result<Self> {
        anyhow::ensure!(name.len() <= RECIPE_BYTES_MAX, "its recipe is too long");
        Ok(if name.starts_with('[') {
            serde_json::from_str(name)?
        } else {
            Self::File(name.to_owned())
        })
    }

    pub fn to_name(&self) -> String {
        match self {
            Self::File(name) => name.clone(),
            Self::Steps(steps) => serde_json::to_string(steps).expect("steps are plain data"),
        }
    }

    #[must_use]
    pub fn then(self, step: Step) -> Self {
        let mut steps = match self {
            Self::Steps(steps) => steps,
            file => vec![Step::Over(file)],
        };
        steps.push(step);
        Self::Steps(steps)
    }
}

/// The colour at an index out of 256. A palette with fewer pixels is stretched.
pub fn palette_colour(palette: &image::RgbaImage, index: u8) -> [u8; 3] {
    let count = palette.pixels().len().clamp(1, 256);
    let at = (usize::from(index) / (256 / count)) as u32;
    let pixel = palette.get_pixel_checked(at % palette.width().max(1), at / palette.width().max(1));
    pixel.map_or([255; 3], |it| [it[0], it[1], it[2]])
}

//! Forms whose every element has its own place and look.
//!
//! Lengths are in slots, from the top left of the canvas, unless they are said to be points. The client picks the size
//! of a slot to fit its window. Colours are sRGB with straight alpha.

use std::collections::BTreeMap;

use glam::Vec2;
use loam_items::{Grid, Stack};
use serde::{Deserialize, Serialize};

use crate::Text;

/// A slot's edge in points, where the window has room. Fonts and other lengths in points shrink with it.
pub const CANVAS_SLOT_POINTS: f32 = 53.0;
/// The size of a font whose scale is 1.
pub const CANVAS_FONT_POINTS: f32 = 16.0;
/// A client leaves out further elements.
pub const CANVAS_ELEMENTS_MAX: usize = 8192;
/// The same for viewports.
pub const CANVAS_VIEWPORTS_MAX: usize = 256;
/// The same for the choices of one element.
pub const CANVAS_CHOICES_MAX: usize = 4096;
/// The same for the columns of one table.
pub const CANVAS_COLUMNS_MAX: usize = 64;

pub type Colour = [u8; 4];

/// See [`Widget::Canvas`](crate::Widget::Canvas).
///
/// Whatever a player does in it submits the form. The button is then the element's name, and the fields are the text
/// boxes that the player has changed and the numbers of all other inputs. Anything more is in the
/// field [`Canvas::DETAIL`]. Closing the canvas by Enter, with no text box in use, is the button with the empty name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Canvas {
    pub size: Vec2,
    /// A place in the window, the place in the canvas that goes there, and the margin to keep. Each is a share from 0 to 1.
    pub position: Vec2,
    pub anchor: Vec2,
    pub margin: Vec2,
    /// Without a ground of its own, the canvas gets the client's panel.
    pub ground: Option<Colour>,
    /// Covers the whole window.
    pub backdrop: Colour,
    /// Whether the player cannot close it.
    pub is_pinned: bool,
    /// The text box that takes the keyboard.
    pub focus: Option<String>,
    /// The ground and the text of tooltips.
    pub tooltip_colours: [Option<Colour>; 2],
    /// A parent comes before its children.
    pub viewports: Vec<Viewport>,
    /// From back to front.
    pub elements: Vec<Element>,
}

/// The corner and the size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area(pub Vec2, pub Vec2);

/// Cuts off the elements in it, and moves them with a scrollbar.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    pub area: Area,
    pub parent: Option<u16>,
    pub scrollbar: String,
    /// How far the elements move for each unit of the scrollbar's value.
    pub step: Vec2,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Element {
    pub name: String,
    pub area: Area,
    pub viewport: Option<u16>,
    /// Whether it is cut off at the edge of the canvas.
    pub is_clipped: bool,
    pub tooltip: Option<Tooltip>,
    /// Played when the player uses it.
    pub sound: Option<String>,
    pub kind: ElementKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tooltip {
    pub text: Text,
    pub colours: [Option<Colour>; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ElementKind {
    /// Only has a tooltip.
    Hint,
    /// Corners run clockwise from the top left, and borders from the top. A border's width is in points, and inwards if negative.
    Fill {
        corners: [Colour; 4],
        borders: [(f32, Colour); 4],
    },
    Picture(Picture),
    /// A column of frames.
    Film {
        picture: Picture,
        frames: u16,
        first: u16,
        frame_ms: u32,
    },
    Item(Stack),
    /// One line, in the middle of its area's height. With a width of 0 it runs to the right, and otherwise it is centred.
    Label {
        text: Text,
        font: Font,
    },
    /// Wrapped text, which scrolls if it is too long.
    Document(Box<Document>),
    /// Its looks are at rest, under the pointer and pressed.
    Button {
        label: Text,
        item: Option<Stack>,
        looks: Box<[ButtonLook; 3]>,
    },
    /// Enter in a single line submits it.
    Field {
        value: String,
        font: Font,
        is_multiline: bool,
        is_secret: bool,
        has_frame: bool,
    },
    /// Its number is 0 or 1.
    Checkbox {
        label: Text,
        is_ticked: bool,
    },
    /// The number of these three is the chosen one's, from 1. 0 is none.
    Dropdown {
        choices: Vec<Text>,
        chosen: u32,
    },
    /// With a width of 0, each tab is as wide as its text.
    Tabs {
        captions: Vec<Text>,
        chosen: u32,
        font: Font,
    },
    /// The detail is the column, from 1, with a `!` after it for a double click.
    Table(Box<RowTable>),
    Scrollbar {
        value: i32,
        range: [i32; 2],
        thumb: u32,
        step: u32,
        is_upright: bool,
    },
    /// The area is the first slot's, and `pitch` is from one slot to the next. Its colours are at rest, under the pointer, and of the border.
    Slots {
        grid: Grid,
        columns: u16,
        pitch: Vec2,
        colours: [Option<Colour>; 3],
    },
    Model(Box<Showcase>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    pub texture: String,
    /// Only this part is stretched. Its left, top, right and bottom are pixels, and the last two count from the far edge unless positive.
    pub middle: Option<[i16; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Font {
    /// 1 is the usual size.
    pub scale: f32,
    pub colour: Colour,
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_underlined: bool,
    pub is_mono: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ButtonLook {
    pub has_frame: bool,
    pub tint: Option<Colour>,
    pub ground: Option<Picture>,
    pub icon: Option<Picture>,
    pub font: Font,
    /// In points: how far the icon and the label stay from the left, the top, the right and the bottom.
    pub padding: [f32; 4],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub paragraphs: Vec<Paragraph>,
    pub ground: Colour,
    /// In points.
    pub margin: f32,
    /// From 0 at the top to 1 at the bottom.
    pub alignment: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Paragraph {
    pub runs: Vec<Run>,
    /// From 0 on the left to 1 on the right.
    pub alignment: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub content: Inline,
    /// A click submits this as the detail. The colour is the text's under the pointer.
    pub link: Option<(String, Colour)>,
}

/// Sizes are points. A picture takes what is 0 of its size from its file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Inline {
    Text(String, Font),
    Picture(String, Vec2),
    Item(Stack, Vec2),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowTable {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    pub chosen: u32,
    pub font: Font,
    pub ground: Colour,
    /// The ground and the text of the chosen row.
    pub highlight: [Colour; 2],
    pub has_frame: bool,
    /// If set, rows can fold away the deeper ones under them, and those from this depth on begin folded.
    pub folds_from: Option<u8>,
}

/// Lengths are in the font's size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub padding: f32,
    pub width_min: f32,
    /// From 0 on the left to 1 on the right. With none, a cell follows the one before it at once.
    pub alignment: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub depth: u8,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cell {
    Text(Text, Option<Colour>),
    Picture(String),
}

/// A mesh on show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Showcase {
    pub mesh: String,
    pub textures: Vec<String>,
    /// The camera's pitch and yaw, in radians.
    pub angles: Vec2,
    pub spins: bool,
    pub can_be_turned: bool,
    /// With none, all that the mesh has.
    pub frames: Option<[f32; 2]>,
    pub frames_per_s: f32,
    pub ground: Colour,
}

impl Canvas {
    /// The name of the field that tells more of what the player did.
    pub const DETAIL: &str = "";
    /// The most text that a player can submit at once.
    pub const TYPED_BYTES_MAX: usize = 48 << 10;

    /// Of what a client has submitted, the fields that the canvas has, without control characters. `None` if it has no
    /// such button.
    pub fn accept(
        &self,
        button: &str,
        sent: &[(String, String)],
    ) -> Option<BTreeMap<String, String>> {
        let inputs =
            BTreeMap::from_iter(self.elements.iter().map(|it| (it.name.as_str(), &it.kind)));
        let value = |(name, value): &(String, String)| {
            let is_multiline = match inputs.get(name.as_str()) {
                _ if name == Self::DETAIL => false,
                Some(kind) if !kind.offers(value) => return None,
                kind => matches!(kind?, ElementKind::Field { is_multiline: true, .. }),
            };
            let is_kept =
                |&it: &char| !it.is_control() || is_multiline && matches!(it, '\n' | '\t');
            Some((name.clone(), value.chars().filter(is_kept).collect()))
        };
        (button.is_empty() || inputs.contains_key(button))
            .then(|| sent.iter().filter_map(value).collect())
    }
}

impl Element {
    /// What it takes in a message.
    pub fn size_bytes(&self) -> usize {
        postcard::experimental::serialized_size(self).unwrap_or(usize::MAX)
    }
}

impl ElementKind {
    /// Whether a player could have chosen that. Only numbers are limited.
    fn offers(&self, value: &str) -> bool {
        let range = match self {
            Self::Tabs { captions, .. } => 1..=captions.len() as i64,
            Self::Table(table) => 0..=table.rows.len() as i64,
            &Self::Scrollbar { range: [low, high], value, .. } => {
                low.min(value).into()..=high.max(low).max(value).into()
            }
            _ => return true,
        };
        value.parse().is_ok_and(|number| range.contains(&number))
    }
}

impl Default for Font {
    fn default() -> Self {
        Self {
            scale: 1.0,
            colour: [255; 4],
            is_bold: false,
            is_italic: false,
            is_underlined: false,
            is_mono: false,
        }
    }
}

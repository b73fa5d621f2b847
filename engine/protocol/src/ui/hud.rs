//! What the server draws over a player's view.

use glam::{DVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::{Font, Text};

/// One element of a player's HUD. Lengths are interface points; a hotbar slot is 44.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HudElement {
    /// Where the element's middle is, from (0, 0) at the top left of the window to (1, 1) at the
    /// bottom right.
    pub anchor: Vec2,
    pub offset: Vec2,
    /// How long the element stays before it fades and is removed.
    pub seconds: Option<f32>,
    pub kind: HudKind,
}

impl HudElement {
    /// The most elements on one screen. Any more are not shown.
    pub const SHOWN_MAX: usize = 1024;

    pub fn new(anchor: [f32; 2], offset: [f32; 2], kind: HudKind) -> Self {
        Self { anchor: anchor.into(), offset: offset.into(), seconds: None, kind }
    }
}

/// What a HUD element shows. Colours are sRGB.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum HudKind {
    Text {
        text: Text,
        size: f32,
        colour: [u8; 3],
    },
    Image {
        texture: String,
        size: Vec2,
    },
    /// A row of `icons` copies of `full`, each worth two, over as many of `empty`.
    Bar {
        value: BarValue,
        icons: u8,
        full: String,
        empty: String,
    },
    /// A marker with its distance, over a place in the world. The element's anchor is ignored.
    Waypoint {
        position: DVec3,
        text: Text,
        colour: [u8; 3],
    },
    Hotbar,
    /// Names with their numbers, under a heading. The table is kept within the window.
    Table {
        title: Text,
        rows: Vec<(String, i32)>,
    },
    /// A wide bar under a heading, filled from 0 to 1.
    Progress {
        text: Text,
        share: f32,
        colour: [u8; 3],
    },
    Bare(Box<BareElement>),
    /// A table that hangs from the element's place. The list of players shows its numbers too.
    Standings(Standings),
}

/// What each player has done in a match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standings {
    /// The heading of each number.
    pub columns: Vec<Text>,
    pub rows: Vec<Standing>,
    /// If not, only the list of players shows it.
    pub is_shown: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub name: String,
    /// Also that of the player's name tag.
    pub colour: [u8; 3],
    pub numbers: Vec<i32>,
}

/// An element that is drawn as it is given, with no ground, wherever it falls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BareElement {
    /// Higher ones cover lower ones.
    pub layer: i16,
    /// To which side of its place it lies: -1 is left or above, 0 centred, and 1 right or below.
    pub alignment: Vec2,
    /// A place in the world, which stands in for the anchor.
    pub target: Option<DVec3>,
    pub content: BareContent,
}

/// A negative size or scale is in percent of the window. A `way` is one step along a row, such as (1, 0).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BareContent {
    Text {
        text: Text,
        font: Font,
    },
    /// A name over the distance to the target, rounded down to 1 / `precision`. With 0, only the name shows.
    Distance {
        name: Text,
        unit: Text,
        precision: u32,
        font: Font,
    },
    Picture {
        texture: String,
        scale: Vec2,
    },
    /// So many halves of the first texture, and then of the second up to the second number. It begins at its place.
    Icons {
        textures: [String; 2],
        halves: [u16; 2],
        way: Vec2,
        size: Vec2,
    },
    /// Slots of one of the player's lists. With none `chosen`, the one in hand is. The textures are the ground and the
    /// marker, and may be empty.
    Slots {
        list: String,
        count: u8,
        chosen: Option<u8>,
        way: Vec2,
        textures: [String; 2],
    },
    /// A picture that turns with the player, or with a `strip_scale` slides sideways.
    Compass {
        texture: String,
        size: Vec2,
        strip_scale: Option<f32>,
        is_reversed: bool,
    },
    /// The land around, from above.
    Map {
        size: Vec2,
    },
}

/// The value that a [`HudKind::Bar`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BarValue {
    Fixed(u16),
    /// The player's health. The bar is hidden while the player is invulnerable and at full health.
    Health,
    /// The player's breath. The bar is hidden while it is full.
    Breath,
}

//! Node definitions. They are plain data, which the server sends to clients.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Face, Rail, Rolling, Rotation, Shape};

/// The definition of one kind of node. The default is a plain, solid, opaque cube.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeDef {
    /// The node's name: `game:name`, in lower case.
    pub name: String,
    pub shape: Shape,
    /// The tiles of the top, bottom, east, west, north (the back) and south (the front). If there
    /// are fewer than six, the last one repeats.
    pub tiles: Vec<Tile>,
    /// The colours that `param2` picks for the tiles that have a `colouring`.
    pub palette: Option<Palette>,
    pub blend: Blend,
    pub waving: Waving,
    pub param2: Param2Kind,
    pub placement: Placement,
    pub light: LightPassage,
    /// The lamp light level that the node gives off, 0 to 14.
    pub glow: u8,
    /// The red, green and blue of that light. `None` is the warm light of a flame.
    pub glow_colour: Option<[u8; 3]>,
    /// Whether bodies collide with the node.
    pub solid: bool,
    /// The shape that bodies collide with, if it differs from the one that is drawn.
    pub collision: Option<Shape>,
    /// The shape that players aim at, if it differs from the one that is drawn. It may reach into the next node.
    pub selection: Option<Shape>,
    /// How the node changes the movement of players on it or in it.
    pub footing: Option<Footing>,
    /// Whether a translucent liquid shows just its texture. Otherwise it is drawn as water, with ripples and reflections.
    pub is_plain_liquid: bool,
    /// Whether a player can aim at the node.
    pub pointable: bool,
    /// Whether players can climb inside the node, as on a ladder.
    pub climbable: bool,
    /// Whether placing another node here replaces this one, as with tall grass.
    pub replaceable: bool,
    /// Whether the node needs a solid node to stand or hang on.
    pub attached: bool,
    /// Whether the place key uses the node, as with a door, unless the player is sneaking.
    pub usable: bool,
    pub terminals: Terminals,
    pub rail: Option<Rail>,
    /// Matters only for a `rail`.
    pub rolling: Rolling,
    /// Set for both the source and the flowing node of a liquid.
    pub liquid: Option<Liquid>,
    /// The health that a body inside the node loses each second.
    pub damage_per_s: u16,
    /// The node's rating in each group that it belongs to. Dig rules and connected shapes refer to
    /// groups.
    pub groups: BTreeMap<String, i32>,
    pub sounds: NodeSounds,
}

impl Default for NodeDef {
    fn default() -> Self {
        Self {
            name: String::new(),
            shape: Shape::Cube,
            tiles: Vec::new(),
            palette: None,
            blend: Blend::Opaque,
            waving: Waving::None,
            param2: Param2Kind::None,
            placement: Placement::Fixed,
            light: LightPassage::Blocked,
            glow: 0,
            glow_colour: None,
            solid: true,
            collision: None,
            selection: None,
            footing: None,
            is_plain_liquid: false,
            pointable: true,
            climbable: false,
            replaceable: false,
            attached: false,
            usable: false,
            terminals: Terminals::None,
            rail: None,
            rolling: Rolling::default(),
            liquid: None,
            damage_per_s: 0,
            groups: BTreeMap::new(),
            sounds: NodeSounds::default(),
        }
    }
}

impl NodeDef {
    /// A definition with nothing to see, touch or aim at.
    pub(crate) fn intangible(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            shape: Shape::Empty,
            solid: false,
            pointable: false,
            ..Self::default()
        }
    }

    /// The tile on one of the node's own faces, before the node is rotated.
    pub fn tile(&self, face: Face) -> Option<&Tile> {
        self.tile_at(face as u8)
    }

    /// The tile of that number. Parts of a shape can have two more than the faces.
    pub fn tile_at(&self, number: u8) -> Option<&Tile> {
        self.tiles.get(usize::from(number)).or(self.tiles.last())
    }

    /// The node's rotation for this `param2`. A wall-mounted node has its back against the wall.
    pub fn rotation(&self, param2: u8) -> Rotation {
        match self.param2 {
            Param2Kind::Facedir => Rotation::from_facedir(param2),
            Param2Kind::FourDir => Rotation::from_facedir(param2 & 3),
            Param2Kind::WallMounted => {
                let turns = Face::SIDES.iter().position(|&side| side == self.mount(param2));
                Rotation::from_facedir(turns.map_or((param2 & 7 >= 6).into(), |it| it as u8))
            }
            Param2Kind::Standing => {
                Rotation::from_facedir([20, 0, 17, 15, 8, 6, 21, 1][usize::from(param2 & 7)])
            }
            Param2Kind::None
            | Param2Kind::FlowingLiquid
            | Param2Kind::Angle
            | Param2Kind::CoarseAngle => Rotation::NONE,
        }
    }

    /// How far the node's parts are turned about the upright axis, in 240ths of a turn. `None` unless `param2` is an angle.
    pub fn angle(&self, param2: u8) -> Option<u8> {
        match self.param2 {
            Param2Kind::Angle => Some(param2 % 240),
            Param2Kind::CoarseAngle => Some((param2 & 31) % 24 * 10),
            _ => None,
        }
    }

    /// The side on which the node is attached: the floor, unless it is wall-mounted.
    pub fn mount(&self, param2: u8) -> Face {
        match self.param2 {
            // 6 and 7 are the ceiling and the floor again, turned.
            Param2Kind::WallMounted | Param2Kind::Standing => {
                Face::ALL[usize::from(param2 & 7) % 6]
            }
            _ => Face::Down,
        }
    }
}

/// The texture on one face of a node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tile {
    /// A media file, such as `stone.png`.
    pub texture: String,
    /// Whether the texture's green pixels take the block's [`Tint`](crate::Tint).
    pub tinted: bool,
    /// Whether the texture is rotated by a hash of the position, which hides repetition on the
    /// ground.
    pub scattered: bool,
    pub animation: Option<Animation>,
    /// If this is not 0, the animation takes so long, however many frames it has.
    pub loop_ms: u32,
    pub colouring: Colouring,
    /// If this is not 0, the texture does not turn with the node, and spans so many nodes each way.
    pub span: u8,
}

/// Which of a tile's pixels are multiplied by the colour from its node's [`Palette`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colouring {
    #[default]
    None,
    Whole,
    /// Those with an alpha of 255. Those with an alpha of 191 are opaque too, and keep their colour.
    Marked,
}

/// Up to 256 colours, of which `param2` picks one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Palette {
    /// A picture, read row by row and stretched to 256 pixels.
    pub texture: String,
    /// So many of the lowest bits of `param2` count as 0.
    pub shift: u8,
    /// The colour of the node as an item.
    pub item_colour: [u8; 3],
}

/// What a node does to a player's movement. Each number is in hundredths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Footing {
    /// A factor on the acceleration of those who stand on it.
    pub grip: u8,
    /// How much of their speed those who land on it bounce back with.
    pub bounce: u8,
    /// A factor on the speed of those who are in it.
    pub pace: u8,
    /// Whether those on it or in it can jump.
    pub allows_jumping: bool,
}

impl Default for Footing {
    fn default() -> Self {
        Self { grip: 100, bounce: 0, pace: 100, allows_jumping: true }
    }
}

impl Tile {
    pub fn new(texture: impl Into<String>) -> Self {
        Self { texture: texture.into(), ..Self::default() }
    }
}

/// A tile's animation. The texture is a column of square frames, shown from the top down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Animation {
    pub frame_ms: u16,
}

/// What a texture's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    Opaque,
    /// A pixel is either opaque or invisible.
    Cutout,
    Translucent,
}

/// How a node moves in the wind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Waving {
    None,
    /// Only the tip sways.
    Plant,
    Leaves,
    Liquid,
}

/// What `param2` means; the numbers are Luanti's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Param2Kind {
    /// Free for the game's use.
    None,
    /// Any [`Rotation`].
    Facedir,
    /// Quarter turns about the upright axis.
    FourDir,
    /// The [`Face`] on which the node is attached.
    WallMounted,
    /// The liquid's level, 0 to 7, in the low three bits. Bit 3 is set while the liquid falls.
    FlowingLiquid,
    /// As `WallMounted`, but it is the node's bottom that is against that face.
    Standing,
    /// An angle about the upright axis, in steps of 1.5 degrees. It turns only what is drawn of [`Shape::Parts`].
    Angle,
    /// As `Angle`, in steps of 15 degrees in the low five bits.
    CoarseAngle,
}

/// How a node is rotated when a player places it. A wall-mounted node always attaches to the
/// surface that was aimed at, and an `Aimed` one on a floor or ceiling also turns to face the
/// player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Fixed,
    /// The node's front faces the player.
    Facing,
    /// The node's top points out of the surface, as with a log.
    Pillar,
    /// The node faces the player, and is upside down if the player aimed at an upper half, as with
    /// stairs and slabs.
    Half,
    /// The node's back points at the player, who may also be above or below it, as with a piston.
    Aimed,
}

/// The sides on which a [`Shape::Wire`] joins a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Terminals {
    None,
    All,
    /// The node's front and back.
    Ends,
    Back,
}

/// What a node does to light that reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LightPassage {
    Blocked,
    /// Light passes, but sunlight no longer falls without loss: water and leaves.
    Dimmed,
    Clear,
}

/// The properties of a liquid. Its source node and its flowing node carry the same ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Liquid {
    /// The name of the source node.
    pub source: String,
    /// The name of the flowing node.
    pub flowing: String,
    /// 0 is like water; 7 is so thick that a body barely moves.
    pub viscosity: u8,
    /// The colour of the fog that a player sees from inside the liquid, in sRGB.
    pub fog_colour: [u8; 3],
    /// How far a player sees from inside the liquid, in nodes.
    pub fog_range: f32,
}

/// The names of a node's sounds. Each time, one of the media files `NAME.wav`, `NAME.1.wav`,
/// `NAME.2.wav` and so on is picked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NodeSounds {
    pub step: Option<String>,
    pub dig: Option<String>,
    pub place: Option<String>,
    /// While the node is being dug. Without it, the step sound serves.
    pub hit: Option<String>,
    /// Factors on the loudness of those four.
    pub gains: Option<[f32; 4]>,
}

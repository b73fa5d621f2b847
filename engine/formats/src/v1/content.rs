//! A game's definitions, as a replay holds them.

use loam_items as items;
use loam_protocol as protocol;
use loam_voxel as voxel;

use super::Stack;
use crate::{frozen, stored_as, v2};

type Groups = Vec<(String, i32)>;
type Boxes = Vec<[f32; 6]>;

stored_as! {
    voxel::NodeBox as [f32; 6]: |&corners| corners.into(), Into::into;
    protocol::MediaHash as [u8; 32]: |hash| hash.0, protocol::MediaHash;
}

frozen! {
    struct Definitions = protocol::Definitions {
        nodes: Vec<NodeDef>,
        items: Vec<ItemDef>,
        recipes: Vec<Recipe>,
        models: Vec<Model>,
        media: Vec<MediaInfo>,
        skins: Vec<String>,
    }
    struct MediaInfo = protocol::MediaInfo { name: String, hash: [u8; 32], bytes: u32 }

    struct NodeDef = voxel::NodeDef {
        name: String,
        shape: Shape,
        tiles: Vec<Tile>,
        blend: Blend,
        waving: Waving,
        param2: Param2Kind,
        placement: Placement,
        light: LightPassage,
        glow: u8,
        solid: bool,
        collision: Option<Shape>,
        pointable: bool,
        climbable: bool,
        replaceable: bool,
        attached: bool,
        usable: bool,
        terminals: Terminals,
        rail: Option<Rail>,
        liquid: Option<Liquid>,
        damage_per_s: u16,
        groups: Groups,
        sounds: NodeSounds,
    } + { rolling: Default::default(), palette: None, selection: None, footing: None, is_plain_liquid: false, glow_colour: None }
    enum Shape = voxel::Shape {
        Empty,
        Cube,
        Leaves,
        Liquid,
        Plant,
        Torch,
        Rail,
        Boxes(boxes: Boxes),
        Mounted { floor: Boxes, wall: Boxes, ceiling: Boxes },
        Connected { post: Boxes, arm: Boxes, joins: Vec<String> },
        Wire,
        Parts(parts: Box<v2::Parts>),
    }
    struct Tile = voxel::Tile { texture: String, tinted: bool, scattered: bool, animation: Option<Animation> }
        + { loop_ms: 0, colouring: voxel::Colouring::None, span: 0 }
    struct Animation = voxel::Animation { frame_ms: u16 }
    enum Blend = voxel::Blend { Opaque, Cutout, Translucent }
    enum Waving = voxel::Waving { None, Plant, Leaves, Liquid }
    enum Param2Kind = voxel::Param2Kind { None, Facedir, FourDir, WallMounted, FlowingLiquid, Standing, Angle, CoarseAngle }
    enum Placement = voxel::Placement { Fixed, Facing, Pillar, Half, Aimed }
    enum LightPassage = voxel::LightPassage { Blocked, Dimmed, Clear }
    enum Terminals = voxel::Terminals { None, All, Ends, Back }
    struct Rail = voxel::Rail { course: Course, drive: Drive }
    enum Course = voxel::Course { Straight, Curve, Slope }
    enum Drive = voxel::Drive { None, Boost, Brake }
    struct Liquid = voxel::Liquid {
        source: String,
        flowing: String,
        viscosity: u8,
        fog_colour: [u8; 3],
        fog_range: f32,
    }
    struct NodeSounds = voxel::NodeSounds { step: Option<String>, dig: Option<String>, place: Option<String> }
        + { hit: None, gains: None }

    struct ItemDef = items::ItemDef {
        name: String,
        look: ItemLook,
        stack_max: u16,
        places: Option<String>,
        digs: Vec<DigRule>,
        uses: u16,
        use_seconds: Option<f32>,
        use_on_release: bool,
        places_on: Vec<String>,
        glow: u8,
        hidden: bool, groups: Groups,
    } + { held_picture: None, held_scale: None }
    enum ItemLook = items::ItemLook { Node, Picture(texture: String) }
    struct DigRule = items::DigRule { group: String, seconds: Vec<f32> }
    struct Recipe = items::Recipe { output: Stack, pattern: Pattern }
    enum Pattern = items::Pattern {
        Shaped { width: u8, cells: Vec<Option<Ingredient>> },
        Shapeless(parts: Vec<Ingredient>),
    }
    enum Ingredient = items::Ingredient { Item(name: String), Group(name: String) }

    struct Model = protocol::Model { name: String, texture_size: [u16; 2], bones: Vec<Bone>, clips: Vec<Clip> }
    struct Bone = protocol::Bone {
        name: String,
        parent: Option<String>,
        pivot: [f32; 3],
        boxes: Vec<ModelBox>,
        looks: bool,
        grip: Option<[f32; 3]>,
    }
    struct ModelBox = protocol::ModelBox { from: [f32; 3], size: [f32; 3], uv: [u16; 2], inflate: f32 }
    struct Clip = protocol::Clip { name: String, tracks: Vec<Track> }
    struct Track = protocol::Track { bone: String, turns: Vec<[f32; 3]>, shifts: Vec<[f32; 3]> }
}

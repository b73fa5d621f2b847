//! Version 2 of a replay: what has changed since version 1, and what its later variants hold.

use bytes::Bytes;
use loam_items as items;
use loam_protocol as protocol;
use loam_voxel as voxel;

use crate::{frozen, stored_as, v1};

type Vec2 = [f32; 2];
type Vec3 = [f32; 3];
type Quat = [f32; 4];
type Colour = [u8; 4];
type Groups = Vec<(String, i32)>;

stored_as! {
    glam::Quat as [f32; 4]: |turn| turn.to_array(), glam::Quat::from_array;
    voxel::Faces as u8: |faces| faces.bits(), voxel::Faces::from_bits;
}

frozen! {
    struct Recording = crate::Recording {
        world: String, mode: String, spawn: v1::Pose, definitions: Definitions, media: Vec<Bytes>,
        keyframe: v1::Keyframe, frames: Vec<v1::Frame>,
    }
    struct Definitions = protocol::Definitions {
        nodes: Vec<NodeDef>, items: Vec<ItemDef>, recipes: Vec<v1::Recipe>, models: Vec<v1::Model>,
        media: Vec<v1::MediaInfo>, skins: Vec<String>,
    }

    struct NodeDef = voxel::NodeDef {
        name: String, shape: v1::Shape, tiles: Vec<Tile>, palette: Option<Palette>, blend: v1::Blend, waving: v1::Waving,
        param2: v1::Param2Kind, placement: v1::Placement, light: v1::LightPassage, glow: u8, solid: bool,
        collision: Option<v1::Shape>, selection: Option<v1::Shape>, pointable: bool, climbable: bool, replaceable: bool,
        attached: bool, usable: bool, terminals: v1::Terminals, rail: Option<v1::Rail>, liquid: Option<v1::Liquid>,
        damage_per_s: u16, groups: Groups, sounds: NodeSounds, is_plain_liquid: bool, glow_colour: Option<[u8; 3]>,
    } + { rolling: Default::default(), footing: None }
    struct Tile = voxel::Tile {
        texture: String, tinted: bool, scattered: bool, animation: Option<v1::Animation>, loop_ms: u32,
        colouring: Colouring, span: u8,
    }
    enum Colouring = voxel::Colouring { None, Whole, Marked }
    struct Palette = voxel::Palette { texture: String, shift: u8, item_colour: [u8; 3] }
    struct NodeSounds = voxel::NodeSounds {
        step: Option<String>, dig: Option<String>, place: Option<String>, hit: Option<String>, gains: Option<[f32; 4]>,
    }
    struct Parts = voxel::Parts { parts: Vec<Part>, joins: Option<String>, joins_cubes: bool, has_cube: bool }
    struct Part = voxel::Part { when: Condition, geometry: Geometry, is_fixed: bool }
    struct Condition = voxel::Condition { mask: u8, param2: [u8; 2], joined: u8, free: u8 }
    enum Geometry = voxel::Geometry {
        Boxes(boxes: Vec<[f32; 6]>),
        TiledBoxes { boxes: Vec<[f32; 6]>, tile: u8 },
        Sheets(sheets: Vec<Sheet>),
        Foliage { sheets: Vec<Sheet>, is_scattered: bool },
        Mesh { file: String, scale: f32, is_two_sided: bool },
    }
    struct Sheet = voxel::Sheet { corners: [Vec3; 4], tile: u8, share: f32 }
    struct ItemDef = items::ItemDef {
        name: String, look: v1::ItemLook, held_picture: Option<String>, held_scale: Option<Vec3>, stack_max: u16,
        places: Option<String>, digs: Vec<v1::DigRule>, uses: u16, use_seconds: Option<f32>, use_on_release: bool,
        places_on: Vec<String>, glow: u8, hidden: bool, groups: Groups,
    }

    struct Visual = protocol::Visual { model: Box<VisualModel>, posture: Box<Posture> } + { viewers: None }
    struct VisualModel = protocol::VisualModel {
        shape: VisualShape, textures: Vec<String>, scale: Vec3, lift: f32, spin: f32, glow: u8, is_two_sided: bool,
        is_translucent: bool, tag_colour: Colour, tag_ground: Option<Colour>, tag_height: f32,
    }
    enum VisualShape = protocol::VisualShape {
        None, Mesh { file: String, unit: f32 }, Cube, Sprite(grid: [u16; 2]), Upright(grid: [u16; 2]),
        Item { stack: v1::Stack, is_held: bool }, Node(node: v1::Node),
    }
    struct Posture = protocol::Posture {
        tilt: Quat, playing: Playing, cell: [u16; 2], turns_with_eye: bool, bones: Vec<BoneOverride>,
        attachment: Option<Attachment>,
    }
    struct Playing = protocol::Playing { frames: [f32; 2], frames_per_s: f32, blend_s: f32, is_looped: bool }
    struct BoneOverride = protocol::BoneOverride {
        bone: String, translation: Vec3, rotation: Quat, scale: Vec3, replaces: [bool; 3], ease_s: f32,
    }
    struct Attachment = protocol::Attachment {
        parent: u32, bone: String, offset: Vec3, rotation: Quat, shows_in_first_person: bool,
    }

    struct Span = protocol::Span { text: String, colour: Option<Colour> }
    struct Font = protocol::Font {
        scale: f32, colour: Colour, is_bold: bool, is_italic: bool, is_underlined: bool, is_mono: bool,
    }
    struct BareElement = protocol::BareElement {
        layer: i16, alignment: Vec2, target: Option<[f64; 3]>, content: BareContent,
    }
    enum BareContent = protocol::BareContent {
        Text { text: v1::Text, font: Font },
        Distance { name: v1::Text, unit: v1::Text, precision: u32, font: Font },
        Picture { texture: String, scale: Vec2 },
        Icons { textures: [String; 2], halves: [u16; 2], way: Vec2, size: Vec2 },
        Slots { list: String, count: u8, chosen: Option<u8>, way: Vec2, textures: [String; 2] },
        Compass { texture: String, size: Vec2, strip_scale: Option<f32>, is_reversed: bool },
        Map { size: Vec2 },
    }

    struct Standings = protocol::Standings { columns: Vec<v1::Text>, rows: Vec<Standing>, is_shown: bool }
    struct Standing = protocol::Standing { name: String, colour: [u8; 3], numbers: Vec<i32> }

    struct Particle = protocol::Particle {
        texture: v1::ParticleTexture, position: [f64; 3], velocity: Vec3, acceleration: Vec3, size: f32, seconds: f32,
        collides: bool, glows: bool, needs_sky: bool, style: Option<Box<ParticleStyle>>,
    }
    struct ParticleSpawner = protocol::ParticleSpawner {
        particle: Particle, position_spread: Vec3, velocity_spread: Vec3, per_second: f32, seconds: Option<f32>,
        attached: Option<u32>,
    }
    struct ParticleStyle = protocol::ParticleStyle {
        pictures: Vec<ParticlePicture>, is_upright: bool, glow: u8, drag: Vec3, jitter: [Vec3; 2], bounce: f32,
        ends_on_collision: bool, spawning: Spawning,
    }
    struct ParticlePicture = protocol::ParticlePicture {
        texture: String, loop_s: f32, opacity: [f32; 2], scale: [Vec2; 2], is_additive: bool,
    }
    struct Spawning = protocol::Spawning {
        acceleration_spread: Vec3, size_spread: f32, seconds_spread: f32, position_drift: Vec3, velocity_drift: Vec3,
        size_drift: f32, radii: [Vec3; 2], turns: bool, attraction: Option<Attraction>,
    }
    struct Attraction = protocol::Attraction {
        origin: Vec3, axis: Vec3, is_plane: bool, strength: [f32; 2], ends_on_arrival: bool,
    }
}

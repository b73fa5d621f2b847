//! A replay's keyframe, frames and events.

use bytes::Bytes;
use loam_physics as physics;
use loam_protocol::{self as protocol, Event as LiveEvent};
use loam_voxel as voxel;
use serde::{Deserialize, Serialize};

use super::{Appearance, Look, Node, Text, content::Definitions};
use crate::{Frozen, frozen, stored_as, v2};

type Colour = [u8; 3];

stored_as! {
    voxel::Light as u8: |light| light.0, voxel::Light;
    physics::Stance as u8: |stance| stance.bits(), physics::Stance::from_bits_retain;
    protocol::CellPos as [i32; 3]: |cell| cell.0.into(), |cell| protocol::CellPos(cell.into());
    protocol::EntityId as u32: |id| id.0, protocol::EntityId;
    protocol::SoundId as u32: |id| id.0, protocol::SoundId;
    protocol::SpawnerId as u32: |id| id.0, protocol::SpawnerId;
}

frozen! {
    struct Recording = crate::Recording {
        world: String,
        mode: String,
        spawn: Pose,
        definitions: Definitions,
        media: Vec<Bytes>,
        keyframe: Keyframe,
        frames: Vec<Frame>,
    }
    struct Keyframe = crate::Keyframe {
        time_ms: u64,
        blocks: Vec<([i32; 3], (Bytes, Vec<Patch>))>,
        entities: Vec<(u32, (Appearance, Pose))>,
        lasting: Vec<(String, Event)>,
    }
    /// Its bytes are [`Delta`]s, one after another.
    struct Frame = crate::Frame { time_ms: u64, bytes: Bytes }
    enum Delta = crate::Delta {
        Patch(pos: [i32; 3], patch: Patch),
        Poses(cell: [i32; 3], poses: Vec<(u32, PackedPose)>),
        Event(event: Event),
    }

    struct Patch = voxel::Patch { content: ContentRuns, param2: Param2Runs, light: LightRuns }
    struct ContentRuns = voxel::Runs<voxel::ContentId> { spans: Vec<(u16, u16)>, values: Vec<u16> }
    struct Param2Runs = voxel::Runs<u8> { spans: Vec<(u16, u16)>, values: Vec<u8> }
    struct LightRuns = voxel::Runs<voxel::Light> { spans: Vec<(u16, u16)>, values: Vec<u8> }
    struct Pose = protocol::Pose { position: [f64; 3], look: Look, stance: u8, swinging: bool }
    struct PackedPose = protocol::PackedPose { offset: [u16; 3], look: Look, stance: u8, swinging: bool }

    struct Clock = protocol::Clock { time_of_day: f32, days_per_second: f32, tick_ms: f32 }
    enum ChatKind = protocol::ChatKind { Speech, Notice, Error, Whisper, Aside }
    struct HudElement = protocol::HudElement {
        anchor: [f32; 2],
        offset: [f32; 2],
        seconds: Option<f32>,
        kind: HudKind,
    }
    enum HudKind = protocol::HudKind {
        Text { text: Text, size: f32, colour: Colour },
        Image { texture: String, size: [f32; 2] },
        Bar { value: BarValue, icons: u8, full: String, empty: String },
        Waypoint { position: [f64; 3], text: Text, colour: Colour },
        Hotbar,
        Table { title: Text, rows: Vec<(String, i32)> },
        Progress { text: Text, share: f32, colour: Colour },
        Bare(element: Box<v2::BareElement>),
        Standings(standings: v2::Standings),
    }
    enum BarValue = protocol::BarValue { Fixed(value: u16), Health, Breath }
    struct Particle = protocol::Particle {
        texture: ParticleTexture,
        position: [f64; 3],
        velocity: [f32; 3],
        acceleration: [f32; 3],
        size: f32,
        seconds: f32,
        collides: bool,
        glows: bool,
        needs_sky: bool,
    } + { style: None }
    enum ParticleTexture = protocol::ParticleTexture { Picture(name: String), Debris(content: u16) }
    struct ParticleSpawner = protocol::ParticleSpawner {
        particle: Particle,
        position_spread: [f32; 3],
        velocity_spread: [f32; 3],
        per_second: f32,
        seconds: Option<f32>,
        attached: Option<u32>,
    }
    struct Sound = protocol::Sound {
        name: String,
        place: SoundPlace,
        gain: f32,
        pitch: f32,
        looped: bool,
        fade_in_s: f32,
        is_music: bool,
    }
    enum SoundPlace = protocol::SoundPlace { Local, At(point: [f64; 3]), On(entity: u32) }
    struct Sky = protocol::Sky {
        noon: SkyColours,
        sunset: SkyColours,
        night: SkyColours,
        heavens: bool,
        is_starry: bool,
        glow: Colour,
        cloud_cover: f32,
        fog_range: Option<f32>,
    }
    struct SkyColours = protocol::SkyColours { zenith: Colour, horizon: Colour }
    struct Slide = protocol::Slide { node: Node, to: [i32; 3], way: Face, ms: u16 }
    enum Face = voxel::Face { Up, Down, East, West, North, South }
    struct BorderSight = protocol::BorderSight { walls: Walls, warning_nodes: f64 }
    struct Walls = physics::Walls { centre: [f64; 2], radius: f64, goal: f64, stride: f64 }
}

/// Fills the place of an event that is never recorded. No bytes decode as one.
#[derive(Clone, Serialize, Deserialize)]
pub enum Unused {}

/// Each variant has the place that the event had on the wire in Loam 0.1.
#[derive(Clone, Serialize, Deserialize)]
pub enum Event {
    Patch(Unused),
    ViewComplete(Unused),
    Acted(Unused),
    Worked([i32; 3], u16, bool),
    Clock(Clock),
    ShowEntity(u32, Appearance, Pose),
    HideEntity(u32),
    EntityHurt(u32),
    Abilities(Unused),
    Vitals(Unused),
    Damage(Unused),
    ForcedMove(Unused),
    Died(Unused),
    Respawned(Unused),
    Inventory(Unused),
    Gained(Unused),
    InventoryForm(Unused),
    ShowForm(Unused),
    CloseForm(Unused),
    Chat(ChatKind, Text),
    Completions(Unused),
    Roster(Unused),
    SetHud(String, HudElement),
    RemoveHud(String),
    Particle(Particle),
    AddSpawner(u32, ParticleSpawner),
    RemoveSpawner(u32),
    PlaySound(Option<u32>, Sound),
    FadeSound(Unused),
    Sky(Sky),
    DayNightRatio(Option<f32>),
    Following(Unused),
    Promised(Unused),
    Slide(Slide),
    Border(Option<BorderSight>),
    StyledParticle(v2::Particle),
    AddStyledSpawner(u32, v2::ParticleSpawner),
}

/// Each line is a frozen variant with its fields, and the live one. Of two lines for one event, the first is written.
macro_rules! recorded_events {
    ($($variant:ident($($field:ident),*) = $event:ident $live:tt $(if $guard:expr)?;)*) => {
        impl Frozen<LiveEvent> for Event {
            /// # Panics
            /// If the event is not one that [`Delta::of_event`](crate::Delta::of_event) takes.
            fn freeze(live: &LiveEvent) -> Self {
                match live {
                    $(LiveEvent::$event $live $(if $guard)? => Self::$variant($(Frozen::freeze($field)),*),)*
                    other => panic!("{} is never recorded", <&str>::from(other)),
                }
            }

            fn thaw(self) -> LiveEvent {
                match self {
                    $(Self::$variant($($field),*) => {
                        $(let $field = Frozen::thaw($field);)*
                        LiveEvent::$event $live
                    })*
                }
            }
        }
    };
}

recorded_events! {
    StyledParticle(particle) = Particle (particle) if particle.style.is_some();
    AddStyledSpawner(id, spawner) = AddSpawner (id, spawner) if spawner.particle.style.is_some();
    Worked(pos, content, dug) = Worked { pos, content, dug };
    Clock(clock) = Clock (clock);
    ShowEntity(id, appearance, pose) = ShowEntity { id, appearance, pose };
    HideEntity(id) = HideEntity (id);
    EntityHurt(id) = EntityHurt (id);
    Chat(kind, text) = Chat (kind, text);
    SetHud(name, element) = SetHud { name, element };
    RemoveHud(name) = RemoveHud { name };
    Particle(particle) = Particle (particle);
    AddSpawner(id, spawner) = AddSpawner (id, spawner);
    RemoveSpawner(id) = RemoveSpawner (id);
    PlaySound(id, sound) = PlaySound (id, sound);
    Sky(sky) = Sky (sky);
    DayNightRatio(ratio) = DayNightRatio (ratio);
    Slide(slide) = Slide (slide);
    Border(border) = Border (border);
}

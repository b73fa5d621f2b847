//! Draws the world. This crate is the sole home of wgpu, and knows no window system and no game.
//!
//! Open a [`Gpu`], make a [`Renderer`] for one set of definitions and media, hand it block meshes
//! as they come, and each frame describe everything else in a [`Scene`]. A [`PlayRenderer`]
//! does all that for a client's [`Play`](loam_client::Play).
//!
//! Start reading at [`Renderer::draw`]. It culls `terrain`, gathers `objects` and `overlays`, takes
//! its colours from `sky`, and has `frame` record them all. `gpu` and `textures` lie beneath those.
//!
//! Internal to Loam: any release may change it.

mod camera;
mod content;
mod frame;
mod gpu;
mod math;
mod objects;
mod overlays;
mod play;
mod quality;
mod renderer;
mod scene;
mod sky;
mod stats;
mod terrain;
mod textures;

pub use camera::Camera;
pub use content::Content;
pub use gpu::{
    device::{Gpu, GpuError},
    target::Target,
    window::{WindowFrame, WindowSurface},
};
pub use image::RgbaImage;
pub use objects::icon::{mesh_picture, node_icon};
pub use play::{Perspective, PlayRenderer, ViewOptions};
pub use quality::{Preset, Quality};
pub use renderer::Renderer;
pub use scene::{
    Blob, ClipState, Crack, Hand, ItemLook, LiquidFog, LooseItem, MeshLook, ModelInstance,
    Particle, ParticleLook, Prop, PropLook, Scene, Selection,
};
pub use stats::FrameStats;
pub use textures::media::{Lettering, LoadedMesh, Media, first_frame};
pub use wgpu;

//! Decodes pictures, sounds and meshes, which may be damaged or malicious. A server checks its packs with
//! the code that its clients will use.
//!
//! Internal to Loam: any release may change it.

mod mesh;
mod models;
mod picture;
mod recipe;
mod sound;

pub use mesh::{Bone, Mesh, Quad, Transform, Vertex};
pub use models::{MODEL_EXTENSIONS, read_model};
pub use picture::{PICTURE_EXTENSIONS, decode_picture};
pub use recipe::{Painter, Recipe, Step, UNCOLOURED_ALPHA, palette_colour};
pub use sound::{CLIP_FRAMES_MAX, Sound};

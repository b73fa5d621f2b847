//! Decodes pictures and sounds, which may be damaged or malicious. A server checks its packs with
//! the code that its clients will use.
//!
//! Internal to Loam: any release may change it.

mod picture;
mod sound;

pub use picture::decode_picture;
pub use sound::{CLIP_FRAMES_MAX, Sound};

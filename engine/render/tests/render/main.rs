//! Small scenes drawn on a headless device.
//!
//! `LOAM_UPDATE_PICTURES=1 cargo test -p loam-render` rewrites the stored pictures.

mod behaviour;
mod content;
mod far;
mod lamps;
mod limits;
mod pictures;
mod rig;

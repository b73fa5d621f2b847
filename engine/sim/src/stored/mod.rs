//! A world's records as they are stored: see [`loam_formats`].

mod seam_serde;
pub mod v1;
pub mod v2;

//! A world's records as they are stored: see [`loam_formats`].

pub mod v1;
